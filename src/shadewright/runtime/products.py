"""In the child: asks the driver which cooperative matrices it multiplies. The binding's headers are too old."""

from __future__ import annotations

import ctypes
from typing import Any

import vulkan as vk

from shadewright.runtime.messages import Product

# By VkComponentTypeKHR.
_COMPONENTS = {
    **dict(enumerate("float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64".split())),
    1000141000: "bfloat16",
    1000491002: "e4m3",
    1000491003: "e5m2",
}
# Both lists have a count and an array of structs, in which words follow sType and pNext.
_LISTING = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.POINTER(ctypes.c_uint32), ctypes.c_void_p)
_FIXED = "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR", 1000506001, 9
_FLEXIBLE = "vkGetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV", 1000593001, 10


def products_of(instance: Any, physical: Any, with_flexible: bool) -> list[Product]:
    rows = _listed(instance, physical, *_FIXED) + (_listed(instance, physical, *_FLEXIBLE) if with_flexible else [])
    products = []
    for m, n, k, a, b, c, result, saturates, scope, *invocations in rows:
        components = tuple(_COMPONENTS.get(each, f"type {each}") for each in (a, b, c, result))
        products.append(Product(m, n, k, components, bool(saturates), scope, bool(invocations), *invocations))
    return products


def _listed(instance: Any, physical: Any, name: str, tag: int, words: int) -> list[list[int]]:
    class Row(ctypes.Structure):
        _fields_ = ("sType", ctypes.c_int32), ("pNext", ctypes.c_void_p), ("words", ctypes.c_uint32 * words)

    function, count = _LISTING(_address(vk.lib.vkGetInstanceProcAddr(instance, name.encode()))), ctypes.c_uint32()

    def call(rows: Any) -> None:
        result = function(_address(physical), count, rows)
        if result != vk.VK_SUCCESS:
            raise vk.exception_codes[result]

    call(None)
    rows = (Row * count.value)(*[Row(tag) for _ in range(count.value)])
    call(rows)
    return [list(row.words) for row in rows[: count.value]]


def _address(pointer: Any) -> int:
    return int(vk.ffi.cast("uintptr_t", pointer))

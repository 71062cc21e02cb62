"""In the child: the Vulkan instance, its adapters and their descriptions."""

from __future__ import annotations

import re
import time
from typing import Any

import vulkan as vk

from shadewright import __version__
from shadewright.runtime.channel import Channel
from shadewright.runtime.dispatch import Dispatcher
from shadewright.runtime.logical import Recent, Refusal, compute_family
from shadewright.runtime.messages import Adapter, Failure, Job, Products, Request, Setup
from shadewright.runtime.products import products_of
from shadewright.runtime.struct_tables import FEATURE_STRUCTS, PROPERTY_STRUCTS
from shadewright.runtime.structs import CORE_FEATURES, CORE_PROPERTIES, Chain, c_type, to_json

_NEWEST = vk.VK_MAKE_VERSION(1, 4, 0)
_KEPT_DEVICES = 8
# By VkPhysicalDeviceType.
_KINDS = {1: "integrated", 2: "discrete", 3: "virtual", 4: "cpu"}
_PORTABILITY = "VK_KHR_portability_enumeration"
_WANTED = _PORTABILITY, "VK_KHR_get_physical_device_properties2"
_SCHEMA = "https://schema.khronos.org/vulkan/profiles-0.8-latest.json"


class Instance:
    def __init__(self) -> None:
        offered = {each.extensionName for each in vk.vkEnumerateInstanceExtensionProperties(None)}
        application = vk.VkApplicationInfo(pApplicationName="shadewright", apiVersion=_NEWEST)
        info = vk.VkInstanceCreateInfo(
            flags=vk.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR if _PORTABILITY in offered else 0,
            pApplicationInfo=application,
            ppEnabledExtensionNames=[name for name in _WANTED if name in offered],
        )
        self.handle = vk.vkCreateInstance(info, None)
        self.physical = [each for each in vk.vkEnumeratePhysicalDevices(self.handle) if compute_family(each) >= 0]
        self.adapters = [_adapter(number, each) for number, each in enumerate(self.physical)]
        self.devices: Recent[Setup, Dispatcher] = Recent(
            _KEPT_DEVICES, lambda setup: Dispatcher(self.physical[setup.adapter], setup)
        )
        self._last: Dispatcher | None = None

    def answer_all(self, channel: Channel) -> Failure:
        try:
            while True:
                self._answer(channel.receive(), channel)
        except Refusal as refusal:
            return Failure("device-format", str(refusal))
        except (vk.VkError, vk.VkException) as error:
            result = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type(error).__name__).upper()
            return Failure("driver-error", f"the Vulkan driver failed with {result}")

    def _answer(self, request: Request | None, channel: Channel) -> None:
        if request is None:
            channel.send(self.adapters)
        elif isinstance(request, Job):
            if self._last is not None and self._last.setup != request.setup:
                self._last.free_spares()
            self._last = self.devices.get(request.setup)
            self._last.run(request, channel)
        elif isinstance(request, Products):
            channel.send(products_of(self.handle, self.physical[request.adapter], request.with_flexible))
        else:
            channel.send(self._profile(self.adapters[request.adapter]))

    def _profile(self, adapter: Adapter) -> dict[str, Any]:
        physical = self.physical[adapter.number]
        listed = vk.vkEnumerateDeviceExtensionProperties(physical, None)
        extensions = dict(sorted((each.extensionName, each.specVersion) for each in listed))
        minor = int(adapter.vulkan.split(".")[1])
        providers = [*(f"1.{each}" for each in range(minor + 1)), *extensions]
        block = {
            "extensions": extensions,
            "features": _query(physical, CORE_FEATURES, _available(FEATURE_STRUCTS, providers)),
            "properties": _query(physical, CORE_PROPERTIES, _available(PROPERTY_STRUCTS, providers)),
        }
        author = f"Shadewright {__version__}"
        profile = {
            "version": 1,
            "api-version": adapter.vulkan,
            "label": adapter.name,
            "description": f"Captured by {author}",
            "contributors": {},
            "history": [{"revision": 1, "date": time.strftime("%Y-%m-%d"), "author": author, "comment": ""}],
            "capabilities": ["device"],
        }
        name = "_".join(["VP_SHADEWRIGHT", *re.findall(r"[A-Za-z0-9]+", adapter.name)])
        return {"$schema": _SCHEMA, "capabilities": {"device": block}, "profiles": {name: profile}}


def _adapter(number: int, physical: Any) -> Adapter:
    properties = vk.vkGetPhysicalDeviceProperties(physical)
    version = properties.apiVersion
    spelled = f"{version >> 22 & 0x7F}.{version >> 12 & 0x3FF}.{version & 0xFFF}"
    return Adapter(number, properties.deviceName, _KINDS.get(properties.deviceType, "other"), spelled)


def _available(structs: dict[str, tuple[int, dict[str, str]]], providers: list[str]) -> list[str]:
    """Each struct once, under its core name where the device's version has it."""
    offered = set(providers)
    found = ([name for provider, name in names.items() if provider in offered] for _, names in structs.values())
    return sorted(names[0] for names in found if names)


def _query(physical: Any, core: str, extended: list[str]) -> dict[str, Any]:
    """`core` names the struct of Vulkan 1.0. With a 2 after it, it names the struct that holds it and a chain."""
    chain = Chain(extended)
    head = getattr(vk, f"{core}2")(pNext=vk.ffi.cast("void*", chain.address))
    pointer = vk.ffi.addressof(head)
    getattr(vk.lib, f"vkGet{core.removeprefix('Vk')}2")(physical, pointer)
    inner = c_type(core).from_buffer_copy(vk.ffi.buffer(pointer), vk.ffi.sizeof("VkBaseOutStructure"))
    return {core: to_json(inner)} | {name: to_json(struct) for name, struct in chain.structs.items()}

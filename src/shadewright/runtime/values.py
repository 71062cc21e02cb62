"""The caller's values as bytes, and bytes back in the form that each value had."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from shadewright.base.diagnostics import Location, UsageError
from shadewright.base.numerics import round_up
from shadewright.host.arrays import pack, unpack
from shadewright.host.packed import field_names
from shadewright.interface.paths import walk
from shadewright.interface.records import STORAGE_BUFFER, Resource
from shadewright.interface.types import ARRAY, POINTER, STRUCT, VECTOR, DataType, Member, array_type, struct_type

Key: TypeAlias = "str | tuple[int, int]"


class Address:
    """Stands for the device address of byte `offset` of the buffer that `run` is given under `key`."""

    def __init__(self, key: Key, offset: int = 0) -> None:
        self.key = key
        self.offset = operator.index(offset)

    def __add__(self, offset: int) -> Address:
        return Address(self.key, self.offset + offset)

    def __repr__(self) -> str:
        return f"Address({self.key!r}, {self.offset})"


class Reference(NamedTuple):
    """An address at byte `at`. `pointee` is None where the shader holds it as a number."""

    at: int
    address: Address
    pointee: DataType | None


class Encoded(NamedTuple):
    """`data` may show the caller's own array, and is then read-only."""

    data: bytes | memoryview
    decode: Callable[[bytes | memoryview], Any]
    references: list[Reference]


def is_raw(value: object) -> bool:
    return isinstance(value, (np.ndarray, np.generic, bytes, bytearray, memoryview))


def encode_raw(label: str, value: Any) -> Encoded:
    if not isinstance(value, (np.ndarray, np.generic)):
        return Encoded(bytes(value), bytearray if isinstance(value, bytearray) else bytes, [])
    if value.dtype.hasobject or value.dtype.kind in "UMm" or not value.dtype.itemsize:
        raise UsageError(f"{label} has dtype {value.dtype}, which a shader cannot read")
    stored = value.dtype.newbyteorder("<")

    def decode(data: bytes | memoryview) -> Any:
        # What the device wrote is already a copy of its own.
        octets = np.frombuffer(data, np.uint8)
        owned = octets if octets.flags.writeable else octets.copy()
        array = np.frombuffer(owned, stored).reshape(value.shape).astype(value.dtype, copy=False)
        return array if isinstance(value, np.ndarray) else array[()]

    return Encoded(np.ascontiguousarray(value, stored).reshape(-1).view(np.uint8).data.toreadonly(), decode, [])


def encode(label: str, value: Any, block: Resource) -> Encoded:
    """Arrays and bytes go as they are, and anything else is laid out as `block` says."""
    if is_raw(value):
        return encode_raw(label, value)
    names = field_names(block.type)
    if isinstance(value, Mapping) and not (len(names) == 1 and _describes(value, block.members[0])):
        references: list[Reference] = []
        data = pack(block, _without_addresses(value, block.type, -block.offset, references))
        return Encoded(data, lambda result: unpack(block, result), references)
    if len(names) != 1:
        kind = type(value).__name__
        raise UsageError(f"{label} takes an array, bytes or a dict of {', '.join(names[:8])}, not {kind}")
    inner = encode(label, {names[0]: value}, block)
    return inner._replace(decode=lambda result: inner.decode(result)[names[0]])


def encode_pointee(label: str, value: Any, pointee: DataType | None) -> Encoded:
    """A buffer without a binding. A list of dicts is that many pointees, one after another."""
    if is_raw(value):
        return encode_raw(label, value)
    if pointee is None:
        raise UsageError(f"the shader holds the address of {label} as a number, so give {label} as an array or bytes")
    is_many = isinstance(value, (list, tuple)) and len(pointee.members) > 1
    if is_many or pointee.kind != STRUCT:
        stride = round_up(pointee.size, pointee.alignment)
        held = array_type(pointee, 0, stride, True) if isinstance(value, (list, tuple)) else pointee
        pointee = struct_type(pointee.name, [Member(pointee.name, 0, held)])
    return encode(label, value, Resource(pointee.name, STORAGE_BUFFER, pointee, Location()))


def check_width(label: str, value: Any, blocks: list[DataType]) -> None:
    """NumPy's default types are 64-bit, and a shader would read each such number as two."""
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind in "fi" and value.dtype.itemsize == 8:
        types = [field.type for block in blocks for field in walk(block)]
        if types and all(type.width != 64 for type in types):
            advice = f"convert it, as with .astype('{types[0].scalar.replace('bool', 'uint')}{types[0].width}')"
            raise UsageError(f"{label} has dtype {value.dtype}, but the shader has no 64-bit values there; {advice}")


def _describes(value: Mapping[str, object], member: Member) -> bool:
    """Whether a dict is meant for a block's only member. WGSL and HLSL wrap their types in such a block."""
    return bool(value) and member.name not in value and member.type.without_arrays().kind == STRUCT


def _without_addresses(value: Any, type: DataType, at: int, found: list[Reference]) -> Any:
    """Zeros take their place. What does not fit `type` is left for `pack` to refuse."""
    element = type.element
    if isinstance(value, Address):
        if type.kind in (ARRAY, STRUCT) or type.size != 8 or type.scalar not in ("uint", "int"):
            raise UsageError(f"{value!r} was given for a value of type {type.name!r}, which cannot hold an address")
        found.append(Reference(at, value, element if type.kind == POINTER else None))
        return [0] * type.count if type.kind == VECTOR else 0
    if isinstance(value, (list, tuple)) and type.kind == ARRAY and element is not None:
        return [_without_addresses(each, element, at + n * type.stride, found) for n, each in enumerate(value)]
    if not isinstance(value, Mapping):
        return value
    struct = element if type.kind == ARRAY and element is not None else type
    result = dict(value)
    for name, member in zip(field_names(struct), struct.members, strict=True):
        if name in value:
            # For an array of structs, a dict has a sequence for each member.
            inner = member.type if struct is type else array_type(member.type, type.count, type.stride)
            result[name] = _without_addresses(value[name], inner, at + member.offset, found)
    return result

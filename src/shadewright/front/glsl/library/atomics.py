"""Atomic operations on memory and on images."""

from __future__ import annotations

from typing import Final

from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl.library import barriers
from shadewright.front.glsl.library.signatures import Call
from shadewright.front.glsl.library.textures import permits
from shadewright.front.glsl.memory import address
from shadewright.grammar import op
from shadewright.grammar.enums import ImageFormat, MemorySemantics, Scope, StorageClass
from shadewright.ir.nodes import Value

_FORMATS: Final = {
    "int": "R32i", "uint": "R32ui", "float": "R32f", "int64_t": "R64i", "uint64_t": "R64ui", "f16vec2": "Rg16f",
    "f16vec4": "Rgba16f",
}  # fmt: skip
_ACQUIRES: Final = MemorySemantics.Acquire | MemorySemantics.AcquireRelease


def memory_atomic(call: Call) -> Value | None:
    unit, target, opcode = call.unit, call.arguments[0], call.signature.opcode
    if target.pointer is None or target.swizzle or target.qualifier.storage not in (q.BUFFER, q.SHARED, q.TASK_PAYLOAD):
        return call.refuse(0, "must be in a buffer or in shared memory")
    if opcode != op.AtomicLoad and not permits(call, q.READONLY):
        return None
    return _atomic(call, address(unit, target))


def image_atomic(call: Call) -> Value | None:
    unit, image, opcode = call.unit, call.arguments[0], call.signature.opcode
    texel = image.type.base if opcode == op.AtomicStore else call.result
    format = _FORMATS[texel.name]
    if image.qualifier.format != getattr(ImageFormat, format):
        return call.refuse(0, f"must be declared with `layout({format.lower()})`")
    if not permits(call, q.READONLY * (opcode != op.AtomicLoad) | q.WRITEONLY * (opcode != op.AtomicStore)):
        return None
    type = unit.program.types.pointer(StorageClass.Image, unit.ir(texel))
    operands = [address(unit, image), call.values[1], call.get("sample") or unit.program.u32(0)]
    pointer = unit.builder.emit(op.ImageTexelPointer, type, operands)
    if image.flags & q.NONUNIFORM:
        unit.mark_nonuniform(pointer)
    return _atomic(call, pointer)


def _masks(call: Call) -> list[int] | None:
    """One, or for a comparison also the one for when it fails."""
    suffixes = ["", "Unequal"] if call.get("compare") is not None else [""]
    if call.get("scope") is None:
        return [0] * len(suffixes)
    masks = [mask for suffix in suffixes if (mask := barriers.semantics(call, suffix)) is not None]
    if len(masks) < len(suffixes):
        return None
    equal, unequal = masks[0], masks[-1]
    if (equal ^ unequal) & MemorySemantics.Volatile:
        call.refuse(len(call.values) - 1, "must be volatile exactly if `sem` is")
    elif unequal & ~(equal | (MemorySemantics.Acquire if equal & _ACQUIRES else 0)):
        call.refuse(len(call.values) - 1, "cannot be stronger than `sem`, or name more memory")
    else:
        return masks
    return None


def _atomic(call: Call, pointer: Value) -> Value | None:
    unit, masks, is_scoped = call.unit, _masks(call), call.get("scope") is not None
    if masks is None:
        return None
    scope = barriers.scope(call, "scope") if is_scoped else unit.program.u32(Scope.Device)
    data = [value for value in (call.get("data"), call.get("compare")) if value is not None]
    value = call.emit([pointer, scope, *map(unit.program.u32, masks), *data])
    # COHERENT stands for the scope that an atomic has when it is given none.
    unit.ordered_calls.append((value, call.arguments[0].flags & q.VOLATILE | (0 if is_scoped else q.COHERENT)))
    return value

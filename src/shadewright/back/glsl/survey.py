"""Reads from the code what GLSL says in declarations."""

from __future__ import annotations

from typing import Final

from shadewright.back.glsl.name_tables import CALLABLE_DATA, LOCATED
from shadewright.back.glsl.syntax import Glsl
from shadewright.back.text.images import IMAGE_CALLS, ImageCall
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, ImageOperands, MemoryAccess, Scope, StorageClass
from shadewright.ir.nodes import Function, Value
from shadewright.ir.rewrite import instructions, root_of
from shadewright.passes.samplers import source_of

_SHARED_POINTER: Final = (
    MemoryAccess.MakePointerAvailable | MemoryAccess.MakePointerVisible | MemoryAccess.NonPrivatePointer
)
_SHARED_TEXEL: Final = ImageOperands.MakeTexelAvailable | ImageOperands.MakeTexelVisible | ImageOperands.NonPrivateTexel
_IMAGE_CALLS: Final = frozenset(IMAGE_CALLS)
_SCOPED_POINTER: Final = MemoryAccess.MakePointerAvailable | MemoryAccess.MakePointerVisible
_SCOPED_TEXEL: Final = ImageOperands.MakeTexelAvailable | ImageOperands.MakeTexelVisible


def find_divergent_arrays(glsl: Glsl) -> None:
    """Producers put NonUniform on the index, the pointer or the handle. Any of them marks the whole array."""
    for function in glsl.program.functions:
        for value in instructions(function.body):
            is_chain = value.opcode in (op.AccessChain, op.InBoundsAccessChain)
            if _is_divergent(value) or (is_chain and len(value.operands) > 1 and _is_divergent(value.operands[1])):
                for part in value.operands if value.opcode == op.SampledImage else [value]:
                    _mark_divergent(glsl, part)


def _is_divergent(value: Value) -> bool:
    return value.decoration(Decoration.NonUniform) is not None


def _mark_divergent(glsl: Glsl, value: Value) -> None:
    while value.opcode in (op.Image, op.SampledImage, op.ImageTexelPointer) or source_of(value) is not value:
        value = value.operands[0]
    if value.is_global and value.decoration(Decoration.Binding) is not None:
        glsl.divergent.add(value)


def qualify_shared_memory(glsl: Glsl) -> None:
    """The Vulkan memory model marks each access as coherent or volatile, and GLSL the variable."""
    for function in glsl.program.functions:
        for value in instructions(function.body):
            first = 1 if value.opcode == op.Load else 2
            if value.opcode in (op.Load, op.Store) and len(value.operands) > first:
                mask = value.operands[first].bits
                _qualify(glsl, root_of(value.operands[0]), mask & _SHARED_POINTER, mask & MemoryAccess.Volatile)
                is_scoped = mask & _SCOPED_POINTER != 0
            elif value.opcode in _IMAGE_CALLS:
                mask = ImageCall(value).mask
                _qualify(glsl, source_of(value.operands[0]), mask & _SHARED_TEXEL, mask & ImageOperands.VolatileTexel)
                is_scoped = mask & _SCOPED_TEXEL != 0
            else:
                continue
            if is_scoped and value.operands[-1].bits == Scope.Device:
                glsl.has_device_scope = True


def _qualify(glsl: Glsl, root: Value, coherent: int, volatile: int) -> None:
    for kind, is_needed in ((Decoration.Coherent, coherent), (Decoration.Volatile, volatile)):
        if is_needed and root.type.storage == StorageClass.PhysicalStorageBuffer:
            glsl.reference_qualifiers[kind] = glsl.program.decoration(kind)
        elif is_needed and root.is_global and root.decoration(kind) is None:
            glsl.program.decorate(root, kind)


def assign_locations(glsl: Glsl, by_number: bool) -> list[Value]:
    """Of ray payloads and their kin, which it gives. NVIDIA's older instructions already name them `by_number`."""
    located = [each for each in glsl.program.variables if each.type.storage in LOCATED]
    given = [each.decoration(Decoration.Location) for each in located]
    free = max([each.value + 1 for each in given if each is not None] + [0]) if by_number else 0
    taken: set[tuple[int, bool]] = set()
    for index, variable in enumerate(located):
        location = given[index]
        glsl.locations[variable] = location.value if by_number and location is not None else free + index
        key = glsl.locations[variable], variable.type.storage in CALLABLE_DATA
        if key in taken:
            raise glsl.refusal(variable.span, f"way to put two variables at location {key[0]}")
        taken.add(key)
    return located


def always_reached(function: Function) -> set[Value]:
    """What stands outside control flow, before any return. GLSL allows some calls only there, and only in `main`."""
    found: set[Value] = set()
    for value in function.body.code:
        found.add(value)
        if any(each.opcode == op.Return for inner in value.regions for each in instructions(inner)):
            break
    return found


def check_patch_barriers(glsl: Glsl) -> None:
    allowed = always_reached(glsl.entry.function)
    for function in glsl.program.functions:
        for value in instructions(function.body):
            if value.opcode == op.ControlBarrier and value.operands[0].bits == Scope.Workgroup and value not in allowed:
                raise glsl.refusal(
                    value.span, "barrier in a tessellation control shader but at the top level of `main`"
                )

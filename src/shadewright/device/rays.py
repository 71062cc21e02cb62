"""The operands of a ray, as far as they are constants."""

from __future__ import annotations

from typing import Final

from shadewright.device.needs import Needs
from shadewright.device.vulkan_tables import CAPABILITIES
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, RayFlags
from shadewright.spirv.instruction import Instruction

# The words with the flags and the least distance; then the rules for each group of flags, for a negative distance,
# and for distances out of order.
_HIT_NV: Final = 3, 9, [7712, 7713, 7714], 7706, 7707
_HIT: Final = 3, 9, [11883, 11884, 11885], 11879, 11880
_LAUNCHES: Final[dict[int, tuple[int, int, list[int], int, int]]] = {
    op.TraceRayKHR: (2, 8, [6552, 6892, 6893], 6356, 6357),
    op.TraceRayMotionNV: (2, 8, [], 6362, 6363),
    op.RayQueryInitializeKHR: (3, 6, [6889, 6890, 6891], 6349, 6350),
    op.HitObjectTraceRayNV: _HIT_NV,
    op.HitObjectTraceRayMotionNV: _HIT_NV,
    op.HitObjectTraceRayEXT: _HIT,
    op.HitObjectTraceRayMotionEXT: _HIT,
    op.HitObjectTraceReorderExecuteEXT: _HIT,
    op.HitObjectTraceMotionReorderExecuteEXT: _HIT,
}
_SKIPS: Final = RayFlags.SkipTrianglesKHR | RayFlags.SkipAABBsKHR
# A ray has at most one flag of each group.
_GROUPS: Final = [
    _SKIPS,
    RayFlags.SkipTrianglesKHR | RayFlags.CullBackFacingTrianglesKHR | RayFlags.CullFrontFacingTrianglesKHR,
    RayFlags.OpaqueKHR | RayFlags.NoOpaqueKHR | RayFlags.CullOpaqueKHR | RayFlags.CullNoOpaqueKHR,
]
_LAST_HIT_KIND: Final = 127


def require_rays(needs: Needs) -> None:
    for instruction in needs.module.instructions:
        if instruction.opcode in _LAUNCHES:
            _launch(needs, instruction)
        elif instruction.opcode == op.ReportIntersectionKHR:
            kind = needs.constants.integer(instruction.word(4)) or 0
            if not 0 <= kind <= _LAST_HIT_KIND:
                help = f"use a kind from 0 to {_LAST_HIT_KIND}"
                needs.add(None, f"report a hit of kind {kind}", instruction, 6998, help)


def _launch(needs: Needs, launch: Instruction) -> None:
    flags_at, distance_at, group_rules, sign_rule, order_rule = _LAUNCHES[launch.opcode]
    flags = needs.constants.integer(launch.word(flags_at)) or 0
    for group, rule in zip(_GROUPS, group_rules, strict=False):
        bits = [1 << bit for bit in range(group.bit_length()) if flags & group & 1 << bit]
        if len(bits) > 1:
            both = [needs.module.grammar.name_of("RayFlags", bit) for bit in bits]
            needs.add(None, f"trace a ray with both {both[0]} and {both[1]}", launch, rule, "keep one of the flags")
    if flags & _SKIPS:
        formula = CAPABILITIES[Capability.RayTraversalPrimitiveCullingKHR]
        needs.add(formula, "make a ray skip triangles or boxes", launch, 0)
    near, far = needs.constants.value(launch.word(distance_at)), needs.constants.value(launch.word(distance_at + 2))
    if (isinstance(near, float) and near < 0) or (isinstance(far, float) and far < 0):
        needs.add(None, "trace a ray over a negative distance", launch, sign_rule, "start at 0 or beyond")
    elif isinstance(near, float) and isinstance(far, float) and near > far:
        needs.add(None, f"trace a ray from {near:g} to {far:g}", launch, order_rule, "give the least distance first")

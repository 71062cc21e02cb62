"""What built-in inputs and outputs need beyond their capabilities."""

from __future__ import annotations

from typing import Final

from shadewright.device.needs import Needs
from shadewright.device.phrases import phrase
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Capability, Decoration, ExecutionMode
from shadewright.interface import records
from shadewright.interface.records import Varying
from shadewright.interface.types import ARRAY
from shadewright.spirv import stages
from shadewright.spirv.instruction import Instruction
from shadewright.spirv.module import EntryPoint

_RATE: Final = "choose a shading rate for each primitive"
_POINT_SIZE: Final = "shaderTessellationAndGeometryPointSize"
# By built-in: a capability that stands for the need where it is declared, which some compilers leave out and validation
# lets pass; then the formula, what it allows, the rule, and the stages in which a use needs it.
_USES: Final[dict[int, list[tuple[int, str, str, int, int]]]] = {
    BuiltIn.ClipDistance: [(Capability.ClipDistance, "shaderClipDistance", phrase("ClipDistance"), 0, stages.ALL)],
    BuiltIn.CullDistance: [(Capability.CullDistance, "shaderCullDistance", phrase("CullDistance"), 0, stages.ALL)],
    BuiltIn.PointSize: [
        (Capability.TessellationPointSize, _POINT_SIZE, phrase("TessellationPointSize"), 0, stages.TESSELLATION),
        (Capability.GeometryPointSize, _POINT_SIZE, phrase("GeometryPointSize"), 0, stages.GEOMETRY),
    ],
    BuiltIn.PrimitiveShadingRateKHR: [
        (-1, "primitiveFragmentShadingRate", _RATE, 0, stages.ALL),
        (-1, "primitiveFragmentShadingRateMeshShader", f"{_RATE} of a mesh", 12275, stages.MESH_EXT),
    ],
    BuiltIn.FullyCoveredEXT: [
        (-1, "fullyCoveredFragmentShaderInputVariable>=1", "tell whether a fragment is fully covered", 0, stages.ALL),
    ],
}  # fmt: skip


def require_builtin_uses(needs: Needs) -> None:
    module = needs.module
    for decoration in module.decorations:
        if decoration.kind == Decoration.BuiltIn and decoration.value in _USES:
            sites = [site for site in needs.sites(decoration, False) if site.function]
            for capability, formula, what, rule, mask in _USES[decoration.value]:
                for site in [] if capability in module.capabilities else sites:
                    needs.add(formula, what, site, rule, "", mask)


def require_builtins(needs: Needs, entry: EntryPoint, record: records.EntryPoint) -> None:
    _arrays(needs, record.inputs, entry.declaration)
    _arrays(needs, record.outputs, entry.declaration)
    if entry.has_mode(ExecutionMode.PostDepthCoverage) and _count(record.inputs, "FullyCoveredEXT"):
        what, mode = "tell full coverage after the depth test", entry.mode(ExecutionMode.PostDepthCoverage)
        needs.add("conservativeRasterizationPostDepthCoverage>=1", what, mode, 4235)
    if entry.stage == stages.MESH_EXT and entry.has_mode(ExecutionMode.OutputPoints):
        _point_size(needs, entry)


def builtin_components(needs: Needs, varyings: list[Varying]) -> int:
    """The position and the distances. Compilers declare a point size whether it is used or not."""
    clip, cull = _distances(needs, varyings)
    return 4 * _count(varyings, "Position") + clip + cull


def _count(varyings: list[Varying], builtin: str) -> int:
    """The elements of its array, 1 if it is no array, and 0 if it is not there."""
    for outer in varyings:
        if outer.builtin == builtin:
            return _elements(outer)
        for member in outer.members:
            if member.builtin == builtin:
                return _elements(member)
    return 0


def _elements(varying: Varying) -> int:
    return varying.type.count if varying.type.kind == ARRAY else 1


def _distances(needs: Needs, varyings: list[Varying]) -> tuple[int, int]:
    """Blocks of built-ins carry distances that mean nothing unless their capability is declared."""
    declared = needs.module.capabilities
    clip = _count(varyings, "ClipDistance") if Capability.ClipDistance in declared else 0
    return clip, _count(varyings, "CullDistance") if Capability.CullDistance in declared else 0


def _arrays(needs: Needs, varyings: list[Varying], at: Instruction) -> None:
    clip, cull = _distances(needs, varyings)
    words = _count(varyings, "SampleMask")
    if clip:
        needs.add_limit("maxClipDistances", clip, f"use {clip} clip distances", at, 708)
    if cull:
        needs.add_limit("maxCullDistances", cull, f"use {cull} cull distances", at, 709)
    if clip and cull:
        what = f"use {clip + cull} clip and cull distances"
        needs.add_limit("maxCombinedClipAndCullDistances", clip + cull, what, at, 710)
    if words:
        needs.add_limit("maxSampleMaskWords", words, f"use a sample mask of {words} words", at, 711)


def _point_size(needs: Needs, entry: EntryPoint) -> None:
    module = needs.module
    for decoration in module.decorations:
        if decoration.kind == Decoration.BuiltIn and decoration.value == BuiltIn.PointSize:
            if any(module.functions[site.function] in entry.functions for site in needs.sites(decoration, True)):
                return
    for function in entry.functions:
        for each in module.instructions[function.declaration.index : function.end.index]:
            if each.opcode == op.SetMeshOutputsEXT and needs.constants.integer(each.word(2)) != 0:
                needs.add("maintenance5", "draw a mesh's points without a size", each, 9218, "write the point size")

"""What built-in inputs and outputs need beyond their capabilities."""

from __future__ import annotations

from shadewright.device.needs import Needs
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Capability, Decoration, ExecutionMode
from shadewright.interface import records
from shadewright.interface.records import Varying
from shadewright.interface.types import ARRAY
from shadewright.spirv import stages
from shadewright.spirv.instruction import Instruction
from shadewright.spirv.module import EntryPoint


def require_builtins(needs: Needs, entry: EntryPoint, record: records.EntryPoint) -> None:
    capabilities = needs.module.capabilities
    _arrays(needs, record.inputs, entry.declaration)
    _arrays(needs, record.outputs, entry.declaration)
    if Capability.FragmentShadingRateKHR in capabilities:
        for site in _uses(needs, BuiltIn.PrimitiveShadingRateKHR):
            what = "choose a shading rate for each primitive"
            needs.add("primitiveFragmentShadingRate", what, site, 0)
            needs.add("primitiveFragmentShadingRateMeshShader", f"{what} of a mesh", site, 12275, "", stages.MESH_EXT)
    if Capability.FragmentFullyCoveredEXT in capabilities:
        for site in _uses(needs, BuiltIn.FullyCoveredEXT):
            what = "tell whether a fragment is fully covered"
            needs.add("fullyCoveredFragmentShaderInputVariable>=1", what, site, 0)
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


def _uses(needs: Needs, builtin: int) -> list[Instruction]:
    sites: list[Instruction] = []
    for decoration in needs.module.decorations:
        if decoration.kind == Decoration.BuiltIn and decoration.value == builtin:
            sites += [site for site in needs.sites(decoration) if site.function]
    return sites


def _point_size(needs: Needs, entry: EntryPoint) -> None:
    module = needs.module
    if any(module.functions[site.function] in entry.functions for site in _uses(needs, BuiltIn.PointSize)):
        return
    for function in entry.functions:
        for each in module.instructions[function.declaration.index : function.end.index]:
            if each.opcode == op.SetMeshOutputsEXT and needs.constants.integer(each.word(2)) != 0:
                needs.add("maintenance5", "draw a mesh's points without a size", each, 9218, "write the point size")

"""What WGSL's entry points can be, take and give."""

from __future__ import annotations

from typing import Final

from shadewright.back.wgsl.flow import KILLS
from shadewright.back.wgsl.intrinsics import lacks
from shadewright.back.wgsl.syntax import Wgsl
from shadewright.base.diagnostics import ShaderError
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass
from shadewright.grammar.load import BUILT_IN
from shadewright.ir.nodes import EntryPoint, Type, Value
from shadewright.ir.program import Program
from shadewright.ir.rewrite import instructions, reachable_functions
from shadewright.ir.types import F32, U32
from shadewright.passes.stage_io import Leaf, Stage, flatten_stage_io
from shadewright.spirv import forms, opcodes

STAGES: Final = {
    ExecutionModel.Vertex: "vertex",
    ExecutionModel.Fragment: "fragment",
    ExecutionModel.GLCompute: "compute",
}
# The name, the extension, and how many u32s it is, if it is an integer.
_BUILT_INS: Final = {
    BuiltIn.Position: ("position", "", 0), BuiltIn.FragCoord: ("position", "", 0),
    BuiltIn.FrontFacing: ("front_facing", "", 0), BuiltIn.FragDepth: ("frag_depth", "", 0),
    BuiltIn.ClipDistance: ("clip_distances", "clip_distances", 0), BuiltIn.VertexIndex: ("vertex_index", "", 1),
    BuiltIn.InstanceIndex: ("instance_index", "", 1), BuiltIn.SampleId: ("sample_index", "", 1),
    BuiltIn.SampleMask: ("sample_mask", "", 1), BuiltIn.PrimitiveId: ("primitive_index", "primitive_index", 1),
    BuiltIn.LocalInvocationId: ("local_invocation_id", "", 3), BuiltIn.WorkgroupId: ("workgroup_id", "", 3),
    BuiltIn.GlobalInvocationId: ("global_invocation_id", "", 3), BuiltIn.NumWorkgroups: ("num_workgroups", "", 3),
    BuiltIn.LocalInvocationIndex: ("local_invocation_index", "", 1),
    BuiltIn.SubgroupLocalInvocationId: ("subgroup_invocation_id", "subgroups", 1),
    BuiltIn.SubgroupSize: ("subgroup_size", "subgroups", 1), BuiltIn.SubgroupId: ("subgroup_id", "subgroups", 1),
    BuiltIn.NumSubgroups: ("num_subgroups", "subgroups", 1),
}  # fmt: skip
# WGSL lacks these, so they are the members of a buffer.
DRAW_PARAMETERS: Final = {
    BuiltIn.BaseVertex: "base_vertex",
    BuiltIn.BaseInstance: "base_instance",
    BuiltIn.DrawIndex: "draw_index",
    BuiltIn.ViewIndex: "view_index",
}
_ADVICE: Final = {
    BuiltIn.PointSize: "WebGPU's points are one pixel wide; draw instanced quads instead",
    BuiltIn.PointCoord: "WebGPU's points are one pixel wide; draw instanced quads instead",
    BuiltIn.HelperInvocation: "a float atomic needs it too in a fragment shader; use an integer atomic there",
}
# WGSL does as these say, or they only allow something.
_MODES: Final = (
    ExecutionMode.OriginUpperLeft, ExecutionMode.LocalSize, ExecutionMode.LocalSizeId, ExecutionMode.DepthReplacing,
    ExecutionMode.DepthGreater, ExecutionMode.DepthLess, ExecutionMode.DepthUnchanged,
    ExecutionMode.EarlyAndLateFragmentTestsAMD, ExecutionMode.FPFastMathDefault,
)  # fmt: skip


def check_entry_points(program: Program) -> None:
    for entry in program.entry_points:
        if entry.model not in STAGES:
            raise lacks(program, entry.function.span, f"{BUILT_IN.name_of('ExecutionModel', entry.model)} stage")
        for mode in entry.modes:
            is_unseen = mode.mode == ExecutionMode.EarlyFragmentTests and not _affects_tests_or_memory(entry)
            if mode.mode not in _MODES and not is_unseen:
                name = BUILT_IN.name_of("ExecutionMode", mode.mode)
                raise lacks(program, entry.function.span, f"counterpart of the execution mode {name}")


def _affects_tests_or_memory(entry: EntryPoint) -> bool:
    """Otherwise nothing shows whether the depth test came first."""
    if any(_built_in_of(each) in (BuiltIn.FragDepth, BuiltIn.SampleMask) for each in entry.interface):
        return True
    for value in [each for function in reachable_functions([entry.function]) for each in instructions(function.body)]:
        if value.opcode in (op.ImageWrite, op.DemoteToHelperInvocation) or value.opcode in KILLS:
            return True
        if value.opcode in (op.Store, op.CopyMemory) or opcodes.is_a(value.opcode, opcodes.ATOMIC):
            if value.operands[0].type.storage in (StorageClass.StorageBuffer, StorageClass.Image):
                return True
    return False


def _built_in_of(pointer: Value) -> int:
    if pointer.opcode in (op.AccessChain, op.InBoundsAccessChain) and len(pointer.operands) == 2:
        members = pointer.operands[0].type.element.members
        return members[pointer.operands[1].bits].built_in() if members else -1
    return pointer.built_in()


def _sizes_points(program: Program) -> bool:
    """Whether it does anything with the point size but set it to 1, which is what WebGPU draws."""
    for function in program.functions:
        for value in instructions(function.body):
            for operand in value.operands:
                if operand.type.storage != StorageClass.Output or value.type.storage == StorageClass.Output:
                    continue
                if any(each.built_in() == BuiltIn.PointSize for each in operand.type.element.members):
                    return True
                if _built_in_of(operand) == BuiltIn.PointSize:
                    if value.opcode != op.Store or value.operands[1] is not program.number(F32, 1):
                        return True
    return False


def flatten_stages(program: Program) -> list[Stage]:
    """A point size of 1 is left as an output that is not a leaf."""
    types: dict[int, Type] = {kind: program.types.vector(U32, row[2]) for kind, row in _BUILT_INS.items() if row[2]}
    has_vertices = any(entry.model == ExecutionModel.Vertex for entry in program.entry_points)
    drops_size = has_vertices and not _sizes_points(program)
    stages = flatten_stage_io(program, types, True)
    for stage in stages:
        for leaf in [each for each in stage.outputs if each.built_in == BuiltIn.PointSize and drops_size]:
            stage.outputs.remove(leaf)
            leaf.variable.type = program.types.pointer(StorageClass.Private, leaf.type)
        if stage.entry.model == ExecutionModel.Vertex and all(
            each.built_in != BuiltIn.Position for each in stage.outputs
        ):
            position = program.variable(StorageClass.Output, program.types.vector(F32, 4), "position")
            stage.outputs.append(Leaf(position, -1, 0, BuiltIn.Position))
    return stages


def leaf_name(leaf: Leaf) -> str:
    return leaf.name or (_BUILT_INS[leaf.built_in][0] if leaf.built_in in _BUILT_INS else f"location{leaf.location}")


def attributes(syntax: Wgsl, stage: Stage, leaf: Leaf, is_input: bool) -> str:
    if leaf.built_in >= 0:
        if leaf.built_in not in _BUILT_INS:
            raise _no_built_in(syntax, leaf)
        name, extension, _ = _BUILT_INS[leaf.built_in]
        if extension:
            syntax.enables.setdefault(extension, leaf.variable.span)
        return f"@builtin({name})" + " @invariant" * (name == "position" and leaf.has(Decoration.Invariant))
    text = f"@location({leaf.location})"
    if is_input == (stage.entry.model == ExecutionModel.Fragment):
        return text + _interpolation(leaf)
    if not is_input and any(each.blend_source() for each in stage.outputs):
        syntax.enables.setdefault("dual_source_blending", leaf.variable.span)
        return f"{text} @blend_src({leaf.blend_source()})"
    return text


def _no_built_in(syntax: Wgsl, leaf: Leaf) -> ShaderError:
    what = f"built-in value for {BUILT_IN.name_of('BuiltIn', leaf.built_in)}"
    return syntax.refusal(leaf.variable.span, what, _ADVICE.get(leaf.built_in))


def _interpolation(leaf: Leaf) -> str:
    if leaf.has(Decoration.Flat) or not leaf.type.form & forms.FLOATS:
        return " @interpolate(flat)"
    sampling = ", sample" if leaf.has(Decoration.Sample) else ", centroid" if leaf.has(Decoration.Centroid) else ""
    if leaf.has(Decoration.NoPerspective):
        return f" @interpolate(linear{sampling})"
    return f" @interpolate(perspective{sampling})" if sampling else ""

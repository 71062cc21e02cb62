"""The passes that take a program to MSL, in order. Those that few shaders need run only if their opcodes occur."""

from __future__ import annotations

from typing import Final

from shadewright.back.msl.arithmetic import ARITHMETIC, SPLITS, of_three
from shadewright.back.msl.derivatives import derive_from_quads
from shadewright.back.msl.discards import return_after_discards
from shadewright.back.msl.language_tables import BUILT_IN_TYPES, STAGES
from shadewright.back.msl.layout import MetalLayout
from shadewright.back.msl.pointers import POINTER_STEPS, make_pointers_explicit
from shadewright.back.msl.rays import RAY_QUERIES
from shadewright.back.msl.resources import Resources
from shadewright.back.msl.spellings import SPELLINGS
from shadewright.back.msl.subgroups import SUBGROUPS
from shadewright.back.msl.synchronization import SYNCHRONIZATION, TEXEL_EXTREMES, is_component
from shadewright.back.msl.syntax import Metal
from shadewright.back.msl.textures import TEXTURES
from shadewright.back.msl.twins import Twins
from shadewright.back.msl.versions import Version
from shadewright.back.msl.writer import Writer
from shadewright.back.text.options import TextOptions, Translation
from shadewright.back.text.parameters import takes_variables
from shadewright.back.text.prepare import drop_unreachable, prepare
from shadewright.grammar import op
from shadewright.grammar.enums import AddressingModel, Capability, ExecutionMode, ExecutionModel, StorageClass
from shadewright.grammar.extended import GLSL
from shadewright.grammar.load import BUILT_IN
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Region, Value
from shadewright.ir.opcode_maps import OpcodeSet, OpcodeTable
from shadewright.ir.program import Program
from shadewright.ir.rewrite import instructions, reachable_functions, root_of
from shadewright.passes.bounded_loops import bound_loops
from shadewright.passes.buffer_layouts import fit_layouts
from shadewright.passes.expand import Expander, Expansion, expand
from shadewright.passes.float_atomics import MAYBE_FLOAT_ATOMICS, replace_float_atomics
from shadewright.passes.layout_shapes import Shapes
from shadewright.passes.pointer_arguments import specialize_pointer_arguments
from shadewright.passes.polyfills import polyfills
from shadewright.passes.polyfills_shapes import SCALAR_FORMS, select_composites
from shadewright.passes.polyfills_subgroups import (
    ALL_EQUAL,
    BALLOT_HELPERS,
    CORE_SUBGROUP_FORMS,
    derive_subgroup_masks,
)
from shadewright.passes.read_only import allow_writes
from shadewright.passes.samplers import infer_handle_types, split_combined_samplers
from shadewright.passes.signedness import mark_counter
from shadewright.passes.stage_io import flatten_stage_io
from shadewright.passes.switch_jumps import route_breaks
from shadewright.passes.transposes import ABSORB_TRANSPOSES
from shadewright.spirv import forms
from shadewright.spirv.stages import describe_stages, stage_of

_SPELLINGS: Final = OpcodeTable(SPELLINGS)
_DERIVATIVES: Final = OpcodeSet([
    *range(op.DPdx, op.FwidthCoarse + 1), op.ImageSampleImplicitLod, op.ImageSampleDrefImplicitLod,
    op.ImageSampleProjImplicitLod, op.ImageSampleProjDrefImplicitLod, op.ImageQueryLod,
])  # fmt: skip
_SUBGROUP_OPCODES: Final = OpcodeSet([*SUBGROUPS, *CORE_SUBGROUP_FORMS, *ALL_EQUAL])
_DERIVATIVE_GROUPS: Final = (ExecutionMode.DerivativeGroupQuadsKHR, ExecutionMode.DerivativeGroupLinearKHR)
# Every other mode changes what the shader computes in a way that MSL cannot ask for.
_MODES: Final = frozenset([
    ExecutionMode.OriginUpperLeft, ExecutionMode.EarlyFragmentTests, ExecutionMode.DepthReplacing,
    ExecutionMode.DepthGreater, ExecutionMode.DepthLess, ExecutionMode.DepthUnchanged, ExecutionMode.LocalSize,
    ExecutionMode.LocalSizeId, ExecutionMode.StencilRefReplacingEXT, ExecutionMode.DenormFlushToZero,
    ExecutionMode.SignedZeroInfNanPreserve, ExecutionMode.RoundingModeRTE, ExecutionMode.FPFastMathDefault,
    ExecutionMode.SubgroupUniformControlFlowKHR, ExecutionMode.MaximallyReconvergesKHR,
    ExecutionMode.RequireFullQuadsKHR, ExecutionMode.QuadDerivativesKHR, ExecutionMode.PostDepthCoverage,
    *_DERIVATIVE_GROUPS,
    *range(ExecutionMode.PixelInterlockOrderedEXT, ExecutionMode.ShadingRateInterlockUnorderedEXT + 1),
])  # fmt: skip


def translate(program: Program, options: TextOptions) -> Translation:
    version = Version(program, options.version)
    _check_stages(program)
    opcodes = OpcodeSet()
    used: set[Value] = set()
    drop_unreachable(program)
    for function in program.functions:
        _survey(function.body, opcodes, used)
    twins = Twins()
    if opcodes.has(op.CopyLogical):
        expand(program, {op.CopyLogical: twins.skip_copy})
    if opcodes.overlaps(MAYBE_FLOAT_ATOMICS):
        replace_float_atomics(program, _lacks_float_atomic if version.number >= 30 else None)
    prepare(program, options)
    specialize_pointer_arguments(program, _is_passable)
    allow_writes(program)
    samplers = split_combined_samplers(program)
    infer_handle_types(program)
    _legalize(program, opcodes, used, version)
    used.update(samplers.values())
    resources = Resources(program, options, used, samplers)
    if opcodes.has(op.ArrayLength):
        expand(program, {op.ArrayLength: resources.array_length})
    metal = Metal(program, _SPELLINGS, version, resources, twins)
    metal.loose = _loose_classes(program)
    shapes = _shapes(program, metal.loose)
    fit_layouts(program, shapes)
    _LAST.run(program)
    stages = flatten_stage_io(program, BUILT_IN_TYPES, False)
    if metal.loose:
        make_pointers_explicit(program, metal.loose, shapes)
    writer = Writer(metal, stages, takes_variables(program) and _may_alias(program))
    return Translation(writer.write(), writer.entry_points, [slot.to_dict() for slot in resources.slots.values()])


def _check_stages(program: Program) -> None:
    for entry in program.entry_points:
        if entry.model not in STAGES:
            message = f"{describe_stages(stage_of(entry.model))} shaders cannot be translated to MSL"
            remedy = "vertex, fragment and compute shaders can"
            # Metal has its own form of every other stage.
            code = "target-lacks" if entry.model == ExecutionModel.Geometry else "unsupported"
            raise program.refusal(entry.function.span, code, message, remedy)
        for mode in entry.modes:
            if mode.mode not in _MODES:
                message = f"MSL has no counterpart of the {BUILT_IN.name_of('ExecutionMode', mode.mode)} execution mode"
                raise program.refusal(entry.function.span, "target-lacks", message)


def _is_passable(pointer: Value) -> bool:
    """A buffer's layout and an array of resources belong to the variable, so a callee must know which it is."""
    storage = pointer.type.storage
    if storage == StorageClass.UniformConstant:
        return not pointer.type.element.form & forms.ARRAY
    if storage in (StorageClass.Function, StorageClass.Private, StorageClass.Workgroup):
        return not pointer.type.element.form & forms.SCALAR or not is_component(pointer)
    return storage == StorageClass.PhysicalStorageBuffer


def _survey(region: Region, opcodes: OpcodeSet, used: set[Value]) -> None:
    for value in region.code:
        opcodes.add(value.opcode)
        for operand in value.operands:
            if operand.opcode == op.Variable and operand.is_global:
                used.add(operand)
        for inner in value.regions:
            _survey(inner, opcodes, used)


def _legalize(program: Program, opcodes: OpcodeSet, used: set[Value], version: Version) -> None:
    if any(mode.mode in _DERIVATIVE_GROUPS for entry in program.entry_points for mode in entry.modes):
        derive_from_quads(program)
    if opcodes.has(ops.LOOP):
        bound_loops(program)
    if opcodes.has(op.Kill) or opcodes.has(op.TerminateInvocation):
        return_after_discards(program)
    if opcodes.has(op.DemoteToHelperInvocation) and opcodes.overlaps(_DERIVATIVES):
        for span in _places(program, ExecutionModel.Fragment, _DERIVATIVES):
            version.require("derivatives after a discard", span)
    if opcodes.overlaps(_SUBGROUP_OPCODES):
        for span in _places(program, ExecutionModel.Fragment, _SUBGROUP_OPCODES):
            version.require("subgroups in fragment shaders", span)
        for span in _places(program, ExecutionModel.Vertex, _SUBGROUP_OPCODES):
            raise program.refusal(span, "target-lacks", "MSL has no subgroup operations in vertex shaders")
        expand(program, CORE_SUBGROUP_FORMS)
        opcodes.add(op.GroupNonUniformAllEqual)
    if any(each.type.storage == StorageClass.Input and each.type.element.form == forms.INT_VECTOR for each in used):
        derive_subgroup_masks(program)
    if opcodes.overlaps(_FIRST_OPCODES):
        _FIRST.run(program)


def _places(program: Program, model: int, opcodes: OpcodeSet) -> list[int]:
    functions = reachable_functions([entry.function for entry in program.entry_points if entry.model == model])
    return [value.span for each in functions for value in instructions(each.body) if opcodes.has(value.opcode)]


def _may_alias(program: Program) -> bool:
    for function in program.functions:
        for value in instructions(function.body):
            if value.callee is not None:
                roots = [root_of(each) for each in value.operands if each.type.storage == StorageClass.Function]
                if len(set(roots)) < len(roots):
                    return True
    return False


def _lacks_float_atomic(atomic: Value) -> bool:
    is_device = atomic.operands[0].type.storage in (StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer)
    return not is_device or atomic.opcode in (op.AtomicFMinEXT, op.AtomicFMaxEXT)


def _loose_classes(program: Program) -> list[int]:
    classes: list[int] = [] if program.addressing == AddressingModel.Logical else [StorageClass.PhysicalStorageBuffer]
    if Capability.VariablePointers in program.capabilities:
        return [*classes, StorageClass.StorageBuffer, StorageClass.Workgroup]
    is_variable = Capability.VariablePointersStorageBuffer in program.capabilities
    return [*classes, StorageClass.StorageBuffer] if is_variable else classes


def _shapes(program: Program, loose: list[int]) -> dict[int, Shapes]:
    """Nothing is known of where a pointer that is a value points, so its pointee cannot count on any alignment."""
    constant, tight = Shapes(MetalLayout(program, False)), Shapes(MetalLayout(program, True))
    tight.is_always_tight = True
    return {
        StorageClass.Uniform: constant,
        StorageClass.PushConstant: constant,
        StorageClass.StorageBuffer: tight if StorageClass.StorageBuffer in loose else Shapes(tight.rules),
        StorageClass.PhysicalStorageBuffer: tight,
    }


def _original(_builder: Builder, copy: Value) -> Value | None:
    """Metal needs no NonUniform."""
    return copy.operands[0]


def _extended(builder: Builder, value: Value) -> Value | None:
    name = value.operands[0].name
    if name == "SPV_AMD_shader_trinary_minmax":
        return of_three(builder, value)
    return builder.program.boolean(False) if name.startswith("NonSemantic.") else None


_G: Final = ops.GLSL
# What these build goes through `_LAST`.
_FIRST_ROWS: Final[dict[int, Expansion]] = {
    **polyfills(op.OuterProduct, op.QuantizeToF16, op.IAddCarry, op.ISubBorrow, op.UMulExtended, op.SMulExtended),
    **polyfills(op.SRem, op.SMod, op.FMod, op.SDot, op.UDot, op.SUDot),
    **polyfills(_G + GLSL.MatrixInverse, _G + GLSL.SSign, _G + GLSL.Radians, _G + GLSL.Degrees),
    **ALL_EQUAL,
    **BALLOT_HELPERS,
    **SPLITS,
    **POINTER_STEPS,
    ops.LOOP: mark_counter,
    **TEXEL_EXTREMES,
    op.CopyObject: _original,
}
_FIRST_OPCODES: Final = OpcodeSet(_FIRST_ROWS)
_FIRST: Final = Expander(_FIRST_ROWS)
_LAST: Final = Expander(
    {
        **ARITHMETIC,
        **ABSORB_TRANSPOSES,
        **SCALAR_FORMS,
        **TEXTURES,
        **SYNCHRONIZATION,
        **SUBGROUPS,
        **RAY_QUERIES,
        op.Select: select_composites,
        op.ExtInst: _extended,
        ops.SWITCH: route_breaks,
    }
)

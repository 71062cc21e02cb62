"""What stages, execution modes and decorations need: float controls, transform feedback, the portability subset."""

from __future__ import annotations

from typing import Final

from shadewright.device.model import SUBGROUP_STAGES
from shadewright.device.needs import Needs
from shadewright.device.phrases import phrase
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, Decoration, ExecutionMode, FPFastMathMode
from shadewright.interface import records
from shadewright.spirv import forms, stages
from shadewright.spirv.instruction import Instruction, Type, find_decoration
from shadewright.spirv.module import EntryPoint
from shadewright.spirv.operands import id_positions

_STAGE_FEATURES: Final = {
    stages.GEOMETRY: ("geometryShader", "run geometry shaders", 704),
    stages.TESSELLATION_CONTROL: ("tessellationShader", "run tessellation shaders", 705),
    stages.TESSELLATION_EVALUATION: ("tessellationShader", "run tessellation shaders", 705),
    stages.MESH_EXT: ("meshShader", "run mesh shaders", 2091),
    stages.TASK_EXT: ("taskShader", "run task shaders", 2092),
    stages.MESH_NV: ("meshShader.NV", "run NVIDIA mesh shaders", 2091),
    stages.TASK_NV: ("taskShader.NV", "run NVIDIA task shaders", 2092),
}
_EARLY_AND_LATE: Final = "shaderEarlyAndLateFragmentTests"
_TWICE: Final = "test depth and stencil both before and after a fragment shader"
_UNIFORM_FLOW: Final = "keep control flow uniform within subgroups"
_MODE_FEATURES: Final = {
    ExecutionMode.Isolines: ("tessellationIsolines", "tessellate isolines", 6326),
    ExecutionMode.PointMode: ("tessellationPointMode", "tessellate to points", 6327),
    ExecutionMode.LocalSizeId: ("maintenance4", "take the workgroup size from LocalSizeId", 6434),
    ExecutionMode.SubgroupUniformControlFlowKHR: ("shaderSubgroupUniformControlFlow", _UNIFORM_FLOW, 6379),
    ExecutionMode.MaximallyReconvergesKHR: ("shaderMaximalReconvergence", "reconverge maximally", 0),
    ExecutionMode.EarlyAndLateFragmentTestsAMD: (_EARLY_AND_LATE, _TWICE, 6767),
    ExecutionMode.StencilRefUnchangedFrontAMD: (_EARLY_AND_LATE, _TWICE, 6768),
    ExecutionMode.StencilRefUnchangedBackAMD: (_EARLY_AND_LATE, _TWICE, 6769),
    ExecutionMode.StencilRefGreaterFrontAMD: (_EARLY_AND_LATE, _TWICE, 6770),
    ExecutionMode.StencilRefGreaterBackAMD: (_EARLY_AND_LATE, _TWICE, 6771),
    ExecutionMode.StencilRefLessFrontAMD: (_EARLY_AND_LATE, _TWICE, 6772),
    ExecutionMode.StencilRefLessBackAMD: (_EARLY_AND_LATE, _TWICE, 6773),
}
# The name inside the property's, what it does, and the rule for 16 bits, which those for 32 and 64 follow.
_FLOAT_CONTROLS: Final = {
    ExecutionMode.SignedZeroInfNanPreserve: (
        "SignedZeroInfNanPreserve", "preserve signed zeros, infinities and NaNs", 6293,
    ),
    ExecutionMode.DenormPreserve: ("DenormPreserve", "preserve denormals", 6296),
    ExecutionMode.DenormFlushToZero: ("DenormFlushToZero", "flush denormals to zero", 6299),
    ExecutionMode.RoundingModeRTE: ("RoundingModeRTE", "round to nearest even", 6302),
    ExecutionMode.RoundingModeRTZ: ("RoundingModeRTZ", "round toward zero", 6305),
}  # fmt: skip
_WIDTHS: Final = [16, 32, 64]
_FINITE: Final = FPFastMathMode.NotNaN | FPFastMathMode.NotInf | FPFastMathMode.NSZ


def require_modes(needs: Needs, entry: EntryPoint, record: records.EntryPoint) -> None:
    if entry.stage in _STAGE_FEATURES:
        feature, what, rule = _STAGE_FEATURES[entry.stage]
        needs.add(feature, what, entry.declaration, rule)
    for mode in entry.modes:
        _mode(needs, mode)
    if len(entry.modes) > 1:
        denormals, roundings = "denormBehaviorIndependence", "roundingModeIndependence"
        _independence(needs, entry, [ExecutionMode.DenormPreserve, ExecutionMode.DenormFlushToZero], denormals, 6289)
        _independence(needs, entry, [ExecutionMode.RoundingModeRTE, ExecutionMode.RoundingModeRTZ], roundings, 6291)
    if Capability.TransformFeedback in needs.module.capabilities or entry.stage == stages.GEOMETRY:
        _transform_feedback(needs, entry, record)


def require_decorations(needs: Needs) -> None:
    module = needs.module
    interpolation = module.capabilities.get(Capability.InterpolationFunction)
    if interpolation is not None:
        uses = [use for spec, use in module.gated_uses.items() if Capability.InterpolationFunction in spec.capabilities]
        for at in [*uses, interpolation]:
            needs.add("shaderSampleRateInterpolationFunctions", phrase("InterpolationFunction"), at, 6325)
    for decoration in module.decorations if Capability.FloatControls2 in module.capabilities else []:
        target = module.definition(decoration.target)
        if decoration.kind == Decoration.FPFastMathMode and target.function:
            for type in [target.type] + [module.operand_type(target, at) for at in id_positions(module, target)]:
                _fast_math(needs, type, decoration.value, target, 9560)


def _with_controls(condition: str) -> str:
    return f"1.2+{condition},VK_KHR_shader_float_controls+{condition}"


def _mode(needs: Needs, mode: Instruction) -> None:
    kind, operand = mode.word(2), mode.word(3)
    if kind in _MODE_FEATURES:
        feature, what, rule = _MODE_FEATURES[kind]
        needs.add(feature, what, mode, rule)
    if kind == ExecutionMode.SubgroupUniformControlFlowKHR:
        needs.add_stages(SUBGROUP_STAGES, _UNIFORM_FLOW, mode, 6379, "1.1+")
    elif kind in _FLOAT_CONTROLS and operand in _WIDTHS:
        name, what, rule = _FLOAT_CONTROLS[kind]
        formula = _with_controls(f"shader{name}Float{operand}>=1")
        needs.add(formula, f"{what} in {operand}-bit floats", mode, rule + _WIDTHS.index(operand))
    elif kind == ExecutionMode.FPFastMathDefault:
        _fast_math(needs, needs.module.type(operand), needs.constants.integer(mode.word(4)) or 0, mode, 9559)
    elif kind in (ExecutionMode.DerivativeGroupQuadsKHR, ExecutionMode.DerivativeGroupLinearKHR):
        what = "take derivatives in mesh and task shaders"
        needs.add("meshAndTaskShaderDerivatives>=1", what, mode, 10153, "", stages.MESH | stages.TASK)


def _fast_math(needs: Needs, type: Type, flags: int, at: Instruction, first_rule: int) -> None:
    relaxed = flags & _FINITE == _FINITE or flags & FPFastMathMode.Fast != 0
    if not relaxed and type.contains & forms.FLOAT and type.encoding < 0 and type.width in _WIDTHS:
        name, what, _ = _FLOAT_CONTROLS[ExecutionMode.SignedZeroInfNanPreserve]
        formula, rule = _with_controls(f"shader{name}Float{type.width}>=1"), first_rule + 2 * _WIDTHS.index(type.width)
        needs.add(formula, f"{what} in {type.width}-bit floats", at, rule)


def _independence(needs: Needs, entry: EntryPoint, kinds: list[int], name: str, rule: int) -> None:
    """A width with no mode of its own can follow the others."""
    modes = [mode for mode in entry.modes if mode.word(2) in kinds]
    chosen = {mode.word(3): mode.word(2) for mode in modes}
    if len(set(chosen.values())) > 1:
        every_width = 16 in chosen and 64 in chosen and chosen[16] != chosen[64]
        what = f"{'treat denormals' if rule == 6289 else 'round'} differently for each width of float"
        formula = _with_controls(f"{name}>={2 if every_width else 1}")
        needs.add(formula, what, modes[-1], rule if every_width else rule + 1)


def _transform_feedback(needs: Needs, entry: EntryPoint, record: records.EntryPoint) -> None:
    module = needs.module
    # The bytes written to each pair of a stream and a buffer.
    ends: dict[tuple[int, int], int] = {}
    for output in record.outputs:
        place = output.place
        if not isinstance(place, int):
            continue
        variable = module.instructions[place]
        block = forms.without_arrays(variable.type.element)
        parts = [(variable.decorations, output.type.size)]
        for index in range(min(len(block.member_decorations), len(output.members))):
            parts.append((block.member_decorations[index] + variable.decorations, output.members[index].type.size))
        for decorations, size in parts:
            stream, stride, buffer, offset = [
                find_decoration(decorations, kind)
                for kind in [Decoration.Stream, Decoration.XfbStride, Decoration.XfbBuffer, Decoration.Offset]
            ]
            number = 0 if stream is None else stream.value
            if number:
                needs.add_limit("maxTransformFeedbackStreams", number + 1, f"emit to stream {number}", variable, 6312)
            if stride is not None:
                what = f"capture vertices {stride.value} bytes apart"
                needs.add_limit("maxTransformFeedbackBufferDataStride", stride.value, what, variable, 6313)
            if buffer is not None and offset is not None:
                what = f"capture outputs in buffer {buffer.value}"
                needs.add_limit("maxTransformFeedbackBuffers", buffer.value + 1, what, variable, 0)
                ends[number, buffer.value] = max(ends.get((number, buffer.value), 0), offset.value + size)
    _captured_sizes(needs, ends, entry.declaration)
    if Capability.GeometryStreams in module.capabilities and not entry.has_mode(ExecutionMode.OutputPoints):
        _several_streams(needs, entry)


def _captured_sizes(needs: Needs, ends: dict[tuple[int, int], int], at: Instruction) -> None:
    totals: dict[int, int] = {}
    for (stream, _), end in ends.items():
        totals[stream] = totals.get(stream, 0) + end
    if ends:
        most, total = max(ends.values()), max(totals.values())
        what = "capture {} bytes of each vertex in one {}"
        needs.add_limit("maxTransformFeedbackBufferDataSize", most, what.format(most, "buffer"), at, 6308)
        needs.add_limit("maxTransformFeedbackStreamDataSize", total, what.format(total, "stream"), at, 6309)


def _several_streams(needs: Needs, entry: EntryPoint) -> None:
    streams: set[int] = set()
    for function in entry.functions:
        for emit in needs.module.instructions[function.declaration.index : function.end.index]:
            if emit.opcode in (op.EmitVertex, op.EmitStreamVertex):
                streams.add(needs.constants.integer(emit.word(1)) or 0)
    if len(streams) > 1:
        what = "emit lines or triangles to several streams"
        needs.add("transformFeedbackStreamsLinesTriangles>=1", what, entry.declaration, 6311, "output points")

"""Says a stage's execution modes and its workgroup size."""

from __future__ import annotations

from typing import Final

from shadewright.back.glsl.name_tables import DEPTH_LAYOUTS, IMPLIED_MODES, MAIN_ATTRIBUTES, MODES
from shadewright.back.glsl.syntax import Glsl
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, Decoration, ExecutionMode, ExecutionModel
from shadewright.grammar.load import BUILT_IN
from shadewright.ir.nodes import Mode, Value
from shadewright.ir.program import workgroup_size as workgroup_size_of

WITH_WORKGROUPS: Final[tuple[int, int, int]] = (
    ExecutionModel.GLCompute,
    ExecutionModel.TaskEXT,
    ExecutionModel.MeshEXT,
)
_DOMAINS: Final = (ExecutionMode.Triangles, ExecutionMode.Quads, ExecutionMode.Isolines)
_FLOAT_CONTROLS: Final = {
    ExecutionMode.DenormPreserve: Capability.DenormPreserve,
    ExecutionMode.DenormFlushToZero: Capability.DenormFlushToZero,
    ExecutionMode.SignedZeroInfNanPreserve: Capability.SignedZeroInfNanPreserve,
    ExecutionMode.RoundingModeRTE: Capability.RoundingModeRTE,
    ExecutionMode.RoundingModeRTZ: Capability.RoundingModeRTZ,
}
# Of FPFastMathMode: all that GLSL's arithmetic may do anyway.
_FASTEST: Final = 0x7000F


def workgroup_size(glsl: Glsl) -> list[Value]:
    """Three constants or literals, or none for a stage without workgroups."""
    return workgroup_size_of(glsl.program, glsl.entry) if glsl.entry.model in WITH_WORKGROUPS else []


def specialization_id(constant: Value) -> int:
    decoration = constant.decoration(Decoration.SpecId) if constant.opcode == op.SpecConstant else None
    return -1 if decoration is None else decoration.value


def declare_modes(glsl: Glsl) -> list[str]:
    entry, lines, span = glsl.entry, [], glsl.entry.function.span
    layouts = {"in": _size_qualifiers(glsl), "out": []}
    is_control = entry.model == ExecutionModel.TessellationControl
    is_evaluation = entry.model == ExecutionModel.TessellationEvaluation
    if is_control and entry.mode(ExecutionMode.OutputVertices) is None:
        raise glsl.refusal(span, "tessellation control shader that leaves the patch's size to the next stage")
    if is_evaluation and not any(mode.mode in _DOMAINS for mode in entry.modes):
        raise glsl.refusal(span, "tessellation evaluation shader that leaves the domain to the control shader")
    if entry.model == ExecutionModel.Geometry and entry.mode(ExecutionMode.OutputVertices) is None:
        raise glsl.refusal(span, "geometry shader without a greatest number of vertices")
    for mode in entry.modes:
        kind, number = mode.mode, mode.operands[0].bits if mode.operands else 0
        if kind in IMPLIED_MODES or kind in MAIN_ATTRIBUTES or (kind == ExecutionMode.Invocations and number == 1):
            continue
        if not number and (kind == ExecutionMode.Invocations or (kind == ExecutionMode.OutputVertices and is_control)):
            raise glsl.refusal(span, "shader that has no invocations")
        if kind in (ExecutionMode.DerivativeGroupQuadsKHR, ExecutionMode.DerivativeGroupLinearKHR):
            _check_derivative_groups(glsl, kind == ExecutionMode.DerivativeGroupQuadsKHR)
        if kind == ExecutionMode.OutputVertices and (is_control or is_evaluation):
            layouts["out"] += [f"vertices = {number}"] if is_control else []
        elif kind in MODES and not is_control:
            qualifier, direction, feature = MODES[kind]
            glsl.need(feature, span)
            layouts[direction].append(qualifier.replace("{}", str(number)))
        elif kind in DEPTH_LAYOUTS:
            # It is a promise, which only lets the device go faster.
            lines += (
                [f"layout({DEPTH_LAYOUTS[kind]}) out float gl_FragDepth;"] if glsl.dialect.has("depth_layout") else []
            )
        elif kind != ExecutionMode.FPFastMathDefault or mode.operands[1].bits & _FASTEST != _FASTEST:
            lines.append(_as_intrinsic(glsl, mode))
    said = [f"layout({', '.join(dict.fromkeys(words))}) {direction};" for direction, words in layouts.items() if words]
    return said + lines


def _check_derivative_groups(glsl: Glsl, are_squares: bool) -> None:
    """A size that can be specialized is taken to fit."""
    x, y, z = [size.bits if specialization_id(size) < 0 else 4 for size in workgroup_size(glsl)] or [4, 4, 4]
    if (x | y) & 1 if are_squares else x * y * z & 3:
        raise glsl.refusal(glsl.entry.function.span, "derivatives in a workgroup that cannot be split into fours")


def _size_qualifiers(glsl: Glsl) -> list[str]:
    qualifiers = []
    for axis, size in zip("xyz", workgroup_size(glsl), strict=False):
        id = specialization_id(size)
        if size.opcode == op.SpecConstantOp:
            raise glsl.refusal(size.span, "workgroup size that is computed from specialization constants")
        if id >= 0 and not glsl.dialect.vulkan:
            qualifiers.append(f"local_size_{axis} = SPEC_CONSTANT_{id}")
            continue
        # Vulkan lets the default be 0, if it is specialized.
        qualifiers.append(f"local_size_{axis} = {max(size.bits, 1)}")
        qualifiers += [f"local_size_{axis}_id = {glsl.checked(Decoration.SpecId, id, size.span)}"] if id >= 0 else []
    return qualifiers


def _as_intrinsic(glsl: Glsl, mode: Mode) -> str:
    """A floating-point control, or a tessellator's setting in a control shader, where HLSL puts them."""
    if not glsl.dialect.vulkan or not (mode.mode in _FLOAT_CONTROLS or mode.mode in MODES):
        name = BUILT_IN.name_of("ExecutionMode", mode.mode)
        raise glsl.unknown(glsl.entry.function.span, f"the execution mode {name} in this stage")
    glsl.need("intrinsics", glsl.entry.function.span)
    if mode.mode in MODES:
        return f"spirv_execution_mode({mode.mode});"
    needs = f'extensions = ["SPV_KHR_float_controls"], capabilities = [{_FLOAT_CONTROLS[mode.mode]}]'
    return f"spirv_execution_mode({needs}, {mode.mode}, {mode.operands[0].bits});"


def main_attributes(glsl: Glsl) -> str:
    words = []
    for mode in glsl.entry.modes:
        if mode.mode in MAIN_ATTRIBUTES:
            word, feature = MAIN_ATTRIBUTES[mode.mode]
            glsl.need(feature, glsl.entry.function.span)
            words.append(word)
    return f" [[{', '.join(words)}]]" if words else ""

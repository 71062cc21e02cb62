"""Entry points: their attributes, and the structs that carry their inputs and outputs."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.hlsl.model import NARROW_TYPES, Model
from shadewright.back.hlsl.name_tables import BASES, INTERLOCKS, MODES, PARAMETERS, QUERIES, SEMANTICS
from shadewright.back.hlsl.syntax import Hlsl
from shadewright.back.text.expressions import Expression, member
from shadewright.back.text.printer import INDENT
from shadewright.base.diagnostics import WARNING
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Decoration, ExecutionMode, ExecutionModel
from shadewright.grammar.load import BUILT_IN
from shadewright.ir.nodes import EntryPoint, Type, Value
from shadewright.ir.program import workgroup_size
from shadewright.ir.types import F32, U32, Types
from shadewright.passes.stage_io import Leaf, Stage
from shadewright.spirv import forms
from shadewright.spirv.stages import describe_stages, stage_of

_STAGES: Final = (ExecutionModel.Vertex, ExecutionModel.Fragment, ExecutionModel.GLCompute)
_DISTANCES: Final = (BuiltIn.ClipDistance, BuiltIn.CullDistance)
_RANKS: Final = {built_in: rank for rank, built_in in enumerate(SEMANTICS)}
_HELPER_LANES: Final = 66
_COMPUTE_DERIVATIVES: Final = 66
_TRIPLES: Final = [BuiltIn.GlobalInvocationId, BuiltIn.LocalInvocationId, BuiltIn.WorkgroupId, BuiltIn.NumWorkgroups]
_WORDS: Final = [
    BuiltIn.Layer, BuiltIn.ViewportIndex, BuiltIn.PrimitiveShadingRateKHR, BuiltIn.ShadingRateKHR, BuiltIn.VertexIndex,
    BuiltIn.InstanceIndex, BuiltIn.VertexId, BuiltIn.InstanceId, BuiltIn.PrimitiveId, BuiltIn.SampleId,
    BuiltIn.SampleMask, BuiltIn.FragStencilRefEXT, BuiltIn.ViewIndex, BuiltIn.LocalInvocationIndex, BuiltIn.DrawIndex,
    BuiltIn.SubgroupSize, BuiltIn.SubgroupLocalInvocationId, BuiltIn.BaseVertex, BuiltIn.BaseInstance,
]  # fmt: skip
BUILT_IN_TYPES: Final[dict[int, Type]] = {
    **dict.fromkeys(_WORDS, U32),
    **dict.fromkeys(_TRIPLES, Types().vector(U32, 3)),
}


def check_entry_points(model: Model) -> None:
    for entry in model.program.entry_points:
        span = entry.function.span
        if entry.model not in _STAGES:
            stage = describe_stages(stage_of(entry.model))
            message = f"only vertex, fragment and compute shaders are translated to HLSL, and this is a {stage} one"
            raise model.program.refusal(span, "unsupported", message)
        if entry.model == ExecutionModel.GLCompute and not workgroup_size(model.program, entry):
            raise model.lacks(span, "compute shader without a workgroup size")
        for mode in entry.modes:
            model.orders_fragments = model.orders_fragments or mode.mode in INTERLOCKS
            is_denormal = mode.mode in (ExecutionMode.DenormPreserve, ExecutionMode.DenormFlushToZero)
            if is_denormal and mode.operands[0].bits == 32:
                model.need(NARROW_TYPES, span, "control of subnormal numbers")
                model.flags.add("-denorm preserve" if mode.mode == ExecutionMode.DenormPreserve else "-denorm ftz")
            elif mode.mode in (ExecutionMode.DerivativeGroupLinearKHR, ExecutionMode.DerivativeGroupQuadsKHR):
                _check_derivatives(model, entry, mode.mode == ExecutionMode.DerivativeGroupLinearKHR)
            elif mode.mode not in MODES or mode.mode == ExecutionMode.DenormFlushToZero:
                raise model.lacks(span, f"counterpart of the mode {BUILT_IN.name_of('ExecutionMode', mode.mode)}")


def _check_derivatives(model: Model, entry: EntryPoint, is_linear: bool) -> None:
    """Direct3D takes four invocations in a row if the workgroup is one row, and otherwise squares."""
    span, sizes = entry.function.span, workgroup_size(model.program, entry)
    model.need(_COMPUTE_DERIVATIVES, span, "derivatives in compute shaders")
    if is_linear and (sizes[1].bits != 1 or sizes[2].bits != 1):
        raise model.lacks(span, "linear derivative groups in a workgroup of several rows")


def needs_parameters(stages: list[Stage]) -> bool:
    return any(leaf.built_in in PARAMETERS for stage in stages for leaf in stage.inputs)


def _name(leaf: Leaf) -> str:
    if leaf.name:
        return leaf.name.removeprefix("in.var.").removeprefix("out.var.")
    return BUILT_IN.name_of("BuiltIn", leaf.built_in) if leaf.built_in >= 0 else f"location_{leaf.location}"


def _rank(leaf: Leaf) -> int:
    return -1 if leaf.built_in < 0 else _RANKS.get(leaf.built_in, 0)


@final
class Signature:
    """What goes around an entry function's own statements. `parameters` are the host's, if there are any."""

    def __init__(self, syntax: Hlsl, stage: Stage, parameters: dict[int, str]) -> None:
        self.syntax = syntax
        self.stage = stage
        self.entry = stage.entry
        self.parameters = parameters
        name = syntax.functions[stage.entry.function]
        self.input_type = syntax.namer.take_global(f"{name}_input", "")
        self.output_type = syntax.namer.take_global(f"{name}_output", "")
        self.prologue: list[str] = []
        self.epilogue: list[str] = []

    def declare(self) -> list[str]:
        """Gives the structs, and the function's first line. The namer must be in the function."""
        syntax = self.syntax
        given, result = syntax.namer.take_local("input"), syntax.namer.take_local("output")
        inputs, outputs = (
            self._members(self.stage.inputs, given, True),
            self._members(self.stage.outputs, result, False),
        )
        lines: list[str] = []
        for name, members in (self.input_type, inputs), (self.output_type, outputs):
            if members:
                lines += [f"struct {name} {{", *[f"{INDENT}{each};" for each in members], "};", ""]
        if outputs:
            # FXC wants every output set, and glslang cannot cast zero to the 16-bit types that FXC lacks.
            is_narrow = any(leaf.type.width == 16 for leaf in self.stage.outputs)
            self.prologue.append(f"{self.output_type} {result}{'' if is_narrow else f' = ({self.output_type})0'};")
            self.epilogue.append(f"return {result};")
        if self.entry.model == ExecutionModel.GLCompute:
            lines.append(
                f"[numthreads({', '.join([self._size(each) for each in workgroup_size(syntax.program, self.entry)])})]"
            )
        if self.entry.mode(ExecutionMode.EarlyFragmentTests) is not None:
            lines.append("[earlydepthstencil]")
        parameter = f"{self.input_type} {given}" if inputs else ""
        return [
            *lines,
            f"{self.output_type if outputs else 'void'} {syntax.functions[self.entry.function]}({parameter}) {{",
        ]

    def _size(self, size: Value) -> str:
        """FXC takes only literals here."""
        if size in self.syntax.macros:
            return self.syntax.macros[size]
        return (
            self.syntax.expression(size, 0).text
            if op.SpecConstant <= size.opcode <= op.SpecConstantOp
            else str(size.bits)
        )

    def _members(self, leaves: list[Leaf], owner: str, is_input: bool) -> list[str]:
        # Only the built-ins, which come last, can be out of order.
        if len(leaves) > 1 and leaves[-2].built_in >= 0:
            leaves = sorted(leaves, key=_rank)
        syntax, names = self.syntax, self.syntax.namer.members([_name(each) for each in leaves])
        members: list[str] = []
        for index, leaf in enumerate(leaves):
            name = names[index]
            place, span = Expression(f"{owner}.{name}"), leaf.variable.span
            if leaf.built_in in _DISTANCES:
                members += self._distances(leaf, place, name, is_input)
            elif leaf.built_in >= 0 and leaf.built_in not in SEMANTICS:
                syntax.globals[leaf.variable] = self._without_semantic(leaf)
            else:
                if leaf.type.width == 64:
                    raise syntax.refusal(span, "64-bit inputs or outputs")
                declaration = syntax.declare(leaf.type, name, span)
                members.append(f"{self._modifiers(leaf, is_input)}{declaration} : {self._semantic(leaf, is_input)}")
                self._adjust(leaf, place)
        return members

    def _adjust(self, leaf: Leaf, place: Expression) -> None:
        if leaf.built_in == BuiltIn.FragCoord:
            self.prologue.append(f"{place.text}.w = 1.0f / {place.text}.w;")
        elif self.parameters and leaf.built_in in BASES:
            self.prologue.append(f"{place.text} += {self.parameters[BASES[leaf.built_in]]};")
        if leaf.is_interpolated:
            # Any function may name it, and the compilers trace the copy back to the input.
            self.prologue.append(f"{self.syntax.globals[leaf.variable].text} = {place.text};")
        else:
            self.syntax.globals[leaf.variable] = place

    def _semantic(self, leaf: Leaf, is_input: bool) -> str:
        entry, span = self.entry, leaf.variable.span
        if leaf.built_in < 0:
            if is_input or entry.model != ExecutionModel.Fragment:
                return f"TEXCOORD{leaf.location}"
            if leaf.location + leaf.blend_source() > 7 or (leaf.location and leaf.blend_source()):
                raise self.syntax.refusal(span, "render target beyond 7, or second blend source beyond the first")
            return f"SV_Target{leaf.location + leaf.blend_source()}"
        semantic, model = SEMANTICS[leaf.built_in]
        self.syntax.model.need(model, span, semantic)
        if leaf.built_in == BuiltIn.FragDepth and entry.mode(ExecutionMode.DepthGreater) is not None:
            return "SV_DepthGreaterEqual"
        if leaf.built_in == BuiltIn.FragDepth and entry.mode(ExecutionMode.DepthLess) is not None:
            return "SV_DepthLessEqual"
        return semantic

    def _modifiers(self, leaf: Leaf, is_input: bool) -> str:
        text = "precise " if not is_input and leaf.has(Decoration.Invariant) else ""
        entry = self.entry
        if leaf.built_in == BuiltIn.FragCoord:
            # Conservative depth needs a position that is within the primitive.
            is_bounded = entry.mode(ExecutionMode.DepthGreater) or entry.mode(ExecutionMode.DepthLess)
            return "" if is_bounded is None else "noperspective centroid "
        if leaf.built_in == BuiltIn.BaryCoordNoPerspKHR:
            return "noperspective "
        if leaf.built_in >= 0 or entry.model != (ExecutionModel.Fragment if is_input else ExecutionModel.Vertex):
            return text
        if leaf.has(Decoration.Flat) or leaf.type.form & forms.INTS:
            return f"{text}nointerpolation "
        place = "sample " if leaf.has(Decoration.Sample) else "centroid " if leaf.has(Decoration.Centroid) else ""
        return text + "noperspective " * leaf.has(Decoration.NoPerspective) + place

    def _distances(self, leaf: Leaf, place: Expression, name: str, is_input: bool) -> list[str]:
        """An array travels in vectors."""
        syntax, count, span = self.syntax, leaf.type.count, leaf.variable.span
        if not 0 < count <= 8:
            raise syntax.refusal(span, "clip or cull distances beyond a fixed number up to 8")
        array = syntax.namer.take_local(name)
        syntax.globals[leaf.variable] = Expression(array)
        parts = [member(Expression(f"{place.text}_{index // 4}"), "xyzw"[index % 4]).text for index in range(count)]
        self.prologue.append(f"float {array}[{count}] = {{{', '.join(parts if is_input else ['0.0f'] * count)}}};")
        if not is_input:
            self.epilogue += [f"{part} = {array}[{index}];" for index, part in enumerate(parts)]
        types = [syntax.program.types.vector(F32, min(count - first, 4)) for first in range(0, count, 4)]
        semantic = SEMANTICS[leaf.built_in][0]
        return [
            f"{syntax.declare(type, f'{name}_{index}', span)} : {semantic}{index}" for index, type in enumerate(types)
        ]

    def _without_semantic(self, leaf: Leaf) -> Expression:
        syntax, span = self.syntax, leaf.variable.span
        if leaf.built_in in PARAMETERS:
            return Expression(self.parameters[leaf.built_in])
        if leaf.built_in == BuiltIn.PointSize:
            name = syntax.namer.take_local("point_size")
            self.prologue.append(f"float {name};")
            message = "the point size has no effect in HLSL, since Direct3D draws every point as one pixel"
            help = "draw instanced quads for larger points"
            syntax.model.warnings.append(
                syntax.program.sources.diagnostic(span, "hlsl-point-size", message, help, WARNING)
            )
            return Expression(name)
        what = f"built-in {BUILT_IN.name_of('BuiltIn', leaf.built_in)}"
        if leaf.built_in not in QUERIES:
            raise syntax.refusal(span, what)
        text, model = QUERIES[leaf.built_in]
        if model >= _HELPER_LANES:
            syntax.model.request(model, span, what)
        syntax.model.need(model, span, what)
        return Expression(text)

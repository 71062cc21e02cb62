"""An entry point's inputs and outputs: two structs, and parameters for built-ins."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.msl.language_tables import COMPUTED_INPUTS, INPUTS, OUTPUTS
from shadewright.back.msl.syntax import Metal
from shadewright.back.text.expressions import Expression
from shadewright.back.text.printer import INDENT
from shadewright.grammar.enums import BuiltIn, Decoration, ExecutionMode, ExecutionModel
from shadewright.grammar.load import BUILT_IN
from shadewright.ir.nodes import Type
from shadewright.passes.stage_io import Leaf, Stage
from shadewright.spirv import forms

_ATTRIBUTES: Final = 31
_COLORS: Final = 8


def interpolant_name(metal: Metal, leaf: Leaf) -> str:
    """The type of an input that is interpolated where the code says."""
    span = leaf.variable.span
    if leaf.built_in >= 0:
        raise metal.refusal(span, "way to interpolate a built-in elsewhere")
    if leaf.has(Decoration.Flat):
        return metal.type_name(leaf.type, span)
    metal.version.require("interpolation functions", span)
    return f"interpolant<{metal.type_name(leaf.type, span)}, interpolation::{_perspective(leaf)}>"


def _perspective(leaf: Leaf) -> str:
    return "no_perspective" if leaf.has(Decoration.NoPerspective) else "perspective"


def _user(leaf: Leaf) -> str:
    return f"user(locn{leaf.location}_{leaf.component})" if leaf.component else f"user(locn{leaf.location})"


@final
class Signature:
    """Makes each leaf's spelling. The `first` and `last` statements go around the entry function's own."""

    def __init__(self, metal: Metal, stage: Stage, input_name: str, output_name: str) -> None:
        self.metal = metal
        self.entry = stage.entry
        self.is_vertex = stage.entry.model == ExecutionModel.Vertex
        self.parameters: list[str] = []
        self.first: list[str] = []
        self.last: list[str] = []
        self.structs: list[str] = []
        self._members: list[str] = []
        self._built_ins: dict[int, str] = {}
        names = metal.member_namer.members([each.name for each in stage.inputs])
        for index, leaf in enumerate(stage.inputs):
            metal.globals[leaf.variable] = Expression(self._input(leaf, names[index]))
        if self._close(input_name):
            self.parameters.insert(0, f"{input_name} in [[stage_in]]")
        names = metal.member_namer.members([each.name for each in stage.outputs] + ["position"])
        for index, leaf in enumerate(stage.outputs):
            metal.globals[leaf.variable] = Expression(self._output(leaf, names[index]))
        if self.is_vertex and self._members and all(each.built_in != BuiltIn.Position for each in stage.outputs):
            self._members.append(f"float4 {names[-1]} [[position]]")
        self.result = output_name if self._close(output_name) else "void"
        if self.result != "void":
            self.first.append(f"{output_name} out = {{}};")
            self.last.append("return out;")

    def _close(self, name: str) -> bool:
        members, self._members = self._members, []
        if members:
            self.structs += [f"struct {name} {{", *[f"{INDENT}{member};" for member in members], "};", ""]
        return bool(members)

    def _type(self, leaf: Leaf) -> str:
        if leaf.type.width > 32 or leaf.type.form & forms.POINTER:
            raise self.metal.refusal(leaf.variable.span, "64-bit inputs or outputs")
        return self.metal.type_name(leaf.type, leaf.variable.span)

    def _input(self, leaf: Leaf, name: str) -> str:
        metal, span = self.metal, leaf.variable.span
        if leaf.is_interpolated:
            return self._interpolant(leaf, name)
        if leaf.built_in == BuiltIn.ClipDistance:
            self._members += [f"float {name}_{each} [[user(clip{each})]]" for each in range(leaf.type.count)]
            parts = [f"in.{name}_{each}" for each in range(leaf.type.count)]
            return metal.composite(leaf.type, parts, span).text
        if leaf.built_in in COMPUTED_INPUTS:
            text, feature = COMPUTED_INPUTS[leaf.built_in]
            metal.version.require(feature, span)
            return text.format(sample=self._sample(span)) if "{" in text else text
        if leaf.built_in >= 0:
            return self._built_in(leaf.built_in, leaf.type, leaf.name, span)
        if self.is_vertex and leaf.location >= _ATTRIBUTES:
            raise metal.refusal(span, f"vertex attribute {leaf.location}; there are {_ATTRIBUTES}")
        attribute = f"attribute({leaf.location})" if self.is_vertex else _user(leaf)
        where = "sample" if leaf.has(Decoration.Sample) else "centroid" if leaf.has(Decoration.Centroid) else "center"
        mode = "flat" if leaf.has(Decoration.Flat) else f"{where}_{_perspective(leaf)}"
        if not self.is_vertex and mode != "center_perspective":
            attribute += f", {mode}"
        self._members.append(f"{self._type(leaf)} {name} [[{attribute}]]")
        return f"in.{name}"

    def _interpolant(self, leaf: Leaf, name: str) -> str:
        type, reference = interpolant_name(self.metal, leaf), self.metal.variable_names[leaf.variable]
        self._members.append(f"{type} {name} [[{_user(leaf)}{', flat' * leaf.has(Decoration.Flat)}]]")
        self.first.append(f"thread {type}& {reference} = in.{name};")
        if leaf.has(Decoration.Flat):
            return reference
        if leaf.has(Decoration.Sample):
            return f"{reference}.interpolate_at_sample({self._sample(leaf.variable.span)})"
        return f"{reference}.interpolate_at_{'centroid' if leaf.has(Decoration.Centroid) else 'center'}()"

    def _sample(self, span: int) -> str:
        return self._built_in(BuiltIn.SampleId, self.metal.program.types.integer(32, False), "sample_index", span)

    def _built_in(self, built_in: int, type: Type, wanted: str, span: int) -> str:
        metal, known = self.metal, INPUTS.get((self.entry.model, built_in))
        if known is None:
            raise metal.refusal(span, f"{BUILT_IN.name_of('BuiltIn', built_in)} built-in in this stage")
        if built_in not in self._built_ins:
            metal.version.require(known[1], span)
            name = self._built_ins[built_in] = metal.namer.take_local(wanted or known[0].partition(",")[0])
            attribute = known[0]
            if built_in == BuiltIn.SampleMask and self.entry.mode(ExecutionMode.PostDepthCoverage) is not None:
                metal.version.require("coverage after the depth test", span)
                attribute += ", post_depth_coverage"
            self.parameters.append(f"{metal.type_name(type, span)} {name} [[{attribute}]]")
        return self._built_ins[built_in]

    def _output(self, leaf: Leaf, name: str) -> str:
        metal, entry, span = self.metal, self.entry, leaf.variable.span
        if leaf.built_in == BuiltIn.ClipDistance:
            return self._clip_distances(leaf, name)
        is_ignored = leaf.built_in == BuiltIn.FragDepth and entry.mode(ExecutionMode.EarlyFragmentTests) is not None
        if is_ignored or leaf.built_in == BuiltIn.PrimitiveShadingRateKHR:
            return self._local(leaf)
        if leaf.built_in == BuiltIn.FragDepth:
            is_less = entry.mode(ExecutionMode.DepthLess) is not None
            attribute = (
                f"depth({'greater' if entry.mode(ExecutionMode.DepthGreater) else 'less' if is_less else 'any'})"
            )
        elif leaf.built_in in OUTPUTS:
            is_invariant = leaf.built_in == BuiltIn.Position and leaf.has(Decoration.Invariant)
            attribute = OUTPUTS[leaf.built_in] + ", invariant" * is_invariant
        elif leaf.built_in >= 0:
            raise metal.refusal(span, f"{BUILT_IN.name_of('BuiltIn', leaf.built_in)} output")
        elif self.is_vertex:
            attribute = _user(leaf)
        elif leaf.blend_source() > 1:
            raise metal.refusal(span, f"blend source {leaf.blend_source()}; there are 2")
        elif leaf.location < _COLORS:
            attribute = f"color({leaf.location})" + (f", index({leaf.blend_source()})" * leaf.has(Decoration.Index))
        else:
            raise metal.refusal(span, f"color attachment {leaf.location}; there are {_COLORS}")
        self._members.append(f"{self._type(leaf)} {name} [[{attribute}]]")
        return f"out.{name}"

    def _local(self, leaf: Leaf) -> str:
        name = self.metal.namer.take_local(leaf.name)
        self.first.append(f"{self.metal.declare(leaf.type, name, leaf.variable.span)} = {{}};")
        return name

    def _clip_distances(self, leaf: Leaf, name: str) -> str:
        """They are also varyings, since a fragment function cannot read the real ones."""
        if not leaf.type.count:
            raise self.metal.refusal(leaf.variable.span, "clip distances whose number is a specialization constant")
        local = self._local(leaf)
        self._members.append(f"float {name} [[clip_distance]] [{leaf.type.count}]")
        for index in range(leaf.type.count):
            self._members.append(f"float {name}_{index} [[user(clip{index})]]")
            self.last.append(f"out.{name}[{index}] = out.{name}_{index} = {local}[{index}];")
        return local

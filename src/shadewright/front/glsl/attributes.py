"""Attributes in double brackets, on loops, selections and functions."""

from __future__ import annotations

from typing import Final, final

from shadewright.base.target import SPIRV_1_4
from shadewright.front.glsl import expressions
from shadewright.front.glsl import types as t
from shadewright.front.glsl.layout_tables import LOOP_CONTROLS
from shadewright.front.glsl.parser import Parser
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.unit import Unit
from shadewright.grammar.enums import ExecutionMode, FunctionControl, LoopControl, SelectionControl
from shadewright.ir.nodes import Function


@final
class Attribute:
    """`value` is None without an argument that is a constant integer."""

    def __init__(self, name: str, value: int | None, span: int) -> None:
        self.name = name
        self.value = value
        self.span = span


NONE: Final[list[Attribute]] = []


def parse(parser: Parser) -> list[Attribute]:
    if parser.kind != tk.OPEN_BRACKET or parser.peek() != tk.OPEN_BRACKET:
        return NONE
    parser.move(parser.at + 2)
    attributes: list[Attribute] = []
    while not attributes or parser.accept(tk.COMMA):
        span = parser.span
        attributes.append(Attribute(parser.word("an attribute"), None, span))
        if parser.accept(tk.OPEN):
            argument = expressions.assignment(parser)
            if argument.is_constant() and argument.type.kind == t.SCALAR and argument.type.category & t.INTEGER:
                attributes[-1].value = argument.integer()
            parser.expect(tk.CLOSE)
    parser.expect(tk.CLOSE_BRACKET)
    parser.expect(tk.CLOSE_BRACKET)
    return attributes


def ignore(unit: Unit, attributes: list[Attribute]) -> None:
    for attribute in attributes:
        unit.warn(attribute.span, "glsl-attribute", f"the attribute `{attribute.name}` means nothing here")


def _need(unit: Unit, attribute: Attribute) -> None:
    needs = "GL_EXT_control_flow_attributes GL_EXT_control_flow_attributes2"
    unit.need(attribute.span, "an attribute", "GL_QCOM_multiple_wait_queues" if "QCOM" in attribute.name else needs)


def selection_control(unit: Unit, attributes: list[Attribute]) -> int:
    control = 0
    for attribute in attributes:
        _need(unit, attribute)
        if attribute.name in ("flatten", "branch", "dont_flatten") and attribute.value is None:
            control = SelectionControl.Flatten if attribute.name == "flatten" else SelectionControl.DontFlatten
        else:
            ignore(unit, [attribute])
    return control


def loop_control(unit: Unit, attributes: list[Attribute]) -> list[int]:
    """These are hints, so what the SPIR-V version lacks is left out."""
    chosen: dict[int, int | None] = {}
    for attribute in attributes:
        _need(unit, attribute)
        bit, value = LOOP_CONTROLS.get(attribute.name, 0), attribute.value
        if attribute.name == "multiple_wait_queuesQCOM":
            chosen[LoopControl.MultipleWaitQueuesQCOM] = (value or 0) & 0xFFFFFFFF
        elif not bit or (value is None) != (bit < LoopControl.DependencyLength):
            ignore(unit, [attribute])
        elif value is not None and value < int(bit in (LoopControl.DependencyLength, LoopControl.IterationMultiple)):
            unit.report(attribute.span, "glsl-attribute", f"`{attribute.name}` cannot be {value}")
        elif unit.spirv >= SPIRV_1_4 or bit <= LoopControl.DontUnroll:
            chosen[bit] = None if value is None else value & 0xFFFFFFFF
    if LoopControl.DontUnroll in chosen:
        for bit in LoopControl.Unroll, LoopControl.PeelCount, LoopControl.PartialCount:
            chosen.pop(bit, None)
    words = [0]
    for bit in sorted(chosen):
        words[0] |= bit
        if (value := chosen[bit]) is not None:
            words.append(value)
    return words


def apply_to_function(unit: Unit, function: Function, attributes: list[Attribute]) -> None:
    for attribute in attributes:
        name, span = attribute.name, attribute.span
        if name == "subgroup_uniform_control_flow":
            unit.need(span, f"`{name}`", "GL_EXT_subgroup_uniform_control_flow")
            unit.mode(ExecutionMode.SubgroupUniformControlFlowKHR)
        elif name == "maximally_reconverges":
            unit.need(span, f"`{name}`", "GL_EXT_maximal_reconvergence")
            unit.mode(ExecutionMode.MaximallyReconvergesKHR)
        elif name in ("inline", "noinline"):
            unit.need(span, f"`{name}`", "GL_EXT_function_control_attributes")
            function.control |= FunctionControl.Inline if name == "inline" else FunctionControl.DontInline
            if function.control == FunctionControl.Inline | FunctionControl.DontInline:
                unit.report(span, "glsl-attribute", f"`{function.name}` cannot be both `inline` and `noinline`")
        else:
            ignore(unit, [attribute])

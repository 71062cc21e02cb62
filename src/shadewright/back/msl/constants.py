"""Specialization constants, as function constants. Those cannot size an array, so one that does is a macro."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.msl.arithmetic import ARITHMETIC
from shadewright.back.msl.syntax import Metal
from shadewright.back.text.expressions import Expression
from shadewright.back.text.module import Contents, is_specialized, simplest, spell_operation
from shadewright.back.text.printer import Printer
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Value
from shadewright.passes.expand import Expander
from shadewright.spirv import forms

_FUNCTION_CONSTANTS: Final = 65536


def _remainder(builder: Builder, value: Value) -> Value | None:
    """In one expression, without the `%` that MSL defines only for positive numbers."""
    program, type = builder.program, value.type
    signed = builder.types.shaped_like(type, builder.types.integer(type.width, True))
    left, right = [builder.bitcast(each, signed) for each in value.operands]
    whole = builder.emit(op.IMul, signed, [builder.emit(op.SDiv, signed, [left, right]), right])
    rest = builder.emit(op.ISub, signed, [left, whole])
    if value.opcode == op.SMod:
        zero = program.zero(signed)
        differs = builder.compare(op.SLessThan, builder.emit(op.BitwiseXor, signed, [rest, right]), zero)
        moves = builder.emit(op.LogicalAnd, differs.type, [builder.compare(op.INotEqual, rest, zero), differs])
        rest = builder.select(moves, builder.emit(op.IAdd, signed, [rest, right]), rest)
    return builder.bitcast(rest, type)


def _insert(builder: Builder, value: Value) -> Value | None:
    part, whole, type = value.operands[0], value.operands[1], value.type
    if len(value.operands) > 3 or not (type.members or type.count):
        return None
    indexes = range(len(type.members) or type.count)
    parts = [part if index == value.operands[2].bits else builder.extract(whole, index) for index in indexes]
    return builder.emit(op.CompositeConstruct, type, parts)


_IN_CONSTANTS: Final = Expander({**ARITHMETIC, op.SRem: _remainder, op.SMod: _remainder, op.CompositeInsert: _insert})


@final
class Constants:
    def __init__(self, metal: Metal, printer: Printer, contents: Contents) -> None:
        self.metal = metal
        self.printer = printer
        self._sizing: set[Value] = set()
        # By id, which several constants may share.
        self._first: dict[int, Value] = {}
        self._given: dict[int, str] = {}
        self._macros: set[int] = set()
        pending = [each.operands[0] for each in contents.types if each.form == forms.SIZED_ARRAY and not each.count]
        while pending:
            constant = simplest(pending.pop())
            if is_specialized(constant) and constant not in self._sizing:
                if constant.type.count != 1:
                    raise metal.refusal(constant.span, "array length that is computed from a vector of constants")
                self._sizing.add(constant)
                decoration = constant.decoration(Decoration.SpecId)
                self._macros.add(-1 if decoration is None else decoration.value)
                pending += constant.operands

    def declare(self, constant: Value) -> list[str]:
        metal, span = self.metal, constant.span
        if simplest(constant) is not constant:
            metal.globals[constant] = metal.expression(simplest(constant), span)
            return []
        name, type = metal.take_type_name(constant.name, "specialized"), metal.type_name(constant.type, span)
        lines: list[str] = []
        if constant.opcode == op.SpecConstantOp:
            text = spell_operation(self.printer, constant, [_IN_CONSTANTS]).text
        elif constant.opcode == op.SpecConstantComposite:
            text = metal.initializer(constant, span).text
        else:
            text = self._chosen(constant, name, lines)
        metal.globals[constant] = Expression(name)
        # The arrays that it names must come before it.
        arrays, metal.arrays = metal.arrays, []
        declaration, macro = f"constant {type} {name} =", self._macro(constant)
        if macro:
            return [*arrays, f"#ifdef {macro}", f"{declaration} {macro};", "#else", f"{declaration} {text};", "#endif"]
        return [*arrays, *lines, f"{declaration} {text};"]

    def _macro(self, constant: Value) -> str:
        """What sets it instead of a function constant, if anything. Constants that share it keep their own defaults."""
        decoration = constant.decoration(Decoration.SpecId)
        if decoration is None or not (decoration.value in self._macros or decoration.value >= _FUNCTION_CONSTANTS):
            return ""
        return f"SPEC_CONSTANT_{decoration.value}"

    def _chosen(self, constant: Value, name: str, lines: list[str]) -> str:
        metal, decoration = self.metal, constant.decoration(Decoration.SpecId)
        default = metal.expression(metal.program.scalar(constant.type, constant.bits), constant.span).text
        if decoration is None:
            return default
        id = decoration.value
        first = self._first.setdefault(id, constant)
        if self._macro(constant):
            if first.type.form != constant.type.form or first.type.width != constant.type.width:
                raise metal.refusal(constant.span, f"way to give the array length with id {id} two types")
            return default
        if first is constant:
            self._given[id] = metal.namer.take_global(f"{name}_given", "")
            declaration = metal.declare(constant.type, self._given[id], constant.span)
            lines.append(f"constant {declaration} [[function_constant({id})]];")
        value = given = self._given[id]
        if first.type is not constant.type:
            if first.type.width != constant.type.width:
                raise metal.refusal(constant.span, f"way to give the constant with id {id} two sizes")
            value = f"as_type<{metal.type_name(constant.type, constant.span)}>({given})"
        return f"is_function_constant_defined({given}) ? {value} : {default}"

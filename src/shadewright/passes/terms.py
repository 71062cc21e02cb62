"""Builds IR arithmetic with Python's operators, for expansions that would be unreadable as builder calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Final, final

from shadewright.grammar import op
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Function, Type, Value
from shadewright.ir.types import BOOL
from shadewright.passes.signedness import with_sign
from shadewright.spirv import forms

# An operator's opcodes for unsigned integers, signed ones, floats and booleans.
_Opcodes = tuple[int, int, int, int]
_ADD: Final = op.IAdd, op.IAdd, op.FAdd, 0
_SUBTRACT: Final = op.ISub, op.ISub, op.FSub, 0
_MULTIPLY: Final = op.IMul, op.IMul, op.FMul, 0
_DIVIDE: Final = op.UDiv, op.SDiv, op.FDiv, 0
_SHIFT_LEFT: Final = op.ShiftLeftLogical, op.ShiftLeftLogical, 0, 0


@final
class Term:
    """The left operand's type picks the opcode. A number takes the other operand's type, and a scalar is splatted."""

    def __init__(self, builder: Builder, value: Value) -> None:
        if value.type.opcode == op.TypeVectorIdEXT or value.type.form & forms.COOPERATIVE:
            message = "the target lacks this operation on long vectors and cooperative matrices"
            raise builder.program.refusal(builder.span, "target-lacks", message)
        self.builder = builder
        self.value = value
        self.type = value.type

    def _binary(self, opcodes: _Opcodes, operand: Term | int | float, is_reflected: bool = False) -> Term:
        right = self.like(operand)
        left = right.like(self) if self.type.count < right.type.count else self
        if is_reflected:
            left, right = right, left
        form, (unsigned, signed, floating, boolean) = left.type.scalar().form, opcodes
        integer = signed if left.type.signed else unsigned
        opcode = floating if form == forms.FLOAT else boolean if form == forms.BOOL else integer
        type = left.shaped(BOOL) if op.IEqual <= opcode <= op.FUnordGreaterThanEqual else left.type
        return self.of(self.builder.emit(opcode, type, [left.value, right.value]))

    def __add__(self, other: Term | int | float) -> Term:
        return self._binary(_ADD, other)

    def __radd__(self, other: Term | int | float) -> Term:
        return self._binary(_ADD, other)

    def __sub__(self, other: Term | int | float) -> Term:
        return self._binary(_SUBTRACT, other)

    def __rsub__(self, other: Term | int | float) -> Term:
        return self._binary(_SUBTRACT, other, is_reflected=True)

    def __mul__(self, other: Term | int | float) -> Term:
        return self._binary(_MULTIPLY, other)

    def __rmul__(self, other: Term | int | float) -> Term:
        return self._binary(_MULTIPLY, other)

    def __truediv__(self, other: Term | int | float) -> Term:
        return self._binary(_DIVIDE, other)

    def __rtruediv__(self, other: Term | int | float) -> Term:
        return self._binary(_DIVIDE, other, is_reflected=True)

    def __and__(self, other: Term | int | float) -> Term:
        return self._binary((op.BitwiseAnd, op.BitwiseAnd, 0, op.LogicalAnd), other)

    def __or__(self, other: Term | int | float) -> Term:
        return self._binary((op.BitwiseOr, op.BitwiseOr, 0, op.LogicalOr), other)

    def __xor__(self, other: Term | int | float) -> Term:
        return self._binary((op.BitwiseXor, op.BitwiseXor, 0, op.LogicalNotEqual), other)

    def __lshift__(self, other: Term | int | float) -> Term:
        return self._binary(_SHIFT_LEFT, other)

    def __rlshift__(self, other: Term | int | float) -> Term:
        return self._binary(_SHIFT_LEFT, other, is_reflected=True)

    def __rshift__(self, other: Term | int | float) -> Term:
        return self._binary((op.ShiftRightLogical, op.ShiftRightArithmetic, 0, 0), other)

    def __lt__(self, other: Term | int | float) -> Term:
        return self._binary((op.ULessThan, op.SLessThan, op.FOrdLessThan, 0), other)

    def __gt__(self, other: Term | int | float) -> Term:
        return self._binary((op.UGreaterThan, op.SGreaterThan, op.FOrdGreaterThan, 0), other)

    def equals(self, other: Term | int | float) -> Term:
        return self._binary((op.IEqual, op.IEqual, op.FOrdEqual, op.LogicalEqual), other)

    def differs(self, other: Term | int | float) -> Term:
        return self._binary((op.INotEqual, op.INotEqual, op.FUnordNotEqual, op.LogicalNotEqual), other)

    def __neg__(self) -> Term:
        return self.apply(op.FNegate) if self.type.form & forms.FLOATS else self.like(0) - self

    def __invert__(self) -> Term:
        return self.apply(op.LogicalNot if self.type.form & forms.BOOLS else op.Not)

    def __getitem__(self, index: int) -> Term:
        return self if self.type.form & forms.SCALAR else self.of(self.builder.extract(self.value, index))

    def parts(self) -> list[Term]:
        return [self[index] for index in range(len(self.type.members) or self.type.count)]

    def of(self, value: Value) -> Term:
        return Term(self.builder, value)

    def like(self, other: Term | int | float) -> Term:
        if not isinstance(other, Term):
            return self.of(self.builder.program.number(self.type, other))
        return self.of(self.builder.splat(other.value, self.type.count)) if other.type.count == 1 else other

    def numbers(self, type: Type, numbers: Sequence[int | float]) -> Term:
        """A constant vector with the component `type`."""
        return self.vector([self.of(self.builder.program.number(type, number)) for number in numbers])

    def shaped(self, component: Type) -> Type:
        return self.builder.types.shaped_like(self.type, component)

    def apply(self, opcode: int, *others: Term | int | float, type: Type | None = None) -> Term:
        """An instruction with this as its first operand, and by default its type."""
        operands = [each.value if isinstance(each, Term) else self.like(each).value for each in (self, *others)]
        return self.of(self.builder.emit(opcode, type or self.type, operands))

    def select(self, if_true: Term | int | float, if_false: Term) -> Term:
        return self.of(self.builder.select(self.value, if_false.like(if_true).value, if_false.value))

    def construct(self, type: Type, parts: Sequence[Term]) -> Term:
        if type.form & forms.SCALAR:
            return parts[0]
        return self.of(self.builder.construct(type, [part.value for part in parts]))

    def vector(self, parts: Sequence[Term]) -> Term:
        return self.construct(self.builder.types.vector(parts[0].type, len(parts)), parts)

    def bits(self, type: Type) -> Term:
        return self.of(self.builder.bitcast(self.value, type))

    def signed(self, signed: bool) -> Term:
        """The same bits as an integer; a float's too."""
        return self.bits(self.shaped(self.builder.types.integer(self.type.width, signed)))

    def to(self, component: Type) -> Term:
        """Converts each component. An integer is extended as its own signedness says."""
        type = self.shaped(component)
        if type is self.type:
            return self
        if self.type.form & forms.BOOLS:
            return self.select(1, self.of(self.builder.program.zero(type)))
        if self.type.form & forms.FLOATS:
            to_integer = op.ConvertFToS if type.signed else op.ConvertFToU
            return self.apply(op.FConvert if type.form & forms.FLOATS else to_integer, type=type)
        if type.form & forms.FLOATS:
            return self.apply(op.ConvertSToF if self.type.signed else op.ConvertUToF, type=type)
        if type.width == self.type.width:
            return self.bits(type)
        resized = with_sign(self.builder.program, type, self.type.signed)
        return self.apply(op.SConvert if self.type.signed else op.UConvert, type=resized).bits(type)

    def folded(self, combine: Callable[[Term, Term], Term]) -> Term:
        """Its components, combined from first to last."""
        return reduce(combine, self.parts())

    def named(self, name: str) -> Term:
        if not self.value.is_global:
            self.value.name = name
        return self


def call_helper(builder: Builder, name: str, result: Type, arguments: list[Value], body: Callable[..., Term]) -> Value:
    """Within one `expand`, makes one function for each name and signature. Its parameters are named as `body`'s."""
    program = builder.program
    key = name, result, *[argument.type for argument in arguments]
    if key not in program.helpers:
        inner = Builder(program, Function(name, result, builder.span))
        names = body.__code__.co_varnames
        parameters = [Term(inner, inner.parameter(each.type, names[index])) for index, each in enumerate(arguments)]
        inner.terminate(op.ReturnValue, [inner.bitcast(body(*parameters).value, result)])
        program.helpers[key] = inner.finish()
    return builder.call(program.helpers[key], arguments)

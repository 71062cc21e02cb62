"""Buffer references: conversions and arithmetic."""

from __future__ import annotations

from typing import Final

from shadewright.base.numerics import round_up
from shadewright.front.glsl import types as t
from shadewright.front.glsl.conversions import cast
from shadewright.front.glsl.folding import operate
from shadewright.front.glsl.memory import load
from shadewright.front.glsl.operands import Operand
from shadewright.front.glsl.packing import block_size
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.ir.nodes import Value
from shadewright.ir.types import BOOL, I64, U64

_COMPARISONS: Final = {
    tk.LESS: op.ULessThan, tk.GREATER: op.UGreaterThan, tk.LESS_EQUAL: op.ULessThanEqual,
    tk.GREATER_EQUAL: op.UGreaterThanEqual, tk.EQUAL: op.IEqual, tk.NOT_EQUAL: op.INotEqual,
}  # fmt: skip


def convert(unit: Unit, operand: Operand, type: Type, span: int) -> Operand | None:
    """To or from a reference; None if no constructor does that."""
    other = operand.type if type.kind == t.REFERENCE else type
    value = load(unit, operand)
    unit.builder.span = span
    if type is t.UINT64:
        return Operand(type, _address(unit, operand), span)
    if other is t.UINT64:
        return Operand(type, unit.builder.emit(op.ConvertUToPtr, unit.ir(type), [value]), span)
    if other is t.vector(t.UINT, 2):
        unit.need(span, "converting between a reference and `uvec2`", "GL_EXT_buffer_reference_uvec2")
    elif other.kind != t.REFERENCE:
        return None
    return Operand(type, unit.builder.bitcast(value, unit.ir(type)), span)


def arithmetic(unit: Unit, kind: int, left: Operand, right: Operand, span: int) -> Operand | None:
    """At least one side is a reference; None if the operator does not take them."""
    builder = unit.builder
    if kind == tk.PLUS and left.type.kind != t.REFERENCE:
        left, right = right, left
    type, is_offset = left.type, right.type.kind == t.SCALAR and bool(right.type.category & t.INTEGER)
    if not (
        kind in (tk.PLUS, tk.MINUS) if is_offset else right.type is type and (kind == tk.MINUS or kind in _COMPARISONS)
    ):
        return None
    unit.need(span, "arithmetic on buffer references", "GL_EXT_buffer_reference2")
    address = _address(unit, left)
    if kind in _COMPARISONS:
        return Operand(t.BOOL, operate(unit, _COMPARISONS[kind], BOOL, [address, _address(unit, right)]), span)
    block = type.element
    if not block.fields or block.contains & t.HAS_UNSIZED:
        return unit.error(span, "array-size", f"the size of `{block}` is not known, so its references have no stride")
    stride = round_up(block_size(unit, block), block.alignment if block.is_aligned else 1)
    if not is_offset:
        distance = operate(unit, op.ISub, I64, [address, _address(unit, right)])
        return Operand(t.INT64, operate(unit, op.SDiv, I64, [distance, unit.program.scalar(I64, stride)]), span)
    count = cast(unit, load(unit, right), right.type, t.UINT64)
    offset = operate(unit, op.IMul, U64, [count, unit.program.scalar(U64, stride)])
    address = operate(unit, op.IAdd if kind == tk.PLUS else op.ISub, U64, [address, offset])
    return Operand(type, builder.emit(op.ConvertUToPtr, unit.ir(type), [address]), span)


def _address(unit: Unit, reference: Operand) -> Value:
    """That of a reference made from a constant is constant, which is how shaders spell `sizeof`."""
    value = load(unit, reference)
    while value.opcode == op.Bitcast and value.operands[0].type.storage >= 0:
        value = value.operands[0]
    return value.operands[0] if value.opcode == op.ConvertUToPtr else unit.builder.emit(op.ConvertPtrToU, U64, [value])

"""Emits an operation, or folds it into a constant or a specialization constant."""

from __future__ import annotations

import math
from typing import Final

from mypy_extensions import i64

from shadewright.base import numerics
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.grammar.enums import FPEncoding
from shadewright.ir import nodes
from shadewright.ir.nodes import Value
from shadewright.ir.program import is_constant
from shadewright.spirv import forms
from shadewright.spirv.evaluate import evaluate

# What OpSpecConstantOp takes in a shader.
_SPECIALIZABLE: Final = frozenset([
    op.SConvert, op.UConvert, op.FConvert, op.SNegate, op.Not, op.IAdd, op.ISub, op.IMul, op.UDiv, op.SDiv, op.UMod,
    op.SRem, op.SMod, op.ShiftRightLogical, op.ShiftRightArithmetic, op.ShiftLeftLogical, op.BitwiseOr, op.BitwiseXor,
    op.BitwiseAnd, op.LogicalOr, op.LogicalAnd, op.LogicalNot, op.LogicalEqual, op.LogicalNotEqual, op.Select,
    op.IEqual, op.INotEqual, op.ULessThan, op.SLessThan, op.UGreaterThan, op.SGreaterThan, op.ULessThanEqual,
    op.SLessThanEqual, op.UGreaterThanEqual, op.SGreaterThanEqual,
])  # fmt: skip
# The bits of exponent and fraction, and the largest finite pattern.
_ENCODINGS: Final = {
    FPEncoding.BFloat16KHR: (8, 7, 0x7F7F),
    FPEncoding.Float8E5M2EXT: (5, 2, 0x7B),
    FPEncoding.Float8E4M3EXT: (4, 3, 0x7E),
    FPEncoding.Float6E3M2EXT: (3, 2, 0x1F),
    FPEncoding.Float6E2M3EXT: (2, 3, 0x1F),
    FPEncoding.Float4E2M1EXT: (2, 1, 0x7),
}


def operate(unit: Unit, opcode: i64, type: nodes.Type, operands: list[Value]) -> Value:
    """For operations that work on each component of scalars and vectors."""
    for operand in operands:
        if not operand.is_global:
            return unit.builder.emit(opcode, type, operands)
    unit.builder.spend(type.count + 1)
    known = type.count > 0
    for operand in operands:
        known = known and is_constant(operand)
    # As in C, a constant remainder has the sign of the dividend. GLSL leaves negative operands undefined.
    folded = _fold(unit, op.SRem if opcode == op.SMod else int(opcode), type, operands) if known else None
    if folded is not None:
        return folded
    if opcode in _SPECIALIZABLE and not type.form & forms.COOPERATIVE:
        return unit.program.spec_operation(opcode, type, operands)
    return unit.builder.emit(opcode, type, operands)


def extract(unit: Unit, composite: Value, index: int) -> Value:
    if composite.opcode in (op.SpecConstantComposite, op.CompositeConstruct):
        if len(composite.operands) == (len(composite.type.members) or composite.type.count):
            return composite.operands[index]
    if composite.is_global and not is_constant(composite) and composite.opcode != op.Undef:
        operands = [composite, unit.program.literal(index)]
        return unit.program.spec_operation(op.CompositeExtract, composite.type.part(index), operands)
    return unit.builder.extract(composite, index)


def compose(unit: Unit, type: nodes.Type, parts: list[Value]) -> Value:
    """From exactly one part for each component, column, element or member."""
    for part in parts:
        if not part.is_global:
            return unit.builder.emit(op.CompositeConstruct, type, parts)
    return unit.program.composite(type, parts)


def splat(unit: Unit, type: nodes.Type, scalar: Value) -> Value:
    """In every component of a scalar, a vector or a cooperative matrix."""
    if type.form & forms.SCALAR:
        return scalar
    if type.form & forms.COOPERATIVE or type.count:
        return compose(unit, type, [scalar] * (type.count or 1))
    if scalar.is_global:
        opcode = op.ConstantCompositeReplicateEXT if is_constant(scalar) else op.SpecConstantCompositeReplicateEXT
        return unit.program.global_value(opcode, type, [scalar])
    return unit.builder.emit(op.CompositeConstructReplicateEXT, type, [scalar])


def default_of(unit: Unit, root: Value) -> Value | None:
    """What an expression of specialization constants is when none is specialized."""
    known: dict[Value, Value] = {}
    pending = [root]
    while pending:
        value = pending[-1]
        unknown = [operand for operand in value.operands if operand not in known]
        if unknown:
            pending += unknown
            continue
        operands = [known[operand] for operand in value.operands]
        result: Value | None = pending.pop()
        if value.opcode == op.SpecConstant:
            result = unit.program.scalar(value.type, value.bits)
        elif value.opcode == op.SpecConstantComposite:
            result = unit.program.composite(value.type, operands)
        elif value.opcode == op.SpecConstantOp and value.bits == op.CompositeExtract:
            result = unit.builder.extract(operands[0], operands[1].bits)
        elif value.opcode == op.SpecConstantOp:
            result = _fold(unit, value.bits, value.type, operands) if value.bits in _SPECIALIZABLE else None
        if result is None:
            return None
        known[value] = result
    return known[root]


def number_of(constant: Value) -> int | float:
    """Of a scalar that is constant."""
    type, bits = constant.type, constant.bits
    if type.form != forms.FLOAT:
        return numerics.to_signed(bits, type.width) if type.signed else bits
    if type.encoding < 0:
        return numerics.float_from_bits(bits, type.width)
    if type.encoding == FPEncoding.Float8UnsignedE8M0EXT:
        return math.nan if bits == 0xFF else math.ldexp(1.0, bits - 127)
    if type.encoding == FPEncoding.MXInt8EXT:
        return numerics.to_signed(bits, 8) / 64
    exponent_bits, fraction_bits, largest = _ENCODINGS[type.encoding]
    sign, bits = -1.0 if bits >> type.width - 1 else 1.0, bits & (1 << type.width - 1) - 1
    exponent, fraction = bits >> fraction_bits, bits & (1 << fraction_bits) - 1
    if bits > largest:
        return math.nan if fraction else sign * math.inf
    scale = max(exponent, 1) - (1 << exponent_bits - 1) + 1 - fraction_bits
    return sign * math.ldexp(float(fraction + (1 << fraction_bits if exponent else 0)), scale)


def scalar_of(unit: Unit, type: nodes.Type, number: int | float) -> Value:
    """The nearest constant of a scalar type. A float becomes an integer by truncation, and saturates."""
    if type.encoding >= 0:
        return unit.program.scalar(type, _encoded(type, float(number)))
    if isinstance(number, float):
        if type.form == forms.INT:
            # A negative float wraps into an unsigned type, as it does on common hardware.
            low, high = numerics.lowest(type.width, True), numerics.highest(type.width, type.signed)
            whole = int(number) if math.isfinite(number) else high if number > 0 else low if number < 0 else 0
            return unit.program.number(type, min(max(whole, low), high))
    elif type.form == forms.FLOAT and not -(1 << 53) < number < 1 << 53:
        return unit.program.number(type, numerics.integer_to_float(number, type.width))
    return unit.program.number(type, number)


def _encoded(type: nodes.Type, number: float) -> int:
    if type.encoding == FPEncoding.Float8UnsignedE8M0EXT:
        return min(max(math.frexp(number)[1] + 126, 0), 0xFE) if 0 < number < math.inf else 0xFF if number else 0
    if type.encoding == FPEncoding.MXInt8EXT:
        return round(min(max(number * 64, -127.0), 127.0)) & 0xFF if number == number else 0
    exponent_bits, fraction_bits, largest = _ENCODINGS[type.encoding]
    all_ones = (1 << type.width - 1) - 1
    if math.isnan(number):
        return all_ones
    bits, lowest = largest + 1, 2 - (1 << exponent_bits - 1)
    if math.isfinite(number):
        exponent = max(math.frexp(number)[1] - 1, lowest) if number else lowest
        bits = (exponent - lowest << fraction_bits) + round(math.ldexp(abs(number), fraction_bits - exponent))
    return min(bits, largest + 1, all_ones) | (all_ones + 1 if math.copysign(1.0, number) < 0 else 0)


def _fold(unit: Unit, opcode: int, type: nodes.Type, operands: list[Value]) -> Value | None:
    if not type.form & forms.SCALAR:
        parts: list[Value] = []
        for index in range(type.count):
            scalars = [each if each.type.form & forms.SCALAR else extract(unit, each, index) for each in operands]
            part = _fold(unit, opcode, type.element, scalars)
            if part is None:
                return None
            parts.append(part)
        return unit.program.composite(type, parts)
    first = operands[0]
    if op.ConvertFToU <= opcode <= op.FConvert:
        return scalar_of(unit, type, number_of(first))
    if first.type.encoding >= 0:
        return None
    bits = evaluate(opcode, [operand.bits for operand in operands], first.type.width, type.width)
    if bits is None and len(operands) == 2 and type.form == forms.INT:
        bits = _undefined_result(opcode, first, operands[1].bits)
    return None if bits is None else unit.program.scalar(type, bits)


def _undefined_result(opcode: int, left: Value, right: int) -> int | None:
    """These are constant expressions all the same, so they need some value."""
    type = left.type
    if opcode in (op.SDiv, op.UDiv):
        return left.bits if right else numerics.highest(type.width, type.signed)
    if opcode in (op.SRem, op.SMod, op.UMod):
        return 0 if right else left.bits
    if op.ShiftRightLogical <= opcode <= op.ShiftLeftLogical:
        return evaluate(opcode, [left.bits, right % type.width], type.width, type.width)
    return None

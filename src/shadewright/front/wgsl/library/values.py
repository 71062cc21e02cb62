"""Constant values: their conversions, and exact arithmetic that refuses what WGSL refuses."""

from __future__ import annotations

import math
from typing import Any, Final

from shadewright.base import numerics
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.syntax import tokens as t
from shadewright.front.wgsl.types import Type

_LOWEST: Final = [numerics.lowest(bits, ty.is_signed(s)) if bits else 0 for s, bits in enumerate(ty.SCALAR_BITS)]
_HIGHEST: Final = [numerics.highest(bits, ty.is_signed(s)) if bits else 0 for s, bits in enumerate(ty.SCALAR_BITS)]
_PRECISION: Final = {16: 11, 32: 24, 64: 53}


class NoValue(Exception):
    """An evaluation has no result."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


def _does_not_fit(value: object, scalar: int) -> NoValue:
    return NoValue(f"{value} does not fit in {ty.SCALAR_NAMES[scalar]}")


def rounded(value: float, scalar: int) -> float:
    """To the nearest float of the type, which must be finite."""
    if scalar == ty.F32 and (1e-37 < abs(value) < 1e38 or value == 0.0):
        # Veltkamp's splitting rounds to 24 bits; only a tie, which has 25, needs the slow way.
        scaled = value * 536870912.0 + value
        nearest = scaled - (scaled - value)
        if nearest == value:
            return value
        scaled = value * 268435456.0 + value
        if scaled - (scaled - value) != value:
            return nearest
    if math.isnan(value):
        raise NoValue("the result is not a number")
    result = numerics.round_float(value, ty.SCALAR_BITS[scalar])
    if math.isinf(result) or (scalar == ty.F16 and abs(value) > numerics.LARGEST_F16):
        raise _does_not_fit(value, scalar)
    return result


def _fits(value: int, scalar: int) -> bool:
    # The bounds of 64 bits are long integers, which are slow to compare with.
    return 0 <= value <= 0x7FFFFFFF or _LOWEST[scalar] <= value <= _HIGHEST[scalar]


def fitted(value: int, scalar: int) -> int:
    """Concrete integers wrap around; abstract ones must not."""
    if _fits(value, scalar):
        return value
    if scalar == ty.ABSTRACT_INT:
        raise _does_not_fit(value, scalar)
    return numerics.wrap(value, ty.SCALAR_BITS[scalar], ty.is_signed(scalar))


def convert_scalar(value: object, source: int, target: int) -> object:
    if target == ty.BOOL:
        return bool(value)
    bits = ty.SCALAR_BITS[target]
    if isinstance(value, float):
        if target >= ty.ABSTRACT_FLOAT:
            if target == ty.F32 and abs(value) > numerics.LARGEST_F32:
                raise _does_not_fit(value, target)
            return rounded(value, target)
        # The bounds are the nearest that the float's own type can hold.
        spare = max(_HIGHEST[target].bit_length() - _PRECISION[ty.SCALAR_BITS[source]], 0)
        return max(_LOWEST[target], min(int(value), _HIGHEST[target] >> spare << spare))
    assert isinstance(value, int)
    number = value + 0
    if target >= ty.ABSTRACT_FLOAT:
        if -2048 <= number <= 2048:
            return float(number)
        if target == ty.F16 and abs(number) > numerics.LARGEST_F16:
            raise _does_not_fit(number, target)
        return numerics.integer_to_float(number, bits)
    if source == ty.ABSTRACT_INT and not _fits(number, target):
        raise _does_not_fit(number, target)
    return fitted(number, target)


def convert(value: object, source: Type, target: Type) -> object:
    """Between types of one shape."""
    if not isinstance(value, list):
        return convert_scalar(value, source.scalar, target.scalar)
    if source.kind == ty.STRUCT:
        return [convert(part, source.members[i].type, target.members[i].type) for i, part in enumerate(value)]
    return [convert(part, source.element, target.element) for part in value]


def zero(type: Type) -> object:
    if type.kind == ty.SCALAR:
        return False if type.scalar == ty.BOOL else 0.0 if ty.is_float(type.scalar) else 0
    if type.kind == ty.STRUCT:
        return [zero(member.type) for member in type.members]
    return [zero(type.element)] * type.count


def components(value: object) -> list[Any]:
    """Of a vector, or of a scalar as if it were one."""
    return value if isinstance(value, list) else [value]


def construct(type: Type, parts: list[object]) -> object:
    if not parts:
        return zero(type)
    if type.kind == ty.VECTOR:
        flat: list[object] = []
        for part in parts:
            if isinstance(part, list):
                flat.extend(part)
            else:
                flat.append(part)
        return flat * type.count if len(flat) == 1 else flat
    if type.kind == ty.MATRIX and len(parts) > type.count:
        rows = type.element.count
        return [parts[start : start + rows] for start in range(0, len(parts), rows)]
    return parts[0] if type.kind <= ty.MATRIX and len(parts) == 1 else parts


def unary(operator: int, scalar: int, value: object) -> object:
    if isinstance(value, list):
        return [unary(operator, scalar, part) for part in value]
    if isinstance(value, float):
        return -value
    if operator == t.BANG:
        return not value
    assert isinstance(value, int)
    return numerics.wrap(-value if operator == t.MINUS else ~value, ty.SCALAR_BITS[scalar], ty.is_signed(scalar))


def _compare(operator: int, a: Any, b: Any) -> bool:
    if operator >= t.EQUAL:
        return bool(a == b) == (operator == t.EQUAL)
    if operator in (t.LESS, t.GREATER_EQUAL):
        return bool(a < b) == (operator == t.LESS)
    return bool(a > b) == (operator == t.GREATER)


def _float_operation(operator: int, scalar: int, a: float, b: float) -> float:
    if operator in (t.SLASH, t.PERCENT):
        if b == 0.0:
            raise NoValue("division by zero")
        quotient = rounded(a / b, scalar)  # A remainder is defined by its quotient, which must not overflow either.
        return quotient if operator == t.SLASH else math.fmod(a, b)
    return rounded(a * b if operator == t.STAR else a + b if operator == t.PLUS else a - b, scalar)


def _integer_operation(operator: int, scalar: int, a: int, b: int) -> int:
    if operator in (t.STAR, t.PLUS, t.MINUS):
        return fitted(a * b if operator == t.STAR else a + b if operator == t.PLUS else a - b, scalar)
    if operator >= t.AND:
        return a & b if operator == t.AND else a | b if operator == t.OR else a ^ b
    check_right_operand(operator, scalar, b)
    if operator == t.SHIFT_RIGHT:
        return a >> min(b, 64)
    exact = a << min(b, 64) if operator == t.SHIFT_LEFT else numerics.divide(a, b)
    if not _fits(exact, scalar):
        raise NoValue(f"{a} {t.SPELLINGS[operator]} {b} overflows {ty.SCALAR_NAMES[scalar]}")
    return a - b * exact if operator == t.PERCENT else exact


def check_right_operand(operator: int, scalar: int, right: object) -> None:
    """What is wrong whatever the left operand, an integer of `scalar`, turns out to be."""
    if isinstance(right, list):
        for part in right:
            check_right_operand(operator, scalar, part)
    elif isinstance(right, int):
        if operator in (t.SLASH, t.PERCENT) and right == 0:
            raise NoValue("division by zero")
        if operator in (t.SHIFT_LEFT, t.SHIFT_RIGHT) and scalar != ty.ABSTRACT_INT and right >= ty.SCALAR_BITS[scalar]:
            raise NoValue(
                f"{ty.SCALAR_NAMES[scalar]} cannot be shifted by {right}: it has {ty.SCALAR_BITS[scalar]} bits"
            )


def binary(operator: int, scalar: int, a: object, b: object) -> Any:
    """Component by component; a scalar goes with each."""
    if isinstance(a, list):
        return [binary(operator, scalar, part, b[i] if isinstance(b, list) else b) for i, part in enumerate(a)]
    if isinstance(b, list):
        return [binary(operator, scalar, a, part) for part in b]
    if t.LESS <= operator <= t.NOT_EQUAL:
        return _compare(operator, a, b)
    if isinstance(a, float) and isinstance(b, float):
        return _float_operation(operator, scalar, a, b)
    if scalar == ty.BOOL:
        return a and b if operator in (t.AND, t.AND_AND) else a or b
    assert isinstance(a, int) and isinstance(b, int)
    return _integer_operation(operator, scalar, a, b)


def dot(scalar: int, a: object, b: object) -> Any:
    products = components(binary(t.STAR, scalar, a, b))
    total = products[0]
    for product in products[1:]:
        total = binary(t.PLUS, scalar, total, product)
    return total


def transpose(columns: Any) -> list[Any]:
    return [[column[row] for column in columns] for row in range(len(columns[0]))]


def operate(operator: int, left: Type, right: Type, a: object, b: object) -> object:
    scalar = left.scalar
    if operator != t.STAR or left.kind + right.kind < ty.VECTOR + ty.MATRIX:
        return binary(operator, scalar, a, b)
    if left.kind == ty.VECTOR:
        return [dot(scalar, a, column) for column in components(b)]
    rows = transpose(a)
    if right.kind == ty.VECTOR:
        return [dot(scalar, row, b) for row in rows]
    return [[dot(scalar, row, column) for row in rows] for column in components(b)]

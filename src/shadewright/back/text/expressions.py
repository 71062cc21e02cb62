"""Expressions as text, with just the parentheses that every target needs and a reader would want."""

from __future__ import annotations

import math
from typing import Final, final

from librt.strings import StringWriter
from mypy_extensions import i64, mypyc_attr

from shadewright.base import numerics

# Precedences, loosest first.
CONDITIONAL: Final = 1
LOGICAL: Final = 2
BITWISE: Final = 3
COMPARISON: Final = 4
ADDITIVE: Final = 5
MULTIPLICATIVE: Final = 6
UNARY: Final = 7
PRIMARY: Final = 8

_MOST_DIGITS: Final = 17
_LARGEST_WHOLE: Final = 1e6


@final
@mypyc_attr(acyclic=True)
class Expression:
    def __init__(self, text: str, precedence: i64 = PRIMARY) -> None:
        self.text = text
        self.precedence = precedence

    def at(self, precedence: i64) -> str:
        """As an operand that must bind at least this tightly."""
        return self.text if self.precedence >= precedence else f"({self.text})"


EMPTY: Final[Expression] = Expression("")


def infix(left: Expression, operator: str, right: Expression, precedence: i64) -> Expression:
    """Only arithmetic chains without parentheses; WGSL forbids mixing the rest, and few remember C's order for them."""
    if precedence >= ADDITIVE:
        return Expression(f"{left.at(precedence)} {operator} {right.at(precedence + 1)}", precedence)
    needed = COMPARISON if precedence == LOGICAL else ADDITIVE if precedence == COMPARISON else UNARY
    return Expression(f"{left.at(needed)} {operator} {right.at(needed)}", precedence)


def prefix(operator: str, operand: Expression) -> Expression:
    return Expression(operator + operand.at(PRIMARY), UNARY)


def call(name: str, arguments: list[Expression]) -> Expression:
    if len(arguments) == 1:
        return Expression(f"{name}({arguments[0].text})")
    if len(arguments) == 2:
        return Expression(f"{name}({arguments[0].text}, {arguments[1].text})")
    return Expression(f"{name}({', '.join([argument.text for argument in arguments])})")


def member(owner: Expression, name: str) -> Expression:
    return Expression(f"{owner.at(PRIMARY)}.{name}")


def subscript(owner: Expression, index: str) -> Expression:
    return Expression(f"{owner.at(PRIMARY)}[{index}]")


def conditional(condition: Expression, if_true: Expression, if_false: Expression) -> Expression:
    return Expression(f"{condition.at(LOGICAL)} ? {if_true.at(LOGICAL)} : {if_false.at(LOGICAL)}", CONDITIONAL)


def number(text: str) -> Expression:
    return Expression(text, UNARY if text[0] == "-" else PRIMARY)


def float_text(bits: int, width: int) -> str:
    """The shortest decimal that reads back as these bits, with a point or an exponent; empty if it is not finite."""
    if width == 32 and -9 <= (bits >> 23 & 0xFF) - 127 < 15:
        return _everyday_float(bits)
    if not bits:
        return "0.0"
    value = numerics.float_from_bits(bits, width)
    if not math.isfinite(value):
        return ""
    if bits and abs(value) < _LARGEST_WHOLE and value == int(value) != 0:
        return f"{int(value)}.0"
    exact = repr(value)
    # A shorter decimal, if there is one, is what these round to.
    for digits in range(3 if width == 16 else 6, _MOST_DIGITS if width < 64 and len(exact) > 8 else 0):
        shorter = float(format(value, f".{digits}g"))
        # Rounding up past the largest float would overflow in some compilers.
        if numerics.float_bits(shorter, width) == bits and (abs(shorter) <= abs(value) or abs(value) < 6e4):
            return repr(shorter)
    return exact


def _everyday_float(bits: i64) -> str:
    """A 32-bit one of at most 11 places. Integers find its digits ten times faster than formatting and parsing."""
    mantissa, shift = bits & 0x7FFFFF | 0x800000, 150 - (bits >> 23 & 0xFF)
    # Below a power of two, floats are twice as close.
    closeness: i64 = 2 if bits & 0x7FFFFF else 4
    scale: i64 = 1
    while True:
        exact = mantissa * scale
        nearest = exact + (1 << shift - 1) - 1 + (exact >> shift & 1) >> shift
        error = (nearest << shift) - exact
        if 2 * error < scale and -closeness * error < scale:
            break
        scale *= 10
    if scale == 1:
        nearest, scale = nearest * 10, 10
    text, place = StringWriter(), scale
    if bits >> 31:
        text.append(ord("-"))
    while place * 10 <= nearest:
        place *= 10
    while place:
        text.append(ord("0") + nearest // place % 10)
        if place == scale:
            text.append(ord("."))
        place //= 10
    return text.getvalue()

"""Numbers and strings."""

from __future__ import annotations

import math
import re
from typing import Final

from mypy_extensions import i64

from shadewright.front.glsl import types as t
from shadewright.front.glsl.keyword_tables import FLOAT16_ARITHMETIC, FLOAT64, INT16_ARITHMETIC, INT64, explicit
from shadewright.front.glsl.operands import Operand
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit
from shadewright.ir.types import I32

_INTEGER_SUFFIXES: Final = {"": t.INT, "u": t.UINT, "l": t.INT64, "ul": t.UINT64, "s": t.INT16, "us": t.UINT16}
_FLOAT_SUFFIXES: Final = {"": t.FLOAT, "f": t.FLOAT, "lf": t.DOUBLE, "hf": t.FLOAT16}
_ESCAPES: Final = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_LONGEST: Final = 1024


def number(unit: Unit, text: str, span: i64) -> Operand:
    small = _small_decimal(text)
    if small >= 0:
        return Operand(t.INT, unit.program.scalar(I32, small), span)
    lower = text.lower()
    is_hexadecimal = lower.startswith("0x")
    is_float = "p" in lower if is_hexadecimal else "." in lower or "e" in lower
    digits = lower.rstrip("lhf" if is_float else "uls")
    type = (_FLOAT_SUFFIXES if is_float else _INTEGER_SUFFIXES).get(lower[len(digits) :])
    if type is not None and "_" not in digits and len(digits) <= _LONGEST:
        try:
            if is_float:
                return _typed(unit, type, _hexadecimal_float(digits) if is_hexadecimal else float(digits), span)
            radix = 16 if is_hexadecimal else 8 if digits.isdigit() and digits.startswith("0") else 10
            return _integer(unit, type, int(digits, radix), span)
        except ValueError:
            pass
    whole = lower.rstrip("f")
    remedy = f"a float needs a point or an exponent: `{whole}.0`" if whole != lower and whole.isdigit() else None
    return unit.error(span, "glsl-syntax", f"`{text[:40]}` is not a number", remedy)


def _small_decimal(text: str) -> int:
    """The value of up to nine decimal digits alone, as most numbers are; otherwise -1."""
    if len(text) > 9 or (len(text) > 1 and ord(text[0]) == ord("0")):
        return -1
    value = 0
    for at in range(len(text)):
        digit = ord(text[at]) - ord("0")
        if not 0 <= digit <= 9:
            return -1
        value = 10 * value + digit
    return value


def _hexadecimal_float(digits: str) -> float:
    try:
        return float.fromhex(digits)
    except OverflowError:
        return math.inf


def _integer(unit: Unit, type: Type, value: int, span: i64) -> Operand:
    if value >> type.width:
        remedy = "a 64-bit literal ends in `l` or `ul`" if type.width == 32 else None
        return unit.error(span, "glsl-syntax", f"this number does not fit in {type.width} bits", remedy)
    return _typed(unit, type, value, span)


def _typed(unit: Unit, type: Type, value: int | float, span: i64) -> Operand:
    if type is t.DOUBLE:
        unit.need(span, "a `double` literal", f"{FLOAT64} {explicit('float64')}", 400)
    elif type.width != 32:
        needs = INT64 if type.width == 64 else FLOAT16_ARITHMETIC if type is t.FLOAT16 else INT16_ARITHMETIC
        if not unit.need(span, f"a literal of type `{type}`", needs):
            return unit.faulty(span)
    return unit.constant(type, value, span)


def string(unit: Unit, text: str, span: i64) -> Operand:
    """`text` has its quotes."""
    parts = re.split(r"\\(x[0-9a-fA-F]{0,2}|[0-7]{1,3}|.)", text[1:-1])
    for index in range(1, len(parts), 2):
        escape = parts[index]
        if escape == "x" or (escape not in _ESCAPES and escape[0] not in "x01234567'\"?\\"):
            return unit.error(span, "glsl-syntax", f"`\\{escape}` is not an escape sequence")
        if escape[0] in "x01234567":
            parts[index] = chr(int(escape[1:], 16) if escape[0] == "x" else int(escape, 8))
        else:
            parts[index] = _ESCAPES.get(escape, escape)
    return Operand(t.STRING, unit.program.string("".join(parts)), span)

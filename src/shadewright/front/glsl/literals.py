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

_INTEGER_SUFFIXES: Final = {"": t.INT, "u": t.UINT, "l": t.INT64, "ul": t.UINT64, "s": t.INT16, "us": t.UINT16}
_FLOAT_SUFFIXES: Final = {"": t.FLOAT, "f": t.FLOAT, "lf": t.DOUBLE, "hf": t.FLOAT16}
_ESCAPES: Final = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_LONGEST: Final = 1024


def number(unit: Unit, text: str, span: i64) -> Operand:
    lower = text.lower() if _has_capitals(text) else text
    is_hexadecimal = lower.startswith("0x")
    is_float = "p" in lower if is_hexadecimal else _has_point_or_exponent(lower)
    end = len(lower)
    while ord(lower[end - 1]) == ord("l") or _is_suffix(ord(lower[end - 1]), is_float):
        end -= 1
    digits, type = lower[:end], (_FLOAT_SUFFIXES if is_float else _INTEGER_SUFFIXES).get(lower[end:])
    if type is not None and "_" not in digits and end <= _LONGEST:
        try:
            if is_float:
                return _typed(unit, type, _hexadecimal_float(digits) if is_hexadecimal else float(digits), span)
            return _integer(unit, type, _whole_number(digits, is_hexadecimal), span)
        except ValueError:
            pass
    whole = lower.rstrip("f")
    remedy = f"a float needs a point or an exponent: `{whole}.0`" if whole != lower and whole.isdigit() else None
    return unit.error(span, "glsl-syntax", f"`{text[:40]}` is not a number", remedy)


def _has_capitals(text: str) -> bool:
    return any(ord("A") <= ord(text[at]) <= ord("Z") for at in range(len(text)))


def _has_point_or_exponent(text: str) -> bool:
    return any(ord(text[at]) == ord(".") or ord(text[at]) == ord("e") for at in range(len(text)))


def _is_suffix(code: int, is_float: bool) -> bool:
    return code == ord("h") or code == ord("f") if is_float else code == ord("u") or code == ord("s")


def _whole_number(digits: str, is_hexadecimal: bool) -> int:
    """`int` is slow beside this loop, so it is left what is not plain decimal."""
    value = 0
    for at in range(len(digits)):
        digit = ord(digits[at]) - ord("0")
        if not 0 <= digit <= 9 or (at and not value):
            return int(digits, 16 if is_hexadecimal else 8 if digits.isdigit() else 10)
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
    return (
        Operand(type, unit.program.scalar(unit.ir(type), value), span)
        if type.width == 32
        else _typed(unit, type, value, span)
    )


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

"""The extent, type and value of a numeric literal."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.front.scanning import digits_end
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.library.values import NoValue, convert_scalar
from shadewright.front.wgsl.tree import Symbol

_SUFFIXES: Final = {"i": ty.I32, "u": ty.U32, "f": ty.F32, "h": ty.F16, "li": ty.I64, "lu": ty.U64, "lf": ty.F64}
_MOST_DIGITS: Final = 40


def number_end(data: bytes, start: i64) -> i64:
    """Where the number at `start` ends. `data` is `narrowed`."""
    hexadecimal = data[start] == 48 and data[start + 1] | 32 == 120
    if hexadecimal:
        first = start + (3 if data[start + 2] == 46 else 2)
        hexadecimal = digits_end(data, first, True) > first
    at = digits_end(data, start + 2 if hexadecimal else start, hexadecimal)
    fraction = data[at] == 46
    if fraction:
        at = digits_end(data, at + 1, hexadecimal)
    exponent = False
    if data[at] | 32 == (112 if hexadecimal else 101):
        digits = at + (2 if data[at + 1] in (43, 45) else 1)
        end = digits_end(data, digits, False)
        if end > digits:
            at, exponent = end, True
    last = at + 1 if data[at] == 108 else at
    suffix: i64 = data[last]
    if suffix == 105 or suffix == 117:
        return at if fraction or exponent else last + 1
    if suffix == 102 or (suffix == 104 and last == at):
        return last + 1 if exponent or not hexadecimal else at
    return at


def read_number(symbol: Symbol) -> None:
    """Gives the symbol its type and value, or raises NoValue."""
    text = symbol.name
    hexadecimal = len(text) > 2 and ord(text[1]) | 32 == 120
    fraction = exponent = False
    for at in range(len(text)):
        fraction = fraction or ord(text[at]) == 46
        exponent = exponent or ord(text[at]) | 32 == (112 if hexadecimal else 101)
    floating = fraction or exponent
    scalar = ty.ABSTRACT_FLOAT if floating else ty.ABSTRACT_INT
    last = ord(text[-1])
    if last > 102 or (last == 102 and (not hexadecimal or exponent)):
        cut = -2 if ord(text[-2]) == 108 else -1
        scalar, text = _SUFFIXES[text[cut:]], text[:cut]
    if not floating and not hexadecimal and len(text) > 1 and ord(text[0]) == 48:
        raise NoValue("an integer cannot start with 0")
    if ty.is_float(scalar):
        exact = _hexadecimal_float(text) if hexadecimal else float(text)
        value = convert_scalar(exact, ty.ABSTRACT_FLOAT, scalar)
        if hexadecimal and value != exact:
            raise NoValue(f"{ty.SCALAR_NAMES[scalar]} cannot hold {text} exactly")
    elif len(text) > _MOST_DIGITS and len(text.lstrip("0xX")) > _MOST_DIGITS:
        raise NoValue(f"this number does not fit in {ty.SCALAR_NAMES[scalar]}")
    else:
        value = convert_scalar(int(text, 16) if hexadecimal else int(text), ty.ABSTRACT_INT, scalar)
    symbol.type, symbol.value = ty.vector(scalar, 1), value


def _hexadecimal_float(text: str) -> float:
    try:
        return float.fromhex(text)
    except (OverflowError, ValueError):
        raise NoValue("this number is too large for any float") from None

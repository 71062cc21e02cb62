"""Numbers as assembly text spells them, to bits and back.

A hex float treats the top exponent like any other, so 0x1p+128 is a 32-bit infinity and 0x1.8p+128 a NaN.
"""

from __future__ import annotations

import math
import re
from typing import Final, final

from shadewright.grammar.enums import FPEncoding
from shadewright.spirv import forms
from shadewright.spirv.instruction import Instruction

IEEE: Final = -1
_INTEGER: Final = r"([-+]?)(?:0[xX]([0-9a-fA-F]+)|0([0-7]+)|(0|[1-9][0-9]{0,600}))"
_HEX_FLOAT: Final = r"[-+]?0[xX](?=\.?[0-9a-fA-F])([0-9a-fA-F]*)(?:\.([0-9a-fA-F]*))?[pP]([-+]?[0-9]{1,9})"
# Exponent bits, fraction bits, and how many of the highest magnitudes are not finite; by width and encoding.
_LAYOUTS: Final = {
    (16, IEEE): (5, 10, 1 << 10),
    (32, IEEE): (8, 23, 1 << 23),
    (64, IEEE): (11, 52, 1 << 52),
    (16, FPEncoding.BFloat16KHR): (8, 7, 1 << 7),
    (8, FPEncoding.Float8E4M3EXT): (4, 3, 1),
    (8, FPEncoding.Float8E5M2EXT): (5, 2, 1 << 2),
    (6, FPEncoding.Float6E2M3EXT): (2, 3, 0),
    (6, FPEncoding.Float6E3M2EXT): (3, 2, 0),
    (4, FPEncoding.Float4E2M1EXT): (2, 1, 0),
}
_DOUBLE_SCALE: Final = 2.0**53
_LOWEST_FLOAT32_BIT: Final = -149
_POWER_BIAS: Final = 127
_FIXED_POINT_BITS: Final = 6


class LiteralError(Exception):
    """Its argument completes a sentence that starts with the literal."""


@final
class NumberType:
    def __init__(self, floating: bool, width: int, signed: bool = False, encoding: int = IEEE) -> None:
        self.floating = floating
        self.width = width
        self.signed = signed
        self.encoding = encoding
        self.words = (width + 31) // 32


UINT32: Final = NumberType(False, 32)
INT32: Final = NumberType(False, 32, True)
FLOAT32: Final = NumberType(True, 32)


def parse_number(text: str, type: NumberType) -> int:
    """The bits, or for a signed integer its value."""
    return _parse_float(text, type) if type.floating else _parse_integer(text, type)


def _parse_integer(text: str, type: NumberType) -> int:
    match = re.fullmatch(_INTEGER, text)
    if match is None:
        raise LiteralError("is not an integer")
    sign, hexadecimal, octal, decimal = match.groups()
    value = int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else int(decimal)
    if sign == "-":
        value = -value
    elif hexadecimal and type.signed and value >> type.width - 1 == 1:
        value -= 1 << type.width
    if value >> type.width - int(type.signed) not in (0, -int(type.signed)):
        raise LiteralError(f"does not fit in a {type.width}-bit {'signed' if type.signed else 'unsigned'} integer")
    return value


def _parse_float(text: str, type: NumberType) -> int:
    negative = text.startswith("-")
    value = _decimal(text)
    if math.isnan(value):
        match = re.fullmatch(_HEX_FLOAT, text)
        if match is None:
            raise LiteralError("is not a decimal or hex float")
        whole, fraction, power = match.groups("")
        return _encode(negative, int(whole + fraction, 16), int(power) - 4 * len(fraction), type, False)
    if not math.isinf(value):
        scaled, exponent = math.frexp(value)
        mantissa, exponent = int(scaled * _DOUBLE_SCALE), exponent - 53
        if type.width == 64:
            return _encode(negative, mantissa, exponent, type, True)
        # Like spirv-as, every other width goes through the nearest 32-bit float.
        dropped = max(53 - 24, _LOWEST_FLOAT32_BIT - exponent)
        mantissa, exponent = _rounded(mantissa, dropped, text), exponent + dropped
        if mantissa.bit_length() + exponent <= 128:
            return _encode(negative, mantissa, exponent, type, True)
    raise LiteralError(f"is too large for a {type.width}-bit float")


def _decimal(text: str) -> float:
    """The magnitude; NaN if it is not a decimal. `float` alone would also take "inf" and "1_0"."""
    try:
        return math.nan if text.strip("0123456789.eE+-") else abs(float(text))
    except ValueError:
        return math.nan


def _rounded(mantissa: int, dropped: int, text: str) -> int:
    """To nearest. `mantissa` is already rounded from `text`, which therefore decides what seems a tie."""
    kept, rest, half = mantissa >> dropped, mantissa & (1 << dropped) - 1, 1 << dropped - 1
    if rest != half:
        return kept + int(rest > half)
    from decimal import Decimal

    exact, tie = Decimal(text).copy_abs(), Decimal.from_float(_decimal(text))
    return kept + (kept & 1 if exact == tie else int(exact > tie))


def _encode(negative: bool, mantissa: int, exponent: int, type: NumberType, finite: bool) -> int:
    """The bits of mantissa * 2**exponent. What does not fit is cut off towards zero, as spirv-as does."""
    layout = _LAYOUTS.get((type.width, type.encoding))
    if layout is None:
        return _encode_exactly(negative, mantissa, exponent, type)
    exponent_bits, fraction_bits, not_finite = layout
    sign_bit = 1 << type.width - 1
    magnitude = 0
    if mantissa:
        lowest = 2 - (1 << exponent_bits - 1)
        power = max(exponent + mantissa.bit_length() - 1, lowest)
        magnitude = (power - lowest << fraction_bits) + _shifted(mantissa, exponent - power + fraction_bits)
    if magnitude >= sign_bit - (not_finite if finite else 0):
        raise LiteralError(f"is too large for a {type.width}-bit float")
    return magnitude | sign_bit if negative else magnitude


def _encode_exactly(negative: bool, mantissa: int, exponent: int, type: NumberType) -> int:
    """For the two encodings that are not sign, exponent and fraction."""
    power = exponent + mantissa.bit_length() - 1 if mantissa else 0
    if type.width == 8 and type.encoding == FPEncoding.Float8UnsignedE8M0EXT:
        if not negative and mantissa.bit_count() == 1 and 0 <= power + _POWER_BIAS <= 0xFF:
            return power + _POWER_BIAS
        raise LiteralError("is not a power of two from 0x1p-127 to 0x1p+128")
    if type.width == 8 and type.encoding == FPEncoding.MXInt8EXT:
        steps = _shifted(mantissa, exponent + _FIXED_POINT_BITS) if mantissa and power <= 1 else 0
        if steps.bit_count() == mantissa.bit_count() and steps < 0x80 + int(negative):
            return (-steps if negative else steps) & 0xFF
        raise LiteralError("is not a multiple of 1/64 from -2 to just below 2")
    raise LiteralError(f"has a {type.width}-bit float type of unknown layout; give its words as !0x...")


def _shifted(value: int, left: int) -> int:
    return value << left if left >= 0 else value >> -left


def spell_constant(instruction: Instruction) -> str:
    """The value of an OpConstant or OpSpecConstant."""
    type = instruction.type
    if instruction.broken or not type.form & forms.NUMBER:
        return ""
    return spell_number(instruction, 3, type.form == forms.FLOAT, type.width, type.signed, type.encoding)


def spell_number(source: Instruction, position: int, floating: bool, width: int, signed: bool, encoding: int) -> str:
    """The literal at word `position`; empty if no number would assemble to the same words."""
    if not 0 < width <= 64:
        return ""
    bits = source.word(position)
    if width > 32:
        bits |= source.word(position + 1) << 32
    if signed:
        stored = 64 if width > 32 else 32
        value = bits - (1 << stored) if bits >> stored - 1 else bits
        return str(value) if value >> width - 1 in (0, -1) else ""
    if bits >> width:
        return ""
    return _spell_float(bits, width, encoding) if floating else str(bits)


def _spell_float(bits: int, width: int, encoding: int) -> str:
    """Empty too for what spirv-as would misread: E8M0's NaN, MXInt8's -2, and subnormals narrower than a byte."""
    if width == 8 and encoding == FPEncoding.Float8UnsignedE8M0EXT and bits != 0xFF:
        return _hex_float("", 1, bits - _POWER_BIAS)
    if width == 8 and encoding == FPEncoding.MXInt8EXT and bits != 0x80:
        return _hex_float("-" if bits >> 7 else "", 0x100 - bits if bits >> 7 else bits, -_FIXED_POINT_BITS)
    layout = _LAYOUTS.get((width, encoding))
    if layout is None:
        return ""
    exponent_bits, fraction_bits, _ = layout
    sign = "-" if bits >> width - 1 else ""
    top = (1 << exponent_bits) - 1
    field = bits >> fraction_bits & top
    mantissa = bits & (1 << fraction_bits) - 1 | int(field > 0) << fraction_bits
    exponent = max(field, 1) - (top >> 1) - fraction_bits
    if width < 8 and mantissa and not field:
        return ""
    if width >= 32 and field != top and (field or not mantissa):
        value = math.ldexp(mantissa, exponent)
        # Most constants are whole, and `format` is slow.
        is_whole = value < 1e9 and value == float(int(value))
        return sign + (str(int(value)) if is_whole else format(value, ".9g" if width == 32 else ".17g"))
    return _hex_float(sign, mantissa, exponent)


def _hex_float(sign: str, mantissa: int, exponent: int) -> str:
    if not mantissa:
        return f"{sign}0x0p+0"
    fraction_bits = mantissa.bit_length() - 1
    fraction = hex(mantissa << -fraction_bits % 4)[3:].rstrip("0")
    return f"{sign}0x1{'.' if fraction else ''}{fraction}p{exponent + fraction_bits:+}"

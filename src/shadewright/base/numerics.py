"""Width-exact arithmetic. Python's integers are unbounded, its `//` floors and its floats are all 64 bits wide."""

from __future__ import annotations

import math
import struct
from typing import Final

from librt.strings import BytesWriter, read_f32_le, read_u32_le, write_f32_le, write_u32_le
from mypy_extensions import u32

_FLOAT_FORMATS: Final = {16: "<e", 32: "<f", 64: "<d"}
_PRECISIONS: Final = {16: 11, 32: 24, 64: 53}
_SMALLEST_NORMAL_HALF: Final = 2.0**-14
FLOAT_WIDTHS: Final = (16, 32, 64)
LARGEST_F16: Final = 65504.0
LARGEST_F32: Final = 3.4028234663852886e38


def to_unsigned(value: int, width: int) -> int:
    """The low `width` bits, which are also the two's complement pattern of a negative value."""
    return value & ((1 << width) - 1)


def to_signed(value: int, width: int) -> int:
    bits = to_unsigned(value, width)
    return bits - (1 << width) if width and bits >> (width - 1) else bits


def wrap(value: int, width: int, signed: bool) -> int:
    return to_signed(value, width) if signed else to_unsigned(value, width)


def lowest(width: int, signed: bool) -> int:
    return -(1 << (width - 1)) if signed else 0


def highest(width: int, signed: bool) -> int:
    return (1 << (width - 1 if signed else width)) - 1


def fits(value: int, width: int, signed: bool) -> bool:
    return lowest(width, signed) <= value <= highest(width, signed)


def round_up(value: int, multiple: int) -> int:
    return (value + multiple - 1) // multiple * multiple


def divide(dividend: int, divisor: int) -> int:
    """Rounds towards zero, as C does. The divisor is not zero."""
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


def remainder(dividend: int, divisor: int) -> int:
    """Has the dividend's sign; Python's own `%` has the divisor's."""
    return dividend - divisor * divide(dividend, divisor)


def float_bits(value: float, width: int) -> int:
    """The pattern of the nearest float, with ties to even and overflow to infinity."""
    if width == 32:
        writer = BytesWriter()
        write_f32_le(writer, value)
        return int(read_u32_le(writer.getvalue(), 0))
    try:
        data = struct.pack(_FLOAT_FORMATS[width], value)
    except OverflowError:
        data = struct.pack(_FLOAT_FORMATS[width], math.copysign(math.inf, value))
    return int.from_bytes(data, "little")


def float_from_bits(bits: int, width: int) -> float:
    if width == 32:
        writer = BytesWriter()
        write_u32_le(writer, u32(bits))
        return read_f32_le(writer.getvalue(), 0)
    value: float = struct.unpack(_FLOAT_FORMATS[width], bits.to_bytes(width // 8, "little"))[0]
    return value


def round_float(value: float, width: int) -> float:
    return value if width == 64 else float_from_bits(float_bits(value, width), width)


def integer_to_float(value: int, width: int) -> float:
    """Rounds once; going through a double would round a 64-bit integer twice."""
    magnitude = abs(value)
    excess = magnitude.bit_length() - _PRECISIONS[width]
    if excess > 0:
        magnitude = (magnitude + (1 << (excess - 1)) - 1 + (magnitude >> excess & 1)) >> excess << excess
    rounded = math.inf if magnitude.bit_length() > 1024 else round_float(float(magnitude), width)
    return -rounded if value < 0 else rounded


def float_divide(dividend: float, divisor: float) -> float:
    """IEEE division, in which a zero divisor gives an infinity or NaN."""
    if divisor != 0.0:
        return dividend / divisor
    if dividend == 0.0 or math.isnan(dividend):
        return math.nan
    return math.copysign(math.inf, dividend) * math.copysign(1.0, divisor)


def float_remainder(dividend: float, divisor: float) -> float:
    """Has the dividend's sign, and is NaN where IEEE's is."""
    return math.nan if divisor == 0.0 or math.isinf(dividend) else math.fmod(dividend, divisor)


def quantize_to_half(value: float) -> float:
    """The nearest 16-bit float, with subnormal results flushed to zero."""
    half = round_float(value, 16)
    return math.copysign(0.0, value) if abs(half) < _SMALLEST_NORMAL_HALF else half

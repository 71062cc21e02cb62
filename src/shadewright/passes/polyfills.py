"""Operations in terms of simpler ones, for targets that lack them.

A back end picks rows and runs them before its other expansions, since what they build is not expanded again:

    expand(program, {**polyfills(op.OuterProduct, ops.GLSL + GLSL.Asinh), **SCALAR_FORMS})

They build arithmetic, comparisons, conversions, same-width bitcasts, Select on scalars and vectors, Dot, and the
functions that every target has (abs, floor, trunc, min, max, clamp, sqrt, log, exp2, RoundEven), with types that agree
with the opcodes' signedness. Where a row needs more, its comment says so. `polyfills_shapes` has those that only change
an instruction's shape, and `polyfills_subgroups` those for ballots and masks.
"""
# interpreted

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import reduce

from shadewright.grammar import op
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Type, Value
from shadewright.ir.types import BOOL, F32, I32, U32
from shadewright.passes import polyfills_matrices
from shadewright.passes.expand import Expansion
from shadewright.passes.terms import Term, call_helper
from shadewright.spirv import forms

_G = ops.GLSL
_FRACTION_BITS = {16: 10, 32: 23, 64: 52}


def polyfills(*opcodes: int) -> dict[int, Expansion]:
    return {opcode: POLYFILLS[opcode] for opcode in opcodes}


def helper(name: str, body: Callable[..., Term]) -> Expansion:
    """A call to a function that `body` builds from its parameters, which are the instruction's operands."""
    return lambda builder, value: call_helper(builder, name, value.type, value.operands, body)


def inline(body: Callable[..., Term]) -> Expansion:
    return lambda builder, value: body(*[Term(builder, each) for each in value.operands]).bits(value.type).value


def _result(term: Term) -> Type:
    """Of the helper that it is in."""
    return term.builder.function.result


def _pair(first: Term, second: Term) -> Term:
    type = _result(first)
    return first.construct(type, [first.bits(type.part(0)), second.to(type.part(1).scalar())])


# Matrices.


def _outer_product(column: Term, row: Term) -> Term:
    return column.construct(_result(column), [column.apply(op.VectorTimesScalar, each) for each in row.parts()])


# A helper's parameters are named after those of its body, which a compiled function does not tell.
def _determinant(m: Term) -> Term:
    return polyfills_matrices.determinant(m)


def _inverse(m: Term) -> Term:
    return polyfills_matrices.inverse(m)


# Packing.


def _pack(count: int, signed: bool) -> Callable[[Term], Term]:
    width = 32 // count

    def pack(v: Term) -> Term:
        scaled = v.apply(_G + GLSL.FClamp, -int(signed), 1) * ((1 << width - signed) - 1)
        fields = scaled.apply(_G + GLSL.RoundEven).to(I32).signed(False) & (1 << width) - 1
        return (fields << v.numbers(U32, range(0, 32, width))).named("fields").folded(operator.or_)

    return pack


def _fields(word: Term, count: int, signed: bool) -> Term:
    width = 32 // count
    return (word.signed(signed) << word.numbers(U32, range(32 - width, -1, -width))) >> 32 - width


def _unpack(count: int, signed: bool) -> Callable[[Term], Term]:
    def unpack(word: Term) -> Term:
        scaled = _fields(word, count, signed).to(F32) / ((1 << 32 // count - signed) - 1)
        return scaled.apply(_G + GLSL.FMax, -1) if signed else scaled

    return unpack


def _regrouped(value: Term) -> Term:
    """The same bits in components of another width, lowest first."""
    result, words = _result(value), value.signed(False).parts()
    component, width = value.builder.types.integer(result.width, False), value.type.width
    if width > result.width:
        shifts = range(0, width, result.width)
        parts = [(word >> shift if shift else word).to(component) for word in words for shift in shifts]
    else:
        wide, ratio = [word.to(component) for word in words], result.width // width
        placed = [word << index % ratio * width if index % ratio else word for index, word in enumerate(wide)]
        parts = [reduce(operator.or_, placed[index : index + ratio]) for index in range(0, len(placed), ratio)]
    return value.vector(parts)


def _bitcast(builder: Builder, value: Value) -> Value | None:
    source = value.operands[0].type
    if source.width == value.type.width or not (source.form & forms.NUMBERS and value.type.form & forms.NUMBERS):
        return None
    return call_helper(builder, f"regroup_as_{value.type.count}", value.type, value.operands, _regrouped)


def _quantize(x: Term) -> Term:
    halves = [x.vector([each, each]).apply(_G + GLSL.PackHalf2x16, type=U32) for each in x.parts()]
    pair = x.builder.types.vector(F32, 2)
    rounded = x.vector([each.apply(_G + GLSL.UnpackHalf2x16, type=pair)[0] for each in halves])
    return (rounded.apply(_G + GLSL.FAbs) < 2.0**-14).select(rounded * 0, rounded)


# Bits.


def _field_mask(like: Term, count: Term) -> Term:
    """A shift by the whole width is undefined."""
    count = count.to(like.type.scalar())
    return count.equals(like.type.width).select(-1, (1 << count) - 1)


def _insert_field(base: Term, insert: Term, offset: Term, count: Term) -> Term:
    base, shift = base.signed(False), offset.to(base.builder.types.integer(base.type.width, False))
    mask = (_field_mask(base, count) << shift).named("mask")
    return base & ~mask | insert.signed(False) << shift & mask


def _extract_unsigned(base: Term, offset: Term, count: Term) -> Term:
    base = base.signed(False)
    return base >> offset.to(base.type.scalar()) & _field_mask(base, count)


def _extract_signed(base: Term, offset: Term, count: Term) -> Term:
    base = base.signed(True)
    spare = base.type.width - count.to(base.type.scalar())
    return count.equals(0).select(0, base << spare - offset.to(base.type.scalar()) >> spare)


def _count_bits(x: Term) -> Term:
    x = x.signed(False)
    x = x - (x >> 1 & 0x5555555555555555)
    x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333)
    total = ((x + (x >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> x.type.width - 8
    return total.to(_result(x).scalar())


def _reverse_bits(x: Term) -> Term:
    x, width = x.signed(False), x.type.width
    for shift in [1 << step for step in range(width.bit_length() - 1)]:
        mask = (2**width - 1) // (2**shift + 1)
        x = x >> shift & mask | (x & mask) << shift
    return x


def _highest_bit(x: Term) -> Term:
    x = x.signed(False)
    for step in range(x.type.width.bit_length() - 1):
        x = x | x >> (1 << step)
    return _count_bits(x) - 1


def _highest_signed_bit(x: Term) -> Term:
    x = x.signed(True)
    return _highest_bit(x ^ x >> x.type.width - 1)


def _lowest_bit(x: Term) -> Term:
    x = x.signed(False)
    return x.equals(0).select(-1, _count_bits(~x & x - 1))


# Integers.


def _add_with_carry(a: Term, b: Term) -> Term:
    total = a + b
    return _pair(total, total < a)


def _high_product(a: Term, b: Term) -> Term:
    half = a.type.width // 2
    mask = (1 << half) - 1
    a_low, a_high, b_low, b_high = a & mask, a >> half, b & mask, b >> half
    middle = (a_high * b_low + (a_low * b_low >> half)).named("middle")
    return a_high * b_high + (middle >> half) + ((middle & mask) + a_low * b_high >> half)


def _signed_product(a: Term, b: Term) -> Term:
    left, right = a.signed(False), b.signed(False)
    signs = [(each.signed(True) >> a.type.width - 1).signed(False) for each in (a, b)]
    return _pair(left * right, _high_product(left, right) - (signs[0] & right) - (signs[1] & left))


def _remainder(a: Term, b: Term) -> Term:
    a, b = a.signed(True), b.signed(True)
    return a - a / b * b


def _modulo(a: Term, b: Term) -> Term:
    rest, b = _remainder(a, b).named("rest"), b.signed(True)
    return (rest.differs(0) & ((rest ^ b) < 0)).select(rest + b, rest)


def _integer_dot(left_signed: bool, right_signed: bool) -> Expansion:
    def dot(a: Term, b: Term) -> Term:
        component = a.builder.types.integer(_result(a).width, False)
        left, right = [
            (_fields(each, 4, signed) if each.type.count == 1 else each.signed(signed)).to(component)
            for each, signed in ((a, left_signed), (b, right_signed))
        ]
        return (left * right).named("products").folded(operator.add)

    name = "dot_" + ("signed" if right_signed else "mixed" if left_signed else "unsigned")
    return lambda builder, value: call_helper(builder, name, value.type, value.operands[:2], dot)


# Floats.


def _magnitude_and_infinity(x: Term) -> tuple[Term, int]:
    largest = 2 ** (x.type.width - 1) - 1
    return x.signed(False) & largest, largest - (2 ** _FRACTION_BITS[x.type.width] - 1)


def _is_nan(x: Term) -> Term:
    magnitude, infinity = _magnitude_and_infinity(x)
    return magnitude > infinity


def _is_infinite(x: Term) -> Term:
    magnitude, infinity = _magnitude_and_infinity(x)
    return magnitude.equals(infinity)


def _ignoring_nan(instruction: int, a: Term, b: Term) -> Term:
    is_a_nan, is_b_nan = [each.apply(op.IsNan, type=each.shaped(BOOL)) for each in (a, b)]
    return is_a_nan.select(b, is_b_nan.select(a, a.apply(_G + instruction, b)))


def _asinh(x: Term) -> Term:
    size = x.apply(_G + GLSL.FAbs)
    result = (size + (x * x + 1).apply(_G + GLSL.Sqrt)).apply(_G + GLSL.Log)
    return (x < 0).select(-result, result)


def _split_fraction(x: Term) -> tuple[Term, Term]:
    whole = x.apply(_G + GLSL.Trunc).named("whole")
    return x.equals(whole).select(0, x - whole), whole


def _split_exponent(x: Term) -> tuple[Term, Term]:
    fraction, (magnitude, infinity) = _FRACTION_BITS[x.type.width], _magnitude_and_infinity(x)
    half = (infinity >> fraction + 1) - 1
    # Subnormal numbers are scaled up first.
    is_small = magnitude < 2**fraction
    bits = is_small.select(x * 2.0**fraction, x).signed(False).named("bits")
    exponent = ((bits & infinity) >> fraction).to(I32) - half - is_small.to(I32) * fraction
    is_zero = x.equals(0)
    return is_zero.select(x, (bits & ~infinity | half << fraction).bits(x.type)), is_zero.select(0, exponent)


def _through_pointer(name: str, split: Callable[[Term], tuple[Term, Term]]) -> Expansion:
    """Two helpers, so that the result needs no struct."""

    def expansion(builder: Builder, value: Value) -> Value:
        number, pointer = value.operands
        second = pointer.type.element
        builder.store(pointer, call_helper(builder, name, second, [number], lambda x: split(x)[1].to(second.scalar())))
        return call_helper(builder, f"{name}_rest", value.type, [number], lambda x: split(x)[0])

    return expansion


def _scale(x: Term, exponent: Term) -> Term:
    """In two steps, since the whole power of two may be out of range when the result is not."""
    exponent = exponent.signed(True)
    half = exponent >> 1
    first, second = [each.to(x.type.scalar()).apply(_G + GLSL.Exp2) for each in (half, exponent - half)]
    return x * first * second


def _dot(a: Term, b: Term) -> Term:
    return a * b if a.type.count == 1 else a.apply(op.Dot, b, type=a.type.element)


def _refract(incident: Term, normal: Term, eta: Term) -> Term:
    eta, cosine = eta.to(incident.type.scalar()), _dot(normal, incident)
    k = (1 - eta * eta * (1 - cosine * cosine)).named("k")
    return (k < 0).select(0, incident * eta - normal * (eta * cosine + k.apply(_G + GLSL.Sqrt)))


def _length(x: Term) -> Term:
    return x.apply(_G + GLSL.FAbs) if x.type.count == 1 else _dot(x, x).apply(_G + GLSL.Sqrt)


POLYFILLS: dict[int, Expansion] = {
    op.OuterProduct: helper("outer_product", _outer_product),
    _G + GLSL.Determinant: helper("matrix_determinant", _determinant),
    _G + GLSL.MatrixInverse: helper("matrix_inverse", _inverse),
    _G + GLSL.PackSnorm4x8: helper("pack_snorm_4x8", _pack(4, True)),
    _G + GLSL.PackUnorm4x8: helper("pack_unorm_4x8", _pack(4, False)),
    _G + GLSL.PackSnorm2x16: helper("pack_snorm_2x16", _pack(2, True)),
    _G + GLSL.PackUnorm2x16: helper("pack_unorm_2x16", _pack(2, False)),
    _G + GLSL.UnpackSnorm4x8: helper("unpack_snorm_4x8", _unpack(4, True)),
    _G + GLSL.UnpackUnorm4x8: helper("unpack_unorm_4x8", _unpack(4, False)),
    _G + GLSL.UnpackSnorm2x16: helper("unpack_snorm_2x16", _unpack(2, True)),
    _G + GLSL.UnpackUnorm2x16: helper("unpack_unorm_2x16", _unpack(2, False)),
    # These two build a bitcast that changes the width.
    _G + GLSL.PackDouble2x32: inline(lambda words: words),
    _G + GLSL.UnpackDouble2x32: inline(lambda number: number),
    # Only one that changes the width; it goes through unsigned integers of both widths.
    op.Bitcast: _bitcast,
    # Needs PackHalf2x16 and UnpackHalf2x16.
    op.QuantizeToF16: helper("quantize_to_half", _quantize),
    op.BitFieldInsert: helper("insert_field", _insert_field),
    op.BitFieldUExtract: helper("extract_field", _extract_unsigned),
    op.BitFieldSExtract: helper("extract_signed_field", _extract_signed),
    op.BitCount: helper("count_bits", _count_bits),
    op.BitReverse: helper("reverse_bits", _reverse_bits),
    _G + GLSL.FindUMsb: helper("highest_bit", _highest_bit),
    _G + GLSL.FindSMsb: helper("highest_signed_bit", _highest_signed_bit),
    _G + GLSL.FindILsb: helper("lowest_bit", _lowest_bit),
    op.IAddCarry: helper("add_with_carry", _add_with_carry),
    op.ISubBorrow: helper("subtract_with_borrow", lambda a, b: _pair(a - b, a < b)),
    op.UMulExtended: helper("multiply_extended", lambda a, b: _pair(a * b, _high_product(a, b))),
    op.SMulExtended: helper("multiply_signed_extended", _signed_product),
    op.SRem: helper("signed_remainder", _remainder),
    op.SMod: helper("signed_modulo", _modulo),
    _G + GLSL.SSign: inline(lambda x: x.signed(True).apply(_G + GLSL.SClamp, -1, 1)),
    op.SDot: _integer_dot(True, True),
    op.UDot: _integer_dot(False, False),
    op.SUDot: _integer_dot(True, False),
    op.FMod: helper("float_modulo", lambda x, y: x - y * (x / y).apply(_G + GLSL.Floor)),
    op.FRem: helper("float_remainder", lambda x, y: x - y * (x / y).apply(_G + GLSL.Trunc)),
    op.IsNan: inline(_is_nan),
    op.IsInf: inline(_is_infinite),
    # These three need IsNan.
    _G + GLSL.NMin: helper("number_min", lambda a, b: _ignoring_nan(GLSL.FMin, a, b)),
    _G + GLSL.NMax: helper("number_max", lambda a, b: _ignoring_nan(GLSL.FMax, a, b)),
    _G + GLSL.NClamp: helper(
        "number_clamp", lambda x, low, high: _ignoring_nan(GLSL.FMin, _ignoring_nan(GLSL.FMax, x, low), high)
    ),
    _G + GLSL.Asinh: helper("inverse_sinh", _asinh),
    _G + GLSL.Acosh: helper("inverse_cosh", lambda x: (x + (x * x - 1).apply(_G + GLSL.Sqrt)).apply(_G + GLSL.Log)),
    _G + GLSL.Atanh: helper("inverse_tanh", lambda x: ((1 + x) / (1 - x)).apply(_G + GLSL.Log) * 0.5),
    _G + GLSL.Radians: inline(lambda x: x * (math.pi / 180)),
    _G + GLSL.Degrees: inline(lambda x: x * (180 / math.pi)),
    _G + GLSL.Fma: inline(lambda a, b, c: a * b + c),
    _G + GLSL.Ldexp: helper("times_power_of_two", _scale),
    _G + GLSL.ModfStruct: helper("split_fraction", lambda x: _pair(*_split_fraction(x))),
    _G + GLSL.FrexpStruct: helper("split_exponent", lambda x: _pair(*_split_exponent(x))),
    _G + GLSL.Modf: _through_pointer("whole_part", _split_fraction),
    _G + GLSL.Frexp: _through_pointer("exponent", _split_exponent),
    _G + GLSL.Length: inline(_length),
    _G + GLSL.Distance: inline(lambda a, b: _length(a - b)),
    _G + GLSL.Normalize: inline(lambda x: x / _length(x)),
    _G + GLSL.FaceForward: inline(lambda normal, incident, base: (_dot(base, incident) < 0).select(normal, -normal)),
    _G + GLSL.Reflect: inline(lambda incident, normal: incident - normal * (_dot(normal, incident) * 2)),
    _G + GLSL.Refract: helper("refracted", _refract),
}


# For the initializer of a constant, which cannot call a function.
INLINE_REMAINDERS: dict[int, Expansion] = {op.SRem: inline(_remainder), op.SMod: inline(_modulo)}

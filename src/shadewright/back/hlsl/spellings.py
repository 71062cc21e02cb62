"""How each instruction is written, where HLSL differs from the other targets."""

from __future__ import annotations

from typing import Final

from shadewright.back.hlsl.buffers import ADDRESS, BYTE_SIZE, NON_UNIFORM
from shadewright.back.hlsl.rays import RAY_SPELLINGS
from shadewright.back.hlsl.synchronization import SYNCHRONIZATION
from shadewright.back.hlsl.syntax import cast, hlsl
from shadewright.back.hlsl.textures import TEXTURE_SPELLINGS
from shadewright.back.text.expressions import BITWISE, PRIMARY, UNARY, Expression, call, conditional, member, subscript
from shadewright.back.text.printer import Printer, Spelling
from shadewright.back.text.spellings import COMMON, built, constructor, named
from shadewright.grammar import op
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.nodes import Type, Value
from shadewright.ir.opcode_maps import OpcodeSet
from shadewright.ir.types import F16, F32, U32
from shadewright.spirv import forms

_G: Final = ops.GLSL
_HELPER_LANES: Final = 66


def _method(name: str, type: Type, printer: Printer) -> str:
    """Of a ByteAddressBuffer."""
    if type.scalar() is not U32:
        return f"{name}<{printer.syntax.type_name(type, printer.span)}>"
    return name if type.count == 1 else f"{name}{type.count}"


def _load(printer: Printer, value: Value) -> Expression:
    pointer = value.operands[0]
    if pointer.opcode != ADDRESS:
        return printer.of(pointer)
    method = member(printer.of(pointer), _method("Load", value.type, printer))
    return Expression(f"{method.text}({printer.of(pointer.operands[1]).text})")


def _store(printer: Printer, value: Value) -> Expression:
    pointer, stored = value.operands[0], value.operands[1]
    if pointer.opcode != ADDRESS:
        return printer.assignment(printer.of(pointer), stored)
    method = member(printer.of(pointer), _method("Store", pointer.type.element, printer))
    return call(method.text, printer.all_of([pointer.operands[1], stored]))


def _byte_size(printer: Printer, value: Value) -> Expression:
    size = printer.temporary(U32, None, "size")
    printer.line(f"{printer.of(value.operands[0]).text}.GetDimensions({size.text});")
    return size


def _access(printer: Printer, value: Value) -> Expression:
    base = value.operands[0]
    if len(value.operands) > 1 and value.operands[1].opcode == NON_UNIFORM:
        resource = subscript(printer.of(base), f"NonUniformResourceIndex({printer.of(value.operands[1]).text})")
        return printer.path(resource, base.type.element.element, value.operands, 2)
    fields = hlsl(printer).fields.get(base) if base.is_global else None
    if fields is None:
        return printer.path(printer.of(base), base.type.element, value.operands, 1)
    index = value.operands[1].bits
    return printer.path(fields[index], base.type.element.part(index), value.operands, 2)


def _construct(printer: Printer, value: Value) -> Expression:
    syntax, parts = hlsl(printer), printer.all_of(value.operands)
    if not value.type.form & (forms.STRUCT | forms.ARRAY):
        return syntax.construct(value.type, value.operands, parts, value.span)
    return printer.temporary(value.type, syntax.braces(value.type, parts), value.name)


def _bitcast(printer: Printer, value: Value) -> Expression:
    type, source = value.type, value.operands[0]
    if type.form & forms.INTS and source.type.form & forms.INTS:
        return constructor(printer, value)
    name = "asfloat" if type.form & forms.FLOATS else "asint" if type.signed else "asuint"
    return call(name if type.width == 32 else f"{name}16", [printer.of(source)])


def _convert(printer: Printer, value: Value) -> Expression:
    """glslang converts halves only to and from floats, which hold every one of them, and every integer that fits."""
    source, types = value.operands[0], printer.syntax.program.types
    if source.type.scalar() is not F16 and value.type.scalar() is not F16:
        return constructor(printer, value)
    single = call(printer.syntax.type_name(types.shaped_like(value.type, F32), value.span), [printer.of(source)])
    return call(printer.syntax.type_name(value.type, value.span), [single])


def _select(printer: Printer, value: Value) -> Expression:
    return conditional(printer.of(value.operands[0]), printer.of(value.operands[1]), printer.of(value.operands[2]))


def _product(printer: Printer, value: Value) -> Expression:
    return call("mul", [printer.of(value.operands[1]), printer.of(value.operands[0])])


def _function(printer: Printer, value: Value) -> Expression:
    """One that would round doubles to floats."""
    name = _SINGLE_PRECISION[value.opcode]
    if value.operands[0].type.width == 64:
        raise printer.syntax.refusal(value.span, f"`{name}` for doubles", "convert to float, if that is precise enough")
    return call(name, printer.all_of(value.operands))


def _sign(printer: Printer, value: Value) -> Expression:
    return call(printer.syntax.type_name(value.type, value.span), [call("sign", printer.all_of(value.operands))])


def _highest_signed_bit(printer: Printer, value: Value) -> Expression:
    return cast(printer.syntax.type_name(value.type, value.span), call("firstbithigh", printer.all_of(value.operands)))


def _fused(printer: Printer, value: Value) -> Expression:
    return call("fma" if value.type.width == 64 else "mad", printer.all_of(value.operands))


def _exactly_fused(printer: Printer, value: Value) -> Expression:
    if value.type.width != 64:
        raise printer.syntax.refusal(value.span, "multiply-add that is sure to round once, except for doubles")
    return _fused(printer, value)


def _pack(printer: Printer, value: Value) -> Expression:
    pair = printer.of(value.operands[0]).at(PRIMARY)
    if value.opcode == _G + GLSL.PackDouble2x32:
        return Expression(f"asdouble({pair}.x, {pair}.y)")
    return Expression(f"f32tof16({pair}.x) | (f32tof16({pair}.y) << 16u)", BITWISE)


def _unpack_halves(printer: Printer, value: Value) -> Expression:
    word = printer.of(value.operands[0]).at(UNARY)
    return Expression(f"f16tof32(uint2({word} & 0xffffu, {word} >> 16u))")


def _unpack_double(printer: Printer, value: Value) -> Expression:
    words = printer.temporary(printer.syntax.program.types.vector(U32, 2), None, "words")
    printer.line(f"asuint({printer.of(value.operands[0]).text}, {words.text}.x, {words.text}.y);")
    return words


def _interpolate_at_offset(printer: Printer, value: Value) -> Expression:
    sixteenths = f"clamp(int2(floor({printer.of(value.operands[1]).at(UNARY)} * 16.0f)), -8, 7)"
    return Expression(f"EvaluateAttributeSnapped({printer.of(value.operands[0]).text}, {sixteenths})")


def _discard(_printer: Printer, _value: Value) -> Expression:
    return Expression("discard")


def _is_helper(printer: Printer, value: Value) -> Expression:
    hlsl(printer).model.request(_HELPER_LANES, value.span, "way to ask whether an invocation is a helper")
    return Expression("IsHelperLane()")


_RENAMED: Final = {
    GLSL.RoundEven: "round", GLSL.Fract: "frac", GLSL.Radians: "radians", GLSL.Degrees: "degrees", GLSL.Atan2: "atan2",
    GLSL.InverseSqrt: "rsqrt", GLSL.FMix: "lerp", GLSL.FaceForward: "faceforward",
}  # fmt: skip
_SHARED: Final = [
    GLSL.Round, GLSL.Trunc, GLSL.Floor, GLSL.Ceil, GLSL.Sqrt, GLSL.Determinant, GLSL.Step, GLSL.SmoothStep, GLSL.Length,
    GLSL.Distance, GLSL.Cross, GLSL.Normalize, GLSL.Reflect, GLSL.Refract,
]  # fmt: skip
_SINGLE_PRECISION: Final[dict[int, str]] = {
    **{_G + each: name for each, name in _RENAMED.items()},
    **{_G + each: COMMON[_G + each].text for each in _SHARED},
}
# Direct3D's minimum and maximum ignore a NaN.
_EXTENDED: Final = {
    GLSL.NMin: "min", GLSL.NMax: "max", GLSL.NClamp: "clamp", GLSL.FindILsb: "firstbitlow",
    GLSL.FindUMsb: "firstbithigh", GLSL.InterpolateAtCentroid: "EvaluateAttributeCentroid",
    GLSL.InterpolateAtSample: "EvaluateAttributeAtSample",
}  # fmt: skip
_CORE: Final = {
    op.DPdx: "ddx", op.DPdy: "ddy", op.Fwidth: "fwidth", op.DPdxFine: "ddx_fine", op.DPdyFine: "ddy_fine",
    op.DPdxCoarse: "ddx_coarse", op.DPdyCoarse: "ddy_coarse", op.BitCount: "countbits", op.BitReverse: "reversebits",
}  # fmt: skip

SPELLINGS: Final[dict[int, Spelling]] = {
    **COMMON,
    **named(_CORE),
    **named(_EXTENDED, _G),
    **dict.fromkeys(_SINGLE_PRECISION, built(_function)),
    **dict.fromkeys([op.MatrixTimesVector, op.VectorTimesMatrix, op.MatrixTimesMatrix], built(_product)),
    **dict.fromkeys([op.AccessChain, op.InBoundsAccessChain], built(_access)),
    **dict.fromkeys([_G + GLSL.PackHalf2x16, _G + GLSL.PackDouble2x32], built(_pack)),
    **dict.fromkeys([op.ConvertFToU, op.ConvertFToS, op.ConvertSToF, op.ConvertUToF], built(_convert)),
    **TEXTURE_SPELLINGS,
    **SYNCHRONIZATION,
    **RAY_SPELLINGS,
    **dict.fromkeys([ADDRESS, NON_UNIFORM], COMMON[op.CopyObject]),
    BYTE_SIZE: built(_byte_size),
    op.Load: built(_load),
    op.Store: built(_store),
    op.CompositeConstruct: built(_construct),
    op.Bitcast: built(_bitcast),
    op.Select: built(_select),
    op.DemoteToHelperInvocation: built(_discard),
    op.IsHelperInvocationEXT: built(_is_helper),
    _G + GLSL.FSign: built(_sign),
    _G + GLSL.FindSMsb: built(_highest_signed_bit),
    _G + GLSL.Fma: built(_fused),
    op.FmaKHR: built(_exactly_fused),
    _G + GLSL.UnpackHalf2x16: built(_unpack_halves),
    _G + GLSL.UnpackDouble2x32: built(_unpack_double),
    _G + GLSL.InterpolateAtOffset: built(_interpolate_at_offset),
}
REPEATING: Final[OpcodeSet] = OpcodeSet([_G + GLSL.PackHalf2x16, _G + GLSL.PackDouble2x32, _G + GLSL.UnpackHalf2x16])

"""Computes with 8- and 16-bit integers in 32 bits, and keeps a bfloat16 as its bits.

A value is always extended as its type's sign says, so whatever only moves values stays as it is. Run it after `words`,
which leaves no such type in a buffer.
"""
# interpreted

from __future__ import annotations

import operator
from functools import reduce
from typing import Final, final

from shadewright.back.wgsl.intrinsics import lacks
from shadewright.back.wgsl.support import is_narrow
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, FPRoundingMode, StorageClass
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Type, Value
from shadewright.ir.program import Program
from shadewright.ir.types import F16, F32, I32, U32
from shadewright.passes.expand import Rewriter, expand
from shadewright.passes.polyfills import polyfills
from shadewright.passes.retype import Retyper
from shadewright.passes.terms import Term, call_helper
from shadewright.spirv import forms

_G: Final = ops.GLSL
_MOVES: Final = {
    op.Load, op.Store, op.CopyMemory, op.AccessChain, op.InBoundsAccessChain, op.CopyObject, op.CopyLogical, op.Select,
    op.CompositeConstruct, op.CompositeConstructReplicateEXT, op.CompositeExtract, op.CompositeInsert, op.VectorShuffle,
    op.VectorExtractDynamic, op.VectorInsertDynamic, op.FunctionCall, op.ReturnValue, op.ExpectKHR, op.ExtInst,
    op.GroupNonUniformAllEqual, op.GroupNonUniformBroadcast, op.GroupNonUniformBroadcastFirst,
    op.GroupNonUniformShuffle, op.GroupNonUniformShuffleXor, op.GroupNonUniformShuffleUp, op.GroupNonUniformShuffleDown,
    op.GroupNonUniformQuadBroadcast, op.GroupNonUniformQuadSwap, ops.LOOP, *range(ops.EXIT, ops.BREAK_IF + 1),
}  # fmt: skip
# For their coordinates and levels.
_OF_IMAGES: Final = {op.ImageFetch, op.ImageRead, op.ImageWrite, op.ImageQuerySizeLod}
# The low bits of the result depend only on the low bits of the operands.
_WRAPPING: Final = {
    op.IAdd, op.ISub, op.IMul, op.SNegate, op.Not, op.ShiftLeftLogical, op.BitFieldInsert, op.ConvertFToS,
    op.ConvertFToU, op.GroupNonUniformIAdd, op.GroupNonUniformIMul, op.GroupNonUniformBitwiseAnd,
    op.GroupNonUniformBitwiseOr, op.GroupNonUniformBitwiseXor, _G + GLSL.FindILsb,
}  # fmt: skip
# These read their operands with a sign, or without one, or with any as long as it is the same for all.
_SIGNED: Final = {
    op.SConvert, op.SDiv, op.SRem, op.SMod, op.SLessThan, op.SLessThanEqual, op.SGreaterThan, op.SGreaterThanEqual,
    op.ShiftRightArithmetic, op.ConvertSToF, op.BitFieldSExtract, op.GroupNonUniformSMin, op.GroupNonUniformSMax,
    *[_G + each for each in (GLSL.SAbs, GLSL.SSign, GLSL.SMin, GLSL.SMax, GLSL.SClamp, GLSL.FindSMsb, GLSL.Ldexp)],
}  # fmt: skip
_UNSIGNED: Final = {
    op.UConvert, op.UDiv, op.UMod, op.ULessThan, op.ULessThanEqual, op.UGreaterThan, op.UGreaterThanEqual, op.BitCount,
    op.ShiftRightLogical, op.ConvertUToF, op.BitFieldUExtract, op.BitReverse, op.GroupNonUniformUMin,
    op.GroupNonUniformUMax, *[_G + each for each in (GLSL.UMin, GLSL.UMax, GLSL.UClamp, GLSL.FindUMsb)],
}  # fmt: skip
_ALIKE: Final = {op.IEqual, op.INotEqual, op.BitwiseAnd, op.BitwiseOr, op.BitwiseXor}
# Their results may need more bits than their operands have.
_GROWING: Final = {op.SDiv, _G + GLSL.SAbs, _G + GLSL.FindUMsb}
_OF_TWO_RESULTS: Final = (op.IAddCarry, op.ISubBorrow, op.UMulExtended, op.SMulExtended)


def widen_narrow_types(program: Program) -> None:
    expand(program, polyfills(*_OF_TWO_RESULTS, op.SDot, op.UDot, op.SUDot))
    _Widener(Retyper(program, _widened).run()).run(program)


def _widened(type: Type) -> Type | None:
    return (I32 if type.signed else U32) if type.form & forms.SCALAR and is_narrow(type) else None


def _extended(x: Term, width: int, signed: bool) -> Term:
    """Its low bits, with or without their sign."""
    if width == 32:
        return x
    if not signed:
        return x.signed(False) & (1 << width) - 1
    program = x.builder.program
    return x.signed(True).apply(op.BitFieldSExtract, x.of(program.u32(0)), x.of(program.u32(width)))


def _fitted(x: Term, type: Type) -> Term:
    """As a value of the integer `type`."""
    return _extended(x, type.width, type.signed).signed(type.signed)


@final
class _Widener(Rewriter):
    def __init__(self, former: dict[Value, list[Type]]) -> None:
        self.former = former

    def concerns(self, value: Value) -> bool:
        return value in self.former

    def rewrite(self, builder: Builder, value: Value) -> Value | None:
        opcode, (result, *types) = value.opcode, self.former[value]
        if opcode == op.Load and types[0].storage == StorageClass.Input and is_narrow(result):
            return _fitted(Term(builder, builder.load(value.operands[0])), result).value
        if opcode in _MOVES or (opcode in _OF_IMAGES and not is_narrow(result)):
            return None
        if opcode == ops.SWITCH:
            value.operands[0] = _read(builder, value.operands[0], types[0], False).signed(False).value
            for case in value.regions:
                case.labels = [label & (1 << types[0].width) - 1 for label in case.labels]
            return None
        if opcode == op.Bitcast:
            return _bitcast(Term(builder, value.operands[0]), types[0], result, value.type).value
        if opcode == op.FConvert:
            return _convert_float(Term(builder, value.operands[0]), types[0], result, value).value
        if any(each.encoding >= 0 for each in (result, *types)):
            raise lacks(builder.program, value.span, "arithmetic on bfloat16", "convert it to float first")
        return _compute(builder, value, result, types)


def _read(builder: Builder, value: Value, type: Type, signed: bool) -> Term:
    x = Term(builder, value)
    return _extended(x, type.width, signed) if is_narrow(type) and type.signed != signed else x


def _compute(builder: Builder, value: Value, result: Type, types: list[Type]) -> Value:
    opcode, operands = value.opcode, value.operands
    signed = types[0].signed if opcode in _ALIKE else opcode in _SIGNED
    if opcode in _SIGNED or opcode in _UNSIGNED or opcode in _ALIKE:
        operands = [_read(builder, each, type, signed).value for each, type in zip(operands, types, strict=True)]
    elif opcode not in _WRAPPING:
        raise lacks(builder.program, value.span, f"counterpart of Op{ops.name_of(opcode)} for 8- or 16-bit integers")
    converts = opcode in (op.SConvert, op.UConvert)
    x = Term(builder, operands[0] if converts else builder.emit(opcode, value.type, operands))
    if opcode == op.BitReverse:
        x = x.signed(False) >> 32 - result.width
    if converts:
        fits = types[0].width < result.width and (result.signed or not signed)
    else:
        fits = signed == result.signed and opcode not in _WRAPPING and opcode not in _GROWING
    return (_fitted(x, result) if is_narrow(result) and not fits else x).bits(value.type).value


def _bitcast(x: Term, source: Type, target: Type, wide: Type) -> Term:
    if source.width == target.width and F16 not in (source.scalar(), target.scalar()):
        return (x if source.signed == target.signed else _fitted(x, target)).bits(wide)
    old, new = source.width, target.width
    parts = [_bits_of(part, source) for part in x.parts()]
    if old < new:
        runs = [parts[start : start + new // old] for start in range(0, len(parts), new // old)]
        parts = [reduce(operator.or_, [run[0], *[run[at] << at * old for at in range(1, len(run))]]) for run in runs]
    else:
        parts = [part >> start if start else part for part in parts for start in range(0, old, new)]
    if target.scalar() is F16:
        return x.vector([part.bits(x.builder.types.vector(F16, 2))[0] for part in parts])
    return (_fitted(x.vector(parts), target) if new < 32 else x.vector(parts)).bits(wide)


def _bits_of(scalar: Term, type: Type) -> Term:
    if scalar.type is F16:
        return scalar.vector([scalar, scalar.like(0)]).bits(U32)
    return (_extended(scalar, type.width, False) if type.signed else scalar).bits(U32)


def _convert_float(x: Term, source: Type, target: Type, conversion: Value) -> Term:
    """From or to bfloat16, which is the upper half of an f32."""
    if source.encoding >= 0:
        return (x << 16).bits(x.shaped(F32)).to(target.scalar())
    mode, bits = conversion.decoration(Decoration.FPRoundingMode), x.to(F32).signed(False)
    if mode is not None and mode.value != FPRoundingMode.RTE:
        raise lacks(x.builder.program, conversion.span, "rounding to bfloat16 but to the nearest")
    return x.of(call_helper(x.builder, "to_bfloat16", bits.type, [bits.value], _nearest_bfloat))


def _nearest_bfloat(bits: Term) -> Term:
    is_nan = bits & 0x7FFFFFFF > 0x7F800000
    return is_nan.select(bits | 0x400000, bits + 0x7FFF + (bits >> 16 & 1)) >> 16

"""GLSL.std.450."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.grammar.extended import GLSL
from shadewright.spirv import forms, stages
from shadewright.spirv.instruction import Instruction, Type
from shadewright.validate.context import Context
from shadewright.validate.extended.faults import wrong_operand, wrong_result
from shadewright.validate.extended.imports import FIRST_OPERAND, NUMBER
from shadewright.validate.rows import RowTable, ruled, typed
from shadewright.validate.signatures import (
    FLOAT,
    FLOATS,
    INT32,
    INTS,
    SAME,
    SAME_COMPONENT,
    SAME_COUNT,
    SAME_WIDTH,
    Expect,
)

_X: Final = FIRST_OPERAND
_Y: Final = FIRST_OPERAND + 1

_VEC2: Final = Expect(forms.FLOAT_VECTOR, 32, 2)
_VEC4: Final = Expect(forms.FLOAT_VECTOR, 32, 4)
_IVEC2: Final = Expect(forms.INT_VECTOR, 32, 2)
_DOUBLE: Final = Expect(forms.FLOAT, 64)
_MATCHING_INTS: Final = Expect(forms.INTS, like=SAME_COUNT | SAME_WIDTH)
_MEASURED: Final = Expect(forms.FLOATS, like=SAME_COMPONENT)
_TYPED_POINTER: Final = Expect(forms.TYPED_POINTER)
_INPUT: Final = Expect(forms.TYPED_POINTER, storage=[StorageClass.Input])

_ANY_FLOAT: Final = [
    GLSL.Round, GLSL.RoundEven, GLSL.Trunc, GLSL.FAbs, GLSL.FSign, GLSL.Floor, GLSL.Ceil, GLSL.Fract, GLSL.Sqrt,
    GLSL.InverseSqrt, GLSL.FMin, GLSL.FMax, GLSL.FClamp, GLSL.FMix, GLSL.Step, GLSL.SmoothStep, GLSL.Fma,
    GLSL.Normalize, GLSL.FaceForward, GLSL.Reflect, GLSL.NMin, GLSL.NMax, GLSL.NClamp,
]  # fmt: skip
_TRANSCENDENTAL: Final = list(range(GLSL.Radians, GLSL.Log2 + 1))
_ANY_INT: Final = [
    GLSL.SAbs, GLSL.SSign, GLSL.UMin, GLSL.SMin, GLSL.UMax, GLSL.SMax, GLSL.UClamp, GLSL.SClamp, GLSL.FindILsb,
]  # fmt: skip


def _check_not_double(context: Context, instruction: Instruction) -> None:
    if instruction.type.width not in (16, 32):
        wrong_result(context, instruction, "made of 16-bit or 32-bit floats")


def _check_square(context: Context, instruction: Instruction) -> None:
    matrix = context.module.operand_type(instruction, _X)
    if matrix.count != matrix.element.count:
        wrong_operand(context, instruction, _X, "be a square matrix")


def _is_exponent(context: Context, type: Type, significand: Type) -> bool:
    narrow = type.width == 16 and context.has_extension("SPV_AMD_gpu_shader_int16")
    return type.form & forms.INTS != 0 and type.count == significand.count and (type.width == 32 or narrow)


def _check_split(context: Context, instruction: Instruction) -> None:
    """Modf and Frexp give their second result through a pointer."""
    second = context.module.operand_type(instruction, _Y).element
    if instruction.word(NUMBER) == GLSL.Modf:
        if second is not instruction.type:
            wrong_operand(context, instruction, _Y, f"point to {context.describe(instruction.type)}")
    elif not _is_exponent(context, second, instruction.type):
        wrong_operand(context, instruction, _Y, "point to one 32-bit integer for each component of the result")


def _check_split_struct(context: Context, instruction: Instruction) -> None:
    result, whole = instruction.type, context.module.operand_type(instruction, _X)
    modf = instruction.word(NUMBER) == GLSL.ModfStruct
    second = result.member(1)
    if result.member(0) is not whole or not (second is whole if modf else _is_exponent(context, second, whole)):
        other = "another" if modf else "as many 32-bit integers"
        wrong_result(context, instruction, f"a struct of a {context.describe(whole)} and {other}")


def _is_interpolable(context: Context, type: Type) -> bool:
    return type.width == 32 or (type.width == 16 and context.has_extension("SPV_AMD_gpu_shader_half_float"))


def _check_interpolant(context: Context, instruction: Instruction) -> None:
    context.limit_stages(instruction, stages.FRAGMENT)
    if not _is_interpolable(context, instruction.type):
        wrong_result(context, instruction, "made of 32-bit floats")
    if instruction.word(NUMBER) == GLSL.InterpolateAtOffset and not _is_interpolable(
        context, context.module.operand_type(instruction, _Y)
    ):
        wrong_operand(context, instruction, _Y, "be made of 32-bit floats")
    value = context.module.operand(instruction, _X)
    # HLSL front ends pass the loaded value, and leave it to legalization to put the pointer back.
    if context.before_legalization and value.opcode == op.Load:
        pointer = context.module.operand_type(value, 3)
    else:
        pointer = value.type
    if not _INPUT.admits(pointer) or pointer.element is not instruction.type:
        wrong_operand(context, instruction, _X, f"be an Input pointer to {context.describe(instruction.type)}")


def _check_reserved(context: Context, instruction: Instruction) -> None:
    context.error(instruction, "extended-set", "IMix is reserved, and cannot be used", help="use OpSelect")


_OTHER_POINT: Final = Expect(forms.FLOATS, like=SAME_COUNT | SAME_COMPONENT, to=0)

TABLE: Final = RowTable(
    [
        typed(_ANY_FLOAT, FLOATS, SAME, SAME, SAME),
        typed(_TRANSCENDENTAL, FLOATS, SAME, SAME, then=_check_not_double),
        typed(_ANY_INT, INTS, _MATCHING_INTS, _MATCHING_INTS, _MATCHING_INTS),
        typed([GLSL.FindSMsb, GLSL.FindUMsb], Expect(forms.INTS, 32), _MATCHING_INTS),
        typed([GLSL.Determinant], FLOAT, Expect(forms.MATRIX, like=SAME_COMPONENT), then=_check_square),
        typed([GLSL.MatrixInverse], Expect(forms.MATRIX), SAME, then=_check_square),
        typed([GLSL.Modf, GLSL.Frexp], FLOATS, SAME, _TYPED_POINTER, then=_check_split),
        typed([GLSL.ModfStruct, GLSL.FrexpStruct], Expect(forms.STRUCT, count=2), FLOATS, then=_check_split_struct),
        typed([GLSL.Ldexp], FLOATS, SAME, Expect(forms.INTS, like=SAME_COUNT)),
        typed([GLSL.PackSnorm4x8, GLSL.PackUnorm4x8], INT32, _VEC4),
        typed([GLSL.PackSnorm2x16, GLSL.PackUnorm2x16, GLSL.PackHalf2x16], INT32, _VEC2),
        typed([GLSL.PackDouble2x32], _DOUBLE, _IVEC2),
        typed([GLSL.UnpackSnorm4x8, GLSL.UnpackUnorm4x8], _VEC4, INT32),
        typed([GLSL.UnpackSnorm2x16, GLSL.UnpackUnorm2x16, GLSL.UnpackHalf2x16], _VEC2, INT32),
        typed([GLSL.UnpackDouble2x32], _IVEC2, _DOUBLE),
        typed([GLSL.Length, GLSL.Distance], FLOAT, _MEASURED, _OTHER_POINT),
        typed([GLSL.Cross], Expect(forms.FLOAT_VECTOR, count=3), SAME, SAME),
        typed([GLSL.Refract], FLOATS, SAME, SAME, FLOAT),
        typed([GLSL.InterpolateAtCentroid, GLSL.InterpolateAtSample], FLOATS, None, INT32, then=_check_interpolant),
        typed([GLSL.InterpolateAtOffset], FLOATS, None, Expect(forms.FLOAT_VECTOR, count=2), then=_check_interpolant),
        ruled([GLSL.IMix], _check_reserved),
    ]
)

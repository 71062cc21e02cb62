"""Constants, their literals, and undefined values."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import enums, op
from shadewright.grammar.enums import StorageClass
from shadewright.spirv import forms, opcodes
from shadewright.spirv.instruction import Instruction, Type
from shadewright.validate.context import Context
from shadewright.validate.rows import Row, ruled, typed
from shadewright.validate.signatures import BOOL, Expect
from shadewright.validate.values import composites, shapes
from shadewright.validate.values.misfits import (
    FIRST,
    SECOND,
    bad_count,
    bad_operand,
    bad_result,
    is_constant_or_undefined,
)
from shadewright.validate.values.types import DATA

_ALWAYS_NULLABLE: Final = forms.SCALAR | forms.VECTOR | forms.MATRIX | forms.COOPERATIVE


def _check_padding(context: Context, instruction: Instruction, position: int, type: Type) -> None:
    """`position` is the literal's last word, whose unused bits must extend its value."""
    used = type.width % 32
    word = instruction.word(position)
    negative = type.signed and word >> (used - 1) & 1 != 0
    if word >> used != (0xFFFFFFFF >> used if negative else 0):
        filler = "copies of its sign" if type.signed else "zero"
        message = (
            f"the unused bits of a {context.describe(type)} literal must be {filler}, but its word is {word:#010x}"
        )
        context.error(instruction, "operand-value", message, word=position)


def check_number(context: Context, instruction: Instruction) -> None:
    if instruction.type.width & 31:
        _check_padding(context, instruction, instruction.size - 1, instruction.type)


def _switch(context: Context, instruction: Instruction) -> None:
    selector = context.module.operand_type(instruction, 1)
    if selector.width & 31:
        words = selector.width // 32 + 1
        for position in range(2 + words, instruction.size, words + 1):
            _check_padding(context, instruction, position, selector)


def _check_constituents(context: Context, instruction: Instruction) -> bool:
    specialized = instruction.opcode in (op.SpecConstantComposite, op.SpecConstantCompositeReplicateEXT)
    for position in range(FIRST, instruction.size):
        part = context.module.operand(instruction, position)
        if part.opcode == op.Constant:
            continue
        if not is_constant_or_undefined(part):
            message = f"the parts of a constant must be constants, but {context.name(part.id)} is not"
            context.error(instruction, "not-constant", message, word=position)
            return False
        if not specialized and opcodes.is_a(part.opcode, opcodes.SPEC_CONSTANT):
            message = f"{context.opcode(instruction)} cannot hold the specialization constant {context.name(part.id)}"
            context.error(instruction, "not-constant", message, word=position, help="use OpSpecConstantComposite")
            return False
    return True


def _composite(context: Context, instruction: Instruction) -> None:
    if not _check_constituents(context, instruction):
        return
    if instruction.type.form == forms.TENSOR:
        from shadewright.validate.values import tensors

        tensors.check_constant(context, instruction)
    elif instruction.type.form != forms.RUNTIME_ARRAY:
        composites.check_parts(context, instruction)


def _replicated(context: Context, instruction: Instruction) -> None:
    if _check_constituents(context, instruction) and instruction.type.form != forms.RUNTIME_ARRAY:
        composites.check_replicated(context, instruction)


def _null(context: Context, instruction: Instruction) -> None:
    if instruction.type.form & _ALWAYS_NULLABLE:
        return
    pending, seen = [instruction.type], {instruction.type}
    while pending:
        type = pending.pop()
        if type.form & (forms.STRUCT | forms.SIZED_ARRAY):
            parts = [
                part for part in (type.members if type.form == forms.STRUCT else [type.element]) if part not in seen
            ]
            seen.update(parts)
            pending += parts
        elif not _has_null(type):
            inside = "" if type is instruction.type else f", which {context.describe(type)} does not"
            bad_result(context, instruction, f"have a null value{inside}")
            return


def _has_null(type: Type) -> bool:
    if type.form & forms.POINTER:
        return type.storage != StorageClass.PhysicalStorageBuffer
    if type.form == forms.TENSOR:
        return shapes.is_shaped(type)
    return type.form & _ALWAYS_NULLABLE != 0 or type.opcode in (
        op.TypeEvent,
        op.TypeDeviceEvent,
        op.TypeReserveId,
        op.TypeQueue,
    )


def _data(context: Context, instruction: Instruction) -> None:
    array = instruction.type
    needed = (array.count * array.element.width + 31) // 32
    if array.has_decoration(enums.Decoration.ArrayStride):
        bad_result(context, instruction, "have no ArrayStride")
    elif array.count and instruction.size - FIRST != needed:
        bad_count(
            context, instruction, f"words of data for {context.describe(array)}", needed, instruction.size - FIRST
        )


def _function_pointer(context: Context, instruction: Instruction) -> None:
    function = context.module.operand(instruction, FIRST)
    if function.opcode != op.Function:
        bad_operand(context, instruction, FIRST, "be a function")
    elif function.word(SECOND) != instruction.type.element.id:
        bad_result(context, instruction, f"point to the type of {context.name(function.id)}")


def _undefined(context: Context, instruction: Instruction) -> None:
    if not instruction.type.form & DATA:
        bad_result(context, instruction, "be a type of data")


ROWS: Final[list[Row]] = [
    typed([op.ConstantTrue, op.ConstantFalse, op.SpecConstantTrue, op.SpecConstantFalse], BOOL),
    ruled([op.Constant, op.SpecConstant], check_number),
    ruled([op.Switch], _switch),
    ruled([op.ConstantComposite, op.SpecConstantComposite], _composite),
    ruled([op.ConstantCompositeReplicateEXT, op.SpecConstantCompositeReplicateEXT], _replicated),
    typed([op.ConstantSampler], Expect(forms.SAMPLER)),
    ruled([op.ConstantNull], _null),
    typed(
        [op.ConstantDataKHR, op.SpecConstantDataKHR], Expect(forms.SIZED_ARRAY, element=Expect(forms.INT)), then=_data
    ),
    typed([op.ConstantFunctionPointerINTEL], Expect(forms.TYPED_POINTER), then=_function_pointer),
    ruled([op.Undef, op.PoisonKHR], _undefined),
]

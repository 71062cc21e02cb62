"""Building, taking apart and copying composites."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import Capability
from shadewright.spirv import forms
from shadewright.spirv.instruction import NO_TYPE, Instruction, Type
from shadewright.validate.context import Context
from shadewright.validate.rows import Row, ruled, typed
from shadewright.validate.signatures import ELEMENT_OF, INT, SAME, SAME_COMPONENT, VALUE, Expect
from shadewright.validate.values.misfits import (
    FIRST,
    SECOND,
    THIRD,
    UNKNOWN,
    bad_count,
    bad_operand,
    bad_result,
    require_type,
)
from shadewright.validate.values.shapes import is_shaped
from shadewright.validate.values.types import DATA

_MAX_INDEXES: Final = 255
_UNDEFINED_COMPONENT: Final = 0xFFFFFFFF
_UNIFORM: Final = forms.VECTOR | forms.MATRIX | forms.SIZED_ARRAY | forms.COOPERATIVE
_VECTOR: Final = Expect(forms.VECTOR)
_KIN_VECTOR: Final = Expect(forms.VECTOR, like=SAME_COMPONENT)


def check_parts(context: Context, instruction: Instruction) -> None:
    """Checks that the operands are the result's members, elements, columns or components, one each."""
    result, given = instruction.type, instruction.size - FIRST
    struct = result.form == forms.STRUCT
    if not struct and not result.form & _UNIFORM:
        bad_result(context, instruction, "be a vector, matrix, sized array or struct")
        return
    needed = 1 if result.form & forms.COOPERATIVE else result.count
    if given != needed and (needed or struct):
        bad_count(context, instruction, f"parts to make {context.describe(result)}", needed, given)
        return
    for index in range(given):
        if not require_type(context, instruction, FIRST + index, result.members[index] if struct else result.element):
            return


def check_replicated(context: Context, instruction: Instruction) -> None:
    result = instruction.type
    if result.form == forms.STRUCT:
        for member in result.members:
            if not require_type(context, instruction, FIRST, member):
                return
    elif result.form & _UNIFORM or (result.form == forms.TENSOR and is_shaped(result)):
        require_type(context, instruction, FIRST, result.element)
    else:
        bad_result(context, instruction, "be a vector, matrix, sized array or struct")


def _construct(context: Context, instruction: Instruction) -> None:
    result = instruction.type
    if not result.form & forms.VECTOR:
        if result.count or result.form != forms.SIZED_ARRAY:
            check_parts(context, instruction)
        return
    given = 0
    for position in range(FIRST, instruction.size):
        part = context.module.operand_type(instruction, position)
        if part is result.element:
            given += 1
        elif part.opcode == op.TypeVector and part.element is result.element:
            given += part.count
        else:
            bad_operand(context, instruction, position, f"be {context.describe(result.element)} or a vector of it")
            return
    if result.count and given != result.count:
        bad_count(context, instruction, f"components to make {context.describe(result)}", result.count, given)
    elif instruction.size <= SECOND and result.opcode == op.TypeVector and not context.has(Capability.LongVectorEXT):
        bad_count(context, instruction, "or more parts to make a vector", 2, instruction.size - FIRST)


def _indexed_type(context: Context, instruction: Instruction, composite: int) -> Type:
    """The type that the indexes after word `composite` select; NO_TYPE once reported."""
    count = instruction.size - composite - 1
    type = context.module.operand_type(instruction, composite)
    if not 1 <= count <= _MAX_INDEXES:
        message = f"{context.opcode(instruction)} takes from 1 to {_MAX_INDEXES} indexes, but has {count}"
        context.error(instruction, "operand-count", message)
        return NO_TYPE
    if type is NO_TYPE:
        bad_operand(context, instruction, composite, "be a composite")
        return NO_TYPE
    for position in range(composite + 1, instruction.size):
        index = instruction.word(position)
        struct = type.form == forms.STRUCT
        if (
            not type.form & (_UNIFORM | forms.STRUCT | forms.RUNTIME_ARRAY)
            and type.opcode != op.TypeNodePayloadArrayAMDX
        ):
            message = f"index {index} is applied to {context.describe(type)}, which has no parts"
            context.error(instruction, "composite-index", message, word=position)
            return NO_TYPE
        if index >= type.count and (type.count or struct):
            message = f"index {index} is outside {context.describe(type)}, which has {type.count} parts"
            context.error(instruction, "composite-index", message, word=position)
            return NO_TYPE
        type = type.members[index] if struct else type.element
    return type


def check_extract(context: Context, instruction: Instruction) -> None:
    part = _indexed_type(context, instruction, FIRST)
    if part is not instruction.type and part is not NO_TYPE:
        bad_result(context, instruction, f"be that of the part selected, {context.describe(part)}")


def _insert(context: Context, instruction: Instruction) -> None:
    if require_type(context, instruction, SECOND, instruction.type):
        part = _indexed_type(context, instruction, SECOND)
        if part is not NO_TYPE:
            require_type(context, instruction, FIRST, part)


def _shuffle(context: Context, instruction: Instruction) -> None:
    result, given = instruction.type, instruction.size - THIRD
    if given != result.count and result.count:
        bad_count(context, instruction, f"components to make {context.describe(result)}", result.count, given)
        return
    left, right = context.module.operand_type(instruction, FIRST), context.module.operand_type(instruction, SECOND)
    available = left.count + right.count if left.count and right.count else UNKNOWN
    for position in range(THIRD, instruction.size):
        index = instruction.word(position)
        if index >= available and available != UNKNOWN and index != _UNDEFINED_COMPONENT:
            message = f"component {index} is outside the two vectors, which have {available} between them"
            context.error(instruction, "composite-index", message, word=position)


def _transpose(context: Context, instruction: Instruction) -> None:
    result, source = instruction.type, context.module.operand_type(instruction, FIRST)
    if result.count != source.element.count or result.element.count != source.count:
        bad_result(context, instruction, f"swap the rows and columns of {context.describe(source)}")


def _copy_object(context: Context, instruction: Instruction) -> None:
    if not instruction.type.form & DATA:
        bad_result(context, instruction, "be a type of data")


def logically_match(first: Type, second: Type) -> bool:
    pending, seen = [(first, second)], {(first, second)}
    while pending:
        left, right = pending.pop()
        if left.form != right.form or left.count != right.count:
            return False
        if left.form == forms.STRUCT:
            parts = list(zip(left.members, right.members, strict=True))
        elif left.form == forms.SIZED_ARRAY and left.declaration.word(3) == right.declaration.word(3):
            parts = [(left.element, right.element)]
        else:
            return False
        for pair in parts:
            if pair[0] is not pair[1] and pair not in seen:
                seen.add(pair)
                pending.append(pair)
    return True


def _copy_logical(context: Context, instruction: Instruction) -> None:
    source = context.module.operand_type(instruction, FIRST)
    if source is instruction.type:
        bad_result(context, instruction, "differ from the operand's")
    elif not logically_match(source, instruction.type):
        bad_result(context, instruction, f"have the same members and lengths as {context.describe(source)}")


ROWS: Final[list[Row]] = [
    typed([op.VectorExtractDynamic], Expect(forms.SCALAR), _KIN_VECTOR, INT),
    typed([op.VectorInsertDynamic], _VECTOR, SAME, Expect(like=ELEMENT_OF), INT),
    typed([op.VectorShuffle], _VECTOR, _KIN_VECTOR, _KIN_VECTOR, then=_shuffle),
    ruled([op.CompositeConstruct], _construct),
    ruled([op.CompositeConstructReplicateEXT], check_replicated),
    ruled([op.CompositeExtract], check_extract),
    ruled([op.CompositeInsert], _insert),
    typed([op.CopyObject], None, SAME, then=_copy_object),
    typed([op.CopyLogical], None, VALUE, then=_copy_logical),
    typed([op.Transpose], Expect(forms.MATRIX), Expect(forms.MATRIX, like=SAME_COMPONENT), then=_transpose),
]

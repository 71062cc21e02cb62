"""Cooperative matrix types, and what computes on them as a whole."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import (
    Capability,
    CooperativeMatrixReduce,
    CooperativeMatrixUse,
    ExecutionMode,
    FPEncoding,
    Scope,
)
from shadewright.spirv import forms
from shadewright.spirv.instruction import MISSING, NO_TYPE, Instruction, Type
from shadewright.validate.context import Context
from shadewright.validate.rows import Row, typed
from shadewright.validate.signatures import INT32, SAME, SAME_COMPONENT, UINT32, Expect
from shadewright.validate.values import shapes
from shadewright.validate.values.conversions import check_matrix_conversion
from shadewright.validate.values.misfits import (
    CONSTANT_INT,
    FIRST,
    SECOND,
    THIRD,
    UNKNOWN,
    bad_count,
    bad_operand,
    bad_value,
    differ,
    require_capability,
    require_type,
)
from shadewright.validate.values.shapes import COLUMN_COUNT, ROW_COUNT, SCOPE, USE, check_agreement, parameter
from shadewright.validate.values.types import check_part

KHR_MATRIX: Final = Expect(forms.COOPERATIVE, opcode=op.TypeCooperativeMatrixKHR)
NV_MATRIX: Final = Expect(forms.COOPERATIVE, opcode=op.TypeCooperativeMatrixNV)
_KIN_MATRIX: Final = Expect(forms.COOPERATIVE, opcode=op.TypeCooperativeMatrixKHR, like=SAME_COMPONENT)
_COMPONENT_CAPABILITIES: Final = {
    FPEncoding.BFloat16KHR: Capability.BFloat16CooperativeMatrixKHR,
    FPEncoding.Float8E4M3EXT: Capability.Float8CooperativeMatrixEXT,
    FPEncoding.Float8E5M2EXT: Capability.Float8CooperativeMatrixEXT,
}


def _type(context: Context, declaration: Instruction) -> None:
    if not check_part(context, declaration, 2, forms.NUMBER, "an integer or float scalar"):
        return
    matrix = context.module.type(declaration.id)
    if matrix.encoding in _COMPONENT_CAPABILITIES:
        what = f"a cooperative matrix of {context.describe(matrix.element)}"
        require_capability(context, declaration, _COMPONENT_CAPABILITIES[matrix.encoding], what)
    scope = parameter(context, matrix, SCOPE)
    if scope == Scope.Workgroup:
        _check_workgroup_size_is_known(context, declaration)
    elif differ(scope, Scope.Subgroup):
        message = f"a cooperative matrix's scope is Subgroup or Workgroup, not {context.enumerant('Scope', scope)}"
        context.error(declaration, "invalid-type", message, 12243, SCOPE)


def _check_workgroup_size_is_known(context: Context, declaration: Instruction) -> None:
    for entry in context.module.entry_points:
        by_id = entry.mode(ExecutionMode.LocalSizeId)
        if by_id is MISSING and not entry.has_mode(ExecutionMode.LocalSize):
            message = f'a Workgroup cooperative matrix needs "{entry.name}" to have LocalSize or LocalSizeId'
            context.error(declaration, "invalid-type", message, word=SCOPE)
        for id in by_id.words(3):
            if context.module.definition(id).index > declaration.index:
                message = f"a Workgroup cooperative matrix must be declared after the workgroup size {context.name(id)}"
                context.error(declaration, "invalid-type", message, word=SCOPE)


def _length(context: Context, instruction: Instruction) -> None:
    khr = instruction.opcode == op.CooperativeMatrixLengthKHR
    wanted = op.TypeCooperativeMatrixKHR if khr else op.TypeCooperativeMatrixNV
    named = context.module.operand(instruction, FIRST)
    if named.opcode != wanted:
        message = (
            f"{context.opcode(instruction)} takes an {context.module.grammar.opcode_name(wanted)}, "
            f"but {context.name(named.id)} is an {context.opcode(named)}"
        )
        context.error(instruction, "operand-type", message, word=FIRST)


def _check_use(context: Context, instruction: Instruction, matrix: Type, use: int) -> None:
    actual = parameter(context, matrix, USE)
    if differ(actual, use):
        message = (
            f"{context.opcode(instruction)} needs {context.name(matrix.id)} to have the use "
            f"{context.enumerant('CooperativeMatrixUse', use)}, not {context.enumerant('CooperativeMatrixUse', actual)}"
        )
        context.error(instruction, "cooperative-shape", message)


def _multiply_add(context: Context, instruction: Instruction) -> None:
    a, b, c = [context.module.operand_type(instruction, position) for position in (FIRST, SECOND, THIRD)]
    result = instruction.type
    _check_use(context, instruction, a, CooperativeMatrixUse.MatrixAKHR)
    _check_use(context, instruction, b, CooperativeMatrixUse.MatrixBKHR)
    _check_use(context, instruction, c, CooperativeMatrixUse.MatrixAccumulatorKHR)
    for alike in (
        [(a, SCOPE), (b, SCOPE), (c, SCOPE), (result, SCOPE)],
        [(a, ROW_COUNT), (c, ROW_COUNT), (result, ROW_COUNT)],
        [(b, COLUMN_COUNT), (c, COLUMN_COUNT), (result, COLUMN_COUNT)],
        [(a, COLUMN_COUNT), (b, ROW_COUNT)],
    ):
        fixed = [pair for pair in alike if parameter(context, pair[0], pair[1]) != UNKNOWN]
        for matrix, which in fixed[1:]:
            if not check_agreement(context, instruction, fixed[0][0], fixed[0][1], matrix, which):
                return


def _check_components(context: Context, instruction: Instruction, source: Type) -> bool:
    """Only their signedness may change."""
    result = instruction.type
    kept = source.form == result.form and source.width == result.width and source.encoding == result.encoding
    if not kept:
        bad_operand(context, instruction, FIRST, f"have components of {context.describe(result.element)}")
    return kept


def _convert_use(context: Context, instruction: Instruction) -> None:
    source = context.module.operand_type(instruction, FIRST)
    before, after = parameter(context, source, USE), parameter(context, instruction.type, USE)
    if not _check_components(context, instruction, source) or not check_matrix_conversion(context, instruction, source):
        return
    if not shapes.crosses_accumulator(before, after) or source.declaration.word(
        USE
    ) == instruction.type.declaration.word(USE):
        message = f"{context.opcode(instruction)} must go between an accumulator and an A or B matrix"
        context.error(instruction, "cooperative-shape", message)
    elif not context.has(Capability.CooperativeMatrixConversionsEXT):
        _check_use(context, instruction, source, CooperativeMatrixUse.MatrixAccumulatorKHR)


def _transpose(context: Context, instruction: Instruction) -> None:
    source = context.module.operand_type(instruction, FIRST)
    if _check_components(context, instruction, source) and shapes.check_same_size(context, instruction, source, True):
        _check_use(context, instruction, source, CooperativeMatrixUse.MatrixAccumulatorKHR)
        _check_use(context, instruction, instruction.type, CooperativeMatrixUse.MatrixBKHR)


def _reduce(context: Context, instruction: Instruction) -> None:
    result, source, mode = instruction.type, context.module.operand_type(instruction, FIRST), instruction.word(SECOND)
    check_agreement(context, instruction, source, SCOPE, result, SCOPE)
    _check_use(context, instruction, source, CooperativeMatrixUse.MatrixAccumulatorKHR)
    _check_use(context, instruction, result, CooperativeMatrixUse.MatrixAccumulatorKHR)
    if mode == CooperativeMatrixReduce.CooperativeMatrixReduce2x2:
        for which in ROW_COUNT, COLUMN_COUNT:
            before, after = parameter(context, source, which), parameter(context, result, which)
            if after != UNKNOWN and differ(before, after * 2):
                message = "a 2x2 reduction must halve the matrix's rows and columns"
                context.error(instruction, "cooperative-shape", message)
    elif mode == CooperativeMatrixReduce.Row:
        check_agreement(context, instruction, source, ROW_COUNT, result, ROW_COUNT)
    elif mode == CooperativeMatrixReduce.Column:
        check_agreement(context, instruction, source, COLUMN_COUNT, result, COLUMN_COUNT)
    elif mode != CooperativeMatrixReduce.Row | CooperativeMatrixReduce.Column:
        bad_value(context, instruction, SECOND, "be Row, Column, both, or 2x2 alone", mode)
    combine = callback_type(context, instruction, THIRD)
    if combine is not NO_TYPE and (combine.element is not result.element or combine.members != [result.element] * 2):
        bad_callback(context, instruction, THIRD, f"take two of {context.describe(result.element)} and return one")


def callback_type(context: Context, instruction: Instruction, position: int) -> Type:
    """The type of the function named in word `position`; NO_TYPE once reported."""
    function = context.module.operand(instruction, position)
    if function.opcode != op.Function:
        bad_operand(context, instruction, position, "be a function")
        return NO_TYPE
    type = context.module.type(function.word(SECOND))
    return type if type.form == forms.FUNCTION else NO_TYPE


def bad_callback(context: Context, instruction: Instruction, position: int, duty: str) -> None:
    name = context.name(instruction.word(position))
    message = f"the function {name}, which {context.opcode(instruction)} calls, must {duty}"
    context.error(instruction, "operand-type", message, word=position)


def _per_element(context: Context, instruction: Instruction) -> None:
    function, matrix = callback_type(context, instruction, SECOND), instruction.type
    if function is NO_TYPE:
        return
    extra = instruction.size - THIRD
    if function.element is not matrix.element:
        bad_callback(context, instruction, SECOND, f"return {context.describe(matrix.element)}")
    elif not (INT32.admits(function.member(0)) and INT32.admits(function.member(1))):
        bad_callback(context, instruction, SECOND, "first take a row and a column, as 32-bit integers")
    elif function.member(2) is not matrix.element:
        bad_callback(context, instruction, SECOND, f"take {context.describe(matrix.element)} as its third parameter")
    elif function.count != 3 + extra:
        bad_count(context, instruction, "operands to pass on to its function", function.count - 3, extra)
    else:
        for index in range(extra):
            taken = function.member(3 + index)
            if not context.module.operand_type(instruction, THIRD + index).form & forms.COOPERATIVE:
                require_type(context, instruction, THIRD + index, taken)
            elif require_type(context, instruction, THIRD + index, matrix) and taken is not matrix.element:
                bad_callback(context, instruction, SECOND, f"take each matrix as {context.describe(matrix.element)}")


ROWS: Final[list[Row]] = [
    typed(
        [op.TypeCooperativeMatrixKHR, op.TypeCooperativeMatrixNV], None, None, CONSTANT_INT, repeats=True, then=_type
    ),
    typed([op.CooperativeMatrixLengthKHR, op.CooperativeMatrixLengthNV], UINT32, then=_length),
    typed([op.CooperativeMatrixMulAddKHR], KHR_MATRIX, KHR_MATRIX, KHR_MATRIX, KHR_MATRIX, then=_multiply_add),
    typed([op.CooperativeMatrixMulAddNV], NV_MATRIX, NV_MATRIX, NV_MATRIX, NV_MATRIX, then=_multiply_add),
    typed([op.CooperativeMatrixConvertUseEXT], KHR_MATRIX, KHR_MATRIX, then=_convert_use),
    typed([op.CooperativeMatrixTransposeNV], KHR_MATRIX, KHR_MATRIX, then=_transpose),
    typed([op.CooperativeMatrixReduceEXT], KHR_MATRIX, _KIN_MATRIX, then=_reduce),
    typed([op.CooperativeMatrixPerElementOpEXT], KHR_MATRIX, SAME, then=_per_element),
    typed([op.CooperativeMatrixGetCoordinateEXT], Expect(forms.INT_VECTOR, 32, 2), KHR_MATRIX, INT32),
]

"""Types that can be stored and converted but not computed on: storage-only 8 and 16 bits, and encoded floats."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import FPEncoding
from shadewright.spirv import forms, opcodes
from shadewright.spirv.instruction import NO_TYPE, Instruction, Type
from shadewright.spirv.number_needs import ARITHMETIC
from shadewright.spirv.operands import id_positions, operand_contents
from shadewright.validate.context import Context
from shadewright.validate.memory.pointers import storage_only_sizes
from shadewright.validate.values.arithmetic import FLOAT_TESTS
from shadewright.validate.values.conversions import is_microscaling
from shadewright.validate.values.misfits import FIRST, SECOND

_MAY_USE_STORAGE_ONLY: Final = frozenset(
    [op.Decorate, op.DecorateId, op.CopyObject, op.Store, op.FConvert, op.UConvert, op.SConvert]
)
_CANNOT_MAKE_STORAGE_ONLY: Final = frozenset([
    op.Undef, op.PoisonKHR, op.CompositeConstruct, op.CompositeConstructReplicateEXT, op.CompositeExtract,
    op.CompositeInsert, op.VectorExtractDynamic, op.VectorInsertDynamic, op.VectorShuffle, op.Transpose,
    op.CopyLogical, op.ConvertFToU, op.ConvertFToS, op.ConvertSToF, op.ConvertUToF, op.Bitcast,
])  # fmt: skip

_RESULT_TYPE: Final = 1
# The instructions that take only IEEE 754 floats, and the word that shows which float they were given.
_IEEE_ONLY: Final = {
    **dict.fromkeys([
        op.ExtInst, op.FAdd, op.FSub, op.FMul, op.FDiv, op.FRem, op.FMod, op.FNegate, op.FmaKHR, op.Dot,
        op.VectorTimesScalar, op.MatrixTimesScalar, op.VectorTimesMatrix, op.MatrixTimesVector, op.MatrixTimesMatrix,
        op.OuterProduct, op.DPdx, op.DPdy, op.Fwidth, op.DPdxFine, op.DPdyFine, op.FwidthFine, op.DPdxCoarse,
        op.DPdyCoarse, op.FwidthCoarse, op.AtomicFAddEXT, op.AtomicFMinEXT, op.AtomicFMaxEXT, op.AtomicLoad,
        op.AtomicExchange, op.GroupNonUniformRotateKHR, op.GroupNonUniformBroadcast, op.GroupNonUniformBroadcastFirst,
        op.GroupNonUniformShuffle, op.GroupNonUniformShuffleXor, op.GroupNonUniformShuffleUp,
        op.GroupNonUniformShuffleDown, op.GroupNonUniformQuadBroadcast, op.GroupNonUniformQuadSwap,
        op.GroupNonUniformFAdd, op.GroupNonUniformFMul, op.GroupNonUniformFMin,
    ], _RESULT_TYPE),
    **dict.fromkeys(FLOAT_TESTS, FIRST),
    op.GroupNonUniformAllEqual: SECOND,
}  # fmt: skip


def check_uses(context: Context) -> None:
    declared = limited = 0
    for type in context.module.declared_types:
        if type.form & forms.NUMBER and type.width != 32:
            declared |= type.contains
            limited |= storage_only_sizes(context, type)
    if not limited and not declared & forms.HAS_ENCODED_FLOAT:
        return
    for instruction in context.module.instructions:
        if limited and not instruction.broken:
            _check_storage_only(context, instruction, limited)
        if declared & forms.HAS_ENCODED_FLOAT and instruction.opcode in _IEEE_ONLY and not instruction.broken:
            _check_encoding(context, instruction)


def _check_storage_only(context: Context, instruction: Instruction, limited: int) -> None:
    opcode = instruction.opcode
    if instruction.type.contains & limited:
        if opcode in _CANNOT_MAKE_STORAGE_ONLY or opcodes.is_a(opcode, opcodes.CONSTANT):
            _report_storage_only(context, instruction, _RESULT_TYPE, instruction.type, limited)
            return
    if operand_contents(context.module, instruction) & limited and opcode not in _MAY_USE_STORAGE_ONLY:
        for position in id_positions(context.module, instruction):
            type = context.module.operand_type(instruction, position)
            if type.contains & limited:
                _report_storage_only(context, instruction, position, type, limited)
                return


def _report_storage_only(context: Context, instruction: Instruction, position: int, type: Type, limited: int) -> None:
    needed = [context.enumerant("Capability", each) for bit, each in ARITHMETIC if bit & limited & type.contains]
    verb = "make" if position == _RESULT_TYPE and instruction.type is not NO_TYPE else "use"
    message = (
        f"{context.opcode(instruction)} cannot {verb} "
        f"{context.describe(type)}, which without the {needed[0]} capability is only loaded, stored and converted"
    )
    advice = f"convert it to 32 bits first, or declare `OpCapability {needed[0]}`"
    context.error(instruction, "limited-type", message, word=position, help=advice)


def _check_encoding(context: Context, instruction: Instruction) -> None:
    position = _IEEE_ONLY[instruction.opcode]
    type = instruction.type if position == _RESULT_TYPE else context.module.operand_type(instruction, position)
    if type.encoding < 0 or (instruction.opcode == op.Dot and type.encoding == FPEncoding.BFloat16KHR):
        return
    if instruction.opcode == op.ExtInst and is_microscaling(type):
        return
    message = f"{context.opcode(instruction)} cannot compute on {context.describe(forms.component_of(type))}"
    context.error(instruction, "limited-type", message, word=position, help="convert it to an IEEE 754 float first")

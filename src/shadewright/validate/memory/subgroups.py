"""The OpGroupNonUniform instructions. Word 3 is their execution scope."""

from __future__ import annotations

from typing import Final

from shadewright.base.target import SPIRV_1_5
from shadewright.grammar import op
from shadewright.grammar.enums import GroupOperation
from shadewright.spirv import forms, opcodes
from shadewright.spirv.instruction import Instruction
from shadewright.validate.context import Context
from shadewright.validate.memory.scopes import check_execution_scope
from shadewright.validate.rows import Row, ruled, typed
from shadewright.validate.signatures import BOOL, BOOLS, FLOATS, INTS, SAME, Expect, check_operand

_OPERATION: Final = 4
_LANE: Final = 5
_CLUSTER: Final = 6

_PLAIN: Final = Expect(forms.NUMBERS | forms.BOOLS)
_UINT: Final = Expect(forms.INT, unsigned=True)
_CONSTANT_UINT: Final = Expect(forms.INT, unsigned=True, constant=True)
_BALLOT: Final = Expect(forms.INT_VECTOR, count=4, unsigned=True)
_PARTITION: Final = Expect(forms.INT_VECTOR, count=4)


def _check_scope(context: Context, instruction: Instruction) -> None:
    check_execution_scope(context, instruction, 3)


def _check_fixed_lane(context: Context, instruction: Instruction) -> None:
    lane = context.module.operand(instruction, _LANE)
    always = instruction.opcode == op.GroupNonUniformQuadSwap
    if (always or context.version < SPIRV_1_5) and not opcodes.is_a(lane.opcode, opcodes.CONSTANT):
        message = (
            f"{context.operand_name(instruction, _LANE)} must be a constant{'' if always else ' before SPIR-V 1.5'}"
        )
        context.error(instruction, "not-constant", message, word=_LANE)


def _check_bit_count(context: Context, instruction: Instruction) -> None:
    if context.vulkan and instruction.word(_OPERATION) > GroupOperation.ExclusiveScan:
        _refuse_operation(
            context, instruction, "but Vulkan counts only by Reduce, InclusiveScan or ExclusiveScan", 4685
        )


def _check_reduction(context: Context, instruction: Instruction) -> None:
    operation = instruction.word(_OPERATION)
    partitioned = operation >= GroupOperation.PartitionedReduceEXT
    if instruction.size > _CLUSTER:
        check_operand(context, instruction, _CLUSTER, _PARTITION if partitioned else _CONSTANT_UINT)
    elif partitioned or operation == GroupOperation.ClusteredReduce:
        _refuse_operation(context, instruction, f"which needs a {'ballot' if partitioned else 'cluster size'}")


def _refuse_operation(context: Context, instruction: Instruction, why: str, vuid: int = 0) -> None:
    operation = context.enumerant("GroupOperation", instruction.word(_OPERATION))
    message = f"{context.opcode(instruction)} has the operation {operation}, {why}"
    context.error(instruction, "group-operation", message, vuid, _OPERATION)


def _check_rotation(context: Context, instruction: Instruction) -> None:
    size = context.module.integer(instruction.word(_CLUSTER))
    if size is not None and size.bit_count() != 1:
        context.error(instruction, "group-operation", f"the cluster size {size} is not a power of two", word=_CLUSTER)


_REDUCTIONS: Final = [
    (INTS, [op.GroupNonUniformIAdd, op.GroupNonUniformIMul, op.GroupNonUniformSMin, op.GroupNonUniformSMax]),
    (INTS, [op.GroupNonUniformBitwiseAnd, op.GroupNonUniformBitwiseOr, op.GroupNonUniformBitwiseXor]),
    (Expect(forms.INTS, unsigned=True), [op.GroupNonUniformUMin, op.GroupNonUniformUMax]),
    (FLOATS, [op.GroupNonUniformFAdd, op.GroupNonUniformFMul, op.GroupNonUniformFMin, op.GroupNonUniformFMax]),
    (BOOLS, [op.GroupNonUniformLogicalAnd, op.GroupNonUniformLogicalOr, op.GroupNonUniformLogicalXor]),
]
_FROM_FIXED_LANE: Final = [op.GroupNonUniformBroadcast, op.GroupNonUniformQuadBroadcast, op.GroupNonUniformQuadSwap]
_SHUFFLES: Final = list(range(op.GroupNonUniformShuffle, op.GroupNonUniformShuffleDown + 1))

ROWS: Final[list[Row]] = [
    ruled([*range(op.GroupNonUniformElect, op.GroupNonUniformQuadSwap + 1), op.GroupNonUniformRotateKHR], _check_scope),
    typed([op.GroupNonUniformElect], BOOL),
    typed([op.GroupNonUniformAll, op.GroupNonUniformAny], BOOL, None, BOOL),
    typed([op.GroupNonUniformAllEqual], BOOL, None, _PLAIN),
    typed([op.GroupNonUniformBroadcastFirst], _PLAIN, None, SAME),
    typed(_FROM_FIXED_LANE, _PLAIN, None, SAME, _UINT, then=_check_fixed_lane),
    typed(_SHUFFLES, _PLAIN, None, SAME, _UINT),
    typed([op.GroupNonUniformRotateKHR], _PLAIN, None, SAME, _UINT, _CONSTANT_UINT, then=_check_rotation),
    typed([op.GroupNonUniformBallot], _BALLOT, None, BOOL),
    typed([op.GroupNonUniformInverseBallot], BOOL, None, _BALLOT),
    typed([op.GroupNonUniformBallotBitExtract], BOOL, None, _BALLOT, _UINT),
    typed([op.GroupNonUniformBallotBitCount], _UINT, None, None, _BALLOT, then=_check_bit_count),
    typed([op.GroupNonUniformBallotFindLSB, op.GroupNonUniformBallotFindMSB], _UINT, None, _BALLOT),
    *[typed(reductions, result, None, None, SAME, then=_check_reduction) for result, reductions in _REDUCTIONS],
]

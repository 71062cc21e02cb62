"""ARB ballots and votes as the subgroup operations of Vulkan 1.1. Their built-ins are the same in both."""
# interpreted

from __future__ import annotations

from shadewright.base.target import SPIRV_1_3
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, Scope
from shadewright.repair.declarations import redeclare
from shadewright.repair.edit import Edit
from shadewright.repair.goal import Goal
from shadewright.repair.steps import refused_subgroups
from shadewright.spirv import opcodes
from shadewright.spirv.instruction import Instruction

_BALLOTS = {
    op.SubgroupBallotKHR: op.GroupNonUniformBallot,
    op.SubgroupFirstInvocationKHR: op.GroupNonUniformBroadcastFirst,
    op.SubgroupReadInvocationKHR: op.GroupNonUniformBroadcast,
}
_VOTES = {
    op.SubgroupAllKHR: op.GroupNonUniformAll,
    op.SubgroupAnyKHR: op.GroupNonUniformAny,
    op.SubgroupAllEqualKHR: op.GroupNonUniformAllEqual,
}
_FAMILIES = {Capability.SubgroupBallotKHR: ("ballots", _BALLOTS), Capability.SubgroupVoteKHR: ("votes", _VOTES)}
_LANE = 4


def use_core_subgroups(edit: Edit, goal: Goal) -> None:
    for capability, extension in refused_subgroups(edit.module, goal):
        module, (noun, counterparts) = edit.module, _FAMILIES[capability]
        for instruction in module.instructions:
            if instruction.opcode in counterparts:
                _replace(edit, instruction, counterparts[instruction.opcode])
        edit.changes.append(f"replaced ARB {noun} with core subgroup operations")
        if module.version < SPIRV_1_3:
            edit.version = SPIRV_1_3
            edit.changes.append("raised the SPIR-V version to 1.3, which has them")
        redeclare(edit, [capability], [extension])
        edit.commit()


def _replace(edit: Edit, instruction: Instruction, opcode: int) -> None:
    operands = instruction.words(1)
    if opcode == op.GroupNonUniformBroadcast:
        lane = edit.module.operand(instruction, _LANE)
        # A broadcast's lane must be a constant, and both take only an unsigned one.
        if not opcodes.is_a(lane.opcode, opcodes.CONSTANT):
            opcode = op.GroupNonUniformShuffle
        if lane.type.signed and lane.opcode == op.Constant:
            operands[-1] = edit.uint(lane.word(3))
        elif lane.type.signed:
            opcode, operands[-1] = op.GroupNonUniformShuffle, edit.new_id()
            edit.insert(instruction.index, op.Bitcast, [edit.uint_type(), operands[-1], lane.id])
    edit.replace(instruction, opcode, [*operands[:2], edit.uint(Scope.Subgroup), *operands[2:]])

"""Every id in use is defined, early enough, and is the sort of thing that its place needs."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.grammar import op
from shadewright.grammar.extended import Debug
from shadewright.spirv import opcodes
from shadewright.spirv.instruction import MISSING, NO_TYPE, Instruction
from shadewright.spirv.operands import id_positions
from shadewright.validate.context import Context

# These name things, and may name any that comes later.
_NAMING: Final = [
    op.Name, op.MemberName, op.EntryPoint, op.ConditionalEntryPointINTEL, op.ExecutionMode, op.ExecutionModeId,
    op.Decorate, op.DecorateId, op.DecorateString, op.MemberDecorate, op.MemberDecorateIdEXT, op.MemberDecorateString,
    op.GroupDecorate, op.GroupMemberDecorate, op.TypeForwardPointer, op.GraphEntryPointARM,
    op.ConditionalCapabilityINTEL, op.ConditionalExtensionINTEL,
]  # fmt: skip
# Their own rules say which operands are labels.
_TAKING_LABELS: Final = [op.Branch, op.BranchConditional, op.Switch, op.SelectionMerge, op.LoopMerge, op.Phi]
# Their own rules say which operands are types, strings or other things that are not values.
_TAKING_ANYTHING: Final = [
    op.Line, op.Source, op.ExtInst, op.ExtInstWithForwardRefsKHR, op.TypeStructContinuedINTEL, op.AsmINTEL,
    op.AliasDomainDeclINTEL, op.AliasScopeDeclINTEL, op.AliasScopeListDeclINTEL, op.IsNodePayloadValidAMDX,
]  # fmt: skip
_TAKING_FUNCTIONS: Final = [
    *range(op.EnqueueKernel, op.GetKernelPreferredWorkGroupSizeMultiple + 1), op.GetKernelLocalSizeForSubgroupCount,
    op.GetKernelMaxNumSubgroups, op.CooperativeMatrixReduceEXT, op.CooperativeMatrixPerElementOpEXT,
    op.CooperativeMatrixLoadTensorNV, op.ConstantFunctionPointerINTEL, op.TaskSequenceCreateALTERA,
]  # fmt: skip
# The word in which an instruction takes a type.
_TYPE_WORDS: Final = {
    op.Function: 4, op.CooperativeMatrixLengthKHR: 3, op.CooperativeMatrixLengthNV: 3, op.UntypedVariableKHR: 4,
    op.UntypedAccessChainKHR: 3, op.UntypedInBoundsAccessChainKHR: 3, op.UntypedPtrAccessChainKHR: 3,
    op.UntypedInBoundsPtrAccessChainKHR: 3, op.UntypedArrayLengthKHR: 3, op.UntypedImageTexelPointerEXT: 3,
    op.UntypedVariableLengthArrayINTEL: 3, op.ConstantSizeOfEXT: 3, op.AbortKHR: 1, op.SizeOf: 3,
}  # fmt: skip

_NAMES: Final = 1
_LABELS: Final = 2
_ANYTHING: Final = 3
# Where the members and the function of a debug type or DebugFunction start, in the older debug sets.
_FIRST_LATE_DEBUG_WORD: Final = 13


_MANNER: Final = opcodes.table(
    dict.fromkeys(opcodes.members(opcodes.TYPE) + _TAKING_ANYTHING, _ANYTHING)
    | dict.fromkeys(_NAMING, _NAMES)
    | dict.fromkeys(_TAKING_LABELS, _LABELS),
    0,
)


def check_ids(context: Context) -> None:
    """Marks as broken what uses a bad id, and what uses something broken."""
    module = context.module
    # Only a fault can make an operand broken after the reader has passed it as settled.
    faulty = bool(module.faults)
    for instruction in module.instructions:
        mask: i64 = instruction.distant_ids
        if instruction.broken or not (mask or faulty):
            continue
        sound = True
        if mask < 0 or faulty:
            spec = module.grammar.core.instruction(instruction.opcode)
            sound = spec is None or not spec.has_type or _check_result_type(context, instruction)
            for word in id_positions(module, instruction):
                sound = _check_use(context, instruction, word) and sound
        else:
            # Only the result type can need a second look without being an id in use.
            if mask & ~instruction.id_mask:
                sound, mask = _check_result_type(context, instruction), mask & instruction.id_mask
            position: i64 = 1
            while mask >> position:
                if mask >> position & 1 and not _check_use(context, instruction, position):
                    sound = False
                position += 1
        if not sound:
            instruction.broken = faulty = True


def _check_result_type(context: Context, instruction: Instruction) -> bool:
    declaration = context.module.operand(instruction, 1)
    if declaration is MISSING or declaration.index >= instruction.index:
        return _report_undefined(context, instruction, 1, declaration)
    if instruction.type is NO_TYPE and not declaration.broken:
        message = f"the result type of {context.opcode(instruction)}, {context.name(declaration.id)}, is not a type"
        context.error(instruction, "result-type", message, word=1)
        return False
    return not declaration.broken


def _check_use(context: Context, instruction: Instruction, position: i64) -> bool:
    used = context.module.operand(instruction, position)
    manner = _MANNER[instruction.opcode] if instruction.opcode < len(_MANNER) else i64(_ANYTHING)
    if used is MISSING or (
        used.index >= instruction.index and not _may_be_late(context, instruction, position, used, manner)
    ):
        return _report_undefined(context, instruction, position, used)
    if used.broken:
        # Its own fault is reported. A value whose type is sound can still be reasoned about.
        return used.type is not NO_TYPE and not used.type.declaration.broken and used.function != 0
    if used.opcode == op.Function:
        if manner == _NAMES or _takes_function(context, instruction, position):
            return True
    elif used.type is not NO_TYPE or manner or _takes_non_value(context, instruction, position, used):
        return True
    what = "a type" if opcodes.is_a(used.opcode, opcodes.TYPE) else f"an {context.opcode(used)}"
    message = f"{context.operand_name(instruction, position)} must be a value, but {context.name(used.id)} is {what}"
    context.error(instruction, "operand-type", message, word=position)
    return False


def _may_be_late(context: Context, instruction: Instruction, position: i64, used: Instruction, manner: i64) -> bool:
    opcode = instruction.opcode
    if manner == _NAMES:
        return position > 1 or opcode not in (op.GroupDecorate, op.GroupMemberDecorate)
    if manner == _LABELS:
        return position > 1 or opcode not in (op.BranchConditional, op.Switch)
    if opcodes.is_a(opcode, opcodes.EXTENDED):
        return position > 3 and _extended_may_be_late(context, instruction, position)
    if opcodes.is_a(opcode, opcodes.TYPE):
        return _is_forward_pointer(context, used.id, instruction)
    return used.opcode == op.Function and (opcode != op.FunctionCall or position == 3) and used is not instruction


def _extended_may_be_late(context: Context, instruction: Instruction, position: int) -> bool:
    set_id = instruction.word(3)
    if instruction.opcode == op.ExtInstWithForwardRefsKHR:
        return True
    if set_id not in context.module.debug_sets or set_id in context.module.non_semantic_sets:
        return False
    return instruction.word(4) in (Debug.TypeComposite, Debug.Function) and position >= _FIRST_LATE_DEBUG_WORD


def _is_forward_pointer(context: Context, id: int, user: Instruction) -> bool:
    return 0 <= context.module.type(id).announced < user.index


def _takes_function(context: Context, instruction: Instruction, position: int) -> bool:
    if instruction.opcode == op.FunctionCall:
        return position == 3
    if opcodes.is_a(instruction.opcode, opcodes.EXTENDED):
        return (
            instruction.word(3) in context.module.debug_sets or instruction.word(3) in context.module.non_semantic_sets
        )
    return instruction.opcode in _TAKING_FUNCTIONS


def _takes_non_value(context: Context, instruction: Instruction, position: int, used: Instruction) -> bool:
    if used.opcode in (op.AliasScopeListDeclINTEL, op.ConstantStringAMDX, op.SpecConstantStringAMDX):
        return True
    if instruction.opcode == op.SpecConstantOp:
        return _TYPE_WORDS.get(instruction.word(3), 0) == position - 1
    return _TYPE_WORDS.get(instruction.opcode, 0) == position and context.module.type(used.id) is not NO_TYPE


def _report_undefined(context: Context, instruction: Instruction, position: int, definition: Instruction) -> bool:
    id, operand = instruction.word(position), context.operand_name(instruction, position)
    if id == 0:
        context.error(instruction, "id-zero", f"{operand} is id 0, which stands for nothing", word=position)
    elif definition is MISSING:
        if context.is_first_mention(id):
            context.error(
                instruction, "undefined-id", f"{operand}, {context.name(id)}, is never defined", word=position
            )
    else:
        message = f"{operand}, {context.name(id)}, is used before it is defined"
        diagnostic = context.error(instruction, "undefined-id", message, word=position)
        diagnostic.note("it is defined here", instruction=definition.index)
        if instruction.opcode == op.ExtInst and instruction.word(3) in context.module.non_semantic_sets:
            diagnostic.help = "a forward reference needs OpExtInstWithForwardRefsKHR"
    return False

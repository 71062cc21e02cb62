"""The passes that every text back end starts with."""

from __future__ import annotations

from typing import Final

from shadewright.back.text.images import image_type
from shadewright.back.text.options import TextOptions
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.interface.types import MAX_MEMBERS
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Region, Type, Value
from shadewright.ir.opcode_maps import OpcodeSet
from shadewright.ir.program import Program
from shadewright.ir.rewrite import reachable_functions
from shadewright.ir.types import BOOL
from shadewright.passes.coordinates import convert_coordinates
from shadewright.passes.expand import Expander, Expansion
from shadewright.passes.logical_copies import expand_logical_copies
from shadewright.passes.results_to_variables import results_to_variables
from shadewright.spirv import forms

_OF_VENDORS: Final = OpcodeSet([
    op.ExtInst, op.TraceNV, op.TraceRayMotionNV, op.ExecuteCallableNV, op.SubgroupBallotKHR,
    op.SubgroupFirstInvocationKHR, op.SubgroupReadInvocationKHR, op.SubgroupAllKHR, op.SubgroupAnyKHR,
    op.SubgroupAllEqualKHR, *range(op.GroupIAddNonUniformAMD, op.GroupSMaxNonUniformAMD + 1),
])  # fmt: skip
_OPPOSITES: Final = {
    op.FUnordLessThan: op.FOrdGreaterThanEqual,
    op.FUnordGreaterThan: op.FOrdLessThanEqual,
    op.FUnordLessThanEqual: op.FOrdGreaterThan,
    op.FUnordGreaterThanEqual: op.FOrdLessThan,
}


def prepare(program: Program, options: TextOptions) -> OpcodeSet:
    """Afterwards no terminator passes values, and the opcodes in `_EXPANSIONS` and OpCopyLogical are gone.

    Gives the opcodes that are left, so that a back end can skip the passes that would find nothing.
    """
    drop_unreachable(program)
    _limit_members(program)
    convert_coordinates(program, options.flip_y, options.depth_range)
    opcodes = opcodes_in(program)
    if opcodes.overlaps(_OF_VENDORS):
        from shadewright.back.text.operand_types import check_operand_types

        check_operand_types(program)
    if opcodes.has(ops.RESULT):
        results_to_variables(program)
    if opcodes.has(op.CopyLogical):
        expand_logical_copies(program)
    if not opcodes.overlaps(_PREPARED):
        return opcodes
    _EXPANDER.run(program)
    return opcodes_in(program)


def drop_unreachable(program: Program) -> None:
    if len(program.functions) > 1:
        program.functions = reachable_functions([entry.function for entry in program.entry_points])


def _limit_members(program: Program) -> None:
    """A struct can be in another many times over, so a few lines can make a block that no layout pass could walk."""
    counts: dict[Type, int] = {}
    for variable in program.variables:
        if variable.type.storage in (StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PushConstant):
            if _member_count(variable.type.element.innermost(), counts) > MAX_MEMBERS:
                message = f"this block has more than {MAX_MEMBERS:,} members at all depths, too many to translate"
                raise program.refusal(variable.span, "limit", message)


def _member_count(struct: Type, counts: dict[Type, int]) -> int:
    count = len(struct.members)
    for member in struct.members:
        inner = member.type.innermost()
        if inner.form == forms.STRUCT:
            if inner not in counts:
                counts[inner] = _member_count(inner, counts)
            count += counts[inner]
    return count


def opcodes_in(program: Program) -> OpcodeSet:
    """With ops.RESULT if a terminator passes values, and op.Undef if something stores an undefined one."""
    opcodes = OpcodeSet()
    for function in program.functions:
        _add_opcodes(function.body, opcodes)
    return opcodes


def _add_opcodes(region: Region, opcodes: OpcodeSet) -> None:
    for value in region.code:
        opcodes.add(value.opcode)
        if value.opcode == op.Store and value.operands[1].opcode == op.Undef:
            opcodes.add(op.Undef)
        for inner in value.regions:
            if value.results or inner.parameters:
                opcodes.add(ops.RESULT)
            _add_opcodes(inner, opcodes)


def _copy_memory(builder: Builder, copy: Value) -> Value | None:
    if copy.operands[0].type.storage in (StorageClass.Input, StorageClass.Uniform, StorageClass.PushConstant):
        raise builder.program.refusal(
            copy.span, "unsupported", "a copy into an input or a uniform cannot be translated"
        )
    return builder.store(copy.operands[0], builder.load(copy.operands[1]))


def _atomic(builder: Builder, atomic: Value) -> Value | None:
    """Nothing changes a uniform, so an ordinary load will do."""
    pointer = atomic.operands[0]
    if pointer.type.storage not in (StorageClass.Uniform, StorageClass.PushConstant):
        return None
    if atomic.opcode != op.AtomicLoad:
        message = "an atomic that writes to a uniform buffer cannot be translated"
        raise builder.program.refusal(atomic.span, "unsupported", message, "declare it as a storage buffer")
    return builder.load(pointer)


def _texel_pointer(builder: Builder, pointer: Value) -> Value | None:
    if pointer.operands[0].type.element.sampled == 1:
        message = "an atomic on a sampled image cannot be translated"
        raise builder.program.refusal(pointer.span, "unsupported", message, "declare it as a storage image")
    return None


def _level_query(builder: Builder, query: Value) -> Value | None:
    if image_type(query.operands[0].type).multisampled:
        message = "a query about the levels of a multisampled texture cannot be translated"
        raise builder.program.refusal(query.span, "unsupported", message)
    return None


def _store(_builder: Builder, store: Value) -> Value | None:
    """What a variable already holds is as good as an undefined value."""
    is_idle = store.operands[1].opcode == op.Undef and store.operands[0].opcode == op.Variable
    return store.operands[1] if is_idle and not store.operands[0].is_global else None


def _copy_object(_builder: Builder, copy: Value) -> Value | None:
    """One that is decorated NonUniform says something."""
    return None if copy.decorations else copy.operands[0]


def _unordered(builder: Builder, value: Value) -> Value | None:
    return builder.emit(op.LogicalNot, value.type, [builder.emit(_OPPOSITES[value.opcode], value.type, value.operands)])


def _less_or_greater(builder: Builder, value: Value) -> Value | None:
    """`!=` is true for NaN, which these two disagree with."""
    sides = [builder.emit(each, value.type, value.operands.copy()) for each in (op.FOrdLessThan, op.FOrdGreaterThan)]
    differs = builder.emit(op.LogicalOr, value.type, sides)
    return differs if value.opcode == op.FOrdNotEqual else builder.emit(op.LogicalNot, value.type, [differs])


def _integer_division(builder: Builder, value: Value) -> Value | None:
    divisor = value.operands[1]
    parts = divisor.operands if divisor.opcode == op.ConstantComposite else [divisor]
    if any(part.opcode == op.Constant and not part.bits for part in parts):
        remedy = "the result is undefined, and some compilers refuse it; divide by something else"
        raise builder.program.refusal(value.span, "division-by-zero", "this divides an integer by zero", remedy)
    return None


def _replicate(builder: Builder, value: Value) -> Value | None:
    count = len(value.type.members) if value.type.form == forms.STRUCT else value.type.count or 1
    return builder.emit(op.CompositeConstruct, value.type, value.operands * count)


def _hint(builder: Builder, value: Value) -> Value | None:
    return value.operands[0] if value.opcode == op.ExpectKHR else builder.program.zero(BOOL)


_EXPANSIONS: Final[dict[int, Expansion]] = {
    op.Store: _store,
    op.CopyMemory: _copy_memory,
    op.CopyObject: _copy_object,
    op.FOrdNotEqual: _less_or_greater,
    op.FUnordEqual: _less_or_greater,
    op.CompositeConstructReplicateEXT: _replicate,
    op.ImageTexelPointer: _texel_pointer,
    op.ImageQueryLevels: _level_query,
    op.ImageQueryLod: _level_query,
    op.ExpectKHR: _hint,
    op.AssumeTrueKHR: _hint,
    **dict.fromkeys(range(op.AtomicLoad, op.AtomicXor + 1), _atomic),
    **dict.fromkeys([op.AtomicFAddEXT, op.AtomicFMinEXT, op.AtomicFMaxEXT], _atomic),
    **dict.fromkeys(_OPPOSITES, _unordered),
    **dict.fromkeys([op.UDiv, op.SDiv, op.UMod, op.SRem, op.SMod], _integer_division),
}
_EXPANDER: Final = Expander(_EXPANSIONS)
_PREPARED: Final = OpcodeSet({*_EXPANSIONS, op.Undef, op.CopyLogical, ops.RESULT} - {op.Store})

"""Variable pointers: logical pointers that are chosen at run time, and what they may point to.

Facts about pointers are pushed along a graph of where each one can flow, so that the work is linear even with loops
and recursion. A variable that holds pointers, and a function that returns them, each have a node for their contents.
"""

from __future__ import annotations

from typing import Final, final

from shadewright.grammar import op
from shadewright.grammar.enums import Capability
from shadewright.spirv import forms, opcodes
from shadewright.spirv.instruction import Instruction, Type
from shadewright.validate.context import Context
from shadewright.validate.memory.pointers import (
    base_of,
    has_element,
    held_type,
    is_block_array,
    is_logical,
    is_untyped_chain,
    root_of,
)

VARYING: Final = [
    op.Select, op.Phi, op.FunctionCall, op.PtrAccessChain, op.UntypedPtrAccessChainKHR, op.Load, op.ConstantNull,
]  # fmt: skip


@final
class _Flow:
    """Nodes are ids, negated for contents."""

    def __init__(self, context: Context, instructions: list[Instruction]) -> None:
        self.context = context
        self.module = context.module
        self.onward: dict[int, list[int]] = {}
        for instruction in instructions:
            self._add(instruction)

    def _link(self, source: int, target: int) -> None:
        self.onward.setdefault(source, []).append(target)

    def _carries(self, instruction: Instruction, position: int) -> bool:
        return self.module.operand_type(instruction, position).contains & forms.POINTER != 0

    def _contents(self, access: Instruction, position: int) -> int:
        return -root_of(self.context, self.module.operand(access, position)).id

    def _add(self, instruction: Instruction) -> None:
        opcode, id = instruction.opcode, instruction.id
        if opcode == op.Store and self._carries(instruction, 2):
            self._link(instruction.word(2), self._contents(instruction, 1))
        elif opcode == op.ReturnValue and self._carries(instruction, 1):
            self._link(instruction.word(1), -self.module.functions[instruction.function].declaration.id)
        elif opcode == op.FunctionCall:
            self._add_call(instruction)
        elif not instruction.type.contains & forms.POINTER:
            pass
        elif opcode == op.Load:
            self._link(self._contents(instruction, 3), id)
        elif opcode == op.Variable and instruction.size > 4:
            self._link(instruction.word(4), -id)
        elif opcode in (op.Select, op.Phi):
            for position in range(4, 6) if opcode == op.Select else range(3, instruction.size, 2):
                self._link(instruction.word(position), id)
        else:
            self._link(base_of(self.module, instruction).id, id)

    def _add_call(self, call: Instruction) -> None:
        callee = self.module.operand(call, 3)
        self._link(-callee.id, call.id)
        for index, parameter in enumerate(self.module.functions[callee.function].parameters[: call.size - 4]):
            if parameter.type.form & forms.POINTER:
                self._link(call.word(4 + index), parameter.id)
                self._link(self._contents(call, 4 + index), -parameter.id)

    def reach(self, sources: list[int], most: int = 1, indexing: bool = True) -> dict[int, list[int]]:
        """For each node that the sources flow to, up to `most` of the sources that do.

        Without `indexing`, the flow stops at access chains.
        """
        reached = {source: [source] for source in sources}
        pending = [(source, source) for source in sources]
        while pending:
            node, source = pending.pop()
            for target in self.onward.get(node, []):
                if not indexing and target > 0:
                    if opcodes.is_a(self.module.definition(target).opcode, opcodes.ACCESS_CHAIN):
                        continue
                known = reached.setdefault(target, [])
                if len(known) < most and source not in known:
                    known.append(source)
                    pending.append((target, source))
        return reached


def check_variable_pointers(context: Context) -> None:
    instructions = [instruction for instruction in context.module.instructions if not instruction.broken]
    pointers = [each for each in instructions if is_logical(context, each.type) and each.opcode != op.Function]
    chosen = [pointer for pointer in pointers if pointer.opcode in VARYING]
    if not chosen:
        return
    flow = _Flow(context, instructions)
    varying = flow.reach([pointer.id for pointer in chosen])
    in_matrix = flow.reach([pointer.id for pointer in pointers if _enters_matrix(context, pointer)])
    block_arrays = [pointer.id for pointer in pointers if is_block_array(held_type(context.module, pointer))]
    at_block_array = flow.reach(block_arrays, indexing=False)
    for instruction in instructions:
        if instruction.id in varying and instruction.type.form & forms.POINTER:
            if instruction.id in in_matrix:
                _refuse(context, instruction, instruction.id, "point into a matrix")
            elif instruction.id in at_block_array:
                _refuse(context, instruction, instruction.id, "point to an array of blocks")
            else:
                _check_pointee(context, instruction, instruction.id, instruction.type.element)
        _check_use(context, instruction, varying)
    if not context.has(Capability.VariablePointers):
        origins = flow.reach([each.id for each in pointers if opcodes.is_a(each.opcode, opcodes.VARIABLE)], 2)
        for pointer in chosen:
            if pointer.opcode in (op.Select, op.Phi) and len(origins.get(pointer.id, [])) > 1:
                names = " and ".join([context.name(origin) for origin in origins[pointer.id]])
                _refuse(context, pointer, pointer.id, f"choose between {names} without the capability VariablePointers")


def _enters_matrix(context: Context, chain: Instruction) -> bool:
    if not opcodes.is_a(chain.opcode, opcodes.ACCESS_CHAIN):
        return False
    module, untyped = context.module, is_untyped_chain(chain.opcode)
    type = module.type(chain.word(3)) if untyped else module.operand_type(chain, 3).element
    for position in range(4 + untyped + has_element(chain.opcode), chain.size):
        if type.form == forms.MATRIX:
            return True
        type = type.member(module.integer(chain.word(position)) or 0) if type.form == forms.STRUCT else type.element
    return untyped and type.form == forms.MATRIX


def _check_use(context: Context, user: Instruction, varying: dict[int, list[int]]) -> None:
    """An untyped pointer shows what it points to only where it is used."""
    module = context.module
    if user.opcode in (op.ArrayLength, op.UntypedArrayLengthKHR):
        if user.word(user.size - 2) in varying:
            _refuse(context, user, user.word(user.size - 2), "have its array measured")
        return
    if user.opcode == op.Load:
        pointer, viewed = module.operand(user, 3), user.type
    elif user.opcode == op.Store:
        pointer, viewed = module.operand(user, 1), module.operand_type(user, 2)
    else:
        return
    if pointer.type.form == forms.UNTYPED_POINTER and pointer.id in varying:
        _check_pointee(context, user, pointer.id, viewed)


def _check_pointee(context: Context, at: Instruction, pointer: int, pointee: Type) -> None:
    if is_block_array(pointee):
        _refuse(context, at, pointer, "point to an array of blocks")
    elif pointee.contains & forms.MATRIX:
        _refuse(context, at, pointer, f"point to {context.describe(pointee)}, which is or holds a matrix")


def _refuse(context: Context, at: Instruction, pointer: int, what: str) -> None:
    message = f"{context.name(pointer)} is a variable pointer, so it cannot {what}"
    context.error(at, "variable-pointer", message)

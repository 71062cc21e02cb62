"""Does without forward references in debug information, by reordering it and cutting real cycles."""
# interpreted

from __future__ import annotations

from shadewright.grammar import op
from shadewright.grammar.extended import Debug
from shadewright.repair.debug_faults import debug_number, nothing
from shadewright.repair.declarations import redeclare
from shadewright.repair.edit import Edit, counted
from shadewright.repair.goal import Goal
from shadewright.repair.steps import FORWARD_REFERENCES, MISORDERED, refuses_forward_references
from shadewright.spirv import opcodes
from shadewright.spirv.instruction import Instruction
from shadewright.spirv.module import Module
from shadewright.validate.extended.imports import FIRST_OPERAND, SET

# Words of a DebugTypeComposite.
_NAME = FIRST_OPERAND
_SIZE = FIRST_OPERAND + 7
_MEMBERS = FIRST_OPERAND + 9
# A continuation must stay behind its source; and a cycle that is entered at its pointer is cut inside its struct.
_FIRST = {Debug.Source: 0, Debug.SourceContinued: 0, Debug.TypePointer: 1}


def remove_forward_references(edit: Edit, goal: Goal) -> None:
    module = edit.module
    blamed = [module.instructions[each.instruction or 0] for each in goal.errors_of(MISORDERED)]
    if not refuses_forward_references(module, goal) and not any(_is_misordered(module, each) for each in blamed):
        return
    found = [each for each in module.instructions if is_non_semantic(module, each)]
    if not any(_is_misordered(module, each) for each in found):
        return
    end = module.functions[1].declaration.index if len(module.functions) > 1 else len(module.instructions)
    sorter = _Sorter(edit, [each for each in found if each.index < end], end)
    for root in sorted(sorter.pending, key=lambda each: (_FIRST.get(debug_number(module, each), 2), each.index)):
        sorter.place(root)
    edit.changes.append("reordered the debug information, so that it needs no forward references")
    for name in sorter.cut:
        edit.changes.append(f"described `{name}` as an opaque type where it leads back to itself")
    late = [each for each in found if each.index >= end and _is_misordered(module, each)]
    lost = [each for each in late if _looks_ahead(module, each)]
    for instruction in late:
        edit.replace(instruction, op.ExtInst, instruction.words(1))
    if lost:
        edit.remove_with_names(lost)
        edit.changes.append(f"removed {counted(len(lost), 'debug instruction')} that named later code")
    redeclare(edit, [], [FORWARD_REFERENCES])


def is_non_semantic(module: Module, instruction: Instruction) -> bool:
    return opcodes.is_a(instruction.opcode, opcodes.EXTENDED) and instruction.word(SET) in module.non_semantic_sets


def _looks_ahead(module: Module, instruction: Instruction) -> bool:
    return any(module.definition(id).index >= instruction.index for id in instruction.words(FIRST_OPERAND))


def _is_misordered(module: Module, instruction: Instruction) -> bool:
    if not is_non_semantic(module, instruction):
        return False
    return instruction.opcode == op.ExtInstWithForwardRefsKHR or _looks_ahead(module, instruction)


class _Sorter:
    """Moves instructions in front of the one at `end`, each after those that it names."""

    def __init__(self, edit: Edit, instructions: list[Instruction], end: int) -> None:
        self.edit = edit
        self.end = end
        self.pending = set(instructions)
        self.cut: dict[str, None] = {}
        self._stand_ins: dict[Instruction, int] = {}

    def place(self, root: Instruction) -> None:
        if root not in self.pending:
            return
        module = self.edit.module
        # Each instruction on the path, with the words that it has so far.
        path = {root: root.words()[:FIRST_OPERAND]}
        while path:
            instruction, words = next(reversed(path.items()))
            operand = module.operand(instruction, len(words))
            if len(words) >= instruction.size:
                self.pending.remove(path.popitem()[0])
                self.edit.remove(instruction)
                self.edit.insert(self.end, op.ExtInst, words[1:])
            elif operand in path:
                words.append(self._stand_in(operand, path))
            elif operand in self.pending:
                path[operand] = operand.words()[:FIRST_OPERAND]
            else:
                words.append(instruction.word(len(words)))

    def _stand_in(self, start: Instruction, path: dict[Instruction, list[int]]) -> int:
        """For a struct, one without members; for a pointer to a struct, a pointer to that."""
        if start not in self._stand_ins:
            edit, module, words = self.edit, self.edit.module, start.words()
            number, inner = debug_number(module, start), module.operand(start, FIRST_OPERAND)
            if number == Debug.TypeComposite and len(path[start]) >= _MEMBERS:
                name = inner.string(2)
                words = path[start][:_MEMBERS]
                words[_NAME], words[_SIZE] = edit.string(f"@{name}"), nothing(edit, start)
                self.cut[name] = None
            elif number == Debug.TypePointer and debug_number(module, inner) == Debug.TypeComposite and inner in path:
                words[FIRST_OPERAND] = self._stand_in(inner, path)
            else:
                return nothing(edit, start)
            self._stand_ins[start] = edit.new_id()
            edit.insert(self.end, op.ExtInst, [words[1], self._stand_ins[start], *words[SET:]])
        return self._stand_ins[start]

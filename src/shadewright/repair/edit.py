"""Changes to a module's instructions, which leave all other words as they are."""
# interpreted

from __future__ import annotations

import struct
from collections.abc import Sequence

from shadewright.back.spirv.section import text_words
from shadewright.grammar import op
from shadewright.spirv import forms, opcodes
from shadewright.spirv.instruction import Instruction
from shadewright.spirv.module import MAGIC, Module
from shadewright.spirv.operands import id_positions
from shadewright.spirv.reader import read_module

_DESCRIBING = (
    op.Name, op.MemberName, op.Decorate, op.DecorateId, op.DecorateString, op.MemberDecorate, op.MemberDecorateIdEXT,
    op.MemberDecorateString,
)  # fmt: skip
# What comes before the names, in order.
_OPENING = (
    op.Capability, op.Extension, op.ExtInstImport, op.MemoryModel, op.SamplerImageAddressingModeNV, op.EntryPoint,
    op.ExecutionMode, op.ExecutionModeId, op.String, op.SourceExtension, op.Source, op.SourceContinued,
)  # fmt: skip


class Edit:
    """`module` shows changes only after `commit`. `changes` tells the user of them."""

    def __init__(self, module: Module) -> None:
        self.changes: list[str] = []
        self.restart(module)

    def restart(self, module: Module) -> None:
        self.module = module
        self.version = module.version
        self._bound = module.bound
        self._replaced: dict[int, list[int]] = {}
        self._inserted: dict[int, list[int]] = {}
        self._declared: dict[tuple[int, ...], int] | None = None
        self._first_global = 0

    def commit(self) -> None:
        module = self.module
        if not self._replaced and not self._inserted and self.version == module.version:
            return
        pieces = [struct.pack("<5I", MAGIC, self.version, module.generator, self._bound, module.schema)]
        done = len(pieces[0])
        for index in sorted({*self._replaced, *self._inserted}):
            at_end = index == len(module.instructions)
            start = len(module.data) if at_end else module.instructions[index].start * 4
            words = self._inserted.get(index, []) + self._replaced.get(index, [])
            pieces += [module.data[done:start], struct.pack(f"<{len(words)}I", *words)]
            done = start + (module.instructions[index].size * 4 if index in self._replaced else 0)
        self.restart(read_module(b"".join([*pieces, module.data[done:]]), module.grammar))
        self.module.text_names = module.text_names

    def new_id(self) -> int:
        self._bound += 1
        return self._bound - 1

    def replace(self, instruction: Instruction, opcode: int, operands: Sequence[int]) -> None:
        self._replaced[instruction.index] = _words(opcode, operands)

    def set_word(self, instruction: Instruction, position: int, word: int) -> None:
        self._replaced.setdefault(instruction.index, instruction.words())[position] = word

    def remove(self, instruction: Instruction) -> None:
        self._replaced[instruction.index] = []

    def remove_with_names(self, instructions: Sequence[Instruction]) -> None:
        """And with their decorations."""
        ids = {each.id for each in instructions if each.id}
        described = [each for each in self.module.instructions if each.opcode in _DESCRIBING and each.word(1) in ids]
        for instruction in [*instructions, *described]:
            self.remove(instruction)

    def insert(self, before: int, opcode: int, operands: Sequence[int]) -> None:
        """In front of the instruction with that index, and after what was inserted there already."""
        self._inserted.setdefault(before, []).extend(_words(opcode, operands))

    def append(self, opcode: int, operands: Sequence[int]) -> None:
        """To its section, which is one of those before the names. Within one commit, append in the sections' order."""
        earlier = (
            _OPENING if opcode in (op.String, op.Source, op.SourceContinued) else _OPENING[: _OPENING.index(opcode) + 1]
        )
        instructions = self.module.instructions
        index = next((each.index for each in instructions if each.opcode not in earlier), len(instructions))
        self.insert(index, opcode, operands)

    def declare(self, opcode: int, type: int, operands: Sequence[int]) -> int:
        """The id of a global that needs only such globals. They all move to the top, where anything can use them."""
        if self._declared is None:
            self._declared = {}
            self._first_global = next(each.index for each in self.module.instructions if _is_declaration(each))
        head = [type] if type else []
        key = opcode, *head, *operands
        if key not in self._declared:
            # A scalar type may not be declared twice.
            same = [each.declaration for each in self.module.declared_types if not type and each.opcode == opcode]
            old = next((each for each in same if each.words(2) == list(operands)), None)
            if old is not None:
                self.remove(old)
            self._declared[key] = self.new_id() if old is None else old.id
            self.insert(self._first_global, opcode, [*head, self._declared[key], *operands])
        return self._declared[key]

    def uint_type(self) -> int:
        return self.declare(op.TypeInt, 0, [32, 0])

    def uint(self, number: int) -> int:
        return self.declare(op.Constant, self.uint_type(), [number])

    def string(self, text: str) -> int:
        id = self.new_id()
        self.append(op.String, [id, *text_words(text)])
        return id

    def sweep(self) -> int:
        """Commits, then removes the strings, types and constants that nothing uses, and says how many they were."""
        self.commit()
        module = self.module
        candidates = [each for each in module.instructions if _may_go(module, each)]
        used: set[int] = set()

        def use(instruction: Instruction) -> None:
            positions = id_positions(module, instruction)[instruction.opcode in _DESCRIBING :]
            used.update([instruction.type.id, *map(instruction.word, positions)])

        for instruction in set(module.instructions).difference(candidates):
            use(instruction)
        for instruction in reversed(candidates):
            if instruction.id in used:
                use(instruction)
        unused = [each for each in candidates if each.id not in used]
        self.remove_with_names(unused)
        self.commit()
        return len(unused)


def _words(opcode: int, operands: Sequence[int]) -> list[int]:
    return [len(operands) + 1 << 16 | opcode, *operands]


def _is_declaration(instruction: Instruction) -> bool:
    families = opcodes.TYPE | opcodes.EXTENDED
    return opcodes.is_a(instruction.opcode, families) or instruction.opcode in (op.TypeForwardPointer, op.Function)


def _may_go(module: Module, instruction: Instruction) -> bool:
    """A decorated constant, such as the workgroup size, acts without being used."""
    if instruction.function or not instruction.id:
        return False
    if opcodes.is_a(instruction.opcode, opcodes.TYPE):
        return module.type(instruction.id).form != forms.VOID
    return instruction.opcode == op.String or (
        opcodes.is_a(instruction.opcode, opcodes.CONSTANT) and not instruction.decorations
    )


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"

"""Divides an instruction's words into operands, as the grammar describes them."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from shadewright.base.diagnostics import ERROR, UNDECIDED, Diagnostic
from shadewright.grammar import op, specs
from shadewright.grammar.specs import OperandKind, OperandSpec, Spec
from shadewright.spirv import forms
from shadewright.spirv.instruction import MISSING, NO_TYPE, Instruction, Type
from shadewright.spirv.module import Module

UPDATE_HELP: Final = "upgrade Shadewright, or pass --grammar with a checkout of a newer KhronosGroup/SPIRV-Headers"
# Khronos hands out new tokens from here up; below it only these kinds still grow.
_FIRST_VENDOR_TOKEN: Final = 4096
_GROWING_KINDS: Final = ("Capability", "SourceLanguage")


@final
class Operand:
    """`size` words at `position`. `type` is set for a number whose width depends on one."""

    def __init__(self, name: str, kind: OperandKind, position: int, size: int, type: Type) -> None:
        self.name = name
        self.kind = kind
        self.position = position
        self.size = size
        self.type = type


@final
class Walker:
    """After `walk`, bit n of `id_mask` says that word n is an id in use; `fault` is set if the words do not fit."""

    def __init__(self, module: Module, recorded: list[Operand] | None) -> None:
        self.module = module
        self.recorded = recorded
        # A fault puts it past `_size`, which ends every loop.
        self.position: i64 = 0
        self._size: i64 = 0
        # Of the operand in hand, when recording.
        self._name = ""
        self.id_mask: i64 = 0
        self.fault: Diagnostic | None = None

    def walk(self, instruction: Instruction, spec: Spec) -> None:
        self.position = 1
        self.id_mask = 0
        self._size = instruction.size
        self.fault = None
        self._operands(instruction, spec.operands, self._skip_plain(spec))
        if self.position < self._size:
            extra = instruction.size - self.position
            self._fail(instruction, f"has {extra} word{'s' * (extra > 1)} more than its operands need")

    def _skip_plain(self, spec: Spec) -> i64:
        """Steps over the leading ids and integers at once, if it can. Gives the index of the next operand."""
        end = self.position + spec.plain_operands
        if self.recorded is not None or end > self._size or end > specs.MASKED_WORDS:
            return 0
        self.id_mask |= spec.plain_id_mask << self.position - 1
        self.position = end
        return spec.plain_operands

    def _operands(self, instruction: Instruction, operands: list[OperandSpec], first: i64) -> None:
        for index in range(first, len(operands)):
            operand = operands[index]
            if self.position >= self._size:
                if not operand.optional:
                    self._fail(instruction, f"ends before its {operand.name or operand.kind.name} operand")
                return
            while True:
                if self.recorded is not None:
                    self._name = operand.name
                self._operand(instruction, operand.kind)
                if not operand.repeats or self.position >= self._size:
                    break

    def _operand(self, instruction: Instruction, kind: OperandKind) -> None:
        category = kind.category
        position = self.position
        if category == specs.PAIR:
            self._pair(instruction, kind)
        elif category == specs.TYPED_NUMBER:
            self._number(instruction, kind, instruction.type, forms.NUMBER)
        elif category == specs.STRING:
            end: i64 = instruction.after_string(position)
            if end > self._size:
                self._fail(instruction, "has a string without its terminating zero")
            else:
                self._take(kind, end - position, NO_TYPE)
        else:
            self._take(kind, 1, NO_TYPE)
            if category == specs.ID:
                if position < specs.MASKED_WORDS:
                    self.id_mask |= 1 << position
            elif category == specs.VALUE_ENUM:
                self._enumerant(instruction, kind, instruction.word(position), position)
            elif category == specs.BIT_ENUM:
                self._mask(instruction, kind, position)
            elif category == specs.EXTENDED_OPCODE:
                self._extended(instruction)
            elif category == specs.SPEC_OPCODE:
                self._spec_constant_operation(instruction)

    def _take(self, kind: OperandKind, size: i64, type: Type) -> None:
        if self.recorded is not None:
            self.recorded.append(Operand(self._name, kind, self.position, size, type))
        self.position += size

    def _pair(self, instruction: Instruction, kind: OperandKind) -> None:
        if instruction.opcode == op.Switch:
            self._number(instruction, kind.parts[0].kind, self.module.operand_type(instruction, 1), forms.INT)
        else:
            self._operand(instruction, kind.parts[0].kind)
        self._operands(instruction, kind.parts, 1)

    def _number(self, instruction: Instruction, kind: OperandKind, type: Type, allowed: i64) -> None:
        size = i64(type.width) + 31 >> 5
        if not type.form & allowed or not size:
            wanted = "an integer scalar selector" if allowed == forms.INT else "an integer or float scalar type"
            self._fail(instruction, f"needs {wanted}, declared earlier, to give its literal a size")
        elif self.position + size > self._size:
            self._fail(instruction, f"ends inside a {type.width}-bit literal")
        else:
            self._take(kind, size, type)

    def _mask(self, instruction: Instruction, kind: OperandKind, position: i64) -> None:
        bits = instruction.word(position)
        while bits and self.position <= self._size:
            self._enumerant(instruction, kind, bits & -bits, position)
            bits &= bits - 1

    def _enumerant(self, instruction: Instruction, kind: OperandKind, value: int, position: i64) -> None:
        enumerant = kind.enumerant(value)
        if enumerant is None:
            mask = kind.category == specs.BIT_ENUM
            what = f"{kind.name} bit {value:#x}" if mask else f"{kind.name} {value}"
            may_be_new = mask or value >= _FIRST_VENDOR_TOKEN or kind.name in _GROWING_KINDS
            self._stop(unknown(what, instruction, position) if may_be_new else _no_such(what, instruction, position))
            return
        if enumerant.gated:
            self.module.note_gated_use(enumerant, instruction)
        if enumerant.operands:
            first = self._skip_plain(enumerant)
            if first < len(enumerant.operands):
                self._operands(instruction, enumerant.operands, first)

    def _extended(self, instruction: Instruction) -> None:
        module, set_id = self.module, instruction.word(3)
        extended = module.extended_sets.get(set_id)
        spec = None if extended is None else extended.instruction(instruction.word(4))
        if extended is not None and spec is not None:
            if spec.gated:
                module.note_gated_use(spec, instruction)
            self._operands(instruction, spec.operands, self._skip_plain(spec))
            # Later versions of a non-semantic set may add operands.
            if self.position < self._size and set_id not in module.non_semantic_sets:
                self._fail(instruction, "has more operands than it takes")
        elif module.definition(set_id).opcode != op.ExtInstImport:
            self._fail(instruction, f"takes its instruction set from id {set_id}, which is not an OpExtInstImport")
        elif extended is not None and set_id not in module.non_semantic_sets:
            self._stop(unknown(f"{extended.name} instruction {instruction.word(4)}", instruction, 4))

    def _spec_constant_operation(self, instruction: Instruction) -> None:
        spec = self.module.grammar.core.instruction(instruction.word(3))
        if spec is None or not spec.has_type or spec.value == op.SpecConstantOp:
            self._fail(instruction, f"cannot compute {self.module.grammar.opcode_name(instruction.word(3))}")
        else:
            self._operands(instruction, spec.operands, 2)

    def _fail(self, instruction: Instruction, problem: str) -> None:
        message = f"{self.module.opcode_name(instruction)} {problem}"
        self._stop(Diagnostic("malformed-instruction", message, instruction=instruction.index))

    def _stop(self, fault: Diagnostic) -> None:
        if self.fault is None:
            self.fault = fault
        self.position = self._size + 1


def unknown(what: str, instruction: Instruction, position: int) -> Diagnostic:
    message = f"{what} is newer than these tables, so the module cannot be judged"
    index = None if instruction is MISSING else instruction.index
    return Diagnostic("newer-than-tables", message, UNDECIDED, None, index, position, help=UPDATE_HELP)


def _no_such(what: str, instruction: Instruction, position: int) -> Diagnostic:
    return Diagnostic("malformed-instruction", f"there is no {what}", ERROR, None, instruction.index, position)


def operands_of(module: Module, instruction: Instruction) -> list[Operand]:
    """Every operand, the result type and result included; for a broken instruction, those before the fault."""
    recorded: list[Operand] = []
    spec = module.grammar.core.instruction(instruction.opcode)
    if spec is not None:
        Walker(module, recorded).walk(instruction, spec)
    return recorded


def operand_contents(module: Module, instruction: Instruction) -> i64:
    """The `contains` bits of the types of all its `id_positions`."""
    contents: i64 = 0
    if instruction.size > specs.MASKED_WORDS:
        for each in id_positions(module, instruction):
            contents |= module.operand_type(instruction, each).contains
        return contents
    for position in range(1, instruction.size):
        if instruction.id_mask >> position & 1:
            contents |= module.operand_type(instruction, position).contains
    return contents


def id_positions(module: Module, instruction: Instruction) -> list[int]:
    """The words that are ids in use, apart from the result type."""
    if instruction.size > specs.MASKED_WORDS:
        return [operand.position for operand in operands_of(module, instruction) if operand.kind.category == specs.ID]
    return [position for position in range(1, instruction.size) if instruction.id_mask >> position & 1]

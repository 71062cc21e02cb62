"""Turns words into text in spirv-dis's syntax, which assembles to the same words even if they are broken.

Whatever has no exact spelling is written as raw `!` words. So is a string that a terminal would obey, which makes the
text always safe to print.
"""

from __future__ import annotations

import re
from typing import Final, final

from librt.strings import StringWriter, read_u32_le
from librt.vecs import vec
from mypy_extensions import i32, i64, u32

from shadewright.base.diagnostics import ERROR, Diagnostic, Location
from shadewright.base.render import printable
from shadewright.base.target import spirv_version_name
from shadewright.grammar import op, specs
from shadewright.grammar.generator_tables import GENERATORS
from shadewright.grammar.specs import OperandKind, OperandSpec, Spec
from shadewright.spirv import forms
from shadewright.spirv.instruction import MISSING, NO_TYPE, Instruction, Type, word_at
from shadewright.spirv.literals import IEEE, spell_number
from shadewright.spirv.module import Module
from shadewright.spirv.names import Names
from shadewright.spirv.operands import Operand, Walker
from shadewright.spirv.scanner import BACKSLASH, NEWLINE, PERCENT, QUOTE, SPACE, ZERO

_OPCODE_COLUMN: Final = 15
_RESULT_PUNCTUATION: Final = 4
_INDENTS: Final = vec[str]([" " * width for width in range(_OPCODE_COLUMN + 1)])
# Controls other than tabs and line ends, the marks that reorder text, and bytes that were not UTF-8.
_UNSAFE: Final = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffd]|\r(?!\n)"
# spirv-as takes this extended instruction only by number.
_NUMBERED: Final = "DebugBreak"
_RAW_WORDS_PER_LINE: Final = 8
_LONGEST_REMARK: Final = 80


def disassemble(module: Module, raw_ids: bool = False) -> str:
    return _Printer(module, Names(module, raw_ids), True).whole()


def excerpt(module: Module, names: Names, instruction: Instruction, word: int = 0) -> Location:
    """One instruction, with the operand that holds `word` marked, or else all of it."""
    return _Printer(module, names, False).marked(instruction, word)


def generator_name(generator: int) -> str:
    """The vendor and tool in a header's generator word."""
    vendor, tool = GENERATORS.get(generator >> 16) or (f"Unknown({generator >> 16})", "")
    return f"{vendor} {tool}".rstrip()


@final
class _Printer:
    """A `listing` must assemble; an excerpt need only be read."""

    def __init__(self, module: Module, names: Names, listing: bool) -> None:
        self.module = module
        self.names = names
        self.listing = listing
        self.out = StringWriter()
        # The names of the ids that are low enough; empty for one that goes by its number.
        self.low_names = vec[str]([""] * (min(module.bound, len(module.data) // 4) if listing else 0))
        # An id that seems undefined may be defined by an instruction that could not be read.
        self.knows_all_ids = module.complete
        self.faults: dict[int, list[Diagnostic]] = {}
        # Comments for the current line, as an ordered set.
        self.remarks: dict[str, None] = {}
        # After one raw word an assembler takes only ids, strings and numbers.
        self.raw = False
        self.marked_word: i64 = -1
        self.mark_start: i64 = 0
        self.mark_end: i64 = 0

    def whole(self) -> str:
        module = self.module
        for fault in module.faults:
            self.faults.setdefault(-1 if fault.instruction is None else fault.instruction, []).append(fault)
        for id, name in self.names.given().items():
            if id < len(self.low_names):
                self.low_names[id] = name
        self.out.write("; SPIR-V\n")
        if module.unread:
            self._header()
        if module.faults:
            core = module.grammar.core
            self.knows_all_ids &= all(core.instruction(each.opcode) is not None for each in module.instructions)
        for instruction in module.instructions:
            if module.faults:
                self._remark_faults(instruction.index)
            spec = module.grammar.core.instruction(instruction.opcode)
            self.raw = False
            if spec is None or instruction.broken:
                self._walked(instruction)
            else:
                self._head(instruction, spec)
                self._rest(instruction, spec.operands, 0, 1)
            self._end_line()
        if module.unread:
            self._unread()
        for fault in self.faults.get(-1, []):
            self.out.write(f"; {fault.severity}: {printable(fault.message)}\n")
        return self.out.getvalue()

    def marked(self, instruction: Instruction, word: int) -> Location:
        self.marked_word = word
        self._walked(instruction)
        text = self.out.getvalue()
        return Location(None, None, None, text, self.mark_start, (self.mark_end or len(text)) - self.mark_start)

    def _header(self) -> None:
        module = self.module
        self.out.write(f"; Version: {spirv_version_name(module.version)}\n")
        self.out.write(f"; Generator: {generator_name(module.generator)}; {module.generator & 0xFFFF}\n")
        self.out.write(f"; Bound: {module.bound}\n; Schema: {module.schema}\n")

    def _unread(self) -> None:
        """Divided by their word counts for as long as those make sense."""
        data = self.module.data
        start, total = self.module.unread, len(data) // 4
        self._remark_faults(len(self.module.instructions))
        while start < total:
            first = word_at(data, start)
            end = min(start + (first >> 16 or total), total)
            self.out.write(f"{_INDENTS[_OPCODE_COLUMN]}OpUnknown({first & 0xFFFF}, {first >> 16})")
            for position in range(start + 1, end):
                if (position - start) % _RAW_WORDS_PER_LINE == 0:
                    self._end_line()
                    self.out.write(_INDENTS[_OPCODE_COLUMN])
                self.out.append(SPACE)
                self._raw_word(word_at(data, position))
            self._end_line()
            start = end

    def _remark(self, severity: str, message: str) -> None:
        self.remarks[f"{severity}: {printable(message)}"] = None

    def _remark_faults(self, index: int) -> None:
        for fault in self.faults.get(index, []):
            self._remark(fault.severity, fault.message)

    def _end_line(self) -> None:
        if self.remarks:
            self.out.write(" ; " + "; ".join(self.remarks))
            self.remarks.clear()
        self.out.append(NEWLINE)

    def _rest(self, instruction: Instruction, operands: list[OperandSpec], index: i64, position: i64) -> i64:
        """Prints operands that the reader found sound, without the cost of recording a walk. Returns where they end."""
        data, out, size = instruction.data, self.out, i64(instruction.size)
        for operand in operands[index:] if index else operands:
            while position < size:
                category: i64 = operand.kind.category
                if category == specs.RESULT:
                    position += 1
                    break
                word = i64(read_u32_le(data, (instruction.start + position) * 4))
                if category > specs.RESULT:
                    position = self._sound_literal(instruction, operand.kind, position, word)
                else:
                    out.append(SPACE)
                    _write_id(out, word, self._name(word))
                    if instruction.distant_ids >> (position & 63) & 1:
                        self._require(word)
                    position += 1
                if not operand.repeats:
                    break
        return position

    def _sound_literal(self, instruction: Instruction, kind: OperandKind, position: i64, word: i64) -> i64:
        """Prints an operand that is not an id, and those that it brings."""
        category: i64 = kind.category
        end = position + 1
        if category == specs.PAIR and instruction.opcode != op.Switch:
            return self._rest(instruction, kind.parts, 0, position)
        self.out.append(SPACE)
        if category == specs.INTEGER and not self.raw:
            _write_decimal(self.out, u32(word))
            return end
        type = NO_TYPE
        if category in (specs.PAIR, specs.TYPED_NUMBER):
            type = self.module.operand_type(instruction, 1) if category == specs.PAIR else instruction.type
            end = position + (i64(type.width) + 31 >> 5)
        elif category == specs.STRING:
            end = instruction.after_string(position)
        self._literal(instruction, kind, position, end, type)
        if end >= instruction.size:
            return end
        if category == specs.PAIR:
            return self._rest(instruction, kind.parts, 1, end)
        if category == specs.VALUE_ENUM:
            return self._brought(instruction, kind.enumerant(word), 0, end)
        if category == specs.SPEC_OPCODE:
            return self._brought(instruction, self.module.grammar.core.instruction(word), 2, end)
        if category == specs.EXTENDED_OPCODE:
            return self._brought(instruction, self._extended(instruction), 0, end)
        while category == specs.BIT_ENUM and word:
            end = self._brought(instruction, kind.enumerant(word & -word), 0, end)
            word &= word - 1
        return end

    def _brought(self, instruction: Instruction, spec: Spec | None, first: i64, position: i64) -> i64:
        return position if spec is None else self._rest(instruction, spec.operands, first, position)

    def _walked(self, instruction: Instruction) -> None:
        """Prints any instruction, however broken, and marks `marked_word`."""
        spec = self.module.grammar.core.instruction(instruction.opcode)
        operands: list[Operand] = []
        walker = Walker(self.module, operands)
        if spec is not None:
            walker.walk(instruction, spec)
        fault = walker.fault
        if instruction.broken and not self.remarks:
            # The reader lists only its first faults.
            self._remark(ERROR, "this instruction cannot be read" if fault is None else fault.message)
        if spec is not None and (fault is None or fault.word or not self.listing):
            self._head(instruction, spec)
        else:
            self.out.write(_INDENTS[_OPCODE_COLUMN] if self.listing else "")
            self.out.write(f"OpUnknown({instruction.opcode}, {instruction.size})")
            self.raw = True
        self._recorded(instruction, operands, self.raw, fault.word if fault is not None else 0)

    def _head(self, instruction: Instruction, spec: Spec) -> None:
        out = self.out
        position: i64 = 2 if spec.has_type else 1
        if spec.has_result and position < instruction.size:
            id = i64(read_u32_le(instruction.data, (instruction.start + position) * 4))
            name = self._name(id)
            indent: i64 = _OPCODE_COLUMN - _RESULT_PUNCTUATION - (i64(len(name)) or _digits(id))
            if self.listing and indent > 0:
                out.write(_INDENTS[indent])
            _write_id(out, id, name)
            if position == self.marked_word:
                self.mark_end = len(out)
            out.append(SPACE)
            out.append(ord("="))
            out.append(SPACE)
        elif self.listing:
            out.write(_INDENTS[_OPCODE_COLUMN])
        out.write(spec.name)

    def _recorded(self, instruction: Instruction, operands: list[Operand], with_result: bool, faulty_word: i64) -> None:
        position: i64 = 1
        for operand in operands:
            if faulty_word and operand.position >= faulty_word:
                break
            position = operand.position + operand.size
            if with_result or operand.kind.category != specs.RESULT:
                self.out.append(SPACE)
                start = len(self.out)
                self._operand(instruction, operand)
                self._mark(start, operand.position, position)
        while position < instruction.size:
            self.out.append(SPACE)
            start = len(self.out)
            self._raw_word(instruction.word(position))
            self._mark(start, position, position + 1)
            position += 1

    def _mark(self, start: i64, first_word: i64, end_word: i64) -> None:
        if first_word <= self.marked_word < end_word:
            self.mark_start, self.mark_end = start, len(self.out)

    def _operand(self, instruction: Instruction, operand: Operand) -> None:
        if operand.kind.category <= specs.RESULT:
            id = instruction.word(operand.position)
            _write_id(self.out, id, self._name(id))
            self._require(id)
        else:
            self._literal(instruction, operand.kind, operand.position, operand.position + operand.size, operand.type)

    def _literal(self, instruction: Instruction, kind: OperandKind, position: i64, end: i64, type: Type) -> None:
        if kind.category == specs.STRING:
            if self._string(instruction, position, end):
                return
        elif not self.raw and (text := self._spelling(instruction, kind, position, type)):
            self.out.write(text)
            return
        self.raw = True
        for index in range(position, end):
            self.out.write(" " if index > position else "")
            self._raw_word(instruction.word(index))

    def _raw_word(self, word: int) -> None:
        self.out.write(f"!0x{word:08x}")

    def _name(self, id: i64) -> str:
        return self.low_names[id] if id < len(self.low_names) else self.names.name(id)

    def _require(self, id: i64) -> None:
        if self.module.definition(id) is MISSING and (self.knows_all_ids or not id):
            self._remark(ERROR, f"{self.names.of(id)} is never defined" if id else "0 is not an id")

    def _spelling(self, instruction: Instruction, kind: OperandKind, position: i64, type: Type) -> str:
        """Empty if there is none."""
        category, value = kind.category, instruction.word(position)
        if type.form:
            # An assembler knows only the types and values that come before the literal.
            if self.module.operand(instruction, 1).index > instruction.index:
                return ""
            floating = type.form == forms.FLOAT
            return spell_number(instruction, position, floating, type.width, type.signed, type.encoding)
        if category == specs.VALUE_ENUM:
            return kind.name_of(value)
        if category == specs.INTEGER:
            return str(value)
        if category == specs.BIT_ENUM:
            return _mask(kind, value)
        if category == specs.EXTENDED_OPCODE:
            return self._extended_name(instruction, value)
        if category == specs.SPEC_OPCODE:
            return self.module.grammar.opcode_name(value)[2:]
        return spell_number(instruction, position, True, 32, False, IEEE)

    def _extended(self, instruction: Instruction) -> Spec | None:
        """As an assembler would see it, which knows only the imports before `instruction`."""
        extended = self.module.extended_sets.get(instruction.word(3))
        if extended is None or self.module.operand(instruction, 3).index > instruction.index:
            return None
        return extended.instruction(instruction.word(4))

    def _extended_name(self, instruction: Instruction, number: int) -> str:
        spec = self._extended(instruction)
        if spec is not None and not (self.listing and spec.name == _NUMBERED):
            return spec.name
        imported = self.module.operand(instruction, 3)
        return (
            str(number) if imported.id in self.module.non_semantic_sets and imported.index < instruction.index else ""
        )

    def _string(self, instruction: Instruction, position: i64, after: i64) -> bool:
        """False if quotes cannot hold it, or its padding is not zero."""
        data = instruction.data
        start = end = (instruction.start + position) * 4
        simple = True
        while data[end]:
            byte: i64 = data[end]
            if (
                (byte < SPACE and byte != NEWLINE and byte != ord("\t"))
                or byte > ord("~")
                or byte in (QUOTE, BACKSLASH)
            ):
                simple = False
            end += 1
        text = data[start:end].decode("ascii") if simple else data[start:end].decode("utf-8", "replace")
        padding = word_at(data, instruction.start + after - 1) >> 8 * (end & 3)
        if self.listing and (padding or (not simple and re.search(_UNSAFE, text))):
            self._remark("string", text[:_LONGEST_REMARK])
            return False
        self.out.append(QUOTE)
        self.out.write(text if simple else text.replace("\\", "\\\\").replace('"', '\\"'))
        self.out.append(QUOTE)
        return True


def _write_id(out: StringWriter, id: i64, name: str) -> None:
    out.append(PERCENT)
    if name:
        out.write(name)
    else:
        _write_decimal(out, u32(id))


def _write_decimal(out: StringWriter, value: u32) -> None:
    # The digits after the first, four bits each, under a 1 that marks their end.
    later: i64 = 1
    while value > 9:
        later = later << 4 | i64(value % 10)
        value //= 10
    out.append(ZERO + i32(value))
    while later > 1:
        out.append(ZERO + i32(later & 15))
        later >>= 4


def _digits(value: i64) -> i64:
    count: i64 = 1
    power: i64 = 10
    while power <= value:
        count, power = count + 1, power * 10
    return count


def _mask(kind: OperandKind, bits: int) -> str:
    if not bits:
        nothing = kind.enumerant(0)
        return "" if nothing is None else nothing.name
    text = kind.name_of(bits & -bits)
    while bits & bits - 1:
        bits &= bits - 1
        text += "|" + kind.name_of(bits & -bits)
    return text

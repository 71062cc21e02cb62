"""Turns text in spirv-as's syntax into words. Whether the words make a valid module is the validator's question."""

from __future__ import annotations

import re
from typing import Final, final

from mypy_extensions import i64

from shadewright.base.diagnostics import Diagnostic
from shadewright.base.name_table import NameTable
from shadewright.base.target import SPIRV_1_0
from shadewright.grammar import op, specs
from shadewright.grammar.load import BUILT_IN
from shadewright.grammar.specs import Grammar, InstructionSet, OperandKind, OperandSpec, Spec
from shadewright.spirv import scanner
from shadewright.spirv.assembly import Assembly
from shadewright.spirv.literals import FLOAT32, IEEE, INT32, UINT32, LiteralError, NumberType, parse_number
from shadewright.spirv.module import HEADER_WORDS, Module
from shadewright.spirv.reader import read_module
from shadewright.spirv.scanner import Scanner, is_name, token_end, unknown_head
from shadewright.spirv.writer import MAX_INSTRUCTION_WORDS, WordWriter

__all__ = ["Assembly", "assemble"]

MAX_ERRORS: Final = 200
_SYNTAX: Final = "assembly-syntax"
_NAME: Final = "assembly-name"
_LITERAL: Final = "assembly-literal"
_VERSION_COMMENT: Final = rb"(?:\s|;[^\n]*\n)*?; *Version: *([0-9]{1,2})\.([0-9]{1,2})\b"
_UINT16: Final = NumberType(False, 16)
_WIDEST_LITERAL: Final = 1024
_USES_OF_AN_ID: Final = 4
_LONGEST_QUOTE: Final = 60


def assemble(text: str, version: int | None = None, grammar: Grammar = BUILT_IN, file: str | None = None) -> Assembly:
    """Never raises. With no `version`, that of the header comment, or else the lowest that the instructions need."""
    assembly = _encoded(text, file)
    assembler = _Assembler(assembly, grammar)
    words = assembler.run()
    if version is None:
        comment = re.match(_VERSION_COMMENT, assembly.text)
        if comment is None:
            version = lowest_version(read_module(assembler.evidence_of_version(), grammar))
        else:
            version = int(comment[1]) << 16 | int(comment[2]) << 8
    words.replace(1, version)
    assembly.data = words.finish()
    return assembly


def _encoded(text: str, file: str | None) -> Assembly:
    text = text.removeprefix("\ufeff")
    # In a file whose own lines end in a bare newline, a carriage return is part of some string.
    if text[: text.find("\n") + 1].endswith("\r\n"):
        text = text.replace("\r\n", "\n")
    elif "\n" not in text:
        text = text.replace("\r", "\n")
    try:
        return Assembly(text.encode("utf-8", "surrogateescape"), file)
    except UnicodeEncodeError as error:
        assembly = Assembly(text.encode("utf-8", "replace"), file)
        offset = len(text[: error.start].encode("utf-8", "replace"))
        message = f"U+{ord(text[error.start]):04X} is half of a surrogate pair, not a character"
        assembly.diagnostics.append(Diagnostic(_SYNTAX, message, location=assembly.span(offset, offset + 1)))
        return assembly


def lowest_version(module: Module) -> int:
    """The first version whose core has everything that the module does not get from an extension."""
    capabilities = module.grammar.core.kind("Capability")
    version = SPIRV_1_0
    for spec in module.gated_uses:
        if version < spec.version < specs.NEVER:
            extensions = spec.extensions
            if not extensions and spec.kind_name != "Capability":
                enablers = [capabilities.enumerant(each) for each in spec.capabilities if each in module.capabilities]
                extensions = [name for enabler in enablers if enabler is not None for name in enabler.extensions]
            if not any(name in module.extensions for name in extensions):
                version = spec.version
    return version


class _Abandoned(Exception):
    """Gives up on one instruction, whose error is already reported."""


@final
class _Assembler:
    def __init__(self, assembly: Assembly, grammar: Grammar) -> None:
        self.assembly = assembly
        self.text = assembly.text
        self.grammar = grammar
        self.opcodes = grammar.core.table()
        self.tokens = Scanner(assembly.text)
        self.tokens.scan()
        self.words = WordWriter()
        self.origins = WordWriter()
        self.ids = NameTable(self.tokens.named_ids // _USES_OF_AN_ID)
        self.last_named_id: i64 = 0
        self.highest_id: i64 = 0
        self.number_types: dict[int, NumberType] = {}
        # Only switches need the types of values, so where each one starts waits in `new_values` until there is one.
        self.value_types: dict[int, int] = {}
        self.new_values = WordWriter()
        self.sets: dict[int, InstructionSet | None] = {}
        # Results of instructions with errors. What depends on them is dropped without another error.
        self.failed: set[int] = set()
        # Where the instructions start that bear on the lowest version. Raw words and errors could hide one.
        self.evidence: dict[int, None] = {}
        self.has_raw_words = False
        # The current instruction: its first word, and the tokens of its name and its result (-1 for none).
        self.first: i64 = 0
        self.name_start: i64 = -1
        self.result_start: i64 = -1
        self.result_end: i64 = 0
        self.result_number: i64 = 0
        # After a `!` word the grammar no longer applies to the instruction.
        self.raw = False

    def run(self) -> WordWriter:
        self.words.header(SPIRV_1_0)
        self.origins.number(0, HEADER_WORDS)
        while self.tokens.kind != scanner.END and len(self.assembly.diagnostics) < MAX_ERRORS:
            try:
                self._instruction()
            except _Abandoned:
                self._recover()
        self.words.replace(3, min(self.highest_id + 1, 0xFFFFFFFF))
        self.assembly.origins = self.origins.finish()
        return self.words

    def evidence_of_version(self) -> bytes:
        """A module that needs the same version, and is quicker to read."""
        data = self.words.finish()
        if self.has_raw_words or self.assembly.diagnostics:
            return data
        parts = [data[first * 4 : (first + (self.words.at(first) >> 16)) * 4] for first in self.evidence]
        return data[: HEADER_WORDS * 4] + b"".join(parts)

    def _recover(self) -> None:
        self.words.truncate(self.first)
        self.origins.truncate(self.first)
        if self.result_start >= 0:
            self.failed.add(self._id(self.result_start, self.result_end, self.result_number))
        while self.tokens.at_operand():
            self.tokens.advance()

    def _instruction(self) -> None:
        tokens = self.tokens
        previous = self.name_start
        self.first, self.result_start, self.raw, self.name_start = self.words.size(), -1, False, -1
        if tokens.kind == scanner.RESULT:
            start, end, number = tokens.start, tokens.end, tokens.number
            tokens.advance()
            if tokens.kind != scanner.OPCODE:
                raise self._error(_SYNTAX, "an instruction's name, such as OpLoad, must follow `=`", start, end)
            self.result_start, self.result_end, self.result_number = start, end, number
        if tokens.kind == scanner.RAW:
            self._raw_operands()
            self._learn_raw()
        elif tokens.kind != scanner.OPCODE:
            after = f" after the last operand of {self._token_at(previous)}" if previous >= 0 else ""
            raise self._unexpected(f"an instruction{after}")
        else:
            self._named_instruction()

    def _named_instruction(self) -> None:
        tokens = self.tokens
        start, end = tokens.start, tokens.end
        self.name_start = start
        tokens.advance()
        opcode = self.opcodes.get(self.text, start, end)
        spec = self.grammar.core.instruction(opcode) if opcode >= 0 else None
        if spec is None:
            if not self._name().startswith("OpUnknown"):
                raise self._unknown_name("instruction", self.grammar.core.opcodes(), start, end)
            self._unknown_instruction(start, end)
            return
        if spec.has_result and self.result_start < 0:
            name = self._name()
            raise self._error(_SYNTAX, f"{name} has a result, which needs an id", start, end, f"write `%name = {name}`")
        if self.result_start >= 0 and not spec.has_result:
            raise self._error(_SYNTAX, f"{self._name()} has no result to name", self.result_start, self.result_end)
        self._emit(opcode, start)
        if opcode in (op.Capability, op.ConditionalCapabilityINTEL, op.Extension, op.ConditionalExtensionINTEL):
            self.evidence[self.first] = None
        self._operands_of(spec)
        size = self.words.size() - self.first
        if size > MAX_INSTRUCTION_WORDS:
            message = f"{self._name()} has {size} words, and at most {MAX_INSTRUCTION_WORDS} fit"
            raise self._error("limit", message, start, end)
        self.words.end(self.first)
        self._learn(spec)

    def _unknown_instruction(self, start: i64, end: i64) -> None:
        head = unknown_head(self.text, start)
        if head is None or self.result_start >= 0:
            message = "OpUnknown is written `OpUnknown(opcode, word count) operands`, with no result before it"
            raise self._error(_SYNTAX, message, start, end)
        opcode = self._parse(head.start(1), head.end(1), _UINT16)
        self._emit(self._parse(head.start(2), head.end(2), _UINT16) << 16 | opcode, start)
        self._raw_operands()
        self._learn_raw()

    def _learn_raw(self) -> None:
        spec = self.grammar.core.instruction(self._word(0) & 0xFFFF)
        if spec is not None and spec.has_result:
            self.highest_id = max(self.highest_id, self._word(2 if spec.has_type else 1))
            if not spec.has_type or self.words.size() > self.first + 2:
                self._learn(spec)

    def _learn(self, spec: Spec) -> None:
        """Notes what later literals and names depend on. It reads the words, so that raw ones count too."""
        if spec.has_type:
            self.new_values.word(self.first)
        elif spec.value == op.TypeInt:
            self.number_types.setdefault(self._word(1), NumberType(False, self._word(2), self._word(3) != 0))
        elif spec.value == op.TypeFloat:
            encoding = self._word(3) if self.words.size() > self.first + 3 else IEEE
            self.number_types.setdefault(self._word(1), NumberType(True, self._word(2), False, encoding))
        elif spec.value == op.ExtInstImport:
            name = WordWriter()
            for position in range(self.first + 2, self.words.size()):
                name.word(self.words.at(position))
            extended = self.grammar.extended_set(name.finish().partition(b"\0")[0].decode("utf-8", "replace"))
            self.sets.setdefault(self._word(1), extended)
            self.evidence[self.first] = None

    def _word(self, position: i64) -> i64:
        return self.words.at(self.first + position) if self.first + position < self.words.size() else 0

    def _emit(self, word: i64, origin: i64) -> None:
        self.words.word(word)
        self.origins.word(origin)

    def _take(self, word: i64) -> None:
        self.words.word(word)
        self.origins.word(self.tokens.start)
        self.tokens.advance()

    def _take_written(self) -> None:
        """Moves past a token whose words are already written."""
        for _word in range(self.origins.size(), self.words.size()):
            self.origins.word(self.tokens.start)
        self.tokens.advance()

    def _operands(self, operands: list[OperandSpec], first: i64) -> None:
        tokens = self.tokens
        for operand in operands[first:] if first else operands:
            if operand.kind.category == specs.RESULT:
                self._emit(self._id(self.result_start, self.result_end, self.result_number), self.result_start)
                if self.raw:
                    self._raw_operands()
            elif self.raw:
                return
            elif tokens.at_operand():
                self._operand(operand)
                while operand.repeats and tokens.at_operand():
                    self._operand(operand)
            elif not operand.optional:
                message = f"{self._name()} lacks its {_operand_name(operand)}"
                raise self._error(_SYNTAX, message, self.name_start, token_end(self.text, self.name_start))

    def _operand(self, operand: OperandSpec) -> None:
        tokens, kind = self.tokens, operand.kind
        category = kind.category
        if tokens.kind == scanner.RAW:
            self._raw_word()
            # The result's word comes next, although its token came first.
            if category != specs.RESULT_TYPE:
                self._raw_operands()
        elif category <= specs.RESULT_TYPE:
            if tokens.kind != scanner.ID:
                raise self._unexpected(f"an id for the {_operand_name(operand)} of {self._name()}")
            self._take(self._id(tokens.start, tokens.end, tokens.number))
        elif category == specs.STRING:
            self._string()
        elif category == specs.PAIR:
            self._pair(kind)
        elif tokens.kind != scanner.WORD:
            what = "a number" if category <= specs.TYPED_NUMBER else "a name"
            raise self._unexpected(f"{what} for the {_operand_name(operand)} of {self._name()}")
        elif category == specs.VALUE_ENUM:
            self._enumerant(kind)
        elif category == specs.BIT_ENUM:
            self._mask(kind)
        elif category == specs.TYPED_NUMBER:
            self._number(self._literal_type(self._word(1)))
        elif category == specs.EXTENDED_OPCODE:
            self._extended()
        elif category == specs.SPEC_OPCODE:
            self._spec_constant_operation()
        else:
            self._number(FLOAT32 if category == specs.FLOAT else UINT32)

    def _pair(self, kind: OperandKind) -> None:
        if self._word(0) == op.Switch:
            self._number(self._literal_type(self._type_of(self._word(1))))
            self._operands(kind.parts, 1)
        else:
            self._operands(kind.parts, 0)

    def _type_of(self, value: int) -> int:
        for index in range(self.new_values.size()):
            first = self.new_values.at(index)
            self.value_types.setdefault(self.words.at(first + 2), self.words.at(first + 1))
        self.new_values.truncate(0)
        return self.value_types.get(value, -1)

    def _raw_word(self) -> None:
        self.raw = True
        self._take(self._parse(self.tokens.start + 1, self.tokens.end, UINT32))

    def _raw_operands(self) -> None:
        tokens = self.tokens
        self.has_raw_words = True
        while tokens.at_operand():
            if tokens.kind == scanner.RAW:
                self._raw_word()
            elif tokens.kind == scanner.ID:
                self._take(self._id(tokens.start, tokens.end, tokens.number))
            elif tokens.kind != scanner.WORD:
                self._string()
            elif tokens.token()[0].isalpha():
                raise self._unexpected("a number, a string or an id among raw words")
            else:
                self._number(FLOAT32 if "." in tokens.token() else INT32 if tokens.token()[0] == "-" else UINT32)

    def _id(self, start: i64, end: i64, number: i64) -> i64:
        id = number if number >= 0 else self.ids.get(self.text, start + 1, end)
        if id < 0:
            id = self._new_id(start, end)
        if id > self.highest_id:
            self.highest_id = id
        return id

    def _new_id(self, start: i64, end: i64) -> i64:
        id = self.last_named_id = self.tokens.free_id_after(self.last_named_id)
        self.ids.setdefault(self.text, start + 1, end, id)
        self.assembly.note_name(id, start)
        if not is_name(self.text, start + 1, end):
            self._error(_SYNTAX, "an id is a percent sign followed by letters, digits and underscores", start, end)
        return id

    def _string(self) -> None:
        tokens = self.tokens
        if tokens.kind != scanner.STRING:
            raise self._unexpected("a string in double quotes")
        content = tokens.string()
        if 0 in content:
            raise self._error(_LITERAL, "a string cannot hold a zero byte", tokens.start, tokens.end)
        self.words.string(content)
        self._take_written()

    def _literal_type(self, type_id: int) -> NumberType:
        """The type that the first operand gives to the literal that comes next."""
        type = self.number_types.get(type_id)
        switch = self._word(0) == op.Switch
        if type is not None and type.width and not (switch and type.floating):
            return type
        if type_id in self.failed or self._word(1) in self.failed:
            raise _Abandoned
        wanted = "an integer scalar selector" if switch else "an integer or float scalar type"
        origin = self.origins.at(self.first + 1)
        message = f"{self._name()} needs {wanted}, declared earlier, to give its literal a size"
        raise self._error(_LITERAL, message, origin, token_end(self.text, origin))

    def _number(self, type: NumberType) -> None:
        tokens = self.tokens
        if 0 <= tokens.number <= 0x7FFFFFFF and type.width == 32 and not type.floating:
            self._take(tokens.number)
        elif type.width > _WIDEST_LITERAL:
            message = f"a {type.width}-bit literal must be given as raw words"
            raise self._error(_LITERAL, message, tokens.start, tokens.end)
        else:
            self.words.number(self._parse(tokens.start, tokens.end, type), type.words)
            self._take_written()

    def _parse(self, start: i64, end: i64, type: NumberType) -> int:
        text = self.text[start:end].decode("utf-8", "replace")
        try:
            return parse_number(text, type)
        except LiteralError as error:
            problem = str(error)
        raise self._error(_LITERAL, f"{_quoted(text)} {problem}", start, end)

    def _enumerant(self, kind: OperandKind) -> None:
        value = self._value(kind, self.tokens.start, self.tokens.end)
        self._take(value)
        self._operands_of(kind.enumerant(value))

    def _value(self, kind: OperandKind, start: i64, end: i64) -> i64:
        value = kind.table().get(self.text, start, end)
        if value < 0:
            raise self._unknown_name(kind.name, kind.values(), start, end)
        return value

    def _mask(self, kind: OperandKind) -> None:
        bits: i64 = 0
        start, end = self.tokens.start, self.tokens.end
        for position in range(start, end + 1):
            if position == end or self.text[position] == ord("|"):
                bits |= self._value(kind, start, position)
                start = position + 1
        self._take(bits)
        while bits:
            self._operands_of(kind.enumerant(bits & -bits))
            bits &= bits - 1

    def _operands_of(self, spec: Spec | None) -> None:
        if spec is not None:
            if spec.version > SPIRV_1_0:
                self.evidence[self.first] = None
            self._operands(spec.operands, 0)

    def _extended(self) -> None:
        tokens, set_id = self.tokens, self._word(3)
        extended = self.sets.get(set_id)
        number = tokens.number
        if number < 0:
            if extended is None:
                if set_id in self.failed:
                    raise _Abandoned
                name = tokens.token()
                message = f"{_quoted(name)} cannot be looked up: the id before it is not the import of a known set"
                raise self._error(_NAME, message, tokens.start, tokens.end, "give the instruction's number instead")
            number = extended.table().get(self.text, tokens.start, tokens.end)
            if number < 0:
                what = f"{extended.name.rstrip('.')} instruction"
                raise self._unknown_name(what, extended.opcodes(), tokens.start, tokens.end)
        self._take(number)
        if extended is not None:
            self._operands_of(extended.instruction(number))

    def _spec_constant_operation(self) -> None:
        tokens = self.tokens
        name = tokens.token()
        spec = self.grammar.core.instruction(self.grammar.core.opcodes().get(f"Op{name}", op.Nop))
        if spec is None or not spec.has_type or spec.value == op.SpecConstantOp:
            message = f"{_quoted(name)} is not an operation that OpSpecConstantOp can compute"
            raise self._error(_NAME, message, tokens.start, tokens.end)
        self._take(spec.value)
        self._operands(spec.operands, 2)

    def _name(self) -> str:
        return self._token_at(self.name_start)

    def _token_at(self, start: i64) -> str:
        return self.text[start : token_end(self.text, start)].decode("utf-8", "replace")

    def _unknown_name(self, what: str, known: dict[str, int], start: i64, end: i64) -> _Abandoned:
        from shadewright.base.suggest import closest

        name = self.text[start:end].decode("utf-8", "replace")
        close = closest(name[:_LONGEST_QUOTE], list(known), 0.75)
        help = f"did you mean {close}?" if close else f"a number is written `!{name}`" if name.isdigit() else None
        return self._error(_NAME, f"there is no {what} called {_quoted(name)}", start, end, help)

    def _unexpected(self, wanted: str) -> _Abandoned:
        tokens = self.tokens
        if tokens.kind == scanner.OPEN_STRING:
            return self._error(_SYNTAX, "this string has no closing quote", tokens.start, tokens.end)
        return self._error(_SYNTAX, f"expected {wanted}, found {_quoted(tokens.token())}", tokens.start, tokens.end)

    def _error(self, code: str, message: str, start: i64, end: i64, help: str | None = None) -> _Abandoned:
        self.assembly.diagnostics.append(Diagnostic(code, message, location=self.assembly.span(start, end), help=help))
        return _Abandoned()


def _operand_name(operand: OperandSpec) -> str:
    return "result type" if operand.kind.category == specs.RESULT_TYPE else operand.name or operand.kind.name


def _quoted(token: str) -> str:
    return f"`{token}`" if len(token) <= _LONGEST_QUOTE else f"`{token[:_LONGEST_QUOTE]}...`"

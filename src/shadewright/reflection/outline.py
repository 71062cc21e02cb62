"""A module as one table of integers, with a row for each instruction.

Reflection looks closely at few of a module's instructions, and making the flat view's objects for all of them would
take longer than everything else it does. The flat view is read only to explain a broken module, and that of an
excerpt to fold constants.

A row is known by its offset in the table. Row 0 stands for anything missing, and all its words are 0.
mypyc boxes a conditional expression unless both its branches are `i64`, which is why literals there are converted.
"""

from __future__ import annotations

from typing import Final, final

from librt.strings import read_i32_le
from librt.vecs import append, extend, vec
from mypy_extensions import i64, mypyc_attr

from shadewright.base.diagnostics import Report, ShaderError
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration
from shadewright.grammar.specs import Grammar
from shadewright.grammar.spirv_tables import TABLES
from shadewright.reflection.faults import require_readable, undecodable
from shadewright.spirv.header import header_fault, little_endian
from shadewright.spirv.instruction import word_at
from shadewright.spirv.module import HEADER_WORDS, Module
from shadewright.spirv.reader import read_module

# The columns. Column 0 has the instruction's first word, and above that where it starts in the module.
# Of a definition: the row that names it, and the first in its chain of decorations.
NAME: Final = 1
DECORATIONS: Final = 2
# The first in a struct's chain of member names and decorations, or in a function's chain of execution modes.
DETAILS: Final = 3
# Three columns for whoever reads the definition.
SCRATCH: Final = 4
# Of a row in a chain: the next one, the decoration (NAMED for a name), its first parameter, and the member.
NEXT: Final = 1
KIND: Final = 2
VALUE: Final = 3
MEMBER: Final = 4
ROW: Final = 7

NAMED: Final = -1
_CORE_OPCODES: Final = 512
# Compiled, copying these is several times quicker than filling in zeros.
_BLANK_ROWS: Final = vec[i64]([0] * (32 * ROW))

# An opcode's role. The lowest bits have the word of its result, and the next those of `_CHAIN_WORDS`.
_RESULT_WORD: Final = 3
_CHAIN_SHIFT: Final = 2
_NOTED: Final = 16
# The word that holds the decoration or the mode, which is 3 after a member's index.
_CHAIN_WORDS: Final = {
    2: [
        op.Decorate, op.DecorateId, op.DecorateString, op.Name, op.ExecutionMode, op.ExecutionModeId, op.GroupDecorate,
        op.GroupMemberDecorate,
    ],
    3: [op.MemberDecorate, op.MemberDecorateString, op.MemberName],
}  # fmt: skip
_NOTED_OPCODES: Final = [
    op.Function, op.FunctionEnd, op.Variable, op.UntypedVariableKHR, op.EntryPoint, op.ConditionalEntryPointINTEL,
    op.ExtInstImport,
]  # fmt: skip


def _roles() -> bytes:
    """By opcode. Beyond the core's, results are left to the module's grammar, which may be newer."""
    roles = bytearray(1 << 16)
    for opcode, row in TABLES[2][0].items():
        if opcode < _CORE_OPCODES and row[1].startswith("IdResult"):
            roles[opcode] = 2 if row[1].startswith("IdResultType") else 1
    for word, opcodes in _CHAIN_WORDS.items():
        for opcode in opcodes:
            roles[opcode] |= word << _CHAIN_SHIFT
    for opcode in _NOTED_OPCODES:
        roles[opcode] |= _NOTED
    return bytes(roles)


_ROLES: Final = _roles()


@final
@mypyc_attr(acyclic=True)
class Outline:
    """Raises `ShaderError` for a module that cannot be decoded. `module` is its flat view, if there is one already."""

    def __init__(self, data: bytes, grammar: Grammar, module: Module | None) -> None:
        fault = header_fault(data)
        if fault is not None:
            raise ShaderError(Report([fault]))
        self.data = little_endian(data)
        self.grammar = grammar
        self._module = module
        self._is_checked = False
        self.end: i64 = 0
        # Few modules have fewer than four words to an instruction.
        self.table = vec[i64](capacity=len(data) // 16 * ROW + len(_BLANK_ROWS))
        # The header's bound is only a claim, so stray ids go in a dictionary.
        self._rows = vec[i64]([0] * min(word_at(self.data, 3), len(data) // 4))
        self._stray_rows: dict[int, int] | None = None
        self.entry_points = vec[i64]()
        self.variables = vec[i64]()
        # The constants that have a decoration.
        self.constants = vec[i64]()
        self.has_long_import = False
        # Where the functions start.
        self.declarations_end: i64 = 0
        self._inside = False
        self._link(self._scan())

    def module(self) -> Module:
        if self._module is None:
            self._module = read_module(self.data, self.grammar)
        return self._module

    def excerpt(self, rows: list[int]) -> Module:
        """A flat view that has at least these rows."""
        if self._module is not None:
            return self._module
        parts = [self.data[: HEADER_WORDS * 4]]
        for row in rows:
            start = self.start(row)
            parts.append(self.data[start * 4 : (start + self.size(row)) * 4])
        return read_module(b"".join(parts), self.grammar)

    def suspect(self) -> None:
        """Lets the flat view judge something irregular. It raises if reflection cannot go on."""
        if not self._is_checked:
            self._is_checked = True
            require_readable(self.module())

    def error(self, message: str, row: i64, code: str = "cannot-reflect") -> ShaderError:
        return undecodable(message, place_of(row), code)

    def opcode(self, row: i64) -> i64:
        return self.table[row] & 0xFFFF

    def size(self, row: i64) -> i64:
        return self.table[row] >> 16 & 0xFFFF

    def start(self, row: i64) -> i64:
        return self.table[row] >> 32

    def word(self, row: i64, position: i64) -> i64:
        head = self.table[row]
        if position >= head >> 16 & 0xFFFF:
            return 0
        return i64(read_i32_le(self.data, ((head >> 32) + position) * 4)) & 0xFFFFFFFF

    def operand(self, row: i64, position: i64) -> i64:
        """The row that defines the id in word `position`."""
        head = self.table[row]
        if position >= head >> 16 & 0xFFFF:
            return 0
        id = i64(read_i32_le(self.data, ((head >> 32) + position) * 4)) & 0xFFFFFFFF
        return self._rows[id] if id < len(self._rows) else self._stray_row(id)

    def _stray_row(self, id: i64) -> i64:
        return 0 if self._stray_rows is None else self._stray_rows.get(id, 0)

    def string_end(self, row: i64, position: i64) -> i64:
        """The offset in `data` of the zero that ends the string at `position`, or else of the instruction's end."""
        data, head = self.data, self.table[row]
        offset, end = ((head >> 32) + position) * 4, ((head >> 32) + (head >> 16 & 0xFFFF)) * 4
        while offset < end and data[offset]:
            offset += 1
        return offset

    def string(self, row: i64, position: i64) -> str:
        text = self.data[(self.start(row) + position) * 4 : self.string_end(row, position)]
        try:
            # Compiled, this call is much the quicker.
            return text.decode()
        except UnicodeDecodeError:
            return text.decode("utf-8", "replace")

    def decoration(self, row: i64, kind: i64) -> i64:
        """The row of a definition's decoration."""
        link = self.table[row + DECORATIONS]
        while link and self.table[link + KIND] != kind:
            link = self.table[link + NEXT]
        return link

    def _scan(self) -> i64:
        """Fills in the rows and the ids. Returns the last row that belongs in a chain; NEXT leads to the one before."""
        data, rows, roles = self.data, self._rows, _ROLES
        table = self.table = extend(self.table, _BLANK_ROWS)
        start: i64 = HEADER_WORDS
        total: i64 = len(data) >> 2
        row: i64 = ROW
        last_link: i64 = 0
        while start < total:
            head = i64(read_i32_le(data, start * 4)) & 0xFFFFFFFF
            opcode, size = head & 0xFFFF, head >> 16
            if size == 0 or start + size > total:
                raise ShaderError(Report(self.module().faults[-1:]))
            if row == len(table):
                table = self.table = extend(table, _BLANK_ROWS)
            table[row] = start << 32 | head
            role = i64(roles[opcode])
            position = role & _RESULT_WORD if opcode < _CORE_OPCODES else self._result_word(opcode)
            if position:
                id = i64(read_i32_le(data, (start + position) * 4)) & 0xFFFFFFFF if position < size else i64(0)
                if 0 < id < len(rows) and not rows[id]:
                    rows[id] = row
                else:
                    self._define_irregular(id, row)
            if role >= _NOTED:
                self._note(row, opcode)
            elif role >> _CHAIN_SHIFT and not self._inside:
                table[row + NEXT], last_link = last_link, row
            start += size
            row += ROW
        self.end, self.declarations_end = row, self.declarations_end or row
        if self._inside or not (len(self.entry_points) or len(self.variables)):
            self.suspect()
        return last_link

    def _result_word(self, opcode: i64) -> i64:
        spec = self.grammar.core.instruction(opcode)
        return 0 if spec is None or not spec.has_result else 2 if spec.has_type else 1

    def _define_irregular(self, id: i64, row: i64) -> None:
        if self._stray_rows is None:
            self._stray_rows = {}
        if id < len(self._rows) or not id or id in self._stray_rows:
            self.suspect()
        else:
            self._stray_rows[id] = row

    def _note(self, row: i64, opcode: i64) -> None:
        if opcode == op.Function or opcode == op.FunctionEnd:
            self._inside = opcode == op.Function
            self.declarations_end = self.declarations_end or row
        elif self._inside:
            pass
        elif opcode == op.Variable or opcode == op.UntypedVariableKHR:
            self.variables = append(self.variables, row)
        elif opcode == op.ExtInstImport:
            # The usual "GLSL.std.450" takes six words, and no set of debug information has so short a name.
            self.has_long_import |= self.size(row) > 6
        else:
            self.entry_points = append(self.entry_points, row)

    def _link(self, row: i64) -> None:
        """Goes backwards, which leaves each chain in the module's order."""
        table, roles, last = self.table, _ROLES, row
        has_groups = False
        while row:
            opcode, target, earlier = table[row] & 0xFFFF, self.operand(row, 1), table[row + NEXT]
            if opcode == op.Name:
                table[target + NAME] = row if target else i64(0)
            elif opcode == op.GroupDecorate or opcode == op.GroupMemberDecorate:
                has_groups = True
            else:
                position = i64(roles[opcode]) >> _CHAIN_SHIFT
                self._describe(row, opcode, position)
                is_mode = opcode == op.ExecutionMode or opcode == op.ExecutionModeId
                self._attach(row, target, op.Function if is_mode else op.TypeStruct if position == 3 else 0)
            row = earlier
        if has_groups:
            self._expand_groups(last)

    def _describe(self, row: i64, opcode: i64, position: i64) -> None:
        self.table[row + MEMBER] = self.word(row, 2) if position == 3 else i64(-1)
        if opcode == op.MemberName:
            self.table[row + KIND] = NAMED
            return
        kind, value = self.word(row, position), self.word(row, position + 1)
        self.table[row + KIND], self.table[row + VALUE] = kind, value
        if self.size(row) <= position + _has_parameter(kind, opcode):
            self.suspect()

    def _attach(self, link: i64, target: i64, detail_of: i64) -> None:
        """`detail_of` is the opcode that the target must have for a detail, and 0 for a decoration."""
        table, opcode = self.table, self.opcode(target)
        if not target or (detail_of and opcode != detail_of):
            return
        column = target + (DETAILS if detail_of else DECORATIONS)
        if not table[column] and _is_constant(opcode):
            self.constants = append(self.constants, target)
        table[link + NEXT], table[column] = table[column], link

    def _expand_groups(self, last: i64) -> None:
        """Adds a copy of each of a group's decorations for each target. The flat view limits how many that makes."""
        self.suspect()
        for row in range(ROW, last + 1, ROW):
            opcode, group = self.opcode(row), self.operand(row, 1)
            members = opcode == op.GroupMemberDecorate
            if (not members and opcode != op.GroupDecorate) or self.opcode(group) != op.DecorationGroup:
                continue
            for position in range(2, int(self.size(row)), 2 if members else 1):
                target = self.operand(row, position)
                link = 0 if self.opcode(target) == op.DecorationGroup else self.table[group + DECORATIONS]
                while link:
                    copy: i64 = len(self.table)
                    for column in range(ROW):
                        self.table = append(self.table, self.table[link + column])
                    self.table[copy + MEMBER] = self.word(row, position + 1) if members else -1
                    self._attach(copy, target, op.TypeStruct if members else 0)
                    link = self.table[link + NEXT]


def place_of(row: i64) -> int:
    """The instruction's index."""
    return row // ROW - 1


def _has_parameter(kind: i64, opcode: i64) -> i64:
    """1 for the decorations whose parameter reflection reads."""
    if opcode == op.ExecutionMode or opcode == op.ExecutionModeId:
        return 0
    if kind in (Decoration.SpecId, Decoration.ArrayStride, Decoration.MatrixStride, Decoration.BuiltIn):
        return 1
    return 1 if Decoration.Location <= kind <= Decoration.Offset or kind == Decoration.InputAttachmentIndex else 0


def _is_constant(opcode: i64) -> bool:
    return op.ConstantTrue <= opcode <= op.SpecConstantOp or opcode in (
        op.ConstantCompositeReplicateEXT,
        op.SpecConstantCompositeReplicateEXT,
    )

"""The names that the author gave: from OpName, or else from debug information, however broken that is."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64, mypyc_attr

from shadewright.grammar import op
from shadewright.grammar.extended import Debug
from shadewright.reflection.outline import NAME, ROW, Outline


@final
@mypyc_attr(acyclic=True)
class SourceNames:
    """A name that is not known is "". `text_names` are those that assembly text gave to ids."""

    def __init__(self, outline: Outline, text_names: dict[int, str] | None) -> None:
        self._outline = outline
        self._text_names = text_names
        self._debug: _DebugNames | None = None

    def of(self, row: i64) -> str:
        outline = self._outline
        naming = outline.table[row + NAME]
        if naming:
            return outline.string(naming, 2)
        name = self.from_debug(row, -1)
        if name or not self._text_names:
            return name
        return self._text_names.get(outline.word(row, 1 if outline.opcode(row) == op.TypeStruct else 2), "")

    def from_debug(self, row: i64, member: i64) -> str:
        if not self._outline.has_long_import:
            return ""
        if self._debug is None:
            self._debug = _DebugNames(self._outline)
            self._debug.read()
        text = self._debug.strings.get((row, member), 0)
        return self._outline.string(text, 2) if text else ""


@final
class _DebugNames:
    """Debug types do not name SPIR-V types, so both are walked side by side from each global variable."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        # The row of an OpString, by definition and member.
        self.strings: dict[tuple[int, int], int] = {}
        self._sets: set[int] = set()
        self._pending: list[tuple[int, int]] = []

    def read(self) -> None:
        outline = self.outline
        for row in range(ROW, int(outline.declarations_end), ROW):
            if outline.opcode(row) == op.ExtInstImport and ".DebugInfo." in outline.string(row, 2):
                self._sets.add(row)
            elif self._kind(row) == Debug.GlobalVariable:
                variable = outline.operand(row, 12)
                self._name(variable, -1, row)
                self._pending.append((outline.operand(variable, 1), outline.operand(row, 6)))
        seen: set[tuple[int, int]] = set()
        for pair in self._pending:
            if pair not in seen and len(self._pending) < outline.end:
                seen.add(pair)
                self._match(pair[0], pair[1])

    def _kind(self, row: i64) -> i64:
        outline = self.outline
        is_extended = outline.opcode(row) in (op.ExtInst, op.ExtInstWithForwardRefsKHR)
        return outline.word(row, 4) if is_extended and outline.operand(row, 3) in self._sets else -1

    def _name(self, row: i64, member: i64, debug: i64) -> None:
        text = self.outline.operand(debug, 5)
        if self.outline.opcode(text) == op.String:
            self.strings.setdefault((row, member), text)

    def _match(self, type: i64, debug: i64) -> None:
        outline = self.outline
        opcode, kind = outline.opcode(type), self._kind(debug)
        if opcode in (op.TypePointer, op.TypeArray, op.TypeRuntimeArray):
            self._pending.append((outline.operand(type, 3 if opcode == op.TypePointer else 2), debug))
        elif kind in (Debug.TypeArray, Debug.TypePointer, Debug.TypeQualifier, Debug.TypeTemplate, Debug.Typedef):
            self._pending.append((type, outline.operand(debug, 6 if kind == Debug.Typedef else 5)))
        elif kind == Debug.TypeComposite and opcode == op.TypeStruct:
            parts = [int(outline.operand(debug, position)) for position in range(14, int(outline.size(debug)))]
            members = [part for part in parts if self._kind(part) == Debug.TypeMember]
            if len(members) == outline.size(type) - 2:
                self._name(type, -1, debug)
                for index, member in enumerate(members):
                    self._name(type, index, member)
                    self._pending.append((outline.operand(type, 2 + index), outline.operand(member, 6)))

"""A document's text: between offsets, the protocol's positions and a diagnostic's places."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from lsprotocol.types import Position, Range
from pygls.workspace import PositionCodec

from shadewright.base.diagnostics import Location
from shadewright.project.places import LINE_END, find

_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_DIRECTIVE = re.compile(r"(?<![^\r\n])[ \t]*(#(?:\\\r\n|\\[\r\n]|[^\r\n])*)")
# A brace takes along the name of a block's instance, and a semicolon.
_BOUNDARY = re.compile(r"\{|;|\}(?:\s*(?:\w+\s*(?:\[[^\]]*\]\s*)*)?;)?")
_OPENERS = {")": "(", "]": "["}
_LONGEST_CHAIN = 2000


class Text:
    """Only CR and LF end a line, as in the protocol; pygls would also take a form feed and the like."""

    def __init__(self, source: str, codec: PositionCodec) -> None:
        self.source = source
        self._codec = codec
        self._lines = LINE_END.split(source)
        self._starts = [0, *(match.end() for match in LINE_END.finditer(source))]

    @cached_property
    def code(self) -> str:
        """With spaces in place of comments."""
        return _COMMENT.sub(lambda match: " " * len(match[0]), self.source)

    def offset(self, position: Position) -> int:
        """What is past the end of a line, or of the text, is at that end."""
        if position.line >= len(self._lines):
            return len(self.source)
        line = self._lines[position.line]
        within = Position(0, min(position.character, self._codec.client_num_units(line)))
        return self._starts[position.line] + self._codec.position_from_client_units([line], within).character

    def range(self, start: int, end: int) -> Range:
        return Range(self._position(start), self._position(end))

    def _position(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset) - 1
        return Position(line, self._codec.client_num_units(self._lines[line][: offset - self._starts[line]]))

    def find(self, place: Location) -> tuple[int, int]:
        line, start, end = find(self._lines, place)
        return self._starts[line] + start, self._starts[line] + end

    def declaration(self, start: int, end: int) -> tuple[int, int]:
        """The directive, or else the declaration at module scope, that a name is in."""
        for spans in self._outline:
            index = bisect_right(spans, start, key=lambda span: span[0]) - 1
            if index >= 0 and end <= spans[index][1]:
                return spans[index]
        return start, end

    @cached_property
    def _outline(self) -> list[list[tuple[int, int]]]:
        code = _DIRECTIVE.sub(lambda match: " " * len(match[0]), self.code)
        declarations, depth, start = [], 0, 0
        for mark in _BOUNDARY.finditer(code):
            depth = max(depth + (mark[0] == "{") - (mark[0][0] == "}"), 0)
            if not depth:
                declarations.append((mark.end() - len(code[start : mark.end()].lstrip()), mark.end()))
                start = mark.end()
        return [[match.span(1) for match in _DIRECTIVE.finditer(self.code)], declarations]

    def word(self, offset: int) -> tuple[int, int]:
        start = end = offset
        while start and _is_word(self.code[start - 1]):
            start -= 1
        while end < len(self.code) and _is_word(self.code[end]):
            end += 1
        return start, end

    def owners(self, offset: int) -> list[str]:
        """The names that lead to the word at `offset`: `lights` and `colour` for the `x` of `lights[i].colour.x`."""
        names: list[str] = []
        rest = self.code[max(offset - _LONGEST_CHAIN, 0) : offset].rstrip()
        while rest.endswith("."):
            rest, inside = rest[:-1].rstrip(), ""
            while rest[-1:] in _OPENERS:
                opening = _opening(rest)
                rest, inside = rest[:opening].rstrip(), rest[opening + 1 : -1]
            name = _last_word(rest)
            # WGSL's `(*pointer).member`.
            if inside.lstrip().startswith("*") or not name:
                return [_last_word(inside.rstrip()), *names]
            names.insert(0, name)
            rest = rest[: -len(name)].rstrip()
        return names

    def reaches(self, declaration: int, offset: int) -> bool:
        """Whether a local name is in scope there. One in parentheses lasts to the end of the statement after them."""
        braces = parentheses = 0
        for mark in re.findall(r"[(){};]", self.code[declaration:offset]):
            braces += (mark == "{") - (mark == "}")
            parentheses += (mark == "(") - (mark == ")")
            if braces < 0 or (parentheses < 0 and not braces and mark in "};"):
                return False
        return declaration <= offset


def _is_word(character: str) -> bool:
    return f"_{character}".isidentifier()


def _last_word(text: str) -> str:
    start = len(text)
    while start and _is_word(text[start - 1]):
        start -= 1
    return text[start:]


def _opening(text: str) -> int:
    """Of the bracket that ends `text`."""
    depth = 0
    for index in range(len(text) - 1, -1, -1):
        depth += (text[index] == text[-1]) - (text[index] == _OPENERS[text[-1]])
        if not depth:
            return index
    return 0

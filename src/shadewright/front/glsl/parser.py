"""The parser's place among the tokens, and its recovery from syntax errors."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from shadewright.base.diagnostics import Report, ShaderError
from shadewright.base.source import join_spans
from shadewright.front.glsl import keywords as k
from shadewright.front.glsl.keyword_tables import KEYWORDS
from shadewright.front.glsl.keywords import NOT_A_KEYWORD, Keyword
from shadewright.front.glsl.operands import Operand, Symbol
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.preprocessor.result import Preprocessed
from shadewright.front.glsl.preprocessor.words import INDEX_SHIFT, KIND
from shadewright.front.glsl.unit import Unit

# Statements, expressions and types together. The IR's regions may nest about twice as deep.
MAX_NESTING: Final = 256
_LONGEST_NAME: Final = 1024
_OUTLINES: Final = 4096
_KEYWORDS: Final[dict[str, Keyword]] = KEYWORDS


def _outline(name: str) -> i64:
    """Most names differ from every keyword in this already, which saves hashing them."""
    return (i64(ord(name[0])) * 61 + i64(ord(name[-1]))) * 23 + i64(len(name)) & _OUTLINES - 1


def _keyword_outlines() -> bytes:
    table = bytearray(_OUTLINES)
    for name in _KEYWORDS:
        table[_outline(name)] = 1
    return bytes(table)


_IS_KEYWORD_OUTLINE: Final = _keyword_outlines()


class Malformed(Exception):
    """A syntax error has been reported, and the statement or declaration is to be skipped."""


@final
class Parser:
    """`kind` and `span` are those of the token `at`, and `index` is that of its word."""

    def __init__(self, unit: Unit, source: Preprocessed) -> None:
        self.unit = unit
        self.source = source
        self.vocabulary = source.vocabulary
        self.count = source.tokens.size
        self._tokens = source.tokens.data
        self.at: i64 = 0
        self.kind = source.tokens.code(0) & KIND
        self.index = source.tokens.code(0) >> INDEX_SHIFT
        self.span = source.tokens.span(0)
        self.depth: i64 = 0
        # How many `#extension` directives are in force, and the token that the next one precedes.
        self.directives = 0
        self.next_directive: i64 = 0
        self.has_casts = False
        # The terminator that `break` means here, or 0.
        self.break_opcode: i64 = 0
        # By word, once it has been met: a number's value, and a name's row, whether or not this shader has that.
        self.numbers = vec[Operand | None]([None] * len(source.vocabulary.words))
        self._rows = vec[Keyword | None]([None] * len(source.vocabulary.words))
        self.last_failure: i64 = -1

    def advance(self) -> None:
        """The current token is not the end."""
        self.move(self.at + 1)

    def move(self, position: i64) -> None:
        self.at = position
        position *= 2
        code = self._tokens[position]
        position += 1
        self.kind, self.index, self.span = code & KIND, code >> INDEX_SHIFT, self._tokens[position]

    def text(self) -> str:
        return self.vocabulary.words[self.index].text

    def since(self, start: i64) -> i64:
        """From a span to the last token that was read."""
        position = 2 * self.at - 1
        return join_spans(start, self._tokens[position])

    def peek(self, distance: i64 = 1) -> i64:
        if self.at + distance >= self.count:
            return tk.END
        position = 2 * (self.at + distance)
        return self._tokens[position] & KIND

    def symbol(self) -> Symbol | None:
        """What the current token names."""
        return self.unit.symbols.by_word[self.index]

    def accept(self, kind: i64) -> bool:
        if self.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind: i64) -> None:
        if self.kind != kind:
            raise self.expected(f"`{tk.SPELLINGS[kind]}`")
        self.advance()

    def keyword(self) -> Keyword:
        if self.kind != tk.IDENTIFIER:
            return NOT_A_KEYWORD
        keyword = self._rows[self.index] or self._find_row()
        if keyword.is_conditional and not self.unit.since(keyword.desktop, keyword.es):
            return keyword if self.unit.has(keyword.extensions) else NOT_A_KEYWORD
        return keyword

    def _find_row(self) -> Keyword:
        text = self.text()
        row = _KEYWORDS.get(text, NOT_A_KEYWORD) if _IS_KEYWORD_OUTLINE[_outline(text)] else NOT_A_KEYWORD
        self._rows[self.index] = row
        return row

    def word(self, what: str) -> str:
        """Reads an identifier, which may be a keyword."""
        if self.kind != tk.IDENTIFIER:
            raise self.expected(what)
        text = self.text()
        self.advance()
        return text

    def name(self, what: str) -> str:
        """Reads an identifier that is being declared."""
        if self.kind != tk.IDENTIFIER or self.keyword() is not NOT_A_KEYWORD:
            raise self.expected(what)
        if self.unit.es and (row := self._find_row()).es == k.NEVER and row.desktop != k.NEVER:
            raise self.malformed("glsl-syntax", f"`{self.text()}` is a reserved word")
        text = self.text()
        if len(text) > _LONGEST_NAME:
            self.unit.report(self.span, "limit", f"a name has at most {_LONGEST_NAME:,} characters")
        self.advance()
        return text

    def descend(self) -> None:
        """The caller takes one off `depth` afterwards."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.unit.report(self.span, "limit", f"this is nested more than {MAX_NESTING} deep")
            raise ShaderError(Report(self.unit.diagnostics))

    def expected(self, what: str) -> Malformed:
        """To be raised."""
        text = self.text()
        if text in ("subroutine", "atomic_uint"):
            return self.malformed("glsl-vulkan", f"GLSL for Vulkan has no `{text}`")
        if self.keyword().kind == k.RESERVED:
            return self.malformed("glsl-syntax", f"`{text}` is a reserved word")
        found = "the end of the shader" if self.kind == tk.END else f"`{text[:40]}`"
        keyword = "" if self.keyword() is NOT_A_KEYWORD else "the keyword "
        return self.malformed("glsl-syntax", f"expected {what}, found {keyword}{found}")

    def malformed(self, code: str, message: str, help: str | None = None) -> Malformed:
        if self.last_failure != self.at:
            self.unit.report(self.span, code, message, help)
        self.last_failure = self.at
        return Malformed()

    def skip(self, start: i64) -> None:
        """To the end of the statement or declaration that begins at the token `start` and has failed."""
        braces = parentheses = 0
        failure = self.at
        self.move(start)
        is_loop = self.text() == "for"
        while self.kind != tk.END and (braces or self.kind != tk.CLOSE_BRACE or self.at == start):
            kind = self.kind
            self.advance()
            braces += int(kind == tk.OPEN_BRACE) - int(kind == tk.CLOSE_BRACE)
            parentheses += int(kind == tk.OPEN) - int(kind == tk.CLOSE)
            if braces > 0 or self.at <= failure or self.text() == "else":
                continue
            if kind == tk.SEMICOLON and not (is_loop and parentheses > 0):
                break
            is_declarator = self.kind == tk.IDENTIFIER and self.peek() == tk.SEMICOLON
            if kind == tk.CLOSE_BRACE and self.kind != tk.SEMICOLON and not is_declarator:
                break
        if self.kind == tk.END:
            self.last_failure = self.at

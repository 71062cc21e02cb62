"""The parser's state: its place among the tokens, the scopes that are open, and the way back from an error."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, pop, vec
from mypy_extensions import i64

from shadewright.base.source import join_spans
from shadewright.front.wgsl.syntax import tokens as t
from shadewright.front.wgsl.syntax.lexer import Tokens
from shadewright.front.wgsl.tree import NO_SYMBOL, Declaration, Expression, Program, Symbol

MAX_NESTING: Final = 255
MAX_ERRORS: Final = 100


class Abandoned(Exception):
    """A syntax error has been reported, and the construct that has it is given up."""


@final
class Cursor:
    """`kind` and `span` are the next token's. `damaged` says that some of the text is missing from the tree."""

    def __init__(self, tokens: Tokens, program: Program) -> None:
        self.program = program
        self.stream = tokens.stream
        self.symbols = tokens.symbols
        self.position: i64 = 0
        self.kind: i64 = tokens.stream[0] & 255
        self.span: i64 = tokens.stream[0] >> 8
        self.previous: i64 = 0
        self.nesting: i64 = 0
        self.level: i64 = 0
        self.damaged = False
        self.failed_at: i64 = -1
        self.in_scope = vec[Declaration](capacity=32)
        self.locals: list[Declaration] = []
        self.mentions: list[Expression] = []
        self.serial = 0

    def advance(self) -> None:
        self.previous = self.span
        self.position += 2
        token = self.stream[self.position]
        self.kind = token & 255
        self.span = token >> 8

    def peek(self) -> i64:
        """The kind after the next token, which is not END."""
        return self.stream[self.position + 2] & 255

    def symbol(self) -> Symbol:
        return self.symbols[self.stream[self.position + 1]]

    def since(self, start: i64) -> int:
        return join_spans(start, self.previous)

    def accept(self, kind: i64) -> bool:
        if self.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind: i64, where: str) -> None:
        if self.kind != kind:
            raise self.expected(f"`{t.SPELLINGS[kind]}` {where}")
        self.advance()

    def name(self, what: str) -> Symbol:
        if self.kind != t.IDENTIFIER:
            raise self.expected(what)
        symbol = self.symbol()
        self.advance()
        return symbol

    def expected(self, what: str) -> Abandoned:
        kind = self.kind
        if kind == t.BAD:
            code = self.stream[self.position + 1]
            help = "it is a byte order mark: decode the file as `utf-8-sig`" if code == 0xFEFF else None
            return self.fail(f"the character U+{code:04X} is not allowed here", help)
        if kind == t.END:
            return self.fail(f"expected {what}, but the text ends")
        symbol = self.symbol()
        if kind == t.RESERVED:
            why = "starts with two underscores" if symbol.name.startswith("__") else "is a reserved word"
            return self.fail(f"`{symbol.name}` {why}, so it cannot be a name")
        if symbol is not NO_SYMBOL:
            return self.fail(f"expected {what}, found {'the keyword ' if kind >= t.TRUE else ''}`{symbol.name}`")
        found = t.SPELLINGS[kind - t.COMPOUND] + "=" if kind > t.COMPOUND else t.SPELLINGS[kind]
        return self.fail(f"expected {what}, found `{found}`")

    def fail(self, message: str, help: str | None = None, code: str = "wgsl-syntax") -> Abandoned:
        """To be raised."""
        earlier = self.program.diagnostics
        # A second error on a line nearly always follows from the first.
        place = self.program.sources.location(self.span)
        is_same_line = bool(earlier) and earlier[-1].line == place.line and earlier[-1].file == place.file
        is_echo = self.damaged and is_same_line and code != "limit"
        if self.position != self.failed_at and not is_echo and not (self.kind == t.END and earlier):
            self.program.error(self.span, code, message, help)
        self.damaged, self.failed_at = True, self.position
        if code == "limit" or len(self.program.diagnostics) >= MAX_ERRORS:
            while self.kind != t.END:
                self.advance()
        return Abandoned()

    def deepen(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise self.fail(
                f"this expression is nested more than {MAX_NESTING} deep", "name a part with `let`", "limit"
            )

    def skip(self, start: i64, in_block: bool) -> None:
        """Goes to the end of the statement or declaration that began at position `start`."""
        self.nesting = 0
        braces = 0
        for position in range(start, self.position, 2):
            kind = self.stream[position] & 255
            braces += 1 if kind == t.OPEN_BRACE else -1 if kind == t.CLOSE_BRACE else 0
        in_header = self.stream[start] & 255 == t.FOR
        while self.kind != t.END:
            kind = self.kind
            if kind == t.CLOSE_BRACE and braces <= 0 and in_block:
                return
            if kind in (t.FN, t.STRUCT) and not in_block and self.position > start and self.peek() == t.IDENTIFIER:
                return
            self.advance()
            braces += 1 if kind == t.OPEN_BRACE else -1 if kind == t.CLOSE_BRACE else 0
            if braces <= 0 and (
                (kind == t.SEMICOLON and not in_header) or (kind == t.CLOSE_BRACE and self.kind != t.ELSE)
            ):
                return

    def open_scope(self) -> None:
        self.level += 1
        if self.level > MAX_NESTING:
            raise self.fail(f"these statements are nested more than {MAX_NESTING} deep", None, "limit")

    def close_scopes(self, level: i64) -> None:
        """Those deeper than `level`."""
        self.level = level
        while len(self.in_scope) and self.in_scope[-1].level > level:
            self.in_scope, declaration = pop(self.in_scope)
            declaration.symbol.local = declaration.hides

    def declare(self, declaration: Declaration) -> None:
        symbol = declaration.symbol
        earlier = symbol.local
        if earlier is not None and earlier.level == self.level:
            redeclared(self.program, declaration, earlier)
        declaration.level, declaration.hides = self.level, earlier
        self.in_scope = append(self.in_scope, declaration)
        self.locals.append(declaration)
        symbol.local = declaration


def redeclared(program: Program, declaration: Declaration, earlier: Declaration) -> None:
    error = program.error(declaration.span, "wgsl-redeclared", f"`{declaration.name}` is declared twice")
    program.note(error, earlier.span, "first declared here")

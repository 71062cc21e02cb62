"""Text to tokens, with template lists told from comparisons on the way."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, extend, pop, vec
from mypy_extensions import i64, mypyc_attr

from shadewright.base.source import make_span
from shadewright.front.scanning import WIDE, narrowed
from shadewright.front.wgsl.syntax import tokens as t
from shadewright.front.wgsl.syntax.literals import number_end
from shadewright.front.wgsl.syntax.symbols import Symbols
from shadewright.front.wgsl.tree import Program, Symbol

LINE_BREAKS: Final = "\v\f\x85\u2028\u2029"  # Beside the usual two.
MAX_TOKENS: Final = 4_000_000
_FIRST_ROOM: Final = 1 << 15
# WGSL forbids the null character.
_PADDING: Final = bytes(8)

# A character's class is the token that it starts, or one of these.
_WORD: Final = 250
_BLANK: Final = 251
_LINE_BREAK: Final = 252
_SLASH: Final = 253
_COMMENTED_STAR: Final = 254
_WIDE: Final = 255


def _is_line_break(code: i64) -> bool:
    return 10 <= code <= 13 or code == 0x85 or code == 0x2028 or code == 0x2029


def _class_of(code: i64, in_comment: bool) -> i64:
    """Of any character but a digit or punctuation."""
    if _is_line_break(code):
        return _LINE_BREAK
    if (in_comment and code) or code in (9, 32, 0x200E, 0x200F):
        return _BLANK
    return _WORD if chr(code).isidentifier() else t.BAD


def _make_classes(in_comment: bool) -> bytes:
    table = bytearray([_class_of(code, in_comment) for code in range(128)])
    if in_comment:
        table[ord("*")] = _COMMENTED_STAR
    else:
        table[48:58] = [t.NUMBER] * 10
        for kind in range(t.STAR, t.CLOSE_BRACE + 1):
            if len(t.SPELLINGS[kind]) == 1:
                table[ord(t.SPELLINGS[kind])] = kind
    table[ord("/")], table[WIDE] = _SLASH, _WIDE
    return bytes(table)


_IN_CODE: Final = _make_classes(False)
_IN_COMMENT: Final = _make_classes(True)
_IN_WORD: Final = bytes([("a" + chr(code)).isidentifier() for code in range(128)])


@final
@mypyc_attr(acyclic=True)
class Tokens:
    """Two numbers for each token: `span << 8 | kind`, and the index of its symbol. They go up to the first END."""

    def __init__(self, stream: vec[i64], symbols: vec[Symbol]) -> None:
        self.stream = stream
        self.symbols = symbols


@final
@mypyc_attr(acyclic=True)
class _Templates:
    """`pending` has each `<` that may yet open a template list: its place in the stream << 24 | `nesting` there."""

    def __init__(self) -> None:
        self.pending = vec[i64](capacity=8)
        self.nesting: i64 = 0

    def open(self, place: i64) -> None:
        self.pending = append(self.pending, place << 24 | self.nesting)

    def _take(self) -> i64:
        self.pending, last = pop(self.pending)
        return last >> 24

    def close(self) -> i64:
        """The place of the `<` that a `>` here closes, or -1."""
        if self.pending[-1] & 0xFFFFFF != self.nesting:
            return -1
        return self._take()

    def pass_over(self, kind: i64) -> None:
        """Gives up those that cannot contain this token."""
        if kind == t.OPEN or kind == t.OPEN_BRACKET:
            self.nesting += 1
        elif kind == t.CLOSE or kind == t.CLOSE_BRACKET or kind == t.AND_AND or kind == t.OR_OR:
            while len(self.pending) and self.pending[-1] & 0xFFFFFF >= self.nesting:
                self._take()
            if kind >= t.CLOSE and self.nesting:
                self.nesting -= 1
        elif kind in (t.SEMICOLON, t.ASSIGN, t.OPEN_BRACE, t.COLON) or kind > t.COMPOUND:
            while len(self.pending):
                self._take()


def _operator(kind: i64, second: i64, third: i64) -> i64:
    """`length << 8 | kind` of the longest operator that starts with the one-character `kind`."""
    if second == 61:
        if kind <= t.XOR:
            return 512 | t.COMPOUND | kind
        if kind == t.LESS or kind == t.GREATER:
            return 512 | (kind + 2)
        if kind == t.ASSIGN or kind == t.BANG:
            return 512 | (t.EQUAL if kind == t.ASSIGN else t.NOT_EQUAL)
    elif (kind == t.LESS and second == 60) or (kind == t.GREATER and second == 62):
        shift: i64 = t.SHIFT_LEFT if kind == t.LESS else t.SHIFT_RIGHT
        return 768 | t.COMPOUND | shift if third == 61 else 512 | shift
    elif kind == t.MINUS and (second == 45 or second == 62):
        return 512 | (t.MINUS_MINUS if second == 45 else t.ARROW)
    elif kind == t.PLUS and second == 43:
        return 512 | t.PLUS_PLUS
    elif kind == t.AND and second == 38:
        return 512 | t.AND_AND
    elif kind == t.OR and second == 124:
        return 512 | t.OR_OR
    return 256 | kind


def _line_end(text: str, data: bytes, at: i64) -> i64:
    while True:
        code: i64 = data[at]
        if (code <= 13 or code == WIDE) and (not code or _is_line_break(ord(text[at]))):
            return at
        at += 1


def _ascii_word_end(data: bytes, at: i64) -> i64:
    in_word = _IN_WORD
    while i64(in_word[i64(data[at])]):
        at += 1
    return at


def _word_end(text: str, at: i64) -> i64:
    while at < len(text) and ("a" + text[at]).isidentifier():
        at += 1
    return at


def _is_word(kind: i64) -> bool:
    return kind == t.IDENTIFIER or kind == t.RESERVED or t.FALSE < kind < t.COMPOUND


def tokenize(text: str, program: Program) -> Tokens:
    data = narrowed(text, _PADDING)
    symbols, templates = Symbols(text, data), _Templates()
    size: i64 = len(text)
    stream = vec[i64]([0] * (min(len(text) // 3, _FIRST_ROOM) * 2 + 16))
    count: i64 = 0
    classes = _IN_CODE
    at: i64 = 0
    line: i64 = 1
    line_start: i64 = -1
    comments: i64 = 0
    comment_span = 0
    while at < size:
        start = at
        at += 1
        code: i64 = data[start]
        kind: i64 = classes[code]
        index: i64 = 0
        if kind == _WIDE:
            code = ord(text[start])
            kind = _class_of(code, comments != 0)
        if kind == _WORD:
            at = _ascii_word_end(data, start)
            if data[at] == WIDE and (end := _word_end(text, at)) > at:
                at, index = end, symbols.wide_index(start, end)
            else:
                index = symbols.index(t.IDENTIFIER, start, at)
            kind = symbols.listed[index].token
        elif kind > _WORD and (kind != _SLASH or comments or data[at] == 42 or data[at] == 47):
            if kind == _LINE_BREAK:
                if code != 13 or data[at] != 10:
                    line += 1
                    line_start = start
                while data[at] == 32:
                    at += 1
            elif kind == _SLASH and data[at] == 42:
                if not comments:
                    comment_span, classes = make_span(0, line, start - line_start, 2), _IN_COMMENT
                comments += 1
                at += 1
            elif kind == _SLASH and not comments:
                at = _line_end(text, data, at)
            elif kind == _COMMENTED_STAR and data[at] == 47:
                comments -= 1
                classes = _IN_COMMENT if comments else _IN_CODE
                at += 1
            continue
        elif kind == t.NUMBER or (kind == t.DOT and 48 <= data[at] <= 57):
            at = number_end(data, start)
            kind, index = t.NUMBER, symbols.index(t.NUMBER, start, at)
        elif kind == t.BAD:
            index = code
        elif kind == t.GREATER and len(templates.pending) and (opening := templates.close()) >= 0:
            stream[opening] = stream[opening] - t.LESS + t.TEMPLATE_OPEN
            kind = t.TEMPLATE_CLOSE
        else:
            if kind <= t.ASSIGN or kind == _SLASH:
                if kind == _SLASH:
                    kind = t.SLASH
                found = _operator(kind, data[at], data[at + 1])
                kind, at = found & 255, start + (found >> 8)
            if kind == t.LESS:
                if count and _is_word(stream[count - 2] & 255):
                    templates.open(count)
            elif len(templates.pending):
                templates.pass_over(kind)
        span: i64 = make_span(0, line, start - line_start, at - start)
        if count == 2 * MAX_TOKENS:
            program.error(span, "limit", f"a shader has at most {MAX_TOKENS:,} tokens", "split it into several")
            count = comments = 0
            break
        stream[count] = span << 8 | kind
        stream[count + 1] = index
        count += 2
        if count == len(stream):
            stream = extend(stream, stream)
        if data[at] == 32:
            at += 1
    if comments:
        program.error(
            comment_span, "wgsl-syntax", "this comment is never closed", "comments nest: each `/*` needs a `*/`"
        )
    stream[count] = i64(make_span(0, line, size - line_start, 1)) << 8 | t.END
    stream[count + 1] = 0
    program.token_count = count >> 1
    return Tokens(stream, symbols.listed)

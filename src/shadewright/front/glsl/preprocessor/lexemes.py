"""Where a word ends, and which it is. `data` is always `scannable(text)`."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.front.glsl.preprocessor import tokens as t
from shadewright.front.glsl.preprocessor.words import Vocabulary, Word, scannable
from shadewright.front.scanning import digits_end

MAX_WORD: Final = 1024
NEWLINE: Final = 10
QUOTE: Final = 34
BACKSLASH: Final = 92
_DOT: Final = 46
_EQUALS: Final = 61


def _make_kinds() -> bytes:
    table = bytearray([t.BAD]) * 128
    for kind in range(t.STAR, t.PASTE):
        if len(t.SPELLINGS[kind]) == 1:
            table[ord(t.SPELLINGS[kind])] = kind
    for code in range(128):
        if chr(code).isidentifier():
            table[code] = t.IDENTIFIER
        elif chr(code).isdigit():
            table[code] = t.NUMBER
    table[QUOTE] = t.STRING
    return bytes(table)


# Of the word that each character starts.
_KINDS: Final = _make_kinds()


def _suffix_start(data: bytes, at: i64) -> i64:
    """After the part of a number that may hold a point or a sign."""
    hexadecimal = data[at] == 48 and data[at + 1] | 32 == 120
    at = digits_end(data, at + 2 if hexadecimal else at, hexadecimal)
    if data[at] == _DOT:
        fraction_end = digits_end(data, at + 1, hexadecimal)
        if not hexadecimal or data[fraction_end] | 32 == 112:
            at = fraction_end
    if data[at] | 32 == (112 if hexadecimal else 101) and (data[at + 1] == 43 or data[at + 1] == 45):
        at += 2
    return at


def string_end(data: bytes, at: i64) -> i64:
    """After the closing quote, or at the line's end if there is none."""
    at += 1
    while True:
        code: i64 = data[at]
        if code == NEWLINE or (code == BACKSLASH and data[at + 1] == NEWLINE):
            return at
        at += 2 if code == BACKSLASH else 1
        if code == QUOTE:
            return at


def _operator(kind: i64, data: bytes, at: i64) -> i64:
    """The longest operator that starts with the one-character `kind`."""
    second: i64 = data[at + 1]
    if second == _EQUALS:
        if kind <= t.OR:
            return kind + t.COMPOUND
        if kind <= t.GREATER:
            return kind + (t.LESS_EQUAL - t.LESS)
        if kind == t.ASSIGN or kind == t.BANG:
            return t.EQUAL if kind == t.ASSIGN else t.NOT_EQUAL
    elif second == data[at]:
        if kind == t.LESS or kind == t.GREATER:
            shift = kind + (t.SHIFT_LEFT - t.LESS)
            return shift + t.COMPOUND if data[at + 2] == _EQUALS else shift
        if kind == t.PLUS or kind == t.MINUS:
            return kind + (t.PLUS_PLUS - t.PLUS)
        if t.AND <= kind <= t.OR:
            return kind + (t.AND_AND - t.AND)
        if kind == t.HASH:
            return t.PASTE
    return kind


def read_word(vocabulary: Vocabulary, text: str, data: bytes, start: i64) -> Word:
    kinds = _KINDS
    kind: i64 = kinds[i64(data[start])]
    if kind == t.DOT and 48 <= i64(data[start + 1]) <= 57:
        kind = t.NUMBER
    if kind <= t.NUMBER:
        end = start + 1 if kind == t.IDENTIFIER else _suffix_start(data, start)
        while i64(kinds[i64(data[end])]) <= t.NUMBER:
            end += 1
        return vocabulary.intern(kind, text, data, start, end)
    if kind > t.QUESTION and kind < t.HASH:
        return vocabulary.words[kind]
    if kind == t.STRING:
        string = text[start : string_end(data, start)]
        return vocabulary.unique(t.STRING if string_end(scannable(string + " "), 0) == len(string) else t.BAD, string)
    if kind == t.BAD or (kind == t.QUESTION and text[start] != "?"):
        return vocabulary.unique(t.BAD, text[start])
    return vocabulary.words[_operator(kind, data, start)]


def first_word(vocabulary: Vocabulary, text: str) -> Word:
    return read_word(vocabulary, text, scannable(text), 0)

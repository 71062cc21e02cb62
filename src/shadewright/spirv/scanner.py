"""Divides assembly text, as UTF-8, into words and strings."""

from __future__ import annotations

import re
from typing import Final, final

from librt.strings import BytesWriter, read_i64_le, write_i64_le
from librt.vecs import vec
from mypy_extensions import i64

# What a token is.
END: Final = 0
WORD: Final = 1
ID: Final = 2
STRING: Final = 3
OPEN_STRING: Final = 4
RAW: Final = 5
# These two start an instruction: a word such as OpLoad, and an id with an equals sign after it.
OPCODE: Final = 6
RESULT: Final = 7

# Written as numbers, which mypyc inlines.
NEWLINE: Final = 0x0A
SPACE: Final = 0x20
QUOTE: Final = 0x22
PERCENT: Final = 0x25
ZERO: Final = 0x30
_SEMICOLON: Final = 0x3B
BACKSLASH: Final = 0x5C

_UNKNOWN_HEAD: Final = rb"OpUnknown\(\s*(\w+)\s*,\s*(\w+)\s*\)"


@final
class Scanner:
    """The current token is `text[start:end]`, and `number` is the `plain_number` of a word or an id.

    The whole text is scanned first, because a name cannot be given a number that a later id is written as.
    """

    def __init__(self, text: bytes) -> None:
        self.text = text
        self.kind: i64 = END
        self.start: i64 = 0
        self.end: i64 = 0
        self.number: i64 = -1
        # How many tokens are ids that are not numbers.
        self.named_ids: i64 = 0
        # A bit for each id that is written as a number, 32 to an item, as far as names could reach.
        self._numeric_ids = vec[i64]([0] * (len(text) // 64 + 1))
        # For each token 8 bytes with its kind and number, and 8 with its start and end.
        self._tokens = b""
        self._next: i64 = 0

    def scan(self) -> None:
        text, tokens, numeric_ids = self.text, BytesWriter(), self._numeric_ids
        size: i64 = len(text)
        start = _skip_space(text, 0)
        while start < size:
            first: i64 = text[start]
            end = token_end(text, start)
            following = _skip_space(text, end)
            kind: i64 = WORD
            number: i64 = -1
            if first == PERCENT:
                kind, number = ID, plain_number(text, start + 1, end)
                if number < 0:
                    self.named_ids += 1
                elif number >> 5 < len(numeric_ids):
                    numeric_ids[number >> 5] |= i64(1) << (number & 31)
                if following < size and text[following] == ord("="):
                    kind, following = RESULT, _skip_space(text, following + 1)
            elif first == ord("O") and end > start + 2 and text[start + 1] == ord("p"):
                if ord("A") <= text[start + 2] <= ord("Z"):
                    kind = OPCODE
                if end > start + 9 and text[start + 9] == ord("(") and (head := unknown_head(text, start)):
                    following = _skip_space(text, head.end())
            elif first == QUOTE:
                kind = STRING if end < size or _closing_quote(text, start) < size else OPEN_STRING
            elif first == ord("!"):
                kind = RAW
            else:
                number = plain_number(text, start, end)
            write_i64_le(tokens, number << 3 | kind)
            write_i64_le(tokens, end << 32 | start)
            start = following
        write_i64_le(tokens, END)
        write_i64_le(tokens, size << 32 | size)
        self._tokens = tokens.getvalue()
        self.advance()

    def free_id_after(self, id: i64) -> i64:
        """The next that is not written as a number."""
        id += 1
        while id >> 5 < len(self._numeric_ids) and self._numeric_ids[id >> 5] >> (id & 31) & 1:
            id += 1
        return id

    def advance(self) -> None:
        """Not past END."""
        value, span = read_i64_le(self._tokens, self._next), read_i64_le(self._tokens, self._next + 8)
        self.kind, self.number = value & 7, value >> 3
        self.start, self.end = span & 0xFFFFFFFF, span >> 32
        self._next += 16

    def at_operand(self) -> bool:
        return END < self.kind < OPCODE

    def token(self) -> str:
        return self.text[self.start : self.end].decode("utf-8", "replace")

    def string(self) -> bytes:
        content = self.text[self.start + 1 : self.end - 1]
        return re.sub(rb"(?s)\\(.)", rb"\1", content) if BACKSLASH in content else content


def unknown_head(text: bytes, start: i64) -> re.Match[bytes] | None:
    """`OpUnknown(opcode, word count)`, which is one token although it may hold spaces."""
    return re.compile(_UNKNOWN_HEAD).match(text, start)


def token_end(text: bytes, start: i64) -> i64:
    size: i64 = len(text)
    if start < size and text[start] == QUOTE:
        return min(_closing_quote(text, start) + 1, size)
    while start < size:
        byte: i64 = text[start]
        if byte in (SPACE, _SEMICOLON) or ord("\t") <= byte <= ord("\r"):
            break
        start += 1
    return start


def _skip_space(text: bytes, position: i64) -> i64:
    size: i64 = len(text)
    while position < size:
        byte: i64 = text[position]
        if byte == SPACE or ord("\t") <= byte <= ord("\r"):
            position += 1
        elif byte == _SEMICOLON:
            while position < size and text[position] != NEWLINE:
                position += 1
        else:
            break
    return position


def _closing_quote(text: bytes, opening: i64) -> i64:
    size: i64 = len(text)
    end = opening + 1
    while end < size:
        byte: i64 = text[end]
        if byte == QUOTE:
            break
        end += 1
        if byte == BACKSLASH:
            end += 1
    return end


def plain_number(text: bytes, start: i64, end: i64) -> i64:
    """The value of 32-bit decimal digits with no leading zero; -1 for anything else."""
    if not start < end <= start + 10 or (text[start] == ZERO and end > start + 1):
        return -1
    value: i64 = 0
    while start < end:
        digit = i64(text[start]) - ZERO
        if not 0 <= digit <= 9:
            return -1
        value = value * 10 + digit
        start += 1
    return value if value <= 0xFFFFFFFF else i64(-1)


def is_name_byte(byte: i64) -> bool:
    return ord("a") <= byte | 0x20 <= ord("z") or ZERO <= byte <= ord("9") or byte == ord("_")


def is_name(text: bytes, start: i64, end: i64) -> bool:
    for index in range(start, end):
        if not is_name_byte(text[index]):
            return False
    return start < end

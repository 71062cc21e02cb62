"""One file's words, without the blanks and comments between them."""

from __future__ import annotations

from typing import Final, final

from librt.strings import read_i32_le, read_i64_le
from mypy_extensions import i64

from shadewright.base.source import make_span
from shadewright.front.glsl.preprocessor import tokens as t
from shadewright.front.glsl.preprocessor.lexemes import (
    BACKSLASH,
    MAX_WORD,
    NEWLINE,
    QUOTE,
    first_word,
    read_word,
    string_end,
)
from shadewright.front.glsl.preprocessor.result import MAX_TOKENS, Abandoned, Preprocessed
from shadewright.front.glsl.preprocessor.words import SPACED, Word, scannable

_SPACE: Final = 32
_HASH: Final = 35
_STAR: Final = 42
_SLASH: Final = 47
_FOUR_SPACES: Final = 0x20202020
_EACH_BYTE: Final = 0x0101010101010101
_NEWLINES: Final = 0x0A0A0A0A0A0A0A0A
_CARRIES: Final = 0x7F7F7F7F7F7F7F7F


def _count_lines(data: bytes, start: i64, end: i64) -> i64:
    """Eight characters at a time: adding 127 carries into a byte's top bit, unless it was a line break."""
    count: i64 = 0
    while start + 8 <= end:
        others = (read_i64_le(data, start) ^ _NEWLINES) + _CARRIES >> 7 & _EACH_BYTE
        count += 8 - (others * _EACH_BYTE >> 56 & 0xFF)
        start += 8
    for at in range(start, end):
        count += data[at] == NEWLINE
    return count


@final
class Scanner:
    """After `next`, `span` and `flags` describe the word. Within a directive, the end of the line reads as END.

    `file` and `line` are as `#line` left them; `physical` is the file that the text really is.
    """

    def __init__(self, result: Preprocessed, file: i64) -> None:
        text = result.sources.files[file].text
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.result = result
        self.vocabulary = result.vocabulary
        self.end: i64 = len(text)
        self.text = text
        self.data = scannable(text)
        self.physical = file
        self.file = file
        self.string_number = 0
        self.at: i64 = 0
        self.line: i64 = 1
        self.line_start: i64 = 0
        self.starts_line = True
        self.in_directive = False
        self.span: i64 = 0
        self.flags: i64 = 0
        self._next_hash: i64 = -1

    def next(self, emits: bool = False) -> Word:
        """With `emits`, the words that need nothing more go straight to the result, and it is the first other one."""
        data, text, vocabulary, result, at = self.data, self.text, self.vocabulary, self.result, self.at
        while True:
            start = at
            code: i64 = data[start]
            if code == _SPACE:
                start += 1
                code = data[start]
            if code <= _SPACE or code == _SLASH or code == BACKSLASH:
                start = self._after_blanks(start)
                code = data[start]
            self.flags = 0 if start == at else SPACED
            if code == NEWLINE:
                self.at, self.span = start, self._span(start, 1)
                return vocabulary.words[t.END]
            word = read_word(vocabulary, text, data, start)
            at, self.span = (
                start + word.length,
                make_span(self.file, self.line, start - self.line_start + 1, word.length),
            )
            if data[at] == BACKSLASH and data[at + 1] == NEWLINE:
                word = self._continued_word(start)
                at = self.at
            result.tokens_read += 1
            if result.tokens_read > MAX_TOKENS:
                raise self._too_long()
            starts_line, self.starts_line = self.starts_line, False
            if not emits or word.macro is not None or word.kind >= t.HASH:
                self.at = at
                return vocabulary.words[t.DIRECTIVE] if starts_line and word.kind == t.HASH else word
            result.tokens.add(word.code, self.span)

    def _too_long(self) -> Abandoned:
        return self.result.fatal(self.span, "limit", f"a shader has at most {MAX_TOKENS:,} tokens, with its headers")

    def peek(self) -> i64:
        """The code of the next word's first character."""
        self.at = self._after_blanks(self.at)
        return self.data[self.at]

    def header_name(self, closer: str) -> str | None:
        """What stands between the next character and `closer`, on this line. A backslash is no escape here."""
        end = self.text.find(closer, self.at + 1, self._find("\n", self.at))
        if end < 0:
            return None
        name = self.text[self.at + 1 : end]
        self.at, self.span = end + 1, self._span(self.at, len(name) + 2)
        return name

    def skip_line(self) -> None:
        """To the end of the line, which comments and continuations put off."""
        data, at = self.data, self.at
        while True:
            code: i64 = data[at]
            if code == NEWLINE:
                self.at = at
                return
            if code == QUOTE:
                at = string_end(data, at)
            elif code == _SLASH or code == BACKSLASH:
                at = max(self._after_comment(at), at + 1)
            else:
                at += 1

    def skip_to_directive(self) -> bool:
        """From the rest of this line to just after the next directive's `#`, if there is one."""
        while True:
            self.skip_line()
            self._skip_plain_lines()
            self.in_directive = False
            code = self.peek()
            self.in_directive = True
            if code == _HASH:
                self.at += 1
                self.starts_line = False
                return True
            if code == NEWLINE:
                return False

    def _span(self, start: i64, length: i64) -> i64:
        return make_span(self.file, self.line, start - self.line_start + 1, length)

    def _find(self, character: str, start: i64) -> i64:
        """The end of the text if it is not there."""
        found: i64 = self.text.find(character, start)
        return max(self.end, start) if found < 0 else found

    def _skip_plain_lines(self) -> None:
        """From the end of a line to the end of the last one before a `#` or a block comment."""
        text, data, at = self.text, self.data, self.at
        if self._next_hash < at:
            self._next_hash = self._find("#", at)
        # Searching for one character is many times faster than for two.
        stop: i64 = text.find("/", at, self._next_hash)
        while stop >= 0 and data[stop + 1] != _STAR:
            stop = text.find("/", stop + 1, self._next_hash)
        last = self._next_hash if stop < 0 else stop
        while last > at and (data[last] != NEWLINE or data[last - 1] == BACKSLASH):
            last -= 1
        if last > at:
            self.line += _count_lines(data, at, last)
            self.at = last

    def _after_blanks(self, at: i64) -> i64:
        data = self.data
        while True:
            code: i64 = data[at]
            if code == _SPACE or code == 9 or code == 11 or code == 12:
                at += 1
            elif code == NEWLINE:
                if self.in_directive or at >= self.end:
                    return at
                at += 1
                self.line += 1
                self.line_start = at
                self.starts_line = True
                while read_i32_le(data, at) == _FOUR_SPACES:
                    at += 4
            elif code == _SLASH or code == BACKSLASH:
                after = self._after_comment(at)
                if after == at:
                    return at
                at = after
            else:
                return at

    def _after_comment(self, at: i64) -> i64:
        """Past the comment or line continuation at `at`, if there is one."""
        data = self.data
        second: i64 = data[at + 1]
        if data[at] == BACKSLASH:
            return self._new_line(at + 2) if second == NEWLINE else at
        if second == _STAR:
            return self._after_block_comment(at)
        if second == _SLASH:
            while True:
                at = self._find("\n", at)
                if data[at - 1] != BACKSLASH:
                    break
                at = self._new_line(at + 1)
        return at

    def _after_block_comment(self, at: i64) -> i64:
        data, end, span = self.data, self.end, self._span(at, 2)
        at += 2
        while at < end:
            code: i64 = data[at]
            at += 1
            if code == NEWLINE:
                self._new_line(at)
            elif code == _STAR and data[at] == _SLASH:
                return at + 1
        self.result.error(span, "bad-token", "this comment is never closed", "end it with `*/`")
        return end

    def _new_line(self, start: i64) -> i64:
        self.line += 1
        self.line_start = start
        return start

    def _continued_word(self, start: i64) -> Word:
        """A word that touches a line continuation may go on after it."""
        data, at = self.data, start
        word = first_word(self.vocabulary, (self.text[start : start + 2 * MAX_WORD] + "\n").replace("\\\n", ""))
        for _ in range(word.length):
            while data[at] == BACKSLASH and data[at + 1] == NEWLINE:
                at = self._new_line(at + 2)
            at += 1
        self.at = at
        return word

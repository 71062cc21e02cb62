"""One section of the module being written."""

from __future__ import annotations

from typing import Final, final

from librt.strings import BytesWriter, read_i64_le, write_i64_le, write_u32_le
from mypy_extensions import i64, mypyc_attr, u8, u32

from shadewright.ir.program import Program
from shadewright.spirv.writer import MAX_INSTRUCTION_WORDS

_ABSENT: Final = -1
_ENDINGS: Final = [bytes(4 - used) for used in range(4)]


@final
@mypyc_attr(acyclic=True)
class Section:
    """It keeps each instruction's span, so that what is later found in the module can be shown in the source."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.data = BytesWriter()
        self.spans = BytesWriter()

    def begin(self, opcode: i64, size: i64, span: i64) -> None:
        """The caller writes the other `size - 1` words."""
        if size > MAX_INSTRUCTION_WORDS:
            message = f"this needs an instruction of {size} words, and SPIR-V's limit is {MAX_INSTRUCTION_WORDS}"
            raise self.program.refusal(span, "limit", message)
        write_u32_le(self.data, u32(size << 16 | opcode))
        write_i64_le(self.spans, span)

    def word(self, word: i64) -> None:
        write_u32_le(self.data, u32(word))

    def words(self, words: list[int]) -> None:
        for word in words:
            self.word(word)

    def put(
        self, opcode: i64, span: i64, first: i64, second: i64 = _ABSENT, third: i64 = _ABSENT, fourth: i64 = _ABSENT
    ) -> None:
        """An instruction of up to four operands, which needs no list."""
        self.begin(opcode, 2 if second < 0 else 3 if third < 0 else 4 if fourth < 0 else 5, span)
        data = self.data
        write_u32_le(data, u32(first))
        if second >= 0:
            write_u32_le(data, u32(second))
        if third >= 0:
            write_u32_le(data, u32(third))
        if fourth >= 0:
            write_u32_le(data, u32(fourth))

    def add(self, opcode: i64, operands: list[int], span: i64 = 0) -> None:
        self.begin(opcode, len(operands) + 1, span)
        self.words(operands)

    def put_text(self, opcode: i64, span: i64, first: i64, second: i64, text: str, more: i64 = 0) -> None:
        """The operands before the text may be -1 for none. The caller writes `more` words after it."""
        data = encoded(text)
        self.begin(opcode, 2 + i64(first >= 0) + i64(second >= 0) + (i64(len(data)) >> 2) + more, span)
        if first >= 0:
            self.word(first)
        if second >= 0:
            self.word(second)
        self.data.write(data)
        self.data.write(_ENDINGS[len(data) & 3])

    def size(self) -> i64:
        return len(self.data) >> 2

    def replace(self, position: i64, word: i64) -> None:
        for index in range(i64(4)):
            self.data[4 * position + index] = u8(word >> 8 * index & 0xFF)


def encoded(text: str) -> bytes:
    """A zero would end the string early."""
    try:
        return (text.replace("\0", " ") if "\0" in text else text).encode()
    except UnicodeEncodeError:
        return text.replace("\0", " ").encode("utf-8", "replace")


def text_words(text: str) -> list[int]:
    data = encoded(text)
    return [int.from_bytes(data[start : start + 4], "little") for start in range(0, len(data) + 1, 4)]


def span_at(spans: bytes, instruction: int) -> int:
    return read_i64_le(spans, instruction * 8) if 0 <= instruction < len(spans) // 8 else 0

"""Builds a module word by word."""

from __future__ import annotations

from typing import Final, final

from librt.strings import BytesWriter, write_u32_le
from mypy_extensions import i64, u8, u32

from shadewright.spirv.header import swap_words
from shadewright.spirv.instruction import Instruction
from shadewright.spirv.module import MAGIC

MAX_INSTRUCTION_WORDS: Final = 0xFFFF


@final
class WordWriter:
    """Positions count words. Callers keep words within 32 bits, and instructions within MAX_INSTRUCTION_WORDS."""

    def __init__(self) -> None:
        self._bytes = BytesWriter()

    def size(self) -> i64:
        return len(self._bytes) >> 2

    def word(self, value: i64) -> None:
        write_u32_le(self._bytes, u32(value))

    def number(self, value: int, words: int) -> None:
        """Low word first, in two's complement."""
        for index in range(words):
            self.word(value >> 32 * index & 0xFFFFFFFF)

    def string(self, text: bytes) -> None:
        self._bytes.write(text)
        for _zero in range(4 - (i64(len(text)) & 3)):
            self._bytes.append(0)

    def header(self, version: int, generator: int = 0, bound: int = 0) -> None:
        for value in MAGIC, version, generator, bound, 0:
            self.word(value)

    def instruction(self, opcode: int, operands: list[int]) -> None:
        self.word(len(operands) + 1 << 16 | opcode)
        for operand in operands:
            self.word(operand)

    def begin(self, opcode: i64) -> i64:
        """Starts an instruction whose length is not known yet; pass the result to `end`."""
        self.word(opcode)
        return self.size() - 1

    def end(self, start: i64) -> None:
        size = self.size() - start
        self._bytes[start * 4 + 2] = u8(size & 0xFF)
        self._bytes[start * 4 + 3] = u8(size >> 8)

    def copy(self, instruction: Instruction) -> None:
        self._bytes.write(instruction.data[instruction.start * 4 : (instruction.start + instruction.size) * 4])

    def at(self, position: i64) -> i64:
        data, first = self._bytes, position * 4
        return i64(data[first]) | i64(data[first + 1]) << 8 | i64(data[first + 2]) << 16 | i64(data[first + 3]) << 24

    def replace(self, position: i64, value: i64) -> None:
        for index in range(i64(4)):
            self._bytes[position * 4 + index] = u8(value >> 8 * index & 0xFF)

    def truncate(self, size: i64) -> None:
        self._bytes.truncate(size * 4)

    def finish(self, big_endian: bool = False) -> bytes:
        data = self._bytes.getvalue()
        return swap_words(data) if big_endian else data

"""Sets and tables of opcodes, for what is asked of every instruction. Hashing an opcode costs more than most passes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, Generic, TypeVar, final

from librt.vecs import vec
from mypy_extensions import i64

from shadewright.ir import ops

T = TypeVar("T")

# The opcodes before any extension's, then those of GLSL.std.450, then the IR's control flow.
_CORE: Final = 416
_EXTENDED: Final = 96
_PRIVATE: Final = 32
_SLOTS: Final = _CORE + _EXTENDED + _PRIVATE


def _slot(opcode: i64) -> i64:
    """-1 for a rare one, which is hashed after all."""
    if opcode < _CORE:
        return opcode
    if ops.PRIVATE <= opcode < ops.PRIVATE + _PRIVATE:
        return _CORE + _EXTENDED + opcode - ops.PRIVATE
    return _CORE + opcode - ops.GLSL if ops.GLSL <= opcode < ops.GLSL + _EXTENDED else -1


@final
class OpcodeSet:
    def __init__(self, opcodes: Iterable[int] = ()) -> None:
        self._words = vec[i64]([0] * (_SLOTS // 32))
        self._rare: set[int] = set()
        for opcode in opcodes:
            self.add(opcode)

    def add(self, opcode: i64) -> None:
        slot = _slot(opcode)
        if slot < 0:
            self._rare.add(opcode)
        else:
            self._words[slot >> 5] |= 1 << (slot & 31)

    def has(self, opcode: i64) -> bool:
        slot = _slot(opcode)
        return opcode in self._rare if slot < 0 else self._words[slot >> 5] >> (slot & 31) & 1 != 0

    def overlaps(self, other: OpcodeSet) -> bool:
        for index in range(len(self._words)):
            if self._words[index] & other._words[index]:
                return True
        return len(self._rare) > 0 and not self._rare.isdisjoint(other._rare)


@final
class OpcodeTable(Generic[T]):
    def __init__(self, entries: dict[int, T]) -> None:
        self._entries = entries
        self._slots: list[T | None] = [None] * _SLOTS
        for opcode, entry in entries.items():
            if _slot(opcode) >= 0:
                self._slots[_slot(opcode)] = entry

    def get(self, opcode: i64) -> T | None:
        slot = _slot(opcode)
        return self._entries.get(opcode) if slot < 0 else self._slots[slot]

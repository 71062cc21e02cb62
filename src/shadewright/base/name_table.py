"""Finds names where they lie in a text, without the cost of slicing one out and hashing it for a dict."""

from __future__ import annotations

from typing import Final, final

from librt.strings import read_i64_le
from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from shadewright.base.int_map import SCATTER, SEED, IntMap

# A name of up to this many bytes is its own key, with its size above them. A longer one is hashed in such pieces.
_PIECE: Final = 7
_PIECE_MASK: Final = (1 << 8 * _PIECE) - 1
_HASHED: Final = 1 << 61


@final
@mypyc_attr(acyclic=True)
class NameTable:
    """Maps names to numbers that are not negative. It starts with room for the `expected` number, and grows."""

    def __init__(self, expected: i64) -> None:
        # A short name's value, or else the place in `_long` of its value, its size, its last 8 bytes and the rest.
        self._map = IntMap(expected)
        self._long = vec[i64](capacity=expected)

    def get(self, text: bytes, start: i64, end: i64) -> i64:
        """The value of `text[start:end]`, or -1."""
        return self.setdefault(text, start, end, -1)

    def setdefault(self, text: bytes, start: i64, end: i64, value: i64) -> i64:
        """The value of `text[start:end]`. If it has none, it is given `value`, unless that is negative."""
        size = end - start
        if size > _PIECE:
            return self._setdefault_long(text, start, end, value)
        word = read_i64_le(text, start) if start + 8 <= len(text) else _last_bytes(text, start)
        return self._map.setdefault(size << 8 * _PIECE | word & (i64(1) << 8 * size) - 1, value)

    def _setdefault_long(self, text: bytes, start: i64, end: i64, value: i64) -> i64:
        last = read_i64_le(text, end - 8)
        key = (SEED ^ last >> 8 & _PIECE_MASK) * SCATTER & _HASHED - 1
        for at in range(start, end - _PIECE, _PIECE):
            key = (key ^ key >> 31 ^ read_i64_le(text, at) & _PIECE_MASK) * SCATTER & _HASHED - 1
        long = self._long
        new: i64 = len(long)
        # Names whose keys collide take the following ones.
        while (place := self._map.setdefault(_HASHED + key, i64(-1) if value < 0 else new)) != new:
            if place < 0:
                return -1
            if long[place + 1] == end - start and long[place + 2] == last:
                piece, at = place + 3, start
                while at + 8 < end and long[piece] == read_i64_le(text, at):
                    piece, at = piece + 1, at + 8
                if at + 8 >= end:
                    return long[place]
            key += 1
        long = append(append(append(long, value), end - start), last)
        for at in range(start, end - 8, 8):
            long = append(long, read_i64_le(text, at))
        self._long = long
        return value


def table_of(values: dict[str, int]) -> NameTable:
    table = NameTable(len(values))
    for name, value in values.items():
        text = name.encode()
        table.setdefault(text, 0, len(text), value)
    return table


def _last_bytes(text: bytes, start: i64) -> i64:
    return int.from_bytes(text[start:], "little")

"""Finds names where they lie in a text, without the cost of slicing one out and hashing it for a dict."""

from __future__ import annotations

from typing import Final, final

from librt.strings import read_i64_le
from librt.vecs import append, vec
from mypy_extensions import i64

# Names are read seven bytes at a time, so that a piece is never negative.
_PIECE: Final = 7
_HASH_BITS: Final = 62
_HASH_MASK: Final = (1 << _HASH_BITS) - 1
_GOLDEN: Final = 0x278DDE6E5FD29F05
# Python's own seed, so that no text can be written to make its names collide.
_SEED: Final = hash("seed") & 0xFFFFFFFF

# The columns of an entry. Entries are known by their offsets, and entry 0 ends a chain.
_NEXT: Final = 0
_HASH: Final = 1
_START: Final = 2
_SIZE: Final = 3
_VALUE: Final = 4
_ENTRY: Final = 5


@final
class NameTable:
    """Maps parts of `text` to numbers that are not negative. It slows down beyond `expected` names."""

    def __init__(self, text: bytes, expected: int) -> None:
        bits: i64 = expected.bit_length() + 1
        self._text = text
        self._shift: i64 = _HASH_BITS - bits
        self._chains = vec[i64]([0] * (1 << bits))
        self._entries = vec[i64]([0] * _ENTRY)

    def add(self, start: i64, end: i64, value: i64) -> None:
        entries, hash = self._entries, _hash(self._text, start, end)
        following, self._chains[hash >> self._shift] = self._chains[hash >> self._shift], len(entries)
        self._entries = append(append(append(append(append(entries, following), hash), start), end - start), value)

    def get(self, text: bytes, start: i64, end: i64) -> i64:
        """The value of `text[start:end]`, or -1."""
        hash = _hash(text, start, end)
        entry = self._chains[hash >> self._shift]
        while entry:
            if self._entries[entry + _HASH] == hash and self._entries[entry + _SIZE] == end - start:
                # Names that differ only in their last pieces never have one hash.
                own, distance = self._text, self._entries[entry + _START] - start
                at = start
                while at + _PIECE < end and read_i64_le(text, at) == read_i64_le(own, at + distance):
                    at += _PIECE
                if at + _PIECE >= end:
                    return self._entries[entry + _VALUE]
            entry = self._entries[entry + _NEXT]
        return -1

    def names(self) -> dict[int, str]:
        """By value."""
        names: dict[int, str] = {}
        for entry in range(_ENTRY, len(self._entries), _ENTRY):
            start, size = self._entries[entry + _START], self._entries[entry + _SIZE]
            names[self._entries[entry + _VALUE]] = self._text[start : start + size].decode("utf-8", "replace")
        return names


def table_of(values: dict[str, int]) -> NameTable:
    table = NameTable("".join(values).encode(), len(values))
    start = 0
    for name, value in values.items():
        end = start + len(name.encode())
        table.add(start, end, value)
        start = end
    return table


def _hash(text: bytes, start: i64, end: i64) -> i64:
    """Each step can be undone, since it multiplies by an odd number."""
    mixed: i64 = _SEED
    while start < end:
        piece = read_i64_le(text, start) if start + 8 <= len(text) else _last_piece(text, start)
        piece &= (i64(1) << 8 * min(end - start, i64(_PIECE))) - 1
        mixed = (mixed ^ mixed >> 31 ^ piece) * _GOLDEN & _HASH_MASK
        start += _PIECE
    return mixed


def _last_piece(text: bytes, start: i64) -> i64:
    return int.from_bytes(text[start:], "little")

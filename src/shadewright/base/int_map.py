"""A map of integers, for hot code: a dict would make an object of each key and of each value."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

# 2^63 divided by the golden ratio, for Fibonacci hashing.
SCATTER: Final = 0x4F1BBCDCBFA53E0B
_FIRST_BITS: Final = 5


@final
@mypyc_attr(acyclic=True)
class IntMap:
    """Keys and values have up to 63 bits, and values are not negative."""

    def __init__(self) -> None:
        self._bits: i64 = _FIRST_BITS
        self._count: i64 = 0
        # A key, then its value plus 1; 0 where there is none.
        self._cells = vec[i64]([0] * (2 << _FIRST_BITS))

    def get(self, key: i64) -> i64:
        """-1 if it has no value."""
        at = self._find(key) + 1
        return self._cells[at] - 1

    def add(self, key: i64, value: i64) -> None:
        """The key has no value yet."""
        self._count += 1
        if 4 * self._count > len(self._cells):
            self._grow()
        self._put(key, value + 1)

    def _find(self, key: i64) -> i64:
        cells, last = self._cells, len(self._cells) - 2
        at = key * SCATTER >> 63 - self._bits & last
        while cells[at + 1] != 0 and cells[at] != key:
            at = at + 2 & last
        return at

    def _put(self, key: i64, cell: i64) -> None:
        at, cells = self._find(key), self._cells
        cells[at], cells[at + 1] = key, cell

    def _grow(self) -> None:
        old = self._cells
        self._bits += 2
        self._cells = vec[i64]([0] * (2 << self._bits))
        for at in range(0, len(old), 2):
            if old[at + 1] != 0:
                self._put(old[at], old[at + 1])

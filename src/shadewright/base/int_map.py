"""A map of integers, for hot code: a dict would make an object of each key and of each value."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

# 2^63 divided by the golden ratio, for Fibonacci hashing.
SCATTER: Final = 0x4F1BBCDCBFA53E0B
# From Python's own seed, so that no shader can be written to make its keys collide.
SEED: Final[i64] = hash("seed") & (1 << 60) - 1


@final
@mypyc_attr(acyclic=True)
class IntMap:
    """Keys and values have up to 63 bits, and values are not negative. It starts with room for `expected` keys."""

    def __init__(self, expected: i64 = 16) -> None:
        self._bits: i64 = 2
        while 1 << self._bits < 2 * expected:
            self._bits += 1
        self._room: i64 = 1 << self._bits - 1
        # A key, then its value plus 1; 0 where there is none. At most half of the pairs are in use.
        self._cells = vec[i64]([0] * (2 << self._bits))

    def get(self, key: i64) -> i64:
        """-1 if it has no value."""
        return self.setdefault(key, -1)

    def setdefault(self, key: i64, value: i64) -> i64:
        """Its value. If it has none, it is given `value`, unless that is negative."""
        cells, last = self._cells, len(self._cells) - 2
        at = (key ^ SEED) * SCATTER >> 63 - self._bits & last
        while (cell := cells[at + 1]) != 0:
            if cells[at] == key:
                return cell - 1
            at = at + 2 & last
        if value >= 0:
            cells[at], cells[at + 1] = key, value + 1
            self._room -= 1
            if self._room < 0:
                self._grow()
        return value

    def _grow(self) -> None:
        old = self._cells
        self._bits += 2
        self._room = 1 << self._bits - 1
        self._cells = vec[i64]([0] * (2 << self._bits))
        for at in range(0, len(old), 2):
            if old[at + 1] != 0:
                self.setdefault(old[at], old[at + 1] - 1)

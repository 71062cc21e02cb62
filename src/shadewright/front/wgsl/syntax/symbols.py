"""One Symbol for each spelling of a word or a number."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from shadewright.base.name_table import NameTable, table_of
from shadewright.front.wgsl.library.predeclared import PREDECLARED
from shadewright.front.wgsl.syntax import attribute_kinds
from shadewright.front.wgsl.syntax import tokens as t
from shadewright.front.wgsl.tree import NO_SYMBOL, Symbol

_CHARACTERS_TO_A_NAME: Final = 16
_MOST_EXPECTED: Final = 1000

_COMMON_WORDS: Final = list(dict.fromkeys([*attribute_kinds.BY_NAME, *PREDECLARED, *t.WORDS]))
_COMMON_INDEXES: Final = table_of({word: index for index, word in enumerate(_COMMON_WORDS)})
_COMMON: Final = vec[Symbol](
    [Symbol(word, t.WORDS.get(word, t.IDENTIFIER), PREDECLARED.get(word)) for word in _COMMON_WORDS]
)


@final
@mypyc_attr(acyclic=True)
class Symbols:
    """`data` is the `narrowed` text."""

    def __init__(self, text: str, data: bytes) -> None:
        expected = min(len(text) // _CHARACTERS_TO_A_NAME, _MOST_EXPECTED)
        self.listed = vec[Symbol]([NO_SYMBOL], capacity=expected + 1)
        self._text = text
        self._data = data
        self._indexes = NameTable(expected)
        self._wide_indexes: dict[str, int] | None = None

    def index(self, kind: i64, start: i64, end: i64) -> i64:
        """In `listed`, of a NUMBER or an IDENTIFIER in ASCII. Such a word may turn out to be a keyword."""
        count: i64 = len(self.listed)
        index = self._indexes.setdefault(self._data, start, end, count)
        if index == count:
            self.listed = append(self.listed, self._new(kind, start, end))
        return index

    def wide_index(self, start: i64, end: i64) -> i64:
        """Of a word with letters beyond ASCII, which `data` does not tell apart."""
        indexes = self._wide_indexes = self._wide_indexes or {}
        index = indexes.setdefault(self._text[start:end], len(self.listed))
        if index == len(self.listed):
            self.listed = append(self.listed, self._new(t.IDENTIFIER, start, end))
        return index

    def _new(self, kind: i64, start: i64, end: i64) -> Symbol:
        data = self._data
        if kind == t.IDENTIFIER and (index := _COMMON_INDEXES.get(data, start, end)) >= 0:
            common = _COMMON[index]
            # A program changes the symbols of its identifiers, and only reads those of keywords.
            return Symbol(common.name, kind, common.declaration) if common.token == t.IDENTIFIER else common
        if data[start] == ord("_") and data[start + 1] == ord("_"):
            kind = t.RESERVED
        return Symbol(self._text[start:end], kind, None)

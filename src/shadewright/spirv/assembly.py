"""An assembled module, and the way back from its words to its text."""

from __future__ import annotations

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from shadewright.base.diagnostics import Diagnostic, Location
from shadewright.grammar.load import BUILT_IN
from shadewright.grammar.specs import Grammar
from shadewright.spirv.instruction import word_at
from shadewright.spirv.module import Module
from shadewright.spirv.reader import read_module
from shadewright.spirv.scanner import token_end


@final
class Assembly:
    """`data` lacks the instructions that `diagnostics` complain of."""

    def __init__(self, text: bytes, file: str | None) -> None:
        self.text = text
        self.file = file
        self.data = b""
        self.diagnostics: list[Diagnostic] = []
        # Pairs of an id and where a token names it.
        self._named = vec[i64]()
        # For each word of `data`, a word that holds the offset of its token in `text`.
        self.origins = b""
        self._last_offset = 0
        self._last_line = 1

    def note_name(self, id: i64, start: i64) -> None:
        self._named = append(append(self._named, id), start)

    def module(self, grammar: Grammar = BUILT_IN) -> Module:
        module = read_module(self.data, grammar)
        for at in range(0, len(self._named), 2):
            start = self._named[at + 1]
            name = self.text[start + 1 : token_end(self.text, start)]
            module.text_names[self._named[at]] = name.decode("utf-8", "replace")
        # Never empty, so that a text with only numeric ids is also known to have its own names.
        module.text_names[0] = "0"
        return module

    def location(self, start: int, size: int = 1) -> Location:
        """Where the `size` words of `data` from word `start` on were written."""
        offsets = [word_at(self.origins, index) for index in range(start, min(start + size, len(self.origins) // 4))]
        if not offsets:
            return Location(self.file)
        return self.span(min(offsets), token_end(self.text, max(offsets)))

    def span(self, start: int, end: int) -> Location:
        """Bytes of `text`, as far as they are on one line."""
        text = self.text
        first = text.rfind(b"\n", 0, start) + 1
        last = text.find(b"\n", start)
        if last < 0:
            last = len(text)
        before = len(text[first:start].decode("utf-8", "replace"))
        width = len(text[start : min(end, last)].decode("utf-8", "replace"))
        excerpt = text[first:last].decode("utf-8", "replace").removesuffix("\r")
        return Location(self.file, self._line_at(start), before + 1, excerpt, before, width)

    def _line_at(self, offset: int) -> int:
        """Counts on from the last answer, since diagnostics come nearly in order."""
        self._last_line += self.text.count(b"\n", self._last_offset, offset)
        self._last_line -= self.text.count(b"\n", offset, self._last_offset)
        self._last_offset = offset
        return self._last_line

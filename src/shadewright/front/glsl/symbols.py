"""What each name stands for at the parser's place."""

from __future__ import annotations

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from shadewright.front.glsl.operands import Symbol
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.preprocessor.words import Vocabulary


@final
class Symbols:
    """The innermost symbol of each name, by the index of its word, so that using a name needs no search."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.by_word = vec[Symbol | None]([None] * len(vocabulary.words))

    def index(self, name: str) -> i64:
        """The shader need not have spelled the name."""
        index = self._vocabulary.word(tk.IDENTIFIER, name).index
        while index >= len(self.by_word):
            self.by_word = append(self.by_word, None)
        return index

    def get(self, name: str) -> Symbol | None:
        index = self.index(name)
        return self.by_word[index]

    def put(self, name: str, symbol: Symbol) -> None:
        index = self.index(name)
        self.by_word[index] = symbol

    def names(self) -> list[str]:
        return [self._vocabulary.words[at].text for at in range(len(self.by_word)) if self.by_word[at] is not None]

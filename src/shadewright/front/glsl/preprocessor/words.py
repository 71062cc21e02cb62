"""Words, which are made once for each spelling and know their macro; and sequences of their uses."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64, mypyc_attr

from shadewright.base.name_table import NameTable
from shadewright.front.glsl.preprocessor import tokens as t
from shadewright.front.scanning import narrowed

# From a name, the version and the profile to the name's value. Asked about `VULKAN` and names that start with `GL_`.
Predefined = Callable[[str, int, str], str | None]

# A token's code holds its kind, these two flags, its word's index and, in a macro's body, its parameter's number.
KIND: Final = 0x3F
# It follows white space.
SPACED: Final = 0x40
# It named a macro inside that macro, and never expands.
FROZEN: Final = 0x80
INDEX_SHIFT: Final = 8
PARAMETER_SHIFT: Final = 40
_INDEX: Final = 0xFFFFFFFF

_PADDING: Final = b"\n" * 8
_USUAL_WORDS: Final = 128


@final
@mypyc_attr(acyclic=True)
class Tokens:
    """A code and a span for each token, with no object for any."""

    def __init__(self, room: i64) -> None:
        self.size: i64 = 0
        self.data = vec[i64]([0] * (2 * room + 2))

    def add(self, code: i64, span: i64) -> None:
        at = 2 * self.size
        if at == len(self.data):
            self._grow()
        data = self.data
        data[at] = code
        data[at + 1] = span
        self.size += 1

    def _grow(self) -> None:
        self.data = extend(self.data, self.data)

    def code(self, at: i64) -> i64:
        at *= 2
        return self.data[at]

    def span(self, at: i64) -> i64:
        at = 2 * at + 1
        return self.data[at]

    def merge(self, at: i64, code: i64, span: i64) -> None:
        """One token takes the place of the two from `at` on."""
        data = self.data
        data[2 * at], data[2 * at + 1] = code, span
        self.size -= 1
        for position in range(2 * at + 2, 2 * self.size):
            data[position] = data[position + 2]


@final
@mypyc_attr(acyclic=True)
class Macro:
    """`parameters` is None for a macro without parentheses.

    The body of `__LINE__` and its kin is `computed` at each use. A macro is `busy` while its expansion is read.
    """

    def __init__(self, name: str, span: i64, parameters: list[str] | None, body: Tokens) -> None:
        self.name = name
        self.span = span
        self.parameters = parameters
        self.body = body
        self.pastes = False
        self.computed = False
        self.busy = False


@final
@mypyc_attr(acyclic=True)
class Word:
    """`index` counts a shader's words from 0, for tables by word."""

    def __init__(self, kind: i64, text: str, index: i64) -> None:
        self.kind = kind
        self.text = text
        self.length: i64 = len(text)
        self.index = index
        self.code = index << INDEX_SHIFT | kind
        self.macro: Macro | None = None
        # Its number, from 1, among the parameters of the macro that is being defined.
        self.parameter: i64 = 0


_OPERATORS: Final = vec[Word]([Word(kind, text, kind) for kind, text in enumerate(t.SPELLINGS)])


def scannable(text: str) -> bytes:
    return narrowed(text, _PADDING)


@final
class Vocabulary:
    """Every word of one shader; an operator's index is its kind. Predefined macros are made when first named."""

    def __init__(self, predefined: Predefined | None) -> None:
        self.version = 100
        self.profile = ""
        self.words = _OPERATORS[:]
        self._predefined = predefined
        self._indexes = NameTable(_USUAL_WORDS)

    @property
    def es(self) -> bool:
        return self.profile == "es" or self.version == 100

    def word_of(self, code: i64) -> Word:
        index = code >> INDEX_SHIFT & _INDEX
        return self.words[index]

    def spell(self, tokens: Tokens) -> str:
        codes = [tokens.code(at) for at in range(tokens.size)]
        return "".join([(" " if code & SPACED else "") + self.word_of(code).text for code in codes]).lstrip()

    def word(self, kind: i64, text: str) -> Word:
        return self.intern(kind, text, scannable(text), 0, len(text))

    def intern(self, kind: i64, text: str, data: bytes, start: i64, end: i64) -> Word:
        """`data` is `scannable(text)`."""
        index = self._indexes.setdefault(data, start, end, len(self.words))
        return self.words[index] if index < len(self.words) else self._first_met(kind, text[start:end], data[start])

    def _first_met(self, kind: i64, text: str, first: i64) -> Word:
        word = self.unique(kind, text)
        if first == ord("G") or first == ord("V") or first == ord("_"):
            word.macro = self._built_in(text)
        return word

    def unique(self, kind: i64, text: str) -> Word:
        """A new word, which `intern` does not find."""
        word = Word(kind, text, len(self.words))
        self.words = append(self.words, word)
        return word

    def _built_in(self, name: str) -> Macro | None:
        if name in ("__LINE__", "__FILE__", "__VERSION__"):
            macro = Macro(name, 0, None, Tokens(0))
            macro.computed = True
            return macro
        value = self._value(name) if name == "VULKAN" or name.startswith("GL_") else None
        return None if value is None else Macro(name, 0, None, self.number(value, 0, 0))

    def number(self, digits: str, flags: i64, span: i64) -> Tokens:
        tokens = Tokens(0)
        tokens.add(self.word(t.NUMBER, digits).code | flags, span)
        return tokens

    def _value(self, name: str) -> str | None:
        if name == "GL_ES":
            defined = self.es
        elif name == "GL_FRAGMENT_PRECISION_HIGH":
            defined = self.es or self.version >= 130
        elif name == "GL_core_profile":
            defined = not self.es and self.version >= 150
        elif name == "GL_compatibility_profile":
            defined = self.profile == "compatibility"
        else:
            return None if self._predefined is None else self._predefined(name, self.version, self.profile)
        return "1" if defined else None

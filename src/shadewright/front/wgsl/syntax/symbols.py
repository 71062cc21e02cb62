"""One Symbol for each spelling, found by a number that is worked out while scanning, so no string is made to look."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from shadewright.front.wgsl.library.predeclared import PREDECLARED
from shadewright.front.wgsl.syntax import attribute_kinds
from shadewright.front.wgsl.syntax import tokens as t
from shadewright.front.wgsl.tree import NO_SYMBOL, Symbol

# What `narrowed` makes of a character outside ASCII. WGSL has no use for a real `?`.
WIDE: Final = 63
# A word's key has six bits for each letter. Unless it has this bit, no other spelling has that key.
_INEXACT: Final = 1 << 60
_MOST_EXACT: Final = 10
_ALPHABET: Final = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_LETTERS: Final = bytes([_ALPHABET.find(chr(code)) + 1 for code in range(128)])
_MOST_SLOTS: Final = 1 << 16


def narrowed(text: str) -> bytes:
    """A byte for each character. Looking ahead needs no bounds test, since WGSL forbids the null character."""
    return text.encode("ascii", "replace") + b"\0\0\0"


def scan_word(text: str, data: bytes, start: i64) -> tuple[i64, i64]:
    """The key and the end of the word at `start`."""
    letters = _LETTERS
    key: i64 = 0
    inexact: i64 = 0
    at = start
    while True:
        code: i64 = data[at]
        letter: i64 = letters[code]
        if not letter:
            if code != WIDE or not ("a" + text[at]).isidentifier():
                if at - start > _MOST_EXACT:
                    inexact = _INEXACT
                return key | inexact, at
            letter, inexact = ord(text[at]) & 63, _INEXACT
        key = (key & (1 << 54) - 1) << 6 | letter ^ key >> 54
        at += 1


def number_key(data: bytes, start: i64, end: i64) -> i64:
    """Negative, unlike a word's."""
    key: i64 = 0
    for at in range(start, end):
        code: i64 = data[at]
        key = (key & (1 << 49) - 1) << 7 | code ^ key >> 49
    return -1 << 61 | key | (_INEXACT if end - start > 8 else 0)


@final
@mypyc_attr(acyclic=True)
class Symbols:
    """An entry is `index << 8 | kind`: a place in `listed`, and a token. `_slots` has pairs of a key and an entry."""

    def __init__(self, text: str, reach: i64) -> None:
        """A spelling that finds no room within `reach` slots goes into a dict, so no text makes the search long."""
        count: i64 = 64
        while count * 4 < len(text) and count < _MOST_SLOTS:
            count *= 2
        self.listed = vec[Symbol]([NO_SYMBOL], capacity=count // 2)
        self._text = text
        self._slots = vec[i64]([0] * (2 * count))
        self._mask: i64 = 2 * count - 2
        self._reach = reach
        self._crowded: dict[str, int] = {}

    def _slot(self, key: i64, text: str, start: i64, end: i64) -> i64:
        """The one that has `text[start:end]` or is free for it, or -1."""
        slot = (key ^ key >> 29) * 0x2545F4914F6CDD1D >> 40 & self._mask
        for _probe in range(self._reach):
            found = self._slots[slot]
            if found == key:
                if not key & _INEXACT or _spells(self.listed[self._slots[slot + 1] >> 8].name, text, start, end):
                    return slot
            elif not found:
                return slot
            slot = slot + 2 & self._mask
        return -1

    def _entry(self, symbol: Symbol) -> i64:
        index: i64 = len(self.listed)
        self.listed = append(self.listed, symbol)
        return index << 8 | symbol.token

    def intern(self, key: i64, start: i64, end: i64) -> i64:
        """The entry of that part of the text."""
        slot = self._slot(key, self._text, start, end)
        if slot < 0:
            name = self._text[start:end]
            if name not in self._crowded:
                self._crowded[name] = self._entry(_new_symbol(key, self._text, start, end))
            return self._crowded[name]
        if not self._slots[slot]:
            self._slots[slot] = key
            self._slots[slot + 1] = self._entry(_new_symbol(key, self._text, start, end))
        return self._slots[slot + 1]

    def find(self, key: i64, text: str, start: i64, end: i64) -> Symbol:
        """Of a part of another text; NO_SYMBOL if there is none."""
        return self.listed[self._slots[self._slot(key, text, start, end) + 1] >> 8]

    def add(self, symbol: Symbol) -> None:
        name = symbol.name
        key, end = scan_word(name, narrowed(name), 0)
        slot = self._slot(key, name, 0, end)
        self._slots[slot] = key
        self._slots[slot + 1] = self._entry(symbol)


def _spells(name: str, text: str, start: i64, end: i64) -> bool:
    if len(name) != end - start:
        return False
    at = start
    while at < end and ord(name[at - start]) == ord(text[at]):
        at += 1
    return at == end


def _common_words() -> Symbols:
    words = [*attribute_kinds.BY_NAME, *PREDECLARED, *t.WORDS]
    common = Symbols(" ".join(words), _MOST_SLOTS)
    for word in words:
        common.add(Symbol(word, t.WORDS.get(word, t.IDENTIFIER), PREDECLARED.get(word)))
    return common


_COMMON: Final = _common_words()


def _new_symbol(key: i64, text: str, start: i64, end: i64) -> Symbol:
    if key < 0:
        return Symbol(text[start:end], t.NUMBER, None)
    common = _COMMON.find(key, text, start, end)
    if common is NO_SYMBOL:
        reserved = end - start > 1 and ord(text[start]) == 95 and ord(text[start + 1]) == 95
        return Symbol(text[start:end], t.RESERVED if reserved else t.IDENTIFIER, None)
    # A program changes the symbols of its identifiers, and only reads those of keywords.
    return Symbol(common.name, t.IDENTIFIER, common.declaration) if common.token == t.IDENTIFIER else common

"""Legal and distinct identifiers that stay close to the source's."""

from __future__ import annotations

from typing import Final, final

from librt.strings import StringWriter
from mypy_extensions import i64

_LONGEST: Final = 200


def _is_alphanumeric(code: i64) -> bool:
    return ord("a") <= code | 0x20 <= ord("z") or ord("0") <= code <= ord("9")


def _is_plain(name: str) -> bool:
    """An ASCII letter, then letters, digits and single underscores."""
    follows_gap = True
    for index in range(i64(len(name))):
        code = ord(name[index])
        if not (_is_alphanumeric(code) or (code == ord("_") and not follows_gap)):
            return False
        follows_gap = code == ord("_")
    return 0 < len(name) <= _LONGEST and ord(name[0]) > ord("9")


def _words(text: str) -> str:
    """Its runs of ASCII letters and digits, joined by underscores."""
    words = StringWriter()
    follows_gap = False
    for index in range(i64(min(len(text), _LONGEST))):
        code = ord(text[index])
        # glslang appends a function's parameter types after a parenthesis.
        if code == ord("("):
            break
        if _is_alphanumeric(code):
            if follows_gap and len(words):
                words.append(ord("_"))
            words.append(code)
        follows_gap = not _is_alphanumeric(code)
    return words.getvalue()


def _bit_of(text: str, index: i64) -> i64:
    return 1 << i64(ord(text[index])) % 63


@final
class Reserved:
    """`words` are keywords and every built-in name that the output may use. The rest are forbidden parts."""

    def __init__(self, words: frozenset[str], prefixes: tuple[str, ...] = (), suffixes: tuple[str, ...] = ()) -> None:
        self.words = words
        self._prefixes = prefixes
        self._suffixes = suffixes
        # One letter clears most names of them all.
        self._first_letters: i64 = sum({_bit_of(prefix, 0) for prefix in prefixes})
        self._last_letters: i64 = sum({_bit_of(suffix, -1) for suffix in suffixes})

    def starts(self, name: str) -> bool:
        return self._first_letters & _bit_of(name, 0) != 0 and name.startswith(self._prefixes)

    def ends(self, name: str) -> bool:
        return self._last_letters & _bit_of(name, -1) != 0 and name.endswith(self._suffixes)


@final
class Namer:
    def __init__(self, reserved: Reserved) -> None:
        self._reserved = reserved
        # Each name that is not free, with the last number that was put after it.
        self._global: dict[str, int] = {}
        self._local: dict[str, int] = {}
        self._temporaries = 0

    def start_function(self) -> None:
        """Name everything global first: locals avoid only the global names that exist."""
        self._local = {}
        self._temporaries = 0

    def take_global(self, wanted: str, fallback: str) -> str:
        return self._take(self.legal(wanted) or fallback, self._global)

    def take_local(self, wanted: str) -> str:
        name = self.legal(wanted) if wanted else ""
        if name:
            return self._take(name, self._local)
        # No other name starts with an underscore.
        self._temporaries += 1
        return f"_{self._temporaries}"

    def members(self, wanted: list[str]) -> list[str]:
        """For one struct."""
        taken: dict[str, int] = {}
        return [self._take(self.legal(name) or f"member{index}", taken) for index, name in enumerate(wanted)]

    def legal(self, name: str) -> str:
        """Empty if nothing of it can be kept."""
        if not _is_plain(name):
            name = _words(name)
        if not len(name):
            return name
        if ord(name[0]) <= ord("9") or self._reserved.starts(name):
            return f"v_{name}"
        return f"{name}_" if self._reserved.ends(name) else name

    def _take(self, base: str, taken: dict[str, int]) -> str:
        name, number = base, taken.get(base, -1)
        is_taken = number >= 0
        while is_taken or name in self._reserved.words or (taken is not self._global and name in self._global):
            number = max(number, 0) + 1
            name = f"{base.removesuffix('_')}_{number}"
            is_taken = name in taken
        if number > 0:
            taken[base] = number
        taken[name] = 0
        return name

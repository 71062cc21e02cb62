"""The "did you mean" of a diagnostic."""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

_LONGEST: Final = 64
_MOST_COMPARED: Final = 2000
_MOST_LISTED: Final = 16
_MOST_BITS: Final = 60


def _within_reach(word: str, known: list[str], likeness: float) -> list[str]:
    """`_matched` is slow, and is never above the longest common subsequence, which is quick to count in bits."""
    if len(word) > _MOST_BITS:
        return [name for name in known if len(name) <= 4 * len(word)]
    places = vec[i64]([0] * 32)
    for at in range(i64(len(word))):
        places[ord(word[at]) & 31] |= 1 << at
    everywhere: i64 = (1 << len(word)) - 1
    found: list[str] = []
    for name in known:
        size: i64 = len(name)
        needed = likeness * (len(word) + len(name)) / 2 - 1e-9
        if min(len(name), len(word)) < needed:
            continue
        unmatched = everywhere
        for at in range(size):
            matches = unmatched & places[ord(name[at]) & 31]
            unmatched = (unmatched + matches | unmatched - matches) & everywhere
        common: i64 = len(word)
        while unmatched:
            unmatched &= unmatched - 1
            common -= 1
        if float(common) >= needed:
            found.append(name)
    return found


def _matched(name: str, name_start: i64, name_end: i64, word: str, word_start: i64, word_end: i64) -> i64:
    """Ratcliff and Obershelp's count: the first longest common run, and the same again on each side of it."""
    longest: i64 = 0
    in_name, in_word = name_start, word_start
    for first in range(name_start, name_end):
        for second in range(word_start, word_end):
            size: i64 = 0
            room = min(name_end - first, word_end - second)
            while size < room and ord(name[first + size]) == ord(word[second + size]):
                size += 1
            if size > longest:
                longest, in_name, in_word = size, first, second
    if longest == 0:
        return 0
    before = _matched(name, name_start, in_name, word, word_start, in_word)
    return before + longest + _matched(name, in_name + longest, name_end, word, in_word + longest, word_end)


def closest(word: str, known: list[str], likeness: float = 0.6) -> str | None:
    """As `difflib.get_close_matches` chooses, which is many times slower."""
    best: str | None = None
    for name in _within_reach(word, known, likeness) if len(word) <= _LONGEST else []:
        total = len(name) + len(word)
        score = 2.0 * int(_matched(name, 0, len(name), word, 0, len(word))) / total if total else 1.0
        if score > likeness or (score == likeness and (best is None or name > best)):
            best, likeness = name, score
    return best


def did_you_mean(word: str, known: list[str]) -> str | None:
    sized = [name for name in known[:_MOST_COMPARED] if -4 <= len(name) - len(word) <= 4]
    near = {name.lower(): name for name in (_within_reach(word, sized, 0.7) if word.isascii() else sized)}
    close = closest(word.lower(), list(near), 0.7)
    return f"did you mean `{near[close]}`?" if close else None


def one_of(word: str, known: list[str]) -> str | None:
    """Lists a few choices if none is near."""
    return did_you_mean(word, known) or (f"the choices are {', '.join(known)}" if len(known) <= _MOST_LISTED else None)


def no_such(what: str, name: object, known: list[str], owner: str = "") -> str:
    """A whole message, for a name that the caller of the Python API gave."""
    close = closest(str(name), known)
    choices = f"the choices are {', '.join(map(repr, known[:20]))}" if known else "there are none"
    start = f"{owner!r} has no" if owner else "there is no"
    return f"{start} {what} {name!r}; {f'did you mean {close!r}?' if close else choices}"

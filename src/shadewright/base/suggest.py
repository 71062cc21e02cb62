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
    """difflib is slow, and never matches more than the longest common subsequence, which is quick to count in bits."""
    if len(word) > _MOST_BITS:
        return known
    places = vec[i64]([0] * 32)
    for at in range(len(word)):
        places[ord(word[at]) & 31] |= 1 << at
    everywhere: i64 = (1 << len(word)) - 1
    found: list[str] = []
    for name in known:
        unmatched = everywhere
        for at in range(len(name)):
            matches = unmatched & places[ord(name[at]) & 31]
            unmatched = (unmatched + matches | unmatched - matches) & everywhere
        common = len(word)
        while unmatched:
            unmatched &= unmatched - 1
            common -= 1
        if 2.0 * common >= likeness * (len(word) + len(name)) - 1e-9:
            found.append(name)
    return found


def closest(word: str, known: list[str], likeness: float = 0.6) -> str | None:
    known = _within_reach(word, known, likeness)
    if not known:
        return None
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, known, 1, likeness)), None)


def did_you_mean(word: str, known: list[str]) -> str | None:
    sized = [name for name in known[:_MOST_COMPARED] if -4 <= len(name) - len(word) <= 4]
    near = {name.lower(): name for name in (_within_reach(word, sized, 0.7) if word.isascii() else sized)}
    close = closest(word.lower(), list(near), 0.7) if len(word) <= _LONGEST else None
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

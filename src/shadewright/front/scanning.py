"""What the scanners of GLSL and WGSL share. Both read bytes, since indexing a string is slower."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

# What `narrowed` makes of a character outside ASCII.
WIDE: Final = 63


def narrowed(text: str, padding: bytes) -> bytes:
    """A byte for each character. The `padding` ends every token, so that looking ahead needs no bounds test."""
    return text.encode("ascii", "replace") + padding


def digits_end(data: bytes, at: i64, hexadecimal: bool) -> i64:
    while True:
        code: i64 = data[at]
        if not (ord("0") <= code <= ord("9") or (hexadecimal and ord("a") <= code | 32 <= ord("f"))):
            return at
        at += 1

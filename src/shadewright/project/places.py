"""Where a diagnostic is in a file as it is stored, for readers that open the file: editors and code review."""
# interpreted

from __future__ import annotations

import re
from typing import Final

from shadewright.base.diagnostics import Location

# WGSL also ends a line at a form feed and the like, but editors do not.
LINE_END: Final = re.compile(r"\r\n|[\r\n]")


def find(lines: list[str], place: Location) -> tuple[int, int, int]:
    """The line, start and end, from 0.

    `#line` changes numbers, so a place whose line has other text is at the nearest line that has its own.
    """
    line = min(max((place.line or 1) - 1, 0), len(lines) - 1)
    if place.excerpt not in lines[line]:
        having = [number for number, text in enumerate(lines) if place.excerpt in text]
        line = min(having, key=lambda number: abs(number - line), default=line)
    text = lines[line]
    start = min(max(text.find(place.excerpt), 0) + place.start, len(text))
    return line, start, min(start + (place.width or len(text)), len(text))

"""Diagnostics as text for people."""

from __future__ import annotations

from typing import Final

from shadewright.base.diagnostics import ERROR, UNDECIDED, WARNING, Diagnostic, Location

_COLOURS: Final = {ERROR: "1;31", WARNING: "1;33", UNDECIDED: "1;35"}
_FRAME: Final = "1;34"
_WIDEST_EXCERPT: Final = 160


def printable(text: str) -> str:
    """Text from a shader or a device file, with control characters spelled out so that no terminal obeys them."""
    if text.isprintable():
        return text
    return "".join([c if c.isprintable() else c.encode("unicode_escape").decode() for c in text])


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text


def render(diagnostic: Diagnostic, colour: bool = False) -> str:
    style = _COLOURS[diagnostic.severity]
    places = [diagnostic.location] + [note.location for note in diagnostic.remarks if note.location is not None]
    margin = " " * max([len(str(place.line or "")) for place in places] + [2])
    heading = paint(f"{diagnostic.severity}[{diagnostic.code}]", style, colour)
    lines = [heading + paint(f": {printable(diagnostic.message)}", "1", colour)]
    lines += _excerpt(diagnostic.location, diagnostic.instruction, diagnostic.label, margin, style, colour)
    footer = f"{margin} {paint('=', _FRAME, colour)} "
    for note in diagnostic.remarks:
        lines.append(f"{footer}note: {printable(note.text)}")
        if note.location is not None:
            lines += _excerpt(note.location, note.instruction, "", margin, _FRAME, colour)
    if diagnostic.vuid:
        lines.append(f"{footer}rule: {diagnostic.vuid}")
    if diagnostic.help:
        lines.append(f"{footer}help: {printable(diagnostic.help)}")
    return "\n".join(lines)


def describe_place(location: Location, instruction: int | None) -> str:
    if location.line is not None:
        column = f":{location.column}" if location.column else ""
        return printable(f"{location.file or '<input>'}:{location.line}{column}")
    parts = [location.file or "", "" if instruction is None else f"instruction {instruction}"]
    return printable(", ".join([part for part in parts if part]))


def _excerpt(place: Location, instruction: int | None, label: str, margin: str, style: str, colour: bool) -> list[str]:
    where = describe_place(place, instruction)
    lines = [f"{margin}{paint('-->', _FRAME, colour)} {where}"] if where else []
    bar = paint(f"{margin} |", _FRAME, colour)
    if not place.excerpt:
        return [*lines, f"{bar} {printable(label)}"] if label else lines
    end = place.start + place.width
    before, marked, after = [
        printable(part.replace("\t", "    "))
        for part in (place.excerpt[: place.start], place.excerpt[place.start : end], place.excerpt[end:])
    ]
    if len(before) + len(marked) + len(after) > _WIDEST_EXCERPT:
        before, marked, after = _keep_end(before, 50), _keep_start(marked, 80), _keep_start(after, 30)
    number = paint(f"{place.line or ''!s:>{len(margin)}} |", _FRAME, colour)
    carets = paint(f"{'^' * max(_columns(marked), 1)} {printable(label)}".rstrip(), style, colour)
    return [*lines, bar, f"{number} {before}{marked}{after}", f"{bar} {' ' * _columns(before)}{carets}"]


def _keep_start(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "..."


def _keep_end(text: str, length: int) -> str:
    return text if len(text) <= length else "..." + text[-length:]


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    import unicodedata

    return sum([0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text])

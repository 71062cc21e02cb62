"""Diagnostics for code review: their places in a checkout, their text, and GitHub's workflow commands."""
# interpreted

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from shadewright.base.diagnostics import WARNING, Diagnostic, Location, Note
from shadewright.base.files import describe_error, read_file, text_of
from shadewright.base.render import describe_place, printable
from shadewright.project.places import LINE_END, find

_COMMAND_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = {**_COMMAND_ESCAPES, **str.maketrans({":": "%3A", ",": "%2C"})}


class Spot(NamedTuple):
    """`path` is relative to the checkout's root, if it is inside. Numbers count from 1, and 0 is for none."""

    path: Path
    line: int = 0
    column: int = 0
    end_column: int = 0


class Checkout:
    """The Git repository around the working folder, or else that folder."""

    def __init__(self) -> None:
        here = Path.cwd()
        self.root = next((each for each in [here, *here.parents] if (each / ".git").exists()), here)
        self._lines: dict[str, list[str]] = {}

    def path(self, file: str) -> Path:
        path = Path(os.path.realpath(file))
        return path.relative_to(self.root) if path.is_relative_to(self.root) else path

    def spot(self, place: Location, shader: str | None) -> Spot | None:
        """A place that is in no file, such as `-D` or the lost source of a module, stands for all of `shader`."""
        if not place.file or not os.path.isfile(place.file):
            if shader and os.path.isfile(shader):
                return Spot(self.path(shader))
            if not place.file or place.file.startswith("<") or "\0" in place.file:
                return None
        if place.line is None:
            return Spot(self.path(place.file))
        lines = self._read(place.file) if place.excerpt else []
        line, start, end = find(lines, place) if lines else (place.line - 1, place.start, place.start + place.width)
        columns = (start + 1, end + 1) if place.excerpt else (0, 0)
        return Spot(self.path(place.file), max(line, 0) + 1, *columns)

    def _read(self, file: str) -> list[str]:
        if file not in self._lines:
            try:
                self._lines[file] = LINE_END.split(text_of(read_file(file)))
            except OSError:
                self._lines[file] = []
        return self._lines[file]


def plain_text(
    each: Diagnostic,
    is_elsewhere: bool,
    escape: Callable[[str], str] = printable,
    note_text: Callable[[Note], str] | None = None,
) -> str:
    """Its line is named only if it will be shown elsewhere. `note_text` does its own escaping."""
    if each.line is None:
        place = "" if each.instruction is None else f"at instruction {each.instruction}"
    else:
        place = f"at {describe_place(each.location, None)}" if is_elsewhere else ""
    lines = [escape(line) for line in (each.message, each.label, place) if line]
    lines += [f"note: {escape(note.text) if note_text is None else note_text(note)}" for note in each.remarks]
    lines += [f"{kind}: {escape(text)}" for kind, text in (("rule", each.vuid), ("help", each.help)) if text]
    return "\n".join(lines)


def github(found: list[tuple[Diagnostic, str]], failures: list[Exception]) -> str:
    """Each diagnostic comes with the shader that has it. What is undecided fails the check too."""
    checkout, lines = Checkout(), []
    for each, shader in found:
        spot = checkout.spot(each.location, shader)
        place = {"file": spot.path.as_posix(), "line": spot.line, "col": spot.column} if spot else {}
        text = plain_text(each, not (spot and spot.line))
        lines.append(_command(WARNING if each.severity == WARNING else "error", place, each.code, text))
    lines += [_command("error", {}, "not checked", printable(describe_error(error))) for error in failures]
    return "".join(lines)


def _command(level: str, place: Mapping[str, object], title: str, text: str) -> str:
    fields = {**place, "title": title}
    known = [f"{key}={printable(str(value)).translate(_PROPERTY_ESCAPES)}" for key, value in fields.items() if value]
    return f"::{level} {','.join(known)}::{text.translate(_COMMAND_ESCAPES)}\n"

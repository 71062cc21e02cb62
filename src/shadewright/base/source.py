"""Source text, and places in it.

A span is one integer that holds a file's index, a line, a column and a length, so that syntax and IR carry their
place at no cost. Lines and columns count from 1, columns in characters. NO_SPAN is nowhere, and a negative span is
`~index` of an instruction in a SPIR-V module that has no line information.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from shadewright.base.diagnostics import ERROR, Diagnostic, Location, Report, ShaderError

NO_SPAN: Final = 0
MAX_FILES: Final = 0xFFF
_MAX_LINE: Final = 0x3FFFFF
_MAX_COLUMN: Final = 0x3FFFF
_MAX_LENGTH: Final = 0x1FF


def make_span(file: i64, line: i64, column: i64, length: i64) -> int:
    """What does not fit is clamped; a length may run past its line."""
    if line > _MAX_LINE:
        line = _MAX_LINE
    if column > _MAX_COLUMN:
        column = _MAX_COLUMN
    if length > _MAX_LENGTH:
        length = _MAX_LENGTH
    return file << 49 | line << 27 | column << 9 | length


def span_file(span: i64) -> int:
    return span >> 49


def span_line(span: i64) -> int:
    return span >> 27 & _MAX_LINE


def span_column(span: i64) -> int:
    return span >> 9 & _MAX_COLUMN


def span_length(span: i64) -> int:
    return span & _MAX_LENGTH


def span_end(span: i64) -> int:
    """Its last character, which may be past the end of its line."""
    last = min(span_column(span) + max(span_length(span) - 1, 0), _MAX_COLUMN)
    return make_span(span_file(span), span_line(span), last, 1)


def join_spans(first: i64, last: i64) -> int:
    """From the start of `first` to the end of `last`, or to the end of its own line if `last` is on another."""
    if first >> 27 != last >> 27:
        return first | _MAX_LENGTH
    length = (last >> 9 & _MAX_COLUMN) + (last & _MAX_LENGTH) - (first >> 9 & _MAX_COLUMN)
    if length < first & _MAX_LENGTH:
        return first
    if length > _MAX_LENGTH:
        length = _MAX_LENGTH
    return first & ~_MAX_LENGTH | length


@final
class Source:
    """`first_line` is the number of the text's first line; a `#line` directive makes a second Source that shifts it."""

    def __init__(self, name: str | None, text: str, first_line: int = 1, line_breaks: str = "") -> None:
        """`line_breaks` are the characters that end a line, beside line feeds and carriage returns."""
        self.name = name
        self.text = text
        self.first_line = first_line
        self._line_breaks = line_breaks
        self._lines: list[str] = []
        # If it was joined from several files: the line where each starts, and its name.
        self.parts: list[tuple[int, str]] = []

    def renumbered(self, name: str | None, first_line: int) -> Source:
        """There may be thousands, so they share their lines."""
        other = Source(name, self.text, first_line, self._line_breaks)
        other._lines = self._lines
        return other

    def lines(self) -> list[str]:
        if not self._lines:
            text = self.text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in self.text else self.text
            for other in self._line_breaks:
                text = text.replace(other, "\n")
            self._lines[:] = text.split("\n")
        return self._lines

    def line(self, number: int) -> str:
        lines, index = self.lines(), number - self.first_line
        return lines[index] if 0 <= index < len(lines) else ""


@final
class Sources:
    """The files that one shader's spans refer to."""

    def __init__(self) -> None:
        self.files: list[Source] = []

    def add(self, source: Source) -> int:
        self.files.append(source)
        return len(self.files) - 1

    def physical(self, span: int) -> tuple[int, int]:
        """The line and column in the file's text, whatever `#line` says; inside the text, if it is known."""
        source, line, column = self.files[span_file(span)], span_line(span), span_column(span)
        if not source.text:
            return line, column
        lines = source.lines()
        count = len(lines) if lines[-1] else len(lines) - 1
        line = max(1, min(line - source.first_line + 1, count))
        return line, min(column, len(lines[line - 1]) + 1)

    def location(self, span: int) -> Location:
        if span <= NO_SPAN or span_file(span) >= len(self.files):
            return Location(self.files[0].name if self.files else None)
        source, line, column = self.files[span_file(span)], span_line(span), span_column(span)
        text = source.line(line)
        start = min(column - 1, len(text)) if column else len(text) - len(text.lstrip())
        width = min(span_length(span) or _MAX_LENGTH, len(text.rstrip()) - start)
        place = Location(source.name, line, column or None, text, start, max(width, 0))
        for first, name in source.parts:
            if first <= line:
                place.file, place.line = name, line - first + 1
        return place

    def diagnostic(
        self, span: int, code: str, message: str, help: str | None = None, severity: str = ERROR
    ) -> Diagnostic:
        return Diagnostic(code, message, severity, self.location(span), ~span if span < 0 else None, help=help)

    def refusal(self, span: int, code: str, message: str, help: str | None = None) -> ShaderError:
        """To be raised."""
        return ShaderError(Report([self.diagnostic(span, code, message, help)]))

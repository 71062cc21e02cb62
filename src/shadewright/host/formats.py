"""An interface as text for people, or as source for programs."""

from __future__ import annotations

from shadewright.base.diagnostics import UsageError
from shadewright.base.render import printable
from shadewright.host.source import c_source, python_source
from shadewright.host.tables import PADDING, Table, tables_of
from shadewright.interface.records import Interface

# One long name does not widen its whole column.
_WIDEST_COLUMN = 48
_NUMBERS = {"set", "binding", "offset", "size", "location", "id"}


def render(interface: Interface, format: str = "text", prefix: str = "") -> str:
    if format == "text":
        return "\n\n".join(_text(table) for table in tables_of(interface)) or "no entry points and no resources"
    if format == "html":
        return "\n".join(_html(table) for table in tables_of(interface))
    if format in ("python", "c"):
        return python_source(interface, prefix) if format == "python" else c_source(interface, prefix)
    raise UsageError(f"unknown format {format!r}; the formats are text, html, python and c")


def _text(table: Table) -> str:
    rows = [[printable(cell) for cell in row] for row in [table.headings, *table.rows]] if table.rows else []
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    lines = [printable(table.title)]
    for row in rows:
        columns = zip(row, widths, table.headings, strict=True)
        cells = [cell.rjust(width) if heading in _NUMBERS else cell.ljust(width) for cell, width, heading in columns]
        lines.append(f"  {'  '.join(cells)}".rstrip())
    return "\n".join(lines)


def _html(table: Table) -> str:
    lines = ["<table>", f'<caption style="text-align:left"><b>{_escaped(table.title)}</b></caption>']
    if table.rows:
        lines.append(f"<tr>{_cells('th', table.headings, table.headings)}</tr>")
    for row in table.rows:
        faded = ' style="opacity:0.5"' if row[2].strip() == PADDING else ""
        lines.append(f"<tr{faded}>{_cells('td', row, table.headings)}</tr>")
    return "\n".join([*lines, "</table>"])


def _cells(tag: str, cells: list[str], headings: list[str]) -> str:
    return "".join(
        f'<{tag} style="white-space:pre;text-align:{"right" if heading in _NUMBERS else "left"}">'
        f"{_escaped(cell)}</{tag}>"
        for cell, heading in zip(cells, headings, strict=True)
    )


def _escaped(text: str) -> str:
    from html import escape

    return escape(printable(text))

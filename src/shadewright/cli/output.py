"""Printing, writing files, and exit statuses."""

from __future__ import annotations

import io
import os
import sys
from typing import TYPE_CHECKING, Final, TextIO

from shadewright.base.diagnostics import Diagnostic, Report
from shadewright.base.files import describe_error
from shadewright.base.render import paint, printable, render

if TYPE_CHECKING:
    from shadewright.project.findings import Findings

FINE: Final = 0
FAILED: Final = 1
BAD_USAGE: Final = 2
UNDECIDED: Final = 3


def prepare_streams() -> None:
    """A stream that the caller closed is None."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def abandon_failed_streams() -> None:
    """Python would try their buffers again as it exits, and report that itself."""
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def status_of(reports: list[Report]) -> int:
    failed = [report for report in reports if not report.ok]
    return FINE if not failed else UNDECIDED if all(report.undecided for report in failed) else FAILED


def status_of_batch(findings: Findings) -> int:
    """Complains of the files that could not be handled."""
    for error in findings.errors.values():
        complain(error)
    return BAD_USAGE if findings.errors else status_of([findings.report()])


def print_diagnostics(diagnostics: list[Diagnostic], stream: TextIO) -> None:
    for diagnostic in diagnostics:
        print(render(diagnostic, has_colour(stream)), end="\n\n", file=stream)


def print_changes(name: str | None, changes: list[dict[str, object]]) -> None:
    for change in changes:
        print(printable(f"{name}: {change['description']}"), file=sys.stderr)


def print_json(value: object) -> None:
    import json

    print(json.dumps(value, indent=2))


def complain(error: Exception) -> None:
    print(f"{paint('error', '1;31', has_colour(sys.stderr))}: {printable(describe_error(error))}", file=sys.stderr)


def write_output(path: str | None, content: bytes | str, only_if_changed: bool = False) -> None:
    """To standard output for None or `-`. A file is replaced whole or not at all."""
    data = content if isinstance(content, bytes) else content.encode("utf-8", "surrogateescape")
    if path is None or path in ("-", "/dev/stdout"):
        # Under PYTHONUNBUFFERED, a write may take only a part.
        while data:
            data = data[sys.stdout.buffer.write(data) :]
    elif os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            device.write(data)
    elif not (only_if_changed and _holds(path, data)):
        _replace_file(path, data)


def _holds(path: str, data: bytes) -> bool:
    if not os.path.isfile(path) or os.path.getsize(path) != len(data):
        return False
    with open(path, "rb") as file:
        return file.read() == data


def _replace_file(path: str, data: bytes) -> None:
    real = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(real), f".shadewright-{os.urandom(8).hex()}.partial")
    try:
        with open(partial, "wb") as file:
            file.write(data)
        os.replace(partial, real)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error
    finally:
        if os.path.exists(partial):
            os.remove(partial)

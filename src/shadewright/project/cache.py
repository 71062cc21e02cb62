"""Results kept from one run to the next. A cache that cannot be used only makes the run slower."""
# interpreted

from __future__ import annotations

import contextlib
import io
import os
import pickle
import sqlite3
from hashlib import sha256
from typing import Any, Final, final

from shadewright.base.diagnostics import Report
from shadewright.project.jobs import Result

_FILE: Final = "results.sqlite"
_SCHEMA: Final = """PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS results (slot BLOB PRIMARY KEY, seal BLOB, result BLOB)"""
# Most results have nothing to say, and are not worth unpickling.
_CLEAN_REPORT: Final = b"\0"
_WRITES_AT_ONCE: Final = 200
_STORED_CLASSES: Final = {
    "shadewright.project.jobs": ["Result"],
    "shadewright.api.compile": ["Output"],
    "shadewright.base.diagnostics": ["Diagnostic", "Location", "Note", "Report"],
}


class _Unpickler(pickle.Unpickler):
    """A cache may come with a checkout, so it must not be able to run code."""

    def find_class(self, module: str, name: str) -> Any:
        if name not in _STORED_CLASSES.get(module, []):
            raise pickle.UnpicklingError(name)
        return super().find_class(module, name)


@final
class Cache:
    """A job has one slot, so the cache grows with the project and not with its history.

    An entry's seal is a hash of its inputs and its own bytes, which a change to either breaks.
    """

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, _FILE)
        self._unwritten: list[tuple[bytes, bytes, bytes]] = []
        self._database: sqlite3.Connection | None = None
        try:
            if not os.path.isdir(folder):
                os.makedirs(folder, exist_ok=True)
                with open(os.path.join(folder, ".gitignore"), "w", encoding="utf-8") as file:
                    file.write("*\n")
            self._database = sqlite3.connect(self._path, check_same_thread=False)
            self._database.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def get(self, slot: bytes, inputs: bytes) -> Result | None:
        data = self.get_bytes(slot, inputs)
        if data is None:
            return None
        if not data.strip(_CLEAN_REPORT):
            return Result([Report() for _ in data])
        with contextlib.suppress(pickle.UnpicklingError, AttributeError, TypeError):
            result: Result = _Unpickler(io.BytesIO(data)).load()
            return result
        return None

    def put(self, slot: bytes, inputs: bytes, result: Result) -> None:
        is_clean = result.output is None and not any(report.diagnostics for report in result.reports)
        self.put_bytes(slot, inputs, _CLEAN_REPORT * len(result.reports) if is_clean else pickle.dumps(result))

    def get_bytes(self, slot: bytes, inputs: bytes) -> bytes | None:
        if self._database is None:
            return None
        try:
            row = self._database.execute("SELECT seal, result FROM results WHERE slot = ?", (slot,)).fetchone()
        except sqlite3.Error as error:
            self._give_up(error)
            return None
        if row is None or not isinstance(row[1], bytes) or row[0] != sha256(inputs + row[1]).digest():
            return None
        return row[1]

    def put_bytes(self, slot: bytes, inputs: bytes, data: bytes) -> None:
        self._unwritten.append((slot, sha256(inputs + data).digest(), data))
        if len(self._unwritten) >= _WRITES_AT_ONCE:
            self._write()

    def close(self) -> None:
        self._write()
        if self._database is not None:
            self._database.close()

    def _write(self) -> None:
        rows, self._unwritten = self._unwritten, []
        if self._database is not None and rows:
            try:
                with self._database:
                    self._database.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
            except sqlite3.Error as error:
                self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        """A damaged file is removed, so that the next run starts afresh; one that is only busy or full is left."""
        if self._database is not None:
            self._database.close()
        self._database = None
        if type(error) is sqlite3.DatabaseError:
            with contextlib.suppress(OSError):
                os.remove(self._path)

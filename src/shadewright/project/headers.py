"""Copies of the headers that shaders could include, so that a job is the same wherever and whenever it runs."""

from __future__ import annotations

import marshal
import os
from hashlib import sha256
from typing import Final, final

from shadewright.api.shader import Shader
from shadewright.base.files import read_header
from shadewright.project.discovery import included_names


@final
class Snapshot:
    def __init__(self, files: dict[str, tuple[str, str]]) -> None:
        self.files = files
        self.digest = sha256(marshal.dumps(sorted(files.items()), 2)).digest()


@final
class Headers:
    """Reads each file once. `tried` has every path that was tried, with None for those that are not there.

    `unsaved` has texts, by absolute path, that stand in for what is on the disk.
    """

    def __init__(self, unsaved: dict[str, str] | None = None) -> None:
        self._unsaved = unsaved or {}
        self.tried: dict[str, tuple[str, str] | None] = {}
        self._snapshots: dict[tuple[str, ...], Snapshot] = {}

    def snapshot(self, shader: Shader, names: list[str] | None = None) -> Snapshot:
        """Every name in every folder that might be searched: more than is needed, but a new file is never missed.

        `names` are those that its text could include, if they are known.
        """
        if shader.include_dirs is None:
            return _NOTHING
        if names is None:
            names = [name for text in [shader.text, *shader.includes.values()] for name in included_names(text)]
        if not names:
            return _NOTHING
        folders = [os.path.dirname(each) for each in [shader.name or "", *shader.includes]] + shader.include_dirs
        key = (*folders, "\0", *names)
        if key not in self._snapshots:
            self._snapshots[key] = Snapshot(self._gather(set(folders), set(names)))
        return self._snapshots[key]

    def have_changed(self) -> bool:
        return any(read_header(path) != found for path, found in self.tried.items())

    def _gather(self, folders: set[str], names: set[str]) -> dict[str, tuple[str, str]]:
        files: dict[str, tuple[str, str]] = {}
        # The system ends a path that keeps growing through a link, by refusing to follow so many.
        while True:
            paths = {os.path.join(folder, name.replace("\\", "/")) for folder in folders for name in names}
            fresh = {path: found for path in paths - files.keys() if (found := self._read(path)) is not None}
            if not fresh:
                return files
            files.update(fresh)
            for name, text in fresh.values():
                folders.add(os.path.dirname(name))
                names.update(included_names(text))

    def _read(self, path: str) -> tuple[str, str] | None:
        if path not in self.tried:
            name = os.path.normpath(path)
            self.tried[path] = (name, self._unsaved[name]) if name in self._unsaved else read_header(path)
        return self.tried[path]


_NOTHING: Final = Snapshot({})

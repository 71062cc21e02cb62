"""A project: its shaders, their permutations and pipelines, and the settings that they share."""
# interpreted

from __future__ import annotations

import os
import re
from collections.abc import Generator, Iterator, Sequence
from typing import Any, Final, final

from shadewright.base.diagnostics import ERROR, WARNING, Report, UsageError
from shadewright.base.files import read_file, text_of
from shadewright.base.rules import Rules
from shadewright.project.discovery import shaders_in
from shadewright.project.jobs import Job, Loader, Result, permutations

_FILES: Final = ("shadewright.toml", "pyproject.toml")


@final
class Project:
    """`file` is None, and every setting has its default, where there is no configuration.

    Paths in the file are relative to it; here they are relative to the working folder.
    """

    def __init__(self, file: str | None = None, settings: dict[str, Any] | None = None) -> None:
        self.file = file
        self.root = os.path.dirname(file or "")
        self._settings = given = settings or {}
        self.paths = [self._resolve(path) for path in given.get("paths", [os.curdir])]
        self.target: str | None = given.get("target")
        self.devices = [self._device(name) for name in given.get("devices", [])]
        self.rules = Rules(**given.get("rules", {}))
        self.loader = Loader(given.get("defines"), [self._resolve(path) for path in given.get("include_dirs", [])])
        self.loader.auto_bindings = given.get("auto_map_bindings", False)
        self.loader.auto_locations = given.get("auto_map_locations", False)
        self.loader.joined = self._joined if "joined" in given else None
        self.ignored: list[str] = given.get("warnings", {}).get("ignore", [])
        self.raised: list[str] = given.get("warnings", {}).get("error", [])
        self.output = self._resolve(given["output"]) if "output" in given else None
        self.to: str | None = given.get("to")
        self.debug: bool = given.get("debug", False)
        self.optimize: str | None = given.get("optimize")
        self.cache = None if file is None else os.path.join(self.root, ".shadewright_cache")
        self._excluded: list[str] = given.get("exclude", [])
        sides = [table.get(side, []) for table in given.get("joined", []) for side in ("before", "after")]
        self._parts = {os.path.abspath(self._resolve(path)) for side in sides for path in side}

    def shaders(self, path: str) -> list[str]:
        """Of a file or a folder."""
        return shaders_in(path, self._is_excluded)

    def variants(self, path: str) -> Iterator[Job]:
        """Its permutations, or one job if it has none."""
        tables = [each for each in self._settings.get("permutations", []) if self._matches(path, each["shader"])]
        if not tables:
            yield Job([path], None, False, self.loader)
        for table in tables:
            yield from permutations(path, table["matrix"], table.get("exclude", []), self.loader)

    def files(self, paths: Sequence[str] = ()) -> list[str]:
        """The shaders under `paths`, or else all of the project's."""
        found = list(dict.fromkeys([file for path in paths or self.paths for file in self.shaders(path)]))
        if not found:
            raise UsageError(f"{', '.join(paths or self.paths) or self.file} holds no shaders")
        for key, subject in [] if paths else [("permutations", "permutations for"), ("joined", "files to join to")]:
            for table in self._settings.get(key, []):
                if not any(self._matches(file, table["shader"]) for file in found):
                    raise UsageError(f"{self.file}: there are {subject} {table['shader']}, but no such shader")
        return found

    def is_part(self, path: str) -> bool:
        """Whether it is joined to other WGSL files, and so no shader by itself."""
        return bool(self._parts) and os.path.abspath(path) in self._parts

    def pipelines(self) -> list[Job]:
        listed = self._settings.get("pipelines", [])
        return [Job([self._resolve(path) for path in stages], None, True, self.loader) for stages in listed if stages]

    def jobs(self) -> Iterator[Job]:
        """All that a bare `shadewright check` checks."""
        for file in self.files():
            yield from self.variants(file)
        yield from self.pipelines()

    def check(self, **options: Any) -> Generator[Result, None, None]:
        """`check_all` with the project's settings, which `options` override."""
        from shadewright.project.batch import check_all

        settings = {"target": self.target, "devices": self.devices, "rules": self.rules, "cache": self.cache, **options}
        for result in check_all(self.jobs(), **settings):
            for report in result.reports:
                self.weigh_warnings(report)
            yield result

    def weigh_warnings(self, report: Report) -> None:
        """Drops and raises them as configured. A code that is named outranks "all"."""
        if not report.diagnostics or not (self.ignored or self.raised):
            return
        kept = []
        for each in report.diagnostics:
            if each.severity == WARNING:
                if each.code in self.ignored or ("all" in self.ignored and each.code not in self.raised):
                    continue
                if each.code in self.raised or "all" in self.raised:
                    each.note("this warning is set to be an error").severity = ERROR
            kept.append(each)
        report.diagnostics = kept

    def _resolve(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path.replace("\\", "/")))

    def _joined(self, path: str) -> list[str]:
        tables = [each for each in self._settings["joined"] if self._matches(path, each["shader"])]
        before, after = [
            [self._resolve(name) for table in tables for name in table.get(side, [])] for side in ("before", "after")
        ]
        return [path] if self.is_part(path) else list(dict.fromkeys([*before, path, *after]))

    def _device(self, name: str) -> str:
        """A built-in name has no ending."""
        file, mark, profile = name.partition("#")
        is_file = file.lower().endswith(".json") or os.path.isfile(self._resolve(file))
        return self._resolve(file) + mark + profile if is_file else name

    def _is_excluded(self, path: str) -> bool:
        if self.output is not None and os.path.normpath(path) == self.output:
            return True
        return self.is_part(path) or any(self._matches(path, pattern) for pattern in self._excluded)

    def _matches(self, path: str, pattern: str) -> bool:
        """A pattern without a slash is for the name alone, in any folder."""
        from fnmatch import fnmatchcase

        pattern = pattern.replace("\\", "/").rstrip("/")
        if "/" not in pattern:
            return fnmatchcase(os.path.basename(path), pattern)
        inner = os.path.relpath(path, self.root or os.curdir).replace(os.sep, "/")
        return any(fnmatchcase(inner, each.removeprefix("./")) for each in (pattern, pattern.replace("**/", "")))


def load_project(path: str | os.PathLike[str] = os.curdir) -> Project:
    """From a configuration file, or from the nearest one in a folder or above it."""
    start = os.fspath(path)
    if not os.path.isdir(start):
        return _read(start) or Project(start)
    folder = os.path.abspath(start)
    while True:
        for name in _FILES:
            file = os.path.join(folder, name)
            project = _read(file if os.path.isabs(start) else os.path.relpath(file)) if os.path.isfile(file) else None
            if project is not None:
                return project
        if folder == os.path.dirname(folder):
            return Project(None, {"paths": [start]})
        folder = os.path.dirname(folder)


def _read(file: str) -> Project | None:
    text = text_of(read_file(file))
    # Most projects' pyproject.toml has nothing for us, and is not worth importing a parser for.
    if file.endswith("pyproject.toml") and not re.search(r"tool\W+shadewright|\[\s*tool\s*\]", text):
        return None
    from shadewright.project.config import read_settings

    settings = read_settings(file, text)
    return None if settings is None else Project(file, settings)

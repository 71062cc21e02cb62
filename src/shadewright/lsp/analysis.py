"""What is known about one version of one document."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator
from functools import cached_property, lru_cache

from shadewright.api.check import requirements
from shadewright.api.options import load_device
from shadewright.api.shader import GLSL, WGSL, Shader, language_of
from shadewright.base.diagnostics import Diagnostic, Location, ShaderError, UsageError
from shadewright.base.files import read_file, text_of
from shadewright.device.model import Device
from shadewright.device.text import describe_requirement
from shadewright.lsp import glsl, wgsl
from shadewright.lsp.names import Name, Names
from shadewright.lsp.text import Text
from shadewright.project.batch import check_all
from shadewright.project.findings import Findings
from shadewright.project.headers import Headers
from shadewright.project.jobs import Job, join_wgsl
from shadewright.project.model import Project, load_project


class Analysis:
    """`buffers` has the text of every open file. A header is analysed as part of a shader that includes it."""

    def __init__(self, path: str, language: str, text: Text, buffers: dict[str, str]) -> None:
        self.path = path
        self.text = text
        self.language = language_of(path) or (WGSL if language == WGSL else GLSL)
        self._buffers = buffers
        self._headers = Headers(buffers)
        self._fault: Exception | None = None
        try:
            self._project = load_project(os.path.dirname(path)) if os.path.isdir(os.path.dirname(path)) else Project()
        except (UsageError, OSError) as error:
            self._project, self._fault = Project(), error

    def diagnostics(self, seconds: float) -> list[Diagnostic]:
        """For as many permutations as fit into the time, and at least one."""
        project, findings, deadline = self._project, Findings(), time.perf_counter() + seconds
        shader = self._shader
        if shader.language == GLSL and shader.stage is None:
            return shader.preprocessed().diagnostics
        try:
            devices = [_device(name, _modified(name.partition("#")[0])) for name in project.devices]
        except (UsageError, OSError) as error:
            devices, self._fault = [], error
        for result in check_all(self._jobs(shader.name or self.path), project.target, devices, rules=project.rules):
            for report in result.reports:
                project.weigh_warnings(report)
            findings.add(result)
            if time.perf_counter() > deadline:
                findings.is_partial = True
                break
        faults = [*([] if self._fault is None else [str(self._fault)]), *findings.errors]
        return [Diagnostic("configuration", fault) for fault in faults] + findings.report().diagnostics

    def is_here(self, place: Location) -> bool:
        return place.file is not None and os.path.normpath(place.file) == self.path

    @property
    def is_header(self) -> bool:
        return self._shader.name != self.path

    @property
    def shares_text(self) -> bool:
        """Whether an edit to another file can change its diagnostics."""
        if self.language == WGSL:
            return len(self._shader.parts) > 1
        return self.is_header or self._shader.stage is None or "include" in self.text.source

    @cached_property
    def names(self) -> Names:
        return (wgsl.names_of if self.language == WGSL else glsl.names_of)(self._shader)

    def visible(self, offset: int) -> list[Name]:
        """What a word at `offset` could be: a member after a dot, and otherwise any name in scope, innermost first."""
        locals = [each for each in self.names.declared if each.is_local and self.is_here(each.location)]
        starts = [(self.text.find(each.location)[0], each) for each in locals]
        names = [each for start, each in reversed(starts) if start <= offset and self.text.reaches(start, offset)]
        names += [each for each in self.names.declared if not each.is_local]
        for owner in self.text.owners(offset):
            names = next((each.members() for each in names if each.name == owner), [])
        return names

    def meanings(self, start: int, end: int) -> list[Name]:
        """Several only for an overloaded function."""
        word = self.text.source[start:end]
        if not self.text.owners(start):
            for each in [name for owner in self.names.declared for name in (owner, *owner.members())]:
                if each.name == word and self.is_here(each.location) and self.text.find(each.location)[0] == start:
                    return [each]
        found = [each for each in self.visible(start) if each.name == word]
        return found[:1] if found and found[0].is_local else found

    def needs(self, offset: int) -> list[str]:
        """What the code at `offset` asks of a Vulkan device."""
        return [text for (start, end), text in self._needs if start <= offset <= end]

    @cached_property
    def _needs(self) -> list[tuple[tuple[int, int], str]]:
        with contextlib.suppress(ShaderError, UsageError):
            items = requirements(self._shader, self._project.target).items
            here = [each for each in items if each.location.line and self.is_here(each.location)]
            return [(self.text.find(each.location), describe_requirement(each)) for each in here]
        return []

    @cached_property
    def _shader(self) -> Shader:
        """In its first permutation."""
        own = self._first(self.path)
        is_header = own.stage is None if own.language == GLSL else self._project.is_part(self.path)
        if is_header and self._project.file is not None:
            with contextlib.suppress(UsageError, OSError):
                for path in [each for each in self._project.files() if language_of(each) == own.language]:
                    shader = self._first(path)
                    used = shader.preprocessed().included if own.language == GLSL else self._project.loader.files(path)
                    if self.path in map(os.path.normpath, used):
                        return shader
        return own

    def _first(self, path: str) -> Shader:
        return next(self._jobs(path), Job([self._read(path, {})])).read()[0]

    def _jobs(self, path: str) -> Iterator[Job]:
        for job in self._project.variants(path):
            yield Job([self._read(path, job.variant)], job.variant)

    def _read(self, path: str, variant: dict[str, object]) -> Shader:
        loader, text = self._project.loader, self._buffers.get(path)
        if self.language == WGSL:
            paths = loader.files(path)
            return join_wgsl(path, paths, [self._text(each).removeprefix("\ufeff") for each in paths])
        shader = loader.shader(path, variant) if text is None else loader.from_glsl(text, path, variant)
        return shader.with_files(self._headers.snapshot(shader).files)

    def _text(self, path: str) -> str:
        try:
            return self._buffers[path] if path in self._buffers else text_of(read_file(path))
        except OSError as error:
            self._fault = error
            return ""


@lru_cache(32)
def _device(name: str, _modified_at: float) -> Device:
    return load_device(name)


def _modified(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0

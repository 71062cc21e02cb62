"""What a batch takes and what it gives."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, final

from mypy_extensions import mypyc_attr

from shadewright.api.options import ShaderOrPath
from shadewright.api.shader import WGSL, Shader, language_of
from shadewright.base.diagnostics import Report
from shadewright.base.files import read_file, text_of

if TYPE_CHECKING:
    from shadewright.api.compile import Output


@final
class Job:
    """One shader, or the stages of one pipeline. `variant` holds the macros that make it one permutation of several.

    Paths are read when the job's turn comes, by `load` if that is given.
    """

    def __init__(
        self,
        shaders: Sequence[ShaderOrPath],
        variant: Mapping[str, object] | None = None,
        is_pipeline: bool = False,
        load: Loader | None = None,
    ) -> None:
        self.shaders = list(shaders)
        self.variant = dict(variant or {})
        self.is_pipeline = is_pipeline or len(self.shaders) > 1
        self.load = load or Loader()
        names = [each.name or "<input>" if isinstance(each, Shader) else os.fspath(each) for each in self.shaders]
        self.name = " + ".join(names)

    @property
    def label(self) -> str:
        return f"{self.name} [{describe_variant(self.variant)}]" if self.variant else self.name

    def files(self) -> list[str]:
        """Those that `read` reads, which leaves out headers."""
        return [path for each in self.shaders for path in self.load.files(each)]

    def read(self, known: Mapping[str, bytes] | None = None) -> list[Shader]:
        """`known` has the content of files that are not to be read again."""
        return [self.load.shader(each, self.variant, known) for each in self.shaders]


@final
class Loader:
    """How files are read. A macro whose value is False is left undefined."""

    def __init__(
        self, defines: Mapping[str, object] | None = None, include_dirs: Sequence[str] = (), stage: str | None = None
    ) -> None:
        self.defines = dict(defines or {})
        self.include_dirs = list(include_dirs)
        self.stage = stage
        self.auto_bindings = False
        self.auto_locations = False
        self.entry_name = "main"
        # For a WGSL file, all those that its host joins it with, in order and with itself among them.
        self.joined: Callable[[str], list[str]] | None = None

    def files(self, source: ShaderOrPath) -> list[str]:
        if isinstance(source, Shader):
            return []
        path = os.fspath(source)
        return self.joined(path) if self.joined is not None and language_of(path) == WGSL else [path]

    def shader(
        self, source: ShaderOrPath, variant: Mapping[str, object], known: Mapping[str, bytes] | None = None
    ) -> Shader:
        if isinstance(source, Shader):
            return source.with_defines(_defined({**source.defines, **variant})) if variant else source
        name, paths = os.fspath(source), self.files(source)
        contents = [known[path] if known and path in known else read_file(path) for path in paths]
        if len(paths) == 1:
            return self.from_bytes(contents[0], name, variant)
        return join_wgsl(name, paths, [text_of(data) for data in contents])

    def from_bytes(self, data: bytes, name: str, variant: Mapping[str, object]) -> Shader:
        return self._configured(Shader.from_bytes(data, name, self._macros(variant), self.include_dirs, self.stage))

    def from_glsl(self, text: str, name: str, variant: Mapping[str, object]) -> Shader:
        return self._configured(
            Shader.from_glsl(text, self.stage, self._macros(variant), None, name, self.include_dirs)
        )

    def _macros(self, variant: Mapping[str, object]) -> dict[str, str]:
        return _defined({**self.defines, **variant})

    def _configured(self, shader: Shader) -> Shader:
        shader.auto_bindings, shader.auto_locations = self.auto_bindings, self.auto_locations
        shader.entry_name = self.entry_name
        return shader


@final
@mypyc_attr(serializable=True)
class Result:
    """`reports` has one report for each device, or one in all. `output` is there if a shader was compiled.

    A file that cannot be read, or an argument that does not suit it, gives an `error` and no reports.
    """

    def __init__(self, reports: list[Report], output: Output | None = None, error: Exception | None = None) -> None:
        self.name = ""
        self.is_pipeline = False
        self.variant: dict[str, object] = {}
        self.reports = reports
        self.output = output
        self.error = error

    @property
    def ok(self) -> bool:
        return self.error is None and all(report.ok for report in self.reports)

    def __repr__(self) -> str:
        return f"<Result {self.name}: ok={self.ok}>"


def join_wgsl(name: str, paths: list[str], texts: list[str]) -> Shader:
    shader = Shader.from_wgsl("", name)
    for path, text in zip(paths, texts, strict=True):
        shader.text += "\n" if shader.parts else ""
        shader.parts.append((len(shader.text), path))
        shader.text += text
    return shader


def permutations(
    shader: ShaderOrPath,
    matrix: Mapping[str, Sequence[object]],
    exclude: Sequence[Mapping[str, object]] = (),
    load: Loader | None = None,
) -> Iterator[Job]:
    """A job for each combination of the macros' values, but for those that match all of one entry in `exclude`."""
    for values in product(*matrix.values()):
        variant = dict(zip(matrix, values, strict=True))
        if not any(all(_same(variant.get(name), value) for name, value in each.items()) for each in exclude):
            yield Job([shader], variant, False, load)


def describe_variant(variant: Mapping[str, object]) -> str:
    return " ".join([f"-U{name}" if value is False else f"-D{name}={_text(value)}" for name, value in variant.items()])


def _same(one: object, other: object) -> bool:
    """0 is defined and False is not, though Python finds them equal."""
    return (one is False) == (other is False) and _text(one) == _text(other)


def _text(value: object) -> str:
    return "1" if value is True else "" if value is None else str(value)


def _defined(macros: Mapping[str, object]) -> dict[str, str]:
    return {name: _text(value) for name, value in macros.items() if value is not False}

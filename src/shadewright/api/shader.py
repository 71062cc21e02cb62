"""A shader in any input language."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Final, final

from mypy_extensions import mypyc_attr

from shadewright.base.diagnostics import UsageError
from shadewright.base.files import read_file, text_of
from shadewright.spirv.header import is_spirv

if TYPE_CHECKING:
    from shadewright.front.glsl.preprocessor.result import Preprocessed

SPIRV: Final = "spirv"
ASSEMBLY: Final = "spvasm"
WGSL: Final = "wgsl"
GLSL: Final = "glsl"

STAGES: Final[list[str]] = "vert tesc tese geom frag comp task mesh rgen rint rahit rchit rmiss rcall".split()
_LONG_STAGES: Final = (
    "vertex tesscontrol tesseval geometry fragment compute task mesh raygen intersect anyhit closest miss callable"
)
_STAGE_NAMES: Final = dict(zip(STAGES + _LONG_STAGES.split(), STAGES * 2, strict=True))
_LANGUAGES: Final = {".spv": SPIRV, ".spvasm": ASSEMBLY, ".wgsl": WGSL, ".glsl": GLSL}


@final
@mypyc_attr(serializable=True)
class Shader:
    """Making one never fails on its content; `check` says what is wrong with it. `name` is for diagnostics."""

    def __init__(self, language: str, data: bytes = b"", text: str = "", name: str | None = None) -> None:
        self.language = language
        self.data = data
        self.text = text
        self.name = name
        # For GLSL. The stage is one of STAGES, or None if nothing says which. Without `include_dirs`, no file is read.
        self.stage: str | None = None
        self.defines: dict[str, str] = {}
        self.includes: dict[str, str] = {}
        self.include_dirs: list[str] | None = None
        # Copies of the headers on the disk, to read instead of it: each path's name and text.
        self.files: dict[str, tuple[str, str]] | None = None
        # Whether bindings and locations may be left out, to be numbered in order; and the output's name for `main`.
        self.auto_bindings = False
        self.auto_locations = False
        self.entry_name = "main"
        # For WGSL that was joined from several files: where each starts in `text`, and its name.
        self.parts: list[tuple[int, str]] = []

    @staticmethod
    def from_spirv(data: object, name: str | None = None) -> Shader:
        """`data` is anything with the buffer protocol."""
        return Shader(SPIRV, data if isinstance(data, bytes) else memoryview(data).tobytes(), "", name)  # type: ignore[arg-type]

    @staticmethod
    def from_assembly(text: str, name: str | None = None) -> Shader:
        return Shader(ASSEMBLY, b"", text, name)

    @staticmethod
    def from_wgsl(text: str, name: str | None = None) -> Shader:
        return Shader(WGSL, b"", text, name)

    @staticmethod
    def from_glsl(
        text: str,
        stage: str | None = None,
        defines: Mapping[str, object] | None = None,
        includes: Mapping[str, str] | None = None,
        name: str | None = None,
        include_dirs: Iterable[str | os.PathLike[str]] | None = None,
    ) -> Shader:
        """Without `stage`, `#pragma shader_stage` gives it, or else `name`. `includes` maps names to their text."""
        shader = Shader(GLSL, b"", text, name)
        for macro, value in (defines or {}).items():
            shader.defines[macro] = "" if value is None else str(int(value) if isinstance(value, bool) else value)
        shader.includes = dict(includes or {})
        if isinstance(include_dirs, str):
            raise UsageError(f"include_dirs is a list of folders, such as [{include_dirs!r}]")
        shader.include_dirs = None if include_dirs is None else [os.fspath(folder) for folder in include_dirs]
        shader.stage = stage_named(stage) if stage else _declared_stage(shader) or stage_of(name or "")
        return shader

    @staticmethod
    def from_bytes(
        data: bytes,
        name: str | None = None,
        defines: Mapping[str, object] | None = None,
        include_dirs: Iterable[str | os.PathLike[str]] | None = None,
        stage: str | None = None,
    ) -> Shader:
        """A file's content: SPIR-V is known by its magic number, and the rest by `name`, `stage` or its words."""
        language = SPIRV if is_spirv(data) else language_of(name or "")
        text = "" if language == SPIRV else text_of(data)
        if language is None:
            language = GLSL if stage else _language_of_text(text)
        if language == SPIRV:
            return Shader(SPIRV, data, "", name)
        if language == GLSL:
            return Shader.from_glsl(text, stage, defines, None, name, include_dirs or [])
        return Shader(language, b"", text, name)

    def with_defines(self, defines: dict[str, str]) -> Shader:
        other = self._copy()
        other.defines = defines
        return other

    def with_files(self, files: dict[str, tuple[str, str]]) -> Shader:
        other = self._copy()
        other.files = files
        return other

    def _copy(self) -> Shader:
        from copy import copy

        return copy(self)

    def preprocessed(self) -> Preprocessed:
        """For GLSL. Never raises."""
        from shadewright.front.glsl.extensions import PREDEFINED
        from shadewright.front.glsl.preprocessor.driver import preprocess

        macros = PREDEFINED[self.stage]
        return preprocess(self.text, self.name, self.defines, self.includes, macros, self.include_dirs, self.files)

    def __repr__(self) -> str:
        return f"<Shader {self.name or ''} ({self.language})>"


def language_of(name: str) -> str | None:
    return _LANGUAGES.get(_ending(name)) or (GLSL if stage_of(name) else None)


def _language_of_text(text: str) -> str:
    """Assembly goes first, since it may embed its source. What is none of them is reported as not being SPIR-V."""
    if "OpMemoryModel " in text:
        return ASSEMBLY
    if "shader_stage" in text or "#version" in text:
        return GLSL
    return WGSL if "fn" in text.split() else SPIRV


def stage_of(name: str) -> str | None:
    """From a name such as `blur.frag` or `blur.frag.glsl`."""
    ending = _ending(name.lower().removesuffix(".glsl"))[1:]
    return ending if ending in STAGES else None


def _ending(name: str) -> str:
    """`os.path.splitext` would be a tenth of re-checking an unchanged project."""
    return name[name.rfind(".") :].lower() if "." in name else ""


def is_stage(name: str) -> bool:
    return name in _STAGE_NAMES


def stage_named(name: str) -> str:
    if not is_stage(name):
        raise UsageError(f"unknown stage {name!r}; the stages are {', '.join(STAGES)}")
    return _STAGE_NAMES[name]


def _declared_stage(shader: Shader) -> str | None:
    """The pragma may be under an `#if`, so it takes the preprocessor to find it."""
    if "shader_stage" not in shader.text:
        return None
    for pragma in shader.preprocessed().pragmas:
        if len(pragma.words) == 4 and pragma.words[0] == "shader_stage":
            return _STAGE_NAMES.get(pragma.words[2])
    return None


def load(
    path: str | os.PathLike[str],
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[str | os.PathLike[str]] | None = None,
    stage: str | None = None,
) -> Shader:
    """All but `path` are for GLSL, whose headers are also looked for beside it."""
    return Shader.from_bytes(read_file(path), os.fspath(path), defines, include_dirs, stage)


def as_shader(shader: Shader | str | os.PathLike[str]) -> Shader:
    if isinstance(shader, str) and "\n" in shader and not os.path.exists(shader):
        raise UsageError("a string is a path; give source text to Shader.from_glsl, from_wgsl or from_assembly")
    return shader if isinstance(shader, Shader) else load(shader)

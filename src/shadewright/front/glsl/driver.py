"""From preprocessed GLSL to the IR, in one pass that parses, checks and emits."""

from __future__ import annotations

from typing import Final, final

from shadewright.base.diagnostics import ERROR, Diagnostic, ShaderError
from shadewright.base.headroom import give_back, make_room
from shadewright.front.glsl import extensions, linking, statements
from shadewright.front.glsl.parser import Parser
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.preprocessor.result import Preprocessed
from shadewright.front.glsl.unit import Unit
from shadewright.grammar.enums import SourceLanguage
from shadewright.ir.program import Program

_DESKTOP_VERSIONS: Final = (140, 150, 330, 400, 410, 420, 430, 440, 450, 460)
_ES_VERSIONS: Final = (310, 320)


@final
class Options:
    """`spirv` is the version to be written, or 0 for the oldest that fits."""

    def __init__(self, stage: int, spirv: int) -> None:
        self.stage = stage
        self.spirv = spirv
        self.debug = False
        self.automatic_bindings = False
        self.automatic_locations = False


def compile_glsl(source: Preprocessed, options: Options) -> tuple[Program | None, list[Diagnostic]]:
    """Never raises. There is no program if there is an error."""
    unit = Unit(source, options.stage, source.version, source.profile == "es", options.spirv)
    unit.errors = len([each for each in source.diagnostics if each.severity == ERROR])
    room = make_room()
    try:
        if not source.abandoned and _check_version(unit, source):
            _compile(unit, source, options)
    except ShaderError as error:
        unit.errors += 1
        unit.diagnostics += [each for each in error.report.diagnostics if each not in unit.diagnostics]
    finally:
        unit.types.release()
        give_back(room)
    if not unit.diagnostics:
        return None if unit.errors else unit.program, source.diagnostics
    distinct = {(each.file, each.line, each.column, each.message): each for each in unit.diagnostics}
    traced = [source.trace(each) for each in distinct.values()]
    return None if unit.errors else unit.program, source.diagnostics + traced


def survey_glsl(source: Preprocessed, stage: int) -> Unit:
    """For an editor: its `declared` has every name that could be understood, whatever is wrong around it."""
    version = source.version if source.version_span else _DESKTOP_VERSIONS[-1]
    unit = Unit(source, stage, version, source.profile == "es", 0)
    unit.declared = []
    try:
        _compile(unit, source, Options(stage, 0))
    except ShaderError:
        return unit
    return unit


def _check_version(unit: Unit, source: Preprocessed) -> bool:
    span = source.version_span
    if not span:
        unit.report(
            source.tokens.span(0), "glsl-version", "the shader has no `#version`", "start it with `#version 460`"
        )
    elif unit.version not in (_ES_VERSIONS if unit.es else _DESKTOP_VERSIONS) or source.profile == "compatibility":
        message = f"GLSL for Vulkan has no version {unit.version} {source.profile}".rstrip()
        unit.report(span, "glsl-version", message, "it has 140 to 460 (core), 310 es and 320 es")
    else:
        return True
    return False


def _compile(unit: Unit, source: Preprocessed, options: Options) -> None:
    if options.debug:
        from shadewright.ir.debug.describe import DebugInfo

        unit.debug = DebugInfo(unit.program, SourceLanguage.ESSL if unit.es else SourceLanguage.GLSL)
    unit.promotes_indexes = any(pragma.words == ["promote_uint32_indices"] for pragma in source.pragmas)
    parser = Parser(unit, source)
    extensions.start(parser)
    while parser.kind != tk.END:
        statements.recovering(parser)
    extensions.catch_up(parser)
    linking.link(unit, source, options.automatic_bindings, options.automatic_locations)

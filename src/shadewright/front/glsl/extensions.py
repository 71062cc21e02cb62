"""Puts `#extension` directives into force as the parser passes them."""

from __future__ import annotations

from typing import Final

from shadewright.base.suggest import did_you_mean
from shadewright.front.glsl import library
from shadewright.front.glsl import types as t
from shadewright.front.glsl.keyword_tables import EXPLICIT, FLOAT16_ARITHMETIC, INT8_ARITHMETIC, INT16_ARITHMETIC
from shadewright.front.glsl.library.extension_tables import extension_names
from shadewright.front.glsl.parser import Parser
from shadewright.front.glsl.preprocessor.result import Extension
from shadewright.front.glsl.unit import Unit
from shadewright.grammar.enums import Capability

_ALL_CONVERSIONS: Final = t.TO_FLOAT | t.TO_UNSIGNED | t.TO_64_BITS | t.FROM_16_BITS | t.FROM_8_BITS


def predefined(name: str, _version: int, profile: str) -> str | None:
    """The preprocessor's `Predefined`."""
    if name == "VULKAN":
        return "100"
    return "1" if library.has_macro(name, profile == "es") else None


def start(parser: Parser) -> None:
    for directive in parser.source.extensions:
        if directive.behavior != "disable":
            parser.unit.requested.update(library.implied_extensions(directive.name) or [])
            if directive.name == "GL_NV_mesh_shader":
                parser.unit.program.capability_spans[Capability.MeshShadingNV] = directive.span
    catch_up(parser)


def catch_up(parser: Parser) -> None:
    """With the directives before the current token."""
    unit, directives = parser.unit, parser.source.extensions
    while parser.directives < len(directives) and directives[parser.directives].position <= parser.at:
        _apply(unit, directives[parser.directives])
        parser.directives += 1
    unit.answers.clear()
    is_last = parser.directives == len(directives)
    parser.next_directive = parser.count if is_last else directives[parser.directives].position
    parser.has_casts = "GL_NV_explicit_typecast" in unit.extensions
    unit.conversions = _conversions(unit)
    unit.storage_only = 0 if unit.has(FLOAT16_ARITHMETIC) else t.HAS_FLOAT16
    unit.storage_only |= 0 if unit.has(INT16_ARITHMETIC) else t.HAS_INT16
    unit.storage_only |= 0 if unit.has(INT8_ARITHMETIC) else t.HAS_INT8


def _apply(unit: Unit, directive: Extension) -> None:
    name, implied = directive.name, library.implied_extensions(directive.name)
    if name == "all":
        if directive.behavior == "disable":
            unit.extensions.clear()
    elif implied is None and directive.behavior == "require":
        remedy = did_you_mean(name, extension_names())
        unit.report(directive.span, "glsl-extension", f"the extension {name} is not supported", remedy)
    elif implied is None:
        unit.warn(directive.span, "glsl-extension", f"the extension {name} is not supported, so this has no effect")
    elif directive.behavior == "disable":
        unit.extensions.difference_update(implied)
    else:
        unit.extensions.update(implied)


def _conversions(unit: Unit) -> int:
    if unit.has(EXPLICIT):
        return _ALL_CONVERSIONS
    if unit.es:
        return t.TO_FLOAT | t.TO_UNSIGNED if unit.has("GL_EXT_shader_implicit_conversions") else 0
    allowed = (
        t.TO_FLOAT | t.TO_64_BITS | (t.TO_UNSIGNED if unit.version >= 400 or unit.has("GL_ARB_gpu_shader5") else 0)
    )
    return allowed | (t.FROM_16_BITS if unit.has("GL_AMD_gpu_shader_int16 GL_AMD_gpu_shader_half_float") else 0)

"""Puts `#extension` directives into force as the parser passes them."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.base.suggest import did_you_mean
from shadewright.front.glsl import stages
from shadewright.front.glsl import types as t
from shadewright.front.glsl.keyword_tables import EXPLICIT, FLOAT16_ARITHMETIC, INT8_ARITHMETIC, INT16_ARITHMETIC
from shadewright.front.glsl.library.extension_tables import is_in_profile, supported_extensions
from shadewright.front.glsl.parser import Parser
from shadewright.front.glsl.preprocessor.result import Extension
from shadewright.front.glsl.preprocessor.words import Predefined
from shadewright.front.glsl.unit import Unit
from shadewright.grammar.enums import Capability

_ALL_CONVERSIONS: Final = t.TO_FLOAT | t.TO_UNSIGNED | t.TO_64_BITS | t.FROM_16_BITS | t.FROM_8_BITS


_IMPLIED: Final[dict[str, list[str]]] = {}
_MACROS: Final[dict[str, tuple[bool, bool]]] = {}


def implied_extensions(name: str) -> list[str] | None:
    """The extension and all that it turns on; None if it is not supported."""
    if not _IMPLIED:
        _IMPLIED.update(supported_extensions())
    return _IMPLIED.get(name)


def has_macro(name: str, es: bool) -> bool:
    """Whether `name` is the macro of an extension that is supported, and that the profile has."""
    if implied_extensions(name) is None:
        return False
    if name not in _MACROS:
        _MACROS[name] = is_in_profile(name, False), is_in_profile(name, True)
    return _MACROS[name][1] if es else _MACROS[name][0]


def _predefined(stage_macro: str) -> Predefined:
    def value(name: str, _version: int, profile: str) -> str | None:
        if name == "VULKAN":
            return "100"
        return "1" if has_macro(name, profile == "es") or (name == stage_macro and profile != "es") else None

    return value


# By the stage's suffix, or None while it is not known.
PREDEFINED: Final[dict[str | None, Predefined]] = {None: _predefined("")}
PREDEFINED.update({suffix: _predefined(macro) for suffix, macro in stages.MACROS.items()})


def start(parser: Parser) -> None:
    for directive in parser.source.extensions:
        if directive.behavior != "disable":
            for name in implied_extensions(directive.name) or []:
                parser.unit.requested.add(name)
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
    parser.next_directive = parser.count if is_last else i64(directives[parser.directives].position)
    parser.has_casts = "GL_NV_explicit_typecast" in unit.extensions
    unit.conversions = _conversions(unit)
    unit.storage_only = 0 if unit.has(FLOAT16_ARITHMETIC) else t.HAS_FLOAT16
    unit.storage_only |= 0 if unit.has(INT16_ARITHMETIC) else t.HAS_INT16
    unit.storage_only |= 0 if unit.has(INT8_ARITHMETIC) else t.HAS_INT8


def _apply(unit: Unit, directive: Extension) -> None:
    name, implied = directive.name, implied_extensions(directive.name)
    if name == "all":
        if directive.behavior == "disable":
            unit.extensions.clear()
    elif implied is None and directive.behavior == "require":
        remedy = did_you_mean(name, list(_IMPLIED))
        unit.report(directive.span, "glsl-extension", f"the extension {name} is not supported", remedy)
    elif implied is None:
        unit.warn(directive.span, "glsl-extension", f"the extension {name} is not supported, so this has no effect")
    elif directive.behavior == "disable":
        unit.extensions.difference_update(implied)
    else:
        for each in implied:
            unit.extensions.add(each)


def _conversions(unit: Unit) -> int:
    if unit.has(EXPLICIT):
        return _ALL_CONVERSIONS
    if unit.es:
        return t.TO_FLOAT | t.TO_UNSIGNED if unit.has("GL_EXT_shader_implicit_conversions") else 0
    allowed = (
        t.TO_FLOAT | t.TO_64_BITS | (t.TO_UNSIGNED if unit.version >= 400 or unit.has("GL_ARB_gpu_shader5") else 0)
    )
    return allowed | (t.FROM_16_BITS if unit.has("GL_AMD_gpu_shader_int16 GL_AMD_gpu_shader_half_float") else 0)

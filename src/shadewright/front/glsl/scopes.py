"""The names in scope. `Unit.symbols` has the innermost of each; a scope's end brings back what it hid."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.front.glsl import types as t
from shadewright.front.glsl.operands import Symbol
from shadewright.front.glsl.unit import Unit

# The one built-in constant whose value a shader sets.
MICROMAP_SWITCH: Final = "gl_EnableOpacityMicromapEXT"


def open_scope(unit: Unit) -> i64:
    """Pass the result to `close_scope`."""
    unit.level += 1
    return len(unit.locals)


def close_scope(unit: Unit, mark: i64) -> None:
    unit.level -= 1
    forget(unit, mark)


def forget(unit: Unit, mark: i64) -> None:
    while len(unit.locals) > mark:
        symbol = unit.locals.pop()
        unit.symbols.by_word[symbol.word] = symbol.hidden


def enter(unit: Unit, symbol: Symbol) -> None:
    """Without asking whether the name is free."""
    if symbol.word == 0:
        symbol.word = unit.symbols.index(symbol.name)
    word = symbol.word
    symbol.level, symbol.hidden = unit.level, unit.symbols.by_word[word]
    unit.symbols.by_word[word] = symbol
    if unit.level:
        unit.locals.append(symbol)
    if unit.declared is not None:
        unit.declared.append(symbol)


def declare(unit: Unit, symbol: Symbol) -> None:
    check_name(unit, symbol.name, symbol.span)
    enter(unit, symbol)
    earlier = symbol.hidden
    if earlier is not None and earlier.level == symbol.level and earlier.type is not t.ERROR:
        redeclared(unit, symbol.name, symbol.span, earlier.span)
    elif not unit.level and symbol.name in unit.block_spans and not symbol.is_type:
        redeclared(unit, symbol.name, symbol.span, unit.block_spans[symbol.name])


def check_name(unit: Unit, name: str, span: i64) -> None:
    if name.startswith("gl_") and not unit.has("GL_EXT_spirv_intrinsics") and name != MICROMAP_SWITCH:
        unit.report(span, "glsl-redeclaration", f"`{name}` is reserved, as it starts with `gl_`")


def redeclared(unit: Unit, name: str, span: i64, earlier: int) -> None:
    error = unit.report(span, "glsl-redeclaration", f"`{name}` is already declared in this scope")
    error.note("the earlier declaration is here", unit.sources.location(earlier))

"""WGSL text to a checked program."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from shadewright.base.diagnostics import Diagnostic
from shadewright.base.headroom import give_back, make_room
from shadewright.base.source import NO_SPAN, Source, Sources
from shadewright.front.wgsl.aliasing import check_aliasing
from shadewright.front.wgsl.check.module import check_module
from shadewright.front.wgsl.syntax.cursor import Cursor
from shadewright.front.wgsl.syntax.lexer import LINE_BREAKS, tokenize
from shadewright.front.wgsl.syntax.module import parse_module
from shadewright.front.wgsl.tree import Program
from shadewright.front.wgsl.uniformity.driver import check_uniformity

# They end a function that is still being typed, and are otherwise only one more error.
_CLOSERS: Final = "\n;" + "}" * 16


def check_wgsl(
    text: str, name: str | None = None, native: bool = False, parts: Sequence[tuple[int, str]] = ()
) -> Program:
    """Never raises. `native` admits wgpu's native extensions. Text that does not parse is not checked further."""
    program, room = Program(_sources(text, name, parts), native), make_room()
    try:
        cursor = Cursor(tokenize(text, program), program)
        declarations = parse_module(cursor)
        if not cursor.damaged:
            check_module(program, declarations)
            if program.ok:
                check_aliasing(program)
                check_uniformity(program)
    except RecursionError:
        program.error(NO_SPAN, "limit", "the shader is nested too deeply for Python's recursion limit")
    finally:
        give_back(room)
    if len(program.diagnostics) > 1:
        program.diagnostics.sort(key=_place)
    return program


def salvage_wgsl(text: str, name: str | None, parts: Sequence[tuple[int, str]] = ()) -> Program:
    """For an editor: the declarations that parse are checked, whatever is wrong around them."""
    program = Program(_sources(text, name, parts), True)
    check_module(program, parse_module(Cursor(tokenize(text + _CLOSERS, program), program)))
    return program


def _sources(text: str, name: str | None, parts: Sequence[tuple[int, str]]) -> Sources:
    """`parts` are as in a `Shader`."""
    sources, source = Sources(), Source(name, text, 1, LINE_BREAKS)
    source.parts = [(len(Source(file, text[:start], 1, LINE_BREAKS).lines()), file) for start, file in parts]
    sources.add(source)
    return sources


def _place(diagnostic: Diagnostic) -> tuple[str, int, int]:
    return diagnostic.file or "", diagnostic.line or 0, diagnostic.column or 0

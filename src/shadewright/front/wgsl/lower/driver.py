"""A checked program to the IR."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Final

from shadewright.base.diagnostics import Diagnostic, Report, ShaderError
from shadewright.base.source import NO_SPAN
from shadewright.front.wgsl import tree
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.lower.context import Context, Options
from shadewright.front.wgsl.lower.entry_points import open_entry_point
from shadewright.front.wgsl.lower.statements import lower_body
from shadewright.front.wgsl.lower.variables import declare_variable
from shadewright.front.wgsl.pipeline import Pipeline, create_pipeline
from shadewright.grammar.enums import SourceLanguage, StorageClass
from shadewright.ir.program import Program
from shadewright.ir.rewrite import reachable_functions
from shadewright.ir.types import BOOL

# The densest code takes 2.5 kB a token on its way to text.
MAX_COMPILED_TOKENS: Final = 500_000
_ORDERED_BY: Final = {"storageBarrier": ty.STORAGE, "textureBarrier": ty.HANDLE}


def lower_program(
    source: tree.Program, entry: str | None, constants: Mapping[Any, object] | None, options: Options
) -> tuple[Program, list[Diagnostic]]:
    """One entry point or all, with what they use, and any warnings. `source` is ok. Raises `ShaderError`."""
    names = [each.name for each in source.entry_points] if entry is None else [entry]
    if not names:
        help = "put `@compute`, `@vertex` or `@fragment` before a function"
        raise source.sources.refusal(NO_SPAN, "no-entry-point", "the shader has no entry point to compile", help)
    if source.token_count > MAX_COMPILED_TOKENS:
        message = f"a shader to be compiled has at most {MAX_COMPILED_TOKENS:,} tokens, not {source.token_count:,}"
        raise source.sources.refusal(source.declarations[-1].span, "limit", message, "split it into several")
    pipelines = [create_pipeline(source, name, constants) for name in names]
    for pipeline in pipelines:
        if not pipeline.ok:
            raise ShaderError(Report(pipeline.diagnostics))
    c = Context(pipelines[0], options)
    if options.debug:
        from shadewright.ir.debug.describe import DebugInfo

        c.debug = DebugInfo(c.program, SourceLanguage.WGSL)
    for pipeline in pipelines:
        _survey(c, pipeline)
    try:
        for pipeline in pipelines:
            _lower_entry_point(c, pipeline)
    except RecursionError:
        message = "the shader is nested too deeply for Python's recursion limit"
        raise c.program.refusal(c.b.span, "limit", message) from None
    c.program.functions = reachable_functions([each.function for each in c.program.entry_points])
    if c.debug is not None:
        c.debug.finish()
    return c.program, list(c.warnings.values())


def _survey(c: Context, pipeline: Pipeline) -> None:
    """Finds what changes how the rest is lowered."""
    for declaration in pipeline.declarations:
        if declaration.kind != tree.FUNCTION:
            continue
        for call in declaration.function.builtins:
            space = _ORDERED_BY.get(call.overload.name)
            if space is not None and space not in c.coherent:
                c.coherent.append(space)
        for restriction in declaration.function.restrictions:
            if restriction.what == "discard" and not c.options.demote and c.discarded is None:
                c.discarded = c.program.variable(StorageClass.Private, BOOL, "discarded", restriction.span)
                c.discarded.operands = [c.program.boolean(False)]


def _lower_entry_point(c: Context, pipeline: Pipeline) -> None:
    assert pipeline.entry is not None
    c.map.pipeline = pipeline
    used = [each for each in pipeline.declarations if each.kind == tree.VAR]
    for declaration in used:
        if declaration not in c.globals:
            c.globals[declaration] = declare_variable(c, declaration)
    c.pending.append(open_entry_point(c, pipeline.entry, [c.globals[each].base for each in used]))
    while c.pending:
        lower_body(c, c.pending.pop())

"""The names of a GLSL shader and its headers, which may be half typed."""

from __future__ import annotations

from collections.abc import Callable
from itertools import zip_longest

from lsprotocol.types import SymbolKind

from shadewright.api.shader import Shader
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import stages
from shadewright.front.glsl import types as t
from shadewright.front.glsl.driver import survey_glsl
from shadewright.front.glsl.keyword_tables import KEYWORDS
from shadewright.front.glsl.library import describe
from shadewright.front.glsl.operands import Symbol
from shadewright.front.glsl.preprocessor.words import Macro
from shadewright.front.glsl.unit import Unit
from shadewright.ir import nodes
from shadewright.lsp.names import Name, Names

_STORAGE = {
    q.IN: "in ",
    q.OUT: "out ",
    q.INOUT: "inout ",
    q.UNIFORM: "uniform ",
    q.BUFFER: "buffer ",
    q.SHARED: "shared ",
}
_NUMBERS = "set", "binding", "location", "constant_id"


def names_of(shader: Shader) -> Names:
    stage, source = stages.BY_SUFFIX[shader.stage or "frag"], shader.preprocessed()
    unit = survey_glsl(source, stage)
    symbols = [each for each in unit.declared or [] if each.name.isidentifier() and each.built_in is None]
    declared = [name for symbol in symbols for name in _names(unit, symbol)]
    declared += [_macro(unit, macro, source.vocabulary.spell(macro.body)) for macro in source.macros]
    return Names(
        declared, [*describe.names(stage), *t.NAMED, *KEYWORDS], lambda name: describe.declarations(name, stage)
    )


def _names(unit: Unit, symbol: Symbol) -> list[Name]:
    if symbol.overloads is not None:
        return [
            Name(each.name, SymbolKind.Function, f"{each.result.type} {each.name}({_listed(each.parameters)})",
                 unit.sources.location(each.function.span or symbol.span), members=_finder(unit, each.result.type))
            for each in symbol.overloads
        ]  # fmt: skip
    if symbol.block is not None:
        members = _finder(unit, symbol.block.type)()[symbol.member : symbol.member + 1]
        for member in members:
            member.facts = ", ".join(filter(None, [member.facts, _numbers(symbol.block.qualifier)]))
        return members
    is_constant = symbol.qualifier.flags & q.CONST
    kind = SymbolKind.Struct if symbol.is_type else SymbolKind.Constant if is_constant else SymbolKind.Variable
    keyword = "const " if is_constant else _STORAGE.get(symbol.qualifier.storage, "")
    text = f"struct {symbol.name}" if symbol.is_type else f"{keyword}{symbol.type} {symbol.name}"
    place, facts = unit.sources.location(symbol.span), _numbers(symbol.qualifier)
    return [Name(symbol.name, kind, text, place, facts, symbol.level > 0, _finder(unit, symbol.type))]


def _listed(parameters: list[t.Field]) -> str:
    modes = {q.OUT: "out ", q.INOUT: "inout "}
    return ", ".join(f"{modes.get(each.qualifier.storage, '')}{each.type} {each.name}".strip() for each in parameters)


def _numbers(qualifier: q.Qualifier) -> str:
    return ", ".join(f"{name} {qualifier.layout[name]}" for name in _NUMBERS if name in qualifier.layout)


def _finder(unit: Unit, type: t.Type, laid_out: nodes.Type | None = None) -> Callable[[], list[Name]]:
    """A struct has offsets only as part of a block, so they come from the type that it has there."""

    def members() -> list[Name]:
        struct = type.innermost()
        struct = struct.element if struct.kind == t.REFERENCE else struct
        if not struct.fields:
            return []
        known = unit.ir(struct) if struct.kind == t.BLOCK else laid_out and laid_out.innermost()
        placed = known.members if known is not None else []
        return [_field(unit, each, member) for each, member in zip_longest(struct.fields, placed[: len(struct.fields)])]

    return members


def _field(unit: Unit, field: t.Field, member: nodes.Member | None) -> Name:
    numbers = {"stride": member.type.stride, "matrix stride": member.matrix_stride} if member else {}
    facts = [f"offset {member.offset}"] if member and member.offset >= 0 else []
    facts += [f"{name} {number}" for name, number in numbers.items() if number]
    place, inner = unit.sources.location(field.span), _finder(unit, field.type, member.type if member else None)
    return Name(field.name, SymbolKind.Field, f"{field.type} {field.name}", place, ", ".join(facts), False, inner)


def _macro(unit: Unit, macro: Macro, body: str) -> Name:
    parameters = "" if macro.parameters is None else f"({', '.join(macro.parameters)})"
    text = f"#define {macro.name}{parameters} {body}".rstrip()
    return Name(macro.name, SymbolKind.Constant, text, unit.sources.location(macro.span))

"""The names of a WGSL shader, which may be half typed."""

from __future__ import annotations

from lsprotocol.types import SymbolKind

from shadewright.api.shader import Shader
from shadewright.base.source import Sources
from shadewright.front.wgsl import tree
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.driver import salvage_wgsl
from shadewright.front.wgsl.library.overloads import LIBRARY
from shadewright.front.wgsl.library.predeclared import PREDECLARED
from shadewright.front.wgsl.syntax.tokens import SPELLINGS
from shadewright.lsp.names import Name, Names

_KINDS = {
    tree.CONST: ("const", SymbolKind.Constant),
    tree.OVERRIDE: ("override", SymbolKind.Constant),
    tree.LET: ("let", SymbolKind.Variable),
    tree.VAR: ("var", SymbolKind.Variable),
    tree.PARAMETER: ("", SymbolKind.Variable),
    tree.FUNCTION: ("fn", SymbolKind.Function),
    tree.STRUCTURE: ("struct", SymbolKind.Struct),
    tree.ALIAS: ("alias", SymbolKind.TypeParameter),
}


def names_of(shader: Shader) -> Names:
    program = salvage_wgsl(shader.text, shader.name, shader.parts)
    declared = [_name(each, program.sources) for each in program.declarations if each.kind in _KINDS]
    for function in [each.function for each in program.declarations if each.kind == tree.FUNCTION]:
        for local in dict.fromkeys(function.parameters + function.locals):
            declared.append(_name(local, program.sources))
            declared[-1].is_local = True
    return Names(declared, [*PREDECLARED, *filter(str.isidentifier, SPELLINGS)], _built_in)


def _built_in(name: str) -> list[str]:
    is_function = name in PREDECLARED and name in LIBRARY
    return [f"fn {overload}" for overload in LIBRARY[name].overloads()] if is_function else []


def _name(each: tree.Declaration, sources: Sources) -> Name:
    (keyword, kind), type, facts = _KINDS[each.kind], each.type, []
    if each.kind == tree.VAR and each.space not in (ty.NO_SPACE, ty.FUNCTION, ty.HANDLE):
        access = f", {ty.ACCESS_NAMES[each.access]}" if each.space == ty.STORAGE and each.access else ""
        keyword = f"var<{ty.SPACE_NAMES[each.space]}{access}>"
    text = f"{keyword} {each.name}".strip()
    if each.kind == tree.FUNCTION:
        parameters = ", ".join(f"{one.name}: {one.type}" for one in each.function.parameters)
        text += f"({parameters})" + ("" if type is ty.VOID else f" -> {type}")
    elif each.kind == tree.STRUCTURE:
        facts = [f"size {type.size}, alignment {type.align}"] if type.members else []
    elif type is not ty.INVALID:
        text += f" = {type}" if each.kind == tree.ALIAS else f": {type}"
    if each.kind == tree.CONST and isinstance(each.value, (int, float)):
        text += f" = {each.value}".lower()
    if each.binding >= 0:
        facts.append(f"group {each.group}, binding {each.binding}")
    return Name(
        each.name, kind, text, sources.location(each.span), ", ".join(facts), False, lambda: _members(type, sources)
    )


def _members(type: ty.Type, sources: Sources) -> list[Name]:
    while type.kind in (ty.ARRAY, ty.POINTER, ty.BINDING_ARRAY):
        type = type.element
    return [_member(each, sources) for each in type.members]


def _member(each: ty.Member, sources: Sources) -> Name:
    stride = f", stride {each.type.stride}" if each.type.stride else ""
    text, facts = f"{each.name}: {each.type}", f"offset {each.offset}, size {each.size}{stride}"
    place = sources.location(each.span)
    return Name(each.name, SymbolKind.Field, text, place, facts, False, lambda: _members(each.type, sources))

"""Distinct types that the relaxed rules for HLSL compilers treat as one."""

from __future__ import annotations

from shadewright.grammar.enums import Decoration
from shadewright.spirv import forms
from shadewright.spirv.instruction import Type


def same_layout(first: Type, second: Type) -> bool:
    """Structs of the same shape, whose members are at the same offsets where both give one."""
    pairs = _corresponding(first, second) if first.form == forms.STRUCT else []
    return bool(pairs) and not any(_offsets_differ(one, other) for one, other in pairs)


def can_stand_for(argument: Type, parameter: Type) -> bool:
    """Pointers to types of the same shape, of which the parameter's have no decoration that the argument's lack."""
    pairs = _corresponding(argument.element, parameter.element)
    return bool(pairs) and all(_traits(other) <= _traits(one) for one, other in [(argument, parameter), *pairs])


def _corresponding(first: Type, second: Type) -> list[tuple[Type, Type]]:
    """The two types and all their parts, paired off; empty if they differ in shape."""
    pairs = [(first, second)]
    seen = set(pairs)
    for one, other in pairs:
        if one is other:
            continue
        if not one.form & other.form & (forms.STRUCT | forms.SIZED_ARRAY) or one.count != other.count:
            return []
        if one.form == forms.SIZED_ARRAY and one.declaration.word(3) != other.declaration.word(3):
            return []
        for pair in zip(one.members or [one.element], other.members or [other.element], strict=True):
            if pair not in seen:
                seen.add(pair)
                pairs.append(pair)
    return pairs


def _offsets_differ(one: Type, other: Type) -> bool:
    offsets = _offsets(one)
    return any(offsets.get(member, offset) != offset for member, offset in _offsets(other).items())


def _offsets(struct: Type) -> dict[int, int]:
    return {member: value for member, kind, value in _traits(struct) if kind == Decoration.Offset}


def _traits(type: Type) -> set[tuple[int, int, int]]:
    decorated = [type.declaration.decorations, *type.member_decorations]
    return {(each.member, each.kind, each.value) for decorations in decorated for each in decorations}

"""Refuses inputs and outputs that lie where GLSL cannot put them: on each other, or oddly in a feedback buffer.

Most of it breaks Vulkan's rules too, but not those that a module alone is held to.
"""
# interpreted

from __future__ import annotations

from collections.abc import Iterator

from shadewright.back.glsl.name_tables import VARYING_WORDS
from shadewright.back.glsl.syntax import Glsl
from shadewright.back.glsl.varyings import is_arrayed, locations_in
from shadewright.base.numerics import round_up
from shadewright.grammar.enums import Decoration as Kind
from shadewright.ir.nodes import Decoration, Type, Value, find_decoration
from shadewright.spirv import forms

_MOST_LOCATIONS = 4096
_FEEDBACK_BUFFERS = 4


def _number(decorations: list[Decoration], kind: int, default: int) -> int:
    found = find_decoration(decorations, kind)
    return default if found is None else found.value


def _located(type: Type, decorations: list[Decoration]) -> Iterator[tuple[int, Type, list[Decoration]]]:
    """The variable, or its members: each with its first location, and all the decorations that apply."""
    location = _number(decorations, Kind.Location, 0)
    if type.form != forms.STRUCT:
        yield location, type, decorations
    for member in type.members:
        location = _number(member.decorations, Kind.Location, location)
        yield location, member.type, member.decorations + decorations
        location += locations_in(member.type)


def check_locations(glsl: Glsl, variables: list[Value]) -> None:
    """What shares a location must have its own components, and be of one kind."""
    taken: dict[tuple[int, int, int], tuple[int, list[int]]] = {}
    for variable in variables:
        whole = variable.type.element.element if is_arrayed(glsl.entry.model, variable) else variable.type.element
        for first, type, decorations in _located(whole, variable.decorations):
            leaf = type.innermost()
            words = leaf.count * (2 if leaf.width == 64 else 1) if leaf.form & forms.NUMBERS else 4
            components = (1 << words) - 1 << min(_number(decorations, Kind.Component, 0), 4)
            kind = [each for each in VARYING_WORDS if each != Kind.Invariant and find_decoration(decorations, each)]
            kind += [leaf.scalar().index, _number(decorations, Kind.Stream, 0)]
            for step in range(min(locations_in(type), _MOST_LOCATIONS)):
                key = variable.type.storage, _number(decorations, Kind.Index, 0), first + step
                own = components >> 4 if words > 4 and step % 2 else components & 15
                others, shared = taken.get(key, (0, kind))
                if shared != kind:
                    raise glsl.refusal(variable.span, "location that is shared by different types or qualifiers")
                if others & own:
                    raise glsl.refusal(variable.span, f"way to put two variables in one part of location {key[2]}")
                taken[key] = others | own, kind


def _extent(type: Type) -> tuple[int, int]:
    """Its size and alignment in a feedback buffer."""
    if type.form & (forms.ARRAY | forms.MATRIX):
        size, alignment = _extent(type.element)
        return size * type.count, alignment
    if type.form != forms.STRUCT:
        return type.count * type.width // 8, type.width // 8 or 1
    end, widest = 0, 1
    for size, alignment in [_extent(member.type) for member in type.members]:
        end, widest = round_up(end, alignment) + size, max(widest, alignment)
    return round_up(end, widest), widest


def check_feedback(glsl: Glsl, outputs: list[Value]) -> None:
    strides: dict[int, int] = {}
    # By buffer: where each output starts and ends, its alignment and its span.
    captured: dict[int, list[tuple[int, int, int, int]]] = {}
    # The built-ins are one block, under None.
    buffers: dict[Value | None, int] = {}
    for variable in outputs:
        type, span = variable.type.element, variable.span
        parts = [(_number(variable.decorations, Kind.Offset, -1), type, variable.decorations)]
        if variable in glsl.blocks:
            members = type.innermost().members
            parts = [(each.offset, each.type, each.decorations + variable.decorations) for each in members]
        for offset, part, decorations in parts:
            buffer, stride = _number(decorations, Kind.XfbBuffer, 0), _number(decorations, Kind.XfbStride, -1)
            if offset < 0 and stride < 0 and not buffer:
                continue
            if buffer >= _FEEDBACK_BUFFERS:
                raise glsl.refusal(span, f"transform feedback buffer {buffer}; there are {_FEEDBACK_BUFFERS}")
            if buffers.setdefault(None if variable in glsl.built_ins else variable, buffer) != buffer:
                raise glsl.refusal(span, "block whose members go to different transform feedback buffers")
            if stride >= 0 and strides.setdefault(buffer, stride) != stride:
                raise glsl.refusal(span, f"way to give transform feedback buffer {buffer} two strides")
            if offset >= 0:
                size, alignment = _extent(part)
                captured.setdefault(buffer, []).append((offset, offset + size, alignment, span))
    for buffer, runs in captured.items():
        last = 0
        for start, end, alignment, span in sorted(runs):
            if start < last or start % alignment:
                raise glsl.refusal(span, f"transform feedback output that overlaps or is misaligned, at byte {start}")
            if buffer in strides and (strides[buffer] < end or strides[buffer] % alignment):
                raise glsl.refusal(span, f"transform feedback stride of {strides[buffer]} bytes for this output")
            last = end

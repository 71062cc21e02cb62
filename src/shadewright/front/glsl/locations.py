"""Checks that resources have bindings and that inputs and outputs have locations of their own, or gives them some."""

from __future__ import annotations

from typing import Final, final

from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import stage_arrays, stages
from shadewright.front.glsl import types as t
from shadewright.front.glsl.operands import Symbol
from shadewright.front.glsl.qualifiers import Qualifier
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar.enums import StorageClass

_BOUND: Final = (
    StorageClass.UniformConstant,
    StorageClass.Uniform,
    StorageClass.StorageBuffer,
    StorageClass.TileAttachmentQCOM,
)
_MOST_LOCATIONS: Final = 4096
_INTERPOLATION: Final = (q.INTERPOLATION | q.SAMPLING) & ~q.SMOOTH
_MOST_COLOR_OUTPUTS: Final = 32
_INDEX_SHIFT: Final = 32
_SPACE_SHIFT: Final = 34


def check_bindings(unit: Unit, is_automatic: bool) -> None:
    resources = [each for each in unit.variables if each.pointer is not None and each.pointer.type.storage in _BOUND]
    for symbol in resources:
        if "set" not in symbol.qualifier.layout:
            symbol.qualifier.set("set", 0)
    if all("binding" in each.qualifier.layout for each in resources):
        return
    taken = {(each.qualifier.get("set"), each.qualifier.get("binding")) for each in resources}
    free: dict[int, int] = {}
    for symbol in resources:
        qualifier = symbol.qualifier
        if "binding" in qualifier.layout or qualifier.storage == q.SPIRV_STORAGE:
            continue
        remedy = "add `layout(binding = ...)`, or compile with `-fauto-bind-uniforms`"
        if not is_automatic and (symbol.type.innermost().kind == t.RESOURCE or unit.has("GL_EXT_descriptor_heap")):
            unit.warn(symbol.span, "glsl-binding", f"`{_name(symbol)}` has no binding, so it gets 0", remedy)
            qualifier.set("binding", 0)
            continue
        if not is_automatic:
            unit.report(symbol.span, "glsl-binding", f"`{_name(symbol)}` has no binding", remedy)
        group = qualifier.get("set")
        binding = free.get(group, 0)
        while (group, binding) in taken:
            binding += 1
        qualifier.set("binding", binding)
        free[group] = binding + 1


def _name(symbol: Symbol) -> str:
    return symbol.name or symbol.type.name


@final
class _Slot:
    """The components of one location that something takes."""

    def __init__(self, name: str, span: int, components: int, type: Type, flags: int) -> None:
        self.name = name
        self.span = span
        self.components = components
        self.type = type
        self.flags = flags


def check_locations(unit: Unit, is_automatic: bool) -> None:
    taken: dict[int, list[_Slot]] = {}
    unplaced: list[Symbol] = []
    for symbol in unit.variables:
        qualifier, storage = symbol.qualifier, symbol.qualifier.storage
        if storage == q.IN or storage == q.OUT:
            if symbol.built_in is None and not qualifier.flags & q.PER_TASK and not _place(unit, symbol, taken):
                unplaced.append(symbol)
        elif "location" in qualifier.layout and storage != q.UNIFORM:
            type = symbol.type if storage == q.TILE_IMAGE else t.vector(t.FLOAT, 4)
            _take(unit, _name(symbol), symbol.span, type, qualifier, taken)
        elif storage == q.TILE_IMAGE:
            unplaced.append(symbol)
    ends: dict[int, int] = {}
    for key, slots in taken.items():
        storage, location = key >> _SPACE_SHIFT, key & (1 << _INDEX_SHIFT) - 1
        for output in taken.get(_key(q.OUT, 0, location), []) if storage == q.TILE_IMAGE else []:
            if output.type.category != slots[0].type.category:
                message = f"`{slots[0].name}` reads location {location}, but `{output.name}` writes another type there"
                unit.report(output.span, "glsl-location", message)
        ends[storage] = max(ends.get(storage, 0), location + 1)
    for symbol in unplaced:
        storage = symbol.qualifier.storage
        if not is_automatic:
            remedy = "add `layout(location = ...)`, or compile with `-fauto-map-locations`"
            unit.report(symbol.span, "glsl-location", f"`{_name(symbol)}` has no location", remedy)
        symbol.qualifier.set("location", ends.get(storage, 0))
        ends[storage] = ends.get(storage, 0) + _count(_varying_type(unit, symbol))


def _varying_type(unit: Unit, symbol: Symbol) -> Type:
    type = symbol.type
    type = type.element if type.kind == t.ARRAY and stage_arrays.is_arrayed(unit, symbol.qualifier) else type
    return _in_one_view(type, symbol.qualifier)


def _in_one_view(type: Type, qualifier: Qualifier) -> Type:
    return type.element if type.kind == t.ARRAY and qualifier.flags & q.PER_VIEW else type


def _place(unit: Unit, symbol: Symbol, taken: dict[int, list[_Slot]]) -> bool:
    """False if it says nothing of its location."""
    qualifier, type = symbol.qualifier, _varying_type(unit, symbol)
    fields = type.innermost().fields if type.innermost().kind == t.BLOCK else []
    location = qualifier.get("location")
    if not any("location" in field.qualifier.layout for field in fields):
        if location >= 0:
            _take(unit, _name(symbol), symbol.span, type, qualifier, taken)
        return location >= 0 or bool(qualifier.decorations) or any(field.qualifier.decorations for field in fields)
    if type.kind == t.ARRAY:
        unit.report(symbol.span, "glsl-location", "in an array of blocks, members cannot have locations")
    is_located = location >= 0
    qualifier.layout = {name: value for name, value in qualifier.layout.items() if name != "location"}
    for field in fields:
        own = field.qualifier
        if "location" not in own.layout:
            if not is_located:
                message = f"`{field.name}` needs a location, since other members have one and the block has none"
                unit.report(field.span, "glsl-location", message)
            own.set("location", max(location, 0))
        member = _in_one_view(field.type, own)
        _take(unit, field.name, field.span, member, own, taken)
        location = own.get("location") + _count(member)
    return True


def _count(type: Type) -> int:
    if type.scalars > 4 * _MOST_LOCATIONS:
        return _MOST_LOCATIONS
    if type.kind & (t.ARRAY | t.MATRIX):
        return max(type.count, 1) * _count(type.element)
    if type.fields:
        return sum([_count(_in_one_view(field.type, field.qualifier)) for field in type.fields])
    return 2 if type.width == 64 and type.count > 2 else 1


def _take(unit: Unit, name: str, span: int, type: Type, qualifier: Qualifier, taken: dict[int, list[_Slot]]) -> None:
    part, first, component = type.innermost(), qualifier.get("location"), max(qualifier.get("component"), 0)
    words = part.count * (2 if part.width == 64 else 1) if part.kind & (t.SCALAR | t.VECTOR) else 4
    if unit.stage == stages.FRAGMENT and qualifier.storage == q.OUT and first >= _MOST_COLOR_OUTPUTS:
        unit.report(span, "glsl-location", f"a fragment shader's outputs have locations below {_MOST_COLOR_OUTPUTS}")
    if "component" in qualifier.layout:
        if not part.kind & (t.SCALAR | t.VECTOR) or component + words > 4 or (part.width == 64 and component & 1):
            unit.report(span, "glsl-location", f"a `{type}` cannot start at component {component}")
            return
    for offset in range(min(_count(type), _MOST_LOCATIONS)):
        used = words - 4 if words > 4 and offset & 1 else min(words, 4)
        slot = _Slot(name, span, (1 << used) - 1 << component, part.base, qualifier.flags & _INTERPOLATION)
        others = taken.setdefault(_key(_space(qualifier.storage), max(qualifier.get("index"), 0), first + offset), [])
        for other in others:
            if other.components & slot.components:
                problem = "overlap"
            elif other.flags != slot.flags or not _can_share(other.type, slot.type):
                problem = "differ in component type or interpolation, so they cannot both be"
            else:
                continue
            error = unit.report(
                span, "glsl-location", f"`{name}` and `{other.name}` {problem} at location {first + offset}"
            )
            error.note(f"`{other.name}` is declared here", unit.sources.location(other.span))
            return
        others.append(slot)


def _key(space: int, index: int, location: int) -> int:
    return space << _SPACE_SHIFT | index << _INDEX_SHIFT | location


def _space(storage: int) -> int:
    """Storages whose locations must differ have the same one."""
    return storage - int(storage in (q.RAY_PAYLOAD_IN, q.CALLABLE_DATA_IN))


def _can_share(first: Type, second: Type) -> bool:
    return first.width == second.width and (first.category == t.FLOATING) == (second.category == t.FLOATING)

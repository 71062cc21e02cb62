"""Parses layout qualifiers, checks where they stand, and records those that describe the whole shader."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.base.suggest import did_you_mean
from shadewright.front.glsl import expressions, stage_arrays, stages
from shadewright.front.glsl import keywords as k
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl.keywords import LayoutName
from shadewright.front.glsl.layout_tables import LAYOUTS, PRIMITIVES
from shadewright.front.glsl.parser import Parser
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.qualifiers import UNQUALIFIED, Qualifier
from shadewright.front.glsl.unit import Unit

_LAYOUTS: Final[dict[str, LayoutName]] = LAYOUTS
_SITES: Final = {
    k.VARIABLE: "a variable", k.BLOCK: "a block", k.MEMBER: "a block's member", k.DEFAULTS: "a qualifier on its own",
}  # fmt: skip


def parse(parser: Parser, qualifier: Qualifier) -> None:
    """After the word `layout`."""
    unit = parser.unit
    parser.expect(tk.OPEN)
    while True:
        span, name = parser.span, parser.word("a layout qualifier")
        has_value, row = parser.accept(tk.ASSIGN), _LAYOUTS.get(name)
        if row is None:
            name = name.lower()
            row = _LAYOUTS.get(name)
        value: int | None = 1
        if has_value and name == "heap_offset":
            from shadewright.front.glsl.heaps import set_offset

            set_offset(unit, qualifier, expressions.assignment(parser))
        elif has_value:
            value = _value(parser, name)
        if name == "shared" or name == "packed":
            unit.report(span, "glsl-vulkan", f"GLSL for Vulkan has no `{name}` layout", "use `std140` or `std430`")
        elif name == "pixel_center_integer":
            unit.report(span, "glsl-vulkan", "in Vulkan, pixel centres are at halves", "subtract 0.5 instead")
        elif row is None:
            remedy = did_you_mean(name, list(_LAYOUTS))
            unit.report(span, "glsl-layout", f"there is no layout qualifier `{name}`", remedy)
        elif row.takes_value != has_value:
            unit.report(span, "glsl-layout", f"`{name}` {'takes no value' if has_value else 'needs a value'}")
        else:
            _set(unit, qualifier, name, row, max(row.lowest, 1) if value is None else value, parser.since(span))
        if not parser.accept(tk.COMMA):
            break
    parser.expect(tk.CLOSE)


def _value(parser: Parser, name: str) -> int | None:
    start, span, is_number = parser.at, parser.span, parser.kind == tk.NUMBER
    value = expressions.known_integer(parser, "the value of `{}`", name)
    if value is not None and not (is_number and parser.at == start + 1):
        parser.unit.need(
            parser.since(span), "a layout value that is not a plain number", "GL_ARB_enhanced_layouts", 440
        )
    return value


def _set(unit: Unit, qualifier: Qualifier, name: str, row: LayoutName, value: int, span: i64) -> None:
    if not unit.since(row.desktop, row.es):
        unit.need(span, f"`{name}`", row.extensions, row.desktop, row.es)
    if not row.stages & unit.stage:
        unit.need_stage(span, f"`{name}`", row.stages)
        return
    if not row.lowest <= value <= row.highest or (row.is_power_of_two and value.bit_count() != 1):
        wanted = f"at least {row.lowest}" if value < row.lowest else f"at most {row.highest}"
        wanted = "a power of two" if row.is_power_of_two else wanted
        unit.report(span, "glsl-layout", f"`{name}` is {wanted}, not {value}")
        value = max(row.lowest, 1)
    _override(qualifier, name, row.group, value)
    qualifier.format = row.format or qualifier.format


def override(qualifier: Qualifier, name: str, value: int) -> None:
    _override(qualifier, name, _LAYOUTS[name].group, value)


def _override(qualifier: Qualifier, name: str, group: str, value: int) -> None:
    if group and qualifier.layout:
        qualifier.layout = {key: old for key, old in qualifier.layout.items() if _LAYOUTS[key].group != group}
    qualifier.set(name, value)


def inherit(qualifier: Qualifier, outer: Qualifier, names: tuple[str, ...]) -> None:
    """Takes those of `names` that nothing in `qualifier` overrides."""
    if not outer.layout:
        return
    for name in names:
        if name in outer.layout and name not in qualifier.layout:
            group = _LAYOUTS[name].group
            if not group or all(_LAYOUTS[own].group != group for own in qualifier.layout):
                qualifier.set(name, outer.layout[name])


def check(unit: Unit, qualifier: Qualifier, storage: i64, site: int, span: i64) -> None:
    if not qualifier.layout:
        return
    for name, value in qualifier.layout.items():
        row = _LAYOUTS[name]
        if name == "set" and site == k.DEFAULTS:
            unit.warn(span, "glsl-layout", "there is no default `set`, so this has no effect")
        elif not row.sites & site:
            allowed = " or ".join([text for each, text in _SITES.items() if row.sites & each])
            unit.report(span, "glsl-layout", f"`{name}` is for {allowed}, not for {_SITES[site]}")
        elif not row.storages >> storage & 1:
            takers = [f"`{text}`" for each, text in enumerate(q.STORAGE_NAMES) if each and row.storages >> each & 1]
            unit.report(span, "glsl-layout", f"`{name}` goes with {' or '.join(takers[:3]) or '`const`'}")
        elif name == "location" and site != k.VARIABLE and (storage == q.IN or storage == q.OUT):
            unit.need(span, "a `location` on a block or a member", "GL_ARB_enhanced_layouts", 440, 0)
        elif name == "location" and unit.stage != (stages.VERTEX if storage == q.IN else stages.FRAGMENT):
            unit.need(span, "a `location` between stages", "GL_ARB_separate_shader_objects", 410, 0)
        elif row.is_global:
            _describe_shader(unit, name, row.group, value, storage, span)


def set_defaults(unit: Unit, qualifier: Qualifier) -> None:
    """For `layout(...) in;` and the like."""
    storage, span = qualifier.storage, qualifier.span
    if qualifier.flags & ~q.PATCH or qualifier.precision:
        unit.report(span, "glsl-qualifier", "a qualifier on its own takes only `layout` and a storage qualifier")
    elif unit.level:
        unit.report(span, "glsl-layout", "a qualifier on its own belongs outside functions")
    check(unit, qualifier, storage, k.DEFAULTS, span)
    defaults = unit.defaults[storage] = unit.defaults.get(storage, UNQUALIFIED).copy()
    for name, value in qualifier.layout.items():
        override(defaults, name, value)
    if "xfb_stride" in qualifier.layout:
        state(unit, f"xfb_stride {max(defaults.get('xfb_buffer'), 0)}", qualifier.get("xfb_stride"), span)


def _describe_shader(unit: Unit, name: str, group: str, value: int, storage: i64, span: i64) -> None:
    if group == "primitive":
        primitive = PRIMITIVES.get((unit.stage, storage, name))
        side = "input" if storage == q.IN else "output"
        if primitive is None:
            unit.report(span, "glsl-layout", f"`{name}` is no {side} primitive of {stages.NAMES[unit.stage]} shaders")
            return
        state(unit, f"{side} primitive", primitive[0], span)
        unit.layout[f"{side} vertices"] = primitive[1]
    elif group:
        state(unit, group, list(_LAYOUTS).index(name), span)
    is_news = unit.layout.get(name, -1 if name.endswith("_id") else 1) != value
    if name.startswith("local_size") and unit.workgroup_size is not None and is_news:
        unit.report(span, "glsl-layout", f"`{name}` must come before any use of `gl_WorkGroupSize`")
    state(unit, name, value, span)
    stage_arrays.size_all(unit, span)


def state(unit: Unit, name: str, value: int, span: i64) -> None:
    """Something about the whole shader, which may be repeated but not changed."""
    if unit.layout.setdefault(name, value) != value:
        error = unit.report(span, "glsl-layout", f"the shader's {name} has already been set to something else")
        error.note("it is set here", unit.sources.location(unit.layout_spans[name]))
    unit.layout_spans.setdefault(name, span)


def is_format(name: str) -> bool:
    return _LAYOUTS[name].format != 0

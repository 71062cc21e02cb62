"""Where attributes may be, and what their arguments may be."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from shadewright.base.suggest import one_of
from shadewright.front.wgsl import tree
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.check.context import Context, integer_value
from shadewright.front.wgsl.check.expressions import check_value
from shadewright.front.wgsl.syntax import attribute_kinds as a
from shadewright.front.wgsl.tree import COMPUTE, FRAGMENT, VERTEX, Attribute
from shadewright.front.wgsl.types import Io, Type

_U32: Final = ty.U32_TYPE
_IDS: Final = ty.vector(ty.U32, 3)
# The type, the stages that read it, the stages that write it, and the features that it needs.
BUILTIN_VALUES: Final[dict[str, tuple[Type, int, int, str]]] = {
    "vertex_index": (_U32, VERTEX, 0, ""),
    "instance_index": (_U32, VERTEX, 0, ""),
    "clip_distances": (ty.INVALID, 0, VERTEX, "clip_distances"),
    "position": (ty.vector(ty.F32, 4), FRAGMENT, VERTEX, ""),
    "front_facing": (ty.BOOL_TYPE, FRAGMENT, 0, ""),
    "frag_depth": (ty.F32_TYPE, 0, FRAGMENT, ""),
    "primitive_index": (_U32, FRAGMENT, 0, "primitive_index"),
    "sample_index": (_U32, FRAGMENT, 0, ""),
    "sample_mask": (_U32, FRAGMENT, FRAGMENT, ""),
    "local_invocation_id": (_IDS, COMPUTE, 0, ""),
    "local_invocation_index": (_U32, COMPUTE, 0, ""),
    "global_invocation_id": (_IDS, COMPUTE, 0, ""),
    "global_invocation_index": (_U32, COMPUTE, 0, "linear_indexing"),
    "workgroup_id": (_IDS, COMPUTE, 0, ""),
    "workgroup_index": (_U32, COMPUTE, 0, "linear_indexing"),
    "num_workgroups": (_IDS, COMPUTE, 0, ""),
    "subgroup_invocation_id": (_U32, COMPUTE | FRAGMENT, 0, "subgroups"),
    "subgroup_size": (_U32, COMPUTE | FRAGMENT, 0, "subgroups"),
    "subgroup_id": (_U32, COMPUTE, 0, "subgroups subgroup_id"),
    "num_subgroups": (_U32, COMPUTE, 0, "subgroups subgroup_id"),
}
_SMOOTH: Final = ["center", "centroid", "sample"]
_SAMPLINGS: Final = {"perspective": _SMOOTH, "linear": _SMOOTH, "flat": ["first", "either"]}
_MOST_CLIP_DISTANCES: Final = 8


def refuse(c: Context, attribute: Attribute, message: str, help: str | None = None) -> None:
    c.error(attribute.span, "wgsl-attribute", message, help)


@final
@mypyc_attr(acyclic=True)
class Given:
    """The attributes of one thing that may be there. `kinds` has the bit of each, from `attribute_kinds`."""

    def __init__(self, c: Context, attributes: list[Attribute], allowed: i64, owner: str) -> None:
        """Reports those that are repeated or out of place, and checks the arguments of the rest."""
        self.attributes = attributes
        kinds: i64 = 0
        for attribute in attributes:
            if not attribute.kind & allowed:
                refuse(c, attribute, f"`@{attribute.name}` does not apply to {owner}")
            elif attribute.kind & kinds & ~a.DIAGNOSTIC:
                refuse(c, attribute, f"`@{attribute.name}` is given twice")
            else:
                kinds |= attribute.kind
                for argument in attribute.arguments:
                    check_value(c, argument)
        self.kinds = kinds

    def get(self, kind: i64) -> Attribute | None:
        if self.kinds & kind:
            for attribute in self.attributes:
                if attribute.kind == kind:
                    return attribute
        return None


def number(c: Context, attribute: Attribute | None, least: int = 0, most: int = 0xFFFFFFFF) -> int:
    """The constant argument, or -1 if it is wrong or there is no such attribute."""
    if attribute is None or not c.integer(attribute.arguments[0], tree.CONSTANT, "an attribute's argument"):
        return -1
    value = integer_value(attribute.arguments[0])
    if least <= value <= most:
        return value
    refuse(
        c,
        attribute,
        f"`@{attribute.name}` must be {f'at least {least}' if value < least else f'at most {most}'}, not {value}",
    )
    return -1


def io_of(c: Context, found: Given, type: Type) -> Io:
    """What can be checked without knowing the stage."""
    io = Io()
    location, blend_src, builtin = found.get(a.LOCATION), found.get(a.BLEND_SRC), found.get(a.BUILTIN)
    if location is not None:
        io.location = number(c, location)
        if type.kind > ty.VECTOR or type.scalar == ty.BOOL:
            refuse(c, location, f"a location holds a number or a vector of numbers, not {ty.spell(type)}")
    if blend_src is not None:
        c.use("dual_source_blending", blend_src.span, "`@blend_src`")
        io.blend_src = number(c, blend_src, 0, 1)
        if location is None:
            refuse(c, blend_src, "`@blend_src` needs `@location(0)`")
    if builtin is not None:
        _builtin(c, io, builtin, type)
    if (interpolate := found.get(a.INTERPOLATE)) is not None:
        _interpolate(c, io, interpolate)
        if location is None:
            refuse(c, interpolate, "`@interpolate` needs a `@location`")
    if (invariant := found.get(a.INVARIANT)) is not None:
        io.invariant = True
        if io.builtin != "position":
            refuse(c, invariant, "`@invariant` only applies to `@builtin(position)`")
    return io


def _builtin(c: Context, io: Io, attribute: Attribute, type: Type) -> None:
    name = attribute.words[0]
    if name not in BUILTIN_VALUES:
        refuse(c, attribute, f"there is no built-in value `{name}`", one_of(name, list(BUILTIN_VALUES)))
        return
    io.builtin = name
    wanted, _, _, features = BUILTIN_VALUES[name]
    if features:
        for feature in features.split():
            c.use(feature, attribute.span, f"`{name}`")
    if wanted is ty.INVALID:
        fits = type.kind == ty.ARRAY and type.element is ty.F32_TYPE and 0 < type.count <= _MOST_CLIP_DISTANCES
    else:
        fits = type is wanted
    if not fits and type is not ty.INVALID:
        spelled = f"an array of up to {_MOST_CLIP_DISTANCES} f32" if wanted is ty.INVALID else ty.spell(wanted)
        refuse(c, attribute, f"`{name}` must be {spelled}, not {ty.spell(type)}")
    if len(attribute.words) > 1:
        io.depth_mode = attribute.words[1]
        c.use("fragment_depth", attribute.span, "a depth mode")
        if name != "frag_depth" or io.depth_mode not in ("less", "greater"):
            refuse(c, attribute, "only `frag_depth` takes a second argument, which is `less` or `greater`")


def _interpolate(c: Context, io: Io, attribute: Attribute) -> None:
    kind = io.interpolation = attribute.words[0]
    if kind not in _SAMPLINGS:
        refuse(c, attribute, f"`{kind}` is not a kind of interpolation", one_of(kind, list(_SAMPLINGS)))
    elif len(attribute.words) > 1:
        io.sampling = attribute.words[1]
        if io.sampling not in _SAMPLINGS[kind]:
            refuse(
                c,
                attribute,
                f"{kind} interpolation has no sampling `{io.sampling}`",
                one_of(io.sampling, _SAMPLINGS[kind]),
            )

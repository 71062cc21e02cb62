"""The attributes, as bits. Those of the stages are the stages' own bits."""

from __future__ import annotations

from typing import Final

from shadewright.front.wgsl import tree

VERTEX: Final = tree.VERTEX
FRAGMENT: Final = tree.FRAGMENT
COMPUTE: Final = tree.COMPUTE
INVARIANT: Final = 1 << 3
MUST_USE: Final = 1 << 4
ALIGN: Final = 1 << 5
BINDING: Final = 1 << 6
BLEND_SRC: Final = 1 << 7
GROUP: Final = 1 << 8
ID: Final = 1 << 9
LOCATION: Final = 1 << 10
SIZE: Final = 1 << 11
SUBGROUP_SIZE: Final = 1 << 12
WORKGROUP_SIZE: Final = 1 << 13
BUILTIN: Final = 1 << 14
INTERPOLATE: Final = 1 << 15
DIAGNOSTIC: Final = 1 << 16  # A keyword, with a grammar of its own.
TAKE_WORDS: Final = BUILTIN | INTERPOLATE

BY_NAME: Final = {
    "invariant": INVARIANT, "must_use": MUST_USE, "vertex": VERTEX, "fragment": FRAGMENT, "compute": COMPUTE,
    "align": ALIGN, "binding": BINDING, "blend_src": BLEND_SRC, "group": GROUP, "id": ID, "location": LOCATION,
    "size": SIZE, "subgroup_size": SUBGROUP_SIZE, "workgroup_size": WORKGROUP_SIZE, "builtin": BUILTIN,
    "interpolate": INTERPOLATE,
}  # fmt: skip


def most_arguments(kind: int) -> int:
    return 0 if kind <= MUST_USE else 3 if kind == WORKGROUP_SIZE else 2 if kind & TAKE_WORDS else 1

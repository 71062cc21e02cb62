"""The names that every program starts with. They are shared between programs, and never changed."""

from __future__ import annotations

from typing import Final

from shadewright.front.wgsl import tree
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.library.overloads import LIBRARY
from shadewright.front.wgsl.tree import Declaration, Symbol
from shadewright.front.wgsl.types import Type

CHECKED: Final = 2  # Values of `Declaration.progress`.
WAITING: Final = 1

_CORE_FORMATS: Final = (
    "rgba8unorm rgba8snorm rgba8uint rgba8sint rgba16uint rgba16sint rgba16float r32uint r32sint r32float rg32uint "
    "rg32sint rg32float rgba32uint rgba32sint rgba32float bgra8unorm"
)
_TIER1_FORMATS: Final = (
    "rgba16unorm rgba16snorm rg8unorm rg8snorm rg8uint rg8sint rg16unorm rg16snorm rg16uint rg16sint rg16float r8unorm "
    "r8snorm r8uint r8sint r16unorm r16snorm r16uint r16sint r16float rgb10a2unorm rgb10a2uint rg11b10ufloat"
)
# What an enumerant needs.
FEATURES: Final = {
    **dict.fromkeys(_TIER1_FORMATS.split(), "texture_formats_tier1"),
    "r64uint": "texture-int64-atomic",
    "immediate": "immediate_address_space",
    "push_constant": "push-constants",
}
PREDECLARED: Final[dict[str, Declaration]] = {}


def _declare(kind: int, name: str, type: Type = ty.INVALID) -> Declaration:
    declaration = PREDECLARED[name] = Declaration(kind, Symbol(name, 0, None), 0)
    declaration.type, declaration.progress = type, CHECKED
    return declaration


def _declare_types() -> None:
    """A vector or matrix generator's `type` gives its shape."""
    for scalar in (ty.BOOL, ty.I32, ty.U32, ty.F32, ty.F16, ty.I64, ty.U64, ty.F64):
        _declare(tree.ALIAS, ty.SCALAR_NAMES[scalar], ty.vector(scalar, 1))
    for size in range(2, 5):
        _declare(tree.GENERATOR, f"vec{size}", ty.vector(ty.F32, size))
        for suffix, scalar in (("i", ty.I32), ("u", ty.U32), ("f", ty.F32), ("h", ty.F16)):
            _declare(tree.ALIAS, f"vec{size}{suffix}", ty.vector(scalar, size))
        for rows in range(2, 5):
            _declare(tree.GENERATOR, f"mat{size}x{rows}", ty.matrix(ty.F32, size, rows))
            _declare(tree.ALIAS, f"mat{size}x{rows}f", ty.matrix(ty.F32, size, rows))
            _declare(tree.ALIAS, f"mat{size}x{rows}h", ty.matrix(ty.F16, size, rows))
    for handle in ty.PLAIN_HANDLES:
        _declare(tree.ALIAS, handle.name, handle)
    storage = [f"texture_storage_{shape}" for shape in ("1d", "2d", "2d_array", "3d")]
    for name in ["array", "atomic", "ptr", "buffer", "binding_array", *ty.SAMPLED_TEXTURES, *storage]:
        _declare(tree.GENERATOR, name)


def _declare_others() -> None:
    for name in LIBRARY:
        if name.isalnum() and name not in PREDECLARED and name != "scalar":
            _declare(tree.BUILTIN_FUNCTION, name).value = LIBRARY[name]
    for space in range(ty.FUNCTION, ty.HANDLE):
        _declare(tree.ADDRESS_SPACE, ty.SPACE_NAMES[space]).space = space
    _declare(tree.ADDRESS_SPACE, "push_constant").space = ty.IMMEDIATE
    for access in (ty.READ, ty.WRITE, ty.READ_WRITE):
        _declare(tree.ACCESS_MODE, ty.ACCESS_NAMES[access]).access = access
    for name in f"{_CORE_FORMATS} {_TIER1_FORMATS} r64uint".split():
        _declare(tree.TEXEL_FORMAT, name)


_declare_types()
_declare_others()

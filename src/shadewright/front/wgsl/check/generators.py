"""Types made from template lists, and what each address space can hold."""

from __future__ import annotations

from typing import Final

from shadewright.front.wgsl import tree
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.check.context import KIND_NAMES, Context, integer_value
from shadewright.front.wgsl.library.limits import check_count
from shadewright.front.wgsl.library.predeclared import FEATURES
from shadewright.front.wgsl.library.values import NoValue
from shadewright.front.wgsl.tree import Declaration, Expression
from shadewright.front.wgsl.types import Type

MAX_TYPE_DEPTH: Final = 255
MAX_TYPE_SIZE: Final = 0xFFFFFFFF
_MAX_UNSHARED_COUNT: Final = 65535
_COUNTS: Final = {"array": (1, 2), "binding_array": (1, 2), "ptr": (2, 3), "buffer": (0, 1)}


def as_type(c: Context, e: Expression) -> Type:
    """`e` is a checked template argument."""
    if e.phase == tree.NOT_A_VALUE and e.declaration.kind < tree.ADDRESS_SPACE:
        return e.type
    _wrong_argument(c, e, "a type")
    return ty.INVALID


def as_enumerant(c: Context, e: Expression, kind: int) -> Declaration | None:
    declaration = e.declaration
    if e.phase != tree.NOT_A_VALUE or declaration.kind != kind:
        _wrong_argument(c, e, KIND_NAMES[kind])
        return None
    if declaration.name in FEATURES:
        c.use(FEATURES[declaration.name], e.span, f"`{declaration.name}`")
    return declaration


def _wrong_argument(c: Context, e: Expression, wanted: str) -> None:
    if e.type is ty.INVALID and e.declaration.kind < tree.ADDRESS_SPACE:
        return
    found = f"`{e.symbol.name}` is {KIND_NAMES[e.declaration.kind]}" if e.kind == tree.NAME else "this is a value"
    c.declared_here(c.error(e.span, "wgsl-name", f"{wanted} is needed here, but {found}"), e.declaration)


def _refuse(c: Context, e: Expression, message: str, help: str | None = None) -> Type:
    c.error(e.span, "wgsl-invalid-type", message, help)
    return ty.INVALID


def generate(c: Context, e: Expression) -> Type:
    """`e` names a generator, and its template arguments are checked."""
    name, shape, arguments = e.declaration.name, e.declaration.type, e.arguments
    if shape is not ty.INVALID and len(arguments) == 1:
        return _vector_or_matrix(c, arguments[0], shape)
    least, most = (2, 2) if name.startswith("texture_storage") else _COUNTS.get(name, (1, 1))
    if not least <= len(arguments) <= most:
        wanted = f"{least} or {most}" if least < most else str(least)
        return _refuse(c, e, f"`{name}` takes {wanted} template argument{'s' * (most > 1)}, not {len(arguments)}")
    if name == "ptr":
        return _pointer(c, e)
    if name == "buffer":
        c.use("buffer_view", e.span, "`buffer`")
        return _sized(c, ty.BUFFER, ty.VOID, arguments[0] if arguments else None, e)
    if least == 2:
        return _storage_texture(c, e)
    inner = as_type(c, arguments[0])
    if inner is ty.INVALID:
        return inner
    if name == "atomic":
        return _atomic(c, arguments[0], inner)
    if name in ty.SAMPLED_TEXTURES:
        if inner.kind != ty.SCALAR or inner.scalar not in ty.SAMPLED_TEXTURES[name]:
            return _refuse(c, arguments[0], f"a texture is sampled as f32, i32 or u32, not {ty.spell(inner)}")
        return ty.SAMPLED_TEXTURES[name][inner.scalar]
    count = arguments[1] if len(arguments) == 2 else None
    if name == "binding_array":
        c.use("binding-array", e.span, "`binding_array`")
        if inner.kind not in (ty.TEXTURE, ty.SAMPLER, ty.STRUCT):
            return _refuse(
                c, arguments[0], f"a binding array holds textures, samplers or structures, not {ty.spell(inner)}"
            )
        return _sized(c, ty.BINDING_ARRAY, inner, count, e)
    if not inner.flags & ty.FIXED or inner.kind == ty.BUFFER:
        return _refuse(c, arguments[0], f"an array's elements must be data of a constant size, not {ty.spell(inner)}")
    return _sized(c, ty.ARRAY, inner, count, e)


def _vector_or_matrix(c: Context, argument: Expression, shape: Type) -> Type:
    inner = as_type(c, argument)
    if inner.kind == ty.SCALAR:
        if shape.kind == ty.VECTOR:
            return ty.vector(inner.scalar, shape.count)
        if ty.is_float(inner.scalar):
            return ty.matrix(inner.scalar, shape.count, shape.element.count)
    if inner is ty.INVALID:
        return inner
    wanted = "scalars" if shape.kind == ty.VECTOR else "floats"
    return _refuse(c, argument, f"`{shape.name}` holds {wanted}, not {ty.spell(inner)}")


def _atomic(c: Context, argument: Expression, inner: Type) -> Type:
    if inner not in ty.ATOMICS:
        return _refuse(c, argument, f"an atomic holds i32 or u32, not {ty.spell(inner)}")
    if inner is not ty.I32_TYPE and inner is not ty.U32_TYPE:
        scalar = "shader-float32-atomic" if inner is ty.F32_TYPE else "shader-int64-atomic"
        c.use(
            "atomic_vec2u_min_max" if inner.kind == ty.VECTOR else scalar, argument.span, f"atomic<{ty.spell(inner)}>"
        )
    return ty.ATOMICS[inner]


def _storage_texture(c: Context, e: Expression) -> Type:
    format = as_enumerant(c, e.arguments[0], tree.TEXEL_FORMAT)
    mode = as_enumerant(c, e.arguments[1], tree.ACCESS_MODE)
    if format is None or mode is None:
        return ty.INVALID
    if mode.access & ty.READ:
        c.use("readonly_and_readwrite_storage_textures", e.span, "reading a storage texture")
    return c.types.storage_texture(e.declaration.name, format.name, mode.access)


def _sized(c: Context, kind: int, element: Type, count: Expression | None, e: Expression) -> Type:
    if count is None:
        return within_limits(c, c.types.sized(kind, element, ty.RUNTIME_COUNT), e.span)
    if count.phase == tree.NOT_A_VALUE:
        _wrong_argument(c, count, "a size")
        return ty.INVALID
    if not c.integer(count, tree.CONSTANT if kind == ty.BINDING_ARRAY else tree.PIPELINE, "the size"):
        return ty.INVALID
    if count.phase == tree.PIPELINE:
        return within_limits(c, c.types.sized(kind, element, ty.OVERRIDE_COUNT, count), e.span)
    try:
        check_count(kind, integer_value(count), "f16" in c.program.enabled)
    except NoValue as problem:
        return _refuse(c, count, problem.message)
    return within_limits(c, c.types.sized(kind, element, integer_value(count)), e.span)


def within_limits(c: Context, type: Type, span: int) -> Type:
    if type.depth > MAX_TYPE_DEPTH:
        c.error(span, "limit", f"this type is nested more than {MAX_TYPE_DEPTH} deep")
    elif type.size > MAX_TYPE_SIZE:
        c.error(span, "limit", f"this type has {type.size} bytes, and the limit is {MAX_TYPE_SIZE}")
    else:
        return type
    return ty.INVALID


def access_in(c: Context, space: int, mode: Expression | None) -> int:
    """0 if the mode is wrong."""
    if mode is None:
        return ty.default_access(space)
    written = as_enumerant(c, mode, tree.ACCESS_MODE)
    if written is None:
        return 0
    if space != ty.STORAGE:
        c.error(mode.span, "wgsl-address-space", f"the {ty.SPACE_NAMES[space]} address space takes no access mode")
    elif written.access == ty.WRITE:
        c.error(mode.span, "wgsl-address-space", "storage is `read` or `read_write`, not `write`")
    else:
        return written.access
    return 0


def _pointer(c: Context, e: Expression) -> Type:
    space = as_enumerant(c, e.arguments[0], tree.ADDRESS_SPACE)
    pointee = as_type(c, e.arguments[1])
    if space is None or pointee is ty.INVALID:
        return ty.INVALID
    access = access_in(c, space.space, e.arguments[2] if len(e.arguments) == 3 else None)
    if not access or not check_storable(c, pointee, space.space, access, e.arguments[1].span, True):
        return ty.INVALID
    return c.types.pointer(space.space, pointee, access)


def check_storable(c: Context, type: Type, space: int, access: int, span: int, viewed: bool = False) -> bool:
    """A pointer may have `viewed` a buffer as a type that no variable of its address space has."""
    if type.kind == ty.BINDING_ARRAY and space in (ty.UNIFORM, ty.STORAGE):
        type = type.element
    problem = _storage_problem(type, space, access, viewed)
    if space == ty.IMMEDIATE and type.flags & ty.HAS_ARRAY and not c.program.native:
        problem = "it cannot hold arrays"
    if problem:
        message = f"{ty.spell(type)} cannot be in the {ty.SPACE_NAMES[space]} address space: {problem}"
        error = c.error(span, "wgsl-address-space", message)
        if type.span:
            c.program.note(error, type.span, f"`{type.name}` is declared here")
    elif space == ty.UNIFORM and type.flags & ty.TIGHT:
        c.use("uniform_buffer_standard_layout", span, "this layout")
    return not problem


def _storage_problem(type: Type, space: int, access: int, viewed: bool) -> str:
    flags = type.flags
    if type.kind in (ty.POINTER, ty.TEXTURE, ty.SAMPLER, ty.BINDING_ARRAY):
        return "pointers cannot be stored" if type.kind == ty.POINTER else "textures and samplers take no address space"
    if flags & ty.HAS_ATOMIC and not (access == ty.READ_WRITE and space in (ty.STORAGE, ty.WORKGROUP)):
        return "atomics need `<storage, read_write>` or `<workgroup>`"
    if flags & ty.HAS_VECTOR_ATOMIC and space != ty.STORAGE:
        return "an atomic vector needs `<storage, read_write>`"
    if type.count == ty.OVERRIDE_COUNT and space != ty.WORKGROUP:
        return "only workgroup variables can be sized by an override"
    if flags & ty.RUNTIME_SIZED and space != ty.STORAGE:
        from_buffer = viewed and flags & ty.HOST_SHAREABLE and not flags & ty.HAS_ATOMIC
        if not from_buffer or space not in (ty.UNIFORM, ty.WORKGROUP):
            return "only storage buffers can have a runtime size"
    if type.kind == ty.BUFFER:
        return "" if space in (ty.STORAGE, ty.UNIFORM, ty.WORKGROUP) else "buffers are storage, uniform or workgroup"
    if space >= ty.UNIFORM and not flags & ty.HOST_SHAREABLE:
        return "a bool cannot be shared with the host, so use a u32"
    if type.kind == ty.ARRAY and type.count > _MAX_UNSHARED_COUNT and space in (ty.FUNCTION, ty.PRIVATE):
        return f"an array there has at most {_MAX_UNSHARED_COUNT} elements"
    return ""

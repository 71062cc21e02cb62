"""WGSL's types and their layout. Equal types are one object, so they are compared with `is`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64, mypyc_attr

from shadewright.base.numerics import round_up

if TYPE_CHECKING:
    from shadewright.front.wgsl.tree import Expression

# Kinds. INVALID_KIND is the type of whatever has been reported already.
INVALID_KIND: Final = 0
SCALAR: Final = 1
VECTOR: Final = 2
MATRIX: Final = 3
ARRAY: Final = 4
STRUCT: Final = 5
ATOMIC: Final = 6
POINTER: Final = 7
TEXTURE: Final = 8
SAMPLER: Final = 9
BUFFER: Final = 10
BINDING_ARRAY: Final = 11
VOID_KIND: Final = 12

# Scalars, in the order that an abstract value prefers them.
ABSTRACT_INT: Final = 1
I32: Final = 2
U32: Final = 3
I64: Final = 4
U64: Final = 5
ABSTRACT_FLOAT: Final = 6
F32: Final = 7
F16: Final = 8
F64: Final = 9
BOOL: Final = 10
SCALAR_NAMES: Final = ["", "abstract-int", "i32", "u32", "i64", "u64", "abstract-float", "f32", "f16", "f64", "bool"]
SCALAR_BITS: Final = [0, 64, 32, 32, 64, 64, 64, 32, 16, 64, 32]

# Address spaces. `push_constant` is IMMEDIATE.
NO_SPACE: Final = 0
FUNCTION: Final = 1
PRIVATE: Final = 2
WORKGROUP: Final = 3
UNIFORM: Final = 4
STORAGE: Final = 5
IMMEDIATE: Final = 6
HANDLE: Final = 7
SPACE_NAMES: Final = ["", "function", "private", "workgroup", "uniform", "storage", "immediate", "handle"]

READ: Final = 1
WRITE: Final = 2
READ_WRITE: Final = 3
ACCESS_NAMES: Final = ["", "read", "write", "read_write"]

# Flags that hold if they hold of every part.
CONSTRUCTIBLE: Final = 1
HOST_SHAREABLE: Final = 2
FIXED: Final = 4  # The size is known when the shader is created.
# Flags that hold if they hold of any part.
ABSTRACT: Final = 8
RUNTIME_SIZED: Final = 16
HAS_ATOMIC: Final = 32
HAS_VECTOR_ATOMIC: Final = 64
HAS_ARRAY: Final = 128
HAS_F16: Final = 256
TIGHT: Final = 512  # As a uniform buffer it needs uniform_buffer_standard_layout.
_OF_EVERY_PART: Final = CONSTRUCTIBLE | HOST_SHAREABLE | FIXED

RUNTIME_COUNT: Final = 0
OVERRIDE_COUNT: Final = -1

_FIRST_STORAGE_CODE: Final = 112
_FIRST_ATOMIC_CODE: Final = 208


@final
@mypyc_attr(acyclic=True)
class Io:
    """The attributes of an input, an output or a member. What is absent is -1 or empty."""

    def __init__(self) -> None:
        self.location = -1
        self.blend_src = -1
        self.builtin = ""
        self.depth_mode = ""
        self.interpolation = ""
        self.sampling = ""
        self.invariant = False


NO_IO: Final = Io()


@final
@mypyc_attr(acyclic=True)
class Member:
    """`size` and `align` take the member's attributes into account."""

    def __init__(self, name: str, type: Type, span: int = 0, io: Io = NO_IO) -> None:
        self.name = name
        self.type = type
        self.span = span
        self.io = io
        self.index = 0
        self.offset = 0
        self.size = type.size
        self.align = type.align


_NO_MEMBERS: Final[list[Member]] = []
_NO_NAMES: Final[dict[str, Member]] = {}


@final
class Type:
    """
    kind           element      count        other fields
    SCALAR                      1            scalar
    VECTOR         the scalar   components   scalar
    MATRIX         the column   columns      scalar, stride; the rows are `element.count`
    ARRAY          the element  see below    stride; `scalar` is the element's
    STRUCT                                   name, members, span (0 for the results of frexp and the like)
    ATOMIC         the content               scalar
    POINTER        the pointee               space, access
    TEXTURE                     coordinates  name, such as texture_2d_array; scalar; storage ones have format and access
    SAMPLER                                  name
    BUFFER                      bytes
    BINDING_ARRAY  the element  see below

    A count may be RUNTIME_COUNT, or OVERRIDE_COUNT with `count_expression`; `size` then counts one element.
    `code` is below 256, and is shared only by types that no built-in function can tell apart; or it is 0.
    """

    def __init__(self, kind: int, name: str = "", element: Type | None = None, count: int = 0, scalar: int = 0) -> None:
        self.kind = kind
        self.name = name
        self._element = element
        self.count = count
        self.scalar = scalar
        self.flags = 0
        self.size = 0
        self.align = 1
        self.stride = 0
        self.depth = 0
        self.space = NO_SPACE
        self.access = 0
        self.format = ""
        self.members = _NO_MEMBERS
        self.members_by_name = _NO_NAMES
        self.count_expression: Expression | None = None
        self.span = 0
        self.code = 0

    @property
    def element(self) -> Type:
        assert self._element is not None
        return self._element

    def __repr__(self) -> str:
        return spell(self)


def spell(type: Type) -> str:
    """As it is written in WGSL."""
    kind = type.kind
    if kind in (VECTOR, MATRIX):
        return f"{type.name}<{SCALAR_NAMES[type.scalar]}>"
    if kind == ATOMIC:
        return f"atomic<{spell(type.element)}>"
    if kind == POINTER:
        access = f", {ACCESS_NAMES[type.access]}" if type.space == STORAGE else ""
        return f"ptr<{SPACE_NAMES[type.space]}, {spell(type.element)}{access}>"
    if kind in (ARRAY, BINDING_ARRAY, BUFFER):
        arguments = [] if kind == BUFFER else [spell(type.element)]
        if type.count_expression is not None:
            arguments.append(type.count_expression.declaration.name or "an override-expression")
        elif type.count:
            arguments.append(str(type.count))
        return f"{type.name}<{', '.join(arguments)}>" if arguments else type.name
    if type.format:
        return f"{type.name}<{type.format}, {ACCESS_NAMES[type.access]}>"
    if kind == TEXTURE and type.name in SAMPLED_TEXTURES:
        return f"{type.name}<{SCALAR_NAMES[type.scalar]}>"
    return type.name


INVALID: Final = Type(INVALID_KIND, "an invalid type")
VOID: Final = Type(VOID_KIND, "nothing")
_CODED: Final = [INVALID]


def _coded(type: Type) -> Type:
    type.code = len(_CODED)
    _CODED.append(type)
    return type


def _make_vectors() -> list[Type]:
    table = [INVALID] * (5 * len(SCALAR_NAMES))
    for scalar in range(1, len(SCALAR_NAMES)):
        single = Type(SCALAR, SCALAR_NAMES[scalar], None, 1, scalar)
        abstract = scalar in (ABSTRACT_INT, ABSTRACT_FLOAT)
        width = 4 if abstract else SCALAR_BITS[scalar] // 8
        flags = CONSTRUCTIBLE | FIXED | (ABSTRACT if abstract else 0 if scalar == BOOL else HOST_SHAREABLE)
        for count in range(1, 5):
            type = single if count == 1 else Type(VECTOR, f"vec{count}", single, count, scalar)
            type.flags = flags | (HAS_F16 if scalar == F16 else 0)
            type.size, type.align, type.depth = width * count, width * (4 if count == 3 else count), min(count - 1, 1)
            table[scalar * 5 + count] = _coded(type)
    return table


_VECTORS: Final = _make_vectors()


def vector(scalar: i64, count: i64) -> Type:
    """The scalar itself for a count of 1."""
    return _VECTORS[scalar * 5 + count]


def _make_matrices() -> list[Type]:
    table = []
    for scalar in (ABSTRACT_FLOAT, F32, F16, F64):
        for columns in range(2, 5):
            for rows in range(2, 5):
                column = vector(scalar, rows)
                type = Type(MATRIX, f"mat{columns}x{rows}", column, columns, scalar)
                type.flags, type.depth = column.flags, 2
                type.size, type.align, type.stride = column.align * columns, column.align, column.align
                table.append(_coded(type))
    return table


_MATRICES: Final = _make_matrices()


def matrix(scalar: int, columns: int, rows: int) -> Type:
    return _MATRICES[(scalar - ABSTRACT_FLOAT) * 9 + (columns - 2) * 3 + rows - 2]


BOOL_TYPE: Final = vector(BOOL, 1)
I32_TYPE: Final = vector(I32, 1)
U32_TYPE: Final = vector(U32, 1)
F32_TYPE: Final = vector(F32, 1)
ABSTRACT_INT_TYPE: Final = vector(ABSTRACT_INT, 1)


def _texture(name: str, scalar: int) -> Type:
    return Type(TEXTURE, name, None, 1 if "1d" in name else 3 if "3d" in name or "cube" in name else 2, scalar)


def _atomic(content: Type) -> Type:
    type = Type(ATOMIC, "atomic", content, 0, content.scalar)
    type.flags = HOST_SHAREABLE | FIXED | HAS_ATOMIC | (HAS_VECTOR_ATOMIC if content.kind == VECTOR else 0)
    type.size, type.align = content.size, content.align
    return type


ATOMICS: Final = {
    content: _atomic(content)
    for content in [I32_TYPE, U32_TYPE, F32_TYPE, vector(I64, 1), vector(U64, 1), vector(U32, 2)]
}
SAMPLED_TEXTURES: Final = {
    f"texture_{shape}": {scalar: _coded(_texture(f"texture_{shape}", scalar)) for scalar in [F32, I32, U32]}
    for shape in ["1d", "2d", "2d_array", "3d", "cube", "cube_array", "multisampled_2d"]
}
PLAIN_HANDLES: Final = [
    _coded(Type(SAMPLER, "sampler")),
    _coded(Type(SAMPLER, "sampler_comparison")),
    _coded(_texture("texture_external", F32)),
    *[_coded(_texture(f"texture_depth_{s}", F32)) for s in ["2d", "2d_array", "cube", "cube_array", "multisampled_2d"]],
]


def is_integer(scalar: int) -> bool:
    return ABSTRACT_INT <= scalar <= U64


def is_float(scalar: int) -> bool:
    return ABSTRACT_FLOAT <= scalar <= F64


def is_signed(scalar: int) -> bool:
    return scalar in (ABSTRACT_INT, I32, I64)


def is_place(type: Type) -> bool:
    """A value of this type stands for memory, or for a resource, and holds no data of its own."""
    return type.kind in (POINTER, TEXTURE, SAMPLER, BINDING_ARRAY)


def default_access(space: int) -> int:
    return READ_WRITE if space <= WORKGROUP else READ


def channel_scalar(format: str) -> int:
    if format.endswith("uint"):
        return U64 if format == "r64uint" else U32
    return I32 if format.endswith("sint") else F32


def structure(name: str, members: list[Member], span: int = 0) -> Type:
    """Lays the members out."""
    type = Type(STRUCT, name)
    type.members, type.members_by_name, type.span = members, {}, span
    every, some, end, uniform_end = _OF_EVERY_PART, 0, 0, 0
    for index, member in enumerate(members):
        inner = member.type
        member.index, member.offset = index, round_up(end, member.align)
        end = member.offset + member.size
        if member.offset < uniform_end or (inner.kind in (ARRAY, STRUCT) and member.offset % 16):
            some |= TIGHT
        uniform_end = member.offset + round_up(inner.size, 16) if inner.kind == STRUCT else 0
        every &= inner.flags
        some |= inner.flags
        type.align, type.depth = max(type.align, member.align), max(type.depth, inner.depth + 1)
        type.members_by_name[member.name] = member
    type.flags = every | (some & ~_OF_EVERY_PART)
    type.size = round_up(end, type.align)
    return type


_RESULTS: Final[dict[str, Type]] = {}  # A memo of a few dozen immutable types.


def result_structure(function: str, scalar: int, count: int) -> Type:
    """What `frexp`, `modf` or `atomic_compare_exchange` returns."""
    part = vector(scalar, count)
    suffix = "abstract" if scalar == ABSTRACT_FLOAT else SCALAR_NAMES[scalar]
    name = f"__{function}_result_{part.name}_{suffix}" if count > 1 else f"__{function}_result_{suffix}"
    if name not in _RESULTS:
        if function == "frexp":
            exponent = vector(ABSTRACT_INT if scalar == ABSTRACT_FLOAT else I32, count)
            members = [Member("fract", part), Member("exp", exponent)]
        elif function == "modf":
            members = [Member("fract", part), Member("whole", part)]
        else:
            members = [Member("old_value", part), Member("exchanged", BOOL_TYPE)]
        type = structure(name, members)
        type.scalar, type.count = scalar, count
        _RESULTS.setdefault(name, type)
    return _RESULTS[name]


def scalar_converts(source: int, target: int) -> bool:
    if source == ABSTRACT_INT:
        return ABSTRACT_INT <= target <= F64
    return source == target or (source == ABSTRACT_FLOAT and is_float(target))


def converts(source: Type, target: Type) -> bool:
    """Whether a value changes from one to the other without being asked."""
    if source is target:
        return True
    if not source.flags & ABSTRACT or source.kind != target.kind or source.count != target.count:
        return False
    if source.kind in (MATRIX, ARRAY):
        return converts(source.element, target.element)
    if source.kind == STRUCT and (target.span or source.members[1].name != target.members[1].name):
        return False
    return scalar_converts(source.scalar, target.scalar)


@final
class Types:
    """Makes each of one program's derived types once."""

    def __init__(self) -> None:
        self._made: dict[object, Type] = {}

    def sized(self, kind: int, element: Type, count: int, expression: Expression | None = None) -> Type:
        """An ARRAY, a BINDING_ARRAY, or a BUFFER, whose element is VOID."""
        size: object = count
        if expression is not None:
            size = expression.declaration if expression.declaration.name else expression
        key: object = (kind, element, size)
        type = self._made.get(key)
        if type is not None:
            return type
        name = "array" if kind == ARRAY else "buffer" if kind == BUFFER else "binding_array"
        type = self._made[key] = Type(kind, name, element, count, element.scalar)
        type.count_expression, type.depth = expression, element.depth + 1
        if kind == BUFFER:
            type.flags, type.size, type.align = HOST_SHAREABLE | FIXED, max(count, 0), 4
        elif kind == ARRAY:
            type.align, type.stride = element.align, round_up(element.size, element.align)
            type.size = type.stride * max(count, 1)
            type.flags = element.flags | HAS_ARRAY | (TIGHT if type.stride % 16 else 0)
        if count == RUNTIME_COUNT:
            type.flags = type.flags & ~(CONSTRUCTIBLE | FIXED) | RUNTIME_SIZED
        elif count == OVERRIDE_COUNT:
            type.flags &= ~_OF_EVERY_PART
        return type

    def pointer(self, space: int, pointee: Type, access: int) -> Type:
        key: object = (pointee, space * 4 + access)
        type = self._made.get(key)
        if type is None:
            type = self._made[key] = Type(POINTER, "ptr", pointee)
            type.space, type.access = space, access
            if pointee.kind == ATOMIC:
                type.code = _FIRST_ATOMIC_CODE + pointee.element.code
        return type

    def storage_texture(self, name: str, format: str, access: int) -> Type:
        key: object = (name, format, access)
        type = self._made.get(key)
        if type is None:
            type = self._made[key] = _texture(name, channel_scalar(format))
            type.format, type.access = format, access
            shape = 0 if name.endswith("array") else type.count
            type.code = _FIRST_STORAGE_CODE + (shape * 3 + access - 1) * 8 + type.scalar
        return type

    def concrete(self, type: Type) -> Type:
        if not type.flags & ABSTRACT:
            return type
        if type.kind == ARRAY:
            return self.sized(ARRAY, self.concrete(type.element), type.count)
        if type.kind == STRUCT:
            return result_structure("frexp" if type.members[1].name == "exp" else "modf", F32, type.count)
        if type.kind == MATRIX:
            return matrix(F32, type.count, type.element.count)
        return vector(I32 if type.scalar == ABSTRACT_INT else F32, type.count)

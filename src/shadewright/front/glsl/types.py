"""GLSL's types. They are interned, so `is` compares them; those with a keyword are shared by all shaders."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from shadewright.front.glsl.qualifiers import UNQUALIFIED, Qualifier
from shadewright.grammar import op
from shadewright.grammar.enums import Dim, FPEncoding
from shadewright.ir import nodes
from shadewright.ir import types as ir_types
from shadewright.ir.nodes import NO_VALUES, Value

# Bits of `Type.kind`.
SCALAR: Final = 1 << 0
VECTOR: Final = 1 << 1
MATRIX: Final = 1 << 2
ARRAY: Final = 1 << 3
STRUCT: Final = 1 << 4
BLOCK: Final = 1 << 5
# A buffer reference; its `element` is the block.
REFERENCE: Final = 1 << 6
# sampler, texture2D, sampler2D, image2D, subpassInput and attachmentEXT.
SAMPLER: Final = 1 << 7
TEXTURE: Final = 1 << 8
COMBINED: Final = 1 << 9
IMAGE: Final = 1 << 10
SUBPASS: Final = 1 << 11
ATTACHMENT: Final = 1 << 12
# Bound through a descriptor: acceleration structures and tensors.
RESOURCE: Final = 1 << 13
# Lives in a variable and cannot be copied: ray queries and hit objects.
OBJECT: Final = 1 << 14
COOPERATIVE_MATRIX: Final = 1 << 15
# A cooperative vector, or a `vector<T, N>` that is none of the plain ones.
LONG_VECTOR: Final = 1 << 16
# A value that can be copied and nothing more: tensor layouts and views, `spirv_type`.
FOREIGN: Final = 1 << 17
# Void, strings, function names and the type of a faulty expression.
SPECIAL: Final = 1 << 18
PLAIN: Final = SCALAR | VECTOR | MATRIX
WIDE: Final = COOPERATIVE_MATRIX | LONG_VECTOR
IMAGES: Final = TEXTURE | COMBINED | IMAGE | SUBPASS | ATTACHMENT
DESCRIPTOR: Final = SAMPLER | IMAGES | RESOURCE
OPAQUE: Final = DESCRIPTOR | OBJECT

# Bits of `Type.category`, which only PLAIN and WIDE types have.
LOGICAL: Final = 1
SIGNED: Final = 2
UNSIGNED: Final = 4
FLOATING: Final = 8
INTEGER: Final = SIGNED | UNSIGNED
NUMERIC: Final = INTEGER | FLOATING

# `Type.contains` has the kinds of the type and of all that is in it, and these.
HAS_BOOL: Final = 1 << 20
HAS_INTEGER: Final = 1 << 21
HAS_INT8: Final = 1 << 22
HAS_INT16: Final = 1 << 23
HAS_FLOAT16: Final = 1 << 24
HAS_64_BITS: Final = 1 << 25
HAS_ENCODED_FLOAT: Final = 1 << 26
HAS_UNSIZED: Final = 1 << 27
HAS_SPECIALIZED_SIZE: Final = 1 << 28
HAS_ERROR: Final = 1 << 29
HAS_32_BITS: Final = 1 << 30
HAS_NARROW: Final = HAS_INT8 | HAS_INT16 | HAS_FLOAT16

_MOST_SEARCHED: Final = 16


@final
class Field:
    """A member of a struct or block, a parameter, or a built-in variable. Using it needs one of `extensions`."""

    def __init__(self, name: str, type: Type, qualifier: Qualifier, span: i64 = 0, extensions: str = "") -> None:
        self.name = name
        self.type = type
        self.qualifier = qualifier
        self.span = span
        # Separated by spaces.
        self.extensions = extensions
        # As `Symbol.word`.
        self.word: i64 = 0
        # The last member of a buffer, with no size.
        self.is_runtime_array = False


@final
class Type:
    """`element` is a component, column, array element or referent, and `base` a component or an image's texel scalar.

    Both are the type itself where there is none.
    """

    def __init__(self, name: str, kind: i64, element: Type | None = None, count: int = 0) -> None:
        self.name = name
        self.kind = kind
        # 1 for a scalar, else components, columns or elements: the default if specialized, and 0 if unsized.
        self.count = count
        self.category: i64 = 0
        self.width = 0
        self.encoding: i64 = -1
        # A scalar's place in SCALARS.
        self.index: i64 = -1
        self.contains = kind
        self.depth = 0
        # How many scalars and handles are in it.
        self.scalars = 1
        self.dim = -1
        self.arrayed = False
        self.multisampled = False
        self.shadow = False
        # The specialization constant that sizes an array.
        self.length: Value | None = None
        # For the kinds from RESOURCE to FOREIGN: its keyword, and the declaration's opcode and further operands.
        self.family = name
        self.opcode = 0
        self.operands = NO_VALUES
        self.fields = _NO_FIELDS
        self._positions = _NO_POSITIONS
        # A block's own qualifier.
        self.qualifier: Qualifier | None = None
        # Of a block that references point to: what its address is a multiple of, and whether the shader said so.
        self.alignment = 0
        self.is_aligned = False
        self.span: i64 = 0
        # Its IR type without a layout, where that is known; `Unit.ir` always knows.
        self.ir: nodes.Type | None = None
        self.element: Type = self if element is None else element
        self.base: Type = self
        if element is not None and kind != REFERENCE:
            self.depth, self.scalars = element.depth + 1, element.scalars * max(count, 1)
            if not kind & OPAQUE:
                self.contains |= element.contains & ~(SCALAR | VECTOR)
            if kind != ARRAY:
                self.base = element.base
            if kind & (PLAIN | WIDE):
                self.category, self.width, self.encoding = element.category, element.width, element.encoding

    def set_fields(self, fields: list[Field]) -> None:
        self.fields, self._positions = fields, _NO_POSITIONS
        self.contains, self.scalars = self.kind, 0
        for field in fields:
            self.contains |= field.type.contains
            self.scalars += field.type.scalars
            self.depth = max(self.depth, field.type.depth + 1)

    def position(self, name: str) -> int:
        """Of a field, or -1."""
        if len(self.fields) <= _MOST_SEARCHED:
            for index, field in enumerate(self.fields):
                if field.name == name:
                    return index
            return -1
        if not self._positions:
            self._positions = {field.name: index for index, field in enumerate(self.fields)}
        return self._positions.get(name, -1)

    def innermost(self) -> Type:
        """Without the arrays around it."""
        type = self
        while type.kind == ARRAY:
            type = type.element
        return type

    def components(self) -> int:
        """Of a PLAIN type."""
        return self.count * self.element.count if self.kind == MATRIX else self.count

    def __str__(self) -> str:
        type, sizes = self, ""
        while type.kind == ARRAY:
            type, sizes = type.element, f"{sizes}[{type.count or ''}]"
        return type.name + sizes


_NO_FIELDS: Final[list[Field]] = []
_NO_POSITIONS: Final[dict[str, int]] = {}
# Every type that has a keyword and no parameters, under each of its spellings.
NAMED: Final[dict[str, Type]] = {}
SCALARS: Final[list[Type]] = []
# Each scalar, its three vectors and its nine matrices (or itself again, where it has none).
_SHAPES: Final[list[Type]] = []
_SHAPE_COUNT: Final = 13


def _named(type: Type) -> Type:
    NAMED[type.name] = type
    return type


def _scalar(name: str, prefix: str, category: int, width: int, ir: nodes.Type | None, encoding: int = -1) -> Type:
    scalar, shared = _named(Type(name, SCALAR, None, 1)), ir_types.Types()
    scalar.category, scalar.width, scalar.encoding, scalar.index, scalar.ir = (
        category,
        width,
        encoding,
        len(SCALARS),
        ir,
    )
    scalar.contains |= HAS_BOOL if category == LOGICAL else HAS_INTEGER if category & INTEGER else 0
    if encoding >= 0:
        scalar.contains |= HAS_ENCODED_FLOAT
    elif width == 16:
        scalar.contains |= HAS_FLOAT16 if category == FLOATING else HAS_INT16
    else:
        scalar.contains |= HAS_INT8 if width == 8 else HAS_64_BITS if width == 64 else HAS_32_BITS
    SCALARS.append(scalar)
    vectors = [_named(Type(f"{prefix}vec{count}", VECTOR, scalar, count)) for count in range(2, 5)]
    _SHAPES.extend([scalar, *vectors])
    for column in vectors:
        column.ir = None if ir is None else shared.vector(ir, column.count)
        for count in range(2, 5):
            if category != FLOATING or column.ir is None:
                _SHAPES.append(scalar)
                continue
            full = f"{prefix}mat{count}x{column.count}"
            type = NAMED[full] = _named(Type(full[:-2] if count == column.count else full, MATRIX, column, count))
            type.ir = shared.matrix(column.ir, count)
            _SHAPES.append(type)
    return scalar


def _special(name: str, kind: i64 = SPECIAL, opcode: int = 0) -> Type:
    type = Type(name, kind)
    type.opcode, type.ir = opcode, ir_types.VOID if kind == SPECIAL else None
    return type


VOID: Final = _named(_special("void"))
STRING: Final = _special("string")
# The name of a function as an argument; the operand's value is a `Program.function_operand`.
FUNCTION: Final = _special("function")
# What a faulty expression has. Nothing is reported about it again.
ERROR: Final = _special("<error>")
ERROR.contains |= HAS_ERROR

BOOL: Final = _scalar("bool", "b", LOGICAL, 32, ir_types.BOOL)
INT8: Final = _scalar("int8_t", "i8", SIGNED, 8, ir_types.I8)
UINT8: Final = _scalar("uint8_t", "u8", UNSIGNED, 8, ir_types.U8)
INT16: Final = _scalar("int16_t", "i16", SIGNED, 16, ir_types.I16)
UINT16: Final = _scalar("uint16_t", "u16", UNSIGNED, 16, ir_types.U16)
INT: Final = _scalar("int", "i", SIGNED, 32, ir_types.I32)
UINT: Final = _scalar("uint", "u", UNSIGNED, 32, ir_types.U32)
INT64: Final = _scalar("int64_t", "i64", SIGNED, 64, ir_types.I64)
UINT64: Final = _scalar("uint64_t", "u64", UNSIGNED, 64, ir_types.U64)
FLOAT16: Final = _scalar("float16_t", "f16", FLOATING, 16, ir_types.F16)
FLOAT: Final = _scalar("float", "", FLOATING, 32, ir_types.F32)
DOUBLE: Final = _scalar("double", "d", FLOATING, 64, ir_types.F64)
BFLOAT16: Final = _scalar("bfloat16_t", "bf16", FLOATING, 16, None, FPEncoding.BFloat16KHR)
FLOAT_E5M2: Final = _scalar("floate5m2_t", "fe5m2", FLOATING, 8, None, FPEncoding.Float8E5M2EXT)
FLOAT_E4M3: Final = _scalar("floate4m3_t", "fe4m3", FLOATING, 8, None, FPEncoding.Float8E4M3EXT)
FLOAT_E3M2: Final = _scalar("floate3m2_t", "fe3m2", FLOATING, 6, None, FPEncoding.Float6E3M2EXT)
FLOAT_E2M3: Final = _scalar("floate2m3_t", "fe2m3", FLOATING, 6, None, FPEncoding.Float6E2M3EXT)
FLOAT_E2M1: Final = _scalar("floate2m1_t", "fe2m1", FLOATING, 4, None, FPEncoding.Float4E2M1EXT)
FLOAT_UE8M0: Final = _scalar("floatue8m0_t", "fue8m0", FLOATING, 8, None, FPEncoding.Float8UnsignedE8M0EXT)
FLOAT_MXINT8: Final = _scalar("floatmxint8_t", "fmxint8", FLOATING, 8, None, FPEncoding.MXInt8EXT)


def vector(scalar: Type, count: i64) -> Type:
    """Of up to four components; a count of 1 gives the scalar."""
    return _SHAPES[scalar.index * _SHAPE_COUNT + count - 1]


def matrix(scalar: Type, columns: int, rows: int) -> Type:
    """Only float16_t, float and double have matrices."""
    return _SHAPES[scalar.index * _SHAPE_COUNT + 4 + 3 * (rows - 2) + columns - 2]


def integer(width: int, signed: bool) -> Type:
    return SCALARS[2 * width.bit_length() - 6 - int(signed)]


def _add_sized_spellings() -> None:
    for scalar, name, prefix in [(INT, "int", "i"), (UINT, "uint", "u"), (FLOAT, "float", "f"), (DOUBLE, "float", "f")]:
        NAMED[f"{name}{scalar.width}_t"] = scalar
        for count in range(2, 5):
            NAMED[f"{prefix}{scalar.width}vec{count}"] = vector(scalar, count)
            if scalar.category == FLOATING:
                NAMED[f"f{scalar.width}mat{count}"] = matrix(scalar, count, count)
                for rows in range(2, 5):
                    NAMED[f"f{scalar.width}mat{count}x{rows}"] = matrix(scalar, count, rows)


def _image(name: str, kind: i64, texel: Type, dim: int) -> None:
    type = _named(Type(name, kind, texel))
    type.dim, type.arrayed, type.multisampled, type.shadow = dim, "Array" in name, "MS" in name, "Shadow" in name


def _add_images() -> None:
    shapes = {
        "1D": Dim.Dim1D, "2D": Dim.Dim2D, "3D": Dim.Dim3D, "Cube": Dim.Cube, "2DRect": Dim.Rect, "Buffer": Dim.Buffer,
        "1DArray": Dim.Dim1D, "2DArray": Dim.Dim2D, "CubeArray": Dim.Cube, "2DMS": Dim.Dim2D, "2DMSArray": Dim.Dim2D,
    }  # fmt: skip
    for prefix, texel in [("", FLOAT), ("i", INT), ("u", UINT), ("f16", FLOAT16), ("i64", INT64), ("u64", UINT64)]:
        for shape, dim in shapes.items():
            _image(f"{prefix}image{shape}", IMAGE, texel, dim)
            if texel.width < 64:
                _image(f"{prefix}texture{shape}", TEXTURE, texel, dim)
                _image(f"{prefix}sampler{shape}", COMBINED, texel, dim)
            if texel.category == FLOATING and dim not in (Dim.Dim3D, Dim.Buffer) and "MS" not in shape:
                _image(f"{prefix}sampler{shape}Shadow", COMBINED, texel, dim)
        if texel.width < 64:
            _image(f"{prefix}subpassInput", SUBPASS, texel, Dim.SubpassData)
            _image(f"{prefix}subpassInputMS", SUBPASS, texel, Dim.SubpassData)
        if texel.width == 32:
            _image(f"{prefix}attachmentEXT", ATTACHMENT, texel, Dim.TileImageDataEXT)
    _named(Type("sampler", SAMPLER))
    _named(Type("samplerShadow", SAMPLER)).shadow = True


def _add_footprints() -> None:
    for count in 2, 3:
        names, types = (
            ["anchor", "offset", "mask", "lod", "granularity"],
            [vector(UINT, size) for size in (count, count, 2, 1, 1)],
        )
        fields = [Field(name, type, UNQUALIFIED) for name, type in zip(names, types, strict=True)]
        _named(Type(f"gl_TextureFootprint{count}DNV", STRUCT)).set_fields(fields)


_add_sized_spellings()
_add_images()
_add_footprints()
ACCELERATION_STRUCTURE: Final = _named(_special("accelerationStructureEXT", RESOURCE, op.TypeAccelerationStructureKHR))
NAMED["accelerationStructureNV"] = ACCELERATION_STRUCTURE
_named(_special("rayQueryEXT", OBJECT, op.TypeRayQueryKHR))
_named(_special("hitObjectNV", OBJECT, op.TypeHitObjectNV))
_named(_special("hitObjectEXT", OBJECT, op.TypeHitObjectEXT))


@final
class Types:
    """Makes and interns the types that one shader builds."""

    def __init__(self) -> None:
        self._interned: dict[object, Type] = {}
        self._made: list[Type] = []

    def new(self, name: str, kind: i64, element: Type | None = None, count: int = 0) -> Type:
        type = Type(name, kind, element, count)
        self._made.append(type)
        return type

    def release(self) -> None:
        """Types refer to themselves. Once they are of no more use, this frees them without the cycle collector."""
        for type in self._made:
            type.element, type.base, type.fields = ERROR, ERROR, _NO_FIELDS

    def array(self, element: Type, count: int, length: Value | None = None) -> Type:
        """A count of 0 is unsized; `length` is the specialization constant whose default is `count`."""
        key = element, count, length
        type = self._interned.get(key)
        if type is None:
            type = self._interned[key] = self.new("", ARRAY, element, count)
            type.length = length
            type.contains |= HAS_SPECIALIZED_SIZE if length is not None else 0 if count else HAS_UNSIZED
        return type

    def generic(
        self, family: str, kind: i64, opcode: int, element: Type | None, operands: list[Value], count: int = 0
    ) -> Type:
        """A type with parameters, declared by `opcode` with its element type, if any, and then `operands`."""
        key = family, opcode, element, tuple(operands)
        type = self._interned.get(key)
        if type is None:
            shown = [] if element is None else [str(element)]
            shown += [operand.name or str(operand.bits) for operand in operands]
            type = self._interned[key] = self.new(f"{family}<{', '.join(shown)}>", kind, element, count)
            type.family, type.opcode, type.operands = family, opcode, operands
        return type

    def rebased(self, type: Type, scalar: Type) -> Type:
        """A PLAIN or WIDE type with another component."""
        if type.kind & (SCALAR | VECTOR):
            return vector(scalar, type.count)
        if type.kind == MATRIX:
            return matrix(scalar, type.count, type.element.count)
        return self.generic(type.family, type.kind, type.opcode, scalar, type.operands, type.count)


# Bits of `Unit.conversions`: which implicit conversions the version and the extensions allow.
TO_FLOAT: Final = 1
TO_UNSIGNED: Final = 2
TO_64_BITS: Final = 4
FROM_16_BITS: Final = 8
FROM_8_BITS: Final = 16

# How good an implicit conversion is; lower is better.
EXACT: Final = 0
PROMOTION: Final = 1
CONVERSION: Final = 2
WIDE_CONVERSION: Final = 3
IMPOSSIBLE: Final = 4


def scalar_rank(source: Type, target: Type, allowed: int) -> int:
    if source is target:
        return EXACT
    if not source.category & NUMERIC or not target.category & NUMERIC or target.width < source.width:
        return IMPOSSIBLE
    if source.category == FLOATING and (target.category != FLOATING or target.width == source.width):
        return IMPOSSIBLE
    if target.encoding >= 0 and (source.encoding < 0 or target is not BFLOAT16):
        return IMPOSSIBLE
    if target.category == SIGNED and target.width == source.width:
        return IMPOSSIBLE
    if source.encoding >= 0:
        return PROMOTION if target is FLOAT else WIDE_CONVERSION if target is DOUBLE else CONVERSION
    needed = FROM_8_BITS if source.width == 8 else FROM_16_BITS if source.width == 16 else TO_64_BITS
    if source.width == 32 and target.width == 32:
        needed = TO_FLOAT if target is FLOAT else TO_UNSIGNED
    if not allowed & needed:
        return IMPOSSIBLE
    if target is INT or (source.category == FLOATING and target.width == 2 * source.width):
        return PROMOTION
    return WIDE_CONVERSION if target is DOUBLE else CONVERSION


def rank(source: Type, target: Type, allowed: int) -> int:
    if source is target:
        return EXACT
    if source.kind != target.kind or source.count != target.count or not source.kind & (PLAIN | LONG_VECTOR):
        return IMPOSSIBLE
    if source.element.count != target.element.count:
        return IMPOSSIBLE
    if source.kind == LONG_VECTOR and (
        source.family != "vector" or target.family != "vector" or source.operands != target.operands
    ):
        return IMPOSSIBLE
    return scalar_rank(source.base, target.base, allowed)

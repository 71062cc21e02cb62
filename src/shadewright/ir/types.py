"""Makes and interns types. Scalars, and vectors and matrices of them, are the same objects in every program."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from shadewright.base.int_map import IntMap
from shadewright.grammar import op
from shadewright.ir.nodes import NO_MEMBERS, Decoration, Member, Type, Value
from shadewright.spirv import forms
from shadewright.spirv.types import form_of

_SHARED: Final[list[Type]] = []
# Each shared scalar is followed by its vectors of 2, 3 and 4, and a float then by its nine matrices.
_LARGEST_SHARED: Final = 4


def _numeric(index: int, opcode: int, element: Type, count: int) -> Type:
    type = Type(index, opcode, form_of(opcode, element.form), element)
    type.width, type.signed, type.encoding, type.count = element.width, element.signed, element.encoding, count
    return type


def _scalar(index: int, opcode: int, width: int, signed: bool) -> Type:
    type = Type(index, opcode, form_of(opcode, 0), None)
    type.width, type.signed, type.count = width, signed, 1
    return type


def _shared(opcode: int, width: int = 0, signed: bool = False) -> Type:
    scalar = _scalar(len(_SHARED), opcode, width, signed)
    _SHARED.append(scalar)
    for count in range(2, _LARGEST_SHARED + 1) if opcode != op.TypeVoid else []:
        _SHARED.append(_numeric(len(_SHARED), op.TypeVector, scalar, count))
    for column in _SHARED[scalar.index + 1 :] if opcode == op.TypeFloat else []:
        for count in range(2, _LARGEST_SHARED + 1):
            _SHARED.append(_numeric(len(_SHARED), op.TypeMatrix, column, count))
    return scalar


VOID: Final[Type] = _shared(op.TypeVoid)
BOOL: Final[Type] = _shared(op.TypeBool)
I8: Final[Type] = _shared(op.TypeInt, 8, True)
U8: Final[Type] = _shared(op.TypeInt, 8)
I16: Final[Type] = _shared(op.TypeInt, 16, True)
U16: Final[Type] = _shared(op.TypeInt, 16)
I32: Final[Type] = _shared(op.TypeInt, 32, True)
U32: Final[Type] = _shared(op.TypeInt, 32)
I64: Final[Type] = _shared(op.TypeInt, 64, True)
U64: Final[Type] = _shared(op.TypeInt, 64)
F16: Final[Type] = _shared(op.TypeFloat, 16)
F32: Final[Type] = _shared(op.TypeFloat, 32)
F64: Final[Type] = _shared(op.TypeFloat, 64)
_SHARED_COUNT: Final = len(_SHARED)
_INTEGERS: Final = {8: (U8, I8), 16: (U16, I16), 32: (U32, I32), 64: (U64, I64)}
_FLOATS: Final = {16: F16, 32: F32, 64: F64}


@final
class Types:
    """One program's types. `count` is above every `Type.index` so far."""

    def __init__(self) -> None:
        self.count = _SHARED_COUNT
        self._interned: dict[object, Type] = {}
        self._pointers = vec[Type](capacity=16)
        self._pointer_indexes = IntMap()

    def _add(self, key: object, type: Type) -> Type:
        self.count += 1
        self._interned[key] = type
        return type

    def integer(self, width: int, signed: bool) -> Type:
        if width in _INTEGERS:
            return _INTEGERS[width][1] if signed else _INTEGERS[width][0]
        key = op.TypeInt, width, signed
        return self._interned.get(key) or self._add(key, _scalar(self.count, op.TypeInt, width, signed))

    def floating(self, width: int, encoding: int = -1) -> Type:
        if encoding < 0 and width in _FLOATS:
            return _FLOATS[width]
        key = op.TypeFloat, width, encoding
        type = self._interned.get(key) or self._add(key, _scalar(self.count, op.TypeFloat, width, False))
        type.encoding = encoding
        return type

    def atomic(self, scalar: Type) -> Type:
        """Its `element` is the plain scalar."""
        key = "atomic", scalar
        if key not in self._interned:
            type = self._add(key, _numeric(self.count, scalar.opcode, scalar, 1))
            type.atomic = True
        return self._interned[key]

    def vector(self, component: Type, count: int) -> Type:
        """A count of 1 gives the component itself."""
        if component.index < _SHARED_COUNT and count <= _LARGEST_SHARED:
            return _SHARED[component.index + count - 1]
        return component if count == 1 else self._counted(op.TypeVector, component, count)

    def matrix(self, column: Type, columns: int) -> Type:
        if column.index < _SHARED_COUNT and column.form == forms.FLOAT_VECTOR and columns <= _LARGEST_SHARED:
            return _SHARED[column.element.index + _LARGEST_SHARED + 3 * (column.count - 2) + columns - 2]
        return self._counted(op.TypeMatrix, column, columns)

    def _counted(self, opcode: int, element: Type, count: int) -> Type:
        key = opcode, element, count
        return self._interned.get(key) or self._add(key, _numeric(self.count, opcode, element, count))

    def shaped_like(self, type: Type, component: Type) -> Type:
        """`type`, a scalar, vector, matrix or cooperative matrix, with another component."""
        if type.opcode == op.TypeVector:
            return self.vector(component, type.count)
        if type.opcode == op.TypeMatrix:
            return self.matrix(self.vector(component, type.element.count), type.count)
        return component if type.form & forms.SCALAR else self.other(type.opcode, component, type.operands)

    def array(self, element: Type, length: Value | None, stride: int = 0) -> Type:
        """`length` is a constant or a specialization constant; None makes a runtime array."""
        count = length.bits if length is not None and length.opcode == op.Constant else 0
        key = op.TypeArray, element, count or length, stride
        type = self._interned.get(key)
        if type is None:
            opcode = op.TypeRuntimeArray if length is None else op.TypeArray
            type = self._add(key, Type(self.count, opcode, form_of(opcode, 0), element))
            type.count, type.stride = count, stride
            if length is not None:
                type.operands = [length]
        return type

    def decorated_array(self, element: Type, length: list[Value], decorations: list[Decoration]) -> Type:
        """Always a new type, for a stride that is given by an id."""
        plain = self.array(element, length[0] if length else None)
        type = Type(self.count, plain.opcode, plain.form, element)
        self.count += 1
        type.count, type.operands, type.decorations = plain.count, length, decorations
        return type

    def array_like(self, array: Type, element: Type, stride: int) -> Type:
        return self.array(element, array.operands[0] if array.operands else None, stride)

    def struct(self, name: str, members: list[Member] = NO_MEMBERS) -> Type:
        """Always a new type. Set `members` later for one that pointers in it lead back to."""
        type = Type(self.count, op.TypeStruct, forms.STRUCT, None)
        self.count += 1
        type.name, type.members = name, members
        return type

    def without_layout(self, type: Type) -> Type:
        """The twin of a type from a buffer that may live elsewhere; the type itself if it has no layout."""
        if not type.form & (forms.ARRAY | forms.STRUCT):
            return type
        key = "plain", type
        if key not in self._interned:
            self._interned[key] = self._plain_struct(type) if type.form == forms.STRUCT else self._plain_array(type)
        return self._interned[key]

    def _plain_array(self, array: Type) -> Type:
        return self.array_like(array, self.without_layout(array.element), 0)

    def _plain_struct(self, struct: Type) -> Type:
        members = [Member(member.name, self.without_layout(member.type)) for member in struct.members]
        if all(old.offset < 0 and old.type is new.type for old, new in zip(struct.members, members, strict=True)):
            return struct
        plain = self.struct(struct.name, members)
        plain.span = struct.span
        return plain

    def pointer(self, storage: int, pointee: Type, stride: int = 0) -> Type:
        # Few pointers have a stride, and those would not fit the key.
        key = i64(pointee.index) << 32 | i64(storage) & 0xFFFFFFFF
        if not stride and (index := self._pointer_indexes.get(key)) >= 0:
            return self._pointers[index]
        type = Type(self.count, op.TypePointer, forms.TYPED_POINTER, pointee)
        type.storage, type.stride = storage, stride
        if stride:
            return self._interned.get((key, stride)) or self._add((key, stride), type)
        self.count += 1
        self._pointer_indexes.setdefault(key, len(self._pointers))
        self._pointers = append(self._pointers, type)
        return type

    def reached(self, pointer: Type, indexes: list[Value]) -> Type:
        """The type of an access chain."""
        type = pointer.element
        for index in indexes:
            type = type.part(index.bits)
        return self.pointer(pointer.storage, type)

    def untyped_pointer(self, storage: int, stride: int = 0) -> Type:
        key = op.TypeUntypedPointerKHR, storage, stride
        if key not in self._interned:
            type = self._add(key, Type(self.count, op.TypeUntypedPointerKHR, forms.UNTYPED_POINTER, None))
            type.storage, type.stride = storage, stride
        return self._interned[key]

    def image(
        self,
        sampled_type: Type,
        dim: int,
        depth: int = 0,
        arrayed: bool = False,
        multisampled: bool = False,
        sampled: int = 1,
        format: int = 0,
        access: int = 0,
    ) -> Type:
        key = op.TypeImage, sampled_type, dim, depth, arrayed, multisampled, sampled, format, access
        if key not in self._interned:
            type = self._add(key, Type(self.count, op.TypeImage, forms.IMAGE, sampled_type))
            type.dim, type.depth, type.arrayed, type.multisampled = dim, depth, arrayed, multisampled
            type.sampled, type.format, type.access = sampled, format, access
        return self._interned[key]

    def sampler(self, comparison: bool = False) -> Type:
        key = op.TypeSampler, comparison
        if key not in self._interned:
            self._add(key, Type(self.count, op.TypeSampler, forms.SAMPLER, None)).depth = int(comparison)
        return self._interned[key]

    def sampled_image(self, image: Type) -> Type:
        return self.other(op.TypeSampledImage, image, [])

    def other(self, opcode: int, element: Type | None, operands: list[Value]) -> Type:
        """Any other declaration: its element type if it starts with one, then the rest of its operands."""
        key = opcode, element, tuple(operands)
        type = self._interned.get(key)
        if type is None:
            if element is not None and form_of(opcode, element.form) & (forms.VECTOR | forms.COOPERATIVE):
                known = opcode == op.TypeVectorIdEXT and operands[0].opcode == op.Constant
                type = _numeric(self.count, opcode, element, operands[0].bits if known else 0)
            else:
                type = Type(self.count, opcode, form_of(opcode, 0), element)
            self._add(key, type).operands = operands
        return type

"""Turns SPIR-V types into `DataType`s, with the layout that their decorations give or else the natural one."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from shadewright.base import numerics
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, FPEncoding, StorageClass
from shadewright.interface import types
from shadewright.interface.types import DataType, Member
from shadewright.reflection.names import SourceNames
from shadewright.reflection.outline import DETAILS, KIND, MEMBER, NAMED, NEXT, SCRATCH, VALUE, Outline
from shadewright.reflection.values import Values
from shadewright.spirv import opcodes

# SPIR-V's limit on nested structs. With arrays counted too, every recursive walk fits Python's stack.
MAX_NESTING: Final = 255

# The column in which a struct or a pointer remembers its `DataType`s, as two positions of 32 bits.
_KNOWN: Final = SCRATCH + 2
# A matrix takes its layout from the member that holds it: twice the stride, plus this.
_ROW_MAJOR: Final = 1


def _common_types() -> list[DataType]:
    """32-bit scalars and their vectors, four to a scalar, and then the square matrices of floats."""
    common: list[DataType] = []
    for name in ["float", "uint", "int"]:
        scalar = types.scalar_type(name, 32)
        common += [scalar] + [types.vector_type(scalar, count) for count in range(2, 5)]
    return common + [types.matrix_type(common[count - 1], count, 16) for count in range(2, 5)]


_COMMON: Final = _common_types()
_FIRST_MATRIX: Final = 12


@final
@mypyc_attr(acyclic=True)
class TypeReader:
    def __init__(self, outline: Outline, names: SourceNames, values: Values) -> None:
        self.outline = outline
        self.names = names
        self.values = values
        self._known: list[DataType] = []
        # Pairs of a pointer's row and its position in `_known`.
        self._pointers = vec[i64]()
        self._listed = 0
        # Whether the type being read is in a buffer, where the module has to give the layout.
        self._explicit = False
        self._root: i64 = 0

    def read(self, type: i64, user: i64, explicit: bool) -> DataType:
        self._explicit, self._root = explicit, user
        data = self._read(type, user, 0, 1)
        if data.depth > MAX_NESTING:
            raise self._too_deep()
        return data

    def count_listed(self, members: int, user: i64) -> None:
        self._listed += members
        if self._listed > types.MAX_MEMBERS:
            raise self.outline.error(types.TOO_MANY_MEMBERS, user, "limit")

    def held_type(self, variable: i64) -> i64:
        """0 for an untyped variable that names none."""
        outline = self.outline
        if outline.opcode(variable) == op.UntypedVariableKHR:
            return outline.operand(variable, 4)
        pointer = outline.operand(variable, 1)
        held = outline.operand(pointer, 3)
        if outline.opcode(pointer) != op.TypePointer or not held or outline.size(variable) < 4:
            raise outline.error("this variable's type is not a pointer to a declared type", variable)
        return held

    def without_arrays(self, type: i64) -> i64:
        depth: i64 = 0
        while self.outline.opcode(type) in (op.TypeArray, op.TypeRuntimeArray):
            self._root, type, depth = type, self.outline.operand(type, 2), depth + 1
            if depth > MAX_NESTING:
                raise self._too_deep()
        return type

    def variable_name(self, variable: i64, type: i64) -> str:
        return self.names.of(variable) or (self.names.of(type) if self.outline.opcode(type) == op.TypeStruct else "")

    def references(self) -> list[DataType]:
        """Completes every pointer read so far, and those that their pointees hold. Returns the structs pointed to."""
        structs: list[DataType] = []
        if not len(self._pointers):
            return structs
        seen: set[DataType] = set()
        position: i64 = 0
        while position < len(self._pointers):
            row, pointer = self._pointers[position], self._known[self._pointers[position + 1]]
            pointee = pointer.element = self.read(self.outline.operand(row, 3), row, True)
            struct = pointee.without_arrays()
            if struct.kind == types.STRUCT and struct not in seen:
                seen.add(struct)
                structs.append(struct)
                self.count_listed(struct.member_count, row)
            position += 2
        return structs

    def length(self, array: i64) -> int:
        if self.outline.opcode(array) == op.TypeRuntimeArray:
            return 0
        length = self.values.of(self.outline.operand(array, 3))
        if not isinstance(length, int):
            raise self.outline.error("the length of this array is not a constant with a defined value", array)
        if length < 0:
            raise self.outline.error(f"the length of this array comes to {length}", array)
        return length

    def length_constant(self, array: i64) -> str | None:
        length = self.outline.operand(array, 3)
        return self.names.of(length) if opcodes.is_a(self.outline.opcode(length), opcodes.SPEC_CONSTANT) else None

    def _too_deep(self) -> Exception:
        return self.outline.error(f"types nested more than {MAX_NESTING} deep cannot be reflected", self._root, "limit")

    def _common_scalar(self, type: i64) -> i64:
        """Its position in `_COMMON`, or -1."""
        outline = self.outline
        opcode = outline.opcode(type)
        if outline.word(type, 2) != 32:
            return -1
        if opcode == op.TypeInt:
            return 8 if outline.word(type, 3) else 4
        return 0 if opcode == op.TypeFloat and outline.size(type) == 3 else -1

    def _read(self, type: i64, user: i64, matrix_layout: i64, depth: i64) -> DataType:
        outline = self.outline
        opcode = outline.opcode(type)
        if depth > MAX_NESTING:
            raise self._too_deep()
        if opcode in (op.TypeVector, op.TypeVectorIdEXT):
            component, count = outline.operand(type, 2), outline.word(type, 3)
            common = self._common_scalar(component)
            if common >= 0 and opcode == op.TypeVector and 2 <= count <= 4:
                return _COMMON[common + count - 1]
            length = int(count) if opcode == op.TypeVector else self.length(type)
            return types.vector_type(self._read(component, type, 0, depth + 1), length)
        if opcode in (op.TypeFloat, op.TypeInt, op.TypeBool):
            common = self._common_scalar(type)
            return _COMMON[common] if common >= 0 else self._scalar(type, opcode)
        if opcode == op.TypeMatrix:
            return self._matrix(type, user, matrix_layout, self._read(outline.operand(type, 2), type, 0, depth + 1))
        if opcode in (op.TypeArray, op.TypeRuntimeArray):
            return self._array(type, self._read(outline.operand(type, 2), type, matrix_layout, depth + 1))
        is_address = opcode == op.TypePointer and outline.word(type, 2) == StorageClass.PhysicalStorageBuffer
        if opcode != op.TypeStruct and not is_address:
            return self._other(type, user)
        shift: i64 = 32 if self._explicit else 0
        position = outline.table[type + _KNOWN] >> shift & 0xFFFFFFFF
        if not position:
            self._known.append(self._pointer(type) if is_address else self._struct(type, depth))
            position = len(self._known)
            outline.table[type + _KNOWN] |= position << shift
            if is_address:
                self._pointers = append(append(self._pointers, type), position - 1)
        return self._known[position - 1]

    def _scalar(self, type: i64, opcode: i64) -> DataType:
        outline = self.outline
        if opcode == op.TypeBool:
            return types.scalar_type("bool", 32)
        if opcode == op.TypeInt:
            name = "int" if outline.word(type, 3) else "uint"
        elif outline.size(type) <= 3:
            name = "float"
        elif outline.word(type, 3) == FPEncoding.BFloat16KHR:
            name = "bfloat16"
        else:
            name = outline.grammar.name_of("FPEncoding", outline.word(type, 3)).removesuffix("EXT").lower()
        return types.scalar_type(name, outline.word(type, 2))

    def _matrix(self, type: i64, user: i64, layout: i64, column: DataType) -> DataType:
        columns, stride = self.outline.word(type, 3), layout >> 1
        if self._explicit and not stride:
            raise self.outline.error("a matrix in a buffer has no MatrixStride", user)
        if layout == 16 << 1 and 2 <= columns <= 4 and column is _COMMON[columns - 1]:
            return _COMMON[_FIRST_MATRIX + columns - 2]
        return types.matrix_type(column, columns, stride, layout & _ROW_MAJOR != 0)

    def _array(self, type: i64, element: DataType) -> DataType:
        outline = self.outline
        stride = outline.decoration(type, Decoration.ArrayStride)
        if not stride and self._explicit and not outline.decoration(type, Decoration.ArrayStrideIdEXT):
            raise outline.error("this array is in a buffer and has no ArrayStride", type)
        runtime = outline.opcode(type) == op.TypeRuntimeArray
        array = types.array_type(element, self.length(type), outline.table[stride + VALUE], runtime)
        array.count_constant = self.length_constant(type)
        return array

    def _struct(self, type: i64, depth: i64) -> DataType:
        outline = self.outline
        count = outline.size(type) - 2
        details = self._member_details(type, count)
        members: list[Member] = []
        end = 0
        for index in range(count):
            naming, offset = details[3 * index], int(details[3 * index + 1]) - 1
            name = (outline.string(naming, 3) if naming else self.names.from_debug(type, index)) or f"_{index}"
            inner = self._read(outline.operand(type, 2 + index), type, details[3 * index + 2], depth + 1)
            if not self._explicit:
                offset = numerics.round_up(end, inner.alignment) if offset < 0 else offset
                end = offset + (numerics.round_up(inner.size, inner.alignment) if inner.members else inner.size)
            elif offset < 0:
                raise outline.error(f"member {index} ({name}) is in a buffer and has no Offset", type)
            members.append(Member(name, offset, inner))
        return types.struct_type(self.names.of(type) or "struct", members)

    def _member_details(self, type: i64, count: i64) -> vec[i64]:
        """For each member: the row of its name, its offset plus 1, and its matrix layout."""
        table = self.outline.table
        details = vec[i64]([0] * (3 * count))
        link = table[type + DETAILS]
        while link:
            kind, first = table[link + KIND], 3 * table[link + MEMBER]
            if first >= 3 * count:
                pass
            elif kind == NAMED:
                details[first] = link
            elif kind == Decoration.Offset:
                details[first + 1] = table[link + VALUE] + 1
            elif kind == Decoration.MatrixStride:
                details[first + 2] |= table[link + VALUE] << 1
            elif kind == Decoration.RowMajor:
                details[first + 2] |= _ROW_MAJOR
            link = table[link + NEXT]
        return details

    def _pointer(self, type: i64) -> DataType:
        pointee = self.without_arrays(self.outline.operand(type, 3))
        opcode = self.outline.opcode(pointee)
        if opcode == op.TypeStruct:
            return types.pointer_type(self.names.of(pointee) or "struct")
        scalar = self.outline.operand(pointee, 2) if opcode == op.TypeVector else pointee
        is_simple = self.outline.opcode(scalar) in (op.TypeBool, op.TypeInt, op.TypeFloat)
        return types.pointer_type(self._read(pointee, type, 0, 1).name if is_simple else "void")

    def _other(self, type: i64, user: i64) -> DataType:
        outline = self.outline
        opcode = outline.opcode(type)
        if opcode == op.TypeUntypedPointerKHR and outline.word(type, 2) == StorageClass.PhysicalStorageBuffer:
            return types.pointer_type("void")
        if not opcodes.is_a(opcode, opcodes.TYPE):
            raise outline.error("a type that is used here is not declared", user)
        return types.opaque_type(outline.grammar.opcode_name(opcode).removeprefix("OpType"))

"""Where the parts of a value are in memory, for the passes that turn typed accesses into accesses to words.

A type without offsets and strides, such as a workgroup variable's, is given a layout of our own.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shadewright.base.numerics import round_up
from shadewright.grammar import op
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Member, Type, Value
from shadewright.ir.types import U32
from shadewright.passes.counting import copy_in_loop
from shadewright.spirv import forms

WORD: Final = 4
# The size of a buffer address, or of a bindless handle.
_HANDLE: Final = 8
_MOST_ALIGNMENT: Final = 16
_LONGEST_UNROLLED: Final = 4


@final
class Address:
    """A `type` at byte `offset` plus `constant`. `offset`, if there is one, is a multiple of `alignment`."""

    def __init__(self, type: Type, offset: Value | None = None, alignment: int = _MOST_ALIGNMENT) -> None:
        self.type = type
        self.offset = offset
        self.constant = 0
        self.alignment = alignment
        # Of the matrices in it, or that it is a column of.
        self.matrix_stride = 0
        self.row_major = False

    def moved(self, type: Type, distance: int) -> Address:
        moved = Address(type, self.offset, self.alignment)
        moved.constant = self.constant + distance
        moved.matrix_stride, moved.row_major = self.matrix_stride, self.row_major
        return moved

    def starting_at(self, offset: Value, alignment: int) -> Address:
        """The same type and layout, somewhere else."""
        moved = self.moved(self.type, -self.constant)
        moved.offset, moved.alignment = offset, alignment
        return moved

    def total(self, builder: Builder) -> Value:
        constant = builder.program.number(U32, self.constant)
        if self.offset is None:
            return constant
        return builder.emit(op.IAdd, U32, [self.offset, constant]) if self.constant else self.offset

    def word_alignment(self) -> int:
        """What it is known to be a multiple of: 1, 2 or WORD."""
        return min(self.alignment, self.constant & -self.constant or WORD, WORD)

    def fills_words(self) -> bool:
        """Of a vector: whether the words that it touches hold nothing else."""
        return self.word_alignment() == WORD and size_of(self.type) % WORD == 0 and not self.row_major

    def advanced(self, builder: Builder, index: Value, stride: int) -> Address:
        moved = self.moved(self.type, 0)
        if index.opcode == op.Constant:
            moved.constant += stride * (index.bits - (index.bits >> index.type.width - 1 << index.type.width))
            return moved
        distance = builder.bitcast(index, U32) if index.type.width == 32 else builder.emit(op.SConvert, U32, [index])
        if stride != 1:
            distance = builder.emit(op.IMul, U32, [distance, builder.program.u32(stride)])
        moved.offset = distance if self.offset is None else builder.emit(op.IAdd, U32, [self.offset, distance])
        moved.alignment = min(self.alignment, stride & -stride or _MOST_ALIGNMENT)
        return moved

    def part(self, builder: Builder, index: Value) -> Address:
        type = self.type
        if type.form != forms.STRUCT:
            part = self.advanced(builder, index, self.stride())
            part.type = type.element
            return part
        member = type.members[index.bits]
        part = self.moved(member.type, member.offset if member.offset >= 0 else _end(type.members[: index.bits], 0, {}))
        part.matrix_stride, part.row_major = member.matrix_stride, member.row_major
        return part

    def parts(self, builder: Builder) -> list[Address]:
        count = len(self.type.members) or self.type.count
        return [self.part(builder, builder.program.u32(index)) for index in range(count)]

    def stride(self) -> int:
        """Between its elements, columns or components."""
        type = self.type
        if self.matrix_stride and type.form & (forms.VECTOR if self.row_major else forms.MATRIX):
            return self.matrix_stride
        return type.stride or size_of(type.scalar() if self.row_major else type.element)


def copy_parts(
    builder: Builder,
    address: Address,
    value: Value | None,
    load: Callable[[Address], Value],
    store: Callable[[Address, Value], object],
) -> None:
    """A function's body, for a struct or an array. It stores each part of `value`; without one, it returns them."""
    type = address.type
    if type.form != forms.STRUCT and not 0 < type.count <= _LONGEST_UNROLLED:
        copy_in_loop(
            builder,
            type,
            value,
            lambda index: load(address.part(builder, index)),
            lambda index, element: store(address.part(builder, index), element),
        )
    elif value is None:
        builder.terminate(op.ReturnValue, [builder.construct(type, [load(part) for part in address.parts(builder)])])
    else:
        for position, part in enumerate(address.parts(builder)):
            store(part, builder.extract(value, position))


def size_of(type: Type, unknown_count: int = 0) -> int:
    """Up to the end of its last part. An array whose length is not known is taken to have `unknown_count` elements."""
    return _size(type, None, unknown_count, {})


def _size(type: Type, member: Member | None, unknown_count: int, structs: dict[Type, int]) -> int:
    """`structs` are those measured so far, since one may be in another many times over."""
    if type.form == forms.STRUCT:
        if type not in structs:
            structs[type] = _end(type.members, unknown_count, structs)
        return structs[type]
    if type.form & forms.ARRAY:
        return (type.count or unknown_count) * (type.stride or _size(type.element, None, unknown_count, structs))
    if type.form == forms.MATRIX and member is not None and member.matrix_stride:
        return member.matrix_stride * (type.element.count if member.row_major else type.count)
    if type.form & (forms.VECTOR | forms.MATRIX):
        return type.count * _size(type.element, None, 0, structs)
    return type.width // 8 or WORD if type.form & forms.SCALAR else _HANDLE


def _end(members: list[Member], unknown_count: int, structs: dict[Type, int]) -> int:
    end = 0
    for member in members:
        size = _size(member.type, member, unknown_count, structs)
        end = end + round_up(size, WORD) if member.offset < 0 else max(end, member.offset + size)
    return end

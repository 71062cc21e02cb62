"""Gives each resource its index in Metal's tables of buffers, textures and samplers."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.msl.intrinsics import converted, lacking
from shadewright.back.text.options import TextOptions
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, StorageClass
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Value
from shadewright.ir.program import Program
from shadewright.ir.types import U32
from shadewright.spirv import forms

BUFFER: Final = "buffer"
_TABLE_SIZES: Final = {BUFFER: 31, "texture": 128, "sampler": 16}
_CLASSES: Final = (
    StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PushConstant,
)  # fmt: skip
_UNBOUND: Final = 1 << 32


@final
class Slot:
    """`count` entries of a table from `index`. An array that no table can hold is a buffer of its descriptors."""

    def __init__(self, variable: Value) -> None:
        type, handle = variable.type.element, variable.type.element.innermost()
        self.variable = variable
        self.set = _number(variable, Decoration.DescriptorSet, 0)
        self.binding = _number(variable, Decoration.Binding, _UNBOUND)
        self.kind = "texture" if handle.form == forms.IMAGE else "sampler" if handle.form == forms.SAMPLER else BUFFER
        self.is_array = type is not handle
        self.is_indirect = self.is_array and not 0 < type.count <= _TABLE_SIZES[self.kind]
        self.table = BUFFER if self.is_indirect else self.kind
        self.count = type.count if self.is_array and not self.is_indirect else 1
        self.index = -1
        self.role = "push constants" if variable.type.storage == StorageClass.PushConstant else "resource"

    def to_dict(self) -> dict[str, object]:
        variable, is_bound = self.variable, self.binding != _UNBOUND
        return {
            "name": variable.name or variable.type.element.innermost().name,
            "set": self.set if is_bound else None,
            "binding": self.binding if is_bound else None,
            "role": f"{self.kind} descriptors" if self.is_indirect else self.role,
            "table": self.table,
            "index": self.index,
            "count": self.count,
        }


def _number(variable: Value, kind: int, default: int) -> int:
    decoration = variable.decoration(kind)
    return default if decoration is None else decoration.value


def _order(slot: Slot) -> int:
    return slot.set << 32 | slot.binding if slot.binding != _UNBOUND else _UNBOUND << 32


@final
class Resources:
    """Those that the code uses, in order of set and binding, each at the first free index unless it is mapped."""

    def __init__(self, program: Program, options: TextOptions, used: set[Value], samplers: dict[Value, Value]) -> None:
        self.program = program
        self.slots: dict[Value, Slot] = {}
        self.sizes: Value | None = None
        self._taken = {BUFFER: 0, "texture": 0, "sampler": 0}
        slots = [Slot(each) for each in program.variables if each.type.storage in _CLASSES and each in used]
        if len(slots) > 1:
            slots.sort(key=_order)
        for slot in slots if options.bindings else []:
            mapped = options.bindings.get((slot.set, slot.binding))
            if mapped is not None:
                self._place(slot, mapped[-1] if slot.variable in samplers.values() or len(mapped) == 1 else mapped[0])
        for position, slot in enumerate(slots):
            self.slots[slot.variable] = slot
            if slot.is_array and slot.variable.type.element.element.form & forms.ARRAY:
                raise program.refusal(slot.variable.span, "target-lacks", "MSL has no arrays of arrays of resources")
            if slot.index < 0:
                self._place(slot, slots[position - 1].index if position and _aliases(slots[position - 1], slot) else -1)

    def _place(self, slot: Slot, index: int) -> None:
        run, size = (1 << slot.count) - 1, _TABLE_SIZES[slot.table]
        if index < 0:
            index = 0
            while self._taken[slot.table] >> index & run:
                index += 1
        if index + slot.count > size:
            message = (
                f"MSL has no room for this {slot.kind} at index {index}: the {slot.table} table has {size} entries"
            )
            remedy = "translate one entry point at a time, or use fewer"
            raise self.program.refusal(slot.variable.span, "target-lacks", message, remedy)
        slot.index = index
        self._taken[slot.table] |= run << index

    def array_length(self, builder: Builder, value: Value) -> Value | None:
        """An `Expansion`: Metal does not know a buffer's size, so the host gives each one's in another buffer."""
        program, block, element = self.program, value.operands[0], value.operands[0]
        while block.opcode in (op.AccessChain, op.InBoundsAccessChain):
            element, block = block if len(block.operands) > 1 else element, block.operands[0]
        slot = self.slots.get(block)
        if slot is None or slot.is_indirect:
            raise lacking(builder, "way to learn the size of a buffer that is reached through a pointer")
        if self.sizes is None:
            self.sizes = program.variable(StorageClass.Uniform, builder.types.array(U32, None, 4), "buffer_sizes")
            own = self.slots[self.sizes] = Slot(self.sizes)
            own.is_array, own.is_indirect, own.role = False, False, "buffer sizes"
            self._place(own, -1)
        index = program.u32(slot.index)
        if slot.is_array:
            index = builder.emit(op.IAdd, U32, [index, converted(builder, element.operands[1], U32)])
        member = value.operands[0].type.element.members[value.operands[1].bits]
        size = builder.load(builder.access(self.sizes, [index]))
        if member.offset:
            size = builder.emit(op.ISub, U32, [size, program.u32(member.offset)])
        return converted(builder, builder.emit(op.UDiv, U32, [size, program.u32(member.type.stride)]), value.type)


def _aliases(first: Slot, second: Slot) -> bool:
    """Metal takes two buffer arguments to be different memory, so views of one buffer share an argument."""
    is_same = first.set == second.set and first.binding == second.binding != _UNBOUND
    return is_same and can_share(first, second)


def can_share(first: Slot, second: Slot) -> bool:
    storage = first.variable.type.storage
    is_plain = not first.is_array and not second.is_array and storage != StorageClass.UniformConstant
    return is_plain and storage == second.variable.type.storage

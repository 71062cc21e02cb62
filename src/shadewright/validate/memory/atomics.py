"""Atomic instructions."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import Capability, StorageClass
from shadewright.spirv import forms
from shadewright.spirv.instruction import Instruction, Type
from shadewright.spirv.number_needs import FLOAT_ADD, FLOAT_MIN_MAX
from shadewright.validate.context import Context
from shadewright.validate.memory.pointers import storage_name
from shadewright.validate.memory.semantics import check_ordering
from shadewright.validate.rows import Row, typed
from shadewright.validate.signatures import BOOL, INT, INT32, POINTER, SAME, Expect

_IN_VULKAN: Final = [
    StorageClass.StorageBuffer, StorageClass.Uniform, StorageClass.Workgroup, StorageClass.Image,
    StorageClass.PhysicalStorageBuffer, StorageClass.TaskPayloadWorkgroupEXT,
]  # fmt: skip
_IN_OPENCL: Final = [StorageClass.Function, StorageClass.Workgroup, StorageClass.CrossWorkgroup, StorageClass.Generic]
_ANYWHERE: Final = [*_IN_VULKAN, *_IN_OPENCL, StorageClass.AtomicCounter]


def _check_atomic(context: Context, atomic: Instruction) -> None:
    at = 3 if atomic.id else 1
    pointer = context.module.operand_type(atomic, at)
    if atomic.opcode in (op.AtomicFlagTestAndSet, op.AtomicFlagClear):
        value = pointer.element
    else:
        value = atomic.type if atomic.id else context.module.operand_type(atomic, 4)
    if pointer.form == forms.TYPED_POINTER and pointer.element is not value:
        message = (
            f"{context.opcode(atomic)} works on {context.describe(value)}, "
            f"but its pointer points to {context.describe(pointer.element)}"
        )
        context.error(atomic, "operand-type", message, word=at)
        return
    _check_value(context, atomic, value)
    _check_storage(context, atomic, at, pointer.storage)
    check_ordering(context, atomic, at + 1, 2 if atomic.opcode in _COMPARISONS else 1)


def _check_value(context: Context, atomic: Instruction, value: Type) -> None:
    needed = -1
    if value.form == forms.INT:
        needed = Capability.Int64Atomics if value.width == 64 else -1
    elif value.form == forms.FLOAT_VECTOR:
        needed = Capability.AtomicFloat16VectorNV
        if value.width != 16 or value.count not in (2, 4):
            message = f"an atomic vector has 2 or 4 16-bit floats, so it cannot be {context.describe(value)}"
            context.error(atomic, "result-type", message, word=1)
            return
    elif atomic.opcode == op.AtomicFAddEXT:
        needed = FLOAT_ADD.get(value.width, -1)
    elif atomic.opcode in (op.AtomicFMinEXT, op.AtomicFMaxEXT):
        needed = FLOAT_MIN_MAX.get(value.width, -1)
    if needed >= 0 and not context.has(needed):
        capability = context.enumerant("Capability", needed)
        message = f"{context.opcode(atomic)} on {context.describe(value)} needs the capability {capability}"
        context.error(atomic, "missing-capability", message, help=f"add OpCapability {capability}")


def _check_storage(context: Context, atomic: Instruction, position: int, storage: int) -> None:
    if context.shader and context.vulkan:
        allowed = storage in _IN_VULKAN
    elif context.target.opencl:
        allowed = storage in _IN_OPENCL and not (storage == StorageClass.Generic and context.target.name == "opencl1.2")
    else:
        allowed = storage in _ANYWHERE and not (storage == StorageClass.Function and context.shader)
    if not allowed:
        message = f"{context.opcode(atomic)} cannot work on {storage_name(context, storage)} memory"
        context.error(atomic, "storage-class", message, 4686, position)


_NUMBER: Final = Expect(forms.NUMBER)
_FLAG: Final = Expect(forms.TYPED_POINTER, element=INT32)
_INTEGER_UPDATES: Final = [
    op.AtomicIIncrement, op.AtomicIDecrement, op.AtomicIAdd, op.AtomicISub, op.AtomicSMin, op.AtomicUMin,
    op.AtomicSMax, op.AtomicUMax, op.AtomicAnd, op.AtomicOr, op.AtomicXor,
]  # fmt: skip
_FLOAT_UPDATES: Final = [op.AtomicFAddEXT, op.AtomicFMinEXT, op.AtomicFMaxEXT]
_COMPARISONS: Final = [op.AtomicCompareExchange, op.AtomicCompareExchangeWeak]

ROWS: Final[list[Row]] = [
    typed([op.AtomicLoad], _NUMBER, POINTER, then=_check_atomic),
    typed([op.AtomicStore], None, POINTER, None, None, _NUMBER, then=_check_atomic),
    typed([op.AtomicExchange], Expect(forms.INT | forms.FLOATS), POINTER, None, None, SAME, then=_check_atomic),
    typed(_INTEGER_UPDATES, INT, POINTER, None, None, SAME, then=_check_atomic),
    typed(_FLOAT_UPDATES, Expect(forms.FLOATS), POINTER, None, None, SAME, then=_check_atomic),
    typed(_COMPARISONS, INT, POINTER, None, None, None, SAME, SAME, then=_check_atomic),
    typed([op.AtomicFlagTestAndSet], BOOL, _FLAG, then=_check_atomic),
    typed([op.AtomicFlagClear], None, _FLAG, then=_check_atomic),
]

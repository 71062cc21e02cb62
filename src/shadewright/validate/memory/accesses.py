"""Loads, stores and copies."""

from __future__ import annotations

from typing import Final

from shadewright.base.target import SPIRV_1_4
from shadewright.grammar import op
from shadewright.grammar.enums import AddressingModel, Capability, Decoration, MemoryAccess, StorageClass
from shadewright.spirv import forms, stages
from shadewright.spirv.instruction import NO_TYPE, Instruction, Type
from shadewright.spirv.number_needs import SMALL_STORAGE
from shadewright.validate.context import Context
from shadewright.validate.memory.heaps import IN_HEAPS, check_descriptor_load
from shadewright.validate.memory.likeness import same_layout
from shadewright.validate.memory.operands import after_memory_operands, check_memory_operands
from shadewright.validate.memory.pointers import (
    SMALL,
    is_logical,
    root_of,
    storage_name,
    storage_only_sizes,
    without_one_array,
)
from shadewright.validate.rows import Row, ruled, typed
from shadewright.validate.signatures import BOOL, INT, POINTER, SAME, Expect, check_operand

_HANDLE: Final = forms.IMAGE | forms.SAMPLER | forms.SAMPLED_IMAGE | forms.ACCELERATION_STRUCTURE
_NUMBERS: Final = Expect(forms.NUMBERS)


def _check_pointer(context: Context, instruction: Instruction, position: int, value: Type) -> bool:
    """The pointer in word `position` must be one that can be followed, to a `value`."""
    if not check_operand(context, instruction, position, POINTER):
        return False
    pointer = context.module.operand(instruction, position)
    if context.addressing == AddressingModel.Logical and not _is_followable(context, pointer.opcode):
        if pointer.opcode != op.Undef and is_logical(context, pointer.type) and not context.relax_logical_pointer:
            # It is reported where it is made.
            return False
        message = f"{context.opcode(instruction)} cannot follow a logical pointer from {context.opcode(pointer)}"
        context.error(instruction, "logical-pointer", message, word=position)
        return False
    pointee = pointer.type.element
    if pointee is value or pointer.type.form == forms.UNTYPED_POINTER:
        return True
    if instruction.opcode == op.Store and context.rules.relax_struct_store and same_layout(pointee, value):
        return True
    message = (
        f"{context.opcode(instruction)} {'reads' if instruction.id else 'writes'} {context.describe(value)}, "
        f"but {context.name(pointer.id)} points to {context.describe(pointee)}"
    )
    context.error(instruction, "result-type" if instruction.id else "operand-type", message, word=position)
    return False


def _is_followable(context: Context, opcode: int) -> bool:
    if opcode in (
        op.Select,
        op.Phi,
        op.FunctionCall,
        op.PtrAccessChain,
        op.UntypedPtrAccessChainKHR,
        op.Load,
        op.ConstantNull,
    ):
        return context.has(Capability.VariablePointersStorageBuffer)
    return opcode in (
        op.FunctionParameter, op.Variable, op.AccessChain, op.InBoundsAccessChain, op.CopyObject, op.ImageTexelPointer,
        op.UntypedVariableKHR, op.UntypedAccessChainKHR, op.UntypedInBoundsAccessChainKHR, op.RawAccessChainNV,
        op.BufferPointerEXT, op.UntypedImageTexelPointerEXT, op.AllocateNodePayloadsAMDX,
    )  # fmt: skip


def _points_plainly(pointer: Instruction, value: Type) -> bool:
    """Nearly every access in a real shader, for which `_check_pointer` has nothing to add."""
    return (
        pointer.type.element is value
        and pointer.type.form == forms.TYPED_POINTER
        and pointer.opcode in (op.Variable, op.AccessChain)
    )


def check_load(context: Context, load: Instruction) -> None:
    pointer, value = context.module.operand(load, 3), load.type
    if not _points_plainly(pointer, value) and not _check_pointer(context, load, 3, value):
        return
    if load.size > 4 or pointer.type.storage == StorageClass.PhysicalStorageBuffer:
        check_memory_operands(context, load, 4, pointer.type, NO_TYPE)
    if pointer.type.storage == StorageClass.Output and context.stages_reaching(load) & stages.MESH_EXT:
        context.error(load, "memory-access", "a mesh shader cannot read its outputs", 7107, 3)
    if not value.contains & (forms.RUNTIME_ARRAY | SMALL | IN_HEAPS):
        return
    if value.contains & forms.RUNTIME_ARRAY and not context.before_legalization:
        message = f"{context.describe(value)} has no fixed size, so it cannot be loaded"
        context.error(load, "memory-access", message, help="load one element through an access chain")
    elif value.form & IN_HEAPS:
        if context.vulkan and context.has(Capability.DescriptorHeapEXT):
            check_descriptor_load(context, load, pointer)
    else:
        _check_small_aggregate(context, load, value, forms.NUMBERS | forms.MATRIX)


def check_store(context: Context, store: Instruction) -> None:
    pointer, value = context.module.operand(store, 1), context.module.operand_type(store, 2)
    if value is NO_TYPE or value.form == forms.VOID:
        context.error(store, "operand-type", f"{context.name(store.word(2))} has no value to store", word=2)
        return
    if not _points_plainly(pointer, value) and not _check_pointer(context, store, 1, value):
        return
    storage = pointer.type.storage
    if storage not in (StorageClass.Function, StorageClass.Output):
        _check_writable(context, store, pointer)
    if store.size > 3 or storage == StorageClass.PhysicalStorageBuffer:
        check_memory_operands(context, store, 3, NO_TYPE, pointer.type)
    if value.contains & SMALL:
        _check_small_aggregate(context, store, value, forms.NUMBERS | forms.MATRIX)
    if value.contains & _HANDLE and context.vulkan and not context.before_legalization:
        message = f"Vulkan cannot store {context.describe(value)}"
        context.error(store, "memory-access", message, 6924, 2, "if this came from HLSL, legalize it first")


def _check_writable(context: Context, store: Instruction, pointer: Instruction) -> None:
    storage = pointer.type.storage
    if storage in (
        StorageClass.Input, StorageClass.UniformConstant, StorageClass.PushConstant, StorageClass.ShaderRecordBufferKHR,
    ):  # fmt: skip
        message = f"{context.name(pointer.id)} points into {storage_name(context, storage)}, which is read-only"
        context.error(store, "read-only", message, word=1)
    elif storage == StorageClass.HitAttributeKHR:
        if context.stages_reaching(store) & (stages.ANY_HIT | stages.CLOSEST_HIT):
            context.error(store, "read-only", "only an intersection shader can write hit attributes", 4703, 1)
    elif storage == StorageClass.Uniform and context.vulkan:
        root = root_of(context, pointer)
        if root.opcode == op.Variable and without_one_array(root.type.element).has_decoration(Decoration.Block):
            message = f"{context.name(root.id)} is a uniform buffer, which is read-only"
            context.error(store, "read-only", message, 6925, 1, "make it a storage buffer")


def _check_small_aggregate(context: Context, instruction: Instruction, value: Type, allowed: int) -> None:
    if not value.form & allowed and storage_only_sizes(context, value):
        message = f"{context.opcode(instruction)} cannot move {context.describe(value)}: it has 8- or 16-bit numbers"
        advice = "load and store them one by one, or declare Int8, Int16 or Float16"
        context.error(instruction, "memory-access", message, help=advice)


def _check_copy(context: Context, copy: Instruction) -> None:
    target, source = context.module.operand_type(copy, 1), context.module.operand_type(copy, 2)
    copied = source.element if target.form == forms.UNTYPED_POINTER else target.element
    if copied is NO_TYPE or copied.form == forms.VOID:
        context.error(copy, "operand-type", "OpCopyMemory needs a pointer whose type says what to copy")
    elif source.form == forms.TYPED_POINTER and source.element is not copied:
        message = f"OpCopyMemory cannot copy {context.describe(source.element)} to {context.describe(copied)}"
        context.error(copy, "operand-type", message, word=2)
    else:
        _check_copy_operands(context, copy, 3)
        _check_small_aggregate(context, copy, copied, 0)


def _check_sized_copy(context: Context, copy: Instruction) -> None:
    _check_copy_operands(context, copy, 4)
    size = context.module.integer(copy.word(3))
    if size is None:
        return
    if size <= 0:
        context.error(copy, "memory-access", f"OpCopyMemorySized cannot copy {size} bytes", word=3)
    elif context.shader and size % 4 and context.module.operand_type(copy, 3).width == 32:
        for position in (1, 2):
            storage = context.module.operand_type(copy, position).storage
            if not _can_copy(context, storage, 8) and (size % 2 or not _can_copy(context, storage, 16)):
                message = (
                    f"copying {size} bytes needs a capability for {'8' if size % 2 else '8- or 16'}-bit access "
                    f"to {storage_name(context, storage)}"
                )
                context.error(copy, "memory-access", message, 11165, 3)


def _can_copy(context: Context, storage: int, width: int) -> bool:
    if context.has(Capability.Int8 if width == 8 else Capability.Int16):
        return True
    # spirv-val counts no storage capability for these.
    if storage in (
        StorageClass.Input,
        StorageClass.PhysicalStorageBuffer,
        StorageClass.Workgroup if width == 8 else -1,
    ):
        return False
    return context.has(SMALL_STORAGE.get((width, storage), -1))


def _check_copy_operands(context: Context, copy: Instruction, first: int) -> None:
    """One mask applies to both pointers; of two, the first is the target's."""
    target, source = context.module.operand_type(copy, 1), context.module.operand_type(copy, 2)
    second = after_memory_operands(copy, first)
    if second >= copy.size:
        check_memory_operands(context, copy, first, source, target)
    elif context.version < SPIRV_1_4:
        message = "separate memory operands for the target and the source need SPIR-V 1.4"
        context.error(copy, "memory-operands", message, word=second)
    else:
        check_memory_operands(context, copy, first, NO_TYPE, target, source)
        check_memory_operands(context, copy, second, source, NO_TYPE, target)


def _check_predicated(context: Context, access: Instruction) -> None:
    loads = access.opcode == op.PredicatedLoadINTEL
    at, mask = (3, 6) if loads else (1, 4)
    if not _check_pointer(context, access, at, access.type if loads else context.module.operand_type(access, 2)):
        return
    pointer = context.module.operand_type(access, at)
    check_memory_operands(context, access, mask, pointer if loads else NO_TYPE, NO_TYPE if loads else pointer)
    if access.word(mask) & MemoryAccess.Volatile:
        context.error(access, "memory-operands", f"{context.opcode(access)} cannot be Volatile", word=mask)


def _check_lifetime(context: Context, instruction: Instruction) -> None:
    if instruction.word(2) and not context.has(Capability.Addresses):
        message = f"without the capability Addresses, the Size of {context.opcode(instruction)} must be 0"
        context.error(instruction, "memory-access", message, word=2)


ROWS: Final[list[Row]] = [
    ruled([op.Load], check_load),
    ruled([op.Store], check_store),
    typed([op.CopyMemory], None, POINTER, POINTER, then=_check_copy),
    typed([op.CopyMemorySized], None, POINTER, POINTER, INT, then=_check_sized_copy),
    typed([op.PredicatedLoadINTEL], _NUMBERS, POINTER, BOOL, SAME, then=_check_predicated),
    typed([op.PredicatedStoreINTEL], None, POINTER, _NUMBERS, BOOL, then=_check_predicated),
    typed(
        [op.LifetimeStart, op.LifetimeStop],
        None,
        Expect(forms.TYPED_POINTER, storage=[StorageClass.Function]),
        then=_check_lifetime,
    ),
]

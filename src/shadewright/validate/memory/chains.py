"""Instructions that derive something from a pointer: access chains, array lengths and comparisons."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import AddressingModel, Capability, Decoration, RawAccessChainOperands, StorageClass
from shadewright.spirv import forms
from shadewright.spirv.instruction import NO_TYPE, Instruction, Type
from shadewright.validate.context import Context
from shadewright.validate.memory.pointers import (
    has_element,
    held_type,
    is_block,
    is_block_array,
    is_logical,
    may_vary,
    refuse_variable_pointer,
    storage_name,
)
from shadewright.validate.rows import Row, ruled, typed
from shadewright.validate.signatures import BOOL, INT, INT32, POINTER, Expect, check_operand, check_result

_TYPED: Final = Expect(forms.TYPED_POINTER)
_UNTYPED: Final = Expect(forms.UNTYPED_POINTER)
_LENGTH: Final = Expect(forms.INT, unsigned=True)
_INDEXABLE: Final = forms.VECTOR | forms.MATRIX | forms.ARRAY | forms.COOPERATIVE
_LAID_OUT: Final = [
    StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer, StorageClass.PushConstant,
]  # fmt: skip


def check_typed_chain(context: Context, chain: Instruction) -> None:
    base, result = context.module.operand_type(chain, 3), chain.type
    if base.form != forms.TYPED_POINTER or result.form != forms.TYPED_POINTER:
        if check_result(context, chain, _TYPED):
            check_operand(context, chain, 3, _TYPED)
        return
    steps = chain.opcode in (op.PtrAccessChain, op.InBoundsPtrAccessChain)
    reached = _follow(context, chain, base, base.element, 5 if steps else 4)
    if reached is NO_TYPE:
        return
    if reached is not result.element:
        message = (
            f"the indexes lead to {context.describe(reached)}, "
            f"but the result type points to {context.describe(result.element)}"
        )
        context.error(chain, "result-type", message, word=1)
    elif chain.opcode == op.PtrAccessChain:
        _check_element(context, chain, base, base.element, 4)


def _check_untyped_chain(context: Context, chain: Instruction) -> None:
    viewed, base = context.module.type(chain.word(3)), context.module.operand(chain, 4)
    if viewed is NO_TYPE or viewed.form & forms.POINTER:
        message = f"{context.operand_name(chain, 3)} must be a type other than a pointer"
        context.error(chain, "operand-type", message, word=3)
        return
    held = held_type(context.module, context.module.operand(base, 3) if base.opcode == op.CopyObject else base)
    if held is not NO_TYPE and held is not viewed and (is_block_array(held) or is_block_array(viewed)):
        message = f"{context.describe(held)} cannot be viewed as {context.describe(viewed)}: one is an array of blocks"
        context.error(chain, "access-chain", message, word=3)
    elif not has_element(chain.opcode):
        _follow(context, chain, base.type, viewed, 5)
    elif _follow(context, chain, base.type, viewed, 6) is not NO_TYPE:
        _check_element(context, chain, base.type, viewed, 5)


def _follow(context: Context, chain: Instruction, base: Type, type: Type, first: int) -> Type:
    """The type that the indexes from word `first` on reach in `type`; NO_TYPE after an error."""
    if base.storage != chain.type.storage:
        message = (
            f"the base points into {storage_name(context, base.storage)}, "
            f"but the result type points into {storage_name(context, chain.type.storage)}"
        )
        context.error(chain, "storage-class", message, word=1)
        return NO_TYPE
    if chain.size - first > context.rules.max_access_chain_indexes:
        message = f"there are {chain.size - first} indexes, and the limit is {context.rules.max_access_chain_indexes}"
        context.error(chain, "limit", message)
        return NO_TYPE
    for position in range(first, chain.size):
        index = context.module.operand(chain, position)
        if index.type.form != forms.INT:
            check_operand(context, chain, position, INT)
            return NO_TYPE
        # The common case: a small constant, which needs no regard for sign or width.
        value = index.word(3) if index.opcode == op.Constant and index.size == 4 else -1
        if type.form == forms.STRUCT and 0 <= value < type.count:
            type = type.members[value]
        elif type.form & _INDEXABLE and (0 <= value < 0x80 or index.opcode != op.Constant):
            type = type.element
        else:
            type = _step(context, chain, position, type)
            if type is NO_TYPE:
                break
    return type


def _step(context: Context, chain: Instruction, position: int, type: Type) -> Type:
    value = context.module.integer(chain.word(position))
    if value is not None and value < 0 and not context.relax_logical_pointer and is_logical(context, chain.type):
        why = f"the index {value} is negative"
    elif type.form & _INDEXABLE or type.opcode == op.TypeNodePayloadArrayAMDX:
        return type.element
    elif type.form != forms.STRUCT:
        why = f"there are too many indexes: {context.describe(type)} has no parts"
    elif value is None:
        why = f"a member of {context.describe(type)} must be chosen by an OpConstant"
    elif not 0 <= value < type.count:
        why = f"{context.describe(type)} has {type.count} members, so it has no member {value}"
    else:
        return type.members[value]
    context.error(chain, "access-chain", why, word=position)
    return NO_TYPE


def _check_element(context: Context, chain: Instruction, base: Type, stepped: Type, position: int) -> None:
    if not check_operand(context, chain, position, INT):
        return
    storage = base.storage
    if is_block(stepped) and context.module.integer(chain.word(position)):
        message = f"{context.describe(stepped)} is a block, so the Element must be 0"
        context.error(chain, "access-chain", message, word=position)
    laid_out = storage in _LAID_OUT or (
        storage == StorageClass.Workgroup and context.has(Capability.WorkgroupMemoryExplicitLayoutKHR)
    )
    strided = base.has_decoration(Decoration.ArrayStride) or base.has_decoration(Decoration.ArrayStrideIdEXT)
    if context.shader and laid_out and not strided:
        message = f"{context.opcode(chain)} steps over {context.describe(stepped)}, but its base has no stride"
        context.error(chain, "access-chain", message, help="decorate the base's pointer type with ArrayStride")
    if context.vulkan and chain.opcode == op.PtrAccessChain:
        if storage != StorageClass.PhysicalStorageBuffer and not may_vary(context, storage):
            refuse_variable_pointer(context, chain, "OpPtrAccessChain cannot make", storage)


def _check_raw_chain(context: Context, chain: Instruction) -> None:
    stride, robustness = context.module.operand(chain, 4), chain.word(7)
    per_element = robustness & RawAccessChainOperands.RobustnessPerElementNV
    if chain.type.element.form & (forms.SIZED_ARRAY | forms.MATRIX | forms.STRUCT):
        why = f"cannot point to {context.describe(chain.type.element)}"
    elif stride.opcode != op.Constant:
        why = f"needs an OpConstant as its stride, not an {context.opcode(stride)}"
    elif per_element and context.module.integer(stride.id) == 0:
        why = "cannot be robust per element with a stride of 0"
    elif robustness and chain.type.storage == StorageClass.PhysicalStorageBuffer:
        why = "into PhysicalStorageBuffer has no bounds to be robust against"
    elif per_element and robustness & RawAccessChainOperands.RobustnessPerComponentNV:
        why = "cannot be robust both per element and per component"
    else:
        return
    context.error(chain, "access-chain", f"OpRawAccessChainNV {why}")


def _check_array_length(context: Context, length: Instruction) -> None:
    pointer = context.module.operand_type(length, length.size - 2)
    struct = pointer.element if length.opcode == op.ArrayLength else context.module.type(length.word(3))
    member, vuid = length.word(length.size - 1), 0
    if length.type.width not in (32, 64):
        why = f"gives a 32- or 64-bit integer, not {context.describe(length.type)}"
    elif struct.form != forms.STRUCT:
        why = f"needs a struct, not {context.describe(struct)}"
    elif member != struct.count - 1:
        why = f"measures the last member of {context.describe(struct)}, which is {struct.count - 1}, not {member}"
    elif struct.members[member].form != forms.RUNTIME_ARRAY:
        why = f"measures a runtime array, not {context.describe(struct.members[member])}"
    elif context.vulkan and pointer.storage == StorageClass.Uniform and struct.has_decoration(Decoration.Block):
        why, vuid = "cannot measure an array in a uniform buffer", 11805
    else:
        return
    context.error(length, "array-length", f"{context.opcode(length)} {why}", vuid)


def _check_comparison(context: Context, comparison: Instruction) -> None:
    left, right = context.module.operand_type(comparison, 3), context.module.operand_type(comparison, 4)
    mixes = comparison.opcode != op.PtrDiff and (left.form | right.form) & forms.UNTYPED_POINTER
    if left is not right and not (mixes and left.storage == right.storage):
        message = f"{context.opcode(comparison)} cannot compare {context.describe(left)} with {context.describe(right)}"
        context.error(comparison, "operand-type", message, word=4)
    elif is_logical(context, left):
        checked = context.addressing == AddressingModel.Logical or not context.relax_logical_pointer
        if not may_vary(context, left.storage) and (
            checked or not context.has(Capability.VariablePointersStorageBuffer)
        ):
            refuse_variable_pointer(context, comparison, f"{context.opcode(comparison)} cannot take", left.storage)
    elif left.storage == StorageClass.PhysicalStorageBuffer:
        message = f"{context.opcode(comparison)} cannot take PhysicalStorageBuffer pointers"
        context.error(comparison, "storage-class", message, help="convert them to integers first")


ROWS: Final[list[Row]] = [
    ruled([op.AccessChain, op.InBoundsAccessChain, op.PtrAccessChain, op.InBoundsPtrAccessChain], check_typed_chain),
    typed(
        [
            op.UntypedAccessChainKHR,
            op.UntypedInBoundsAccessChainKHR,
            op.UntypedPtrAccessChainKHR,
            op.UntypedInBoundsPtrAccessChainKHR,
        ],
        _UNTYPED,
        None,
        POINTER,
        then=_check_untyped_chain,
    ),
    typed(
        [op.RawAccessChainNV],
        Expect(
            forms.TYPED_POINTER,
            storage=[StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer, StorageClass.Uniform],
        ),
        None,
        INT,
        INT32,
        INT32,
        then=_check_raw_chain,
    ),
    typed([op.ArrayLength], _LENGTH, _TYPED, then=_check_array_length),
    typed([op.UntypedArrayLengthKHR], _LENGTH, None, _UNTYPED, then=_check_array_length),
    typed([op.PtrEqual, op.PtrNotEqual], BOOL, POINTER, POINTER, then=_check_comparison),
    typed([op.PtrDiff], INT, POINTER, POINTER, then=_check_comparison),
]

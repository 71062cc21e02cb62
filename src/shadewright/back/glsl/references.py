"""Makes physical pointers into buffer references.

A reference is a value that leads to a block. An access chain is only a place, so one that is used as a value, and any
pointer arithmetic, becomes arithmetic on the address.
"""

from __future__ import annotations

from typing import Final, final

from shadewright.back.glsl.call_tables import ATOMICS
from shadewright.back.glsl.syntax import Glsl
from shadewright.grammar import op
from shadewright.grammar.enums import MemoryAccess, StorageClass
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Type, Value
from shadewright.ir.opcode_maps import OpcodeSet
from shadewright.ir.rewrite import instructions, root_of, takes_pointer
from shadewright.ir.types import BOOL, I64, U64
from shadewright.passes.expand import Rewriter
from shadewright.passes.signedness import as_signed
from shadewright.spirv import forms

_CHAINS: Final = (op.AccessChain, op.InBoundsAccessChain)
_TAKE_PLACES: Final = OpcodeSet([
    *_CHAINS, op.Load, op.Store, op.ArrayLength, op.CooperativeMatrixLoadKHR, op.CooperativeMatrixStoreKHR,
    *ATOMICS, op.AtomicISub, op.AtomicIIncrement, op.AtomicIDecrement,
])  # fmt: skip


def _is_physical(value: Value) -> bool:
    return value.type.storage == StorageClass.PhysicalStorageBuffer and value.type.form == forms.TYPED_POINTER


def compute_addresses(glsl: Glsl) -> None:
    _Addresser(glsl).run(glsl.program)


@final
class _Addresser(Rewriter):
    def __init__(self, glsl: Glsl) -> None:
        self.glsl = glsl

    def concerns(self, value: Value) -> bool:
        return takes_pointer(value)

    def rewrite(self, builder: Builder, value: Value) -> Value | None:
        glsl = self.glsl
        if value.opcode in (op.PtrAccessChain, op.InBoundsPtrAccessChain) and _is_physical(value):
            base, steps = value.operands[0], value.operands[1]
            address = _moved(builder, _address(glsl, builder, base), steps, base.type.stride)
            return builder.access(builder.emit(op.ConvertUToPtr, base.type, [address]), value.operands[2:])
        if value.opcode in (op.PtrEqual, op.PtrNotEqual) and _is_physical(value.operands[0]):
            sides = [_address(glsl, builder, each) for each in value.operands]
            return builder.emit(op.IEqual if value.opcode == op.PtrEqual else op.INotEqual, BOOL, sides)
        for index, operand in enumerate(value.operands):
            if operand.opcode in _CHAINS and _is_physical(operand) and (index or not _TAKE_PLACES.has(value.opcode)):
                value.operands[index] = builder.emit(op.ConvertUToPtr, operand.type, [_address(glsl, builder, operand)])
        return None


def _address(glsl: Glsl, builder: Builder, pointer: Value) -> Value:
    indexes: list[Value] = []
    while pointer.opcode in _CHAINS:
        pointer, indexes = pointer.operands[0], pointer.operands[1:] + indexes
    address, type = builder.emit(op.ConvertPtrToU, U64, [pointer]), pointer.type.element
    for index in indexes:
        if type.form == forms.STRUCT:
            address = _moved(builder, address, builder.program.u32(1), type.members[index.bits].offset)
        else:
            address = _moved(builder, address, index, type.stride or type.width // 8)
        type = type.part(index.bits)
        if type.innermost().form == forms.MATRIX:
            raise glsl.refusal(builder.span, "reference to a matrix inside a buffer, or to a part of one")
    return address


def _moved(builder: Builder, address: Value, steps: Value, stride: int) -> Value:
    """Indexes are signed."""
    program = builder.program
    if steps.opcode == op.Constant:
        number = steps.bits - (steps.bits >> steps.type.width - 1 << steps.type.width)
        distance = program.number(U64, number * stride)
    else:
        steps = as_signed(builder, steps, True)
        wide = builder.bitcast(steps if steps.type is I64 else builder.emit(op.SConvert, I64, [steps]), U64)
        distance = builder.emit(op.IMul, U64, [wide, program.number(U64, stride)])
    return address if distance is program.zero(U64) else builder.emit(op.IAdd, U64, [address, distance])


def alignments(glsl: Glsl) -> dict[Type, int]:
    """By what a reference leads to, the least alignment that an access through it has promised."""
    found: dict[Type, int] = {}
    widest: dict[Type, int] = {}
    for function in glsl.program.functions:
        for value in instructions(function.body):
            if _TAKE_PLACES.has(value.opcode) and value.opcode not in _CHAINS and _is_physical(value.operands[0]):
                masked = (
                    value.operands[1 if value.opcode == op.Load else 2 :] if value.opcode in (op.Load, op.Store) else []
                )
                accessed = value.operands[0].type.element
                promised = (
                    masked[1].bits if masked and masked[0].bits & MemoryAccess.Aligned else accessed.width // 8 or 4
                )
                pointee = root_of(value.operands[0]).type.element
                found[pointee] = min(promised, found.get(pointee, promised))
                widest[pointee] = max(_widest_scalar(accessed), widest.get(pointee, 1))
    return {pointee: max(promised, widest[pointee]) for pointee, promised in found.items()}


def _widest_scalar(type: Type) -> int:
    """Every access must be aligned to it."""
    type = type.innermost()
    if type.form != forms.STRUCT:
        return type.width // 8 or 8
    return max([_widest_scalar(each) for each in {member.type for member in type.members}], default=1)

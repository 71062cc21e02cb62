"""What an instruction does besides giving its result. Whatever is not listed may do anything, and stays where it is."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, ImageOperands, MemoryAccess
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.nodes import Member, Value
from shadewright.ir.rewrite import root_of
from shadewright.spirv import forms

PURE: Final = 0
# Its result depends on memory.
READS: Final = 1
# Its result depends on which invocations run it together, so it may not be moved across control flow, or duplicated.
CONVERGENT: Final = 2
# It changes something, so it may not be removed.
WRITES: Final = 4
ANYTHING: Final = READS | CONVERGENT | WRITES

# First and last opcodes of runs. Later rows win.
_RUNS: Final = [
    (PURE, op.AccessChain, op.ArrayLength),
    (PURE, op.VectorExtractDynamic, op.BitCount),
    (PURE, op.CopyLogical, op.PtrDiff),
    (PURE, op.SDot, op.SUDotAccSat),
    (PURE, ops.GLSL + GLSL.Round, ops.GLSL + GLSL.NClamp),
    (READS, ops.GLSL + GLSL.InterpolateAtCentroid, ops.GLSL + GLSL.InterpolateAtOffset),
    (CONVERGENT, op.DPdx, op.FwidthCoarse),
    (CONVERGENT, op.ImageSparseSampleImplicitLod, op.ImageSparseDrefGather),
    (CONVERGENT, op.GroupNonUniformElect, op.GroupNonUniformQuadSwap),
    (CONVERGENT, op.SubgroupBallotKHR, op.SubgroupFirstInvocationKHR),
    (CONVERGENT, op.SubgroupAllKHR, op.SubgroupReadInvocationKHR),
]
_SINGLES: Final = {
    PURE: [
        op.Undef, op.ImageTexelPointer, op.ImageSparseTexelsResident, op.CompositeConstructReplicateEXT,
        op.CooperativeMatrixLengthKHR, op.ConvertUToAccelerationStructureKHR,
    ],
    READS: [op.Load, op.ImageRead, op.ImageSparseRead],
    CONVERGENT: [
        op.ImageSampleImplicitLod, op.ImageSampleDrefImplicitLod, op.ImageSampleProjImplicitLod,
        op.ImageSampleProjDrefImplicitLod, op.ImageQueryLod,
    ],
    READS | WRITES: [op.Store, op.CopyMemory, op.ImageWrite, ops.GLSL + GLSL.Modf, ops.GLSL + GLSL.Frexp],
}  # fmt: skip


def _table() -> bytes:
    table = bytearray([ANYTHING]) * ops.PRIVATE
    for effects, first, last in _RUNS:
        table[first : last + 1] = bytes([effects]) * (last + 1 - first)
    for effects, opcodes in _SINGLES.items():
        for opcode in opcodes:
            table[opcode] = effects
    return bytes(table)


_EFFECTS: Final = _table()


def effects_of(value: Value) -> int:
    """Calls, constructs and terminators may do anything."""
    if value.opcode == op.Load and is_volatile(value):
        return READS | WRITES
    if value.opcode in (op.ImageRead, op.ImageSparseRead) and _is_volatile_texel(value):
        return READS | WRITES
    if value.opcode < ops.PRIVATE:
        return _EFFECTS[value.opcode]
    return value.opcode - ops.INTRINSIC if ops.INTRINSIC <= value.opcode < ops.TARGET else ANYTHING


def _is_volatile_texel(read: Value) -> bool:
    image = read.operands[0]
    if len(read.operands) > 2 and read.operands[2].bits & ImageOperands.VolatileTexel:
        return True
    return image.opcode == op.Load and root_of(image.operands[0]).decoration(Decoration.Volatile) is not None


def is_volatile(load: Value) -> bool:
    """Such a load is never removed, merged with another, or moved."""
    if len(load.operands) > 1 and load.operands[1].bits & (MemoryAccess.Volatile | MemoryAccess.MakePointerVisible):
        return True
    root = root_of(load.operands[0])
    if root.decoration(Decoration.Volatile) is not None:
        return True
    return root.is_global and any(
        each.decoration(Decoration.Volatile) is not None for each in members_reached(load.operands[0], root)
    )


def members_reached(chain: Value, root: Value) -> list[Member]:
    """Of the root's block: the one that the pointer leads into, or else all."""
    block = root.type.element
    while chain.opcode == op.AccessChain and chain.operands[0] is not root:
        chain = chain.operands[0]
    position = 1
    while block.form & forms.ARRAY:
        block, position = block.element, position + 1
    if block.members and chain.opcode == op.AccessChain and position < len(chain.operands):
        return [block.members[chain.operands[position].bits]]
    return block.members

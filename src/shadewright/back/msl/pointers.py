"""Pointers that are values: buffer addresses and variable pointers.

The printer spells a variable or an access chain as the place itself. Any other pointer is a C++ pointer, so afterwards
an access chain, if need be an empty one, stands wherever one is followed, and an op.CopyObject takes a place's address.
"""

from __future__ import annotations

from typing import Final, final

from shadewright.back.msl.synchronization import is_component
from shadewright.back.text.module import Contents
from shadewright.grammar import op
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Value
from shadewright.ir.program import Program
from shadewright.ir.rewrite import takes_pointer
from shadewright.passes.expand import Expansion, Rewriter
from shadewright.passes.layout_shapes import Shapes
from shadewright.spirv import forms

_CHAINS: Final = (op.AccessChain, op.InBoundsAccessChain)


def _step(builder: Builder, value: Value) -> Value | None:
    """The stride becomes the last operand, since the pointer's type may change."""
    base = value.operands[0]
    stride = builder.program.literal(base.type.stride)
    if value.opcode == op.PtrDiff:
        return builder.emit(op.PtrDiff, value.type, [*value.operands, stride])
    moved = builder.emit(op.PtrAccessChain, base.type, [*value.operands[:2], stride])
    return builder.access(moved, value.operands[2:])


POINTER_STEPS: Final[dict[int, Expansion]] = dict.fromkeys(
    [op.PtrAccessChain, op.InBoundsPtrAccessChain, op.PtrDiff], _step
)


def make_pointers_explicit(program: Program, classes: list[int], shapes: dict[int, Shapes]) -> None:
    """`classes` are the storage classes whose pointers may be values."""
    _Dereferencer(classes).run(program)
    for type in Contents(program).types:
        known = shapes.get(type.storage) if type.storage in classes else None
        if known is not None and type.form == forms.TYPED_POINTER and type.element.innermost().form != forms.MATRIX:
            type.element = known.of(type.element, True).stored


def _component_address(builder: Builder, chain: Value) -> Value:
    vector = builder.access(chain.operands[0], chain.operands[1:-1])
    if vector.opcode == op.Variable or vector.opcode in _CHAINS:
        vector = builder.emit(op.CopyObject, vector.type, [vector])
    operands = [builder.bitcast(vector, chain.type), chain.operands[-1], builder.program.literal(0)]
    return builder.emit(op.PtrAccessChain, chain.type, operands)


@final
class _Dereferencer(Rewriter):
    def __init__(self, classes: list[int]) -> None:
        self.classes = classes

    def concerns(self, value: Value) -> bool:
        return takes_pointer(value)

    def rewrite(self, builder: Builder, value: Value) -> Value | None:
        for index, operand in enumerate(value.operands):
            if operand.type.storage not in self.classes or (value.opcode in _CHAINS and not index):
                continue
            is_place = operand.opcode == op.Variable or operand.opcode in _CHAINS
            wants_place = value.opcode >= ops.INTRINSIC or (value.opcode in (op.Load, op.Store) and not index)
            if is_place and not wants_place and is_component(operand):
                value.operands[index] = _component_address(builder, operand)
            elif is_place != wants_place:
                opcode = op.AccessChain if wants_place else op.CopyObject
                value.operands[index] = builder.emit(opcode, operand.type, [operand])
        return None

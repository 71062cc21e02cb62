"""Takes NonWritable off a buffer that is written after all, since the text languages would refuse the write."""

from __future__ import annotations

from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, StorageClass
from shadewright.ir.effects import WRITES, effects_of, members_reached
from shadewright.ir.nodes import Member, Region, Value
from shadewright.ir.program import Program
from shadewright.ir.rewrite import root_of


def allow_writes(program: Program) -> None:
    """Functions must no longer take pointers into buffers."""
    if any(_has_promise(variable) for variable in program.variables):
        for function in program.functions:
            _allow_in(function.body)


def _has_promise(variable: Value) -> bool:
    return variable.type.storage == StorageClass.StorageBuffer and (
        variable.decoration(Decoration.NonWritable) is not None
        or any(
            each.decoration(Decoration.NonWritable) is not None for each in variable.type.element.innermost().members
        )
    )


def _allow_in(region: Region) -> None:
    for value in region.code:
        for inner in value.regions:
            _allow_in(inner)
        for operand in value.operands:
            if operand.type.storage == StorageClass.StorageBuffer and _writes(value):
                root = root_of(operand)
                _withdraw(root)
                for member in members_reached(operand, root):
                    _withdraw(member)


def _writes(value: Value) -> bool:
    return value.opcode not in (op.Load, op.AtomicLoad, op.CooperativeMatrixLoadKHR, op.FunctionCall) and (
        effects_of(value) & WRITES != 0
    )


def _withdraw(target: Value | Member) -> None:
    if target.decoration(Decoration.NonWritable) is not None:
        target.decorations = [each for each in target.decorations if each.kind != Decoration.NonWritable]

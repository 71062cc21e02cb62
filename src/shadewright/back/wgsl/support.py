"""Refuses the types and memory that WGSL has no form of, before any pass has to think of them."""

from __future__ import annotations

from typing import final

from shadewright.back.text.module import is_specialized
from shadewright.back.wgsl.intrinsics import lacks
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, ExecutionMode, FPEncoding, StorageClass
from shadewright.ir import ops
from shadewright.ir.nodes import Region, Type, Value
from shadewright.ir.program import Program
from shadewright.spirv import forms


@final
class Survey:
    """What the code uses. Odd types are the narrow ones, and structs without members."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.variables: set[Value] = set()
        self.uses_subgroups = False
        self.has_narrow_types = False
        self.has_odd_types = False
        self._is_seen = [False] * program.types.count
        self.has_overrides = bool(program.constants) or any(_is_initialized_late(each) for each in program.variables)
        for entry in program.entry_points:
            self.has_overrides = self.has_overrides or entry.mode(ExecutionMode.LocalSizeId) is not None
        for function in program.functions:
            self.has_overrides = self.has_overrides or any(_is_initialized_late(each) for each in function.variables)
            self._walk(function.body)

    def _walk(self, region: Region) -> None:
        for value in region.code:
            self._check(value.type, value.span)
            self.uses_subgroups = self.uses_subgroups or _is_of_subgroups(value)
            for operand in value.operands:
                if operand.is_global:
                    self._check(operand.type, value.span)
                    self.has_overrides = self.has_overrides or is_specialized(operand)
                    if operand.opcode == op.Variable:
                        self.variables.add(operand)
                        self.uses_subgroups = self.uses_subgroups or _is_subgroup_mask(operand)
            for inner in value.regions:
                self._walk(inner)

    def _check(self, root: Type, span: int) -> None:
        if self._is_seen[root.index]:
            return
        pending = [root]
        while pending:
            type = pending.pop()
            if self._is_seen[type.index]:
                continue
            self._is_seen[type.index] = True
            if is_narrow(type) and type.form & forms.SCALAR:
                self.has_narrow_types = self.has_odd_types = True
            elif what := lacked_type(type):
                raise lacks(self.program, span, what)
            self.has_odd_types = self.has_odd_types or (type.form == forms.STRUCT and not type.members)
            self.has_overrides = self.has_overrides or (type.form == forms.SIZED_ARRAY and not type.count)
            pending.append(type.element)
            for member in type.members:
                pending.append(member.type)


def _is_initialized_late(variable: Value) -> bool:
    return bool(variable.operands) and is_specialized(variable.operands[0])


def is_narrow(type: Type) -> bool:
    """Of a scalar or a vector: whether it is an integer of 8 or 16 bits, or a bfloat16."""
    return type.width in (8, 16) and (type.form & forms.INTS != 0 or type.encoding == FPEncoding.BFloat16KHR)


def _is_of_subgroups(value: Value) -> bool:
    opcode = value.opcode
    return (
        op.GroupNonUniformElect <= opcode <= op.GroupNonUniformQuadSwap
        or op.SubgroupBallotKHR <= opcode <= op.SubgroupReadInvocationKHR
    )


def _is_subgroup_mask(variable: Value) -> bool:
    return BuiltIn.SubgroupEqMask <= variable.built_in() <= BuiltIn.SubgroupLtMask


def lacked_type(type: Type) -> str:
    form = type.form
    if type.storage == StorageClass.PhysicalStorageBuffer:
        return "buffer device addresses"
    if form == forms.UNTYPED_POINTER:
        return "untyped pointers"
    if form == forms.INT and type.width != 32:
        return f"{type.width}-bit integers"
    if form == forms.FLOAT and (type.width == 64 or type.encoding >= 0):
        return f"{type.width}-bit floats" + " of this kind" * (type.encoding >= 0)
    if form & forms.VECTOR and not 2 <= type.count <= 4:
        return "vectors of this length"
    if form & (forms.ACCELERATION_STRUCTURE | forms.RAY_QUERY):
        return "ray queries"
    if form & forms.COOPERATIVE:
        return "cooperative matrices"
    return f"counterpart of Op{ops.name_of(type.opcode)}" if form & (forms.TENSOR | forms.OTHER) else ""

"""Sorts a program's variables by how WGSL can declare them; some only as arrays of words."""

from __future__ import annotations

from typing import Final

from shadewright.back.wgsl.support import Survey, is_narrow
from shadewright.base.diagnostics import ShaderError
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, ExecutionModel, StorageClass
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.nodes import Type, Value
from shadewright.ir.program import Program
from shadewright.ir.rewrite import instructions, path_of, reachable_functions, used_variables
from shadewright.passes.buffer_layouts import has_loose_pointers
from shadewright.passes.layout_shapes import Shapes
from shadewright.spirv import forms, opcodes

BOUND: Final = (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)
BUFFERS: Final = (StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PushConstant)
# What reads or writes through its pointers, or leads on from them, and lets none become a value.
_FOLLOWING: Final = (
    op.Load, op.CopyMemory, op.AccessChain, op.InBoundsAccessChain, op.CopyObject, op.ArrayLength, op.ExtInst,
    ops.GLSL + GLSL.Modf, ops.GLSL + GLSL.Frexp,
)  # fmt: skip


def is_resource_array(variable: Value) -> bool:
    return variable.type.storage in BOUND and variable.type.element.form & forms.ARRAY != 0


def is_declared_read(buffer: Value) -> bool:
    members = [member.decoration(Decoration.NonWritable) for member in buffer.type.element.innermost().members]
    return buffer.decoration(Decoration.NonWritable) is not None or None not in members


def pointed_into(program: Program) -> set[Value]:
    """The variables that variable pointers may lead into."""
    found: set[Value] = set()
    if not has_loose_pointers(program):
        return found
    code = [value for each in program.functions for value in each.variables + instructions(each.body)]
    for value in program.variables + code:
        if value.opcode not in _FOLLOWING and not opcodes.is_a(value.opcode, opcodes.ATOMIC):
            for operand in value.operands[int(value.opcode == op.Store) :]:
                if operand.type.storage in (StorageClass.StorageBuffer, StorageClass.Workgroup):
                    found.add(path_of(operand)[0])
    return {each for each in found if each.opcode == op.Variable}


def word_memories(program: Program, survey: Survey, shapes: Shapes, pointed: set[Value]) -> list[list[Value]]:
    """Each is the variables that share it."""
    groups: dict[object, list[Value]] = {}
    for variable in program.variables:
        if (variable in survey.variables or variable in pointed) and (
            variable.type.storage in BUFFERS or _is_shared(variable)
        ):
            groups.setdefault(_memory_of(variable), []).append(variable)
    return [
        group
        for group in groups.values()
        if any(each in pointed or not _is_declarable(each, survey, shapes) for each in group) or _clash(program, group)
    ]


def _is_shared(variable: Value) -> bool:
    return variable.type.storage == StorageClass.Workgroup


def _memory_of(variable: Value) -> object:
    type, binding = variable.type.element, variable.decoration(Decoration.Binding)
    if binding is None:
        is_block = _is_shared(variable) and bool(type.members) and type.members[0].offset >= 0
        return StorageClass.Workgroup if is_block else variable
    group = variable.decoration(Decoration.DescriptorSet)
    key = [variable.type.storage, 0 if group is None else group.value, binding.value]
    while type.form & forms.ARRAY:
        key.append(type.count)
        type = type.element
    return tuple(key)


def _is_declarable(variable: Value, survey: Survey, shapes: Shapes) -> bool:
    if _is_shared(variable):
        return True
    if survey.has_odd_types and _is_odd(variable.type.element.innermost()):
        return False
    try:
        shapes.span = variable.span
        shapes.of(variable.type.element.innermost(), False)
    except ShaderError:
        return False
    return True


def _is_odd(block: Type) -> bool:
    """It has a narrow type, or a struct without members, which WGSL would give one."""
    pending, seen = [block], {block}
    while pending:
        for member in pending.pop().members:
            type = member.type.innermost()
            if is_narrow(type) or (type.form == forms.STRUCT and not type.members):
                return True
            if type not in seen:
                seen.add(type)
                pending.append(type)
    return False


def _clash(program: Program, group: list[Value]) -> bool:
    """Whether one entry point may write the memory by one name and use it by another."""
    if len(group) == 1 or group[0].type.storage not in (StorageClass.StorageBuffer, StorageClass.Workgroup):
        return False
    for entry in program.entry_points:
        used = [each for each in used_variables(reachable_functions([entry.function])) if each in group]
        if len(used) > 1 and entry.model != ExecutionModel.Vertex and not all(map(is_declared_read, used)):
            return True
    return False

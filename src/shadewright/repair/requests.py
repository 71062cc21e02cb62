"""Changes to a valid module that only the user can call for."""
# interpreted

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from shadewright.base.diagnostics import UsageError
from shadewright.base.numerics import float_bits
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration
from shadewright.repair.edit import Edit, counted
from shadewright.spirv import forms, opcodes
from shadewright.spirv.instruction import Instruction, Type
from shadewright.spirv.names import Names
from shadewright.spirv.reader import read_module
from shadewright.spirv.specialize import Constants, specialization_constants, with_defaults

Slots = Mapping[tuple[int, int], int | tuple[int, int]]

_FROZEN = {
    op.SpecConstantTrue: op.ConstantTrue,
    op.SpecConstantFalse: op.ConstantFalse,
    op.SpecConstant: op.Constant,
    op.SpecConstantComposite: op.ConstantComposite,
    op.SpecConstantCompositeReplicateEXT: op.ConstantCompositeReplicateEXT,
}


def set_defaults(edit: Edit, values: Mapping[Any, object]) -> None:
    data = with_defaults(edit.module, values)
    if data != edit.module.data:
        edit.restart(read_module(data, edit.module.grammar))
        edit.changes.append(f"set the defaults {', '.join(f'{key} = {value}' for key, value in values.items())}")


def freeze(edit: Edit) -> None:
    """An operation whose result is undefined, or a struct or an array, stays an operation, on constants."""
    module, constants = edit.module, Constants(edit.module)
    named = specialization_constants(module)
    if not named:
        return
    for decoration in module.decorations:
        if decoration.kind == Decoration.SpecId:
            edit.remove(decoration.source)
    left: set[int] = set()
    for constant in module.instructions:
        if not opcodes.is_a(constant.opcode, opcodes.SPEC_CONSTANT):
            continue
        if constant.opcode in _FROZEN and (constant.type.form & forms.SCALAR or left.isdisjoint(constant.words(3))):
            edit.replace(constant, _FROZEN[constant.opcode], constant.words(1))
        elif not _fold(edit, constant, constants):
            left.add(constant.id)
    edit.changes.append(f"froze {counted(len(named), 'specialization constant')}")


def _fold(edit: Edit, constant: Instruction, constants: Constants) -> bool:
    value, type = constants.value(constant.id), constant.type
    parts = [each for each in (value if isinstance(value, list) else [value]) if each is not None and each == each]
    if len(parts) != type.count or not parts or type.encoding >= 0:
        return False
    if not isinstance(value, list):
        edit.replace(constant, *_scalar(type, constant.id, parts[0]))
        return True
    ids = [edit.new_id() for _ in parts]
    for id, part in zip(ids, parts, strict=True):
        edit.insert(constant.index, *_scalar(type.element, id, part))
    edit.replace(constant, op.ConstantComposite, [type.id, constant.id, *ids])
    return True


def _scalar(type: Type, id: int, value: float) -> tuple[int, list[int]]:
    if type.form == forms.BOOL:
        return op.ConstantTrue if value else op.ConstantFalse, [type.id, id]
    bits = float_bits(value, type.width) if type.form == forms.FLOAT else int(value)
    return op.Constant, [type.id, id, *[bits >> shift & 0xFFFFFFFF for shift in range(0, type.width, 32)]]


def remap(edit: Edit, slots: Slots) -> None:
    """All at once, so two resources can swap. A slot that is one number stays in its set."""
    module, names = edit.module, Names(edit.module)
    taken: dict[tuple[int, int], tuple[int, int]] = {}
    for variable in module.variables:
        group, binding = variable.decoration(Decoration.DescriptorSet), variable.decoration(Decoration.Binding)
        if binding is None:
            continue
        old = group.value if group else 0, binding.value
        slot = slots.get(old, old)
        new = (old[0], slot) if isinstance(slot, int) else (slot[0], slot[1])
        if taken.setdefault(new, old) != old:
            raise UsageError(f"the resources at {_slot(taken[new])} and {_slot(old)} would both be at {_slot(new)}")
        for decoration, before, after in zip((group, binding), old, new, strict=True):
            if before == after:
                continue
            if decoration is None or decoration.source.word(1) != variable.id or not 0 <= after < 1 << 32:
                reason = "it has no such decoration of its own" if 0 <= after < 1 << 32 else "that is out of range"
                raise UsageError(f"cannot move {names.of(variable.id)} to {_slot(new)}: {reason}")
            edit.set_word(decoration.source, decoration.position, after)
        if new != old:
            edit.changes.append(f"moved {names.of(variable.id)} from {_slot(old)} to {_slot(new)}")
    for old in sorted(slots.keys() - taken.values()):
        raise UsageError(f"the shader has no resource at {_slot(old)}")


def _slot(slot: tuple[int, int]) -> str:
    return f"set {slot[0]} binding {slot[1]}"

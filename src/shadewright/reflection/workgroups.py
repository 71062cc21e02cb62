"""Execution modes, the size of a workgroup, and the memory that invocations and stages share."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.base.numerics import round_up
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Decoration, ExecutionMode, StorageClass
from shadewright.interface.records import EntryPoint, Memory
from shadewright.reflection.outline import DETAILS, KIND, NEXT, VALUE, Outline, place_of
from shadewright.reflection.types import TypeReader

_MEMORY_KINDS: Final = {
    StorageClass.Workgroup: "workgroup",
    StorageClass.TaskPayloadWorkgroupEXT: "task_payload",
    StorageClass.RayPayloadKHR: "ray_payload",
    StorageClass.IncomingRayPayloadKHR: "incoming_ray_payload",
    StorageClass.CallableDataKHR: "callable_data",
    StorageClass.IncomingCallableDataKHR: "incoming_callable_data",
    StorageClass.HitAttributeKHR: "hit_attribute",
}


def size_constant(outline: Outline) -> i64:
    """The constant that is the WorkgroupSize built-in, which overrules every entry point's mode."""
    for constant in outline.constants:
        if outline.table[outline.decoration(constant, Decoration.BuiltIn) + VALUE] == BuiltIn.WorkgroupSize:
            return constant
    return 0


def read_modes(reader: TypeReader, entry: EntryPoint, function: i64) -> None:
    """A mode that is given several times, once for each float width, lists all its operands."""
    outline = reader.outline
    mode = outline.table[function + DETAILS]
    while mode:
        reader.count_listed(outline.size(mode), mode)
        kind, has_ids = outline.table[mode + KIND], outline.opcode(mode) == op.ExecutionModeId
        values: list[object] = []
        for position in range(3, int(outline.size(mode))):
            value = reader.values.of(outline.operand(mode, position)) if has_ids else outline.word(mode, position)
            values.append(value)
        entry.modes.setdefault(outline.grammar.name_of("ExecutionMode", kind), []).extend(values)
        if kind == ExecutionMode.LocalSize or kind == ExecutionMode.LocalSizeId:
            _set_size(outline, entry, values, mode, has_ids)
        mode = outline.table[mode + NEXT]


def apply_size_constant(reader: TypeReader, entry: EntryPoint, constant: i64) -> None:
    outline = reader.outline
    if outline.opcode(constant) in (op.ConstantComposite, op.SpecConstantComposite):
        parts = [reader.values.of(outline.operand(constant, position)) for position in range(3, 6)]
        _set_size(outline, entry, parts, constant, True)
    else:
        vector = reader.values.of(constant)
        _set_size(outline, entry, vector if isinstance(vector, list) else [], constant, False)


def _set_size(outline: Outline, entry: EntryPoint, values: list[object], source: i64, has_ids: bool) -> None:
    size = [value for value in values if isinstance(value, int)]
    if len(size) != 3:
        raise outline.error("the workgroup size is not three integer constants with defined values", source)
    ids: list[int | None] = []
    for position in range(3, 6):
        number = outline.decoration(outline.operand(source, position), Decoration.SpecId) if has_ids else i64(0)
        ids.append(int(outline.table[number + VALUE]) if number else None)
    entry.workgroup_size, entry.workgroup_size_ids, entry.workgroup_size_place = size, ids, place_of(source)


def is_memory(storage: i64) -> bool:
    return storage in _MEMORY_KINDS


def read_memory(reader: TypeReader, entry: EntryPoint, variables: list[int]) -> None:
    """Workgroup variables follow one another under the storage buffer rules; blocks all start at 0 instead."""
    outline = reader.outline
    end = largest_block = 0
    for variable in sorted(variables):
        held, storage = reader.held_type(variable), outline.word(variable, 3)
        if not held:
            continue
        type = reader.read(held, variable, False)
        entry.memory.append(Memory(reader.names.of(variable), _MEMORY_KINDS[storage], type, place_of(variable)))
        if storage != StorageClass.Workgroup:
            continue
        if outline.decoration(reader.without_arrays(held), Decoration.Block):
            largest_block = max(largest_block, type.size)
        else:
            end = round_up(end, type.alignment) + type.size
    entry.workgroup_memory = largest_block + end

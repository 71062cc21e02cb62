"""Puts a module's `Interface` together."""

from __future__ import annotations

from typing import Final, TypeVar, final

from mypy_extensions import i64, mypyc_attr

from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, StorageClass
from shadewright.grammar.specs import Grammar
from shadewright.interface import records
from shadewright.interface.records import Constant, EntryPoint, Interface, Resource, Use, Varying
from shadewright.reflection import workgroups
from shadewright.reflection.access import Accesses
from shadewright.reflection.names import SourceNames
from shadewright.reflection.outline import DETAILS, VALUE, Outline, place_of
from shadewright.reflection.resources import is_resource, read_resource
from shadewright.reflection.types import TypeReader
from shadewright.reflection.values import Values
from shadewright.reflection.varyings import read_varying
from shadewright.spirv import stages
from shadewright.spirv.module import Module
from shadewright.spirv.specialize import Constants

T = TypeVar("T")

_WORKGROUP_STAGES: Final = stages.COMPUTE | stages.KERNEL | stages.TASK | stages.MESH
_STAGE_NAMES: Final = {1 << bit: stages.stage_names(1 << bit)[0] for bit in range(stages.ALL.bit_length())}
# Sorts after every 32-bit number.
_ABSENT: Final = 1 << 32
_SHORT_LIST: Final = 24
# The column, otherwise unused in a variable's row, that has its position among the resources plus 1, or minus the row
# of the last entry point that listed it.
_SLOT: Final = DETAILS


def reflect_module(module: Module, constants: Constants | None = None) -> Interface:
    """Raises `ShaderError` for what cannot be decoded. `entry_points` is in the order of the module's own."""
    return _Reflector(Outline(module.data, module.grammar, module), module.text_names, constants).read()


def reflect_binary(data: bytes, grammar: Grammar) -> Interface:
    """The same with no constant overridden, for a module that has not been read; it seldom has to be."""
    return _Reflector(Outline(data, grammar, None), None, None).read()


@final
@mypyc_attr(acyclic=True)
class _Reflector:
    def __init__(self, outline: Outline, text_names: dict[int, str] | None, constants: Constants | None) -> None:
        self.outline = outline
        self.reader = TypeReader(outline, SourceNames(outline, text_names), Values(outline, constants))
        self.accesses = Accesses(outline)
        self.interface = Interface()
        self.resources: list[Resource] = []

    def read(self) -> Interface:
        interface = self.interface
        self._read_resources()
        for row in self.outline.entry_points:
            interface.entry_points.append(self._entry_point(row))
        if len(self.outline.constants):
            self._read_constants()
        interface.references = self.reader.references()
        return interface

    def _read_resources(self) -> None:
        outline, resources = self.outline, self.interface.resources
        keys: list[int] = []
        for variable in outline.variables:
            storage = outline.word(variable, 3)
            if is_resource(storage):
                resource = read_resource(self.reader, variable)
                self.resources.append(resource)
                outline.table[variable + _SLOT] = len(self.resources)
                if storage == StorageClass.PushConstant:
                    self.interface.push_constants.append(resource)
                else:
                    resources.append(resource)
                    keys.append(_binding_order(resource))
        _sort(resources, keys)
        for index in range(1, len(resources)):
            resource = resources[index]
            if keys[index - 1] == keys[index] and resource.binding is not None and resource.set is not None:
                resources[index - 1].aliased = resource.aliased = True

    def _entry_point(self, row: i64) -> EntryPoint:
        outline = self.outline
        first: i64 = 1 if outline.opcode(row) == op.EntryPoint else 2
        stage, function = stages.stage_of(outline.word(row, first)), outline.operand(row, first + 1)
        listed = outline.string_end(row, first + 2) // 4 - outline.start(row) + 1
        entry = EntryPoint(outline.string(row, first + 2), _STAGE_NAMES.get(stage, "unknown"), place_of(row))
        if not stage or listed > outline.size(row):
            outline.suspect()
        if outline.opcode(function) != op.Function:
            raise outline.error(f'the function of entry point "{entry.name}" is not in the module', row)
        workgroups.read_modes(self.reader, entry, function)
        size_constant = workgroups.size_constant(outline) if stage & _WORKGROUP_STAGES else i64(0)
        if size_constant:
            workgroups.apply_size_constant(self.reader, entry, size_constant)
        self.accesses.follow(row, function)
        self._read_uses(entry, stage & (_WORKGROUP_STAGES | stages.RAY) != 0)
        self._read_varyings(entry, row, listed, stage)
        return entry

    def _read_varyings(self, entry: EntryPoint, row: i64, first: i64, stage: int) -> None:
        outline = self.outline
        for position in range(first, outline.size(row)):
            variable = outline.operand(row, position)
            storage = outline.word(variable, 3) if _is_variable(outline.opcode(variable)) else i64(-1)
            if storage in (StorageClass.Input, StorageClass.Output) and outline.table[variable + _SLOT] != -row:
                outline.table[variable + _SLOT] = -row
                varying = read_varying(self.reader, variable, stage, self.accesses.is_used(variable))
                (entry.inputs if storage == StorageClass.Input else entry.outputs).append(varying)
        _sort_varyings(entry.inputs)
        _sort_varyings(entry.outputs)

    def _read_uses(self, entry: EntryPoint, shares_memory: bool) -> None:
        outline = self.outline
        memory: list[int] = []
        for row in self.accesses.reached:
            if not _is_variable(outline.opcode(row)):
                continue
            if outline.table[row + _SLOT] > 0:
                entry.uses.append(
                    _use(entry, self.resources[int(outline.table[row + _SLOT]) - 1], self.accesses.access(row))
                )
            elif shares_memory and workgroups.is_memory(outline.word(row, 3)):
                memory.append(row)
        if len(entry.uses) > 1:
            _sort(entry.uses, [_binding_order(use.resource) for use in entry.uses])
        if memory:
            workgroups.read_memory(self.reader, entry, memory)

    def _read_constants(self) -> None:
        outline, reader, constants = self.outline, self.reader, self.interface.constants
        keys: list[int] = []
        for row in outline.constants:
            decoration = outline.decoration(row, Decoration.SpecId)
            if decoration and op.SpecConstantTrue <= outline.opcode(row) <= op.SpecConstant:
                number, type = int(outline.table[decoration + VALUE]), reader.read(outline.operand(row, 1), row, False)
                constant = Constant(reader.names.of(row), number, type, reader.values.default(row), place_of(row))
                constant.value = reader.values.of(row)
                constants.append(constant)
                keys.append(number * _ABSENT + place_of(row))
        # They were found backwards, and are usually declared in order.
        constants.reverse()
        keys.reverse()
        _sort(constants, keys)


def _is_variable(opcode: i64) -> bool:
    return opcode == op.Variable or opcode == op.UntypedVariableKHR


def _use(entry: EntryPoint, resource: Resource, access: int) -> Use:
    resource.access |= access
    resource.used_by.append(entry.name)
    if access & records.COMPARE:
        resource.comparison = resource.kind != records.SAMPLED_IMAGE
        if resource.image is not None:
            resource.image.depth = True
    return Use(resource, access)


def _binding_order(resource: Resource) -> int:
    binding = _ABSENT if resource.binding is None else resource.binding
    return (_ABSENT if resource.set is None else resource.set) * 2 * _ABSENT + binding


def _sort_varyings(varyings: list[Varying]) -> None:
    """Built-ins come last, in the order of their declarations."""
    if len(varyings) > 1:
        _sort(varyings, [_location_order(varying) for varying in varyings])


def _location_order(varying: Varying) -> int:
    if varying.location is None:
        return 8 * _ABSENT + (varying.place if isinstance(varying.place, int) else 0)
    return 8 * varying.location + 4 * (varying.index & 1) + (varying.component & 3)


def _sort(items: list[T], keys: list[int]) -> None:
    """Sorts both by `keys`, stably. Most lists are so short that calling `list.sort` costs more than sorting them."""
    if len(items) > _SHORT_LIST:
        items[:] = [items[index] for _, index in sorted([(key, index) for index, key in enumerate(keys)])]
        keys.sort()
        return
    for end in range(1, len(items)):
        index = end
        while index and keys[index - 1] > keys[index]:
            keys[index - 1], keys[index] = keys[index], keys[index - 1]
            items[index - 1], items[index] = items[index], items[index - 1]
            index -= 1

"""Expansions for the places in memory that are not values in GLSL.

A block of built-ins, and a struct where GLSL allows none, becomes a variable for each member. A built-in takes the type
that GLSL gives it. What cannot be read or written whole (those, blocks, and arrays whose length GLSL decides) is taken
part by part.
"""

from __future__ import annotations

from typing import Final, final

from shadewright.back.glsl.name_tables import BUILT_INS, INPUT_VERTICES
from shadewright.back.glsl.syntax import Glsl
from shadewright.back.glsl.varyings import is_arrayed, is_between_stages, locations_in
from shadewright.back.text.expressions import Expression
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import NO_VALUES, EntryPoint, Function, Type, Value
from shadewright.ir.opcode_maps import OpcodeSet
from shadewright.ir.rewrite import current, instructions, root_of
from shadewright.ir.types import I32
from shadewright.passes.signedness import with_sign
from shadewright.spirv import forms

_CHAINS: Final = (op.AccessChain, op.InBoundsAccessChain)
ACCESSES: Final[OpcodeSet] = OpcodeSet([*_CHAINS, op.Load, op.Store])
_VARYING: Final = (StorageClass.Input, StorageClass.Output)
_MOST_PARTS: Final = 4096
_PATCH_VERTICES: Final = 32


@final
class Places:
    def __init__(self, glsl: Glsl) -> None:
        self.glsl = glsl
        self.program = glsl.program
        # By variable, those that stand for its members.
        self._parts: dict[Value, list[Value]] = {}
        self._arrayed: set[Value] = set()
        self._only_values: dict[Value, Value] = {}
        if glsl.entry.model == ExecutionModel.TessellationControl:
            for function in self.program.functions:
                self._only_values.update(_only_values(function))
        variables, self.program.variables = self.program.variables, []
        interface, glsl.entry.interface = set(glsl.entry.interface), []
        for variable in variables:
            if variable.type.storage not in _VARYING:
                self.program.variables.append(variable)
            else:
                self._add(variable, is_arrayed(glsl.entry.model, variable), variable in interface)

    def expand(self, builder: Builder, access: Value) -> Value | None:
        """An `Expansion` for the opcodes in `ACCESSES`."""
        if access.opcode == op.Load:
            return self._load(builder, access)
        return self._store(builder, access) if access.opcode == op.Store else self._chain(builder, access)

    def _add(self, variable: Value, arrayed: bool, is_listed: bool) -> None:
        glsl, type = self.glsl, variable.type.element
        content, built_in = type.element if arrayed else type, variable.decoration(Decoration.BuiltIn)
        if arrayed:
            self._arrayed.add(variable)
        if content.form == forms.STRUCT and self._must_split(variable, content):
            self._split(variable, content, arrayed, is_listed)
            return
        self.program.variables.append(variable)
        if (
            built_in is not None
            and built_in.value == BuiltIn.FragDepth
            and glsl.entry.mode(ExecutionMode.EarlyFragmentTests)
        ):
            # The depth has been tested already, and ES refuses the write.
            variable.type, variable.name = self.program.types.pointer(StorageClass.Private, type), "ignored_depth"
        elif built_in is not None:
            glsl.built_ins[variable] = built_in.value
            if built_in.value in BUILT_INS:
                variable.type = self._native(variable.type, BUILT_INS[built_in.value][1])
        else:
            if is_listed:
                glsl.entry.interface.append(variable)
            if content.innermost().decoration(Decoration.Block) is not None:
                glsl.blocks.add(variable)

    def _must_split(self, variable: Value, struct: Type) -> bool:
        glsl = self.glsl
        if not is_between_stages(glsl.entry.model, variable) or not glsl.dialect.has("varying_blocks"):
            return True
        if glsl.dialect.es and any(each.type.form & (forms.ARRAY | forms.STRUCT) for each in struct.members):
            return True
        if struct.decoration(Decoration.Block) is not None:
            return bool(struct.members) and struct.members[0].decoration(Decoration.BuiltIn) is not None
        return any(each.kind != Decoration.RelaxedPrecision for member in struct.members for each in member.decorations)

    def _split(self, variable: Value, struct: Type, arrayed: bool, is_listed: bool) -> None:
        program, given = self.program, variable.decoration(Decoration.Location)
        location = 0 if given is None else given.value
        shared = [each for each in variable.decorations if each.kind != Decoration.Location]
        parts = self._parts[variable] = []
        for member in struct.members:
            type = program.types.array_like(variable.type.element, member.type, 0) if arrayed else member.type
            part = program.global_value(
                op.Variable, program.types.pointer(variable.type.storage, type), NO_VALUES, variable.span
            )
            part.name, part.decorations = f"{variable.name}_{member.name}", member.decorations + shared
            own = member.decoration(Decoration.Location)
            if own is None and member.decoration(Decoration.BuiltIn) is None:
                program.decorate(part, Decoration.Location, location)
            if member.offset >= 0:
                program.decorate(part, Decoration.Offset, member.offset)
            location = (location if own is None else own.value) + locations_in(member.type)
            parts.append(part)
            self._add(part, arrayed, is_listed)

    def _native(self, type: Type, signed: bool) -> Type:
        if type.form == forms.TYPED_POINTER:
            return self.program.types.pointer(type.storage, self._native(type.element, signed))
        if type.form & forms.ARRAY:
            return self.program.types.array_like(type, self._native(type.element, signed), 0)
        return with_sign(self.program, type, signed)

    def _chain(self, builder: Builder, chain: Value) -> Value | None:
        operands = chain.operands
        for position in range(1, len(operands)):
            index = operands[position]
            if index.type.width != 32:
                is_known = index.opcode == op.Constant
                operands[position] = (
                    self.program.i32(index.bits) if is_known else builder.emit(op.SConvert, I32, [index])
                )
        base = operands[0]
        if base.type.storage not in _VARYING:
            return None
        if len(operands) > 1 and operands[1].opcode == op.Constant and base.type.storage == StorageClass.Input:
            if base in self._arrayed and operands[1].bits >= _input_vertices(self.glsl.entry):
                raise self.glsl.refusal(builder.span, f"input vertex {operands[1].bits} in this stage")
        if base.opcode in _CHAINS:
            operands = base.operands + operands[1:]
        while operands[0] in self._parts:
            position = 2 if operands[0] in self._arrayed else 1
            if len(operands) <= position:
                break
            operands[0] = self._parts[operands[0]][operands.pop(position).bits]
        chain.operands, root = operands, operands[0]
        if root in self.glsl.built_ins:
            chain.type = self._native(chain.type, root.type.element.innermost().signed)
        return root if len(operands) == 1 else None

    def _is_scattered(self, pointer: Value) -> bool:
        type = pointer.type.element
        if not type.form & (forms.STRUCT | forms.ARRAY):
            return False
        if pointer.type.storage == StorageClass.PhysicalStorageBuffer:
            return type.form == forms.STRUCT and pointer.opcode not in _CHAINS
        root = root_of(pointer)
        if root in self._parts or root in self.glsl.built_ins or pointer in self._arrayed:
            return True
        return root in self.glsl.blocks and type.innermost() is root.type.element.innermost()

    def _members(self, builder: Builder, pointer: Value) -> list[Value]:
        type = pointer.type.element
        count = len(type.members) if type.form == forms.STRUCT else type.count
        if type.form != forms.STRUCT and not 0 < count <= _MOST_PARTS:
            raise self.glsl.refusal(builder.span, "way to copy this array whole", "copy its elements in a loop")
        chains = [builder.access(pointer, [self.program.i32(index)]) for index in range(count)]
        return [self._chain(builder, chain) or chain for chain in chains]

    def _load(self, builder: Builder, load: Value) -> Value | None:
        pointer = load.operands[0]
        if pointer.type.form != forms.TYPED_POINTER or pointer.type.element.atomic:
            return None
        if pointer.type.element is load.type and not self._is_scattered(pointer):
            return None
        return self._loaded(builder, pointer, load.type)

    def _loaded(self, builder: Builder, pointer: Value, type: Type) -> Value:
        if not self._is_scattered(pointer):
            return builder.bitcast(builder.load(pointer), type)
        members = self._members(builder, pointer)
        parts = [self._loaded(builder, member, type.part(index)) for index, member in enumerate(members)]
        return builder.emit(op.CompositeConstruct, type, parts)

    def _store(self, builder: Builder, store: Value) -> Value | None:
        pointer, value = store.operands[0], store.operands[1]
        if pointer.type.storage != StorageClass.Output and not self._is_scattered(pointer):
            return None
        self._stored(builder, pointer, value)
        return value

    def _stored(self, builder: Builder, pointer: Value, value: Value) -> None:
        if self._is_scattered(pointer):
            for index, member in enumerate(self._members(builder, pointer)):
                self._stored(builder, member, builder.extract(value, index))
            return
        root = root_of(pointer)
        if self.glsl.entry.model == ExecutionModel.TessellationControl and root in self._arrayed:
            own = self._own_vertex(builder, pointer.operands[1])
            pointer = builder.emit(op.AccessChain, pointer.type, [root, own, *pointer.operands[2:]])
        builder.store(pointer, builder.bitcast(value, pointer.type.element))

    def _own_vertex(self, builder: Builder, index: Value) -> Value:
        """GLSL writes a control point only under the very name gl_InvocationID."""
        for _ in range(_MOST_PARTS):
            if index.opcode not in (op.Load, op.Bitcast, op.CopyObject):
                break
            index = current(self._only_values.get(index.operands[0], index.operands[0]))
        if self.glsl.built_ins.get(index) != BuiltIn.InvocationId:
            raise self.glsl.refusal(builder.span, "way to write a control point other than the one at gl_InvocationID")
        own = self.program.global_value(op.Undef, I32, NO_VALUES)
        self.glsl.globals[own] = Expression("gl_InvocationID")
        return own


def _input_vertices(entry: EntryPoint) -> int:
    """The length that GLSL gives the arrays of inputs, whatever the module says."""
    if entry.model in (ExecutionModel.TessellationControl, ExecutionModel.TessellationEvaluation):
        return _PATCH_VERTICES
    return max([INPUT_VERTICES.get(mode.mode, 0) for mode in entry.modes] + [0]) or 3


def _only_values(function: Function) -> dict[Value, Value]:
    """For each variable that is only loaded, but for one store of the whole, what that stores."""
    users: dict[Value, list[Value]] = {each: [] for each in function.variables if not each.operands}
    for value in instructions(function.body):
        for operand in value.operands:
            if operand in users and value.opcode != op.Load:
                users[operand].append(value)
    return {each: uses[0].operands[1] for each, uses in users.items() if len(uses) == 1 and uses[0].opcode == op.Store}

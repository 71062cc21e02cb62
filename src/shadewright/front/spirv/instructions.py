"""Lifts the instructions within blocks.

A phi becomes a variable, stored on each edge and loaded at each use; promotion to SSA can turn it back. A value that is
used where it dominates but is out of lexical scope also goes through a variable, or is computed again if it is a
pointer or a handle.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from shadewright.base.source import MAX_FILES, Source, make_span
from shadewright.base.target import SPIRV_1_4
from shadewright.front.spirv.declarations import Declarations
from shadewright.grammar import op, specs
from shadewright.grammar.enums import StorageClass
from shadewright.grammar.extended import Debug
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import MAX_DEPTH, Region, Type, Value
from shadewright.ir.types import VOID
from shadewright.spirv import forms, opcodes
from shadewright.spirv.instruction import NO_TYPE, Instruction
from shadewright.spirv.module import Block
from shadewright.spirv.operands import id_positions

_NO_PHIS: Final[list[Instruction]] = []
_NOT_STORABLE: Final = forms.POINTER | forms.IMAGE | forms.SAMPLER | forms.SAMPLED_IMAGE | forms.ACCELERATION_STRUCTURE


@final
class Instructions:
    """For one function. A value's `mark` is the number of its region, which `is_open` tells the state of."""

    def __init__(self, declarations: Declarations, builder: Builder, files: dict[Value, int]) -> None:
        self.declarations = declarations
        self.module = declarations.module
        self.program = declarations.program
        self.values = declarations.values
        self.builder = builder
        self.region: i64 = 0
        self.is_open = vec[bool]([True])
        self._files = files
        self._line = 0
        self._phis: dict[int, Value] = {}
        # For each phi, its value by parent.
        self._incoming: dict[int, dict[int, int]] = {}
        self._spills: dict[Value, Value] = {}
        self._scopes: dict[tuple[int, int], Value] = {}

    def use(self, id: i64) -> Value:
        definition = self.module.definition(id)
        value = self.values[definition.index]
        if value is not None:
            return value if value.is_global or self.is_open[value.mark] else self._escape(value, 0)
        if definition.opcode == op.Phi:
            return self._load_phi(definition)
        if definition.function and definition.opcode != op.Function:
            # Only code that cannot be reached uses what was never lifted.
            return self.program.undefined(self.declarations.type(definition.type))
        return self.declarations.value(id)

    def _escape(self, value: Value, depth: int) -> Value:
        if value.is_global or self.is_open[value.mark]:
            return value
        if value.type.form & _NOT_STORABLE and depth < MAX_DEPTH and _can_repeat(value):
            copy = self.builder.emit(
                value.opcode, value.type, [self._escape(each, depth + 1) for each in value.operands]
            )
            copy.decorations, copy.mark = value.decorations, self.region
            return copy
        if value not in self._spills:
            self._spills[value] = self._variable(value.type, value.name)
        load = self.builder.relayout(self.builder.load(self._spills[value]), value.type)
        load.decorations, load.mark = value.decorations, self.region
        return load

    def _variable(self, type: Type, name: str) -> Value:
        """From SPIR-V 1.5, Vulkan lets a value have a layout but not a function's variable."""
        is_strict = self.module.version > SPIRV_1_4
        return self.builder.variable(self.program.types.without_layout(type) if is_strict else type, name)

    def _store(self, variable: Value, value: Value) -> None:
        builder, type = self.builder, variable.type.element
        # Storing an undefined value tells the optimiser that the old one is not needed on this path.
        builder.store(
            variable, self.program.undefined(type) if value.opcode == op.Undef else builder.relayout(value, type)
        )

    def insert_spills(self, region: Region) -> None:
        if not self._spills:
            return
        code, region.code = region.code, []
        for value in code:
            region.code.append(value)
            if value in self._spills:
                self.builder.code, self.builder.span, self.builder.scope = region.code, value.span, value.scope
                self._store(self._spills[value], value)
            for inner in value.regions:
                self.insert_spills(inner)

    # Phis.

    def _phi_variable(self, phi: Instruction) -> Value:
        variable = self._phis.get(phi.index)
        if variable is None:
            variable = self._phis[phi.index] = self._variable(self.declarations.type(phi.type), "")
            variable.name, variable.span = self.declarations.name(phi), ~phi.index
            self._incoming[phi.index] = {phi.word(at + 1): phi.word(at) for at in range(3, phi.size, 2)}
        return variable

    def _load_phi(self, phi: Instruction) -> Value:
        value = self.builder.relayout(self.builder.load(self._phi_variable(phi)), self.declarations.type(phi.type))
        value.decorations, value.mark = self.declarations.decorations(phi.decorations), self.region
        return value

    def phis_of(self, block: Block) -> list[Instruction]:
        phis = _NO_PHIS
        for index in range(block.label.index + 1, block.terminator.index):
            instruction = self.module.instructions[index]
            if instruction.opcode == op.Phi:
                phis = [] if phis is _NO_PHIS else phis
                phis.append(instruction)
            elif instruction.opcode not in (op.Line, op.NoLine, op.ExtInst):
                break
        return phis

    def pass_values(self, source: Block, targets: list[Block]) -> None:
        """Reads all the values before it stores any, since they may be phis of the same block."""
        stores = []
        for target in targets:
            for phi in self.phis_of(target):
                variable, id = self._phi_variable(phi), self._incoming[phi.index][source.label.id]
                if id != phi.id:
                    stores.append((variable, self.use(id)))
        for variable, value in stores:
            self._store(variable, value)

    def fix_phis(self, block: Block) -> None:
        """Reads them now, for when their variables are overwritten while they are still in use."""
        for phi in self.phis_of(block):
            self.define(phi, self._load_phi(phi))

    # The rest.

    def define(self, instruction: Instruction, value: Value) -> None:
        self.values[instruction.index] = value
        value.mark = self.region
        if instruction.decorations:
            value.decorations = self.declarations.decorations(instruction.decorations)
        value.name = self.declarations.name(instruction)

    def lift_block(self, block: Block) -> None:
        """Up to its terminator, which the builder's span is left at."""
        builder, self._line, self.builder.scope = self.builder, 0, None
        for index in range(block.label.index + 1, block.terminator.index):
            instruction = self.module.instructions[index]
            opcode = instruction.opcode
            builder.span = self._span(index)
            if opcode in (op.Line, op.NoLine):
                if self.declarations.debug:
                    self._set_line(instruction.word(1), instruction.word(2), instruction.word(3))
            elif opcode in (op.ExtInst, op.ExtInstWithForwardRefsKHR):
                self._extended(instruction)
            elif opcode in (op.Variable, op.UntypedVariableKHR):
                variable = Value(
                    opcode, self.declarations.type(instruction.type), self.operands(instruction, 4), builder.span
                )
                builder.function.variables.append(variable)
                self.define(instruction, variable)
            elif opcode not in (op.Phi, op.Nop, op.SelectionMerge, op.LoopMerge):
                self._plain(instruction)
        builder.span = self._span(block.terminator.index)

    def _span(self, index: i64) -> int:
        if self._line:
            return self._line
        return ~index

    def operands(self, instruction: Instruction, first: i64) -> list[Value]:
        size: i64 = instruction.size
        if size > specs.MASKED_WORDS:
            ids = set(id_positions(self.module, instruction))
            words = instruction.words()
            return [self.use(words[at]) if at in ids else self.program.literal(words[at]) for at in range(first, size)]
        # A list that is written out is allocated once, and one that grows twice.
        if size == first + 1:
            return [self._operand(instruction, first)]
        if size == first + 2:
            return [self._operand(instruction, first), self._operand(instruction, first + 1)]
        return [self._operand(instruction, position) for position in range(first, size)]

    def _operand(self, instruction: Instruction, position: i64) -> Value:
        word = instruction.word(position)
        return self.use(word) if instruction.id_mask >> position & 1 else self.program.literal(word)

    def _plain(self, instruction: Instruction) -> None:
        opcode, declarations = instruction.opcode, self.declarations
        if not instruction.id:
            self.builder.emit(opcode, VOID, self.operands(instruction, 1))
            return
        if instruction.type is NO_TYPE:
            raise declarations.refusal(instruction, self.module.opcode_name(instruction))
        type = declarations.type(instruction.type)
        if opcode == op.Undef:
            self.values[instruction.index] = self.program.undefined(type)
            return
        operands = self.operands(instruction, 4 if opcode == op.FunctionCall else 3)
        if type.storage == StorageClass.Uniform and operands and operands[0].type.storage == StorageClass.StorageBuffer:
            type = self.program.types.pointer(StorageClass.StorageBuffer, type.element, type.stride)
        # Types that SPIR-V declared twice are one here.
        is_plain_copy = opcode == op.CopyLogical and operands[0].type is type
        value = self.builder.emit(op.CopyObject if is_plain_copy else opcode, type, operands)
        if opcode == op.FunctionCall:
            value.callee = declarations.functions[instruction.word(3)]
        self.define(instruction, value)

    def _extended(self, instruction: Instruction) -> None:
        module, declarations, number = self.module, self.declarations, instruction.word(4)
        if instruction.word(3) in module.debug_sets:
            if declarations.is_dropped(instruction):
                return
            if number in (Debug.Line, Debug.NoLine):
                line, column = module.integer(instruction.word(6)), module.integer(instruction.word(8))
                self._set_line(instruction.word(5), line or 0, column or 0)
                return
            if number in (Debug.Scope, Debug.NoScope):
                self.builder.scope = self._scope(instruction) if number == Debug.Scope else None
                return
        type = declarations.type(instruction.type)
        if declarations.value(instruction.word(3)).name == "GLSL.std.450":
            self.define(instruction, self.builder.glsl(number, type, self.operands(instruction, 5)))
        else:
            self.define(instruction, self.builder.emit(op.ExtInst, type, self.operands(instruction, 3)))

    def _scope(self, instruction: Instruction) -> Value:
        """Equal scopes are one value, so that blocks which are joined do not repeat it."""
        key = instruction.word(5), instruction.word(6)
        if key not in self._scopes:
            self._scopes[key] = self.program.global_value(
                ops.SCOPE, VOID, [self.use(id) for id in instruction.words(5)]
            )
        return self._scopes[key]

    def _set_line(self, file_id: int, line: int, column: int) -> None:
        self._line = 0
        if not file_id or not line:
            return
        file = self.declarations.value(file_id)
        if file not in self._files and len(self._files) < MAX_FILES:
            name = file.name if file.opcode == op.String else file.operands[2].name
            self._files[file] = self.program.sources.add(Source(name, ""))
            self.program.line_files.append(file)
        if file in self._files:
            self._line = make_span(self._files[file], line, column, 0)


def _can_repeat(value: Value) -> bool:
    if value.opcode == op.Load:
        return value.operands[0].type.storage == StorageClass.UniformConstant
    return opcodes.is_a(value.opcode, opcodes.ACCESS_CHAIN) or value.opcode in (
        op.CopyObject, op.SampledImage, op.Image, op.ImageTexelPointer, op.ConvertUToAccelerationStructureKHR,
    )  # fmt: skip

"""NonSemantic.Shader.DebugInfo and OpenCL.DebugInfo.100."""

from __future__ import annotations

from typing import Final, final

from shadewright.grammar import op
from shadewright.grammar.extended import Debug
from shadewright.spirv import forms
from shadewright.spirv.instruction import Instruction
from shadewright.validate.context import Context
from shadewright.validate.extended.debug_kinds import core_kinds, debug_kind
from shadewright.validate.extended.debug_operands import OPENCL_OPERANDS, REPEATING, SHADER_OPERANDS, describe_kinds
from shadewright.validate.extended.debug_positions import Sources
from shadewright.validate.extended.faults import wrong_debug_operand, wrong_result
from shadewright.validate.extended.imports import (
    FIRST_OPERAND,
    GRAPH_DEBUG_SET,
    NUMBER,
    OPENCL_DEBUG_SET,
    SET,
    SHADER_DEBUG_SET,
    version_of,
)

_SECOND: Final = FIRST_OPERAND + 1
_ENUM_SIZE: Final = FIRST_OPERAND + 6
_VECTOR_ID_VERSION: Final = 101
_SIGNED_ENCODING: Final = 4
_UNSIGNED_ENCODING: Final = 6
_UNION_TAG: Final = 2


def check_debug_info(context: Context) -> None:
    for id, extended in context.module.extended_sets.items():
        if extended.name == OPENCL_DEBUG_SET or extended.name.startswith(SHADER_DEBUG_SET):
            _DebugSet(context, id, extended.name != OPENCL_DEBUG_SET).check()
        elif extended.name == GRAPH_DEBUG_SET:
            from shadewright.validate.extended.graph_debug import check_graph_debug_info

            check_graph_debug_info(context, id)


@final
class _DebugSet:
    """One import. `shader` says which of the two sets it is."""

    def __init__(self, context: Context, id: int, shader: bool) -> None:
        self.context = context
        self.module = context.module
        self.id = id
        self.shader = shader
        self.operands = SHADER_OPERANDS if shader else OPENCL_OPERANDS
        self.sources = Sources(context, shader)

    def check(self) -> None:
        for instruction in self.module.instructions:
            if instruction.opcode not in (op.ExtInst, op.ExtInstWithForwardRefsKHR):
                continue
            if instruction.word(SET) != self.id or instruction.broken:
                continue
            number = instruction.word(NUMBER)
            if instruction.type.form != forms.VOID:
                wrong_result(self.context, instruction, "void")
            elif self._operands_fit(instruction, number):
                if number not in (Debug.Line, Debug.Scope, Debug.Declare, Debug.LocalVariable):
                    self._check_values(instruction, number)
                self.sources.check_position(instruction, number)

    def _kinds(self, value: Instruction) -> int:
        if value.opcode in (op.ExtInst, op.ExtInstWithForwardRefsKHR) and value.type.form == forms.VOID:
            extended = self.module.extended_sets
            if value.word(SET) == self.id or extended.get(value.word(SET)) is extended[self.id]:
                return debug_kind(value.word(NUMBER))
        return core_kinds(value)

    def _operands_fit(self, instruction: Instruction, number: int) -> bool:
        operands = self.operands.get(number)
        if operands is None:
            return True
        index = 0
        for position in range(FIRST_OPERAND, instruction.size):
            if index == len(operands):
                if number not in REPEATING:
                    break
                index -= REPEATING[number]
            wanted = operands[index]
            index += 1
            if wanted and not self._kinds(self.module.operand(instruction, position)) & wanted:
                self._wrong(instruction, position, describe_kinds(wanted, self.module.extended_sets[self.id]))
                return False
        return True

    def _wrong(self, instruction: Instruction, position: int, wanted: str) -> None:
        wrong_debug_operand(self.context, instruction, position, wanted)

    def _check_values(self, instruction: Instruction, number: int) -> None:
        if number in (Debug.TypeVector, Debug.TypeMatrix):
            count = self.sources.number(instruction, _SECOND)
            if not 1 <= count <= 4:
                message = f"a {self.context.opcode(instruction)} has 1 to 4 elements, but this one has {count}"
                self.context.error(instruction, "debug-operand", message, 0, _SECOND)
        elif number == Debug.TypeArray:
            self._check_counts(instruction, _SECOND, not self.shader)
        elif number == Debug.Value:
            self._check_counts(instruction, FIRST_OPERAND + 3, False)
        elif number == Debug.TypeEnum:
            size = self.module.operand(instruction, _ENUM_SIZE)
            if size.type.form != forms.INT or not size.word(3):
                self._wrong(instruction, _ENUM_SIZE, "a positive integer")
        elif number == Debug.TypeInheritance:
            for position in range(FIRST_OPERAND, _SECOND if self.shader else _SECOND + 1):
                if self.sources.number(self.module.operand(instruction, position), _SECOND) >= _UNION_TAG:
                    self._wrong(instruction, position, "a class or a struct")
        elif number == Debug.FunctionDefinition:
            if self.module.functions[instruction.function].declaration.id != instruction.word(_SECOND):
                self._wrong(instruction, _SECOND, "the function that it stands in")
        elif number in (Debug.TypeVectorIdEXT, Debug.TypeCooperativeMatrixKHR):
            if version_of(self.module.definition(self.id), SHADER_DEBUG_SET) < _VECTOR_ID_VERSION:
                message = f"{self.context.opcode(instruction)} needs {SHADER_DEBUG_SET}{_VECTOR_ID_VERSION} or later"
                self.context.error(instruction, "extended-set", message)

    def _check_counts(self, instruction: Instruction, first: int, positive: bool) -> None:
        """Array sizes and indexes are integer constants, or else variables that hold integers."""
        sizes = instruction.word(NUMBER) == Debug.TypeArray
        for position in range(first, instruction.size):
            value = self.module.operand(instruction, position)
            if value.type.form == forms.VOID:
                if not self._is_integer(self.module.operand(value, _SECOND), sizes):
                    self._wrong(
                        instruction, position, "a 32-bit or 64-bit unsigned variable" if sizes else "an integer"
                    )
            elif value.type.form != forms.INT or (sizes and value.type.width not in (32, 64)):
                self._wrong(instruction, position, "a 32-bit or 64-bit integer" if sizes else "an integer")
            elif positive and self.module.integer(value.id) == 0:
                self._wrong(instruction, position, "a positive integer")

    def _is_integer(self, type: Instruction, size: bool) -> bool:
        if self._kinds(type) != debug_kind(Debug.TypeBasic):
            return False
        encoding = self.sources.number(type, FIRST_OPERAND + 2)
        if not size:
            return encoding in (_SIGNED_ENCODING, _UNSIGNED_ENCODING)
        return encoding == _UNSIGNED_ENCODING and self.module.integer(type.word(_SECOND)) in (32, 64)

"""NonSemantic.Graph.DebugInfo, which names ARM's graphs and the operations and tensors in them."""
# interpreted

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.spirv import forms
from shadewright.spirv.instruction import Instruction
from shadewright.validate.context import Context
from shadewright.validate.extended.debug_kinds import UINT, core_kinds
from shadewright.validate.extended.faults import wrong_debug_operand, wrong_operand, wrong_result
from shadewright.validate.extended.imports import FIRST_OPERAND, NUMBER, SET

_GRAPH: Final = 1
_OPERATION: Final = 2
_TENSOR: Final = 3

_SUBJECT: Final = FIRST_OPERAND
_NAME: Final = FIRST_OPERAND + 1
_REST: Final = FIRST_OPERAND + 2


def check_graph_debug_info(context: Context, id: int) -> None:
    if not context.has_extension("SPV_ARM_graph"):
        message = "NonSemantic.Graph.DebugInfo needs the extension SPV_ARM_graph"
        context.error(context.module.definition(id), "extended-set", message)
    graph = 0
    graphs: dict[int, int] = {}
    for instruction in context.module.instructions:
        if instruction.opcode in (op.GraphARM, op.GraphEndARM):
            graph = instruction.id
        graphs[instruction.id] = graph
        if instruction.opcode == op.ExtInst and instruction.word(SET) == id and not instruction.broken:
            _check_instruction(context, instruction, graphs)


def _check_instruction(context: Context, instruction: Instruction, graphs: dict[int, int]) -> None:
    number, subject = instruction.word(NUMBER), context.module.operand(instruction, _SUBJECT)
    if instruction.type.form != forms.VOID:
        wrong_result(context, instruction, "void")
    if _GRAPH <= number <= _TENSOR and context.module.operand(instruction, _NAME).opcode != op.String:
        wrong_debug_operand(context, instruction, _NAME, "an OpString")
    if number == _GRAPH and subject.opcode != op.GraphARM:
        wrong_debug_operand(context, instruction, _SUBJECT, "a graph")
    elif number == _OPERATION:
        _check_operation(context, instruction, subject, graphs)
    elif number == _TENSOR:
        _check_tensor(context, instruction, subject)


def _check_operation(context: Context, instruction: Instruction, graph: Instruction, graphs: dict[int, int]) -> None:
    if graph.opcode != op.ExtInst or graph.word(SET) != instruction.word(SET) or graph.word(NUMBER) != _GRAPH:
        wrong_debug_operand(context, instruction, _SUBJECT, "a DebugGraph")
        return
    if instruction.size == _REST:
        context.error(instruction, "debug-operand", "a DebugOperation must name at least one instruction")
    for position in range(_REST, instruction.size):
        if graphs.get(instruction.word(position)) != graph.word(_SUBJECT):
            wrong_debug_operand(context, instruction, position, f"in the graph {context.name(graph.word(_SUBJECT))}")


def _check_tensor(context: Context, instruction: Instruction, tensor: Instruction) -> None:
    type = tensor.type
    if instruction.size == _REST:
        if type.form != forms.TENSOR:
            wrong_operand(context, instruction, _SUBJECT, "be a tensor, unless an index picks one from it")
        return
    parts = type.members if type.form == forms.STRUCT else [type.element]
    if not type.form & (forms.ARRAY | forms.STRUCT) or any(part.form != forms.TENSOR for part in parts):
        wrong_operand(context, instruction, _SUBJECT, "be an array or a struct of tensors, since it has an index")
    elif not core_kinds(context.module.operand(instruction, _REST)) & UINT:
        wrong_debug_operand(context, instruction, _REST, "a 32-bit unsigned OpConstant")

"""Which line instruction is in force where."""

from __future__ import annotations

from shadewright.grammar import op
from shadewright.grammar.extended import Debug
from shadewright.spirv import opcodes
from shadewright.spirv.instruction import MISSING, Instruction
from shadewright.spirv.module import Module


def line_marker(module: Module, instruction: Instruction, debug_sets: set[int]) -> Instruction:
    """The DebugLine that applies to it, else the OpLine, else MISSING. Both end with their block."""
    line: Instruction | None = None
    has_debug_line = bool(debug_sets)
    index = instruction.index
    while index >= 0 and (has_debug_line or line is None):
        each = module.instructions[index]
        if each is not instruction and (each.opcode == op.FunctionEnd or opcodes.is_a(each.opcode, opcodes.TERMINATOR)):
            break
        if line is None and each.opcode in (op.Line, op.NoLine):
            line = each
        elif has_debug_line and opcodes.is_a(each.opcode, opcodes.EXTENDED) and each.word(3) in debug_sets:
            if each.word(4) == Debug.Line:
                return each
            has_debug_line = each.word(4) != Debug.NoLine
        index -= 1
    return line if line is not None and line.opcode == op.Line else MISSING

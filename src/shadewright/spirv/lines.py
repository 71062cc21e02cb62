"""Which line instruction is in force where."""

from __future__ import annotations

from shadewright.grammar import op
from shadewright.grammar.extended import Debug
from shadewright.spirv import opcodes
from shadewright.spirv.instruction import MISSING, Instruction
from shadewright.spirv.module import Module


def has_debug_information(module: Module) -> bool:
    return bool(module.debug_sets) or any(each.opcode == op.Line for each in module.instructions)


def line_marker(module: Module, instruction: Instruction) -> Instruction:
    """The DebugLine that applies to it, else the OpLine, else MISSING. Both end with their block."""
    line: Instruction | None = None
    has_debug_line = bool(module.debug_sets)
    index = instruction.index
    while index >= 0 and (has_debug_line or line is None):
        each = module.instructions[index]
        if each is not instruction and (each.opcode == op.FunctionEnd or opcodes.is_a(each.opcode, opcodes.TERMINATOR)):
            break
        if line is None and each.opcode in (op.Line, op.NoLine):
            line = each
        elif has_debug_line and opcodes.is_a(each.opcode, opcodes.EXTENDED) and each.word(3) in module.debug_sets:
            if each.word(4) == Debug.Line:
                return each
            has_debug_line = each.word(4) != Debug.NoLine
        index -= 1
    return line if line is not None and line.opcode == op.Line else MISSING

"""Reports for the rules that a signature cannot state."""

from __future__ import annotations

from shadewright.spirv.instruction import Instruction
from shadewright.validate.context import Context


def wrong_result(context: Context, instruction: Instruction, wanted: str) -> None:
    actual = context.describe(instruction.type)
    message = f"the result type of {context.opcode(instruction)} must be {wanted}, but it is {actual}"
    context.error(instruction, "result-type", message, 0, 1)


def wrong_operand(context: Context, instruction: Instruction, position: int, duty: str) -> None:
    value = context.module.operand(instruction, position)
    actual = f"{context.name(value.id)} is {context.describe(value.type)}"
    message = f"{context.operand_name(instruction, position)} must {duty}, but {actual}"
    context.error(instruction, "operand-type", message, 0, position)


def wrong_debug_operand(context: Context, instruction: Instruction, position: int, wanted: str) -> None:
    value = context.module.operand(instruction, position)
    if value.broken:
        return
    number = context.module.integer(value.id)
    actual = context.opcode(value) if number is None else f"the {context.describe(value.type)} {number}"
    message = (
        f"{context.operand_name(instruction, position)} must be {wanted}, but {context.name(value.id)} is {actual}"
    )
    context.error(instruction, "debug-operand", message, 0, position)

"""Calls the rules of the commonest opcodes directly. Compiled, a call through a row costs as much as such a rule."""

from __future__ import annotations

from shadewright.grammar import op
from shadewright.spirv.instruction import Instruction
from shadewright.validate.context import Context
from shadewright.validate.memory.accesses import check_load, check_store
from shadewright.validate.memory.chains import check_typed_chain
from shadewright.validate.memory.variables import check_variable
from shadewright.validate.values.composites import check_extract
from shadewright.validate.values.constants import check_number
from shadewright.validate.values.types import check_pointer_type


def check_directly(context: Context, instruction: Instruction) -> bool:
    """False if it is left to the rows. A test holds that each of these opcodes has no row but the one called here."""
    opcode = instruction.opcode
    if opcode == op.Load:
        check_load(context, instruction)
    elif opcode == op.CompositeExtract:
        check_extract(context, instruction)
    elif opcode == op.Variable:
        check_variable(context, instruction)
    elif opcode == op.AccessChain:
        check_typed_chain(context, instruction)
    elif opcode == op.Store:
        check_store(context, instruction)
    elif opcode == op.TypePointer:
        check_pointer_type(context, instruction)
    elif opcode == op.Constant:
        check_number(context, instruction)
    else:
        return False
    return True

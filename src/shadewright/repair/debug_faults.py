"""Mends debug information. What is unknown becomes unknown, and what cannot do without it goes."""
# interpreted

from __future__ import annotations

from shadewright.grammar import op
from shadewright.grammar.extended import Debug
from shadewright.repair.edit import Edit, counted
from shadewright.repair.goal import Goal
from shadewright.spirv import opcodes
from shadewright.spirv.instruction import MISSING, Instruction
from shadewright.spirv.module import Module
from shadewright.spirv.operands import id_positions, operands_of
from shadewright.spirv.source import PREAMBLE
from shadewright.validate.extended.debug_kinds import STRING
from shadewright.validate.extended.debug_operands import NONE, OPENCL_OPERANDS, SHADER_OPERANDS
from shadewright.validate.extended.imports import FIRST_OPERAND, NUMBER, SET

_NAMING = (op.Name, op.MemberName, op.Line)
_TEXT = FIRST_OPERAND + 1
_FIRST_MEMBER = FIRST_OPERAND + 9
_LINE_COLUMNS = (FIRST_OPERAND + 3, FIRST_OPERAND + 4)


def debug_number(module: Module, instruction: Instruction) -> int:
    """One of `Debug`, or -1."""
    is_debug = opcodes.is_a(instruction.opcode, opcodes.EXTENDED) and instruction.word(SET) in module.debug_sets
    return instruction.word(NUMBER) if is_debug else -1


def mend_operands(edit: Edit, goal: Goal) -> None:
    module = edit.module
    wrong = {(error.instruction, error.word) for error in goal.errors_of(["debug-operand"])}
    described = [each for each in module.instructions if each.opcode in _NAMING or debug_number(module, each) >= 0]
    positions = {each: id_positions(module, each) for each in described}
    gone: set[Instruction] = set()

    def faults(instruction: Instruction) -> list[int]:
        named = [(at, module.operand(instruction, at)) for at in positions[instruction]]
        return [at for at, used in named if used is MISSING or used in gone or (instruction.index, at) in wrong]

    # Most references go backwards, so a second round seldom finds anything.
    count = -1
    while count < len(gone):
        count = len(gone)
        gone.update(each for each in described if not all(_can_stand_in(module, each, at) for at in faults(each)))
    mended = 0
    for instruction in described:
        if instruction not in gone and (faulty := faults(instruction)):
            words = [
                _stand_in(edit, instruction, at) if at in faulty else [instruction.word(at)]
                for at in range(1, instruction.size)
            ]
            edit.replace(instruction, instruction.opcode, [word for some in words for word in some])
            mended += len(faulty)
    if mended:
        edit.changes.append(f"marked {counted(mended, 'faulty operand')} of the debug information as unknown")
    if gone:
        edit.remove_with_names(list(gone))
        edit.changes.append(f"removed {counted(len(gone), 'debug instruction')} that described nothing")


def _wanted(module: Module, instruction: Instruction, position: int) -> int:
    is_shader_set = instruction.word(SET) in module.non_semantic_sets
    wanted = (SHADER_OPERANDS if is_shader_set else OPENCL_OPERANDS).get(debug_number(module, instruction))
    return wanted[min(position - FIRST_OPERAND, len(wanted) - 1)] if wanted and position >= FIRST_OPERAND else 0


def _is_member(module: Module, instruction: Instruction, position: int) -> bool:
    return debug_number(module, instruction) == Debug.TypeComposite and position >= _FIRST_MEMBER


def _can_stand_in(module: Module, instruction: Instruction, position: int) -> bool:
    """Of the numbers, only lines and columns have a value that says nothing."""
    if debug_number(module, module.operand(instruction, position)) == Debug.InfoNone:
        return _is_member(module, instruction, position)
    if _is_member(module, instruction, position) or _wanted(module, instruction, position) & (NONE | STRING):
        return True
    is_declaration = debug_number(module, instruction) not in (-1, Debug.Line)
    return is_declaration and _operand_name(module, instruction, position) in ("Line", "Column")


def _stand_in(edit: Edit, instruction: Instruction, position: int) -> list[int]:
    wanted = _wanted(edit.module, instruction, position)
    if _is_member(edit.module, instruction, position):
        return []
    if wanted & NONE:
        return [nothing(edit, instruction)]
    return [edit.string("") if wanted & STRING else edit.uint(0)]


def nothing(edit: Edit, user: Instruction) -> int:
    return edit.declare(op.ExtInst, edit.declare(op.TypeVoid, 0, []), [user.word(SET), Debug.InfoNone])


def _operand_name(module: Module, instruction: Instruction, position: int) -> str:
    return next((each.name for each in operands_of(module, instruction) if each.position == position), "")


def remove_preambles(edit: Edit, _goal: Goal) -> None:
    """glslang put lines in front of the text for SPIR-V 1.0, and did not count them."""
    module = edit.module
    for source in module.instructions:
        string = module.operand(source, _TEXT)
        if debug_number(module, source) == Debug.Source and string.opcode == op.String:
            text = string.string_bytes(2)
            if preamble := PREAMBLE.match(text.decode("latin-1")):
                rest = text[preamble.end() :]
                edit.replace(string, op.String, [string.id, *memoryview(rest + bytes(4 - len(rest) % 4)).cast("I")])
                file = module.operand(source, FIRST_OPERAND).string(2)
                edit.changes.append(f"removed the lines that the compiler put in front of the text of {file}")


def forget_positions(edit: Edit, goal: Goal) -> None:
    """Line 0 and column 0 are unknown ones."""
    module, lines, columns = edit.module, 0, 0
    for error in goal.errors_of(["debug-position"]):
        instruction = module.instructions[error.instruction or 0]
        number = debug_number(module, instruction)
        is_column = _operand_name(module, instruction, error.word).startswith("Column")
        columns, lines = columns + is_column, lines + (not is_column)
        if number == Debug.Line and not is_column:
            edit.replace(instruction, op.ExtInst, [*instruction.words(1)[: NUMBER - 1], Debug.NoLine])
            continue
        zero = edit.uint(0) if instruction.word(SET) in module.non_semantic_sets else 0
        for position in _LINE_COLUMNS if number == Debug.Line else range(error.word, error.word + 2 - is_column):
            edit.set_word(instruction, position, zero)
    for count, noun in (lines, "line"), (columns, "column"):
        if count:
            edit.changes.append(f"marked {counted(count, f'debug {noun}')} outside the source text as unknown")

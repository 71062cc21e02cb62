"""Removes what has no effect on what a shader computes."""
# interpreted

from __future__ import annotations

from shadewright.grammar import op
from shadewright.grammar.enums import Decoration
from shadewright.grammar.extended import Debug
from shadewright.repair.debug_faults import debug_number
from shadewright.repair.declarations import redeclare
from shadewright.repair.edit import Edit, counted
from shadewright.repair.goal import Goal
from shadewright.repair.steps import FORWARD_REFERENCES, NON_SEMANTIC, refused_reflection
from shadewright.spirv import opcodes
from shadewright.spirv.instruction import Instruction
from shadewright.spirv.module import Module
from shadewright.spirv.writer import MAX_INSTRUCTION_WORDS
from shadewright.validate.extended.imports import FIRST_OPERAND, SET

_NON_SEMANTIC = [NON_SEMANTIC, FORWARD_REFERENCES]
_CORE_DEBUG = (
    op.Source, op.SourceContinued, op.SourceExtension, op.Name, op.MemberName, op.Line, op.NoLine, op.ModuleProcessed,
)  # fmt: skip
_REFLECTION = {
    "SPV_GOOGLE_hlsl_functionality1": (Decoration.UserSemantic, Decoration.CounterBuffer),
    "SPV_GOOGLE_user_type": (Decoration.UserTypeGOOGLE,),
}
# Words of DebugCompilationUnit and DebugLine.
_LANGUAGE = _COLUMN = FIRST_OPERAND + 3


def strip(edit: Edit, _goal: Goal) -> None:
    module = edit.module
    found = [each for each in module.instructions if each.opcode in _CORE_DEBUG] + _members(module, module.debug_sets)
    if found:
        edit.remove_with_names(found)
        edit.changes.append(
            f"removed the debug information and names, {counted(len(found) + edit.sweep(), 'instruction')}"
        )
        if module.debug_sets:
            redeclare(edit, [], _NON_SEMANTIC)


def remove_non_semantic(edit: Edit, _goal: Goal) -> None:
    """Lines and source text are kept in their core form, which every device takes."""
    module = edit.module
    found = _members(module, module.non_semantic_sets)
    edit.remove_with_names(found)
    units = [each for each in found if debug_number(module, each) == Debug.CompilationUnit]
    language = (module.integer(units[0].word(_LANGUAGE)) or 0) if units else 0
    for instruction in found:
        _keep_in_core_form(edit, instruction, language)
    edit.sweep()
    for id in sorted(module.non_semantic_sets):
        rest = ", keeping its lines and source text as OpLine and OpSource" if id in module.debug_sets else ""
        edit.changes.append(f"removed {module.definition(id).string(2)}{rest}")
    redeclare(edit, [], _NON_SEMANTIC)


def _keep_in_core_form(edit: Edit, instruction: Instruction, language: int) -> None:
    module = edit.module
    number, first = debug_number(module, instruction), module.operand(instruction, FIRST_OPERAND)
    if number == Debug.Line:
        place = [module.integer(instruction.word(at)) or 0 for at in (FIRST_OPERAND + 1, _COLUMN)]
        edit.replace(instruction, op.Line, [first.word(FIRST_OPERAND), *place])
    elif number == Debug.NoLine:
        edit.replace(instruction, op.NoLine, [])
    elif number == Debug.SourceContinued:
        edit.append(op.SourceContinued, first.words(2))
    elif number == Debug.Source:
        head, text = [language, 0, first.id], module.operand(instruction, FIRST_OPERAND + 1).words(2)
        fits = len(head) + len(text) < MAX_INSTRUCTION_WORDS
        edit.append(op.Source, head + (text if fits else [0]))
        if not fits:
            edit.append(op.SourceContinued, text)


def _members(module: Module, sets: set[int]) -> list[Instruction]:
    """The imports, and their instructions."""
    used = [each for each in module.instructions if opcodes.is_a(each.opcode, opcodes.EXTENDED)]
    return [module.definition(id) for id in sets] + [each for each in used if each.word(SET) in sets]


def remove_reflection(edit: Edit, goal: Goal) -> None:
    """DXC's -fspv-reflect adds these for tools, and few drivers take them."""
    module = edit.module
    refused = refused_reflection(module, goal)
    kinds = [kind for name in refused for kind in _REFLECTION[name]]
    found = {each.source for each in module.decorations if each.kind in kinds}
    if found:
        edit.remove_with_names(list(found))
        edit.changes.append(f"removed {counted(len(found), 'decoration')} with HLSL reflection data")
        redeclare(edit, [], [*refused, "SPV_GOOGLE_decorate_string"])

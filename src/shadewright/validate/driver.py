"""Runs every rule over a module, in an order that keeps one fault from causing many reports."""

from __future__ import annotations

from functools import cache
from typing import Final

from shadewright.base.diagnostics import UNDECIDED, WARNING, Diagnostic
from shadewright.base.rules import Rules
from shadewright.base.target import Target
from shadewright.grammar import op
from shadewright.spirv import forms
from shadewright.spirv.module import Module
from shadewright.validate import extended, graphics, interface, memory, structure, values
from shadewright.validate.context import MAX_DIAGNOSTICS, Context, TooManyErrors
from shadewright.validate.memory.logical import check_pointer_result
from shadewright.validate.rows import Pass, RowTable
from shadewright.validate.shortcuts import check_directly

_ROWS: Final = structure.ROWS + values.ROWS + memory.ROWS + interface.ROWS + extended.ROWS + graphics.ROWS
_PASSES: Final = values.PASSES + memory.PASSES + interface.PASSES + extended.PASSES
_TABLE: Final = RowTable(_ROWS)
# Khronos gives numbers from here on to extensions.
_FIRST_OF_EXTENSIONS: Final = 4096


def is_specialist(number: int) -> bool:
    """Holds for every opcode and capability that has rules in `specialist`."""
    return number >= _FIRST_OF_EXTENSIONS or op.GroupAsyncCopy <= number <= op.CreatePipeFromPipeStorage


@cache
def _every_rule() -> tuple[RowTable, list[Pass]]:
    from shadewright.validate import specialist

    return RowTable(_ROWS + specialist.ROWS), _PASSES + specialist.PASSES


def validate(
    module: Module, target: Target, rules: Rules, lenient: bool = False, most: int = MAX_DIAGNOSTICS
) -> Context:
    """The result's `diagnostics` are in module order. They point at instructions, not yet at source."""
    context = Context(module, target, rules, lenient)
    context.most_diagnostics = most
    # Whatever is newer than the tables may have changed any rule, so nothing else can be said.
    context.diagnostics = [fault for fault in module.faults if fault.severity == UNDECIDED and module.complete]
    if context.diagnostics:
        return context
    context.diagnostics = [fault for fault in module.faults if fault.severity != UNDECIDED]
    if not module.complete:
        return context
    try:
        _run(context)
    except TooManyErrors:
        context.diagnostics.append(Diagnostic("limit", f"stopped after {most} diagnostics", WARNING))
    if len(context.diagnostics) > 1:
        context.diagnostics.sort(key=_position)
    return context


def _run(context: Context) -> None:
    table, passes = _TABLE, _PASSES
    if any(is_specialist(spec.value) for spec in context.module.gated_uses):
        table, passes = _every_rule()
    for structural_pass in structure.PASSES:
        structural_pass(context)
    for instruction in context.module.instructions:
        if instruction.broken:
            continue
        if not check_directly(context, instruction) and table.has(instruction.opcode):
            first = 3 if instruction.type.id else 2 if instruction.id else 1
            table.check(context, instruction, instruction.opcode, first)
        if instruction.type.contains & forms.POINTER:
            check_pointer_result(context, instruction)
    for module_pass in passes:
        module_pass(context)


def _position(diagnostic: Diagnostic) -> tuple[bool, int]:
    return diagnostic.code == "limit" and diagnostic.severity == WARNING, diagnostic.instruction or 0

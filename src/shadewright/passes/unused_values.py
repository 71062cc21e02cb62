"""Drops the instructions whose results nothing needs, so that what they name does not count as used."""

from __future__ import annotations

from shadewright.ir.effects import WRITES, effects_of
from shadewright.ir.nodes import Region
from shadewright.ir.program import Program
from shadewright.ir.types import VOID


def drop_unused_values(program: Program) -> None:
    for function in program.functions:
        _unmark(function.body)
        _sweep(function.body)


def _unmark(region: Region) -> None:
    for value in region.code:
        value.mark = 0
        for inner in value.regions:
            _unmark(inner)


def _sweep(region: Region) -> None:
    """Marks what is needed."""
    is_all_needed = True
    for value in reversed(region.code):
        if value.mark or value.type is VOID or effects_of(value) & WRITES:
            value.mark = 1
            for inner in value.regions:
                _sweep(inner)
            for operand in value.operands:
                operand.mark = 1
        else:
            is_all_needed = False
    if not is_all_needed:
        region.code = [value for value in region.code if value.mark]

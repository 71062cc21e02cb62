"""The values of constants. Most are literals; the flat view folds the rest."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64, mypyc_attr

from shadewright.base import numerics
from shadewright.grammar import op
from shadewright.reflection.outline import ROW, Outline
from shadewright.spirv import opcodes
from shadewright.spirv.specialize import Constants


@final
@mypyc_attr(acyclic=True)
class Values:
    """`constants` is None when nothing is overridden."""

    def __init__(self, outline: Outline, constants: Constants | None) -> None:
        self._outline = outline
        self._has_defaults = constants is None
        self._constants = constants

    def of(self, constant: i64) -> object:
        """As `Constants.value`, for an array's length, a mode's operand, or a decorated constant or its part."""
        if self._has_defaults or self._outline.opcode(constant) == op.Constant:
            literal = self._literal(constant)
            if literal is not None:
                return literal
        return self._folder().value(self._outline.word(constant, 2))

    def default(self, constant: i64) -> bool | int | float | None:
        literal = self._literal(constant)
        return self._folder().default(self._outline.word(constant, 2)) if literal is None else literal

    def _literal(self, constant: i64) -> bool | int | float | None:
        """Of a boolean or a 32-bit number, which is nearly every constant and needs no folding."""
        outline = self._outline
        opcode, type = outline.opcode(constant), outline.operand(constant, 1)
        if opcode == op.SpecConstantTrue or opcode == op.SpecConstantFalse:
            return opcode == op.SpecConstantTrue
        if opcode not in (op.Constant, op.SpecConstant) or outline.word(type, 2) != 32:
            return None
        bits = outline.word(constant, 3)
        if outline.opcode(type) == op.TypeInt:
            return int(bits - (bits >> 31 << 32) if outline.word(type, 3) else bits)
        is_float = outline.opcode(type) == op.TypeFloat and outline.size(type) == 3
        return numerics.float_from_bits(bits, 32) if is_float else None

    def _folder(self) -> Constants:
        if self._constants is None:
            self._constants = Constants(self._outline.excerpt(self._with_parts(self._to_fold())))
        return self._constants

    def _to_fold(self) -> list[int]:
        """Kernels have hundreds of constant expressions, and few of them matter to the interface."""
        outline = self._outline
        rows = [int(row) for row in outline.constants]
        for row in range(ROW, outline.end, ROW):
            if outline.table[row] & 0xFFFF in (op.TypeArray, op.TypeVectorIdEXT, op.ExecutionModeId):
                rows += [int(outline.operand(row, position)) for position in range(3, outline.size(row))]
        return [row for row in rows if self._literal(row) is None]

    def _with_parts(self, pending: list[int]) -> list[int]:
        """With the types and constants that they are made of, in order. A literal taken for an id does no harm."""
        outline = self._outline
        found: set[int] = set()
        while pending:
            row = pending.pop()
            opcode = outline.opcode(row)
            if row not in found and opcodes.is_a(opcode, opcodes.TYPE | opcodes.CONSTANT):
                found.add(row)
                has_literals = opcode in (op.Constant, op.SpecConstant, op.TypeInt, op.TypeFloat)
                for position in range(1, i64(2) if has_literals else outline.size(row)):
                    pending.append(outline.operand(row, position))
        return sorted(found)

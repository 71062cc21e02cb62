"""The determinant and the inverse, for `polyfills`. Many shaders need these, so they are compiled."""

from __future__ import annotations

from typing import final

from shadewright.grammar import op
from shadewright.passes.terms import Term


@final
class _Minors:
    """The determinant of any choice of columns and rows, each a set of bits. The smaller ones are shared."""

    def __init__(self, matrix: Term) -> None:
        self.every = (1 << matrix.type.count) - 1
        self._elements = [column.parts() for column in matrix.parts()]
        self._known: dict[int, Term] = {}

    def of(self, columns: int, rows: int) -> Term:
        total, first = self._known.get(columns << 4 | rows), columns & -columns
        if total is not None:
            return total
        is_odd = False
        for row, element in enumerate(self._elements[first.bit_length() - 1]):
            if rows >> row & 1:
                term = element if columns == first else element * self.of(columns ^ first, rows ^ 1 << row)
                total, is_odd = term if total is None else total - term if is_odd else total + term, not is_odd
        assert total is not None
        self._known[columns << 4 | rows] = total
        return total


def determinant(matrix: Term) -> Term:
    minors = _Minors(matrix)
    return minors.of(minors.every, minors.every)


def inverse(matrix: Term) -> Term:
    minors, count = _Minors(matrix), matrix.type.count
    whole = minors.of(minors.every, minors.every)
    scale, columns = whole.like(1) / whole, []
    for column in range(count):
        parts = [minors.of(minors.every ^ 1 << row, minors.every ^ 1 << column) for row in range(count)]
        cofactors = matrix.vector([-each if (row + column) % 2 else each for row, each in enumerate(parts)])
        columns.append(cofactors.apply(op.VectorTimesScalar, scale))
    return matrix.construct(matrix.type, columns)

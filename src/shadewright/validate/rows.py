"""How a topic declares its rules: rows that are looked up by opcode, and passes over the whole module."""

from __future__ import annotations

from collections.abc import Callable
from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from shadewright.spirv.instruction import Instruction
from shadewright.validate.context import Context
from shadewright.validate.signatures import Expect, Signature, check_signature

Rule = Callable[[Context, Instruction], None]
Pass = Callable[[Context], None]


@final
class Row:
    """`rule` runs only if `signature` holds. Both see only instructions that decode and whose ids are all defined.

    An opcode may be in several rows, and all of them run.
    """

    def __init__(self, opcodes: list[int], signature: Signature | None, rule: Rule | None) -> None:
        self.opcodes = opcodes
        self.signature = signature
        self.rule = rule


def typed(
    opcodes: list[int], result: Expect | None, *operands: Expect | None, repeats: bool = False, then: Rule | None = None
) -> Row:
    return Row(opcodes, Signature(result, list(operands), repeats), then)


def ruled(opcodes: list[int], rule: Rule) -> Row:
    return Row(opcodes, None, rule)


@final
class _Link:
    """One of an opcode's rows."""

    def __init__(self, row: Row, next: _Link | None) -> None:
        self.signature = row.signature
        self.rule = row.rule
        self.next = next


@final
class RowTable:
    """Rows by opcode, for the core instructions or for one extended set."""

    def __init__(self, rows: list[Row]) -> None:
        self._first = vec[_Link | None]([None] * (max([max(row.opcodes) for row in rows], default=0) + 1))
        for row in reversed(rows):
            for opcode in row.opcodes:
                self._first[opcode] = _Link(row, self._first[opcode])

    def has(self, opcode: i64) -> bool:
        return opcode < len(self._first) and self._first[opcode] is not None

    def check(self, context: Context, instruction: Instruction, opcode: i64, first: i64) -> None:
        """Operand 0 of a signature is word `first`."""
        link = self._first[opcode] if opcode < len(self._first) else None
        while link is not None:
            signature, rule = link.signature, link.rule
            if (signature is None or check_signature(context, instruction, signature, first)) and rule is not None:
                rule(context, instruction)
            link = link.next

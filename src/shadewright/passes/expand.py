"""Replaces instructions by other code. Most legalising passes are a table of such expansions."""

from __future__ import annotations

from collections.abc import Callable
from typing import final

from mypy_extensions import i64, mypyc_attr

from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Region, Value
from shadewright.ir.opcode_maps import OpcodeTable
from shadewright.ir.program import Program
from shadewright.ir.rewrite import resolve

# Builds what stands for the instruction, and gives its result: anything for one without, the instruction itself to drop
# it while its users still name it, or None to keep it, in which case it follows whatever was built. It may change the
# instruction in place. What it builds is not expanded again.
Expansion = Callable[[Builder, Value], Value | None]


@mypyc_attr(allow_interpreted_subclasses=True)
class Rewriter:
    """A pass that meets each instruction once, in order: with its operands resolved, and after what it holds."""

    def concerns(self, value: Value) -> bool:
        """Whether to call `rewrite`."""
        raise NotImplementedError

    def rewrite(self, builder: Builder, value: Value) -> Value | None:
        """An `Expansion`. The builder's code is the region so far."""
        raise NotImplementedError

    def run(self, program: Program) -> None:
        """Functions that `rewrite` finishes come before the one that calls them."""
        program.helpers.clear()
        functions, program.functions = program.functions, []
        for function in functions:
            self.walk(Builder(program, function), function.body)
            program.functions.append(function)

    def walk(self, builder: Builder, region: Region) -> None:
        code = region.code
        index: i64 = -1
        for value in code:
            index += 1
            resolve(value)
            for inner in value.regions:
                self.walk(builder, inner)
            if self.concerns(value):
                # Until here, the region could keep its list.
                if region.code is code:
                    region.code = code[:index]
                builder.code, builder.span, builder.scope, builder.reachable = (
                    region.code,
                    value.span,
                    value.scope,
                    True,
                )
                result = self.rewrite(builder, value)
                if result is not None:
                    if result is not value:
                        value.replacement = result
                    continue
            if region.code is not code:
                region.code.append(value)


@final
class Expander(Rewriter):
    """Worth keeping, for a large table that never changes."""

    def __init__(self, expansions: dict[int, Expansion]) -> None:
        self._expansions = OpcodeTable(expansions)

    def concerns(self, value: Value) -> bool:
        return self._expansions.get(value.opcode) is not None

    def rewrite(self, builder: Builder, value: Value) -> Value | None:
        expansion = self._expansions.get(value.opcode)
        return None if expansion is None else expansion(builder, value)


def expand(program: Program, expansions: dict[int, Expansion]) -> None:
    Expander(expansions).run(program)

"""Builds a loop over the elements of an array, for the passes that copy one."""

from __future__ import annotations

from collections.abc import Callable
from typing import final

from shadewright.grammar import op
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Type, Value
from shadewright.ir.types import BOOL


@final
class CountingLoop:
    """Making one opens the loop. Build its body with `index`, which is typed as the length is, then `close`."""

    def __init__(self, builder: Builder, array: Type) -> None:
        length = array.operands[0]
        self._builder = builder
        self._counter = builder.variable(length.type, "i")
        builder.store(self._counter, builder.program.zero(length.type))
        builder.open_loop()
        self.index = builder.load(self._counter)
        less = op.SLessThan if length.type.signed else op.ULessThan
        builder.break_unless(builder.emit(less, BOOL, [self.index, length]))

    def close(self) -> None:
        builder, type = self._builder, self.index.type
        builder.open_continuing()
        following = builder.emit(op.IAdd, type, [builder.load(self._counter), builder.program.number(type, 1)])
        builder.store(self._counter, following)
        builder.close()


def copy_in_loop(
    builder: Builder,
    array: Type,
    value: Value | None,
    load: Callable[[Value], Value],
    store: Callable[[Value, Value], object],
) -> None:
    """Stores each element of `value` by its index; or without one, loads each and returns the array."""
    elements = builder.variable(array, "elements")
    if value is not None:
        builder.store(elements, value)
    loop = CountingLoop(builder, array)
    element = builder.access(elements, [loop.index])
    if value is None:
        builder.store(element, load(loop.index))
    else:
        store(loop.index, builder.load(element))
    loop.close()
    if value is None:
        builder.terminate(op.ReturnValue, [builder.load(elements)])

"""WGSL has no arrays of resources, so each element gets a variable, and a switch does what an index did."""
# interpreted

from __future__ import annotations

from typing import Final, final

from shadewright.back.wgsl.intrinsics import lacks
from shadewright.back.wgsl.memories import is_resource_array
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Type, Value
from shadewright.ir.program import Program
from shadewright.ir.rewrite import path_of
from shadewright.ir.types import VOID
from shadewright.passes.expand import Rewriter
from shadewright.spirv import forms

# Beyond what any adapter lets one stage bind.
_MOST_CHOICES: Final = 64
_CHAINS: Final = (op.AccessChain, op.InBoundsAccessChain, op.CopyObject)


def split_resource_arrays(program: Program) -> dict[Value, tuple[Value, int]]:
    """Gives each new variable's array, and its place there, counting through all dimensions."""
    arrays = {each for each in program.variables if is_resource_array(each)}
    splitter = _Splitter(program, arrays)
    splitter.run(program)
    variables, program.variables = program.variables, []
    made: dict[Value, tuple[Value, int]] = {}
    for variable in variables:
        elements = splitter.elements.get(variable, {})
        made.update({elements[index]: (variable, index) for index in elements})
        program.variables += [elements[index] for index in sorted(elements)] if variable in arrays else [variable]
    return made


def _dimensions(variable: Value) -> list[Type]:
    found, type = [], variable.type.element
    while type.form & forms.ARRAY:
        found.append(type)
        type = type.element
    return found


@final
class _Splitter(Rewriter):
    """Pointers and handles that come from an array are dropped, and made again at each instruction that uses them."""

    def __init__(self, program: Program, arrays: set[Value]) -> None:
        self.program = program
        self.derived = arrays.copy()
        self.elements: dict[Value, dict[int, Value]] = {}

    def concerns(self, value: Value) -> bool:
        return not self.derived.isdisjoint(value.operands)

    def rewrite(self, builder: Builder, value: Value) -> Value | None:
        if value.opcode in _CHAINS or value.opcode == op.SampledImage or _loads_handle(value):
            self.derived.add(value)
        else:
            self._use(builder, value)
        return value

    def _use(self, builder: Builder, value: Value) -> None:
        counts: dict[Value, int] = {}
        self._find_indexes(value, counts)
        total = 1
        for count in counts.values():
            total *= count
        if not 0 < total <= _MOST_CHOICES or value.type.form & forms.POINTER:
            help = f"an array of at most {_MOST_CHOICES} becomes separate bindings; or use the layers of one texture"
            raise lacks(self.program, value.span, "arrays of textures, samplers or buffers", help)
        if not counts:
            value.operands = [self._again(builder, each, {}) for each in value.operands]
            builder.code.append(value)
            return
        result = None if value.type is VOID else builder.variable(value.type, value.name or "chosen")
        self._choose(builder, value, list(counts.items()), {}, result)
        if result is not None:
            value.replacement = builder.load(result)

    def _find_indexes(self, user: Value, counts: dict[Value, int]) -> None:
        for operand in user.operands:
            if operand in self.derived:
                root, indexes = path_of(operand)
                if not root.is_global:
                    self._find_indexes(root, counts)
                    continue
                if len(indexes) < len(_dimensions(root)):
                    raise lacks(self.program, user.span, "value that holds several textures, samplers or buffers")
                for index, array in zip(indexes, _dimensions(root), strict=False):
                    if index.opcode != op.Constant:
                        counts[index] = min(array.count, counts.get(index, array.count))

    def _choose(
        self,
        builder: Builder,
        value: Value,
        open: list[tuple[Value, int]],
        known: dict[Value, int],
        result: Value | None,
    ) -> None:
        if not open:
            copy = builder.emit(
                value.opcode, value.type, [self._again(builder, each, known) for each in value.operands]
            )
            copy.callee = value.callee
            if result is not None:
                builder.store(result, copy)
            return
        index, count = open[0]
        builder.open_switch(index)
        for choice in range(count):
            builder.open_case([choice], choice == count - 1)
            self._choose(builder, value, open[1:], {**known, index: choice}, result)
        builder.close()

    def _again(self, builder: Builder, value: Value, known: dict[Value, int]) -> Value:
        if value not in self.derived:
            return value
        root, indexes = path_of(value)
        if not root.is_global:
            return builder.emit(root.opcode, root.type, [self._again(builder, each, known) for each in root.operands])
        dimensions, number = _dimensions(root), 0
        for index, array in zip(indexes, dimensions, strict=False):
            number = number * array.count + known.get(index, index.bits)
        elements = self.elements.setdefault(root, {})
        if number not in elements:
            type = self.program.types.pointer(root.type.storage, dimensions[-1].element)
            element = elements[number] = self.program.global_value(op.Variable, type, [], root.span)
            element.name, element.decorations = f"{root.name or type.element.name}_{number}", root.decorations
        return builder.access(elements[number], indexes[len(dimensions) :])


def _loads_handle(value: Value) -> bool:
    return value.opcode == op.Load and value.operands[0].type.storage == StorageClass.UniformConstant

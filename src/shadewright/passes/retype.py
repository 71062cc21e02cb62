"""Puts one type in another's place throughout a program, also inside arrays, structs and pointers."""
# interpreted

from __future__ import annotations

from collections.abc import Callable
from typing import final

from shadewright.grammar import op
from shadewright.ir.nodes import Member, Type, Value
from shadewright.ir.program import Program
from shadewright.ir.rewrite import instructions
from shadewright.spirv import forms


@final
class Retyper:
    """`replaced` gives the new type, or None to look inside. What changes loses its layout, so it is in no buffer."""

    def __init__(self, program: Program, replaced: Callable[[Type], Type | None]) -> None:
        self.program = program
        self.replaced = replaced
        self._types: dict[Type, Type] = {}
        self._constants: dict[Value, Value] = {}

    def run(self, stays: Callable[[Value], bool] = lambda _: False) -> dict[Value, list[Type]]:
        """Gives the former types of each instruction that it changed: its result's, then its operands'."""
        program = self.program
        code = [value for function in program.functions for value in instructions(function.body)]
        former = {value: [value.type, *[each.type for each in value.operands]] for value in code}
        declared = [*program.variables, *[each for each in program.constants if each.opcode == op.SpecConstant]]
        for function in program.functions:
            function.result = self.type(function.result)
            declared += function.body.parameters + function.variables
        for value in code:
            declared += [*value.results, *[each for inner in value.regions for each in inner.parameters]]
        for value in declared + code:
            value.operands = [self.constant(each) for each in value.operands]
            if value.opcode == op.SpecConstant:
                value.bits = self._bits(value)
            if not stays(value):
                value.type = self.type(value.type)
        return {value: old for value, old in former.items() if any(self.type(each) is not each for each in old)}

    def type(self, type: Type) -> Type:
        if type not in self._types:
            self._types[type] = self.replaced(type) or self._with_new_parts(type)
        return self._types[type]

    def _with_new_parts(self, type: Type) -> Type:
        types = self.program.types
        if type.form == forms.STRUCT:
            members = [Member(each.name, self.type(each.type)) for each in type.members]
            if all(new.type is old.type for new, old in zip(members, type.members, strict=True)):
                return type
            for new, old in zip(members, type.members, strict=True):
                new.span, new.decorations = old.span, old.decorations
            struct = types.struct(type.name, members)
            struct.span, struct.decorations = type.span, type.decorations
            return struct
        if not type.form & (forms.ARRAY | forms.VECTOR | forms.TYPED_POINTER):
            return type
        element, length = self.type(type.element), [self.constant(each) for each in type.operands]
        if element is type.element and length == type.operands:
            return type
        if type.form & forms.ARRAY:
            return types.array(element, length[0] if length else None)
        return types.vector(element, type.count) if type.form & forms.VECTOR else types.pointer(type.storage, element)

    def _bits(self, scalar: Value) -> int:
        """Extended as its type's sign says."""
        old, new = scalar.type, self.type(scalar.type)
        is_negative = old.signed and scalar.bits >> old.width - 1
        return scalar.bits | (1 << new.width) - (1 << old.width) if is_negative else scalar.bits

    def constant(self, value: Value) -> Value:
        """Any other value stays as it is."""
        is_constant = value.is_global and value.opcode not in (op.Variable, op.SpecConstant)
        if not is_constant or self.type(value.type) is value.type:
            return value
        if value not in self._constants:
            self._constants[value] = self._new_constant(value, self.type(value.type))
        return self._constants[value]

    def _new_constant(self, value: Value, type: Type) -> Value:
        if value.opcode == op.Constant:
            return self.program.scalar(type, self._bits(value))
        if value.opcode in (op.ConstantNull, op.Undef):
            return self.program.zero(type)
        made = self.program.global_value(value.opcode, type, [self.constant(each) for each in value.operands])
        made.name, made.span, made.bits = value.name, value.span, value.bits
        return made

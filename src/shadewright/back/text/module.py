"""What a text back end must declare outside its functions, in an order in which nothing is used before it is declared.

Call `Contents(program)` after the last pass. Then name `structs`, `constants`, `variables` and the functions, print
`declarations` in order, the variables, and last the functions. `spell_operation` gives an OpSpecConstantOp's text.
"""

from __future__ import annotations

from typing import final

from librt.vecs import append, vec

from shadewright.back.text.expressions import Expression
from shadewright.back.text.printer import Printer
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import NO_VALUES, Function, Region, Type, Value
from shadewright.ir.program import Program
from shadewright.passes.expand import Expander
from shadewright.spirv import forms


@final
class Contents:
    """`unused` are variables to declare although no function names them, such as an entry point's `interface`."""

    def __init__(self, program: Program, unused: list[Value] | None = None) -> None:
        # Every type that is reached, each after its parts, except behind a physical pointer.
        self.types: list[Type] = []
        self.structs: list[Type] = []
        # Those that need a name: all specialization constants, and array constants, which are worth writing only once.
        self.constants: list[Value] = []
        # `structs` and `constants` together. A struct can need a constant for a length, and a constant a struct.
        self.declarations: list[Type | Value] = []
        # The global variables that a function, or a declaration, names.
        self.used: set[Value] = set()
        self._has_type = vec[bool]([False] * program.types.count)
        # The global values that are done. Each one's mark is its place here.
        self._values = vec[Value]()
        self._pending: list[Type | Value] = []
        self._pointees: list[Type] = []
        for constant in program.constants:
            if constant.opcode == op.SpecConstant:
                self._add(constant)
        for entry in program.entry_points:
            for operand in [each for mode in entry.modes for each in mode.operands]:
                self._add(operand)
        for function in program.functions:
            self._add(function.result)
            for local in function.body.parameters + function.variables:
                self._add_parts(local)
            self._walk(function.body)
        declared = {each for each in unused or NO_VALUES if not self._has(each)}
        # In the source's order.
        self.variables = [each for each in program.variables if self._has(each) or each in declared]
        for variable in self.variables:
            self._add(variable)
        while self._pointees:
            self._add(self._pointees.pop())
        if declared:
            self.used -= declared

    def add(self, constant: Value) -> None:
        """One that only the back end's own text names."""
        self._add(constant)

    def _walk(self, region: Region) -> None:
        for value in region.code:
            self._add_parts(value)
            for inner in value.regions:
                self._walk(inner)

    def _add_parts(self, value: Value) -> None:
        if not self._has_type[value.type.index]:
            self._add(value.type)
        for operand in value.operands:
            if operand.is_global and not self._has(operand):
                self._add(operand)

    def _has(self, value: Value) -> bool:
        return 0 <= value.mark < len(self._values) and self._values[value.mark] is value

    def _add(self, root: Type | Value) -> None:
        """Constants and types nest without limit, so this keeps its own stack. An item stays on it below its parts."""
        pending = self._pending
        while not self._finish(root):
            while pending:
                if self._finish(pending[-1]):
                    pending.pop()

    def _finish(self, item: Type | Value) -> bool:
        """Unless it has parts that are not finished, which it then stacks."""
        pending = self._pending
        size = len(pending)
        if isinstance(item, Type):
            if not self._has_type[item.index]:
                self._push_parts(item, pending)
                if len(pending) == size:
                    self._finish_type(item)
        elif not self._has(item):
            self._push_type(item.type, pending)
            self._push_values(item.operands, pending)
            if len(pending) == size:
                self._finish_value(item)
        return len(pending) == size

    def _push_parts(self, type: Type, pending: list[Type | Value]) -> None:
        if type.storage == StorageClass.PhysicalStorageBuffer and type.element is not type:
            self._pointees.append(type.element)
        elif type.element is not type:
            self._push_type(type.element, pending)
        for index in range(len(type.members) - 1, -1, -1):
            self._push_type(type.members[index].type, pending)
        self._push_values(type.operands, pending)

    def _push_type(self, type: Type, pending: list[Type | Value]) -> None:
        if not self._has_type[type.index]:
            pending.append(type)

    def _push_values(self, values: list[Value], pending: list[Type | Value]) -> None:
        for index in range(len(values) - 1, -1, -1):
            if not self._has(values[index]):
                pending.append(values[index])

    def _finish_type(self, type: Type) -> None:
        self._has_type[type.index] = True
        self.types.append(type)
        if type.form == forms.STRUCT:
            self.structs.append(type)
            self.declarations.append(type)

    def _finish_value(self, value: Value) -> None:
        value.mark = len(self._values)
        self._values = append(self._values, value)
        if value.opcode in (op.Variable, op.UntypedVariableKHR):
            self.used.add(value)
        if is_specialized(value) or (value.opcode == op.ConstantComposite and value.type.form == forms.SIZED_ARRAY):
            self.constants.append(value)
            self.declarations.append(value)


def is_specialized(value: Value) -> bool:
    return op.SpecConstant <= value.opcode <= op.SpecConstantOp


def simplest(constant: Value) -> Value:
    """A component of a vector is not a constant expression in C++ or Slang, but the scalar that was put there is."""
    while constant.opcode == op.SpecConstantOp and constant.bits == op.CompositeExtract and len(constant.operands) == 2:
        whole = constant.operands[0]
        if whole.opcode not in (op.ConstantComposite, op.SpecConstantComposite):
            break
        constant = whole.operands[constant.operands[1].bits]
    return constant


def spell_operation(printer: Printer, constant: Value, expanders: list[Expander]) -> Expression:
    """An OpSpecConstantOp as one expression, after the expansions that instructions get, such as MATCH_SIGNEDNESS.

    Refuses one that takes statements or a helper function, since a constant's initializer has no room for them.
    """
    syntax, function = printer.syntax, Function("", constant.type, constant.span)
    builder, lines = Builder(syntax.program, function), len(printer.lines)
    builder.terminate(op.ReturnValue, [builder.emit(constant.bits, constant.type, constant.operands.copy())])
    for expander in expanders:
        expander.walk(builder, function.body)
    code, printer.span = function.body.code, constant.span
    for value in code[:-1]:
        if not value.regions and value.callee is None and not function.variables:
            value.is_global = True
            syntax.globals[value] = printer.spell(value)
        if not value.is_global or len(printer.lines) > lines:
            raise syntax.refusal(constant.span, "constant expression for this operation on specialization constants")
    return printer.of(code[-1].operands[0])

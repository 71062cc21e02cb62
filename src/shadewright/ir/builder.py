"""Appends code to a function."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from shadewright.base.diagnostics import ShaderError
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.ir import ops
from shadewright.ir.nodes import MAX_DEPTH, NO_VALUES, Function, Region, Type, Value
from shadewright.ir.program import Program, is_constant
from shadewright.ir.types import BOOL, VOID
from shadewright.spirv import forms

# An else-if chain nests this many arms, then goes on beside them, so that any length stays within MAX_DEPTH.
_ARMS_IN_A_RUN: Final = 24
MAX_INSTRUCTIONS: Final = 1_500_000
_UNLIMITED: Final = 1 << 60


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _Open:
    """A construct that is being filled."""

    def __init__(self, construct: Value, around: list[Value], reachable: bool) -> None:
        self.construct = construct
        self.around = around
        self.reachable = reachable
        # Whether anything leaves it, and whether its continuing region is the open one.
        self.left = False
        self.continuing = False


@final
class Builder:
    """New values take `span` and `scope`. What follows a terminator is dropped, so callers need not look.

    Constructs are filled between `open_*` and `close`, and a region that is left without a terminator gets the natural
    one. A pass that builds into a list of its own sets `code` to it.
    """

    def __init__(self, program: Program, function: Function) -> None:
        self.program = program
        self.types = program.types
        self.function = function
        self.code = function.body.code
        self.span = function.span
        self.scope: Value | None = None
        self.reachable = True
        # How many more values may be made. A front end that keeps MAX_INSTRUCTIONS hands it from one to the next.
        self.room: i64 = _UNLIMITED
        self._open: list[_Open] = []

    def emit(self, opcode: i64, type: Type, operands: list[Value]) -> Value:
        self.spend(1)
        value = Value(opcode, type, operands, self.span)
        value.scope = self.scope
        self.code.append(value)
        return value

    def spend(self, instructions: i64) -> None:
        self.room -= instructions
        if self.room < 0:
            raise self._too_long()

    def _too_long(self) -> ShaderError:
        return self.program.refusal(self.span, "limit", f"a shader has at most {MAX_INSTRUCTIONS:,} instructions")

    def glsl(self, instruction: int, type: Type, operands: list[Value]) -> Value:
        return self.emit(ops.GLSL + instruction, type, operands)

    def parameter(self, type: Type, name: str) -> Value:
        parameter = Value(ops.PARAMETER, type, NO_VALUES, self.span)
        parameter.name = name
        self.function.body.parameters = [*self.function.body.parameters, parameter]
        return parameter

    def variable(self, type: Type, name: str = "") -> Value:
        variable = Value(op.Variable, self.types.pointer(StorageClass.Function, type), NO_VALUES, self.span)
        variable.name = name
        self.function.variables.append(variable)
        return variable

    def load(self, pointer: Value) -> Value:
        return self.emit(op.Load, pointer.type.element, [pointer])

    def store(self, pointer: Value, value: Value) -> Value:
        return self.emit(op.Store, VOID, [pointer, value])

    def access(self, pointer: Value, indexes: list[Value]) -> Value:
        """An index into a struct must be a constant."""
        if not indexes:
            return pointer
        operands = [pointer, indexes[0]] if len(indexes) == 1 else [pointer] + indexes  # noqa: RUF005 - sized at once
        return self.emit(op.AccessChain, self.types.reached(pointer.type, indexes), operands)

    def extract(self, composite: Value, index: int) -> Value:
        type = composite.type.part(index)
        if composite.opcode == op.ConstantComposite and index < len(composite.operands):
            return composite.operands[index]
        if composite.opcode == op.ConstantNull:
            return self.program.zero(type)
        return self.emit(op.CompositeExtract, type, [composite, self.program.literal(index)])

    def insert(self, composite: Value, index: int, part: Value) -> Value:
        return self.emit(op.CompositeInsert, composite.type, [part, composite, self.program.literal(index)])

    def construct(self, type: Type, parts: list[Value]) -> Value:
        """A vector's parts may be smaller vectors. Constant parts give a constant."""
        if type.form & forms.VECTOR and len(parts) != type.count:
            return parts[0] if parts[0].type is type else self.emit(op.CompositeConstruct, type, parts)
        for part in parts:
            if not is_constant(part):
                return self.emit(op.CompositeConstruct, type, parts)
        return self.program.composite(type, parts)

    def splat(self, scalar: Value, count: int) -> Value:
        return scalar if count == 1 else self.construct(self.types.vector(scalar.type, count), [scalar] * count)

    def swizzle(self, vector: Value, components: list[int]) -> Value:
        if len(components) == 1:
            return self.extract(vector, components[0])
        operands = [vector] * (2 + len(components))
        for index, component in enumerate(components):
            operands[2 + index] = self.program.literal(component)
        return self.emit(op.VectorShuffle, self.types.vector(vector.type.element, len(components)), operands)

    def leading(self, vector: Value, count: int) -> Value:
        """Its first `count` components."""
        return vector if vector.type.count == count else self.swizzle(vector, list(range(count)))

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        """For scalars and vectors, in any SPIR-V version."""
        if condition.type is BOOL and if_true.type.opcode == op.TypeVector:
            condition = self.splat(condition, if_true.type.count)
        return self.emit(op.Select, if_true.type, [condition, if_true, if_false])

    def compare(self, opcode: int, left: Value, right: Value) -> Value:
        return self.emit(opcode, self.types.shaped_like(left.type, BOOL), [left, right])

    def bitcast(self, value: Value, type: Type) -> Value:
        if value.type is type:
            return value
        if value.opcode == op.Constant and type.form & forms.NUMBER and type.width == value.type.width:
            return self.program.scalar(type, value.bits)
        if value.opcode == op.ConstantComposite and type.form & forms.NUMBERS and type.count == len(value.operands):
            if all(part.opcode == op.Constant for part in value.operands):
                return self.program.composite(type, [self.bitcast(part, type.element) for part in value.operands])
        return self.emit(op.Bitcast, type, [value])

    def relayout(self, value: Value, type: Type) -> Value:
        """The same data as `type`, which differs at most in its layout."""
        return value if value.type is type else self.emit(op.CopyLogical, type, [value])

    def call(self, function: Function, arguments: list[Value]) -> Value:
        call = self.emit(op.FunctionCall, function.result, arguments)
        call.callee = function
        return call

    # Control flow.

    def terminate(self, opcode: int, operands: list[Value] = NO_VALUES) -> None:
        self.emit(opcode, VOID, operands)
        if self.reachable and opcode in (ops.EXIT, ops.LEAVE, ops.BREAK, ops.BREAK_IF):
            wanted = ops.IF if opcode == ops.EXIT else ops.SWITCH if opcode == ops.LEAVE else ops.LOOP
            index = len(self._open) - 1
            while index >= 0 and self._open[index].construct.opcode != wanted:
                index -= 1
            if index >= 0:
                self._open[index].left = True
        self.code, self.reachable = [], False

    def open_if(self, condition: Value, results: list[Type] | None = None) -> Value:
        """Starts its first region. With `results`, end each region with `terminate(ops.EXIT, values)`."""
        construct = self._begin(ops.IF, [condition], [Region(), Region()], results)
        self._enter(construct.regions[0])
        return construct

    def open_else(self) -> None:
        self._end_region(ops.EXIT)
        self._enter(self._open[-1].construct.regions[1])

    def open_switch(self, selector: Value) -> Value:
        """Nothing is reachable until the first case. If none is the default, `close` adds an empty one."""
        construct = self._begin(ops.SWITCH, [selector], [], None)
        self.code, self.reachable = [], False
        return construct

    def open_case(self, labels: list[int], is_default: bool, falls_in: bool = False) -> None:
        """`falls_in` says whether the case before, if it has no terminator, falls through or leaves."""
        self._end_region(ops.FALL if falls_in else ops.LEAVE)
        case = Region()
        case.labels, case.is_default = labels, is_default
        self._open[-1].construct.regions.append(case)
        self._enter(case)

    def open_loop(self) -> Value:
        construct = self._begin(ops.LOOP, NO_VALUES, [Region(), Region()], None)
        self._enter(construct.regions[0])
        return construct

    def open_continuing(self) -> None:
        self._end_region(ops.CONTINUE)
        self._open[-1].continuing = True
        self._enter(self._open[-1].construct.regions[1])

    def break_unless(self, condition: Value) -> None:
        self.open_if(condition)
        self.open_else()
        self.terminate(ops.BREAK)
        self.close()

    def close(self) -> Value:
        open = self._open[-1]
        construct = open.construct
        if construct.opcode == ops.IF and not construct.regions[1].code and self.code is not construct.regions[1].code:
            self.open_else()
        elif construct.opcode == ops.LOOP and not open.continuing:
            self.open_continuing()
        elif construct.opcode == ops.SWITCH and not any(case.is_default for case in construct.regions):
            self.open_case([], True)
        self._end_region(ops.EXIT if construct.opcode == ops.IF else ops.REPEAT if open.continuing else ops.LEAVE)
        self._open.pop()
        self.code, self.reachable = open.around, open.reachable
        # A continuing region must reach its end, at least on paper.
        if not open.left and not self.is_continuing():
            self.terminate(op.Unreachable)
        return construct

    def is_continuing(self) -> bool:
        return any(outer.continuing for outer in self._open)

    def depth(self) -> int:
        """How many constructs are open."""
        return len(self._open)

    def finish(self) -> Function:
        """Returns from the function if its end can be reached, and adds it to the program."""
        if self.reachable and self.function.result is VOID:
            self.terminate(op.Return)
        elif self.reachable:
            self.terminate(op.ReturnValue, [self.program.undefined(self.function.result)])
        self.program.functions.append(self.function)
        return self.function

    def _begin(self, opcode: int, operands: list[Value], regions: list[Region], results: list[Type] | None) -> Value:
        if len(self._open) >= MAX_DEPTH:
            raise self.program.refusal(self.span, "limit", f"control flow is nested more than {MAX_DEPTH} deep")
        construct = self.emit(opcode, VOID, operands)
        construct.regions = regions
        if results is not None:
            construct.results = [Value(ops.RESULT, type, NO_VALUES, self.span) for type in results]
        self._open.append(_Open(construct, self.code, self.reachable))
        return construct

    def _enter(self, region: Region) -> None:
        self.code, self.reachable = region.code, self._open[-1].reachable

    def _end_region(self, terminator: int) -> None:
        if self.reachable:
            self.terminate(terminator)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Chain:
    """An if, else-if, else chain of any length.

    For each arm: `next`, compute its condition, `arm`, build its body. Then `next`, build the else body, and `close`.
    """

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._nested = 0
        self._arms = 0
        self._around = builder.code
        self._start = len(builder.code)
        self._pending: Value | None = None

    def next(self) -> None:
        builder, pending = self._builder, self._pending
        if not self._arms:
            return
        builder.open_else()
        if self._arms % _ARMS_IN_A_RUN:
            return
        yes, no = builder.program.boolean(True), builder.program.boolean(False)
        if pending is None:
            pending = self._pending = builder.variable(BOOL, "pending")
            builder.store(pending, no)
            self._around.insert(self._start, builder.code.pop())
        builder.store(pending, yes)
        self.close()
        builder.open_if(builder.load(pending))
        self._nested = 1
        builder.store(pending, no)

    def arm(self, condition: Value) -> Value:
        self._arms += 1
        self._nested += 1
        return self._builder.open_if(condition)

    def close(self) -> None:
        for _ in range(self._nested):
            self._builder.close()

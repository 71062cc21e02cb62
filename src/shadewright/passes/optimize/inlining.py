"""Puts the bodies of functions in the place of their calls."""

from __future__ import annotations

from typing import Final, final

from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, FunctionControl, StorageClass
from shadewright.grammar.extended import Debug
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.effects import WRITES
from shadewright.ir.nodes import MAX_DEPTH, NO_VALUES, Function, Region, Value
from shadewright.ir.program import Program, is_constant
from shadewright.ir.rewrite import copy_region, copy_value, instructions, resolve
from shadewright.ir.types import VOID
from shadewright.passes.optimize.context import Context
from shadewright.passes.optimize.debug import HOLDER, CallSite, debug_kind, restated
from shadewright.passes.optimize.returns import without_returns
from shadewright.passes.optimize.traits import is_data
from shadewright.spirv import forms

_MOST_HOPEFUL_GROWTH: Final = 4
# About how many words a function takes beside its code; and how many go with a constant argument or a variable's.
_FRAME_WORDS: Final = 20
_CONSTANT_SAVING: Final = 6
_VARIABLE_SAVING: Final = 14


@final
class _Shape:
    """What decides where a function can be inlined."""

    def __init__(self, function: Function) -> None:
        self.depth = 0
        self.returns = 0
        # It has a terminator that no continuing region may hold.
        self.stops = False
        self._measure(function.body, 1)
        self.is_simple = self.returns == 1 and function.body.code[-1].opcode in (op.Return, op.ReturnValue)

    def _measure(self, region: Region, depth: int) -> None:
        self.depth = max(self.depth, depth)
        for value in region.code:
            for inner in value.regions:
                self._measure(inner, depth + 1)
        last = region.code[-1].opcode
        if last == op.Return or last == op.ReturnValue:
            self.returns += 1
        elif ops.ends_function(last):
            self.stops = True


@final
class Inliner:
    """`calls` has every call of each function. One that is called twice must be optimised before its callers."""

    def __init__(self, context: Context, calls: dict[Function, list[Value]]) -> None:
        self.context = context
        self.program = context.program
        self.calls = calls
        self._shapes: dict[Function, _Shape] = {}
        self._verdicts: dict[Function, bool] = {}

    def inline_into(self, function: Function) -> bool:
        """Gives whether anything was."""
        self._shapes.pop(function, None)
        return self._region(Builder(self.program, function), function.body, 0, False)

    def _region(self, builder: Builder, region: Region, depth: int, in_continuing: bool) -> bool:
        # Inlined code goes back on the stack, so that a long chain of calls needs no recursion.
        pending, changed = region.code, False
        pending.reverse()
        region.code = []
        while pending:
            value = pending.pop()
            resolve(value)
            callee = value.callee
            if callee is not None and self._is_wanted(callee) and self._fits(callee, depth, in_continuing):
                builder.code, builder.span, builder.scope = [], value.span, value.scope
                self._expand(builder, value, callee)
                builder.code.reverse()
                pending += builder.code
                changed = True
                continue
            region.code.append(value)
            for index, inner in enumerate(value.regions):
                continues = in_continuing or (value.opcode == ops.LOOP and index == 1)
                changed = self._region(builder, inner, depth + 1, continues) or changed
        return changed

    def _is_wanted(self, callee: Function) -> bool:
        if callee not in self._verdicts:
            self._verdicts[callee] = is_inlinable(callee) and self._pays(callee)
        return self._verdicts[callee]

    def _pays(self, callee: Function) -> bool:
        calls = self.calls[callee]
        if len(calls) == 1 or callee.control & FunctionControl.Inline or self.context.inlines_all:
            return True
        saving, copies = _FRAME_WORDS + 4 * len(callee.body.parameters), len(calls)
        for call in calls:
            # Such a call mostly folds to a constant.
            if call.operands and all(map(is_constant, call.operands)) and not self.context.effects(call) & WRITES:
                copies -= 1
            saving += 8 + len(call.operands)
            for argument in call.operands:
                if is_constant(argument):
                    saving += _CONSTANT_SAVING
                elif argument.type.storage == StorageClass.Function:
                    saving += _VARIABLE_SAVING
        return self.context.sizes.get(callee, 0) * (copies - 1) <= saving

    def _fits(self, callee: Function, depth: int, in_continuing: bool) -> bool:
        if callee not in self._shapes:
            self._shapes[callee] = _Shape(callee)
        shape = self._shapes[callee]
        if depth + shape.depth + 1 >= MAX_DEPTH or (in_continuing and (shape.stops or not shape.returns)):
            return False
        if not shape.is_simple and callee.result is not VOID and not is_data(callee.result):
            return False
        if len(self.calls[callee]) > 1:
            size = self.context.sizes.get(callee, 0)
            if size > self.context.allowance:
                return False
            self.context.allowance -= size
        return True

    def _expand(self, builder: Builder, call: Value, callee: Function) -> None:
        copies = dict(zip(callee.body.parameters, call.operands, strict=True))
        for original in callee.variables:
            variable = copy_value(original, copies)
            builder.function.variables.append(variable)
            # Each call starts afresh, also in a loop.
            if variable.opcode == op.Variable and (variable.operands or is_data(variable.type.element)):
                builder.store(
                    variable,
                    variable.operands[0] if variable.operands else self.program.undefined(variable.type.element),
                )
                variable.operands = NO_VALUES
        body = copy_region(callee.body, copies)
        if call.scope is not None or self.program.annotations or self.program.line_files:
            self._relocate(body, None if call.scope is None else CallSite(self.program, call, call.scope))
        if self._shapes[callee].is_simple:
            last = body.code.pop()
            builder.code += body.code
            call.replacement = last.operands[0] if last.operands else None
        else:
            without_returns(builder, call, body)
        if call.replacement is not None and call.decoration(Decoration.NonUniform) is not None:
            call.replacement = builder.emit(op.CopyObject, call.type, [call.replacement])
            call.replacement.decorations = call.decorations

    def _relocate(self, region: Region, site: CallSite | None) -> None:
        code, region.code = region.code, []
        for value in code:
            scope, kind = value.scope, debug_kind(value)
            value.scope = None if site is None or scope is None else site.scope(scope)
            holder = value.operands[HOLDER] if kind == Debug.Declare else value
            if kind == Debug.Declare and holder.opcode != op.Variable:
                if not holder.type.form & forms.POINTER or is_data(holder.type):
                    region.code.append(restated(self.program, value, Debug.Value, holder))
            elif kind != Debug.FunctionDefinition:
                region.code.append(value)
            for inner in value.regions:
                self._relocate(inner, site)


def may_shrink_if_flat(program: Program) -> bool:
    """Whether there are calls left, and so few that inlining them all could make the program smaller."""
    flat: dict[Function, int] = {}
    size = calls = 0
    for function in program.functions if len(program.functions) > 1 else []:
        code = instructions(function.body)
        inlined = [flat[each.callee] for each in code if each.callee is not None and is_inlinable(each.callee)]
        flat[function] = len(code) + sum(inlined)
        size, calls = size + len(code), calls + len(inlined)
    return calls > 0 and sum([flat[entry.function] for entry in program.entry_points]) <= _MOST_HOPEFUL_GROWTH * size


def is_inlinable(function: Function) -> bool:
    """A parameter may be volatile where its argument is not."""
    if any(parameter.decoration(Decoration.Volatile) for parameter in function.body.parameters):
        return False
    return bool(function.body.code) and not function.control & FunctionControl.DontInline

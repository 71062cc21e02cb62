"""The optimiser's passes, in order."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import Decoration
from shadewright.ir.nodes import Function, Value, find_decoration
from shadewright.ir.program import Program
from shadewright.ir.rewrite import callees, instructions, reachable_functions
from shadewright.passes.optimize.arguments import pass_by_value
from shadewright.passes.optimize.context import Context
from shadewright.passes.optimize.copies import forward_copies
from shadewright.passes.optimize.dead_code import remove_dead_code
from shadewright.passes.optimize.debug import debug_kind, prune_annotations
from shadewright.passes.optimize.finishing import finish
from shadewright.passes.optimize.global_variables import drop_unused_variables, narrow_variables
from shadewright.passes.optimize.inlining import Inliner, is_inlinable
from shadewright.passes.optimize.promotion import promote_variables
from shadewright.passes.optimize.simplify import simplify
from shadewright.passes.optimize.splitting import split_variables
from shadewright.passes.optimize.survey import Survey
from shadewright.passes.optimize.unrolling import unroll_loops

# Each step can make work for the others. These bound the time for code that keeps giving a little.
_MOST_ROUNDS: Final = 8
_MOST_INLINING_ROUNDS: Final = 3
_MOST_SPLITS: Final = 6


def optimize(program: Program, goal: str, inlines_all: bool = False) -> None:
    """`goal` is "size" or "speed", which always inlines all that it can."""
    context = Context(program, goal == "size", inlines_all or goal != "size")
    prune_annotations(program)
    roots = _roots(program)
    for _ in range(_MOST_INLINING_ROUNDS):
        if not _inline_and_improve(context, roots):
            break
    _drop_unreachable(program, roots)
    drop_unused_variables(program)
    for function in program.functions:
        finish(function, not context.for_size or bool(program.line_files))


def _roots(program: Program) -> list[Function]:
    """The functions that something other than code refers to."""
    roots = [entry.function for entry in program.entry_points]
    roots += [each for each in program.functions if find_decoration(each.decorations, Decoration.LinkageAttributes)]
    for annotation in program.annotations:
        roots += [operand.callee for operand in annotation.operands if operand.callee is not None]
    return roots or program.functions


def _drop_unreachable(program: Program, roots: list[Function]) -> None:
    if len(program.functions) > 1:
        program.functions = reachable_functions(roots)


def _inline_and_improve(context: Context, roots: list[Function]) -> bool:
    """Gives whether another round may find more."""
    program = context.program
    _drop_unreachable(program, roots)
    calls, pinned = _calls(program), set(roots)
    for function in program.functions if len(program.functions) > len(pinned) else []:
        pinned.update(_named_functions(function))
    if not context.inlines_all:
        pass_by_value(
            program, calls, [each for each in program.functions if each not in pinned and len(calls[each]) > 1]
        )
    inliner, changed = Inliner(context, calls), False
    for function in program.functions:
        # One that goes into its only caller is optimised there. Doing it twice would make chains of calls quadratic.
        is_absorbed = function not in pinned and len(calls[function]) == 1 and is_inlinable(function)
        if function.body.code and not is_absorbed and (inliner.inline_into(function) or function not in context.sizes):
            _improve(context, function)
            changed = True
    if len(program.functions) > 1:
        _inline_into_leftovers(context, inliner, roots)
    for function in program.functions:
        if function.body.code and function not in context.sizes:
            _improve(context, function)
    outermost = [entry.function for entry in program.entry_points if not calls[entry.function]]
    narrowed = narrow_variables(context, outermost)
    for function in narrowed:
        _improve(context, function)
    return bool(narrowed) or (changed and len(program.functions) > len(program.entry_points))


def _inline_into_leftovers(context: Context, inliner: Inliner, roots: list[Function]) -> None:
    """Into those that did not fit in their only caller after all, and drops the rest.

    Callers go first. Otherwise each function of a long chain would take in all that follow it, only to be dropped.
    """
    pending, seen = roots.copy(), set(roots)
    while pending:
        function = pending.pop()
        if function.body.code and function not in context.sizes:
            inliner.inline_into(function)
        unseen = [callee for callee in callees(function) if callee not in seen]
        seen.update(unseen)
        pending += unseen
    context.program.functions = reachable_functions(roots)


def _calls(program: Program) -> dict[Function, list[Value]]:
    calls: dict[Function, list[Value]] = {}
    for function in program.functions:
        for value in instructions(function.body):
            if value.callee is None:
                continue
            if value.callee not in calls:
                raise program.refusal(value.span, "unsupported", "this call is recursive")
            calls[value.callee].append(value)
        calls[function] = []
    return calls


def _named_functions(function: Function) -> list[Function]:
    """Those that it hands to an instruction, such as the decoder of a cooperative matrix load."""
    return [
        operand.callee
        for value in instructions(function.body)
        for operand in value.operands
        if operand.opcode == op.Function and operand.callee is not None and debug_kind(value) < 0
    ]


def _improve(context: Context, function: Function) -> None:
    for rounds in range(_MOST_ROUNDS):
        before = context.sizes.get(function, -1)
        if rounds and unroll_loops(function.body, context.for_size):
            # The indexes that became constants must be folded before the variables are looked at.
            simplify(context, function)
            remove_dead_code(context, function)
        if function.variables:
            survey = Survey(function)
            for _ in range(_MOST_SPLITS):
                if not split_variables(context.program, function, survey):
                    break
                survey = Survey(function)
            forward_copies(context, function, survey)
            promote_variables(context.program, function, survey)
        simplify(context, function)
        remove_dead_code(context, function)
        if context.sizes[function] == before:
            break

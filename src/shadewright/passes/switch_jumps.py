"""Rewrites the jumps in switches that a text language cannot say."""

from __future__ import annotations

from shadewright.grammar import op
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Region, Value
from shadewright.ir.types import BOOL, VOID


def route_breaks(builder: Builder, switch: Value) -> Value | None:
    """An `Expansion` for ops.SWITCH: in text, `break` leaves only the switch, so a flag carries it on to the loop."""
    return _route(builder, switch, [ops.BREAK])


def route_breaks_and_continues(builder: Builder, switch: Value) -> Value | None:
    """For compilers that also refuse `continue` in a switch."""
    return _route(builder, switch, [ops.BREAK, ops.CONTINUE])


def _route(builder: Builder, switch: Value, jumps: list[int]) -> Value | None:
    flags: list[tuple[int, Value]] = []
    for jump in jumps:
        ending: list[Region] = []
        _add_ending_in(switch, jump, ending)
        if not ending:
            continue
        flag = builder.variable(BOOL, "breaks" if jump == ops.BREAK else "continues")
        builder.store(flag, builder.program.boolean(False))
        flags.append((jump, flag))
        for region in ending:
            last = region.code[-1]
            region.code.insert(-1, Value(op.Store, VOID, [flag, builder.program.boolean(True)], last.span))
            last.opcode = ops.LEAVE
    if not flags:
        return None
    builder.code.append(switch)
    for jump, flag in flags:
        builder.open_if(builder.load(flag))
        builder.terminate(jump)
        builder.close()
    return builder.program.boolean(False)


def _add_ending_in(construct: Value, jump: int, found: list[Region]) -> None:
    """Inner switches are already done, and an inner loop's jumps are its own."""
    for region in construct.regions:
        if region.code[-1].opcode == jump:
            found.append(region)
        for value in region.code:
            if value.opcode == ops.IF:
                _add_ending_in(value, jump, found)


def merge_falling_cases(builder: Builder, switch: Value) -> Value | None:
    """An `Expansion` for ops.SWITCH: cases that fall through become one, which skips its first parts as needed.

    Nothing is duplicated, so barriers and derivatives stay as they were.
    """
    cases: list[Region] = []
    run: list[Region] = []
    for case in switch.regions:
        run.append(case)
        if case.code[-1].opcode != ops.FALL:
            cases.append(case if len(run) == 1 else _merged(builder, switch.operands[0], run))
            run = []
    switch.regions = cases
    return None


def _merged(builder: Builder, selector: Value, run: list[Region]) -> Region:
    merged, around = Region(), builder.code
    merged.labels = [label for case in run for label in case.labels]
    merged.is_default = any(case.is_default for case in run)
    builder.code = merged.code
    has_entered = builder.program.boolean(False)
    for index, case in enumerate(run[:-1]):
        if case.is_default:
            later = _matches(builder, selector, [label for each in run[index + 1 :] for label in each.labels])
            has_entered = builder.emit(op.LogicalNot, BOOL, [later])
        else:
            has_entered = _matches(builder, selector, case.labels, has_entered)
        if len(case.code) > 1:
            case.code[-1].opcode = ops.EXIT
            builder.open_if(has_entered)
            builder.close().regions[0].code = case.code
    merged.code += run[-1].code
    builder.code = around
    return merged


def _matches(builder: Builder, selector: Value, labels: list[int], known: Value | None = None) -> Value:
    result = builder.program.boolean(False) if known is None else known
    for label in labels:
        equal = builder.compare(op.IEqual, selector, builder.program.scalar(selector.type, label))
        result = equal if result.is_global else builder.emit(op.LogicalOr, BOOL, [result, equal])
    return result

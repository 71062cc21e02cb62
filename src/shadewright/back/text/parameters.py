"""For languages that copy arguments in and out, where a pointer parameter is `inout` only if it is written."""

from __future__ import annotations

from shadewright.back.text.printer import Syntax
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.ir.nodes import NO_VALUES, Function, Region, Value
from shadewright.ir.rewrite import instructions, root_of
from shadewright.spirv import forms


def is_copied(value: Value) -> bool:
    return value.type.storage == StorageClass.Function and not value.type.element.form & (forms.RAY_QUERY | forms.OTHER)


def written_parameters(syntax: Syntax) -> set[Value]:
    """Also rewrites the calls that pass a variable only because SPIR-V has no other way."""
    functions = syntax.program.functions
    read: set[Value] = set()
    written: set[Value] = set()
    if any(each.type.storage == StorageClass.Function for function in functions for each in function.body.parameters):
        for function in functions:
            _pass_directly(function.body, _note_accesses(syntax, function, read, written), written)
    return written


def _pass_directly(region: Region, counts: dict[Value, int], written: set[Value]) -> None:
    """A variable that is stored once, only to be passed to a parameter that is not written, gives way to its value."""
    stores: dict[Value, Value] = {}
    needless: set[Value] = set()
    for value in region.code:
        callee = value.callee
        if value.opcode == op.Store and counts.get(value.operands[0]) == 2:
            stores[value.operands[0]] = value
        for index, parameter in enumerate(NO_VALUES if callee is None else callee.body.parameters):
            store = stores.get(value.operands[index])
            if store is not None and parameter not in written:
                value.operands[index] = store.operands[1]
                needless.add(store)
        for inner in value.regions:
            _pass_directly(inner, counts, written)
    if needless:
        region.code = [value for value in region.code if value not in needless]


def _note_accesses(syntax: Syntax, function: Function, read: set[Value], written: set[Value]) -> dict[Value, int]:
    """Callees come first, so a call does to each argument what is known of its parameter. Counts variables' uses."""
    counts = dict.fromkeys(function.variables, 0)
    for value in instructions(function.body):
        for operand in value.operands:
            if operand.opcode == op.Variable and not operand.is_global:
                counts[operand] += 1
        callee = value.callee
        if callee is not None:
            _note_call(syntax, value, callee, read, written)
        elif value.opcode not in (op.AccessChain, op.InBoundsAccessChain):
            for operand in value.operands:
                if operand.type.storage == StorageClass.Function:
                    (read if value.opcode == op.Load else written).add(root_of(operand))
    return counts


def _note_call(syntax: Syntax, call: Value, callee: Function, read: set[Value], written: set[Value]) -> None:
    # Each variable that the call reaches, and whether it is written.
    reached: dict[Value, bool] = {}
    for parameter, argument in zip(callee.body.parameters, call.operands, strict=True):
        writes = parameter in written
        if is_copied(parameter) and (writes or parameter in read):
            root = root_of(argument)
            if root in reached and (writes or reached[root]) and call.operands.count(argument) > 1:
                raise syntax.refusal(call.span, "way to pass one variable twice to a function that writes to it")
            reached[root] = writes
            (written if writes else read).add(root)

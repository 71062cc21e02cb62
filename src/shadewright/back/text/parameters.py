"""For languages that copy arguments in and out, where a pointer parameter is `inout` only if it is written."""

from __future__ import annotations

from shadewright.back.text.printer import Syntax
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.ir import ops
from shadewright.ir.nodes import NO_VALUES, Function, Region, Value
from shadewright.ir.program import Program
from shadewright.ir.rewrite import root_of
from shadewright.spirv import forms


def is_copied(value: Value) -> bool:
    return value.type.storage == StorageClass.Function and not value.type.element.form & (forms.RAY_QUERY | forms.OTHER)


def takes_variables(program: Program) -> bool:
    """Whether any function has a pointer to a caller's variable."""
    return any(
        each.type.storage == StorageClass.Function
        for function in program.functions
        for each in function.body.parameters
    )


def written_parameters(syntax: Syntax) -> set[Value]:
    """Also rewrites the calls that pass a variable only because SPIR-V has no other way."""
    read: set[Value] = set()
    written: set[Value] = set()
    if takes_variables(syntax.program):
        for function in syntax.program.functions:
            for variable in function.variables:
                variable.mark = 0
            if _note_accesses(syntax, function.body, read, written):
                _pass_directly(function.body, written)
    return written


def _pass_directly(region: Region, written: set[Value]) -> None:
    """A variable that is stored once, only to be passed to a parameter that is not written, gives way to its value."""
    stores: dict[Value, Value] = {}
    needless: set[Value] = set()
    for value in region.code:
        callee = value.callee
        if value.opcode == op.Store and _is_local_variable(value.operands[0]) and value.operands[0].mark == 2:
            stores[value.operands[0]] = value
        for index, parameter in enumerate(NO_VALUES if callee is None else callee.body.parameters):
            store = stores.get(value.operands[index])
            if store is not None and parameter not in written:
                value.operands[index] = store.operands[1]
                needless.add(store)
        for inner in value.regions:
            _pass_directly(inner, written)
    if needless:
        region.code = [value for value in region.code if value not in needless]


def _is_local_variable(value: Value) -> bool:
    return value.opcode == op.Variable and not value.is_global


def _note_accesses(syntax: Syntax, region: Region, read: set[Value], written: set[Value]) -> bool:
    """Callees come first, so a call does to each argument what is known of its parameter.

    Counts each variable's uses in its mark, and gives whether there is a call.
    """
    has_call = False
    for value in region.code:
        callee = value.callee
        is_access = callee is None and value.opcode not in (op.AccessChain, op.InBoundsAccessChain)
        for operand in value.operands:
            if _is_local_variable(operand):
                operand.mark += 1
            elif is_access and operand.type.storage == StorageClass.Function:
                root = root_of(operand)
                if root.opcode == ops.PARAMETER:
                    (read if value.opcode == op.Load else written).add(root)
        if callee is not None:
            has_call = True
            _note_call(syntax, value, callee, read, written)
        for inner in value.regions:
            has_call = _note_accesses(syntax, inner, read, written) or has_call
    return has_call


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

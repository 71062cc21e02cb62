"""What passes share: walking code, replacing values, and copying regions."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.ir import ops
from shadewright.ir.nodes import NO_VALUES, EntryPoint, Function, Region, Value
from shadewright.ir.program import Program

_WITHOUT_LAYOUT: Final = (
    StorageClass.Function, StorageClass.Private, StorageClass.Input, StorageClass.Output, StorageClass.UniformConstant,
)  # fmt: skip


def instructions(region: Region) -> list[Value]:
    """In order, each construct before what it holds."""
    found: list[Value] = []
    _collect(region, found)
    return found


def _collect(region: Region, found: list[Value]) -> None:
    code, start, end = region.code, 0, 0
    for value in code:
        end += 1
        if value.regions:
            found += code[start:end]
            start = end
            for inner in value.regions:
                _collect(inner, found)
    found += code[start:] if start else code


def is_empty(region: Region) -> bool:
    return len(region.code) == 1 and region.code[0].opcode == ops.EXIT


def current(value: Value) -> Value:
    """What stands for `value` now."""
    while value.replacement is not None:
        value = value.replacement
    return value


def resolve(value: Value) -> None:
    """Updates its operands. Definitions come before uses, so one walk in order can replace and resolve."""
    index: i64 = 0
    for operand in value.operands:
        if operand.replacement is not None:
            value.operands[index] = current(operand)
        index += 1


def resolve_all(region: Region) -> None:
    for value in region.code:
        resolve(value)
        for inner in value.regions:
            resolve_all(inner)


def copy_value(value: Value, copies: dict[Value, Value]) -> Value:
    """A copy whose operands are the `copies` of its own, where they have one. It is entered there in turn."""
    operands = [copies.get(operand, operand) for operand in value.operands] if value.operands else NO_VALUES
    copy = copies[value] = Value(value.opcode, value.type, operands, value.span)
    copy.bits, copy.name, copy.decorations = value.bits, value.name, value.decorations
    copy.callee, copy.scope = value.callee, value.scope
    if value.regions:
        copy.regions = [copy_region(inner, copies) for inner in value.regions]
        copy.results = [copy_value(result, copies) for result in value.results]
    return copy


def copy_region(region: Region, copies: dict[Value, Value]) -> Region:
    """Parameters that already have a copy, such as a call's arguments, are left out."""
    copy = Region()
    copy.labels, copy.is_default, copy.control = region.labels, region.is_default, region.control
    copy.parameters = [copy_value(parameter, copies) for parameter in region.parameters if parameter not in copies]
    copy.code = [copy_value(value, copies) for value in region.code]
    return copy


def callees(function: Function) -> list[Function]:
    """Once each, those that it names as operands included."""
    found: dict[Function, None] = {}
    _add_callees(function.body, found)
    return list(found)


def _add_callees(region: Region, found: dict[Function, None]) -> None:
    for value in region.code:
        if value.callee is not None:
            found[value.callee] = None
        for operand in value.operands:
            if operand.callee is not None and value.opcode != op.ExtInst:
                found[operand.callee] = None
        for inner in value.regions:
            _add_callees(inner, found)


def reachable_functions(roots: list[Function]) -> list[Function]:
    """Callees before their callers."""
    order: list[Function] = []
    seen: set[Function] = set()
    pending = [(root, False) for root in reversed(roots)]
    while pending:
        function, is_done = pending.pop()
        if is_done:
            order.append(function)
        elif function not in seen:
            seen.add(function)
            pending.append((function, True))
            pending += [(callee, False) for callee in reversed(callees(function))]
    return order


def used_variables(functions: list[Function]) -> list[Value]:
    """The global variables that they name, once each."""
    found: dict[Value, None] = {}
    for function in functions:
        for value in instructions(function.body):
            for operand in value.operands:
                if operand.is_global and operand.opcode in (op.Variable, op.UntypedVariableKHR):
                    found[operand] = None
    return list(found)


def keep_entry_point(program: Program, entry: EntryPoint) -> None:
    """Drops the other entry points, and the functions and variables that only they need."""
    program.entry_points = [entry]
    program.functions = reachable_functions([entry.function])
    kept = {*entry.interface, *used_variables(program.functions)}
    program.variables = [variable for variable in program.variables if variable in kept]


def takes_pointer(value: Value) -> bool:
    """To memory that may have a layout."""
    for operand in value.operands:
        storage = operand.type.storage
        if storage >= 0 and storage not in _WITHOUT_LAYOUT:
            return True
    return False


def root_of(pointer: Value) -> Value:
    """The variable, parameter or other value that a pointer is derived from."""
    while pointer.opcode in (op.AccessChain, op.InBoundsAccessChain, op.CopyObject, op.ImageTexelPointer):
        pointer = pointer.operands[0]
    return pointer


def path_of(pointer: Value) -> tuple[Value, list[Value]]:
    """Where its access chains and copies start, and all their indexes."""
    indexes: list[Value] = []
    while pointer.opcode in (op.AccessChain, op.InBoundsAccessChain, op.CopyObject):
        pointer, indexes = pointer.operands[0], pointer.operands[1:] + indexes
    return pointer, indexes

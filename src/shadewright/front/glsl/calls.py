"""Calls: which function is meant, and how its arguments are copied in and out."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.front.glsl import intrinsics, library
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.conversions import coerce
from shadewright.front.glsl.memory import address, load, store, writable
from shadewright.front.glsl.operands import Operand, Overload
from shadewright.front.glsl.types import Field
from shadewright.front.glsl.unit import Unit
from shadewright.grammar.enums import StorageClass
from shadewright.ir import nodes
from shadewright.ir.nodes import Value

_MOST_LISTED: Final = 8
_KEPT_BY_PARAMETERS: Final = {
    "readonly": q.READONLY, "writeonly": q.WRITEONLY, "volatile": q.VOLATILE, "coherent": q.ANY_COHERENT,
}  # fmt: skip


def call(unit: Unit, name: str, overloads: list[Overload], arguments: list[Operand], span: i64) -> Operand:
    """Of a name that the shader has declared as a function."""
    for overload in overloads:
        if _is_exact(overload.parameters, arguments):
            return _emit(unit, overload, arguments, span)
    built_in = library.call(unit, name, arguments, span, True)
    if built_in is not None:
        return built_in
    ranked = [(overload, _ranks(unit, overload, arguments)) for overload in overloads]
    viable = [(overload, ranks) for overload, ranks in ranked if t.IMPOSSIBLE not in ranks]
    for overload, ranks in viable:
        if all(other is overload or _is_better(ranks, others) for other, others in viable):
            return _emit(unit, overload, arguments, span)
    built_in = None if viable else library.call(unit, name, arguments, span)
    if built_in is not None:
        return built_in
    given = ", ".join([str(each.type) for each in arguments])
    message = f"`{name}({given})` fits several functions equally well" if viable else f"no `{name}` takes ({given})"
    error = unit.report(span, "glsl-call", message)
    for overload, _ in (viable or ranked)[:_MOST_LISTED]:
        error.note(f"there is `{overload}`", unit.sources.location(overload.function.span))
    return unit.faulty(span)


def _is_exact(parameters: list[Field], arguments: list[Operand]) -> bool:
    if len(parameters) != len(arguments):
        return False
    for index in range(len(parameters)):
        if parameters[index].type is not arguments[index].type:
            return False
    return True


def _ranks(unit: Unit, overload: Overload, arguments: list[Operand]) -> list[int]:
    if len(overload.parameters) != len(arguments):
        return [t.IMPOSSIBLE]
    ranks: list[int] = []
    for parameter, argument in zip(overload.parameters, arguments, strict=True):
        storage, is_faulty = parameter.qualifier.storage, parameter.type.contains & t.HAS_ERROR
        inward = t.rank(argument.type, parameter.type, unit.conversions) if storage != q.OUT else t.EXACT
        outward = t.rank(parameter.type, argument.type, unit.conversions) if storage >= q.OUT else t.EXACT
        ranks.append(t.EXACT if is_faulty else max(inward, outward))
    return ranks


def _is_better(ranks: list[int], others: list[int]) -> bool:
    return ranks != others and all(ranks[index] <= others[index] for index in range(len(ranks)))


def refer(unit: Unit, overload: Overload, span: i64) -> None:
    """Notes that the current function, or a global initializer, needs `overload`."""
    if unit.function is None:
        unit.startup_callees.setdefault(overload, span)
    else:
        unit.function.add_callee(overload, span)


def _emit(unit: Unit, overload: Overload, arguments: list[Operand], span: i64) -> Operand:
    unit.effects += 1
    if overload.instruction >= 0:
        return intrinsics.call(unit, overload, arguments, span)
    builder, parameters = unit.builder, overload.parameters
    values: list[Value] = []
    copied: list[int] = []
    for index in range(len(arguments)):
        parameter, argument = parameters[index], arguments[index]
        storage = parameter.qualifier.storage
        if argument.flags & q.MEMORY:
            _check_memory_qualifiers(unit, parameter, argument)
        if parameter.type.contains & t.OPAQUE:
            values.append(_handle(unit, parameter, argument))
        elif storage < q.OUT:
            values.append(coerce(unit, argument, parameter.type, "this argument"))
        elif not writable(unit, argument):
            return unit.faulty(span)
        elif argument.type is parameter.type and _is_unshared(argument, values):
            values.append(address(unit, argument))
        else:
            values.append(builder.variable(unit.ir(parameter.type), parameter.name))
            copied.append(index)
            if storage == q.INOUT:
                builder.store(values[-1], coerce(unit, argument, parameter.type, "this argument"))
    refer(unit, overload, span)
    builder.span = span
    result = builder.call(overload.function, values)
    for index in copied:
        copy = Operand(parameters[index].type, builder.load(values[index]), span)
        store(unit, arguments[index], coerce(unit, copy, arguments[index].type, "this argument"))
    return unit.result(overload.result.type, result, span, overload.result.qualifier.precision)


def _is_unshared(argument: Operand, earlier: list[Value]) -> bool:
    """A whole local variable needs no copy, since the callee has no other way to it."""
    pointer = argument.pointer
    if pointer is None or argument.indexes or argument.swizzle or argument.symbol is None or argument.value is not None:
        return False
    return (
        pointer is argument.symbol.pointer and pointer.type.storage == StorageClass.Function and pointer not in earlier
    )


def _check_memory_qualifiers(unit: Unit, parameter: Field, argument: Operand) -> None:
    is_own_reference = argument.field is None and argument.qualifier.storage == q.NONE
    if parameter.type.contains & (t.IMAGE | t.RESOURCE) or (parameter.type.kind == t.REFERENCE and is_own_reference):
        for name, flags in _KEPT_BY_PARAMETERS.items():
            if argument.flags & flags and not parameter.qualifier.flags & flags:
                message = f"this argument is `{name}`, so the parameter `{parameter.name}` must be too"
                unit.report(argument.span, "glsl-call", message)


def _handle(unit: Unit, parameter: Field, argument: Operand) -> Value:
    if argument.pointer is None:
        message = f"a constructed `{argument.type}` can be passed only to built-in functions"
        return load(unit, unit.error(argument.span, "glsl-call", message, "pass its parts separately"))
    pointer = address(unit, argument)
    if pointer.type is not parameter_type(unit, parameter):
        unit.has_loose_calls = True
    return pointer


def parameter_type(unit: Unit, parameter: Field) -> nodes.Type:
    type, types = parameter.type, unit.program.types
    if type.contains & t.DESCRIPTOR:
        return types.pointer(StorageClass.UniformConstant, unit.held(type, parameter.qualifier.format))
    is_pointer = parameter.qualifier.storage >= q.OUT or type.contains & t.OBJECT
    return types.pointer(StorageClass.Function, unit.ir(type)) if is_pointer else unit.ir(type)

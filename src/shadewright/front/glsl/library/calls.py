"""Calls of built-in functions. Each choice of an overload is made once in a process, and then looked up."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from shadewright.front.glsl import types as t
from shadewright.front.glsl.conversions import cast, convert, need_arithmetic
from shadewright.front.glsl.folding import splat
from shadewright.front.glsl.library import signatures as s
from shadewright.front.glsl.library.function_tables import FUNCTIONS
from shadewright.front.glsl.library.gates import are_open, declare, gates_of, report_closed
from shadewright.front.glsl.library.signatures import Call, Signature
from shadewright.front.glsl.memory import load, store, writable
from shadewright.front.glsl.operands import Operand
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.ir import nodes
from shadewright.ir.nodes import Member, Value
from shadewright.ir.program import is_constant


@final
class _Choice:
    def __init__(self, conversions: i64, types: list[t.Type], signature: Signature) -> None:
        self.conversions = conversions
        self.types = vec[t.Type](types)
        self.signature = signature


# By the function's name. A name has few, so comparing types is faster than hashing them.
_CHOSEN: Final[dict[str, list[_Choice]]] = {}
_MOST_CHOICES: Final = 256


def is_function(unit: Unit, name: str) -> bool:
    """Whether the shader's version, stage and extensions have a built-in function of this name."""
    if name in FUNCTIONS:
        for row in FUNCTIONS[name]:
            if are_open(unit, gates_of(row.needs)):
                return True
    return False


def call(unit: Unit, name: str, arguments: list[Operand], span: i64, quiet: bool = False) -> Operand | None:
    """Checks, folds or lowers a call; None if there is no such function. A void call gives `Operand(VOID, ...)`.

    An argument has not been read yet, and never has the ERROR type. With `quiet`, the shader has overloads of its own:
    only an exact match counts, and otherwise it is None. A call with side effects adds to `unit.effects`.
    """
    choices = _CHOSEN.get(name)
    if choices is None:
        if name not in FUNCTIONS:
            return None
        choices = _CHOSEN[name] = []
    conversions = -1 if quiet else unit.conversions
    signature = _recalled(choices, conversions, arguments) or _chosen(unit, name, conversions, arguments, span)
    if signature is None:
        return None if quiet else unit.faulty(span)
    if not are_open(unit, signature.gates):
        if quiet:
            return None
        given = ", ".join([str(argument.type) for argument in arguments])
        shown = f"`{name}({given})`" if is_function(unit, name) else f"`{name}`"
        report_closed(unit, signature.gates, span, shown)
        return unit.faulty(span)
    return _apply(Call(unit, signature, arguments, [], _code_type(unit, signature)), span)


def _recalled(choices: list[_Choice], conversions: i64, arguments: list[Operand]) -> Signature | None:
    count: i64 = len(arguments)
    for choice in choices:
        if choice.conversions == conversions and len(choice.types) == count:
            at: i64 = 0
            while at < count and choice.types[at] is arguments[at].type:
                at += 1
            if at == count:
                return choice.signature
    return None


def _chosen(unit: Unit, name: str, conversions: i64, arguments: list[Operand], span: i64) -> Signature | None:
    """With `conversions` -1, only an exact match counts."""
    types = [argument.type for argument in arguments]
    key = name, conversions, tuple(types)
    known = unit.library_answers.get(key)
    if isinstance(known, Signature):
        return known
    from shadewright.front.glsl.library.overloads import choose

    signature = choose(unit, name, types, span, conversions < 0)
    if signature is None:
        return None
    # Only types with a keyword outlive their shader.
    if len(_CHOSEN[name]) < _MOST_CHOICES and all(
        t.NAMED.get(type.name) is type for type in [signature.result, *types]
    ):
        _CHOSEN[name].append(_Choice(conversions, types, signature))
    else:
        unit.library_answers[key] = signature
    return signature


def _code_type(unit: Unit, signature: Signature) -> nodes.Type:
    if not signature.outputs:
        return unit.ir(signature.result)
    parts = [] if signature.result is t.VOID else [unit.ir(signature.result)]
    parts += [unit.ir(signature.parameters[index].type) for index in signature.outputs]
    return parts[0] if len(parts) == 1 else unit.program.types.struct("", [Member("", part) for part in parts])


def _apply(call: Call, span: i64) -> Operand:
    unit, signature = call.unit, call.signature
    errors, known = unit.errors, signature.pure
    for index in range(len(call.arguments)):
        value = _pass(call, index)
        known = known and is_constant(value)
        call.values.append(value)
    if unit.errors > errors:
        return unit.faulty(span)
    unit.builder.span = span
    declare(unit, signature.declares)
    if op.DPdx <= signature.opcode <= op.FwidthCoarse and is_constant(call.values[0]):
        return Operand(call.result, unit.program.zero(call.type), span)
    if not signature.pure:
        unit.effects += 1
    result: Value | None = None
    if known and signature.opcode == op.Bitcast and call.values[0].opcode == op.Constant and call.type.count == 1:
        result = unit.builder.bitcast(call.values[0], call.type)
    elif known:
        from shadewright.front.glsl.library.evaluate import fold

        result = fold(call)
    if result is None:
        lowering = signature.lowering
        result = call.emit(call.operands()) if lowering is None else lowering(call)
    if result is None:
        return unit.faulty(span)
    if signature.outputs:
        result = _write_outputs(call, result)
    if call.result is t.VOID:
        return Operand(t.VOID, result, span)
    return unit.result(call.result, result, span, signature.precision or call.precision)


def _pass(call: Call, index: int) -> Value:
    unit, argument, parameters = call.unit, call.arguments[index], call.signature.parameters
    if index >= len(parameters):
        return load(unit, argument)
    parameter = parameters[index]
    if argument.type.contains & unit.storage_only and argument.type.kind & t.PLAIN:
        need_arithmetic(unit, argument.type, argument.span)
    if parameter.mode == s.OUT:
        writable(unit, argument)
        return unit.program.literal(0)
    call.precision = max(call.precision, argument.precision)
    if parameter.mode == s.PLACE:
        return unit.program.literal(0)
    value = load(unit, convert(unit, argument, parameter.type))
    if parameter.mode == s.SPREAD:
        return splat(unit, unit.ir(parameter.spread), value)
    if parameter.mode == s.CONSTANT and not value.is_global:
        call.refuse(index, "must be a constant expression", None, "glsl-constant")
    return value


def _write_outputs(call: Call, whole: Value) -> Value:
    unit, signature = call.unit, call.signature
    first = int(signature.result is not t.VOID)
    for position, index in enumerate(signature.outputs):
        part = unit.builder.extract(whole, first + position) if first + len(signature.outputs) > 1 else whole
        target, type = call.arguments[index], signature.parameters[index].type
        store(unit, target, part if type is target.type else cast(unit, part, type, target.type))
    return unit.builder.extract(whole, 0) if first else whole

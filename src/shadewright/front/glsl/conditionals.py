"""`&&`, `||` and `?:`. Their later operands are emitted aside, and put under a branch only if they need one."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from shadewright.base.source import join_spans
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.conversions import coerce
from shadewright.front.glsl.folding import compose, extract, operate, splat
from shadewright.front.glsl.memory import load
from shadewright.front.glsl.operands import Operand
from shadewright.front.glsl.operators import binary
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.ir import ops
from shadewright.ir.builder import Chain
from shadewright.ir.nodes import Value
from shadewright.ir.program import is_constant
from shadewright.ir.types import BOOL
from shadewright.spirv import forms

_MOST_SPECULATED: Final = 8
_MOST_NESTED_ARMS: Final = 8
_LARGEST_SPECIALIZED: Final = 4096


@final
class Aside:
    """An operand, and the code that computes it. Between making one and `end`, code goes here."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.code: list[Value] = []
        self.operand: Operand
        self._around = unit.builder.code
        self._was_reachable = unit.builder.reachable
        unit.builder.code = self.code
        unit.branch_depth += 1
        unit.aside_depth += 1

    def end(self, operand: Operand) -> Aside:
        if not operand.type.contains & t.OPAQUE:
            load(self.unit, operand)
        self.operand = operand
        self.close()
        return self

    def close(self) -> None:
        self.unit.builder.code, self.unit.builder.reachable = self._around, self._was_reachable
        self.unit.branch_depth -= 1
        self.unit.aside_depth -= 1

    def emit(self, type: Type) -> Value:
        self.place()
        return coerce(self.unit, self.operand, type, "this branch")

    def place(self) -> None:
        """A call such as `EmitMeshTasksEXT` can have ended the code."""
        builder, code = self.unit.builder, self.code
        ends = bool(code) and ops.ends_function(code[-1].opcode)
        builder.code.extend(code[:-1] if ends else code)
        if ends:
            builder.terminate(code[-1].opcode, code[-1].operands)

    def is_harmless(self) -> bool:
        """Whether it is cheap, and can be evaluated where the shader does not ask for it."""
        if len(self.code) > _MOST_SPECULATED:
            return False
        for value in self.code:
            opcode = value.opcode
            if opcode == op.Load or opcode == op.AccessChain:
                if not _is_always_there(value):
                    return False
            elif not (op.Any <= opcode <= op.FUnordGreaterThanEqual or op.SNegate <= opcode <= op.FMul):
                if not op.VectorShuffle <= opcode <= op.CompositeExtract:
                    return False
        return True


def _is_always_there(access: Value) -> bool:
    for operand in access.operands[1:]:
        if not is_constant(operand):
            return False
    storage = access.operands[0].type.storage
    return storage in (StorageClass.Function, StorageClass.Private, StorageClass.Input, StorageClass.PushConstant)


def short_circuit(unit: Unit, kind: i64, left: Operand, right: Aside, at: i64) -> Operand:
    """`left` has been loaded."""
    builder = unit.builder
    if left.type is not t.BOOL or right.operand.type is not t.BOOL or right.is_harmless():
        builder.code.extend(right.code)
        return binary(unit, kind, left, right.operand, at)
    span = builder.span = join_spans(left.span, right.operand.span)
    first = load(unit, left)
    construct = builder.open_if(first, [BOOL])
    for truth in (True, False):
        builder.terminate(ops.EXIT, [right.emit(t.BOOL) if truth == (kind == tk.AND_AND) else first])
        if truth:
            builder.open_else()
    builder.close()
    return Operand(t.BOOL, construct.results[0], span)


def choose(unit: Unit, conditions: list[Aside], choices: list[Aside]) -> Operand:
    """`c0 ? x0 : c1 ? x1 : x2`, which has one more choice than conditions."""
    span = join_spans(conditions[0].operand.span, choices[-1].operand.span)
    type = _common_type(unit, choices)
    if type is t.ERROR or any(each.operand.type is not t.BOOL for each in conditions):
        return unit.faulty(span)
    unit.builder.span = span
    precision = flags = 0
    for choice in choices:
        precision, flags = max(precision, choice.operand.precision), flags | choice.operand.flags
    is_known = all(not each.code for each in conditions + choices)
    unit.effects += not is_known and type.kind != t.REFERENCE
    if len(conditions) > _MOST_NESTED_ARMS and not is_known:
        return Operand(type, _chain(unit, conditions, choices, type), span, precision)
    rest = choices[-1]
    for index in range(len(conditions) - 1, -1, -1):
        around = Aside(unit)
        value = _select(unit, conditions[index].emit(t.BOOL), choices[index], rest, type)
        rest = around.end(Operand(type, value, span, precision))
    rest.emit(type)
    rest.operand.flags = flags & q.NONUNIFORM
    return rest.operand


def _common_type(unit: Unit, choices: list[Aside]) -> Type:
    type = choices[-1].operand.type
    for choice in reversed(choices):
        other = choice.operand.type
        if (type.contains | other.contains) & t.HAS_ERROR:
            return t.ERROR
        if other.contains & (t.OPAQUE | t.BLOCK) or other is t.STRING or other is t.FUNCTION:
            return unit.error(choice.operand.span, "glsl-operator", f"`?:` cannot choose a `{other}`").type
        if t.rank(other, type, unit.conversions) == t.IMPOSSIBLE:
            if t.rank(type, other, unit.conversions) == t.IMPOSSIBLE:
                message = f"the branches of `?:` differ: `{other}` and `{type}`"
                return unit.error(choice.operand.span, "type-mismatch", message).type
            type = other
    return type


def _select(unit: Unit, condition: Value, if_true: Aside, if_false: Aside, type: Type) -> Value:
    builder, result = unit.builder, unit.ir(type)
    if is_constant(condition):
        return (if_true if condition.bits else if_false).emit(type)
    if type.kind & (t.SCALAR | t.VECTOR) and type.encoding < 0 and if_true.is_harmless() and if_false.is_harmless():
        each = splat(unit, unit.ir(t.vector(t.BOOL, type.count)), condition)
        return operate(unit, op.Select, result, [each, if_true.emit(type), if_false.emit(type)])
    if condition.is_global and if_true.operand.is_constant_expression() and if_false.operand.is_constant_expression():
        if type.kind & (t.MATRIX | t.STRUCT | t.ARRAY) and type.scalars <= _LARGEST_SPECIALIZED:
            return _select_parts(unit, condition, if_true.emit(type), if_false.emit(type))
    construct = builder.open_if(condition, None if type is t.VOID else [result])
    for choice in (if_true, if_false):
        value = choice.emit(type)
        builder.terminate(ops.EXIT, [] if type is t.VOID else [value])
        if choice is if_true:
            builder.open_else()
    builder.close()
    return construct if type is t.VOID else construct.results[0]


def _select_parts(unit: Unit, condition: Value, if_true: Value, if_false: Value) -> Value:
    type = if_true.type
    if type.form & forms.SCALAR:
        return operate(unit, op.Select, type, [condition, if_true, if_false])
    indexes = range(len(type.members) or type.count)
    parts = [_select_parts(unit, condition, extract(unit, if_true, at), extract(unit, if_false, at)) for at in indexes]
    return compose(unit, type, parts)


def _chain(unit: Unit, conditions: list[Aside], choices: list[Aside], type: Type) -> Value:
    builder = unit.builder
    chain, result = Chain(builder), None if type is t.VOID else builder.variable(unit.ir(type))
    for index, choice in enumerate(choices):
        chain.next()
        if index < len(conditions):
            chain.arm(conditions[index].emit(t.BOOL))
        value = choice.emit(type)
        if result is not None:
            builder.store(result, value)
    chain.close()
    return value if result is None else builder.load(result)

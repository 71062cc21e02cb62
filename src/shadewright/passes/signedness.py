"""Makes an integer operation's types agree with its opcode.

SPIR-V's OpSDiv divides as signed whatever the types say, and OpIAdd takes any mix. In the text languages the types
decide, so operands and results are bitcast.
"""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import Decoration
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Type, Value
from shadewright.ir.opcode_maps import OpcodeTable
from shadewright.ir.program import Program
from shadewright.ir.rewrite import instructions
from shadewright.passes.expand import Expansion
from shadewright.spirv import forms

_UNSIGNED: Final = 0
_SIGNED: Final = 1
# That of the result, or else of the first operand.
_ALIKE: Final = 2

_ALL: Final = 99
# The signedness, how many leading operands take it, whether the result does, and the opcodes.
_ROWS: Final[list[tuple[int, int, bool, list[int]]]] = [
    (_ALIKE, _ALL, True, [op.IAdd, op.ISub, op.IMul, op.BitwiseAnd, op.BitwiseOr, op.BitwiseXor, op.Not, op.IEqual]),
    (_ALIKE, _ALL, True, [op.INotEqual, op.BitReverse]),
    (_ALIKE, 1, True, [op.ShiftLeftLogical]),
    (_SIGNED, _ALL, True, [op.SNegate, op.SDiv, op.SRem, op.SMod, op.SLessThan, op.SLessThanEqual, op.SGreaterThan]),
    (_SIGNED, _ALL, True, [op.SGreaterThanEqual, op.SConvert, op.ConvertSToF, op.ConvertFToS]),
    (_SIGNED, _ALL, True, [ops.GLSL + each for each in (GLSL.SAbs, GLSL.SSign, GLSL.SMin, GLSL.SMax, GLSL.SClamp)]),
    (_SIGNED, _ALL, True, [ops.GLSL + GLSL.FindSMsb, ops.GLSL + GLSL.Ldexp]),
    (_SIGNED, 1, True, [op.ShiftRightArithmetic, op.BitFieldSExtract]),
    (_UNSIGNED, _ALL, True, [op.UDiv, op.UMod, op.ULessThan, op.ULessThanEqual, op.UGreaterThan, op.UGreaterThanEqual]),
    (_UNSIGNED, _ALL, True, [op.UConvert, op.ConvertUToF, op.ConvertFToU]),
    (_UNSIGNED, _ALL, True, [ops.GLSL + each for each in (GLSL.UMin, GLSL.UMax, GLSL.UClamp)]),
    (_UNSIGNED, 1, True, [op.ShiftRightLogical, op.BitFieldUExtract]),
    (_UNSIGNED, 1, False, [ops.GLSL + GLSL.FindUMsb]),
]
_RULES: Final = {opcode: (sign, count, result) for sign, count, result, opcodes in _ROWS for opcode in opcodes}
_RULE_TABLE: Final = OpcodeTable(_RULES)


def with_sign(program: Program, type: Type, signed: bool) -> Type:
    if type.signed == signed or not type.form & (forms.INTS | forms.INT_COOPERATIVE):
        return type
    return program.types.shaped_like(type, program.types.integer(type.width, signed))


def as_signed(builder: Builder, value: Value, signed: bool) -> Value:
    """Anything but an integer stays as it is."""
    type = with_sign(builder.program, value.type, signed)
    if value.opcode == op.Bitcast and value.operands[0].type is type and not value.name:
        return value.operands[0]
    return builder.bitcast(value, type)


def computed_as(
    builder: Builder, value: Value, signed: bool, operands: int = _ALL, result: bool = True
) -> Value | None:
    """An `Expansion` that does `value` with this signedness."""
    for index in range(min(operands, len(value.operands))):
        value.operands[index] = as_signed(builder, value.operands[index], signed)
    type = with_sign(builder.program, value.type, signed) if result else value.type
    if type is value.type:
        return None
    return builder.bitcast(builder.emit(value.opcode, type, value.operands), value.type)


def _match(builder: Builder, value: Value) -> Value | None:
    rule = _RULE_TABLE.get(value.opcode)
    assert rule is not None
    sign, count, result = rule
    model = value.type if value.type.width else value.operands[0].type
    return computed_as(builder, value, model.signed if sign == _ALIKE else sign == _SIGNED, count, result)


def counting_step(loop: Value) -> Value | None:
    """The addition in `for (; i < n; i++)`, if the loop is one in which nothing else changes `i`."""
    body, continuing = loop.regions[0], loop.regions[1]
    store = continuing.code[-2] if len(continuing.code) > 1 else loop
    guard = next((each for each in body.code if each.regions), loop)
    if store.opcode != op.Store or guard.opcode != ops.IF or guard.regions[1].code[-1].opcode != ops.BREAK:
        return None
    counter, step, test = store.operands[0], store.operands[1], guard.operands[0]
    is_local = counter.opcode == op.Variable and not counter.is_global
    is_below = test.opcode == (op.SLessThan if step.type.signed else op.ULessThan)
    if not is_local or step.opcode != op.IAdd or not is_below or step.type.form != forms.INT:
        return None
    code = instructions(body) + instructions(continuing)
    users = [each for each in code if counter in each.operands and each is not store]
    is_counted = (
        test.operands[0] in users and step.operands[0] in users and all(each.opcode == op.Load for each in users)
    )
    is_by_one = step.operands[1].opcode == op.Constant and step.operands[1].bits == 1
    return step if is_counted and is_by_one else None


def mark_counter(builder: Builder, loop: Value) -> Value | None:
    """An `Expansion` for ops.LOOP: a counting step cannot overflow, so `WRAP_SIGNED` leaves it be."""
    step = counting_step(loop)
    if step is not None and step.type.signed:
        builder.program.decorate(step, Decoration.NoSignedWrap)
    return None


def _wrap(builder: Builder, value: Value) -> Value | None:
    if value.decorations and value.decoration(Decoration.NoSignedWrap) is not None:
        return _match(builder, value)
    if value.opcode == op.SNegate:
        value.opcode, value.operands = op.ISub, [builder.program.zero(value.type), value.operands[0]]
    return computed_as(builder, value, False)


MATCH_SIGNEDNESS: Final[dict[int, Expansion]] = dict.fromkeys(_RULES, _match)
# To lay over those, for a language in which signed overflow is undefined.
WRAP_SIGNED: Final[dict[int, Expansion]] = dict.fromkeys(
    [op.IAdd, op.ISub, op.IMul, op.SNegate, op.ShiftLeftLogical], _wrap
)

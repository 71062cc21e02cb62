"""Checks and emits the unary, binary and assignment operators."""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from shadewright.base.source import join_spans
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import references
from shadewright.front.glsl import types as t
from shadewright.front.glsl.conversions import cast, coerce, convert, need_arithmetic, number
from shadewright.front.glsl.folding import compose, extract, operate, splat
from shadewright.front.glsl.memory import load, store, warn_if_unset, writable
from shadewright.front.glsl.operands import Operand
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.ir.nodes import Value
from shadewright.ir.program import is_constant
from shadewright.ir.types import BOOL

_VECTORS: Final = t.VECTOR | t.LONG_VECTOR
_MOST_COMPARED: Final = 1 << 16
# From STAR to OR_OR: the opcodes for booleans, signed and unsigned integers and floats, or 0.
_OPCODES: Final = vec[i64]([
    0, op.IMul, op.IMul, op.FMul,
    0, op.SDiv, op.UDiv, op.FDiv,
    0, op.SMod, op.UMod, 0,
    0, op.IAdd, op.IAdd, op.FAdd,
    0, op.ISub, op.ISub, op.FSub,
    0, op.ShiftLeftLogical, op.ShiftLeftLogical, 0,
    0, op.ShiftRightArithmetic, op.ShiftRightLogical, 0,
    0, op.BitwiseAnd, op.BitwiseAnd, 0,
    0, op.BitwiseXor, op.BitwiseXor, 0,
    0, op.BitwiseOr, op.BitwiseOr, 0,
    0, op.SLessThan, op.ULessThan, op.FOrdLessThan,
    0, op.SGreaterThan, op.UGreaterThan, op.FOrdGreaterThan,
    0, op.SLessThanEqual, op.ULessThanEqual, op.FOrdLessThanEqual,
    0, op.SGreaterThanEqual, op.UGreaterThanEqual, op.FOrdGreaterThanEqual,
    op.LogicalEqual, op.IEqual, op.IEqual, op.FOrdEqual,
    op.LogicalNotEqual, op.INotEqual, op.INotEqual, op.FUnordNotEqual,
    op.LogicalAnd, 0, 0, 0,
    op.LogicalNotEqual, 0, 0, 0,
    op.LogicalOr, 0, 0, 0,
])  # fmt: skip


def _opcode(kind: i64, type: Type) -> i64:
    category = type.category
    if not category or type.encoding >= 0:
        return 0
    return _OPCODES[4 * (kind - tk.STAR) + min(category >> 1, i64(3))]


def common_base(unit: Unit, left: Type, right: Type) -> Type | None:
    """The component type that those of both convert to."""
    if left.base is right.base or t.scalar_rank(right.base, left.base, unit.conversions) != t.IMPOSSIBLE:
        return left.base
    return right.base if t.scalar_rank(left.base, right.base, unit.conversions) != t.IMPOSSIBLE else None


def binary(unit: Unit, kind: i64, left: Operand, right: Operand, at: i64) -> Operand:
    """`at` is the operator's span. Both sides are evaluated, whatever the operator."""
    first, second = load(unit, left), load(unit, right)
    span = unit.builder.span = join_spans(left.span, right.span)
    a, b = left.type, right.type
    if (a.contains | b.contains) & (unit.storage_only | t.HAS_ERROR):
        if not (a.contains | b.contains) & t.HAS_ERROR:
            need_arithmetic(unit, a if a.contains & unit.storage_only else b, at)
        return unit.faulty(span)
    if a.base is not b.base and a.category and b.category and kind != tk.SHIFT_LEFT and kind != tk.SHIFT_RIGHT:
        base = common_base(unit, a, b)
        if base is None or not _may_convert(a, b, base):
            return _misfit(unit, kind, left, right, at)
        a, b = unit.types.rebased(a, base), unit.types.rebased(b, base)
        first, second = cast(unit, first, left.type, a), cast(unit, second, right.type, b)
    result: Operand | None = None
    if (a.kind | b.kind) & t.REFERENCE:
        result = references.arithmetic(unit, kind, left, right, span)
    elif kind < tk.LESS:
        result = _arithmetic(unit, kind, a, first, b, second, max(left.precision, right.precision))
    elif a is b and a.kind == t.SCALAR and _opcode(kind, a):
        result = Operand(t.BOOL, operate(unit, _opcode(kind, a), BOOL, [first, second]), span)
    elif a is b and (kind == tk.EQUAL or kind == tk.NOT_EQUAL) and _is_comparable(a):
        result = Operand(t.BOOL, _equality(unit, kind, a, first, second), span)
    if result is None:
        return _misfit(unit, kind, left, right, at)
    if (left.flags | right.flags) & q.NONUNIFORM:
        result.flags = q.NONUNIFORM
        unit.mark_nonuniform(load(unit, result))
    return result


def _may_convert(a: Type, b: Type, base: Type) -> bool:
    if (a.contains | b.contains) & (t.COOPERATIVE_MATRIX | t.HAS_ENCODED_FLOAT):
        return False
    return not (a.kind | b.kind) & t.MATRIX or t.matrix(base, 2, 2).kind == t.MATRIX


def _misfit(unit: Unit, kind: i64, left: Operand, right: Operand, at: i64) -> Operand:
    a, b, remedy = left.type, right.type, None
    if kind == tk.PERCENT and (a.category | b.category) & t.FLOATING:
        remedy = "`mod(x, y)` is the remainder of floats"
    elif tk.LESS <= kind <= tk.GREATER_EQUAL and (a.kind | b.kind) & t.VECTOR:
        remedy = "`lessThan` and its kin compare vectors"
    elif a.base is not b.base and a.category and b.category and common_base(unit, a, b) is None:
        remedy = f"`{a.base}` and `{b.base}` do not convert implicitly here; convert one with a constructor"
    unit.report(at, "glsl-operator", f"`{tk.SPELLINGS[kind]}` cannot take `{a}` and `{b}`", remedy)
    return unit.faulty(join_spans(left.span, right.span))


def _arithmetic(unit: Unit, kind: i64, a: Type, first: Value, b: Type, second: Value, precision: i64) -> Operand | None:
    opcode, span = _opcode(kind, a), unit.builder.span
    if kind == tk.STAR and b.kind == t.SCALAR and a.kind == t.COOPERATIVE_MATRIX and a.category & t.NUMERIC:
        return Operand(a, unit.builder.emit(op.MatrixTimesScalar, first.type, [first, second]), span)
    if not opcode or not b.category:
        return None
    if (a.kind | b.kind) & (t.MATRIX | t.COOPERATIVE_MATRIX):
        return _matrices(unit, kind, a, first, b, second, precision)
    if kind == tk.SHIFT_LEFT or kind == tk.SHIFT_RIGHT:
        if not b.category & t.INTEGER or (b.kind != t.SCALAR and unit.types.rebased(a, b.base) is not b):
            return None
        if b.kind == t.SCALAR:
            second = splat(unit, unit.ir(unit.types.rebased(a, b)), second)
    elif a is not b:
        if (a.kind != t.SCALAR and b.kind != t.SCALAR) or (kind != tk.STAR and "coopvecNV" in (a.family, b.family)):
            return None
        if opcode == op.FMul and not (first.is_global and second.is_global):
            opcode = op.VectorTimesScalar
            if a.kind == t.SCALAR:
                a, first, second = b, second, first
        elif a.kind == t.SCALAR:
            a, first = b, splat(unit, second.type, first)
        else:
            second = splat(unit, first.type, second)
    return unit.result(a, operate(unit, opcode, first.type, [first, second]), span, precision)


def _matrices(unit: Unit, kind: i64, a: Type, first: Value, b: Type, second: Value, precision: i64) -> Operand | None:
    builder, opcode, type = unit.builder, _opcode(kind, a), b if a.kind == t.SCALAR else a
    is_scaled = a.kind == t.SCALAR or b.kind == t.SCALAR
    if kind == tk.STAR and is_scaled and not (type.kind == t.MATRIX and is_constant(first) and is_constant(second)):
        value = builder.emit(op.MatrixTimesScalar, unit.ir(type), [second, first] if type is b else [first, second])
    elif (a.kind | b.kind) & t.WIDE:
        if a is not b or kind == tk.PERCENT or kind > tk.MINUS or (kind == tk.STAR and a.family != "coopmat"):
            return None
        value = builder.emit(opcode, first.type, [first, second])
    elif kind == tk.STAR and not is_scaled:
        if a.count != (b.element.count if b.kind == t.MATRIX else b.count):
            return None
        if a.kind == t.VECTOR:
            opcode, type = op.VectorTimesMatrix, t.vector(a.base, b.count)
        elif b.kind == t.VECTOR:
            opcode, type = op.MatrixTimesVector, a.element
        else:
            opcode, type = op.MatrixTimesMatrix, t.matrix(a.base, b.count, a.element.count)
        if is_constant(first) and is_constant(second):
            value = _constant_product(unit, type, first, second)
        else:
            value = builder.emit(opcode, unit.ir(type), [first, second])
    elif a is b or is_scaled:
        column = unit.ir(type.element)
        spread = splat(unit, column, first if a.kind == t.SCALAR else second) if is_scaled else first
        columns: list[Value] = []
        for index in range(type.count):
            x = spread if a.kind == t.SCALAR else extract(unit, first, index)
            y = spread if b.kind == t.SCALAR else extract(unit, second, index)
            columns.append(operate(unit, opcode, column, [x, y]))
        value = compose(unit, unit.ir(type), columns)
    else:
        return None
    return unit.result(type, value, builder.span, precision)


def _constant_product(unit: Unit, type: Type, first: Value, second: Value) -> Value:
    """`first` times each column of `second`, or times `second` itself if that is a vector."""
    result = unit.ir(type)
    if second.type.opcode == op.TypeMatrix:
        parts = [_constant_product(unit, type.element, first, extract(unit, second, at)) for at in range(type.count)]
        return compose(unit, result, parts)
    total = unit.program.zero(result)
    for index in range(second.type.count):
        factors = [extract(unit, first, index), splat(unit, result, extract(unit, second, index))]
        total = operate(unit, op.FAdd, result, [total, operate(unit, op.FMul, result, factors)])
    return total


def _is_comparable(type: Type) -> bool:
    others = t.OPAQUE | t.BLOCK | t.REFERENCE | t.COOPERATIVE_MATRIX | t.FOREIGN | t.SPECIAL | t.HAS_ENCODED_FLOAT
    return not type.contains & (others | t.HAS_SPECIALIZED_SIZE) and type.family != "coopvecNV"


def _equality(unit: Unit, kind: i64, type: Type, first: Value, second: Value) -> Value:
    if type.kind == t.SCALAR:
        return operate(unit, _opcode(kind, type), BOOL, [first, second])
    if type.kind & _VECTORS and not (first.is_global and second.is_global and type.count):
        each = unit.builder.emit(_opcode(kind, type), unit.ir(unit.types.rebased(type, t.BOOL)), [first, second])
        return unit.builder.emit(op.All if kind == tk.EQUAL else op.Any, BOOL, [each])
    if type.scalars > _MOST_COMPARED:
        message = f"`{type}` has too many parts to be compared whole"
        return load(unit, unit.error(unit.builder.span, "limit", message, "compare them in a loop"))
    result = first
    for index in range(len(type.fields) or type.count):
        part = type.fields[index].type if type.fields else type.element
        same = _equality(unit, kind, part, extract(unit, first, index), extract(unit, second, index))
        joining = op.LogicalAnd if kind == tk.EQUAL else op.LogicalOr
        result = operate(unit, joining, BOOL, [result, same]) if index else same
    return result


def unary(unit: Unit, kind: i64, operand: Operand, span: i64) -> Operand:
    value, type = load(unit, operand), operand.type
    unit.builder.span = span
    if kind == tk.BANG:
        opcode, fits = op.LogicalNot, type.category == t.LOGICAL and type.kind != t.VECTOR
    elif kind == tk.TILDE:
        opcode, fits = op.Not, bool(type.category & t.INTEGER) and type.kind != t.COOPERATIVE_MATRIX
    else:
        opcode = op.FNegate if type.category == t.FLOATING else op.SNegate
        fits = bool(type.category & t.NUMERIC) and (type.encoding < 0 or kind == tk.PLUS)
    if not _accepts(unit, kind, type, fits, span):
        return unit.faulty(span)
    if kind != tk.PLUS and type.kind == t.MATRIX:
        columns = [operate(unit, opcode, value.type.element, [extract(unit, value, at)]) for at in range(type.count)]
        value = compose(unit, value.type, columns)
    elif kind != tk.PLUS:
        value = operate(unit, opcode, value.type, [value])
    result = unit.result(type, value, span, operand.precision)
    result.flags = operand.flags & q.NONUNIFORM
    return result


def _accepts(unit: Unit, kind: i64, type: Type, fits: bool, span: i64) -> bool:
    if type.contains & unit.storage_only:
        need_arithmetic(unit, type, span)
    elif not fits and not type.contains & t.HAS_ERROR:
        remedy = "`not(x)` negates a vector" if kind == tk.BANG and type.category == t.LOGICAL else None
        unit.report(span, "glsl-operator", f"`{tk.SPELLINGS[kind]}` cannot take `{type}`", remedy)
    return fits


def step(unit: Unit, kind: i64, target: Operand, span: i64, is_prefix: bool) -> Operand:
    """`++` or `--`."""
    type = target.type
    fits = bool(type.category & t.NUMERIC) and type.encoding < 0
    warn_if_unset(unit, target, True)
    if not _accepts(unit, kind, type, fits, span) or not writable(unit, target):
        return unit.faulty(span)
    old = Operand(type, load(unit, target), span, target.precision)
    unit_type = type if type.kind == t.COOPERATIVE_MATRIX else type.base
    one = Operand(unit_type, number(unit, unit_type, 1), span)
    new = binary(unit, tk.PLUS if kind == tk.PLUS_PLUS else tk.MINUS, old, one, span)
    store(unit, target, load(unit, new))
    return new if is_prefix else old


def refuse_copy(unit: Unit, type: Type, span: i64) -> None:
    why = "is a block" if type.contains & t.BLOCK else "has a size that is a specialization constant"
    unit.report(span, "glsl-operator", f"`{type}` {why}, so it cannot be copied whole", "copy its parts")


def assign(unit: Unit, kind: i64, target: Operand, source: Operand, at: i64) -> Operand:
    span, type = join_spans(target.span, source.span), target.type
    load(unit, source)
    if kind != tk.ASSIGN:
        warn_if_unset(unit, target, True)
    if not writable(unit, target):
        return unit.faulty(span)
    if kind != tk.ASSIGN:
        target.flags |= q.EXCUSED
        is_converted = source.type.kind & (t.SCALAR | t.VECTOR) and kind not in (
            tk.SHIFT_LEFT_ASSIGN,
            tk.SHIFT_RIGHT_ASSIGN,
        )
        if (
            is_converted
            and t.scalar_rank(source.type.base, type.base, unit.conversions) != t.IMPOSSIBLE
            and type.category
        ):
            source = convert(unit, source, t.vector(type.base, source.type.count))
        source = binary(unit, kind - tk.COMPOUND, target, source, at)
    elif type.contains & (t.HAS_SPECIALIZED_SIZE | t.BLOCK):
        refuse_copy(unit, type, at)
    elif type.contains & unit.storage_only and not type.kind & t.PLAIN:
        need_arithmetic(unit, type, at)
    source.span = source.span if source.span >> 27 == at >> 27 else at
    value = coerce(unit, source, type, "the assignment")
    unit.builder.span = span
    store(unit, target, value)
    return Operand(type, value, span, target.precision)

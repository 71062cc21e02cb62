"""Implicit and explicit conversions between component types."""

from __future__ import annotations

from mypy_extensions import i64

from shadewright.base.target import SPIRV_1_4
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.folding import compose, extract, operate, scalar_of, splat
from shadewright.front.glsl.memory import load
from shadewright.front.glsl.operands import Operand
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.ir.nodes import Value
from shadewright.ir.program import is_constant


def coerce(unit: Unit, operand: Operand, type: Type, what: str) -> Value:
    """The operand as `type`, or else an error that says `what` needs that type."""
    source = operand.type
    if source is type:
        return load(unit, operand)
    if t.rank(source, type, unit.conversions) != t.IMPOSSIBLE:
        return cast(unit, load(unit, operand), source, type)
    if not (source.contains | type.contains) & t.HAS_ERROR:
        explicit = source.kind & t.PLAIN and type.kind & t.PLAIN and source.components() >= type.components()
        remedy = f"convert it with `{type}(...)`" if explicit else None
        unit.report(operand.span, "type-mismatch", f"{what} needs `{type}`, but this is `{source}`", remedy)
    return load(unit, unit.faulty(operand.span))


def convert(unit: Unit, operand: Operand, type: Type) -> Operand:
    """To a type of the same shape, without asking whether that is allowed."""
    if operand.type is type:
        return operand
    result = unit.result(type, cast(unit, load(unit, operand), operand.type, type), operand.span, operand.precision)
    result.flags = operand.flags & q.NONUNIFORM
    return result


def need_arithmetic(unit: Unit, type: Type, span: i64) -> None:
    """For a type that has one of the `Unit.storage_only` bits."""
    lacking = type.contains & unit.storage_only
    name = "float16" if lacking & t.HAS_FLOAT16 else "int16" if lacking & t.HAS_INT16 else "int8"
    message = f"`{type}` can only be stored and converted here; this needs {name} arithmetic"
    remedy = f"add `#extension GL_EXT_shader_explicit_arithmetic_types_{name} : require`"
    unit.report(span, "glsl-extension", message, remedy)


def number(unit: Unit, type: Type, amount: int) -> Value:
    """In every component of a scalar, a vector or a WIDE type."""
    return splat(unit, unit.ir(type), scalar_of(unit, unit.ir(type.base), amount))


def cast(unit: Unit, value: Value, source: Type, target: Type) -> Value:
    """Between PLAIN or WIDE types of the same shape."""
    if source.base is target.base or (unit.errors and value.opcode == op.Undef):
        return value
    result = unit.ir(target)
    if source.kind == t.MATRIX:
        columns = [extract(unit, value, index) for index in range(source.count)]
        return compose(unit, result, [cast(unit, column, source.element, target.element) for column in columns])
    if target.category == t.LOGICAL:
        if source.encoding >= 0:
            wide = unit.types.rebased(source, t.FLOAT)
            return cast(unit, cast(unit, value, source, wide), wide, target)
        opcode = op.FUnordNotEqual if source.category == t.FLOATING else op.INotEqual
        return operate(unit, opcode, result, [value, number(unit, source, 0)])
    if source.category == t.LOGICAL:
        return operate(unit, op.Select, result, [value, number(unit, target, 1), number(unit, target, 0)])
    if source.category == t.FLOATING:
        opcode = op.ConvertFToS if target.category == t.SIGNED else op.ConvertFToU
        return operate(unit, op.FConvert if target.category == t.FLOATING else opcode, result, [value])
    if target.category == t.FLOATING:
        return operate(unit, op.ConvertSToF if source.category == t.SIGNED else op.ConvertUToF, result, [value])
    return _cast_integer(unit, value, source, target)


def _cast_integer(unit: Unit, value: Value, source: Type, target: Type) -> Value:
    if value.opcode == op.Constant and source.width == target.width:
        return unit.builder.bitcast(value, unit.ir(target))
    specialized = value.is_global and not is_constant(value) and source.kind != t.COOPERATIVE_MATRIX
    if source.width != target.width:
        resized = unit.types.rebased(source, t.integer(target.width, source.category == t.SIGNED))
        if source.category == t.SIGNED:
            value = operate(unit, op.SConvert, unit.ir(target), [value])
        elif specialized and unit.spirv < SPIRV_1_4:
            # OpSpecConstantOp has no UConvert here, so the sign is extended and then masked off.
            mask = number(unit, target, (1 << min(source.width, target.width)) - 1)
            extended = operate(unit, op.SConvert, unit.ir(target), [value])
            value = operate(unit, op.BitwiseAnd, unit.ir(target), [extended, mask])
        else:
            value = operate(unit, op.UConvert, unit.ir(resized), [value])
    if value.type is unit.ir(target):
        return value
    if specialized:
        return operate(unit, op.IAdd, unit.ir(target), [value, number(unit, target, 0)])
    return operate(unit, op.Bitcast, unit.ir(target), [value])

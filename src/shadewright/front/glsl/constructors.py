"""Constructors, and the initializer lists that stand for them."""

from __future__ import annotations

from mypy_extensions import i64

from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import references
from shadewright.front.glsl import types as t
from shadewright.front.glsl.conversions import cast, coerce, need_arithmetic, number
from shadewright.front.glsl.folding import compose, extract, splat
from shadewright.front.glsl.memory import load
from shadewright.front.glsl.operands import Operand
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.ir.nodes import Value


def construct(unit: Unit, type: Type, arguments: list[Operand], span: i64) -> Operand:
    precision = flags = 0
    contains = type.contains
    for argument in arguments:
        load(unit, argument)
        precision, flags = max(precision, argument.precision), flags | argument.flags
        contains |= argument.type.contains
    unit.builder.span = span
    if contains & t.HAS_ERROR:
        return unit.faulty(span)
    if not arguments:
        return unit.error(span, "glsl-constructor", f"`{type}(...)` needs arguments")
    source = arguments[0].type
    if type.kind & (t.ARRAY | t.STRUCT):
        return aggregate(unit, type, arguments, span)
    if type.kind == t.COMBINED:
        return _combined(unit, type, arguments, span)
    result: Operand | None = None
    if (type.kind | source.kind) & t.REFERENCE:
        result = references.convert(unit, arguments[0], type, span) if len(arguments) == 1 else None
    elif type is t.ACCELERATION_STRUCTURE and len(arguments) == 1 and source in (t.UINT64, t.vector(t.UINT, 2)):
        handle = unit.builder.emit(op.ConvertUToAccelerationStructureKHR, unit.ir(type), [load(unit, arguments[0])])
        result = Operand(type, handle, span)
    elif type.category and all(each.type.category for each in arguments):
        if type.contains & unit.storage_only and type.kind == t.VECTOR and len(arguments) > 1:
            need_arithmetic(unit, type, span)
        value = _numeric(unit, type, arguments, span)
        result = unit.faulty(span) if value is None else unit.result(type, value, span, precision)
    if result is None:
        given = ", ".join([f"`{each.type}`" for each in arguments])
        # These types have the names of OpenGL's old sampling functions.
        remedy = "to sample, call `texture`" if type.name.startswith("texture") and len(arguments) > 1 else None
        return unit.error(span, "glsl-constructor", f"`{type}` cannot be made from {given}", remedy)
    result.flags = flags & q.NONUNIFORM
    return result


def _numeric(unit: Unit, type: Type, arguments: list[Operand], span: i64) -> Value | None:
    source, result, value = arguments[0].type, unit.ir(type), load(unit, arguments[0])
    if len(arguments) == 1:
        if source.kind == t.SCALAR and type.kind != t.MATRIX:
            return splat(unit, result, cast(unit, value, source, type.base))
        if source.kind & (t.SCALAR | t.MATRIX) and type.kind == t.MATRIX:
            return _resized_matrix(unit, type, source, value)
        is_same_matrix = type.kind == t.COOPERATIVE_MATRIX and source.operands == type.operands
        if source.kind == type.kind and (is_same_matrix or unit.types.rebased(source, type.base) is type):
            return cast(unit, value, source, type)
        if source.kind == t.LONG_VECTOR and not source.count and type.kind & (t.SCALAR | t.VECTOR):
            first = [cast(unit, extract(unit, value, index), source.base, type.base) for index in range(type.count)]
            return first[0] if type.kind == t.SCALAR else compose(unit, result, first)
    for argument in arguments:
        kinds = type.kind | argument.type.kind
        if kinds & t.COOPERATIVE_MATRIX or not type.count or not argument.type.count:
            return _reused(unit, type, arguments, span)
        if argument.type.kind == t.MATRIX and type.kind == t.MATRIX:
            unit.report(span, "glsl-constructor", "a matrix made from a matrix takes no other argument")
            return None
    wanted, parts = type.components(), list[Value]()
    whole = type.kind == t.VECTOR and not all(each.is_constant_expression() for each in arguments)
    if type.kind == t.MATRIX and all(each.type is type.element for each in arguments) and len(arguments) == type.count:
        return compose(unit, result, [load(unit, each) for each in arguments])
    for argument in arguments:
        if wanted <= 0:
            unit.report(argument.span, "glsl-constructor", f"`{type}` is complete before this argument")
            return None
        _add_components(unit, argument.type, load(unit, argument), type.base, wanted, whole, parts)
        wanted -= argument.type.components()
    if wanted > 0:
        message = f"`{type}` has {type.components()} components, but the arguments have {type.components() - wanted}"
        unit.report(span, "glsl-constructor", message)
        return None
    if type.kind == t.MATRIX:
        rows = type.element.count
        parts = [compose(unit, result.element, parts[at : at + rows]) for at in range(0, len(parts), rows)]
    if len(parts) == 1 and parts[0].type is result:
        return parts[0]
    return compose(unit, result, parts) if len(parts) == type.count else unit.builder.construct(result, parts)


def _add_components(
    unit: Unit, type: Type, value: Value, base: Type, wanted: int, whole: bool, parts: list[Value]
) -> None:
    """Up to `wanted` of them. With `whole`, a vector is one part."""
    if type.kind == t.SCALAR or (whole and type.kind == t.VECTOR and wanted > 1):
        if wanted < type.count:
            type, value = t.vector(type.base, wanted), unit.builder.swizzle(value, list(range(wanted)))
        parts.append(cast(unit, value, type, t.vector(base, type.count)))
        return
    for index in range(type.count):
        if wanted > 0:
            _add_components(unit, type.element, extract(unit, value, index), base, wanted, whole, parts)
        wanted -= type.element.count


def _resized_matrix(unit: Unit, type: Type, source: Type, value: Value) -> Value:
    """From another matrix, or from a scalar for the diagonal."""
    if source.kind == t.MATRIX and (source.count, source.element.count) == (type.count, type.element.count):
        return cast(unit, value, source, type)
    diagonal = cast(unit, value, source, type.base) if source.kind == t.SCALAR else number(unit, type.base, 1)
    columns: list[Value] = []
    for column in range(type.count):
        rows, parts = type.element.count, list[Value]()
        if source.kind == t.MATRIX and column < source.count:
            whole = not value.is_global and source.element.count >= rows
            _add_components(unit, source.element, extract(unit, value, column), type.base, rows, whole, parts)
            if whole:
                columns.append(parts[0])
                continue
        parts += [diagonal if row == column else number(unit, type.base, 0) for row in range(len(parts), rows)]
        columns.append(compose(unit, unit.ir(type.element), parts))
    return compose(unit, unit.ir(type), columns)


def _reused(unit: Unit, type: Type, arguments: list[Operand], span: i64) -> Value | None:
    """For cooperative matrices, and vectors that a specialization constant sizes."""
    source, value = arguments[0].type, load(unit, arguments[0])
    if len(arguments) == 1 and source.family == type.family == "coopmat" and source.operands[:3] == type.operands[:3]:
        if unit.has("GL_NV_cooperative_matrix2 GL_EXT_cooperative_matrix_maintenance1"):
            converted = cast(unit, value, source, unit.types.rebased(source, type.base))
            return unit.builder.emit(op.CooperativeMatrixConvertUseEXT, unit.ir(type), [converted])
    if type.kind == t.LONG_VECTOR and all(
        each.type.count and each.type.kind != t.COOPERATIVE_MATRIX for each in arguments
    ):
        parts: list[Value] = []
        for each in arguments:
            _add_components(unit, each.type, load(unit, each), type.base, each.type.components(), False, parts)
        return unit.builder.emit(op.CompositeConstruct, unit.ir(type), parts)
    given = ", ".join([f"`{each.type}`" for each in arguments])
    unit.report(span, "glsl-constructor", f"`{type}` cannot be made from {given}")
    return None


def aggregate(unit: Unit, type: Type, parts: list[Operand], span: i64) -> Operand:
    """From one operand for each member, element, column or component. Unsized arrays take their size from them."""
    if type.kind == t.ARRAY and type.contains & t.HAS_UNSIZED:
        type = unit.types.array(sized_like(unit, type.element, parts[0].type), type.count or len(parts), type.length)
    count = len(type.fields) or type.count
    if type.contains & t.OPAQUE or type.length is not None:
        why = "holds an opaque type" if type.length is None else "is sized by a specialization constant"
        return unit.error(span, "glsl-constructor", f"`{type}` cannot be constructed, as it {why}")
    if len(parts) != count:
        what = "member" if type.fields else "element"
        message = f"`{type}` has {count} {what}{'' if count == 1 else 's'}, not {len(parts)}"
        return unit.error(span, "glsl-constructor", message)
    if type.contains & unit.storage_only:
        need_arithmetic(unit, type, span)
    values: list[Value] = []
    precision = 0
    for index, part in enumerate(parts):
        values.append(coerce(unit, part, type.fields[index].type if type.fields else type.element, "this part"))
        precision = max(precision, part.precision)
    if unit.errors and any(value.opcode == op.Undef for value in values):
        return unit.faulty(span)
    unit.builder.span = span
    return Operand(type, compose(unit, unit.ir(type), values), span, precision)


def sized_like(unit: Unit, type: Type, model: Type) -> Type:
    """With the sizes that it lacks taken from `model`."""
    if type.kind != t.ARRAY or model.kind != t.ARRAY or not type.contains & t.HAS_UNSIZED:
        return type
    sized = type if type.count else model
    return unit.types.array(sized_like(unit, type.element, model.element), sized.count, sized.length)


def _combined(unit: Unit, type: Type, arguments: list[Operand], span: i64) -> Operand:
    texture = arguments[0].type
    shape = type.base, type.dim, type.arrayed, type.multisampled
    fits = texture.kind == t.TEXTURE and shape == (texture.base, texture.dim, texture.arrayed, texture.multisampled)
    if len(arguments) != 2 or not fits or arguments[1].type.kind != t.SAMPLER:
        wanted = type.name.replace("sampler", "texture").removesuffix("Shadow")
        return unit.error(span, "glsl-constructor", f"`{type}` is made from a `{wanted}` and a `sampler`")
    parts = [load(unit, each) for each in arguments]
    value = parts[0] if parts[0].type is unit.ir(type) else unit.builder.emit(op.SampledImage, unit.ir(type), parts)
    result = Operand(type, value, span, arguments[0].precision)
    if (arguments[0].flags | arguments[1].flags) & q.NONUNIFORM:
        result.flags = q.NONUNIFORM
        unit.mark_nonuniform(value)
    return result

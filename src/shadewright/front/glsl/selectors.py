"""Variables and their parts: members, swizzles, elements and `length`. An operand is narrowed in place."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.base.suggest import did_you_mean
from shadewright.front.glsl import library, references, stages
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.conversions import cast, need_arithmetic
from shadewright.front.glsl.folding import compose, extract, splat
from shadewright.front.glsl.memory import address, load, name_of
from shadewright.front.glsl.operands import Operand, Symbol
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.qualifiers import UNQUALIFIED
from shadewright.front.glsl.types import Field, Type
from shadewright.front.glsl.unit import VARIABLY_INDEXED, Unit
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.ir import nodes
from shadewright.ir.nodes import NO_VALUES, NO_WORDS, Value
from shadewright.ir.program import is_constant
from shadewright.ir.types import I32, U32

_COMPONENTS: Final = bytes(["xyzwrgbastpq".find(chr(code)) + 1 for code in range(128)])


def variable(unit: Unit, symbol: Symbol, span: i64) -> Operand:
    block = symbol.block
    if block is not None:
        return _member(unit, variable(unit, block, span), symbol.member, span)
    qualifier = symbol.qualifier
    operand = Operand(symbol.type, symbol.value, span, qualifier.precision)
    operand.pointer, operand.symbol, operand.qualifier = symbol.pointer, symbol, qualifier
    operand.flags = qualifier.flags
    symbol.used = True
    if symbol.built_in is not None:
        _use_built_in(unit, symbol.built_in, span)
        return library.presented(unit, symbol.built_in, operand)
    return operand


def _use_built_in(unit: Unit, field: Field, span: i64) -> None:
    if field.extensions and not unit.has(field.extensions):
        unit.need(span, f"`{field.name}`", field.extensions)
    library.use(unit, field)


def field(unit: Unit, base: Operand, name: str, at: i64, span: i64) -> Operand:
    """`base.name`, where the name is `at`."""
    if base.type.kind == t.REFERENCE or base.type.opcode == op.TypeBufferEXT:
        base = _dereference(unit, base)
    type = base.type
    if type.kind & (t.SCALAR | t.VECTOR):
        return _swizzle(unit, base, name, at, span)
    position = type.position(name)
    if position >= 0:
        return _member(unit, base, position, span)
    if type is not t.ERROR:
        remedy = "call it: `.length()`" if name == "length" else did_you_mean(name, [each.name for each in type.fields])
        unit.report(at, "glsl-member", f"`{type}` has no member `{name}`", remedy)
    return unit.faulty(span)


def _dereference(unit: Unit, reference: Operand) -> Operand:
    block = reference.type.element
    operand = Operand(block, None, reference.span)
    if reference.type.kind == t.REFERENCE:
        operand.pointer, operand.alignment = load(unit, reference), block.alignment
    else:
        from shadewright.front.glsl.heaps import buffer_pointer

        operand.pointer = buffer_pointer(unit, reference)
    operand.qualifier = block.qualifier or UNQUALIFIED
    # A variable's coherence is about what it refers to, but a member has that of the block that holds it.
    inherited = q.NONUNIFORM | (q.ANY_COHERENT | q.VOLATILE | q.NONPRIVATE if reference.field is None else 0)
    operand.flags = operand.qualifier.flags | reference.flags & inherited
    return operand


def _member(unit: Unit, base: Operand, position: int, span: i64) -> Operand:
    field = base.type.fields[position]
    qualifier = field.qualifier
    if qualifier.builtin >= 0:
        _use_built_in(unit, field, span)
    if base.alignment:
        base.alignment |= _pointee(unit, base).members[position].offset
    base.field, base.precision = field, qualifier.precision
    base.flags |= qualifier.flags
    if qualifier.format:
        base.qualifier = qualifier
    return _part(unit, base, field.type, position, span)


def _pointee(unit: Unit, place: Operand) -> nodes.Type:
    assert place.pointer is not None
    return unit.program.types.reached(place.pointer.type, place.indexes).element


def _part(unit: Unit, base: Operand, type: Type, position: int, span: i64) -> Operand:
    if base.value is None:
        base.indexes = _with_index(base.indexes, unit.program.scalar(I32, position))
    else:
        unit.builder.span = span
        base.value = extract(unit, base.value, position)
    base.type, base.span = type, span
    return base


def _with_index(indexes: list[Value], index: Value) -> list[Value]:
    """An operand's list is its own, unless it is empty."""
    if not indexes:
        return [index]
    indexes.append(index)
    return indexes


def _component(name: str, position: i64) -> i64:
    """The letter's place in xyzwrgbastpq, or -1."""
    return i64(_COMPONENTS[i64(ord(name[position]))]) - 1


def _swizzle(unit: Unit, base: Operand, name: str, at: i64, span: i64) -> Operand:
    type, family = base.type, _component(name, 0) >> 2
    components: list[int] = [] if len(name) > 1 else NO_WORDS
    component = 0
    for position in range(i64(len(name))):
        found = _component(name, position)
        if found < 0 or found >> 2 != family or found & 3 >= type.count or len(name) > 4:
            why = "a swizzle takes up to four letters from one of xyzw, rgba and stpq"
            if found >> 2 == family >= 0 and len(name) <= 4:
                why = f"it has {type.count} component{'' if type.count == 1 else 's'}"
            unit.report(at, "glsl-member", f"`{type}` has no `.{name}`", why)
            return unit.faulty(span)
        component = base.swizzle[found & 3] if base.swizzle else int(found & 3)
        if len(name) > 1:
            components.append(component)
    result = t.vector(type.base, len(name))
    if type.kind == t.SCALAR:
        unit.need(at, "a swizzle of a scalar", "GL_ARB_shading_language_420pack", 420)
        if result is type:
            return base
        return unit.result(result, splat(unit, unit.ir(result), load(unit, base)), span, base.precision)
    if len(name) == 1:
        base.swizzle = NO_WORDS
        base.alignment |= component * type.width // 8 if base.alignment else 0
        return _part(unit, base, result, component, span)
    if type.contains & unit.storage_only:
        need_arithmetic(unit, type, at)
    value = base.value
    if value is None:
        base.swizzle = components
    elif value.is_global:
        base.value = compose(unit, unit.ir(result), [extract(unit, value, index) for index in components])
    else:
        unit.builder.span = span
        base.value = unit.builder.swizzle(value, components)
    base.type, base.span = result, span
    return base


def element(unit: Unit, base: Operand, index: Operand, span: i64) -> Operand:
    index.flags |= q.EXCUSED
    type, position = base.type, load(unit, index)
    if type is t.ERROR or index.type is t.ERROR:
        return unit.faulty(span)
    if index.type.kind != t.SCALAR or not index.type.category & t.INTEGER:
        return unit.error(index.span, "type-mismatch", f"an index is an integer, but this is `{index.type}`")
    if type.kind == t.REFERENCE:
        return references.arithmetic(unit, tk.PLUS, base, index, span) or base
    if not type.kind & (t.ARRAY | t.VECTOR | t.MATRIX | t.WIDE):
        return unit.error(span, "glsl-member", f"`{type}` cannot be indexed")
    unit.builder.span = span
    known = index.integer() if is_constant(position) else VARIABLY_INDEXED
    is_bounded = type.count and type.length is None and type.kind != t.COOPERATIVE_MATRIX
    is_default_bound = type.length is not None and type.length.name != ""
    if is_constant(position) and (known < 0 or ((is_bounded or is_default_bound) and known >= type.count)):
        return unit.error(index.span, "glsl-index", f"`{type}` has no element {known}")
    if type.kind == t.ARRAY and (not type.count or unit.es):
        _note_index(unit, base, known, index.span)
    if index.type.width < 32:
        position = cast(unit, position, index.type, t.INT)
    elif index.type.width > 32:
        unit.need(index.span, "a 64-bit index", "GL_EXT_shader_64bit_indexing")
    elif unit.promotes_indexes and index.type is t.UINT and known == VARIABLY_INDEXED:
        position = cast(unit, position, t.UINT, t.UINT64)
    if index.flags & q.NONUNIFORM:
        base.flags |= q.NONUNIFORM
    if base.swizzle:
        order = compose(unit, unit.ir(t.vector(t.UINT, type.count)), [unit.program.u32(at) for at in base.swizzle])
        if known == VARIABLY_INDEXED:
            position = unit.builder.emit(op.VectorExtractDynamic, U32, [order, position])
        else:
            position = order.operands[known]
        base.swizzle = NO_WORDS
    value = base.value
    if value is not None:
        if known != VARIABLY_INDEXED and (is_bounded or type.kind == t.COOPERATIVE_MATRIX):
            return _part(unit, base, type.element, known, span)
        if type.kind == t.VECTOR:
            base.value = unit.builder.emit(op.VectorExtractDynamic, value.type.element, [value, position])
            base.type, base.span = type.element, span
            return base
        base.pointer, base.value = _table(unit, value) if value.is_global else address(unit, base), None
        base.indexes, base.flags = NO_VALUES, base.flags | q.CONST
    if base.alignment:
        stride = _pointee(unit, base).stride or type.width // 8
        base.alignment |= stride if known == VARIABLY_INDEXED or type.kind == t.MATRIX else stride * known
    base.indexes = _with_index(base.indexes, position)
    base.type, base.span = type.element, span
    return base


def _table(unit: Unit, constant: Value) -> Value:
    """A variable that holds a constant, which is the only way to index one at run time."""
    table = unit.tables.get(constant)
    if table is None:
        table = unit.tables[constant] = unit.program.variable(StorageClass.Private, constant.type, "")
        table.operands = [constant]
    return table


def _note_index(unit: Unit, array: Operand, index: int, span: i64) -> None:
    """An array without a size gets one that fits its constant indexes."""
    type, symbol, storage = array.type, array.symbol, array.qualifier.storage
    is_descriptor = array.field is None and storage in (q.UNIFORM, q.BUFFER)
    if index == VARIABLY_INDEXED and unit.es and storage == q.OUT and unit.stage == stages.FRAGMENT:
        if array.qualifier.builtin < 0:
            unit.report(span, "glsl-constant", "in GLSL ES, the index into an array of fragment outputs is constant")
    elif index == VARIABLY_INDEXED and is_descriptor and unit.es and storage == q.BUFFER:
        unit.report(span, "glsl-constant", "in GLSL ES, the index into an array of buffer blocks is constant")
    elif index == VARIABLY_INDEXED and is_descriptor and unit.es:
        what = "an index into an array of resources that is not constant"
        unit.need(span, what, "GL_EXT_gpu_shader5 GL_OES_gpu_shader5", 0, 320)
    if type.count or _is_runtime_array(array) or ("descriptor_heap" in array.qualifier.layout and is_descriptor):
        return
    if index == VARIABLY_INDEXED and is_descriptor:
        unit.need(span, "a variable index into an unsized array of resources", "GL_EXT_nonuniform_qualifier")
    elif index == VARIABLY_INDEXED and not (symbol is not None and symbol.is_sample_mask()):
        message = f"{name_of(array)} has no size yet, so its index must be constant"
        unit.report(span, "array-size", message, "give it a size in its declaration")
    key: object = symbol if array.field is None else array.field
    unit.largest_indexes[key] = max(unit.largest_indexes.get(key, 0), index)


def _is_runtime_array(array: Operand) -> bool:
    return array.field is not None and array.field.is_runtime_array and array.type is array.field.type


def length(unit: Unit, base: Operand, result: Type, span: i64) -> Operand:
    type, builder = base.type, unit.builder
    if result is t.INT64:
        unit.need(span, "`length64`", "GL_EXT_shader_64bit_indexing")
    if type.kind & (t.VECTOR | t.MATRIX):
        unit.need(span, f"the `length` of a `{type}`", "GL_ARB_shading_language_420pack", 420, 0)
    builder.span = span
    if type.kind == t.COOPERATIVE_MATRIX:
        opcode = op.CooperativeMatrixLengthKHR if type.family == "coopmat" else op.CooperativeMatrixLengthNV
        operands = [unit.program.type_operand(unit.ir(type))]
        is_constant_wanted = unit.function is None or type.family != "coopmat"
        count = (unit.program.spec_operation if is_constant_wanted else builder.emit)(opcode, U32, operands)
        return Operand(result, cast(unit, count, t.UINT, result), span)
    specialized = type.operands[0] if type.kind == t.LONG_VECTOR and type.operands else type.length
    if specialized is not None:
        source = t.integer(specialized.type.width, specialized.type.signed)
        return Operand(result, cast(unit, specialized, source, result), span)
    if type.kind & (t.ARRAY | t.VECTOR | t.MATRIX | t.LONG_VECTOR) and type.count:
        return unit.constant(result, type.count, span)
    if _is_runtime_array(base) and base.qualifier.storage == q.BUFFER:
        member, base.indexes = base.indexes[-1].bits, base.indexes[:-1]
        unsigned = unit.program.types.integer(result.width, False)
        count = builder.emit(op.ArrayLength, unsigned, [address(unit, base), unit.program.literal(member)])
        return Operand(result, builder.bitcast(count, unit.ir(result)), span, q.HIGH)
    if type.kind == t.ARRAY:
        return unit.error(span, "array-size", f"{name_of(base)} has no size yet, so it has no `length`")
    return unit.faulty(span) if type is t.ERROR else unit.error(span, "glsl-member", f"`{type}` has no `length`")

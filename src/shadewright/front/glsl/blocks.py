"""Parses and checks interface blocks, and the types of buffer references."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.front.glsl import built_ins, layouts, scopes, specifiers, stage_arrays, variables
from shadewright.front.glsl import keywords as k
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.keyword_tables import IO_BLOCKS, STRUCTURED_HEAPS
from shadewright.front.glsl.operands import Symbol
from shadewright.front.glsl.packing import ASSUMED, PACKINGS, fill_block
from shadewright.front.glsl.parser import Parser
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.qualifiers import UNQUALIFIED, Qualifier
from shadewright.front.glsl.types import Field, Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar.enums import AddressingModel

_FROM_DEFAULTS: Final = ("std140", "std430", "scalar", "row_major", "column_major", "xfb_buffer", "stream")
_FROM_BLOCK: Final = ("row_major", "column_major", "align")
_UNBOUND: Final = ("push_constant", "shaderrecordext", "shaderrecordnv")
_REFERENCE_ALIGNMENT: Final = 16


def block(parser: Parser, qualifier: Qualifier) -> None:
    """From its name to just before the semicolon."""
    unit, span, name = parser.unit, parser.span, parser.name("the block's name")
    if unit.level or qualifier.storage in (q.NONE, q.TASK_PAYLOAD, q.TILE_IMAGE):
        message = "a block belongs outside functions" if unit.level else "a block is `uniform`, `buffer`, `in` or `out`"
        parser.move(parser.at - 1)
        raise parser.malformed("glsl-declaration", message)
    layouts.check(unit, qualifier, qualifier.storage, k.BLOCK, span)
    _choose_packing(unit, qualifier, span)
    is_referent = "buffer_reference" in qualifier.layout
    type = reference_type(unit, name, span).element if is_referent else new_block(unit, name, span)
    fields = specifiers.members(parser)
    symbol = Symbol("", type, qualifier, span)
    if parser.kind == tk.IDENTIFIER:
        symbol.span, symbol.word, symbol.name = parser.span, parser.index, parser.name("the block's instance name")
    if name.startswith("gl_") and built_ins.redeclare_block(parser, symbol, fields):
        return
    scopes.check_name(unit, name, span)
    earlier = unit.symbols.get(name)
    if earlier is not None and (type.fields or not is_referent):
        scopes.redeclared(unit, name, span, earlier.span)
    unit.block_spans[name] = span
    _define(unit, type, qualifier, fields)
    if "buffer_type" in qualifier.layout or ("descriptor_heap" in qualifier.layout and symbol.name):
        from shadewright.front.glsl import heaps

        if "buffer_type" in qualifier.layout:
            heaps.declare_buffer_type(unit, symbol, type)
            return
        symbol.type = specifiers.arrays(parser, heaps.buffer_type(unit, type, qualifier))
        scopes.declare(unit, symbol)
        variables.define(unit, symbol)
    elif symbol.name or "buffer_reference" not in qualifier.layout:
        symbol.type = specifiers.arrays(parser, type) if symbol.name else type
        _check_instance(unit, symbol)
        if symbol.type is not t.ERROR:
            declare(unit, symbol)


def unnamed_reference(parser: Parser, qualifier: Qualifier) -> Type:
    """The type of a heap's member, written in place."""
    unit, span = parser.unit, parser.span
    unit.need(span, "a buffer reference without a name", STRUCTURED_HEAPS)
    layouts.check(unit, qualifier, qualifier.storage, k.BLOCK, span)
    _choose_packing(unit, qualifier, span)
    type = _new_reference(unit, "buffer", span)
    _define(unit, type.element, qualifier, specifiers.members(parser))
    return type


def _define(unit: Unit, type: Type, qualifier: Qualifier, fields: list[Field]) -> None:
    for field in fields:
        _check_member(unit, field, qualifier, field is fields[-1])
    complete(unit, type, qualifier, fields)
    if type.alignment and "buffer_reference_align" in qualifier.layout:
        type.alignment, type.is_aligned = qualifier.get("buffer_reference_align"), True


def _choose_packing(unit: Unit, qualifier: Qualifier, span: i64) -> None:
    storage, is_push = qualifier.storage, "push_constant" in qualifier.layout
    if storage == q.SHARED:
        unit.need(span, "a `shared` block", "GL_EXT_shared_memory_block")
    elif storage == q.IN or storage == q.OUT:
        unit.need(span, "an input or output block", IO_BLOCKS + " GL_EXT_mesh_shader GL_NV_mesh_shader", 150, 320)
    if is_push and not any(name in qualifier.layout for name in PACKINGS):
        qualifier.set("std430", 1)
    layouts.inherit(qualifier, unit.defaults.get(storage, UNQUALIFIED), _FROM_DEFAULTS)
    if storage == q.UNIFORM and not is_push and "std430" in qualifier.layout:
        unit.need(span, "`std430` on a uniform block", "GL_EXT_scalar_block_layout")
    if storage in (q.UNIFORM, q.BUFFER, q.SHARED) or qualifier.flags & q.PER_TASK:
        if not any(name in qualifier.layout for name in PACKINGS):
            qualifier.set("std140" if storage == q.UNIFORM else "std430", ASSUMED)
    elif storage < q.RESOURCE_HEAP and any(name in qualifier.layout for name in PACKINGS):
        unit.report(span, "glsl-layout", "only `uniform`, `buffer` and `shared` blocks have a packing")


def new_block(unit: Unit, name: str, span: i64) -> Type:
    type = unit.types.new(name, t.BLOCK)
    type.ir = unit.program.types.struct(name)
    type.span = type.ir.span = span
    return type


def reference_type(unit: Unit, name: str, span: i64) -> Type:
    """Declares it, unless a forward declaration has."""
    symbol = unit.symbols.get(name)
    if symbol is None or not symbol.is_type or symbol.type.kind != t.REFERENCE:
        symbol = Symbol(name, _new_reference(unit, name, span), UNQUALIFIED, span)
        symbol.is_type = True
        scopes.declare(unit, symbol)
    return symbol.type


def _new_reference(unit: Unit, name: str, span: i64) -> Type:
    block = new_block(unit, name, span)
    block.alignment, unit.program.addressing = _REFERENCE_ALIGNMENT, AddressingModel.PhysicalStorageBuffer64
    return unit.types.new(name, t.REFERENCE, block)


def complete(unit: Unit, type: Type, qualifier: Qualifier, fields: list[Field]) -> None:
    type.qualifier = qualifier
    type.set_fields(fields)
    if qualifier.storage < q.RESOURCE_HEAP:
        fill_block(unit, type)
        unit.blocks.append(type)


def _check_member(unit: Unit, field: Field, block: Qualifier, is_last: bool) -> None:
    own, span, storage = field.qualifier.copy(), field.span, block.storage
    is_varying, is_heap = storage == q.IN or storage == q.OUT, storage >= q.RESOURCE_HEAP
    scopes.check_name(unit, field.name, span)
    layouts.check(unit, own, storage, k.MEMBER, span)
    if own.flags & q.CONST or (own.storage and own.storage != storage and not is_heap):
        unit.report(span, "glsl-qualifier", f"a member of this block can only be `{q.STORAGE_NAMES[storage]}`")
    elif own.flags & (q.PATCH | q.NONUNIFORM) & ~block.flags:
        unit.report(span, "glsl-qualifier", "`patch` and `nonuniformEXT` are not for single members")
    elif "xfb_buffer" in own.layout and own.get("xfb_buffer") != max(block.get("xfb_buffer"), 0):
        unit.report(span, "glsl-layout", "a member's `xfb_buffer` is that of its block")
    elif "stream" in own.layout and own.get("stream") != max(block.get("stream"), 0):
        unit.report(span, "glsl-layout", "a member's `stream` is that of its block")
    elif own.flags & (q.INTERPOLATION | q.AUXILIARY | q.INVARIANT) and not is_varying:
        unit.report(span, "glsl-qualifier", "only inputs and outputs take interpolation qualifiers and `invariant`")
    own.storage, own.flags, field.qualifier = storage, own.flags | block.flags, own
    layouts.inherit(own, block, _FROM_BLOCK)
    if own.flags & q.PER_VIEW:
        field.type = stage_arrays.with_views(unit, field.type, span)
    type = field.type
    if type.contains & (t.OPAQUE | t.COOPERATIVE_MATRIX) and not is_heap:
        field.type = unit.error(span, "glsl-declaration", f"a block cannot hold a `{type}`").type
    elif type.innermost().kind == t.LONG_VECTOR and not type.innermost().count:
        field.type = unit.error(span, "glsl-declaration", "a vector in a block needs a size that is known now").type
    elif type.kind == t.ARRAY and type.element.contains & t.HAS_UNSIZED:
        field.type = unit.error(span, "array-size", "only the first size of an array can be left out").type
    elif type.kind == t.ARRAY and not type.count:
        is_open_ended = storage == q.BUFFER or (
            storage == q.UNIFORM and unit.has("GL_EXT_uniform_buffer_unsized_array")
        )
        field.is_runtime_array = is_last and (is_open_ended or is_heap)
        if not field.is_runtime_array and (unit.es or is_heap):
            unit.report(span, "array-size", "only the last member of a buffer block can be an array without a size")
    if is_varying and not own.decorations:
        variables.check_interpolated(unit, field, True)


def _check_instance(unit: Unit, symbol: Symbol) -> None:
    qualifier, span = symbol.qualifier, symbol.span
    variables.check_storage(unit, symbol)
    if qualifier.flags & (q.CONST | q.CENTROID | q.SAMPLE | q.SMOOTH | q.FLAT | q.NOPERSPECTIVE):
        unit.report(span, "glsl-qualifier", "a block cannot be `const`, and only its members say how to interpolate")
    for name in _UNBOUND:
        if name in qualifier.layout:
            if "binding" in qualifier.layout or "set" in qualifier.layout or symbol.type.kind == t.ARRAY:
                unit.report(span, "glsl-layout", f"a `{name}` block has no set or binding, and cannot be an array")
            if "bank" not in qualifier.layout and unit.layout_spans.setdefault(name, span) != span:
                error = unit.report(span, "glsl-layout", f"a shader has only one `{name}` block")
                error.note("the other is here", unit.sources.location(unit.layout_spans[name]))
    if "location" in qualifier.layout and qualifier.storage == q.UNIFORM:
        unit.report(span, "glsl-layout", "a uniform block has no `location`")


def declare(unit: Unit, symbol: Symbol) -> None:
    """The variable, and its members if it has no name."""
    type, is_built_in = symbol.type.innermost(), symbol.built_in is not None
    earlier = unit.block_names.setdefault((symbol.qualifier.storage, type.name), symbol)
    if earlier is not symbol:
        scopes.redeclared(unit, type.name, type.span, earlier.type.innermost().span)
    variables.define(unit, symbol)
    names = [symbol]
    if not symbol.name:
        names = [Symbol(field.name, field.type, field.qualifier, field.span, field.word) for field in type.fields]
        for index, member in enumerate(names):
            member.block, member.member = symbol, index
    for each in names:
        if is_built_in:
            unit.symbols.put(each.name, unit.symbols.get(each.name) or each)
        else:
            scopes.declare(unit, each)

"""Declares the library's variables when they are first named, and takes the shader's redeclarations of them."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.front.glsl import (
    blocks,
    declarations,
    expressions,
    layouts,
    library,
    selectors,
    specifiers,
    stage_arrays,
    stages,
    variables,
)
from shadewright.front.glsl import keywords as k
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.memory import load
from shadewright.front.glsl.operands import Operand, Symbol
from shadewright.front.glsl.packing import fill_block
from shadewright.front.glsl.parser import Parser
from shadewright.front.glsl.qualifiers import Qualifier
from shadewright.front.glsl.types import Field, Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Decoration
from shadewright.ir.nodes import Value
from shadewright.ir.types import U32

_REPLACEMENTS: Final = {
    "gl_VertexID": "gl_VertexIndex", "gl_InstanceID": "gl_InstanceIndex",
    "gl_FragColor": "layout(location = 0) out vec4", "gl_FragData": "layout(location = 0) out vec4",
}  # fmt: skip
LOCAL_SIZES: Final = ["local_size_x", "local_size_y", "local_size_z"]
LOCAL_SIZE_IDS: Final = [f"{name}_id" for name in LOCAL_SIZES]
# Beside arrays, which can be given a size.
_REDECLARABLE: Final = (
    BuiltIn.FragCoord, BuiltIn.FragDepth, BuiltIn.FragStencilRefEXT, BuiltIn.Layer, BuiltIn.ShadingRateKHR,
    BuiltIn.PrimitiveShadingRateKHR,
)  # fmt: skip


def replacement(name: str) -> str | None:
    return f"GLSL for Vulkan has `{_REPLACEMENTS[name]}` instead" if name in _REPLACEMENTS else None


def operand(unit: Unit, name: str, span: i64) -> Operand | None:
    """For a name that is not in scope."""
    if name == "gl_WorkGroupSize" and unit.stage & stages.WORKGROUPS:
        return Operand(t.vector(t.UINT, 3), workgroup_size(unit), span, q.HIGH)
    symbol = _find(unit, name, span)
    return library.constant(unit, name, span) if symbol is None else selectors.variable(unit, symbol, span)


def workgroup_size(unit: Unit) -> Value:
    program, size = unit.program, unit.workgroup_size
    if size is None:
        parts: list[Value] = []
        for axis in range(3):
            count, key = unit.layout.get(LOCAL_SIZES[axis], 1), LOCAL_SIZE_IDS[axis]
            if key in unit.layout:
                parts.append(program.spec_constant(U32, count, unit.layout[key], "", unit.layout_spans[key]))
            else:
                parts.append(program.u32(count))
        size = program.composite(program.types.vector(U32, 3), parts)
        if size.opcode == op.SpecConstantComposite:
            size = program.global_value(size.opcode, size.type, parts, max([part.span for part in parts]))
            program.decorate(size, Decoration.BuiltIn, BuiltIn.WorkgroupSize)
            program.constants.append(size)
        unit.workgroup_size = size
    return size


def _find(unit: Unit, name: str, span: i64) -> Symbol | None:
    known = unit.symbols.get(name)
    row = None if known is not None else library.variable(unit, name) or _old_output(unit, name)
    if row is None:
        return known
    symbol, block = Symbol(row.name, row.type, row.qualifier.copy(), span), row.type.innermost()
    symbol.built_in = row
    if block.kind != t.BLOCK:
        # Some have several names, such as `gl_BaseVertex` and `gl_BaseVertexARB`, but may be declared only once.
        for other in unit.variables:
            if other.qualifier.builtin == row.qualifier.builtin and other.qualifier.storage == row.qualifier.storage:
                symbol.pointer = other.pointer
        if symbol.pointer is None:
            variables.define(unit, symbol)
        unit.symbols.put(name, symbol)
    elif (row.qualifier.storage, block.name) not in unit.block_names:
        kept = [each for each in block.fields if each.name == name or unit.is_requested(each.extensions)]
        _declare_block(unit, symbol, block.name, [_copy(each, span) for each in kept])
    return unit.symbols.get(name)


def _old_output(unit: Unit, name: str) -> Field | None:
    """GLSL removed these two in 4.20. They are ordinary outputs, at location 0."""
    if name not in ("gl_FragColor", "gl_FragData") or unit.stage != stages.FRAGMENT or unit.since(420, 0):
        return None
    color, qualifier = t.vector(t.FLOAT, 4), Qualifier(q.OUT, 0, q.HIGH)
    qualifier.set("location", 0)
    return Field(name, color if name == "gl_FragColor" else unit.types.array(color, 0), qualifier)


def _copy(row: Field, span: i64) -> Field:
    return Field(row.name, row.type, row.qualifier.copy(), span, row.extensions)


def _declare_block(unit: Unit, symbol: Symbol, name: str, fields: list[Field]) -> None:
    type = blocks.new_block(unit, name, symbol.span)
    for field in fields:
        field.qualifier.flags |= symbol.qualifier.flags
        if field.qualifier.flags & q.PER_VIEW:
            field.type = stage_arrays.with_views(unit, field.type, field.span)
    blocks.complete(unit, type, symbol.qualifier, fields)
    symbol.type = unit.types.array(type, symbol.type.count) if symbol.type.kind == t.ARRAY else type
    blocks.declare(unit, symbol)


def _merge(into: Qualifier, given: Qualifier) -> None:
    into.flags |= given.flags
    for name, value in given.layout.items():
        layouts.override(into, name, value)


def _is_same(built_in: Type, given: Type) -> bool:
    """But for sizes."""
    while built_in.kind == t.ARRAY and given.kind == t.ARRAY:
        built_in, given = built_in.element, given.element
    return built_in is given or given is t.ERROR


def redeclare(unit: Unit, given: Symbol) -> bool:
    """False if the name is not that of a built-in variable."""
    name, span = given.name, given.span
    symbol = _find(unit, name, span) if name.startswith("gl_") and not given.qualifier.decorations else None
    if symbol is None or symbol.qualifier.builtin < 0:
        return False
    block = symbol.block
    field = None if block is None else block.type.fields[symbol.member]
    type = symbol.type if field is None else field.type
    if type.kind != t.ARRAY and symbol.qualifier.builtin not in _REDECLARABLE and unit.since(150, 0):
        remedy = None if block is None else f"redeclare the block `{block.type}` instead"
        unit.report(span, "glsl-redeclaration", f"`{name}` cannot be redeclared", remedy)
    elif not _is_same(type, given.type) or given.qualifier.storage != (block or symbol).qualifier.storage:
        storage = q.STORAGE_NAMES[(block or symbol).qualifier.storage]
        unit.report(span, "glsl-redeclaration", f"`{name}` can be redeclared only as `{storage} {type}`")
    elif symbol.used and given.qualifier.layout:
        unit.report(span, "glsl-redeclaration", f"`{name}` must be redeclared before it is used")
    elif type.kind == t.ARRAY and type.count and given.type.count not in (0, type.count):
        unit.report(span, "array-size", f"`{name}` has {type.count} elements, not {given.type.count}")
    elif given.type.count and not type.count:
        if block is None or field is None:
            stage_arrays.resize(unit, symbol, given.type.count, span)
        else:
            field.type = stage_arrays.fitted(unit, field, type, given.type.count, span)
            block.type.set_fields(block.type.fields)
            fill_block(unit, block.type)
    _merge(symbol.qualifier, given.qualifier)
    return True


def redeclare_block(parser: Parser, symbol: Symbol, given: list[Field]) -> bool:
    """False if the name is not that of a built-in block. Its instance name has been read, but no size."""
    unit, name, span = parser.unit, symbol.type.name, symbol.type.span
    row = library.block(unit, name, symbol.qualifier.storage)
    if row is None:
        return False
    type, block = specifiers.arrays(parser, symbol.type), row.type.innermost()
    if (row.qualifier.storage, name) in unit.block_names:
        unit.report(span, "glsl-redeclaration", f"`{name}` can be redeclared only once, and before it is used")
        return True
    is_alike = symbol.name == row.name and (type.kind == t.ARRAY) == (row.type.kind == t.ARRAY)
    if not is_alike and "passthrough" not in symbol.qualifier.layout:
        wanted = f"the instance name `{row.name}[]`" if row.name else "no instance name"
        unit.report(symbol.span, "glsl-redeclaration", f"this block has {wanted}")
    kept: dict[int, Field] = {}
    for field in given:
        position = block.position(field.name)
        if position < 0 or not _is_same(block.fields[position].type, field.type):
            unit.report(field.span, "glsl-redeclaration", f"`{name}` has no member `{field.type} {field.name}`")
            continue
        layouts.check(unit, field.qualifier, row.qualifier.storage, k.MEMBER, field.span)
        member = kept[position] = _copy(block.fields[position], field.span)
        member.type = field.type if field.type.count else member.type
        _merge(member.qualifier, field.qualifier)
    _merge(symbol.qualifier, row.qualifier)
    symbol.name, symbol.word, symbol.built_in = row.name, 0, row
    symbol.type = type if type.kind == row.type.kind else row.type
    _declare_block(unit, symbol, name, [kept[position] for position in sorted(kept)])
    return True


def requalify(unit: Unit, qualifier: Qualifier, name: str, span: i64) -> None:
    """For `invariant name;`, `precise name;` and `layout(constant_id = 1) gl_MaxImageUnits;`."""
    symbol = _find(unit, name, span)
    constant = None if symbol is not None else operand(unit, name, span)
    if constant is not None and list(qualifier.layout) == ["constant_id"]:
        symbol = Symbol(name, constant.type, qualifier, span)
        unit.symbols.put(name, symbol)
        symbol.value = declarations.specialization_constant(unit, symbol, load(unit, constant))
    elif constant is not None:
        unit.report(span, "glsl-qualifier", "a built-in constant takes no qualifier but `constant_id`")
    elif symbol is None:
        expressions.undeclared(unit, name, span)
    elif qualifier.flags & ~(q.INVARIANT | q.PRECISE) or qualifier.storage or qualifier.layout or qualifier.precision:
        unit.report(span, "glsl-qualifier", "only `invariant` and `precise` can be added to a declared variable")
    elif symbol.used or (symbol.pointer is None and symbol.block is None):
        unit.report(span, "glsl-qualifier", "only a variable that has not been used yet can be qualified again")
    elif qualifier.flags & q.INVARIANT and (symbol.block or symbol).qualifier.storage not in (q.IN, q.OUT):
        unit.report(span, "glsl-qualifier", "only inputs and outputs can be `invariant`")
    elif qualifier.flags & q.INVARIANT and unit.level:
        unit.report(span, "glsl-qualifier", "a variable is made `invariant` outside functions")
    elif symbol.level and symbol.pointer is not None:
        unit.precise.append(symbol.pointer)
    else:
        symbol.qualifier.flags |= qualifier.flags

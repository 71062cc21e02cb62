"""Parses what comes before a declared name: qualifiers, types, array sizes, and the members of structs and blocks."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.front.glsl import blocks, expressions, intrinsics, layouts, library, scopes, stages
from shadewright.front.glsl import keywords as k
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.folding import default_of, number_of
from shadewright.front.glsl.keywords import Keyword
from shadewright.front.glsl.operands import Operand, Symbol
from shadewright.front.glsl.parser import MAX_NESTING, Parser
from shadewright.front.glsl.precision import with_precision
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.qualifiers import UNQUALIFIED, Qualifier
from shadewright.front.glsl.types import Field, Type
from shadewright.front.glsl.unit import Unit
from shadewright.ir.program import is_constant

_LARGEST_ARRAY: Final = 0x7FFFFFFF


def qualifier(parser: Parser) -> Qualifier:
    """A new one, or else UNQUALIFIED."""
    result = UNQUALIFIED
    while True:
        keyword = parser.keyword()
        if not k.STORAGE <= keyword.kind <= k.INTRINSIC:
            return result
        name, span = parser.text(), parser.span
        if result is UNQUALIFIED:
            result = Qualifier()
            result.span = span
        parser.advance()
        if keyword.kind == k.LAYOUT:
            layouts.parse(parser, result)
        elif keyword.kind == k.INTRINSIC:
            intrinsics.qualifier(parser, name, result)
        else:
            _add(parser.unit, result, keyword, name, span)


def _add(unit: Unit, result: Qualifier, keyword: Keyword, name: str, span: i64) -> None:
    value, clash = keyword.value, ""
    if name == "attribute" or name == "varying":
        value = q.OUT if name == "varying" and unit.stage == stages.VERTEX else q.IN
        if unit.since(420, 0):
            unit.report(span, "glsl-version", f"this version has no `{name}`", f"write `{q.STORAGE_NAMES[value]}`")
    if not keyword.stages & unit.stage:
        unit.need_stage(span, f"`{name}`", keyword.stages)
    if keyword.kind == k.PRECISION:
        clash = "another precision" if result.precision else ""
        result.precision = value
    elif keyword.kind == k.FLAG:
        if result.flags & value:
            clash = "itself"
        elif value & q.INTERPOLATION and result.flags & q.INTERPOLATION:
            clash = "another way to interpolate"
        elif value & q.SAMPLING and result.flags & q.SAMPLING:
            clash = "another of `centroid`, `sample` and `patch`"
        elif value & q.ANY_COHERENT and result.flags & q.ANY_COHERENT:
            clash = "another kind of coherence"
        result.flags |= value
    elif result.storage and result.storage + value == q.INOUT:
        result.storage = q.INOUT
    else:
        clash = f"`{q.STORAGE_NAMES[result.storage]}`" if result.storage else ""
        result.storage = value
    if clash:
        unit.report(span, "glsl-qualifier", f"`{name}` cannot be combined with {clash}")


def starts_type(parser: Parser) -> bool:
    symbol = parser.symbol()
    return k.TYPE <= parser.keyword().kind <= k.STRUCT if symbol is None else symbol.is_type


def type_specifier(parser: Parser) -> Type:
    keyword = parser.keyword()
    if keyword.kind != k.TYPE:
        return _other_type(parser, keyword)
    parser.advance()
    return arrays(parser, keyword.type)


def _other_type(parser: Parser, keyword: Keyword) -> Type:
    """One that is not simply a keyword."""
    unit, name, span, symbol = parser.unit, parser.text(), parser.span, parser.symbol()
    if parser.kind != tk.IDENTIFIER or not (keyword.kind == k.NAME or k.TYPE <= keyword.kind <= k.STRUCT):
        raise parser.expected("a type")
    parser.advance()
    type = keyword.type
    if keyword.kind == k.NAME:
        if symbol is None:
            expressions.undeclared(unit, name, span)
        elif symbol.is_type:
            type = symbol.type
        else:
            unit.report(span, "glsl-undeclared", f"`{name}` is not a type")
    elif keyword.kind == k.STRUCT:
        type = _struct(parser, span)
    elif keyword.kind == k.SPIRV_TYPE:
        type = intrinsics.spirv_type(parser)
    if keyword.kind == k.GENERIC or (type is t.ERROR and parser.kind == tk.LESS):
        parameters = _type_parameters(parser)
        if keyword.kind == k.GENERIC and not any(each.type is t.ERROR for each in parameters):
            type = library.generic_type(unit, name, parameters, parser.since(span))
    return arrays(parser, type)


def _type_parameters(parser: Parser) -> list[Operand]:
    parameters: list[Operand] = []
    if not parser.accept(tk.LESS):
        return parameters
    parser.descend()
    while not parameters or parser.accept(tk.COMMA):
        span = parser.span
        if parser.keyword().kind == k.SPIRV_TYPE:
            parameters.append(Operand(intrinsics.as_component(type_specifier(parser)), None, span))
        elif starts_type(parser) and parser.peek() != tk.OPEN:
            parameters.append(Operand(type_specifier(parser), None, span))
        else:
            parameter = expressions.binary(parser, expressions.ADDITIVE)
            if parameter.type is not t.ERROR and not parameter.is_constant_expression():
                parameter = parser.unit.error(parameter.span, "glsl-constant", "a type's parameter must be constant")
            parameters.append(parameter)
    parser.depth -= 1
    parser.expect(tk.GREATER)
    return parameters


def arrays(parser: Parser, type: Type) -> Type:
    """`type` inside the sizes in brackets that follow, if any."""
    if parser.kind != tk.OPEN_BRACKET and type.kind != t.ARRAY:
        return type
    unit, span = parser.unit, parser.span
    sizes: list[Operand | None] = []
    while parser.kind == tk.OPEN_BRACKET and parser.peek() != tk.OPEN_BRACKET:
        parser.advance()
        is_unsized = parser.kind == tk.CLOSE_BRACKET
        sizes.append(None if is_unsized else expressions.constant_integer(parser, "an array's size"))
        parser.expect(tk.CLOSE_BRACKET)
    if sizes and type is t.VOID:
        return unit.error(span, "glsl-declaration", "there are no arrays of `void`").type
    for size in reversed(sizes):
        if type.kind == t.ARRAY:
            unit.need(span, "an array of arrays", "GL_ARB_arrays_of_arrays", 430, 310)
        type = _not_too_deep(unit, unit.types.array(type, 0) if size is None else _sized(unit, type, size), span)
    return t.ERROR if type.innermost() is t.ERROR else type


def _sized(unit: Unit, element: Type, size: Operand) -> Type:
    value = size.value
    if value is None or size.type is t.ERROR:
        return t.ERROR
    default = value if is_constant(value) else default_of(unit, value)
    count = 1 if default is None else int(number_of(default))
    if value is not default and value.operands:
        count = min(max(count, 1), _LARGEST_ARRAY)
    if not 0 < count <= _LARGEST_ARRAY:
        return unit.error(size.span, "array-size", f"an array cannot have {count} elements").type
    return unit.types.array(element, count, None if value is default else value)


def _not_too_deep(unit: Unit, type: Type, span: i64) -> Type:
    if type.depth < MAX_NESTING:
        return type
    return unit.error(span, "limit", f"this type is nested more than {MAX_NESTING} deep").type


def _struct(parser: Parser, span: i64) -> Type:
    unit, name, word = parser.unit, "", parser.index
    if parser.kind != tk.OPEN_BRACE:
        span, name = parser.span, parser.name("the struct's name")
    type = unit.types.new(name or "struct", t.STRUCT)
    type.span, fields = span, members(parser)
    for field in fields:
        own = field.qualifier
        if own.storage or own.flags & ~q.PRECISE or (own.layout and not own.format):
            unit.report(own.span, "glsl-qualifier", "a struct's member takes no qualifier but its precision")
        if field.type.contains & t.HAS_UNSIZED:
            field.type = unit.error(field.span, "array-size", "an array in a struct needs a size").type
    type.set_fields(fields)
    symbol = Symbol(name, _not_too_deep(unit, type, span), UNQUALIFIED, span, word)
    symbol.is_type = True
    if name:
        scopes.declare(unit, symbol)
    return symbol.type


def members(parser: Parser) -> list[Field]:
    """From the opening brace to the closing one."""
    unit = parser.unit
    fields: dict[str, Field] = {}
    parser.expect(tk.OPEN_BRACE)
    parser.descend()
    while not fields or not parser.accept(tk.CLOSE_BRACE):
        given = qualifier(parser)
        if parser.keyword().kind == k.STRUCT:
            unit.report(parser.span, "glsl-declaration", "a struct cannot be defined inside a struct or block")
        if parser.kind == tk.OPEN_BRACE and "buffer_reference" in given.layout:
            base, given = blocks.unnamed_reference(parser, given), UNQUALIFIED
        else:
            base = type_specifier(parser)
        while True:
            span, word, name = parser.span, parser.index, parser.name("a member's name")
            type = storable(unit, arrays(parser, base), name, span)
            if name in fields:
                scopes.redeclared(unit, name, span, fields[name].span)
            field = Field(name, type, with_precision(unit, given, type, span), span)
            field.word, fields[name] = word, field
            if not parser.accept(tk.COMMA):
                break
        parser.expect(tk.SEMICOLON)
    parser.depth -= 1
    return list(fields.values())


def storable(unit: Unit, type: Type, name: str, span: i64) -> Type:
    return unit.error(span, "glsl-declaration", f"`{name}` cannot be `void`").type if type is t.VOID else type

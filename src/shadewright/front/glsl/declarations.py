"""Parses declarations, and declares constants and local variables."""

from __future__ import annotations

from typing import Final

from shadewright.front.glsl import (
    attributes,
    blocks,
    built_ins,
    expressions,
    functions,
    layouts,
    scopes,
    specifiers,
    variables,
)
from shadewright.front.glsl import keywords as k
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.constructors import sized_like
from shadewright.front.glsl.conversions import coerce, need_arithmetic
from shadewright.front.glsl.memory import load
from shadewright.front.glsl.operands import Symbol
from shadewright.front.glsl.operators import refuse_copy
from shadewright.front.glsl.parser import Malformed, Parser
from shadewright.front.glsl.precision import set_default, with_precision
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.qualifiers import UNQUALIFIED, Qualifier
from shadewright.front.glsl.types import Field, Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.ir import ops
from shadewright.ir.nodes import Value

_LOCAL_FLAGS: Final = q.CONST | q.PRECISE | q.NONUNIFORM | q.MEMORY


def starts_declaration(parser: Parser) -> bool:
    """At the start of a statement."""
    if parser.kind != tk.IDENTIFIER:
        return False
    symbol, next = parser.symbol(), parser.peek()
    if symbol is not None and not symbol.is_type:
        return False
    keyword = parser.keyword()
    if symbol is None and not k.TYPE <= keyword.kind <= k.SPIRV_TYPE:
        if keyword.kind == k.NAME:
            return next == tk.IDENTIFIER
        return keyword.kind <= k.DEFAULT_PRECISION and not (keyword.kind == k.FLAG and next == tk.OPEN)
    if next == tk.IDENTIFIER:
        return True
    start = parser.at
    specifiers.type_specifier(parser)
    is_constructor = parser.kind == tk.OPEN
    parser.move(start)
    return not is_constructor


def declaration(parser: Parser) -> None:
    unit = parser.unit
    if parser.keyword().kind == k.DEFAULT_PRECISION:
        _default_precision(parser)
        return
    marks = attributes.parse(parser)
    qualifier = specifiers.qualifier(parser)
    if qualifier is not UNQUALIFIED and _qualifies_no_type(parser, qualifier):
        return
    base = specifiers.type_specifier(parser)
    if parser.kind == tk.SEMICOLON:
        if base.kind == t.ARRAY or (qualifier.layout and base.kind != t.STRUCT):
            raise parser.expected("a name")
        parser.advance()
        return
    if parser.peek() == tk.OPEN and parser.kind == tk.IDENTIFIER:
        functions.function(parser, Field("", base, with_precision(unit, qualifier, base, parser.span)), marks)
        return
    attributes.ignore(unit, marks)
    if parser.kind != tk.COMMA:
        declarator(parser, qualifier, base, False)
    while parser.accept(tk.COMMA):
        declarator(parser, qualifier, base, False)
    parser.expect(tk.SEMICOLON)


def _default_precision(parser: Parser) -> None:
    parser.advance()
    keyword = parser.keyword()
    if keyword.kind != k.PRECISION:
        raise parser.expected("`lowp`, `mediump` or `highp`")
    parser.advance()
    span = parser.span
    set_default(parser.unit, specifiers.type_specifier(parser), keyword.value, span)
    parser.expect(tk.SEMICOLON)


def _qualifies_no_type(parser: Parser, qualifier: Qualifier) -> bool:
    """Parses the rest, if it is a block, the names of earlier variables, or nothing."""
    unit, next = parser.unit, parser.peek()
    if parser.kind == tk.SEMICOLON:
        layouts.set_defaults(unit, qualifier)
    elif parser.kind != tk.IDENTIFIER or parser.keyword().kind != k.NAME:
        return False
    elif next == tk.OPEN_BRACE:
        blocks.block(parser, qualifier)
    elif "buffer_reference" in qualifier.layout and next == tk.SEMICOLON:
        span = parser.span
        blocks.reference_type(unit, parser.name("the block's name"), span)
    elif (next == tk.SEMICOLON or next == tk.COMMA) and not specifiers.starts_type(parser):
        while True:
            span = parser.span
            built_ins.requalify(unit, qualifier, parser.name("a variable's name"), span)
            if not parser.accept(tk.COMMA):
                break
    else:
        return False
    parser.expect(tk.SEMICOLON)
    return True


def declarator(parser: Parser, qualifier: Qualifier, base: Type, is_condition: bool) -> Symbol:
    """One name, with its sizes and its initializer."""
    unit, span, word, name = parser.unit, parser.span, parser.index, parser.name("a name")
    type = specifiers.storable(unit, specifiers.arrays(parser, base), name, span)
    symbol = Symbol(name, type, with_precision(unit, qualifier, type, span), span, word)
    value: Value | None = None
    if is_condition or parser.kind == tk.ASSIGN:
        at, effects = parser.span, unit.effects
        parser.expect(tk.ASSIGN)
        try:
            operand = expressions.initializer(parser, type)
        except Malformed:
            unit.undeclared.add(name)
            raise
        type = symbol.type = sized_like(unit, type, operand.type)
        operand.span = operand.span if operand.span >> 27 == at >> 27 else at
        value = load(unit, operand) if operand.type is type else coerce(unit, operand, type, f"`{name}`")
        if type.contains & t.HAS_SPECIALIZED_SIZE and value.opcode not in (op.ConstantNull, op.Undef):
            refuse_copy(unit, type, at)
        elif unit.effects != effects and value.is_global and qualifier.flags & q.CONST:
            value = unit.builder.emit(op.CopyObject, value.type, [value])
        if value.opcode == op.Undef and (qualifier.flags & q.CONST or type.contains & t.HAS_UNSIZED):
            symbol.type = t.ERROR
    storable = t.HAS_INT16 | t.HAS_FLOAT16 if qualifier.storage in (q.IN, q.OUT) else 0
    if type.contains & unit.storage_only & ~storable and not type.contains & (t.COOPERATIVE_MATRIX | t.OPAQUE):
        need_arithmetic(unit, type, span)
    if qualifier.flags & q.CONST:
        _constant(unit, symbol, value)
    if symbol.type is t.ERROR:
        symbol.value = unit.faulty(span).value
    if symbol.value is not None:
        scopes.declare(unit, symbol)
    elif not unit.level:
        variables.declare(unit, symbol, value)
    elif value is not None or not variables.sizes_earlier_array(unit, symbol):
        # A value ends with its region, but a name may reach into the next case, or into a loop's step.
        _local(unit, symbol, value, not is_condition and parser.break_opcode != ops.LEAVE)
    return symbol


def _constant(unit: Unit, symbol: Symbol, value: Value | None) -> None:
    qualifier, name, span, type = symbol.qualifier, symbol.name, symbol.span, symbol.type
    if qualifier.storage or qualifier.flags & ~(_LOCAL_FLAGS if unit.level else _LOCAL_FLAGS & ~q.MEMORY):
        unit.report(span, "glsl-qualifier", "`const` takes no storage, memory or interpolation qualifier")
    layouts.check(unit, qualifier, q.NONE, k.VARIABLE, span)
    if type is t.ERROR:
        return
    if value is None:
        symbol.type = unit.error(span, "glsl-constant", f"the constant `{name}` needs an initializer").type
    elif type.innermost().kind == t.REFERENCE:
        unit.report(span, "glsl-qualifier", "a buffer reference cannot be `const`")
    elif "constant_id" in qualifier.layout:
        symbol.value = specialization_constant(unit, symbol, value)
    elif value.is_global:
        symbol.value = value
    elif not unit.level or not (unit.since(420, k.NEVER) or unit.has("GL_ARB_shading_language_420pack")):
        symbol.type = unit.error(span, "glsl-constant", f"the initializer of `{name}` is not constant").type


def specialization_constant(unit: Unit, symbol: Symbol, value: Value) -> Value:
    id, span = symbol.qualifier.get("constant_id"), symbol.span
    if symbol.type.kind != t.SCALAR:
        unit.report(span, "glsl-layout", f"`constant_id` is for scalars, not for `{symbol.type}`")
    elif value.opcode != op.Constant and value.opcode != op.SpecConstant:
        unit.report(span, "glsl-constant", f"the default of `{symbol.name}` must be a plain constant")
    elif unit.constant_spans.setdefault(id, span) != span:
        error = unit.report(span, "glsl-layout", f"another constant has the `constant_id` {id}")
        error.note("it is declared here", unit.sources.location(unit.constant_spans[id]))
    else:
        constant = unit.program.spec_constant(value.type, value.bits, id, symbol.name, span)
        constant.decorations = constant.decorations + symbol.qualifier.decorations
        return constant
    return value


def _local(unit: Unit, symbol: Symbol, value: Value | None, may_be_value: bool) -> None:
    qualifier, type, span = symbol.qualifier, symbol.type, symbol.span
    if qualifier.storage or qualifier.flags & ~_LOCAL_FLAGS or qualifier.layout:
        unit.report(qualifier.span, "glsl-qualifier", "a local variable takes only `const`, `precise` and a precision")
    if type.contains & t.HAS_UNSIZED:
        if unit.es or type.element.contains & t.HAS_UNSIZED:
            symbol.type = unit.error(span, "array-size", f"`{symbol.name}` needs a size or an initializer").type
        unit.unsized_locals.append(symbol)
    variables.check_opaque(unit, symbol, value)
    if may_be_value and qualifier.flags == q.CONST and not type.contains & t.ARRAY and value is not None:
        symbol.value = value
        if not value.name:
            value.name = symbol.name
    else:
        make_local(unit, symbol, value)
    scopes.declare(unit, symbol)
    describe(unit, symbol, 0)


def make_local(unit: Unit, symbol: Symbol, value: Value | None) -> None:
    builder, qualifier = unit.builder, symbol.qualifier
    builder.span = symbol.span
    pointer = symbol.pointer = builder.variable(unit.ir(symbol.type), symbol.name)
    if q.NO_PRECISION < qualifier.precision < q.HIGH:
        pointer.decorations = unit.relaxed
    if symbol.type.contains & t.REFERENCE:
        variables.decorate_reference(unit, pointer, symbol.type, qualifier)
    if qualifier.flags & q.PRECISE:
        unit.precise.append(pointer)
    if value is not None:
        builder.store(pointer, value)
    symbol.is_unset, symbol.loops = value is None and not symbol.type.contains & (t.OPAQUE | t.FOREIGN), len(unit.loops)


def describe(unit: Unit, symbol: Symbol, argument: int) -> None:
    value = symbol.pointer or symbol.value
    if unit.debug is not None and value is not None and not unit.errors and not symbol.type.contains & t.HAS_UNSIZED:
        unit.debug.local(unit.builder, symbol.name, value, symbol.span, argument)

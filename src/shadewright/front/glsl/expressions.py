"""Parses expressions. Chains of operators are loops, so only brackets and prefixes count as nesting."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.base.source import join_spans
from shadewright.front.glsl import built_ins, calls, library, literals, operators, selectors, specifiers
from shadewright.front.glsl import keywords as k
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.conditionals import Aside, choose, short_circuit
from shadewright.front.glsl.constructors import aggregate, construct
from shadewright.front.glsl.keyword_tables import KEYWORDS
from shadewright.front.glsl.memory import load, load_earlier
from shadewright.front.glsl.operands import Operand, Symbol
from shadewright.front.glsl.parser import Parser
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op

_LOOSEST: Final = 1
_MOST_ARGUMENTS: Final = 256
ADDITIVE: Final = 10
_KEYWORD_NAMES: Final = list(KEYWORDS)
_NONE_WAITING: Final[list[tuple[Operand, i64, i64]]] = []


def expression(parser: Parser) -> Operand:
    operand = assignment(parser)
    while parser.kind == tk.COMMA:
        parser.advance()
        start, operand = operand.span, assignment(parser)
        parser.unit.effects += 1
        if parser.kind != tk.COMMA and not operand.type.contains & t.OPAQUE:
            operand = Operand(operand.type, load(parser.unit, operand), parser.since(start), operand.precision)
    return operand


def assignment(parser: Parser) -> Operand:
    operand = binary(parser, _LOOSEST)
    if parser.kind == tk.QUESTION:
        return _conditional(parser, operand)
    return _assignments(parser, operand) if tk.ASSIGN <= parser.kind <= tk.OR_ASSIGN else operand


def _assignments(parser: Parser, target: Operand) -> Operand:
    """At an assignment operator. They group from the right."""
    kind, at = parser.kind, parser.span
    waiting = _NONE_WAITING
    while True:
        parser.advance()
        source = binary(parser, _LOOSEST)
        if not tk.ASSIGN <= parser.kind <= tk.OR_ASSIGN:
            break
        waiting = waiting or []
        waiting.append((target, kind, at))
        target, kind, at = source, parser.kind, parser.span
    if parser.kind == tk.QUESTION:
        source = _conditional(parser, source)
    while True:
        source = operators.assign(parser.unit, kind, target, source, at)
        if not waiting:
            return source
        target, kind, at = waiting.pop()


def _conditional(parser: Parser, operand: Operand) -> Operand:
    unit = parser.unit
    conditions: list[Aside] = []
    choices: list[Aside] = []
    load(unit, operand)
    parser.descend()
    aside = Aside(unit)
    while parser.accept(tk.QUESTION):
        conditions.append(aside.end(boolean(unit, operand)))
        aside = Aside(unit)
        choices.append(aside.end(expression(parser)))
        parser.expect(tk.COLON)
        aside = Aside(unit)
        operand = binary(parser, _LOOSEST)
    choices.append(aside.end(_assignments(parser, operand) if tk.ASSIGN <= parser.kind <= tk.OR_ASSIGN else operand))
    parser.depth -= 1
    return choose(unit, conditions, choices)


def boolean(unit: Unit, operand: Operand) -> Operand:
    type = operand.type
    if type is t.BOOL or type is t.ERROR:
        return operand
    remedy = "reduce it with `any` or `all`" if type.category == t.LOGICAL else None
    remedy = "compare it with zero" if type.kind == t.SCALAR else remedy
    return unit.error(operand.span, "type-mismatch", f"a condition is a `bool`, but this is `{type}`", remedy)


def binary(parser: Parser, loosest: i64) -> Operand:
    """Takes the operators whose precedence is at least `loosest`."""
    unit, left = parser.unit, _unary(parser)
    while True:
        kind = parser.kind
        precedence: i64 = tk.PRECEDENCE[kind]
        if precedence < loosest:
            return left
        at = parser.span
        parser.advance()
        load(unit, left)
        parser.descend()
        if kind == tk.AND_AND or kind == tk.OR_OR:
            aside = Aside(unit)
            left = short_circuit(unit, kind, left, aside.end(binary(parser, precedence + 1)), at)
        else:
            left = operators.binary(unit, kind, left, binary(parser, precedence + 1), at)
        parser.depth -= 1


def _unary(parser: Parser) -> Operand:
    kind, start, unit = parser.kind, parser.span, parser.unit
    if kind == tk.IDENTIFIER:
        operand = _named(parser)
    elif kind == tk.NUMBER:
        operand = _number(parser)
    elif kind == tk.OPEN:
        operand = _parenthesized(parser)
    elif kind == tk.PLUS or kind == tk.MINUS or tk.BANG <= kind <= tk.MINUS_MINUS:
        parser.advance()
        parser.descend()
        operand = _unary(parser)
        parser.depth -= 1
        if kind >= tk.PLUS_PLUS:
            return operators.step(unit, kind, operand, parser.since(start), True)
        return operators.unary(unit, kind, operand, parser.since(start))
    elif kind == tk.STRING:
        operand = literals.string(unit, parser.text(), start)
        parser.advance()
    else:
        raise parser.expected("an expression")
    while True:
        kind = parser.kind
        if kind == tk.DOT:
            parser.advance()
            at, name = parser.span, parser.word("a member's name")
            if parser.kind == tk.OPEN and (name == "length" or name == "length64"):
                parser.advance()
                parser.expect(tk.CLOSE)
                operand = selectors.length(unit, operand, t.INT if name == "length" else t.INT64, parser.since(start))
            else:
                operand = selectors.field(unit, operand, name, at, join_spans(start, at))
        elif kind == tk.OPEN_BRACKET:
            index = _enclosed(parser, tk.CLOSE_BRACKET)
            operand = selectors.element(unit, operand, index, parser.since(start))
        elif kind == tk.PLUS_PLUS or kind == tk.MINUS_MINUS:
            parser.advance()
            operand = operators.step(unit, kind, operand, parser.since(start), False)
        else:
            return operand


def _enclosed(parser: Parser, closer: i64) -> Operand:
    parser.advance()
    parser.descend()
    operand = expression(parser)
    parser.depth -= 1
    parser.expect(closer)
    return operand


def _parenthesized(parser: Parser) -> Operand:
    start, position = parser.span, parser.at
    if parser.has_casts:
        parser.advance()
        if specifiers.starts_type(parser):
            parser.descend()
            type = specifiers.type_specifier(parser)
            cast = [_unary(parser)] if parser.accept(tk.CLOSE) else []
            parser.depth -= 1
            if cast:
                return construct(parser.unit, type, cast, parser.since(start))
        parser.move(position)
    operand = _enclosed(parser, tk.CLOSE)
    operand.span = parser.since(start)
    return operand


def _number(parser: Parser) -> Operand:
    index, span = parser.index, parser.span
    known = parser.numbers[index]
    if known is None:
        errors, known = parser.unit.errors, literals.number(parser.unit, parser.text(), span)
        if parser.unit.errors == errors:
            parser.numbers[index] = known
    parser.advance()
    return Operand(known.type, known.value, span)


def _named(parser: Parser) -> Operand:
    unit, symbol, span = parser.unit, parser.symbol(), parser.span
    if symbol is not None and not symbol.is_type:
        parser.advance()
        if parser.kind == tk.OPEN:
            return _call(parser, symbol.name, symbol, span)
        if symbol.overloads is None:
            return selectors.variable(unit, symbol, span)
        calls.refer(unit, symbol.overloads[0], span)
        return Operand(t.FUNCTION, unit.program.function_operand(symbol.overloads[0].function), span)
    keyword = parser.keyword()
    if symbol is not None or k.TYPE <= keyword.kind <= k.SPIRV_TYPE:
        type = specifiers.type_specifier(parser)
        return construct(unit, type, _arguments(parser, ""), parser.since(span))
    name = parser.text()
    is_nonuniform = keyword.kind == k.FLAG and keyword.value == q.NONUNIFORM and parser.peek() == tk.OPEN
    if keyword.kind != k.NAME and keyword.kind != k.BOOLEAN and not is_nonuniform:
        raise parser.expected("an expression")
    parser.advance()
    if is_nonuniform:
        return _nonuniform(unit, _enclosed(parser, tk.CLOSE))
    if keyword.kind == k.BOOLEAN:
        return Operand(t.BOOL, unit.program.boolean(keyword.value != 0), span)
    if parser.kind == tk.OPEN:
        return _call(parser, name, None, span)
    return built_ins.operand(unit, name, span) or undeclared(unit, name, span)


def _nonuniform(unit: Unit, operand: Operand) -> Operand:
    operand.flags |= q.NONUNIFORM
    if operand.type.contains & (t.OPAQUE | t.BLOCK):
        if operand.value is not None:
            unit.mark_nonuniform(operand.value)
        return operand
    value = load(unit, operand)
    if not value.is_global:
        value = unit.builder.emit(op.CopyObject, value.type, [value])
        unit.mark_nonuniform(value)
    result = Operand(operand.type, value, operand.span, operand.precision)
    result.flags = q.NONUNIFORM
    return result


def undeclared(unit: Unit, name: str, span: i64) -> Operand:
    """It is reported once."""
    keyword = KEYWORDS.get(name)
    if name in unit.undeclared and unit.errors:
        return unit.faulty(span)
    unit.undeclared.add(name)
    if keyword is not None and not unit.need(span, f"`{name}`", keyword.extensions, keyword.desktop, keyword.es):
        return unit.faulty(span)
    remedy = built_ins.replacement(name) or library.suggestion(unit, name, unit.symbols.names() + _KEYWORD_NAMES)
    return unit.error(span, "glsl-undeclared", f"`{name}` is not declared", remedy)


def _arguments(parser: Parser, name: str) -> list[Operand]:
    """A constructor has no `name`. A function's places are left unread, unless a later argument may change them."""
    unit, code = parser.unit, parser.unit.builder.code
    arguments: list[Operand] = []
    is_constructor = len(name) == 0
    parser.expect(tk.OPEN)
    if parser.peek() == tk.CLOSE and parser.text() == "void":
        parser.advance()
    if parser.accept(tk.CLOSE):
        return arguments
    parser.descend()
    while True:
        effects, position = unit.effects, len(code)
        argument = assignment(parser)
        if is_constructor:
            load(unit, argument)
        elif unit.effects != effects and not name.startswith("atomic") and len(arguments) < _MOST_ARGUMENTS:
            load_earlier(unit, arguments, code, position, effects)
        if argument.flags & q.WRITEONLY and not is_constructor:
            argument.flags |= q.EXCUSED
        arguments.append(argument)
        if not parser.accept(tk.COMMA):
            break
    parser.depth -= 1
    parser.expect(tk.CLOSE)
    return arguments


def _call(parser: Parser, name: str, symbol: Symbol | None, start: i64) -> Operand:
    unit, arguments = parser.unit, _arguments(parser, name)
    span = unit.builder.span = parser.since(start)
    for argument in arguments:
        if argument.type.contains & t.HAS_ERROR:
            return unit.faulty(span)
    if symbol is None:
        return library.call(unit, name, arguments, span) or undeclared(unit, name, start)
    if symbol.overloads is None:
        error = unit.report(start, "glsl-call", f"`{name}` is a variable here, not a function")
        error.note("it is declared here", unit.sources.location(symbol.span))
        return unit.faulty(span)
    return calls.call(unit, name, symbol.overloads, arguments, span)


def initializer(parser: Parser, type: Type) -> Operand:
    """An expression, or a list in braces for a variable of `type`."""
    unit, start = parser.unit, parser.span
    if not parser.accept(tk.OPEN_BRACE):
        operand = assignment(parser)
        load(unit, operand)
        return operand
    if parser.accept(tk.CLOSE_BRACE):
        unit.need(start, "an empty initializer", "GL_EXT_null_initializer")
        if type.contains & (t.HAS_UNSIZED | t.OPAQUE):
            return unit.error(start, "glsl-constructor", f"`{type}` cannot be initialized with `{{}}`")
        return Operand(type, unit.program.null(unit.ir(type)), parser.since(start))
    unit.need(start, "an initializer list", "GL_ARB_shading_language_420pack", 420)
    parser.descend()
    parts: list[Operand] = []
    while not parts or (parser.accept(tk.COMMA) and parser.kind != tk.CLOSE_BRACE):
        member = type.fields[len(parts)].type if len(parts) < len(type.fields) else t.ERROR
        parts.append(initializer(parser, member if type.fields else type.element))
    parser.depth -= 1
    parser.expect(tk.CLOSE_BRACE)
    if type.kind & (t.ARRAY | t.STRUCT | t.VECTOR | t.MATRIX | t.LONG_VECTOR):
        return aggregate(unit, type, parts, parser.since(start))
    if type is t.ERROR:
        return unit.faulty(start)
    return unit.error(start, "glsl-constructor", f"`{type}` cannot be initialized with a list")


def constant_integer(parser: Parser, what: str, name: str = "") -> Operand:
    """A constant or a specialization constant; otherwise the result is faulty. `name` fills the braces in `what`."""
    parser.descend()
    effects, operand = parser.unit.effects, assignment(parser)
    parser.depth -= 1
    type, is_constant = operand.type, operand.is_constant_expression() and effects == parser.unit.effects
    if type is t.ERROR or (is_constant and type.kind == t.SCALAR and type.category & t.INTEGER):
        return operand
    found = f"`{type}`" if is_constant else "not constant"
    message = f"{what.format(name)} is a constant integer, but this is {found}"
    return parser.unit.error(operand.span, "glsl-constant", message)


def known_integer(parser: Parser, what: str, name: str = "") -> int | None:
    operand = constant_integer(parser, what, name)
    if operand.type is not t.ERROR and not operand.is_constant():
        message = f"{what.format(name)} cannot depend on a specialization constant"
        parser.unit.report(operand.span, "glsl-constant", message)
    return operand.integer() if operand.is_constant() else None

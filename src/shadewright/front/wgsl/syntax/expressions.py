"""Parses expressions, types and attributes."""

from __future__ import annotations

from mypy_extensions import i64

from shadewright.base.suggest import one_of
from shadewright.front.wgsl import tree
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.library.values import NoValue
from shadewright.front.wgsl.syntax import attribute_kinds as a
from shadewright.front.wgsl.syntax import tokens as t
from shadewright.front.wgsl.syntax.cursor import Cursor
from shadewright.front.wgsl.syntax.literals import read_number
from shadewright.front.wgsl.tree import Attribute, Expression


def parse_expression(p: Cursor) -> Expression:
    start = p.span
    left = parse_unary(p)
    kind = p.kind
    if not t.STAR <= kind <= t.OR_OR and kind != t.MINUS_MINUS:
        return left
    if t.AND <= kind <= t.XOR:
        left = _chain(p, left, start, kind, kind)
    else:
        left = _relational(p, left, start)
        kind = p.kind
        if kind == t.AND_AND or kind == t.OR_OR:
            left = _chain(p, left, start, kind, kind)
    if t.STAR <= p.kind <= t.OR_OR:
        raise p.fail(f"`{t.SPELLINGS[p.kind]}` cannot follow `{t.SPELLINGS[left.operator]}` without parentheses")
    return left


def _binary(p: Cursor, operator: i64, left: Expression, right: Expression, start: i64) -> Expression:
    node = Expression(tree.BINARY, p.since(start), left, right)
    node.operator = operator
    return node


def _chain(p: Cursor, left: Expression, start: i64, first: i64, last: i64) -> Expression:
    """Applies the operators from `first` to `last` for as long as they come."""
    while first <= p.kind <= last or (last == t.MINUS and p.kind == t.MINUS_MINUS):
        operator = p.kind
        if operator == t.MINUS_MINUS:
            operator = p.kind = t.MINUS  # `a--b` subtracts `-b`.
        else:
            p.advance()
        right_start = p.span
        right = parse_unary(p)
        if first >= t.AND_AND:
            right = _relational(p, right, right_start)
        elif first == t.PLUS and t.STAR <= p.kind <= t.PERCENT:
            right = _chain(p, right, right_start, t.STAR, t.PERCENT)
        left = _binary(p, operator, left, right, start)
    return left


def _shift(p: Cursor, left: Expression, start: i64) -> Expression:
    kind = p.kind
    if kind == t.SHIFT_LEFT or kind == t.SHIFT_RIGHT:
        p.advance()
        return _binary(p, kind, left, parse_unary(p), start)
    if t.STAR <= kind <= t.PERCENT:
        left = _chain(p, left, start, t.STAR, t.PERCENT)
    if p.kind == t.PLUS or p.kind == t.MINUS or p.kind == t.MINUS_MINUS:
        left = _chain(p, left, start, t.PLUS, t.MINUS)
    return left


def _relational(p: Cursor, left: Expression, start: i64) -> Expression:
    left = _shift(p, left, start)
    kind = p.kind
    if not t.LESS <= kind <= t.NOT_EQUAL:
        return left
    p.advance()
    right_start = p.span
    return _binary(p, kind, left, _shift(p, parse_unary(p), right_start), start)


def parse_unary(p: Cursor) -> Expression:
    start, kind, nesting = p.span, p.kind, p.nesting
    if kind == t.IDENTIFIER:
        node = parse_name(p)
        if p.kind == t.OPEN:
            p.advance()
            arguments = tree.NO_EXPRESSIONS if p.accept(t.CLOSE) else parse_list(p, t.CLOSE)
            node = Expression(tree.CALL, p.since(start), node, None)
            node.arguments = arguments
    elif kind == t.NUMBER or kind == t.TRUE or kind == t.FALSE:
        node = _literal(p)
    elif kind == t.OPEN:
        p.deepen()
        p.advance()
        node = parse_expression(p)
        p.expect(t.CLOSE, "to close the parenthesis")
    else:
        return _prefixed(p)
    while p.kind == t.DOT or p.kind == t.OPEN_BRACKET:
        p.deepen()
        if p.accept(t.DOT):
            member = p.name("a member's name")
            node = Expression(tree.MEMBER, p.since(start), node, None)
            node.symbol = member
        else:
            p.advance()
            index = parse_expression(p)
            p.expect(t.CLOSE_BRACKET, "after the index")
            node = Expression(tree.INDEX, p.since(start), node, index)
    p.nesting = nesting
    return node


def _prefixed(p: Cursor) -> Expression:
    start, kind = p.span, p.kind
    if kind == t.MINUS_MINUS or kind == t.AND_AND:
        kind = p.kind = t.MINUS if kind == t.MINUS_MINUS else t.AND
    elif kind in (t.MINUS, t.BANG, t.TILDE, t.STAR, t.AND):
        p.advance()
    else:
        raise p.expected("an expression")
    p.deepen()
    operand = parse_unary(p)
    p.nesting -= 1
    form = tree.DEREFERENCE if kind == t.STAR else tree.ADDRESS if kind == t.AND else tree.UNARY
    node = Expression(form, p.since(start), operand, None)
    node.operator = kind
    return node


def _literal(p: Cursor) -> Expression:
    node = Expression(tree.LITERAL, p.span, None, None)
    if p.kind == t.NUMBER:
        symbol = p.symbol()
        if symbol.type is ty.INVALID:
            try:
                read_number(symbol)
            except NoValue as problem:
                p.program.error(p.span, "wgsl-literal", problem.message)
        node.type, node.value = symbol.type, symbol.value
    else:
        node.type, node.value = ty.BOOL_TYPE, p.kind == t.TRUE
    node.phase = tree.CONSTANT
    p.advance()
    return node


def parse_name(p: Cursor) -> Expression:
    """An identifier, which is the next token, with its template list."""
    node = Expression(tree.NAME, p.span, None, None)
    symbol = node.symbol = p.symbol()
    local = symbol.local
    if local is not None:
        node.declaration = local
    elif symbol.mentioned_in != p.serial:
        symbol.mentioned_in = p.serial
        p.mentions.append(node)
    p.advance()
    if p.kind == t.TEMPLATE_OPEN:
        p.advance()
        node.arguments = parse_list(p, t.TEMPLATE_CLOSE)
        node.span = p.since(node.span)
    return node


def parse_type(p: Cursor) -> Expression:
    if p.kind != t.IDENTIFIER:
        raise p.expected("a type")
    return parse_name(p)


def parse_list(p: Cursor, closer: i64) -> list[Expression]:
    """One or more expressions, and the token that ends them."""
    p.deepen()
    items: list[Expression] = []
    while not items or (p.accept(t.COMMA) and p.kind != closer):
        items.append(parse_expression(p))
    p.expect(closer, "or `,` after the argument")
    p.nesting -= 1
    return items


def parse_attributes(p: Cursor) -> list[Attribute]:
    if p.kind != t.AT:
        return tree.NO_ATTRIBUTES
    attributes = []
    while p.kind == t.AT:
        start = p.span
        p.advance()
        attribute = parse_filter(p) if p.kind == t.DIAGNOSTIC else _attribute(p)
        attribute.span = p.since(start)
        attributes.append(attribute)
    return attributes


def _attribute(p: Cursor) -> Attribute:
    if p.kind != t.IDENTIFIER:
        raise p.expected("an attribute's name")
    name = p.symbol().name
    kind = a.BY_NAME.get(name, 0)
    if not kind:
        raise p.fail(f"there is no attribute `@{name}`", one_of(name, list(a.BY_NAME)), "wgsl-attribute")
    attribute, most = Attribute(kind, name, p.span), a.most_arguments(kind)
    p.advance()
    if most == 0:
        if p.kind == t.OPEN:
            raise p.fail(f"`@{name}` takes no arguments", None, "wgsl-attribute")
        return attribute
    p.expect(t.OPEN, "after the attribute's name")
    if kind & a.TAKE_WORDS:
        attribute.words = [word.symbol.name for word in parse_words(p, t.CLOSE)]
    else:
        attribute.arguments = parse_list(p, t.CLOSE)
    if len(attribute.arguments) + len(attribute.words) > most:
        count = "one argument" if most == 1 else f"at most {most} arguments"
        p.program.error(attribute.span, "wgsl-attribute", f"`@{name}` takes {count}")
    return attribute


def parse_words(p: Cursor, closer: i64) -> list[Expression]:
    """Names that refer to no declaration, and the token that ends them."""
    words: list[Expression] = []
    while not words or (p.accept(t.COMMA) and p.kind != closer):
        word = Expression(tree.NAME, p.span, None, None)
        word.symbol = p.name("a name")
        words.append(word)
    p.expect(closer, "or `,` after the name")
    return words


def parse_filter(p: Cursor) -> Attribute:
    """From the keyword `diagnostic` on. The words are the severity and the rule."""
    attribute = Attribute(a.DIAGNOSTIC, "diagnostic", p.span)
    p.advance()
    p.expect(t.OPEN, "after `diagnostic`")
    severity = p.name("a severity").name
    p.expect(t.COMMA, "after the severity")
    rule = p.name("a rule's name").name
    if p.accept(t.DOT):
        rule += "." + p.name("a rule's name").name
    p.accept(t.COMMA)
    p.expect(t.CLOSE, "after the rule")
    attribute.words, attribute.span = [severity, rule], p.since(attribute.span)
    return attribute

"""Parses statements, and opens and closes their scopes."""

from __future__ import annotations

from mypy_extensions import i64

from shadewright.front.wgsl import tree
from shadewright.front.wgsl.syntax import tokens as t
from shadewright.front.wgsl.syntax.cursor import Abandoned, Cursor
from shadewright.front.wgsl.syntax.expressions import (
    parse_attributes,
    parse_expression,
    parse_list,
    parse_type,
    parse_unary,
)
from shadewright.front.wgsl.syntax.filters import add_statement_filters
from shadewright.front.wgsl.tree import Declaration, Expression, Statement


def parse_variable(p: Cursor) -> Declaration:
    """A `var`, `let`, `const` or `override`, up to its semicolon."""
    keyword = p.kind
    p.advance()
    template = tree.NO_EXPRESSIONS
    if keyword == t.VAR and p.accept(t.TEMPLATE_OPEN):
        template = parse_list(p, t.TEMPLATE_CLOSE)
    kind = tree.LET if keyword == t.LET else tree.VAR if keyword == t.VAR else tree.CONST
    declaration = parse_declared_name(p, tree.OVERRIDE if keyword == t.OVERRIDE else kind)
    declaration.template = template
    if p.accept(t.COLON):
        declaration.type_syntax = parse_type(p)
    if p.accept(t.ASSIGN):
        declaration.initializer = parse_expression(p)
    elif keyword == t.LET or keyword == t.CONST:
        raise p.expected(f"`=` and the value of `{declaration.name}`")
    return declaration


def parse_declared_name(p: Cursor, kind: int) -> Declaration:
    span = p.span
    return Declaration(kind, p.name("a name"), span)


def parse_body(p: Cursor, owner: Statement) -> Statement:
    """Braces, whose scope is open already."""
    attributes = parse_attributes(p)
    p.expect(t.OPEN_BRACE, "to start a block")
    body: list[Statement] = []
    level = p.level
    while p.kind != t.CLOSE_BRACE and p.kind != t.END:
        start = p.position
        try:
            if p.kind == t.SEMICOLON:
                p.advance()
            elif p.kind == t.CONTINUING and owner.kind == tree.LOOP:
                owner.continuing = _continuing(p)
            else:
                body.append(_statement(p))
        except Abandoned:
            p.close_scopes(level)
            p.skip(start, True)
    p.expect(t.CLOSE_BRACE, "to end the block")
    owner.body = body
    if attributes:
        add_statement_filters(p.program, attributes, p.span)
    return owner


def _block(p: Cursor, owner: Statement) -> Statement:
    p.open_scope()
    parse_body(p, owner)
    p.close_scopes(p.level - 1)
    return owner


def _continuing(p: Cursor) -> Statement:
    block = Statement(tree.BLOCK, p.span)
    p.advance()
    _block(p, block)
    if p.kind != t.CLOSE_BRACE:
        raise p.expected("`}`, since `continuing` comes last in its loop")
    return block


def _statement(p: Cursor) -> Statement:
    kind = p.kind
    if kind == t.IDENTIFIER or kind == t.LET or kind == t.VAR:
        statement = _simple(p)
    elif kind in (t.IF, t.FOR, t.OPEN_BRACE, t.SWITCH, t.LOOP, t.WHILE):
        return _compound(p)
    elif kind == t.AT:
        attributes = parse_attributes(p)
        statement = _compound(p)
        add_statement_filters(p.program, attributes, p.span)
        return statement
    elif kind == t.RETURN or kind == t.CONST_ASSERT:
        statement = Statement(tree.RETURN if kind == t.RETURN else tree.ASSERT, p.span)
        p.advance()
        if p.kind != t.SEMICOLON or kind != t.RETURN:
            statement.value = parse_expression(p)
    elif kind in (t.BREAK, t.CONTINUE, t.DISCARD):
        statement = Statement(
            tree.BREAK if kind == t.BREAK else tree.CONTINUE if kind == t.CONTINUE else tree.DISCARD, p.span
        )
        p.advance()
        if kind == t.BREAK and p.accept(t.IF):
            statement.kind, statement.value = tree.BREAK_IF, parse_expression(p)
            if p.kind == t.SEMICOLON and p.peek() == t.SEMICOLON:
                raise p.fail("nothing can follow `break if`")
    else:
        statement = _simple(p)
    p.expect(t.SEMICOLON, "after the statement")
    return statement


def _simple(p: Cursor) -> Statement:
    if p.kind != t.LET and p.kind != t.VAR and p.kind != t.CONST:
        return _update(p)
    statement = Statement(tree.DECLARE, p.span)
    statement.declaration = parse_variable(p)
    p.declare(statement.declaration)
    return statement


def _update(p: Cursor) -> Statement:
    """An assignment or a call."""
    statement = Statement(tree.ASSIGN, p.span)
    first = p.kind
    if first == t.UNDERSCORE:
        p.advance()
        p.expect(t.ASSIGN, "after `_`")
        statement.kind, statement.value = tree.PHONY, parse_expression(p)
        return statement
    if first not in (t.IDENTIFIER, t.STAR, t.OPEN, t.AND):
        raise p.expected("a statement")
    target = parse_unary(p)
    kind = p.kind
    if kind == t.ASSIGN or kind > t.COMPOUND:
        p.advance()
        if kind != t.ASSIGN:
            statement.operator = kind - t.COMPOUND
        statement.target, statement.value = target, parse_expression(p)
    elif kind == t.PLUS_PLUS or kind == t.MINUS_MINUS:
        statement.kind, statement.operator = tree.INCREMENT, t.PLUS if kind == t.PLUS_PLUS else t.MINUS
        statement.target = target
        p.advance()
    elif target.kind == tree.CALL and first == t.IDENTIFIER:
        statement.kind, statement.value = tree.EVALUATE, target
    elif target.kind == tree.NAME and kind == t.IDENTIFIER:
        name = p.symbol().name
        raise p.fail("a declaration starts with `var`, `let` or `const`", f"write `var {name}: {target.symbol.name}`")
    else:
        raise p.expected("an assignment or a call")
    return statement


def _compound(p: Cursor) -> Statement:
    kind, span = p.kind, p.span
    if kind == t.OPEN_BRACE:
        return _block(p, Statement(tree.BLOCK, span))
    if kind not in (t.IF, t.FOR, t.SWITCH, t.LOOP, t.WHILE):
        raise p.expected("a block, `if`, `switch` or a loop after the attributes")
    p.advance()
    if kind == t.IF:
        return _if(p, span)
    if kind == t.FOR:
        return _for(p, span)
    if kind == t.SWITCH:
        return _switch(p, span)
    statement = Statement(tree.LOOP if kind == t.LOOP else tree.FOR, span)
    if kind == t.WHILE:
        statement.value = parse_expression(p)
    return _block(p, statement)


def _if(p: Cursor, span: i64) -> Statement:
    statement = Statement(tree.IF, span)
    statement.body = []
    conditional = True
    while True:
        clause = Statement(tree.CLAUSE, p.previous)
        if conditional:
            clause.value = parse_expression(p)
        statement.body.append(_block(p, clause))
        if not conditional or not p.accept(t.ELSE):
            return statement
        conditional = p.accept(t.IF)


def _for(p: Cursor, span: i64) -> Statement:
    statement = Statement(tree.FOR, span)
    p.expect(t.OPEN, "after `for`")
    p.open_scope()
    if p.kind != t.SEMICOLON:
        statement.initializer = _simple(p)
    p.expect(t.SEMICOLON, "after the loop's initializer")
    if p.kind != t.SEMICOLON:
        statement.value = parse_expression(p)
    p.expect(t.SEMICOLON, "after the loop's condition")
    if p.kind != t.CLOSE:
        statement.continuing = _update(p)
    p.expect(t.CLOSE, "after the loop's update")
    _block(p, statement)
    p.close_scopes(p.level - 1)
    return statement


def _switch(p: Cursor, span: i64) -> Statement:
    statement = Statement(tree.SWITCH, span)
    statement.value = parse_expression(p)
    statement.body = []
    attributes = parse_attributes(p)
    p.expect(t.OPEN_BRACE, "after the selector")
    while not statement.body or not p.accept(t.CLOSE_BRACE):
        clause = Statement(tree.CLAUSE, p.span)
        if p.accept(t.DEFAULT):
            clause.is_default = True
        else:
            p.expect(t.CASE, "or `default`")
            clause.selectors = _selectors(p, clause)
        p.accept(t.COLON)
        statement.body.append(_block(p, clause))
    if attributes:
        add_statement_filters(p.program, attributes, p.span)
    return statement


def _selectors(p: Cursor, clause: Statement) -> list[Expression]:
    selectors: list[Expression] = []
    while True:
        if p.accept(t.DEFAULT):
            if clause.is_default:
                p.program.error(p.previous, "wgsl-switch", "this case has `default` twice")
            clause.is_default = True
        else:
            selectors.append(parse_expression(p))
        if not p.accept(t.COMMA) or p.kind in (t.COLON, t.OPEN_BRACE, t.AT):
            return selectors

"""Parses statements into the IR's regions."""

from __future__ import annotations

from mypy_extensions import i64

from shadewright.front.glsl import attributes, declarations, expressions, extensions, scopes, selectors, specifiers
from shadewright.front.glsl import keywords as k
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.attributes import Attribute
from shadewright.front.glsl.conditionals import Aside
from shadewright.front.glsl.conversions import coerce
from shadewright.front.glsl.folding import operate
from shadewright.front.glsl.keywords import Keyword
from shadewright.front.glsl.memory import load
from shadewright.front.glsl.parser import Malformed, Parser
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.ir import ops
from shadewright.ir.builder import Chain
from shadewright.ir.nodes import NO_VALUES, Value
from shadewright.ir.types import BOOL, VOID


def recovering(parser: Parser) -> None:
    """One statement, or outside functions one declaration. After a syntax error all is as it was before it."""
    unit, builder = parser.unit, parser.unit.builder
    start, depth, break_opcode, constructs = parser.at, parser.depth, parser.break_opcode, builder.depth()
    level, names, control, branches = unit.level, len(unit.locals), unit.control_depth, unit.branch_depth
    loops = len(unit.loops)
    if start >= parser.next_directive:
        extensions.catch_up(parser)
    try:
        if level:
            _statement(parser)
        elif not parser.accept(tk.SEMICOLON):
            declarations.declaration(parser)
    except Malformed:
        parser.skip(start)
        while builder.depth() > constructs:
            builder.close()
        if unit.level > level:
            scopes.forget(unit, names)
        parser.depth, parser.break_opcode, unit.builder = depth, break_opcode, builder
        unit.level, unit.control_depth, unit.branch_depth, unit.loops = level, control, branches, unit.loops[:loops]
        unit.has_returned = True


def braces(parser: Parser) -> None:
    """In the current scope."""
    parser.expect(tk.OPEN_BRACE)
    while parser.kind != tk.CLOSE_BRACE and parser.kind != tk.END:
        recovering(parser)
    parser.unit.builder.span = parser.span
    parser.expect(tk.CLOSE_BRACE)


def _open_scope(parser: Parser) -> i64:
    unit = parser.unit
    parser.descend()
    if unit.debug is not None and not unit.errors:
        unit.debug.open_scope(unit.builder, parser.span)
    return scopes.open_scope(unit)


def _close_scope(parser: Parser, mark: i64) -> None:
    unit = parser.unit
    parser.depth -= 1
    if unit.debug is not None and not unit.errors:
        unit.debug.close_scope(unit.builder)
    scopes.close_scope(unit, mark)


def _scoped(parser: Parser) -> None:
    mark = _open_scope(parser)
    _body(parser)
    _close_scope(parser, mark)


def _body(parser: Parser) -> None:
    if parser.kind == tk.OPEN_BRACE:
        braces(parser)
    else:
        _statement(parser)


def _statement(parser: Parser) -> None:
    unit, marks = parser.unit, attributes.parse(parser)
    keyword = parser.keyword()
    kind = keyword.kind
    unit.builder.span = parser.span
    if kind == k.IF:
        _if(parser, marks)
    elif kind == k.SWITCH:
        _switch(parser, marks)
    elif k.FOR <= kind <= k.DO:
        _loop(parser, kind, marks)
    elif marks:
        raise parser.expected("`if`, `switch` or a loop")
    elif kind >= k.BREAK:
        _jump(parser, keyword)
    elif kind == k.CASE or kind == k.DEFAULT:
        raise parser.malformed("glsl-control-flow", f"`{parser.text()}` belongs directly inside a `switch`")
    elif parser.kind == tk.OPEN_BRACE:
        _scoped(parser)
    else:
        _simple(parser)


def _simple(parser: Parser) -> None:
    if declarations.starts_declaration(parser):
        declarations.declaration(parser)
    elif not parser.accept(tk.SEMICOLON):
        expressions.expression(parser)
        parser.expect(tk.SEMICOLON)


def _test(parser: Parser, may_declare: bool) -> Value:
    unit = parser.unit
    if may_declare and declarations.starts_declaration(parser):
        qualifier = specifiers.qualifier(parser)
        symbol = declarations.declarator(parser, qualifier, specifiers.type_specifier(parser), True)
        operand = selectors.variable(unit, symbol, symbol.span)
    else:
        operand = expressions.expression(parser)
    value = load(unit, expressions.boolean(unit, operand))
    unit.builder.span = operand.span
    return value


def _parenthesized_test(parser: Parser, may_declare: bool) -> Value:
    parser.expect(tk.OPEN)
    value = _test(parser, may_declare)
    parser.expect(tk.CLOSE)
    return value


def _nest(unit: Unit, levels: i64) -> None:
    unit.control_depth += levels
    unit.branch_depth += levels


def _if(parser: Parser, marks: list[Attribute]) -> None:
    unit, chain, is_first = parser.unit, Chain(parser.unit.builder), True
    while True:
        parser.advance()
        chain.arm(_parenthesized_test(parser, False)).bits = attributes.selection_control(unit, marks)
        _nest(unit, int(is_first))
        is_first = False
        _scoped(parser)
        if parser.text() != "else":
            break
        parser.advance()
        chain.next()
        start, marks = parser.at, attributes.parse(parser)
        if parser.text() != "if":
            parser.move(start)
            _scoped(parser)
            break
    _nest(unit, -1)
    chain.close()


def _switch(parser: Parser, marks: list[Attribute]) -> None:
    unit, builder, outer = parser.unit, parser.unit.builder, parser.break_opcode
    parser.advance()
    parser.expect(tk.OPEN)
    selector = expressions.expression(parser)
    parser.expect(tk.CLOSE)
    type = selector.type
    if type is not t.ERROR and (type.kind != t.SCALAR or not type.category & t.INTEGER):
        selector = unit.error(selector.span, "type-mismatch", f"`switch` takes an integer, but this is `{type}`")
    builder.open_switch(load(unit, selector)).bits = attributes.selection_control(unit, marks)
    mark, parser.break_opcode = _open_scope(parser), ops.LEAVE
    _nest(unit, 1)
    parser.expect(tk.OPEN_BRACE)
    seen: dict[int, int] = {}
    span = parser.span
    while declarations.starts_declaration(parser):
        recovering(parser)
    if parser.text() not in ("case", "default", "}") or any(each.opcode == op.Store for each in builder.code):
        unit.report(span, "glsl-control-flow", "nothing can be run before the first label of a `switch`")
    while parser.kind != tk.CLOSE_BRACE and parser.kind != tk.END:
        if parser.text() == "case" or parser.text() == "default":
            _labels(parser, selector.type.width or 32, seen)
        else:
            recovering(parser)
    parser.expect(tk.CLOSE_BRACE)
    _nest(unit, -1)
    _close_scope(parser, mark)
    parser.break_opcode = outer
    builder.close()


def _labels(parser: Parser, width: int, seen: dict[int, int]) -> None:
    """Those that follow one another start one case. In `seen`, the default is -1."""
    unit, labels, is_default = parser.unit, list[int](), False
    while parser.text() == "case" or parser.text() == "default":
        span = parser.span
        label: int | None = -1
        if parser.word("a label") == "case":
            label = expressions.known_integer(parser, "a case's label")
            if label is not None:
                label &= (1 << width) - 1
                labels.append(label)
        is_default = is_default or label == -1
        if label is not None:
            if label in seen:
                error = unit.report(parser.since(span), "glsl-control-flow", "this `switch` already has this label")
                error.note("the earlier one is here", unit.sources.location(seen[label]))
            seen[label] = span
        parser.expect(tk.COLON)
    if parser.kind == tk.CLOSE_BRACE and unit.version not in (310, 440, 450):
        unit.report(span, "glsl-control-flow", "the last label of a `switch` needs a statement", "add `break;`")
    unit.builder.open_case(labels, is_default, True)


def _loop(parser: Parser, kind: i64, marks: list[Attribute]) -> None:
    unit, builder, outer = parser.unit, parser.unit.builder, parser.break_opcode
    span, mark = parser.span, _open_scope(parser)
    parser.advance()
    if kind == k.FOR:
        parser.expect(tk.OPEN)
        _simple(parser)
    builder.span, parser.break_opcode = span, ops.BREAK
    loop = builder.open_loop()
    if marks:
        loop.regions[0].control = attributes.loop_control(unit, marks)
    _nest(unit, 1)
    unit.loops.append(unit.branch_depth)
    if kind == k.DO:
        _do_while(parser)
    else:
        _test_first(parser, kind == k.FOR)
    unit.loops.pop()
    _nest(unit, -1)
    builder.close()
    parser.break_opcode = outer
    _close_scope(parser, mark)


def _test_first(parser: Parser, is_for: bool) -> None:
    unit, builder = parser.unit, parser.unit.builder
    if not is_for or parser.kind != tk.SEMICOLON:
        condition = _test(parser, True) if is_for else _parenthesized_test(parser, True)
        if condition.opcode != op.Constant or not condition.bits:
            builder.break_unless(condition)
    step = Aside(unit)
    if is_for:
        parser.expect(tk.SEMICOLON)
        # The step runs after the body, so any variable may have been set by then.
        depth, unit.branch_depth = unit.branch_depth, -1
        if parser.kind != tk.CLOSE:
            expressions.expression(parser)
        unit.branch_depth = depth
        parser.expect(tk.CLOSE)
    step.close()
    _body(parser)
    builder.open_continuing()
    step.place()


def _do_while(parser: Parser) -> None:
    unit = parser.unit
    _scoped(parser)
    if parser.text() != "while":
        raise parser.expected("`while`")
    parser.advance()
    unit.builder.open_continuing()
    unit.builder.terminate(ops.BREAK_IF, [operate(unit, op.LogicalNot, BOOL, [_parenthesized_test(parser, False)])])
    parser.expect(tk.SEMICOLON)


def _jump(parser: Parser, keyword: Keyword) -> None:
    unit, builder, name, span = parser.unit, parser.unit.builder, parser.text(), parser.span
    parser.advance()
    if keyword.kind == k.RETURN:
        _return(parser, span)
    elif keyword.value == op.DemoteToHelperInvocation:
        builder.emit(keyword.value, VOID, [])
    elif keyword.kind == k.JUMP:
        builder.terminate(keyword.value)
    elif keyword.kind == k.BREAK and parser.break_opcode:
        builder.terminate(parser.break_opcode)
    elif unit.loops:
        builder.terminate(ops.CONTINUE)
    else:
        unit.report(span, "glsl-control-flow", f"`{name}` is outside any loop{' or switch' if name == 'break' else ''}")
    if not keyword.stages & unit.stage:
        unit.need_stage(span, f"`{name}`", keyword.stages)
    parser.expect(tk.SEMICOLON)


def _return(parser: Parser, span: i64) -> None:
    unit, function = parser.unit, parser.unit.function
    assert function is not None
    type, values = function.result.type, NO_VALUES
    if parser.kind != tk.SEMICOLON:
        operand = expressions.expression(parser)
        operand.flags |= q.EXCUSED
        if type is t.VOID:
            unit.report(span, "type-mismatch", f"`{function.name}` is `void`, so it cannot return a value")
        else:
            what = "" if operand.type is type else f"the result of `{function.name}`"
            values = [coerce(unit, operand, type, what)]
    elif type is not t.VOID and type is not t.ERROR:
        unit.report(span, "type-mismatch", f"`{function.name}` must return a `{type}`")
    unit.has_returned, unit.builder.span = True, parser.since(span)
    unit.builder.terminate(op.ReturnValue if values else op.Return, values)

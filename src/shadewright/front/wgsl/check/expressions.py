"""Walks expressions and types, resolves their names, and hands each node to its rule."""

from __future__ import annotations

from shadewright.base.suggest import did_you_mean
from shadewright.front.wgsl import tree
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.check import calls, operators
from shadewright.front.wgsl.check.context import KIND_NAMES, Context
from shadewright.front.wgsl.check.generators import as_type, generate
from shadewright.front.wgsl.library.predeclared import CHECKED, PREDECLARED
from shadewright.front.wgsl.syntax import tokens as t
from shadewright.front.wgsl.tree import Declaration, Expression
from shadewright.front.wgsl.types import Type


def check_value(c: Context, e: Expression) -> None:
    check_expression(c, e)
    if e.space:
        c.load(e)


def check_expression(c: Context, e: Expression) -> None:
    """Leaves a reference unloaded."""
    kind = e.kind
    if kind == tree.NAME:
        _value_name(c, e, _resolve(c, e))
    elif kind == tree.LITERAL:
        c.use_scalar(e.type.scalar, e.span)
    elif kind == tree.MEMBER:
        base = e.left
        check_expression(c, base)
        operators.member(c, e, base)
    elif kind == tree.BINARY:
        _binary(c, e)
    elif kind == tree.CALL:
        check_call(c, e)
        if e.type is ty.VOID:
            error = c.reject(e, "wgsl-call", f"`{e.left.symbol.name}` does not return a value")
            c.declared_here(error, e.declaration)
    elif kind == tree.INDEX:
        check_expression(c, e.left)
        check_value(c, e.right)
        operators.index(c, e, e.left, e.right)
    elif kind == tree.UNARY:
        check_value(c, e.left)
        operators.unary(c, e, e.left)
    else:
        check_expression(c, e.left)
        if kind == tree.ADDRESS:
            operators.address(c, e, e.left)
        else:
            operators.dereference(c, e, e.left)


def _binary(c: Context, e: Expression) -> None:
    left = e.left
    if left.kind != tree.BINARY:
        check_value(c, left)
        _finish_binary(c, e, left)
        return
    links = tree.chain(e)
    left = links[0].left
    check_value(c, left)
    for link in links:
        _finish_binary(c, link, left)
        left = link


def _finish_binary(c: Context, e: Expression, left: Expression) -> None:
    right = e.right
    if e.operator >= t.AND_AND and not c.unevaluated and left.value is (e.operator == t.OR_OR):
        c.unevaluated = True
        check_value(c, right)
        c.unevaluated = False
    else:
        check_value(c, right)
    operators.binary(c, e, left, right)


def _resolve(c: Context, e: Expression) -> Declaration:
    """NO_DECLARATION if it has been reported, as unknown or as part of a cycle."""
    declaration = e.declaration
    if declaration is not tree.NO_DECLARATION:
        if declaration.skipped_by:
            _skipped(c, e, declaration)
        return declaration
    found = e.symbol.declaration
    if found is None:
        _unknown(c, e)
    elif found.progress == CHECKED:
        e.declaration = found
    return e.declaration


def _skipped(c: Context, e: Expression, declaration: Declaration) -> None:
    message = f"this `continue` skips the declaration of `{declaration.name}`, which `continuing` uses"
    error = c.error(declaration.skipped_by, "wgsl-control-flow", message)
    c.declared_here(error, declaration)
    c.program.note(error, e.span, "used here")
    declaration.skipped_by = 0


def _unknown(c: Context, e: Expression) -> None:
    name = e.symbol.name
    if name in c.unknown:
        return
    c.unknown.add(name)
    earlier = [each for each in c.function.locals if each.span < e.span] if c.function is not None else []
    known = [*PREDECLARED, *[each.name for each in earlier[::-1] + c.declarations if each.name != name]]
    error = c.error(e.span, "wgsl-name", f"`{name}` is not declared", did_you_mean(name, known))
    for each in c.function.locals if c.function is not None else []:
        if each.name == name:
            c.program.note(error, each.span, f"this `{name}` is not in scope there")
            break


def _misused(c: Context, e: Expression, name: Expression, complaint: str) -> None:
    declaration = name.declaration
    hides = declaration.span and (name.symbol.declaration is not declaration and name.symbol.declaration is not None)
    help = (
        "it hides another declaration of that name"
        if hides or (declaration.span and declaration.name in PREDECLARED)
        else None
    )
    error = c.reject(e, "wgsl-name", f"`{declaration.name}` is {KIND_NAMES[declaration.kind]}, {complaint}", help)
    c.declared_here(error, declaration)


def _value_name(c: Context, e: Expression, declaration: Declaration) -> None:
    kind = declaration.kind
    if kind > tree.PARAMETER:
        _misused(c, e, e, "not a value")
    elif e.arguments and kind:
        _misused(c, e, e, "so it takes no template list")
    elif declaration.type is not ty.INVALID:
        e.type = declaration.type
        if kind == tree.VAR:
            e.space, e.access = declaration.space, declaration.access
        elif kind == tree.CONST:
            e.phase, e.value = tree.CONSTANT, declaration.value
        elif kind == tree.OVERRIDE:
            e.phase = tree.PIPELINE


def check_template(c: Context, arguments: list[Expression]) -> None:
    """Each becomes a value, a type or an enumerant. Sizes are evaluated even where values are not."""
    unevaluated, c.unevaluated = c.unevaluated, False
    for argument in arguments:
        if argument.kind == tree.NAME:
            _any_name(c, argument)
        else:
            check_value(c, argument)
    c.unevaluated = unevaluated


def _any_name(c: Context, e: Expression) -> None:
    declaration = _resolve(c, e)
    if declaration.kind <= tree.FUNCTION or declaration.kind == tree.BUILTIN_FUNCTION:
        _value_name(c, e, declaration)
        return
    e.phase = tree.NOT_A_VALUE
    if declaration.kind == tree.GENERATOR:
        check_template(c, e.arguments)
        e.type = generate(c, e)
    elif e.arguments:
        _misused(c, e, e, "so it takes no template list")
        e.declaration = tree.NO_DECLARATION
    else:
        e.type = declaration.type
        c.use_scalar(e.type.scalar, e.span)


def check_type(c: Context, e: Expression) -> Type:
    """`e` is a NAME."""
    kind = _resolve(c, e).kind
    if kind == tree.FUNCTION or kind == tree.BUILTIN_FUNCTION:
        _misused(c, e, e, "not a type")
        return ty.INVALID
    if kind:
        _any_name(c, e)
    return as_type(c, e)


def check_call(c: Context, e: Expression) -> None:
    """The result may be VOID."""
    name = e.left
    callee = _resolve(c, name)
    valid = True
    for argument in e.arguments:
        check_value(c, argument)
        if argument.type is ty.INVALID:
            valid = False
    kind = callee.kind
    if kind == tree.BUILTIN_FUNCTION:
        check_template(c, name.arguments)
        if valid:
            calls.call_builtin(c, e, callee)
    elif kind == tree.GENERATOR and not name.arguments:
        if valid:
            calls.construct_inferred(c, e, callee)
    elif kind in (tree.ALIAS, tree.GENERATOR, tree.STRUCTURE):
        _any_name(c, name)
        if valid and name.type is not ty.INVALID:
            calls.construct(c, e, name.type)
    elif kind == tree.FUNCTION:
        if name.arguments:
            _misused(c, e, name, "so it takes no template list")
        elif valid:
            calls.call_function(c, e, callee)
    elif kind:
        _misused(c, e, name, "so it cannot be called")

"""Applies an overload to checked arguments."""

from __future__ import annotations

from typing import Final

from shadewright.front.wgsl import tree
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.check.context import Context
from shadewright.front.wgsl.library.folding import fold
from shadewright.front.wgsl.library.overloads import CONST, Family, Signature
from shadewright.front.wgsl.library.values import NoValue
from shadewright.front.wgsl.tree import Expression

_MOST_CANDIDATES: Final = 5
_MOST_REMEMBERED: Final = 2000
_MOST_ARGUMENTS: Final = 16


def resolve(c: Context, e: Expression, family: Family, arguments: list[Expression], written: int = 0) -> bool:
    """Converts the arguments, which are valid, and sets the type, phase and overload of `e`."""
    phase, key, coded = tree.CONSTANT, 1, len(arguments) <= _MOST_ARGUMENTS
    for argument in arguments:
        phase = max(phase, argument.phase)
        if coded:
            code = argument.type.code
            key, coded = key << 8 | code, code != 0
    key = key << 5 | written << 1 | (1 if phase == tree.CONSTANT else 0)
    signature: Signature | None = family.chosen.get(key) if coded else None
    if signature is None:
        signature = family.choose([argument.type for argument in arguments], phase == tree.CONSTANT, written)
        if signature is None:
            no_overload(c, e, family, arguments)
            return False
        if coded and len(family.chosen) < _MOST_REMEMBERED:
            family.chosen[key] = signature
    parameters = signature.parameters
    for index, argument in enumerate(arguments):
        if argument.type.flags & ty.ABSTRACT and argument.type is not parameters[index]:
            c.convert(argument, parameters[index])
            if argument.type is ty.INVALID:
                return False
    e.type, e.overload = signature.result, signature.overload
    e.phase = phase if signature.overload.traits & CONST else tree.RUNTIME
    return True


def no_overload(c: Context, e: Expression, family: Family, arguments: list[Expression]) -> None:
    types = [argument.type for argument in arguments]
    spelled = [ty.spell(type) for type in types[:_MOST_ARGUMENTS]]
    name = family.name.removeprefix("unary")
    if e.kind < tree.CALL:
        message = f"`{name}` cannot be applied to {' and '.join(spelled)}"
    else:
        name = e.left.symbol.name
        callee = name if e.left.type is ty.INVALID else ty.spell(e.left.type)
        message = f"no overload of `{callee}` takes ({', '.join(spelled)})"
    mixed = (
        e.kind == tree.BINARY and types[0].scalar != types[1].scalar and max(types[0].kind, types[1].kind) <= ty.VECTOR
    )
    error = c.reject(e, "wgsl-overload", message, "convert one side explicitly" if mixed else None)
    candidates = family.candidates(types)
    for overload in candidates[:_MOST_CANDIDATES]:
        error.note(f"candidate: {name}{overload.row}")
    if len(candidates) > _MOST_CANDIDATES:
        error.note(f"and {len(candidates) - _MOST_CANDIDATES} more")


def evaluate(c: Context, e: Expression) -> None:
    """`e` is constant."""
    try:
        e.value = fold(e, [operand.value for operand in e.operands()])
    except NoValue as problem:
        c.no_value(e, problem)

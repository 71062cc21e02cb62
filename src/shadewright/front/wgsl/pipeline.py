"""Pipeline creation: gives the overrides their values, and evaluates what one entry point makes of them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, final

from shadewright.base.diagnostics import Diagnostic
from shadewright.base.numerics import fits
from shadewright.base.suggest import one_of
from shadewright.front.wgsl import tree
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.library import limits
from shadewright.front.wgsl.library.folding import fold
from shadewright.front.wgsl.library.overloads import LIMITED
from shadewright.front.wgsl.library.values import NoValue, check_right_operand, convert_scalar
from shadewright.front.wgsl.syntax import tokens as t
from shadewright.front.wgsl.tree import Declaration, Expression, Program, Statement
from shadewright.front.wgsl.types import Type


@final
class Pipeline:
    """`declarations` are those that the entry point uses, in dependency order; `overrides` has their values."""

    def __init__(self, program: Program, entry: Declaration | None) -> None:
        self.program = program
        self.entry = entry
        self.diagnostics: list[Diagnostic] = []
        self.declarations: list[Declaration] = []
        self.overrides: dict[Declaration, object] = {}
        self.workgroup_size = [1, 1, 1]
        self.subgroup_size = 0
        self._values: dict[Expression, object] = {}

    @property
    def ok(self) -> bool:
        return not self.diagnostics

    def value(self, e: Expression) -> object:
        """Of a const- or override-expression; None for the rest, and for what a known `&&` or `||` skips."""
        return self._values.get(e) if e.phase == tree.PIPELINE else e.value

    def count(self, type: Type) -> int:
        """`type.count`, with an override's value filled in."""
        size = type.count if type.count_expression is None else self.value(type.count_expression)
        return size if isinstance(size, int) else ty.OVERRIDE_COUNT

    def size(self, type: Type) -> int:
        """`type.size`, likewise."""
        return type.size if type.count_expression is None else self.count(type) * max(type.stride, 1)

    def _error(self, span: int, message: str, help: str | None = None, code: str = "wgsl-pipeline") -> None:
        self.diagnostics.append(self.program.sources.diagnostic(span, code, message, help))

    def _take(self, constants: Mapping[Any, object]) -> None:
        named = {each.name: each for each in self.program.overrides}
        named.update({str(each.id): each for each in self.program.overrides if each.id >= 0})
        for key, given in constants.items():
            override = named.get(str(key))
            if override is None:
                self._error(0, f"there is no override `{key}`", one_of(str(key), list(named)) if named else None)
                continue
            try:
                self.overrides[override] = _given_value(given, override.type.scalar)
            except (NoValue, ValueError, OverflowError):
                self._error(override.span, f"`{override.name}` is {ty.spell(override.type)}, so it cannot be {given}")
                self.overrides[override] = None

    def _declaration(self, declaration: Declaration) -> None:
        if declaration.kind == tree.OVERRIDE:
            if declaration in self.overrides:
                return
            if declaration.initializer is None:
                message = f"the override `{declaration.name}` has no default, and was given no value"
                self._error(declaration.span, message, f"pass `--constant {declaration.name}=VALUE`")
            self.overrides[declaration] = self._evaluate(declaration.initializer)
            return
        self._type(declaration.type)
        self._evaluate(declaration.initializer)
        if declaration.kind == tree.FUNCTION:
            for parameter in declaration.function.parameters:
                self._type(parameter.type)
            self._statement(declaration.function.body)

    def _type(self, type: Type) -> None:
        if type.kind == ty.POINTER:
            type = type.element
        size = type.count_expression
        if size is not None and size not in self._values and self._evaluate(size) is not None:
            try:
                limits.check_count(type.kind, self.count(type), "f16" in self.program.enabled)
            except NoValue as problem:
                self._error(size.span, problem.message)

    def _statement(self, s: Statement) -> None:
        if s.kind == tree.DECLARE:
            self._declaration(s.declaration)
        if s.initializer is not None:
            self._statement(s.initializer)
        self._evaluate(s.target)
        value = self._evaluate(s.value)
        if s.operator and s.target is not None and ty.is_integer(s.target.type.scalar):
            try:
                check_right_operand(s.operator, s.target.type.scalar, value)
            except NoValue as problem:
                self._error(s.target.span, problem.message)
        for inner in s.body:
            self._statement(inner)
        if s.continuing is not None:
            self._statement(s.continuing)

    def _evaluate(self, e: Expression | None) -> object:
        """Checks all of it, and gives None if it is not known or has been reported."""
        if e is None or e.phase == tree.CONSTANT:
            return None if e is None else e.value
        if e.kind == tree.NAME:
            if e.phase == tree.PIPELINE:
                self._values[e] = self.overrides.get(e.declaration)
            return self.value(e)
        if e.kind != tree.BINARY:
            return self._apply(e, [self._evaluate(operand) for operand in e.operands()])
        links = tree.chain(e)
        value = self._evaluate(links[0].left)
        for link in links:
            if link.operator < t.AND_AND or value is not (link.operator == t.OR_OR):
                value = self._apply(link, [value, self._evaluate(link.right)])
            elif link.phase == tree.PIPELINE:
                self._values[link] = value
        return value

    def _apply(self, e: Expression, operands: list[object]) -> object:
        value = None
        try:
            if e.kind == tree.INDEX and operands[1] is not None:
                limits.check_index(e.left.type, self.count(e.left.type), operands[1])
            elif e.kind == tree.BINARY and ty.is_integer(e.left.type.scalar):
                check_right_operand(e.operator, e.left.type.scalar, operands[1])
            elif e.overload.traits & LIMITED:
                limits.check_arguments(e, operands, self.count(limits.viewed_buffer(e)))
            if e.phase == tree.PIPELINE and None not in operands:
                value = fold(e, operands)
        except NoValue as problem:
            self._error(e.span, problem.message)
        if e.phase == tree.PIPELINE:
            self._values[e] = value
        return value

    def _sizes(self, function: tree.Function) -> None:
        for axis, size in enumerate(function.workgroup_size):
            value = self._evaluate(size)
            if isinstance(value, int):
                self.workgroup_size[axis] = value
                if value < 1:
                    self._error(size.span, f"a workgroup size must be at least 1, not {value}")
        value = self._evaluate(function.subgroup_size)
        if function.subgroup_size is not None and isinstance(value, int):
            self.subgroup_size = value
            if value < 1 or value & (value - 1) or self.workgroup_size[0] % value:
                message = f"a subgroup size must be a power of two that divides {self.workgroup_size[0]}, not {value}"
                self._error(function.subgroup_size.span, message)


def _given_value(given: object, scalar: int) -> object:
    """As WebGPU takes a number, except that an integer override takes no fraction."""
    number: Any = given
    if isinstance(given, str):
        text = given.strip().lower()
        number = text == "true" if text in ("true", "false") else _read(text)
    if not hasattr(number, "__float__") or not math.isfinite(number):
        raise ValueError
    if not ty.is_integer(scalar):
        return convert_scalar(float(number), ty.ABSTRACT_FLOAT, scalar)
    if int(number) != number or not fits(int(number), ty.SCALAR_BITS[scalar], ty.is_signed(scalar)):
        raise ValueError
    return int(number) + 0


def _read(text: str) -> object:
    try:
        return int(text.removesuffix("u").removesuffix("i"), 0)
    except ValueError:
        return float(text.removesuffix("f").removesuffix("h"))


def create_pipeline(program: Program, entry: str | None, constants: Mapping[Any, object] | None = None) -> Pipeline:
    """`program` is ok. Without an entry point's name, every declaration is evaluated. Never raises."""
    chosen = [each for each in program.entry_points if each.name == entry]
    pipeline = Pipeline(program, chosen[0] if chosen else None)
    if entry is not None and not chosen:
        names = [each.name for each in program.entry_points]
        known = f"its entry points are {', '.join(names)}" if names else None
        pipeline._error(0, f'the module has no entry point named "{entry}"', known, "no-entry-point")
        return pipeline
    if constants:
        pipeline._take(constants)
    used = tree.reachable(chosen[0]) if chosen else None
    pipeline.declarations = [each for each in program.declarations if used is None or each in used]
    # Without overrides, the checker has seen every value that a pipeline would.
    for declaration in pipeline.declarations if program.overrides else []:
        pipeline._declaration(declaration)
    for declaration in chosen or program.entry_points:
        pipeline._sizes(declaration.function)
    return pipeline

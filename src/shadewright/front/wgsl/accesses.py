"""What each function does with the variables and parameters that it names, for reflection and alias analysis."""

from __future__ import annotations

from typing import Final, final

from shadewright.front.wgsl import tree
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.library import overloads
from shadewright.front.wgsl.tree import Declaration, Expression, Statement
from shadewright.interface.records import ATOMIC, COMPARE, READ, SAMPLE, WRITE

# Beside the bits of `records`: `textureLoad`, sampling without a comparison, and an atomic operation that writes.
FETCH: Final = 32
FILTER: Final = 64
ATOMIC_WRITE: Final = 128


@final
class Accesses:
    """`bits` is by root identifier, and covers what callees do through arguments but not what they name themselves.

    `pairs` are the textures and samplers that are used together, likewise.
    """

    def __init__(self, known: dict[Declaration, Accesses]) -> None:
        self.bits: dict[Declaration, int] = {}
        self.pairs: dict[tuple[Declaration, Declaration], None] = {}
        self._known = known
        self._roots: dict[Declaration, Declaration] = {}

    def root(self, view: Expression) -> Declaration:
        """The variable or parameter that a reference, a pointer or a handle comes from."""
        while view.kind != tree.NAME:
            view = view.arguments[0] if view.kind == tree.BUILTIN else view.left
        declaration = view.declaration
        return self._roots[declaration] if declaration.kind == tree.LET else declaration

    def _add(self, view: Expression, bits: int) -> None:
        if view.space != ty.FUNCTION or view.kind != tree.NAME:
            root = self.root(view)
            self.bits[root] = self.bits.get(root, 0) | bits

    def statement(self, s: Statement) -> None:
        if s.kind == tree.DECLARE:
            initializer = s.declaration.initializer
            if initializer is not None:
                self._expression(initializer)
                if ty.is_place(initializer.type):
                    self._roots[s.declaration] = self.root(initializer)
            return
        if s.initializer is not None:
            self.statement(s.initializer)
        if s.target is not None:
            self._expression(s.target)
            self._add(s.target, READ | WRITE if s.operator or s.target.swizzled else WRITE)
        if s.value is not None:
            self._expression(s.value)
        for inner in s.body:
            self.statement(inner)
        if s.continuing is not None:
            self.statement(s.continuing)

    def _expression(self, e: Expression) -> None:
        while e.phase == tree.RUNTIME:
            if e.loaded and e.space != ty.HANDLE:
                self._add(e, READ)
            kind = e.kind
            if kind >= tree.CALL:
                for argument in e.arguments:
                    self._expression(argument)
                if kind == tree.CALL:
                    self._call(e)
                elif kind == tree.BUILTIN and not e.overload.traits & overloads.CONST:
                    self._builtin(e)
            if kind >= tree.CALL or kind <= tree.NAME:
                return
            if kind in (tree.BINARY, tree.INDEX):
                self._expression(e.right)
            e = e.left

    def _call(self, call: Expression) -> None:
        given: dict[Declaration, Declaration] = {}
        for parameter, argument in zip(call.declaration.function.parameters, call.arguments, strict=True):
            if ty.is_place(argument.type):
                self._add(argument, self._known[call.declaration].bits.get(parameter, 0))
                given[parameter] = self.root(argument)
        if given:
            for texture, sampler in self._known[call.declaration].pairs:
                if texture in given or sampler in given:
                    self.pairs[given.get(texture, texture), given.get(sampler, sampler)] = None

    def _builtin(self, call: Expression) -> None:
        views = [argument for argument in call.arguments if ty.is_place(argument.type)]
        if views:
            bits = _builtin_access(call.overload.name, len(views) > 1)
            for view in views:
                self._add(view, bits)
            if len(views) > 1:
                self.pairs[self.root(views[0]), self.root(views[1])] = None


_NOTHING: Final[dict[Declaration, Accesses]] = {}


def _builtin_access(name: str, has_sampler: bool) -> int:
    if has_sampler:
        return READ | SAMPLE | (COMPARE if "Compare" in name else FILTER)
    if name.startswith(("atomic", "textureAtomic")):
        return ATOMIC if name == "atomicLoad" else ATOMIC | ATOMIC_WRITE
    if name == "textureLoad":
        return READ | FETCH
    return WRITE if name == "textureStore" else READ if name == "workgroupUniformLoad" else 0


def accesses_of(functions: list[Declaration]) -> dict[Declaration, Accesses]:
    """`functions` has each one after all that it calls."""
    known: dict[Declaration, Accesses] = {}
    for function in functions:
        accesses = Accesses(known)
        accesses.statement(function.function.body)
        known[function] = accesses
        accesses._known = _NOTHING  # A cycle would keep the whole tree until the collector runs.
    return known

"""Binds the module-scope names, and checks each declaration after those that it uses."""

from __future__ import annotations

from shadewright.front.wgsl import tree
from shadewright.front.wgsl.check.context import Context, TooManyErrors
from shadewright.front.wgsl.check.declarations import check_declaration
from shadewright.front.wgsl.library.predeclared import CHECKED, WAITING
from shadewright.front.wgsl.syntax.cursor import redeclared
from shadewright.front.wgsl.tree import Declaration, Program


def check_module(program: Program, declarations: list[Declaration]) -> None:
    for declaration in declarations:
        earlier = declaration.symbol.declaration
        if earlier is not None and earlier.span:
            redeclared(program, declaration, earlier)
        elif declaration.kind != tree.ASSERTION:
            declaration.symbol.declaration = declaration
    c = Context(program, declarations)
    path: list[Declaration] = []
    try:
        for declaration in declarations:
            if not declaration.progress:
                _check_from(c, declaration, path)
            if declaration.kind == tree.FUNCTION and declaration.function.stage:
                program.entry_points.append(declaration)
    except TooManyErrors:
        program.diagnostics[-1].note("there are too many errors to go on")
    finally:
        for declaration in declarations:
            declaration.symbol.declaration = None  # Without cycles, the tree is freed as soon as it is dropped.


def _check_from(c: Context, user: Declaration, path: list[Declaration]) -> None:
    """A depth-first search with its own stack, since a chain of declarations may have any length."""
    while True:
        user.progress = WAITING
        needed = _next_needed(c, user, path)
        if needed is not None:
            path.append(user)
            user = needed
            continue
        c.current = user
        check_declaration(c, user)
        user.progress = CHECKED
        c.program.declarations.append(user)
        if not path:
            return
        user = path.pop()


def _next_needed(c: Context, user: Declaration, path: list[Declaration]) -> Declaration | None:
    """Adds to `user.uses` until it meets a declaration that has to be checked first."""
    while user.mentions_seen < len(user.mentions):
        used = user.mentions[user.mentions_seen].symbol.declaration
        if used is not None and used.span:
            if not used.progress:
                return used
            if used.progress == WAITING:
                _report_cycle(c, [*path, user], used)
            else:
                user.uses = user.uses or []
                user.uses.append(used)
        user.mentions_seen += 1
    return None


def _waiting_at(user: Declaration) -> int:
    return user.mentions[user.mentions_seen].span


def _report_cycle(c: Context, path: list[Declaration], used: Declaration) -> None:
    help = "WGSL has no recursion" if used.kind == tree.FUNCTION else None
    error = c.error(_waiting_at(path[-1]), "wgsl-cycle", f"`{used.name}` depends on itself", help)
    first = path.index(used)
    for step in range(first, min(len(path) - 1, first + 10)):
        text = f"`{path[step].name}` uses `{path[step + 1].name}` here"
        c.program.note(error, _waiting_at(path[step]), text)

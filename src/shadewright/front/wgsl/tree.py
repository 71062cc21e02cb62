"""The tree of a WGSL program. The parser builds it and the checker fills it in; only `Program.ok` trees are whole.

Nesting is bounded by the parser, so a walk may recurse, with one exception: the left operands of a BINARY chain
go to any depth, and are walked with `chain`. Spans compare as integers in the order of the text.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i32, i64, mypyc_attr

from shadewright.base.diagnostics import ERROR, Diagnostic
from shadewright.base.source import Sources
from shadewright.front.wgsl.library.overloads import NO_OVERLOAD, Overload
from shadewright.front.wgsl.types import INVALID, NO_IO, NO_SPACE, POINTER, Io, Type, Types

# Expressions. The parser makes every call a CALL and every `.name` a MEMBER; parentheses leave no node.
LITERAL: Final = 1
NAME: Final = 2  # `declaration`; `arguments` is the template list.
UNARY: Final = 3  # `operator` (MINUS, BANG or TILDE of `syntax.tokens`) on `left`.
BINARY: Final = 4  # `left` `operator` `right`. One may be a scalar beside a vector or a matrix.
ADDRESS: Final = 5  # &left
DEREFERENCE: Final = 6  # *left, also put under `pointer.member` and `pointer[index]`.
INDEX: Final = 7  # left[right]
MEMBER: Final = 8  # Member or vector component number `index` of `left`.
SWIZZLE: Final = 9  # Two to four `components` of `left`.
CALL: Final = 10  # Of the function `declaration`, with `arguments`. In all calls, `left` is the name called.
BUILTIN: Final = 11  # Of `overload`, whose `parameters` name the `arguments`.
CONSTRUCT: Final = 12  # `type` from `arguments`: none for zero, one of that type, a scalar to splat, or its parts.
CONVERT: Final = 13  # `arguments[0]` to `type`, which has the same shape and another scalar.

# When an expression's value is known.
CONSTANT: Final = 0
PIPELINE: Final = 1
RUNTIME: Final = 2
NOT_A_VALUE: Final = 3  # A type or an enumerant in a template list.

# Statements.
BLOCK: Final = 1  # `body`
DECLARE: Final = 2  # `declaration`
ASSIGN: Final = 3  # `target` = `value`, or with a binary `operator`. `x++` becomes `x += 1`.
PHONY: Final = 4  # _ = `value`, which stays abstract if it is.
EVALUATE: Final = 5  # `value` is a call.
IF: Final = 6  # `body` is a CLAUSE for the `if`, each `else if` and the `else`, whose `value` is None.
SWITCH: Final = 7  # On `value`; `body` is a CLAUSE for each case, with `selectors` and `is_default`.
CLAUSE: Final = 8  # `body`
LOOP: Final = 9  # `body`, then the BLOCK `continuing` if there is one, which may end in BREAK_IF.
FOR: Final = 10  # Also `while`. `initializer`, the condition `value` and the update `continuing` are optional.
BREAK: Final = 11
BREAK_IF: Final = 12  # `value`
CONTINUE: Final = 13
RETURN: Final = 14  # `value`, or None.
DISCARD: Final = 15
ASSERT: Final = 16  # `value`
INCREMENT: Final = 17  # Only before checking.

# A behavior is a set of the ways in which a statement can end.
NEXT: Final = 1
RETURNS: Final = 2
BREAKS: Final = 4
CONTINUES: Final = 8

# Declarations.
CONST: Final = 1
OVERRIDE: Final = 2
LET: Final = 3
VAR: Final = 4
PARAMETER: Final = 5
FUNCTION: Final = 6
STRUCTURE: Final = 7
ALIAS: Final = 8  # Also the predeclared types.
ASSERTION: Final = 9
FIELD: Final = 10  # The syntax of a member; see `Type.members`.
GENERATOR: Final = 11
BUILTIN_FUNCTION: Final = 12
ADDRESS_SPACE: Final = 13
ACCESS_MODE: Final = 14
TEXEL_FORMAT: Final = 15

# Stages, as bits.
VERTEX: Final = 1
FRAGMENT: Final = 2
COMPUTE: Final = 4
STAGE_NAMES: Final = {VERTEX: "vertex", FRAGMENT: "fragment", COMPUTE: "compute"}

NO_EXPRESSIONS: Final[list[Expression]] = []
NO_STATEMENTS: Final[list[Statement]] = []
NO_DECLARATIONS: Final[list[Declaration]] = []
NO_ATTRIBUTES: Final[list[Attribute]] = []
_NO_WORDS: Final[list[str]] = []
_MOST_FREED_AT_ONCE: Final = 16


@final
@mypyc_attr(acyclic=True)
class Symbol:
    """One spelling of a word or a number. Its declarations are set only while the program is being checked."""

    def __init__(self, name: str, token: i64, predeclared: Declaration | None) -> None:
        self.name = name
        self.token = token
        self.local: Declaration | None = None
        self.declaration = predeclared
        self.mentioned_in = -1
        self.type: Type = INVALID
        self.value: object = None


NO_SYMBOL: Final = Symbol("", 0, None)


@final
@mypyc_attr(acyclic=True)
class Attribute:
    """As written. Some take `words` instead of `arguments`."""

    def __init__(self, kind: i64, name: str, span: int) -> None:
        self.kind = kind
        self.name = name
        self.span = span
        self.arguments: list[Expression] = NO_EXPRESSIONS
        self.words: list[str] = _NO_WORDS


@final
class Declaration:
    """Anything with a name. `span` is the name's, and `level` is 0 at module scope.

    `type` is a value's type, a variable's store type, a function's return type (or VOID), or the type declared.
    `value` is a CONST's. A VAR has `space` and `access`, and a resource has `group` and `binding`; an OVERRIDE may
    have an `id`; absent numbers are -1. `io` is a PARAMETER's attributes, or those of a FUNCTION's result.
    At module scope, `uses` is the module-scope declarations that its text names, once each; see also `reachable`.
    """

    def __init__(self, kind: int, symbol: Symbol, span: int) -> None:
        self.kind = kind
        self.symbol = symbol
        self.name = symbol.name
        self.span = span
        self.level = 0
        self.type: Type = INVALID
        self.value: object = None
        self.initializer: Expression | None = None
        self.space = NO_SPACE
        self.access = 0
        self.group = -1
        self.binding = -1
        self.id = -1
        self.io: Io = NO_IO
        self.uses: list[Declaration] = NO_DECLARATIONS
        self._function: Function | None = None
        # Syntax, and the checker's own notes.
        self.attributes: list[Attribute] = NO_ATTRIBUTES
        self.template: list[Expression] = NO_EXPRESSIONS
        self.type_syntax: Expression | None = None
        self.fields: list[Declaration] = NO_DECLARATIONS
        self.mentions: list[Expression] = NO_EXPRESSIONS
        self.hides: Declaration | None = None
        self.mentions_seen: i64 = 0
        self.progress = 0
        self.skipped_by = 0
        self.points_to_part = False
        # Free for an analysis to number declarations with.
        self.mark = 0

    @property
    def function(self) -> Function:
        assert self._function is not None
        return self._function

    def __repr__(self) -> str:
        return f"<Declaration {self.name}>"


NO_DECLARATION: Final = Declaration(0, NO_SYMBOL, 0)


@final
@mypyc_attr(acyclic=True)
class Expression:
    """`type` is what the parent receives, after any automatic conversion.

    If `phase` is CONSTANT, `value` is a bool, int or float, or a list of components, columns, elements or members;
    its operands were only needed to find it, and may be abstract. Everything else has a concrete type.
    If `space` is not NO_SPACE it is a reference to a `type` in memory, and `loaded` says that it is read from.
    A SWIZZLE, or a component of one, is a reference only as the target of an assignment.
    """

    def __init__(self, kind: int, span: int, left: Expression | None, right: Expression | None) -> None:
        self.kind = kind
        self.span = span
        self._left = left
        self._right = right
        self.arguments: list[Expression] = NO_EXPRESSIONS
        self.symbol = NO_SYMBOL
        self.operator = 0
        self.index = 0
        self.type: Type = INVALID
        self.phase = RUNTIME
        self.value: object = None
        self.space = NO_SPACE
        self.access = 0
        self.loaded = False
        self.swizzled = False
        self._height: i32 = 0
        self.declaration = NO_DECLARATION
        self.overload: Overload = NO_OVERLOAD
        if left is not None and kind < CALL:
            # Freeing recurses through `acyclic` objects without limit, but is put off at lists that are nested deeply.
            self._height = 1 + (left._height if right is None else max(left._height, right._height))
            if self._height == _MOST_FREED_AT_ONCE:
                self._height, self.arguments = 0, [left] if right is None else [left, right]

    @property
    def left(self) -> Expression:
        assert self._left is not None
        return self._left

    @property
    def right(self) -> Expression:
        assert self._right is not None
        return self._right

    @property
    def components(self) -> list[int]:
        return [self.index >> 2 * place & 3 for place in range(self.type.count)]

    def operands(self) -> list[Expression]:
        """In the order of evaluation."""
        if self.kind >= CALL:
            return self.arguments
        if self._left is None:
            return NO_EXPRESSIONS
        return [self._left] if self._right is None else [self._left, self._right]


@final
@mypyc_attr(acyclic=True)
class Statement:
    """`span` is its first token's. `body_behavior` is that of `body` alone, for a LOOP or FOR."""

    def __init__(self, kind: int, span: int) -> None:
        self.kind = kind
        self.span = span
        self.value: Expression | None = None
        self.target: Expression | None = None
        self.operator = 0
        self.declaration = NO_DECLARATION
        self.body: list[Statement] = NO_STATEMENTS
        self.initializer: Statement | None = None
        self.continuing: Statement | None = None
        self.selectors: list[Expression] = NO_EXPRESSIONS
        self.is_default = False
        self.behavior = NEXT
        self.body_behavior = NEXT


@final
class Restriction:
    """Something in a function that `stages` cannot do."""

    def __init__(self, stages: int, span: int, what: str) -> None:
        self.stages = stages
        self.span = span
        self.what = what


@final
@mypyc_attr(acyclic=True)
class Function:
    """The rest of a FUNCTION declaration. `stage` is 0 unless it is an entry point.

    `calls` is every CALL in it, and `builtins` the BUILTIN calls that are not pure arithmetic.
    `workgroup_size` is the one to three expressions written.
    """

    def __init__(self, parameters: list[Declaration], result_attributes: list[Attribute], body: Statement) -> None:
        self.parameters = parameters
        self.result_attributes = result_attributes
        self.body = body
        self.locals: list[Declaration] = NO_DECLARATIONS
        self.stage = 0
        self.must_use = False
        self.workgroup_size: list[Expression] = NO_EXPRESSIONS
        self.subgroup_size: Expression | None = None
        self.calls: list[Expression] = []
        self.builtins: list[Expression] = []
        self.restrictions: list[Restriction] = []


@final
class Filter:
    """Gives `rule` a severity (error, warning, info or off) in the text from span `first` up to span `last`."""

    def __init__(self, rule: str, severity: str, first: int, last: int) -> None:
        self.rule = rule
        self.severity = severity
        self.first = first
        self.last = last


@final
class Program:
    """`declarations` and `functions` have each after all that it uses; `entry_points` are in the order of the text.

    `enabled` maps each extension in an `enable` to its span. `features` maps the extensions, language features
    and native extensions (see `features`) that are used or named by `requires` to the first place that needs them.
    """

    def __init__(self, sources: Sources, native: bool) -> None:
        self.sources = sources
        self.native = native
        self.token_count = 0
        self.diagnostics: list[Diagnostic] = []
        self.declarations: list[Declaration] = []
        self.functions: list[Declaration] = []
        self.entry_points: list[Declaration] = []
        self.overrides: list[Declaration] = []
        self.enabled: dict[str, int] = {}
        self.features: dict[str, int] = {}
        self.filters: list[Filter] = []
        self.types = Types()

    @property
    def ok(self) -> bool:
        return all(diagnostic.severity != ERROR for diagnostic in self.diagnostics)

    def error(self, span: int, code: str, message: str, help: str | None = None) -> Diagnostic:
        diagnostic = self.sources.diagnostic(span, code, message, help)
        self.diagnostics.append(diagnostic)
        return diagnostic

    def note(self, diagnostic: Diagnostic, span: int, text: str) -> None:
        diagnostic.note(text, self.sources.location(span) if span else None)

    def severity(self, rule: str, span: int) -> str:
        """What the nearest filter around `span` says. Inner filters come first in `filters`."""
        for each in self.filters:
            if each.first <= span < each.last and each.rule == rule:
                return each.severity
        return ERROR


def chain(expression: Expression) -> list[Expression]:
    """The BINARY nodes down the left side that are not constant, innermost first. Start at the first one's `left`."""
    links = []
    while expression.kind == BINARY and expression.phase != CONSTANT:
        links.append(expression)
        expression = expression.left
    links.reverse()
    return links


def root_of(view: Expression) -> Declaration:
    """The variable or pointer parameter that a reference or pointer comes from."""
    while view.kind != NAME or (view.declaration.kind == LET and view.type.kind == POINTER):
        if view.kind == NAME:
            assert view.declaration.initializer is not None
            view = view.declaration.initializer
        else:
            view = view.arguments[0] if view.kind == BUILTIN else view.left
    return view.declaration


def reachable(start: Declaration) -> dict[Declaration, Declaration]:
    """Every module-scope declaration that `start` statically accesses, itself included, with the one that names it."""
    found = {start: start}
    pending = [start]
    while pending:
        user = pending.pop()
        for used in user.uses:
            if used not in found:
                found[used] = user
                pending.append(used)
    return found

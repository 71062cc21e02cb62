"""Parses prototypes and function definitions."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.front.glsl import attributes, declarations, library, scopes, specifiers, statements, variables
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.attributes import Attribute
from shadewright.front.glsl.calls import parameter_type
from shadewright.front.glsl.conversions import need_arithmetic
from shadewright.front.glsl.memory import report_unset
from shadewright.front.glsl.operands import Overload, Symbol, WrittenParameter
from shadewright.front.glsl.parser import Malformed, Parser
from shadewright.front.glsl.precision import with_precision
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.qualifiers import UNQUALIFIED
from shadewright.front.glsl.types import Field
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Function, Region
from shadewright.ir.types import VOID

_PARAMETER_FLAGS: Final = q.CONST | q.PRECISE | q.NONUNIFORM | q.MEMORY | q.BY_REFERENCE | q.LITERAL
_MOST_PARAMETERS: Final = 255
# After this many parameters have turned out to be written, all are taken to be.
_MOST_RESTARTS: Final = 2
# What a shader without errors has, and what is never changed.
_NO_NAMES: Final[set[str]] = set()
_NO_LINES: Final[set[tuple[int, int]]] = set()


def function(parser: Parser, result: Field, marks: list[Attribute]) -> None:
    """After its result's type."""
    unit, span, word, name = parser.unit, parser.span, parser.index, parser.name("the function's name")
    _check_result(unit, result, name, span)
    try:
        parameters = _parameters(parser)
    except Malformed:
        unit.undeclared.add(name)
        raise
    overload = _overload(unit, name, word, result, parameters, span)
    later_marks = attributes.parse(parser)
    attributes.apply_to_function(unit, overload.function, marks)
    attributes.apply_to_function(unit, overload.function, later_marks)
    if parser.accept(tk.SEMICOLON):
        if unit.level:
            unit.need(span, "a prototype inside a function", "", 0)
        return
    if parser.kind != tk.OPEN_BRACE:
        raise parser.expected("`;` or the function's body")
    if unit.level:
        raise parser.malformed("glsl-declaration", "a function cannot be defined inside another", "is a `}` missing?")
    if overload.is_defined or overload.instruction >= 0:
        error = unit.report(span, "glsl-redeclaration", f"`{overload}` is already defined")
        error.note("the earlier definition is here", unit.sources.location(overload.function.span))
    overload.is_defined, overload.parameters, overload.function.span = True, parameters, span
    _define(parser, overload)


def _check_result(unit: Unit, result: Field, name: str, span: i64) -> None:
    qualifier, type = result.qualifier, result.type
    allowed = q.PRECISE | q.NONUNIFORM | (q.MEMORY if type.kind == t.REFERENCE else 0)
    if qualifier.storage or qualifier.flags & ~allowed or qualifier.layout:
        unit.report(span, "glsl-qualifier", "a function's result takes only `precise` and a precision")
    if type.contains & (t.HAS_UNSIZED | t.OPAQUE) and qualifier.instruction < 0:
        result.type = unit.error(span, "glsl-declaration", f"`{name}` cannot return a `{type}`").type
    elif type.contains & unit.storage_only:
        need_arithmetic(unit, type, span)


def _parameters(parser: Parser) -> list[Field]:
    unit, parameters = parser.unit, list[Field]()
    parser.expect(tk.OPEN)
    if parser.peek() == tk.CLOSE and parser.text() == "void":
        parser.advance()
    while parser.accept(tk.COMMA) if parameters else parser.kind != tk.CLOSE:
        qualifier, span, name = specifiers.qualifier(parser), parser.span, ""
        type = specifiers.type_specifier(parser)
        word = parser.index
        if parser.kind == tk.IDENTIFIER:
            span, name = parser.span, parser.name("a parameter's name")
        type = specifiers.storable(unit, specifiers.arrays(parser, type), name or "a parameter", span)
        parameter = Field(name, type, with_precision(unit, qualifier, type, span), span)
        parameter.word = word
        parameters.append(parameter)
        _check_parameter(unit, parameter)
        if len(parameters) == _MOST_PARAMETERS + 1:
            unit.report(span, "limit", f"a function has at most {_MOST_PARAMETERS} parameters")
    parser.expect(tk.CLOSE)
    return parameters


def _check_parameter(unit: Unit, parameter: Field) -> None:
    qualifier, type, span = parameter.qualifier, parameter.type, parameter.span
    if (
        qualifier.storage > q.INOUT
        or qualifier.flags & ~_PARAMETER_FLAGS
        or len(qualifier.layout) > bool(qualifier.format)
    ):
        message = "a parameter takes only `in`, `out`, `inout`, `const`, `precise`, a precision and memory qualifiers"
        unit.report(span, "glsl-qualifier", message)
    elif qualifier.storage >= q.OUT and (qualifier.flags & q.CONST or type.contains & t.OPAQUE):
        what = "`const`" if qualifier.flags & q.CONST else f"of type `{type}`"
        unit.report(span, "glsl-qualifier", f"a parameter that is {what} cannot be an output")
    if type.contains & t.HAS_UNSIZED:
        parameter.type = unit.error(span, "array-size", "an array parameter needs a size").type
    elif type.contains & unit.storage_only:
        need_arithmetic(unit, type, span)


def _overload(unit: Unit, name: str, word: i64, result: Field, parameters: list[Field], span: i64) -> Overload:
    """The earlier one with these parameters, or a new one. Functions are global, wherever their prototypes are."""
    symbol = unit.symbols.by_word[word]
    if symbol is None or symbol.overloads is None:
        symbol, level, unit.level = Symbol(name, t.FUNCTION, UNQUALIFIED, span, word), unit.level, 0
        scopes.declare(unit, symbol)
        unit.level = level
    overloads = symbol.overloads = symbol.overloads or []
    for overload in overloads:
        if _have_same_types(overload.parameters, parameters):
            if overload.result.type is not result.type or _passing(unit, overload.parameters) != _passing(
                unit, parameters
            ):
                message = f"`{name}` has been declared with these parameter types, but another result or qualifiers"
                error = unit.report(span, "glsl-redeclaration", message)
                error.note("the earlier declaration is here", unit.sources.location(overload.function.span))
            return overload
    if name == "main" and (parameters or result.type is not t.VOID):
        unit.report(span, "glsl-declaration", "`main` takes no parameters and returns `void`")
    if unit.es and result.qualifier.instruction < 0 and library.is_function(unit, name):
        unit.report(span, "glsl-redeclaration", f"`{name}` is a built-in function, which GLSL ES cannot overload")
    overload = Overload(name, result, parameters, Function(name, unit.ir(result.type), span))
    overload.instruction, overload.instruction_set = result.qualifier.instruction, result.qualifier.instruction_set
    if q.NO_PRECISION < result.qualifier.precision < q.HIGH:
        overload.function.decorations = unit.relaxed
    if result.qualifier.flags & q.PRECISE:
        unit.precise.append(overload.function)
    overloads.append(overload)
    unit.overloads.append(overload)
    return overload


def _have_same_types(these: list[Field], those: list[Field]) -> bool:
    if len(these) != len(those):
        return False
    for index in range(len(these)):
        if these[index].type is not those[index].type or these[index].type is t.ERROR:
            return False
    return True


def _passing(unit: Unit, parameters: list[Field]) -> list[tuple[int, int, int]]:
    """The qualifiers that a function's declarations must agree on."""
    qualifiers = [parameter.qualifier for parameter in parameters]
    return [(int(each.storage) or q.IN, each.flags & q.CONST, each.precision * unit.es) for each in qualifiers]


def _define(parser: Parser, overload: Overload) -> None:
    """Most parameters are never written, and need no variable. If one is, the body is compiled again."""
    unit, start, directives = parser.unit, parser.at, parser.directives
    diagnostics, errors, written = len(unit.diagnostics), unit.errors, list[str]()
    extensions = unit.extensions.copy() if parser.next_directive < parser.count else unit.extensions
    undeclared, faulty_lines = (unit.undeclared.copy(), unit.faulty_lines.copy()) if errors else (_NO_NAMES, _NO_LINES)
    unit.function = overload
    while True:
        try:
            _body(parser, overload, written)
            break
        except WrittenParameter as restart:
            written.append(restart.name)
        scopes.forget(unit, 0)
        parser.move(start)
        parser.last_failure = -1
        parser.depth = parser.break_opcode = unit.level = unit.control_depth = unit.branch_depth = 0
        unit.diagnostics, unit.errors, unit.undeclared = unit.diagnostics[:diagnostics], errors, undeclared.copy()
        unit.loops, unit.faulty_lines = [], faulty_lines.copy()
        if parser.directives != directives:
            parser.directives, parser.next_directive, unit.extensions = directives, start, extensions.copy()
    unit.startup.room = unit.builder.room
    unit.function, unit.builder = None, unit.startup


def _body(parser: Parser, overload: Overload, written: list[str]) -> None:
    unit, function = parser.unit, overload.function
    if function.body.code or function.body.parameters or function.variables:
        function.body, function.variables = Region(), []
    builder = unit.builder = Builder(unit.program, function)
    builder.room, unit.has_returned = unit.startup.room, False
    if unit.doubtful_reads:
        unit.doubtful_reads = {}
    for parameter in overload.parameters:
        builder.span = parameter.span
        builder.parameter(parameter_type(unit, parameter), parameter.name)
    if unit.debug is not None and not unit.errors:
        unit.debug.function(builder)
    mark = scopes.open_scope(unit)
    for index, parameter in enumerate(overload.parameters):
        _declare_parameter(unit, parameter, index, parameter.name in written or len(written) > _MOST_RESTARTS)
    statements.braces(parser)
    scopes.close_scope(unit, mark)
    for symbol, span in unit.doubtful_reads.items():
        if symbol.is_unset:
            report_unset(unit, symbol, span)
    if function.result is VOID:
        builder.terminate(op.Return)
    elif unit.has_returned:
        builder.terminate(op.ReturnValue, [unit.program.undefined(function.result)])
    else:
        unit.report(function.span, "glsl-control-flow", f"`{overload.name}` never returns its `{overload.result.type}`")


def _declare_parameter(unit: Unit, parameter: Field, index: int, is_written: bool) -> None:
    qualifier, type, value = parameter.qualifier, parameter.type, unit.builder.function.body.parameters[index]
    if q.NO_PRECISION < qualifier.precision < q.HIGH:
        value.decorations = unit.relaxed
    if type.contains & t.REFERENCE:
        variables.decorate_reference(unit, value, type, qualifier)
    symbol = Symbol(parameter.name, type, qualifier, parameter.span, parameter.word)
    if qualifier.storage:
        symbol.qualifier = qualifier.copy()
        symbol.qualifier.storage = q.NONE
    if qualifier.storage >= q.OUT or type.contains & t.OPAQUE:
        symbol.pointer = value
        if qualifier.flags & q.PRECISE:
            unit.precise.append(value)
    elif is_written or type.contains & t.ARRAY or qualifier.flags & q.PRECISE or unit.debug is not None:
        declarations.make_local(unit, symbol, value)
    else:
        symbol.value, symbol.is_unwritten_parameter = value, not qualifier.flags & q.CONST
    if parameter.name:
        scopes.declare(unit, symbol)
        declarations.describe(unit, symbol, index + 1)

"""Reads the rows of `function_tables`, and chooses among a function's overloads as the specification's 6.1 says."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Final, final

from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.library import signatures as s
from shadewright.front.glsl.library.function_tables import FUNCTIONS
from shadewright.front.glsl.library.gates import gates_of
from shadewright.front.glsl.library.row_tables import Row
from shadewright.front.glsl.library.signatures import Parameter, Signature
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.grammar.extended import GLSL
from shadewright.grammar.load import BUILT_IN
from shadewright.ir import ops

PRECISIONS: Final = {"lowp": q.LOW, "mediump": q.MEDIUM, "highp": q.HIGH}
_MODES: Final = {"const": s.CONSTANT, "each": s.SPREAD, "out": s.OUT, "place": s.PLACE}
_STEPS: Final = {"$": s.ARGUMENT, "#": s.NUMBER, "=": s.LITERAL}
_CHOICES: Final = [t.FLOATING, t.SIGNED, t.UNSIGNED, t.LOGICAL]


@final
class Form:
    """A row with one choice of its sizes and optional parameters. A parameter is its mode, pattern and name."""

    def __init__(self, row: Row, text: str) -> None:
        head, _, rest = text.removesuffix(")").partition("(")
        self.row = row
        *precision, self.result = head.split()
        self.precision = "".join(precision)
        self.variadic = rest.endswith("...")
        words = [part.split() for part in rest.removesuffix("...").split(",") if part.strip()]
        self.parameters = [("".join(each[:-2]), each[-2], each[-1]) for each in words]
        self.scalars = [t.NAMED[name] for name in row.of.split()] or [t.VOID]


def forms(name: str, first: Type | None) -> list[Form]:
    """Rows for textures and images are made for the type of the `first` argument."""
    return _forms(name, first if first is not None and first.kind & t.IMAGES else None)


@cache
def _forms(name: str, image: Type | None) -> list[Form]:
    found = []
    for family in FUNCTIONS[name]:
        rows = [family]
        if not family.signature:
            from shadewright.front.glsl.library.texture_tables import rows_for

            rows = [] if image is None else rows_for(name, family, image)
        for row in rows:
            sizes = [(columns, rows) for columns in "234" for rows in "234"] if "{" in row.signature else [("", "")]
            for text in dict.fromkeys([row.signature.format(C=columns, R=rows) for columns, rows in sizes]):
                parts = text.removesuffix(")").split("|")
                found += [Form(row, ",".join(parts[: count + 1])) for count in range(len(parts))]
    return found


def instance(unit: Unit, pattern: str, scalar: Type, shape: Type, argument: Type) -> Type | None:
    """The type that a pattern stands for, given T, the call's shape and the argument in its place."""
    types = unit.types
    if pattern in t.NAMED or pattern == "T":
        return t.NAMED.get(pattern, scalar)
    if pattern.endswith("]"):
        inner, _, size = pattern[:-1].partition("[")
        element = instance(unit, inner, scalar, shape, argument.element)
        if element is None or argument.kind != t.ARRAY or (not size and argument.element is not element):
            return None
        return types.array(element, int(size)) if size else argument
    outer, _, inner = pattern.removesuffix(">").partition("<")
    if not inner:
        is_number = argument.kind & (t.SCALAR | t.VECTOR) and argument.category & t.NUMERIC
        return (
            argument
            if pattern in ("any", argument.family, argument.name) or (pattern == "number" and is_number)
            else None
        )
    component = t.NAMED.get(inner, scalar)
    if outer == "gen" or (outer == "vec" and shape.kind != t.SCALAR):
        return types.rebased(shape, component)
    if outer in t.NAMED:
        return types.rebased(t.NAMED[outer], component)
    if outer == "vec":
        return None
    from shadewright.front.glsl.library.generics import long_vector

    return long_vector(unit, component, unit.program.u32(int(outer.removeprefix("vec"))))


def _shape(form: Form, arguments: list[Type]) -> Type | None:
    for (_, pattern, _), argument in zip(form.parameters, arguments, strict=False):
        if pattern.startswith(("gen<", "vec<")):
            is_cooperative = argument.family == "coopvecNV" and "coopvec" not in form.row.traits
            return argument if argument.kind & (t.SCALAR | t.VECTOR | t.LONG_VECTOR) and not is_cooperative else None
    return t.FLOAT


@final
class _Candidate:
    def __init__(self, form: Form, scalar: Type, shape: Type, types: list[Type], ranks: list[int]) -> None:
        self.form, self.scalar, self.shape, self.types, self.ranks = form, scalar, shape, types, ranks


def _candidates(unit: Unit, name: str, arguments: list[Type]) -> Iterator[_Candidate]:
    widths = {argument.base.width for argument in arguments} | {0, 32}
    for form in forms(name, arguments[0] if arguments else None):
        count = len(form.parameters)
        fits = len(arguments) == count or (len(arguments) > count and form.variadic)
        shape = _shape(form, arguments) if fits else None
        if shape is None:
            continue
        # Nothing converts to a type that only an extension brings, unless the call already has such a type.
        for scalar in [each for each in form.scalars if each.width in widths or each is t.DOUBLE]:
            types, ranks = [], []
            for (mode, pattern, _), argument in zip(form.parameters, arguments, strict=False):
                type = instance(unit, pattern, scalar, shape, argument)
                if type is None or (mode == "place" and type is not argument):
                    break
                source, target = (type, argument) if mode == "out" else (argument, type)
                rank = t.rank(source, target, unit.conversions)
                if rank == t.IMPOSSIBLE:
                    break
                types.append(type)
                ranks.append(rank)
            else:
                yield _Candidate(form, scalar, shape, types, ranks)


def choose(unit: Unit, name: str, arguments: list[Type], span: int, exact: bool) -> Signature | None:
    """Reports why there is none, unless only an `exact` match is wanted."""
    candidates = []
    for candidate in _candidates(unit, name, arguments):
        if not any(candidate.ranks):
            return _signature(unit, name, candidate)
        candidates.append(candidate)
    if exact:
        return None
    # Of equally good ones, that which keeps the most signs.
    candidates.sort(key=lambda each: sum(a.category != b.category for a, b in zip(each.types, arguments, strict=False)))
    for candidate in candidates:
        if all(a <= b for other in candidates for a, b in zip(candidate.ranks, other.ranks, strict=True)):
            return _signature(unit, name, candidate)
    from shadewright.front.glsl.library.describe import report_mismatch

    report_mismatch(unit, name, arguments, span, [candidate.types for candidate in candidates])
    return None


def _signature(unit: Unit, name: str, candidate: _Candidate) -> Signature:
    types, form, scalar, shape = unit.types, candidate.form, candidate.scalar, candidate.shape
    parameters = [
        Parameter(word, type, _MODES.get(mode, s.IN), types.rebased(shape, type) if mode == "each" else type)
        for (mode, _, word), type in zip(form.parameters, candidate.types, strict=True)
    ]
    if form.result.startswith("$"):
        result: Type | None = candidate.types[int(form.result[1:])]
    else:
        result = instance(unit, form.result, scalar, shape, t.VOID)
    assert result is not None
    row = form.row
    needs = row.needs + (_extended_types(scalar) if "subgroup" in row.traits else "")
    signature = Signature(name, result, parameters, gates_of(needs))
    signature.variadic, signature.pure = form.variadic, "pure" in row.traits
    signature.precision = PRECISIONS.get(form.precision, q.NO_PRECISION)
    signature.declares = row.declares.split()
    _read_code(signature, row.code.split(), scalar)
    return signature


def _extended_types(scalar: Type) -> str:
    if scalar.width == 32 or scalar is t.DOUBLE:
        return ""
    return f" & EXT_shader_subgroup_extended_types_{scalar.name.removeprefix('u').removesuffix('_t')}"


def _read_code(signature: Signature, words: list[str], scalar: Type) -> None:
    for word in words:
        if word[0] in _STEPS:
            signature.steps.append((_STEPS[word[0]], int(word[1:], 0)))
        elif word[0].islower():
            module, _, function = word.partition(".")
            signature.lowering = getattr(import_module(f"{__package__}.{module}"), function)
        else:
            owner, _, names = word.rpartition(":")
            choices = names.split("|")
            chosen = choices[min(_CHOICES.index(scalar.category or t.FLOATING), len(choices) - 1)]
            extended = None if owner in ("", "GLSL") else BUILT_IN.extended_set(owner)
            if extended is not None:
                signature.instruction_set, signature.opcode = owner, extended.opcodes()[chosen]
            else:
                signature.opcode = ops.GLSL + getattr(GLSL, chosen) if owner else getattr(op, chosen)
    if not signature.steps:
        signature.steps = [(s.ARGUMENT, i) for i, each in enumerate(signature.parameters) if each.mode != s.OUT]

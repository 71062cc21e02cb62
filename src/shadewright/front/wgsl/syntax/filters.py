"""Diagnostic filters, which are settled while parsing because their ranges are those of the text."""

from __future__ import annotations

from typing import Final

from shadewright.base.diagnostics import WARNING
from shadewright.base.suggest import one_of
from shadewright.front.wgsl.syntax.attribute_kinds import DIAGNOSTIC
from shadewright.front.wgsl.tree import Attribute, Filter, Program

_SEVERITIES: Final = ["error", "warning", "info", "off"]
_RULES: Final = ["derivative_uniformity", "subgroup_uniformity"]
EVERYWHERE: Final = 1 << 60


def add_filters(program: Program, attributes: list[Attribute], first: int, last: int) -> None:
    """Takes the `@diagnostic`s among the attributes. Only directives may repeat a rule, and only if they agree."""
    seen: dict[str, Attribute] = {}
    for attribute in attributes:
        if attribute.kind != DIAGNOSTIC:
            continue
        severity, rule = attribute.words
        earlier = seen.setdefault(rule, attribute)
        if severity not in _SEVERITIES:
            program.error(
                attribute.span, "wgsl-filter", f"`{severity}` is not a severity", one_of(severity, _SEVERITIES)
            )
        elif earlier is not attribute and (last != EVERYWHERE or earlier.words[0] != severity):
            error = program.error(attribute.span, "wgsl-filter", f"`{rule}` already has a filter here")
            program.note(error, earlier.span, f"set to `{earlier.words[0]}` here")
        elif rule in _RULES:
            program.filters.append(Filter(rule, severity, first, last))
        elif "." not in rule:
            unknown = program.error(attribute.span, "wgsl-filter", f"there is no rule `{rule}`", one_of(rule, _RULES))
            unknown.severity = WARNING


def add_statement_filters(program: Program, attributes: list[Attribute], last: int) -> None:
    for attribute in attributes:
        if attribute.kind != DIAGNOSTIC:
            program.error(attribute.span, "wgsl-attribute", f"`@{attribute.name}` does not apply to a statement")
    add_filters(program, attributes, attributes[0].span, last)

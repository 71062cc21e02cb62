"""What GLSL predeclares: functions, variables, constants and extensions. The parser calls only what is named here.

Functions are rows of text (`row_tables`). `overloads` turns the one that a call means into a `Signature`, and `calls`
passes the arguments and emits its instruction, or hands over to a function that the row names. `describe` has the names
and declarations for an editor.
"""

from __future__ import annotations

from shadewright.front.glsl.library.calls import call, is_function
from shadewright.front.glsl.library.variables import block, constant, presented, use, variable
from shadewright.front.glsl.operands import Operand
from shadewright.front.glsl.types import ERROR, Type
from shadewright.front.glsl.unit import Unit

__all__ = [
    "block",
    "call",
    "constant",
    "finish",
    "generic_type",
    "is_function",
    "presented",
    "suggestion",
    "use",
    "variable",
]


def generic_type(unit: Unit, name: str, parameters: list[Operand], span: int) -> Type:
    """`coopmat<...>`, `vector<...>`, `tensorARM<...>` and the like; ERROR if faulty."""
    key = name, tuple([each.value or each.type for each in parameters])
    type = unit.library_answers.get(key)
    if not isinstance(type, Type) or type is ERROR:
        from shadewright.front.glsl.library import generics

        type = unit.library_answers[key] = generics.generic_type(unit, name, parameters, span)
    return type


def suggestion(unit: Unit, name: str, known: list[str]) -> str | None:
    """For a name that is not declared; `known` are those that are not the library's."""
    from shadewright.front.glsl.library import describe

    return describe.suggestion(unit.stage, name, known)


def finish(unit: Unit) -> None:
    """Called after the last declaration, when `unit.vulkan_memory_model` is settled."""
    if not unit.ordered_calls:
        return
    from shadewright.front.glsl.library.barriers import adjust_to_model

    for value, flags in unit.ordered_calls:
        adjust_to_model(unit, value, flags)

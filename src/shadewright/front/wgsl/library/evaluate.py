"""The values of built-in functions. Each step is rounded to the arguments' type, and must not overflow it."""

# interpreted

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from shadewright.base import numerics
from shadewright.front import formulas
from shadewright.front.formulas import each, pack, unpack
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.library.values import NoValue, binary, components, dot, rounded, transpose
from shadewright.front.wgsl.syntax.tokens import MINUS, PLUS, SLASH, STAR
from shadewright.front.wgsl.types import Type

_OPERATORS = {"+": PLUS, "-": MINUS, "*": STAR, "/": SLASH}


class _Checked(formulas.Arithmetic):
    def __init__(self, scalar: int) -> None:
        super().__init__(ty.SCALAR_BITS[scalar], ty.is_signed(scalar))
        self.scalar = scalar

    def operate(self, operator: str, a: Any, b: Any) -> Any:
        return binary(_OPERATORS[operator], self.scalar, a, b)

    def rounded(self, value: float) -> float:
        return rounded(value, self.scalar)


_REAL: dict[str, Callable[..., float]] = {
    **formulas.REAL,
    "quantizeToF16": lambda x: rounded(x, ty.F16),
    "saturate": lambda x: min(max(x, 0.0), 1.0),
}
_COMPONENT_WISE: dict[str, Callable[..., Any]] = {
    **formulas.COMPONENT_WISE,
    "countLeadingZeros": lambda s, x: s.width - s.bits(x).bit_length(),
    "countTrailingZeros": lambda s, x: (x & -x).bit_length() - 1 if x else s.width,
}


def _split(function: Callable[[float], tuple[float, float]], x: Any) -> list[Any]:
    return transpose([function(part) for part in x]) if isinstance(x, list) else list(function(x))


_WHOLE: dict[str, Callable[..., Any]] = {
    **formulas.WHOLE,
    "frexp": lambda _, x: _split(math.frexp, x),
    "modf": lambda _, x: _split(math.modf, x),
    "dot4U8Packed": lambda _, a, b: dot(ty.U32, unpack(a, 8, False), unpack(b, 8, False)),
    "dot4I8Packed": lambda _, a, b: dot(ty.I32, unpack(a, 8, True), unpack(b, 8, True)),
    "pack4xI8": lambda _, v: pack(v, 8),
    "pack4xU8": lambda _, v: pack(v, 8),
    "pack4xI8Clamp": lambda _, v: pack([min(max(x, -128), 127) for x in v], 8),
    "pack4xU8Clamp": lambda _, v: pack([min(x, 255) for x in v], 8),
    "unpack4xI8": lambda _, word: unpack(word, 8, True),
    "unpack4xU8": lambda _, word: unpack(word, 8, False),
    "pack2x16float": lambda _, v: pack([numerics.float_bits(rounded(x, ty.F16), 16) for x in v], 16),
    "unpack2x16float": lambda _, word: _bitcast(word, ty.U32_TYPE, ty.vector(ty.F16, 2)),
}


def _bitcast(value: Any, source: Type, target: Type) -> Any:
    width, new_width = ty.SCALAR_BITS[source.scalar], ty.SCALAR_BITS[target.scalar]
    word = pack([numerics.float_bits(x, width) if isinstance(x, float) else x for x in components(value)], width)
    parts: list[Any] = unpack(word, new_width, ty.is_signed(target.scalar), width * source.count)
    if ty.is_float(target.scalar):
        parts = [rounded(numerics.float_from_bits(part, new_width), target.scalar) for part in parts]
    return parts if target.kind == ty.VECTOR else parts[0]


def evaluate(name: str, first: Type, result: Type, arguments: list[Any]) -> object:
    """`first` is the first argument's type. The limits on single arguments have been checked."""
    scalar, arithmetic = first.scalar, _Checked(first.scalar)
    if name == "bitcast":
        return _bitcast(arguments[0], first, result)
    if name in _WHOLE:
        return _WHOLE[name](arithmetic, *arguments)
    if name in _COMPONENT_WISE:
        return each(lambda *parts: _COMPONENT_WISE[name](arithmetic, *parts), *arguments)

    def real(*parts: float) -> float:
        try:
            return rounded(_REAL[name](*parts), scalar)
        except (ValueError, ZeroDivisionError):
            problem = "is not defined"
        except OverflowError:
            problem = f"does not fit in {ty.SCALAR_NAMES[scalar]}"
        raise NoValue(f"{name}({', '.join(map(str, parts))}) {problem}")

    return each(real, *arguments)

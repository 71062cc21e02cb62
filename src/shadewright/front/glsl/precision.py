"""Default precisions. Those that the shader sets are symbols, so that they end with their scope."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import scopes, stages
from shadewright.front.glsl import types as t
from shadewright.front.glsl.operands import Symbol
from shadewright.front.glsl.qualifiers import UNQUALIFIED, Qualifier
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit

_ONLY_PRECISION: Final[list[Qualifier]] = [Qualifier(q.NONE, 0, precision) for precision in range(q.HIGH + 1)]


def _governing(type: Type) -> Type | None:
    """The type whose default precision applies."""
    type = type.innermost()
    if type.category & t.NUMERIC and type.width == 32:
        return t.FLOAT if type.category == t.FLOATING else t.INT
    if type.kind == t.TEXTURE:
        return t.NAMED[type.name.replace("texture", "sampler")]
    return type if type.kind & (t.IMAGES | t.SAMPLER) else None


def with_precision(unit: Unit, qualifier: Qualifier, type: Type, span: i64) -> Qualifier:
    """The result may be shared."""
    governing = _governing(type)
    if governing is None:
        if qualifier.precision and type is not t.ERROR:
            unit.report(span, "glsl-qualifier", f"`{type}` takes no precision")
        return qualifier
    if qualifier.precision:
        return qualifier
    precision = _default(unit, governing, span) if unit.has_default_precisions else q.HIGH
    if qualifier is UNQUALIFIED:
        return _ONLY_PRECISION[precision]
    qualifier = qualifier.copy()
    qualifier.precision = precision
    return qualifier


def _default(unit: Unit, type: Type, span: i64) -> int:
    symbol = unit.symbols.get("precision " + type.name)
    if symbol is not None:
        return symbol.qualifier.precision
    if not unit.es or (type.category and unit.stage != stages.FRAGMENT):
        return q.HIGH
    if type is t.INT or type.name in ("sampler2D", "samplerCube"):
        return q.MEDIUM if type is t.INT else q.LOW
    remedy = f"give one here, or write `precision mediump {type};` before"
    unit.report(span, "glsl-qualifier", f"`{type}` has no default precision in this shader", remedy)
    set_default(unit, type, q.MEDIUM, span)
    return q.MEDIUM


def set_default(unit: Unit, type: Type, precision: i64, span: i64) -> None:
    governing = _governing(type)
    if governing is not None and (governing is type or type.kind == t.TEXTURE):
        unit.has_default_precisions = True
        scopes.enter(unit, Symbol("precision " + governing.name, type, _ONLY_PRECISION[precision], span))
    elif type is not t.ERROR:
        unit.report(
            span, "glsl-qualifier", f"only `int`, `float` and opaque types have a default precision, not `{type}`"
        )

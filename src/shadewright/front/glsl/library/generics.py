"""The types that take parameters: cooperative matrices and vectors, long vectors and tensors."""

from __future__ import annotations

from typing import Final

from shadewright.front.glsl import types as t
from shadewright.front.glsl.operands import Operand
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.grammar.enums import Capability
from shadewright.ir.nodes import Value
from shadewright.ir.program import is_constant

# The parameters of each type; those after a `|` may be left out.
PARAMETERS: Final = {
    "coopmat": "type scope rows columns use",
    **dict.fromkeys(["fcoopmatNV", "icoopmatNV", "ucoopmatNV"], "bits scope rows columns"),
    "coopvecNV": "type components",
    "vector": "type components",
    "tensorARM": "type rank",
    "tensorLayoutNV": "dimensions | clampMode",
    "tensorViewNV": "dimensions | hasDimensions p0 p1 p2 p3 p4",
}
_RANGES: Final = {"use": range(3), "dimensions": range(1, 6), "clampMode": range(5), "scope": range(1, 7)}
_POSITIVE: Final = ("rows", "columns", "components", "rank")
_LARGEST: Final = 1 << 16
_NV_COMPONENTS: Final = {
    "f": {16: t.FLOAT16, 32: t.FLOAT, 64: t.DOUBLE},
    "i": {8: t.INT8, 16: t.INT16, 32: t.INT},
    "u": {8: t.UINT8, 16: t.UINT16, 32: t.UINT},
}
_TENSOR_EXTENSIONS: Final = {t.BFLOAT16: "bfloat16", t.FLOAT_E5M2: "float_e5m2", t.FLOAT_E4M3: "float_e4m3"}


def generic_type(unit: Unit, name: str, parameters: list[Operand], span: int) -> Type:
    """A parameter that is a type is an operand with neither value nor pointer."""
    required, _, optional = PARAMETERS[name].partition("|")
    roles, errors = (required + optional).split(), unit.errors
    if any(parameter.type is t.ERROR for parameter in parameters):
        return t.ERROR
    if not len(required.split()) <= len(parameters) <= len(roles):
        return unit.error(span, "glsl-type-parameter", f"this type is written `{name}<{', '.join(roles)}>`").type
    element = parameters[0].type if roles[0] == "type" else None
    if element is not None and (parameters[0].value or parameters[0].pointer or not _is_component(name, element)):
        unit.report(parameters[0].span, "glsl-type-parameter", f"`{name}` needs a numeric scalar type here")
    values = [_value(unit, role, each) for role, each in zip(roles, parameters, strict=False) if role != "type"]
    return t.ERROR if unit.errors > errors else _build(unit, name, element, values, span)


def _is_component(name: str, type: Type) -> bool:
    return bool(type.kind & (t.SCALAR | t.FOREIGN)) and (type is not t.BOOL or name in ("vector", "tensorARM"))


def _value(unit: Unit, role: str, parameter: Operand) -> Value:
    """Known numbers are unsigned, so that `16` and `16u` make the same type."""
    value, type, is_flag = parameter.value, parameter.type, role == "hasDimensions"
    if value is None or not value.is_global or type.kind != t.SCALAR or type.category == t.FLOATING:
        unit.report(parameter.span, "glsl-type-parameter", f"`{role}` must be a constant integer expression")
        return unit.program.u32(1)
    if not is_constant(value):
        return value
    allowed = _RANGES.get(role, range(role in _POSITIVE, _LARGEST + 1))
    if parameter.integer() not in allowed or (type is t.BOOL and not is_flag):
        unit.report(parameter.span, "glsl-type-parameter", f"`{role}` must be from {allowed[0]} to {allowed[-1]}")
    return unit.program.boolean(value.bits != 0) if is_flag else unit.program.u32(value.bits)


def _build(unit: Unit, name: str, element: Type | None, values: list[Value], span: int) -> Type:
    if name.startswith("tensor") and element is None:
        return tensor_addressing(unit, name, values, span)
    if name == "tensorARM":
        if element in _TENSOR_EXTENSIONS:
            unit.need(span, f"a tensor of `{element}`", f"GL_ARM_tensors_{_TENSOR_EXTENSIONS[element]}")
        return unit.types.generic(name, t.RESOURCE, op.TypeTensorARM, element, values)
    if name == "vector":
        assert element is not None
        return long_vector(unit, element, values[0])
    unit.vulkan_memory_model = True
    if name == "coopvecNV":
        unit.program.require(Capability.CooperativeVectorNV)
        count = values[0].bits if is_constant(values[0]) else 0
        return unit.types.generic(name, t.LONG_VECTOR, op.TypeVectorIdEXT, element, values, count)
    if name == "coopmat":
        return unit.types.generic(name, t.COOPERATIVE_MATRIX, op.TypeCooperativeMatrixKHR, element, values)
    widths = _NV_COMPONENTS[name[0]]
    if not is_constant(values[0]) or values[0].bits not in widths:
        return unit.error(span, "glsl-type-parameter", f"`{name}` has {' or '.join(map(str, widths))} bits").type
    return unit.types.generic(
        name, t.COOPERATIVE_MATRIX, op.TypeCooperativeMatrixNV, widths[values[0].bits], values[1:]
    )


def long_vector(unit: Unit, component: Type, size: Value) -> Type:
    count = size.bits if is_constant(size) else 0
    if 2 <= count <= 4:
        return t.vector(component, count)
    unit.program.require(Capability.LongVectorEXT)
    return unit.types.generic("vector", t.LONG_VECTOR, op.TypeVectorIdEXT, component, [size], count)


def tensor_addressing(unit: Unit, name: str, values: list[Value], span: int) -> Type:
    """A tensor layout or view, with the parameters that were left out filled in."""
    u32, dimensions = unit.program.u32, values[0].bits
    if name == "tensorLayoutNV":
        return unit.types.generic(name, t.FOREIGN, op.TypeTensorLayoutNV, None, [*values, u32(0)][:2])
    if not is_constant(values[0]) or len(values) > dimensions + 2:
        return unit.error(
            span, "glsl-type-parameter", "a tensor view has one `p` for each of a known number of dimensions"
        ).type
    defaults = [values[0], unit.program.boolean(False), *map(u32, range(dimensions))]
    return unit.types.generic(name, t.FOREIGN, op.TypeTensorViewNV, None, values + defaults[len(values) :])

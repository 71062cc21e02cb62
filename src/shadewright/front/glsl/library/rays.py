"""Ray tracing functions, which take ray queries and hit objects by address and name payloads by their location."""

from __future__ import annotations

from typing import Final

from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.conversions import cast
from shadewright.front.glsl.library import signatures as s
from shadewright.front.glsl.library.signatures import Call
from shadewright.front.glsl.memory import address
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, RayFlags
from shadewright.ir.nodes import Value
from shadewright.ir.program import is_constant

_LOCATED: Final = {
    "payload": ("rayPayload", q.RAY_PAYLOAD, q.RAY_PAYLOAD_IN),
    "callable": ("callableData", q.CALLABLE_DATA, q.CALLABLE_DATA_IN),
    "attributeLocation": ("hitObjectAttribute", q.HIT_OBJECT_ATTRIBUTE, q.HIT_OBJECT_ATTRIBUTE_NV),
}
_SKIPPING: Final = RayFlags.SkipTrianglesKHR | RayFlags.SkipAABBsKHR


def linked(call: Call) -> Value | None:
    unit, operands, hints = call.unit, list[Value](), list[Value]()
    for index, parameter in enumerate(call.signature.parameters):
        value = call.values[index]
        if parameter.mode == s.PLACE:
            value = address(unit, call.arguments[index])
        elif parameter.name in _LOCATED:
            keyword, own, incoming = _LOCATED[parameter.name]
            found = [each for each in unit.variables if each.qualifier.storage in (own, incoming)]
            pointers = [each.pointer for each in found if each.qualifier.get("location") == value.bits and each.pointer]
            if not is_constant(value) or not pointers:
                return call.refuse(index, f"must be the location of a `{keyword}` variable that is declared before it")
            value = pointers[0]
        elif parameter.name == "committed":
            value = cast(unit, value, t.BOOL, t.UINT)
        elif parameter.name == "rayFlags" and is_constant(value) and value.bits & _SKIPPING:
            if unit.has("GL_EXT_ray_flags_primitive_culling"):
                unit.program.require(Capability.RayTraversalPrimitiveCullingKHR)
        if parameter.mode != s.OUT:
            (hints if parameter.name in ("hint", "bits") else operands).append(value)
    if call.signature.opcode == op.HitObjectGetIntersectionTriangleVertexPositionsEXT:
        unit.program.require(Capability.RayTracingPositionFetchKHR)
    return call.emit(operands + hints)

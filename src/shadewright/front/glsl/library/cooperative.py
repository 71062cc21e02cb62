"""Cooperative matrices and vectors."""

from __future__ import annotations

from typing import Final

from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.conversions import cast
from shadewright.front.glsl.library import signatures as s
from shadewright.front.glsl.library.barriers import coherence
from shadewright.front.glsl.library.signatures import Call
from shadewright.front.glsl.memory import address, load
from shadewright.front.glsl.operands import Operand
from shadewright.grammar import op
from shadewright.grammar.enums import (
    Capability,
    CooperativeMatrixLayout,
    CooperativeMatrixOperands,
    Decoration,
    MemoryAccess,
    TensorAddressingOperands,
)
from shadewright.ir import nodes
from shadewright.ir.nodes import Value
from shadewright.ir.program import is_constant
from shadewright.ir.types import U32

_SIGNED: Final = [
    CooperativeMatrixOperands.MatrixASignedComponentsKHR, CooperativeMatrixOperands.MatrixBSignedComponentsKHR,
    CooperativeMatrixOperands.MatrixCSignedComponentsKHR, CooperativeMatrixOperands.MatrixResultSignedComponentsKHR,
]  # fmt: skip
_INTERLEAVED: Final = (
    CooperativeMatrixLayout.RowBlockedInterleavedARM,
    CooperativeMatrixLayout.ColumnBlockedInterleavedARM,
)
_ADDRESSING: Final = {
    "view": TensorAddressingOperands.TensorView,
    "decodeFunc": TensorAddressingOperands.DecodeFunc,
    "decodeVectorFunc": TensorAddressingOperands.DecodeVectorFunc,
}
# The positions among a matrix type's operands.
_SCOPE: Final = 0
_ROWS: Final = 1
_COLUMNS: Final = 2
_USE: Final = 3


def _buffer(call: Call, index: int) -> Value | None:
    buffer = call.arguments[index]
    if buffer.pointer is None or buffer.qualifier.storage not in (q.BUFFER, q.SHARED):
        return call.refuse(index, "must be in a buffer or in shared memory")
    return address(call.unit, buffer)


def _memory_operands(call: Call, buffer: Operand) -> list[Value]:
    program, flags = (
        call.unit.program,
        buffer.flags | (q.WORKGROUP_COHERENT if buffer.qualifier.storage == q.SHARED else 0),
    )
    mask, operands, scope = MemoryAccess.Volatile if flags & q.VOLATILE else 0, [], coherence(flags)
    if buffer.alignment:
        element = buffer.type.element
        alignment = buffer.alignment | (element.width // 8 * element.count or 1)
        mask |= MemoryAccess.Aligned
        operands.append(program.literal(alignment & -alignment))
    if scope >= 0:
        mask |= MemoryAccess.MakePointerVisible if call.signature.outputs else MemoryAccess.MakePointerAvailable
        operands.append(program.u32(scope))
    mask |= MemoryAccess.NonPrivatePointer if scope >= 0 or flags & q.NONPRIVATE else 0
    mask |= MemoryAccess.Nontemporal if flags & q.NONTEMPORAL else 0
    return [program.literal(mask), *operands]


def _element(call: Call) -> Value | None:
    array = _buffer(call, 1)
    pointer = None if array is None else call.unit.builder.access(array, [call.values[2]])
    if pointer is not None and call.arguments[1].flags & q.NONUNIFORM:
        call.unit.mark_nonuniform(pointer)
    return pointer


def access(call: Call) -> Value | None:
    pointer, layout = _element(call), call.values[4]
    if layout.bits in _INTERLEAVED:
        call.unit.program.require(Capability.CooperativeMatrixLayoutsARM, "SPV_ARM_cooperative_matrix_layouts")
    return pointer and call.emit([pointer, *call.operands(), *_memory_operands(call, call.arguments[1])])


def tensor_access(call: Call) -> Value | None:
    unit, pointer = call.unit, _element(call)
    if pointer is None:
        return None
    given = {name: value for name in _ADDRESSING if (value := call.get(name)) is not None}
    for name in given.keys() - {"view"}:
        parameters = _function_type(call, given[name])[1:]
        dimensions = unit.program.types.array(U32, call.arguments[3].type.operands[0])
        if len(parameters) != 3 or parameters[0].opcode != op.TypePointer or parameters[1:] != [dimensions] * 2:
            wanted = "a buffer reference and two arrays of a `uint` for each dimension"
            return call.refuse(call.signature.positions[name], f"must take {wanted}, all `const in`")
    matrix, mask = load(unit, call.arguments[0]), unit.program.literal(sum(_ADDRESSING[name] for name in given))
    memory = _memory_operands(call, call.arguments[1])
    return call.emit([pointer, matrix, call.values[3], *memory, mask, *given.values()])


def _signs(types: list[t.Type | None]) -> int:
    return sum(bit for bit, type in zip(_SIGNED, types, strict=True) if type is not None and type.category == t.SIGNED)


def _differ(first: Value, second: Value) -> bool:
    return is_constant(first) and is_constant(second) and first is not second


def multiply(call: Call) -> Value | None:
    types = [argument.type for argument in call.arguments[:3]]
    a, b, c = [type.operands for type in types]
    if _differ(a[_COLUMNS], b[_ROWS]):
        return call.refuse(1, "must have as many rows as `A` has columns")
    if _differ(a[_ROWS], c[_ROWS]) or _differ(b[_COLUMNS], c[_COLUMNS]):
        return call.refuse(2, "must have the rows of `A` and the columns of `B`")
    for index, operands in enumerate([a, b, c]):
        if _differ(operands[_SCOPE], a[_SCOPE]):
            return call.refuse(index, "must have the scope of `A`")
        if len(operands) > _USE and _differ(operands[_USE], call.unit.program.u32(index)):
            return call.refuse(index, f"must be a `gl_MatrixUse{['A', 'B', 'Accumulator'][index]}` matrix")
    if call.signature.opcode == op.CooperativeMatrixMulAddNV:
        return call.emit(call.values)
    mask = _signs([*types, types[2]]) | sum(value.bits for value in call.values[3:])
    return call.emit(call.values[:3] + [call.unit.program.literal(mask)] * (mask != 0))


def _function_type(call: Call, function: Value) -> list[nodes.Type]:
    """The result, then the parameters; nothing unless they are all `const`."""
    (overload,) = [each for each in call.unit.overloads if each.function is function.callee]
    if not all(parameter.qualifier.flags & q.CONST for parameter in overload.parameters):
        return []
    return [call.unit.ir(each.type) for each in [overload.result, *overload.parameters]]


def _require(call: Call, capability: int) -> None:
    is_nvidia = call.signature.name.endswith("NV")
    call.unit.program.require(
        capability, "SPV_NV_cooperative_matrix2" if is_nvidia else "SPV_EXT_cooperative_matrix_maintenance1"
    )


def reduce(call: Call) -> Value | None:
    unit, (_, matrix, mask, function) = call.unit, call.values
    if call.type.element is not matrix.type.element:
        return call.refuse(0, "must have the component type of `m`")
    if _function_type(call, function) != [matrix.type.element] * 3:
        return call.refuse(3, "must take two `const in` components and return one")
    if not is_constant(mask) or mask.bits not in range(1, 5):
        return call.refuse(2, "must be one of the `gl_CooperativeMatrixReduce` constants")
    _require(call, Capability.CooperativeMatrixReductionsEXT)
    return unit.builder.emit(
        op.CooperativeMatrixReduceEXT, call.type, [matrix, unit.program.literal(mask.bits), function]
    )


def per_element(call: Call) -> Value | None:
    _, matrix, function, *more = call.values
    component = matrix.type.element
    if call.type is not matrix.type:
        return call.refuse(0, "must have the type of `m`")
    extra = [each.type.element if each.type.opcode == matrix.type.opcode else each.type for each in more]
    head = [component, U32, U32, component]
    if _function_type(call, function) not in (head + extra, head + [each.type for each in more]):
        return call.refuse(2, "must return a component from a row, a column, a component and the rest, all `const in`")
    _require(call, Capability.CooperativeMatrixPerElementOperationsEXT)
    return call.unit.builder.emit(op.CooperativeMatrixPerElementOpEXT, call.type, call.values[1:])


def transpose(call: Call) -> Value | None:
    unit, (result, source) = call.unit, [argument.type for argument in call.arguments]
    if _differ(result.operands[_ROWS], source.operands[_COLUMNS]) or _differ(
        result.operands[_COLUMNS], source.operands[_ROWS]
    ):
        return call.refuse(0, "must have the rows and columns of `m`, exchanged")
    matrix = cast(unit, call.values[1], source, unit.types.rebased(source, result.base))
    if call.signature.name.endswith("NV"):
        _require(call, Capability.CooperativeMatrixConversionsNV)
        return unit.builder.emit(op.CooperativeMatrixTransposeNV, call.type, [matrix])
    _require(call, Capability.CooperativeMatrixConversionsEXT)
    value = unit.builder.emit(op.CooperativeMatrixConvertUseEXT, call.type, [matrix])
    unit.program.decorate(value, Decoration.CooperativeMatrixTransposeEXT)
    return value


def vector_access(call: Call) -> Value | None:
    array = _buffer(call, 1)
    return array and call.emit([array, *call.operands(), *_memory_operands(call, call.arguments[1])])


def vector_math(call: Call) -> Value | None:
    types = [argument.type for argument in call.arguments]
    for index, parameter in enumerate(call.signature.parameters):
        array = _buffer(call, index) if parameter.mode == s.PLACE else call.values[index]
        if array is None:
            return None
        call.values[index] = array
    if call.signature.opcode == op.CooperativeVectorOuterProductAccumulateNV and types[0].base is not types[1].base:
        return call.refuse(1, "must have the component type of `v1`")
    mask = _signs([None, types[1], None, types[0]]) if call.signature.outputs else 0
    return call.emit(call.operands() + [call.unit.program.literal(mask)] * (mask != 0))

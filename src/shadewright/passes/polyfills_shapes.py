"""Expansions that keep an operation and change its shape. Run them as those of `polyfills`."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import Dim
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Member, Value
from shadewright.passes.expand import Expansion
from shadewright.passes.polyfills import POLYFILLS
from shadewright.passes.terms import Term
from shadewright.spirv import forms

_UNPROJECTED: Final = {
    op.ImageSampleProjImplicitLod: op.ImageSampleImplicitLod,
    op.ImageSampleProjExplicitLod: op.ImageSampleExplicitLod,
    op.ImageSampleProjDrefImplicitLod: op.ImageSampleDrefImplicitLod,
    op.ImageSampleProjDrefExplicitLod: op.ImageSampleDrefExplicitLod,
}


def per_component(builder: Builder, value: Value) -> Value | None:
    """Does it for each component of a vector, or each column of a matrix. Scalar operands go to all of them."""
    shape = value.type.form & (forms.VECTOR | forms.MATRIX)
    if not shape:
        return None
    split = forms.MATRIX if shape == forms.MATRIX else forms.VECTOR
    parts = []
    for index in range(value.type.count):
        operands = [builder.extract(each, index) if each.type.form & split else each for each in value.operands]
        opcode = op.VectorTimesScalar if value.opcode == op.MatrixTimesScalar else value.opcode
        parts.append(builder.emit(opcode, value.type.element, operands))
    return builder.construct(value.type, parts)


def select_composites(builder: Builder, select: Value) -> Value | None:
    """For op.Select: a choice between matrices, arrays or structs becomes an `if`."""
    if not select.type.form & (forms.MATRIX | forms.ARRAY | forms.STRUCT):
        return None
    chosen = builder.variable(select.type, select.name or "chosen")
    builder.store(chosen, select.operands[2])
    builder.open_if(select.operands[0])
    builder.store(chosen, select.operands[1])
    builder.close()
    return builder.load(chosen)


def _if_scalar(builder: Builder, value: Value) -> Value | None:
    return POLYFILLS[value.opcode](builder, value) if value.operands[0].type.count == 1 else None


# For targets whose geometric functions take only vectors.
SCALAR_FORMS: Final[dict[int, Expansion]] = {
    ops.GLSL + each: _if_scalar
    for each in (GLSL.Length, GLSL.Distance, GLSL.Normalize, GLSL.FaceForward, GLSL.Reflect, GLSL.Refract)
}


def _unproject(builder: Builder, sample: Value) -> Value | None:
    dim, coordinate = sample.operands[0].type.element.dim, Term(builder, sample.operands[1])
    count = 1 if dim == Dim.Dim1D else 3 if dim == Dim.Dim3D else 2
    divisor = coordinate[count]
    sample.opcode = _UNPROJECTED[sample.opcode]
    sample.operands[1] = (coordinate.of(builder.swizzle(coordinate.value, list(range(count)))) / divisor).value
    if sample.opcode in (op.ImageSampleDrefImplicitLod, op.ImageSampleDrefExplicitLod):
        reference = coordinate.of(sample.operands[2])
        sample.operands[2] = (reference / divisor.to(reference.type)).value
    return None


WITHOUT_PROJECTION: Final[dict[int, Expansion]] = dict.fromkeys(_UNPROJECTED, _unproject)


def _as_struct(builder: Builder, value: Value) -> Value | None:
    number, pointer = value.operands
    is_modf = value.opcode == ops.GLSL + GLSL.Modf
    members = [Member("fraction", number.type), Member("whole" if is_modf else "exponent", pointer.type.element)]
    both = builder.glsl(
        GLSL.ModfStruct if is_modf else GLSL.FrexpStruct, builder.types.struct("Parts", members), [number]
    )
    builder.store(pointer, builder.extract(both, 1))
    return builder.extract(both, 0)


# For a target that has Modf and Frexp only in the form that gives a struct.
TO_STRUCT_FORMS: Final[dict[int, Expansion]] = {ops.GLSL + each: _as_struct for each in (GLSL.Modf, GLSL.Frexp)}

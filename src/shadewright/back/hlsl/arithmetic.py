"""Expansions for the arithmetic that HLSL lacks, has for only some types, or spells differently in FXC and DXC."""
# interpreted

from __future__ import annotations

from shadewright.grammar import op
from shadewright.grammar.enums import GroupOperation
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Type, Value
from shadewright.ir.types import F16, F32, F64, U16, U32, U64
from shadewright.passes import polyfills_subgroups as subgroups
from shadewright.passes.expand import Expansion
from shadewright.passes.polyfills import POLYFILLS, helper, inline, polyfills
from shadewright.passes.polyfills_shapes import SCALAR_FORMS, WITHOUT_PROJECTION
from shadewright.passes.terms import Term, call_helper
from shadewright.spirv import forms

_G = ops.GLSL


def _words(value: Term) -> list[Term]:
    type, parts = value.type.scalar(), value.parts()
    pair = value.builder.types.vector(U32, 2)
    if type is F64:
        return [word for each in parts for word in each.apply(_G + GLSL.UnpackDouble2x32, type=pair).parts()]
    if type.width == 64:
        return [word.to(U32) for each in parts for word in (each.signed(False), each.signed(False) >> 32)]
    if type.width == 32:
        return [each.signed(False) for each in parts]
    halves = list(zip(parts[::2], parts[1::2], strict=True))
    if type is F16:
        return [low.vector([low.to(F32), high.to(F32)]).apply(_G + GLSL.PackHalf2x16, type=U32) for low, high in halves]
    return [low.signed(False).to(U32) | high.signed(False).to(U32) << 16 for low, high in halves]


def _numbers(words: list[Term], type: Type) -> list[Term]:
    if type.width == 32:
        return [word.bits(type) for word in words]
    if type is F16:
        pair = words[0].builder.types.vector(F32, 2)
        return [half for word in words for half in word.apply(_G + GLSL.UnpackHalf2x16, type=pair).to(F16).parts()]
    if type.width == 16:
        return [half.to(U16).bits(type) for word in words for half in (word, word >> 16)]
    halves = list(zip(words[::2], words[1::2], strict=True))
    if type is F64:
        return [low.vector([low, high]).apply(_G + GLSL.PackDouble2x32, type=F64) for low, high in halves]
    return [(low.to(U64) | high.to(U64) << 32).bits(type) for low, high in halves]


def _reinterpreted(value: Term) -> Term:
    return value.vector(_numbers(_words(value), value.builder.function.result.scalar()))


def reinterpret(builder: Builder, value: Value) -> Value:
    """A bitcast that `asuint` and its kin cannot do goes through 32-bit words."""
    type = value.type
    name = f"as_{'float' if type.form & forms.FLOATS else 'int' if type.signed else 'uint'}{type.width}x{type.count}"
    return call_helper(builder, name, type, value.operands, _reinterpreted)


def _each(opcode: int, *vectors: Term) -> Term:
    rows = zip(*[vector.parts() for vector in vectors], strict=True)
    return vectors[0].vector([first.apply(opcode, *rest, type=rest[0].type) for first, *rest in rows])


# HLSL 2021 took `?:`, `&&` and `||` away from vectors, and older compilers lack what replaced them.
PER_COMPONENT: dict[int, Expansion] = {
    op.Select: helper("choose", lambda condition, if_true, if_false: _each(op.Select, condition, if_true, if_false)),
    op.LogicalAnd: helper("both", lambda a, b: _each(op.LogicalAnd, a, b)),
    op.LogicalOr: helper("either", lambda a, b: _each(op.LogicalOr, a, b)),
}


def _with_component(vector: Term, component: Term, index: Term) -> Term:
    return vector.vector([index.equals(at).select(component, old) for at, old in enumerate(vector.parts())])


def _of_words(opcode: int, signed: bool) -> Expansion:
    """The intrinsic takes and gives 32-bit integers of one signedness."""

    def expansion(builder: Builder, value: Value) -> Value | None:
        x = Term(builder, value.operands[0])
        if x.type.width != 32:
            return POLYFILLS[opcode](builder, value)
        return x.signed(signed).apply(opcode).to(value.type.scalar()).value

    return expansion


def _width(along_x: int, along_y: int) -> Expansion:
    return inline(lambda x: x.apply(along_x).apply(_G + GLSL.FAbs) + x.apply(along_y).apply(_G + GLSL.FAbs))


def _scan(builder: Builder, value: Value) -> Value | None:
    """Only exclusive sums and products exist."""
    if value.operands[1].bits != GroupOperation.InclusiveScan:
        return None
    exclusive = builder.program.literal(GroupOperation.ExclusiveScan)
    before = Term(builder, builder.emit(value.opcode, value.type, [value.operands[0], exclusive, value.operands[2]]))
    own = before.of(value.operands[2])
    return (before + own if value.opcode in (op.GroupNonUniformIAdd, op.GroupNonUniformFAdd) else before * own).value


def _logical(builder: Builder, value: Value) -> Value | None:
    bits = Term(builder, value.operands[2]).to(U32)
    opcode = value.opcode - op.GroupNonUniformLogicalAnd + op.GroupNonUniformBitwiseAnd
    return bits.of(builder.emit(opcode, bits.type, [*value.operands[:2], bits.value])).differs(0).value


def _old_all_equal(builder: Builder, value: Value) -> Value | None:
    subgroups.CORE_SUBGROUP_FORMS[value.opcode](builder, value)
    return subgroups.ALL_EQUAL[value.opcode](builder, value)


def summed_products(builder: Builder, value: Value) -> Value:
    """`dot` would round doubles to floats."""
    left, right = [Term(builder, each) for each in value.operands]
    return (left * right).folded(lambda a, b: a + b).value


def _sign(builder: Builder, value: Value) -> Value | None:
    x = Term(builder, value.operands[0])
    return (x > 0).select(1, (x < 0).select(-1, x)).value if x.type.width == 64 else None


_LACKING = [
    GLSL.MatrixInverse, GLSL.PackSnorm4x8, GLSL.PackUnorm4x8, GLSL.PackSnorm2x16, GLSL.PackUnorm2x16, GLSL.Asinh,
    GLSL.UnpackSnorm4x8, GLSL.UnpackUnorm4x8, GLSL.UnpackSnorm2x16, GLSL.UnpackUnorm2x16, GLSL.Acosh, GLSL.Atanh,
    GLSL.Ldexp, GLSL.Modf, GLSL.ModfStruct, GLSL.Frexp, GLSL.FrexpStruct, GLSL.SSign,
]  # fmt: skip
# `%` is undefined for mixed signs, `fmod` is inexact, and without strictness FXC folds `isnan` away.
EXPANSIONS: dict[int, Expansion] = {
    **polyfills(*[_G + each for each in _LACKING], op.OuterProduct, op.QuantizeToF16, op.SDot, op.UDot, op.SUDot),
    **polyfills(op.BitFieldInsert, op.BitFieldUExtract, op.BitFieldSExtract, op.IAddCarry, op.ISubBorrow),
    **polyfills(op.UMulExtended, op.SMulExtended, op.SRem, op.SMod, op.FMod, op.FRem, op.IsNan, op.IsInf),
    **SCALAR_FORMS,
    **WITHOUT_PROJECTION,
    **subgroups.CORE_SUBGROUP_FORMS,
    **subgroups.BALLOT_HELPERS,
    **subgroups.ALL_EQUAL,
    **subgroups.RELATIVE_SHUFFLES,
    **{each: _of_words(each, False) for each in (op.BitCount, op.BitReverse, _G + GLSL.FindILsb, _G + GLSL.FindUMsb)},
    _G + GLSL.FindSMsb: _of_words(_G + GLSL.FindSMsb, True),
    _G + GLSL.FSign: _sign,
    op.VectorInsertDynamic: helper("with_component", _with_component),
    op.FwidthCoarse: _width(op.DPdxCoarse, op.DPdyCoarse),
    op.FwidthFine: _width(op.DPdxFine, op.DPdyFine),
    op.SubgroupAllEqualKHR: _old_all_equal,
    **dict.fromkeys(range(op.GroupNonUniformIAdd, op.GroupNonUniformFMul + 1), _scan),
    **dict.fromkeys(range(op.GroupNonUniformLogicalAnd, op.GroupNonUniformLogicalXor + 1), _logical),
}

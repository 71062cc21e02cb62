"""Expansions for the operations on values that GLSL has in another form, or for fewer types."""

from __future__ import annotations

from typing import Final

from shadewright.back.glsl.call_tables import INTEGER_DOTS, PACK_HALVES, POLYFILLED, UNPACK_HALVES
from shadewright.back.glsl.dialect import Dialect
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, MemorySemantics
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Type, Value
from shadewright.ir.opcode_maps import OpcodeSet
from shadewright.ir.types import BOOL, F16, F32, F64, U32
from shadewright.passes.expand import Expander, Expansion
from shadewright.passes.signedness import MATCH_SIGNEDNESS, as_signed, with_sign
from shadewright.passes.switch_jumps import route_breaks
from shadewright.spirv import forms

_G: Final = ops.GLSL
_COARSE: Final = {op.DPdxCoarse: op.DPdx, op.DPdyCoarse: op.DPdy, op.FwidthCoarse: op.Fwidth}


def _polyfill(builder: Builder, value: Value) -> Value | None:
    from shadewright.passes.polyfills import POLYFILLS

    if not 0 < value.operands[0].type.count <= 4 or value.type.count > 4:
        raise builder.program.refusal(value.span, "target-lacks", "GLSL has no vectors of this length")
    return POLYFILLS[value.opcode](builder, value)


def _polyfill_unless_32_bits(builder: Builder, value: Value) -> Value | None:
    width = value.operands[0].type.width
    if value.opcode in INTEGER_DOTS:
        return None if value.type.width == max(width, 32) else _polyfill(builder, value)
    if value.operands[0].type.form & forms.INTS and width != 32:
        return _polyfill(builder, value)
    match = MATCH_SIGNEDNESS.get(value.opcode)
    return None if match is None else match(builder, value)


def _remainder(builder: Builder, value: Value) -> Value | None:
    """`%` is undefined for negative operands."""
    left, right = as_signed(builder, value.operands[0], True), as_signed(builder, value.operands[1], True)
    whole = builder.emit(op.IMul, left.type, [builder.emit(op.SDiv, left.type, [left, right]), right])
    return builder.bitcast(builder.emit(op.ISub, left.type, [left, whole]), value.type)


def _bitcast(builder: Builder, value: Value) -> Value | None:
    operand, result, pair = value.operands[0], value.type, builder.types.vector(U32, 2)
    source = operand.type
    if source.width == result.width or not (source.form & forms.NUMBERS and result.form & forms.NUMBERS):
        return None
    if source is F64 and result.width == 32:
        return builder.bitcast(builder.glsl(GLSL.UnpackDouble2x32, pair, [operand]), result)
    if result is F64 and source.width == 32:
        return builder.glsl(GLSL.PackDouble2x32, F64, [builder.bitcast(operand, pair)])
    if source is builder.types.vector(F16, 2) and result.count == 1:
        return builder.bitcast(builder.emit(PACK_HALVES, U32, [operand]), result)
    if result is builder.types.vector(F16, 2) and source.count == 1:
        return builder.emit(UNPACK_HALVES, result, [builder.bitcast(operand, U32)])
    return _polyfill(builder, value)


def _switch(builder: Builder, switch: Value) -> Value | None:
    """A selector has 32 bits, so any other is turned into the number of its case."""
    program, selector = builder.program, switch.operands[0]
    if selector.type.width != 32:
        chosen = program.i32(-1)
        for number, case in enumerate(switch.regions):
            for label in case.labels:
                matches = builder.compare(op.IEqual, selector, program.scalar(selector.type, label))
                chosen = builder.select(matches, program.i32(number), chosen)
            case.labels = [] if case.is_default else [number]
        switch.operands = [chosen]
    return route_breaks(builder, switch)


def _through_struct(builder: Builder, value: Value) -> Value | None:
    from shadewright.passes.polyfills_shapes import TO_STRUCT_FORMS

    return TO_STRUCT_FORMS[value.opcode](builder, value)


def _refract(builder: Builder, value: Value) -> Value | None:
    if value.operands[2].type is not value.type.scalar():
        value.operands[2] = builder.emit(op.FConvert, value.type.scalar(), [value.operands[2]])
    return None


def _fused(builder: Builder, value: Value) -> Value | None:
    """GLSL fuses only what is `precise`."""
    value.opcode = _G + GLSL.Fma
    builder.program.decorate(value, Decoration.NoContraction)
    return None


def _counted(builder: Builder, value: Value) -> Value | None:
    """Subtraction, increment and decrement as addition."""
    if value.opcode == op.AtomicISub:
        value.operands[3] = builder.emit(op.SNegate, value.type, [value.operands[3]])
    else:
        value.operands.append(builder.program.number(value.type, 1 if value.opcode == op.AtomicIIncrement else -1))
    value.opcode = op.AtomicIAdd
    return None


def _extreme(builder: Builder, value: Value) -> Value | None:
    """The location's type decides how GLSL compares, so the other way takes a loop."""
    program, type, signed = builder.program, value.type, value.opcode in (op.AtomicSMin, op.AtomicSMax)
    if type.signed == signed:
        return None
    pointer, scope, semantics, operand = value.operands
    function = {op.AtomicSMin: GLSL.SMin, op.AtomicSMax: GLSL.SMax, op.AtomicUMin: GLSL.UMin}.get(
        value.opcode, GLSL.UMax
    )
    relaxed = program.u32(semantics.bits & MemorySemantics.Volatile)
    seen = builder.variable(type, "seen")
    builder.store(seen, builder.emit(op.AtomicLoad, type, [pointer, scope, relaxed]))
    builder.open_loop()
    expected = builder.load(seen)
    sides = [as_signed(builder, each, signed) for each in (expected, operand)]
    wanted = builder.bitcast(builder.glsl(function, with_sign(program, type, signed), sides), type)
    found = builder.emit(op.AtomicCompareExchange, type, [pointer, scope, semantics, relaxed, wanted, expected])
    builder.store(seen, found)
    builder.break_unless(builder.compare(op.INotEqual, found, expected))
    builder.close()
    return builder.load(seen)


def _select_components(builder: Builder, select: Value) -> Value | None:
    from shadewright.passes.polyfills_shapes import per_component

    is_mix = select.operands[0].type is not BOOL
    return per_component(builder, select) if is_mix and not select.type.form & forms.FLOATS else None


_ALWAYS: Final[dict[int, Expansion]] = {
    **MATCH_SIGNEDNESS,
    op.SRem: _remainder,
    op.Bitcast: _bitcast,
    op.FmaKHR: _fused,
    ops.SWITCH: _switch,
    _G + GLSL.Refract: _refract,
    **dict.fromkeys([op.AtomicISub, op.AtomicIIncrement, op.AtomicIDecrement], _counted),
    **dict.fromkeys([op.AtomicSMin, op.AtomicSMax, op.AtomicUMin, op.AtomicUMax], _extreme),
}
# These build instructions that may need expanding in turn.
EARLY_EXPANSIONS: Final[dict[int, Expansion]] = dict.fromkeys([_G + GLSL.Modf, _G + GLSL.Frexp], _through_struct)


# Those that `expand_arithmetic` takes.
ARITHMETIC: Final[OpcodeSet] = OpcodeSet([*POLYFILLED, *_ALWAYS, *_COARSE])
_IN_ANY_DIALECT: Final = Expander({opcode: each for opcode, each in _ALWAYS.items() if opcode not in POLYFILLED})


def expand_arithmetic(builder: Builder, value: Value, dialect: Dialect) -> Value | None:
    if _IN_ANY_DIALECT.concerns(value):
        return _IN_ANY_DIALECT.rewrite(builder, value)
    if value.opcode in POLYFILLED:
        is_native = bool(POLYFILLED[value.opcode]) and dialect.has(POLYFILLED[value.opcode])
        return _polyfill_unless_32_bits(builder, value) if is_native else _polyfill(builder, value)
    if not dialect.has("fine_derivatives"):
        value.opcode = _COARSE[value.opcode]
    return None


# Polyfills choose between vectors too, so this comes after them.
WITHOUT_INTEGER_MIX: Final[dict[int, Expansion]] = {op.Select: _select_components}


# Operations on specialization constants, which must each be one expression.


def _extract_known(builder: Builder, value: Value) -> Value | None:
    part = value.operands[0]
    for index in value.operands[1:]:
        part = _part(builder, part, index.bits)
    return part


def _part(builder: Builder, composite: Value, index: int) -> Value:
    is_listed = composite.opcode == op.SpecConstantComposite and index < len(composite.operands)
    return composite.operands[index] if is_listed else builder.extract(composite, index)


def _inserted(builder: Builder, composite: Value, part: Value, indexes: list[Value]) -> Value:
    if not indexes:
        return part
    type: Type = composite.type
    parts = [_part(builder, composite, index) for index in range(len(type.members) or type.count)]
    if indexes[0].bits >= len(parts):
        return composite
    parts[indexes[0].bits] = _inserted(builder, parts[indexes[0].bits], part, indexes[1:])
    return builder.emit(op.CompositeConstruct, type, parts)


def _insert_known(builder: Builder, value: Value) -> Value | None:
    if value.type.form == forms.SIZED_ARRAY and not value.type.count:
        return None
    return _inserted(builder, value.operands[1], value.operands[0], value.operands[2:])


def _quantize_known(builder: Builder, value: Value) -> Value | None:
    program, parts = builder.program, []
    for index in range(value.type.count):
        number = value.operands[0] if value.type is F32 else _part(builder, value.operands[0], index)
        halves = builder.glsl(GLSL.PackHalf2x16, U32, [builder.splat(number, 2)])
        rounded = builder.extract(builder.glsl(GLSL.UnpackHalf2x16, builder.types.vector(F32, 2), [halves]), 0)
        is_tiny = builder.compare(
            op.FOrdLessThan, builder.glsl(GLSL.FAbs, F32, [number]), program.number(F32, 2.0**-14)
        )
        parts.append(builder.select(is_tiny, program.zero(F32), rounded))
    return parts[0] if value.type is F32 else builder.emit(op.CompositeConstruct, value.type, parts)


IN_CONSTANTS: Final[Expander] = Expander(
    {
        **MATCH_SIGNEDNESS,
        op.SRem: _remainder,
        op.CompositeExtract: _extract_known,
        op.CompositeInsert: _insert_known,
        op.QuantizeToF16: _quantize_known,
    }
)

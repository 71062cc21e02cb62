"""How MSL writes each instruction that the passes leave."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, cast

from shadewright.back.msl.synchronization import barrier_text, is_component
from shadewright.back.msl.syntax import Metal
from shadewright.back.text import expressions
from shadewright.back.text.expressions import COMPARISON, UNARY, Expression, prefix
from shadewright.back.text.printer import NOTHING, Printer, Spelling
from shadewright.back.text.spellings import COMMON, built, named
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, StorageClass
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.effects import ANYTHING, is_volatile
from shadewright.ir.nodes import Type, Value
from shadewright.spirv import forms


def _metal(printer: Printer) -> Metal:
    return cast(Metal, printer.syntax)


def _name(printer: Printer, type: Type) -> str:
    return printer.syntax.type_name(type, printer.span)


def _intrinsic(printer: Printer, value: Value) -> Expression:
    operands = value.operands
    if operands[1].name:
        _metal(printer).version.require(operands[1].name, value.span)
    return Expression(operands[0].name.format(*[printer.of(each).text for each in operands[2:]]))


def _construct(printer: Printer, value: Value) -> Expression:
    return _metal(printer).composite(value.type, [printer.of(each).text for each in value.operands], value.span)


def _integer(printer: Printer, value: Value) -> Expression:
    """C++ computes with scalars narrower than an int as ints, in which even an unsigned product can overflow."""
    spelling, first = COMMON[value.opcode], printer.of(value.operands[0])
    is_narrow = value.type.width < 32 and value.type.count == 1
    if is_narrow and value.opcode in (op.IMul, op.ShiftLeftLogical):
        first = Expression(f"uint({first.text})")
    if spelling.precedence == UNARY:
        result = prefix(spelling.text, first)
    else:
        result = expressions.infix(first, spelling.text, printer.of(value.operands[1]), spelling.precedence)
    return Expression(f"{_name(printer, value.type)}({result.text})") if is_narrow else result


def _select(printer: Printer, value: Value) -> Expression:
    condition, if_true, if_false = printer.all_of(value.operands)
    if value.operands[0].type.form == forms.BOOL:
        return expressions.conditional(condition, if_true, if_false)
    return expressions.call("select", [if_false, if_true, condition])


def _bitcast(printer: Printer, value: Value) -> Expression:
    source, result, operand = value.operands[0].type, value.type, printer.of(value.operands[0])
    name = _name(printer, result)
    if source.form & forms.POINTER or result.form & forms.POINTER:
        if name == _name(printer, source):
            return operand
        if (source.width * source.count or 64) != (result.width * result.count or 64):
            raise printer.syntax.refusal(value.span, "bit cast between a pointer and anything but 64 bits")
        text = operand.text if source.form & forms.POINTER else f"as_type<ulong>({operand.text})"
        if result.form & forms.POINTER:
            return Expression(f"reinterpret_cast<{name}>({text})")
        return Expression(f"as_type<{name}>(reinterpret_cast<ulong>({text}))")
    is_sign_change = source.form == result.form and source.form & forms.INTS and source.width == result.width
    return Expression(f"{name}({operand.text})" if is_sign_change else f"as_type<{name}>({operand.text})")


def _convert_pointer(printer: Printer, value: Value) -> Expression:
    operand, name = printer.of(value.operands[0]).text, _name(printer, value.type)
    if value.opcode == op.ConvertPtrToU:
        return Expression(f"{name}(reinterpret_cast<ulong>({operand}))")
    return Expression(f"reinterpret_cast<{name}>(ulong({operand}))")


def _address(printer: Printer, value: Value) -> Expression:
    if value.type.storage not in _metal(printer).loose:
        return printer.of(value.operands[0])
    address = prefix("&", printer.of(value.operands[0]))
    if value.type.element.form != forms.RUNTIME_ARRAY:
        return address
    return Expression(f"reinterpret_cast<{_name(printer, value.type)}>({address.text})")


def _step(printer: Printer, value: Value) -> Expression:
    """Without a stride, C++'s own is right."""
    pointer, other, stride = printer.of(value.operands[0]), printer.of(value.operands[1]), value.operands[2].bits
    name, bytes = _name(printer, value.type), f"{_metal(printer).space(value.operands[0].type.storage, 0)} char*"
    start = f"reinterpret_cast<{bytes}>({pointer.text})" if stride else pointer.at(UNARY)
    if value.opcode == op.PtrDiff:
        end = f"reinterpret_cast<{bytes}>({other.text})" if stride else other.at(UNARY)
        return Expression(f"{name}(({start} - {end}) / {stride or 1})")
    # The count is signed whatever its type says.
    signed = printer.syntax.program.types.integer(value.operands[1].type.width, True)
    count = f"long({_name(printer, signed)}({other.text}))"
    return Expression(f"reinterpret_cast<{name}>({start} + {count} * {stride})" if stride else f"({start} + {count})")


def _access(printer: Printer, value: Value) -> Expression:
    metal, base = _metal(printer), value.operands[0]
    place, type, first = printer.of(base), base.type.element, 1
    if base.is_global and type.form & forms.ARRAY and len(value.operands) > 1:
        slot = metal.resources.slots.get(base)
        if slot is not None and slot.is_array:
            place, type, first = printer.part(place, type, value.operands[1]), type.element, 2
            place = expressions.member(place, "resource") if slot.is_indirect else place
            place = place if base.type.storage == StorageClass.UniformConstant else prefix("*", place)
    if base.type.storage in metal.loose and base.opcode not in (op.Variable, op.AccessChain, op.InBoundsAccessChain):
        if type.form == forms.STRUCT and len(value.operands) > 1:
            member = value.operands[1].bits
            place = Expression(f"{place.at(expressions.PRIMARY)}->{metal.member_names(type)[member]}")
            type, first = type.part(member), 2
        else:
            place = prefix("*", place)
    if len(value.operands) == 1 and value.type.element is not type:
        space = metal.space(base.type.storage, value.span)
        return Expression(f"*({space} {_name(printer, value.type.element)}*)&{place.at(UNARY)}", UNARY)
    return printer.path(place, type, value.operands, first)


def _load(printer: Printer, value: Value) -> Expression:
    pointer = value.operands[0]
    place, storage = printer.of(pointer), pointer.type.storage
    if storage not in (StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer, StorageClass.Workgroup):
        return place
    if not value.type.form & forms.NUMBER or not is_volatile(value) or is_component(pointer):
        return place
    type = f"volatile {_metal(printer).space(storage, value.span)} {_name(printer, value.type)}"
    return Expression(f"*({type}*)&{place.at(UNARY)}", UNARY)


def _interpolate(printer: Printer, value: Value) -> Expression:
    leaf = _metal(printer).variable_names[value.operands[0]]
    if value.operands[0].decoration(Decoration.Flat) is not None:
        return Expression(leaf)
    if value.opcode == ops.GLSL + GLSL.InterpolateAtCentroid:
        return Expression(f"{leaf}.interpolate_at_centroid()")
    where = printer.of(value.operands[1]).text
    if value.opcode == ops.GLSL + GLSL.InterpolateAtSample:
        return Expression(f"{leaf}.interpolate_at_sample(uint({where}))")
    # Metal measures from the pixel's corner.
    return Expression(f"{leaf}.interpolate_at_offset(float2({where}) + 0.5f)")


def _call(printer: Printer, value: Value) -> Expression:
    assert value.callee is not None
    metal = _metal(printer)
    arguments = [printer.of(each).text for each in value.operands]
    arguments += [metal.variable_names[each] for each in metal.handed[value.callee]]
    return Expression(f"{metal.functions[value.callee]}({', '.join(arguments)})")


def _return(printer: Printer, value: Value) -> Expression:
    if value.opcode != op.Return:
        printer.line("discard_fragment();")
    return Expression(_metal(printer).bare_return)


def _barrier(printer: Printer, value: Value) -> Expression:
    if value.opcode == op.MemoryBarrier:
        _metal(printer).version.require("memory barrier without a control barrier", value.span)
    return Expression(barrier_text(value))


def _nothing(_printer: Printer, _value: Value) -> Expression:
    return NOTHING


_BUILT: Final[list[tuple[Callable[[Printer, Value], Expression], list[int]]]] = [
    (_intrinsic, list(range(ops.INTRINSIC, ops.INTRINSIC + ANYTHING + 1))),
    (_construct, [op.CompositeConstruct]),
    (_integer, [op.IAdd, op.ISub, op.IMul, op.UDiv, op.SDiv, op.UMod, op.Not, op.BitwiseAnd, op.BitwiseOr]),
    (_integer, [op.BitwiseXor, op.ShiftLeftLogical, op.ShiftRightLogical, op.ShiftRightArithmetic]),
    (_load, [op.Load]),
    (_select, [op.Select]),
    (_bitcast, [op.Bitcast]),
    (_convert_pointer, [op.ConvertPtrToU, op.ConvertUToPtr]),
    (_address, [op.CopyObject]),
    (_step, [op.PtrAccessChain, op.PtrDiff]),
    (_access, [op.AccessChain, op.InBoundsAccessChain]),
    (_interpolate, list(range(ops.GLSL + GLSL.InterpolateAtCentroid, ops.GLSL + GLSL.InterpolateAtOffset + 1))),
    (_call, [op.FunctionCall]),
    (_return, [op.Return, op.Kill, op.TerminateInvocation]),
    (_barrier, [op.ControlBarrier, op.MemoryBarrier]),
    # The entry point's resources are in a raster order group instead.
    (_nothing, [op.BeginInvocationInterlockEXT, op.EndInvocationInterlockEXT]),
]
_FUNCTIONS: Final = {
    op.FRem: "fmod", op.IsNan: "isnan", op.IsInf: "isinf", op.BitReverse: "reverse_bits",
    op.DPdx: "dfdx", op.DPdxFine: "dfdx", op.DPdxCoarse: "dfdx", op.DPdy: "dfdy", op.DPdyFine: "dfdy",
    op.DPdyCoarse: "dfdy", op.Fwidth: "fwidth", op.FwidthFine: "fwidth", op.FwidthCoarse: "fwidth",
    op.DemoteToHelperInvocation: "discard_fragment",
}  # fmt: skip
_EXTENDED: Final = {
    GLSL.RoundEven: "rint", GLSL.Fract: "fract", GLSL.Asinh: "asinh", GLSL.Acosh: "acosh", GLSL.Atanh: "atanh",
    GLSL.Atan2: "atan2", GLSL.InverseSqrt: "rsqrt", GLSL.FMix: "mix", GLSL.Fma: "fma", GLSL.FaceForward: "faceforward",
    GLSL.NMin: "fmin", GLSL.NMax: "fmax",
}  # fmt: skip

SPELLINGS: Final[dict[int, Spelling]] = {
    **COMMON,
    **{opcode: built(build) for build, opcodes in _BUILT for opcode in opcodes},
    **named(_FUNCTIONS),
    **named(_EXTENDED, ops.GLSL),
    op.PtrEqual: Spelling("==", COMPARISON),
    op.PtrNotEqual: Spelling("!=", COMPARISON),
}

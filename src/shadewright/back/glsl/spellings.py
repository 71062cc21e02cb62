"""How GLSL spells each instruction."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shadewright.back.glsl import images, synchronization
from shadewright.back.glsl.call_tables import (
    ATOMICS,
    CALLS,
    COMPARISONS,
    EXTENDED_CALLS,
    GROUP_OPERATIONS,
    INTEGER_DOTS,
    KEYWORDS,
    PLAIN,
)
from shadewright.back.glsl.name_tables import CALLABLE_DATA
from shadewright.back.glsl.syntax import HANDLES, converted, glsl_of, operand_as, place
from shadewright.back.text.expressions import (
    BITWISE,
    COMPARISON,
    UNARY,
    Expression,
    call,
    conditional,
    infix,
    member,
    prefix,
    subscript,
)
from shadewright.back.text.images import IMAGE_CALLS
from shadewright.back.text.printer import NOTHING, Printer, Spelling
from shadewright.back.text.spellings import COMMON, built, constructor, named
from shadewright.grammar import op
from shadewright.grammar.enums import ExecutionModel, Scope, StorageClass
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.nodes import Type, Value
from shadewright.ir.program import is_constant
from shadewright.ir.types import I32, U32, U64
from shadewright.spirv import forms

_G: Final = ops.GLSL
_QUAD_SWAPS: Final = ("Horizontal", "Vertical", "Diagonal")
# A function that gives part of its result through a parameter: which member each `out` takes, then the result's.
_SPLIT_RESULTS: Final = {
    op.IAddCarry: ("uaddCarry", [1], 0), op.ISubBorrow: ("usubBorrow", [1], 0), _G + GLSL.ModfStruct: ("modf", [1], 0),
    op.UMulExtended: ("umulExtended", [1, 0], -1), op.SMulExtended: ("imulExtended", [1, 0], -1),
    _G + GLSL.FrexpStruct: ("frexp", [1], 0),
}  # fmt: skip
# In ES these give less than `highp`, and would drag down the arithmetic around them.
_IMPRECISE: Final = ("bitCount", "findLSB", "findMSB", "unpackHalf2x16", "unpackSnorm4x8", "unpackUnorm4x8")


# Memory.


def _load(printer: Printer, value: Value) -> Expression:
    return place(printer, value.operands[0])


def _store(printer: Printer, value: Value) -> Expression:
    if value.operands[1].type.form & HANDLES:
        raise printer.syntax.refusal(value.span, "variable that holds a texture or a sampler")
    target, stored = place(printer, value.operands[0]), value.operands[1]
    if glsl_of(printer).is_assignable(stored.type):
        return printer.assignment(target, stored)
    return Expression(glsl_of(printer).copy(stored.type, target.text, printer.of(stored).text))


def _access(printer: Printer, value: Value) -> Expression:
    glsl, base, operands = glsl_of(printer), value.operands[0], value.operands
    owner, type = place(printer, base), base.type.element
    if base.is_global and len(operands) > 1 and type.form & forms.ARRAY:
        home, index = glsl.homes.get(base), operands[1]
        if home is not None:
            owner = member(printer.part(Expression(home), type, index), owner.text)
            return printer.path(owner, type.element, operands, 2)
        if not index.is_global and (base in glsl.blocks or base.type.storage == StorageClass.UniformConstant):
            if base.type.storage not in (StorageClass.Input, StorageClass.Output):
                is_writable = base.type.storage == StorageClass.StorageBuffer or type.innermost().sampled == 2
                glsl.need("dynamic_storage" if is_writable else "dynamic_descriptors", value.span)
        if not index.is_global and base in glsl.divergent:
            glsl.need("nonuniform", value.span)
            return printer.path(subscript(owner, f"nonuniformEXT({printer.of(index).text})"), type.element, operands, 2)
    return printer.path(owner, type, operands, 1)


def _array_length(printer: Printer, value: Value) -> Expression:
    block = value.operands[0]
    array = printer.part(printer.of(block), block.type.element, value.operands[1])
    return converted(printer, member(array, "length()"), I32, value.type)


# Values.


def _construct(printer: Printer, value: Value) -> Expression:
    type = value.type
    if type.form & forms.ARRAY and (type.element.form & forms.COOPERATIVE or not type.count):
        # These have no constructor.
        array = printer.temporary(type, None, value.name)
        for index, element in enumerate(printer.all_of(value.operands)):
            printer.line(f"{glsl_of(printer).copy(type.element, f'{array.text}[{index}]', element.text)};")
        return array
    return constructor(printer, value) if value.operands else glsl_of(printer).zero(type, value.span)


def _comparison(printer: Printer, value: Value) -> Expression:
    operator, first = COMMON[value.opcode].text, printer.of(value.operands[0])
    if value.type.form != forms.BOOL:
        return call(COMPARISONS[operator], printer.all_of(value.operands))
    return prefix("!", first) if operator == "!" else infix(first, operator, printer.of(value.operands[1]), COMPARISON)


def _logical(printer: Printer, value: Value) -> Expression:
    spelling, left, right = COMMON[value.opcode], value.operands[0], value.operands[1]
    if value.type.form == forms.BOOL:
        return infix(printer.of(left), spelling.text, printer.of(right), spelling.precedence)
    bits = infix(operand_as(printer, left, U32), spelling.text[0], operand_as(printer, right, U32), BITWISE)
    return call(printer.syntax.type_name(value.type, value.span), [bits])


def _shift(printer: Printer, value: Value) -> Expression:
    count = value.operands[1]
    by = printer.of(count) if count.type.width <= 32 else operand_as(printer, count, U32)
    return infix(printer.of(value.operands[0]), COMMON[value.opcode].text, by, BITWISE)


def _interpolate(printer: Printer, value: Value) -> Expression:
    """ES interpolates only whole vectors."""
    pointer = value.operands[0]
    if glsl_of(printer).dialect.es and pointer.opcode in (op.AccessChain, op.InBoundsAccessChain):
        type = pointer.operands[0].type.element
        for index in pointer.operands[1:-1]:
            type = type.part(index.bits)
        if type.form & forms.VECTOR:
            raise printer.syntax.refusal(value.span, "interpolation of one component", "interpolate the whole vector")
    return _tabled(printer, value)


def _select(printer: Printer, value: Value) -> Expression:
    condition, if_true, if_false = printer.all_of(value.operands)
    if value.type.form & HANDLES or value.type.storage not in (-1, StorageClass.PhysicalStorageBuffer):
        raise printer.syntax.refusal(value.span, "choice between pointers, textures or samplers")
    if not glsl_of(printer).is_assignable(value.type) or (value.type.form & forms.COOPERATIVE):
        raise printer.syntax.refusal(value.span, "choice between values of this type")
    if value.operands[0].type.form == forms.BOOL:
        return conditional(condition, if_true, if_false)
    return call("mix", [if_false, if_true, condition])


def _bitcast(printer: Printer, value: Value) -> Expression:
    glsl, operand, result = glsl_of(printer), value.operands[0], value.type
    source, expression, types = operand.type, printer.of(operand), printer.syntax.program.types
    if (source.form | result.form) & forms.POINTER:
        if source.count > 2 or result.count > 2:
            raise glsl.refusal(value.span, "bit cast between a pointer and a vector of this length")
        glsl.need("reference_words" if (source.form | result.form) & forms.VECTOR else "", value.span)
        if source.form & forms.NUMBERS:
            # glslang cannot follow a reference that it has folded into a constant.
            address = operand_as(printer, operand, U64 if source.count == 1 else U32)
            return printer.temporary(result, converted(printer, address, source, result), value.name)
        if result.form & forms.NUMBERS:
            source = U64 if result.count == 1 else types.vector(U32, 2)
            expression = call(glsl.type_name(source, value.span), [expression])
        return converted(printer, expression, source, result)
    start, end = source.scalar(), result.scalar()
    if start.form == end.form and start.width == end.width:
        return converted(printer, expression, source, result)
    words = [
        glsl.scalar_word(each, value.span).removesuffix("32").replace("float64", "double") for each in (start, end)
    ]
    if start.width != end.width or source.form & forms.COOPERATIVE:
        raise glsl.refusal(value.span, "bit cast between these types")
    return call(f"{words[0]}BitsTo{words[1].capitalize()}", [expression])


def _split_result(printer: Printer, value: Value) -> Expression:
    name, outputs, returned = _SPLIT_RESULTS[value.opcode]
    glsl, struct = glsl_of(printer), value.type
    glsl.need("" if name == "modf" else "bit_functions", value.span)
    component = I32 if name in ("imulExtended", "frexp") else struct.part(1).scalar()
    arguments = [
        printer.of(each) if name == "frexp" else operand_as(printer, each, component) for each in value.operands
    ]
    native = glsl.program.types.shaped_like(struct.part(1), component)
    parts = [NOTHING, NOTHING]
    for index in outputs:
        output = printer.temporary(native)
        arguments.append(output)
        parts[index] = converted(printer, output, native, struct.part(index))
    if returned < 0:
        printer.line(f"{call(name, arguments).text};")
    else:
        parts[returned] = printer.temporary(struct.part(returned), call(name, arguments))
    return call(glsl.type_name(struct, value.span), parts)


# Calls.


def _component(printer: Printer, letter: str, type: Type) -> Type:
    if letter in "iu":
        return I32 if letter == "i" else U32
    return printer.syntax.program.types.integer(type.width, letter == "s")


def call_row(printer: Printer, value: Value, row: tuple[str, str, str, str], operands: list[Value]) -> Expression:
    name, letters, result, feature = row
    glsl, arguments = glsl_of(printer), []
    for index, operand in enumerate(operands):
        letter = letters[index] if index < len(letters) else "."
        if letter == ".":
            arguments.append(printer.of(operand))
        elif letter == "g":
            word, other = GROUP_OPERATIONS[operand.bits]
            name, feature = name.replace("{}", word) + ("NV" if other == "partitioned" else ""), other or feature
        elif letter == "p" and operand.opcode == op.Constant:
            arguments.append(_numbered_location(printer, operand.bits, value.opcode == op.ExecuteCallableNV))
        elif letter in "bp":
            arguments.append(_literal_argument(printer, operand, letter))
        elif letter != "-":
            component = value.type.scalar() if letter == "r" else _component(printer, letter, operand.type)
            arguments.append(operand_as(printer, operand, component))
        if name.startswith("subgroup") and letter in ".sn" and operand.type.width not in (0, 32):
            word = glsl.scalar_word(operand.type.scalar(), value.span).removeprefix("u")
            glsl.need("" if word == "float64" else f"subgroup_{word}", value.span)
    glsl.need(feature, value.span)
    glsl.need("vote" if feature == "quad_control" else "ray_tracing" if feature == "ray_motion" else "", value.span)
    expression = call(name, arguments)
    if result != ".":
        native = glsl.program.types.shaped_like(value.type, _component(printer, result, value.type))
        expression = converted(printer, expression, native, value.type)
    return (
        printer.temporary(value.type, expression, value.name) if glsl.dialect.es and name in _IMPRECISE else expression
    )


def _numbered_location(printer: Printer, number: int, is_callable: bool) -> Expression:
    for variable, location in glsl_of(printer).locations.items():
        if location == number and is_callable == (variable.type.storage in CALLABLE_DATA):
            return Expression(str(number))
    raise printer.syntax.refusal(printer.span, f"way to name location {number}, where no variable is")


def _literal_argument(printer: Printer, operand: Value, letter: str) -> Expression:
    locations = glsl_of(printer).locations
    if operand.opcode != op.Constant and operand not in locations:
        raise printer.syntax.refusal(printer.span, "form of this instruction that takes a computed operand")
    return Expression(str(locations[operand]) if letter == "p" else "true" if operand.bits else "false")


def _tabled(printer: Printer, value: Value) -> Expression:
    return call_row(printer, value, CALLS[value.opcode], value.operands)


def _extended(printer: Printer, value: Value) -> Expression:
    name, number = value.operands[0].name, value.operands[1].bits
    row = EXTENDED_CALLS.get((name, number))
    if name.startswith("NonSemantic.") and (row is None or not glsl_of(printer).dialect.vulkan):
        return NOTHING
    if row is None:
        raise printer.syntax.unknown(value.span, f"instruction {number} of {name}")
    if row[0].startswith("swizzleInvocations"):
        pattern, end = value.operands[3], 32 if "Masked" in row[0] else 4
        if not is_constant(pattern) or any(each.bits >= end for each in pattern.operands):
            raise printer.syntax.refusal(value.span, f"swizzle of invocations but by constants below {end}")
    return call_row(printer, value, row, value.operands[2:])


def _keyword(printer: Printer, value: Value) -> Expression:
    glsl_of(printer).need("demote" if value.opcode == op.DemoteToHelperInvocation else "", value.span)
    is_of_rays = value.opcode in (op.IgnoreIntersectionNV, op.TerminateRayNV)
    if is_of_rays and glsl_of(printer).entry.model != ExecutionModel.AnyHitKHR:
        raise printer.syntax.refusal(value.span, f"`{KEYWORDS[value.opcode]}` outside an any-hit shader")
    return Expression(KEYWORDS[value.opcode])


def _subgroup(printer: Printer, value: Value) -> Expression:
    """Those whose function depends on an operand."""
    last = value.operands[-1]
    if value.opcode == op.GroupNonUniformRotateKHR:
        row = "subgroupClusteredRotate" if len(value.operands) > 3 else "subgroupRotate", "-.uu", ".", "rotate"
    elif value.opcode == op.GroupNonUniformQuadSwap:
        if last.opcode != op.Constant or last.bits >= len(_QUAD_SWAPS):
            raise printer.syntax.refusal(value.span, "swap within a quad in this direction")
        row = f"subgroupQuadSwap{_QUAD_SWAPS[last.bits]}", "-.-", ".", "quad"
    elif last.opcode != op.Constant:
        # GLSL's broadcasts take only a constant lane.
        return _computed_broadcast(printer, value)
    else:
        row = CALLS[value.opcode]
    return call_row(printer, value, row, value.operands)


def _computed_broadcast(printer: Printer, value: Value) -> Expression:
    if value.opcode == op.GroupNonUniformQuadBroadcast and glsl_of(printer).dialect.vulkan:
        return _tabled(printer, value)
    if value.opcode == op.GroupNonUniformQuadBroadcast:
        raise printer.syntax.refusal(value.span, "broadcast within a quad from a computed lane")
    return call_row(printer, value, CALLS[op.GroupNonUniformShuffle], value.operands)


def _integer_dot(printer: Printer, value: Value) -> Expression:
    signs = INTEGER_DOTS[value.opcode]
    is_packed, saturates = value.operands[0].type.form == forms.INT, value.opcode >= op.SDotAccSat
    if value.type.width != max(value.operands[0].type.width, 32):
        raise printer.syntax.refusal(value.span, "saturating dot product of this width")
    name = f"dot{'Packed4x8' if is_packed else ''}{'AccSat' if saturates else ''}EXT"
    letters = f"{signs if saturates else signs[:2]}-"
    return call_row(printer, value, (name, letters, signs[2], "integer_dot"), value.operands)


def _clock(printer: Printer, value: Value) -> Expression:
    is_device = value.operands[0].bits == Scope.Device
    name = f"clock{'Realtime' if is_device else ''}{'2x32' if value.type.count == 2 else ''}"
    row = name + ("EXT" if is_device else "ARB"), "-", "n", "device_clock" if is_device else "subgroup_clock"
    return call_row(printer, value, row, value.operands)


def _vertex_positions(printer: Printer, value: Value) -> Expression:
    positions = printer.temporary(value.type, None, value.name)
    glsl_of(printer).need("ray_positions", value.span)
    arguments = [printer.of(value.operands[0]), _literal_argument(printer, value.operands[1], "b"), positions]
    printer.line(f"{call('rayQueryGetIntersectionTriangleVertexPositionsEXT', arguments).text};")
    return positions


def _cooperative_memory(printer: Printer, value: Value) -> Expression:
    is_load, pointer = value.opcode == op.CooperativeMatrixLoadKHR, value.operands[0]
    rest = value.operands[1 if is_load else 2 :]
    element = printer.of(pointer).text
    if pointer.opcode not in (op.AccessChain, op.InBoundsAccessChain) or not element.endswith("]") or len(rest) < 2:
        raise printer.syntax.refusal(value.span, "cooperative matrix in memory that is not an array")
    index = pointer.operands[-1]
    brackets = element[element.rindex("[") :] if index.opcode == op.Constant else f"[{printer.of(index).text}]"
    matrix = printer.temporary(value.type, None, value.name) if is_load else printer.of(value.operands[1])
    arguments = [matrix, Expression(element.removesuffix(brackets)), operand_as(printer, index, U32)]
    arguments += [operand_as(printer, rest[1], U32), operand_as(printer, rest[0], I32)]
    if not is_load:
        return call("coopMatStore", arguments)
    printer.line(f"{call('coopMatLoad', arguments).text};")
    return matrix


def _cooperative_product(printer: Printer, value: Value) -> Expression:
    """GLSL takes each matrix's signedness from its type, and the operands' last bit asks for saturation."""
    flags = value.operands[3].bits if len(value.operands) > 3 else 0
    types = [each.type for each in value.operands[:3]] + [value.type]
    if any(type.signed != bool(flags >> index & 1) for index, type in enumerate(types)) or types[2] is not types[3]:
        raise printer.syntax.refusal(value.span, "product of cooperative matrices of these types")
    return call("coopMatMulAdd", printer.all_of(value.operands[:3]) + [Expression("16")] * (flags >> 4 & 1))


def _cooperative_length(printer: Printer, value: Value) -> Expression:
    matrix = glsl_of(printer).zero(value.operands[0].type, value.span)
    return converted(printer, member(matrix, "length()"), I32, value.type)


_BUILT: Final[list[tuple[Callable[[Printer, Value], Expression], list[int]]]] = [
    (_load, [op.Load]),
    (_store, [op.Store]),
    (_access, [op.AccessChain, op.InBoundsAccessChain]),
    (_array_length, [op.ArrayLength]),
    (_construct, [op.CompositeConstruct]),
    (
        _comparison,
        [
            opcode
            for opcode, each in COMMON.items()
            if each.precedence in (COMPARISON, UNARY) and each.text in COMPARISONS
        ],
    ),
    (_logical, [op.LogicalAnd, op.LogicalOr]),
    (_select, [op.Select]),
    (_bitcast, [op.Bitcast, op.ConvertPtrToU, op.ConvertUToPtr]),
    (_split_result, list(_SPLIT_RESULTS)),
    (_tabled, list(CALLS)),
    (_interpolate, [_G + GLSL.InterpolateAtCentroid, _G + GLSL.InterpolateAtSample, _G + GLSL.InterpolateAtOffset]),
    (_shift, [op.ShiftLeftLogical, op.ShiftRightLogical, op.ShiftRightArithmetic]),
    (_extended, [op.ExtInst, op.ExtInstWithForwardRefsKHR]),
    (_keyword, list(KEYWORDS)),
    (_subgroup, [op.GroupNonUniformRotateKHR, op.GroupNonUniformQuadSwap, op.GroupNonUniformBroadcast]),
    (_subgroup, [op.GroupNonUniformQuadBroadcast]),
    (_integer_dot, list(INTEGER_DOTS)),
    (_clock, [op.ReadClockKHR]),
    (_vertex_positions, [op.RayQueryGetIntersectionTriangleVertexPositionsKHR]),
    (_cooperative_memory, [op.CooperativeMatrixLoadKHR, op.CooperativeMatrixStoreKHR]),
    (_cooperative_product, [op.CooperativeMatrixMulAddKHR]),
    (_cooperative_length, [op.CooperativeMatrixLengthKHR]),
    (images.image_call, IMAGE_CALLS),
    (images.combine, [op.SampledImage]),
    (images.separate, [op.Image]),
    (images.query, [op.ImageQuerySize, op.ImageQuerySizeLod, op.ImageQueryLod, op.ImageQueryLevels]),
    (images.query, [op.ImageQuerySamples]),
    (images.texel, [op.ImageTexelPointer]),
    (synchronization.atomic, list(ATOMICS)),
    (synchronization.barrier, [op.ControlBarrier, op.MemoryBarrier]),
]
SPELLINGS: Final[dict[int, Spelling]] = {
    **COMMON,
    **named(PLAIN),
    op.SMod: COMMON[op.UMod],
    **{opcode: built(build) for build, opcodes in _BUILT for opcode in opcodes},
}

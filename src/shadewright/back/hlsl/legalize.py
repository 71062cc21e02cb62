"""Rewrites what HLSL, or one of its compilers, cannot take as it is."""

from __future__ import annotations

from typing import Final

from shadewright.back.hlsl import arithmetic
from shadewright.back.hlsl.atomics import ATOMICS, SIGNED_IN_LOOPS
from shadewright.back.hlsl.buffers import ADDRESS, NON_UNIFORM
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Decoration, Dim, MemorySemantics, Scope, StorageClass
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import NO_VALUES, Function, Region, Value
from shadewright.ir.program import Program
from shadewright.ir.rewrite import instructions, reachable_functions, used_variables
from shadewright.ir.types import BOOL, F32, F64, I32, U32, VOID
from shadewright.passes.expand import Expander, Expansion
from shadewright.passes.polyfills import INLINE_REMAINDERS
from shadewright.passes.polyfills_shapes import select_composites
from shadewright.passes.signedness import MATCH_SIGNEDNESS, WRAP_SIGNED, computed_as, mark_counter
from shadewright.passes.stage_io import load_built_in
from shadewright.passes.switch_jumps import merge_falling_cases, route_breaks_and_continues
from shadewright.spirv import forms

_CHAINS: Final = (op.AccessChain, op.InBoundsAccessChain)


def is_passable(pointer: Value) -> bool:
    """An `inout` parameter is a copy, which only a function's own variables can afford."""
    if pointer.type.storage == StorageClass.UniformConstant:
        return not pointer.type.element.form & forms.ARRAY
    return pointer.type.storage == StorageClass.Function


def end_with_returns(program: Program) -> None:
    """`discard` only demotes, so a jump must follow it; and FXC wants a `return` even where nothing can arrive."""
    for function in program.functions:
        _end_region(program, function, function.body, False, False)


def _end_region(program: Program, function: Function, region: Region, can_go_on: bool, is_in_loop: bool) -> None:
    for value in region.code:
        for inner in value.regions:
            repeats = is_in_loop or value.opcode == ops.LOOP
            _end_region(program, function, inner, value.opcode == ops.IF and not repeats, repeats)
    last = region.code[-1]
    kills = last.opcode in (op.Kill, op.TerminateInvocation)
    if kills:
        region.code.insert(-1, Value(op.DemoteToHelperInvocation, VOID, NO_VALUES, last.span))
    if kills and can_go_on:
        # The neighbours' derivatives then stay right, as shaders tend to assume.
        last.opcode = ops.EXIT
    elif kills or (last.opcode == op.Unreachable and region is function.body):
        last.opcode = op.Return if function.result is VOID else op.ReturnValue
        last.operands = NO_VALUES if function.result is VOID else [program.zero(function.result)]


def initialize_workgroup_memory(program: Program) -> None:
    """`groupshared` takes no initializer, so the first invocation stores it while the others wait."""
    variables = [each for each in program.variables if each.type.storage == StorageClass.Workgroup and each.operands]
    for entry in program.entry_points if variables else []:
        used, builder = used_variables(reachable_functions([entry.function])), Builder(program, entry.function)
        own = [each for each in variables if each in used]
        if own:
            start = builder.code = []
            index = load_built_in(builder, BuiltIn.LocalInvocationIndex, U32, "invocation")
            builder.open_if(builder.compare(op.IEqual, index, program.u32(0)))
            for variable in own:
                builder.store(variable, variable.operands[0])
            builder.close()
            scope, memory = program.u32(Scope.Workgroup), program.u32(MemorySemantics.WorkgroupMemory)
            builder.emit(op.ControlBarrier, VOID, [scope, scope, memory])
            entry.function.body.code[:0] = start


def mark_non_uniform(program: Program) -> None:
    """SPIR-V decorates the index, or anything derived from it; HLSL wraps the index."""
    if not any(_is_resource_array(variable) for variable in program.variables):
        return
    for function in program.functions:
        chains: set[Value] = set()
        for value in instructions(function.body):
            if _is_non_uniform(value) or (
                value.opcode in _CHAINS and any(_is_non_uniform(each) for each in value.operands)
            ):
                _trace(value, chains)
        if chains:
            _wrap_indexes(function.body, chains)


def _is_resource_array(pointer: Value) -> bool:
    is_bound = pointer.type.storage in (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)
    return is_bound and pointer.is_global and pointer.type.element.form & forms.ARRAY != 0


def _is_non_uniform(value: Value) -> bool:
    return bool(value.decorations) and value.decoration(Decoration.NonUniform) is not None


def _trace(value: Value, chains: set[Value]) -> None:
    pending = [value]
    while pending:
        value = pending.pop()
        if value.opcode in _CHAINS and len(value.operands) > 1 and _is_resource_array(value.operands[0]):
            chains.add(value)
        elif value.opcode == op.SampledImage:
            pending += value.operands
        elif value.opcode in _CHAINS or value.opcode in (op.Load, op.CopyObject, op.Image, op.ImageTexelPointer):
            pending.append(value.operands[0])


def _wrap_indexes(region: Region, chains: set[Value]) -> None:
    code, region.code = region.code, []
    for value in code:
        for inner in value.regions:
            _wrap_indexes(inner, chains)
        if value in chains and not value.operands[1].is_global:
            value.operands[1] = Value(NON_UNIFORM, value.operands[1].type, [value.operands[1]], value.span)
            region.code.append(value.operands[1])
        region.code.append(value)


def _switch(builder: Builder, switch: Value) -> Value | None:
    """FXC takes no fallthrough and no `continue`, and drops a switch that has only a default."""
    merge_falling_cases(builder, switch)
    routed = route_breaks_and_continues(builder, switch)
    if len(switch.regions) == 1:
        body, continuing = switch.regions[0], Region()
        _leave_as_loop(body)
        continuing.code = [Value(ops.REPEAT, VOID, NO_VALUES, switch.span)]
        switch.opcode, switch.operands, switch.regions = ops.LOOP, NO_VALUES, [body, continuing]
    return routed


def _leave_as_loop(region: Region) -> None:
    for value in region.code:
        if value.opcode == ops.LEAVE:
            value.opcode = ops.BREAK
        for inner in value.regions if value.opcode == ops.IF else []:
            _leave_as_loop(inner)


def _read_attachment(builder: Builder, read: Value) -> Value | None:
    """An input attachment is a texture, read at the fragment's own position."""
    if read.operands[0].type.dim == Dim.SubpassData:
        position = load_built_in(builder, BuiltIn.FragCoord, builder.types.vector(F32, 4), "position")
        read.operands[1] = builder.emit(
            op.ConvertFToS, builder.types.vector(I32, 2), [builder.swizzle(position, [0, 1])]
        )
    return None


def _drop_non_semantic(builder: Builder, value: Value) -> Value | None:
    return builder.program.zero(BOOL) if value.operands[0].name.startswith("NonSemantic.") else None


def _reassembled(_builder: Builder, value: Value) -> Value | None:
    """DXC copies an array element by element to change its stride, which an HLSL type does not have."""
    type, first = value.type, value.operands[0] if value.operands else value
    if type.form != forms.SIZED_ARRAY or first.opcode != op.CompositeExtract:
        return None
    whole = first.operands[0]
    for index, part in enumerate(value.operands):
        if part.opcode != op.CompositeExtract or len(part.operands) != 2:
            return None
        if part.operands[0] is not whole or part.operands[1].bits != index:
            return None
    return whole if whole.type.form == forms.SIZED_ARRAY and whole.type.count == type.count else None


def _dot(builder: Builder, value: Value) -> Value | None:
    return arithmetic.summed_products(builder, value) if value.type is F64 else None


def _moved_pointer(builder: Builder, value: Value) -> Value | None:
    raise builder.program.refusal(value.span, "target-lacks", "HLSL has no pointer arithmetic")


def _select(builder: Builder, value: Value) -> Value | None:
    condition = value.operands[0]
    if value.type.form & forms.POINTER:
        raise builder.program.refusal(value.span, "target-lacks", "HLSL has no pointers that can be chosen")
    if condition.opcode in (op.CompositeConstruct, op.ConstantComposite):
        if condition.operands.count(condition.operands[0]) == condition.type.count:
            value.operands[0] = condition = condition.operands[0]
    return select_composites(builder, value) if condition.type is BOOL else _per_component(builder, value)


def _per_component(builder: Builder, value: Value) -> Value | None:
    return None if value.type is BOOL else arithmetic.PER_COMPONENT[value.opcode](builder, value)


def _bitcast(builder: Builder, value: Value) -> Value | None:
    source, result = value.operands[0].type, value.type
    if not (source.form & forms.NUMBERS and result.form & forms.NUMBERS) or min(source.width, result.width) < 16:
        raise builder.program.refusal(value.span, "target-lacks", "HLSL has no bitcast between these types")
    is_plain = source.width == result.width and (source.width < 64 or not (source.form | result.form) & forms.FLOATS)
    return None if is_plain else arithmetic.reinterpret(builder, value)


def _load(builder: Builder, load: Value) -> Value | None:
    """A constant buffer is not a value."""
    pointer = load.operands[0]
    if pointer.type.storage not in (StorageClass.Uniform, StorageClass.PushConstant):
        return None
    if not pointer.is_global and load.type.decoration(Decoration.Block) is None:
        return None
    if not load.type.members:
        raise builder.program.refusal(load.span, "target-lacks", "HLSL has no array of constant buffers as a value")
    members = [builder.access(pointer, [builder.program.u32(index)]) for index in range(len(load.type.members))]
    return builder.construct(load.type, [builder.load(each) for each in members])


def _whole(_builder: Builder, value: Value) -> Value | None:
    return value.operands[0] if len(value.operands) == 1 else None


def _store_by_cases(builder: Builder, store: Value) -> Value | None:
    """FXC cannot assign to a component or a matrix's line that is picked at run time."""
    pointer = store.operands[0]
    if pointer.opcode not in _CHAINS:
        return None
    indexes: list[Value] = []
    while pointer.opcode in _CHAINS:
        pointer, indexes = pointer.operands[0], pointer.operands[1:] + indexes
    return _store_at(builder, pointer, indexes, store.operands[1], False)


def _store_at(builder: Builder, root: Value, indexes: list[Value], value: Value, must: bool) -> Value | None:
    type = root.type.element
    for position, index in enumerate(indexes):
        if index.opcode != op.Constant and type.form & (forms.VECTOR | forms.MATRIX):
            for case in range(type.count):
                known = builder.program.scalar(index.type, case)
                builder.open_if(builder.compare(op.IEqual, index, known))
                _store_at(builder, root, [*indexes[:position], known, *indexes[position + 1 :]], value, True)
                builder.close()
            return value
        type = type.part(index.bits)
    return builder.store(builder.access(root, indexes), value) if must else None


def _wave(builder: Builder, value: Value) -> Value | None:
    signed = value.opcode in (op.GroupNonUniformSMin, op.GroupNonUniformSMax)
    return computed_as(builder, value, signed)


# Before inputs are gathered and buffers are lowered.
_EARLY: Final[dict[int, Expansion]] = {
    **arithmetic.EXPANSIONS,
    ops.SWITCH: _switch,
    ops.LOOP: mark_counter,
    op.Dot: _dot,
    op.CompositeConstruct: _reassembled,
    op.ImageRead: _read_attachment,
    op.ExtInst: _drop_non_semantic,
    ADDRESS: _moved_pointer,
    **dict.fromkeys([*_CHAINS, op.CopyObject], _whole),
}
_WAVES: Final = [
    op.GroupNonUniformSMin, op.GroupNonUniformSMax, op.GroupNonUniformUMin, op.GroupNonUniformUMax,
    op.GroupNonUniformBitwiseAnd, op.GroupNonUniformBitwiseOr, op.GroupNonUniformBitwiseXor,
]  # fmt: skip
# After them. DXC assumes that signed arithmetic does not overflow.
_LATE: Final[dict[int, Expansion]] = {
    **MATCH_SIGNEDNESS,
    **WRAP_SIGNED,
    **ATOMICS,
    **dict.fromkeys(_WAVES, _wave),
    op.Select: _select,
    op.LogicalAnd: _per_component,
    op.LogicalOr: _per_component,
    op.Bitcast: _bitcast,
    op.Load: _load,
}
EARLY: Final[Expander] = Expander(_EARLY)
LATE: Final[Expander] = Expander(_LATE)
# For specialization constants, where the compiler does the arithmetic.
IN_CONSTANTS: Final[list[Expander]] = [
    Expander({**_EARLY, **INLINE_REMAINDERS}),
    Expander({**_LATE, **MATCH_SIGNEDNESS}),
]
LATE_FOR_FXC: Final[Expander] = Expander({**_LATE, op.Store: _store_by_cases})
# Not for fragment shaders, where a helper invocation's exchange might never succeed.
LATE_FOR_GLSLANG: Final[Expander] = Expander({**_LATE, op.Store: _store_by_cases, **SIGNED_IN_LOOPS})

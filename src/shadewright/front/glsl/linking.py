"""What can be checked and settled only once the whole shader has been read."""

from __future__ import annotations

from typing import Final

from shadewright.base.target import SPIRV_1_3
from shadewright.front.glsl import library, modes, stage_arrays
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.decorations import decorate_all
from shadewright.front.glsl.locations import check_bindings, check_locations
from shadewright.front.glsl.operands import UNSEEN, Overload
from shadewright.front.glsl.packing import fill_block
from shadewright.front.glsl.preprocessor.result import Preprocessed
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import VARIABLY_INDEXED, Unit
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, ExecutionMode, MemoryAccess, MemoryModel, Scope, StorageClass
from shadewright.ir.nodes import Function, Value

_FINISHED: Final = -2
_SHARED_STORAGE: Final = (
    StorageClass.Uniform,
    StorageClass.Workgroup,
    StorageClass.StorageBuffer,
    StorageClass.PhysicalStorageBuffer,
)
_SCOPES: Final = {
    q.VOLATILE | q.COHERENT | q.QUEUE_FAMILY_COHERENT: Scope.QueueFamily, q.DEVICE_COHERENT: Scope.Device,
    q.WORKGROUP_COHERENT: Scope.Workgroup, q.SUBGROUP_COHERENT: Scope.Subgroup,
    q.SHADER_CALL_COHERENT: Scope.ShaderCallKHR,
}  # fmt: skip


def link(unit: Unit, source: Preprocessed, automatic_bindings: bool, automatic_locations: bool) -> None:
    modes.check_stage(unit, source.version_span)
    _size_arrays(unit)
    check_bindings(unit, automatic_bindings)
    check_locations(unit, automatic_locations)
    if not unit.errors:
        _link_functions(unit, source.tokens.span(source.tokens.size - 1))
    if not unit.errors:
        _read_pragmas(unit, source)
        modes.describe_stage(unit)
        library.finish(unit)
    if unit.errors:
        return
    decorate_all(unit)
    _qualify_accesses(unit)
    if unit.precise:
        from shadewright.front.glsl.precise import forbid_contraction

        forbid_contraction(unit)
    if unit.in_heaps:
        from shadewright.front.glsl import heaps

        heaps.lower(unit)
    if unit.debug is not None:
        unit.debug.finish()
    if unit.has_loose_calls:
        from shadewright.front.glsl.handles import match_parameters

        match_parameters(unit.program)


def _size_arrays(unit: Unit) -> None:
    """Those that still have no size get one that holds their constant indexes."""
    largest = unit.largest_indexes
    for symbol in unit.variables + unit.unsized_locals:
        if symbol.type.kind == t.ARRAY and not symbol.type.count:
            index = largest.get(symbol, 0)
            if index < VARIABLY_INDEXED or symbol.is_sample_mask():
                stage_arrays.resize(unit, symbol, index % VARIABLY_INDEXED + 1, symbol.span)
    for block in unit.blocks:
        for field in block.fields:
            if field.type.contains & t.HAS_UNSIZED and not field.is_runtime_array:
                field.type = _with_size(unit, field.type, largest.get(field, 0) % VARIABLY_INDEXED + 1)
                fill_block(unit, block)
    for chain in unit.unsized_pointers:
        chain.type = unit.program.types.reached(chain.operands[0].type, chain.operands[1:])


def _with_size(unit: Unit, type: Type, count: int) -> Type:
    if type.kind != t.ARRAY:
        return type
    return unit.types.array(_with_size(unit, type.element, count), type.count or count, type.length)


def _link_functions(unit: Unit, end: int) -> None:
    mains = [each for each in unit.overloads if each.name == "main" and each.is_defined]
    if not mains:
        unit.report(end, "no-entry-point", "the shader has no function `main`", "define `void main() { ... }`")
        return
    main, function, startup = mains[0], mains[0].function, unit.startup.function
    for callee, span in unit.startup_callees.items():
        main.add_callee(callee, span)
    if startup.body.code or startup.variables:
        function.body.code[:0] = startup.body.code
        function.variables += startup.variables
    unit.program.functions = _callees_first(unit, main, True)
    for overload in unit.overloads:
        if overload.callees and overload.visit == UNSEEN:
            _callees_first(unit, overload, False)
    unit.entry.function = function
    unit.program.entry_points.append(unit.entry)


def _callees_first(unit: Unit, root: Overload, is_needed: bool) -> list[Function]:
    """An overload's `visit` is how many of its callees have been looked at."""
    order: list[Function] = []
    path, root.visit = [root], 0
    while path:
        caller = path[-1]
        if caller.visit == len(caller.callees):
            order.append(path.pop().function)
            caller.visit = _FINISHED
            continue
        callee, span = caller.callees[caller.visit], caller.call_spans[caller.visit]
        caller.visit += 1
        if callee.visit == UNSEEN:
            if is_needed and not callee.is_defined:
                unit.report(span, "glsl-call", f"`{callee}` is declared, but never defined")
            callee.visit = 0
            path.append(callee)
        elif callee.visit != _FINISHED:
            cycle = " -> ".join([each.name for each in [*path[path.index(callee) :][:8], callee]])
            unit.report(span, "glsl-call", f"GLSL has no recursion, but `{callee.name}` calls itself: {cycle}")
    return order


def _read_pragmas(unit: Unit, source: Preprocessed) -> None:
    for pragma in source.pragmas:
        text = "".join(pragma.words)
        if text == "use_vulkan_memory_model":
            unit.vulkan_memory_model = True
        elif text == "use_storage_buffer" and unit.spirv < SPIRV_1_3:
            unit.program.require(-1, "SPV_KHR_storage_buffer_storage_class")
        elif text == "shader_64bit_indexing":
            unit.mode(ExecutionMode.Shader64BitIndexingEXT)
        elif text == "use_variable_pointers":
            unit.program.require(Capability.VariablePointers)
        elif text == "STDGLinvariant(all)":
            for symbol in unit.variables:
                if symbol.qualifier.storage == q.OUT:
                    for qualifier in [each.qualifier for each in symbol.type.innermost().fields] or [symbol.qualifier]:
                        qualifier.flags |= q.INVARIANT if qualifier.storage else 0


def _qualify_accesses(unit: Unit) -> None:
    """The Vulkan memory model says on each access what the older one says on the variable."""
    if unit.vulkan_memory_model:
        unit.program.memory_model = MemoryModel.Vulkan
    for access, flags in unit.qualified_accesses:
        if unit.vulkan_memory_model or flags & q.NONTEMPORAL:
            _qualify(unit, access, flags if unit.vulkan_memory_model else q.NONTEMPORAL)


def _qualify(unit: Unit, access: Value, flags: int) -> None:
    first = 1 if access.opcode == op.Load else 2
    mask = access.operands[first].bits if len(access.operands) > first else 0
    rest = access.operands[first + 1 :]
    mask |= MemoryAccess.Nontemporal if flags & q.NONTEMPORAL else 0
    if access.operands[0].type.storage in _SHARED_STORAGE:
        scopes = [scope for bits, scope in _SCOPES.items() if flags & bits]
        mask |= MemoryAccess.Volatile if flags & q.VOLATILE else 0
        mask |= MemoryAccess.NonPrivatePointer if scopes or flags & q.NONPRIVATE else 0
        if scopes:
            mask |= MemoryAccess.MakePointerVisible if first == 1 else MemoryAccess.MakePointerAvailable
            rest.append(unit.program.u32(scopes[0]))
    if mask:
        access.operands = [*access.operands[:first], unit.program.literal(mask), *rest]

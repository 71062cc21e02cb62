"""Gives each resource a group, a binding and an address space.

What has no binding of its own gets one that follows from the source's numbers, so that stages that are translated apart
agree. If that one is taken, it gets the next that is free.
"""

from __future__ import annotations

from typing import Final, final

from shadewright.back.text.options import TextOptions
from shadewright.back.wgsl.intrinsics import lacks
from shadewright.back.wgsl.layouts import suits_a_uniform_buffer
from shadewright.back.wgsl.memories import BOUND, is_declared_read
from shadewright.base.diagnostics import WARNING, Diagnostic
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, ExecutionModel, StorageClass
from shadewright.ir.nodes import Value
from shadewright.ir.program import Program
from shadewright.ir.rewrite import instructions, reachable_functions, root_of, used_variables
from shadewright.passes.samplers import handle_in
from shadewright.spirv import forms

# WebGPU's bindings end at 999.
_SAMPLER_STEP: Final = 500
_ELEMENT_STEP: Final = 16
# For push constants and draw parameters: the set and binding that stand for them in `bindings`, and where they go.
_PUSHED: Final = (-1, -1)
_DRAWN: Final = (-1, -2)
_DEFAULTS: Final[dict[tuple[int, int], tuple[int, ...]]] = {_PUSHED: (0, 999), _DRAWN: (0, 998)}


@final
class Binding:
    """`source` is the set and binding of `origin`, which is the variable itself or its array. `space` may be empty."""

    def __init__(self, variable: Value, origin: Value, element: int) -> None:
        self.variable = variable
        self.origin = origin
        self.element = element
        self.source = _source(variable)
        self.group = 0
        self.slot = 0
        self.space = ""

    def to_dict(self, name: str, type: str) -> dict[str, object]:
        is_bound = self.source not in _DEFAULTS
        return {
            "name": self.origin.name or handle_in(self.origin.type).name,
            "set": self.source[0] if is_bound else None,
            "binding": self.source[1] if is_bound else None,
            "element": self.element if self.origin is not self.variable else None,
            "group": self.group,
            "slot": self.slot,
            "variable": name,
            "type": self.space or type,
        }


def _source(variable: Value) -> tuple[int, int]:
    group, binding = variable.decoration(Decoration.DescriptorSet), variable.decoration(Decoration.Binding)
    if binding is None:
        return _PUSHED if variable.type.storage == StorageClass.PushConstant else _DRAWN
    return 0 if group is None else group.value, binding.value


def bind(
    program: Program, options: TextOptions, elements: dict[Value, tuple[Value, int]], warnings: list[Diagnostic]
) -> dict[Value, Binding]:
    """For the variables that are used. `elements` is what `split_resource_arrays` gave."""
    is_alone = len(program.entry_points) == 1
    used = [
        set(used_variables(program.functions if is_alone else reachable_functions([entry.function])))
        for entry in program.entry_points
    ]
    found = [
        each
        for each in program.variables
        if each.type.storage in BOUND or each.type.storage == StorageClass.PushConstant
    ]
    textures = {_source(each) for each in found if handle_in(each.type).form == forms.IMAGE}
    bindings: list[Binding] = []
    for variable in [each for each in found if any(each in some for some in used)]:
        origin, element = elements.get(variable, (variable, 0))
        binding = Binding(variable, origin, element)
        binding.space = _space(program, variable, used, warnings)
        wanted = options.bindings.get(binding.source) or _DEFAULTS.get(binding.source, binding.source)
        binding.group = wanted[0] if len(wanted) > 1 else max(binding.source[0], 0)
        binding.slot = wanted[-1] + element * _ELEMENT_STEP
        if variable.type.element.form == forms.SAMPLER and binding.source in textures:
            binding.slot += _SAMPLER_STEP
        bindings.append(binding)
    _separate(program, bindings, used)
    return {each.variable: each for each in bindings}


def _separate(program: Program, bindings: list[Binding], used: list[set[Value]]) -> None:
    """Entry points may share a binding between them, but one cannot use it twice."""
    wanted = {(each.group, each.slot) for each in bindings}
    if len(wanted) == len(bindings):
        return
    holders: dict[tuple[int, int], list[Binding]] = {}
    for binding in sorted(bindings, key=_is_invented):
        others = holders.setdefault((binding.group, binding.slot), [])
        rivals = [each for each in others if any({each.variable, binding.variable} <= some for some in used)]
        for rival in rivals:
            is_alias = rival.source == binding.source and rival.element == binding.element
            if is_alias and rival.space and binding.space and "read_write" in rival.space + binding.space:
                help = "declare the buffer once, and convert its contents with bit casts"
                raise lacks(program, binding.variable.span, "way to declare a writable buffer twice", help)
        while rivals and (binding.group, binding.slot) in wanted:
            binding.slot += 1
        wanted.add((binding.group, binding.slot))
        holders.setdefault((binding.group, binding.slot), []).append(binding)


def _is_invented(binding: Binding) -> bool:
    return binding.slot != binding.source[1]


def _space(program: Program, variable: Value, used: list[set[Value]], warnings: list[Diagnostic]) -> str:
    storage, type = variable.type.storage, variable.type.element
    if storage == StorageClass.UniformConstant:
        return ""
    if storage != StorageClass.StorageBuffer:
        if suits_a_uniform_buffer(type):
            return "uniform"
        message = f"`{variable.name or type.name}` became a read-only storage buffer, to keep its layout"
        help = "WGSL's uniform buffers need arrays and structs aligned to 16 bytes, as in std140"
        warnings.append(program.sources.diagnostic(variable.span, "wgsl-storage-fallback", message, help, WARNING))
        return "storage, read"
    in_vertices = [entry.model == ExecutionModel.Vertex for entry in program.entry_points]
    in_vertex = any(is_vertex and variable in some for is_vertex, some in zip(in_vertices, used, strict=True))
    if not (in_vertex or is_declared_read(variable)):
        return "storage, read_write"
    change = _first_change(program, variable)
    if change is not None and in_vertex:
        raise lacks(program, change.span, "writes or atomics on a buffer that a vertex shader uses")
    return "storage, read" if change is None else "storage, read_write"


def _first_change(program: Program, variable: Value) -> Value | None:
    for function in program.functions:
        for value in instructions(function.body):
            if value.opcode not in (op.Load, op.ArrayLength) and not value.type.form & forms.POINTER:
                if any(root_of(each) is variable for each in value.operands):
                    return value
    return None

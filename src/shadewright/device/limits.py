"""The limits that an entry point's interface must fit: workgroups, descriptors, locations and outputs."""

from __future__ import annotations

from typing import Final, final

from shadewright.base.diagnostics import Location
from shadewright.base.numerics import round_up
from shadewright.device.builtins import builtin_components
from shadewright.device.descriptors import require_descriptors
from shadewright.device.needs import Needs, limit
from shadewright.grammar.enums import Capability
from shadewright.interface import records
from shadewright.interface.records import EntryPoint, Resource, Varying
from shadewright.spirv import stages

# The limits on each axis and on all invocations, and the rule for x, which those for y, z and the product follow.
_WORKGROUPS: Final = {
    "compute": ("maxComputeWorkGroupSize", "maxComputeWorkGroupInvocations", 6429),
    "task": ("maxTaskWorkGroupSize", "maxTaskWorkGroupInvocations", 7291),
    "mesh": ("maxMeshWorkGroupSize", "maxMeshWorkGroupInvocations", 7295),
    "task.NV": ("maxTaskWorkGroupSize.NV", "maxTaskWorkGroupInvocations.NV", 0),
    "mesh.NV": ("maxMeshWorkGroupSize.NV", "maxMeshWorkGroupInvocations.NV", 0),
}
# The limits on workgroup memory alone and with the task payload, each with its rule.
_MEMORY: Final = {
    "compute": ("maxComputeSharedMemorySize", 6530, "", 0),
    "task": ("maxTaskSharedMemorySize", 8759, "maxTaskPayloadAndSharedMemorySize", 8760),
    "mesh": ("maxMeshSharedMemorySize", 8754, "maxMeshPayloadAndSharedMemorySize", 8755),
    "task.NV": ("maxTaskTotalMemorySize", 0, "", 0),
    "mesh.NV": ("maxMeshTotalMemorySize", 0, "", 0),
}
# The limits on inputs and on outputs.
_LOCATIONS: Final = {
    "vertex": ("maxVertexInputAttributes", "maxVertexOutputComponents"),
    "tessellation_control": (
        "maxTessellationControlPerVertexInputComponents",
        "maxTessellationControlPerVertexOutputComponents",
    ),
    "tessellation_evaluation": (
        "maxTessellationEvaluationInputComponents",
        "maxTessellationEvaluationOutputComponents",
    ),
    "geometry": ("maxGeometryInputComponents", "maxGeometryOutputComponents"),
    "fragment": ("maxFragmentInputComponents", "maxFragmentOutputAttachments"),
    "mesh": ("", "maxMeshOutputComponents"),
    "mesh.NV": ("", "maxFragmentInputComponents"),
}
# By stage: an execution mode, its limit, what it counts, and the rule.
_PATCH: Final = [("OutputVertices", "maxTessellationPatchSize", "output {} vertices in a patch", 713)]
_MODE_LIMITS: Final = {
    "tessellation_control": _PATCH,
    "tessellation_evaluation": _PATCH,
    "geometry": [
        ("OutputVertices", "maxGeometryOutputVertices", "output {} vertices from a geometry shader", 714),
        ("Invocations", "maxGeometryShaderInvocations", "run a geometry shader {} times for a primitive", 715),
    ],
    "mesh": [
        ("OutputVertices", "maxMeshOutputVertices", "output {} vertices from a mesh shader", 7115),
        ("OutputPrimitivesEXT", "maxMeshOutputPrimitives", "output {} primitives from a mesh shader", 7116),
    ],
    "mesh.NV": [
        ("OutputVertices", "maxMeshOutputVertices.NV", "output {} vertices from a mesh shader", 7113),
        ("OutputPrimitivesEXT", "maxMeshOutputPrimitives.NV", "output {} primitives from a mesh shader", 7114),
    ],
}
_NVIDIA: Final = stages.TASK_NV | stages.MESH_NV
_PRIMITIVE_BUILTINS: Final = ("PrimitiveId", "Layer", "ViewportIndex", "CullPrimitiveEXT", "PrimitiveShadingRateKHR")
_ATTACHMENTS: Final = "maxPerStageDescriptorInputAttachments"
_PUSH_HELP: Final = "move some of them to a uniform buffer"
_SETS_HELP: Final = "number the sets from 0, without gaps"
_NUMBERING_HELP: Final = "number the input attachments from 0, without gaps"


def require_limits(needs: Needs, index: int, entry: EntryPoint, reserved: list[str]) -> None:
    """`entry` is the interface of the entry point `index`. `reserved` names the limits that take from its memory."""
    limits, is_nvidia = _Limits(needs, index, entry), needs.module.entry_points[index].stage & _NVIDIA
    stage = f"{entry.stage}.NV" if is_nvidia else entry.stage
    if stage in _WORKGROUPS:
        limits.workgroup(stage)
        limits.memory(stage, reserved)
    if entry.uses:
        limits.bindings()
    if stage in _LOCATIONS:
        limits.locations(entry.inputs, _LOCATIONS[stage][0], "inputs")
        limits.locations(entry.outputs, _LOCATIONS[stage][1], "outputs")
        limits.outputs(stage)
    for mode, name, what, rule in _MODE_LIMITS.get(stage, []):
        if mode in entry.modes:
            limits.count(mode, name, what, rule)


@final
class _Limits:
    def __init__(self, needs: Needs, index: int, entry: EntryPoint) -> None:
        self.needs = needs
        self.index = index
        self.entry = entry

    def add(self, name: str, value: int, what: str, place: int | Location, rule: int, help: str = "") -> None:
        """`what` has braces for the value."""
        if self.needs.is_open(name, value):
            self.needs.add_entry_limit(name, value, what.format(value), place, rule, self.index, help)

    def count(self, mode: str, name: str, what: str, rule: int) -> None:
        entry = self.entry
        count = _mode(entry, mode)
        self.add(name, count, what, entry.place, rule)
        if not count and not entry.stage.startswith("mesh"):
            owner = self.needs.module.entry_points[self.index].declaration
            self.needs.add(None, what.format(0), owner, rule, "make it at least 1")

    def workgroup(self, stage: str) -> None:
        size, place = self.entry.workgroup_size, self.entry.workgroup_size_place
        if size is not None and len(size) == 3:
            axes, product, rule = _WORKGROUPS[stage]
            what = f"run workgroups of {size[0]} x {size[1]} x {size[2]} invocations"
            for axis in range(3):
                self.add(f"{axes}[{axis}]", size[axis], what, place, rule and rule + axis)
            self.add(product, size[0] * size[1] * size[2], what, place, rule and rule + 3)

    def memory(self, stage: str, reserved: list[str]) -> None:
        entry = self.entry
        if not entry.memory:
            return
        sizes = [memory.type.size for memory in entry.memory]
        place = entry.memory[sizes.index(max(sizes))].place
        alone, alone_rule, both, both_rule = _MEMORY[stage]
        shared, payload = entry.workgroup_memory, _payload(entry)
        if shared:
            requirement = limit(alone, shared, f"give a workgroup {shared} bytes of shared memory", place, alone_rule)
            requirement.options[0][0].reserved = reserved
            self.needs.include(requirement, [self.index])
        if payload and stage == "task":
            self.add("maxTaskPayloadSize", payload, "pass a task payload of {} bytes", place, 8758)
        if payload and both:
            self.add(both, shared + payload, "give a workgroup {} bytes of payload and shared memory", place, both_rule)

    def bindings(self) -> None:
        """With descriptor heaps there is no pipeline layout, and so none of its limits."""
        resources = [use.resource for use in self.entry.uses]
        has_heaps = Capability.DescriptorHeapEXT in self.needs.module.capabilities
        last: Resource | None = None
        for resource in resources:
            if resource.kind == records.PUSH_CONSTANT:
                name, help = "maxPushDataSize" if has_heaps else "maxPushConstantsSize", _PUSH_HELP
                what, rule = "take {} bytes of push constants", 12455 if has_heaps else 298
                self.add(name, resource.type.size, what, resource.place, rule, help)
            elif resource.set is not None and (last is None or resource.set > (last.set or 0)):
                last = resource
            first = resource.input_attachment_index
            if first is not None:
                end = first + max(resource.count, 1)
                self.add(_ATTACHMENTS, end, f"read input attachment {end - 1}", resource.place, 0, _NUMBERING_HELP)
        if last is None or has_heaps:
            return
        sets = (last.set or 0) + 1
        if self.needs.is_open("maxBoundDescriptorSets", sets):
            self.add("maxBoundDescriptorSets", sets, f"bind set {sets - 1}", last.place, 286, _SETS_HELP)
        attachments = _attachments(self.entry) if self.entry.stage == "fragment" else 0
        require_descriptors(self.needs, self.index, resources, attachments)

    def locations(self, varyings: list[Varying], name: str, side: str) -> None:
        """Between stages, the built-ins take room too, in whatever locations the user's own leave free."""
        located = _located(varyings)
        if not name or not located:
            return
        last, end, taken = located[0], 0, 0
        for varying in located:
            start = varying.location or 0
            reach = start + varying.type.locations
            if reach > end:
                last, end, taken = varying, reach, taken + reach - max(start, end)
        amount, crowded = end, 0
        if name.endswith("Components"):
            amount, crowded = 4 * end, 4 * taken + builtin_components(self.needs, varyings)
        if self.needs.is_open(name, max(amount, crowded)):
            things = f"{self.entry.stage.replace('_', ' ')} {side}"
            what = f"use {things} up to location {end - 1}"
            if crowded > amount:
                what = f"use {crowded} components of {things}, built-in ones included"
            self.add(name, max(amount, crowded), what, last.place, 6272)

    def outputs(self, stage: str) -> None:
        entry = self.entry
        if stage == "fragment":
            written = len([use for use in entry.uses if use.access & (records.WRITE | records.ATOMIC)])
            if written:
                what = "write {} attachments, buffers and images from a fragment shader"
                self.add("maxFragmentCombinedOutputResources", written + _attachments(entry), what, entry.place, 6428)
        elif stage in ("mesh", "geometry", "tessellation_control"):
            outputs = [output for output in _located(entry.outputs) if output.used]
            builtins = builtin_components(self.needs, entry.outputs)
            if stage == "mesh":
                self._mesh_outputs(outputs, builtins)
            else:
                self._total_outputs(outputs, builtins)

    def _total_outputs(self, outputs: list[Varying], builtins: int) -> None:
        entry, vertices = self.entry, _mode(self.entry, "OutputVertices")
        patch = sum([output.type.components for output in outputs if output.patch])
        total = patch + vertices * (builtins + sum([each.type.components for each in outputs if not each.patch]))
        is_geometry = entry.stage == "geometry"
        name = "maxGeometryTotalOutputComponents" if is_geometry else "maxTessellationControlTotalOutputComponents"
        self.add(name, total, f"output {total} components over {vertices} vertices", entry.place, 0)
        if patch:
            name = "maxTessellationControlPerPatchOutputComponents"
            self.add(name, patch, "output {} components for each patch", entry.place, 0)

    def _mesh_outputs(self, outputs: list[Varying], builtins: int) -> None:
        entry = self.entry
        # Variables that share a location are counted once.
        per_vertex = {each.location: each.type.locations for each in outputs if not each.per_primitive}
        per_primitive = {each.location: each.type.locations for each in outputs if each.per_primitive}
        vertex = round_up(4 * builtins, 16) + 16 * sum(per_vertex.values())
        primitive = 16 * (_has_primitive_builtins(entry) + sum(per_primitive.values()))
        rounded = [
            (vertex, _mode(entry, "OutputVertices"), "meshOutputPerVertexGranularity"),
            (primitive, _mode(entry, "OutputPrimitivesEXT"), "meshOutputPerPrimitiveGranularity"),
        ]
        found = [limit("maxMeshOutputMemorySize", 0, "hold this mesh shader's outputs", entry.place, 8756)]
        if _payload(entry):
            what = "hold this mesh shader's payload and outputs"
            found.append(limit("maxMeshPayloadAndOutputMemorySize", _payload(entry), what, entry.place, 8757))
        for requirement in found:
            requirement.options[0][0].rounded = rounded
            self.needs.include(requirement, [self.index])


def _has_primitive_builtins(entry: EntryPoint) -> bool:
    parts = [part for outer in entry.outputs if outer.used for part in [outer, *outer.members]]
    return any(part.builtin in _PRIMITIVE_BUILTINS for part in parts)


def _mode(entry: EntryPoint, name: str) -> int:
    operands = entry.modes.get(name)
    first = operands[0] if operands else 0
    return first if isinstance(first, int) else 0


def _payload(entry: EntryPoint) -> int:
    return sum([memory.type.size for memory in entry.memory if memory.kind == "task_payload"])


def _located(varyings: list[Varying]) -> list[Varying]:
    """The user's own variables, with a block replaced by its members."""
    located: list[Varying] = []
    for outer in varyings:
        if outer.type.member_count:
            located += [part for part in outer.members if part.location is not None and part.builtin is None]
        elif outer.location is not None and outer.builtin is None:
            located.append(outer)
    return located


def _attachments(entry: EntryPoint) -> int:
    count = 0
    for output in _located(entry.outputs):
        count += output.type.locations if output.used and not output.index else 0
    return count

"""What a shader needs of a WebGPU device, as far as its `Interface` shows."""
# interpreted

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from shadewright.base.diagnostics import Location
from shadewright.base.numerics import round_up
from shadewright.device.formats import EXTENDED
from shadewright.interface import records
from shadewright.interface.records import EntryPoint, Image, Resource, Varying
from shadewright.interface.slots import slots_of

CORE = "core-features-and-limits"
TIER_1 = "texture-formats-tier1"
TIER_2 = "texture-formats-tier2"

_STAGES = ("vertex", "fragment", "compute")
# Storage formats, by the feature that allows them to be read only or written only.
_FORMATS = {
    "": "rgba8unorm rgba8snorm rgba8uint rgba8sint rgba16uint rgba16sint rgba16float r32uint r32sint r32float "
    "rgba32uint rgba32sint rgba32float",
    CORE: "rg32uint rg32sint rg32float",
    TIER_1: " ".join(EXTENDED),
    "texture-int64-atomic": "r64uint",
}
_READ_WRITE_FORMATS = {
    "": "r32uint r32sint r32float",
    TIER_2: "r8unorm r8uint r8sint rgba8unorm rgba8uint rgba8sint r16uint r16sint r16float rgba16uint rgba16sint "
    "rgba16float rgba32uint rgba32sint rgba32float",
    "texture-int64-atomic": "r64uint",
}
# The binding slots that one resource takes.
_SLOTS = {
    records.UNIFORM_BUFFER: {"UniformBuffers": 1},
    records.STORAGE_BUFFER: {"StorageBuffers": 1},
    records.SAMPLER: {"Samplers": 1},
    records.SAMPLED_IMAGE: {"SampledTextures": 1},
    records.STORAGE_IMAGE: {"StorageTextures": 1},
    records.COMBINED_IMAGE_SAMPLER: {"SampledTextures": 1, "Samplers": 1},
    records.EXTERNAL_TEXTURE: {"SampledTextures": 4, "Samplers": 1, "UniformBuffers": 1},
}
_SLOT_NAMES = {
    "UniformBuffers": "uniform buffers", "StorageBuffers": "storage buffers", "Samplers": "samplers",
    "SampledTextures": "sampled textures", "StorageTextures": "storage textures",
}  # fmt: skip
_SIZE_LIMITS = {
    records.UNIFORM_BUFFER: "maxUniformBufferBindingSize",
    records.STORAGE_BUFFER: "maxStorageBufferBindingSize",
}
_INTER_STAGE_BUILTINS = {
    "FrontFacing", "SampleId", "SampleMask", "PrimitiveId", "SubgroupLocalInvocationId", "SubgroupSize",
}  # fmt: skip
_BUILTIN_FEATURES = {
    "ClipDistance": "clip-distances", "PrimitiveId": "primitive-index", "SampleId": CORE, "SampleMask": CORE,
    "SubgroupSize": "subgroups", "SubgroupLocalInvocationId": "subgroups", "SubgroupId": "subgroups",
    "NumSubgroups": "subgroups",
}  # fmt: skip


class Need(NamedTuple):
    """To do `what`, a device needs the feature `name`, or the limit `name` at `value`. No name means that none can.

    One that is `compat_only` binds only devices without the core features.
    """

    what: str
    place: int | Location
    name: str = ""
    value: int | None = None
    help: str | None = None
    compat_only: bool = False


def entry_needs(entry: EntryPoint) -> Iterator[Need]:
    if entry.stage not in _STAGES:
        yield Need(f"run a {entry.stage.replace('_', ' ')} shader", entry.place)
        return
    for use in entry.uses:
        yield from _resource_needs(use.resource, entry.stage)
    yield from _slot_needs(entry)
    for varying in entry.inputs + entry.outputs:
        if varying.builtin in _BUILTIN_FEATURES and varying.used:
            yield Need(f"use the built-in value `{varying.name}`", varying.place, _BUILTIN_FEATURES[varying.builtin])
        elif varying.index:
            yield Need("blend with a second source", varying.place, "dual-source-blending")
    if entry.stage == "compute":
        yield from _compute_needs(entry)
    else:
        yield from _vertex_needs(entry) if entry.stage == "vertex" else _fragment_needs(entry)


def _resource_needs(resource: Resource, stage: str) -> Iterator[Need]:
    name, place, kind = f"`{resource.name}`", resource.place, resource.kind
    if kind == records.PUSH_CONSTANT:
        yield Need(f"take {resource.type.size} bytes of immediate data", place, "maxImmediateSize", resource.type.size)
        return
    if kind not in _SLOTS:
        yield Need(f"bind {name}, which is of kind {kind.replace('_', ' ')}", place)
        return
    group, binding = resource.set or 0, resource.binding or 0
    yield Need(f"bind {name} in group {group}", place, "maxBindGroups", group + 1)
    yield Need(f"bind {name} at binding {binding}", place, "maxBindingsPerBindGroup", binding + 1)
    if resource.arrayed:
        yield Need(f"bind {name}, an array of resources", place, "binding-array")
    if kind in _SIZE_LIMITS:
        yield Need(f"bind the {resource.size} bytes of {name}", place, _SIZE_LIMITS[kind], resource.size)
    if stage == "vertex" and resource.declared_access & records.WRITE:
        yield Need(f"bind the writable {name} in a vertex shader", place, "vertex-writable-storage")
    if resource.image is not None:
        yield from _image_needs(resource, resource.image)


def _image_needs(resource: Resource, image: Image) -> Iterator[Need]:
    place, is_storage = resource.place, resource.kind == records.STORAGE_IMAGE
    view = "multisampled " * image.multisampled + image.dimension + " array" * image.arrayed
    if view not in ("1d", "2d", "2d array", "3d", *([] if is_storage else ["cube", "cube array", "multisampled 2d"])):
        yield Need(f"bind a {view} {'storage ' * is_storage}texture", place)
    elif view == "cube array":
        yield Need("bind a cube array texture", place, CORE, help="use a 2D array, and choose the face yourself")
    if not is_storage:
        return
    both = resource.declared_access == records.READ | records.WRITE
    verb = "read and write" if both else "read" if resource.declared_access == records.READ else "write"
    what = f"{verb} a storage texture {f'of format {image.format}' if image.format else 'without a format'}"
    table = _READ_WRITE_FORMATS if both else _FORMATS
    features = [feature for feature, formats in table.items() if image.format in formats.split()]
    if image.format == "bgra8unorm" and verb == "write":
        features = ["bgra8unorm-storage"]
    if features != [""]:
        help = "use r32float, r32uint or r32sint, or read one texture and write another" if both else None
        yield Need(what, place, features[0] if features else "", help=help)


def _slot_needs(entry: EntryPoint) -> Iterator[Need]:
    """Each is placed at the last resource that counts. Arrays of resources have limits of their own in wgpu."""
    counts: dict[str, int] = {}
    places: dict[str, int | Location] = {}
    bound = {(use.resource.set, use.resource.binding, use.resource.kind): use.resource for use in entry.uses}
    for resource in bound.values():
        for slot, count in {} if resource.arrayed else _SLOTS.get(resource.kind, {}).items():
            counts[slot], places[slot] = counts.get(slot, 0) + count, resource.place
    for slot, count in counts.items():
        has_own = slot.startswith("Storage") and entry.stage != "compute"
        limit = f"max{slot}In{entry.stage.title()}Stage" if has_own else f"max{slot}PerShaderStage"
        things = _SLOT_NAMES[slot] if count > 1 else _SLOT_NAMES[slot][:-1]
        yield Need(f"bind {count} {things} in a {entry.stage} shader", places[slot], limit, count)


def _compute_needs(entry: EntryPoint) -> Iterator[Need]:
    size, place = entry.workgroup_size, entry.workgroup_size_place
    if size is not None:
        what, total = f"run a workgroup of {size[0]} x {size[1]} x {size[2]}", size[0] * size[1] * size[2]
        yield Need(what, place, "maxComputeInvocationsPerWorkgroup", total)
        for axis, length in zip("XYZ", size, strict=True):
            yield Need(what, place, f"maxComputeWorkgroupSize{axis}", length)
    memory = [each for each in entry.memory if each.kind == "workgroup"]
    if memory:
        total = max(entry.workgroup_memory, sum(round_up(each.type.size, 16) for each in memory))
        largest = max(memory, key=lambda each: each.type.size)
        yield Need(f"give a workgroup {total} bytes of memory", largest.place, "maxComputeWorkgroupStorageSize", total)


def _located(varyings: list[Varying]) -> dict[int, Varying]:
    return {location: slot.varying for (location, _), slot in slots_of(varyings).items()}


def _vertex_needs(entry: EntryPoint) -> Iterator[Need]:
    inputs, outputs = _located(entry.inputs), _located(entry.outputs)
    if inputs:
        last = max(inputs)
        yield Need(f"take a vertex attribute at location {last}", inputs[last].place, "maxVertexAttributes", last + 1)
        count = len(inputs) + sum(each.builtin in ("VertexIndex", "InstanceIndex") for each in entry.inputs)
        what = f"take {count} vertex attributes, counting the vertex and instance indices"
        if count > last + 1:
            yield Need(what, inputs[last].place, "maxVertexAttributes", count, compat_only=True)
    if outputs:
        clips = sum((each.type.count + 3) // 4 for each in entry.outputs if each.builtin == "ClipDistance")
        last = max(outputs)
        what = f"pass on a value at location {last}{' beside the clip distances' * bool(clips)}"
        yield Need(what, outputs[last].place, "maxInterStageShaderVariables", last + 1 + clips)
    yield from _interpolation_needs(outputs)


def _fragment_needs(entry: EntryPoint) -> Iterator[Need]:
    inputs, outputs = _located(entry.inputs), _located(entry.outputs)
    if inputs:
        last = max(inputs)
        count = len(inputs) + sum(each.builtin in _INTER_STAGE_BUILTINS for each in entry.inputs)
        what = f"take {count} fragment inputs, built-in ones included"
        what = what if count > last + 1 else f"take a fragment input at location {last}"
        yield Need(what, inputs[last].place, "maxInterStageShaderVariables", max(count, last + 1))
    if outputs:
        last = max(outputs)
        yield Need(f"write a colour at location {last}", outputs[last].place, "maxColorAttachments", last + 1)
    yield from _interpolation_needs(inputs)


def _interpolation_needs(varyings: dict[int, Varying]) -> Iterator[Need]:
    for varying in varyings.values():
        name, place = f"`{varying.name}`", varying.place
        if varying.interpolation == "noperspective":
            yield Need(f"interpolate {name} without perspective", place, CORE)
        elif varying.sampling == "sample":
            yield Need(f"interpolate {name} for each sample", place, CORE)
        elif varying.interpolation == "flat" and varying.sampling != "either":
            yield Need(f"take {name} from the first vertex", place, CORE, help="use `@interpolate(flat, either)`")

"""WebGPU's layouts, as the dicts that the `wgpu` package takes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from shadewright.base.diagnostics import UsageError
from shadewright.host.bindings import Binding, interfaces_in, merge_bindings
from shadewright.host.vertices import Attribute, interleave
from shadewright.interface import records
from shadewright.interface.records import Image, Interface, Resource

_STAGES = {"vertex": 1, "fragment": 2, "compute": 4}
_SCALARS = {"float": "float", "int": "sint", "uint": "uint"}
_VIEWS = {"1d", "2d", "2d-array", "cube", "cube-array", "3d"}
_STORAGE_ACCESS = {records.READ: "read-only", records.READ | records.WRITE: "read-write"}


def wgpu_layouts(stages: Interface | Iterable[Interface], unused: bool = False) -> dict[int, list[dict[str, Any]]]:
    """Each group's `entries` for `create_bind_group_layout`."""
    groups: dict[int, list[dict[str, Any]]] = {}
    interfaces = interfaces_in(stages)
    unfiltered = _unfiltered_samplers(interfaces)
    for binding in merge_bindings(interfaces, unused):
        if foreign := sorted(binding.stages - _STAGES.keys()):
            raise binding.refuse(f"is used in the {foreign[0]} stage, which WebGPU does not have")
        visibility = sum(_STAGES[stage] for stage in binding.stages)
        entry = {"binding": binding.number, "visibility": visibility, **_layout(binding, unfiltered)}
        groups.setdefault(binding.set, []).append(entry)
    return groups


def _unfiltered_samplers(interfaces: list[Interface]) -> set[Resource]:
    """Those of a stage that samples only depth or integer textures, which WebGPU cannot filter without comparing."""
    found: set[Resource] = set()
    for entry in [entry for interface in interfaces for entry in interface.entry_points]:
        images = [use.resource.image for use in entry.uses if use.resource.image and use.access & records.SAMPLE]
        if images and all(image.depth or image.sample_type != "float" for image in images):
            found.update(use.resource for use in entry.uses)
    return found


def _layout(binding: Binding, unfiltered: set[Resource]) -> dict[str, dict[str, object]]:
    resources = binding.resources
    kind, image = resources[0].kind, resources[0].image
    if any(each.kind == records.COMBINED_IMAGE_SAMPLER or each.kind != kind for each in resources):
        raise binding.refuse("combines two things; WebGPU needs a binding for each, such as a texture and its sampler")
    if any(each.arrayed for each in resources):
        raise binding.refuse("is an array of descriptors, which WebGPU does not have")
    declared = used = 0
    for resource in resources:
        declared, used = declared | resource.declared_access, used | resource.access
    if kind == records.UNIFORM_BUFFER:
        return {"buffer": {"type": "uniform"}}
    if kind == records.STORAGE_BUFFER:
        return {"buffer": {"type": "storage" if declared & records.WRITE else "read-only-storage"}}
    if kind == records.SAMPLER:
        plain = "filtering" if unfiltered.isdisjoint(resources) else "non-filtering"
        return {"sampler": {"type": "comparison" if any(each.comparison for each in resources) else plain}}
    if kind == records.EXTERNAL_TEXTURE:
        return {"external_texture": {}}
    if image is None or kind not in (records.SAMPLED_IMAGE, records.STORAGE_IMAGE):
        raise binding.refuse(f"is of kind {kind}, which WebGPU does not have")
    view = _view(binding, image)
    if kind == records.SAMPLED_IMAGE:
        sample_type = _sample_type(binding, image, used)
        return {"texture": {"sample_type": sample_type, "view_dimension": view, "multisampled": image.multisampled}}
    if image.format is None:
        raise binding.refuse("is a storage image without a format, which WebGPU needs")
    access = _STORAGE_ACCESS.get(declared, "write-only")
    return {"storage_texture": {"access": access, "format": image.format, "view_dimension": view}}


def _view(binding: Binding, image: Image) -> str:
    view = image.dimension + "-array" * image.arrayed
    if view not in _VIEWS or (image.multisampled and view != "2d"):
        raise binding.refuse(f"is a {'multisampled ' * image.multisampled}{view} image, which WebGPU does not have")
    return view


def _sample_type(binding: Binding, image: Image, used: int) -> str:
    """A texture that is only loaded from can have any float format, and so is not asked to be filterable."""
    if any(each.image is not None and each.image.depth for each in binding.resources):
        return "depth"
    if image.sample_type not in _SCALARS:
        raise binding.refuse(f"is an image of {image.sample_type}, which WebGPU does not have")
    if image.sample_type == "float" and not used & records.SAMPLE:
        return "unfilterable-float"
    return _SCALARS[image.sample_type]


def wgpu_vertex_layout(stages: Interface | Iterable[Interface], entry: str | None = None) -> dict[str, Any]:
    """One interleaved buffer, for the `buffers` of a render pipeline's `vertex`."""
    attributes, stride = interleave(stages, entry)
    described = [
        {"format": _format(each), "offset": each.offset, "shader_location": each.location} for each in attributes
    ]
    return {"array_stride": stride, "step_mode": "vertex", "attributes": described}


def _format(attribute: Attribute) -> str:
    _, _, scalar, width, components = attribute
    if scalar not in _SCALARS or width not in (16, 32):
        where = f"the vertex input at location {attribute.location}"
        raise UsageError(f"{where} is {width}-bit {scalar}, which has no WebGPU format")
    # Attributes start on whole words, so the fourth half that this adds is padding.
    components += width == 16 and components == 3
    return f"{_SCALARS[scalar]}{width}{f'x{components}' if components > 1 else ''}"

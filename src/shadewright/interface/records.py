"""The records of an `Interface`.

A record's `place` is the index of a SPIR-V instruction or a `Location` in source; `Interface.locate` takes both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import Any, Final, final

from mypy_extensions import mypyc_attr

from shadewright.base.diagnostics import Location, UsageError
from shadewright.interface.types import DataType, Member, members_to_dicts

# Kinds of resource. Vulkan's descriptor types come first, under Vulkan's names.
SAMPLER: Final = "sampler"
COMBINED_IMAGE_SAMPLER: Final = "combined_image_sampler"
SAMPLED_IMAGE: Final = "sampled_image"
STORAGE_IMAGE: Final = "storage_image"
UNIFORM_TEXEL_BUFFER: Final = "uniform_texel_buffer"
STORAGE_TEXEL_BUFFER: Final = "storage_texel_buffer"
UNIFORM_BUFFER: Final = "uniform_buffer"
STORAGE_BUFFER: Final = "storage_buffer"
INPUT_ATTACHMENT: Final = "input_attachment"
ACCELERATION_STRUCTURE: Final = "acceleration_structure"
TENSOR: Final = "tensor"
EXTERNAL_TEXTURE: Final = "external_texture"
PUSH_CONSTANT: Final = "push_constant"
SHADER_RECORD_BUFFER: Final = "shader_record_buffer"
DESCRIPTOR_HEAP: Final = "descriptor_heap"
# OpenGL's.
ATOMIC_COUNTER: Final = "atomic_counter"
UNIFORM: Final = "uniform"

# Bits of access. A resource that is only asked for its size is used, with none of them.
READ: Final = 1
WRITE: Final = 2
ATOMIC: Final = 4
# These come with READ: through a sampler, and with a depth comparison.
SAMPLE: Final = 8
COMPARE: Final = 16

_DECLARED_ACCESS: Final = ["none", "read", "write", "read_write"]
# Copying a dict and changing a few fields is quicker than building one.
_UNLOCATED: Final[dict[str, object]] = {"name": "", "location": None, "type": "", "builtin": None, "used": True}
_LOCATED: Final[dict[str, object]] = {**_UNLOCATED, "component": 0, "interpolation": "smooth", "sampling": "center"}
_BLOCK: Final[dict[str, object]] = dict.fromkeys(["name", "type", "offset", "size", "access", "used_by", "members"])
_DESCRIPTOR: Final[dict[str, object]] = dict.fromkeys(
    ["name", "set", "binding", "kind", "type", "count", "access", "declared_access", "used_by", "size", "members"]
)


def access_names(access: int) -> list[str]:
    names: list[str] = []
    if access & READ:
        names.append("read")
    if access & WRITE:
        names.append("write")
    if access & ATOMIC:
        names.append("atomic")
    return names


def _cold(module: str) -> Any:
    """The methods that users call lead to modules that build on this one, and that most runs never need."""
    return import_module(f"shadewright.{module}")


@final
@mypyc_attr(acyclic=True)
class Image:
    """`dimension` is "1d", "2d", "3d", "cube", "rect", "buffer", "subpass" or "tile".

    `sample_type` is a scalar's name. `format` is spelled as in WebGPU, such as "rgba8unorm".
    """

    def __init__(
        self,
        dimension: str,
        sample_type: str,
        arrayed: bool = False,
        multisampled: bool = False,
        depth: bool = False,
        format: str | None = None,
    ) -> None:
        self.dimension = dimension
        self.sample_type = sample_type
        self.arrayed = arrayed
        self.multisampled = multisampled
        self.depth = depth
        self.format = format

    def to_dict(self) -> dict[str, object]:
        return {
            "dimension": self.dimension,
            "sample_type": self.sample_type,
            "arrayed": self.arrayed,
            "multisampled": self.multisampled,
            "depth": self.depth,
            "format": self.format,
        }


@final
@mypyc_attr(acyclic=True)
class Resource:
    """A descriptor, an array of them, or a block of push constants. `type` is that of one descriptor."""

    def __init__(self, name: str, kind: str, type: DataType, place: int | Location) -> None:
        self.name = name
        self.kind = kind
        self.type = type
        self.place = place
        self.set: int | None = None
        self.binding: int | None = None
        # Descriptors in all dimensions; 0 for a runtime array.
        self.count = 1
        self.arrayed = False
        self.runtime = False
        self.count_constant: str | None = None
        self.image: Image | None = None
        # A sampler that compares depth.
        self.comparison = False
        self.input_attachment_index: int | None = None
        # READ and WRITE as far as the declaration allows them, and what the entry points really do.
        self.declared_access = READ
        self.access = 0
        self.used_by: list[str] = []
        # Another resource has the same set and binding.
        self.aliased = False

    @property
    def members(self) -> list[Member]:
        return self.type.members

    @property
    def offset(self) -> int:
        """Where a range of push constants starts; 0 for anything else."""
        if self.kind != PUSH_CONSTANT or not self.type.members:
            return 0
        return min([member.offset for member in self.type.members])

    @property
    def size(self) -> int:
        """From `offset` to the end of the last member, with a runtime array empty."""
        return self.type.size - self.offset

    def find(self, path: str) -> Any:
        """The `Field`, with offset and type, at a path such as "lights[2].colour"."""
        return _cold("interface.paths").find(self.type, path)

    def walk(self, elements: int = 1) -> Iterator[Any]:
        """A `Field` for each value, through the first `elements` of every array of structs."""
        fields: Iterator[Any] = _cold("interface.paths").walk(self.type, elements)
        return fields

    def dtype(self, length: int = 0) -> Any:
        """A NumPy structured dtype with the exact offsets, and `length` elements in a runtime array."""
        return _cold("host.arrays").buffer_dtype(self, length)

    def pack(self, values: Mapping[str, object]) -> bytes:
        """The buffer's bytes from `offset` on, with whatever `values` leaves out zero."""
        data: bytes = _cold("host.arrays").pack(self, values)
        return data

    def unpack(self, data: bytes | bytearray | memoryview) -> dict[str, Any]:
        values: dict[str, Any] = _cold("host.arrays").unpack(self, data)
        return values

    def to_dict(self) -> dict[str, object]:
        fields = (_BLOCK if self.kind == PUSH_CONSTANT else _DESCRIPTOR).copy()
        fields["name"] = self.name
        fields["type"] = self.type.name
        fields["size"] = self.size
        fields["access"] = access_names(self.access)
        fields["used_by"] = self.used_by.copy()
        fields["members"] = members_to_dicts(self.type.members)
        if self.kind == PUSH_CONSTANT:
            fields["offset"] = self.offset
            return fields
        fields["set"] = self.set
        fields["binding"] = self.binding
        fields["kind"] = self.kind
        fields["count"] = self.count
        fields["declared_access"] = _DECLARED_ACCESS[self.declared_access]
        if self.count_constant is not None:
            fields["count_constant"] = self.count_constant
        if self.image is not None:
            fields["image"] = self.image.to_dict()
        if self.kind in (SAMPLER, COMBINED_IMAGE_SAMPLER):
            fields["comparison"] = self.comparison
        if self.input_attachment_index is not None:
            fields["input_attachment_index"] = self.input_attachment_index
        if self.aliased:
            fields["aliased"] = True
        return fields

    def __repr__(self) -> str:
        return f"<Resource {self.name!r}: {self.kind} at set {self.set}, binding {self.binding}>"


@final
@mypyc_attr(acyclic=True)
class Use:
    """What one entry point does with one resource."""

    def __init__(self, resource: Resource, access: int) -> None:
        self.resource = resource
        self.access = access

    def to_dict(self) -> dict[str, object]:
        resource = self.resource
        access = access_names(self.access)
        return {"name": resource.name, "set": resource.set, "binding": resource.binding, "access": access}


@final
@mypyc_attr(acyclic=True)
class Varying:
    """An input or an output of a stage. A block or a struct has one more for each of its members."""

    def __init__(self, name: str, type: DataType, place: int | Location) -> None:
        self.name = name
        # Without the array over vertices or primitives, whose length is `vertices`.
        self.type = type
        self.place = place
        self.vertices: int | None = None
        self.location: int | None = None
        self.component = 0
        # 1 for the second source of dual-source blending.
        self.index = 0
        # Under SPIR-V's name, such as "Position".
        self.builtin: str | None = None
        # "smooth", "flat", "noperspective" or "per_vertex"; and "center", "centroid", "sample" or WGSL's "either".
        self.interpolation = "smooth"
        self.sampling = "center"
        self.patch = False
        self.per_primitive = False
        self.invariant = False
        # HLSL's, if the compiler kept it.
        self.semantic: str | None = None
        self.used = True
        self.members: list[Varying] = []

    def to_dict(self) -> dict[str, object]:
        fields = (_UNLOCATED if self.location is None else _LOCATED).copy()
        fields["name"] = self.name
        fields["type"] = self.type.name
        if self.builtin is not None:
            fields["builtin"] = self.builtin
        if not self.used:
            fields["used"] = False
        if self.location is not None:
            fields["location"] = self.location
            if self.component or self.interpolation != "smooth" or self.sampling != "center":
                fields["component"] = self.component
                fields["interpolation"] = self.interpolation
                fields["sampling"] = self.sampling
        if self.vertices is not None:
            fields["vertices"] = self.vertices
        if self.index:
            fields["index"] = self.index
        if self.patch:
            fields["patch"] = True
        if self.per_primitive:
            fields["per_primitive"] = True
        if self.invariant:
            fields["invariant"] = True
        if self.semantic is not None:
            fields["semantic"] = self.semantic
        if self.members:
            fields["members"] = [member.to_dict() for member in self.members]
        return fields

    def __repr__(self) -> str:
        return f"<Varying {self.name!r}: {self.type.name!r} at {self.builtin or self.location}>"


@final
@mypyc_attr(acyclic=True)
class Memory:
    """A variable that invocations or stages share, and that the host does not see.

    `kind` is "workgroup", "task_payload", "ray_payload", "incoming_ray_payload", "callable_data",
    "incoming_callable_data" or "hit_attribute".
    """

    def __init__(self, name: str, kind: str, type: DataType, place: int | Location) -> None:
        self.name = name
        self.kind = kind
        self.type = type
        self.place = place

    def to_dict(self) -> dict[str, object]:
        return {"name": self.name, "kind": self.kind, "type": self.type.name, "size": self.type.size}


@final
@mypyc_attr(acyclic=True)
class EntryPoint:
    def __init__(self, name: str, stage: str, place: int | Location) -> None:
        self.name = name
        self.stage = stage
        self.place = place
        # Execution modes under SPIR-V's names, with their operands' values.
        self.modes: dict[str, list[object]] = {}
        # None outside compute-like stages, and where it is not known until a constant is given.
        self.workgroup_size: list[int] | None = None
        self.workgroup_size_place = place
        # For each dimension, the id of the constant that sets it, or None.
        self.workgroup_size_ids: list[int | None] | None = None
        self.workgroup_memory = 0
        self.inputs: list[Varying] = []
        self.outputs: list[Varying] = []
        # Resources and push constants that it reaches, in the interface's order.
        self.uses: list[Use] = []
        self.memory: list[Memory] = []

    def to_dict(self) -> dict[str, object]:
        return {
            "name": self.name,
            "stage": self.stage,
            "modes": {name: operands.copy() for name, operands in self.modes.items()},
            "workgroup_size": None if self.workgroup_size is None else self.workgroup_size.copy(),
            "workgroup_size_ids": None if self.workgroup_size_ids is None else self.workgroup_size_ids.copy(),
            "workgroup_memory": self.workgroup_memory,
            "inputs": [varying.to_dict() for varying in self.inputs],
            "outputs": [varying.to_dict() for varying in self.outputs],
            "uses": [use.to_dict() for use in self.uses],
            "memory": [memory.to_dict() for memory in self.memory],
        }

    def __repr__(self) -> str:
        return f"<EntryPoint {self.name!r}: {self.stage}>"


@final
@mypyc_attr(acyclic=True)
class Constant:
    """A specialization constant or a WGSL override. `value` is `default` unless the caller gave another."""

    def __init__(
        self, name: str, id: int | None, type: DataType, default: bool | int | float | None, place: int | Location
    ) -> None:
        self.name = name
        self.id = id
        self.type = type
        self.default = default
        self.value: object = default
        self.place = place

    def to_dict(self) -> dict[str, object]:
        return {"name": self.name, "id": self.id, "type": self.type.name, "default": self.default, "value": self.value}

    def __repr__(self) -> str:
        return f"<Constant {self.name!r} (id {self.id}) = {self.value}>"


@final
class Interface:
    """Resources are in order of set and binding, inputs and outputs of location, and constants of id."""

    def __init__(self) -> None:
        self.entry_points: list[EntryPoint] = []
        self.resources: list[Resource] = []
        self.push_constants: list[Resource] = []
        self.constants: list[Constant] = []
        # The structs that buffer references point to.
        self.references: list[DataType] = []
        self.locator: Callable[[int], Location] | None = None

    def locate(self, place: int | Location) -> Location:
        if isinstance(place, Location):
            return place
        return Location() if self.locator is None else self.locator(place)

    def resource(self, key: str | tuple[int, int]) -> Resource:
        """By (set, binding), or by the name of the variable or else of its block. Push constants count too."""
        resources = self.resources + self.push_constants
        found = [each for each in resources if key in (each.name, (each.set, each.binding))]
        found += [each for each in resources if each.type.members and each.type.name == key]
        if not found:
            raise UsageError(_cold("base.suggest").no_such("resource", key, [each.name for each in resources]))
        return found[0]

    def reference(self, name: str) -> Resource:
        """What a buffer reference points to, as a storage buffer without a binding."""
        for type in self.references:
            if type.name == name:
                return Resource(name, STORAGE_BUFFER, type, Location())
        known = [type.name for type in self.references]
        raise UsageError(_cold("base.suggest").no_such("buffer reference", name, known))

    def wgpu_layouts(self, unused: bool = False) -> Any:
        """Each group's `entries` for `wgpu`. Functions with these methods' names merge several interfaces."""
        return _cold("host.webgpu").wgpu_layouts(self, unused)

    def wgpu_vertex_layout(self, entry: str | None = None) -> Any:
        return _cold("host.webgpu").wgpu_vertex_layout(self, entry)

    def vulkan_set_layouts(self, unused: bool = False, runtime_count: int = 1024) -> Any:
        return _cold("host.vulkan").vulkan_set_layouts(self, unused, runtime_count)

    def push_constant_ranges(self) -> Any:
        return _cold("host.vulkan").push_constant_ranges(self)

    def vertex_attributes(self, entry: str | None = None) -> Any:
        return _cold("host.vulkan").vertex_attributes(self, entry)

    def vertex_binding(self, entry: str | None = None) -> Any:
        return _cold("host.vulkan").vertex_binding(self, entry)

    def to_dict(self) -> dict[str, object]:
        return {
            "entry_points": [entry.to_dict() for entry in self.entry_points],
            "resources": [resource.to_dict() for resource in self.resources],
            "push_constants": [block.to_dict() for block in self.push_constants],
            "constants": [constant.to_dict() for constant in self.constants],
            "references": [
                {"name": type.name, "size": type.size, "members": members_to_dicts(type.members)}
                for type in self.references
            ],
        }

    def __str__(self) -> str:
        return str(_cold("host.formats").render(self, "text"))

    def _repr_html_(self) -> str:
        return str(_cold("host.formats").render(self, "html"))

    def __repr__(self) -> str:
        return f"<Interface: {len(self.entry_points)} entry points, {len(self.resources)} resources>"

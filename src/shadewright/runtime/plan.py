"""Matches the caller's values with what an entry point uses, and refuses any that do not fit."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from shadewright.base.diagnostics import Diagnostic, Report, ShaderError, UsageError
from shadewright.base.numerics import round_up
from shadewright.base.suggest import no_such
from shadewright.host import bindings as merged
from shadewright.host.vulkan import push_constant_ranges, vulkan_set_layouts
from shadewright.interface import records
from shadewright.interface.records import EntryPoint, Interface, Resource
from shadewright.runtime import messages, values
from shadewright.runtime.images import AXES, sampling_of, texels_of
from shadewright.runtime.messages import PUSH_CONSTANTS, Binding, Descriptor, Link, Memory, Texels
from shadewright.runtime.values import Encoded, Key, Reference

_BUFFERS = records.UNIFORM_BUFFER, records.STORAGE_BUFFER
_IMAGES = records.SAMPLED_IMAGE, records.STORAGE_IMAGE, records.COMBINED_IMAGE_SAMPLER
_Reader = Callable[[list[bytes | memoryview]], Any]


class Plan:
    def __init__(self, interface: Interface, entry: EntryPoint, given: Mapping[Key, Any], push_constants: Any) -> None:
        self.interface = interface
        self.entry = entry
        self.given = given
        self.memories: list[Memory] = []
        self.contents: list[bytes | memoryview] = []
        self.bindings: list[Binding] = []
        self.links: list[Link] = []
        self.push_offset = 0
        self.push_constants = b""
        # From the content of every memory to the result under one key.
        self._readers: dict[Key, _Reader] = {}
        self._addressable: dict[Key, int] = {}
        self._references: list[tuple[int, Reference]] = []
        self._keys: dict[tuple[int, int], Key] = {}

        alone = Interface()
        alone.entry_points, alone.locator = [entry], interface.locator
        self._refuse_unsupported()
        self._match_keys()
        self._push(push_constants, push_constant_ranges(alone))
        types = [row["descriptorType"] for rows in vulkan_set_layouts(alone).values() for row in rows]
        missing = [
            binding
            for binding, type in zip(merged.merge_bindings(alone, False), types, strict=True)
            if not self._bind(binding, type)
        ]
        self._link()
        self._keep_unused()
        if missing:
            names = [f"{each.resources[0].name!r} (set {each.set}, binding {each.number})" for each in missing]
            lack = f"the shader uses {', '.join(names)}, which {'was' if len(names) == 1 else 'were'} not given"
            raise UsageError(f"{lack}; outputs need a value too (`buffers`, --buffer or --value)")

    def outputs(self) -> list[memoryview]:
        """Room for the content of each written memory."""
        return [np.empty(memory.size, np.uint8).data for memory in self.memories if memory.written]

    def results(self, outputs: list[memoryview]) -> dict[Key, Any]:
        written = iter(outputs)
        contents = [next(written) if each.written else self.contents[at] for at, each in enumerate(self.memories)]
        return {key: self._readers[key](contents) for key in self.given}

    def _refuse_unsupported(self) -> None:
        faults = []
        for use in self.entry.uses:
            resource, image = use.resource, use.resource.image
            if resource.kind not in (*_BUFFERS, *_IMAGES, records.SAMPLER, records.PUSH_CONSTANT):
                what = f"of kind {resource.kind}"
            elif use.access & records.COMPARE:
                what = "used for depth comparisons"
            elif image is not None and (image.multisampled or image.dimension not in AXES):
                what = f"a {'multisampled' if image.multisampled else image.dimension} image"
            else:
                continue
            fault = Diagnostic("cannot-run", f"`run` cannot supply {resource.name!r}, which is {what}")
            fault.location = self.interface.locate(resource.place)
            faults.append(fault)
        if faults:
            raise ShaderError(Report(faults))

    def _match_keys(self) -> None:
        used = {_slot(use.resource) for use in self.entry.uses}
        for key in self.given:
            found = _slots_named(self.interface.resources, key)
            slots = sorted(found & used or found)
            if len(slots) > 1:
                raise UsageError(f"{key!r} names {slots[0]} and {slots[1]}; give each by (set, binding)")
            if slots and self._keys.setdefault(slots[0], key) != key:
                raise UsageError(f"{self._keys[slots[0]]!r} and {key!r} are the same binding; give it once")

    def _push(self, value: Any, ranges: list[dict[str, int]]) -> None:
        if not ranges:
            if value is not None and not self.interface.push_constants:
                raise UsageError("push constants were given, and the shader has none")
            return
        block = next(use.resource for use in self.entry.uses if use.resource.kind == records.PUSH_CONSTANT)
        if value is None:
            names = ", ".join(member.name for member in block.members)
            raise UsageError(f"the shader uses push constants ({names}), and none were given")
        encoded = _encode_block("the push constant block", value, [block])
        self.push_offset, size = ranges[0]["offset"], ranges[0]["size"]
        lead = block.offset - self.push_offset
        if len(encoded.data) > round_up(block.size, max(block.type.alignment, 4)):
            raise UsageError(f"the push constant block takes {block.size} bytes, and was given {len(encoded.data)}")
        self.push_constants = (bytes(lead) + encoded.data).ljust(size, b"\0")[:size]
        self._references += [(PUSH_CONSTANTS, each._replace(at=each.at + lead)) for each in encoded.references]

    def _bind(self, binding: merged.Binding, type: int) -> bool:
        """False if nothing was given for it."""
        key, resources = self._keys.get((binding.set, binding.number)), binding.resources
        count = max(resource.count for resource in resources)
        if key is None:
            if type == messages.SAMPLER:
                default = Descriptor(None, sampling_of("", {}))
                self.bindings.append(Binding(binding.set, binding.number, type, [default] * max(count, 1)))
            return type == messages.SAMPLER
        value, is_array = self.given[key], any(resource.arrayed for resource in resources)
        if is_array:
            _check_count(key, value, count, any(resource.runtime for resource in resources))
        labelled = {f"{key!r}[{n}]": each for n, each in enumerate(value)} if is_array else {repr(key): value}
        parts = [self._descriptor(label, each, resources, type) for label, each in labelled.items()]
        self.bindings.append(Binding(binding.set, binding.number, type, [descriptor for descriptor, _ in parts]))
        self._readers[key] = (lambda contents: [read(contents) for _, read in parts]) if is_array else parts[0][1]
        if not is_array and resources[0].kind in _BUFFERS:
            self._addressable[key] = len(self.memories) - 1
        return True

    def _descriptor(self, label: str, value: Any, resources: list[Resource], type: int) -> tuple[Descriptor, _Reader]:
        if type == messages.SAMPLER:
            return Descriptor(None, sampling_of(label, value)), lambda _: dict(value)
        image = next((resource.image for resource in resources if resource.image), None)
        if image is None:
            written = any(resource.declared_access & records.WRITE for resource in resources)
            return self._add(label, _encode_block(label, value, resources), written)
        is_combined, is_storage = type == messages.COMBINED_IMAGE_SAMPLER, type == messages.STORAGE_IMAGE
        options = dict(value) if is_combined and isinstance(value, Mapping) else {"image": value}
        array = options.pop("image", None)
        sampling = sampling_of(label, options) if is_combined else None
        texels = texels_of(label, array, image, is_storage, sampling is not None and sampling.filter == "linear")
        descriptor, read = self._add(label, values.encode_raw(label, array), is_storage, texels)
        read_whole = read if array is value else lambda contents: {"image": read(contents), **options}
        return descriptor._replace(sampling=sampling), read_whole

    def _add(
        self, label: str, part: Encoded, written: bool, texels: Texels | None = None
    ) -> tuple[Descriptor, _Reader]:
        index = len(self.memories)
        self.memories.append(Memory(label, len(part.data), written, texels))
        self.contents.append(part.data)
        self._references += [(index, reference) for reference in part.references]
        return Descriptor(index), lambda contents: part.decode(contents[index])

    def _link(self) -> None:
        """A buffer without a binding joins when an address first names it, and may hold more addresses."""
        for holder, (at, address, pointee) in self._references:
            key = address.key
            if key not in self.given:
                raise UsageError(f"{address!r}: {no_such('buffer', key, [str(each) for each in self.given])}")
            if key not in self._readers:
                self._addressable[key] = len(self.memories)
                encoded = values.encode_pointee(repr(key), self.given[key], pointee)
                if pointee is not None:
                    values.check_width(repr(key), self.given[key], [pointee])
                self._readers[key] = self._add(repr(key), encoded, True)[1]
            if key not in self._addressable:
                raise UsageError(f"{key!r} is not a single buffer, so it has no address")
            target = self._addressable[key]
            memory = self.memories[target] = self.memories[target]._replace(written=True)
            needed = 0 if pointee is None else pointee.size
            if address.offset < 0 or address.offset + needed > memory.size:
                what = f" for a {pointee.name} of {needed} bytes" if pointee else ""
                raise UsageError(f"{key!r} has {memory.size} bytes, so there is no room{what} at {address!r}")
            self.links.append(Link(holder, at, target, address.offset))

    def _keep_unused(self) -> None:
        """What the shader declares and this entry point never reaches comes back as it was."""
        for key in [key for key in self.given if key not in self._readers]:
            if key not in self._keys.values():
                raise UsageError(self._unknown(key))
            self._readers[key] = _constant(deepcopy(self.given[key]))

    def _unknown(self, key: object) -> str:
        if _slots_named(self.interface.push_constants, key):
            return f"{key!r} is the push constant block; give it as `push_constants` (--push)"
        resources = self.interface.resources
        if isinstance(key, tuple):
            return (
                f"nothing is bound at {key}; the bindings are {', '.join(str(_slot(r)) for r in resources) or 'none'}"
            )
        names = [name for each in resources for name in (each.name, *_member_name(each)) if name]
        hint = "; a buffer without a binding needs an address that points to it" if self.interface.references else ""
        return no_such("buffer", key, names) + hint


def _constant(value: object) -> _Reader:
    return lambda _: value


def _slot(resource: Resource) -> tuple[int, int]:
    return resource.set or 0, resource.binding or 0


def _member_name(resource: Resource) -> list[str]:
    """Of an anonymous block's only member, which is the name that the shader uses."""
    is_anonymous = resource.name == resource.type.name
    return [resource.members[0].name] if is_anonymous and len(resource.members) == 1 else []


def _slots_named(resources: list[Resource], key: object) -> set[tuple[int, int]]:
    """A variable's name, or a member's that stands for it, comes before a block's."""
    named = [each for each in resources if key in (_slot(each), each.name, *_member_name(each))]
    return {_slot(each) for each in named or [each for each in resources if each.members and each.type.name == key]}


def _check_count(key: Key, value: Any, count: int, is_runtime: bool) -> None:
    is_list = isinstance(value, (list, tuple))
    if not is_list or (len(value) < max(count, 1) if is_runtime else len(value) != count):
        wanted, given = f"at least {max(count, 1)}" if is_runtime else count, len(value) if is_list else "one value"
        raise UsageError(f"{key!r} is an array of descriptors, so give it a list of {wanted}, not {given}")


def _encode_block(label: str, value: Any, blocks: list[Resource]) -> Encoded:
    """Several blocks may share a binding. A dict is for the first that has all its keys."""
    keys = set(value) if isinstance(value, Mapping) else set()
    block = next((each for each in blocks if keys <= {member.name for member in each.members}), blocks[0])
    values.check_width(label, value, [each.type for each in blocks])
    encoded = values.encode(label, value, block)
    size = max(each.size for each in blocks)
    if len(encoded.data) < size:
        raise UsageError(f"{label} takes at least {size} bytes, and was given {len(encoded.data)}")
    return encoded

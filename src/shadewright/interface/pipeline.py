"""What can be wrong only between the stages of a pipeline."""

# interpreted

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from shadewright.base.diagnostics import ERROR, WARNING, Diagnostic, Location
from shadewright.interface import records
from shadewright.interface.paths import Field, walk
from shadewright.interface.records import EntryPoint, Interface, Resource, Varying
from shadewright.interface.slots import Slot, slots_of
from shadewright.interface.types import ARRAY, MATRIX

MAX_DIAGNOSTICS = 100
# A module may offer several entry points for one stage. An input needs a match in one of the first so many.
_MOST_ALTERNATIVES = 16
_GRAPHICS = ["vertex", "tessellation_control", "tessellation_evaluation", "geometry", "task", "mesh", "fragment"]
_RAYS = {"ray_generation", "intersection", "any_hit", "closest_hit", "miss", "callable"}
_FAMILIES = [{*_GRAPHICS[:4], "fragment"}, {*_GRAPHICS[4:]}, _RAYS]
# Vulkan lets a shader read the two halves of a combined image sampler through separate variables.
_HALVES = {records.SAMPLER, records.SAMPLED_IMAGE, records.COMBINED_IMAGE_SAMPLER}


class Stage(NamedTuple):
    interface: Interface
    entry: EntryPoint

    @property
    def title(self) -> str:
        return f"the {self.entry.stage.replace('_', ' ')} shader"

    def report(self, place: int | Location, code: str, message: str, severity: str = ERROR) -> Diagnostic:
        return Diagnostic(code, message, severity, self.interface.locate(place), _instruction(place))

    def note(self, diagnostic: Diagnostic, place: int | Location, text: str) -> Diagnostic:
        return diagnostic.note(text, self.interface.locate(place), _instruction(place))


def _instruction(place: int | Location) -> int | None:
    return place if isinstance(place, int) else None


def stages_of(interfaces: list[Interface]) -> list[Stage]:
    return [Stage(interface, entry) for interface in interfaces for entry in interface.entry_points]


def link_stages(stages: list[Interface]) -> list[Diagnostic]:
    """The stages may come in any order. Every diagnostic and note is already located."""
    linked = stages_of(stages)
    found = list(islice(_composition(linked), MAX_DIAGNOSTICS))
    if not found:
        found += islice(_varyings(linked), MAX_DIAGNOSTICS)
    found += islice(binding_conflicts(linked), MAX_DIAGNOSTICS)
    found += islice(_push_constant_conflicts(linked), MAX_DIAGNOSTICS)
    return found[:MAX_DIAGNOSTICS]


def _composition(stages: list[Stage]) -> Iterator[Diagnostic]:
    firsts: dict[str, Stage] = {}
    for stage in stages:
        kind = stage.entry.stage
        first = firsts.setdefault(kind, stage)
        if first.interface is not stage.interface and kind not in _RAYS:
            yield _misplaced(stage, first, f"a pipeline has only one {stage.title.removeprefix('the ')}")
        elif first is stage:
            others = [each for each in firsts.values() if each.interface is not stage.interface]
            clashes = [each for each in others if not any({kind, each.entry.stage} <= kinds for kinds in _FAMILIES)]
            if clashes:
                yield _misplaced(stage, clashes[0], f"{stage.title} cannot share a pipeline with {clashes[0].title}")
    for kind, partner in (_GRAPHICS[1:3], _GRAPHICS[2:0:-1]):
        if kind in firsts and partner not in firsts:
            stage = firsts[kind]
            message = f"{stage.title} needs a {partner.replace('_', ' ')} shader in its pipeline"
            yield stage.report(stage.entry.place, "pipeline-stages", message)


def _misplaced(stage: Stage, other: Stage, message: str) -> Diagnostic:
    diagnostic = stage.report(stage.entry.place, "pipeline-stages", message)
    diagnostic.help = "check each pipeline's shaders separately"
    return other.note(diagnostic, other.entry.place, "the other one is here")


def _varyings(stages: list[Stage]) -> Iterator[Diagnostic]:
    groups: dict[str, list[Stage]] = {}
    for stage in stages:
        groups.setdefault(stage.entry.stage, []).append(stage)
    for producers, consumers in pairwise([groups[kind] for kind in _GRAPHICS if kind in groups]):
        offers = [(each, slots_of(each.entry.outputs)) for each in producers[:_MOST_ALTERNATIVES]]
        for consumer in consumers if consumers[0].entry.stage not in ("task", "mesh") else []:
            inputs = slots_of(consumer.entry.inputs)
            attempts = [_match(producer, outputs, consumer, inputs) for producer, outputs in offers]
            if all(attempts):
                yield from min(attempts, key=lambda found: (sum(each.severity == ERROR for each in found), len(found)))


def _match(
    producer: Stage, outputs: dict[tuple[int, int], Slot], consumer: Stage, inputs: dict[tuple[int, int], Slot]
) -> list[Diagnostic]:
    """At most one diagnostic for each input: its first error, or else its first warning."""
    found: dict[Varying, Diagnostic] = {}
    # The components of a vector need comparing only once.
    pairs: dict[tuple[Slot | None, Slot], tuple[int, int]] = {}
    for key, wanted in inputs.items():
        pairs.setdefault((outputs.get(key), wanted), key)
    for (given, wanted), key in pairs.items():
        earlier = found.get(wanted.varying)
        if earlier is None or earlier.severity == WARNING:
            if given is None:
                found[wanted.varying] = _missing(producer, outputs, consumer, wanted, key)
            elif (diagnostic := _mismatch(producer, given, consumer, wanted, key[0])) is not None:
                found[wanted.varying] = diagnostic if earlier is None or diagnostic.severity == ERROR else earlier
    return list(found.values())


def _missing(
    producer: Stage, outputs: dict[tuple[int, int], Slot], consumer: Stage, wanted: Slot, key: tuple[int, int]
) -> Diagnostic:
    location, component = key
    partial = next((outputs[location, each] for each in range(4) if (location, each) in outputs), None)
    where = f"location {location}" if partial is None else f"component {component} of location {location}"
    message = f"{consumer.title} takes {_describe(wanted)} from {where}, which {producer.title} does not write"
    diagnostic = consumer.report(wanted.varying.place, "pipeline-input", message)
    diagnostic.vuid = "VUID-RuntimeSpirv-OpEntryPoint-08743"
    diagnostic.help = "add the output" if wanted.varying.used else "the input is never read, so remove it"
    near = partial or next((slot for slot in outputs.values() if slot.name and slot.name == wanted.name), None)
    if near is None:
        taken = ", ".join(map(str, sorted({each for each, _ in outputs})[:32]))
        text = f"{producer.title} writes {f'only locations {taken}' if taken else 'no locations'}"
        return producer.note(diagnostic, producer.entry.place, text)
    diagnostic.help = "give both the same location and type"
    return _note_output(diagnostic, producer, near)


def _mismatch(producer: Stage, given: Slot, consumer: Stage, wanted: Slot, location: int) -> Diagnostic | None:
    source, target = given.varying, wanted.varying
    severity, vuid, advice = ERROR, None, "give both the same type"
    if (given.value.scalar, given.value.width) != (wanted.value.scalar, wanted.value.width):
        problem, vuid = f", but is given {source.type.name}", "VUID-RuntimeSpirv-OpEntryPoint-07754"
    elif _rate(source) != _rate(target):
        problem = f" {_rate(target)}, but is given it {_rate(source)}"
        vuid, advice = "VUID-RuntimeSpirv-OpVariable-08746", "give both the same qualifiers"
    elif source.type.name == target.type.name or source.type.member_count or target.type.member_count:
        return None
    elif {source.type.kind, target.type.kind} & {ARRAY, MATRIX}:
        problem = f", but is given {source.type.name}"
        if source.vertices is not None or target.vertices is not None:
            advice = "the types must match once the outer array over vertices is taken off"
    elif source.type.count > target.type.count:
        problem = f", and is given the longer {source.type.name}, which needs Vulkan's maintenance4 feature"
        severity, vuid = WARNING, "VUID-RuntimeSpirv-maintenance4-06817"
    else:
        return None
    message = f"{consumer.title} takes {_describe(wanted)} from location {location}{problem}"
    diagnostic = consumer.report(target.place, "pipeline-type", message, severity)
    diagnostic.vuid, diagnostic.help = vuid, advice
    return _note_output(diagnostic, producer, given)


def _rate(varying: Varying) -> str:
    return "per patch" if varying.patch else "per primitive" if varying.per_primitive else "per vertex"


def _describe(slot: Slot) -> str:
    return f"`{slot.varying.type.name} {slot.name}`" if slot.name else f"`{slot.varying.type.name}`"


def _note_output(diagnostic: Diagnostic, producer: Stage, slot: Slot) -> Diagnostic:
    text = f"{producer.title} writes {_describe(slot)} at location {slot.varying.location}"
    return producer.note(diagnostic, slot.varying.place, text)


def shared_kind(first: str, second: str) -> str | None:
    """The one descriptor type that serves both, if there is one."""
    if first == second:
        return first
    return records.COMBINED_IMAGE_SAMPLER if {first, second} <= _HALVES else None


def binding_conflicts(stages: list[Stage]) -> Iterator[Diagnostic]:
    """Each resource that is used is compared with the first one that another stage uses at its binding."""
    firsts: dict[tuple[int | None, int], tuple[Stage, Resource]] = {}
    compared: set[Resource] = set()
    for stage in stages:
        for resource in [use.resource for use in stage.entry.uses if use.resource not in compared]:
            if resource.binding is None:
                continue
            other, first = firsts.setdefault((resource.set, resource.binding), (stage, resource))
            if not _are_together(stage, other):
                continue
            compared.add(resource)
            if (difference := _difference(resource, first)) is not None:
                severity, mine, theirs = difference
                message = f"set {resource.set}, binding {resource.binding} is {mine} in {stage.title}"
                diagnostic = stage.report(resource.place, "pipeline-binding", message, severity)
                diagnostic.help = "give one of them another binding, or declare both alike"
                yield other.note(diagnostic, first.place, f"in {other.title} it is {theirs}")


def _are_together(first: Stage, second: Stage) -> bool:
    """Entry points of one module may be alternatives, which never run in the same pipeline."""
    if first.interface is not second.interface:
        return True
    kinds = {first.entry.stage, second.entry.stage}
    return len(kinds) == 2 and any(kinds <= family for family in _FAMILIES)


def _difference(mine: Resource, theirs: Resource) -> tuple[str, str, str] | None:
    """One descriptor may be viewed in two ways, so only a difference of kind is an error."""
    if mine is theirs:
        return None
    if shared_kind(mine.kind, theirs.kind) is None:
        return ERROR, _kind(mine), _kind(theirs)
    if mine.aliased or theirs.aliased:
        return None
    if mine.image and theirs.image and _image(mine.image) != _image(theirs.image):
        return WARNING, _image(mine.image), _image(theirs.image)
    clash = _layout_clash(mine, theirs)
    return None if clash is None else (WARNING, f"a buffer with {_field(clash[0])}", f"one with {_field(clash[1])}")


def _kind(resource: Resource) -> str:
    return f"{'an' if resource.kind[0] in 'aei' else 'a'} {resource.kind.replace('_', ' ')}"


def _image(image: records.Image) -> str:
    shape = f"{'multisampled ' * image.multisampled}{image.dimension}{' array' * image.arrayed}"
    return f"a {shape} image of {image.sample_type}"


def _field(field: Field) -> str:
    return f"`{field.type.name} {field.path}` at byte {field.offset}"


def _layout_clash(mine: Resource, theirs: Resource) -> tuple[Field, Field] | None:
    """Two values that share bytes without being the same thing."""
    ours, others = [sorted(walk(each.type), key=lambda field: field.offset) for each in (mine, theirs)]
    position = 0
    for field in ours:
        while position < len(others) and others[position].offset + others[position].type.size <= field.offset:
            position += 1
        if position < len(others) and others[position].offset < field.offset + field.type.size:
            if _shape(field) != _shape(others[position]):
                return field, others[position]
    return None


def _shape(field: Field) -> tuple[object, ...]:
    """An array's length does not matter, and neither does what an address points to."""
    inner = field.type.without_arrays()
    stride = field.type.stride if field.type.kind == ARRAY else 0
    return field.offset, stride, inner.scalar, inner.width, inner.size, inner.row_major


def _push_constant_conflicts(stages: list[Stage]) -> Iterator[Diagnostic]:
    blocks: dict[Resource, Stage] = {}
    for stage in stages:
        for block in [use.resource for use in stage.entry.uses if use.resource.kind == records.PUSH_CONSTANT]:
            earlier = [] if block in blocks else list(islice(blocks.items(), _MOST_ALTERNATIVES))
            blocks.setdefault(block, stage)
            for first, other in earlier:
                clash = _layout_clash(block, first) if _are_together(stage, other) else None
                if clash is not None:
                    message = f"{stage.title}'s push constant {_field(clash[0])} overlaps a different one"
                    diagnostic = stage.report(block.place, "pipeline-push-constants", message)
                    diagnostic.help = "stages share one range of bytes: declare it alike, or use `layout(offset = N)`"
                    yield other.note(diagnostic, first.place, f"{other.title} has {_field(clash[1])}")
                    break

"""The built-in WebGPU devices, and whether they meet a shader's needs."""
# interpreted

from __future__ import annotations

from collections.abc import Iterator

from shadewright.base.diagnostics import ERROR, WARNING, Diagnostic, Location, UsageError
from shadewright.base.render import describe_place, printable
from shadewright.device.model import WGPU_NATIVE, Device
from shadewright.device.webgpu_needs import CORE, TIER_1, TIER_2, Need, entry_needs
from shadewright.interface import records
from shadewright.interface.pipeline import Stage, stages_of
from shadewright.interface.records import EntryPoint, Interface, Varying

# The defaults that bear on shaders: in core WebGPU, and in compatibility mode.
_LIMITS = {
    "maxBindGroups": (4, 4),
    "maxBindingsPerBindGroup": (1000, 1000),
    "maxImmediateSize": (64, 64),
    "maxSampledTexturesPerShaderStage": (16, 16),
    "maxSamplersPerShaderStage": (16, 16),
    "maxStorageBuffersPerShaderStage": (8, 8),
    "maxStorageBuffersInVertexStage": (8, 0),
    "maxStorageBuffersInFragmentStage": (8, 4),
    "maxStorageTexturesPerShaderStage": (4, 4),
    "maxStorageTexturesInVertexStage": (4, 0),
    "maxStorageTexturesInFragmentStage": (4, 4),
    "maxUniformBuffersPerShaderStage": (12, 12),
    "maxUniformBufferBindingSize": (65536, 16384),
    "maxStorageBufferBindingSize": (134217728, 134217728),
    "maxVertexAttributes": (16, 16),
    "maxInterStageShaderVariables": (16, 15),
    "maxColorAttachments": (8, 4),
    "maxComputeWorkgroupStorageSize": (16384, 16384),
    "maxComputeInvocationsPerWorkgroup": (256, 128),
    "maxComputeWorkgroupSizeX": (256, 128),
    "maxComputeWorkgroupSizeY": (256, 128),
    "maxComputeWorkgroupSizeZ": (64, 64),
}
_OPTIONAL_FEATURES = [
    "shader-f16", "clip-distances", "dual-source-blending", "subgroups", "primitive-index", "subgroup-size-control",
    "atomic-vec2u-min-max", "bgra8unorm-storage", TIER_1, TIER_2,
]  # fmt: skip
_NATIVE_FEATURES = [
    "shader-f64", "shader-int64", "shader-float32-atomic", "shader-int64-atomic", "texture-atomic",
    "texture-int64-atomic", "binding-array", "push-constants", "subgroup-barrier", "vertex-writable-storage",
]  # fmt: skip
_IMPLIED = {TIER_2: TIER_1, "subgroup-size-control": "subgroups"}
FEATURES = {
    "webgpu": [CORE],
    "webgpu-compat": [],
    WGPU_NATIVE: [CORE, *_OPTIONAL_FEATURES, *_NATIVE_FEATURES],
}


def webgpu_device(name: str) -> Device:
    device = Device(name, 0, True)
    device.features = set(FEATURES[name])
    device.limits = {limit: defaults[CORE not in device.features] for limit, defaults in _LIMITS.items()}
    return device


def read_webgpu(description: dict[str, object]) -> Device:
    """What `Device.to_dict` gives for one. Limits that it leaves out have their defaults."""
    name, features, limits = description.get("name"), description.get("features"), description.get("limits", {})
    if not isinstance(name, str) or not isinstance(features, list) or not all(isinstance(f, str) for f in features):
        raise UsageError("a WebGPU device needs a `name`, and `features` as a list of names")
    if not isinstance(limits, dict) or not all(isinstance(value, int) for value in limits.values()):
        raise UsageError("the `limits` of a WebGPU device are an object of integers")
    device = webgpu_device("webgpu" if CORE in features else "webgpu-compat")
    device.name, device.features = name, set(features)
    device.features |= {_IMPLIED[feature] for feature in features if feature in _IMPLIED}
    device.limits |= limits
    # As in `requestDevice`: a stage's own limit raises the general one, which in core WebGPU then holds for all.
    for slot in "StorageBuffers", "StorageTextures":
        general, own = f"max{slot}PerShaderStage", [f"max{slot}InVertexStage", f"max{slot}InFragmentStage"]
        device.limits[general] = max(device.limits[general], *(limits.get(name, 0) for name in own))
        if CORE in features:
            device.limits |= dict.fromkeys(own, device.limits[general])
    return device


class WebGpuRequirements:
    """`needs` has the entry points that have each need; none, if it is the whole module's."""

    def __init__(self, interface: Interface, entry: str | None = None) -> None:
        self.interface = interface
        self.entry_points = [each for each in interface.entry_points if entry in (None, each.name)]
        self.language_features: list[str] = []
        self.needs: dict[Need, list[str]] = {}
        for each in self.entry_points:
            for need in entry_needs(each):
                self.add(need, each.name)

    def add(self, need: Need, entry: str | None) -> None:
        self.needs.setdefault(need, []).extend([] if entry is None else [entry])

    @property
    def features(self) -> list[str]:
        """For `requiredFeatures`; `core-features-and-limits` is among them if compatibility mode will not do."""
        return sorted({need.name for need in self.needs if need.name and need.value is None})

    @property
    def limits(self) -> dict[str, int]:
        """For `requiredLimits`: those beyond the defaults."""
        raised = [(need.name, need.value) for need in self.needs if need.value is not None and not need.compat_only]
        return {name: value for name, value in sorted(raised) if value > _LIMITS[name][0]}

    def to_dict(self) -> dict[str, object]:
        return {"features": self.features, "language_features": self.language_features.copy(), "limits": self.limits}

    def __str__(self) -> str:
        rows = {
            "features": ", ".join(self.features),
            "language": ", ".join(self.language_features),
            "limits": ", ".join(f"{name} >= {value}" for name, value in self.limits.items()),
        }
        lines = ["WebGPU", *[f"  {name:<12}{text}" for name, text in rows.items() if text]]
        device = webgpu_device("webgpu")
        device.features.clear()
        unmet = [need for need in self.needs if not _is_met(need, device) and not need.compat_only]
        for need in unmet:
            place = describe_place(self.interface.locate(need.place), None)
            lines += [f"  to {need.what}: {_spell(need) or 'nothing in WebGPU allows it'}", f"    at {place}"]
        return "\n".join(map(printable, lines if len(lines) > 1 else [*lines, "  no features or raised limits"]))


def _is_met(need: Need, device: Device) -> bool:
    if need.compat_only and CORE in device.features:
        return True
    return need.name in device.features if need.value is None else need.value <= device.limits[need.name]


def _spell(need: Need) -> str:
    return need.name if need.value is None else f"{need.name} >= {need.value}"


def judge_webgpu(requirements: WebGpuRequirements, device: Device) -> list[Diagnostic]:
    """A missing optional feature is reported once, and so are several limits that one thing is past."""
    found: dict[object, Diagnostic] = {}
    for need, entries in requirements.needs.items():
        if _is_met(need, device):
            continue
        is_optional = need.value is None and need.name not in ("", CORE)
        cause = need.name if is_optional else (need.what, need.place)
        if cause not in found:
            found[cause] = _failure(requirements.interface, need, device)
            if entries and len(requirements.entry_points) > 1:
                found[cause].note(f"needed by {', '.join(entries)}")
        elif not is_optional:
            found[cause].note(f"it also needs {_spell(need)}")
    return [*found.values(), *combined_samplers(requirements)]


def _at(interface: Interface, place: int | Location, code: str, message: str, severity: str = ERROR) -> Diagnostic:
    return Diagnostic(code, message, severity, interface.locate(place), place if isinstance(place, int) else None)


def _failure(interface: Interface, need: Need, device: Device) -> Diagnostic:
    code, subject, severity = "device-feature", f"{device.name} does not promise to", ERROR
    if not need.name:
        subject, cause, advice = "WebGPU cannot", "no device allows it", "keep a variant of the shader without this"
    elif need.value is not None:
        code, cause = "device-limit", f"{device.name} promises {need.name} = {device.limits[need.name]}"
        advice = "stay within the limit, or raise it in `requiredLimits` where the adapter allows"
        if device.is_wgpu_native:
            code, subject, severity = "device-unknown", "the adapter may be unable to", WARNING
            cause = f"WebGPU's default is {need.name} = {device.limits[need.name]}"
    elif need.name == CORE:
        cause, advice = "compatibility mode does not allow it", "do without it, or ask for a core adapter"
    elif need.name in _NATIVE_FEATURES:
        cause, advice = "only wgpu offers that feature", f"use the device `{WGPU_NATIVE}` if only wgpu will run this"
    else:
        cause = f"{device.name} does not have that optional feature"
        advice = f"put {need.name} in `requiredFeatures` where the adapter has it, and keep a variant without it"
    diagnostic = _at(interface, need.place, code, f"{subject} {need.what}", severity)
    diagnostic.label, diagnostic.help = f"needs {_spell(need)}" if need.name else "", need.help or advice
    return diagnostic.note(f"the shader is valid; {cause}")


def combined_samplers(requirements: WebGpuRequirements) -> Iterator[Diagnostic]:
    for resource in dict.fromkeys(use.resource for entry in requirements.entry_points for use in entry.uses):
        if resource.kind == records.COMBINED_IMAGE_SAMPLER:
            message = f"`{resource.name}` must be split for WebGPU, which binds a texture and its sampler separately"
            yield _at(requirements.interface, resource.place, "webgpu-combined-sampler", message, WARNING)


def unknown_sizes(interface: Interface, entries: list[EntryPoint]) -> Iterator[Diagnostic]:
    """Warns of what cannot be held against a limit until an override has a value."""
    for entry in entries:
        unknown = [
            (f"the size of `{each.name}`", each.place)
            for each in entry.memory
            if each.type.count_constant is not None and not each.type.count
        ]
        if entry.stage == "compute" and entry.workgroup_size is None:
            unknown.insert(0, ("the workgroup size", entry.workgroup_size_place))
        for what, place in unknown:
            message = f"{what} depends on an override that has no usable value, so it was not checked"
            diagnostic = _at(interface, place, "webgpu-unknown-size", message, WARNING)
            diagnostic.help = "pass its value with --constant"
            yield diagnostic


def link_webgpu(interfaces: list[Interface], linked: list[Diagnostic]) -> list[Diagnostic]:
    """Amends what `link_stages` found: an input must have the exact type and interpolation of its output."""
    stages = stages_of(interfaces)
    producers = [each for each in stages if each.entry.stage == "vertex"]
    if any(each.severity == ERROR for each in linked):
        return linked
    found = [each for each in linked if each.code != "pipeline-type"]
    for consumer in [each for each in stages if each.entry.stage == "fragment"]:
        wanted = {each.location for each in consumer.entry.inputs} - {None}
        fitting = [each for each in producers if wanted <= {output.location for output in each.entry.outputs}]
        attempts = sorted([list(_mismatches(each, consumer)) for each in fitting], key=len)
        found += attempts[0] if attempts else []
    return found


def _mismatches(producer: Stage, consumer: Stage) -> Iterator[Diagnostic]:
    outputs = {each.location: each for each in producer.entry.outputs}
    for input in consumer.entry.inputs:
        if input.location is not None and not input.members and _form(input) != _form(outputs[input.location]):
            output = outputs[input.location]
            problem = f"{consumer.title} takes {_form(input)} from location {input.location}"
            message = f"{problem}, but is given {_form(output)}"
            diagnostic = consumer.report(input.place, "pipeline-type", message)
            diagnostic.help = "WebGPU needs the same type and the same `@interpolate` on both"
            yield producer.note(diagnostic, output.place, f"{producer.title} writes it here")


def _form(varying: Varying) -> str:
    interpolation = [each for each in (varying.interpolation, varying.sampling) if each not in ("smooth", "center")]
    return " ".join([*interpolation, varying.type.name]).replace("noperspective", "linear")

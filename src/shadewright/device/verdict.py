"""Whether a device meets a shader's requirements, and if not, why."""

from __future__ import annotations

from functools import cache
from typing import Final, final

from shadewright.base.diagnostics import ERROR, WARNING, Diagnostic, Report, ShaderError
from shadewright.device.conditions import (
    BITS,
    EXTENSION,
    FEATURE,
    LIMIT,
    MET,
    PROPERTY,
    UNKNOWN,
    UNMET,
    VERSION,
    Condition,
    bit_names,
    parse_formula,
    spell_formula,
    vulkan_stage,
)
from shadewright.device.descriptors import layout_limits
from shadewright.device.enabling import Enablement, enable_on
from shadewright.device.model import SUBGROUP_STAGES, Device, member_name, stronger, version_name
from shadewright.device.needs import Requirement
from shadewright.device.requirements import Requirements
from shadewright.device.vulkan_tables import EXTENSIONS, FEATURES, PROPERTY_OWNERS
from shadewright.grammar.load import vuid_name
from shadewright.interface.records import Interface, Resource
from shadewright.spirv import stages

_CODES: Final = {VERSION: "device-version", LIMIT: "device-limit"}
# A device without a stage has no subgroup operations in it, for that one reason.
_FEATURE_STAGES: Final = {
    "geometryShader": stages.GEOMETRY,
    "tessellationShader": stages.TESSELLATION,
    "taskShader": stages.TASK | stages.MESH,
    "meshShader": stages.TASK | stages.MESH,
    "rayTracingPipeline": stages.RAY,
}


def judge(requirements: Requirements, device: Device, valid: bool = True) -> list[Diagnostic]:
    """One error for each cause, and a warning for what the description does not say.

    `valid` is whether the module passed validation, which the notes then mention.
    """
    failing = [item for item in requirements.items if item.state(device) != MET]
    if not failing:
        return []
    return _Judge(device, valid, len(set(requirements.entry_points)) > 1).run(failing)


def enablement(requirements: Requirements, device: Device) -> Enablement:
    """What to enable on `device`, for its own Vulkan version. Raises `ShaderError` if it cannot run the shader."""
    report = Report(judge(requirements, device))
    if not report.ok:
        raise ShaderError(report)
    return enable_on(requirements.items, device)


def judge_pipeline(interfaces: list[Interface], device: Device) -> list[Diagnostic]:
    """The limits on all stages together. Each stage's own are `judge`'s."""
    owners: dict[Resource, Interface] = {}
    for interface in interfaces:
        for entry in interface.entry_points:
            for use in entry.uses:
                owners[use.resource] = interface
    failing: list[Requirement] = []
    for requirement, resource in layout_limits(list(owners)):
        if requirement.state(device) != MET:
            requirement.location = owners[resource].locate(resource.place)
            failing.append(requirement)
    return _Judge(device, False, False).run(failing)


def judge_links(linked: list[Diagnostic], device: Device) -> list[Diagnostic]:
    """Matching stages warns of an output that is longer than its input. The device decides whether that can run."""
    judged: list[Diagnostic] = []
    for each in linked:
        if each.vuid != vuid_name(6817):
            judged.append(each)
        elif Condition(FEATURE, "maintenance4").state(device) != MET:
            error = Diagnostic(each.code, each.message, ERROR, each.location, each.instruction, vuid=each.vuid)
            error.help, error.remarks = each.help, each.remarks.copy()
            judged.append(error.note(f"{device.name} does not {'promise' if device.is_profile else 'offer'} it"))
    return judged


@final
class _Judge:
    """After each error it supposes that the device had what was missing, so that one cause is reported once."""

    def __init__(self, device: Device, valid: bool, names_entries: bool) -> None:
        self.device = device
        self.supposed = device
        self.valid = valid
        self.names_entries = names_entries
        self.diagnostics: list[Diagnostic] = []
        self.lacks_features = False
        self.limit_errors: dict[str, Diagnostic] = {}

    def run(self, failing: list[Requirement]) -> list[Diagnostic]:
        # A property means little on a device that lacks its feature, so those come second.
        if len(failing) > 1:
            self.supposed = self.device.copy()
        ordered = [each for each in failing if not _is_measured(each)] + [e for e in failing if _is_measured(e)]
        for item in ordered:
            state = item.state(self.supposed)
            if state == MET or self._is_moot(item):
                continue
            missing = self._missing(item)
            diagnostic = self._unknown(item, missing) if state == UNKNOWN else self._error(item, missing)
            if item.is_limit:
                self._add_limit(diagnostic, item, state)
                continue
            self.diagnostics.append(diagnostic)
            if item is not ordered[-1]:
                for condition in missing:
                    self._suppose(condition)
        return self.diagnostics

    def _add_limit(self, diagnostic: Diagnostic, item: Requirement, state: int) -> None:
        place = item.location
        cause = f"{item.instruction} {place.file} {place.line} {place.column} {item.entry_points} {state}"
        if self.limit_errors.setdefault(cause, diagnostic) is diagnostic:
            self.diagnostics.append(diagnostic)
        else:
            self.limit_errors[cause].note(f"it also {diagnostic.label}")

    def _is_moot(self, item: Requirement) -> bool:
        """Its property belongs to a version, an extension or a feature whose absence is already an error."""
        if not self.lacks_features or not _is_measured(item):
            return False
        measured = item.options[0][-1]
        owner = PROPERTY_OWNERS.get(measured.name.partition("[")[0])
        if owner is not None:
            return owner not in self.device.extensions
        if measured.kind == LIMIT:
            return self.device.limits.get(measured.name) == 0 or self.device.limit(measured.name) is None
        return all(any(each.state(self.device) == UNMET for each in option[:-1]) for option in item.options)

    def _missing(self, item: Requirement) -> list[Condition]:
        """What the nearest alternative lacks."""
        gaps = [[each for each in option if each.state(self.supposed) != MET] for option in item.options]
        if item.state(self.supposed) == UNKNOWN:
            gaps = [gap for gap in gaps if all(each.state(self.supposed) == UNKNOWN for each in gap)]
        # An extension is a smaller step than a new version.
        sizes = [2 * len(gap) + any(each.kind == VERSION for each in gap) for gap in gaps]
        return gaps[sizes.index(min(sizes))] if gaps else []

    def _suppose(self, condition: Condition) -> None:
        supposed, name = self.supposed, condition.name
        if condition.kind in (BITS, PROPERTY):
            if condition.value:
                supposed.limits[name] = stronger(name, supposed.limit(name) or 0, condition.value)
            return
        self.lacks_features = True
        if condition.kind == VERSION:
            supposed.vulkan = max(supposed.vulkan, condition.value)
            supposed.add_mandatory_features(set())
        elif condition.kind == FEATURE:
            supposed.features.add(name)
            self._suppose(Condition(BITS, SUBGROUP_STAGES, vulkan_stage(_FEATURE_STAGES.get(name, 0))))
            version, extensions, _ = FEATURES[name]
            if not supposed.can_enable(name):
                self._suppose(parse_formula(next(iter(extensions)) if extensions else version_name(version))[0][0])
        elif name not in supposed.extensions:
            supposed.extensions.add(name)
            # Every feature of a missing extension is missing for the same reason.
            supposed.features.update(_features_of(name))
            for needed in parse_formula(EXTENSIONS.get(name, ""))[-1]:
                if needed.kind == EXTENSION:
                    self._suppose(needed)

    def _diagnostic(self, code: str, message: str, item: Requirement, cause: str) -> Diagnostic:
        # The wider limits of update-after-bind layouts are for the note.
        options = item.options[:1] if item.is_limit else item.options
        label = f"needs {spell_formula(options, self.device)}" if options else ""
        diagnostic = Diagnostic(code, message, location=item.location, instruction=item.instruction, label=label)
        diagnostic.vuid = item.vuid
        diagnostic.note(f"the shader is valid; {cause}" if self.valid and options else cause)
        if item.reason:
            diagnostic.note(item.reason)
        if self.names_entries and item.entry_points:
            diagnostic.note(f"needed by {', '.join(item.entry_points)}")
        return diagnostic

    def _unknown(self, item: Requirement, missing: list[Condition]) -> Diagnostic:
        cause = f"the description of {self.device.name} does not give {member_name(missing[0].name)}"
        diagnostic = self._diagnostic("device-unknown", f"this device may be unable to {item.what}", item, cause)
        diagnostic.severity = WARNING
        diagnostic.help = "use a full report from a current `vulkaninfo --json`"
        return diagnostic

    def _error(self, item: Requirement, missing: list[Condition]) -> Diagnostic:
        device = self.device
        if not missing:
            diagnostic = self._diagnostic("device-feature", f"Vulkan cannot {item.what}", item, "no device allows it")
            diagnostic.help = item.help or "compile it for Vulkan, without this"
            return diagnostic
        first = next(each for each in missing if each.state(self.supposed) == UNMET)
        subject = "this profile does not promise to" if device.is_profile else "this device cannot"
        cause = f"{device.name} {_shortfall(first, device, len(item.options) == 1)}"
        diagnostic = self._diagnostic(_CODES.get(first.kind, "device-feature"), f"{subject} {item.what}", item, cause)
        if item.is_limit and len(item.options) > 1:
            diagnostic.note(f"an update-after-bind layout would need {spell_formula(item.options[1:], device)}")
        diagnostic.help = item.help or _advice(first, device)
        return diagnostic


@cache
def _features_of(extension: str) -> list[str]:
    return [feature for feature, row in FEATURES.items() if extension in row[1]]


def _is_measured(item: Requirement) -> bool:
    return bool(item.options) and item.options[0][-1].kind in (BITS, PROPERTY, LIMIT)


def _shortfall(condition: Condition, device: Device, is_only_way: bool) -> str:
    has, offer = ("promises", "promise") if device.is_profile else ("has", "offer")
    name, offered = member_name(condition.name), device.limit(condition.name) or 0
    if condition.kind == VERSION:
        return f"{has} only Vulkan {version_name(device.vulkan)}"
    if condition.kind == LIMIT:
        floor = "" if device.limits.get(condition.name) == offered else ", which is what Vulkan itself guarantees"
        return f"{has} {name} = {offered}{floor}"
    if condition.kind == BITS:
        return f"{has} {', '.join(bit_names(condition.name, offered)) or 'nothing'} in {name}"
    if condition.kind == PROPERTY:
        return f"does not {offer} {condition.spell()}"
    if not is_only_way:
        return f"does not {offer} any of these"
    if condition.kind == FEATURE and (device.can_enable(condition.name) or not FEATURES[condition.name][1]):
        return f"does not {offer} the feature"
    return f"does not {offer} the extension"


def _advice(condition: Condition, device: Device) -> str:
    if condition.kind == VERSION:
        return f"compile it for vulkan{version_name(device.vulkan)}"
    if condition.kind == LIMIT:
        return "stay within the limit; if a specialization constant sets the size, pass its value with --constant"
    return "keep a variant of the shader without this, and choose between them by what the device offers"

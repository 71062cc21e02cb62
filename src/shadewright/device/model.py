"""A device: what a report says that one GPU has, or what a profile promises of many."""

from __future__ import annotations

from functools import cache
from typing import Final, final

from mypy_extensions import mypyc_attr

from shadewright.device.vulkan_tables import EXTENSIONS, FEATURES, GUARANTEED, MANDATORY

WGPU_NATIVE: Final = "wgpu-native"
WEBGPU_NAMES: Final = ["webgpu", "webgpu-compat", WGPU_NATIVE]
PORTABILITY: Final = "VK_KHR_portability_subset"
SUBGROUP_OPERATIONS: Final = "subgroupSupportedOperations"
SUBGROUP_STAGES: Final = "subgroupSupportedStages"
# The specification gives these in prose: basic subgroup operations, and the compute stage.
_GUARANTEED_FLAGS: Final = {
    SUBGROUP_OPERATIONS: 1,
    SUBGROUP_STAGES: 32,
    "cooperativeMatrixSupportedStages": 32,
    "cooperativeMatrixSupportedStages.NV": 32,
    "cooperativeVectorSupportedStages": 32,
    "shaderTensorSupportedStages": 32,
}
# Vulkan 1.4 adds clustered subgroup operations and both kinds of rotation, and preserves signed zeros.
_FLAGS_FROM_1_4: Final = {
    SUBGROUP_OPERATIONS: 0x641,
    "shaderSignedZeroInfNanPreserveFloat16": 1,
    "shaderSignedZeroInfNanPreserveFloat32": 1,
}
# These are guaranteed only with shaderImageGatherExtended.
_GATHER_OFFSETS: Final = ("minTexelGatherOffset", "maxTexelGatherOffset")
# The guarantee for these is a sixth for each stage that the device has.
_SHARED_BY_STAGES: Final = {
    "maxDescriptorSetSamplers", "maxDescriptorSetUniformBuffers", "maxDescriptorSetStorageBuffers",
    "maxDescriptorSetSampledImages", "maxDescriptorSetStorageImages",
}  # fmt: skip


@final
@mypyc_attr(serializable=True)
class Device:
    """`vulkan` is 10 * major + minor, or 0 for a WebGPU device, whose features and limits have WebGPU's names.

    Features and limits go by their member's name, whichever struct held them. Where two vendors use one name, the less
    standard adds its tag, as in `meshShader.NV`. Every property is an integer in `limits`: flags are a mask, and the
    elements of an array are named like `maxComputeWorkGroupSize[0]`.
    """

    def __init__(self, name: str, vulkan: int, is_profile: bool) -> None:
        self.name = name
        self.vulkan = vulkan
        self.is_profile = is_profile
        self.extensions: set[str] = set()
        self.features: set[str] = set()
        self.limits: dict[str, int] = {}

    @staticmethod
    def from_dict(description: object) -> Device:
        """From parsed JSON: a report, a file with one profile, or what `to_dict` returned."""
        from shadewright.device.layouts import read_device

        return read_device(description)

    @property
    def is_webgpu(self) -> bool:
        return self.vulkan == 0

    @property
    def is_wgpu_native(self) -> bool:
        return self.vulkan == 0 and self.name == WGPU_NATIVE

    @property
    def api(self) -> str:
        return "WebGPU" if self.is_webgpu else f"Vulkan {version_name(self.vulkan)}"

    def to_dict(self) -> dict[str, object]:
        if self.is_webgpu:
            limits = dict(sorted(self.limits.items()))
            return {"name": self.name, "kind": "webgpu", "features": sorted(self.features), "limits": limits}
        return {
            "name": self.name,
            "kind": "profile" if self.is_profile else "device",
            "vulkan": version_name(self.vulkan),
            "extensions": sorted(self.extensions),
            "features": sorted(self.features),
            "limits": dict(sorted(self.limits.items())),
        }

    def copy(self) -> Device:
        other = Device(self.name, self.vulkan, self.is_profile)
        other.extensions, other.features, other.limits = set(self.extensions), set(self.features), dict(self.limits)
        return other

    def can_enable(self, feature: str) -> bool:
        """Whether its version or one of its extensions has a struct for `feature`."""
        version, extensions, _ = FEATURES[feature]
        return 0 < version <= self.vulkan or not self.extensions.isdisjoint(extensions)

    def limit(self, name: str) -> int | None:
        """What is stated, or else what Vulkan guarantees.

        A profile's number stands even below the guarantee, as for devices of the portability subset. But its flags add
        to Vulkan's, 0 only marks a feature that it lacks, and what Vulkan 1.4 raised may come from an older profile.
        """
        stated = self.limits.get(name)
        if stated is not None and not self.is_profile:
            return stated
        if stated and self.vulkan < 14 and not is_mask(name):
            return stated
        floor, is_raised = guaranteed(name, self.vulkan), guaranteed(name, self.vulkan) != guaranteed(name, 10)
        if floor is None:
            return stated
        if stated:
            return stronger(name, stated, floor) if is_raised or is_mask(name) else stated
        if name in _GATHER_OFFSETS and "shaderImageGatherExtended" not in self.features:
            return 0
        if name in _SHARED_BY_STAGES and not is_raised:
            return floor // 6 * (3 + ("geometryShader" in self.features) + 2 * ("tessellationShader" in self.features))
        return floor

    def add_dependencies(self) -> None:
        """Adds the extensions without which a device of its version cannot have those that it has."""
        pending = list(self.extensions)
        while pending:
            options = [option.split("+") for option in EXTENSIONS.get(pending.pop(), "").split(",")]
            own = version_name(self.vulkan)
            possible = [option for option in options if all(each <= own for each in option if each.startswith("1."))]
            for name in possible[0] if possible else []:
                if name in EXTENSIONS and name not in self.extensions and all(name in each for each in possible):
                    self.extensions.add(name)
                    pending.append(name)

    def add_mandatory_features(self, denied: set[str]) -> None:
        """Adds what its version, extensions and other features oblige it to have, unless it says otherwise."""
        facts = self.extensions | self.features | {version_name(version) for version in range(10, self.vulkan + 1)}
        known = 0
        while known < len(facts):
            known = len(facts)
            for conditions, features in _mandatory():
                if conditions <= facts:
                    added = features - denied
                    facts |= added
                    self.features |= added

    def __repr__(self) -> str:
        return f"<Device {self.name}, {self.api}>"


@cache
def _mandatory() -> list[tuple[set[str], set[str]]]:
    """What obliges a device to have some features, and those features."""
    rows = [(option, features) for formula, features in MANDATORY.items() for option in formula.split(",")]
    return [(set(option.split("+")), set(features.split())) for option, features in rows]


def version_name(vulkan: int) -> str:
    return f"{vulkan // 10}.{vulkan % 10}"


def member_name(key: str) -> str:
    """A feature or limit as Vulkan spells it, without our vendor tag."""
    name, _, tag = key.partition(".")
    return name + tag[tag.index("[") :] if "[" in tag else name


def guaranteed(name: str, vulkan: int) -> int | None:
    pair = GUARANTEED.get(name)
    if pair is not None:
        return pair[1] if vulkan >= 14 else pair[0]
    return _FLAGS_FROM_1_4[name] if vulkan >= 14 and name in _FLAGS_FROM_1_4 else _GUARANTEED_FLAGS.get(name)


def is_mask(name: str) -> bool:
    return name == SUBGROUP_OPERATIONS or "SupportedStages" in name


def lower_is_better(name: str) -> bool:
    return name.startswith("min") or "Granularity" in name or "Reserved" in name


def stronger(name: str, one: int, other: int) -> int:
    """The value of a limit on a device that keeps both promises."""
    if is_mask(name):
        return one | other
    return min(one, other) if lower_is_better(name) else max(one, other)


def weaker(name: str, one: int, other: int) -> int:
    """The value of a limit that a device has whichever promise it keeps."""
    if is_mask(name):
        return one & other
    return max(one, other) if lower_is_better(name) else min(one, other)

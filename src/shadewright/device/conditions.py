"""The conditions that a requirement's formula is made of, and whether a device meets them."""

from __future__ import annotations

from typing import Final, final

from shadewright.base.numerics import round_up
from shadewright.device.model import (
    PORTABILITY,
    SUBGROUP_OPERATIONS,
    Device,
    lower_is_better,
    member_name,
    version_name,
)
from shadewright.device.vulkan_tables import FEATURES, FLAGS
from shadewright.spirv import stages

VERSION: Final = "version"
EXTENSION: Final = "extension"
FEATURE: Final = "feature"
# A boolean or ranked property, bits of a mask, and a number.
PROPERTY: Final = "property"
BITS: Final = "bits"
LIMIT: Final = "limit"

# Ordered, so that "and" is the least and "or" the greatest.
UNMET: Final = 0
UNKNOWN: Final = 1
MET: Final = 2

_STAGE_FLAGS: Final = {
    stages.VERTEX: "VERTEX_BIT", stages.TESSELLATION_CONTROL: "TESSELLATION_CONTROL_BIT",
    stages.TESSELLATION_EVALUATION: "TESSELLATION_EVALUATION_BIT", stages.GEOMETRY: "GEOMETRY_BIT",
    stages.FRAGMENT: "FRAGMENT_BIT", stages.COMPUTE: "COMPUTE_BIT", stages.TASK: "TASK_BIT_EXT",
    stages.MESH: "MESH_BIT_EXT", stages.RAY_GENERATION: "RAYGEN_BIT_KHR", stages.INTERSECTION: "INTERSECTION_BIT_KHR",
    stages.ANY_HIT: "ANY_HIT_BIT_KHR", stages.CLOSEST_HIT: "CLOSEST_HIT_BIT_KHR", stages.MISS: "MISS_BIT_KHR",
    stages.CALLABLE: "CALLABLE_BIT_KHR",
}  # fmt: skip
# In the order of VkSubgroupFeatureFlagBits.
_OPERATIONS: Final = "basic vote arithmetic ballot shuffle shuffle_relative clustered quad partitioned".split()
_INDEPENDENCE: Final = ["NONE", "32_BIT_ONLY", "ALL"]
# Shared, and never added to.
_NOTHING_ROUNDED: Final[list[tuple[int, int, str]]] = []
_NOTHING_RESERVED: Final[list[str]] = []


@final
class Condition:
    """One thing that a device must have. `value` is a version, the bits of a mask, or how far a limit must reach."""

    def __init__(self, kind: str, name: str, value: int = 0) -> None:
        self.kind = kind
        self.name = name
        self.value = value
        # What a limit must also hold: (size, count, the limit that rounds the count up), and what a limit reserves.
        self.rounded = _NOTHING_ROUNDED
        self.reserved = _NOTHING_RESERVED

    @property
    def portability(self) -> bool:
        """Only a device of the portability subset can lack it."""
        return self.kind == FEATURE and PORTABILITY in FEATURES[self.name][1]

    def amount(self, device: Device | None = None) -> int:
        """How far the limit must reach on `device`; without one, on the device that needs least."""
        total = self.value
        for size, count, granularity in self.rounded:
            total += size * round_up(count, max(device.limit(granularity) or 1, 1) if device is not None else 1)
        for name in self.reserved:
            total += (device.limit(name) or 0) if device is not None else 0
        return total

    def state(self, device: Device) -> int:
        if self.kind == VERSION:
            return MET if device.vulkan >= self.value else UNMET
        if self.kind == EXTENSION:
            return MET if self.name in device.extensions else UNMET
        if self.kind == FEATURE:
            if self.portability and PORTABILITY not in device.extensions:
                return MET
            return MET if self.name in device.features and device.can_enable(self.name) else UNMET
        offered = device.limit(self.name)
        if offered is None:
            return UNMET if device.is_profile and self.kind == PROPERTY else UNKNOWN
        if self.fits(offered, device):
            return MET
        return UNMET if device.is_profile or self.name in device.limits else UNKNOWN

    def fits(self, offered: int, device: Device | None) -> bool:
        if self.kind == BITS:
            return offered & self.value == self.value
        return offered <= self.value if lower_is_better(self.name) else offered >= self.amount(device)

    def spell(self, device: Device | None = None) -> str:
        name = member_name(self.name)
        if self.kind == VERSION:
            return f"Vulkan {self.name}"
        if self.kind == FEATURE:
            return name + _sources(self.name)
        if self.kind == BITS:
            return f"{' and '.join(bit_names(self.name, self.value))} in {name}"
        if self.kind == LIMIT:
            return f"{name} {'<=' if lower_is_better(name) else '>='} {self.amount(device)}"
        if name.endswith("Independence"):
            return f"{name} = {' or '.join(_INDEPENDENCE[self.value :])}"
        return name

    def to_dict(self) -> dict[str, object]:
        if self.kind == VERSION:
            return {"vulkan": self.name}
        name = member_name(self.name)
        if self.kind == FEATURE:
            return {FEATURE: name, "extensions": list(FEATURES[self.name][1])}
        if self.kind == BITS:
            return {PROPERTY: name, "includes": bit_names(self.name, self.value)}
        return {self.kind: name} if self.kind == EXTENSION else {self.kind: name, "value": self.amount()}


def parse_formula(formula: str | None) -> list[list[Condition]]:
    """Commas separate alternatives and plus signs their conditions. The empty formula is always met, None never."""
    if formula is None:
        return []
    return [[_condition(text) for text in option.split("+") if text] for option in formula.split(",")]


def option_state(option: list[Condition], device: Device) -> int:
    state = MET
    for condition in option:
        state = min(state, condition.state(device))
    return state


def formula_state(options: list[list[Condition]], device: Device) -> int:
    state = UNMET
    for option in options:
        state = max(state, option_state(option, device))
        if state == MET:
            break
    return state


def spell_formula(options: list[list[Condition]], device: Device | None = None) -> str:
    spelled = [" and ".join([condition.spell(device) for condition in option]) for option in options]
    return (", or " if any(len(option) > 1 for option in options) else " or ").join(spelled)


def vulkan_stage(stage: int) -> int:
    """The VkShaderStageFlagBits of a mask of `spirv.stages`; a kernel has none."""
    return (
        sum([FLAGS[f"VK_SHADER_STAGE_{flag}"] for mask, flag in _STAGE_FLAGS.items() if mask & stage]) if stage else 0
    )


def bit_names(name: str, mask: int) -> list[str]:
    if not mask:
        return []
    if name == SUBGROUP_OPERATIONS:
        return [operation for bit, operation in enumerate(_OPERATIONS) if mask >> bit & 1]
    return [stages.stage_names(stage)[0] for stage in _STAGE_FLAGS if vulkan_stage(stage) & mask]


def _condition(text: str) -> Condition:
    if text.startswith("1."):
        return Condition(VERSION, text, 10 + int(text[2:]))
    if text.startswith("VK_"):
        return Condition(EXTENSION, text)
    for sign, kind in [("&", BITS), (">=", PROPERTY)]:
        name, found, value = text.partition(sign)
        if found:
            return Condition(kind, name, int(value))
    return Condition(FEATURE, text)


def _sources(feature: str) -> str:
    version, extensions, _ = FEATURES[feature]
    sources = ([f"Vulkan {version_name(version)}"] if version > 10 else []) + list(extensions)
    return f" ({' or '.join(sources)})" if sources else ""

"""Chooses among each requirement's alternatives, and says exactly what to enable."""

from __future__ import annotations

from functools import cache
from typing import Final, final

from shadewright.device.conditions import (
    BITS,
    EXTENSION,
    FEATURE,
    LIMIT,
    MET,
    UNKNOWN,
    VERSION,
    Condition,
    bit_names,
    option_state,
    parse_formula,
)
from shadewright.device.model import (
    PORTABILITY,
    SUBGROUP_OPERATIONS,
    SUBGROUP_STAGES,
    Device,
    member_name,
    stronger,
    version_name,
)
from shadewright.device.needs import Requirement
from shadewright.device.vulkan_tables import EXTENSIONS, FEATURES

NEWEST_VULKAN: Final = 14
_VULKAN_12: Final = "VkPhysicalDeviceVulkan12Features"


@final
class Enablement:
    """What to ask for when creating a device of version `vulkan`, and what it must then have.

    `feature_structs` maps each struct to its members. `portability` are features that only a device of the portability
    subset can lack; for such a device they are in `feature_structs` too.
    """

    def __init__(self, vulkan: int) -> None:
        self.vulkan = version_name(vulkan)
        self.extensions: list[str] = []
        self.features: list[str] = []
        self.feature_structs: dict[str, list[str]] = {}
        self.portability: list[str] = []
        self.subgroup_operations: list[str] = []
        self.subgroup_stages: list[str] = []
        self.properties: list[str] = []
        self.limits: dict[str, int] = {}

    def to_dict(self) -> dict[str, object]:
        return {
            "vulkan": self.vulkan,
            "extensions": self.extensions.copy(),
            "features": self.features.copy(),
            "feature_structs": {struct: members.copy() for struct, members in self.feature_structs.items()},
            "portability": self.portability.copy(),
            "subgroup_operations": self.subgroup_operations.copy(),
            "subgroup_stages": self.subgroup_stages.copy(),
            "properties": self.properties.copy(),
            "limits": self.limits.copy(),
        }


def enable_on(requirements: list[Requirement], device: Device) -> Enablement:
    return _Chooser(device.vulkan, device).choose(requirements)


def enable_anywhere(requirements: list[Requirement], lowest: int) -> Enablement:
    """For the first version from `lowest` on with which some device could meet everything."""
    for vulkan in range(lowest, NEWEST_VULKAN):
        chooser = _Chooser(vulkan, None)
        if all(not each.options or chooser.possible(each.options) for each in requirements):
            return chooser.choose(requirements)
    return _Chooser(NEWEST_VULKAN, None).choose(requirements)


@cache
def _can_exist(extension: str, vulkan: int) -> bool:
    # Dependencies come from the registry, where they are a few deep.
    return bool(_Chooser(vulkan, None).possible(parse_formula(EXTENSIONS.get(extension, ""))))


@final
class _Chooser:
    """Without a device, it chooses for one that has every extension and feature of its version."""

    def __init__(self, vulkan: int, device: Device | None) -> None:
        self.vulkan = vulkan
        self.device = device
        self.result = Enablement(vulkan)
        self.extensions: set[str] = set()
        self.features: set[str] = set()
        self.values: dict[str, int] = {}

    def choose(self, requirements: list[Requirement]) -> Enablement:
        formulas = [self.possible(requirement.options) for requirement in requirements]
        # What leaves no choice goes first, so that the rest can make do with it.
        for options in sorted(formulas, key=len):
            self._take_one(options)
        if self.device is not None and PORTABILITY in self.device.extensions:
            self.extensions.add(PORTABILITY)
        for feature in sorted(self.features):
            self._place(feature)
        return self._finish()

    def possible(self, options: list[list[Condition]]) -> list[list[Condition]]:
        device = self.device
        if device is None:
            return [option for option in options if all(self._exists(condition) for condition in option)]
        met = [option for option in options if option_state(option, device) == MET]
        return met or [option for option in options if option_state(option, device) == UNKNOWN]

    def _exists(self, condition: Condition) -> bool:
        if condition.kind == VERSION:
            return condition.value <= self.vulkan
        if condition.kind == FEATURE:
            return self._is_core(condition.name) or bool(self._providers(condition.name))
        return condition.kind != EXTENSION or self._offers(condition.name)

    def _offers(self, extension: str) -> bool:
        if self.device is not None:
            return extension in self.device.extensions
        return _can_exist(extension, self.vulkan)

    def _is_core(self, feature: str) -> bool:
        return 0 < FEATURES[feature][0] <= self.vulkan

    def _providers(self, feature: str) -> list[str]:
        return [extension for extension in FEATURES[feature][1] if self._offers(extension)]

    def _cost(self, option: list[Condition]) -> int:
        """How much it adds. A feature of an extension that is chosen already counts half."""
        cost = 0
        for condition in option:
            if condition.kind == EXTENSION and condition.name not in self.extensions:
                cost += 2
            elif condition.kind == FEATURE and condition.name not in self.features:
                cost += 2 if self.extensions.isdisjoint(FEATURES[condition.name][1]) else 1
        return cost

    def _take_one(self, options: list[list[Condition]]) -> None:
        costs = [self._cost(option) for option in options]
        for condition in options[costs.index(min(costs))] if options else []:
            name = condition.name
            if condition.kind == EXTENSION:
                self._add_extension(name)
            elif condition.kind == FEATURE:
                self.features.add(name)
            elif condition.kind in (BITS, LIMIT):
                amount = condition.amount(self.device)
                self.values[name] = stronger(name, self.values.get(name, amount), amount)
            elif condition.kind != VERSION and condition.spell() not in self.result.properties:
                self.result.properties.append(condition.spell())

    def _add_extension(self, name: str) -> None:
        if name not in self.extensions:
            self.extensions.add(name)
            self._take_one(self.possible(parse_formula(EXTENSIONS.get(name, ""))))

    def _place(self, feature: str) -> None:
        _, by_extension, by_version = FEATURES[feature]
        if PORTABILITY in by_extension:
            self.result.portability.append(feature)
            if PORTABILITY not in self.extensions:
                return
        if self._is_core(feature):
            struct = by_version[max([version for version in by_version if version <= self.vulkan])]
        else:
            providers = [each for each in by_extension if each in self.extensions] or self._providers(feature)
            self._add_extension(providers[0])
            struct = by_extension[providers[0]]
        self.result.features.append(member_name(feature))
        self.result.feature_structs.setdefault(struct, []).append(member_name(feature))

    def _finish(self) -> Enablement:
        result = self.result
        if "VK_EXT_shader_viewport_index_layer" in self.extensions and _VULKAN_12 in result.feature_structs:
            # Vulkan refuses that extension beside this struct unless the struct enables the same.
            for feature in sorted({"shaderOutputLayer", "shaderOutputViewportIndex"} - self.features):
                self._place(feature)
        result.extensions = sorted(self.extensions)
        result.subgroup_operations = bit_names(SUBGROUP_OPERATIONS, self.values.pop(SUBGROUP_OPERATIONS, 0))
        result.subgroup_stages = bit_names(SUBGROUP_STAGES, self.values.pop(SUBGROUP_STAGES, 0))
        for name, value in self.values.items():
            if "SupportedStages" in name:
                result.properties.append(Condition(BITS, name, value).spell())
            else:
                result.limits[member_name(name)] = value
        return result

"""Vulkan's feature and property structs, as JSON spells them, flattened into names and integers."""
# interpreted

from __future__ import annotations

import re
from typing import Any, TypeVar

from shadewright.base.diagnostics import UsageError
from shadewright.device.formats import EXTENDED, storage_support, vulkan_format
from shadewright.device.model import Device, is_mask, stronger, weaker
from shadewright.device.vulkan_tables import FEATURES, FLAGS, QUALIFIED

_T = TypeVar("_T")
_JSON_NAMES = {dict: "an object", list: "a list", str: "a string", int: "a number"}
_SUBGROUP_MEMBERS = {
    "supportedStages": "subgroupSupportedStages",
    "supportedOperations": "subgroupSupportedOperations",
    "quadOperationsInAllStages": "subgroupQuadOperationsInAllStages",
}
# VkShaderFloatControlsIndependence by name and by value, ranked so that more independence is a larger number.
_INDEPENDENCE = {"NONE": 0, "32_BIT_ONLY": 1, "ALL": 2, "2": 0, "0": 1, "1": 2}
_TRUTH = {"true": 1, "VK_TRUE": 1, "false": 0, "VK_FALSE": 0}
_UPPER_CASE = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def expect(value: object, kind: type[_T], what: str) -> _T:
    if not isinstance(value, kind):
        raise UsageError(f"{what} must be {_JSON_NAMES[kind]}, not {repr(value)[:40]}")
    return value


def vulkan_version(value: object, what: str) -> int:
    """From "1.3.246" or from the packed integer."""
    if isinstance(value, str) and (spelled := re.match(r"1\.(\d)\b", value)):
        return 10 + int(spelled[1])
    packed = _integer(value) or 0
    if packed >> 22 != 1 or packed >> 12 & 0x3FF > 9:
        raise UsageError(f'{what} must be a Vulkan version such as "1.3.0", not {repr(value)[:40]}')
    return 10 + (packed >> 12 & 0x3FF)


class Facts:
    """What some part of a description states. `denied` are the features that it sets to false."""

    def __init__(self) -> None:
        self.device_name = ""
        self.vulkan = 0
        self.extensions: set[str] = set()
        self.features: set[str] = set()
        self.denied: set[str] = set()
        self.limits: dict[str, int] = {}

    def add_extensions(self, listed: object) -> None:
        """An object of revisions, or a list of names or of VkExtensionProperties."""
        for each in listed if isinstance(listed, dict) else expect(listed, list, "the extensions"):
            name = each.get("extensionName") if isinstance(each, dict) else each
            self.extensions.add(expect(name, str, "an extension's name"))

    def add_features(self, owner: str, members: object) -> None:
        """`owner` is the struct or the extension that has the members."""
        for member, value in expect(members, dict, owner).items():
            key = _key(owner, member)
            if member == "features" and isinstance(value, dict):
                self.add_features(owner, {name: each for name, each in value.items() if name != member})
            elif key in FEATURES:
                state = _integer(value)
                if state is None:
                    raise UsageError(f"{member} must be true or false, not {repr(value)[:40]}")
                (self.features if state else self.denied).add(key)

    def add_properties(self, owner: str, members: object) -> None:
        pending: list[tuple[str, dict[str, Any]]] = [(owner, expect(members, dict, owner))]
        while pending:
            struct, values = pending.pop()
            renamed = _SUBGROUP_MEMBERS if "subgroupproperties" in struct.lower() else {}
            for member, value in values.items():
                if not isinstance(value, dict):
                    self._add_property(renamed.get(member) or _key(struct, member), value)
                elif member in ("properties", "limits", "subgroupProperties"):
                    pending.append((member, value))
                elif value.keys() == {"width", "height"}:
                    self._add_property(_key(struct, member), [value["width"], value["height"]])

    def add_formats(self, formats: dict[str, Any]) -> None:
        """Whether storage images can have the formats that not every device gives them."""
        for name in EXTENDED:
            for struct in expect(formats.get(f"VK_FORMAT_{vulkan_format(name)}", {}), dict, "a format").values():
                # VkFormatProperties2 holds a VkFormatProperties.
                inner = expect(struct, dict, "a format's properties").get("formatProperties", struct)
                listed = expect(inner, dict, "formatProperties").get("optimalTilingFeatures")
                if isinstance(listed, list):
                    has = any(str(flag).removesuffix("_KHR").endswith("_STORAGE_IMAGE_BIT") for flag in listed)
                    self._state(storage_support(name), int(has))

    def _add_property(self, key: str, value: object) -> None:
        if key == "deviceName":
            self.device_name = expect(value, str, key)
        elif key == "apiVersion":
            self.vulkan = vulkan_version(value, key)
        elif is_mask(key):
            self._state(key, _mask(key, value))
        elif key.endswith("Independence"):
            rank = _INDEPENDENCE.get(str(value).removesuffix("_KHR").rpartition("INDEPENDENCE_")[2])
            self._state(key, expect(value if rank is None else rank, int, key))
        elif isinstance(value, list):
            for index, element in enumerate(value if key.startswith("max") else []):
                self._add_number(f"{key}[{index}]", element)
        else:
            self._add_number(key, value)

    def _add_number(self, key: str, value: object) -> None:
        number = _integer(value)
        if number is not None:
            self._state(key, number)

    def _state(self, key: str, value: int) -> None:
        self.limits[key] = stronger(key, self.limits[key], value) if key in self.limits else value

    def include(self, other: Facts) -> None:
        """Both hold."""
        self.device_name = self.device_name or other.device_name
        self.vulkan = max(self.vulkan, other.vulkan)
        self.extensions |= other.extensions
        self.features |= other.features
        self.denied |= other.denied
        for key, value in other.limits.items():
            self._state(key, value)

    def keep_common(self, other: Facts) -> None:
        """Only one of the two need hold."""
        self.vulkan = min(self.vulkan, other.vulkan)
        self.extensions &= other.extensions
        self.features &= other.features
        shared = [key for key in self.limits if key in other.limits]
        self.limits = {key: weaker(key, self.limits[key], other.limits[key]) for key in shared}

    def as_stated(self, name: str, is_profile: bool) -> Device:
        if not self.vulkan:
            raise UsageError('it gives no Vulkan version; add "api-version" to a profile, or apiVersion to a report')
        device = Device(name, self.vulkan, is_profile)
        device.extensions, device.features, device.limits = self.extensions, self.features, self.limits
        return device

    def device(self, name: str, is_profile: bool) -> Device:
        """With all that follows from what is stated."""
        device = self.as_stated(name, is_profile)
        if is_profile:
            device.add_dependencies()
        # In a profile, false only means "not asked for".
        device.add_mandatory_features(set() if is_profile else self.denied)
        return device


def _key(owner: str, member: str) -> str:
    vendor = owner.split("_")[1] if owner.startswith("VK_") else owner[len(owner.rstrip(_UPPER_CASE)) :]
    qualified = f"{member}.{vendor}"
    return qualified if qualified in QUALIFIED else member


def _integer(value: object) -> int | None:
    """Some exporters write numbers and booleans as strings."""
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, str):
        return None
    try:
        return _TRUTH[value] if value in _TRUTH else int(value, 0)
    except ValueError:
        return None


def _mask(key: str, value: object) -> int:
    number = _integer(value)
    if number is not None:
        return number
    listed = {FLAGS.get(expect(name, str, f"a flag of {key}"), 0) for name in expect(value, list, key)}
    single = sum(bits for bits in listed if bits.bit_count() == 1)
    mask = single
    # gpuinfo.org lists ALL and ALL_GRAPHICS whenever one of their stages is there.
    for bits in listed:
        mask |= 0 if bits & single else bits
    return mask

"""The JSON layouts that describe a device: Vulkan profiles, the older devsim and gpuinfo.org reports, and our own."""
# interpreted

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from shadewright.base.diagnostics import UsageError
from shadewright.device.facts import Facts, expect, vulkan_version
from shadewright.device.model import Device

Document = dict[str, Any]
HOW_TO_CAPTURE = "make one with `vulkaninfo --json`, or export one from vulkan.gpuinfo.org"


def read_device(description: object, wanted: str = "", find: Callable[[str], Document | None] | None = None) -> Device:
    """`wanted` picks a profile. `find` gives the document that has a profile which this one extends."""
    if isinstance(description, dict) and description.get("kind") == "webgpu":
        from shadewright.device.webgpu import read_webgpu

        return read_webgpu(description)
    document = description if isinstance(description, dict) else {}
    # gpuinfo.org's own reports list the profiles that the device meets under the same key.
    if "capabilities" in document or isinstance(document.get("profiles"), dict):
        return _read_profile(document, _choose(profiles_in(document), wanted), find)
    if wanted:
        raise UsageError(f"it describes one device and has no profiles, so leave out #{wanted}")
    if "vulkan" in document:
        return _read_own(document)
    if "VkPhysicalDeviceProperties" in document or isinstance(document.get("properties"), dict):
        return _read_old_report(document)
    raise UsageError(f"it is JSON, but neither a device report nor a Vulkan profile; {HOW_TO_CAPTURE}")


def built_in_facts(name: str) -> Facts | None:
    """By its short or its published name."""
    from shadewright.device.profile_tables import PROFILES

    for short, (published, vulkan, extensions, features, limits) in PROFILES.items():
        if name in (short, published):
            facts = Facts()
            facts.vulkan, facts.limits = vulkan, dict(limits)
            facts.extensions, facts.features = set(extensions.split()), set(features.split())
            return facts
    return None


def profiles_in(document: Document) -> Document:
    return expect(document.get("profiles"), dict, '"profiles"')


def _choose(profiles: Document, wanted: str) -> str:
    if not profiles:
        raise UsageError("it has no profiles")
    ending = wanted.lower().replace("-", "_").replace(".", "_")
    matches = [wanted] if wanted in profiles else [name for name in profiles if name.lower().endswith(ending)]
    if len(matches) == 1:
        return matches[0]
    problem = f"no profile in it is named {wanted}" if not matches else f"it has {len(matches)} profiles"
    raise UsageError(f"{problem}; pick one with FILE#NAME: {', '.join(matches or profiles)}")


def _read_profile(document: Document, name: str, find: Callable[[str], Document | None] | None) -> Device:
    facts = Facts()
    seen = {name}
    pending = [(name, document)]
    while pending:
        current, source = pending.pop()
        profile = expect(profiles_in(source)[current], dict, f"profile {current}")
        _add_profile(facts, profile, expect(source.get("capabilities", {}), dict, '"capabilities"'))
        for parent in expect(profile.get("profiles", []), list, f'"profiles" of {current}'):
            if expect(parent, str, "a profile's name") in seen:
                continue
            seen.add(parent)
            home = source if parent in profiles_in(source) else find(parent) if find else None
            if home is not None:
                pending.append((parent, home))
            elif built_in := built_in_facts(parent):
                facts.include(built_in)
            else:
                raise UsageError(f"{current} extends {parent}, which is not built in; put its file in the same folder")
    # Reports are exported as profiles too, and differ in naming one device.
    if not facts.device_name and name.startswith(("VP_GPUINFO_", "VP_VULKANINFO_")):
        facts.device_name = str(profiles_in(document)[name].get("label") or name).partition(" driver ")[0]
    return facts.device(facts.device_name or name, not facts.device_name)


def _add_profile(facts: Facts, profile: Document, blocks: Document) -> None:
    if "api-version" in profile:
        facts.vulkan = max(facts.vulkan, vulkan_version(profile["api-version"], '"api-version"'))
    for listed in expect(profile.get("capabilities", []), list, 'a profile\'s "capabilities"'):
        alternatives = [_read_block(blocks, name) for name in (listed if isinstance(listed, list) else [listed])]
        for other in alternatives[1:]:
            alternatives[0].keep_common(other)
        if alternatives:
            facts.include(alternatives[0])


def _read_block(blocks: Document, name: object) -> Facts:
    key = expect(name, str, "a capability block's name")
    if key not in blocks:
        raise UsageError(f'a profile lists the block "{key}", which "capabilities" does not have')
    block = expect(blocks[key], dict, f'the block "{key}"')
    facts = Facts()
    facts.add_extensions(block.get("extensions", {}))
    for struct, members in expect(block.get("features", {}), dict, '"features"').items():
        facts.add_features(struct, members)
    for struct, members in expect(block.get("properties", {}), dict, '"properties"').items():
        facts.add_properties(struct, members)
    facts.add_formats(expect(block.get("formats", {}), dict, '"formats"'))
    return facts


def _read_old_report(document: Document) -> Device:
    facts = Facts()
    for key, value in document.items():
        is_struct = key.startswith("VkPhysicalDevice")
        if key in ("ArrayOfVkExtensionProperties", "extensions"):
            facts.add_extensions(value)
        elif key == "features" or (is_struct and "Features" in key):
            facts.add_features(key, value)
        elif key == "properties" or (is_struct and "Properties" in key):
            facts.add_properties(key, value)
        elif key.startswith("core1"):
            facts.add_features(key, expect(value, dict, key).get("features", {}))
            facts.add_properties(key, value.get("properties", {}))
    extended = expect(document.get("extended", {}), dict, '"extended"')
    for key, field, add in (
        ("devicefeatures2", "supported", facts.add_features),
        ("deviceproperties2", "value", facts.add_properties),
    ):
        for listed in expect(extended.get(key, []), list, key):
            row = expect(listed, dict, f"an entry of {key}")
            add(str(row.get("extension")), {str(row.get("name")): row.get(field)})
    return facts.device(facts.device_name or "this device", False)


def _read_own(document: Document) -> Device:
    facts = Facts()
    facts.vulkan = vulkan_version(document["vulkan"], '"vulkan"')
    facts.add_extensions(document.get("extensions", []))
    listed = expect(document.get("features", []), list, '"features"')
    facts.features = {expect(name, str, "a feature's name") for name in listed}
    for key, value in expect(document.get("limits", {}), dict, '"limits"').items():
        if isinstance(value, list):
            facts.add_properties("limits", {key: value})
        else:
            facts.limits[key] = int(expect(value, int, key))
    return facts.device(expect(document.get("name", "this device"), str, '"name"'), document.get("kind") == "profile")

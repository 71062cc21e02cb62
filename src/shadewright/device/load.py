"""Finds a device by the name that a user gives."""
# interpreted

from __future__ import annotations

import os

from shadewright.base.diagnostics import UsageError
from shadewright.base.files import read_file, text_of
from shadewright.device.layouts import HOW_TO_CAPTURE, Document, built_in_facts, read_device
from shadewright.device.model import WEBGPU_NAMES, Device


def built_in_names() -> list[str]:
    from shadewright.device.profile_tables import PROFILES

    return [*PROFILES, *WEBGPU_NAMES]


def load_device(name: str) -> Device:
    """`name` is a file, `FILE#NAME` or a built-in name."""
    if os.path.exists(name) and not os.path.isdir(name):
        return _load_file(name, "")
    path, mark, wanted = name.rpartition("#")
    if mark:
        return _load_file(path, wanted)
    if name.lower().endswith(".json") or os.path.dirname(name):
        return _load_file(name, "")
    if name in WEBGPU_NAMES:
        from shadewright.device.webgpu import webgpu_device

        return webgpu_device(name)
    facts = built_in_facts(name)
    if facts is not None:
        # The table already has what follows from a profile's version and extensions.
        return facts.as_stated(name, True)
    raise UsageError(f"no device file or built-in device is named {name!r}; built in are {', '.join(built_in_names())}")


def _load_file(path: str, wanted: str) -> Device:
    try:
        return read_device(_parse(path), wanted, lambda profile: _sibling_with(path, profile))
    except UsageError as error:
        raise UsageError(f"cannot use {path} as a device: {error}") from None


def _parse(path: str) -> object:
    import json

    text = text_of(read_file(path))
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        if not text.strip():
            raise UsageError("it is empty; `vulkaninfo --json` writes a file of its own, named VP_*.json") from None
        if "VULKANINFO" in text[:8192]:
            raise UsageError("it is vulkaninfo's text; run `vulkaninfo --json` and pass the file it writes") from None
        raise UsageError(f"it is not valid JSON ({error}); {HOW_TO_CAPTURE}") from None


def _sibling_with(path: str, profile: str) -> Document | None:
    folder = os.path.dirname(path) or "."
    names = [each.name for each in os.scandir(folder) if each.name.lower().endswith(".json") and each.is_file()]
    # Files are mostly named after their profiles, so the likeliest is read first.
    for name in sorted(names, key=lambda name: (not profile.startswith(name[: -len(".json")]), name)):
        try:
            document = _parse(os.path.join(folder, name))
        except (UsageError, OSError):
            continue
        if (
            isinstance(document, dict)
            and isinstance(document.get("profiles"), dict)
            and profile in document["profiles"]
        ):
            return document
    return None

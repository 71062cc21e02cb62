"""The built-in devices: what the published Vulkan profiles promise that shaders can depend on."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from tables import heading

SOURCE = (
    "the Vulkan profiles of The Khronos Group (roadmap),\n"
    "Google (Android) and LunarG (desktop baseline, minimum requirements), all Apache-2.0"
)
SHORT_NAMES = {
    r"VP_KHR_roadmap_(\d+)": r"roadmap-\1",
    r"VP_ANDROID_(?:vulkan_profile|baseline)_(\d+)": r"android-\1",
    r"VP_ANDROID_(\d+)_(?:requirements|minimums)": r"android-\1",
    r"VP_LUNARG_desktop_baseline_(\d+)": r"desktop-baseline-\1",
    r"VP_LUNARG_minimum_requirements_1_(\d)": r"minimum-1.\1",
}


def tables(folder: Path) -> Iterator[tuple[str, str]]:
    # These read the Vulkan tables, which the same run may have just written.
    from shadewright.device import load, vulkan_tables

    wanted = shader_names(Path(load.__file__).parent, vulkan_tables)
    profiles = {}
    for path in sorted(folder.glob("VP_*.json")):
        for name in json.loads(path.read_bytes())["profiles"]:
            for pattern in [pattern for pattern in SHORT_NAMES if re.fullmatch(pattern, name)]:
                device = load.load_device(f"{path}#{name}")
                device.extensions &= wanted
                device.features = {key for key in device.features if bare(key) in wanted or key.startswith("shader")}
                # Loading a built-in device derives nothing.
                device.add_mandatory_features(set())
                profiles[re.sub(pattern, SHORT_NAMES[pattern], name)] = (
                    name,
                    device.vulkan,
                    " ".join(sorted(device.extensions)),
                    " ".join(sorted(device.features)),
                    {key: value for key, value in sorted(device.limits.items()) if bare(key) in wanted},
                )
    rows = "".join(
        f"{name!r}: (\n" + "".join(f"{part!r},\n" for part in row) + "),\n" for name, row in sorted(profiles.items())
    )
    about = "# The published name, Vulkan version, extensions, features and limits.\n"
    table = f"{about}PROFILES: dict[str, tuple[str, int, str, str, dict[str, int]]] = {{\n{rows}}}\n"
    yield "device/profile_tables.py", heading("Built-in devices.", SOURCE) + table


def bare(key: str) -> str:
    return re.match(r"\w+", key)[0]


def shader_names(package: Path, vulkan) -> set[str]:
    """Every name that a rule or a formula mentions, with the extensions that those need."""
    texts = [path.read_text("utf-8") for path in package.glob("*.py") if not path.name.endswith("_tables.py")]
    texts += [*vulkan.CAPABILITIES.values(), *vulkan.SPIRV_EXTENSIONS.values()]
    names = set(re.findall(r"\w+", " ".join(texts)))
    names.update(*[row[1] for key, row in vulkan.FEATURES.items() if bare(key) in names or key.startswith("shader")])
    pending = list(names)
    while pending:
        needed = set(re.findall(r"VK_\w+", vulkan.EXTENSIONS.get(pending.pop(), ""))) - names
        names |= needed
        pending += needed
    return names

"""Image formats, from the names that reflection gives them to Vulkan's."""

from __future__ import annotations

from typing import Final

# Formats whose texel is one 32-bit word.
PACKED: Final = {
    "rg11b10ufloat": "B10G11R11_UFLOAT_PACK32",
    "rgb10a2unorm": "A2B10G10R10_UNORM_PACK32",
    "rgb10a2uint": "A2B10G10R10_UINT_PACK32",
}
# Storage images of these need shaderStorageImageExtendedFormats, or support for the one format.
EXTENDED: Final = (
    "r8unorm r8snorm r8uint r8sint rg8unorm rg8snorm rg8uint rg8sint r16unorm r16snorm r16uint r16sint r16float "
    "rg16unorm rg16snorm rg16uint rg16sint rg16float rgba16unorm rgba16snorm rgb10a2uint rgb10a2unorm rg11b10ufloat"
).split()


def split_format(name: str) -> tuple[str, int, str]:
    """Of one that is not packed: "rg16float" is "rg", 16 and "float"."""
    sized = name.lstrip("rgba")
    numeric = sized.lstrip("0123456789")
    return name.removesuffix(sized), int(sized.removesuffix(numeric)), numeric


def vulkan_format(name: str) -> str:
    """Without its VK_FORMAT_."""
    if name in PACKED:
        return PACKED[name]
    channels, bits, numeric = split_format(name)
    return "".join([f"{channel}{bits}" for channel in channels]).upper() + "_" + numeric.replace("f", "sf").upper()


def storage_support(name: str) -> str:
    """The property under which a device says whether storage images can have the format."""
    return f"STORAGE_IMAGE_BIT for VK_FORMAT_{vulkan_format(name)}"

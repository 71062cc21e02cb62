"""Arrays as images, and dicts as samplers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from shadewright.base.diagnostics import UsageError
from shadewright.device import formats
from shadewright.interface.records import Image
from shadewright.runtime.messages import Sampling, Texels

AXES = {"1d": ["width"], "2d": ["height", "width"], "3d": ["depth", "height", "width"], "cube": ["height", "width"]}
# The first of each is the default.
_OPTIONS = {
    "filter": ["nearest", "linear"],
    "address": ["clamp_to_edge", "repeat", "mirrored_repeat", "clamp_to_border"],
}
# NumPy's kind for each numeric format, and the format for a shader's sampled type and an array's kind.
_KINDS = {"float": "f", "unorm": "u", "snorm": "i", "uint": "u", "sint": "i"}
_NUMERIC = {"ff": "float", "fu": "unorm", "fi": "snorm", "uu": "uint", "ii": "sint"}


def sampling_of(label: str, options: object) -> Sampling:
    if not isinstance(options, Mapping) or any(value not in _OPTIONS.get(key, []) for key, value in options.items()):
        choices = " and ".join(f"{key} ({', '.join(values)})" for key, values in _OPTIONS.items())
        raise UsageError(f"the sampler of {label} takes a dict with {choices}")
    return Sampling(*(options.get(key, values[0]) for key, values in _OPTIONS.items()))


def texels_of(label: str, array: Any, image: Image, storage: bool, linear: bool) -> Texels:
    is_cube = image.dimension == "cube"
    axes = ["layers"] * (image.arrayed or is_cube) + AXES[image.dimension]
    if not isinstance(array, np.ndarray) or array.ndim - len(axes) not in (0, 1) or not array.size:
        given = f"shape {array.shape}" if isinstance(array, np.ndarray) else type(array).__name__
        raise UsageError(
            f"{label} is an image, so give it an array of shape ({', '.join(axes)}, channels), not {given}"
        )
    sizes = dict(zip([*axes, "channels"], array.shape, strict=False))
    width, height, depth, layers, channels = (
        sizes.get(axis, 1) for axis in ("width", "height", "depth", "layers", "channels")
    )
    if is_cube and (width != height or layers % 6 or (layers > 6 and not image.arrayed)):
        raise UsageError(f"{label} is a cube, so give it six square layers for each cube, not shape {array.shape}")
    name = image.format or _fitting_format(label, array.dtype, channels, image.sample_type)
    dtype, count = _texel(name)
    if array.dtype.name != dtype or channels != count:
        wanted, given = f"{count} channels of {dtype}", f"{channels} of {array.dtype.name}"
        raise UsageError(f"{label} has the format {name}, so give it {wanted}, not {given}")
    view = image.dimension.upper() + "_ARRAY" * image.arrayed
    return Texels(formats.vulkan_format(name), view, (width, height, depth), layers, storage, linear)


def _fitting_format(label: str, dtype: np.dtype[Any], channels: int, sample_type: str) -> str:
    numeric, bits = _NUMERIC.get(sample_type[0] + dtype.kind, ""), dtype.itemsize * 8
    widths = [8, 16] if numeric.endswith("norm") else [64] if sample_type.endswith("64") else [8, 16, 32]
    if not numeric or bits not in widths:
        raise UsageError(f"the shader reads {label} as {sample_type}, which no image of {dtype.name} gives")
    if channels > 4:
        raise UsageError(f"{label} has {channels} channels, and an image has at most 4")
    return f"{'rgba'[:channels]}{bits}{numeric}"


def _texel(name: str) -> tuple[str, int]:
    """The dtype and number of a format's channels."""
    if name in formats.PACKED:
        return "uint32", 1
    channels, bits, numeric = formats.split_format(name)
    return np.dtype(f"{_KINDS[numeric]}{bits // 8}").name, len(channels)

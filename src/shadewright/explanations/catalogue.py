"""The texts in `topics`: one for each diagnostic code, and one for each Vulkan rule that a diagnostic cites."""

from __future__ import annotations

import os
import tomllib
from functools import cache

from shadewright.base.files import read_file

_FOLDER = os.path.join(os.path.dirname(__file__), "topics")
_parsed = cache(tomllib.loads)


def section(name: str) -> dict[str, str]:
    """`name` is "codes" or "vuids". A code's first line is its summary."""
    return {key: text for topic in _topics() for key, text in _parsed(topic).get(name, {}).items()}


def entry(name: str, key: str) -> str:
    """Empty if the section has none. Only the topics that mention it are parsed."""
    texts = (_parsed(topic).get(name, {}).get(key) for topic in _topics() if key in topic)
    return next(filter(None, texts), "")


@cache
def _topics() -> list[str]:
    return [read_file(os.path.join(_FOLDER, name)).decode() for name in sorted(os.listdir(_FOLDER))]

"""What a keyword or a layout qualifier is. `keyword_tables` and `layout_tables` have the rows."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from shadewright.front.glsl import stages
from shadewright.front.glsl.types import ERROR, Type

# A version that no shader has, for what a profile lacks.
NEVER: Final = 10000

# `Keyword.kind`. Those from STORAGE to INTRINSIC start a qualifier, and those from TYPE to STRUCT a type.
NAME: Final = 0
STORAGE: Final = 1
FLAG: Final = 2
PRECISION: Final = 3
LAYOUT: Final = 4
INTRINSIC: Final = 5
TYPE: Final = 6
GENERIC: Final = 7
SPIRV_TYPE: Final = 8
STRUCT: Final = 9
DEFAULT_PRECISION: Final = 10
BOOLEAN: Final = 11
RESERVED: Final = 12
IF: Final = 13
ELSE: Final = 14
SWITCH: Final = 15
CASE: Final = 16
DEFAULT: Final = 17
FOR: Final = 18
WHILE: Final = 19
DO: Final = 20
BREAK: Final = 21
CONTINUE: Final = 22
RETURN: Final = 23
# `discard` and its kin; the value is the opcode.
JUMP: Final = 24

# Bits of `LayoutName.sites`. DEFAULTS is a qualifier that stands alone, such as `layout(std430) buffer;`.
VARIABLE: Final = 1
BLOCK: Final = 2
MEMBER: Final = 4
DEFAULTS: Final = 8


@final
class Keyword:
    """Before the versions `desktop` and `es`, and without one of `extensions`, it is an ordinary name."""

    def __init__(self, kind: i64, value: int = 0, extensions: str = "", desktop: int = 0, es: int = 0) -> None:
        self.kind = kind
        self.value = value
        self.extensions = extensions
        self.desktop = desktop
        self.es = es
        self.is_conditional = bool(desktop or es)
        self.stages = stages.ALL
        self.type: Type = ERROR


NOT_A_KEYWORD: Final = Keyword(NAME)


@final
class LayoutName:
    """`storages` has a bit for each `Qualifier.storage` that takes it. Names of one `group` exclude each other."""

    def __init__(self, sites: int, storages: int, stages: int, extensions: str, desktop: int, es: int) -> None:
        self.sites = sites
        self.storages = storages
        self.stages = stages
        self.extensions = extensions
        self.desktop = desktop
        self.es = es
        self.takes_value = False
        self.lowest = 0
        self.highest = 0x7FFFFFFF
        self.is_power_of_two = False
        self.group = ""
        self.decoration = -1
        self.format = 0
        # It describes the whole shader, wherever it stands.
        self.is_global = False

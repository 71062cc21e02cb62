"""The grammar that ships with the package, and newer ones that users point at."""

from __future__ import annotations

from functools import cache
from typing import Final

from shadewright.grammar.specs import Grammar
from shadewright.grammar.spirv_tables import TABLES

BUILT_IN: Final = Grammar(TABLES)


def load_grammar(headers: str) -> Grammar:
    """The grammar in a checkout of SPIRV-Headers."""
    from shadewright.grammar.condense import condense

    version, revision, core, sets, extensions = condense(headers)
    # Some extensions add no token, so no grammar names them.
    return Grammar((version, revision, core, {**TABLES[3], **sets}, extensions + TABLES[4]))


def vuid_name(number: int) -> str:
    """The full identifier of the Vulkan rule with this number."""
    return f"VUID-{_vuids()[number]}-{str(number).zfill(5)}"


@cache
def _vuids() -> dict[int, str]:
    from shadewright.grammar.vuid_tables import VUIDS

    return VUIDS

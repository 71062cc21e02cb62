"""Which locations and components a stage's inputs or outputs take."""

from __future__ import annotations

from typing import Final, final

from shadewright.interface.records import Varying
from shadewright.interface.types import POINTER, SCALAR, VECTOR, DataType

# Far more than any device has. Later locations are left out, so that a huge array costs nothing.
MAX_LOCATIONS: Final = 1024


@final
class Slot:
    """`value` is a scalar or a vector inside `varying`. Its 32-bit components share the one object."""

    def __init__(self, varying: Varying, name: str, value: DataType) -> None:
        self.varying = varying
        self.name = name
        self.value = value


def slots_of(varyings: list[Varying]) -> dict[tuple[int, int], Slot]:
    """By location and component. Built-ins have none."""
    slots: dict[tuple[int, int], Slot] = {}
    budget = 16 * MAX_LOCATIONS
    for outer in varyings:
        split = bool(outer.type.members)
        for varying in outer.members if split else [outer]:
            name = f"{outer.name}.{varying.name}" if split else outer.name
            pending = [] if varying.location is None else [(varying.type, varying.location)]
            while pending and budget > 0:
                budget -= 1
                type, location = pending.pop()
                if type.kind not in (SCALAR, VECTOR, POINTER):
                    pending += reversed(_parts(type, location))
                    continue
                slot = Slot(varying, name, type)
                for word in range(varying.component, varying.component + min(type.components, 8)):
                    slots.setdefault((location + word // 4, word % 4), slot)
    return slots


def _parts(type: DataType, location: int) -> list[tuple[DataType, int]]:
    parts = []
    for inner in [type.element] * min(type.count, MAX_LOCATIONS) if type.element else [m.type for m in type.members]:
        if location < MAX_LOCATIONS:
            parts.append((inner, location))
        location += inner.locations
    return parts

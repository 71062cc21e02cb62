"""What a module must be fit for, and what keeps it from that now."""

from __future__ import annotations

from typing import final

from shadewright.base.diagnostics import Diagnostic
from shadewright.base.target import SPIRV_1_4, SPIRV_1_6, TARGETS, Target
from shadewright.device.conditions import UNMET, formula_state, parse_formula
from shadewright.device.model import Device
from shadewright.device.vulkan_tables import SPIRV_EXTENSIONS


@final
class Goal:
    """`errors` point at instructions of the module that the next step gets. `device` is a Vulkan one."""

    def __init__(self, target: Target | None, device: Device | None) -> None:
        self.target = target
        self.device = device
        self.errors: list[Diagnostic] = []

    def errors_of(self, codes: list[str]) -> list[Diagnostic]:
        return [error for error in self.errors if error.code in codes]

    def lacks(self, formula: str | None) -> bool:
        """Whether there is a device, and it is known not to meet the formula."""
        return self.device is not None and formula_state(parse_formula(formula), self.device) == UNMET

    def lacks_extension(self, name: str) -> bool:
        formula = SPIRV_EXTENSIONS.get(name)
        return formula != "" and self.lacks(formula)

    def newest_spirv(self) -> int:
        newest = SPIRV_1_6 if self.target is None else self.target.spirv
        if self.device is None:
            return newest
        own = TARGETS[f"vulkan1.{min(self.device.vulkan, 14) - 10}"].spirv
        return min(newest, own if own >= SPIRV_1_4 or self.lacks("1.1+VK_KHR_spirv_1_4") else SPIRV_1_4)

"""Validates a shader once, for whatever is asked of it next."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from shadewright.api.binary import Binary, has_failed
from shadewright.api.options import ConstantValues
from shadewright.base.diagnostics import Diagnostic, ShaderError
from shadewright.base.rules import Rules
from shadewright.base.target import TARGETS, VULKAN_TARGETS, Target, lowest_vulkan, spirv_version_name
from shadewright.grammar.enums import Capability
from shadewright.spirv.instruction import MISSING
from shadewright.spirv.relaxation import Relaxation
from shadewright.validate.context import MAX_DIAGNOSTICS, Context

if TYPE_CHECKING:
    from shadewright.device.model import Device
    from shadewright.device.requirements import Requirements
    from shadewright.interface.records import Interface

DEFAULT_RULES: Final = Rules()


@final
class Validity:
    """When `lenient`, what an optional feature would allow is left to the requirements."""

    def __init__(
        self,
        binary: Binary,
        target: Target | None,
        rules: Rules,
        lenient: bool,
        entry: str | None,
        known: Context | None = None,
    ) -> None:
        self.binary = binary
        self.entry = entry
        self.diagnostics = binary.diagnostics.copy()
        self.relaxations: list[Relaxation] = []
        self.vulkan = target.version if target is not None and target.vulkan else 0
        if not has_failed(binary.diagnostics):
            result = known or validated(binary, target, rules, lenient)
            self.relaxations = result.relaxations
            if result.diagnostics:
                self.diagnostics += binary.placed(result.diagnostics)
                binary.blame(result.diagnostics)
        if entry is not None and not has_failed(self.diagnostics):
            self._check_entry(entry)

    def _check_entry(self, entry: str) -> None:
        names = [each.name for each in self.binary.module.entry_points]
        if entry not in names:
            known = f"its entry points are {', '.join(names)}" if names else None
            missing = Diagnostic("no-entry-point", f'the module has no entry point named "{entry}"', help=known)
            self.diagnostics += self.binary.placed([missing])

    def specialize(self, constants: ConstantValues) -> None:
        """Adds what is wrong once the constants have their values."""
        if not has_failed(self.diagnostics):
            from shadewright.validate.specialized import check_specialized

            found = check_specialized(self.binary.module, self.binary.pending(constants))
            self.diagnostics += self.binary.placed(found)

    def judge(self, devices: list[Device], constants: ConstantValues) -> list[list[Diagnostic]]:
        """For each device, what keeps it from running the shader; nothing if the shader is not valid."""
        return [self.binary.placed(verdict) for verdict in self.verdicts(devices, constants)]

    def verdicts(self, devices: list[Device], constants: ConstantValues) -> list[list[Diagnostic]]:
        """The same, without places."""
        if not devices or has_failed(self.diagnostics):
            return [[] for _ in devices]
        from shadewright.device.verdict import judge

        vulkan = [device for device in devices if not device.is_webgpu]
        try:
            needs = self.requirements(constants, vulkan) if vulkan else None
        except ShaderError as error:
            return [error.report.diagnostics for _ in devices]
        return [
            self._judge_webgpu(device, constants) if needs is None or device.is_webgpu else judge(needs, device)
            for device in devices
        ]

    def _judge_webgpu(self, device: Device, constants: ConstantValues) -> list[Diagnostic]:
        from shadewright.device.webgpu import WebGpuRequirements, judge_webgpu

        try:
            if not device.is_wgpu_native:
                from shadewright.api.wgsl_output import judge_as_wgsl

                return judge_as_wgsl(self, device, constants)
            return judge_webgpu(WebGpuRequirements(self.interface(constants), self.entry), device)
        except ShaderError as error:
            return error.report.diagnostics

    def interface(self, constants: ConstantValues) -> Interface:
        from shadewright.api.reflect import interface_of

        return interface_of(self.binary, self.binary.pending(constants))

    def requirements(self, constants: ConstantValues, devices: list[Device] | None = None) -> Requirements:
        from shadewright.device.requirements import requirements_of

        pending = self.binary.pending(constants)
        return requirements_of(self.binary.module, self.relaxations, self.entry, pending, self.vulkan, devices)


def validated(
    binary: Binary, target: Target | None, rules: Rules, lenient: bool, most: int = MAX_DIAGNOSTICS
) -> Context:
    """Without a target, for the lowest that fits."""
    from shadewright.validate.driver import validate

    module = binary.module
    if target is not None:
        return validate(module, target, rules, lenient, most)
    if Capability.Kernel in module.capabilities:
        plain = TARGETS.get(f"spv{spirv_version_name(module.version)}", TARGETS["spv1.6"])
        return validate(module, plain, rules, True, most)
    first = validate(module, lowest_vulkan(module.version), rules, True, most)
    # Only Vulkan's own rules loosen from one version to the next.
    if not first.diagnostics or not all(each.vuid or each.severity == "warning" for each in first.diagnostics):
        return first
    errors = [each for each in first.diagnostics if each.vuid]
    for target in VULKAN_TARGETS if errors else []:
        if target.version > first.target.version:
            later = validate(binary.reread(), target, rules, True)
            if not has_failed(later.diagnostics):
                index = errors[0].instruction
                cause = MISSING if index is None else module.instructions[index]
                later.relaxations.append(Relaxation(target.name, cause, errors[0].message))
                return later
    return first

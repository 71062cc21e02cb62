"""Everything that a module needs from a Vulkan device."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Final, final

from shadewright.base.diagnostics import Location, UsageError
from shadewright.base.target import SPIRV_1_4, TARGETS, lowest_vulkan, spirv_version_name
from shadewright.device.builtins import require_builtin_uses, require_builtins
from shadewright.device.conditions import parse_formula
from shadewright.device.declarations import require_declarations
from shadewright.device.enabling import Enablement, enable_anywhere
from shadewright.device.limits import require_limits
from shadewright.device.model import Device, version_name
from shadewright.device.modes import require_decorations, require_modes
from shadewright.device.needs import Needs, Requirement
from shadewright.device.operations import require_operations
from shadewright.device.storage import require_storage
from shadewright.grammar.enums import Capability
from shadewright.interface.records import Interface
from shadewright.reflection.driver import reflect_module
from shadewright.spirv.module import Module
from shadewright.spirv.relaxation import Relaxation
from shadewright.spirv.specialize import Constants

_PAD: Final = "pad the members, or use std140 or std430"
# By the validator's option, from the laxest layout: the formula, what it allows, the rule, and another way out.
# LocalSizeId is not here, since it needs its feature even where the validator takes it for granted.
_RELAXATIONS: Final = {
    "scalar_block_layout": ("scalarBlockLayout", "lay out a block with scalar alignment", 0, _PAD),
    "uniform_buffer_standard_layout": (
        "uniformBufferStandardLayout,scalarBlockLayout", "lay out a uniform buffer as std430", 0, "use std140",
    ),
    "relax_block_layout": (
        "1.1,VK_KHR_relaxed_block_layout,scalarBlockLayout", "align a vector in a block like its components", 0, _PAD,
    ),
    "workgroup_scalar_block_layout": (
        "workgroupMemoryExplicitLayoutScalarBlockLayout", "lay out workgroup memory with scalar alignment", 0, _PAD,
    ),
    "allow_offset_texture_operand": (
        "maintenance8", "sample or fetch at an offset that is not constant", 10213, "add it to the coordinate",
    ),
    "allow_vulkan_32_bit_bitwise": (
        "maintenance9", "count, reverse or move bit fields in integers that are not 32-bit", 10824,
        "convert the value to 32 bits first",
    ),
}  # fmt: skip
_SPECIALTIES: Final = {
    Capability.RayTracingKHR: "rays", Capability.RayQueryKHR: "rays",
    Capability.CooperativeMatrixKHR: "cooperative", Capability.CooperativeMatrixNV: "cooperative",
    Capability.CooperativeVectorNV: "cooperative", Capability.LongVectorEXT: "cooperative",
    Capability.TensorsARM: "cooperative",
    Capability.TileShadingQCOM: "vendors", Capability.MultipleWaitQueuesQCOM: "vendors", Capability.GraphARM: "vendors",
}  # fmt: skip


@final
class Requirements:
    """`items` are the formulas. The other fields sum them up, for the oldest Vulkan version that will do."""

    def __init__(self, items: list[Requirement], lowest: int, entry_points: list[str]) -> None:
        self.items = items
        self.entry_points = entry_points
        self.lowest = lowest
        # Only for WGSL: a `WebGpuRequirements`.
        self.webgpu: Any = None
        self._summary: Enablement | None = None

    @property
    def summary(self) -> Enablement:
        if self._summary is None:
            self._summary = enable_anywhere(self.items, self.lowest)
        return self._summary

    @property
    def vulkan(self) -> str:
        return self.summary.vulkan

    @property
    def extensions(self) -> list[str]:
        return self.summary.extensions

    @property
    def features(self) -> list[str]:
        return self.summary.features

    @property
    def feature_structs(self) -> dict[str, list[str]]:
        return self.summary.feature_structs

    @property
    def subgroup_operations(self) -> list[str]:
        return self.summary.subgroup_operations

    @property
    def subgroup_stages(self) -> list[str]:
        return self.summary.subgroup_stages

    @property
    def limits(self) -> dict[str, int]:
        return self.summary.limits

    def locate(self, find: Callable[[int, bool], Location]) -> None:
        for item in self.items:
            item.locator = find

    def to_dict(self) -> dict[str, object]:
        fields = {**self.summary.to_dict(), "requirements": [item.to_dict() for item in self.items]}
        return fields if self.webgpu is None else {**fields, "webgpu": self.webgpu.to_dict()}

    def __str__(self) -> str:
        from shadewright.device.text import describe_requirements

        text = describe_requirements(self.items, self.summary)
        return text if self.webgpu is None else f"{text}\n\n{self.webgpu}"

    def __repr__(self) -> str:
        return f"<Requirements: {', '.join([f'Vulkan {self.vulkan}', *self.extensions, *self.features])}>"


def requirements_of(
    module: Module,
    relaxations: list[Relaxation],
    entry: str | None = None,
    constants: Mapping[Any, object] | None = None,
    vulkan: int = 0,
    devices: list[Device] | None = None,
) -> Requirements:
    """Of the entry points named `entry`, or of all. The summary is for no older a version than `vulkan`, if given.

    With `devices`, what they all meet is left out, so the result is good only for judging those.
    Raises `ShaderError` for a module that cannot be reflected, and `UsageError` for an unknown entry or constant.
    """
    folded = Constants(module, constants)
    interface = reflect_module(module, folded)
    needs = Needs(module, folded, _chosen(module, entry), devices or [])
    _require_version(needs)
    require_operations(needs)
    require_storage(needs, interface)
    require_decorations(needs)
    require_builtin_uses(needs)
    if relaxations:
        _require_relaxations(needs, relaxations)
    reserved = _require_specialties(needs, interface)
    for index in needs.chosen:
        source, record = module.entry_points[index], interface.entry_points[index]
        require_modes(needs, source, record)
        require_builtins(needs, source, record)
        require_limits(needs, index, record, reserved)
    require_declarations(needs)
    items = needs.requirements()
    items = [item for item in items if not item.is_limit] + [item for item in items if item.is_limit]
    names = [module.entry_points[index].name for index in needs.chosen]
    return Requirements(items, vulkan or lowest_vulkan(module.version).version, names)


def _chosen(module: Module, name: str | None) -> list[int]:
    chosen = [index for index, entry in enumerate(module.entry_points) if name is None or entry.name == name]
    if name is not None and not chosen:
        known = ", ".join([entry.name for entry in module.entry_points]) or "none"
        raise UsageError(f"there is no entry point named {name!r}; the module has {known}")
    return chosen


def _require_version(needs: Needs) -> None:
    spirv = needs.module.version
    core = lowest_vulkan(spirv).version
    if core > 10:
        formula = version_name(core) + (",1.1+VK_KHR_spirv_1_4" if spirv == SPIRV_1_4 else "")
        what = f"load SPIR-V {spirv_version_name(spirv)}"
        needs.include(Requirement(parse_formula(formula), what, None, 0), needs.chosen)


def _require_relaxations(needs: Needs, relaxations: list[Relaxation]) -> None:
    """Like a declaration, a relaxation binds the whole module."""
    found = {relaxation.rule: relaxation for relaxation in relaxations}
    for option, (formula, what, rule, help) in _RELAXATIONS.items():
        covered = "scalar_block_layout" in found and ",scalarBlockLayout" in formula
        if option in found and not covered:
            requirement = Requirement(parse_formula(formula), what, found[option].instruction.index, rule)
            requirement.reason, requirement.help = found[option].reason, help
            needs.include(requirement, needs.chosen)
    # The rule may also be a target, when only a later version's rules allow the module.
    for relaxation in relaxations:
        if relaxation.rule in TARGETS:
            version, index = version_name(TARGETS[relaxation.rule].version), relaxation.instruction.index
            what = f"run what only Vulkan {version} allows"
            requirement = Requirement(parse_formula(version), what, None if index < 0 else index, 0)
            requirement.reason = f"before that version, {relaxation.reason}"
            needs.include(requirement, needs.chosen)


def _require_specialties(needs: Needs, interface: Interface) -> list[str]:
    """The rules that few modules need are loaded for those. Returns the limits that take from workgroup memory."""
    declared = needs.module.capabilities
    reserved = ["splitBarrierReservedSharedMemory"] if Capability.SplitBarrierEXT in declared else []
    topics = {_SPECIALTIES[capability] for capability in declared if capability in _SPECIALTIES}
    if "rays" in topics:
        from shadewright.device.rays import require_rays

        require_rays(needs)
    if "cooperative" in topics:
        from shadewright.device.cooperative import require_cooperation, reserved_memory

        require_cooperation(needs, interface.entry_points)
        reserved += reserved_memory(needs)
    if "vendors" in topics:
        from shadewright.device.vendors import require_vendors

        require_vendors(needs)
    return reserved

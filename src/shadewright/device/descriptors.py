"""The limits on how many descriptors a stage and a pipeline can have."""

from __future__ import annotations

from typing import Final, final

from shadewright.device.conditions import FEATURE, LIMIT, Condition
from shadewright.device.needs import Needs, Requirement, limit
from shadewright.interface.records import Resource


@final
class _Budget:
    """Descriptors that share a limit. Each pair is the usual limit and the one for update-after-bind layouts."""

    def __init__(self, noun: str, kinds: str, feature: str, stage: str, stage_rule: int, total: str, rule: int) -> None:
        self.noun = noun
        self.kinds = set(kinds.split())
        self.feature = feature
        self.stage_limits = stage.split()
        self.stage_rule = stage_rule
        self.total_limits = total.split()
        self.total_rule = rule


_BUDGETS: Final = [
    _Budget(
        "samplers", "sampler combined_image_sampler", "descriptorBindingSampledImageUpdateAfterBind",
        "maxPerStageDescriptorSamplers maxPerStageDescriptorUpdateAfterBindSamplers", 3016,
        "maxDescriptorSetSamplers maxDescriptorSetUpdateAfterBindSamplers", 3028,
    ),
    _Budget(
        "uniform buffers", "uniform_buffer", "descriptorBindingUniformBufferUpdateAfterBind",
        "maxPerStageDescriptorUniformBuffers maxPerStageDescriptorUpdateAfterBindUniformBuffers", 3017,
        "maxDescriptorSetUniformBuffers maxDescriptorSetUpdateAfterBindUniformBuffers", 3029,
    ),
    _Budget(
        "storage buffers", "storage_buffer", "descriptorBindingStorageBufferUpdateAfterBind",
        "maxPerStageDescriptorStorageBuffers maxPerStageDescriptorUpdateAfterBindStorageBuffers", 3018,
        "maxDescriptorSetStorageBuffers maxDescriptorSetUpdateAfterBindStorageBuffers", 3031,
    ),
    _Budget(
        "sampled images", "sampled_image combined_image_sampler uniform_texel_buffer",
        "descriptorBindingSampledImageUpdateAfterBind",
        "maxPerStageDescriptorSampledImages maxPerStageDescriptorUpdateAfterBindSampledImages", 6939,
        "maxDescriptorSetSampledImages maxDescriptorSetUpdateAfterBindSampledImages", 3033,
    ),
    _Budget(
        "storage images", "storage_image storage_texel_buffer", "descriptorBindingStorageImageUpdateAfterBind",
        "maxPerStageDescriptorStorageImages maxPerStageDescriptorUpdateAfterBindStorageImages", 3020,
        "maxDescriptorSetStorageImages maxDescriptorSetUpdateAfterBindStorageImages", 3034,
    ),
    _Budget(
        "input attachments", "input_attachment", "",
        "maxPerStageDescriptorInputAttachments", 3021, "maxDescriptorSetInputAttachments", 3035,
    ),
    _Budget(
        "acceleration structures", "acceleration_structure", "descriptorBindingAccelerationStructureUpdateAfterBind",
        "maxPerStageDescriptorAccelerationStructures maxPerStageDescriptorUpdateAfterBindAccelerationStructures", 3571,
        "maxDescriptorSetAccelerationStructures maxDescriptorSetUpdateAfterBindAccelerationStructures", 3573,
    ),
    _Budget(
        "tensors", "tensor", "descriptorBindingStorageTensorUpdateAfterBind",
        "maxPerStageDescriptorSetStorageTensors maxPerStageDescriptorUpdateAfterBindStorageTensors", 9698,
        "maxDescriptorSetStorageTensors maxDescriptorSetUpdateAfterBindStorageTensors", 9699,
    ),
    _Budget(
        "resources",
        "uniform_buffer storage_buffer sampled_image combined_image_sampler uniform_texel_buffer storage_image "
        "storage_texel_buffer input_attachment",
        "descriptorBindingSampledImageUpdateAfterBind",
        "maxPerStageResources maxPerStageUpdateAfterBindResources", 0, "", 0,
    ),
]  # fmt: skip


def layout_limits(resources: list[Resource]) -> list[tuple[Requirement, Resource]]:
    """The limits on a whole pipeline's descriptors, each with the resource that takes most of it."""
    found: list[tuple[Requirement, Resource]] = []
    for budget in _BUDGETS:
        counted = _by_binding(resources, budget.kinds)
        if counted and budget.total_limits:
            names, count = budget.total_limits, _descriptor_count(counted)
            requirement = _descriptors(budget, counted, count, names, "one pipeline", budget.total_rule)
            found.append((requirement, _largest(counted)))
    return found


def require_descriptors(needs: Needs, index: int, resources: list[Resource], attachments: int) -> None:
    """Of the entry point `index`. Its colour `attachments` count among its resources."""
    for budget in _BUDGETS:
        counted = _by_binding(resources, budget.kinds)
        count = _descriptor_count(counted) + (0 if budget.total_limits else attachments)
        if counted and needs.is_open(budget.stage_limits[0], count):
            names, rule = budget.stage_limits, budget.stage_rule
            needs.include(_descriptors(budget, counted, count, names, "one stage", rule), [index])


def _by_binding(resources: list[Resource], kinds: set[str]) -> list[Resource]:
    """Aliases of one binding share its descriptors."""
    counted = [resource for resource in resources if resource.kind in kinds and resource.binding is not None]
    if len(counted) < 2:
        return counted
    bindings: dict[int, Resource] = {}
    for resource in counted:
        key = (resource.set or 0) << 32 | (resource.binding or 0)
        if key not in bindings or bindings[key].count < resource.count:
            bindings[key] = resource
    return counted if len(bindings) == len(counted) else list(bindings.values())


def _descriptor_count(resources: list[Resource]) -> int:
    count = 0
    for resource in resources:
        count += max(resource.count, 1)
    return count


def _largest(resources: list[Resource]) -> Resource:
    largest = resources[0]
    for resource in resources:
        if resource.count >= largest.count:
            largest = resource
    return largest


def _descriptors(
    budget: _Budget, resources: list[Resource], count: int, names: list[str], scope: str, rule: int
) -> Requirement:
    requirement = limit(names[0], count, f"bind {count} {budget.noun} to {scope}", _largest(resources).place, rule)
    requirement.help = "merge some of them, or shorten an array; one that a constant sizes is judged with --constant"
    if budget.feature:
        requirement.options.append([Condition(LIMIT, names[1], count), Condition(FEATURE, budget.feature)])
    return requirement

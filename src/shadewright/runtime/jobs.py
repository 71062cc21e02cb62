"""Makes a job from a plan, once it is within the device's limits."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import Any

from shadewright.base import numerics
from shadewright.base.diagnostics import Diagnostic, Report, ShaderError, UsageError
from shadewright.device.enabling import Enablement
from shadewright.device.model import Device
from shadewright.interface.records import Constant
from shadewright.runtime import messages
from shadewright.runtime.messages import Adapter, Job, Program, Setup
from shadewright.runtime.plan import Plan

_ROBUST = "robustBufferAccess"
_RANGES = {messages.UNIFORM_BUFFER: "maxUniformBufferRange", messages.STORAGE_BUFFER: "maxStorageBufferRange"}
_COUNTED = {
    "Samplers": ("samplers", messages.SAMPLER, messages.COMBINED_IMAGE_SAMPLER),
    "SampledImages": ("sampled images", messages.SAMPLED_IMAGE, messages.COMBINED_IMAGE_SAMPLER),
    "StorageImages": ("storage images", messages.STORAGE_IMAGE),
    "UniformBuffers": ("uniform buffers", messages.UNIFORM_BUFFER),
    "StorageBuffers": ("storage buffers", messages.STORAGE_BUFFER),
}


def workgroup_counts(workgroups: Any) -> tuple[int, ...]:
    try:
        counts = [operator.index(each) for each in (workgroups if hasattr(workgroups, "__len__") else [workgroups])]
    except TypeError:
        counts = []
    if not 1 <= len(counts) <= 3 or min(counts) < 0:
        raise UsageError(f"workgroups must be one to three whole numbers that are not negative, not {workgroups!r}")
    return (*counts, 1, 1)[:3]


def setup_of(adapter: Adapter, device: Device, enabled: Enablement) -> Setup:
    features = {(struct, member) for struct, members in enabled.feature_structs.items() for member in members}
    if _ROBUST in device.features:
        features.add(("VkPhysicalDeviceFeatures", _ROBUST))
    return Setup(adapter.number, tuple(enabled.extensions), tuple(sorted(features)))


def job_of(plan: Plan, code: bytes, setup: Setup, device: Device, workgroups: tuple[int, ...]) -> Job:
    if plan.links and not setup.has_addresses:
        raise UsageError("an address was given, and the shader uses no buffer references")
    faults = [
        Diagnostic("device-limit", f"this device cannot {what}").note(f"{device.name} has {limit} = {most}")
        for limit, amount, what in _demands(plan, workgroups)
        if (most := device.limit(limit)) is not None and amount > most
    ]
    if faults:
        raise ShaderError(Report(faults))
    layout = tuple((each.set, each.number, each.type, len(each.descriptors)) for each in plan.bindings)
    constants = _specialization(plan.interface.constants)
    program = Program(code, plan.entry.name, constants, layout, plan.push_offset, len(plan.push_constants))
    return Job(setup, program, plan.memories, plan.bindings, plan.links, plan.push_constants, workgroups)


def _demands(plan: Plan, workgroups: tuple[int, ...]) -> Iterator[tuple[str, int, str]]:
    """The limits that depend on the call, and not on the shader alone."""
    for axis, count in enumerate(workgroups):
        yield f"maxComputeWorkGroupCount[{axis}]", count, f"dispatch {count} workgroups in {'xyz'[axis]}"
    for memory in plan.memories:
        yield "maxMemoryAllocationSize", memory.size, f"allocate {memory.size} bytes for {memory.name}"
    yield "maxMemoryAllocationCount", 2 * len(plan.memories), f"stage {len(plan.memories)} buffers and images"
    for binding in plan.bindings:
        indices = [each.memory for each in binding.descriptors if each.memory is not None]
        for memory in [plan.memories[index] for index in indices if binding.type in _RANGES]:
            yield _RANGES[binding.type], memory.size, f"bind {memory.size} bytes as {memory.name}"
    for limit, (noun, *types) in _COUNTED.items():
        count = sum(len(binding.descriptors) for binding in plan.bindings if binding.type in types)
        yield f"maxPerStageDescriptor{limit}", count, f"bind {count} {noun} at once"


def _specialization(constants: Sequence[Constant]) -> tuple[tuple[int, bytes], ...]:
    changed: dict[int, bytes] = {}
    for constant in constants:
        value, width = constant.value, constant.type.width
        # As text, -0.0 differs from 0.0 and NaN equals itself.
        if constant.id is not None and isinstance(value, (int, float)) and repr(value) != repr(constant.default):
            bits = numerics.float_bits(value, width) if isinstance(value, float) else numerics.to_unsigned(value, width)
            changed[constant.id] = int(bits).to_bytes(width // 8, "little")
    return tuple(changed.items())

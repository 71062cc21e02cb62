"""In the child: one dispatch, from upload to download."""

from __future__ import annotations

from collections import Counter
from typing import Any

import vulkan as vk

from shadewright.runtime.logical import COMPUTE, LogicalDevice, Owner, Pipeline
from shadewright.runtime.messages import PUSH_CONSTANTS, STORAGE_BUFFER, UNIFORM_BUFFER, Descriptor, Job, Sampling
from shadewright.runtime.storage import Buffer, Image

_BIND_POINT = vk.VK_PIPELINE_BIND_POINT_COMPUTE


def dispatch(device: LogicalDevice, job: Job) -> dict[int, bytearray]:
    pipeline = device.pipelines.get(job.program)
    with Owner(device.device) as owner:
        stored = [
            Buffer(device, owner, each) if each.texels is None else Image(device, owner, each, each.texels)
            for each in job.memories
        ]
        push_constants = bytearray(job.push_constants)
        addresses = {target: device.address_of(stored[target].handle) for target in {each.target for each in job.links}}
        for link in job.links:
            holder = push_constants if link.holder == PUSH_CONSTANTS else stored[link.holder].host
            holder[link.at : link.at + 8] = (addresses[link.target] + link.offset).to_bytes(8, "little")
        written = {index: stored[index] for index, memory in enumerate(job.memories) if memory.written}

        commands = _begin(device, owner)
        for each in stored:
            each.upload(commands)
        _barrier(commands)
        vk.vkCmdBindPipeline(commands, _BIND_POINT, pipeline.handle)
        if job.bindings:
            sets = _descriptor_sets(owner, pipeline, job, stored)
            vk.vkCmdBindDescriptorSets(commands, _BIND_POINT, pipeline.layout, 0, len(sets), sets, 0, None)
        if push_constants:
            data = vk.ffi.from_buffer(push_constants)
            vk.vkCmdPushConstants(commands, pipeline.layout, COMPUTE, job.program.push_offset, len(data), data)
        vk.vkCmdDispatch(commands, *job.workgroups)
        _barrier(commands)
        for each in written.values():
            each.download(commands)
        _barrier(commands, vk.VK_PIPELINE_STAGE_HOST_BIT)
        vk.vkEndCommandBuffer(commands)

        submission = vk.VkSubmitInfo(pCommandBuffers=[commands])
        vk.vkQueueSubmit(device.queue, 1, [submission], vk.VK_NULL_HANDLE)
        vk.vkQueueWaitIdle(device.queue)
        return {index: bytearray(memoryview(each.host)[: each.size]) for index, each in written.items()}


def _begin(device: LogicalDevice, owner: Owner) -> Any:
    pool = owner.create("CommandPool", queueFamilyIndex=device.family)
    wanted = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
    commands = vk.vkAllocateCommandBuffers(owner.device, wanted)[0]
    vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo(flags=vk.VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT))
    return commands


def _barrier(commands: Any, before: int = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT) -> None:
    read, write = vk.VK_ACCESS_MEMORY_READ_BIT, vk.VK_ACCESS_MEMORY_WRITE_BIT
    barrier = vk.VkMemoryBarrier(srcAccessMask=write, dstAccessMask=read | write)
    vk.vkCmdPipelineBarrier(commands, vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, before, 0, 1, [barrier], 0, None, 0, None)


def _descriptor_sets(owner: Owner, pipeline: Pipeline, job: Job, stored: list[Buffer | Image]) -> Any:
    counts = Counter(binding.type for binding in job.bindings for _ in binding.descriptors)
    sizes = [vk.VkDescriptorPoolSize(type, count) for type, count in counts.items()]
    pool = owner.create("DescriptorPool", maxSets=len(pipeline.set_layouts), pPoolSizes=sizes)
    wanted = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=pipeline.set_layouts)
    sets = vk.vkAllocateDescriptorSets(owner.device, wanted)
    samplings = {each.sampling for binding in job.bindings for each in binding.descriptors if each.sampling}
    samplers = {sampling: _sampler(owner, sampling) for sampling in samplings}

    def describe(descriptor: Descriptor) -> Any:
        sampler = descriptor.sampling and samplers[descriptor.sampling]
        if descriptor.memory is None:
            return vk.VkDescriptorImageInfo(sampler)
        return stored[descriptor.memory].describe(sampler)

    for binding in job.bindings:
        field = "pBufferInfo" if binding.type in (UNIFORM_BUFFER, STORAGE_BUFFER) else "pImageInfo"
        write = vk.VkWriteDescriptorSet(
            dstSet=sets[binding.set],
            dstBinding=binding.number,
            descriptorCount=len(binding.descriptors),
            descriptorType=binding.type,
            **{field: [describe(each) for each in binding.descriptors]},
        )
        vk.vkUpdateDescriptorSets(owner.device, 1, [write], 0, None)
    return sets


def _sampler(owner: Owner, sampling: Sampling) -> Any:
    filter = getattr(vk, f"VK_FILTER_{sampling.filter.upper()}")
    address = getattr(vk, f"VK_SAMPLER_ADDRESS_MODE_{sampling.address.upper()}")
    modes = {f"addressMode{axis}": address for axis in "UVW"}
    return owner.create("Sampler", magFilter=filter, minFilter=filter, **modes)

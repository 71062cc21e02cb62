"""In the child: dispatches, each from upload to download."""

from __future__ import annotations

from typing import Any

import vulkan as vk

from shadewright.runtime.channel import Channel
from shadewright.runtime.logical import COMPUTE, LogicalDevice, Owner
from shadewright.runtime.messages import (
    PUSH_CONSTANTS,
    STORAGE_BUFFER,
    UNIFORM_BUFFER,
    Descriptor,
    Job,
    Memory,
    Sampling,
    Setup,
)
from shadewright.runtime.storage import Buffer, Image

_BIND_POINT = vk.VK_PIPELINE_BIND_POINT_COMPUTE
_ONCE = vk.VkCommandBufferBeginInfo(flags=vk.VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)
_WRITES = vk.VkMemoryBarrier(
    srcAccessMask=vk.VK_ACCESS_MEMORY_WRITE_BIT,
    dstAccessMask=vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT,
)
_SPARE_BYTES = 64 << 20


class Dispatcher(LogicalDevice):
    """It keeps the last job's buffers for the next, since fresh memory costs more than the copy into it."""

    def __init__(self, physical: Any, setup: Setup) -> None:
        super().__init__(physical, setup)
        self._pool = self.create("CommandPool", queueFamilyIndex=self.family)
        wanted = vk.VkCommandBufferAllocateInfo(commandPool=self._pool, commandBufferCount=1)
        self._commands = vk.vkAllocateCommandBuffers(self.device, wanted)[0]
        self._submission = vk.VkSubmitInfo(pCommandBuffers=[self._commands])
        self._spares: list[Buffer] = []
        self.callback(self.free_spares)

    def run(self, job: Job, channel: Channel) -> None:
        """Nothing is freed if it fails, since the process then ends."""
        stored = self._stored(job.memories)
        channel.fill([each.content for each in stored])
        written = [each for each, memory in zip(stored, job.memories, strict=True) if memory.written]
        owner = Owner(self.device)
        self._record(owner, job, stored, written)
        vk.vkQueueSubmit(self.queue, 1, [self._submission], vk.VK_NULL_HANDLE)
        vk.vkQueueWaitIdle(self.queue)
        channel.send(None, [each.content for each in written])

        vk.vkResetCommandPool(self.device, self._pool, 0)
        owner.close()
        room = _SPARE_BYTES
        for each in stored:
            if isinstance(each, Buffer) and each.padded <= room:
                self._spares.append(each)
                room -= each.padded
            else:
                each.close()

    def free_spares(self) -> None:
        while self._spares:
            self._spares.pop().close()

    def _stored(self, memories: list[Memory]) -> list[Buffer | Image]:
        # The spares that do not fit go first, to leave their memory to the new ones.
        spares = [self._spare(each.size) if each.texels is None else None for each in memories]
        self.free_spares()
        stored = [
            spare or (Buffer(self, each.size) if each.texels is None else Image(self, each, each.texels))
            for spare, each in zip(spares, memories, strict=True)
        ]
        for each in stored:
            each.clear_padding()
        return stored

    def _spare(self, size: int) -> Buffer | None:
        return next((self._spares.pop(at) for at, each in enumerate(self._spares) if each.size == size), None)

    def _linked(self, job: Job, stored: list[Buffer | Image]) -> bytearray:
        """Writes the addresses, and returns the push constants with theirs."""
        push_constants = bytearray(job.push_constants)
        addresses = {target: self.address_of(stored[target].handle) for target in {each.target for each in job.links}}
        for link in job.links:
            holder = push_constants if link.holder == PUSH_CONSTANTS else stored[link.holder].content
            holder[link.at : link.at + 8] = (addresses[link.target] + link.offset).to_bytes(8, "little")
        return push_constants

    def _record(self, owner: Owner, job: Job, stored: list[Buffer | Image], written: list[Buffer | Image]) -> None:
        commands, pipeline, push_constants = self._commands, self.pipelines.get(job.program), self._linked(job, stored)
        uploads, downloads = ([each for each in some if each.staging is not None] for some in (stored, written))
        vk.vkBeginCommandBuffer(commands, _ONCE)
        for each in uploads:
            each.upload(commands)
        if uploads:
            _barrier(commands)
        vk.vkCmdBindPipeline(commands, _BIND_POINT, pipeline.handle)
        if job.bindings:
            sets = pipeline.sets
            _fill_sets(owner, sets, job, stored)
            vk.vkCmdBindDescriptorSets(commands, _BIND_POINT, pipeline.layout, 0, len(sets), sets, 0, None)
        if push_constants:
            data = vk.ffi.from_buffer(push_constants)
            vk.vkCmdPushConstants(commands, pipeline.layout, COMPUTE, job.program.push_offset, len(data), data)
        vk.vkCmdDispatch(commands, *job.workgroups)
        if downloads:
            _barrier(commands)
        for each in downloads:
            each.download(commands)
        _barrier(commands, vk.VK_PIPELINE_STAGE_HOST_BIT)
        vk.vkEndCommandBuffer(commands)


def _barrier(commands: Any, before: int = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT) -> None:
    vk.vkCmdPipelineBarrier(commands, vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, before, 0, 1, [_WRITES], 0, None, 0, None)


def _fill_sets(owner: Owner, sets: Any, job: Job, stored: list[Buffer | Image]) -> None:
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


def _sampler(owner: Owner, sampling: Sampling) -> Any:
    filter = getattr(vk, f"VK_FILTER_{sampling.filter.upper()}")
    address = getattr(vk, f"VK_SAMPLER_ADDRESS_MODE_{sampling.address.upper()}")
    modes = {f"addressMode{axis}": address for axis in "UVW"}
    return owner.create("Sampler", magFilter=filter, minFilter=filter, **modes)

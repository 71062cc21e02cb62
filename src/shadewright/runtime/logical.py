"""In the child: a logical device with exactly the features asked for, and its pipelines."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Generic, TypeVar

import vulkan as vk

from shadewright.runtime.messages import Program, Setup
from shadewright.runtime.structs import CORE_FEATURES, Chain

COMPUTE = vk.VK_SHADER_STAGE_COMPUTE_BIT
_KEPT_PIPELINES = 64


class Refusal(Exception):
    """The device lacks something that its description does not cover."""


class Owner(ExitStack):
    """Destroys what it made, last first, when it is closed."""

    def __init__(self, device: Any) -> None:
        super().__init__()
        self.device = device

    def create(self, kind: str, **fields: Any) -> Any:
        handle = getattr(vk, f"vkCreate{kind}")(self.device, getattr(vk, f"Vk{kind}CreateInfo")(**fields), None)
        self.callback(getattr(vk, f"vkDestroy{kind}"), self.device, handle, None)
        return handle


_Key = TypeVar("_Key")
_Value = TypeVar("_Value", bound=Owner)


class Recent(Generic[_Key, _Value]):
    """Keeps the `size` values that were used last, and closes the others."""

    def __init__(self, size: int, make: Callable[[_Key], _Value]) -> None:
        self.size = size
        self.make = make
        self.kept: dict[_Key, _Value] = {}

    def get(self, key: _Key) -> _Value:
        value = self.kept[key] = self.kept.pop(key) if key in self.kept else self.make(key)
        if len(self.kept) > self.size:
            self.kept.pop(next(iter(self.kept))).close()
        return value

    def close(self) -> None:
        while self.kept:
            self.kept.popitem()[1].close()


def compute_family(physical: Any) -> int:
    """-1 if it has none."""
    families = vk.vkGetPhysicalDeviceQueueFamilyProperties(physical)
    return next((index for index, each in enumerate(families) if each.queueFlags & vk.VK_QUEUE_COMPUTE_BIT), -1)


class LogicalDevice(Owner):
    def __init__(self, physical: Any, setup: Setup) -> None:
        self.physical = physical
        self.setup = setup
        self.family = compute_family(physical)
        super().__init__(_create_device(physical, self.family, setup))
        self.callback(vk.vkDestroyDevice, self.device, None)
        self.queue = vk.vkGetDeviceQueue(self.device, self.family, 0)
        memory = vk.vkGetPhysicalDeviceMemoryProperties(physical)
        self.memory_flags = [memory.memoryTypes[index].propertyFlags for index in range(memory.memoryTypeCount)]
        self.pipelines: Recent[Program, Pipeline] = Recent(_KEPT_PIPELINES, lambda each: Pipeline(self, each))
        self.callback(self.pipelines.close)
        endings = [ending for ending in ("KHR", "EXT") if f"VK_{ending}_buffer_device_address" in setup.extensions]
        self.address_ending = endings[0] if endings else ""

    def address_of(self, buffer: Any) -> int:
        function = vk.lib.vkGetDeviceProcAddr(self.device, f"vkGetBufferDeviceAddress{self.address_ending}".encode())
        info = vk.VkBufferDeviceAddressInfo(buffer=buffer)
        return int(vk.ffi.cast("PFN_vkGetBufferDeviceAddress", function)(self.device, vk.ffi.addressof(info)))


def _create_device(physical: Any, family: int, setup: Setup) -> Any:
    core = vk.VkPhysicalDeviceFeatures()
    chain = Chain(sorted({struct for struct, _ in setup.features} - {CORE_FEATURES}))
    for struct, member in setup.features:
        setattr(chain.structs.get(struct, core), member, 1)
    queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=family, pQueuePriorities=[1.0])
    info = vk.VkDeviceCreateInfo(
        pNext=vk.ffi.cast("void*", chain.address),
        pQueueCreateInfos=[queue],
        ppEnabledExtensionNames=list(setup.extensions),
        pEnabledFeatures=core,
    )
    return vk.vkCreateDevice(physical, info, None)


class Pipeline(Owner):
    def __init__(self, logical: LogicalDevice, program: Program) -> None:
        device = logical.device
        super().__init__(device)
        sets: list[list[Any]] = [[] for _ in range(max((each[0] + 1 for each in program.layout), default=0))]
        for set_number, number, type, count in program.layout:
            sets[set_number].append(vk.VkDescriptorSetLayoutBinding(number, type, count, COMPUTE))
        self.set_layouts = [self.create("DescriptorSetLayout", pBindings=bindings) for bindings in sets]
        self.sets = self._allocate_sets(program) if sets else []
        ranges = [vk.VkPushConstantRange(COMPUTE, program.push_offset, program.push_size)] if program.push_size else []
        self.layout = self.create("PipelineLayout", pSetLayouts=self.set_layouts, pPushConstantRanges=ranges)
        module = self.create("ShaderModule", codeSize=len(program.code), pCode=program.code)
        entries, data = [], bytearray()
        for id, value in program.constants:
            entries.append(vk.VkSpecializationMapEntry(id, len(data), len(value)))
            data += value.ljust(8, b"\0")
        constants = vk.VkSpecializationInfo(pMapEntries=entries, dataSize=len(data), pData=vk.ffi.from_buffer(data))
        name = vk.ffi.new("char[]", program.entry.encode("utf-8", "surrogateescape"))
        stage = vk.VkPipelineShaderStageCreateInfo(
            stage=COMPUTE, module=module, pName=name, pSpecializationInfo=constants if entries else None
        )
        if logical.setup.enables("computeFullSubgroups"):
            stage.flags = vk.lib.VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT
        info = vk.VkComputePipelineCreateInfo(stage=stage, layout=self.layout)
        self.handle = vk.vkCreateComputePipelines(device, vk.VK_NULL_HANDLE, 1, [info], None)[0]
        self.callback(vk.vkDestroyPipeline, device, self.handle, None)

    def _allocate_sets(self, program: Program) -> Any:
        """Each dispatch fills them anew."""
        sizes = [vk.VkDescriptorPoolSize(type, count) for _, _, type, count in program.layout]
        pool = self.create("DescriptorPool", maxSets=len(self.set_layouts), pPoolSizes=sizes)
        wanted = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=self.set_layouts)
        return vk.vkAllocateDescriptorSets(self.device, wanted)

"""In the child: buffers and images in the device's own memory, and host buffers to copy through where needed."""

from __future__ import annotations

from typing import Any

import vulkan as vk

from shadewright.runtime.logical import LogicalDevice, Owner, Refusal
from shadewright.runtime.messages import Memory, Texels

GENERAL = vk.VK_IMAGE_LAYOUT_GENERAL
_HOST = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
_CACHED = vk.VK_MEMORY_PROPERTY_HOST_CACHED_BIT
_LOCAL = vk.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
# As fast for the host as for the device. What a discrete GPU lets the host see is not cached, so reading it crawls.
_SHARED = _LOCAL | _HOST | _CACHED
_COPIED = vk.VK_BUFFER_USAGE_TRANSFER_SRC_BIT | vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT
_BOUND = vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | vk.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
# Drivers may load whole vectors, and robust access may round a range up, so buffers end in zeros up to a multiple.
_PADDING = 256


class Stored(Owner):
    """`content` is where the host writes and reads it: in its own memory, or else in that of the buffer `staging`."""

    def __init__(self, logical: LogicalDevice, size: int) -> None:
        super().__init__(logical.device)
        self.size = size
        self.padded = (size // _PADDING + 1) * _PADDING
        self.staging: Any = None
        self._memory_flags = logical.memory_flags

    def allocate(self, kind: str, handle: Any, choices: list[int], chained: Any = None) -> tuple[Any, int]:
        """Memory with the first of those sets of flags that the device has for it, and that set."""
        needs = getattr(vk, f"vkGet{kind}MemoryRequirements")(self.device, handle)
        types = [(index, flags) for index, flags in enumerate(self._memory_flags) if needs.memoryTypeBits >> index & 1]
        best, choice = next((index, each) for each in choices for index, flags in types if flags & each == each)
        info = vk.VkMemoryAllocateInfo(pNext=chained, allocationSize=needs.size, memoryTypeIndex=best)
        allocation = vk.vkAllocateMemory(self.device, info, None)
        self.callback(vk.vkFreeMemory, self.device, allocation, None)
        getattr(vk, f"vkBind{kind}Memory")(self.device, handle, allocation, 0)
        return allocation, choice

    def stage(self) -> None:
        self.staging = self.create("Buffer", size=self.padded, usage=_COPIED)
        self.map(self.allocate("Buffer", self.staging, [_HOST | _CACHED, _HOST])[0])

    def map(self, allocation: Any) -> None:
        whole = memoryview(vk.vkMapMemory(self.device, allocation, 0, self.padded, 0))
        self.content, self._padding = whole[: self.size], whole[self.size :]

    def clear_padding(self) -> None:
        self._padding[:] = bytes(len(self._padding))


class Buffer(Stored):
    def __init__(self, device: LogicalDevice, size: int) -> None:
        super().__init__(device, size)
        usage, flags = _COPIED | _BOUND, None
        if device.setup.has_addresses:
            usage |= vk.lib.VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT
            if device.address_ending != "EXT":
                flags = vk.VkMemoryAllocateFlagsInfo(flags=vk.lib.VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT)
        self.handle = self.create("Buffer", size=self.padded, usage=usage)
        allocation, choice = self.allocate("Buffer", self.handle, [_SHARED, _LOCAL, 0], flags)
        if choice == _SHARED:
            self.map(allocation)
        else:
            self.stage()

    def upload(self, commands: Any) -> None:
        vk.vkCmdCopyBuffer(commands, self.staging, self.handle, 1, [vk.VkBufferCopy(0, 0, self.padded)])

    def download(self, commands: Any) -> None:
        vk.vkCmdCopyBuffer(commands, self.handle, self.staging, 1, [vk.VkBufferCopy(0, 0, self.padded)])

    def describe(self, _sampler: Any) -> Any:
        # Vulkan has no empty range, and one byte holds no element.
        return vk.VkDescriptorBufferInfo(self.handle, 0, max(self.size, 1))


class Image(Stored):
    def __init__(self, device: LogicalDevice, memory: Memory, texels: Texels) -> None:
        format = getattr(vk, f"VK_FORMAT_{texels.format}")
        is_cube = texels.view.startswith("CUBE")
        use = vk.VK_IMAGE_USAGE_STORAGE_BIT if texels.storage else vk.VK_IMAGE_USAGE_SAMPLED_BIT
        kind = {
            "format": format,
            "imageType": getattr(vk, f"VK_IMAGE_TYPE_{'2D' if is_cube else texels.view[:2]}"),
            "tiling": vk.VK_IMAGE_TILING_OPTIMAL,
            "usage": use | vk.VK_IMAGE_USAGE_TRANSFER_SRC_BIT | vk.VK_IMAGE_USAGE_TRANSFER_DST_BIT,
            "flags": vk.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT if is_cube else 0,
        }
        _check_image(device.physical, memory.name, texels, kind)
        super().__init__(device, memory.size)
        self.stage()
        extent, colour = vk.VkExtent3D(*texels.extent), vk.VK_IMAGE_ASPECT_COLOR_BIT
        self.handle = self.create("Image", extent=extent, mipLevels=1, arrayLayers=texels.layers, samples=1, **kind)
        self.allocate("Image", self.handle, [_LOCAL, 0])
        self.whole = vk.VkImageSubresourceRange(colour, 0, 1, 0, texels.layers)
        view = getattr(vk, f"VK_IMAGE_VIEW_TYPE_{texels.view}")
        self.view = self.create(
            "ImageView", image=self.handle, viewType=view, format=format, subresourceRange=self.whole
        )
        layers = vk.VkImageSubresourceLayers(colour, 0, 0, texels.layers)
        self.region = vk.VkBufferImageCopy(imageSubresource=layers, imageExtent=extent)

    def upload(self, commands: Any) -> None:
        barrier = vk.VkImageMemoryBarrier(
            dstAccessMask=vk.VK_ACCESS_TRANSFER_WRITE_BIT,
            newLayout=GENERAL,
            image=self.handle,
            subresourceRange=self.whole,
        )
        start, transfer = vk.VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, vk.VK_PIPELINE_STAGE_TRANSFER_BIT
        vk.vkCmdPipelineBarrier(commands, start, transfer, 0, 0, None, 0, None, 1, [barrier])
        vk.vkCmdCopyBufferToImage(commands, self.staging, self.handle, GENERAL, 1, [self.region])

    def download(self, commands: Any) -> None:
        vk.vkCmdCopyImageToBuffer(commands, self.handle, GENERAL, self.staging, 1, [self.region])

    def describe(self, sampler: Any) -> Any:
        return vk.VkDescriptorImageInfo(sampler, self.view, GENERAL)


def _check_image(physical: Any, name: str, texels: Texels, kind: dict[str, int]) -> None:
    start = f"this device cannot use {name} as a {texels.view} image of VK_FORMAT_{texels.format}"
    try:
        most = vk.vkGetPhysicalDeviceImageFormatProperties(physical, *kind.values())
    except vk.VkErrorFormatNotSupported:
        raise Refusal(f"{start} for {'storage' if texels.storage else 'sampling'}") from None
    largest = most.maxExtent.width, most.maxExtent.height, most.maxExtent.depth, most.maxArrayLayers
    sizes = (*texels.extent, texels.layers)
    for what, size, limit in zip(("width", "height", "depth", "number of layers"), sizes, largest, strict=True):
        if size > limit:
            raise Refusal(f"{start}: its {what} is {size}, and the limit is {limit}")
    features = vk.vkGetPhysicalDeviceFormatProperties(physical, kind["format"]).optimalTilingFeatures
    if texels.linear and not features & vk.VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT:
        raise Refusal(f"{start} with a linear filter")

"""What variables need: narrow values in memory, writable resources, image kinds and arrays of descriptors."""

from __future__ import annotations

from typing import Final

from shadewright.device.declarations import is_declared
from shadewright.device.formats import EXTENDED, storage_support
from shadewright.device.needs import Needs
from shadewright.device.phrases import phrase
from shadewright.device.vulkan_tables import CAPABILITIES
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, Decoration, StorageClass
from shadewright.interface import records
from shadewright.interface.records import Interface, Resource
from shadewright.spirv import forms, opcodes, stages
from shadewright.spirv.instruction import Instruction, Type
from shadewright.spirv.module import Module

_HAS_16: Final = forms.HAS_INT16 | forms.HAS_FLOAT16
# By storage class: the capability and the rule for 8 bits, and for 16 bits.
_NARROW: Final = {
    StorageClass.StorageBuffer: (Capability.StorageBuffer8BitAccess, 6328, Capability.StorageBuffer16BitAccess, 11161),
    StorageClass.Uniform: (
        Capability.UniformAndStorageBuffer8BitAccess, 6329, Capability.UniformAndStorageBuffer16BitAccess, 6332,
    ),
    StorageClass.PushConstant: (Capability.StoragePushConstant8, 6330, Capability.StoragePushConstant16, 6333),
    StorageClass.Workgroup: (
        Capability.WorkgroupMemoryExplicitLayout8BitAccessKHR, 10756,
        Capability.WorkgroupMemoryExplicitLayout16BitAccessKHR, 10757,
    ),
    StorageClass.Input: (-1, 0, Capability.StorageInputOutput16, 11162),
}  # fmt: skip
_SAME_RULES: Final = {
    StorageClass.ShaderRecordBufferKHR: StorageClass.StorageBuffer,
    StorageClass.Output: StorageClass.Input,
}
# By kind: the capabilities for an index that is not constant, and for one that is not uniform.
_TEXTURES: Final = (Capability.SampledImageArrayDynamicIndexing, Capability.SampledImageArrayNonUniformIndexing)
_INDEXING: Final = {
    records.SAMPLER: _TEXTURES,
    records.SAMPLED_IMAGE: _TEXTURES,
    records.COMBINED_IMAGE_SAMPLER: _TEXTURES,
    records.UNIFORM_BUFFER: (
        Capability.UniformBufferArrayDynamicIndexing, Capability.UniformBufferArrayNonUniformIndexing,
    ),
    records.STORAGE_BUFFER: (
        Capability.StorageBufferArrayDynamicIndexing, Capability.StorageBufferArrayNonUniformIndexing,
    ),
    records.STORAGE_IMAGE: (
        Capability.StorageImageArrayDynamicIndexing, Capability.StorageImageArrayNonUniformIndexing,
    ),
    records.INPUT_ATTACHMENT: (
        Capability.InputAttachmentArrayDynamicIndexing, Capability.InputAttachmentArrayNonUniformIndexing,
    ),
    records.UNIFORM_TEXEL_BUFFER: (
        Capability.UniformTexelBufferArrayDynamicIndexing, Capability.UniformTexelBufferArrayNonUniformIndexing,
    ),
    records.STORAGE_TEXEL_BUFFER: (
        Capability.StorageTexelBufferArrayDynamicIndexing, Capability.StorageTexelBufferArrayNonUniformIndexing,
    ),
    records.TENSOR: (
        Capability.StorageTensorArrayDynamicIndexingARM, Capability.StorageTensorArrayNonUniformIndexingARM,
    ),
}  # fmt: skip
_WRITABLE: Final = [records.STORAGE_BUFFER, records.STORAGE_IMAGE, records.STORAGE_TEXEL_BUFFER, records.TENSOR]
_FORMAT_HELP: Final = "use a format that every device has, such as rgba8, rgba16f or one with 32-bit channels"
_BEFORE_RASTERIZATION: Final = stages.VERTEX | stages.TESSELLATION | stages.GEOMETRY


def require_storage(needs: Needs, interface: Interface) -> None:
    module = needs.module
    for variable in module.variables:
        _variable(needs, variable)
    writable: dict[Instruction, Resource] = {}
    for resource in interface.resources:
        place = resource.place
        if not resource.used_by or not isinstance(place, int):
            continue
        variable = module.instructions[place]
        if resource.arrayed:
            _descriptor_array(needs, resource, variable)
        if resource.image is not None and not _is_plain_texture(resource, resource.image):
            for user in needs.users(variable):
                _image(needs, resource, resource.image, user)
        if resource.kind in _WRITABLE and resource.declared_access & records.WRITE:
            writable[variable] = resource
    if writable and any(entry.stage & (_BEFORE_RASTERIZATION | stages.FRAGMENT) for entry in module.entry_points):
        _writable(needs, writable)


def require_small_values(needs: Needs, held: Type, storage: int, at: Instruction) -> None:
    if not held.contains & (forms.HAS_INT8 | _HAS_16) or storage not in _NARROW:
        return
    narrowest, narrowest_rule, narrow, narrow_rule = _NARROW[storage]
    byte_formula = CAPABILITIES.get(narrowest)
    if held.contains & forms.HAS_INT8 and byte_formula is not None:
        _small_value(needs, narrowest, byte_formula, at, narrowest_rule)
        needs.credit(Capability.UniformAndStorageBuffer8BitAccess if storage == StorageClass.StorageBuffer else -1, at)
    if held.contains & _HAS_16:
        formula = CAPABILITIES[narrow] if byte_formula is None else f"{CAPABILITIES[narrow]},{byte_formula}"
        _small_value(needs, narrow, formula, at, narrow_rule)
        needs.credit(Capability.UniformAndStorageBuffer16BitAccess if storage == StorageClass.StorageBuffer else -1, at)


def _small_value(needs: Needs, capability: int, formula: str, at: Instruction, rule: int) -> None:
    if capability in needs.module.capabilities:
        needs.credit(capability, at)
    else:
        needs.add(formula, phrase(needs.module.grammar.name_of("Capability", capability)), at, rule)


def _variable(needs: Needs, variable: Instruction) -> None:
    storage, held = variable.word(3), variable.type.element
    block = forms.without_arrays(held)
    if storage == StorageClass.Workgroup and variable.size > (4 if variable.opcode == op.Variable else 5):
        help = "clear it in the shader, then use a barrier"
        needs.add("shaderZeroInitializeWorkgroupMemory", "initialize workgroup memory", variable, 6372, help)
    if storage == StorageClass.Uniform and block.has_decoration(Decoration.BufferBlock):
        storage = StorageClass.StorageBuffer
    elif storage == StorageClass.Uniform and block.member(block.count - 1).form == forms.RUNTIME_ARRAY:
        for user in needs.users(variable):
            needs.add("shaderUniformBufferUnsizedArray", "end a uniform buffer with an unsized array", user, 11806)
    if held.contains & forms.HAS_INT8 and storage in (StorageClass.Input, StorageClass.Output):
        needs.add(None, "take or pass on 8-bit values between stages", variable, 10980, "use 16 or 32 bits")
    if held.contains & (forms.HAS_INT8 | _HAS_16):
        if storage != StorageClass.Workgroup or block.has_decoration(Decoration.Block):
            for user in needs.users(variable):
                require_small_values(needs, held, _SAME_RULES.get(storage, storage), user)


def _descriptor_array(needs: Needs, resource: Resource, variable: Instruction) -> None:
    module = needs.module
    for user in module.watched_users(variable):
        if resource.runtime:
            needs.credit(Capability.RuntimeDescriptorArray, user)
        if resource.kind not in _INDEXING or user.opcode not in (op.AccessChain, op.InBoundsAccessChain):
            continue
        if user.size <= 4 or opcodes.is_a(module.operand(user, 4).opcode, opcodes.CONSTANT):
            continue
        dynamic, non_uniform = _INDEXING[resource.kind]
        needs.credit(non_uniform, user)
        # Compilers seldom declare the capability for a uniform index, but Vulkan asks for the feature regardless.
        if is_declared(module, dynamic) or non_uniform not in module.capabilities:
            what = f"index an array of {resource.kind.replace('_', ' ')}s with a value that is not constant"
            rule = 8740 if is_declared(module, dynamic) else 0
            needs.add(CAPABILITIES[dynamic], what, user, rule, "use a constant index, such as in a switch")


def _is_plain_texture(resource: Resource, image: records.Image) -> bool:
    is_sampled = resource.kind in (records.SAMPLED_IMAGE, records.COMBINED_IMAGE_SAMPLER)
    return is_sampled and not image.arrayed and not image.sample_type.endswith("int64")


def _image(needs: Needs, resource: Resource, image: records.Image, user: Instruction) -> None:
    is_storage = resource.kind in _WRITABLE
    if image.dimension == "cube" and image.arrayed:
        needs.credit(Capability.ImageCubeArray, user)
        if Capability.SampledCubeArray not in needs.module.capabilities:
            needs.add("imageCubeArray", phrase("SampledCubeArray"), user, 0)
        if not is_storage or not is_declared(needs.module, Capability.ImageCubeArray):
            needs.credit(Capability.SampledCubeArray, user)
    if image.multisampled and is_storage:
        needs.credit(Capability.StorageImageMultisample, user)
    if image.multisampled and image.arrayed:
        needs.credit(Capability.ImageMSArray, user)
    if image.sample_type.endswith("int64"):
        needs.credit(Capability.Int64ImageEXT, user)
    if resource.kind == records.INPUT_ATTACHMENT and resource.input_attachment_index is None:
        if resource.arrayed:
            needs.add(None, "read an array of input attachments that has no index", user, 9644, "give it an index")
        else:
            needs.add("dynamicRenderingLocalRead", "read an input attachment that has no index", user, 9558)
    format = image.format
    if resource.kind == records.STORAGE_IMAGE and format is not None and format in EXTENDED:
        formula = f"{storage_support(format)}>=1,shaderStorageImageExtendedFormats"
        needs.add(formula, f"use storage images of format {format}", user, 0, _FORMAT_HELP)
    if not is_storage or image.format is not None or image.dimension == "tile":
        return
    if resource.declared_access & records.WRITE:
        formula, help = CAPABILITIES[Capability.StorageImageWriteWithoutFormat], "give it a format, or make it readonly"
        needs.add(formula, phrase("StorageImageWriteWithoutFormat"), user, 7954, help)
    if resource.declared_access & records.READ:
        formula, help = CAPABILITIES[Capability.StorageImageReadWithoutFormat], "give it a format, or make it writeonly"
        needs.add(formula, phrase("StorageImageReadWithoutFormat"), user, 7955, help)


def _writable(needs: Needs, writable: dict[Instruction, Resource]) -> None:
    """The declaration decides, but a real write is the better place to show."""
    for write in _writes(needs.module, writable):
        _stores(needs, write, "move the write to a compute shader")
    for variable, resource in writable.items():
        is_written = resource.access & (records.WRITE | records.ATOMIC) != 0
        help = "" if is_written else f"nothing writes {resource.name or 'it'}, so declare it readonly"
        for user in needs.users(variable):
            _stores(needs, user, help)


def _stores(needs: Needs, at: Instruction, help: str) -> None:
    what = "use writable buffers or images"
    needs.add("fragmentStoresAndAtomics", f"{what} in fragment shaders", at, 6340, help, stages.FRAGMENT)
    where = f"{what} in vertex, tessellation or geometry shaders"
    needs.add("vertexPipelineStoresAndAtomics", where, at, 6341, help, _BEFORE_RASTERIZATION)


def _writes(module: Module, writable: dict[Instruction, Resource]) -> list[Instruction]:
    derived = {variable.id for variable in writable}
    writes: list[Instruction] = []
    for instruction in module.instructions:
        opcode = instruction.opcode
        if opcode in (op.Store, op.ImageWrite, op.AtomicStore, op.CopyMemory):
            if instruction.word(1) in derived:
                writes.append(instruction)
        elif instruction.function and instruction.word(3) in derived:
            if opcodes.is_a(opcode, opcodes.ATOMIC) and opcode != op.AtomicLoad:
                writes.append(instruction)
            elif opcode != op.Variable and instruction.type.form & (forms.POINTER | forms.IMAGE):
                derived.add(instruction.id)
    return writes

"""Which types a variable may hold in each storage class."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import Capability, Decoration, Dim, StorageClass
from shadewright.spirv import forms
from shadewright.spirv.instruction import Instruction, Type, find_decoration
from shadewright.spirv.number_needs import SMALL_STORAGE
from shadewright.validate.context import Context
from shadewright.validate.memory.pointers import (
    SMALL,
    is_logical,
    may_vary,
    refuse_variable_pointer,
    storage_name,
    storage_only_sizes,
    types_within,
    without_one_array,
)

_UNCOMMON: Final = SMALL | forms.RUNTIME_ARRAY | forms.POINTER | forms.COOPERATIVE | forms.HAS_ENCODED_FLOAT
_RESOURCE: Final = forms.IMAGE | forms.SAMPLER | forms.SAMPLED_IMAGE | forms.ACCELERATION_STRUCTURE | forms.TENSOR

# Memory that nothing outside the shader sees, so that a boolean needs no bit pattern.
_ABSTRACT: Final = [
    StorageClass.Function, StorageClass.Private, StorageClass.Workgroup, StorageClass.CrossWorkgroup,
    StorageClass.UniformConstant, StorageClass.RayPayloadKHR, StorageClass.IncomingRayPayloadKHR,
    StorageClass.HitAttributeKHR, StorageClass.CallableDataKHR, StorageClass.IncomingCallableDataKHR,
    StorageClass.TaskPayloadWorkgroupEXT, StorageClass.HitObjectAttributeNV, StorageClass.HitObjectAttributeEXT,
    StorageClass.NodePayloadAMDX,
]  # fmt: skip

_LONG_VECTOR_STORAGE: Final = [
    StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.Workgroup, StorageClass.PushConstant,
    StorageClass.ShaderRecordBufferKHR,
]  # fmt: skip


def check_contents(context: Context, variable: Instruction, held: Type) -> None:
    storage = variable.type.storage
    if storage != StorageClass.Function:
        if held.contains & forms.BOOL and storage not in _ABSTRACT:
            _check_booleans(context, variable, held)
        if context.vulkan and not _check_resource(context, variable, held):
            return
        if storage in (StorageClass.TileAttachmentQCOM, StorageClass.TileImageEXT):
            _check_tile(context, variable, held)
        if held.contains & forms.VECTOR and storage != StorageClass.Private and context.vulkan:
            if context.has(Capability.LongVectorEXT) or context.has(Capability.CooperativeVectorNV):
                _check_long_vectors(context, variable, held)
    if held.contains & _UNCOMMON and (held.id, storage) not in context.fit_contents:
        reported = len(context.diagnostics)
        _check_uncommon(context, variable, held)
        if len(context.diagnostics) == reported:
            context.fit_contents.add((held.id, storage))


def _check_uncommon(context: Context, variable: Instruction, held: Type) -> None:
    storage = variable.type.storage
    if held.contains & forms.RUNTIME_ARRAY and context.vulkan:
        _check_runtime_array(context, variable, held)
    if held.contains & forms.POINTER and not context.relax_logical_pointer:
        _check_pointers(context, variable, held)
    if held.contains & forms.COOPERATIVE and storage not in (StorageClass.Function, StorageClass.Private):
        _refuse(context, variable, held, "cooperative matrices live only in Function and Private")
    if held.contains & forms.HAS_ENCODED_FLOAT and storage not in (StorageClass.Function, StorageClass.Private):
        if any(0 < inner.width < 8 for inner in types_within(held, forms.HAS_ENCODED_FLOAT)):
            _refuse(context, variable, held, "4- and 6-bit floats live only in Function and Private")
    _check_small_numbers(context, variable, held)


def _refuse(context: Context, variable: Instruction, held: Type, why: str, vuid: int = 0) -> bool:
    storage = storage_name(context, variable.type.storage)
    message = f"the {storage} variable {context.name(variable.id)} holds {context.describe(held)}, but {why}"
    context.error(variable, "variable-type", message, vuid)
    return False


def _check_booleans(context: Context, variable: Instruction, held: Type) -> None:
    if variable.type.storage not in (StorageClass.Input, StorageClass.Output):
        _refuse(context, variable, held, "a boolean has no layout in memory; use an integer")
    elif not variable.has_decoration(Decoration.BuiltIn) and not _is_built_in_block(forms.without_arrays(held)):
        _refuse(context, variable, held, "only a built-in input or output can be boolean; use an integer", 7290)


def _is_built_in_block(type: Type) -> bool:
    return any(find_decoration(member, Decoration.BuiltIn) is not None for member in type.member_decorations)


def _check_resource(context: Context, variable: Instruction, held: Type) -> bool:
    storage = variable.type.storage
    if storage == StorageClass.UniformConstant and not without_one_array(held).form & _RESOURCE:
        why = "Vulkan takes only an image, a sampler, an acceleration structure, a tensor or an array of them there"
        return _refuse(context, variable, held, why, 4655)
    if storage in (StorageClass.Uniform, StorageClass.StorageBuffer) and without_one_array(held).form != forms.STRUCT:
        return _refuse(context, variable, held, "a buffer must be a struct or an array of structs", 6807)
    if storage == StorageClass.PushConstant and held.form != forms.STRUCT:
        return _refuse(context, variable, held, "push constants must be a struct", 6808)
    return True


def _check_runtime_array(context: Context, variable: Instruction, held: Type) -> None:
    storage = variable.type.storage
    is_buffer = storage in (StorageClass.StorageBuffer, StorageClass.Uniform)
    if held.form == forms.RUNTIME_ARRAY:
        if not context.has(Capability.RuntimeDescriptorArray):
            _refuse(context, variable, held, "an unsized array needs the capability RuntimeDescriptorArray", 4680)
        elif not is_buffer and storage != StorageClass.UniformConstant:
            _refuse(context, variable, held, "only an array of descriptors can be unsized", 4680)
    elif held.member(held.count - 1).form == forms.RUNTIME_ARRAY:
        if not is_buffer:
            _refuse(context, variable, held, "only a buffer can end in a runtime array", 4680)
        elif not held.has_decoration(Decoration.Block):
            if storage == StorageClass.StorageBuffer or not held.has_decoration(Decoration.BufferBlock):
                _refuse(context, variable, held, "a struct that ends in a runtime array must be a Block", 4680)


def _check_long_vectors(context: Context, variable: Instruction, held: Type) -> None:
    for inner in types_within(held, forms.VECTOR):
        if inner.opcode == op.TypeVectorIdEXT and not context.has(Capability.LongVectorEXT):
            _refuse(context, variable, held, "cooperative vectors live only in Function and Private")
        elif inner.form & forms.VECTOR and inner.count > 4 and variable.type.storage not in _LONG_VECTOR_STORAGE:
            _refuse(context, variable, held, "a vector there has at most 4 components", 12297)


def _check_pointers(context: Context, variable: Instruction, held: Type) -> None:
    for inner in types_within(held, forms.POINTER):
        if not is_logical(context, inner):
            continue
        if not may_vary(context, inner.storage):
            refuse_variable_pointer(context, variable, f"{context.name(variable.id)} cannot hold", inner.storage)
        elif variable.type.storage not in (StorageClass.Function, StorageClass.Private):
            _refuse(context, variable, held, "logical pointers can be kept only in Function and Private")


def _check_small_numbers(context: Context, variable: Instruction, held: Type) -> None:
    storage, inner = variable.type.storage, held
    while inner.form == forms.TYPED_POINTER and inner.element.depth < inner.depth:
        storage, inner = inner.storage, inner.element
    sizes = storage_only_sizes(context, inner)
    if storage == StorageClass.Uniform and without_one_array(inner).has_decoration(Decoration.BufferBlock):
        storage = StorageClass.StorageBuffer
    for width, bits in ((16, forms.HAS_INT16 | forms.HAS_FLOAT16), (8, forms.HAS_INT8)):
        needed = SMALL_STORAGE.get((width, storage), -1)
        if sizes & bits and not context.has(needed):
            if needed < 0:
                needed = Capability.Int8 if width == 8 else Capability.Int16
                needed = Capability.Float16 if sizes & bits == forms.HAS_FLOAT16 else needed
            why = f"{width}-bit numbers there need the capability {context.enumerant('Capability', needed)}"
            _refuse(context, variable, held, why)


def _check_tile(context: Context, variable: Instruction, held: Type) -> None:
    image = forms.without_arrays(held)
    dim = image.declaration.word(3) if image.form == forms.IMAGE else -1
    if variable.type.storage == StorageClass.TileImageEXT:
        if dim != Dim.TileImageDataEXT:
            _refuse(context, variable, held, "that storage class is only for tile images", 8724)
        return
    if held.form == forms.IMAGE and dim != Dim.Dim2D:
        _refuse(context, variable, held, "a tile attachment must be a 2D image", 10693)
    elif held.form == forms.IMAGE and held.declaration.word(7) not in (1, 2):
        _refuse(context, variable, held, "a tile attachment must be known to be sampled or storage", 10694)
    name = context.name(variable.id)
    if not variable.has_decoration(Decoration.DescriptorSet) or not variable.has_decoration(Decoration.Binding):
        context.error(
            variable, "storage-class", f"the tile attachment {name} needs a DescriptorSet and a Binding", 10695
        )
    for load in context.module.watched_users(variable):
        for user in context.users(load.id) if load.opcode == op.Load else []:
            if op.ImageQueryFormat <= user.opcode <= op.ImageQuerySamples:
                context.error(user, "storage-class", f"the tile attachment {name} cannot be queried", 10697)

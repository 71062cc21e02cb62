"""Scalar, vector, matrix, pointer and function types, and the rule that a type is declared once."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.grammar import op
from shadewright.grammar.enums import Capability, FPEncoding, StorageClass
from shadewright.spirv import forms
from shadewright.spirv.instruction import NO_TYPE, Instruction, Type
from shadewright.validate.context import Context
from shadewright.validate.rows import Row, ruled, typed
from shadewright.validate.values.misfits import (
    CONSTANT_INT,
    UNKNOWN,
    bad_value,
    known,
    lacks_capability,
    require_capability,
)

_STORAGE_8: Final = [
    Capability.StorageBuffer8BitAccess,
    Capability.StoragePushConstant8,
    Capability.WorkgroupMemoryExplicitLayout8BitAccessKHR,
]
_STORAGE_16: Final = [
    Capability.StorageBuffer16BitAccess,
    Capability.StoragePushConstant16,
    Capability.StorageInputOutput16,
    Capability.WorkgroupMemoryExplicitLayout16BitAccessKHR,
]
# By width: the capabilities that allow the type, the usual one first, and the extensions that do.
_INT_WIDTHS: Final[dict[int, tuple[list[int], list[str]]]] = {
    4: ([Capability.Int4TypeINTEL, Capability.ArbitraryPrecisionIntegersALTERA], []),
    8: ([Capability.Int8, *_STORAGE_8], []),
    16: ([Capability.Int16, *_STORAGE_16], ["SPV_AMD_gpu_shader_int16"]),
    64: ([Capability.Int64], []),
}
_FLOAT_WIDTHS: Final[dict[int, tuple[list[int], list[str]]]] = {
    16: (
        [Capability.Float16, Capability.Float16Buffer, *_STORAGE_16],
        ["SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_half_float_fetch"],
    ),
    64: ([Capability.Float64], []),
}
_ENCODING_WIDTHS: Final = {
    FPEncoding.BFloat16KHR: 16,
    FPEncoding.Float8E4M3EXT: 8,
    FPEncoding.Float8E5M2EXT: 8,
    FPEncoding.Float6E2M3EXT: 6,
    FPEncoding.Float6E3M2EXT: 6,
    FPEncoding.Float4E2M1EXT: 4,
    FPEncoding.Float8UnsignedE8M0EXT: 8,
    FPEncoding.MXInt8EXT: 8,
}
_VULKAN_STORAGE: Final = frozenset([
    StorageClass.UniformConstant, StorageClass.Input, StorageClass.Uniform, StorageClass.Output,
    StorageClass.Workgroup, StorageClass.Private, StorageClass.Function, StorageClass.PushConstant, StorageClass.Image,
    StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer, StorageClass.RayPayloadKHR,
    StorageClass.IncomingRayPayloadKHR, StorageClass.HitAttributeKHR, StorageClass.CallableDataKHR,
    StorageClass.IncomingCallableDataKHR, StorageClass.ShaderRecordBufferKHR, StorageClass.TaskPayloadWorkgroupEXT,
    StorageClass.HitObjectAttributeNV, StorageClass.HitObjectAttributeEXT, StorageClass.TileImageEXT,
    StorageClass.NodePayloadAMDX, StorageClass.TileAttachmentQCOM,
])  # fmt: skip
_VULKAN_UNTYPED_STORAGE: Final = frozenset([
    StorageClass.Image, StorageClass.UniformConstant, StorageClass.Workgroup, StorageClass.StorageBuffer,
    StorageClass.Uniform, StorageClass.PushConstant, StorageClass.PhysicalStorageBuffer,
])  # fmt: skip

DATA: Final = forms.ANY & ~(forms.VOID | forms.FUNCTION)


def check_part(context: Context, declaration: Instruction, position: int, allowed: int, duty: str) -> bool:
    """Checks that word `position` names a type with one of the forms `allowed`."""
    part = context.module.type(declaration.word(position))
    if part.form & allowed:
        return True
    actual = f"{context.name(declaration.word(position))} is not a type"
    if part is not NO_TYPE:
        actual = f"it is {context.describe(part)}"
    message = f"{context.operand_name(declaration, position)} must be {duty}, but {actual}"
    context.error(declaration, "invalid-type", message, word=position)
    return False


def _check_width(context: Context, declaration: Instruction, capabilities: list[int], extensions: list[str]) -> None:
    if not any(context.has(each) for each in capabilities) and not any(context.has_extension(e) for e in extensions):
        what = f"the type {context.describe(context.module.type(declaration.id))}"
        lacks_capability(context, declaration, capabilities[0], what)


def _int(context: Context, declaration: Instruction) -> None:
    width, signedness = declaration.word(2), declaration.word(3)
    if width != 32:
        if width in _INT_WIDTHS:
            _check_width(context, declaration, *_INT_WIDTHS[width])
        elif not width or not context.has(Capability.ArbitraryPrecisionIntegersALTERA):
            context.error(declaration, "invalid-type", f"an integer has 8, 16, 32 or 64 bits, not {width}", word=2)
        if signedness > 1:
            context.warning(declaration, "operand-value", f"an integer's signedness is 0 or 1, not {signedness}", 3)
    elif signedness > 1:
        bad_value(context, declaration, 3, "be 0 or 1", signedness)
    elif signedness and context.kernel:
        bad_value(context, declaration, 3, "be 0 in a module with the Kernel capability", signedness)


def _float(context: Context, declaration: Instruction) -> None:
    width = declaration.word(2)
    if declaration.size > 3:
        needed = _ENCODING_WIDTHS.get(declaration.word(3), width)
        if width != needed:
            message = f"a {context.enumerant('FPEncoding', declaration.word(3))} float has {needed} bits, not {width}"
            context.error(declaration, "invalid-type", message, word=2)
    elif width != 32:
        if width in _FLOAT_WIDTHS:
            _check_width(context, declaration, *_FLOAT_WIDTHS[width])
        else:
            message = f"a float without an encoding has 16, 32 or 64 bits, not {width}"
            context.error(declaration, "invalid-type", message, word=2)


def _vector(context: Context, declaration: Instruction) -> None:
    pointers = forms.TYPED_POINTER if context.has(Capability.MaskedGatherScatterINTEL) else 0
    check_part(context, declaration, 2, forms.SCALAR | pointers, "a scalar")
    count = declaration.word(3)
    if 2 <= count <= 4 or (count and context.has(Capability.LongVectorEXT)):
        return
    if count in (8, 16):
        if not context.has(Capability.Vector16):
            needed = Capability.Vector16 if context.kernel else Capability.LongVectorEXT
            lacks_capability(context, declaration, needed, f"a vector of {count} components", 12295)
    else:
        context.error(declaration, "invalid-type", f"a vector has 2, 3 or 4 components, not {count}", 12295, 3)


def _vector_by_id(context: Context, declaration: Instruction) -> None:
    if context.has(Capability.LongVectorEXT):
        check_part(context, declaration, 2, forms.SCALAR, "a scalar")
    else:
        check_part(context, declaration, 2, forms.NUMBER, "an integer or float scalar")
    count = known(context, declaration, 3)
    if count != UNKNOWN and count < 1:
        bad_value(context, declaration, 3, "be at least 1", count)


def _matrix(context: Context, declaration: Instruction) -> None:
    if not check_part(context, declaration, 2, forms.FLOAT_VECTOR, "a float vector"):
        return
    if context.module.type(declaration.word(2)).opcode != op.TypeVector:
        context.error(declaration, "invalid-type", "a matrix's columns must be declared by OpTypeVector", word=2)
    elif not 2 <= declaration.word(3) <= 4:
        context.error(declaration, "invalid-type", f"a matrix has 2, 3 or 4 columns, not {declaration.word(3)}", word=3)


def _bad_storage(context: Context, declaration: Instruction, what: str, vuid: int) -> None:
    message = f"Vulkan has no {what} into the {context.enumerant('StorageClass', declaration.word(2))} storage class"
    context.error(declaration, "invalid-type", message, vuid, 2)


def check_pointer_type(context: Context, declaration: Instruction) -> None:
    pointee = context.module.type(declaration.word(3)).form
    if not pointee & DATA and not (pointee == forms.FUNCTION and context.has(Capability.FunctionPointersINTEL)):
        check_part(context, declaration, 3, DATA | forms.VOID, "void or a type of data")
    if context.vulkan and declaration.word(2) not in _VULKAN_STORAGE:
        _bad_storage(context, declaration, "pointers", 4643)


def _untyped_pointer(context: Context, declaration: Instruction) -> None:
    if not context.vulkan:
        return
    if declaration.word(2) not in _VULKAN_UNTYPED_STORAGE:
        _bad_storage(context, declaration, "untyped pointers", 11417)
    elif declaration.word(2) == StorageClass.Workgroup:
        capability = Capability.WorkgroupMemoryExplicitLayoutKHR
        require_capability(context, declaration, capability, "an untyped Workgroup pointer")
    elif declaration.word(2) in (StorageClass.UniformConstant, StorageClass.Image):
        require_capability(context, declaration, Capability.DescriptorHeapEXT, "an untyped pointer to a descriptor")


def _forward_pointer(context: Context, declaration: Instruction) -> None:
    definition, storage = context.module.operand(declaration, 1), declaration.word(2)
    pointer = context.module.type(definition.id)
    if definition.opcode != op.TypePointer:
        message = (
            f"{context.name(definition.id)} is announced as a pointer type, but is an {context.opcode(definition)}"
        )
        context.error(declaration, "invalid-type", message, word=1)
    elif pointer.storage != storage:
        message = f"{context.describe(pointer)} is announced as a {context.enumerant('StorageClass', storage)} pointer"
        context.error(declaration, "invalid-type", message, word=2)
    elif context.module.operand(definition, 3).opcode != op.TypeStruct:
        message = f"a forward pointer must point to a struct, but this is a {context.describe(pointer)}"
        context.error(declaration, "invalid-type", message, word=1)
    elif context.vulkan and storage != StorageClass.PhysicalStorageBuffer:
        _bad_storage(context, declaration, "forward pointers", 4711)


def _buffer(context: Context, declaration: Instruction) -> None:
    if declaration.word(2) not in (StorageClass.Uniform, StorageClass.StorageBuffer):
        storage = context.enumerant("StorageClass", declaration.word(2))
        context.error(declaration, "invalid-type", f"a buffer is in Uniform or StorageBuffer, not {storage}", word=2)


def _function(context: Context, declaration: Instruction) -> None:
    check_part(context, declaration, 2, DATA | forms.VOID, "void or a type of data")
    for position in range(3, declaration.size):
        check_part(context, declaration, position, DATA, "a type of data")
    count, limit = declaration.size - 3, context.rules.max_function_args
    if count > limit:
        context.error(declaration, "limit", f"a function type has {count} parameters, and the limit is {limit}")


def _without_id(declaration: Instruction) -> object:
    """Its other words. Most declarations fit in one small integer, which is quicker to make and to hash."""
    first, second = i64(declaration.word(2)), i64(declaration.word(3))
    if declaration.size <= 4 and (first | second) >> 20 == 0:
        return ((first << 20 | second) << 16 | declaration.opcode) << 3 | declaration.size
    data, start = declaration.data, declaration.start * 4
    return data[start : start + 4] + data[start + 8 : start + declaration.size * 4]


def check_uniqueness(context: Context) -> None:
    seen: dict[object, Type] = {}
    for type in context.module.declared_types:
        declaration = type.declaration
        if type.form & (forms.ARRAY | forms.STRUCT | forms.POINTER) or type.opcode == op.TypeNodePayloadArrayAMDX:
            continue
        first = seen.setdefault(_without_id(declaration), type)
        if first is type or declaration.broken:
            continue
        if not context.has_extension("SPV_VALIDATOR_ignore_type_decl_unique"):
            message = f"the type {context.describe(first)} is declared twice"
            error = context.error(declaration, "duplicate-type", message, help="use the first declaration's id")
            error.note("it is first declared here", instruction=first.declaration.index)


ROWS: Final[list[Row]] = [
    ruled([op.TypeInt], _int),
    ruled([op.TypeFloat], _float),
    ruled([op.TypeVector], _vector),
    typed([op.TypeVectorIdEXT], None, None, CONSTANT_INT, then=_vector_by_id),
    ruled([op.TypeMatrix], _matrix),
    ruled([op.TypePointer], check_pointer_type),
    ruled([op.TypeUntypedPointerKHR], _untyped_pointer),
    ruled([op.TypeForwardPointer], _forward_pointer),
    ruled([op.TypeBufferEXT], _buffer),
    ruled([op.TypeFunction], _function),
]

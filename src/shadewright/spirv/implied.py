"""The capabilities that follow from types and how they are used, which the grammar cannot say."""

from __future__ import annotations

from typing import Final, final

from shadewright.grammar import op
from shadewright.grammar.enums import (
    BuiltIn,
    Capability,
    Decoration,
    Dim,
    FPEncoding,
    ImageFormat,
    MemoryModel,
    Scope,
    StorageClass,
)
from shadewright.spirv import forms, opcodes, stages
from shadewright.spirv.instruction import Instruction, Type
from shadewright.spirv.module import Module
from shadewright.spirv.number_needs import ARITHMETIC, FLOAT_ADD, FLOAT_MIN_MAX, SMALL_STORAGE
from shadewright.spirv.operands import operand_contents, operands_of

_16_BIT: Final = forms.HAS_INT16 | forms.HAS_FLOAT16
_NARROW: Final = _16_BIT | forms.HAS_INT8
_STORAGE_DIMS: Final = {
    Dim.Dim1D: Capability.Image1D,
    Dim.Buffer: Capability.ImageBuffer,
    Dim.Rect: Capability.ImageRect,
}
# What indexing an array of descriptors needs, when the index is not uniform and when it is merely not constant.
_INPUT_ATTACHMENTS: Final = (
    Capability.InputAttachmentArrayNonUniformIndexing,
    Capability.InputAttachmentArrayDynamicIndexing,
)
_UNIFORM_TEXELS: Final = (
    Capability.UniformTexelBufferArrayNonUniformIndexing,
    Capability.UniformTexelBufferArrayDynamicIndexing,
)
_STORAGE_TEXELS: Final = (
    Capability.StorageTexelBufferArrayNonUniformIndexing,
    Capability.StorageTexelBufferArrayDynamicIndexing,
)


def _stores(width: int, storage: int) -> bool:
    """Whether a capability short of arithmetic lets it hold such numbers. In Workgroup memory that takes a block."""
    return storage != StorageClass.Workgroup and (width, storage) in SMALL_STORAGE


def _is_scopeless(instruction: Instruction) -> bool:
    """The commonest of the instructions that have no scope, which need not be walked."""
    opcode = instruction.opcode
    if opcode in (op.Load, op.Store):
        return instruction.size <= 4
    if opcode in (op.Variable, op.FunctionCall, op.ExtInst):
        return True
    return (
        op.AccessChain <= opcode <= op.CopyObject
        or op.ConvertFToU <= opcode <= op.BitCount
        or op.Phi <= opcode <= op.Switch
    )


def implied_capabilities(module: Module) -> dict[int, Instruction]:
    """Each with the first instruction that needs it."""
    return _Finder(module).find()


@final
class _Finder:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.found: dict[int, Instruction] = {}
        # The narrow types that are declared, and those that something holds without arithmetic.
        self.narrow = 0
        self.stored = 0

    def need(self, capability: int, at: Instruction) -> None:
        if capability >= 0 and capability not in self.found:
            self.found[capability] = at

    def find(self) -> dict[int, Instruction]:
        module = self.module
        for type in module.declared_types:
            self._type(type)
        for variable in module.variables:
            self._variable(variable)
        for instruction in module.instructions:
            if instruction.function:
                self._instruction(instruction)
        if self.narrow:
            self._narrow_arithmetic()
        if module.memory_model.word(2) == MemoryModel.Vulkan:
            self._device_scope()
        return self.found

    def _type(self, type: Type) -> None:
        at = type.declaration
        if type.form & forms.NUMBER:
            self.narrow |= type.contains & _NARROW
            if type.width == 64:
                self.need(Capability.Int64 if type.form == forms.INT else Capability.Float64, at)
        elif type.form == forms.IMAGE:
            self._image(type)
        elif type.form == forms.FLOAT_COOPERATIVE and type.encoding == FPEncoding.BFloat16KHR:
            self.need(Capability.BFloat16CooperativeMatrixKHR, at)
        elif type.form == forms.FLOAT_COOPERATIVE and type.width == 8:
            self.need(Capability.Float8CooperativeMatrixEXT, at)
        elif type.storage == StorageClass.PhysicalStorageBuffer:
            self._storage(type.storage, type.element, at)

    def _image(self, type: Type) -> None:
        at = type.declaration
        dim, arrayed, multisampled, is_storage = at.word(3), at.word(5) != 0, at.word(6) != 0, at.word(7) == 2
        if is_storage:
            self.need(_STORAGE_DIMS.get(dim, -1), at)
        if dim == Dim.Cube and arrayed:
            self.need(Capability.ImageCubeArray if is_storage else Capability.SampledCubeArray, at)
        if is_storage and multisampled and dim not in (Dim.SubpassData, Dim.TileImageDataEXT):
            self.need(Capability.StorageImageMultisample, at)
            self.need(Capability.ImageMSArray if arrayed else -1, at)
        if type.element.width == 64:
            self.need(Capability.Int64ImageEXT, at)
        if type.element.contains & forms.HAS_FLOAT16:
            self.need(Capability.Float16ImageAMD, at)

    def _storage(self, storage: int, type: Type, at: Instruction) -> None:
        block = forms.without_arrays(type)
        if block.has_decoration(Decoration.BufferBlock) and not type.contains & forms.HAS_INT8:
            storage = StorageClass.StorageBuffer
        if storage == StorageClass.Workgroup and block.has_decoration(Decoration.Block):
            self.need(Capability.WorkgroupMemoryExplicitLayoutKHR, at)
            self.need(
                Capability.WorkgroupMemoryExplicitLayout8BitAccessKHR if type.contains & forms.HAS_INT8 else -1, at
            )
            self.need(Capability.WorkgroupMemoryExplicitLayout16BitAccessKHR if type.contains & _16_BIT else -1, at)
        for bits, width in (forms.HAS_INT8, 8), (_16_BIT, 16):
            if type.contains & bits and _stores(width, storage):
                self.need(SMALL_STORAGE[width, storage], at)
                self.stored |= type.contains & bits

    def _variable(self, variable: Instruction) -> None:
        storage, type = variable.word(3), variable.type.element
        self._storage(storage, type, variable)
        is_descriptor = storage in (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)
        if is_descriptor and type.form & forms.ARRAY:
            self.need(Capability.RuntimeDescriptorArray if type.form == forms.RUNTIME_ARRAY else -1, variable)
            for user in self.module.watched_users(variable):
                if opcodes.is_a(user.opcode, opcodes.ACCESS_CHAIN):
                    self._indexing(storage, forms.without_arrays(type), user)
        elif storage in (StorageClass.Input, StorageClass.Output):
            for user in self.module.watched_users(variable):
                self._built_in(variable, user)

    def _indexing(self, storage: int, type: Type, chain: Instruction) -> None:
        index, image = self.module.operand(chain, 4), type.element if type.form == forms.SAMPLED_IMAGE else type
        dim, is_storage = image.declaration.word(3), image.declaration.word(7) == 2
        if storage != StorageClass.UniformConstant:
            is_storage = storage == StorageClass.StorageBuffer or type.has_decoration(Decoration.BufferBlock)
            plain = Capability.UniformBufferArrayNonUniformIndexing
            divergent, dynamic = Capability.StorageBufferArrayNonUniformIndexing if is_storage else plain, -1
        elif image.form == forms.IMAGE and dim in (Dim.SubpassData, Dim.Buffer):
            divergent, dynamic = (
                _INPUT_ATTACHMENTS if dim == Dim.SubpassData else _STORAGE_TEXELS if is_storage else _UNIFORM_TEXELS
            )
        elif image.form & (forms.IMAGE | forms.SAMPLER):
            plain = Capability.SampledImageArrayNonUniformIndexing
            divergent, dynamic = Capability.StorageImageArrayNonUniformIndexing if is_storage else plain, -1
        else:
            return
        if chain.has_decoration(Decoration.NonUniform) or index.has_decoration(Decoration.NonUniform):
            self.need(divergent, chain)
        elif index.function:
            self.need(dynamic, chain)

    def _built_in(self, variable: Instruction, user: Instruction) -> None:
        """Some built-ins need a capability only where they are used."""
        decoration, type, position = variable.decoration(Decoration.BuiltIn), variable.type.element, 4
        if decoration is None and opcodes.is_a(user.opcode, opcodes.ACCESS_CHAIN):
            if type.form & forms.ARRAY:
                type, position = type.element, 5
            member = self.module.integer(user.word(position))
            decoration = None if member is None else type.member_decoration(member, Decoration.BuiltIn)
        reaching = self.module.functions[user.function].stages
        if decoration is None:
            return
        if decoration.value in (BuiltIn.ClipDistance, BuiltIn.CullDistance):
            self.need(
                Capability.ClipDistance if decoration.value == BuiltIn.ClipDistance else Capability.CullDistance, user
            )
        elif decoration.value == BuiltIn.PointSize:
            self.need(Capability.GeometryPointSize if reaching & stages.GEOMETRY else -1, user)
            self.need(Capability.TessellationPointSize if reaching & stages.TESSELLATION else -1, user)

    def _instruction(self, instruction: Instruction) -> None:
        opcode, type = instruction.opcode, instruction.type
        if opcode in (op.ImageRead, op.ImageSparseRead):
            self._formatless(instruction, 3, Capability.StorageImageReadWithoutFormat)
        elif opcode == op.ImageWrite:
            self._formatless(instruction, 1, Capability.StorageImageWriteWithoutFormat)
        elif opcode in (op.AtomicFAddEXT, op.AtomicFMinEXT, op.AtomicFMaxEXT) and type.form == forms.FLOAT:
            self.need((FLOAT_ADD if opcode == op.AtomicFAddEXT else FLOAT_MIN_MAX).get(type.width, -1), instruction)
        elif opcodes.is_a(opcode, opcodes.ATOMIC):
            type = self.module.operand_type(instruction, 4) if opcode == op.AtomicStore else type
            self.need(Capability.Int64Atomics if type.form == forms.INT and type.width == 64 else -1, instruction)
            self.need(Capability.AtomicFloat16VectorNV if type.form == forms.FLOAT_VECTOR else -1, instruction)
        elif op.SDot <= opcode <= op.SUDotAccSat:
            vector = self.module.operand_type(instruction, 3)
            four_bytes = vector.count == 4 and vector.width == 8
            whole = Capability.DotProductInput4x8Bit if four_bytes else Capability.DotProductInputAll
            self.need(Capability.DotProductInput4x8BitPacked if vector.form == forms.INT else whole, instruction)
        elif opcode == op.Dot and type.encoding == FPEncoding.BFloat16KHR:
            self.need(Capability.BFloat16DotProductKHR, instruction)

    def _formatless(self, instruction: Instruction, position: int, capability: int) -> None:
        image = self.module.operand_type(instruction, position).declaration
        if image.word(8) == ImageFormat.Unknown and image.word(3) not in (Dim.SubpassData, Dim.TileImageDataEXT):
            self.need(capability, instruction)

    def _narrow_arithmetic(self) -> None:
        """Storage alone allows loading, storing and converting scalars, vectors and matrices."""
        module, pending = self.module, self.narrow
        for instruction in module.instructions:
            opcode, type = instruction.opcode, instruction.type
            if opcodes.is_a(opcode, opcodes.TYPE):
                type = module.type(instruction.id)
                used = type.contains & ~self.stored if type.form & forms.NUMBER else 0
                used |= type.contains if type.form & (forms.COOPERATIVE | forms.TENSOR) else 0
            elif opcodes.is_a(opcode, opcodes.VARIABLE):
                used = type.element.contains & (0 if _stores(16, type.storage) else _16_BIT)
                used |= type.element.contains & (0 if _stores(8, type.storage) else forms.HAS_INT8)
            elif opcode in (op.Load, op.CopyObject, op.FConvert, op.SConvert, op.UConvert):
                used = type.contains if type.form & (forms.STRUCT | forms.ARRAY) else 0
            else:
                used = type.contains
                if instruction.function and opcode != op.Store and not opcodes.is_a(opcode, opcodes.VARIABLE):
                    used |= operand_contents(module, instruction)
            if used & pending:
                for bit, capability in ARITHMETIC:
                    self.need(capability if used & bit else -1, instruction)
                pending &= ~used
                if not pending:
                    return

    def _device_scope(self) -> None:
        module = self.module
        for instruction in module.instructions:
            if instruction.function and instruction.size > 2 and not _is_scopeless(instruction):
                for operand in operands_of(module, instruction):
                    if (
                        operand.kind.name == "IdScope"
                        and module.integer(instruction.word(operand.position)) == Scope.Device
                    ):
                        self.need(Capability.VulkanMemoryModelDeviceScope, instruction)
                        return

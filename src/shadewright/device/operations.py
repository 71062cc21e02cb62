"""What single instructions need beyond their capabilities: atomics, subgroup operations, texel offsets and the like."""

from __future__ import annotations

from typing import Final

from shadewright.base.target import SPIRV_1_3
from shadewright.device.model import SUBGROUP_STAGES
from shadewright.device.needs import Needs
from shadewright.device.storage import require_small_values
from shadewright.device.vulkan_tables import FEATURES
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, ImageFormat, ImageOperands, Scope, StorageClass
from shadewright.spirv import forms, opcodes, stages
from shadewright.spirv.instruction import Instruction

# The word in a feature's name, the place in words, and the rules for 64-bit integers and for floats.
_BUFFER: Final = ("Buffer", "in a buffer", 6278, 6284)
_ATOMIC_PLACES: Final = {
    StorageClass.Workgroup: ("Shared", "in workgroup memory", 6279, 6285),
    StorageClass.TaskPayloadWorkgroupEXT: ("Shared", "in a task payload", 6279, 6285),
    StorageClass.Image: ("Image", "in an image", 6288, 6286),
}
_PLAIN_ATOMIC: Final = ("Atomics", "load, store or exchange", "")
_MIN_MAX: Final = ("AtomicMinMax", "take the minimum or maximum of", "MinMax")
_FLOAT_ATOMICS: Final = {
    op.AtomicFAddEXT: ("AtomicAdd", "add", "Add"),
    op.AtomicFMinEXT: _MIN_MAX,
    op.AtomicFMaxEXT: _MIN_MAX,
}
_ATOMIC_HELP: Final = "keep the value as an integer's bits, and update it in a compare-exchange loop"
_EXTENDED_TYPES: Final = forms.HAS_INT8 | forms.HAS_INT16 | forms.HAS_INT64 | forms.HAS_FLOAT16
_FMA_RULES: Final = {16: 10977, 32: 10978, 64: 10979}
_OFFSETS: Final = ImageOperands.ConstOffset | ImageOperands.Offset | ImageOperands.ConstOffsets
_QUAD_VOTES: Final = (op.GroupNonUniformQuadAllKHR, op.GroupNonUniformQuadAnyKHR)
_LATER_SUBGROUP_OPERATIONS: Final = {op.GroupNonUniformRotateKHR, op.GroupNonUniformPartitionEXT, *_QUAD_VOTES}
# The word with the value, where the result has another type.
_COMPARED: Final = {op.GroupNonUniformAllEqual: 4, op.GroupNonUniformPartitionEXT: 3}
_MESH_COUNTS: Final = ["maxMeshWorkGroupCount[0]", "maxMeshWorkGroupCount[1]", "maxMeshWorkGroupCount[2]"]


def require_operations(needs: Needs) -> None:
    module = needs.module
    for instruction in module.instructions:
        opcode, type = instruction.opcode, instruction.type
        if opcode == op.ExtInstWithForwardRefsKHR:
            what, help = "load debug information with forward references", "build it without debug information"
            needs.add("shaderRelaxedExtendedInstruction", what, instruction, 10773, help)
        if not instruction.function or instruction.broken:
            continue
        if type.storage == StorageClass.PhysicalStorageBuffer:
            require_small_values(needs, type.element, StorageClass.StorageBuffer, instruction)
        if opcodes.is_a(opcode, opcodes.ATOMIC):
            _atomic(needs, instruction)
        elif op.ImageSampleImplicitLod <= opcode <= op.ImageDrefGather:
            _texel_offsets(needs, instruction)
        elif opcode == op.ImageWrite:
            _written_texel(needs, instruction)
        elif opcode == op.ArrayLength:
            _array_length(needs, instruction)
        elif opcode >= op.EmitStreamVertex and opcode not in (op.Label, op.Branch, op.BranchConditional):
            _rare(needs, instruction)


def _rare(needs: Needs, instruction: Instruction) -> None:
    opcode = instruction.opcode
    if op.GroupNonUniformElect <= opcode <= op.GroupNonUniformQuadSwap or opcode in _LATER_SUBGROUP_OPERATIONS:
        _subgroup(needs, instruction)
    elif opcode in (op.ControlBarrier, op.MemoryBarrier):
        _scope(needs, instruction, 1)
    elif opcode == op.UntypedArrayLengthKHR:
        _array_length(needs, instruction)
    elif op.ImageSparseSampleImplicitLod <= opcode <= op.ImageSparseDrefGather:
        _texel_offsets(needs, instruction)
    elif opcode == op.ReadClockKHR:
        if needs.constants.integer(instruction.word(3)) == Scope.Device:
            needs.add("shaderDeviceClock", "read the device's clock", instruction, 6268)
        else:
            needs.add("shaderSubgroupClock", "read the subgroup's clock", instruction, 6267)
    elif opcode == op.FmaKHR and instruction.type.width in _FMA_RULES:
        width = instruction.type.width
        needs.add(f"shaderFmaFloat{width}", f"fuse multiply-add of {_floats(width)}", instruction, _FMA_RULES[width])
    elif opcode in (op.EmitStreamVertex, op.EndStreamPrimitive):
        stream = needs.constants.integer(instruction.word(1)) or 0
        needs.add_limit("maxTransformFeedbackStreams", stream + 1, f"emit to stream {stream}", instruction, 6310)
    elif opcode == op.EmitMeshTasksEXT:
        _mesh_tasks(needs, instruction)


def _scope(needs: Needs, instruction: Instruction, position: int) -> None:
    """Barriers and atomics within a subgroup are subgroup operations, except with the extensions of Vulkan 1.0."""
    if needs.module.version >= SPIRV_1_3 and needs.constants.integer(instruction.word(position)) == Scope.Subgroup:
        needs.add_stages(SUBGROUP_STAGES, "use subgroup operations", instruction, 6343, "1.1+")


def _array_length(needs: Needs, length: Instruction) -> None:
    if length.type.width == 64:
        needs.add("shader64BitIndexing", "take an array's length as a 64-bit integer", length, 11807)


def _written_texel(needs: Needs, write: Instruction) -> None:
    module = needs.module
    given, number = module.operand_type(write, 3).count, module.operand_type(write, 1).declaration.word(8)
    if given < 4 and number != ImageFormat.Unknown:
        format = module.grammar.name_of("ImageFormat", number)
        wanted = len([letter for letter in format.removesuffix("Snorm").lower() if letter in "rgba"])
        if 0 < given < wanted:
            what = f"write only {given} of the {wanted} components of an image of format {format}"
            needs.add(None, what, write, 7112, "write them all, or declare the format that the image has")


def _floats(width: int) -> str:
    return "floats" if width == 32 else f"{width}-bit floats"


def _atomic(needs: Needs, atomic: Instruction) -> None:
    module, is_store = needs.module, atomic.opcode == op.AtomicStore
    type = module.operand_type(atomic, 4) if is_store else atomic.type
    storage = module.operand_type(atomic, 1 if is_store else 3).storage
    _scope(needs, atomic, 2 if is_store else 4)
    place, where, integer_rule, float_rule = _ATOMIC_PLACES.get(storage, _BUFFER)
    if type.form == forms.INT and type.width == 64:
        needs.credit(Capability.Int64Atomics, atomic)
        needs.add(f"shader{place}Int64Atomics", f"use atomics on 64-bit integers {where}", atomic, integer_rule)
    elif type.form == forms.FLOAT_VECTOR:
        needs.add("shaderFloat16VectorAtomics", f"use atomics on vectors of 16-bit floats {where}", atomic, 9581)
    elif type.form == forms.FLOAT:
        _, verb, capability = _FLOAT_ATOMICS.get(atomic.opcode, _PLAIN_ATOMIC)
        number = module.grammar.core.kind("Capability").value_of(f"AtomicFloat{type.width}{capability}EXT")
        needs.credit(number, atomic)
        feature = float_atomic_feature(atomic.opcode, storage, type.width)
        what = f"{verb} {_floats(type.width)} atomically {where}"
        needs.add(feature if feature in FEATURES else None, what, atomic, float_rule, _ATOMIC_HELP)


def float_atomic_feature(opcode: int, storage: int, width: int) -> str:
    """The name that it would have; not all exist."""
    return f"shader{_ATOMIC_PLACES.get(storage, _BUFFER)[0]}Float{width}{_FLOAT_ATOMICS.get(opcode, _PLAIN_ATOMIC)[0]}"


def _subgroup(needs: Needs, operation: Instruction) -> None:
    module, opcode = needs.module, operation.opcode
    needs.add_stages(SUBGROUP_STAGES, "use subgroup operations", operation, 6343, "1.1+")
    value = module.operand_type(operation, _COMPARED[opcode]) if opcode in _COMPARED else operation.type
    if value.contains & _EXTENDED_TYPES:
        what = "use subgroup operations on 8-, 16- or 64-bit integers or 16-bit floats"
        needs.add("shaderSubgroupExtendedTypes", what, operation, 6275, "convert the value to 32 bits first")
    if opcode in (op.GroupNonUniformQuadBroadcast, op.GroupNonUniformQuadSwap) or opcode in _QUAD_VOTES:
        what, others = "use quad operations outside fragment and compute shaders", ~(stages.FRAGMENT | stages.COMPUTE)
        needs.add("1.1+subgroupQuadOperationsInAllStages>=1", what, operation, 6342, "", others)
    if opcode in (op.GroupNonUniformBroadcast, op.GroupNonUniformQuadBroadcast):
        if not opcodes.is_a(module.operand(operation, 5).opcode, opcodes.CONSTANT):
            rule = 6277 if opcode == op.GroupNonUniformBroadcast else 6276
            what = "broadcast from a lane that is chosen at run time"
            needs.add("subgroupBroadcastDynamicId", what, operation, rule, "use a shuffle")
    elif opcode == op.GroupNonUniformRotateKHR and operation.size > 6:
        needs.add("shaderSubgroupRotateClustered", "rotate values within clusters of a subgroup", operation, 9566)


def _texel_offsets(needs: Needs, access: Instruction) -> None:
    spec = needs.module.spec(access)
    position = 0 if spec is None else spec.plain_operands + 1
    mask = access.word(position)
    gathers = access.opcode in (op.ImageGather, op.ImageDrefGather, op.ImageSparseGather, op.ImageSparseDrefGather)
    if not mask & _OFFSETS:
        return
    # Bias and Lod come first with one word each, and Grad with two.
    offset = needs.module.operand(access, position + 1 + (mask & 1) + (mask >> 1 & 1) + (mask >> 1 & 2))
    values = [0]
    for id in offset.words(3) if offset.type.form & forms.ARRAY else [offset.id]:
        value = needs.constants.value(id)
        parts: list[object] = [*value] if isinstance(value, list) else [value]
        values += [part - (part >> 31 << 32) if part > 0 else part for part in parts if isinstance(part, int)]
    lowest, highest = min(values), max(values)
    if lowest < 0:
        name = "minTexelGatherOffset" if gathers else "minTexelOffset"
        needs.add_limit(name, lowest, f"offset texels by {lowest}", access, 6376 if gathers else 6435)
    if highest > 0:
        name = "maxTexelGatherOffset" if gathers else "maxTexelOffset"
        needs.add_limit(name, highest, f"offset texels by {highest}", access, 6377 if gathers else 6436)


def _mesh_tasks(needs: Needs, emit: Instruction) -> None:
    total = 1
    for axis in range(3):
        count = needs.constants.integer(emit.word(axis + 1)) or 0
        total *= count
        if count > 1:
            what = f"launch {count} mesh workgroups along {'xyz'[axis]}"
            needs.add_limit(_MESH_COUNTS[axis], count, what, emit, 7299 + axis)
    if total > 1:
        needs.add_limit("maxMeshWorkGroupTotalCount", total, f"launch {total} mesh workgroups", emit, 7302)

"""What cooperative matrices and vectors, long vectors and tensors need."""

from __future__ import annotations

from typing import Final

from shadewright.base.target import SPIRV_1_6
from shadewright.device.needs import Needs
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, ComponentType, Scope
from shadewright.interface.records import EntryPoint
from shadewright.spirv import forms, stages
from shadewright.spirv.instruction import Instruction, Type

_LARGEST_SUBGROUP: Final = 128
_WORKGROUP_STAGES: Final = stages.COMPUTE | stages.TASK | stages.MESH
_ACCUMULATIONS: Final = {
    16: "cooperativeVectorTrainingFloat16Accumulation>=1",
    32: "cooperativeVectorTrainingFloat32Accumulation>=1",
}
_WIDTHS: Final[dict[int | None, int]] = {ComponentType.Float16NV: 16, ComponentType.Float32NV: 32}


def require_cooperation(needs: Needs, interfaces: list[EntryPoint]) -> None:
    """`interfaces` are those of all the module's entry points."""
    seen: set[tuple[Type, int]] = set()
    for instruction in needs.module.instructions:
        if not instruction.function or instruction.broken:
            continue
        _operation(needs, instruction)
        # A constant may be stored without any instruction having its type.
        stores = instruction.opcode in (op.CooperativeMatrixStoreKHR, op.CooperativeMatrixStoreNV)
        type = needs.module.operand_type(instruction, 2) if stores else instruction.type
        is_long = type.opcode == op.TypeVectorIdEXT or (type.opcode == op.TypeVector and type.count > 4)
        if (is_long or type.form & (forms.COOPERATIVE | forms.TENSOR)) and (type, instruction.function) not in seen:
            seen.add((type, instruction.function))
            _value(needs, type, instruction)
            if type.opcode == op.TypeCooperativeMatrixKHR:
                _workgroups(needs, type, instruction, interfaces)


def reserved_memory(needs: Needs) -> list[str]:
    """The limits on what a device keeps of workgroup memory for itself."""
    spanning = any(_spans_workgroup(needs, type) for type in needs.module.declared_types)
    return ["cooperativeMatrixWorkgroupScopeReservedSharedMemory"] if spanning else []


def _operand(needs: Needs, type: Type, position: int) -> int:
    return needs.constants.integer(type.declaration.word(position)) or 0


def _spans_workgroup(needs: Needs, type: Type) -> bool:
    return type.opcode == op.TypeCooperativeMatrixKHR and _operand(needs, type, 3) == Scope.Workgroup


def _value(needs: Needs, type: Type, at: Instruction) -> None:
    if type.opcode == op.TypeCooperativeMatrixNV:
        needs.add_stages("cooperativeMatrixSupportedStages.NV", "use cooperative matrices", at, 6322)
    elif type.opcode == op.TypeCooperativeMatrixKHR:
        _matrix(needs, type, at)
    elif type.form == forms.TENSOR:
        needs.add_stages("shaderTensorSupportedStages", "use tensors", at, 9901)
        if type.declaration.size < 4:
            needs.add(None, "use a tensor without a rank in a shader", at, 9907, "give its type a rank")
        elif type.declaration.size > 4:
            needs.add(None, "use a tensor with a shape in a shader", at, 9902, "give its type only a rank")
    else:
        count = _operand(needs, type, 3) if type.opcode == op.TypeVectorIdEXT else type.count
        if Capability.LongVectorEXT in needs.module.capabilities:
            needs.add_limit("maxVectorComponents", count, f"use vectors of {count} components", at, 12296)
        else:
            needs.add_stages("cooperativeVectorSupportedStages", "use cooperative vectors", at, 10091)
            what = f"use cooperative vectors of {count} components"
            needs.add_limit("maxCooperativeVectorComponents", count, what, at, 10094)


def _matrix(needs: Needs, type: Type, at: Instruction) -> None:
    needs.add_stages("cooperativeMatrixSupportedStages", "use cooperative matrices", at, 8985)
    if _spans_workgroup(needs, type):
        needs.add("cooperativeMatrixWorkgroupScope", "spread a cooperative matrix over a workgroup", at, 10164)
    if needs.module.version < SPIRV_1_6:
        what = "ask for full subgroups, which cooperative matrices need before SPIR-V 1.6"
        needs.add("computeFullSubgroups", what, at, 10770, "compile it for vulkan1.3", _WORKGROUP_STAGES)
    side = max(_operand(needs, type, 4), _operand(needs, type, 5))
    what = f"use cooperative matrices with {side} rows or columns"
    needs.add_limit("cooperativeMatrixFlexibleDimensionsMaxDimension", side, what, at, 10167)


def _workgroups(needs: Needs, matrix: Type, at: Instruction, interfaces: list[EntryPoint]) -> None:
    """A row of the workgroup must be whole subgroups, of a size that the device offers."""
    spans = _spans_workgroup(needs, matrix)
    for index in needs.reaching(at):
        size, owner = interfaces[index].workgroup_size, needs.module.entry_points[index].declaration
        if size is None or len(size) != 3 or not size[0]:
            continue
        place, total = interfaces[index].workgroup_size_place, size[0] * size[1] * size[2]
        largest = size[0] & -size[0]
        if largest < _LARGEST_SUBGROUP:
            what = f"divide a workgroup that is {size[0]} wide into whole subgroups for cooperative matrices"
            needs.add_entry_limit("minSubgroupSize", largest, what, place, 10169 if spans else 8987, index)
        if spans:
            what = f"spread a cooperative matrix over {total} invocations"
            needs.add_entry_limit("cooperativeMatrixWorkgroupScopeMaxWorkgroupSize", total, what, place, 10169, index)
            if total & total - 1:
                needs.add(None, what, owner, 10169, "make the workgroup's size a power of two")


def _operation(needs: Needs, operation: Instruction) -> None:
    module, opcode = needs.module, operation.opcode
    if opcode in (op.TensorReadARM, op.TensorWriteARM):
        _tensor_access(needs, operation)
    elif opcode == op.CooperativeVectorReduceSumAccumulateNV:
        _accumulation(needs, module.operand_type(operation, 3).width, operation, 10092)
    elif opcode == op.CooperativeVectorOuterProductAccumulateNV:
        _accumulation(needs, _WIDTHS.get(needs.constants.integer(operation.word(6)), 0), operation, 10093)


def _accumulation(needs: Needs, width: int, at: Instruction, rule: int) -> None:
    formula = _ACCUMULATIONS.get(width)
    noun = f"{width}-bit floats" if formula else "anything but 16- and 32-bit floats"
    needs.add(formula, f"accumulate cooperative vectors as {noun}", at, rule)


def _tensor_access(needs: Needs, access: Instruction) -> None:
    type = access.type if access.opcode == op.TensorReadARM else needs.module.operand_type(access, 3)
    count = (_operand(needs, type, 3) or 1) if type.form & forms.ARRAY else 1
    size = count * max(forms.without_arrays(type).width // 8, 1)
    needs.add_limit("maxTensorShaderAccessArrayLength", count, f"access {count} tensor elements at once", access, 9903)
    needs.add_limit("maxTensorShaderAccessSize", size, f"access {size} bytes of a tensor at once", access, 9904)

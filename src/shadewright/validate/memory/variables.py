"""OpVariable and OpUntypedVariableKHR: their shape, their initializers, how many there are and who may use them."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Decoration, StorageClass
from shadewright.spirv import forms, opcodes, stages
from shadewright.spirv.instruction import NO_TYPE, Instruction, Type
from shadewright.validate.context import Context
from shadewright.validate.memory.contents import check_contents
from shadewright.validate.memory.heaps import is_heap
from shadewright.validate.memory.pointers import storage_name
from shadewright.validate.rows import Pass, Row, ruled
from shadewright.validate.signatures import Expect, check_result

_STORAGE: Final = 3
_TYPED: Final = Expect(forms.TYPED_POINTER)
_UNTYPED: Final = Expect(forms.UNTYPED_POINTER)

# The stages that have a storage class, and the rule that says so.
_STAGES: Final = {
    StorageClass.RayPayloadKHR: (stages.TRACING, 4698),
    StorageClass.IncomingRayPayloadKHR: (stages.ANY_HIT | stages.CLOSEST_HIT | stages.MISS, 4699),
    StorageClass.HitAttributeKHR: (stages.INTERSECTION | stages.ANY_HIT | stages.CLOSEST_HIT, 4701),
    StorageClass.CallableDataKHR: (stages.TRACING | stages.CALLABLE, 4704),
    StorageClass.IncomingCallableDataKHR: (stages.CALLABLE, 4705),
    StorageClass.ShaderRecordBufferKHR: (stages.RAY, 7119),
    StorageClass.TaskPayloadWorkgroupEXT: (stages.TASK_EXT | stages.MESH_EXT, 0),
    StorageClass.HitObjectAttributeNV: (stages.TRACING, 0),
    StorageClass.HitObjectAttributeEXT: (stages.TRACING, 0),
}


def check_variable(context: Context, variable: Instruction) -> None:
    if variable.type.form != forms.TYPED_POINTER:
        check_result(context, variable, _TYPED)
    elif _check_storage(context, variable):
        if variable.size > 4:
            _check_initializer(context, variable, 4, variable.type.element)
        check_contents(context, variable, variable.type.element)


def _check_untyped_variable(context: Context, variable: Instruction) -> None:
    if not check_result(context, variable, _UNTYPED) or not _check_storage(context, variable):
        return
    if variable.size == 4:
        _check_without_data_type(context, variable)
        return
    held = context.module.type(variable.word(4))
    if held is NO_TYPE:
        message = f"a variable's Data Type must be a type, but is {context.name(variable.word(4))}"
        context.error(variable, "operand-type", message, word=4)
        return
    if variable.size > 5:
        _check_initializer(context, variable, 5, held)
    check_contents(context, variable, held)


def _check_without_data_type(context: Context, variable: Instruction) -> None:
    storage = variable.type.storage
    message = f"an untyped variable in {storage_name(context, storage)} needs a Data Type"
    if context.vulkan and storage == StorageClass.UniformConstant:
        if not is_heap(variable, BuiltIn.ResourceHeapEXT) and not is_heap(variable, BuiltIn.SamplerHeapEXT):
            context.error(variable, "variable-type", f"{message}, unless it is a descriptor heap", 11347)
    elif context.vulkan or storage in (StorageClass.Function, StorageClass.Private, StorageClass.Workgroup):
        context.error(variable, "variable-type", message, 11167)


def _check_storage(context: Context, variable: Instruction) -> bool:
    storage = variable.word(_STORAGE)
    if storage != variable.type.storage:
        why = f"but its type points into {storage_name(context, variable.type.storage)}"
    elif (storage == StorageClass.Function) != (variable.function != 0):
        why = "but is declared inside a function" if variable.function else "but is declared outside any function"
    elif storage in (StorageClass.Generic, StorageClass.PhysicalStorageBuffer):
        why = "which only pointers can have"
    else:
        return True
    message = f"{context.name(variable.id)} has the storage class {storage_name(context, storage)}, {why}"
    context.error(variable, "storage-class", message, word=_STORAGE)
    return False


def _check_initializer(context: Context, variable: Instruction, position: int, held: Type) -> None:
    value, storage = context.module.operand(variable, position), variable.type.storage
    is_global = opcodes.is_a(value.opcode, opcodes.VARIABLE) and not value.function
    vuid = 0
    if not is_global and not opcodes.is_a(value.opcode, opcodes.CONSTANT):
        why = f"must be a constant or a global variable, but is an {context.opcode(value)}"
    elif value.type is not held:
        why = f"is {context.describe(value.type)}, but the variable holds {context.describe(held)}"
    elif storage in (StorageClass.Function, StorageClass.Private, StorageClass.Output):
        return
    elif storage == StorageClass.Workgroup:
        if not context.vulkan or value.opcode == op.ConstantNull:
            return
        why, vuid = "must be an OpConstantNull, since Vulkan can only clear Workgroup memory", 4734
    elif context.vulkan or storage in (
        StorageClass.Input, StorageClass.TaskPayloadWorkgroupEXT, StorageClass.HitObjectAttributeNV,
        StorageClass.HitObjectAttributeEXT,
    ):  # fmt: skip
        why, vuid = f"is not allowed in {storage_name(context, storage)}", 4651
    else:
        return
    context.error(variable, "initializer", f"the initializer of {context.name(variable.id)} {why}", vuid, position)


def _check_globals(context: Context) -> None:
    for variable in context.module.variables:
        storage = variable.type.storage
        if storage == StorageClass.Output and context.vulkan:
            _limit_stages(context, variable, stages.ALL & ~(stages.COMPUTE | stages.RAY), 4644)
        elif storage == StorageClass.Workgroup and context.vulkan:
            _limit_stages(context, variable, stages.COMPUTE | stages.TASK | stages.MESH, 4645)
        elif storage > StorageClass.StorageBuffer and storage in _STAGES:
            allowed, vuid = _STAGES[storage]
            _limit_stages(context, variable, allowed, vuid)
        elif storage == StorageClass.TileImageEXT and context.vulkan:
            _limit_stages(context, variable, stages.FRAGMENT, 8720)


def _limit_stages(context: Context, variable: Instruction, allowed: int, vuid: int) -> None:
    for user in context.module.watched_users(variable):
        wrong = context.stages_reaching(user) & ~allowed
        if wrong:
            what = f"the {storage_name(context, variable.type.storage)} variable {context.name(variable.id)}"
            context.limit_stages(user, allowed, what, vuid)
            return


def _check_invariants(context: Context) -> None:
    decorated = [
        decoration.target for decoration in context.module.decorations if decoration.kind == Decoration.Invariant
    ]
    if not decorated or not context.vulkan:
        return
    invariant = set(decorated)
    for variable in context.module.instructions:
        storage = variable.type.storage
        if variable.opcode != op.Variable or variable.broken or storage in (StorageClass.Input, StorageClass.Output):
            continue
        if variable.id in invariant or variable.type.element.id in invariant:
            where = f"{context.name(variable.id)} is in {storage_name(context, storage)}"
            context.error(variable, "storage-class", f"only inputs and outputs can be Invariant, but {where}", 4677)


def _check_counts(context: Context) -> None:
    module, most_global = context.module, context.rules.max_global_variables
    if len(module.variables) > most_global:
        message = f"there are {len(module.variables)} global variables, and the limit is {most_global}"
        context.error(module.variables[most_global], "limit", message)
    local, most_local = module.locals, context.rules.max_local_variables
    if len(local) > most_local:
        message = f"there are {len(local)} local variables, and the limit is {most_local}"
        context.error(local[most_local], "limit", message)


ROWS: Final[list[Row]] = [
    ruled([op.Variable], check_variable),
    ruled([op.UntypedVariableKHR], _check_untyped_variable),
]
PASSES: Final[list[Pass]] = [_check_globals, _check_invariants, _check_counts]

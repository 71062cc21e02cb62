"""Spells atomics and barriers: with scopes where the Vulkan memory model is in use, else with the classic functions."""

from __future__ import annotations

from typing import Final

from shadewright.back.glsl.call_tables import ATOMICS
from shadewright.back.glsl.stage import WITH_WORKGROUPS
from shadewright.back.glsl.syntax import glsl_of, place
from shadewright.back.text.expressions import Expression, call
from shadewright.back.text.printer import NOTHING, Printer
from shadewright.grammar import op
from shadewright.grammar.enums import ExecutionModel, MemoryModel, MemorySemantics, Scope, StorageClass
from shadewright.ir.nodes import Value
from shadewright.ir.types import VOID
from shadewright.spirv import forms

_SCOPES: Final = ("Device", "Device", "Workgroup", "Subgroup", "Invocation", "QueueFamily", "ShaderCallEXT")
_STORAGE: Final = {
    MemorySemantics.UniformMemory: "Buffer", MemorySemantics.WorkgroupMemory: "Shared",
    MemorySemantics.ImageMemory: "Image", MemorySemantics.OutputMemory: "Output",
}  # fmt: skip
_ORDERS: Final = {
    MemorySemantics.Acquire: "Acquire", MemorySemantics.Release: "Release",
    MemorySemantics.AcquireRelease: "AcquireRelease", MemorySemantics.SequentiallyConsistent: "AcquireRelease",
    MemorySemantics.MakeAvailable: "MakeAvailable", MemorySemantics.MakeVisible: "MakeVisible",
    MemorySemantics.Volatile: "Volatile",
}  # fmt: skip


def _known(printer: Printer, operand: Value) -> int:
    if operand.opcode != op.Constant:
        raise printer.syntax.refusal(printer.span, "scope or memory order that is not a constant")
    return operand.bits


def _scope(printer: Printer, scope: Value) -> Expression:
    glsl_of(printer).need("scopes", printer.span)
    return Expression(f"gl_Scope{_SCOPES[_known(printer, scope)]}")


def _words(semantics: int, names: dict[int, str]) -> list[str]:
    return [name for bit, name in names.items() if semantics & bit]


def _semantics(semantics: int) -> list[Expression]:
    """An order means nothing without memory to apply to, and the reverse."""
    storage, orders = _words(semantics, _STORAGE), _words(semantics, _ORDERS)
    if not storage or orders in ([], ["Volatile"]):
        storage, orders = [], _words(semantics & MemorySemantics.Volatile, _ORDERS)
    return [
        Expression(" | ".join([f"gl_StorageSemantics{each}" for each in storage or ["None"]])),
        Expression(" | ".join([f"gl_Semantics{each}" for each in orders or ["Relaxed"]])),
    ]


def _is_scoped(printer: Printer) -> bool:
    return glsl_of(printer).dialect.vulkan and printer.syntax.program.memory_model == MemoryModel.Vulkan


def atomic(printer: Printer, value: Value) -> Expression:
    glsl, operands, word = glsl_of(printer), value.operands, ATOMICS[value.opcode]
    pointer, type = operands[0], operands[0].type.element
    is_image, is_swap = pointer.type.storage == StorageClass.Image, word == "CompSwap"
    if not type.form & forms.NUMBER or (type.form == forms.INT and type.width < 32):
        raise glsl.refusal(value.span, "atomics on this type")
    if type.form == forms.FLOAT:
        glsl.need("atomic_float2" if type.width == 16 or word in ("Min", "Max") else "atomic_float", value.span)
    glsl.need("atomic_int64" if type.form == forms.INT and type.width == 64 else "", value.span)
    glsl.need("image_atomics" if is_image else "storage_buffers", value.span)
    name = "imageAtomic" if is_image else "atomic"
    arguments = [place(printer, pointer), *printer.all_of([operands[5], operands[4]] if is_swap else operands[3:])]
    semantics, failing = _known(printer, operands[2]), _known(printer, operands[3]) if is_swap else 0
    if failing & MemorySemantics.Acquire and semantics & MemorySemantics.Release:
        # GLSL wants success to acquire whenever failure does.
        semantics ^= MemorySemantics.Release | MemorySemantics.AcquireRelease
    is_ordered = bool(_words(semantics, _ORDERS) and _words(semantics, _STORAGE))
    if glsl.dialect.vulkan:
        if is_ordered or word in ("Load", "Store") or _is_scoped(printer):
            arguments += [_scope(printer, operands[1]), *_semantics(semantics)]
            arguments += _semantics(failing) if is_swap else []
        return call(name + word, arguments)
    if word == "Load":
        arguments.append(glsl.zero(type, value.span))
    expression = call(name + {"Load": "Or", "Store": "Exchange"}.get(word, word), arguments)
    if not is_ordered:
        return expression
    printer.line("memoryBarrier();")
    result = printer.temporary(type, expression, value.name)
    printer.line("memoryBarrier();")
    return NOTHING if value.type is VOID else result


def barrier(printer: Printer, value: Value) -> Expression:
    glsl, model = glsl_of(printer), glsl_of(printer).entry.model
    memory, semantics = value.operands[-2], _semantics(_known(printer, value.operands[-1]))
    execution = _known(printer, value.operands[0]) if value.opcode == op.ControlBarrier else Scope.Invocation
    storage = [] if semantics[0].text.endswith("None") else _words(value.operands[-1].bits, _STORAGE)
    is_control = model == ExecutionModel.TessellationControl and execution == Scope.Workgroup
    if _is_scoped(printer) and not is_control:
        if execution != Scope.Invocation:
            return call("controlBarrier", [_scope(printer, value.operands[0]), _scope(printer, memory), *semantics])
        return call("memoryBarrier", [_scope(printer, memory), *semantics]) if storage else NOTHING
    # barrier() orders shared memory, or a patch's outputs, by itself.
    needless = ["Output", "Shared"] if execution == Scope.Workgroup or model not in WITH_WORKGROUPS else ["Output"]
    storage, scope = [each for each in storage if each not in needless], _known(printer, memory)
    calls = []
    if storage and scope != Scope.Invocation and not (scope == execution == Scope.Subgroup):
        glsl.need("basic" if scope == Scope.Subgroup else "barriers", value.span)
        name = "subgroupMemoryBarrier" if scope == Scope.Subgroup else "memoryBarrier"
        is_group = scope == Scope.Workgroup and model in WITH_WORKGROUPS and storage != ["Shared"]
        calls.append("groupMemoryBarrier" if is_group else name + storage[0] if len(storage) == 1 else name)
    if execution != Scope.Invocation:
        glsl.need("basic" if execution == Scope.Subgroup else "", value.span)
        calls.append("subgroupBarrier" if execution == Scope.Subgroup else "barrier")
    for name in calls:
        printer.line(f"{name}();")
    return NOTHING

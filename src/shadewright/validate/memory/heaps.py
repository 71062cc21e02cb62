"""Descriptor heaps: resources that are reached through a built-in array instead of a binding."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Decoration, StorageClass
from shadewright.spirv import forms, opcodes
from shadewright.spirv.instruction import Instruction
from shadewright.validate.context import Context
from shadewright.validate.memory.pointers import root_of
from shadewright.validate.rows import Row, typed
from shadewright.validate.signatures import INT, Expect

# For each kind of descriptor, the heap that holds it and the rule that says so.
_HEAPS: Final = {
    forms.SAMPLER: (BuiltIn.SamplerHeapEXT, 11336),
    forms.IMAGE: (BuiltIn.ResourceHeapEXT, 11337),
    forms.ACCELERATION_STRUCTURE: (BuiltIn.ResourceHeapEXT, 11339),
}
IN_HEAPS: Final = forms.SAMPLER | forms.IMAGE | forms.ACCELERATION_STRUCTURE


def is_heap(variable: Instruction, heap: int) -> bool:
    built_in = variable.decoration(Decoration.BuiltIn)
    return built_in is not None and built_in.value == heap


def check_descriptor_load(context: Context, load: Instruction, pointer: Instruction) -> None:
    heap, vuid = _HEAPS[load.type.form]
    root = root_of(context, pointer)
    if not opcodes.is_a(root.opcode, opcodes.VARIABLE) or not root.has_decoration(Decoration.BuiltIn):
        return
    if not is_heap(root, heap):
        message = (
            f"{context.describe(load.type)} is loaded from {context.name(root.id)}, "
            f"which has no binding and is not the {context.enumerant('BuiltIn', heap)}"
        )
        context.error(load, "descriptor-heap", message, vuid, 3)


def _check_buffer_pointer(context: Context, instruction: Instruction) -> None:
    root = root_of(context, context.module.operand(instruction, 3))
    if not is_heap(root, BuiltIn.ResourceHeapEXT):
        message = f"a buffer descriptor must come from the ResourceHeapEXT, but comes from {context.name(root.id)}"
        context.error(instruction, "descriptor-heap", message, word=3)


def _check_size_of(context: Context, constant: Instruction) -> None:
    measured = context.module.type(constant.word(3))
    if constant.type.width not in (32, 64):
        message = f"a descriptor's size is a 32- or 64-bit integer, not {context.describe(constant.type)}"
        context.error(constant, "result-type", message, word=1)
    if not measured.form & (IN_HEAPS | forms.TENSOR) and measured.opcode != op.TypeBufferEXT:
        message = f"OpConstantSizeOfEXT measures a type of descriptor, which {context.name(constant.word(3))} is not"
        context.error(constant, "descriptor-heap", message, word=3)


ROWS: Final[list[Row]] = [
    typed([op.ConstantSizeOfEXT], INT, then=_check_size_of),
    typed(
        [op.BufferPointerEXT],
        Expect(forms.POINTER, storage=[StorageClass.Uniform, StorageClass.StorageBuffer]),
        Expect(forms.UNTYPED_POINTER),
        then=_check_buffer_pointer,
    ),
]

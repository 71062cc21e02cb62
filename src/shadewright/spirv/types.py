"""Builds a `Type` from its declaration, without judging it."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.grammar import op
from shadewright.spirv import forms, opcodes
from shadewright.spirv.instruction import NO_TYPE, Instruction, Type
from shadewright.spirv.module import Module

# Twice the specification's limit for structs. It keeps recursive walks within a small thread's stack.
MAX_TYPE_DEPTH: Final = 512

# The form, and the word that names the element type (0 for none).
_SHAPES: Final = {
    op.TypeVoid: (forms.VOID, 0),
    op.TypeBool: (forms.BOOL, 0),
    op.TypeInt: (forms.INT, 0),
    op.TypeFloat: (forms.FLOAT, 0),
    op.TypeVector: (forms.OTHER_VECTOR, 2),
    op.TypeVectorIdEXT: (forms.OTHER_VECTOR, 2),
    op.TypeMatrix: (forms.MATRIX, 2),
    op.TypeCooperativeMatrixKHR: (forms.FLOAT_COOPERATIVE, 2),
    op.TypeCooperativeMatrixNV: (forms.FLOAT_COOPERATIVE, 2),
    op.TypeArray: (forms.SIZED_ARRAY, 2),
    op.TypeRuntimeArray: (forms.RUNTIME_ARRAY, 2),
    op.TypeNodePayloadArrayAMDX: (forms.OTHER, 2),
    op.TypeStruct: (forms.STRUCT, 0),
    op.TypePointer: (forms.TYPED_POINTER, 3),
    op.TypeUntypedPointerKHR: (forms.UNTYPED_POINTER, 0),
    op.TypeImage: (forms.IMAGE, 2),
    op.TypeSampler: (forms.SAMPLER, 0),
    op.TypeSampledImage: (forms.SAMPLED_IMAGE, 2),
    op.TypeAccelerationStructureKHR: (forms.ACCELERATION_STRUCTURE, 0),
    op.TypeRayQueryKHR: (forms.RAY_QUERY, 0),
    op.TypeTensorARM: (forms.TENSOR, 2),
    op.TypeFunction: (forms.FUNCTION, 2),
}
_FORMS: Final = opcodes.table({opcode: shape[0] for opcode, shape in _SHAPES.items()}, forms.OTHER)
_ELEMENT_WORDS: Final = opcodes.table({opcode: shape[1] for opcode, shape in _SHAPES.items()}, 0)
_INT_SIZES: Final = {8: forms.HAS_INT8, 16: forms.HAS_INT16, 64: forms.HAS_INT64}
_FLOAT_SIZES: Final = {16: forms.HAS_FLOAT16, 64: forms.HAS_FLOAT64}


def declare_forward_pointer(module: Module, instruction: Instruction) -> None:
    """Makes the pointer type now, for structs to hold; its own declaration completes it."""
    id = instruction.word(1)
    if id and module.type(id) is NO_TYPE and not module.definition(id).id:
        pointer = Type(instruction, id, op.TypePointer, NO_TYPE)
        pointer.form = pointer.contains = forms.TYPED_POINTER
        pointer.storage = instruction.word(2)
        pointer.announced = instruction.index
        module.define_type(pointer)


def declare_type(module: Module, instruction: Instruction) -> Type:
    opcode = instruction.opcode
    form, position = _FORMS[opcode], _ELEMENT_WORDS[opcode]
    element = module.type(instruction.word(position)) if position else NO_TYPE
    type = module.type(instruction.id)
    if type is not NO_TYPE and form & forms.POINTER:
        type.declaration, type.opcode, type.element = instruction, opcode, element
    else:
        type = Type(instruction, instruction.id, opcode, element)
    if form & forms.POINTER:
        type.storage = instruction.word(2)
    elif form & forms.SCALAR:
        _measure_scalar(type, form)
    elif form & (forms.STRUCT | forms.FUNCTION):
        _collect_members(module, type, 2 if form == forms.STRUCT else 3)
    elif form & (forms.VECTOR | forms.MATRIX | forms.COOPERATIVE):
        form = _numeric_form(form, element.form)
        type.width, type.signed, type.encoding = element.width, element.signed, element.encoding
    if opcode in (op.TypeVector, op.TypeMatrix):
        type.count = instruction.word(3)
    elif opcode in (op.TypeArray, op.TypeVectorIdEXT):
        type.count = max(module.integer(instruction.word(3)) or 0, 0)
    if not form & (forms.POINTER | forms.IMAGE | forms.SAMPLED_IMAGE):
        type.contains |= element.contains
    type.form = form
    type.contains |= form
    type.depth = max(type.depth, element.depth + 1)
    module.define_type(type)
    module.declared_types.append(type)
    return type


def _measure_scalar(type: Type, form: int) -> None:
    type.count = 1
    type.width = type.declaration.word(2)
    if form == forms.INT:
        type.signed = type.declaration.word(3) != 0
        type.contains = _INT_SIZES.get(type.width, 0)
    elif type.declaration.size > 3:
        type.encoding = type.declaration.word(3)
        type.contains = forms.HAS_ENCODED_FLOAT
    else:
        type.contains = _FLOAT_SIZES.get(type.width, 0)


def _collect_members(module: Module, type: Type, first: int) -> None:
    declaration = type.declaration
    type.members = [module.type(declaration.word(position)) for position in range(first, declaration.size)]
    type.count = len(type.members)
    for member in type.members:
        type.contains |= member.contains
        type.depth = max(type.depth, member.depth + 1)


def form_of(opcode: int, element_form: int) -> int:
    return _numeric_form(_SHAPES.get(opcode, (forms.OTHER, 0))[0], element_form)


def element_word(opcode: int) -> int:
    """The word of a type's declaration that names its element type, or 0."""
    return _SHAPES.get(opcode, (forms.OTHER, 0))[1]


def _numeric_form(form: i64, component: i64) -> i64:
    if form == forms.OTHER_VECTOR and component & forms.SCALAR:
        return component * forms.BOOL_VECTOR
    return i64(forms.INT_COOPERATIVE) if form == forms.FLOAT_COOPERATIVE and component == forms.INT else form

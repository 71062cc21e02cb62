"""Types in the words of a shader's author, for messages."""

from __future__ import annotations

from typing import Final

from shadewright.grammar.enums import FPEncoding
from shadewright.spirv import forms
from shadewright.spirv.instruction import NO_TYPE, Type
from shadewright.spirv.module import Module
from shadewright.spirv.names import Names

_DEEPEST: Final = 4
_VECTOR_PREFIXES: Final = {"float": "", "int": "i", "uint": "u", "bool": "b", "double": "d"}


def describe_type(module: Module, names: Names, type: Type, depth: int = 0) -> str:
    if type is NO_TYPE:
        return "no type"
    if type.form & forms.SCALAR:
        return _scalar(module, type)
    if type.form == forms.STRUCT:
        return f"struct {names.of(type.id)}"
    if type.form == forms.VOID:
        return "void"
    if depth == _DEEPEST:
        return names.of(type.id)
    element = describe_type(module, names, type.element, depth + 1)
    if type.form & forms.POINTER:
        storage = module.grammar.name_of("StorageClass", type.storage)
        return f"{storage} pointer to {element}" if type.form == forms.TYPED_POINTER else f"untyped {storage} pointer"
    if type.form & forms.ARRAY:
        return f"{element}[{type.count or ('' if type.form == forms.RUNTIME_ARRAY else 'N')}]"
    if type.form & forms.VECTOR:
        if element in _VECTOR_PREFIXES and 2 <= type.count <= 4:
            return f"{_VECTOR_PREFIXES[element]}vec{type.count}"
        return f"vector<{element}, {type.count or 'N'}>"
    if type.form == forms.MATRIX and element[:-1] in ("vec", "dvec"):
        return f"{element[:-4]}mat{type.count}x{element[-1]}"
    if type.form == forms.MATRIX:
        return f"matrix<{element}, {type.count}>"
    return f"{module.grammar.opcode_name(type.opcode).removeprefix('OpType')} {names.of(type.id)}"


def _scalar(module: Module, type: Type) -> str:
    if type.form == forms.BOOL:
        return "bool"
    if type.encoding == FPEncoding.BFloat16KHR:
        return "bfloat16"
    if type.encoding >= 0:
        return module.grammar.name_of("FPEncoding", type.encoding)
    name = "float" if type.form == forms.FLOAT else "int" if type.signed else "uint"
    if type.width == 64 and type.form == forms.FLOAT:
        return "double"
    return name if type.width == 32 else f"{name}{type.width}"

"""What the operands of debug instructions may be, each as a mask of `debug_kinds`."""

from __future__ import annotations

from typing import Final

from shadewright.grammar.extended import Debug
from shadewright.grammar.specs import InstructionSet
from shadewright.validate.extended.debug_kinds import (
    ANY,
    ANY_CONSTANT,
    ANY_UINT,
    CONSTANT,
    FUNCTION,
    INTEGER,
    PARAMETER,
    STRING,
    UINT,
    VARIABLE,
    VOID,
    debug_kind,
)

_CORE_NAMES: Final = [
    (STRING, "an OpString"),
    (VOID, "OpTypeVoid"),
    (VARIABLE, "an OpVariable"),
    (PARAMETER, "a function parameter"),
    (FUNCTION, "a function"),
    (CONSTANT, "an OpConstant"),
    (UINT, "a 32-bit unsigned OpConstant"),
    (ANY_CONSTANT, "a constant"),
    (ANY_UINT, "a 32-bit unsigned constant"),
    (INTEGER, "an integer"),
]


def _any_of(*numbers: int) -> int:
    return sum([debug_kind(number) for number in numbers])


NONE: Final = _any_of(Debug.InfoNone)
SOURCE: Final = _any_of(Debug.Source)
_BASIC: Final = _any_of(Debug.TypeBasic)
_COMPOSITE: Final = _any_of(Debug.TypeComposite)
_LOCAL: Final = _any_of(Debug.LocalVariable)
_EXPRESSION: Final = _any_of(Debug.Expression)
_INLINED_AT: Final = _any_of(Debug.InlinedAt)
DEBUG_VARIABLE: Final = _any_of(Debug.LocalVariable, Debug.GlobalVariable)
_SCOPE: Final = _any_of(Debug.CompilationUnit, Debug.Function, Debug.LexicalBlock, Debug.TypeComposite)
_TEMPLATE_PARAMETER: Final = _any_of(Debug.TypeTemplateParameter, Debug.TypeTemplateTemplateParameter)
_TYPE: Final = _any_of(
    Debug.InfoNone,
    *range(Debug.TypeBasic, Debug.TypeTemplate + 1),
    Debug.TypeMatrix,
    Debug.TypeVectorIdEXT,
    Debug.TypeCooperativeMatrixKHR,
)
_ANY_TYPE: Final = _TYPE | _TEMPLATE_PARAMETER
_MEMBER: Final = _any_of(Debug.TypeMember, Debug.Function, Debug.TypeInheritance)
_SIZE: Final = CONSTANT | NONE
_GROUP_NAMES: Final = [(_ANY_TYPE, "a debug type"), (_TYPE, "a debug type"), (_SCOPE, "a lexical scope")]

# Source, line and column.
_PLACE: Final = [SOURCE, UINT, UINT]
# Name, type, place, parent, linkage name and flags.
_SIGNATURE: Final = [STRING, _any_of(Debug.TypeFunction), *_PLACE, _SCOPE, STRING, UINT]
_DECLARATION: Final = _any_of(Debug.FunctionDeclaration)

SHADER_OPERANDS: Final = {
    Debug.CompilationUnit: [UINT, UINT, SOURCE, UINT],
    Debug.Source: [STRING, STRING],
    Debug.SourceContinued: [STRING],
    Debug.TypeBasic: [STRING, CONSTANT, UINT, UINT, UINT],
    Debug.TypePointer: [_TYPE, UINT, UINT],
    Debug.TypeQualifier: [_TYPE, UINT],
    Debug.TypeArray: [_TYPE, ANY_CONSTANT | DEBUG_VARIABLE],
    Debug.TypeVector: [_BASIC, UINT],
    Debug.TypeMatrix: [_any_of(Debug.TypeVector), UINT],
    Debug.TypeVectorIdEXT: [_BASIC, ANY_UINT],
    Debug.TypeCooperativeMatrixKHR: [_BASIC, ANY_UINT, ANY_UINT, ANY_UINT, ANY_UINT],
    Debug.Typedef: [STRING, _BASIC, *_PLACE, _SCOPE],
    Debug.TypeFunction: [UINT, _ANY_TYPE | VOID, _ANY_TYPE],
    Debug.TypeEnum: [STRING, _TYPE, *_PLACE, _SCOPE, CONSTANT, UINT, CONSTANT, STRING],
    Debug.TypeComposite: [STRING, ANY, *_PLACE, _SCOPE, STRING, _SIZE, UINT, _MEMBER],
    Debug.TypeMember: [STRING, _ANY_TYPE, *_PLACE, CONSTANT, CONSTANT, UINT, CONSTANT],
    Debug.TypeInheritance: [_COMPOSITE, CONSTANT, CONSTANT, UINT],
    Debug.TypeTemplate: [_any_of(Debug.TypeComposite, Debug.Function), _TEMPLATE_PARAMETER],
    Debug.TypeTemplateParameter: [STRING, _TYPE, _SIZE, *_PLACE],
    Debug.GlobalVariable: [
        STRING, _TYPE, *_PLACE, _SCOPE, STRING, VARIABLE | ANY_CONSTANT | NONE, ANY, _any_of(Debug.TypeMember),
    ],
    Debug.FunctionDeclaration: _SIGNATURE,
    Debug.Function: [*_SIGNATURE, UINT, _DECLARATION],
    Debug.FunctionDefinition: [_any_of(Debug.Function), FUNCTION],
    Debug.LexicalBlock: [*_PLACE, _SCOPE, STRING],
    Debug.Scope: [_SCOPE, _INLINED_AT],
    Debug.InlinedAt: [UINT, _SCOPE, _INLINED_AT],
    Debug.LocalVariable: [STRING, _ANY_TYPE, *_PLACE, _SCOPE, UINT, UINT],
    Debug.Declare: [_LOCAL, VARIABLE | PARAMETER, _EXPRESSION, INTEGER],
    Debug.Value: [_LOCAL, ANY, _EXPRESSION, CONSTANT | DEBUG_VARIABLE],
    Debug.Operation: [UINT, UINT],
    Debug.Expression: [_any_of(Debug.Operation)],
    Debug.Line: [SOURCE, UINT, UINT, UINT, UINT],
    Debug.EntryPoint: [_any_of(Debug.Function), _any_of(Debug.CompilationUnit), STRING, STRING],
    Debug.BuildIdentifier: [STRING, UINT],
    Debug.StoragePath: [STRING],
}  # fmt: skip

# OpenCL.DebugInfo.100 has literals where the shader set has UINT, and a few more links between instructions.
OPENCL_OPERANDS: Final = {
    number: [ANY if kinds == UINT else kinds for kinds in operands]
    for number, operands in {
        **SHADER_OPERANDS,
        Debug.TypeBasic: [STRING, CONSTANT],
        Debug.TypeArray: [_TYPE, CONSTANT | DEBUG_VARIABLE],
        Debug.TypeMember: [STRING, _ANY_TYPE, *_PLACE, _COMPOSITE, CONSTANT, CONSTANT, UINT, CONSTANT],
        Debug.TypeInheritance: [_COMPOSITE, _COMPOSITE, CONSTANT, CONSTANT],
        Debug.Function: [*_SIGNATURE, UINT, FUNCTION | NONE, _DECLARATION],
    }.items()
}

# How many operands at the end of an instruction's list repeat.
REPEATING: Final = {
    Debug.TypeArray: 1,
    Debug.TypeFunction: 1,
    Debug.TypeEnum: 2,
    Debug.TypeComposite: 1,
    Debug.TypeTemplate: 1,
    Debug.Declare: 1,
    Debug.Value: 1,
    Debug.Operation: 1,
    Debug.Expression: 1,
}


def describe_kinds(kinds: int, extended: InstructionSet) -> str:
    names = []
    for mask, name in _GROUP_NAMES + _CORE_NAMES:
        if kinds & mask == mask:
            names.append(name)
            kinds &= ~mask
    names += [f"a {name}" for name, number in extended.opcodes().items() if kinds & debug_kind(number)]
    return " or ".join(names)

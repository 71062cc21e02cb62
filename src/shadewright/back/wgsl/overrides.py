"""Specialization constants as overrides.

An override is a scalar, and may size only a workgroup or the outermost array of a workgroup variable. A constant that
sizes anything else is fixed at its default. What an override's initializer cannot compute is computed in functions.
"""

from __future__ import annotations

from typing import Final

from shadewright.back.text.expressions import float_text
from shadewright.back.text.module import Contents, is_specialized
from shadewright.back.wgsl.intrinsics import lacks
from shadewright.back.wgsl.support import is_narrow
from shadewright.base.diagnostics import WARNING, Diagnostic
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import NO_VALUES, Function, Type, Value
from shadewright.ir.program import Program, workgroup_size
from shadewright.ir.rewrite import instructions, reachable_functions, used_variables
from shadewright.spirv import forms
from shadewright.spirv.evaluate import evaluate

_IN_INITIALIZERS: Final = (
    op.CopyObject, op.IAdd, op.ISub, op.IMul, op.UDiv, op.SDiv, op.UMod, op.SRem, op.SNegate, op.Not, op.BitwiseAnd,
    op.BitwiseOr, op.BitwiseXor,
)  # fmt: skip


def settle_overrides(program: Program, has_any: bool) -> list[Diagnostic]:
    """Gives a warning for each constant that it fixed."""
    for variable in program.variables:
        # WGSL zeroes all of it.
        if variable.type.storage == StorageClass.Workgroup:
            variable.operands = NO_VALUES
    if not has_any:
        _move_initializers(program, set())
        return []
    contents = Contents(program)
    special = [each for each in contents.constants if is_specialized(each)]
    sizes = [each for entry in program.entry_points for each in workgroup_size(program, entry)]
    special += [each for each in sizes if is_specialized(each) and each not in special]
    computed: set[Value] = set()
    for constant in special:
        _skip_composite(constant)
        if not _fits_an_initializer(constant) or any(each in computed for each in constant.operands):
            computed.add(constant)
    fixed = [each for each in sizes if each in computed]
    if special:
        fixed += _fixed_lengths(program, contents.types, computed)
    warnings = _fix(program, special, fixed)
    for type in contents.types:
        if type.form == forms.SIZED_ARRAY and type.operands[0].opcode == op.Constant:
            type.count = type.operands[0].bits
    computed = {each for each in computed if is_specialized(each)}
    _move_initializers(program, computed)
    for function in program.functions if computed else []:
        _compute_in(program, function, computed)
    return warnings


def _skip_composite(constant: Value) -> None:
    """As in `gl_WorkGroupSize.x`."""
    operands = constant.operands
    if constant.opcode == op.SpecConstantOp and constant.bits == op.CompositeExtract and len(operands) == 2:
        if operands[0].opcode in (op.SpecConstantComposite, op.ConstantComposite):
            constant.bits, constant.operands = op.CopyObject, [operands[0].operands[operands[1].bits]]


def _fits_an_initializer(constant: Value) -> bool:
    if constant.opcode != op.SpecConstantOp:
        return True
    if is_narrow(constant.type) or any(is_narrow(each.type) for each in constant.operands):
        return False
    is_logical = op.LogicalEqual <= constant.bits <= op.SLessThanEqual
    return constant.type.form & forms.SCALAR != 0 and (is_logical or constant.bits in _IN_INITIALIZERS)


def _fixed_lengths(program: Program, types: list[Type], computed: set[Value]) -> list[Value]:
    whole = {value.type for function in program.functions for value in instructions(function.body)}
    whole.update([each.type for function in program.functions for each in function.body.parameters])
    for type in types:
        whole.update([member.type for member in type.members])
        if type.element is not type and type.storage != StorageClass.Workgroup:
            whole.add(type.element)
    arrays = [each for each in types if each.form == forms.SIZED_ARRAY and not each.count]
    shared = {each.type.element for each in program.variables if each.type.storage == StorageClass.Workgroup}
    return [each.operands[0] for each in arrays if each in whole or each not in shared or each.operands[0] in computed]


def _fix(program: Program, special: list[Value], pending: list[Value]) -> list[Diagnostic]:
    """`special` has each constant after its operands."""
    fixed: set[Value] = set()
    while pending:
        constant = pending.pop()
        if constant not in fixed:
            fixed.add(constant)
            pending += constant.operands
    warnings = []
    for constant in special:
        if constant.opcode == op.SpecConstant and constant in fixed:
            name = f"`{constant.name}`" if constant.name else "this specialization constant"
            message = f"{name} is fixed at its default, since an override cannot give this array's length in WGSL"
            help = "pass another value with --constant"
            warnings.append(program.sources.diagnostic(constant.span, "wgsl-fixed-constant", message, help, WARNING))
            constant.opcode = op.Constant
        elif constant.opcode == op.SpecConstantOp and not _fold(constant) and constant in fixed:
            raise lacks(program, constant.span, "way to compute this size from specialization constants")
    return warnings


def _fold(constant: Value) -> bool:
    operands = constant.operands
    if any(each.opcode != op.Constant for each in operands):
        return False
    bits = evaluate(constant.bits, [each.bits for each in operands], operands[0].type.width, constant.type.width)
    bits = operands[0].bits if constant.bits == op.CopyObject else bits
    if bits is not None:
        constant.opcode, constant.bits, constant.operands = op.Constant, bits, NO_VALUES
    return bits is not None


def is_finite(constant: Value) -> bool:
    """WGSL has no constant with an infinity or a NaN in it."""
    pending, seen = [constant], {constant}
    while pending:
        part = pending.pop()
        if part.opcode == op.Constant and part.type.form == forms.FLOAT and not float_text(part.bits, part.type.width):
            return False
        pending += [each for each in dict.fromkeys(part.operands) if each not in seen]
        seen.update(part.operands)
    return True


def _move_initializers(program: Program, computed: set[Value]) -> None:
    late = [each for each in program.variables if each.operands]
    late = [each for each in late if each.operands[0] in computed or not is_finite(each.operands[0])]
    for function in dict.fromkeys([entry.function for entry in program.entry_points]) if late else {}:
        used = used_variables(reachable_functions([function]))
        _initialize(program, function, [each for each in late if each in used])
    for function in program.functions:
        local = [each for each in function.variables if each.operands and each.operands[0] in computed]
        if local:
            _initialize(program, function, local)
        late += local
    for variable in late:
        variable.operands = NO_VALUES


def _initialize(program: Program, function: Function, variables: list[Value]) -> None:
    builder = Builder(program, function)
    builder.code = []
    for variable in variables:
        builder.store(variable, variable.operands[0])
    function.body.code = builder.code + function.body.code


def _compute_in(program: Program, function: Function, computed: set[Value]) -> None:
    builder = Builder(program, function)
    builder.code = []
    copies: dict[Value, Value] = {}
    for value in instructions(function.body):
        pending = [each for each in value.operands if each in computed]
        while pending:
            constant = pending[-1]
            parts = [each for each in constant.operands if each in computed and each not in copies]
            pending += parts
            if not parts and pending.pop() not in copies:
                opcode = constant.bits if constant.opcode == op.SpecConstantOp else op.CompositeConstruct
                builder.span = constant.span or value.span
                operands = [copies.get(each, each) for each in constant.operands]
                copies[constant] = builder.emit(opcode, constant.type, operands)
                copies[constant].name = constant.name
        if copies and value.operands:
            value.operands = [copies.get(each, each) for each in value.operands]
    function.body.code = builder.code + function.body.code

"""GL_EXT_spirv_intrinsics: SPIR-V's modes, decorations, storage classes, types and instructions, by number."""

from __future__ import annotations

from shadewright.front.glsl import expressions, specifiers
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.conversions import coerce
from shadewright.front.glsl.memory import address, load
from shadewright.front.glsl.operands import Operand, Overload
from shadewright.front.glsl.parser import Parser
from shadewright.front.glsl.preprocessor import tokens as tk
from shadewright.front.glsl.qualifiers import Qualifier
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.ir import ops
from shadewright.ir.nodes import Decoration, Mode, Value

_WORD = 0xFFFFFFFF


def qualifier(parser: Parser, name: str, result: Qualifier) -> None:
    """After its keyword, `name`."""
    parser.expect(tk.OPEN)
    if name == "spirv_instruction":
        result.instruction_set, result.instruction = _instruction(parser)
        parser.expect(tk.CLOSE)
        return
    _requirements(parser)
    number, operands = _number(parser), list[Value]()
    while name != "spirv_storage_class" and parser.accept(tk.COMMA):
        operand = expressions.assignment(parser)
        operands += [_constant(parser.unit, operand)] if name.endswith("_id") else _literal(parser.unit, operand)
    parser.expect(tk.CLOSE)
    if name == "spirv_storage_class":
        result.storage, result.storage_class = q.SPIRV_STORAGE, number
    elif name.startswith("spirv_execution_mode"):
        parser.unit.entry.modes.append(Mode(number, operands))
    else:
        result.decorations = [*result.decorations, Decoration(number, operands)]


def spirv_type(parser: Parser) -> Type:
    """After its keyword."""
    unit, operands = parser.unit, list[Value]()
    parser.expect(tk.OPEN)
    parser.descend()
    _, opcode = _instruction(parser)
    while parser.accept(tk.COMMA):
        if specifiers.starts_type(parser) and parser.peek() != tk.OPEN:
            operands.append(unit.program.type_operand(unit.ir(specifiers.type_specifier(parser))))
        elif parser.text() == "spirv_id":
            parser.advance()
            operands.append(_constant(unit, expressions.assignment(parser)))
        else:
            operands += _literal(unit, expressions.assignment(parser))
    parser.depth -= 1
    parser.expect(tk.CLOSE)
    type = unit.types.generic("spirv_type", t.FOREIGN, opcode, None, operands)
    if op.TypeVoid <= opcode <= op.TypeForwardPointer:
        # It has none of the fields that passes expect of such a type.
        unit.ir(type).form = 0
    return type


def as_component(type: Type) -> Type:
    """The scalar that a `spirv_type` spells, if it is one."""
    words = [operand.bits for operand in type.operands]
    for scalar in t.SCALARS[1:]:
        opcode = op.TypeFloat if scalar.category == t.FLOATING else op.TypeInt
        more = [scalar.category == t.SIGNED] if opcode == op.TypeInt else [scalar.encoding] * (scalar.encoding >= 0)
        if type.opcode == opcode and words == [scalar.width, *more]:
            return scalar
    return type


def _number(parser: Parser) -> int:
    return (expressions.known_integer(parser, "a SPIR-V number") or 0) & _WORD


def _string(parser: Parser) -> str:
    if parser.kind != tk.STRING:
        raise parser.expected("a string")
    text = parser.text()
    parser.advance()
    return text[1:-1]


def _requirements(parser: Parser) -> None:
    program = parser.unit.program
    while parser.text() in ("extensions", "capabilities") and parser.peek() == tk.ASSIGN:
        is_extension = parser.word("a list") == "extensions"
        parser.advance()
        parser.expect(tk.OPEN_BRACKET)
        while True:
            program.require(-1 if is_extension else _number(parser), _string(parser) if is_extension else "")
            if not parser.accept(tk.COMMA):
                break
        parser.expect(tk.CLOSE_BRACKET)
        parser.expect(tk.COMMA)


def _instruction(parser: Parser) -> tuple[str, int]:
    """The name of the set, and the number."""
    _requirements(parser)
    instruction_set, number = "", -1
    while True:
        if parser.text() not in ("set", "id"):
            raise parser.expected("`id` or `set`")
        is_set = parser.word("`id` or `set`") == "set"
        parser.expect(tk.ASSIGN)
        if is_set:
            instruction_set = _string(parser)
        else:
            number = _number(parser)
        if parser.kind != tk.COMMA or parser.peek(2) != tk.ASSIGN:
            break
        parser.advance()
    if number < 0:
        raise parser.expected("`id`")
    return instruction_set, number


def _constant(unit: Unit, operand: Operand) -> Value:
    """Or a whole global variable."""
    if operand.pointer is not None and operand.pointer.is_global and not operand.indexes:
        return operand.pointer
    if not operand.is_constant_expression() and operand.type is not t.ERROR:
        unit.report(operand.span, "glsl-constant", "this operand must be constant")
    return load(unit, operand)


def _literal(unit: Unit, operand: Operand) -> list[Value]:
    value = load(unit, operand)
    if operand.type is t.STRING:
        return [unit.program.text(value.name)]
    if value.opcode != op.Constant and operand.type is not t.ERROR:
        unit.report(operand.span, "glsl-constant", "a literal operand is a constant scalar or a string")
    return [unit.program.literal(value.bits >> shift & _WORD) for shift in range(0, max(value.type.width, 1), 32)]


def call(unit: Unit, overload: Overload, arguments: list[Operand], span: int) -> Operand:
    program, number, operands = unit.program, overload.instruction, list[Value]()
    for parameter, argument in zip(overload.parameters, arguments, strict=True):
        if parameter.qualifier.flags & q.BY_REFERENCE:
            operands.append(address(unit, argument))
        elif parameter.qualifier.flags & q.LITERAL:
            operands += _literal(unit, argument)
        else:
            operands.append(coerce(unit, argument, parameter.type, "this argument"))
    # Both would reach passes that trust them, before the validator could object.
    is_bad_copy = number == op.CopyLogical and [each.type.opcode for each in operands] != [
        overload.function.result.opcode
    ]
    if not overload.instruction_set and (number >= ops.GLSL or is_bad_copy):
        unit.report(span, "glsl-call", f"SPIR-V has no instruction {number} that takes these operands")
        return Operand(t.ERROR, program.undefined(unit.ir(t.VOID)), span)
    if overload.instruction_set == "GLSL.std.450" and ops.GLSL + number < ops.PRIVATE:
        number += ops.GLSL
    elif overload.instruction_set:
        operands = [program.instruction_set(overload.instruction_set), program.literal(number), *operands]
        number = op.ExtInst
    unit.builder.span = span
    if ops.ends_function(number):
        unit.builder.terminate(number, operands)
        return Operand(t.VOID, program.undefined(unit.ir(t.VOID)), span)
    return Operand(overload.result.type, unit.builder.emit(number, overload.function.result, operands), span)

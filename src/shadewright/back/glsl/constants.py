"""Declares specialization constants and constant arrays. What GLSL cannot declare `const` is written at each use."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.glsl.arithmetic import IN_CONSTANTS
from shadewright.back.glsl.stage import specialization_id, workgroup_size
from shadewright.back.glsl.syntax import ZERO_FUNCTION, Glsl
from shadewright.back.text.expressions import Expression
from shadewright.back.text.module import spell_operation
from shadewright.back.text.printer import Printer
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration
from shadewright.ir.nodes import Value
from shadewright.ir.types import U32
from shadewright.spirv import forms

_LONGEST_REPEATED: Final = 100_000


@final
class Constants:
    """`macros` give OpenGL's specialization constants their defaults, unless the host has defined them."""

    def __init__(self, glsl: Glsl, printer: Printer) -> None:
        self.macros: list[str] = []
        self._glsl = glsl
        self._printer = printer
        self._size = workgroup_size(glsl)
        self._by_id: dict[int, Value] = {}
        self._repeated: set[Value] = set()

    def declare(self, constant: Value) -> str:
        """Empty if it needs no declaration. Its operands come first."""
        glsl, span, id = self._glsl, constant.span, specialization_id(constant)
        if constant.opcode == op.SpecConstantOp:
            expression = spell_operation(self._printer, constant, [IN_CONSTANTS])
        else:
            expression = glsl.constant(constant, span)
        if id < 0 and not expression.text.isidentifier() and not self._is_constant(constant, expression.text):
            if len(expression.text) > _LONGEST_REPEATED:
                raise glsl.refusal(span, "constant expression for specialization constants that are combined like this")
            glsl.globals[constant] = expression
            self._repeated.add(constant)
            return ""
        layout, text = "", expression.text
        if id >= 0 and not glsl.dialect.vulkan:
            text = self._macro(constant, id, text)
        elif id >= 0 and constant in self._size and not constant.name:
            text = f"gl_WorkGroupSize.{'xyz'[self._size.index(constant)]}"
            text = text if constant.type is U32 else f"int({text})"
        elif id >= 0 and self._is_first(constant, id):
            layout = f"layout(constant_id = {glsl.checked(Decoration.SpecId, id, span)}) "
        elif id >= 0:
            text = f"{glsl.type_name(constant.type, span)}({glsl.globals[self._by_id[id]].text})"
        wanted = constant.name if constant.decoration(Decoration.BuiltIn) is None else "workgroup_size"
        name = glsl.namer.take_global(wanted, "constant" if id < 0 else f"constant{id}")
        glsl.globals[constant] = Expression(name)
        return f"{layout}const {glsl.declare(constant.type, name, span)} = {text};"

    def _is_first(self, constant: Value, id: int) -> bool:
        """GLSL gives an id to one constant. Others that share it can follow that one, if they start out the same."""
        first = self._by_id.setdefault(id, constant)
        if first.bits != constant.bits or (first.type.form, first.type.width) != (
            constant.type.form,
            constant.type.width,
        ):
            raise self._glsl.refusal(constant.span, f"two constants with the id {id} and different types or defaults")
        return first is constant

    def _macro(self, constant: Value, id: int, default: str) -> str:
        name = f"SPEC_CONSTANT_{id}"
        if constant in self._size:
            # Before GLSL 4.40, a layout qualifier takes only a plain number.
            default = str(max(constant.bits, 1))
        if self._is_first(constant, id):
            self.macros += [f"#ifndef {name}", f"#define {name} {default}", "#endif"]
        return f"{self._glsl.type_name(constant.type, constant.span)}({name})"

    def _is_constant(self, constant: Value, text: str) -> bool:
        """Whether GLSL takes it for a constant expression. In OpenGL, specialization constants are ordinary ones."""
        if f"({ZERO_FUNCTION}" in text or f" {ZERO_FUNCTION}" in text:
            return False
        if any(each in self._repeated for each in constant.operands):
            return False
        if constant.opcode == op.ConstantComposite or not self._glsl.dialect.vulkan:
            return True
        if not constant.type.form & (forms.SCALAR | forms.VECTOR):
            return False
        if constant.opcode != op.SpecConstantOp:
            return True
        is_call = constant.type.form == forms.BOOL_VECTOR or constant.operands[0].type.form == forms.BOOL_VECTOR
        return not is_call and constant.bits not in (op.QuantizeToF16, op.CooperativeMatrixLengthKHR)

"""WGSL's types, constants and declarations."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.text.expressions import PRIMARY, Expression, float_text, number
from shadewright.back.text.names import Namer, Reserved
from shadewright.back.text.printer import Spelling, Syntax
from shadewright.back.wgsl.name_tables import RESERVED
from shadewright.back.wgsl.support import lacked_type
from shadewright.back.wgsl.textures import texture_type
from shadewright.base.numerics import to_signed
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.ir import ops
from shadewright.ir.nodes import Type, Value
from shadewright.ir.opcode_maps import OpcodeTable
from shadewright.ir.program import Program
from shadewright.ir.types import BOOL, F16, F32, I32, U32
from shadewright.spirv import forms

# Each scalar's name, and the suffix of its literals and of its vectors' aliases.
_SCALARS: Final = {BOOL: ("bool", ""), I32: ("i32", "i"), U32: ("u32", "u"), F32: ("f32", "f"), F16: ("f16", "h")}
_LOWEST_I32: Final = 1 << 31


@final
class Wgsl(Syntax):
    def __init__(self, program: Program, spellings: OpcodeTable[Spelling]) -> None:
        super().__init__("WGSL", program, Namer(Reserved(RESERVED)), spellings)
        self.has_continuing = True
        self.structs: dict[Type, str] = {}
        # Each extension, with the span of something that needs it.
        self.enables: dict[str, int] = {}
        self.filters: set[str] = set()
        # The function that makes an infinity or a NaN at run time, and whether it is needed.
        self.from_bits = self.namer.take_global("float_from_bits", "")
        self.uses_from_bits = False
        # The statement that leaves the function being printed, where the IR gives it no value.
        self.leaving = ""

    def spell_type(self, type: Type, span: int) -> str:
        form = type.form
        if type.atomic:
            return f"atomic<{self.type_name(type.element, span)}>"
        if form & (forms.SCALAR | forms.VECTOR | forms.MATRIX):
            return self._numeric_name(type, span)
        if form & forms.ARRAY:
            length = f", {type.count or self.expression(type.operands[0], span).text}" if type.operands else ""
            return f"array<{self.type_name(type.element, span)}{length}>"
        if type in self.structs:
            return self.structs[type]
        if form & (forms.IMAGE | forms.SAMPLER):
            return (
                texture_type(self.program, type, span)
                if form == forms.IMAGE
                else "sampler" + "_comparison" * type.depth
            )
        if form == forms.TYPED_POINTER and type.storage == StorageClass.UniformConstant:
            return self.type_name(type.element, span)
        if form == forms.TYPED_POINTER and type.storage == StorageClass.Function:
            return f"ptr<function, {self.type_name(type.element, span)}>"
        raise self.refusal(span, lacked_type(type) or "pointers that are stored or chosen at run time")

    def _numeric_name(self, type: Type, span: int) -> str:
        scalar = type.scalar()
        if scalar not in _SCALARS or not 1 <= type.count <= 4:
            raise self.refusal(span, lacked_type(type) or lacked_type(scalar))
        name, suffix = _SCALARS[scalar]
        if scalar is F16:
            self.enables["f16"] = self.enables.get("f16") or span
        if type is scalar:
            return name
        shape = f"mat{type.count}x{type.element.count}" if type.form == forms.MATRIX else f"vec{type.count}"
        return shape + (suffix or "<bool>")

    def declare(self, type: Type, name: str, span: int) -> str:
        if type.form & forms.POINTER:
            raise self.refusal(span, "pointers that are stored or chosen at run time", "keep an index instead")
        return f"var {name}: {self.type_name(type, span)}"

    def declare_value(self, value: Value, name: str) -> str:  # noqa: ARG002
        return f"let {name}"

    def discard_result(self, expression: Expression) -> str:
        is_call = expression.precedence == PRIMARY and expression.text.endswith(")")
        return expression.text if is_call else f"_ = {expression.text}"

    def case_labels(self, labels: list[str], is_default: bool) -> str:
        return f"case {', '.join(labels + ['default'] * is_default)}:" if labels else "default:"

    def constant(self, value: Value, span: int) -> Expression:
        name, parts = self.type_name(value.type, span), value.operands
        if value.opcode in (op.Constant, op.SpecConstant):
            return self._scalar(value.type, value.bits)
        if value.opcode in (op.ConstantNull, op.Undef):
            return Expression(f"{name}()")
        if value.opcode in (op.ConstantCompositeReplicateEXT, op.SpecConstantCompositeReplicateEXT):
            parts = parts * (len(value.type.members) or value.type.count)
        elif value.opcode not in (op.ConstantComposite, op.SpecConstantComposite):
            raise self.refusal(span, f"counterpart of Op{ops.name_of(value.opcode)}")
        if value.type.form & forms.VECTOR and parts.count(parts[0]) == len(parts):
            parts = parts[:1]
        return Expression(f"{name}({', '.join([self.expression(part, span).text for part in parts])})")

    def _scalar(self, type: Type, bits: int) -> Expression:
        suffix = _SCALARS[type][1]
        if type is BOOL:
            return Expression("true" if bits else "false")
        if type is I32 and bits == _LOWEST_I32:
            return Expression(f"i32(-{bits})")
        if type.form == forms.INT:
            return number(f"{to_signed(bits, 32) if type.signed else bits}{suffix}")
        text = float_text(bits, type.width)
        if text:
            return number(text + suffix)
        self.uses_from_bits = True
        if type is F32:
            return Expression(f"{self.from_bits}({bits:#x}u)")
        return Expression(f"f16({self.from_bits}({(bits & 0x8000) << 16 | 0x7F800000 | (bits & 0x3FF) << 13:#x}u))")

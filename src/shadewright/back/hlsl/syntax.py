"""Types and constants."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.hlsl.model import NARROW_TYPES, WAVES, Model
from shadewright.back.hlsl.name_tables import NORMALIZED_FORMATS, RESERVED, RESERVED_PREFIXES, SCALAR_FORMATS, TEXTURES
from shadewright.back.text.expressions import UNARY, Expression, float_text, number
from shadewright.back.text.inlining import is_splat
from shadewright.back.text.names import Namer, Reserved
from shadewright.back.text.printer import INDENT, Printer, Spelling, Syntax
from shadewright.base import numerics
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, Dim
from shadewright.ir import ops
from shadewright.ir.nodes import Type, Value
from shadewright.ir.opcode_maps import OpcodeTable
from shadewright.ir.types import BOOL, F16, F32, F64, I16, I32, I64, U16, U32, U64, VOID
from shadewright.spirv import forms

_SCALARS: Final[dict[Type, str]] = {
    VOID: "void", BOOL: "bool", I32: "int", U32: "uint", F32: "float", F64: "double", F16: "half", I16: "int16_t",
    U16: "uint16_t", I64: "int64_t", U64: "uint64_t",
}  # fmt: skip
_RESERVED: Final = Reserved(RESERVED, RESERVED_PREFIXES)
_RAY_QUERIES: Final = 65
_WRITABLE_MULTISAMPLING: Final = 67
_LONGEST_SPELLED_OUT: Final = 256
_COMPOSITES: Final = forms.STRUCT | forms.ARRAY | forms.MATRIX
_REPLICATED: Final = (op.ConstantCompositeReplicateEXT, op.SpecConstantCompositeReplicateEXT)


def is_storage_image(image: Type) -> bool:
    return image.sampled == 2 and image.dim != Dim.SubpassData


def texel_count(image: Type) -> int:
    """The components that it is declared with."""
    return 1 if is_storage_image(image) and image.format in SCALAR_FORMATS else 4


def cast(name: str, operand: Expression) -> Expression:
    return Expression(f"({name}){operand.at(UNARY + 1)}", UNARY)


def hlsl(printer: Printer) -> Hlsl:
    syntax = printer.syntax
    assert isinstance(syntax, Hlsl)
    return syntax


@final
class Hlsl(Syntax):
    """What cannot be written in place, such as a struct's constant, is added to `declarations` on first use."""

    def __init__(self, model: Model, spellings: OpcodeTable[Spelling], paddings: dict[Type, list[int]]) -> None:
        super().__init__("HLSL", model.program, Namer(_RESERVED), spellings)
        self.folds_indexes = True
        self.model = model
        self.declarations: list[str] = []
        # For a struct in a constant buffer, the words to skip before each member.
        self.paddings = paddings
        # The macro that holds each specialization constant's value.
        self.macros: dict[Value, str] = {}
        # The members of a cbuffer, which are global names.
        self.fields: dict[Value, list[Expression]] = {}

    def spell_type(self, type: Type, span: int) -> str:
        if type.atomic:
            return self.type_name(type.element, span)
        if type in _SCALARS:
            if type.width == 16:
                self.model.need(NARROW_TYPES, span, "16-bit types")
                self.model.flags.add("-enable-16bit-types")
            elif type.width == 64 and type.form == forms.INT:
                self.model.need(WAVES, span, "64-bit integers")
            # With that flag they mean the same, and glslang knows only these names.
            is_renamed = self.model.is_portable and type.width == 16 and type.form == forms.INT
            return _SCALARS[type] if not is_renamed else "min16int" if type.signed else "min16uint"
        if type.opcode == op.TypeVector and type.count <= 4:
            return f"{self.type_name(type.element, span)}{type.count}"
        if type.form == forms.MATRIX:
            return f"{self.type_name(type.scalar(), span)}{type.count}x{type.element.count}"
        if type.form == forms.SIZED_ARRAY:
            declaration = self.declare(type, "{}", span)
            name = self.fresh("Array")
            self.declarations.append(f"typedef {declaration.format(name)};")
            return name
        if type.form == forms.SAMPLER:
            return "SamplerComparisonState" if type.depth else "SamplerState"
        if type.form == forms.IMAGE:
            return self._texture(type, span)
        if type.form & (forms.RAY_QUERY | forms.ACCELERATION_STRUCTURE):
            self.model.need(_RAY_QUERIES, span, "ray queries")
            return "RayQuery<RAY_FLAG_NONE>" if type.form == forms.RAY_QUERY else "RaytracingAccelerationStructure"
        if type.form & forms.SCALAR:
            raise self.refusal(
                span, f"{type.width}-bit {'integers' if type.form == forms.INT else 'floats like these'}"
            )
        if type.form & forms.POINTER:
            raise self.refusal(span, "pointers of any kind", "pass an index into a bound buffer instead")
        what = "array of unknown length here" if type.form & forms.ARRAY else f"counterpart of {_declaration(type)}"
        raise self.refusal(span, what)

    def _texture(self, image: Type, span: int) -> str:
        is_storage = is_storage_image(image)
        if image.dim not in TEXTURES or image.element.width != 32 or (image.dim == Dim.Dim3D and image.arrayed):
            raise self.refusal(span, "texture of this kind")
        if is_storage and image.multisampled:
            self.model.request(_WRITABLE_MULTISAMPLING, span, "multisampled storage images")
        name = TEXTURES[image.dim] + "MS" * image.multisampled + "Array" * image.arrayed
        texel = self.type_name(self.program.types.vector(image.element, texel_count(image)), span)
        if not is_storage:
            return f"{name}<{texel}>"
        name = "Texture2DArray" if image.dim == Dim.Cube else name
        return f"RW{name}<{NORMALIZED_FORMATS.get(image.format, '')}{texel}>"

    def fresh(self, kind: str) -> str:
        """For the next line of `declarations`. The source's names never start with an underscore."""
        return f"_{kind.lower()}{len(self.declarations)}"

    def lengths(self, type: Type, span: int) -> str:
        """What follows an array's name."""
        text = ""
        while type.form & forms.ARRAY:
            text += f"[{type.count or (self.expression(type.operands[0], span).text if type.operands else '')}]"
            type = type.element
        return text

    def declare(self, type: Type, name: str, span: int) -> str:
        if type.form != forms.SIZED_ARRAY:
            return f"{self.type_name(type, span)} {name}"
        return f"{self.type_name(type.innermost(), span)} {name}{self.lengths(type, span)}"

    def misjudges(self, type: Type, index: Value) -> bool:
        """Compilers hold it against the macros' defaults, even in a branch that those rule out."""
        if index.opcode not in (op.Constant, op.SpecConstant, ops.LITERAL):
            return False
        if type.operands and type.operands[0].opcode == op.SpecConstant:
            return index.bits >= type.operands[0].bits
        return 0 < type.count <= index.bits

    def declare_value(self, value: Value, name: str) -> str:
        declaration = self.declare(value.type, name, value.span)
        return declaration if value.decoration(Decoration.NoContraction) is None else f"precise {declaration}"

    def declare_member(self, struct: Type, index: int, name: str) -> str:
        member = struct.members[index]
        order = "" if not member.matrix_stride else "column_major " if member.row_major else "row_major "
        return order + self.declare(member.type, name, member.span or struct.span)

    def declare_struct(self, struct: Type) -> None:
        lines, padding = [f"struct {self.type_name(struct, 0)} {{"], self.paddings.get(struct)
        for index, name in enumerate(self.member_names(struct)):
            lines += [f"{INDENT}uint _padding{index}_{word};" for word in range(padding[index] if padding else 0)]
            lines.append(f"{INDENT}{self.declare_member(struct, index, name)};")
        # Zero cannot be cast to a struct that holds nothing.
        lines += [] if struct.members else [f"{INDENT}uint _unused;"]
        self.declarations.append("\n".join([*lines, "};\n"]))

    def braces(self, type: Type, parts: list[Expression]) -> Expression:
        """An array or a struct, which can be spelled only as an initializer."""
        if not parts:
            return Expression("{0u}")
        padding = self.paddings.get(type)
        texts = ["0u, " * (padding[index] if padding else 0) + part.text for index, part in enumerate(parts)]
        return Expression(f"{{{', '.join(texts)}}}")

    def construct(self, type: Type, parts: list[Value], texts: list[Expression], span: int) -> Expression:
        """A vector or a matrix."""
        name = self.type_name(type, span)
        if type.form != forms.MATRIX and is_splat(parts, type):
            return cast(name, texts[0])
        return Expression(f"{name}({', '.join([each.text for each in texts])})")

    def initializer(self, constant: Value, span: int) -> Expression:
        """Of a composite."""
        type, operands = constant.type, constant.operands
        if constant.opcode in _REPLICATED:
            if not (type.members or 0 < type.count <= 1 << 16):
                raise self.refusal(span, "constant that repeats a value this many times")
            operands = operands * (len(type.members) or type.count)
        parts = [self.expression(part, span) for part in operands]
        if type.form & (forms.STRUCT | forms.ARRAY):
            return self.braces(type, parts)
        return self.construct(type, operands, parts, span)

    def constant(self, value: Value, span: int) -> Expression:
        type = value.type
        if value.opcode == op.Constant:
            return self.scalar(type, value.bits, span)
        if value.opcode in (op.ConstantNull, op.Undef):
            return self._zero(type, span)
        if value.opcode != op.ConstantComposite and value.opcode not in _REPLICATED:
            raise self.refusal(span, "constant of this kind")
        initializer = self.initializer(value, span)
        if not type.form & (forms.STRUCT | forms.ARRAY):
            return initializer
        name = self.fresh("constant")
        self.declarations.append(f"static const {self.declare(type, name, span)} = {initializer.text};")
        return Expression(name)

    def _zero(self, type: Type, span: int) -> Expression:
        if type.form & forms.SCALAR:
            return self.scalar(type, 0, span)
        if type.form & (forms.IMAGE | forms.SAMPLER):
            raise self.refusal(span, "undefined textures or samplers")
        count = len(type.members) or type.count
        if type.form & _COMPOSITES and 0 < count <= _LONGEST_SPELLED_OUT and _is_hard_to_zero(type):
            zeros = [self.program.zero(type.part(index)) for index in range(count)]
            return self.expression(self.program.composite(type, zeros), span)
        if type.form != forms.SIZED_ARRAY:
            return cast(self.type_name(type, span), Expression("0.0h" if type.scalar() is F16 else "0"))
        # glslang casts zero to a struct, but not to an array.
        member, name = self.declare(type, "elements", span), self.fresh("zero")
        self.declarations.append(f"struct {name} {{ {member}; }};")
        return Expression(f"(({name})0).elements")

    def scalar(self, type: Type, bits: int, span: int) -> Expression:
        name = self.type_name(type, span)
        if type is BOOL:
            return Expression("true" if bits else "false")
        if type.form == forms.FLOAT:
            return self._float(type, bits)
        value = numerics.wrap(bits, type.width, type.signed)
        if type.width == 32 and value != -(1 << 31):
            return number(str(value) if type.signed else f"{value}u")
        if type.width == 64 and not numerics.fits(value, 32, type.signed):
            return Expression(f"{name}(uint64_t({bits >> 32:#x}u) << 32u | uint64_t({bits & 0xFFFFFFFF:#x}u))")
        digits = "int(0x80000000u)" if value == -(1 << 31) else str(value) if type.signed else f"{value}u"
        return Expression(digits if type is I32 else f"{name}({digits})")

    def _float(self, type: Type, bits: int) -> Expression:
        text = float_text(bits, type.width)
        if type is F16:
            # In full, since glslang rounds a shorter one towards zero.
            return number(f"{numerics.float_from_bits(bits, 16)}h" if text else f"half(f16tof32({bits:#x}u))")
        if text:
            return number(text + ("f" if type is F32 else "L"))
        return Expression(
            f"asfloat({bits:#x}u)" if type is F32 else f"asdouble({bits & 0xFFFFFFFF:#x}u, {bits >> 32:#x}u)"
        )


def _is_hard_to_zero(type: Type) -> bool:
    """glslang refuses to cast zero to what holds halves, and gets it wrong for matrices."""
    pending, seen = [type], {type}
    for each in pending:
        if each.scalar() is F16 or each.form == forms.MATRIX:
            return True
        parts = {each.element, *[member.type for member in each.members]} - seen
        pending += parts
        seen |= parts
    return False


def _declaration(type: Type) -> str:
    return f"Op{ops.name_of(type.opcode)}" + (f" with {type.count} components" if type.count else "")

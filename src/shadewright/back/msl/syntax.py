"""MSL's types, constants and declarations."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.msl.language_tables import RESERVED, RESERVED_PREFIXES
from shadewright.back.msl.layout import is_packed
from shadewright.back.msl.resources import Resources
from shadewright.back.msl.textures import texture_name
from shadewright.back.msl.twins import Twins
from shadewright.back.msl.versions import Version
from shadewright.back.text.expressions import Expression, float_text, number
from shadewright.back.text.names import Namer, Reserved
from shadewright.back.text.printer import Spelling, Syntax
from shadewright.base import numerics
from shadewright.base.diagnostics import ShaderError
from shadewright.grammar import op
from shadewright.grammar.enums import Dim, StorageClass
from shadewright.ir import ops
from shadewright.ir.nodes import READ, WRITE, Function, Type, Value
from shadewright.ir.opcode_maps import OpcodeTable
from shadewright.ir.program import Program
from shadewright.spirv import forms

_RESERVED: Final = Reserved(RESERVED, RESERVED_PREFIXES)
_INTEGERS: Final = {8: "char", 16: "short", 32: "int", 64: "long"}
_ACCESSES: Final = {READ: "read", WRITE: "write", READ | WRITE: "read_write"}
_SPACES: Final = {
    StorageClass.Function: "thread", StorageClass.Private: "thread", StorageClass.Input: "thread",
    StorageClass.Workgroup: "threadgroup", StorageClass.Uniform: "constant", StorageClass.PushConstant: "constant",
    StorageClass.StorageBuffer: "device", StorageClass.PhysicalStorageBuffer: "device",
}  # fmt: skip
_LONGEST_CONSTANT: Final = 1 << 24


def qualified(type_name: str, space: str) -> str:
    """A pointer's own address space follows its star."""
    return f"{type_name} {space}" if type_name.endswith("*") else f"{space} {type_name}"


@final
class Metal(Syntax):
    def __init__(
        self, program: Program, spellings: OpcodeTable[Spelling], version: Version, resources: Resources, twins: Twins
    ) -> None:
        super().__init__("MSL", program, Namer(_RESERVED), spellings)
        self.version = version
        self.resources = resources
        self.twins = twins
        # The storage classes whose pointers are values.
        self.loose: list[int] = []
        # Whether other workgroups must see what this one writes.
        self.is_coherent = False
        self.traces_rays = False
        self.variable_names: dict[Value, str] = {}
        # For each function, the global variables that it is handed after its own parameters.
        self.handed: dict[Function, list[Value]] = {}
        # What a return without a value is in the function that is being printed.
        self.bare_return = "return"
        # Array constants are declared once a function names them.
        self.array_names: dict[Value, str] = {}
        self.arrays: list[str] = []
        self._initializers: dict[Value, Expression] = {}
        # A member need only avoid the names that a struct's declaration can use.
        self.member_namer = Namer(_RESERVED)

    def refusal(self, span: int, what: str, help: str | None = None) -> ShaderError:
        """Constants are shared, and so have no place of their own."""
        return super().refusal(span or self.program.entry_points[0].function.span, what, help)

    def take_type_name(self, wanted: str, fallback: str) -> str:
        return self.member_namer.take_global(self.namer.take_global(wanted, fallback), "")

    def space(self, storage: int, span: int) -> str:
        if storage not in _SPACES:
            raise self.refusal(span, "address space for this storage class")
        space = _SPACES[storage]
        return "coherent(device) device" if self.is_coherent and space == "device" else space

    def spell_type(self, type: Type, span: int) -> str:
        form = type.form
        if type.atomic:
            return f"atomic_{self.type_name(type.element, span)}"
        if form & (forms.SCALAR | forms.VOID):
            return self._scalar_name(type, span)
        if type.opcode == op.TypeVector and type.count <= 4 and form != forms.OTHER_VECTOR:
            return f"{'packed_' * is_packed(type)}{self.type_name(type.element, span)}{type.count}"
        if form == forms.MATRIX:
            return f"{self.type_name(type.scalar(), span)}{type.count}x{type.element.count}"
        if form & forms.ARRAY:
            length = self.expression(type.operands[0], span).text if type.operands and not type.count else ""
            return f"array<{self.type_name(type.element, span)}, {length or type.count or 1}>"
        if form == forms.TYPED_POINTER and type.storage in self.loose:
            if type.storage == StorageClass.PhysicalStorageBuffer:
                self.version.require("buffer addresses", span)
            return f"{qualified(self.type_name(type.element, span), self.space(type.storage, span))}*"
        if form == forms.IMAGE:
            return self._texture_name(type, span)
        if form == forms.SAMPLER:
            return "sampler"
        if form & (forms.ACCELERATION_STRUCTURE | forms.RAY_QUERY):
            self.version.require("ray queries", span)
            self.traces_rays = True
            if form == forms.RAY_QUERY:
                return "raytracing::intersection_query<raytracing::instancing, raytracing::triangle_data>"
            return "raytracing::instance_acceleration_structure"
        raise self.refusal(span, f"counterpart of this Op{ops.name_of(type.opcode)}")

    def _scalar_name(self, type: Type, span: int) -> str:
        if type.form == forms.FLOAT and type.width <= 32 and type.encoding < 0:
            return "float" if type.width == 32 else "half"
        if type.form == forms.INT and type.width in _INTEGERS:
            if type.width == 64:
                self.version.require("64-bit integers", span)
            return _INTEGERS[type.width] if type.signed else f"u{_INTEGERS[type.width]}"
        if type.width:
            raise self.refusal(span, f"{type.width}-bit {'integers' if type.form == forms.INT else 'floats like this'}")
        return "bool" if type.form == forms.BOOL else "void"

    def _texture_name(self, image: Type, span: int) -> str:
        name = texture_name(image)
        if not name:
            raise self.refusal(span, "texture of this kind")
        if image.multisampled and image.arrayed:
            self.version.require("arrays of multisampled textures", span)
        access = f", access::{_ACCESSES[image.access]}" if image.access and image.dim != Dim.SubpassData else ""
        if self.is_coherent and image.access == READ | WRITE:
            access += ", memory_coherence_device"
        return f"{name}<{self.type_name(image.element, span)}{access}>"

    def reference(self, pointer: Type, name: str, span: int, is_constant: bool) -> str:
        """A parameter that stands for what `pointer` points to. Textures and the like are passed by value."""
        type = self.type_name(pointer.element, span)
        if pointer.storage == StorageClass.UniformConstant:
            return f"thread const {type}& {name}" if pointer.element.form & forms.ARRAY else f"{type} {name}"
        space = self.space(pointer.storage, span)
        return f"{qualified(type, 'const ' + space if is_constant and space != 'constant' else space)}& {name}"

    def constant(self, value: Value, span: int) -> Expression:
        expression = self.initializer(value, span)
        name = self.array_names.get(value)
        if name is None:
            return expression
        self.arrays.append(f"constant {self.type_name(value.type, span)} {name} = {expression.text};")
        return Expression(name)

    def initializer(self, value: Value, span: int) -> Expression:
        """A constant spelled out, so that a declaration never copies from another."""
        if value.opcode == op.Constant:
            return self._scalar(value.type, value.bits, span)
        if value.opcode in (op.ConstantNull, op.Undef):
            return self.zero(value.type, span)
        if value.opcode not in (op.ConstantComposite, op.SpecConstantComposite):
            if value not in self.globals or value.opcode == op.Variable:
                raise self.refusal(span, f"constant like this Op{ops.name_of(value.opcode)}")
            return self.globals[value]
        if value not in self._initializers:
            parts = [self.initializer(part, span).text for part in value.operands]
            if sum([len(part) for part in parts]) > _LONGEST_CONSTANT:
                raise self.program.refusal(span, "limit", "this constant is too large to write out")
            self._initializers[value] = self.composite(value.type, parts, span)
        return self._initializers[value]

    def composite(self, type: Type, parts: list[str], span: int) -> Expression:
        name = self.type_name(type, span)
        if type.form & (forms.ARRAY | forms.STRUCT):
            return Expression(f"{name}{{{', '.join(parts)}}}")
        is_splat = type.form != forms.MATRIX and len(parts) == type.count == parts.count(parts[0])
        return Expression(f"{name}({parts[0] if is_splat else ', '.join(parts)})")

    def zero(self, type: Type, span: int) -> Expression:
        if type.form & forms.SCALAR:
            return self._scalar(type, 0, span)
        if type.form & (forms.VECTOR | forms.MATRIX):
            return Expression(f"{self.type_name(type, span)}({self._scalar(type.scalar(), 0, span).text})")
        if type.form == forms.TYPED_POINTER:
            return Expression(f"static_cast<{self.type_name(type, span)}>(nullptr)")
        if not type.form & (forms.ARRAY | forms.STRUCT):
            raise self.refusal(span, "null or undefined value of this type")
        return Expression(f"{self.type_name(type, span)}{{}}")

    def _scalar(self, type: Type, bits: int, span: int) -> Expression:
        name, width = self.type_name(type, span), type.width
        if type.form == forms.BOOL:
            return Expression("true" if bits else "false")
        if type.form == forms.FLOAT:
            text = float_text(bits, width)
            if text:
                return number(text + ("f" if width == 32 else "h"))
            return Expression(f"as_type<float>({bits:#x}u)" if width == 32 else f"as_type<half>(ushort({bits:#x}))")
        value = numerics.to_signed(bits, width) if type.signed else bits
        if width < 32:
            return Expression(f"{name}({value})")
        suffix = ("" if type.signed else "u") + ("l" if width == 64 else "")
        if value < 0 and bits == 1 << width - 1:
            return Expression(f"({value + 1}{suffix} - 1)")
        return number(f"{value}{suffix}")

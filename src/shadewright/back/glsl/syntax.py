"""GLSL's types and constants, and what the printed code has turned out to need."""

from __future__ import annotations

import math
from typing import Final, cast, final

from shadewright.back.glsl.dialect import Dialect, describe
from shadewright.back.glsl.name_tables import LARGEST, RESERVED, RESERVED_PREFIXES, RESERVED_SUFFIXES, SHAPE_NAMES
from shadewright.back.text.expressions import Expression, call, float_text, member, number
from shadewright.back.text.names import Namer, Reserved
from shadewright.back.text.printer import INDENT, Printer, Spelling, Syntax
from shadewright.base import numerics
from shadewright.base.diagnostics import ShaderError
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, Dim, ExecutionModel, LoopControl, StorageClass
from shadewright.grammar.load import BUILT_IN
from shadewright.ir import nodes, ops
from shadewright.ir.nodes import EntryPoint, Type, Value
from shadewright.ir.opcode_maps import OpcodeTable
from shadewright.ir.program import Program
from shadewright.ir.types import F32, U32
from shadewright.spirv import forms

HANDLES: Final = forms.IMAGE | forms.SAMPLER | forms.SAMPLED_IMAGE | forms.ACCELERATION_STRUCTURE
# Starts the name of each function that makes a zero array. No name from the source starts with an underscore.
ZERO_FUNCTION: Final = "_zero"
_RESERVED: Final = Reserved(RESERVED, RESERVED_PREFIXES, RESERVED_SUFFIXES)
_LAST_MATRIX_USE: Final = 2
_LONGEST_LISTED: Final = 16
# A longer one becomes a function, or the text would double with each struct that holds two of the last.
_LONGEST_ZERO: Final = 10_000
_FLOAT_SUFFIXES: Final = {16: "hf", 32: "", 64: "lf"}
_INTEGER_SUFFIXES: Final = {16: "s", 32: "", 64: "l"}


@final
class Glsl(Syntax):
    def __init__(self, program: Program, entry: EntryPoint, dialect: Dialect, spellings: OpcodeTable[Spelling]) -> None:
        super().__init__(dialect.name, program, Namer(_RESERVED), spellings)
        self.folds_indexes = True
        self.entry = entry
        self.dialect = dialect
        self.features: set[str] = set()
        self.extensions: dict[str, None] = {}
        # Names for structs, and for the buffer references that lead to a type. Only those that get used are declared.
        self.structs: dict[Type, str] = {}
        self.references: dict[Type, str] = {}
        self.used_structs: set[Type] = set()
        self.used_references: dict[Type, None] = {}
        # The integers that an OpenGL host sets, by what they are.
        self.uniforms: dict[str, str] = {}
        # Helper functions, as text.
        self.helpers: list[str] = []
        # The variables that are declared as blocks, and each built-in variable's BuiltIn.
        self.blocks: set[Value] = set()
        self.built_ins: dict[Value, int] = {}
        # For a built-in of each vertex or primitive, the array that it is a member of.
        self.homes: dict[Value, str] = {}
        # Of ray payloads and their kin.
        self.locations: dict[Value, int] = {}
        # The arrays of resources that invocations may index differently.
        self.divergent: set[Value] = set()
        # Combined samplers that compare, and storage images by what is done with them.
        self.shadows: set[Value] = set()
        self.read_images: set[Value] = set()
        self.written_images: set[Value] = set()
        # Whether `coherent` must reach the whole device, and the decorations that every buffer reference gets.
        self.has_device_scope = False
        self.reference_qualifiers: dict[int, nodes.Decoration] = {}
        self._assignable: dict[Type, bool] = {}
        self._copiers: dict[Type, str] = {}

    def need(self, feature: str, span: int) -> None:
        if feature and feature not in self.features:
            extension = self.dialect.extension(feature)
            if extension is None:
                what, where = describe(feature)
                raise self.refusal(span, what, where)
            self.features.add(feature)
            if extension:
                self.extensions[extension] = None

    def checked(self, kind: int, number: int, span: int) -> int:
        """The operand of a decoration, for a layout qualifier."""
        if number > LARGEST.get(kind, number):
            raise self.refusal(span, f"{BUILT_IN.name_of('Decoration', kind)} above {LARGEST[kind]}")
        return number

    def unknown(self, span: int, what: str) -> ShaderError:
        """Some vendor's extension may well have it."""
        return self.program.refusal(span, "unsupported", f"{what} cannot be translated to {self.language}")

    # Types.

    def declare(self, type: Type, name: str, span: int) -> str:
        if not type.form & forms.ARRAY:
            return f"{self.type_name(type, span)} {name}"
        return f"{self.type_name(type.innermost(), span)} {name}{self.lengths(type, span)}"

    def declare_value(self, value: Value, name: str) -> str:
        declaration = self.declare(value.type, name, value.span)
        if value.decoration(Decoration.NoContraction) is None:
            return declaration
        self.need("precise", value.span)
        return f"precise {declaration}"

    def define(self, type: Type, declaration: str, name: str, initializer: Expression) -> str:
        if self.is_assignable(type):
            return f"{declaration} = {initializer.text};"
        return f"{declaration}; {self.copy(type, name, initializer.text)};"

    def is_assignable(self, type: Type) -> bool:
        """Not if it holds an array whose length is a specialization constant."""
        if not type.form & (forms.SIZED_ARRAY | forms.STRUCT) or not self.dialect.vulkan:
            return True
        if type.form != forms.STRUCT:
            return type.count > 0 and self.is_assignable(type.element)
        if type not in self._assignable:
            self._assignable[type] = all(self.is_assignable(each.type) for each in type.members)
        return self._assignable[type]

    def copy(self, type: Type, place: str, value: str) -> str:
        """An assignment. What `=` does not take can still be passed to a function that copies its parts."""
        if self.is_assignable(type):
            return f"{place} = {value}"
        if type not in self._copiers:
            span = self.entry.function.span
            if type.form == forms.STRUCT:
                names = self.member_names(type)
                parts = [
                    self.copy(type.part(index), f"_to.{name}", f"_from.{name}") for index, name in enumerate(names)
                ]
                lines = [f"{each};" for each in parts]
            else:
                lines = self._for_each(type, self.copy(type.element, "_to[_i]", "_from[_i]"), span)
            name, self._copiers[type] = self.type_name(type, span), f"_copy{len(self.helpers)}"
            self._add_helper(f"void {self._copiers[type]}(out {name} _to, {name} _from)", lines)
        return f"{self._copiers[type]}({place}, {value})"

    def _for_each(self, array: Type, statement: str, span: int) -> list[str]:
        length = self._length(array.operands[0], span)
        return [f"for (int _i = 0; _i < int({length}); _i++) {{", f"{INDENT}{statement};", "}"]

    def _add_helper(self, signature: str, lines: list[str]) -> None:
        self.helpers.append("\n".join([f"{signature} {{", *[INDENT + line for line in lines], "}"]))

    def misjudges(self, type: Type, index: Value) -> bool:
        """glslang goes by defaults, and takes a length that is computed for 1."""
        if index.opcode not in (op.Constant, op.SpecConstant, ops.LITERAL) or not (type.count or type.operands):
            return False
        if type.count:
            return index.bits >= type.count
        length = type.operands[0]
        is_plain = length.opcode == op.SpecConstant and length.name != ""
        return index.bits >= (length.bits if is_plain else 1)

    def lengths(self, type: Type, span: int) -> str:
        """The brackets of an array, outermost first."""
        text = ""
        while type.form & forms.ARRAY:
            if text:
                self.need("nested_arrays", span)
            text += f"[{self._length(type.operands[0], span) if type.operands else ''}]"
            type = type.element
        return text

    def _length(self, length: Value, span: int) -> str:
        if length.opcode == op.Constant and length.bits >> 31:
            raise self.refusal(span, f"array of {length.bits:,} elements")
        text = str(length.bits) if length.opcode == op.Constant else self.expression(length, span).text
        if not (text.isidentifier() or text.isdigit()):
            raise self.refusal(span, "array whose length is computed like this")
        return text if length.type.width == 32 or text.isdigit() else f"int({text})"

    def spell_type(self, type: Type, span: int) -> str:
        form = type.form
        if form & forms.SCALAR:
            word = self.scalar_word(type, span)
            if type.width in (0, 32) or word == "float64":
                return "double" if word == "float64" else word.removesuffix("32")
            return f"{word}_t"
        if type.opcode in (op.TypeVector, op.TypeMatrix) and type.count <= 4:
            start = self.prefix(type.scalar(), span)
            if form != forms.MATRIX:
                return f"{start}vec{type.count}"
            return f"{start}mat{type.count}{'' if type.count == type.element.count else f'x{type.element.count}'}"
        if form == forms.STRUCT:
            self.used_structs.add(type)
            return self.structs[type]
        if form & forms.ARRAY:
            return self.type_name(type.innermost(), span) + self.lengths(type, span)
        if form == forms.TYPED_POINTER and type.storage == StorageClass.PhysicalStorageBuffer:
            self.need("references", span)
            self.used_references[type.element] = None
            return self.references[type.element]
        return self._opaque_name(type, span)

    def _opaque_name(self, type: Type, span: int) -> str:
        form = type.form
        if form & (forms.VOID | forms.SAMPLER):
            return "void" if form == forms.VOID else "sampler"
        if form & (forms.IMAGE | forms.SAMPLED_IMAGE):
            return self.image_name(type, False, span)
        if form & (forms.ACCELERATION_STRUCTURE | forms.RAY_QUERY):
            traces = (
                form != forms.RAY_QUERY
                and ExecutionModel.RayGenerationKHR <= self.entry.model <= ExecutionModel.CallableKHR
            )
            self.need("ray_tracing" if traces else "ray_query", span)
            return "rayQueryEXT" if form == forms.RAY_QUERY else "accelerationStructureEXT"
        if type.opcode == op.TypeHitObjectNV:
            self.need("reorder", span)
            return "hitObjectNV"
        if type.opcode == op.TypeCooperativeMatrixKHR:
            self.need("cooperative_matrix", span)
            self.need("scopes", span)
            if type.operands[-1].opcode == op.Constant and type.operands[-1].bits > _LAST_MATRIX_USE:
                raise self.refusal(span, "cooperative matrix with this use")
            sizes = ", ".join([self._length(each, span) for each in type.operands])
            return f"coopmat<{self.type_name(type.element, span)}, {sizes}>"
        if form & forms.POINTER:
            raise self.refusal(span, "variable that holds a pointer", "choose between the values, not the pointers")
        raise self.unknown(span, f"this Op{ops.name_of(type.opcode)}")

    def scalar_word(self, scalar: Type, span: int) -> str:
        """Such as `uint16`. It also asks for the type's feature."""
        if scalar.form == forms.BOOL:
            return "bool"
        word = f"{'float' if scalar.form == forms.FLOAT else 'int'}{scalar.width}"
        if scalar.encoding >= 0 or scalar.width not in (8, 16, 32, 64):
            raise self.refusal(span, f"{scalar.width}-bit number of this kind")
        if scalar.width != 32:
            self.need("arb_int64" if word == "int64" and not self.dialect.vulkan else word, span)
        return word if scalar.form == forms.FLOAT or scalar.signed else f"u{word}"

    def prefix(self, scalar: Type, span: int) -> str:
        """What stands before `vec`, `mat` or `sampler`."""
        word = self.scalar_word(scalar, span)
        if word in ("float32", "float64"):
            return "" if word == "float32" else "d"
        return word[0] if scalar.width in (0, 32) else f"{word[0]}{scalar.width}"

    def image_name(self, type: Type, compares: bool, span: int) -> str:
        """Of an image or a sampled image."""
        image = type.element if type.form == forms.SAMPLED_IMAGE else type
        dim, width, shape = image.dim, image.element.width, SHAPE_NAMES.get(image.dim)
        is_storage = image.sampled == 2 and dim != Dim.SubpassData
        cannot_layer = dim in (Dim.Dim3D, Dim.Rect, Dim.Buffer, Dim.SubpassData)
        is_odd = (image.arrayed and cannot_layer) or (image.multisampled and shape != "2D")
        if shape is None or is_odd or (width != 32 and not (is_storage and width == 64)):
            raise self.refusal(span, "image of this kind")
        if compares and (dim == Dim.Dim3D or image.element.form != forms.FLOAT):
            raise self.refusal(span, "comparison with an image of this kind")
        start, samples = self.prefix(image.element, span), "MS" if image.multisampled else ""
        if dim == Dim.SubpassData and self.dialect.vulkan:
            return f"{start}subpassInput{samples}"
        self.need("storage_images" if is_storage else "", span)
        self.need("image_int64" if width == 64 else "", span)
        self.need("desktop_images" if dim in (Dim.Dim1D, Dim.Rect) or (is_storage and samples) else "", span)
        self.need(
            "buffer_images" if dim == Dim.Buffer else "cube_arrays" if dim == Dim.Cube and image.arrayed else "", span
        )
        self.need("" if not samples else "multisampled_arrays" if image.arrayed else "multisampled", span)
        noun = "image" if is_storage else "texture" if type is image and self.dialect.vulkan else "sampler"
        return f"{start}{noun}{shape}{samples}{'Array' if image.arrayed else ''}{'Shadow' if compares else ''}"

    # Constants.

    def constant(self, value: Value, span: int) -> Expression:
        type, opcode = value.type, value.opcode
        if opcode in (op.Constant, op.SpecConstant):
            return self.scalar_constant(type, value.bits, span)
        if opcode in (op.ConstantNull, op.Undef):
            return self.zero(type, span)
        if opcode == op.String:
            escaped = value.name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r")
            return Expression(f'"{escaped}"')
        parts = value.operands
        if opcode in (op.ConstantCompositeReplicateEXT, op.SpecConstantCompositeReplicateEXT):
            parts = parts * (len(type.members) or type.count or 1)
        elif opcode not in (op.ConstantComposite, op.SpecConstantComposite):
            raise self.unknown(value.span or span, f"this Op{ops.name_of(opcode)}")
        if type.form & forms.ARRAY and (type.element.form & forms.COOPERATIVE or not type.count):
            raise self.refusal(span, "constructor for an array of this kind")
        if not parts:
            return self.zero(type, span)
        if type.form & forms.VECTOR and parts.count(parts[0]) == len(parts):
            parts = parts[:1]
        return call(self.type_name(type, span), [self.expression(part, span) for part in parts])

    def scalar_constant(self, type: Type, bits: int, span: int) -> Expression:
        if type.form == forms.BOOL:
            return Expression("true" if bits else "false")
        name, width = self.type_name(type, span), type.width
        if type.form == forms.FLOAT:
            text = float_text(bits, width)
            return number(text + _FLOAT_SUFFIXES[width]) if text else self._not_finite(type, bits, span)
        whole = numerics.wrap(bits, width, type.signed) if type.signed and bits >> width - 1 else bits
        if width == 8:
            return Expression(f"{name}({whole})")
        suffix = _INTEGER_SUFFIXES[width] if type.signed else f"u{_INTEGER_SUFFIXES[width]}"
        if whole < 0 and -whole >> width - 1:
            # Its magnitude alone would not fit.
            return Expression(f"{name}(0x{bits:x}u{suffix})")
        return number(f"{whole}{suffix}")

    def _not_finite(self, type: Type, bits: int, span: int) -> Expression:
        if type.width == 32:
            return Expression(f"uintBitsToFloat(0x{bits:x}u)")
        value = numerics.float_from_bits(bits, type.width)
        single = self._not_finite(F32, 0x7FC00000 if math.isnan(value) else numerics.float_bits(value, 32), span)
        return call(self.type_name(type, span), [single])

    def zero(self, type: Type, span: int) -> Expression:
        if type.form & forms.SCALAR:
            return self.scalar_constant(type, 0, span)
        name = self.type_name(type, span)
        if type.form & (forms.VECTOR | forms.MATRIX | forms.COOPERATIVE):
            return call(name, [self.zero(type.scalar(), span)])
        if type.form == forms.STRUCT:
            whole = call(name, [self._zero_of(each.type, span) for each in type.members] or [Expression("0")])
            is_short = len(whole.text) <= _LONGEST_ZERO
            return whole if is_short else self._zero_function(name, [f"return {whole.text};"])
        if type.form == forms.TYPED_POINTER:
            self.need("reference_words", span)
            return call(name, [self.zero(self.program.types.vector(U32, 2), span)])
        if type.form != forms.SIZED_ARRAY:
            raise self.refusal(span, f"empty or undefined value of type {name}")
        element = self._zero_of(type.element, span)
        if 0 < type.count <= _LONGEST_LISTED and len(element.text) < 200 and not type.element.form & forms.COOPERATIVE:
            return call(name, [element] * type.count)
        lines = self._for_each(type, self.copy(type.element, "_array[_i]", element.text), span)
        return self._zero_function(name, [f"{name} _array;", *lines, "return _array;"])

    def _zero_function(self, type_name: str, body: list[str]) -> Expression:
        function = f"{ZERO_FUNCTION}{len(self.helpers)}"
        self._add_helper(f"{type_name} {function}()", body)
        return Expression(f"{function}()")

    def _zero_of(self, type: Type, span: int) -> Expression:
        return self.expression(self.program.zero(type), span)

    def attribute(self, construct: Value) -> str:
        control = construct.regions[0].control
        if not control or not control[0] & (LoopControl.Unroll | LoopControl.DontUnroll) or not self.dialect.vulkan:
            return ""
        self.need("attributes", construct.span)
        return "[[unroll]] " if control[0] & LoopControl.Unroll else "[[dont_unroll]] "


def glsl_of(printer: Printer) -> Glsl:
    return cast(Glsl, printer.syntax)


def converted(printer: Printer, expression: Expression, source: Type, result: Type) -> Expression:
    if source is result:
        return expression
    return call(printer.syntax.type_name(result, printer.span), [expression])


def operand_as(printer: Printer, value: Value, component: Type) -> Expression:
    """A scalar or vector with another component type. Between integers of one width, the bits stay."""
    if value.type.scalar() is component:
        return printer.of(value)
    program = printer.syntax.program
    type = program.types.shaped_like(value.type, component)
    if value.opcode == op.Constant and value.type.form == component.form == forms.INT:
        return printer.of(program.number(type, numerics.wrap(value.bits, value.type.width, value.type.signed)))
    return converted(printer, printer.of(value), value.type, type)


def place(printer: Printer, pointer: Value) -> Expression:
    """A buffer reference to anything but a struct has it as its one member."""
    expression = printer.of(pointer)
    if pointer.type.storage != StorageClass.PhysicalStorageBuffer or pointer.type.element.form == forms.STRUCT:
        return expression
    return expression if pointer.opcode in (op.AccessChain, op.InBoundsAccessChain) else member(expression, "value")

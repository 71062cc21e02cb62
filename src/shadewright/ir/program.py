"""A whole shader in the IR, with its constants."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from shadewright.base import numerics
from shadewright.base.diagnostics import ShaderError
from shadewright.base.int_map import SCATTER, IntMap
from shadewright.base.source import NO_SPAN, Sources
from shadewright.base.target import SPIRV_1_0, SPIRV_1_6
from shadewright.grammar import op
from shadewright.grammar.enums import AddressingModel, BuiltIn, ExecutionMode, MemoryModel
from shadewright.grammar.enums import Decoration as Kind
from shadewright.ir import ops
from shadewright.ir.nodes import NO_VALUES, Decoration, EntryPoint, Function, Member, Type, Value
from shadewright.ir.types import BOOL, I32, U32, VOID, Types
from shadewright.spirv import forms

_LITERAL_KEY: Final = VOID.index
# A scalar of up to 32 bits has an exact key above the mask; any other interned value has a hash within it.
_KEY_MASK: Final = (1 << 60) - 1
_SCALAR_KEYS: Final = 1 << 61


@final
class Program:
    """Types and constants are written only if something uses them; all that the lists hold is written."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.types = Types()
        self.entry_points: list[EntryPoint] = []
        # Callees come before their callers.
        self.functions: list[Function] = []
        self.variables: list[Value] = []
        # Specialization constants, and constants that carry a decoration such as WorkgroupSize.
        self.constants: list[Value] = []
        self.addressing: int = AddressingModel.Logical
        self.memory_model: int = MemoryModel.GLSL450
        # Whether a loop that never ends still has a meaning, as in WGSL.
        self.allows_endless_loops = False
        # The SPIR-V version to write when no target is given, and the newest whose rules the program is known to keep.
        self.version = SPIRV_1_0
        self.newest_version = SPIRV_1_6
        # The writer works out what the code needs. These are added, and win where there is a choice.
        self.capabilities: list[int] = []
        # The line that asks for a capability which no instruction may need, such as an `#extension`.
        self.capability_spans: dict[int, int] = {}
        self.extensions: list[str] = []
        # op.Source and its kin, and op.ModuleProcessed.
        self.origins: list[Value] = []
        # Global non-semantic instructions that nothing else uses, such as DebugCompilationUnit.
        self.annotations: list[Value] = []
        # To write lines: for each file of `sources`, the op.String that OpLine names, or its DebugSource.
        self.line_files: list[Value] = []
        # The functions that the running pass has made for its own use, by whatever tells them apart.
        self.helpers: dict[object, Function] = {}
        self._shared = vec[Value](capacity=16)
        self._indexes = IntMap()

    def refusal(self, span: int, code: str, message: str, help: str | None = None) -> ShaderError:
        return self.sources.refusal(span, code, message, help)

    def global_value(self, opcode: int, type: Type, operands: list[Value], span: int = NO_SPAN) -> Value:
        """A new one, not interned."""
        value = Value(opcode, type, operands, span)
        value.is_global = True
        return value

    def variable(self, storage: int, type: Type, name: str, span: int = NO_SPAN) -> Value:
        variable = self.global_value(op.Variable, self.types.pointer(storage, type), NO_VALUES, span)
        variable.name = name
        self.variables.append(variable)
        return variable

    def spec_constant(self, type: Type, bits: int, id: int, name: str, span: int = NO_SPAN) -> Value:
        constant = self.global_value(op.SpecConstant, type, NO_VALUES, span)
        constant.bits, constant.name, constant.decorations = bits, name, [self.decoration(Kind.SpecId, id)]
        self.constants.append(constant)
        return constant

    def scalar(self, type: Type, bits: int) -> Value:
        """`bits` is the pattern, so never negative."""
        opcode = ops.LITERAL if type.index == _LITERAL_KEY else op.Constant
        if not 0 <= bits <= 0xFFFFFFFF:
            return self._interned(opcode, type, NO_VALUES, bits)
        key = _SCALAR_KEYS | i64(type.index) << 32 | i64(bits)
        index = self._indexes.get(key)
        return self._shared[index] if index >= 0 else self._new_interned(key, opcode, type, NO_VALUES, bits)

    def literal(self, word: int) -> Value:
        return self.scalar(VOID, word)

    def u32(self, number: int) -> Value:
        return self.scalar(U32, number)

    def i32(self, number: int) -> Value:
        return self.scalar(I32, number & 0xFFFFFFFF)

    def boolean(self, truth: bool) -> Value:
        return self.scalar(BOOL, int(truth))

    def number(self, type: Type, number: int | float) -> Value:
        """In every component of a scalar or vector type; integers wrap, and floats are IEEE ones and round."""
        scalar = type.scalar()
        if scalar.form == forms.FLOAT:
            bits = numerics.float_bits(float(number), scalar.width)
        else:
            bits = int(number != 0) if scalar.form == forms.BOOL else int(number) & (1 << scalar.width) - 1
        value = self.scalar(scalar, bits)
        return value if type is scalar else self.composite(type, [value] * (type.count or 1))

    def composite(self, type: Type, parts: list[Value]) -> Value:
        """A specialization constant if any part is one."""
        special = any(op.SpecConstantTrue <= part.opcode <= op.SpecConstantOp for part in parts)
        return self._interned(op.SpecConstantComposite if special else op.ConstantComposite, type, parts)

    def zero(self, type: Type) -> Value:
        """Scalars and plain vectors are spelled out, so that each has one form; the rest are op.ConstantNull."""
        if type.form & forms.SCALAR:
            return self.scalar(type, 0)
        if type.opcode == op.TypeVector and type.element.form & forms.SCALAR:
            return self.composite(type, [self.scalar(type.element, 0)] * type.count)
        return self.null(type)

    def null(self, type: Type) -> Value:
        """Where SPIR-V takes no other zero: as the initializer of a workgroup variable."""
        return self._interned(op.ConstantNull, type, NO_VALUES)

    def undefined(self, type: Type) -> Value:
        return self._interned(op.Undef, type, NO_VALUES)

    def spec_operation(self, opcode: int, type: Type, operands: list[Value]) -> Value:
        return self._interned(op.SpecConstantOp, type, operands, opcode)

    def type_operand(self, type: Type) -> Value:
        return self._interned(ops.TYPE, type, NO_VALUES)

    def size_of(self, descriptor: Type) -> Value:
        return self._interned(op.ConstantSizeOfEXT, U32, [self.type_operand(descriptor)])

    def function_operand(self, function: Function) -> Value:
        value = self.global_value(op.Function, VOID, NO_VALUES)
        value.callee = function
        return value

    def text(self, text: str) -> Value:
        """A literal string."""
        return self._interned(ops.TEXT, VOID, NO_VALUES, 0, text)

    def string(self, text: str) -> Value:
        """An OpString."""
        return self._interned(op.String, VOID, NO_VALUES, 0, text)

    def instruction_set(self, name: str) -> Value:
        return self._interned(op.ExtInstImport, VOID, NO_VALUES, 0, name)

    def _interned(self, opcode: int, type: Type, operands: list[Value], bits: int = 0, name: str = "") -> Value:
        key = (i64(id(type)) + i64(opcode) + i64(bits >> 32 & _KEY_MASK)) * SCATTER ^ i64(hash(name))
        key = (key & _KEY_MASK ^ i64(bits & 0xFFFFFFFF)) * SCATTER
        for operand in operands:
            key = (key * SCATTER ^ i64(id(operand))) & _KEY_MASK
        key &= _KEY_MASK
        # Values whose keys collide take the following ones.
        while (index := self._indexes.get(key)) >= 0:
            value = self._shared[index]
            if value.opcode == opcode and value.type is type and value.bits == bits and value.name == name:
                if value.operands == operands:
                    return value
            key += 1
        value = self._new_interned(key, opcode, type, operands, bits)
        value.name = name
        return value

    def _new_interned(self, key: i64, opcode: int, type: Type, operands: list[Value], bits: int) -> Value:
        value = self.global_value(opcode, type, operands)
        value.bits = bits
        self._indexes.setdefault(key, len(self._shared))
        self._shared = append(self._shared, value)
        return value

    def decoration(self, kind: int, word: int = -1) -> Decoration:
        return Decoration(kind, NO_VALUES if word < 0 else [self.literal(word)])

    def decorate(self, target: Value | Member | Type | Function, kind: int, word: int = -1) -> None:
        """With one literal operand, or none. Of types, only structs; of constants, only those that are not interned."""
        target.decorations = [*target.decorations, self.decoration(kind, word)]

    def require(self, capability: int, extension: str = "") -> None:
        if capability >= 0 and capability not in self.capabilities:
            self.capabilities.append(capability)
        if extension and extension not in self.extensions:
            self.extensions.append(extension)


def is_constant(value: Value) -> bool:
    """Known now, which a specialization constant is not."""
    return value.opcode in (op.Constant, op.ConstantComposite, op.ConstantNull)


def workgroup_size(program: Program, entry: EntryPoint) -> list[Value]:
    """Three literals, constants or specialization constants; none if it has no size."""
    for constant in program.constants:
        built_in = constant.decoration(Kind.BuiltIn)
        if built_in is not None and built_in.value == BuiltIn.WorkgroupSize and len(constant.operands) == 3:
            return constant.operands
    mode = entry.mode(ExecutionMode.LocalSizeId) or entry.mode(ExecutionMode.LocalSize)
    return [] if mode is None else mode.operands

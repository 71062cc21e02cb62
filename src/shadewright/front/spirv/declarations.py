"""Lifts what stands outside functions: types, constants, variables, and global debug information."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from shadewright.base.diagnostics import ShaderError
from shadewright.grammar import op, specs
from shadewright.grammar.enums import Decoration as Kind
from shadewright.grammar.enums import StorageClass
from shadewright.ir import nodes
from shadewright.ir.nodes import NO_DECORATIONS, Decoration, Function, Member, Type, Value
from shadewright.ir.program import Program
from shadewright.ir.types import BOOL, VOID
from shadewright.spirv import forms, opcodes
from shadewright.spirv import instruction as flat
from shadewright.spirv.instruction import NO_TYPE, Instruction
from shadewright.spirv.module import Module
from shadewright.spirv.operands import operands_of

# An OpenCL access qualifier would follow these.
_IMAGE_WORDS: Final = 9
_LAYOUT: Final = (Kind.Offset, Kind.MatrixStride, Kind.RowMajor, Kind.ColMajor)
# On a type other than a struct, these change nothing that a driver sees.
_IGNORED_ON_TYPES: Final = (Kind.ArrayStride, Kind.RelaxedPrecision, Kind.UserTypeGOOGLE, Kind.UserSemantic)


@final
class Declarations:
    """Without `debug`, debug information is dropped. Other non-semantic instructions, such as printf, stay."""

    def __init__(self, module: Module, program: Program, debug: bool) -> None:
        self.module = module
        self.program = program
        self.debug = debug
        # By the index of the defining instruction.
        self.values = vec[Value | None]([None] * len(module.instructions))
        self._types = vec[Type | None]([None] * len(module.instructions))
        self._namings = vec[Instruction | None]([None] * len(module.instructions))
        for naming in module.naming:
            if naming.opcode == op.Name:
                self._namings[module.operand(naming, 1).index] = naming
        self.functions: dict[int, Function] = {}

    def refusal(self, instruction: Instruction, what: str) -> ShaderError:
        message = f"{what} cannot be translated or transformed; `check`, `reflect` and `dis` take it"
        return self.program.refusal(~instruction.index, "unsupported", message)

    def name(self, definition: Instruction) -> str:
        naming = self._namings[definition.index]
        return "" if naming is None else naming.string(2)

    def is_dropped(self, instruction: Instruction) -> bool:
        """For an extended instruction. The older debug sets are never kept."""
        set_id = instruction.word(3)
        return set_id in self.module.debug_sets and not (self.debug and set_id in self.module.non_semantic_sets)

    def lift(self) -> None:
        module, program = self.module, self.program
        for function in module.functions[1:]:
            declaration = function.declaration
            self.functions[declaration.id] = Function(self.name(declaration), VOID, ~declaration.index)
        extended: list[Instruction] = []
        described: list[Instruction] = []
        for instruction in module.instructions:
            if instruction.function or (instruction.id == 0 and instruction.opcode != op.SamplerImageAddressingModeNV):
                continue
            if opcodes.is_a(instruction.opcode, opcodes.TYPE):
                self._declare_type(instruction)
            elif not opcodes.is_a(instruction.opcode, opcodes.EXTENDED):
                declared = self.values[instruction.index] = self._value(instruction)
                if declared is not None and (declared.opcode != op.Constant or instruction.decorations):
                    described.append(instruction)
            elif not self.is_dropped(instruction):
                extended.append(instruction)
                self.values[instruction.index] = program.global_value(op.ExtInst, VOID, [], ~instruction.index)
        # These may refer forward.
        for instruction in extended:
            value = self.value(instruction.id)
            value.type, value.operands = self.type(instruction.type), self.operands(instruction, 3)
            program.annotations.append(value)
        self._describe(described)

    def value(self, id: i64) -> Value:
        definition = self.module.definition(id)
        value = self.values[definition.index]
        if value is not None:
            return value
        if definition.opcode == op.Function:
            return self.program.function_operand(self.functions[id])
        if self.module.type(id) is NO_TYPE:
            raise self.refusal(definition, f"a use of this {self.module.opcode_name(definition)}")
        return self.program.type_operand(self.type(self.module.type(id)))

    def operands(self, instruction: Instruction, first: int) -> list[Value]:
        """From word `first` on, where every id is global."""
        values = []
        for operand in operands_of(self.module, instruction):
            if operand.position < first:
                continue
            if operand.kind.category == specs.ID:
                values.append(self.value(instruction.word(operand.position)))
            elif operand.kind.category == specs.STRING:
                values.append(self.program.text(instruction.string(operand.position)))
            else:
                values += [self.program.literal(instruction.word(operand.position + n)) for n in range(operand.size)]
        return values

    def decorations(self, decorations: list[flat.Decoration]) -> list[Decoration]:
        if _may_repeat(decorations):
            # Groups can apply one decoration twice.
            decorations = list({tuple(each.source.words(each.position - 1)): each for each in decorations}.values())
        if len(decorations) == 1:
            return [self._decoration(decorations[0])]
        return [self._decoration(each) for each in decorations] if decorations else NO_DECORATIONS

    def _decoration(self, decoration: flat.Decoration) -> Decoration:
        source = decoration.source
        if source.size <= decoration.position:
            return self.program.decoration(Kind.Block if decoration.kind == Kind.BufferBlock else decoration.kind)
        if source.opcode in (op.Decorate, op.MemberDecorate) and source.size == decoration.position + 1:
            if decoration.kind not in (Kind.UserSemantic, Kind.UserTypeGOOGLE):
                return self.program.decoration(decoration.kind, decoration.value)
        return Decoration(decoration.kind, self.operands(source, decoration.position))

    # Types.

    def type(self, source: flat.Type) -> Type:
        type = self._types[source.declaration.index]
        if type is None:
            type = self._types[source.declaration.index] = self._new_type(source)
        return type

    def _declare_type(self, declaration: Instruction) -> None:
        source = self.module.type(declaration.id)
        if source.form == forms.STRUCT:
            self.type(source).members = [Member("", self.type(member)) for member in source.members]
        elif source.form != forms.FUNCTION:
            self.type(source)

    def _new_type(self, source: flat.Type) -> Type:
        """A struct comes without its members, so this never goes round a cycle of pointers."""
        types, declaration, form = self.program.types, source.declaration, source.form
        if form == forms.STRUCT:
            return types.struct(self.name(declaration))
        if form & forms.ARRAY and source.has_decoration(Kind.ArrayStrideIdEXT):
            length = [self.value(declaration.word(3))] if form == forms.SIZED_ARRAY else []
            return types.decorated_array(self.type(source.element), length, self.decorations(declaration.decorations))
        for decoration in declaration.decorations:
            if decoration.kind not in _IGNORED_ON_TYPES:
                name = self.module.grammar.name_of("Decoration", decoration.kind)
                raise self.refusal(decoration.source, f"a type that is decorated {name}")
        strided = source.decoration(Kind.ArrayStride)
        stride = 0 if strided is None else strided.value
        if form & (forms.VOID | forms.BOOL):
            return VOID if form == forms.VOID else BOOL
        if form == forms.INT:
            return types.integer(source.width, source.signed)
        if form == forms.FLOAT:
            return types.floating(source.width, source.encoding)
        if form & (forms.UNTYPED_POINTER | forms.SAMPLER):
            return types.sampler() if form == forms.SAMPLER else types.untyped_pointer(source.storage, stride)
        if source.element is NO_TYPE:
            return types.other(source.opcode, None, self.operands(declaration, 2))
        if form == forms.FUNCTION or (source.announced >= 0 and source.element.form != forms.STRUCT):
            raise self.refusal(declaration, "a pointer to a function, or one announced for something but a struct,")
        element = self.type(source.element)
        if form == forms.TYPED_POINTER:
            return types.pointer(source.storage, element, stride)
        if form & forms.ARRAY:
            return types.array(element, self.value(declaration.word(3)) if form == forms.SIZED_ARRAY else None, stride)
        if source.opcode in (op.TypeVector, op.TypeMatrix):
            return types.matrix(element, source.count) if form == forms.MATRIX else types.vector(element, source.count)
        if form == forms.IMAGE and declaration.size == _IMAGE_WORDS:
            dim, depth, arrayed, multisampled, sampled, format = declaration.words(3)
            return types.image(element, dim, depth, arrayed != 0, multisampled != 0, sampled, format)
        return types.other(source.opcode, element, self.operands(declaration, 3))

    # Values.

    def _value(self, instruction: Instruction) -> Value | None:
        program, opcode = self.program, instruction.opcode
        if opcode in (op.String, op.ExtInstImport):
            text = instruction.string(2)
            return program.string(text) if opcode == op.String else program.instruction_set(text)
        if opcode == op.DecorationGroup:
            return None
        if instruction.type is NO_TYPE or opcode in (op.GraphARM, op.GraphConstantARM):
            raise self.refusal(instruction, self.module.opcode_name(instruction))
        type = self.type(instruction.type)
        if opcodes.is_a(opcode, opcodes.VARIABLE):
            if type.storage == StorageClass.Uniform and _is_buffer_block(instruction.type.element):
                type = program.types.pointer(StorageClass.StorageBuffer, type.element)
            operands = self.operands(instruction, 4) if instruction.size > 4 else nodes.NO_VALUES
            variable = program.global_value(opcode, type, operands)
            program.variables.append(variable)
            return variable
        value = self._constant(instruction, type)
        if _is_told_apart(instruction, value):
            own = program.global_value(value.opcode, type, value.operands)
            own.bits = value.bits
            program.constants.append(own)
            return own
        return value

    def _constant(self, instruction: Instruction, type: Type) -> Value:
        program, opcode = self.program, instruction.opcode
        if opcode in (op.ConstantNull, op.Undef):
            return program.zero(type) if opcode == op.ConstantNull else program.undefined(type)
        if opcode in (op.ConstantComposite, op.SpecConstantComposite):
            return program.composite(type, [self.value(id) for id in instruction.words(3)])
        if opcode == op.SpecConstantOp:
            return program.spec_operation(instruction.word(3), type, self.operands(instruction, 4))
        if opcode in (op.Constant, op.SpecConstant):
            bits = instruction.word(3)
            for position in range(4, instruction.size):
                bits |= instruction.word(position) << 32 * (position - 3)
            bits &= (1 << type.width) - 1
        elif type is BOOL and opcode <= op.SpecConstantFalse:
            bits = int(opcode in (op.ConstantTrue, op.SpecConstantTrue))
        else:
            return program.global_value(opcode, type, self.operands(instruction, 3))
        if opcode <= op.Constant:
            return program.scalar(type, bits)
        value = program.global_value(op.SpecConstant, type, nodes.NO_VALUES)
        value.bits = bits
        return value

    def _describe(self, instructions: list[Instruction]) -> None:
        """Decorations can name any constant, so they come last."""
        module = self.module
        for instruction in instructions:
            value = self.value(instruction.id)
            is_own = opcodes.is_a(value.opcode, opcodes.VARIABLE) or _is_told_apart(instruction, value)
            if is_own or value.opcode in (op.SpecConstantOp, op.SpecConstantComposite):
                value.name, value.span = self.name(instruction) or value.name, ~instruction.index
                value.decorations = self.decorations(instruction.decorations) if is_own else NO_DECORATIONS
        for source in module.declared_types:
            if source.form == forms.STRUCT:
                struct = self.type(source)
                struct.span, struct.decorations = (
                    ~source.declaration.index,
                    self.decorations(source.declaration.decorations),
                )
                for index, decorations in enumerate(source.member_decorations):
                    self._describe_member(struct.members[index], decorations)
        for naming in module.naming:
            if naming.opcode == op.MemberName:
                self.type(module.type(naming.word(1))).members[naming.word(2)].name = naming.string(3)

    def _describe_member(self, member: Member, decorations: list[flat.Decoration]) -> None:
        has_others = False
        for decoration in decorations:
            has_others = has_others or decoration.kind not in _LAYOUT
            if decoration.kind == Kind.Offset:
                member.offset = decoration.value
            elif decoration.kind == Kind.MatrixStride:
                member.matrix_stride = decoration.value
            elif decoration.kind == Kind.RowMajor:
                member.row_major = True
        if has_others:
            member.decorations = self.decorations([each for each in decorations if each.kind not in _LAYOUT])


def _is_told_apart(declaration: Instruction, constant: Value) -> bool:
    """By its decorations, so that it cannot be the interned one."""
    return constant.opcode == op.SpecConstant or declaration.has_decoration(Kind.BuiltIn)


def _may_repeat(decorations: list[flat.Decoration]) -> bool:
    kinds: i64 = 0
    for decoration in decorations:
        bit = 1 << i64(decoration.kind) % 63
        if kinds & bit:
            return True
        kinds |= bit
    return False


def _is_buffer_block(type: flat.Type) -> bool:
    return forms.without_arrays(type).has_decoration(Kind.BufferBlock)

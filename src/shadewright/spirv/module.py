"""The flat view: a module's instructions in order, indexed by id. It exists for broken modules too."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from shadewright.base.diagnostics import Diagnostic
from shadewright.grammar import op
from shadewright.grammar.specs import Grammar, InstructionSet, Spec
from shadewright.spirv import forms
from shadewright.spirv.instruction import MISSING, NO_TYPE, Decoration, Instruction, Type
from shadewright.spirv.stages import stage_of

MAGIC: Final = 0x07230203
HEADER_WORDS: Final = 5


@final
@mypyc_attr(acyclic=True)
class Block:
    """`terminator` is MISSING if the block never ends, and `merge` unless a merge instruction comes just before it."""

    def __init__(self, label: Instruction) -> None:
        self.label = label
        self.terminator = MISSING
        self.merge = MISSING


@final
@mypyc_attr(acyclic=True)
class Function:
    """Its blocks are `module.blocks[first_block:end_block]`. `end` is its OpFunctionEnd, or MISSING."""

    def __init__(self, declaration: Instruction, first_block: int) -> None:
        self.declaration = declaration
        self.end = MISSING
        self.first_block: i64 = first_block
        self.end_block: i64 = first_block
        self.parameters: list[Instruction] = []
        self.calls: list[Instruction] = []
        # The global variables that it names, once each.
        self.variables: list[Instruction] = []
        # The entry points that reach it, as indexes, and their `stages` bits.
        self.entries: list[int] = []
        self.stages = 0


@final
class EntryPoint:
    def __init__(self, declaration: Instruction, first: int) -> None:
        self.declaration = declaration
        self.model = declaration.word(first)
        self.stage = stage_of(self.model)
        self.function_id = declaration.word(first + 1)
        self.name = declaration.string(first + 2)
        self.interface_start = declaration.after_string(first + 2)
        self.interface = declaration.words(self.interface_start)
        # OpExecutionMode and OpExecutionModeId: the mode is word 2.
        self.modes: list[Instruction] = []
        # Its own function first, then all that it calls; and the global variables that they name.
        self.functions: list[Function] = []
        self.variables: list[Instruction] = []

    def mode(self, mode: int) -> Instruction:
        for instruction in self.modes:
            if instruction.word(2) == mode:
                return instruction
        return MISSING

    def has_mode(self, mode: int) -> bool:
        return self.mode(mode) is not MISSING


@final
class Module:
    """`data` is little-endian whatever the file was. `faults` is what the reader could not make sense of."""

    def __init__(self, data: bytes, grammar: Grammar, dense_ids: int) -> None:
        self.data = data
        self.grammar = grammar
        self.big_endian = False
        self.version = 0
        self.generator = 0
        self.bound = 0
        self.schema = 0
        self.faults: list[Diagnostic] = []
        # False if reading had to stop; words from `unread` on belong to no instruction.
        self.complete = False
        self.unread = 0
        self.instructions: list[Instruction] = []
        self.functions = [NO_FUNCTION]
        self.blocks = [NO_BLOCK]
        self.entry_points: list[EntryPoint] = []
        # Declared and implied, each with the OpCapability that brings it.
        self.capabilities: dict[int, Instruction] = {}
        self.extensions: dict[str, Instruction] = {}
        self.memory_model = MISSING
        # By the import's id; absent for a non-semantic set that the grammar lacks.
        self.extended_sets: dict[int, InstructionSet] = {}
        self.non_semantic_sets: set[int] = set()
        # The imports of DebugInfo, OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo.
        self.debug_sets: set[int] = set()
        self.declared_types: list[Type] = []
        # OpVariable and OpUntypedVariableKHR, outside functions and inside.
        self.variables: list[Instruction] = []
        self.locals: list[Instruction] = []
        self.decorations: list[Decoration] = []
        # OpName and OpMemberName, in order.
        self.naming: list[Instruction] = []
        # The first use of each opcode and enumerant that needs a capability, a version or an extension. Of the many
        # that need just Shader, it has only the first.
        self.gated_uses: dict[Spec, Instruction] = {}
        self._needs_shader = False
        # Names that assembly text gave to ids.
        self.text_names: dict[int, str] = {}
        # Those that `Names` made up, kept for its next user.
        self.made_names: dict[int, str] = {}
        # The header's bound is only a claim, so lists are sized by the module and stray ids go in dictionaries.
        self._definitions = vec[Instruction]([MISSING] * dense_ids)
        self._types = vec[Type]([NO_TYPE] * dense_ids)
        self._stray_definitions: dict[int, Instruction] = {}
        self._stray_types: dict[int, Type] = {}
        self._watched_users: dict[int, list[Instruction]] = {}

    def definition(self, id: i64) -> Instruction:
        if id < len(self._definitions):
            return self._definitions[id]
        return self._stray_definitions.get(id, MISSING)

    def type(self, id: i64) -> Type:
        """The type that `id` declares; NO_TYPE if it is anything else."""
        if id < len(self._types):
            return self._types[id]
        return self._stray_types.get(id, NO_TYPE)

    def define(self, instruction: Instruction, id: i64) -> bool:
        """False if the id is taken."""
        if id < len(self._definitions):
            if self._definitions[id].id:
                return False
            self._definitions[id] = instruction
        elif self._stray_definitions.setdefault(id, instruction) is not instruction:
            return False
        instruction.id = id
        return True

    def define_type(self, type: Type) -> None:
        if type.id < len(self._types):
            self._types[type.id] = type
        else:
            self._stray_types[type.id] = type

    def note_gated_use(self, spec: Spec, instruction: Instruction) -> None:
        if spec.needs_just_shader:
            if self._needs_shader:
                return
            self._needs_shader = True
        if spec not in self.gated_uses:
            self.gated_uses[spec] = instruction

    def operand(self, instruction: Instruction, position: i64) -> Instruction:
        """The definition of the id in word `position`."""
        id: i64 = instruction.word(position)
        if id < len(self._definitions):
            return self._definitions[id]
        return self.definition(id)

    def operand_type(self, instruction: Instruction, position: i64) -> Type:
        """The type of the value in word `position`."""
        id: i64 = instruction.word(position)
        if id < len(self._definitions):
            return self._definitions[id].type
        return self.definition(id).type

    def integer(self, id: int) -> int | None:
        """The value of an integer constant, negative if its type is signed; None for a specialization constant."""
        constant = self.definition(id)
        if constant.type.form != forms.INT or constant.opcode not in (op.Constant, op.ConstantNull):
            return None
        return integer_literal(constant, 3, constant.type)

    def watched_users(self, definition: Instruction) -> list[Instruction]:
        """The instructions in functions that use a global variable or an OpSampledImage, once for each operand."""
        return self._watched_users.get(definition.id, _NO_USERS)

    def record_use(self, definition: Instruction, user: Instruction) -> None:
        users = self._watched_users.get(definition.id)
        if users is None:
            users = self._watched_users[definition.id] = []
        if not definition.function and (not users or users[-1].function != user.function):
            self.functions[user.function].variables.append(definition)
        users.append(user)

    def entries_reaching(self, instruction: Instruction) -> list[EntryPoint]:
        return [self.entry_points[index] for index in self.functions[instruction.function].entries]

    def opcode_name(self, instruction: Instruction) -> str:
        """ "OpLoad", or for an extended instruction its own name, such as "FMix"."""
        spec = self.spec(instruction)
        return f"opcode {instruction.opcode}" if spec is None else spec.name

    def spec(self, instruction: Instruction) -> Spec | None:
        if instruction.opcode in (op.ExtInst, op.ExtInstWithForwardRefsKHR):
            extended = self.extended_sets.get(instruction.word(3))
            spec = None if extended is None else extended.instruction(instruction.word(4))
            if spec is not None:
                return spec
        return self.grammar.core.instruction(instruction.opcode)


def integer_literal(instruction: Instruction, position: int, type: Type) -> int:
    """The literal of integer `type` that starts at word `position`. Bits past the 64th are ignored."""
    width = min(type.width, 64)
    value = instruction.word(position)
    if width > 32:
        value |= instruction.word(position + 1) << 32
    if width != 32:
        value &= (1 << width) - 1
    return value - (1 << width) if type.signed and width and value >> width - 1 else value


NO_BLOCK: Final = Block(MISSING)
NO_FUNCTION: Final = Function(MISSING, 0)
_NO_USERS: Final[list[Instruction]] = []

"""The order of a module's sections, and where an instruction may stand in a function (specification 2.4)."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from shadewright.grammar import op
from shadewright.grammar.enums import Capability
from shadewright.grammar.extended import Debug
from shadewright.grammar.load import BUILT_IN
from shadewright.spirv import opcodes
from shadewright.spirv.instruction import MISSING, Instruction
from shadewright.spirv.module import Module
from shadewright.validate.context import Context

_SECTIONS: Final[list[tuple[str, list[int]]]] = [
    ("capabilities", [op.Capability, op.ConditionalCapabilityINTEL]),
    ("extensions", [op.Extension, op.ConditionalExtensionINTEL]),
    ("instruction set imports", [op.ExtInstImport]),
    ("the memory model", [op.MemoryModel]),
    ("the sampler addressing mode", [op.SamplerImageAddressingModeNV]),
    ("entry points", [op.EntryPoint, op.ConditionalEntryPointINTEL]),
    ("execution modes", [op.ExecutionMode, op.ExecutionModeId]),
    ("sources and strings", [op.String, op.SourceExtension, op.Source, op.SourceContinued]),
    ("names", [op.Name, op.MemberName]),
    ("processing notes", [op.ModuleProcessed]),
    ("decorations", [op.AliasDomainDeclINTEL, op.AliasScopeDeclINTEL, op.AliasScopeListDeclINTEL]),
    ("types, constants and global variables", [
        op.TypeForwardPointer, op.TypeStructContinuedINTEL, op.GraphConstantARM, op.AsmTargetINTEL, op.AsmINTEL,
    ]),
    ("functions", []),
    ("graphs", [op.GraphEntryPointARM, op.GraphARM, op.GraphInputARM, op.GraphSetOutputARM, op.GraphEndARM]),
]  # fmt: skip
_NAMES: Final = 8
_DECORATIONS: Final = 10
_GLOBALS: Final = 11
_FUNCTIONS: Final = 12
_GRAPHS: Final = 13
# Not sections: what stands in a block and needs no further thought, and what may also stand among the globals.
_CODE: Final = 14
_ANYWHERE: Final = 15

_STRUCTURAL: Final = [
    op.Function,
    op.FunctionParameter,
    op.FunctionEnd,
    op.Label,
    op.Phi,
    op.SelectionMerge,
    op.LoopMerge,
]
_ALSO_GLOBAL: Final = [
    op.Variable, op.UntypedVariableKHR, op.Undef, op.PoisonKHR, op.Line, op.NoLine, op.ExtInst,
    op.ExtInstWithForwardRefsKHR, op.ConditionalCopyObjectINTEL, op.ConstantPipeStorage,
]  # fmt: skip
_LOCAL_DEBUG: Final = (Debug.Scope, Debug.NoScope, Debug.Declare, Debug.Value)
_LOCAL_SHADER_DEBUG: Final = (Debug.Line, Debug.NoLine, Debug.FunctionDefinition)

# What may come next in a block.
_ANY_CODE: Final = 0
_PHIS: Final = 1
_VARIABLES: Final = 2


_GROUPS: Final[list[tuple[int, list[int]]]] = [
    (_GLOBALS, opcodes.members(opcodes.TYPE | opcodes.CONSTANT)),
    (_DECORATIONS, opcodes.members(opcodes.ANNOTATION)),
    *[(index, section[1]) for index, section in enumerate(_SECTIONS)],
    (_FUNCTIONS, _STRUCTURAL),
    (_ANYWHERE, _ALSO_GLOBAL),
]
_SECTION_OF: Final = opcodes.table({opcode: index for index, members in _GROUPS for opcode in members}, _CODE)


def check_sections(context: Context) -> None:
    _Order(context).check()
    module = context.module
    if module.memory_model is MISSING and not any(each.opcode == op.MemoryModel for each in module.instructions):
        context.error(MISSING, "module-layout", "the module has no OpMemoryModel")
    if context.has(Capability.BindlessTextureNV):
        if not any(each.opcode == op.SamplerImageAddressingModeNV for each in module.instructions):
            context.error(MISSING, "module-layout", "BindlessTextureNV needs an OpSamplerImageAddressingModeNV")


@final
class _Order:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.section: i64 = 0
        self.next_in_block: i64 = _ANY_CODE

    def check(self) -> None:
        for instruction in self.context.module.instructions:
            # An opcode from `--grammar` may belong anywhere.
            if instruction.opcode < len(_SECTION_OF):
                section = _SECTION_OF[instruction.opcode]
                if instruction.block and section == _CODE:
                    self.next_in_block = _ANY_CODE
                elif instruction.function:
                    self._in_function(instruction, section)
                elif section != self.section or section < _NAMES:
                    self._outside_functions(instruction, section)

    def _misplaced(self, instruction: Instruction, problem: str) -> None:
        self.context.error(instruction, "module-layout", f"{self.context.opcode(instruction)} {problem}")

    def _outside_functions(self, instruction: Instruction, section: i64) -> None:
        opcode = instruction.opcode
        if section == _ANYWHERE:
            section = self._global_section(instruction)
        if self.section == _GRAPHS and (opcode == op.CompositeExtract or opcodes.is_a(opcode, opcodes.EXTENDED)):
            return
        if section in (_CODE, _FUNCTIONS) and not (section == self.section and _SECTION_OF[opcode] == _ANYWHERE):
            if BUILT_IN.core.instruction(opcode) is not None:
                self._misplaced(instruction, "must be inside a function")
        elif section < self.section:
            self._misplaced(instruction, f"is out of order: {_SECTIONS[section][0]} come before {self._current()}")
        elif section == self.section and opcode in (op.MemoryModel, op.SamplerImageAddressingModeNV):
            self._misplaced(instruction, "may appear only once")
        elif opcode == op.SourceContinued and not self._follows_source(instruction):
            self._misplaced(instruction, "must follow OpSource or another OpSourceContinued")
        else:
            self.section = section

    def _follows_source(self, instruction: Instruction) -> bool:
        previous = self.context.module.instructions[instruction.index - 1] if instruction.index else MISSING
        return previous.opcode in (op.Source, op.SourceContinued)

    def _current(self) -> str:
        return _SECTIONS[self.section][0]

    def _global_section(self, instruction: Instruction) -> int:
        """For an instruction that may be global or local, and stands outside any function."""
        module, between_functions = self.context.module, max(self.section, _GLOBALS)
        if instruction.opcode in (op.Line, op.NoLine):
            return min(between_functions, _FUNCTIONS)
        if not opcodes.is_a(instruction.opcode, opcodes.EXTENDED):
            return _GLOBALS
        if _is_debug(module, instruction):
            return _CODE if _is_local_debug(module, instruction) else _GLOBALS
        return between_functions if instruction.word(3) in module.non_semantic_sets or instruction.broken else _CODE

    def _in_function(self, instruction: Instruction, section: i64) -> None:
        opcode = instruction.opcode
        if opcode in (op.Line, op.NoLine):
            return
        if opcode == op.Function:
            if self.section == _GRAPHS:
                self._misplaced(instruction, "is out of order: functions come before graphs")
            self.section = _FUNCTIONS
        elif section not in (_CODE, _FUNCTIONS, _ANYWHERE):
            self._misplaced(instruction, f"cannot be inside a function; it belongs among the {_SECTIONS[section][0]}")
        elif opcode == op.FunctionParameter:
            function = self.context.module.functions[instruction.function]
            if function.end_block > function.first_block:
                if instruction.index > self.context.module.blocks[function.first_block].label.index:
                    self._misplaced(instruction, "must come before the function's first block")
        elif opcode == op.Label:
            is_first = instruction.block == self.context.module.functions[instruction.function].first_block
            self.next_in_block = _VARIABLES if is_first else _PHIS
        elif opcodes.is_a(opcode, opcodes.EXTENDED) and _is_debug(self.context.module, instruction):
            self._debug_in_function(instruction)
        elif instruction.block:
            self._in_block(instruction)
        elif opcode != op.FunctionEnd:
            self._misplaced(instruction, "is not in a block: an OpLabel must come first")

    def _debug_in_function(self, instruction: Instruction) -> None:
        module = self.context.module
        if not _is_local_debug(module, instruction):
            self._misplaced(instruction, "cannot be inside a function; it belongs after the types and constants")
        elif instruction.word(3) in module.non_semantic_sets:
            self.next_in_block = _ANY_CODE

    def _in_block(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if opcode == op.Phi:
            if self.next_in_block != _PHIS:
                self._misplaced(instruction, "must be at the start of a block other than the function's first")
        elif opcodes.is_a(opcode, opcodes.VARIABLE):
            if self.next_in_block != _VARIABLES:
                self._misplaced(instruction, "must be at the start of the function's first block")
        else:
            self.next_in_block = _ANY_CODE
            if opcode in (op.SelectionMerge, op.LoopMerge):
                self._check_merge_position(instruction)

    def _check_merge_position(self, merge: Instruction) -> None:
        block = self.context.module.blocks[merge.block]
        other = op.Branch if merge.opcode == op.LoopMerge else op.Switch
        if block.merge is not merge or block.terminator.opcode not in (op.BranchConditional, other):
            name = self.context.module.grammar.opcode_name(other)
            self._misplaced(merge, f"must come just before an OpBranchConditional or {name}")


def _is_debug(module: Module, instruction: Instruction) -> bool:
    return instruction.word(3) in module.debug_sets


def _is_local_debug(module: Module, instruction: Instruction) -> bool:
    number = instruction.word(4)
    return number in _LOCAL_DEBUG or (number in _LOCAL_SHADER_DEBUG and instruction.word(3) in module.non_semantic_sets)

"""Reads bytes into the flat view. It never raises: what it cannot decode goes into `Module.faults`."""

from __future__ import annotations

from typing import Final, final

from librt.strings import read_i32_le
from mypy_extensions import i64

from shadewright.base.diagnostics import Diagnostic
from shadewright.base.target import spirv_version_name
from shadewright.grammar import op, specs
from shadewright.grammar.load import BUILT_IN
from shadewright.grammar.specs import Grammar, Spec
from shadewright.spirv import opcodes
from shadewright.spirv.declarations import Declarations
from shadewright.spirv.header import header_fault, little_endian
from shadewright.spirv.instruction import MISSING, NO_TYPE, Instruction, word_at
from shadewright.spirv.module import HEADER_WORDS, Block, Function, Module
from shadewright.spirv.operands import Walker, id_positions, unknown

MAX_FAULTS: Final = 100
_WORD: Final = 0xFFFFFFFF


def read_module(data: bytes, grammar: Grammar = BUILT_IN) -> Module:
    fault = header_fault(data)
    if fault is not None:
        module = Module(data, grammar, 0)
        module.faults.append(fault)
        return module
    words = little_endian(data)
    module = Module(words, grammar, min(word_at(words, 3), len(words) // 4))
    module.big_endian = words is not data
    module.version, module.generator = word_at(words, 1), word_at(words, 2)
    module.bound, module.schema = word_at(words, 3), word_at(words, 4)
    if module.version > grammar.version and module.version & 0xFF0000FF == 0:
        module.faults.append(unknown(f"SPIR-V {spirv_version_name(module.version)}", MISSING, 0))
    _Reader(module).read()
    if len(data) % 4 and module.complete:
        message = f"the file's size, {len(data)} bytes, is not a whole number of words"
        module.faults.append(Diagnostic("truncated", message, help="write and copy SPIR-V as binary, not as text"))
    return module


def with_preamble(module: Module, data: bytes) -> Module:
    """`data` is the module's own, after capabilities and extensions that it lacked. Only those are read."""
    if module.faults:
        return read_module(data, module.grammar)
    body, uses, added = module.instructions, module.gated_uses, (len(data) - len(module.data)) // 4
    module.data, module.instructions, module.gated_uses = data, [], {}
    _Reader(module).read_until(HEADER_WORDS + added)
    count = len(module.instructions)
    for instruction in body:
        instruction.data = data
        instruction.start += added
        instruction.index += count
    for type in module.declared_types:
        if type.announced >= 0:
            type.announced += count
    module.instructions += body
    module.gated_uses.update(uses)
    module.unread += added
    return module


@final
class _Reader:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.walker = Walker(module, None)
        self.declarations = Declarations(module)
        self.bound: i64 = module.bound
        self.function: i64 = 0
        self.block: i64 = 0

    def read(self) -> None:
        module, total = self.module, len(self.module.data) // 4
        module.unread = self.read_until(total)
        self.declarations.link()
        module.complete = module.unread == total and not self.declarations.refused

    def read_until(self, total: i64) -> int:
        """Gives the word at which it stopped."""
        module = self.module
        data, instructions, core = module.data, module.instructions, module.grammar.core
        start: i64 = HEADER_WORDS
        while start < total and not self.declarations.refused:
            first = i64(read_i32_le(data, start * 4))
            size, opcode = first >> 16 & 0xFFFF, first & 0xFFFF
            if size == 0 or start + size > total:
                self._stop(opcode, size, total - start)
                break
            instruction = Instruction(data, start, size, opcode, len(instructions), NO_TYPE)
            instruction.function = self.function
            instruction.block = self.block
            instructions.append(instruction)
            spec = core.instruction(opcode)
            if spec is None:
                self._fault(instruction, unknown(f"opcode {opcode}", instruction, 0))
            else:
                self._decode(module, data, instruction, spec, size)
            start += size
        return start

    def _stop(self, opcode: int, size: int, left: int) -> None:
        index = len(self.module.instructions)
        if size:
            name = self.module.grammar.opcode_name(opcode)
            message = f"the file ends inside {name}, which has {left} of its {size} words"
            fault = Diagnostic("truncated", message, instruction=index, help="the file was cut short; build it again")
        else:
            message = "an instruction has a word count of 0, so nothing after it can be read"
            fault = Diagnostic("malformed-instruction", message, instruction=index)
        self.module.faults.append(fault)

    def _fault(self, instruction: Instruction, fault: Diagnostic) -> None:
        instruction.broken = True
        if len(self.module.faults) < MAX_FAULTS:
            self.module.faults.append(fault)

    def _decode(self, module: Module, data: bytes, instruction: Instruction, spec: Spec, size: i64) -> None:
        """It runs for every instruction, so it reads words in place instead of through calls."""
        offset, block = instruction.start * 4, self.block
        distant: i64 = 0
        if spec.has_type and size > 1:
            type = module.type(i64(read_i32_le(data, offset + 4)) & _WORD)
            instruction.type = type
            if type.declaration.broken or not type.declaration.id:
                distant = 1 << 1
        if spec.gated:
            module.note_gated_use(spec, instruction)
        plain, id_mask = spec.plain_operands + 1, spec.plain_id_mask
        if size == plain and spec.rest_is_optional:
            pass
        elif spec.rest_is_ids and plain < size <= specs.MASKED_WORDS:
            id_mask |= (1 << size) - (1 << plain)
        else:
            walker = self.walker
            walker.walk(instruction, spec)
            id_mask = walker.id_mask
            if walker.fault is not None:
                self._fault(instruction, walker.fault)
        instruction.id_mask = id_mask
        if size > specs.MASKED_WORDS:
            self._note_long_uses(instruction)
            distant, id_mask = -1, 0
        position = spec.result_word + 1
        id_mask >>= position
        while id_mask:
            if id_mask & 1:
                used = module.definition(i64(read_i32_le(data, offset + position * 4)) & _WORD)
                if not used.type.id or used.broken or (used.function and (used.block != block or not block)):
                    distant |= 1 << position
                if used.watched and self.function:
                    module.record_use(used, instruction)
            id_mask >>= 1
            position += 1
        instruction.distant_ids = distant
        if 0 < spec.result_word < size:
            id = i64(read_i32_le(data, offset + spec.result_word * 4)) & _WORD
            if not (id and module.define(instruction, id) and id < self.bound):
                self._refuse_result(instruction, spec.result_word, id)
        if not block or not spec.has_type or instruction.opcode in (op.FunctionCall, op.Function):
            self._place(instruction)
        elif instruction.opcode == op.SampledImage:
            instruction.watched = True
        elif instruction.opcode in (op.Variable, op.UntypedVariableKHR):
            module.locals.append(instruction)

    def _note_long_uses(self, instruction: Instruction) -> None:
        for position in id_positions(self.module, instruction) if self.function else []:
            used = self.module.operand(instruction, position)
            if used.watched:
                self.module.record_use(used, instruction)

    def _refuse_result(self, instruction: Instruction, position: int, id: int) -> None:
        module, earlier = self.module, self.module.definition(id)
        if instruction.broken:
            return
        if not id:
            fault = Diagnostic("id-zero", f"{module.opcode_name(instruction)} has the result id 0, which is not an id")
        elif earlier is not instruction:
            fault = Diagnostic("duplicate-id", f"id {id} is defined twice")
            fault.note("it is first defined here", instruction=earlier.index)
        else:
            fault = Diagnostic("id-bound", f"id {id} is not below the header's bound, {module.bound}")
        fault.instruction, fault.word = instruction.index, position
        self._fault(instruction, fault)

    def _place(self, instruction: Instruction) -> None:
        """Tracks functions and blocks, and hands the rest to the declarations."""
        module, opcode = self.module, instruction.opcode
        if opcode == op.Function:
            self.function = instruction.function = len(module.functions)
            self.block = instruction.block = 0
            module.functions.append(Function(instruction, len(module.blocks)))
        elif not self.function or opcodes.is_a(opcode, opcodes.TYPE):
            self.declarations.add(instruction)
        elif opcode == op.Label:
            self.block = instruction.block = len(module.blocks)
            module.blocks.append(Block(instruction))
            module.functions[self.function].end_block = self.block + 1
        elif opcode == op.FunctionCall:
            module.functions[self.function].calls.append(instruction)
        elif opcode == op.FunctionParameter:
            module.functions[self.function].parameters.append(instruction)
        elif opcode == op.FunctionEnd:
            module.functions[self.function].end = instruction
            self.function = self.block = 0
        elif self.block and opcodes.is_a(opcode, opcodes.TERMINATOR):
            block, before = module.blocks[self.block], module.instructions[instruction.index - 1]
            block.terminator = instruction
            if before.opcode in (op.SelectionMerge, op.LoopMerge):
                block.merge = before
            self.block = 0

"""Gives diagnostics about instructions a place that a person can read, and says which tool is at fault."""

from __future__ import annotations

from typing import Final, final

from shadewright.base.diagnostics import ERROR, Diagnostic, Location
from shadewright.spirv.assembly import Assembly
from shadewright.spirv.debug import NOT_DEBUG, DebugIndex
from shadewright.spirv.disassembler import excerpt, generator_name
from shadewright.spirv.instruction import Instruction
from shadewright.spirv.lines import has_debug_information
from shadewright.spirv.module import Module
from shadewright.spirv.names import Names
from shadewright.spirv.operands import operands_of

# Errors of these kinds are about how the module is used, and it may well be valid.
_USAGE_CODES: Final = ("device-", "pipeline-")
# Errors that come from the file's handling, the chosen target or the shader's size, not from a faulty tool.
_BLAMELESS: Final = ("not-spirv", "truncated", "limit", "spirv-version", "capability-not-in-target")
_ASSEMBLER: Final = 7


@final
class Locator:
    def __init__(self, module: Module, file: str | None = None, assembly: Assembly | None = None) -> None:
        self._module = module
        self._file = file
        self._assembly = assembly
        self._debug = DebugIndex(module) if has_debug_information(module) else None
        self._names: Names | None = None

    def location(self, instruction_index: int, word: int = 0, disassembles: bool = True) -> Location:
        """The assembly text if there is one, else the source, else the disassembly; `word` picks an operand.

        Disassembly has no line, so a caller that shows no excerpt can do without it.
        """
        module, assembly = self._module, self._assembly
        if not 0 <= instruction_index < len(module.instructions):
            return Location(self._file) if assembly is None else assembly.location(module.unread)
        instruction = module.instructions[instruction_index]
        if assembly is not None:
            if 0 < word < instruction.size:
                return assembly.location(instruction.start + word)
            return assembly.location(instruction.start, instruction.size)
        # A fault in debug information is not a fault in the source that it describes.
        debug = self._debug
        source = debug.location(instruction) if debug is not None and debug.kind(instruction) == NOT_DEBUG else None
        if source is None:
            return self._disassembled(instruction, word) if disassembles else Location(self._file)
        source.file = source.file or self._file
        return source

    def place(self, diagnostics: list[Diagnostic]) -> None:
        """Fills in the locations that are missing, of notes too."""
        for diagnostic in diagnostics:
            for note in diagnostic.remarks:
                if note.location is None and note.instruction is not None:
                    note.location = self.location(note.instruction)
            if diagnostic.location.line is not None or diagnostic.location.excerpt:
                continue
            index = diagnostic.instruction
            if index is None:
                diagnostic.location = Location(diagnostic.location.file or self._file)
                continue
            diagnostic.location = self.location(index, diagnostic.word)
            if 0 <= index < len(self._module.instructions) and not diagnostic.code.startswith(_USAGE_CODES):
                self._explain(diagnostic, self._module.instructions[index])

    def blame(self, diagnostics: list[Diagnostic]) -> None:
        """Tells the first validity error of a binary module which tool wrote it."""
        for diagnostic in diagnostics if self._assembly is None else []:
            if _is_validity_error(diagnostic) and diagnostic.code not in _BLAMELESS:
                diagnostic.note(_accusation(self._module.generator))
                return

    def _explain(self, diagnostic: Diagnostic, instruction: Instruction) -> None:
        if self._debug is not None and self._debug.kind(instruction) != NOT_DEBUG:
            construct, place = self._debug.construct(instruction)
            if construct:
                line = "" if place is None else f", on line {place.line}"
                diagnostic.note(f"this {self._module.opcode_name(instruction)} describes {construct}{line}", place)
            diagnostic.label = diagnostic.label or self._operand_name(instruction, diagnostic.word)
        elif self._assembly is None and diagnostic.line is not None and _is_validity_error(diagnostic):
            diagnostic.note("it was compiled to", self._disassembled(instruction, diagnostic.word), instruction.index)

    def _operand_name(self, instruction: Instruction, word: int) -> str:
        names = [each.name for each in operands_of(self._module, instruction) if each.position == word and each.name]
        return f"the {names[0]} operand" if names else ""

    def _disassembled(self, instruction: Instruction, word: int) -> Location:
        if self._names is None:
            self._names = Names(self._module, lazily=True)
        location = excerpt(self._module, self._names, instruction, word)
        location.file = self._file
        return location


def _is_validity_error(diagnostic: Diagnostic) -> bool:
    return diagnostic.severity == ERROR and not diagnostic.code.startswith(_USAGE_CODES)


def _accusation(generator: int) -> str:
    if not generator >> 16:
        return "the tool that wrote this module is at fault, not the source; the header does not name it"
    tool = f"{generator_name(generator)} (generator version {generator & 0xFFFF})"
    if generator >> 16 == _ASSEMBLER:
        return f"this module was assembled by {tool}, so the fault is in its assembly text"
    return f"this module was written by {tool}; that tool, or one that ran after it, is at fault, not the source"

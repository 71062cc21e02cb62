"""A shader as SPIR-V, with the way from its instructions back to what its author wrote."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from shadewright.api.lowering import Lowered, Settings, lower
from shadewright.api.options import ConstantValues
from shadewright.api.shader import ASSEMBLY, SPIRV, WGSL, Shader
from shadewright.base.diagnostics import WARNING, Diagnostic, Location, Report, ShaderError
from shadewright.grammar.specs import Grammar
from shadewright.spirv.module import Module
from shadewright.spirv.reader import read_module

if TYPE_CHECKING:
    from shadewright.back.spirv.writer import Written
    from shadewright.ir.program import Program
    from shadewright.spirv.assembly import Assembly
    from shadewright.spirv.locate import Locator

_NO_DIAGNOSTICS: Final[list[Diagnostic]] = []
DEFAULT_SETTINGS: Final = Settings()


@final
class Binary:
    """`diagnostics` are those of making it from text; if one is an error, `module` is not the whole shader.

    One that was written from the IR has its `program`, and its `parent` if that was lifted from another module.
    """

    def __init__(self, name: str | None, module: Module) -> None:
        self.name = name
        self.module = module
        self.diagnostics = _NO_DIAGNOSTICS
        self.assembly: Assembly | None = None
        self.program: Program | None = None
        # False once `module` has changed in ways that `program` has not.
        self.reuses_program = True
        self.parent: Binary | None = None
        # Whether its constants already have their final values.
        self.is_specialized = False
        self._written: Written | None = None
        self._locator: Locator | None = None

    def rewritten(self, program: Program, written: Written) -> Binary:
        """`program` is its own, or was lifted from it."""
        binary = _from_program(self.name, program, written, self.module.grammar)
        binary.parent = self.parent if program is self.program else self
        binary.is_specialized = self.is_specialized
        return binary

    def pending(self, constants: ConstantValues) -> ConstantValues:
        """The constants that are still to be applied to the module."""
        return None if self.is_specialized else constants

    def reread(self) -> Module:
        """A copy without the marks that validation leaves."""
        module = read_module(self.module.data, self.module.grammar)
        module.text_names = self.module.text_names
        return module

    def locator(self) -> Locator:
        if self._locator is None:
            from shadewright.spirv.locate import Locator

            self._locator = Locator(self.module, self.name, self.assembly)
        return self._locator

    def location(self, instruction: int, disassembles: bool = True) -> Location:
        program, written = self.program, self._written
        if program is None or written is None:
            return self.locator().location(instruction, 0, disassembles)
        span = written.span(instruction) or self._span_of_user(written, instruction)
        if not span:
            from shadewright.device.declarations import causes_of

            spans = [written.span(at) or self._span_of_user(written, at) for at in causes_of(self.module, instruction)]
            span = next((each for each in spans if each), 0)
        if span < 0 and self.parent is not None:
            return self.parent.location(~span, disassembles)
        location = program.sources.location(span)
        location.file = location.file or self.name
        return location

    def _span_of_user(self, written: Written, instruction: int) -> int:
        """Types have no place in the source, so one is shown at the first thing that is made of it."""
        from shadewright.spirv.operands import id_positions

        instructions = written.module.instructions
        if not 0 <= instruction < len(instructions) or not instructions[instruction].id:
            return 0
        holders = {instructions[instruction].id}
        for each in instructions[instruction + 1 :]:
            used = [each.word(position) for position in id_positions(written.module, each)]
            if each.id and (each.type.id in holders or not holders.isdisjoint(used)):
                if written.span(each.index):
                    return written.span(each.index)
                holders.add(each.id)
        return 0

    def placed(self, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
        """Gives a location to those that have only an instruction."""
        if self._written is None:
            if diagnostics:
                self.locator().place(diagnostics)
            return diagnostics
        # The user has never seen these instructions, so their numbers would mean nothing.
        for diagnostic in diagnostics:
            if diagnostic.line is None and not diagnostic.location.excerpt:
                diagnostic.location = self.location(-1 if diagnostic.instruction is None else diagnostic.instruction)
            diagnostic.instruction = None
            for note in diagnostic.remarks:
                if note.instruction is not None and note.location is None:
                    place, own = self.location(note.instruction), diagnostic.location
                    if (place.file, place.line, place.column) != (own.file, own.line, own.column):
                        note.location = place
                note.instruction = None
        return diagnostics

    def blame(self, diagnostics: list[Diagnostic]) -> None:
        if self._written is None:
            self.locator().blame(diagnostics)


def binary_of(shader: Shader, grammar: Grammar, settings: Settings = DEFAULT_SETTINGS) -> Binary:
    if shader.language == SPIRV:
        return Binary(shader.name, read_module(shader.data, grammar))
    if shader.language != ASSEMBLY:
        return compiled(shader, lower(shader, settings), grammar, settings)
    from shadewright.spirv.assembler import assemble

    assembly = assemble(shader.text, None if settings.target is None else settings.target.spirv, grammar, shader.name)
    binary = Binary(shader.name, assembly.module(grammar))
    binary.assembly, binary.diagnostics = assembly, assembly.diagnostics
    return binary


def compiled(shader: Shader, lowered: Lowered, grammar: Grammar, settings: Settings) -> Binary:
    from shadewright.back.spirv.driver import to_spirv

    binary, diagnostics = Binary(shader.name, Module(b"", grammar, 0)), lowered.diagnostics
    if lowered.program is not None:
        try:
            binary = _from_program(shader.name, lowered.program, to_spirv(lowered.program, settings.target), grammar)
        except ShaderError as error:
            diagnostics = diagnostics + error.report.diagnostics
    binary.diagnostics, binary.is_specialized = diagnostics, shader.language == WGSL
    return binary


def _from_program(name: str | None, program: Program, written: Written, grammar: Grammar) -> Binary:
    binary = Binary(name, written.module_in(grammar))
    binary.program, binary._written = program, written
    return binary


def has_failed(diagnostics: list[Diagnostic]) -> bool:
    return any(diagnostic.severity != WARNING for diagnostic in diagnostics)


def raise_if_failed(diagnostics: list[Diagnostic]) -> None:
    if has_failed(diagnostics):
        raise ShaderError(Report(diagnostics))

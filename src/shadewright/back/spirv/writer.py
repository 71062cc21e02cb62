"""Puts a module together, declaring the capabilities and extensions that its instructions turn out to need."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.spirv.declarations import Declarations
from shadewright.back.spirv.functions import FunctionWriter
from shadewright.back.spirv.section import Section, span_at
from shadewright.base.target import SPIRV_1_3, SPIRV_1_4
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, StorageClass
from shadewright.grammar.specs import Grammar
from shadewright.ir import ops
from shadewright.ir.nodes import EntryPoint, Function, Value
from shadewright.ir.program import Program
from shadewright.spirv.capabilities import Declared
from shadewright.spirv.module import MAGIC, Module
from shadewright.spirv.reader import read_module, with_preamble

_UNLISTED: Final = 1
# These work only on the StorageBuffer class, not on its older form.
_NEED_STORAGE_CLASS: Final = {
    Capability.VariablePointers, Capability.VariablePointersStorageBuffer, Capability.StorageBuffer8BitAccess,
    Capability.UniformAndStorageBuffer8BitAccess, Capability.CooperativeMatrixKHR, Capability.CooperativeMatrixNV,
    Capability.CooperativeVectorNV, Capability.UntypedPointersKHR, Capability.VulkanMemoryModel,
}  # fmt: skip


@final
class Written:
    """`too_new` is what the version lacks, with the version that has it and a span; any makes `data` invalid."""

    def __init__(self, module: Module, spans: bytes, too_new: list[tuple[str, int, int]]) -> None:
        self.module = module
        self.data = module.data
        self.too_new = too_new
        self._spans = spans

    def module_in(self, grammar: Grammar) -> Module:
        return self.module if grammar is self.module.grammar else read_module(self.data, grammar)

    def span(self, instruction: int) -> int:
        return span_at(self._spans, instruction)


def write_module(program: Program, version: int, names: bool = True) -> Written:
    """Leaves the program as it was."""
    buffer_blocks = version < SPIRV_1_3 and "SPV_KHR_storage_buffer_storage_class" not in program.extensions
    body, spans, bound, declared = _write(program, version, names, buffer_blocks)
    if buffer_blocks and not _NEED_STORAGE_CLASS.isdisjoint(declared.capabilities):
        body, spans, bound, declared = _write(program, version, names, False)
    head = _header(program, version, bound)
    for capability in declared.capabilities:
        head.put(op.Capability, program.capability_spans.get(capability, 0), capability)
    for extension in declared.extensions:
        head.put_text(op.Extension, 0, -1, -1, extension)
    too_new = [(name, needed, span_at(spans, at.index)) for name, needed, at in declared.too_new]
    module = with_preamble(declared.module, b"".join([head.data.getvalue(), *body]))
    return Written(module, head.spans.getvalue() + spans, too_new)


def _header(program: Program, version: int, bound: int) -> Section:
    header = Section(program)
    for word in MAGIC, version, 0, bound, 0:
        header.word(word)
    return header


def _write(
    program: Program, version: int, names: bool, buffer_blocks: bool
) -> tuple[list[bytes], bytes, int, Declared]:
    """The sections that follow the capabilities and extensions, their spans, the id bound, and what they need."""
    declarations = Declarations(program, names, buffer_blocks)
    try:
        sections = [section for section in _sections(declarations, version) if section.size()]
    finally:
        for value in declarations.numbered:
            value.id = 0
    body, spans = [each.data.getvalue() for each in sections], b"".join([each.spans.getvalue() for each in sections])
    module = read_module(b"".join([_header(program, version, declarations.bound).data.getvalue(), *body]))
    return body, spans, declarations.bound, Declared(module, program.capabilities, program.extensions)


def _sections(declarations: Declarations, version: int) -> list[Section]:
    program, functions = declarations.program, FunctionWriter(declarations)
    late = _after_functions(program)
    for value in program.constants + program.variables + program.annotations:
        if not late or value not in late:
            declarations.value_id(value)
        else:
            declarations.words_of([each for each in value.operands if each not in late])
    for function in program.functions:
        if not function.body.code:
            functions.write(function)
    for function in program.functions:
        if function.body.code:
            functions.write(function)
    values, declarations.values = declarations.values, functions.code
    for value in late:
        declarations.value_id(value)
    declarations.values = values
    entries, origins = Section(program), Section(program)
    _write_entry_points(declarations, functions, entries, version)
    for origin in program.origins:
        section = declarations.names if origin.opcode == op.ModuleProcessed else origins
        section.add(origin.opcode, declarations.words_of(origin.operands))
    strings, names, annotations = declarations.strings, declarations.names, declarations.annotations
    return [declarations.imports, entries, strings, origins, names, annotations, values, functions.code]


def _write_entry_points(declarations: Declarations, functions: FunctionWriter, section: Section, version: int) -> None:
    program = declarations.program
    section.put(op.MemoryModel, 0, program.addressing, program.memory_model)
    # Modes belong to the function, which entry points can share.
    owners: dict[Function, EntryPoint] = {}
    for entry in program.entry_points:
        id, interface = declarations.function_id(entry.function), _interface(entry, functions, version)
        section.put_text(op.EntryPoint, entry.function.span, entry.model, id, entry.name, len(interface))
        for variable in interface:
            section.word(declarations.value_id(variable))
        owners.setdefault(entry.function, entry)
    for function, entry in owners.items():
        for mode in entry.modes:
            has_ids = any(operand.opcode != ops.LITERAL for operand in mode.operands)
            operands = declarations.words_of(mode.operands)
            section.begin(op.ExecutionModeId if has_ids else op.ExecutionMode, 3 + len(operands), function.span)
            section.word(declarations.function_id(function))
            section.word(mode.mode)
            section.words(operands)


def _after_functions(program: Program) -> dict[Value, None]:
    """The annotations that name a function, or such an annotation, as clspv's reflection does."""
    late: dict[Value, None] = {}
    for annotation in program.annotations:
        for operand in annotation.operands:
            if operand.callee is not None or operand in late:
                late[annotation] = None
    return late


def _interface(entry: EntryPoint, functions: FunctionWriter, version: int) -> list[Value]:
    named = entry.interface.copy()
    reached: list[Function] = [entry.function]
    seen = {entry.function}
    while reached:
        function = reached.pop()
        named += functions.variables[function]
        for callee in functions.callees[function]:
            if callee not in seen and callee in functions.variables:
                seen.add(callee)
                reached.append(callee)
    for variable in named:
        variable.mark = _UNLISTED
    listed: list[Value] = []
    for variable in named:
        if variable.mark == _UNLISTED:
            variable.mark = 0
            if version >= SPIRV_1_4 or variable.type.storage in (StorageClass.Input, StorageClass.Output):
                listed.append(variable)
    return listed

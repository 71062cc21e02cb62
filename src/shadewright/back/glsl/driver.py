"""The steps from the IR to GLSL, in order."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.glsl import images, survey
from shadewright.back.glsl.arithmetic import ARITHMETIC, EARLY_EXPANSIONS, WITHOUT_INTEGER_MIX, expand_arithmetic
from shadewright.back.glsl.buffers import is_local, lay_out_buffers
from shadewright.back.glsl.dialect import Dialect
from shadewright.back.glsl.handles import TEXTURES, combine_handles, pass_handles_by_pointer
from shadewright.back.glsl.layout import Packings
from shadewright.back.glsl.name_tables import STAGE_FEATURES
from shadewright.back.glsl.places import ACCESSES, Places
from shadewright.back.glsl.prologue import replace_demotion, store_initializers, widen_interlock
from shadewright.back.glsl.resources import Resources
from shadewright.back.glsl.spellings import SPELLINGS
from shadewright.back.glsl.syntax import Glsl
from shadewright.back.glsl.writer import Writer
from shadewright.back.text.images import COMPARING
from shadewright.back.text.options import TextOptions, Translation
from shadewright.back.text.prepare import prepare
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, ExecutionModel, MemoryModel
from shadewright.grammar.load import BUILT_IN
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Value
from shadewright.ir.opcode_maps import OpcodeSet, OpcodeTable
from shadewright.ir.program import Program
from shadewright.passes.expand import Rewriter, expand
from shadewright.passes.pointer_arguments import specialize_pointer_arguments
from shadewright.passes.read_only import allow_writes
from shadewright.spirv import forms

_SPELLINGS: Final = OpcodeTable(SPELLINGS)
_COMPARING: Final = OpcodeSet(COMPARING)
_EARLY: Final = OpcodeSet(EARLY_EXPANSIONS)
_FLOAT_ATOMICS: Final = OpcodeSet([op.AtomicFAddEXT, op.AtomicFMinEXT, op.AtomicFMaxEXT])


def translate(program: Program, options: TextOptions) -> Translation:
    glsl = _start(program, Dialect(options))
    dialect, entry, packings = glsl.dialect, glsl.entry, Packings(glsl.dialect)
    opcodes = prepare(program, options)
    # Where types depend on use, each function must know which variables its textures are.
    needs_roots = not dialect.vulkan or opcodes.overlaps(_COMPARING)
    if len(program.functions) > 1:
        pass_handles_by_pointer(glsl)
        specialize_pointer_arguments(program, is_local if needs_roots else _is_local_or_texture)
    allow_writes(program)
    if any(each.type.element.form & forms.ARRAY and each.decoration(Decoration.Binding) for each in program.variables):
        survey.find_divergent_arrays(glsl)
    if program.memory_model == MemoryModel.Vulkan:
        survey.qualify_shared_memory(glsl)
    samplers = combine_handles(glsl) if needs_roots else {}
    if not dialect.vulkan:
        _suit_opengl(glsl, opcodes)
    alignments = lay_out_buffers(glsl, packings)
    if opcodes.has(op.BeginInvocationInterlockEXT) or opcodes.has(op.EndInvocationInterlockEXT):
        widen_interlock(glsl)
    store_initializers(glsl)
    if entry.model == ExecutionModel.TessellationControl:
        survey.check_patch_barriers(glsl)
    if opcodes.overlaps(_EARLY):
        expand(program, EARLY_EXPANSIONS)
    _Legalizer(glsl).run(program)
    if not dialect.has("integer_mix"):
        expand(program, WITHOUT_INTEGER_MIX)
    by_number = opcodes.has(op.TraceNV) or opcodes.has(op.ExecuteCallableNV)
    payloads = survey.assign_locations(glsl, by_number)
    resources = Resources(glsl, packings, options.bindings, samplers)
    code = Writer(glsl, resources, entry.interface + (payloads if by_number else []), alignments).text()
    return Translation(code, {entry.name: "main"}, resources.bindings)


@final
class _Legalizer(Rewriter):
    def __init__(self, glsl: Glsl) -> None:
        self._dialect = glsl.dialect
        self._places = Places(glsl)

    def concerns(self, value: Value) -> bool:
        return ACCESSES.has(value.opcode) or ARITHMETIC.has(value.opcode)

    def rewrite(self, builder: Builder, value: Value) -> Value | None:
        if ACCESSES.has(value.opcode):
            return self._places.expand(builder, value)
        return expand_arithmetic(builder, value, self._dialect)


def _start(program: Program, dialect: Dialect) -> Glsl:
    entry = program.entry_points[0]
    glsl, span = Glsl(program, entry, dialect, _SPELLINGS), entry.function.span
    glsl.repeating = images.REPEATING
    if len(program.entry_points) > 1:
        names = ", ".join([each.name for each in program.entry_points])
        second = program.entry_points[1].function.span
        raise glsl.refusal(second, "room for a second entry point", f"choose one with `entry` (--entry): {names}")
    if entry.model not in STAGE_FEATURES:
        raise glsl.refusal(span, f"{BUILT_IN.name_of('ExecutionModel', entry.model)} stage")
    glsl.need(STAGE_FEATURES[entry.model], span)
    return glsl


def _is_local_or_texture(pointer: Value) -> bool:
    """Not a storage image, since a parameter would have to repeat its qualifiers."""
    content = pointer.type.element
    is_texture = content.form & TEXTURES != 0 and content.sampled != 2
    return is_local(pointer) or (is_texture and pointer.opcode in (op.Variable, ops.PARAMETER))


def _suit_opengl(glsl: Glsl, opcodes: OpcodeSet) -> None:
    if opcodes.overlaps(_FLOAT_ATOMICS):
        from shadewright.passes.float_atomics import replace_float_atomics

        replace_float_atomics(glsl.program)
    if opcodes.has(op.DemoteToHelperInvocation):
        replace_demotion(glsl)

"""The passes that turn any program into one that WGSL can say, in order."""

from __future__ import annotations

from typing import Final

from shadewright.back.text.options import TextOptions, Translation
from shadewright.back.text.prepare import drop_unreachable, prepare
from shadewright.back.wgsl.bindings import bind
from shadewright.back.wgsl.early_errors import defer_early_errors
from shadewright.back.wgsl.flow import carry_kills, complete_flow
from shadewright.back.wgsl.layouts import WgslLayout
from shadewright.back.wgsl.memories import BUFFERS, is_resource_array, pointed_into, word_memories
from shadewright.back.wgsl.operations import OPERATIONS, TIDY
from shadewright.back.wgsl.overrides import settle_overrides
from shadewright.back.wgsl.stages import DRAW_PARAMETERS, check_entry_points, flatten_stages
from shadewright.back.wgsl.support import Survey
from shadewright.back.wgsl.synchronization import adapt_synchronization
from shadewright.back.wgsl.textures import TEXTURES
from shadewright.back.wgsl.writer import Writer
from shadewright.base.diagnostics import UsageError
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.nodes import Value
from shadewright.ir.program import Program
from shadewright.passes.buffer_layouts import fit_layouts
from shadewright.passes.expand import Expander, Expansion
from shadewright.passes.layout_shapes import Shapes
from shadewright.passes.pointer_arguments import specialize_pointer_arguments
from shadewright.passes.polyfills import polyfills
from shadewright.passes.polyfills_shapes import SCALAR_FORMS, TO_STRUCT_FORMS, WITHOUT_PROJECTION, select_composites
from shadewright.passes.samplers import infer_handle_types, split_combined_samplers
from shadewright.passes.switch_jumps import merge_falling_cases, route_breaks
from shadewright.passes.transposes import ABSORB_TRANSPOSES
from shadewright.passes.unused_values import drop_unused_values
from shadewright.spirv import forms

# wgpu has subgroups, but refuses the directive that the standard asks for, and lacks `subgroupElect`.
WGPU: Final = "wgpu"
_POLYFILL_ROWS: Final[dict[int, Expansion]] = {
    **polyfills(op.OuterProduct, ops.GLSL + GLSL.MatrixInverse, op.FMod, op.SMod, op.IsNan, op.IsInf),
    **polyfills(op.IAddCarry, op.ISubBorrow, op.UMulExtended, op.SMulExtended, op.SDot, op.UDot, op.SUDot),
    **SCALAR_FORMS,
    **TO_STRUCT_FORMS,
    **WITHOUT_PROJECTION,
    **TIDY,
    op.Select: select_composites,
    ops.SWITCH: merge_falling_cases,
}
_POLYFILLS: Final = Expander(_POLYFILL_ROWS)
_TEXTURES: Final = Expander({**TEXTURES, **ABSORB_TRANSPOSES})
_OPERATIONS: Final = Expander({**OPERATIONS, ops.SWITCH: route_breaks})
_TIDY: Final = Expander(TIDY)


def translate(program: Program, options: TextOptions) -> Translation:
    if options.version not in (None, WGPU):
        raise UsageError(f"WGSL has no version {options.version!r}; leave it out for the standard, or give {WGPU!r}")
    drop_unreachable(program)
    drop_unused_values(program)
    check_entry_points(program)
    survey, shapes = Survey(program), Shapes(WgslLayout(program))
    warnings = settle_overrides(program, survey.has_overrides)
    specialize_pointer_arguments(program, _is_passable)
    _emulate_types(program, survey, shapes)
    has_barriers = adapt_synchronization(program)
    prepare(program, options)
    if any(each.built_in() in DRAW_PARAMETERS for each in program.variables):
        from shadewright.back.wgsl.draw_parameters import supply_draw_parameters

        warnings += supply_draw_parameters(program)
    if survey.uses_subgroups:
        from shadewright.back.wgsl.subgroups import adapt_subgroups

        adapt_subgroups(program, options.version == WGPU)
    split_combined_samplers(program)
    infer_handle_types(program)
    _POLYFILLS.run(program)
    elements: dict[Value, tuple[Value, int]] = {}
    if any(is_resource_array(each) for each in program.variables):
        from shadewright.back.wgsl.resource_arrays import split_resource_arrays

        elements = split_resource_arrays(program)
    fit_layouts(program, dict.fromkeys(BUFFERS, shapes))
    specialize_pointer_arguments(program, _is_passable)
    _TEXTURES.run(program)
    drop_unused_values(program)
    carry_kills(program)
    if has_barriers:
        from shadewright.back.wgsl.uniformity import prove_uniformity

        prove_uniformity(program)
    stages = flatten_stages(program)
    _OPERATIONS.run(program)
    _TIDY.run(program)
    complete_flow(program)
    defer_early_errors(program)
    writer = Writer(program, stages, bind(program, options, elements, warnings))
    writer.write()
    directives = _directives(writer, options.version == WGPU)
    header = [*directives, ""] if directives else []
    names = {stage.entry.name: writer.syntax.functions[stage.entry.function] for stage in stages}
    translation = Translation("\n".join([*header, *writer.printer.lines, ""]), names, writer.reported)
    translation.warnings = warnings
    translation.spans = {len(header) + index + 1: span for index, span in writer.spans.items()}
    translation.spans.update(enumerate(directives.values(), 1))
    return translation


def _emulate_types(program: Program, survey: Survey, shapes: Shapes) -> None:
    pointed = pointed_into(program)
    memories = word_memories(program, survey, shapes, pointed)
    if memories or survey.has_narrow_types:
        program.variables = [v for v in program.variables if v in survey.variables or v.type.storage not in BUFFERS]
    if memories:
        from shadewright.back.wgsl.words import lower_to_words

        lower_to_words(program, memories, pointed)
    if survey.has_narrow_types:
        from shadewright.back.wgsl.narrow import widen_narrow_types

        widen_narrow_types(program)


def _is_passable(pointer: Value) -> bool:
    """A handle, or a whole local variable: all that WGSL takes without a language feature, and that cannot alias."""
    if pointer.type.storage == StorageClass.UniformConstant:
        return not pointer.type.element.form & forms.ARRAY
    return pointer.type.storage == StorageClass.Function and pointer.opcode in (op.Variable, ops.PARAMETER)


def _directives(writer: Writer, for_wgpu: bool) -> dict[str, int]:
    """SPIR-V leaves it to the author that derivatives and subgroup operations are reached by enough invocations."""
    syntax = writer.syntax
    spans = {f"enable {each};": syntax.enables[each] for each in sorted(syntax.enables)}
    spans.update({f"diagnostic(off, {each});": 0 for each in sorted(syntax.filters)})
    return {line: span for line, span in spans.items() if not (for_wgpu and "subgroup" in line)}

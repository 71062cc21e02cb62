"""The passes that lead to HLSL, in order."""

from __future__ import annotations

from typing import Final

from shadewright.back.hlsl import legalize
from shadewright.back.hlsl.buffers import lower_buffers
from shadewright.back.hlsl.model import Model
from shadewright.back.hlsl.module import write_module
from shadewright.back.hlsl.packing import Packing
from shadewright.back.hlsl.resources import Resources
from shadewright.back.hlsl.spellings import REPEATING, SPELLINGS
from shadewright.back.hlsl.stages import BUILT_IN_TYPES, check_entry_points
from shadewright.back.hlsl.syntax import Hlsl
from shadewright.back.text.options import TextOptions, Translation
from shadewright.back.text.prepare import prepare
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, ExecutionModel
from shadewright.ir.opcode_maps import OpcodeTable
from shadewright.ir.program import Program
from shadewright.passes.bounded_loops import bound_loops
from shadewright.passes.float_atomics import MAYBE_FLOAT_ATOMICS, replace_float_atomics
from shadewright.passes.pointer_arguments import specialize_pointer_arguments
from shadewright.passes.polyfills_subgroups import derive_subgroup_masks, derive_subgroup_numbers
from shadewright.passes.samplers import infer_handle_types, split_combined_samplers
from shadewright.passes.stage_io import flatten_stage_io

_SPELLINGS: Final = OpcodeTable(SPELLINGS)
_DERIVED: Final = frozenset(
    [BuiltIn.SubgroupId, BuiltIn.NumSubgroups, *range(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask + 1)]
)


def _has_subgroup_inputs(program: Program) -> bool:
    return any(variable.built_in() in _DERIVED for variable in program.variables)


def translate(program: Program, options: TextOptions) -> Translation:
    model, packing = Model(program, options.version), Packing()
    check_entry_points(model)
    opcodes = prepare(program, options)
    legalize.mark_non_uniform(program)
    specialize_pointer_arguments(program, legalize.is_passable)
    if opcodes.overlaps(MAYBE_FLOAT_ATOMICS):
        replace_float_atomics(program)
    bound_loops(program)
    if _has_subgroup_inputs(program):
        derive_subgroup_masks(program)
        derive_subgroup_numbers(program)
    legalize.initialize_workgroup_memory(program)
    if opcodes.has(op.Kill) or opcodes.has(op.TerminateInvocation) or opcodes.has(op.Unreachable):
        legalize.end_with_returns(program)
    legalize.EARLY.run(program)
    split_combined_samplers(program)
    infer_handle_types(program)
    stages = flatten_stage_io(program, BUILT_IN_TYPES, True)
    written = lower_buffers(model, packing)
    if model.is_portable and all(entry.model != ExecutionModel.Fragment for entry in program.entry_points):
        legalize.LATE_FOR_GLSLANG.run(program)
    else:
        (legalize.LATE_FOR_FXC if model.suits_fxc() else legalize.LATE).run(program)
    syntax = Hlsl(model, _SPELLINGS, packing.paddings)
    syntax.repeating = REPEATING
    return write_module(syntax, Resources(syntax, written, options.bindings), stages)

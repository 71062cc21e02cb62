"""WGSL has no built-in values for what a draw was given, so they come from a uniform buffer that the host fills."""
# interpreted

from __future__ import annotations

from shadewright.back.wgsl.stages import DRAW_PARAMETERS
from shadewright.base.diagnostics import WARNING, Diagnostic
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Member, Value
from shadewright.ir.program import Program
from shadewright.ir.types import U32
from shadewright.passes.expand import expand


def supply_draw_parameters(program: Program) -> list[Diagnostic]:
    """For a program that declares some. Gives a warning for each that is read."""
    kinds = {variable: variable.built_in() for variable in program.variables if variable.built_in() in DRAW_PARAMETERS}
    members = [Member(name, U32, 4 * index) for index, name in enumerate(DRAW_PARAMETERS.values())]
    struct = program.types.struct("DrawParameters", members)
    buffer = program.variable(StorageClass.Uniform, struct, "draw_parameters", next(iter(kinds)).span)
    warnings: dict[int, Diagnostic] = {}

    def read(builder: Builder, load: Value) -> Value | None:
        kind = kinds.get(load.operands[0])
        if kind is None:
            return None
        index = list(DRAW_PARAMETERS).index(kind)
        message = f"WGSL has no built-in `{DRAW_PARAMETERS[kind]}`, so it is read from the new buffer `draw_parameters`"
        help = f"for each draw, bind a uniform buffer of 16 bytes that has it at byte {4 * index}"
        warnings.setdefault(kind, program.sources.diagnostic(load.span, "wgsl-draw-parameters", message, help, WARNING))
        return builder.bitcast(builder.load(builder.access(buffer, [program.u32(index)])), load.type)

    expand(program, {op.Load: read})
    return list(warnings.values())

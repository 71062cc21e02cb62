"""The WGSL side of the public functions."""

from __future__ import annotations

from shadewright.api.lowering import Lowered, Settings
from shadewright.api.options import ConstantValues
from shadewright.api.shader import Shader
from shadewright.base.diagnostics import Diagnostic, Report, ShaderError
from shadewright.base.headroom import give_back, make_room
from shadewright.base.target import SPIRV_1_6
from shadewright.front.wgsl.driver import check_wgsl
from shadewright.front.wgsl.tree import Program
from shadewright.interface.records import Interface


def check(shader: Shader, entry: str | None, constants: ConstantValues) -> Report:
    program = check_wgsl(shader.text, shader.name, False, shader.parts)
    return Report(program.diagnostics + pipeline_errors(program, entry, constants))


def pipeline_errors(program: Program, entry: str | None, constants: ConstantValues) -> list[Diagnostic]:
    """The rules of pipeline creation apply when there are `constants`, even none, and an entry point."""
    if (entry is None and not constants) or not program.ok:
        return []
    if constants is None and any(each.name == entry for each in program.entry_points):
        return []
    from shadewright.front.wgsl.pipeline import create_pipeline

    return create_pipeline(program, entry, constants).diagnostics


def reflect(shader: Shader, constants: ConstantValues) -> Interface:
    """wgpu's native extensions are reflected like the rest."""
    from shadewright.front.wgsl.reflect import Reflection

    room = make_room()
    try:
        return Reflection(_valid(check_wgsl(shader.text, shader.name, True, shader.parts)), constants).read()
    finally:
        give_back(room)


def _valid(program: Program) -> Program:
    if not program.ok:
        raise ShaderError(Report(program.diagnostics))
    return program


def lower_wgsl(shader: Shader, settings: Settings) -> Lowered:
    """Raises `ShaderError` for a program that is not valid, or cannot be compiled as asked."""
    native = settings.device is not None and settings.device.is_wgpu_native
    return lower_checked(_valid(check_wgsl(shader.text, shader.name, native, shader.parts)), settings)


def lower_checked(source: Program, settings: Settings) -> Lowered:
    from shadewright.front.wgsl.lower.context import Options
    from shadewright.front.wgsl.lower.driver import lower_program

    target, rules = settings.target, settings.rules
    demote = target is not None and target.spirv >= SPIRV_1_6
    standard_layout = rules is not None and (rules.uniform_buffer_standard_layout or rules.scalar_block_layout)
    options = Options(demote, standard_layout, settings.debug)
    program, warnings = lower_program(source, settings.entry, settings.constants, options)
    return Lowered(program, source.diagnostics + warnings)

"""Holds the WGSL that we write to the rules that we hold anyone's to, and to a WebGPU device."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadewright.back.text.options import TextOptions, Translation
from shadewright.back.wgsl.driver import WGPU, translate
from shadewright.base.diagnostics import ERROR, Diagnostic, Report, ShaderError
from shadewright.front.wgsl import tree
from shadewright.front.wgsl.driver import check_wgsl
from shadewright.ir.program import Program

if TYPE_CHECKING:
    from shadewright.api.options import ConstantValues
    from shadewright.api.validity import Validity
    from shadewright.device.model import Device

_UNIFORMITY_HELP = (
    "WGSL takes no branch around a barrier that may go different ways in one workgroup; "
    "let all invocations reach the barrier, and skip the work instead"
)


def to_wgsl(program: Program, options: TextOptions, device: Device | None) -> Translation:
    """Raises `ShaderError` if WGSL, or the device if it is a WebGPU one, cannot do what the program does."""
    if device is not None and device.is_wgpu_native and options.version is None:
        options.version = WGPU
    translation = translate(program, options)
    checked = _recheck(program, translation, options.version == WGPU)
    if device is not None and device.is_webgpu:
        translation.warnings += _verdict(program, translation, checked, device)
        if any(each.severity == ERROR for each in translation.warnings):
            raise ShaderError(Report(translation.warnings))
    return translation


def _span_behind(program: Program, translation: Translation, diagnostic: Diagnostic) -> int:
    return translation.spans.get(diagnostic.line or 0) or program.entry_points[0].function.span


def _recheck(program: Program, translation: Translation, native: bool) -> tree.Program:
    """Some rules, above all uniformity, are WGSL's alone. Refuses at the code that breaks the first."""
    checked = check_wgsl(translation.code, None, native)
    errors = [each for each in checked.diagnostics if each.severity == ERROR]
    if checked.overrides and not errors:
        from shadewright.front.wgsl.pipeline import create_pipeline

        pipelines = [create_pipeline(checked, name, {}) for name in translation.entry_points.values()]
        errors = [each for pipeline in pipelines for each in pipeline.diagnostics if each.severity == ERROR]
    if not errors:
        return checked
    error, help = errors[0], _UNIFORMITY_HELP if "uniformity" in errors[0].code else None
    message = f"WGSL does not allow this: {error.message}"
    refusal = program.sources.diagnostic(_span_behind(program, translation, error), "target-lacks", message, help)
    raise ShaderError(Report([refusal.note(f"in WGSL it would be `{error.location.excerpt.strip()}`")]))


def _verdict(program: Program, translation: Translation, checked: tree.Program, device: Device) -> list[Diagnostic]:
    from shadewright.device.webgpu import judge_webgpu
    from shadewright.device.webgpu_source import wgsl_requirements
    from shadewright.front.wgsl.reflect import Reflection

    reflection = Reflection(checked, None)
    reflection.read()
    verdict = judge_webgpu(wgsl_requirements(reflection, None), device)
    for diagnostic in verdict:
        span = _span_behind(program, translation, diagnostic)
        diagnostic.location, diagnostic.instruction = program.sources.location(span), ~span if span < 0 else None
    return verdict


def judge_as_wgsl(validity: Validity, device: Device, constants: ConstantValues) -> list[Diagnostic]:
    """A browser runs only WGSL, so a module is judged by its translation. Without one, its limits still are."""
    from shadewright.api.compile import lifted
    from shadewright.device.webgpu import WebGpuRequirements, combined_samplers, judge_webgpu

    requirements = WebGpuRequirements(validity.interface(constants), validity.entry)
    if not requirements.entry_points:
        return []
    try:
        program = lifted(validity.binary, validity.entry, constants)
        return [*to_wgsl(program, TextOptions(), device).warnings, *combined_samplers(requirements)]
    except ShaderError as error:
        found = error.report.diagnostics
    if any(each.code.startswith("device") for each in found):
        return [*found, *combined_samplers(requirements)]
    for refusal in found:
        refusal.code = "device-feature"
        refusal.note(f"the shader is valid; {device.name} runs only what can be translated to WGSL")
    limits = [need for need in requirements.needs if need.value is not None and need.name != "maxImmediateSize"]
    requirements.needs = {need: requirements.needs[need] for need in limits}
    return found + judge_webgpu(requirements, device)

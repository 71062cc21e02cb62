"""The stages of one pipeline, checked together."""
# interpreted

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from shadewright.api.binary import has_failed
from shadewright.api.check import by_dialect, stage_of, with_offers
from shadewright.api.options import ConstantValues, DeviceOrName, GrammarOrPath, ShaderOrPath, as_grammar, load_device
from shadewright.api.shader import WGSL, as_shader
from shadewright.api.validity import Validity
from shadewright.base.diagnostics import Report, ShaderError
from shadewright.base.rules import Rules
from shadewright.device.model import Device
from shadewright.device.verdict import judge_links, judge_pipeline
from shadewright.device.webgpu import link_webgpu
from shadewright.interface.pipeline import link_stages

if TYPE_CHECKING:
    from shadewright.api.wgsl_devices import WgslValidity


def check_pipeline(
    shaders: Sequence[ShaderOrPath],
    target: str | None = None,
    device: DeviceOrName | None = None,
    constants: ConstantValues = None,
    rules: Rules | None = None,
    grammar: GrammarOrPath = None,
) -> Report:
    """Checks each shader, that the stages fit each other, and the device's limits over them all."""
    return check_pipeline_devices(shaders, [] if device is None else [device], target, constants, rules, grammar)[0]


def check_pipeline_devices(
    shaders: Sequence[ShaderOrPath],
    devices: Sequence[DeviceOrName],
    target: str | None,
    constants: ConstantValues,
    rules: Rules | None,
    grammar: GrammarOrPath,
) -> list[Report]:
    """A report for each device, or one if there are none. A constant goes to every stage that has it."""
    sources, tables = [as_shader(shader) for shader in shaders], as_grammar(grammar)

    def judge(loaded: list[Device]) -> list[Report]:
        lenient, first = target is None or bool(loaded), loaded[0] if loaded else None
        stages = [stage_of(source, target, lenient, None, rules, tables, None, first) for source in sources]
        try:
            return _judge(stages, loaded, target, constants, rules, all(source.language == WGSL for source in sources))
        except ShaderError as error:
            found = [diagnostic for stage in stages for diagnostic in stage.diagnostics] + error.report.diagnostics
            return [Report(found.copy()) for _ in range(max(len(loaded), 1))]

    return by_dialect(sources, [load_device(device) for device in devices], judge)


def _judge(
    stages: list[Validity | WgslValidity],
    loaded: list[Device],
    target: str | None,
    constants: ConstantValues,
    rules: Rules | None,
    is_wgsl: bool,
) -> list[Report]:
    """Without a device, WGSL's stages must fit by WebGPU's rules."""
    shares = _shares(stages, constants)
    for stage, share in zip(stages, shares, strict=True):
        stage.specialize(share)
        with_offers(stage, stage.diagnostics, target, loaded[0] if loaded else None, share, rules)
    common = [diagnostic for stage in stages for diagnostic in stage.diagnostics]
    interfaces = [] if has_failed(common) else [s.interface(c) for s, c in zip(stages, shares, strict=True)]
    if not interfaces:
        return [Report(common.copy()) for _ in range(max(len(loaded), 1))]
    linked = link_stages(interfaces)
    is_webgpu = [device.is_webgpu for device in loaded] or [is_wgsl]
    stricter = link_webgpu(interfaces, linked) if any(is_webgpu) else linked
    links = [stricter if device.is_webgpu else judge_links(linked, device) for device in loaded]
    reports = [Report(common + each) for each in links or [stricter]]
    for stage, share in zip(stages, shares, strict=True):
        for at, verdict in enumerate(stage.judge(loaded, share)):
            reports[at].diagnostics += with_offers(stage, verdict, target, loaded[at], share, rules).diagnostics
    for report, device in zip(reports, loaded, strict=False):
        report.diagnostics += [] if device.is_webgpu else judge_pipeline(interfaces, device)
    return reports


def _shares(stages: list[Validity | WgslValidity], constants: ConstantValues) -> list[ConstantValues]:
    """A constant that no stage has goes to the first, to be refused there."""
    if not constants or any(has_failed(stage.diagnostics) for stage in stages):
        return [None for _ in stages]
    known = [
        {key for constant in stage.interface(None).constants for key in (constant.name, str(constant.id))}
        for stage in stages
    ]
    if known:
        known[0] |= {str(key) for key in constants}.difference(*known)
    return [{key: value for key, value in constants.items() if str(key) in names} for names in known]

"""Whether a shader is valid, whether a device can run it, and what it needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from shadewright.api.binary import binary_of, has_failed, raise_if_failed
from shadewright.api.lowering import Settings
from shadewright.api.options import ConstantValues, DeviceOrName, GrammarOrPath, ShaderOrPath, as_grammar, load_device
from shadewright.api.shader import WGSL, Shader, as_shader
from shadewright.api.validity import DEFAULT_RULES, Validity
from shadewright.base.diagnostics import Diagnostic, Report
from shadewright.base.headroom import give_back, make_room
from shadewright.base.rules import Rules
from shadewright.base.target import target_named

if TYPE_CHECKING:
    from shadewright.api.wgsl_devices import WgslValidity
    from shadewright.device.model import Device
    from shadewright.device.requirements import Requirements


def check(
    shader: ShaderOrPath,
    target: str | None = None,
    device: DeviceOrName | None = None,
    entry: str | None = None,
    constants: ConstantValues = None,
    rules: Rules | None = None,
    grammar: GrammarOrPath = None,
) -> Report:
    """Everything that is wrong with the shader, and then everything that keeps `device` from running it."""
    shader = as_shader(shader)
    if device is not None:
        return check_devices(shader, [device], target, entry, constants, rules, grammar)[0]
    if shader.language == WGSL:
        from shadewright.api import wgsl

        return wgsl.check(shader, entry, constants)
    # The collector stays paused until the module is freed, or it would walk all of that first.
    room = make_room()
    try:
        return _report(
            validity_of(shader, target, target is None, entry, rules, grammar, constants), target, constants, rules
        )
    finally:
        give_back(room)


def _report(validity: Validity, target: str | None, constants: ConstantValues, rules: Rules | None) -> Report:
    if constants:
        validity.specialize(constants)
    return with_offers(validity, validity.diagnostics, target, None, constants, rules)


def check_devices(
    shader: ShaderOrPath,
    devices: Sequence[DeviceOrName],
    target: str | None = None,
    entry: str | None = None,
    constants: ConstantValues = None,
    rules: Rules | None = None,
    grammar: GrammarOrPath = None,
) -> list[Report]:
    """A report for each device. The shader is validated once, so the reports share those diagnostics."""
    source = as_shader(shader)

    def judge(group: list[Device]) -> list[Report]:
        stage = stage_of(source, target, True, entry, rules, grammar, constants, group[0] if group else None)
        stage.specialize(constants)
        verdicts = [stage.diagnostics + verdict for verdict in stage.judge(group, constants)]
        return [with_offers(stage, verdicts[at], target, each, constants, rules) for at, each in enumerate(group)]

    loaded, room = [load_device(device) for device in devices], make_room()
    try:
        return by_dialect([source], loaded, judge)
    finally:
        give_back(room)


def with_offers(
    stage: Validity | WgslValidity,
    diagnostics: list[Diagnostic],
    target: str | None,
    device: Device | None,
    constants: ConstantValues,
    rules: Rules | None,
) -> Report:
    """The errors that `fix` mends say so."""
    if not diagnostics or not isinstance(stage, Validity) or has_failed(stage.binary.diagnostics):
        return Report(diagnostics)
    from shadewright.repair.steps import may_be_mended

    if any(may_be_mended(stage.binary.module, each) for each in diagnostics):
        from shadewright.api.mending import offer_fix

        settings = Settings(None if target is None else target_named(target), None, constants, device)
        offer_fix(stage, settings, DEFAULT_RULES if rules is None else rules, diagnostics)
    return Report(diagnostics)


def by_dialect(
    shaders: list[Shader], devices: list[Device], judge: Callable[[list[Device]], list[Report]]
) -> list[Report]:
    """WGSL is another language for wgpu, so that device is judged apart, and shares only equal diagnostics."""
    native = [each for each in devices if each.is_wgpu_native]
    if len(native) in (0, len(devices)) or all(each.language != WGSL for each in shaders):
        return judge(devices)
    lenient, strict = judge(native), judge([each for each in devices if not each.is_wgpu_native])
    shared = {str(each): each for each in strict[0].diagnostics}
    for report in lenient:
        report.diagnostics = [shared.get(str(each), each) for each in report.diagnostics]
    return [(lenient if each.is_wgpu_native else strict).pop(0) for each in devices]


def requirements(
    shader: ShaderOrPath,
    target: str | None = None,
    entry: str | None = None,
    constants: ConstantValues = None,
    grammar: GrammarOrPath = None,
) -> Requirements:
    """What a Vulkan device must offer to run the shader. Raises `ShaderError` if the shader is not valid."""
    shader = as_shader(shader)
    if shader.language == WGSL:
        source = _wgsl_validity(shader, target, entry, True)
        source.specialize(constants or None)
        return source.requirements(constants)
    validity = validity_of(shader, target, True, entry, None, grammar, constants)
    raise_if_failed(validity.diagnostics)
    needs = validity.requirements(constants)
    needs.locate(validity.binary.location)
    return needs


def stage_of(
    shader: Shader,
    target: str | None,
    lenient: bool,
    entry: str | None,
    rules: Rules | None,
    grammar: GrammarOrPath,
    constants: ConstantValues,
    device: Device | None,
) -> Validity | WgslValidity:
    if shader.language == WGSL:
        return _wgsl_validity(shader, target, entry, device is not None and device.is_wgpu_native)
    return validity_of(shader, target, lenient, entry, rules, grammar, constants, device)


def _wgsl_validity(shader: Shader, target: str | None, entry: str | None, native: bool) -> WgslValidity:
    from shadewright.api.wgsl_devices import WgslValidity

    return WgslValidity(shader, None if target is None else target_named(target), entry, native)


def validity_of(
    shader: ShaderOrPath,
    target: str | None,
    lenient: bool,
    entry: str | None,
    rules: Rules | None,
    grammar: GrammarOrPath,
    constants: ConstantValues = None,
    device: Device | None = None,
) -> Validity:
    chosen = None if target is None else target_named(target)
    room = make_room()
    try:
        binary = binary_of(as_shader(shader), as_grammar(grammar), Settings(chosen, entry, constants, device))
        return Validity(binary, chosen, DEFAULT_RULES if rules is None else rules, lenient, entry)
    finally:
        give_back(room)

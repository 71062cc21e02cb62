"""Makes a shader valid, and fit for a target or a device, without changing what it computes."""

from __future__ import annotations

from shadewright.api.binary import binary_of, has_failed, raise_if_failed
from shadewright.api.compile import Output, spirv_output
from shadewright.api.lowering import Settings
from shadewright.api.mending import Mending
from shadewright.api.options import ConstantValues, DeviceOrName, GrammarOrPath, ShaderOrPath, as_grammar, load_device
from shadewright.api.shader import SPIRV, Shader, as_shader
from shadewright.api.validity import DEFAULT_RULES, Validity
from shadewright.base.headroom import give_back, make_room
from shadewright.base.rules import Rules
from shadewright.base.target import target_named
from shadewright.grammar.specs import Grammar
from shadewright.repair import declarations, requests, stripping


def fix(
    shader: ShaderOrPath,
    target: str | None = None,
    device: DeviceOrName | None = None,
    constants: ConstantValues = None,
    rules: Rules | None = None,
    strip: bool = False,
    trim: bool = False,
    freeze: bool = False,
    bindings: requests.Slots | None = None,
    grammar: GrammarOrPath = None,
) -> Output:
    """SPIR-V, with its `changes`; the same bytes if there are none. Raises `ShaderError` with what cannot be mended.

    `strip` removes debug information and names, and `trim` unused capabilities and extensions. `constants` become the
    defaults, and with `freeze` the only values. `bindings` maps (set, binding) to a new binding, or to a new pair.
    """
    source, rules = as_shader(shader), rules or DEFAULT_RULES
    chosen, loaded = None if target is None else target_named(target), None if device is None else load_device(device)
    settings = Settings(chosen, None, constants, loaded, False, rules)
    room = make_room()
    try:
        return _fixed(source, as_grammar(grammar), settings, rules, strip, trim, freeze, bindings)
    finally:
        give_back(room)


def _fixed(
    source: Shader,
    grammar: Grammar,
    settings: Settings,
    rules: Rules,
    strip: bool,
    trim: bool,
    freeze: bool,
    bindings: requests.Slots | None,
) -> Output:
    binary = binary_of(source, grammar, settings)
    raise_if_failed(binary.diagnostics)
    original = Validity(binary, settings.target, rules, settings.target is None or settings.device is not None, None)
    mending, values = Mending(original, settings, rules), binary.pending(settings.constants)
    verdict = mending.verdict
    mending.repair()
    # Otherwise stripping comes last, so that the names can be used until then.
    if strip and not mending.is_valid():
        mending.apply("strip", stripping.strip)
        mending.repair()
    if mending.is_valid():
        if values:
            mending.apply("constants", lambda edit, _: requests.set_defaults(edit, values))
        settings.constants = None
        if freeze:
            mending.apply("constants", lambda edit, _: requests.freeze(edit))
        if bindings:
            mending.apply("bindings", lambda edit, _: requests.remap(edit, bindings))
        if strip:
            mending.apply("strip", stripping.strip)
        if trim:
            mending.apply("declarations", declarations.remove_needless)
    mending.lower()
    validity = mending.validity
    if mending.errors or validity is None:
        original.specialize(values)
        raise mending.failure(
            original.diagnostics + ([] if has_failed(original.diagnostics) else binary.placed(verdict))
        )
    validity.specialize(None)
    diagnostics = validity.diagnostics + validity.binary.placed(mending.verdict)
    raise_if_failed(diagnostics)
    output = spirv_output(mending.module, diagnostics, mending.changes)
    if source.language == SPIRV and not mending.changes:
        output.code = source.data
    return output

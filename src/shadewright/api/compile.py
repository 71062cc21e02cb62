"""Turns a shader in any input language into any output language."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Final, final

from mypy_extensions import mypyc_attr

from shadewright.api.binary import Binary, binary_of, has_failed, raise_if_failed
from shadewright.api.lowering import Settings
from shadewright.api.options import ConstantValues, DeviceOrName, GrammarOrPath, ShaderOrPath, as_grammar, load_device
from shadewright.api.shader import ASSEMBLY, GLSL, SPIRV, Shader, as_shader
from shadewright.api.validity import DEFAULT_RULES, Validity
from shadewright.back.spirv.driver import to_spirv
from shadewright.back.text.options import TextOptions, Translation
from shadewright.base.diagnostics import Diagnostic, Report, ShaderError, UsageError
from shadewright.base.headroom import give_back, make_room
from shadewright.base.rules import Rules
from shadewright.base.target import TARGETS, target_named
from shadewright.grammar.enums import Decoration
from shadewright.grammar.specs import Grammar
from shadewright.ir.program import Program
from shadewright.ir.rewrite import keep_entry_point
from shadewright.passes.coordinates import DEPTH_RANGES
from shadewright.spirv.module import Module
from shadewright.spirv.reader import read_module

# Each text language is the package of that name under `back`, whose `driver` has `translate(program, options)`.
LANGUAGES: Final = ("spirv", "msl", "hlsl", "glsl", "wgsl")
GOALS: Final = ("size", "speed")
_GLSL_RULES: Final = Rules(scalar_block_layout=True)


@final
@mypyc_attr(serializable=True)
class Output:
    """`entry_points` maps each name in the source to the name in `code`. `bindings` says where each resource went.

    `changes` are the repairs and lowerings that were made, each with a `kind` and a `description`.
    """

    def __init__(
        self,
        code: bytes | str,
        entry_points: dict[str, str],
        bindings: list[dict[str, object]],
        diagnostics: list[Diagnostic],
    ) -> None:
        self.code = code
        self.entry_points = entry_points
        self.bindings = bindings
        self.report = Report(diagnostics)
        self.changes: list[dict[str, object]] = []

    def to_dict(self) -> dict[str, object]:
        """SPIR-V's code is given in hexadecimal."""
        code = self.code.hex() if isinstance(self.code, bytes) else self.code
        fields = {"code": code, "entry_points": self.entry_points, "bindings": self.bindings, "changes": self.changes}
        return {**fields, **self.report.to_dict()}

    def __repr__(self) -> str:
        return f"<Output: {len(self.code)} {'bytes' if isinstance(self.code, bytes) else 'characters'}>"


def compile(
    shader: ShaderOrPath,
    to: str = "spirv",
    target: str | None = None,
    device: DeviceOrName | None = None,
    entry: str | None = None,
    constants: ConstantValues = None,
    rules: Rules | None = None,
    debug: bool = False,
    optimize: str | None = None,
    grammar: GrammarOrPath = None,
    version: str | None = None,
    bindings: Mapping[tuple[int, int], int | tuple[int, int]] | None = None,
    flip_y: bool = False,
    depth_range: str | None = None,
) -> Output:
    """Raises `ShaderError` if the shader is invalid, or if the output or the device cannot do what it does.

    The last four are for text: its language's version, the slot for each (set, binding), and coordinate conventions.
    """
    if to not in LANGUAGES:
        raise UsageError(f"cannot compile to {to!r}; the languages are {', '.join(LANGUAGES)}")
    if optimize is not None and optimize not in GOALS:
        raise UsageError(f'optimize is "size", "speed" or None, not {optimize!r}')
    loaded = None if device is None else load_device(device)
    chosen = None if target is None else target_named(target)
    source, tables = as_shader(shader), as_grammar(grammar)
    if chosen is None and loaded is not None and source.language not in (SPIRV, ASSEMBLY):
        chosen = TARGETS.get(f"vulkan1.{min(loaded.vulkan, 14) - 10}")
    settings = Settings(chosen, entry, constants, loaded, debug and to == "spirv", rules, optimize)
    if depth_range is not None and depth_range not in DEPTH_RANGES:
        raise UsageError(f"the depth range is {' or '.join(DEPTH_RANGES)}, not {depth_range!r}")
    slots = {key: (slot,) if isinstance(slot, int) else tuple(slot) for key, slot in (bindings or {}).items()}
    if to == "spirv" and (version or slots or flip_y or depth_range):
        if slots:
            raise UsageError("`compile` moves bindings only for the text languages; `fix` moves them in SPIR-V")
        raise UsageError("a language version, flipping y and a depth range are for the text languages")
    options = TextOptions(chosen, version, slots, flip_y, depth_range)
    rules = DEFAULT_RULES if rules is None else rules
    if source.language == GLSL and loaded is None and not rules.scalar_block_layout:
        # GLSL has that layout only where it asks for it by name, and build scripts pass glslang no flag for it.
        rules = _GLSL_RULES if rules is DEFAULT_RULES else rules._replace(scalar_block_layout=True)
    return compile_with(source, settings, rules, tables, to, options)


def compile_with(
    shader: Shader,
    settings: Settings,
    rules: Rules,
    grammar: Grammar,
    to: str = "spirv",
    options: TextOptions | None = None,
) -> Output:
    room = make_room()
    try:
        if to == "spirv":
            return _to_spirv(binary_of(shader, grammar, settings), settings, rules)
        # Front ends aim at the newest SPIR-V, which leaves the back end the most to choose from.
        settings.target = None if shader.language == ASSEMBLY else TARGETS["vulkan1.3"]
        return _to_text(binary_of(shader, grammar, settings), settings, rules, to, options or TextOptions())
    finally:
        give_back(room)


@cache
def _back_end(language: str) -> ModuleType:
    return import_module(f"shadewright.back.{language}.driver")


def _to_text(binary: Binary, settings: Settings, rules: Rules, to: str, options: TextOptions) -> Output:
    raise_if_failed(binary.diagnostics)
    if binary.pending(settings.constants):
        raise_if_failed(Validity(binary, None, rules, True, settings.entry).diagnostics)
        binary.module, binary.reuses_program = _with_constants(binary, settings.constants), False
    program = valid_program(binary, settings, rules, False)
    if not program.entry_points:
        raise program.refusal(0, "no-entry-point", "the shader has no entry point, so there is nothing to translate")
    if settings.optimize is not None:
        from shadewright.passes.optimize.driver import optimize

        optimize(program, settings.optimize)
    try:
        translation: Translation
        if to == "wgsl":
            from shadewright.api.wgsl_output import to_wgsl

            translation = to_wgsl(program, options, settings.device)
        else:
            translation = _back_end(to).translate(program, options)
    except ShaderError as error:
        binary.placed(error.report.diagnostics)
        raise
    warnings = binary.diagnostics + binary.placed(translation.warnings)
    return Output(translation.code, translation.entry_points, translation.bindings, warnings)


def _to_spirv(binary: Binary, settings: Settings, rules: Rules) -> Output:
    raise_if_failed(binary.diagnostics)
    warnings, target = binary.diagnostics, settings.target
    is_too_new = target is not None and binary.module.version > target.spirv
    has_others = settings.entry is not None and len(binary.module.entry_points) > 1
    if is_too_new or has_others:
        program = valid_program(binary, settings, rules, True)
        if target is not None and is_too_new:
            from shadewright.passes.older_versions import lower_version

            lower_version(program, target.spirv)
        binary = _rewrite(binary, program, settings)
        binary.diagnostics = warnings
    validity = Validity(binary, target, rules, target is None or settings.device is not None, settings.entry)
    validity = _optimized(validity, settings, rules)
    if settings.constants or settings.device is not None:
        validity.specialize(settings.constants)
    raise_if_failed(validity.diagnostics)
    verdict = _verdict(validity, settings)
    changes: list[dict[str, object]] = []
    if has_failed(verdict):
        from shadewright.api.mending import lowered

        validity, changes = lowered(validity, settings, rules, verdict)
        validity = _optimized(validity, settings, rules)
        verdict = _verdict(validity, settings)
        raise_if_failed(verdict)
    return spirv_output(_with_constants(validity.binary, settings.constants), validity.diagnostics + verdict, changes)


def _optimized(validity: Validity, settings: Settings, rules: Rules) -> Validity:
    if settings.optimize is None or has_failed(validity.diagnostics):
        return validity
    from shadewright.api.optimize import optimized

    return optimized(validity, settings.optimize, settings, rules)


def _verdict(validity: Validity, settings: Settings) -> list[Diagnostic]:
    return [] if settings.device is None else validity.judge([settings.device], settings.constants)[0]


def spirv_output(module: Module, diagnostics: list[Diagnostic], changes: list[dict[str, object]]) -> Output:
    names = {entry.name: entry.name for entry in module.entry_points}
    output = Output(module.data, names, _bindings(module), diagnostics)
    output.changes = changes
    return output


def valid_program(binary: Binary, settings: Settings, rules: Rules, debug: bool) -> Program:
    """The IR of a shader that is valid for some target, with only the chosen entry point if there is one."""
    raise_if_failed(Validity(binary, None, rules, True, settings.entry).diagnostics)
    program = binary.program
    if program is None or not binary.reuses_program:
        from shadewright.front.spirv.driver import lift

        try:
            program = lift(binary.module, debug)
        except ShaderError as error:
            binary.placed(error.report.diagnostics)
            raise
    return _with_entry(program, settings.entry)


def lifted(binary: Binary, entry: str | None, constants: ConstantValues) -> Program:
    """A program of the caller's own, from a valid module."""
    from shadewright.front.spirv.driver import lift

    return _with_entry(lift(_with_constants(binary, constants), False), entry)


def _with_entry(program: Program, name: str | None) -> Program:
    chosen = [entry for entry in program.entry_points if entry.name == name]
    if len(chosen) == 1 and len(program.entry_points) > 1:
        keep_entry_point(program, chosen[0])
    return program


def _rewrite(binary: Binary, program: Program, settings: Settings) -> Binary:
    try:
        return binary.rewritten(program, to_spirv(program, settings.target))
    except ShaderError as error:
        binary.placed(error.report.diagnostics)
        raise


def _with_constants(binary: Binary, constants: ConstantValues) -> Module:
    """The values become the defaults, and can still be specialised."""
    values = binary.pending(constants)
    if not values:
        return binary.module
    from shadewright.spirv.specialize import with_defaults

    return read_module(with_defaults(binary.module, values), binary.module.grammar)


def _bindings(module: Module) -> list[dict[str, object]]:
    bound = [variable for variable in module.variables if variable.has_decoration(Decoration.Binding)]
    names = {each.word(1): each for each in module.naming if module.operand(each, 1).has_decoration(Decoration.Binding)}
    bindings: list[dict[str, object]] = []
    for variable in bound:
        naming = names.get(variable.id)
        group, binding = variable.decoration(Decoration.DescriptorSet), variable.decoration(Decoration.Binding)
        name = "" if naming is None else naming.string(2)
        bindings.append({"name": name, "set": group.value if group else 0, "binding": binding.value if binding else 0})
    return bindings

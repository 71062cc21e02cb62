"""A WGSL shader against devices: WebGPU's are judged from its interface, and Vulkan's from our SPIR-V."""
# interpreted

from __future__ import annotations

from shadewright.api.binary import compiled, has_failed, raise_if_failed
from shadewright.api.lowering import Settings
from shadewright.api.options import ConstantValues
from shadewright.api.shader import Shader
from shadewright.api.validity import DEFAULT_RULES, Validity
from shadewright.api.wgsl import lower_checked, pipeline_errors
from shadewright.base.diagnostics import Diagnostic, ShaderError
from shadewright.base.target import Target
from shadewright.device.conditions import spell_formula
from shadewright.device.model import Device
from shadewright.device.needs import Requirement
from shadewright.device.requirements import Requirements
from shadewright.device.verdict import judge
from shadewright.device.webgpu import judge_webgpu, unknown_sizes
from shadewright.device.webgpu_source import wgsl_requirements
from shadewright.front.wgsl.driver import check_wgsl
from shadewright.front.wgsl.pipeline import create_pipeline
from shadewright.front.wgsl.reflect import Reflection
from shadewright.grammar.load import BUILT_IN
from shadewright.interface.records import Interface

# Tried in turn for the overrides that have no value, since a small one may make an array empty or an index too large.
_STAND_INS = [1, 2, 4, 16, 64, 256]


class WgslValidity:
    """Answers what `Validity` does for a module. Overrides may lack values, unless a pipeline is being created."""

    def __init__(self, shader: Shader, target: Target | None, entry: str | None, native: bool) -> None:
        self.shader = shader
        self.target = target
        self.entry = entry
        self.program = check_wgsl(shader.text, shader.name, native, shader.parts)
        self.diagnostics = self.program.diagnostics.copy()

    def specialize(self, constants: ConstantValues) -> None:
        if self.entry is not None:
            self.diagnostics += pipeline_errors(self.program, self.entry, constants)
        elif constants and self.program.ok:
            try:
                self._reflection(constants)
            except ShaderError as error:
                self.diagnostics += error.report.diagnostics

    def _reflection(self, constants: ConstantValues) -> Reflection:
        reflection = Reflection(self.program, constants, self.entry)
        reflection.read()
        return reflection

    def interface(self, constants: ConstantValues) -> Interface:
        return self._reflection(constants).interface

    def judge(self, devices: list[Device], constants: ConstantValues) -> list[list[Diagnostic]]:
        if not devices or has_failed(self.diagnostics):
            return [[] for _ in devices]
        try:
            webgpu = wgsl_requirements(self._reflection(constants), self.entry)
        except ShaderError as error:
            return [error.report.diagnostics for _ in devices]
        unknown = list(unknown_sizes(webgpu.interface, webgpu.entry_points))
        vulkan = self._judge_vulkan([each for each in devices if not each.is_webgpu], constants)
        return [unknown + (judge_webgpu(webgpu, each) if each.is_webgpu else vulkan.pop(0)) for each in devices]

    def _judge_vulkan(self, devices: list[Device], constants: ConstantValues) -> list[list[Diagnostic]]:
        if not devices:
            return []
        try:
            needs = self._vulkan_requirements(constants, devices)
        except ShaderError as error:
            return [error.report.diagnostics for _ in devices]
        return [judge(needs, device) for device in devices]

    def requirements(self, constants: ConstantValues) -> Requirements:
        raise_if_failed(self.diagnostics)
        needs = self._vulkan_requirements(constants)
        needs.webgpu = wgsl_requirements(self._reflection(constants), self.entry)
        return needs

    def _vulkan_requirements(self, constants: ConstantValues, devices: list[Device] | None = None) -> Requirements:
        """The user has never seen the instructions, so only locations are kept."""
        merged: dict[object, Requirement] = {}
        lowest = self.target.version if self.target is not None and self.target.vulkan else 10
        for settings in self._modules(constants):
            binary = compiled(self.shader, lower_checked(self.program, settings), BUILT_IN, settings)
            validity = Validity(binary, self.target, DEFAULT_RULES, True, settings.entry)
            raise_if_failed([each for each in validity.diagnostics if has_failed([each])])
            needs = validity.requirements(None, devices)
            needs.locate(validity.binary.location)
            lowest = max(lowest, needs.lowest)
            for item in needs.items:
                item.location, item.instruction = item.location, None
                place = (item.location.line, item.location.column) if item.is_limit else None
                key = item.what, spell_formula(item.options), place
                if merged.setdefault(key, item) is not item:
                    merged[key].entry_points += item.entry_points
        ranks = {each.name: rank for rank, each in enumerate(self.program.entry_points)}

        def order(item: Requirement) -> tuple[bool, int]:
            return item.is_limit, ranks[item.entry_points[0]] if item.entry_points else len(ranks)

        names = [name for name in ranks if self.entry in (None, name)]
        return Requirements(sorted(merged.values(), key=order), lowest, names)

    def _modules(self, constants: ConstantValues) -> list[Settings]:
        """One for all the entry points, unless they need different stand-ins."""
        names = [each.name for each in self.program.entry_points if self.entry in (None, each.name)]
        values = [self._completed(name, constants) for name in names]
        if values and values.count(values[0]) == len(values):
            return [Settings(self.target, self.entry, values[0])]
        return [Settings(self.target, name, each) for name, each in zip(names, values, strict=True)]

    def _completed(self, entry: str, constants: ConstantValues) -> ConstantValues:
        given = {str(key): value for key, value in (constants or {}).items()}
        unset = [each for each in self.program.overrides if each.initializer is None]
        missing = [each.name for each in unset if each.name not in given and str(each.id) not in given]
        trials = [given | dict.fromkeys(missing, value) for value in (_STAND_INS if missing else [])]
        fitting = (each for each in trials if create_pipeline(self.program, entry, each).ok)
        return next(fitting, trials[0] if trials else given)

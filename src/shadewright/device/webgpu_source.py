"""What WGSL needs of a WebGPU device beyond its interface: extensions, and what compatibility mode forbids in code."""
# interpreted

from __future__ import annotations

from collections.abc import Iterator

from shadewright.device.webgpu import WebGpuRequirements
from shadewright.device.webgpu_needs import CORE, Need
from shadewright.front.wgsl import tree
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.accesses import FETCH, FILTER
from shadewright.front.wgsl.features import LANGUAGE_FEATURES
from shadewright.front.wgsl.reflect import Reflection
from shadewright.front.wgsl.tree import Declaration
from shadewright.interface.records import EntryPoint


def wgsl_requirements(reflection: Reflection, entry: str | None) -> WebGpuRequirements:
    """An `enable` needs its feature whether or not anything uses it."""
    program, requirements = reflection.program, WebGpuRequirements(reflection.interface, entry)
    own = requirements.needs
    requirements.needs = {}
    for name, span in (program.features | program.enabled).items():
        if name in LANGUAGE_FEATURES:
            requirements.language_features.append(name)
        else:
            feature = "shader-f16" if name == "f16" else name.replace("_", "-")
            requirements.add(Need(f"use the extension {name}", program.sources.location(span), feature), None)
    requirements.language_features.sort()
    requirements.needs |= own
    code_needs = _CodeNeeds(reflection)
    for each in requirements.entry_points:
        for need in code_needs.of(each):
            requirements.add(need, each.name)
    return requirements


class _CodeNeeds:
    def __init__(self, reflection: Reflection) -> None:
        self.reflection = reflection
        self.places = {variable: resource.place for resource, variable in reflection.variables.items()}
        self.fine: dict[Declaration, list[Need]] = {}
        for function in reflection.program.functions:
            self.fine[function] = [
                Need(f"call `{name}`", reflection.program.sources.location(call.span), CORE, help=f"use `{name[:-4]}`")
                for call in function.function.builtins
                if (name := call.overload.name).endswith("Fine")
            ]

    def of(self, entry: EntryPoint) -> Iterator[Need]:
        reached = self.reflection.reached[entry.name]
        functions = [each for each in reached if each.kind == tree.FUNCTION]
        for function in functions:
            yield from self.fine[function]
        textures = [each for each in self.places if reached.get(each) and each.type.kind == ty.TEXTURE]
        for texture in textures:
            if texture.type.name.startswith("texture_depth") and reached[texture] & (FETCH | FILTER):
                verb = "load from" if reached[texture] & FETCH else "sample, without a comparison,"
                help = "bind it as a texture of f32, with the sample type `unfilterable-float`"
                yield Need(f"{verb} the depth texture `{texture.name}`", self.places[texture], CORE, help=help)
        count = self._pairs(functions, [each for each in textures if not each.type.format])
        what = f"use {count} combinations of a texture and a sampler in one shader"
        for limit in ("maxSamplersPerShaderStage", "maxSampledTexturesPerShaderStage") if count else ():
            yield Need(what, entry.place, limit, count, compat_only=True)

    def _pairs(self, functions: list[Declaration], textures: list[Declaration]) -> int:
        """An external texture is three planes for each sampler, and one more."""
        samplers: dict[Declaration, set[Declaration]] = {texture: set() for texture in textures}
        for function in functions:
            for texture, sampler in self.reflection.accesses[function].pairs:
                if texture in samplers and sampler.kind == tree.VAR:
                    samplers[texture].add(sampler)
        counts = [(max(len(used), 1), each.type.name == "texture_external") for each, used in samplers.items()]
        return sum(1 + 3 * count if is_external else count for count, is_external in counts)

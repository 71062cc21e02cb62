"""Works out which capabilities and extensions a module's instructions need, whatever it declares."""

from __future__ import annotations

from typing import Final, final

from shadewright.base.target import SPIRV_1_3, SPIRV_1_4, SPIRV_1_5, SPIRV_1_6
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Capability
from shadewright.grammar.specs import NEVER, Spec
from shadewright.spirv import stages
from shadewright.spirv.implied import implied_capabilities
from shadewright.spirv.instruction import MISSING, Instruction
from shadewright.spirv.module import Module

# The oldest SPIR-V that each can be declared in, which the grammar does not say.
EXTENSION_VERSIONS: Final = {
    "SPV_KHR_vulkan_memory_model": SPIRV_1_3,
    "SPV_QCOM_cooperative_matrix_conversion": SPIRV_1_3,
    "SPV_EXT_mesh_shader": SPIRV_1_4,
    "SPV_EXT_shader_invocation_reorder": SPIRV_1_4,
    "SPV_KHR_opacity_micromap": SPIRV_1_4,
    "SPV_KHR_workgroup_memory_explicit_layout": SPIRV_1_4,
    "SPV_NV_cluster_acceleration_structure": SPIRV_1_4,
    "SPV_NV_linear_swept_spheres": SPIRV_1_4,
    "SPV_NV_shader_invocation_reorder": SPIRV_1_4,
    "SPV_QCOM_image_processing": SPIRV_1_4,
    "SPV_QCOM_image_processing2": SPIRV_1_4,
}
# Every gl_PerVertex block declares these, so a member needs its capability only where it is used.
_IN_EVERY_VERTEX: Final = (BuiltIn.ClipDistance, BuiltIn.CullDistance)
_OWN_LAYER_CAPABILITY: Final = {
    BuiltIn.Layer: Capability.ShaderLayer,
    BuiltIn.ViewportIndex: Capability.ShaderViewportIndex,
}


@final
class Declared:
    """What to declare, in order. `too_new` is what the module's version lacks, and the version that has it."""

    def __init__(self, module: Module, capabilities: list[int], extensions: list[str]) -> None:
        """`capabilities` and `extensions` are declared in any case, and so settle choices."""
        self.module = module
        self.capabilities: list[int] = []
        self.extensions = extensions.copy()
        self.too_new: list[tuple[str, int, Instruction]] = []
        self._causes: dict[str, Instruction] = {}
        self._kind = module.grammar.core.kind("Capability")
        self.enabled: set[int] = set()
        # Culling implies both ways of tracing rays, so it waits until the code has chosen one.
        for capability in [each for each in capabilities if each != Capability.RayTraversalPrimitiveCullingKHR]:
            spec = self._kind.enumerant(capability)
            if spec is not None and capability in self.enabled:
                self._make_available(spec, MISSING)
            self._add(capability, MISSING)
        self._infer()
        if Capability.RayTraversalPrimitiveCullingKHR in capabilities:
            self._add(Capability.RayTraversalPrimitiveCullingKHR, MISSING)
        for name in self.extensions:
            if EXTENSION_VERSIONS.get(name, 0) > module.version:
                self.too_new.append((name, EXTENSION_VERSIONS[name], self._causes.get(name, MISSING)))

    def _infer(self) -> None:
        module = self.module
        uses = [(spec, at) for spec, at in module.gated_uses.items() if spec.kind_name != "Capability"]
        for capability, at in implied_capabilities(module).items():
            self._add(capability, at)
        # What has no choice goes first, since it may settle the rest.
        for spec, at in uses:
            if len(spec.capabilities) == 1 and not _is_only_declared(spec, at):
                self._add(spec.capabilities[0], at)
        for spec, at in uses:
            if spec.kind_name == "BuiltIn" and spec.value in _OWN_LAYER_CAPABILITY:
                self._add_layer(spec, at)
            # AMD's reductions are older than the capabilities that the grammar gives their operations.
            if spec.kind_name == "GroupOperation" and Capability.Groups in self.enabled:
                continue
            if len(spec.capabilities) > 1 and self.enabled.isdisjoint(spec.capabilities):
                self._add(self._choose(spec.capabilities), at)
        for spec, at in uses:
            if spec.kind_name or not spec.capabilities or spec.value == op.TerminateInvocation:
                self._make_available(spec, at)
        if module.non_semantic_sets and module.version < SPIRV_1_6:
            self._add_extension("SPV_KHR_non_semantic_info")
        for extended in module.extended_sets.values():
            if extended.name.startswith("SPV_"):
                self._add_extension(extended.name)
        if Capability.AtomicFloat16AddEXT in self.enabled:
            self._add_extension("SPV_EXT_shader_atomic_float_add")

    def _add(self, capability: int, at: Instruction) -> None:
        if capability in self.enabled:
            return
        self.capabilities.append(capability)
        pending = [capability]
        while pending:
            spec = self._kind.enumerant(pending.pop())
            if spec is not None and spec.value not in self.enabled:
                self.enabled.add(spec.value)
                pending += spec.capabilities
                if spec.value == capability:
                    self._make_available(spec, at)

    def _add_layer(self, spec: Spec, at: Instruction) -> None:
        for entry in self.module.entry_points:
            if entry.stage & (stages.VERTEX | stages.TESSELLATION):
                is_core = self.module.version >= SPIRV_1_5
                self._add(_OWN_LAYER_CAPABILITY[spec.value] if is_core else Capability.ShaderViewportIndexLayerEXT, at)

    def _choose(self, capabilities: list[int]) -> int:
        """The first that is for shaders and that the version has, with Khronos' before a vendor's."""
        # A ray tracing stage would have settled this already.
        if Capability.RayQueryKHR in capabilities:
            return Capability.RayQueryKHR
        best, best_rank = capabilities[0], 4
        for capability in capabilities:
            spec = self._kind.enumerant(capability)
            if spec is not None and capability not in (Capability.Kernel, Capability.Addresses):
                is_missing = spec.version > self.module.version and not spec.extensions
                rank = 2 * is_missing + spec.name.endswith(("NV", "AMD", "INTEL"))
                if rank < best_rank:
                    best, best_rank = capability, rank
        return best

    def _make_available(self, spec: Spec, at: Instruction) -> None:
        if spec.version <= self.module.version or any(name in self.extensions for name in spec.extensions):
            return
        if spec.extensions:
            name = min(spec.extensions, key=_vendor_rank)
            self._causes[name] = at
            self._add_extension(name)
        elif spec.version != NEVER:
            self.too_new.append((spec.name, spec.version, self._first_use(spec) if at is MISSING else at))

    def _first_use(self, capability: Spec) -> Instruction:
        for spec, at in self.module.gated_uses.items():
            if capability.value in spec.capabilities:
                return at
        return MISSING

    def _add_extension(self, name: str) -> None:
        if name not in self.extensions:
            self.extensions.append(name)


def _is_only_declared(spec: Spec, at: Instruction) -> bool:
    return spec.kind_name == "BuiltIn" and spec.value in _IN_EVERY_VERTEX and at.opcode == op.MemberDecorate


def _vendor_rank(extension: str) -> int:
    return 0 if extension.startswith("SPV_KHR_") else 1 if extension.startswith("SPV_EXT_") else 2

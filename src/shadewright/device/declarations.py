"""What a module's capabilities and extensions ask of Vulkan, each traced to the instruction that makes use of it.

A declaration binds the whole module, whichever entry point runs, and whether or not anything uses it.
"""

from __future__ import annotations

from typing import Final, final

from shadewright.device.conditions import FEATURE, Condition, parse_formula
from shadewright.device.model import version_name
from shadewright.device.needs import Needs, Requirement
from shadewright.device.phrases import ADVICE, TRACED, phrase
from shadewright.device.vulkan_tables import CAPABILITIES, FEATURES, SPIRV_EXTENSIONS
from shadewright.grammar import op, specs
from shadewright.grammar.enums import BuiltIn, Capability, Scope
from shadewright.grammar.enums import Decoration as Kind
from shadewright.grammar.specs import Spec
from shadewright.spirv import forms, opcodes, stages
from shadewright.spirv.instruction import MISSING, Decoration, Instruction
from shadewright.spirv.module import Module
from shadewright.spirv.operands import Operand, operands_of

_TYPE_CAPABILITIES: Final = [
    (forms.HAS_INT8, Capability.Int8),
    (forms.HAS_INT16, Capability.Int16),
    (forms.HAS_INT64, Capability.Int64),
    (forms.HAS_FLOAT16, Capability.Float16),
    (forms.HAS_FLOAT64, Capability.Float64),
]
_SIZED: Final = forms.HAS_INT8 | forms.HAS_INT16 | forms.HAS_INT64 | forms.HAS_FLOAT16 | forms.HAS_FLOAT64
# What shows its uses in the code although the grammar does not say so.
_UNGATED: Final = {Capability.VulkanMemoryModelDeviceScope, *[capability for _, capability in _TYPE_CAPABILITIES]}
_OUTSIDE_CODE: Final = {
    "Capability", "AddressingModel", "MemoryModel", "ExecutionModel", "ExecutionMode", "Decoration", "BuiltIn",
}  # fmt: skip
_UNUSED_HELP: Final = "remove the declaration, or compile each entry point to a module of its own"


def is_declared(module: Module, capability: int) -> bool:
    """In so many words, and not only implied."""
    declaration = module.capabilities.get(capability)
    return declaration is not None and declaration.word(declaration.size - 1) == capability


def causes_of(module: Module, index: int) -> list[int]:
    """If instruction `index` declares a capability or an extension, the first of each kind that it may be there for."""
    declaration = module.instructions[index] if 0 <= index < len(module.instructions) else MISSING
    name = declaration.string(1) if declaration.opcode == op.Extension else ""
    capabilities = {declaration.word(1)} if declaration.opcode == op.Capability else set()
    capabilities |= {
        spec.value for spec in module.gated_uses if spec.kind_name == "Capability" and name in spec.extensions
    }
    causes = [module.definition(id) for id in module.non_semantic_sets if name == "SPV_KHR_non_semantic_info"]
    for spec, use in module.gated_uses.items():
        if name in spec.extensions or not capabilities.isdisjoint(spec.capabilities):
            causes.append(use)
    return [cause.index for cause in causes]


def require_declarations(needs: Needs) -> None:
    """Runs last, since it leaves out what the other rules have already asked for more exactly."""
    module = needs.module
    wanted = [capability for capability in module.capabilities if _is_open(needs, _formula(capability))]
    extensions = [name for name in module.extensions if _is_open(needs, SPIRV_EXTENSIONS.get(name))]
    if not wanted and not extensions:
        return
    if wanted:
        _Tracer(needs, set(wanted)).trace()
    known = [_routes(each.options) for each in needs.requirements() if each.options and not each.is_limit]
    # Features go first, since their extensions often cover the rest.
    for capability in sorted(wanted, key=_needs_no_feature):
        # One that is only implied counts where it is used; all subgroup operations rest on the basic ones.
        is_used = capability in needs.capability_uses or capability == Capability.GroupNonUniform
        if is_used or is_declared(module, capability):
            _require_capability(needs, capability, known)
    for name in extensions:
        formula, declaration = SPIRV_EXTENSIONS.get(name), module.extensions[name]
        if name in module.grammar.extensions and not _follows(formula, known):
            uses = [use for spec, use in module.gated_uses.items() if name in spec.extensions and use.function]
            requirement = _declared(name, formula, uses[0] if uses else declaration, 8741 if formula is None else 8742)
            needs.include(requirement, needs.chosen)


def _is_open(needs: Needs, formula: str | None) -> bool:
    return formula != "" and not needs.is_met(formula)


def _formula(capability: int) -> str | None:
    if capability == Capability.VariablePointers:
        return "variablePointers+variablePointersStorageBuffer"
    return CAPABILITIES.get(capability)


def _needs_no_feature(capability: int) -> bool:
    return (CAPABILITIES.get(capability) or "").startswith(("1.", "VK_"))


def _require_capability(needs: Needs, capability: int, known: list[list[set[str]]]) -> None:
    module, formula = needs.module, _formula(capability)
    if _follows(formula, known):
        return
    name, use = module.grammar.name_of("Capability", capability), needs.capability_uses.get(capability)
    at = module.capabilities[capability] if use is None else use.first
    requirement = _declared(name, formula, at, 8739 if formula is None else 8740)
    # Graphs have no functions to trace, and untyped pointers hide what memory holds.
    traceable = name in TRACED and bool(needs.chosen) and Capability.UntypedPointersKHR not in module.capabilities
    if use is None and traceable and is_declared(module, capability):
        requirement.unused = True
        requirement.reason = f"the capability {name} is declared but unused, and must be enabled all the same"
        requirement.help = _UNUSED_HELP
    needs.include(requirement, [] if requirement.unused else needs.chosen if use is None else list(use.entries))
    if formula is not None:
        known.append(_routes(requirement.options))


def _declared(name: str, formula: str | None, at: Instruction, rule: int) -> Requirement:
    requirement = Requirement(parse_formula(formula), phrase(name), at.index, rule)
    requirement.help = ADVICE.get(name, "")
    return requirement


def _routes(options: list[list[Condition]]) -> list[set[str]]:
    """Each way to meet a formula, as all that a device then has, down to the version or extension of each feature."""
    routes: list[set[str]] = []
    for option in options:
        found = [{_key(condition) for condition in option}]
        for condition in option:
            if condition.kind == FEATURE:
                version, extensions, _ = FEATURES[condition.name]
                sources = list(extensions) + ([version_name(version)] if version else [])
                found = [route | {source} for route in found for source in sources]
        routes += found
    return routes


def _key(condition: Condition) -> str:
    return f"{condition.name}&{condition.value}" if condition.value and condition.name[0] != "1" else condition.name


def _follows(formula: str | None, known: list[list[set[str]]]) -> bool:
    options = [{_key(condition) for condition in option} for option in parse_formula(formula)]
    for routes in known:
        if all(any(option <= route for option in options) for route in routes):
            return True
    return False


@final
class _Tracer:
    """Finds the uses of the `wanted` capabilities that the grammar and scalar types show. Other rules add theirs."""

    def __init__(self, needs: Needs, wanted: set[int]) -> None:
        self._wanted = wanted
        # Those of which the code may still tell something new.
        self._open: set[int] = set()
        self.needs = needs
        self.module = needs.module
        self._has_enumerants: dict[int, bool] = {}
        self._traced: set[tuple[int, int]] = set()

    def trace(self) -> None:
        module = self.module
        for index in self.needs.chosen:
            entry = module.entry_points[index]
            for declaration in [entry.declaration, *entry.modes]:
                self._enumerants(declaration)
        for decoration in module.decorations:
            self._decoration(decoration)
        in_code = [spec for spec in module.gated_uses if spec.kind_name not in _OUTSIDE_CODE]
        for capability in self._wanted:
            may_show = capability in _UNGATED or any(capability in spec.capabilities for spec in in_code)
            if may_show and not self._is_settled(capability):
                self._open.add(capability)
        for instruction in module.instructions:
            if not self._open:
                return
            if instruction.function and not instruction.broken:
                self._instruction(instruction)

    def _is_settled(self, capability: int) -> bool:
        use = self.needs.capability_uses.get(capability)
        return use is not None and use.first.function != 0 and len(use.entries) == len(self.needs.chosen)

    def _use(self, capability: int, at: Instruction) -> None:
        if capability in self._wanted:
            self.needs.credit(capability, at)
            if self._is_settled(capability):
                self._open.discard(capability)

    def _credit(self, spec: Spec | None, at: Instruction) -> None:
        """Any one of a spec's capabilities enables it, and those that are declared come before those implied."""
        if spec is None or not self._is_wanted(spec):
            return
        present = [capability for capability in spec.capabilities if capability in self.module.capabilities]
        for capability in [each for each in present if is_declared(self.module, each)] or present[:1]:
            self._use(capability, at)

    def _is_wanted(self, spec: Spec) -> bool:
        return any(capability in self._wanted for capability in spec.capabilities)

    def _instruction(self, instruction: Instruction) -> None:
        type, opcode = instruction.type, instruction.opcode
        if type.form == forms.TYPED_POINTER:
            if type.storage > 0xFF:
                self._credit(self.module.grammar.core.kind("StorageClass").enumerant(type.storage), instruction)
            # A block's other members are not used by pointing at the block.
            type = type.element if opcode == op.Variable or not type.element.contains & forms.STRUCT else type
        if type.contains & _SIZED:
            for form, capability in _TYPE_CAPABILITIES:
                if type.contains & form:
                    self._use(capability, instruction)
        spec = self.module.spec(instruction)
        # The capabilities of an atomic are alternatives by width, which its own rule tells apart.
        if not opcodes.is_a(opcode, opcodes.ATOMIC):
            self._credit(spec, instruction)
        if spec is not None and opcode != op.ExtInst and self._takes_enumerants(spec):
            if instruction.size > spec.plain_operands + 1 or opcode not in (op.Load, op.Store):
                self._enumerants(instruction)

    def _takes_enumerants(self, spec: Spec) -> bool:
        known = self._has_enumerants.get(spec.value)
        if known is None:
            known = any(each.kind.category >= specs.VALUE_ENUM or each.kind.name == "IdScope" for each in spec.operands)
            self._has_enumerants[spec.value] = known
        return known

    def _enumerants(self, instruction: Instruction) -> None:
        for operand in operands_of(self.module, instruction):
            value = instruction.word(operand.position)
            if operand.kind.name == "IdScope" and self.module.integer(value) == Scope.Device:
                self._use(Capability.VulkanMemoryModelDeviceScope, instruction)
            for spec in _enumerants_of(operand, value):
                self._credit(spec, instruction)

    def _decoration(self, decoration: Decoration) -> None:
        core = self.module.grammar.core
        is_builtin = decoration.kind == Kind.BuiltIn
        spec = core.kind("BuiltIn" if is_builtin else "Decoration").enumerant(
            decoration.value if is_builtin else decoration.kind
        )
        if is_builtin and decoration.value == BuiltIn.PointSize:
            for site in self._sites(decoration):
                reached = self.module.functions[site.function].stages
                if reached & stages.TESSELLATION:
                    self.needs.credit(Capability.TessellationPointSize, site)
                if reached & stages.GEOMETRY:
                    self.needs.credit(Capability.GeometryPointSize, site)
        elif spec is not None and self._is_wanted(spec):
            for site in self._sites(decoration):
                self._credit(spec, site)

    def _sites(self, decoration: Decoration) -> list[Instruction]:
        # One member of a struct stands for the rest, unless it is a built-in, of which there are few.
        if decoration.member >= 0 and decoration.kind != Kind.BuiltIn:
            if (decoration.target, decoration.kind) in self._traced:
                return []
            self._traced.add((decoration.target, decoration.kind))
        return self.needs.sites(decoration, True)


def _enumerants_of(operand: Operand, value: int) -> list[Spec | None]:
    if operand.kind.category == specs.VALUE_ENUM:
        return [operand.kind.enumerant(value)]
    if operand.kind.category == specs.BIT_ENUM:
        return [operand.kind.enumerant(1 << bit) for bit in range(value.bit_length()) if value >> bit & 1]
    return []

"""The steps of `fix`, and what each answers to. `check` reads the same table, to know which are worth a trial."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shadewright.base.diagnostics import Diagnostic
from shadewright.base.target import SPIRV_1_3
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, ExecutionMode
from shadewright.repair.goal import Goal
from shadewright.spirv.module import Module

NON_SEMANTIC: Final = "SPV_KHR_non_semantic_info"
FORWARD_REFERENCES: Final = "SPV_KHR_relaxed_extended_instruction"
MISORDERED: Final = ["undefined-id", "extended-set"]
_REFLECTION: Final = ["SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type"]
_ARB_SUBGROUPS: Final = {
    Capability.SubgroupBallotKHR: "SPV_KHR_shader_ballot",
    Capability.SubgroupVoteKHR: "SPV_KHR_subgroup_vote",
}
_ATOMIC_RULES: Final = ("06284", "06285", "06286")
_ABSENCES: Final = ["missing-capability", "missing-extension", "image-capability", "capability-not-in-target"]
_REFUSALS: Final = ["capability-not-in-target", "spirv-version", "device-feature", "device-version"]
# A device is not asked about a module that its target refuses, so those errors may hide the device's.
_UNFIT: Final = [*_REFUSALS, "execution-mode"]


@final
class Step:
    """`action` names a function under `repair`. `remedy` completes "`shadewright fix` ..." for the errors that it ends.

    It is due only if there is an error with one of the `codes`, and its `condition` holds.
    """

    def __init__(
        self,
        kind: str,
        action: str,
        remedy: str,
        codes: list[str],
        condition: Callable[[Module, Goal], bool] | None = None,
    ) -> None:
        self.kind = kind
        self.action = action
        self.remedy = remedy
        self.codes = codes
        self.condition = condition

    def is_due(self, module: Module, goal: Goal) -> bool:
        return bool(goal.errors_of(self.codes)) and (self.condition is None or self.condition(module, goal))


def refused_declarations(module: Module, goal: Goal) -> tuple[list[int], list[str]]:
    """The capabilities and extensions that an error points at, and that the code might do without."""
    blamed = [error.instruction for error in goal.errors_of(_REFUSALS)]
    capabilities = [each for each, at in module.capabilities.items() if at.index in blamed]
    extensions = [name for name, at in module.extensions.items() if at.index in blamed]
    return [each for each in capabilities if not _is_pinned(module, each)], extensions


def _is_pinned(module: Module, capability: int) -> bool:
    """Something that no sweep removes needs this very capability."""
    for spec, at in module.gated_uses.items():
        if spec.capabilities == [capability] and (at.function or at is module.memory_model):
            return True
    return False


def refused_reflection(module: Module, goal: Goal) -> list[str]:
    return [name for name in _REFLECTION if name in module.extensions and goal.lacks_extension(name)]


def refused_subgroups(module: Module, goal: Goal) -> list[tuple[int, str]]:
    """The capability and extension of each kind of ARB operation that is used, and that core ones could replace."""
    return [
        (capability, extension)
        for capability, extension in _ARB_SUBGROUPS.items()
        if capability in module.capabilities
        and goal.lacks_extension(extension)
        and goal.newest_spirv() >= SPIRV_1_3
        and any(capability in spec.capabilities for spec in module.gated_uses)
    ]


def refuses_forward_references(module: Module, goal: Goal) -> bool:
    return FORWARD_REFERENCES in module.extensions and goal.lacks("shaderRelaxedExtendedInstruction")


def _may_look_ahead(module: Module, goal: Goal) -> bool:
    return bool(goal.errors_of(MISORDERED)) or refuses_forward_references(module, goal)


def _refuses_declarations(module: Module, goal: Goal) -> bool:
    capabilities, extensions = refused_declarations(module, goal)
    return bool(capabilities or extensions)


def _refuses_non_semantic(module: Module, goal: Goal) -> bool:
    return bool(module.non_semantic_sets) and goal.lacks_extension(NON_SEMANTIC)


def _refuses_float_atomics(_module: Module, goal: Goal) -> bool:
    return any((error.vuid or "").endswith(_ATOMIC_RULES) for error in goal.errors)


def _refuses_local_size_id(module: Module, goal: Goal) -> bool:
    is_used = any(each.has_mode(ExecutionMode.LocalSizeId) for each in module.entry_points)
    return is_used and (goal.lacks("maintenance4") or bool(goal.errors_of(["execution-mode"])))


_REORDER: Final = Step(
    "forward-references", "forward_references.remove_forward_references", "reorders the debug information",
    MISORDERED + _UNFIT, _may_look_ahead,
)  # fmt: skip
_UNDECLARE: Final = Step(
    "declarations", "declarations.remove_refused", "removes the declaration, which nothing needs",
    _REFUSALS, _refuses_declarations,
)  # fmt: skip
# The only repairs that a device can ask of a valid module.
FOR_VALID: Final = [_REORDER, _UNDECLARE]
REPAIRS: Final = [
    Step(
        "debug", "debug_faults.mend_operands", "mends it, and keeps the rest of the debug information",
        ["id-zero", "undefined-id", "debug-operand"],
    ),
    _REORDER,
    Step("declarations", "declarations.add_missing", "adds the declaration", _ABSENCES),
    Step(
        "debug", "debug_faults.remove_preambles", "removes the lines that were put in front of the text",
        ["debug-position"],
    ),
    Step("debug", "debug_faults.forget_positions", "marks the position as unknown", ["debug-position"]),
    Step("interface", "declarations.complete_interfaces", "corrects the interface", ["interface"]),
    _UNDECLARE,
]  # fmt: skip
LOWERINGS: Final = [
    Step(
        "non-semantic", "stripping.remove_non_semantic", "removes it, and keeps lines and source text",
        _UNFIT, _refuses_non_semantic,
    ),
    Step(
        "non-semantic", "stripping.remove_reflection", "removes that data",
        _UNFIT, lambda module, goal: bool(refused_reflection(module, goal)),
    ),
    Step(
        "subgroups", "subgroups.use_core_subgroups", "replaces it with core subgroup operations",
        _UNFIT, lambda module, goal: bool(refused_subgroups(module, goal)),
    ),
    Step(
        "float-atomics", "rewriting.emulate_float_atomics", "replaces it with a compare-exchange loop",
        _UNFIT, _refuses_float_atomics,
    ),
    Step(
        "workgroup-size", "rewriting.replace_local_size_id", "gives the size in the older way",
        _UNFIT, _refuses_local_size_id,
    ),
    Step(
        "version", "rewriting.use_older_version", "lowers the version",
        _UNFIT, lambda module, goal: module.version > goal.newest_spirv(),
    ),
]  # fmt: skip
_ANSWERED: Final = {code for step in REPAIRS + LOWERINGS for code in step.codes}


def may_be_mended(module: Module, error: Diagnostic) -> bool:
    """Whether any step answers to its kind."""
    if error.code in ("id-zero", "undefined-id") and error.instruction is not None:
        # Debug information can do without an operand, but code cannot.
        at = module.instructions[error.instruction]
        return not at.block or at.opcode in (op.Line, op.ExtInst, op.ExtInstWithForwardRefsKHR)
    return error.code in _ANSWERED

"""What every rule is given: the module, the target, the options, and the means to report."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from shadewright.base.diagnostics import ERROR, WARNING, Diagnostic
from shadewright.base.rules import Rules
from shadewright.base.target import Target
from shadewright.grammar import specs
from shadewright.grammar.enums import Capability
from shadewright.grammar.load import vuid_name
from shadewright.spirv.describe import describe_type
from shadewright.spirv.instruction import MISSING, Instruction, Type
from shadewright.spirv.module import Module
from shadewright.spirv.names import Names
from shadewright.spirv.operands import id_positions, operands_of
from shadewright.spirv.relaxation import Relaxation
from shadewright.spirv.stages import describe_stages

MAX_DIAGNOSTICS: Final = 200
_CAPABILITY_BITS: Final = 61


class TooManyErrors(Exception):
    """Ends validation once a reader has more than enough to go on."""


@final
class Context:
    """When `lenient`, what an optional feature would allow is recorded in `relaxations` instead of reported."""

    def __init__(self, module: Module, target: Target, rules: Rules, lenient: bool) -> None:
        self.module = module
        self.target = target
        self.rules = rules
        self.lenient = lenient
        self.vulkan = target.vulkan
        self.version = module.version
        # One bit for each capability, shared with others, so that most absent ones need no look-up.
        self._capability_bits: i64 = 0
        for capability in module.capabilities:
            self._capability_bits |= 1 << i64(capability) % _CAPABILITY_BITS
        self.shader = Capability.Shader in module.capabilities
        self.kernel = Capability.Kernel in module.capabilities
        self.addressing = module.memory_model.word(1)
        self.memory_model = module.memory_model.word(2)
        self.before_legalization = rules.before_hlsl_legalization
        self.relax_logical_pointer = rules.relax_logical_pointer or rules.before_hlsl_legalization
        self.diagnostics: list[Diagnostic] = []
        self.most_diagnostics = MAX_DIAGNOSTICS
        self.relaxations: list[Relaxation] = []
        # Memos for `memory`: types found fit for a storage class, and where pointers come from.
        self.fit_contents: set[tuple[int, int]] = set()
        self.pointer_roots: dict[Instruction, Instruction] = {}
        self._reported: dict[tuple[int, str, int], Diagnostic] = {}
        self._mentioned: set[int] = set()
        self._names: Names | None = None
        self._users: dict[int, list[Instruction]] | None = None

    def has(self, capability: i64) -> bool:
        if capability == Capability.Shader:
            return self.shader
        bit = self._capability_bits >> capability % _CAPABILITY_BITS & 1
        return bit != 0 and capability in self.module.capabilities

    def has_extension(self, name: str) -> bool:
        return name in self.module.extensions

    def error(
        self, at: Instruction, code: str, message: str, vuid: int = 0, word: int = 0, help: str | None = None
    ) -> Diagnostic:
        """Reports once, however often it is called alike. Vulkan targets also get rule number `vuid`."""
        return self._report(ERROR, at, code, message, vuid, word, help)

    def warning(self, at: Instruction, code: str, message: str, word: int = 0, help: str | None = None) -> Diagnostic:
        return self._report(WARNING, at, code, message, 0, word, help)

    def _report(
        self, severity: str, at: Instruction, code: str, message: str, vuid: int, word: int, help: str | None
    ) -> Diagnostic:
        key = at.index, message, vuid
        if key in self._reported:
            return Diagnostic(code, message)
        if len(self.diagnostics) >= self.most_diagnostics:
            raise TooManyErrors
        rule = vuid_name(vuid) if vuid and self.vulkan else None
        index = None if at is MISSING else at.index
        diagnostic = Diagnostic(code, message, severity, None, index, word, rule, "", help)
        self._reported[key] = diagnostic
        self.diagnostics.append(diagnostic)
        return diagnostic

    def is_first_mention(self, id: int) -> bool:
        """So that one missing definition is one error, however many uses it has."""
        first = id not in self._mentioned
        self._mentioned.add(id)
        return first

    def tolerates(self, rule: str, at: Instruction, reason: str) -> bool:
        """Call it when the module needs the `Rules` field `rule`, which is off; if false, report the error."""
        if self.lenient and all(relaxation.rule != rule for relaxation in self.relaxations):
            self.relaxations.append(Relaxation(rule, at, reason))
        return self.lenient

    def stages_reaching(self, at: Instruction) -> int:
        return self.module.functions[at.function].stages

    def limit_stages(self, at: Instruction, allowed: int, what: str = "", vuid: int = 0) -> None:
        """Reports each entry point outside the `stages` mask `allowed` that reaches `at`. `what` names the thing."""
        if not self.module.functions[at.function].stages & ~allowed:
            return
        for entry in self.module.entries_reaching(at):
            if entry.stage & ~allowed:
                message = (
                    f"{what or self.opcode(at)} can be used only in {describe_stages(allowed)} shaders, "
                    f'but the {describe_stages(entry.stage)} entry point "{entry.name}" reaches it'
                )
                self.error(at, "wrong-stage", message, vuid)

    def users(self, id: int) -> list[Instruction]:
        """All that name `id` as an operand, names and decorations included.

        The first call indexes the whole module, so rules that common shaders reach use `Module.watched_users`.
        """
        if self._users is None:
            self._users = {}
            for instruction in self.module.instructions:
                for position in id_positions(self.module, instruction):
                    self._users.setdefault(instruction.word(position), []).append(instruction)
        return self._users.get(id, [])

    # The rest builds text, and is for messages only.

    def names(self) -> Names:
        if self._names is None:
            self._names = Names(self.module)
        return self._names

    def name(self, id: int) -> str:
        return self.names().of(id)

    def describe(self, type: Type) -> str:
        return describe_type(self.module, self.names(), type)

    def opcode(self, instruction: Instruction) -> str:
        return self.module.opcode_name(instruction)

    def enumerant(self, kind: str, value: int) -> str:
        return self.module.grammar.name_of(kind, value)

    def operand_name(self, instruction: Instruction, position: int) -> str:
        """ "the Pointer of OpLoad", from the grammar."""
        for operand in operands_of(self.module, instruction):
            if operand.position == position:
                name = "result type" if operand.kind.category == specs.RESULT_TYPE else operand.name or "operand"
                return f"the {name} of {self.opcode(instruction)}"
        return f"word {position} of {self.opcode(instruction)}"

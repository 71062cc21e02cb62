"""Runs the steps of `repair` on a module, judging it again after each that changes it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Final, TypeAlias, final

from shadewright.api.binary import Binary, has_failed
from shadewright.api.lowering import Settings
from shadewright.api.validity import Validity, validated
from shadewright.base.diagnostics import WARNING, Diagnostic, Report, ShaderError
from shadewright.base.rules import Rules
from shadewright.repair.goal import Goal
from shadewright.repair.steps import FOR_VALID, LOWERINGS, REPAIRS, Step
from shadewright.spirv.module import Module
from shadewright.validate.context import MAX_DIAGNOSTICS

if TYPE_CHECKING:
    from shadewright.repair.edit import Edit

Action: TypeAlias = "Callable[[Edit, Goal], None]"
# An error keeps its code and message while others are mended around it.
Key = tuple[str, str]
_MOST_ROUNDS: Final = 8


@final
class Mending:
    """`module` is the newest state, `errors` are what is still wrong with it, and `changes` lead there.

    `validity` is of that state if it is valid, and `verdict` is then the device's, without places.
    """

    def __init__(
        self, original: Validity, settings: Settings, rules: Rules, verdict: list[Diagnostic] | None = None
    ) -> None:
        """`verdict` is the device's on the `original`, if that is known."""
        self.binary = original.binary
        self.changes: list[dict[str, object]] = []
        self._settings = settings
        self._rules = rules
        self._device = None if settings.device is None or settings.device.is_webgpu else settings.device
        self._goal = Goal(settings.target, self._device)
        self._remedies: dict[Key, str] = {}
        self._obstacles: list[Diagnostic] = []
        # Validation marks the faults that it finds and stops at some number of them, so only a pass can be reused.
        is_reusable = original.entry == settings.entry and not has_failed(original.diagnostics)
        self.module = self.binary.module if is_reusable else self.binary.reread()
        self.validity: Validity | None = original
        # A verdict that was placed in source code no longer names its instructions.
        if is_reusable and verdict is not None and self.binary.program is None:
            self.verdict = verdict
        else:
            self.validity, self.verdict = self._judged(original) if is_reusable else self._judge(self.module)
        self._goal.errors = self._first_errors = _errors(self.verdict)

    @property
    def errors(self) -> list[Diagnostic]:
        return self._goal.errors

    def repair(self) -> None:
        # One fault can hide the next, since the rules skip whatever rests on it.
        for _ in range(_MOST_ROUNDS):
            count = len(self.changes)
            self._run(REPAIRS if self.validity is None else FOR_VALID)
            if count == len(self.changes):
                return

    def lower(self) -> None:
        if any(step.is_due(self.module, self._goal) for step in LOWERINGS) and self.is_valid():
            count = len(self.changes)
            self._run(LOWERINGS)
            # An error that has gone may have stood for a needless declaration too.
            if count < len(self.changes):
                self.repair()

    def is_valid(self) -> bool:
        """For some target and device, if not for those given."""
        if all(error.code.startswith("device-") for error in self.errors):
            return True
        binary = Binary(None, Binary(None, self.module).reread())
        return not has_failed(validated(binary, None, self._rules, True).diagnostics)

    def _is_readable(self) -> bool:
        """A step must know where each instruction's ids are, and every rule that applies."""
        return self.module.complete and all(fault.severity == WARNING for fault in self.module.faults)

    def _run(self, steps: list[Step]) -> None:
        for step in steps:
            if step.is_due(self.module, self._goal):
                self.apply(step.kind, _action(step.action), step.remedy)

    def apply(self, kind: str, action: Action, remedy: str = "") -> None:
        if not self._is_readable():
            return
        from shadewright.repair.edit import Edit

        edit = Edit(self.module)
        try:
            action(edit, self._goal)
        except ShaderError as error:
            self._obstacles += error.report.diagnostics[:1]
            return
        edit.commit()
        if not edit.changes or edit.module.data == self.module.data:
            return
        validity, verdict = self._judge(edit.module)
        errors = _errors(verdict)
        left, before = _keys(errors), _keys(self.errors)
        harm = [each for each in errors if _key(each) not in before and not each.code.startswith("device-")]
        if harm and remedy and self.is_valid():
            # If the module cannot do without a declaration after all, the error itself says so.
            self._obstacles += harm[:1] if kind != "declarations" else []
            return
        self._remedies |= dict.fromkeys(before - left, remedy)
        self.module, self._goal.errors, self.validity, self.verdict = edit.module, errors, validity, verdict
        self.changes += [{"kind": kind, "description": change} for change in edit.changes]

    def _judge(self, module: Module) -> tuple[Validity | None, list[Diagnostic]]:
        """All its errors, however many, and without their places."""
        settings, binary = self._settings, Binary(self.binary.name, module)
        binary.diagnostics, binary.is_specialized = self.binary.diagnostics, self.binary.is_specialized
        target, lenient = settings.target, settings.target is None or settings.device is not None
        result = validated(binary, target, self._rules, lenient, sys.maxsize)
        if has_failed(result.diagnostics):
            return None, result.diagnostics
        return self._judged(Validity(binary, target, self._rules, lenient, settings.entry, result))

    def _judged(self, validity: Validity) -> tuple[Validity | None, list[Diagnostic]]:
        device = self._settings.device
        return validity, [] if device is None else validity.verdicts([device], self._settings.constants)[0]

    def offer(self, diagnostics: list[Diagnostic]) -> None:
        """Tells the original module's errors which of them are mended. Nothing is promised if it brings new ones."""
        left = _keys(self.errors)
        if not self._remedies or not left <= _keys(self._first_errors):
            return
        options = " --target ..." * (self._settings.target is not None) + " --device ..." * (self._device is not None)
        command = f"`shadewright fix {self.binary.name or 'SHADER'}{options}`"
        for diagnostic in diagnostics:
            remedy = self._remedies.get(_key(diagnostic))
            # The reports for several devices share the errors of validation.
            if remedy and _key(diagnostic) not in left and remedy not in (diagnostic.help or ""):
                offer = f"{'once the other errors are gone, ' if left else ''}{command} {remedy}"
                # Other advice is the same repair, done by hand.
                has_other_way = diagnostic.help is not None and diagnostic.code.endswith(("-version", "execution-mode"))
                diagnostic.help = f"{offer}; or {diagnostic.help}" if has_other_way else offer

    def failure(self, diagnostics: list[Diagnostic]) -> ShaderError:
        """The errors that are left, as they stand among the original module's `diagnostics` where they do."""
        left, known = _keys(self.errors), _keys(diagnostics)
        new = [each for each in self.errors if _key(each) not in known][:MAX_DIAGNOSTICS]
        steps = "; ".join(str(each["description"]) for each in self.changes)
        for error in Binary(self.binary.name, self.module).placed(new):
            error.note(f"this is in the module as changed so far: {steps}")
        errors = [each for each in diagnostics if _key(each) in left] + new
        for obstacle in self._obstacles:
            errors[0].note(f"it cannot be lowered: {obstacle.message}")
        return ShaderError(Report(errors))


@cache
def _action(path: str) -> Action:
    file, _, name = path.partition(".")
    action: Action = getattr(import_module(f"shadewright.repair.{file}"), name)
    return action


def _errors(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return [each for each in diagnostics if each.severity != WARNING]


def _key(diagnostic: Diagnostic) -> Key:
    return diagnostic.code, diagnostic.message


def _keys(diagnostics: list[Diagnostic]) -> set[Key]:
    return {_key(each) for each in diagnostics}


def lowered(
    validity: Validity, settings: Settings, rules: Rules, verdict: list[Diagnostic]
) -> tuple[Validity, list[dict[str, object]]]:
    """A valid module without the errors of its device's `verdict`, and the changes. Raises `ShaderError` otherwise."""
    mending = Mending(validity, settings, rules, verdict)
    mending.repair()
    mending.lower()
    if mending.errors or mending.validity is None:
        raise mending.failure(verdict)
    return mending.validity, mending.changes


def offer_fix(validity: Validity, settings: Settings, rules: Rules, diagnostics: list[Diagnostic]) -> None:
    """Tries the fix, so that exactly those errors say so that it mends."""
    mending = Mending(validity, settings, rules, diagnostics)
    mending.repair()
    mending.lower()
    mending.offer(diagnostics)

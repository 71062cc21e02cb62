"""One requirement, and the collector that the rules add to."""

from __future__ import annotations

from collections.abc import Callable
from typing import final

from shadewright.base.diagnostics import Location
from shadewright.device.conditions import LIMIT, MET, Condition, formula_state, parse_formula, vulkan_stage
from shadewright.device.model import Device, guaranteed
from shadewright.grammar.enums import Decoration as Kind
from shadewright.grammar.load import vuid_name
from shadewright.spirv import forms, opcodes, stages
from shadewright.spirv.instruction import Decoration, Instruction, Type
from shadewright.spirv.module import Module
from shadewright.spirv.specialize import Constants


@final
class Requirement:
    """A device must meet all the conditions of one of `options` in order to do `what`.

    With no options, nothing in Vulkan allows it. `unused` marks a declaration that no chosen entry point makes use of.
    """

    def __init__(self, options: list[list[Condition]], what: str, place: int | Location | None, rule: int) -> None:
        self.options = options
        self.what = what
        self.instruction = place if isinstance(place, int) else None
        self._location = place if isinstance(place, Location) else None
        # Finds the place of `instruction`, once that is asked for, and with disassembly if that is wanted.
        self.locator: Callable[[int, bool], Location] | None = None
        self.rule = rule
        self.entry_points: list[str] = []
        self.unused = False
        self.reason = ""
        self.help = ""

    @property
    def location(self) -> Location:
        if self._location is None and self.locator is not None:
            self._location = self._find(True)
        return self._location or Location()

    @location.setter
    def location(self, location: Location) -> None:
        self._location = location

    def _find(self, disassembles: bool) -> Location:
        if self.locator is None or self.instruction is None:
            return Location()
        return self.locator(self.instruction, disassembles)

    @property
    def vuid(self) -> str | None:
        return vuid_name(self.rule) if self.rule else None

    @property
    def is_limit(self) -> bool:
        return bool(self.options) and self.options[0][0].kind == LIMIT

    def is_guaranteed(self, vulkan: int) -> bool:
        """It is a limit that every device of that version reaches, if it has the stage or feature at all."""
        floor = guaranteed(self.options[0][0].name, vulkan) if self.is_limit else None
        return floor is not None and self.options[0][0].fits(floor, Device("", vulkan, True))

    def state(self, device: Device) -> int:
        return formula_state(self.options, device)

    def to_dict(self) -> dict[str, object]:
        place = self._location or self._find(False)
        return {
            "what": self.what,
            "any_of": [[condition.to_dict() for condition in option] for option in self.options],
            "entry_points": self.entry_points.copy(),
            "unused": self.unused,
            "instruction": self.instruction,
            **place.to_dict(),
            "vuid": self.vuid,
        }

    def __repr__(self) -> str:
        return f"<Requirement to {self.what}>"


def limit(name: str, value: int, what: str, place: int | Location, rule: int) -> Requirement:
    return Requirement([[Condition(LIMIT, name, value)]], what, place, rule)


@final
class Use:
    """The first instruction that does something, and the chosen entry points that do it, as indexes."""

    def __init__(self, first: Instruction) -> None:
        self.first = first
        self.entries: set[int] = set()
        self.last_function = 0


@final
class Needs:
    """Collects requirements and uses of capabilities. What no chosen entry point reaches is left out.

    If there are `devices`, so is what all of them meet, which is nearly everything.
    """

    def __init__(self, module: Module, constants: Constants, chosen: list[int], devices: list[Device]) -> None:
        self._devices = devices
        self._met_formulas: dict[str, bool] = {}
        self._holders: dict[Type, list[Instruction]] | None = None
        self.module = module
        self.constants = constants
        self.chosen = chosen
        self.capability_uses: dict[int, Use] = {}
        self._chosen = set(chosen)
        self._found: dict[str, tuple[Requirement, Use]] = {}
        self._owners: dict[int, list[int]] | None = None

    def is_met(self, formula: str | None) -> bool:
        if formula is None or not self._devices:
            return False
        met = self._met_formulas.get(formula)
        if met is None:
            met = self._met_formulas[formula] = self._all_meet(parse_formula(formula))
        return met

    def is_open(self, name: str, value: int) -> bool:
        """Whether a limit is worth describing."""
        condition = Condition(LIMIT, name, value)
        for device in self._devices:
            if condition.state(device) != MET:
                return True
        return not self._devices

    def _all_meet(self, options: list[list[Condition]]) -> bool:
        for device in self._devices:
            if formula_state(options, device) != MET:
                return False
        return bool(self._devices)

    def add(
        self, formula: str | None, what: str, at: Instruction, rule: int, help: str = "", mask: int = stages.ALL
    ) -> None:
        """For the entry points that reach `at` and whose stage is in `mask`. No device meets the formula None."""
        if self.is_met(formula):
            return
        key = f"{formula} {what}"
        found = self._found.get(key)
        use = Use(at) if found is None else found[1]
        self._extend(use, at, mask)
        if found is None and use.entries:
            requirement = Requirement(parse_formula(formula), what, at.index, rule)
            requirement.help = help
            self._found[key] = (requirement, use)

    def add_stages(self, name: str, what: str, at: Instruction, rule: int, also: str = "") -> None:
        """Each stage that reaches `at` must be in the mask property `name`."""
        reached = self.module.functions[at.function].stages if at.function else stages.ALL
        for bit in range(reached.bit_length()):
            stage = reached & 1 << bit & ~stages.KERNEL
            if stage:
                where = f"{what} in {stages.describe_stages(stage)} shaders"
                self.add(f"{also}{name}&{vulkan_stage(stage)}", where, at, rule, "", stage)

    def add_limit(self, name: str, value: int, what: str, at: Instruction, rule: int) -> None:
        self.include(limit(name, value, what, at.index, rule), self.reaching(at))

    def add_entry_limit(
        self, name: str, value: int, what: str, place: int | Location, rule: int, entry: int, help: str = ""
    ) -> None:
        requirement = limit(name, value, what, place, rule)
        requirement.help = help
        self.include(requirement, [entry])

    def include(self, requirement: Requirement, entries: list[int]) -> None:
        """`entries` is empty only for a declaration, which holds whoever uses it."""
        if self._all_meet(requirement.options):
            return
        first = requirement.options[0][0] if requirement.options else None
        key = requirement.what if first is None else f"{first.name} {first.amount()} {requirement.what}"
        chosen = self._chosen.intersection(entries)
        if chosen or not requirement.is_limit:
            if key not in self._found:
                self._found[key] = (requirement, Use(self.module.memory_model))
            self._found[key][1].entries |= chosen

    def credit(self, capability: int, at: Instruction) -> None:
        """`at` makes use of `capability`."""
        if capability in self.module.capabilities:
            use = self.capability_uses.get(capability) or Use(at)
            self._extend(use, at, stages.ALL)
            if use.entries:
                self.capability_uses[capability] = use
                if at.function and not use.first.function:
                    use.first = at

    def reaching(self, at: Instruction) -> list[int]:
        """The entry points that run `at`, or that own it if it is a variable or a mode; otherwise the chosen ones."""
        if at.function:
            return self.module.functions[at.function].entries
        if self._owners is None:
            self._owners = _owners(self.module)
        return self._owners.get(at.index, self.chosen)

    def users(self, variable: Instruction) -> list[Instruction]:
        """Its first use in each function, or the variable itself if nothing uses it."""
        firsts: list[Instruction] = []
        for user in self.module.watched_users(variable):
            if not firsts or firsts[-1].function != user.function:
                firsts.append(user)
        return firsts or [variable]

    def sites(self, decoration: Decoration, with_whole: bool) -> list[Instruction]:
        """Where its target is used. A use of the whole struct counts for a built-in member only `with_whole`."""
        module = self.module
        target = module.definition(decoration.target)
        if decoration.member < 0:
            return self.users(target) if target.watched and not target.function else [target]
        if self._holders is None:
            self._holders = {}
            for variable in module.variables:
                self._holders.setdefault(forms.without_arrays(variable.type.element), []).append(variable)
        sites: list[Instruction] = []
        for variable in self._holders.get(module.type(decoration.target), []):
            if decoration.kind != Kind.BuiltIn:
                sites += self.users(variable)
                continue
            position = 5 if variable.type.element.form & forms.ARRAY else 4
            for user in module.watched_users(variable):
                picks = opcodes.is_a(user.opcode, opcodes.ACCESS_CHAIN) and user.size > position
                if module.integer(user.word(position)) == decoration.member if picks else with_whole:
                    sites.append(user)
        return sites

    def requirements(self) -> list[Requirement]:
        entries = self.module.entry_points
        for requirement, use in self._found.values():
            names = [entries[index].name for index in (use.entries if len(entries) == 1 else sorted(use.entries))]
            requirement.entry_points = names if len(names) < 2 else list(dict.fromkeys(names))
        return [requirement for requirement, _ in self._found.values()]

    def _extend(self, use: Use, at: Instruction, mask: int) -> None:
        if at.function and at.function == use.last_function:
            return
        use.last_function = at.function
        if len(use.entries) < len(self.chosen):
            for index in self.reaching(at):
                if index in self._chosen and self.module.entry_points[index].stage & mask:
                    use.entries.add(index)


def _owners(module: Module) -> dict[int, list[int]]:
    owners: dict[int, list[int]] = {variable.index: [] for variable in module.variables}
    for index, entry in enumerate(module.entry_points):
        listed = [module.definition(id) for id in entry.interface]
        for owned in [entry.declaration, *entry.modes, *entry.variables, *listed]:
            owners.setdefault(owned.index, []).append(index)
    return owners

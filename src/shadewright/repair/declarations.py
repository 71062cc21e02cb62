"""Makes capabilities, extensions and interfaces fit the code."""
# interpreted

from __future__ import annotations

from shadewright.back.spirv.section import text_words
from shadewright.base.target import SPIRV_1_4
from shadewright.device.declarations import is_declared
from shadewright.device.phrases import TRACED, UNTRACED
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, StorageClass
from shadewright.repair.edit import Edit, counted
from shadewright.repair.goal import Goal
from shadewright.repair.steps import refused_declarations
from shadewright.spirv.capabilities import Declared
from shadewright.spirv.module import Module
from shadewright.spirv.names import Names
from shadewright.spirv.writer import MAX_INSTRUCTION_WORDS

# A shader that seems to need one of these has some other fault.
_NEVER_ADDED = {Capability.Kernel, Capability.Addresses, Capability.Linkage}


def add_missing(edit: Edit, _goal: Goal) -> None:
    redeclare(edit, [], [])


def remove_refused(edit: Edit, goal: Goal) -> None:
    """Those that nothing uses, and that the target or the device does not have."""
    _remove_unused(edit, *refused_declarations(edit.module, goal))


def remove_needless(edit: Edit, _goal: Goal) -> None:
    _remove_unused(edit, list(edit.module.capabilities), list(edit.module.extensions))


def _remove_unused(edit: Edit, capabilities: list[int], extensions: list[str]) -> None:
    module = edit.module
    capabilities = [each for each in capabilities if _shows_its_uses(module, each)]
    needed = _needed(module, capabilities, extensions).capabilities
    if not set(capabilities).isdisjoint(needed):
        swept = Edit(module)
        count = swept.sweep()
        if set(_needed(swept.module, capabilities, extensions).capabilities) < set(needed):
            edit.restart(swept.module)
            edit.changes.append(f"removed {counted(count, 'declaration')} of unused types and constants")
    redeclare(edit, capabilities, extensions)


def _shows_its_uses(module: Module, capability: int) -> bool:
    """Others may allow what is known only at run time, such as a ray's flags."""
    name = module.grammar.name_of("Capability", capability)
    if name in TRACED:
        return Capability.UntypedPointersKHR not in module.capabilities
    if name in UNTRACED:
        return not name.endswith("Indexing") and not name.startswith("VariablePointers")
    return capability in (Capability.Linkage, Capability.Groups, Capability.StorageImageExtendedFormats)


def _needed(module: Module, capabilities: list[int], extensions: list[str]) -> Declared:
    kept = [each for each in module.capabilities if is_declared(module, each) and each not in capabilities]
    return Declared(module, kept, [name for name in module.extensions if name not in extensions])


def redeclare(edit: Edit, capabilities: list[int], extensions: list[str]) -> None:
    """Commits. Then declares what the code needs, and of these capabilities and extensions only what it needs."""
    edit.commit()
    module = edit.module
    enabled = _needed(module, capabilities, extensions).enabled if capabilities else set()
    unused = [each for each in capabilities if is_declared(module, each) and each not in enabled]
    needed = _needed(module, unused, extensions)
    added = [each for each in needed.capabilities if each not in module.capabilities]
    if not _NEVER_ADDED.isdisjoint(needed.enabled.difference(module.capabilities)):
        return
    # What was only implied by one that goes must now be declared.
    added += [each for each in needed.capabilities if unused and each not in added and not is_declared(module, each)]
    for instruction in module.instructions:
        if instruction.opcode == op.Capability and instruction.word(1) in unused:
            edit.remove(instruction)
            edit.changes.append(f"removed the capability {module.grammar.name_of('Capability', instruction.word(1))}")
        elif instruction.opcode == op.Extension and instruction.string(1) not in needed.extensions:
            edit.remove(instruction)
            edit.changes.append(f"removed the extension {instruction.string(1)}")
    for capability in added:
        edit.append(op.Capability, [capability])
        edit.changes.append(f"declared the capability {module.grammar.name_of('Capability', capability)}")
    for name in needed.extensions:
        if name not in module.extensions:
            edit.append(op.Extension, text_words(name))
            edit.changes.append(f"declared the extension {name}")


def complete_interfaces(edit: Edit, goal: Goal) -> None:
    module = edit.module
    blamed = {error.instruction for error in goal.errors_of(["interface"])}
    varyings = (StorageClass.Input, StorageClass.Output)
    unlisted = {each.id for each in module.variables if module.version < SPIRV_1_4 and each.word(3) not in varyings}
    for entry in [each for each in module.entry_points if each.declaration.index in blamed]:
        old = dict.fromkeys(entry.interface)
        new = [id for id in old | dict.fromkeys(each.id for each in entry.variables) if id not in unlisted]
        head, names = entry.declaration.words()[1 : entry.interface_start], Names(module)
        if new == entry.interface or len(head) + len(new) >= MAX_INSTRUCTION_WORDS:
            continue
        edit.replace(entry.declaration, entry.declaration.opcode, head + new)
        added = [names.of(id) for id in new if id not in old]
        if added:
            edit.changes.append(f'added {", ".join(added)} to the interface of "{entry.name}"')
        if extra := len(entry.interface) + len(added) - len(new):
            edit.changes.append(
                f'removed {counted(extra, "variable")} that the interface of "{entry.name}" cannot list'
            )

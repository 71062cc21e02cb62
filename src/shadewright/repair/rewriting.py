"""The lowerings that change types or control flow, and so go through the IR."""
# interpreted

from __future__ import annotations

from shadewright.back.spirv.driver import to_spirv
from shadewright.base.target import TARGETS, Target, spirv_version_name
from shadewright.device.operations import float_atomic_feature
from shadewright.device.vulkan_tables import FEATURES
from shadewright.front.spirv.driver import lift
from shadewright.grammar import op
from shadewright.ir.nodes import Value
from shadewright.ir.program import Program
from shadewright.passes.float_atomics import replace_float_atomics
from shadewright.passes.older_versions import lower_version, use_workgroup_size_built_in
from shadewright.repair.declarations import redeclare
from shadewright.repair.edit import Edit, counted
from shadewright.repair.goal import Goal


def emulate_float_atomics(edit: Edit, goal: Goal) -> None:
    program, lacking = lift(edit.module, True), set()

    def is_lacking(atomic: Value) -> bool:
        width = (atomic.operands[3] if atomic.opcode == op.AtomicStore else atomic).type.width
        feature = float_atomic_feature(atomic.opcode, atomic.operands[0].type.storage, width)
        if goal.lacks(feature if feature in FEATURES else None):
            lacking.add(atomic)
        return atomic in lacking

    replace_float_atomics(program, is_lacking)
    _write(edit, program)
    edit.changes.append(f"replaced {counted(len(lacking), 'float atomic')} with integer atomics on the same bits")
    module = edit.module
    capabilities = [
        each for each in module.capabilities if module.grammar.name_of("Capability", each).startswith("AtomicFloat")
    ]
    redeclare(edit, capabilities, [name for name in module.extensions if "_atomic_float" in name])


def replace_local_size_id(edit: Edit, _goal: Goal) -> None:
    program = lift(edit.module, True)
    if use_workgroup_size_built_in(program):
        _write(edit, program)
        edit.changes.append("gave the workgroup size without LocalSizeId")


def use_older_version(edit: Edit, goal: Goal) -> None:
    old, new = edit.module.version, goal.newest_spirv()
    program = lift(edit.module, True)
    lower_version(program, new)
    _write(edit, program, goal.target if goal.target and goal.target.spirv == new else None)
    edit.changes.append(f"lowered SPIR-V {spirv_version_name(old)} to {spirv_version_name(new)}")


def _write(edit: Edit, program: Program, target: Target | None = None) -> None:
    written = to_spirv(program, target or TARGETS[f"spv{spirv_version_name(program.version)}"])
    edit.restart(written.module_in(edit.module.grammar))

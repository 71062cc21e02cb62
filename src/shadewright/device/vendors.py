"""The rules of Qualcomm's tile shading and wait queues, and of ARM's graphs."""
# interpreted

from __future__ import annotations

from shadewright.device.needs import Needs
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, ExecutionMode, LoopControl, StorageClass
from shadewright.spirv import stages
from shadewright.spirv.instruction import Instruction


def require_vendors(needs: Needs) -> None:
    module = needs.module
    for entry in module.entry_points:
        if Capability.GraphARM in module.capabilities and entry.declaration.opcode == op.EntryPoint:
            help = "keep graphs and shaders in separate modules"
            needs.add(None, "run a shader from a module that declares graphs", entry.declaration, 9922, help)
        if Capability.TileShadingQCOM in module.capabilities and entry.stage == stages.FRAGMENT:
            needs.add("tileShadingFragmentStage", "shade tiles in fragment shaders", entry.declaration, 10699)
        if entry.has_mode(ExecutionMode.TileShadingRateQCOM):
            mode = entry.mode(ExecutionMode.TileShadingRateQCOM)
            what = f"shade tiles at a rate of {mode.word(3)} x {mode.word(4)}"
            for axis in range(2):
                needs.add_limit(f"maxTileShadingRate[{axis}]", mode.word(3 + axis), what, mode, 10702 + axis)
    for instruction in module.instructions:
        if instruction.opcode == op.ImageTexelPointer:
            if module.operand_type(instruction, 3).storage == StorageClass.TileAttachmentQCOM:
                needs.add("tileShadingAtomicOps", "use atomics on a tile attachment", instruction, 10706)
        elif instruction.opcode == op.LoopMerge and instruction.word(3) & LoopControl.MultipleWaitQueuesQCOM:
            _wait_queues(needs, instruction)


def _wait_queues(needs: Needs, merge: Instruction) -> None:
    # The parameters follow in the order of the bits, and no later bit with one is allowed in Vulkan.
    count = merge.word(merge.size - 1)
    needs.add_limit("maxShaderWaitQueues", count, f"use {count} wait queues in a loop", merge, 12426)

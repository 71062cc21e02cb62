"""Each function's blocks: that they end, where they branch, and that definitions dominate their uses."""

from __future__ import annotations

from mypy_extensions import i64

from shadewright.grammar import op
from shadewright.grammar.enums import ExecutionMode
from shadewright.spirv.flow import Flow, first_target, next_target
from shadewright.spirv.instruction import MISSING, Instruction
from shadewright.spirv.module import Function
from shadewright.spirv.operands import id_positions
from shadewright.validate.context import Context
from shadewright.validate.structure.constructs import check_constructs


def check_functions(context: Context) -> None:
    functions = context.module.functions
    defined = False
    for index in range(1, len(functions)):
        function = functions[index]
        if function.end is MISSING:
            message = f"function {context.name(function.declaration.id)} has no OpFunctionEnd"
            context.error(function.declaration, "module-layout", message)
        elif function.end_block > function.first_block:
            defined = True
            _check_body(context, function)
        elif defined:
            message = f"{context.name(function.declaration.id)} has no body, so must come before the functions that do"
            context.error(function.declaration, "module-layout", message)


def _check_body(context: Context, function: Function) -> None:
    if not _check_targets(context, function):
        return
    module = context.module
    # Most functions are one block that returns, and need no graph.
    only = module.blocks[function.first_block]
    straight = function.end_block == function.first_block + 1 and first_target(only.terminator) == only.terminator.size
    flow = None if straight else Flow(module, function)
    instructions = module.instructions
    for index in range(function.declaration.index + 1, function.end.index):
        instruction = instructions[index]
        if instruction.distant_ids and instruction.block and not instruction.broken:
            _check_uses(context, instruction, flow)
        elif instruction.opcode == op.Phi and instruction.block and not instruction.broken and flow is not None:
            _check_phi(context, instruction, flow)
    if flow is None:
        return
    _check_order(context, flow)
    if context.shader:
        check_constructs(context, flow)
    for entry in function.entries:
        if module.entry_points[entry].has_mode(ExecutionMode.MaximallyReconvergesKHR):
            _check_reconvergence(context, flow)
            break


def _check_targets(context: Context, function: Function) -> bool:
    module, sound = context.module, True
    for index in range(function.first_block, function.end_block):
        block = module.blocks[index]
        terminator = block.terminator
        if terminator is MISSING:
            message = f"block {context.name(block.label.id)} does not end in a branch or a return"
            context.error(block.label, "module-layout", message)
        if terminator is MISSING or terminator.broken or block.merge.broken:
            sound = False
            continue
        position = first_target(terminator)
        while position < terminator.size:
            sound = _check_target(context, function, terminator, position) and sound
            position = next_target(module, terminator, position)
        if block.merge.opcode:
            sound = _check_target(context, function, block.merge, 1) and sound
        if block.merge.opcode == op.LoopMerge:
            sound = _check_target(context, function, block.merge, 2) and sound
    return sound


def _check_target(context: Context, function: Function, branch: Instruction, position: i64) -> bool:
    target = context.module.operand(branch, position)
    if target.opcode == op.Label and function.first_block < target.block < function.end_block:
        return True
    if target.opcode != op.Label:
        problem = "is not a block"
    else:
        problem = "is the function's first block" if target.block == function.first_block else "is in another function"
    message = f"{context.operand_name(branch, position)}, {context.name(target.id)}, {problem}"
    context.error(branch, "branch-target", message, word=position)
    return False


def _check_uses(context: Context, instruction: Instruction, flow: Flow | None) -> None:
    mask: i64 = instruction.distant_ids
    if instruction.opcode == op.Phi:
        if flow is not None:
            _check_phi(context, instruction, flow)
    elif mask < 0:
        for word in id_positions(context.module, instruction):
            _check_reach(context, instruction, word, instruction.block, flow)
    else:
        position: i64 = 1
        while mask >> position:
            if mask >> position & 1:
                _check_reach(context, instruction, position, instruction.block, flow)
            position += 1


def _check_reach(context: Context, user: Instruction, position: i64, block: i64, flow: Flow | None) -> None:
    """The value in word `position` must be available throughout `block`."""
    used = context.module.operand(user, position)
    if not used.function or used.opcode in (op.Function, op.Label):
        return
    if used.function == user.function:
        if flow is None or not used.block or flow.dominators.dominates(used.block - flow.first, block - flow.first):
            return
    if used.block and flow is not None and not flow.dominators.reaches(block - flow.first):
        return
    name = context.name(used.id)
    if used.function != user.function:
        message = f"{name} belongs to another function"
    else:
        message = (
            f"some path reaches block {context.name(context.module.blocks[block].label.id)} without defining {name}"
        )
    context.error(user, "dominance", message, word=position).note("it is defined here", instruction=used.index)


def _check_phi(context: Context, phi: Instruction, flow: Flow) -> None:
    node = phi.block - flow.first
    first, end = flow.predecessors.starts[node], flow.predecessors.starts[node + 1]
    if (phi.size - 3) // 2 != end - first:
        message = f"OpPhi has {(phi.size - 3) // 2} incoming values, but {end - first} blocks branch here"
        context.error(phi, "phi", message)
        return
    # Parents nearly always come in the order of their blocks, which needs no set.
    remaining: set[int] | None = None
    for pair in range(end - first):
        position = 4 + 2 * pair
        label = context.module.operand(phi, position)
        parent = label.block - flow.first if label.opcode == op.Label else i64(-1)
        if remaining is None and flow.predecessors.edges[first + pair] != parent:
            remaining = set(flow.predecessors.edges[first + pair : end])
        if remaining is not None:
            if parent not in remaining:
                message = f"OpPhi's parent {context.name(label.id)} does not branch here, or is listed twice"
                context.error(phi, "phi", message, word=position)
                return
            remaining.remove(parent)
        _check_reach(context, phi, position - 1, label.block, flow)


def _check_order(context: Context, flow: Flow) -> None:
    for node in range(1, flow.count):
        dominator = flow.dominators.parent[node]
        if dominator > node:
            label, other = flow.block(node).label, flow.block(dominator).label
            message = f"block {context.name(label.id)} comes before {context.name(other.id)}, which dominates it"
            context.error(label, "dominance", message)


def _check_reconvergence(context: Context, flow: Flow) -> None:
    """SPV_KHR_maximal_reconvergence lets paths join only where the module declares that they do."""
    declared: set[int] = set()
    for node in range(flow.count):
        merge, terminator = flow.block(node).merge, flow.block(node).terminator
        if merge.opcode:
            declared.add(flow.node_at(merge, 1))
        if merge.opcode == op.LoopMerge:
            declared.update([node, flow.node_at(merge, 2)])
        if terminator.opcode == op.Switch:
            declared.update(flow.successors.edges[flow.successors.starts[node] : flow.successors.starts[node + 1]])
        elif terminator.opcode == op.BranchConditional and terminator.word(2) == terminator.word(3):
            context.error(terminator, "control-flow", "under maximal reconvergence a branch's two targets must differ")
    for node in range(flow.count):
        if node not in declared and flow.predecessors.starts[node + 1] - flow.predecessors.starts[node] > 1:
            label = flow.block(node).label
            message = f"paths join at {context.name(label.id)}, which maximal reconvergence allows only at a merge"
            context.error(label, "control-flow", f"{message} block, continue target, loop header or case")

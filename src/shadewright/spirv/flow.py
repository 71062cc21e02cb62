"""A function's control flow as a graph. Its nodes are its blocks, counted from the function's first."""

from __future__ import annotations

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from shadewright.base.dominance import Dominators, Graph
from shadewright.grammar import op
from shadewright.spirv.instruction import Instruction
from shadewright.spirv.module import Block, Function, Module


def first_target(terminator: Instruction) -> i64:
    """The word of its first label; past its end if it has none."""
    if terminator.opcode == op.Branch:
        return 1
    return 2 if terminator.opcode in (op.BranchConditional, op.Switch) else terminator.size


def next_target(module: Module, terminator: Instruction, position: i64) -> i64:
    if terminator.opcode == op.Switch:
        return position + 1 + (module.operand_type(terminator, 1).width + 31) // 32
    return 3 if position == 2 else terminator.size


@final
class Flow:
    """Every block must have a terminator, and every target must be a block of the function.

    An edge is listed once, however often the terminator names it. For each node, `merges` and `continues` hold its
    merge block and continue target, or -1, and `endings` its terminator's opcode. Walks that read these instead of
    the instructions stay in the cache.
    """

    def __init__(self, module: Module, function: Function) -> None:
        self.module = module
        self.first: i64 = function.first_block
        self.count = function.end_block - function.first_block
        self.merges = vec[i64]([-1] * self.count)
        self.continues = vec[i64]([-1] * self.count)
        self.endings = vec[i64]([0] * self.count)
        self.successors = Graph()
        self._read_blocks()
        self.predecessors = self.successors.reversed()
        self.dominators = Dominators(self.successors, self.predecessors)

    def block(self, node: i64) -> Block:
        return self.module.blocks[self.first + node]

    def node_at(self, instruction: Instruction, position: i64) -> i64:
        """The block whose label is in word `position`."""
        return self.module.operand(instruction, position).block - self.first

    def structural_dominators(self) -> Dominators:
        """As if each header also branched to its merge block and continue target."""
        graph, real = Graph(), self.successors
        for node in range(self.count):
            if self.merges[node] >= 0:
                graph.add_edge(self.merges[node])
            if self.continues[node] >= 0:
                graph.add_edge(self.continues[node])
            for edge in range(real.starts[node], real.starts[node + 1]):
                graph.add_edge(real.edges[edge])
            graph.end_node()
        return Dominators(graph, graph.reversed())

    def _read_blocks(self) -> None:
        last_source = vec[i64]([-1] * self.count)
        for node in range(self.count):
            block = self.block(node)
            merge, terminator = block.merge, block.terminator
            if merge.opcode:
                self.merges[node] = self.node_at(merge, 1)
            if merge.opcode == op.LoopMerge:
                self.continues[node] = self.node_at(merge, 2)
            self.endings[node] = terminator.opcode
            position = first_target(terminator)
            while position < terminator.size:
                target = self.node_at(terminator, position)
                if last_source[target] != node:
                    last_source[target] = node
                    self.successors.add_edge(target)
                position = next_target(self.module, terminator, position)
            self.successors.end_node()

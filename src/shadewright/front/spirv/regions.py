"""Folds a function's blocks into regions, following the merges that it declares."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append

from shadewright.front.spirv.instructions import Instructions
from shadewright.grammar import op
from shadewright.ir import ops
from shadewright.ir.nodes import Region, Value
from shadewright.ir.types import BOOL
from shadewright.spirv import module as flat
from shadewright.spirv.flow import Flow, first_target, next_target
from shadewright.spirv.instruction import Instruction
from shadewright.spirv.module import NO_BLOCK, Block

_NO_BLOCKS: Final[set[Block]] = set()


@final
class _End:
    """The blocks that a region can run off its end into, the terminator for that, and the one that it did reach."""

    def __init__(self, blocks: set[Block], terminator: int) -> None:
        self.blocks = blocks
        self.terminator = terminator
        self.reached = NO_BLOCK


@final
class Regions:
    def __init__(self, code: Instructions, function: flat.Function) -> None:
        self.code = code
        self.builder = code.builder
        self.module = code.module
        self.function = function
        self._lifted: set[Block] = set()
        self._early_joins = _early_joins(code.module, function)
        self._break = self._continue = self._leave = NO_BLOCK
        self._has_continued = False

    def lift(self) -> None:
        self._sequence(self.module.blocks[self.function.first_block], _End(_NO_BLOCKS, 0))

    def _block_at(self, instruction: Instruction, position: int) -> Block:
        return self.module.blocks[self.module.operand(instruction, position).block]

    def _open_region(self) -> int:
        outer, self.code.region = self.code.region, len(self.code.is_open)
        self.code.is_open = append(self.code.is_open, True)
        return outer

    def _close_region(self, outer: int) -> None:
        self.code.is_open[self.code.region], self.code.region = False, outer

    def _sequence(self, block: Block, end: _End) -> None:
        while block is not NO_BLOCK and self.builder.reachable:
            if block in self._lifted:
                raise self.code.declarations.refusal(block.label, "control flow that joins outside a merge block")
            self._lifted.add(block)
            block = self._loop(block) if block.merge.opcode == op.LoopMerge else self._step(block, end)

    def _step(self, block: Block, end: _End) -> Block:
        """Gives the block that the region goes on with, if any."""
        self.code.lift_block(block)
        terminator = block.terminator
        if terminator.opcode == op.Branch:
            return self._follow(block, self._block_at(terminator, 1), end)
        if terminator.opcode == op.Switch:
            return self._switch(block)
        if terminator.opcode != op.BranchConditional:
            self.builder.terminate(terminator.opcode, self.code.operands(terminator, 1))
            return NO_BLOCK
        first, second = self._block_at(terminator, 2), self._block_at(terminator, 3)
        if block.merge.opcode == op.SelectionMerge:
            merge = self._early_joins.get(block) or self._block_at(block.merge, 1)
            if first is second:
                self._if(block, self.code.program.boolean(True), [first], _End({merge}, ops.EXIT))
            else:
                self._if(block, self.code.use(terminator.word(1)), [first, second], _End({merge}, ops.EXIT))
            return merge
        return self._follow(block, first, end) if first is second else self._bare_branch(block, first, second, end)

    def _jump(self, target: Block) -> int:
        """The terminator that reaches `target` from any depth, or 0."""
        if target is self._break or target is self._continue:
            return ops.BREAK if target is self._break else ops.CONTINUE
        return ops.LEAVE if target is self._leave else 0

    def _follow(self, source: Block, target: Block, end: _End) -> Block:
        if self.code.phis_of(target):
            self.code.pass_values(source, [target])
        if target in end.blocks:
            end.reached = target
            self.builder.terminate(end.terminator)
        elif self._jump(target):
            self._has_continued = self._has_continued or target is self._continue
            self.builder.terminate(self._jump(target))
        else:
            return target
        return NO_BLOCK

    def _if(self, header: Block, condition: Value, targets: list[Block], end: _End) -> None:
        construct = self.builder.open_if(condition)
        construct.bits = header.merge.word(2) if header.merge.opcode == op.SelectionMerge else 0
        for index, target in enumerate(targets):
            if index:
                self.builder.open_else()
            outer = self._open_region()
            if target is not NO_BLOCK:
                self._sequence(self._follow(header, target, end), end)
            self._close_region(outer)
        self.builder.close()

    def _bare_branch(self, block: Block, first: Block, second: Block, end: _End) -> Block:
        """A conditional branch with no merge of its own: one side leaves some construct."""
        condition = self.code.use(block.terminator.word(1))
        if end.terminator == ops.REPEAT and (first in end.blocks or second in end.blocks):
            self.code.pass_values(block, [first, second])
            if first in end.blocks:
                condition = self.builder.emit(op.LogicalNot, BOOL, [condition])
            self.builder.terminate(ops.BREAK_IF, [condition])
            return NO_BLOCK
        if self._jump(second) and (self._jump(second) == ops.BREAK or not self._jump(first)):
            self._if(block, condition, [NO_BLOCK, second], _End(_NO_BLOCKS, 0))
            return self._follow(block, first, end)
        if self._jump(first):
            self._if(block, condition, [first], _End(_NO_BLOCKS, 0))
            return self._follow(block, second, end)
        # One side ends the region early, so the rest of the region goes inside the other.
        inner = _End(end.blocks, ops.EXIT)
        self._if(block, condition, [first, second], inner)
        end.reached = inner.reached if inner.reached is not NO_BLOCK else end.reached
        self.builder.terminate(end.terminator if inner.reached is not NO_BLOCK else op.Unreachable)
        return NO_BLOCK

    def _loop(self, header: Block) -> Block:
        merge, target = self._block_at(header.merge, 1), self._block_at(header.merge, 2)
        saved = self._break, self._continue, self._leave, self._has_continued
        self._break, self._continue, self._leave, self._has_continued = merge, target, NO_BLOCK, False
        self.builder.span = self.builder.span if self.builder.span > 0 else ~header.merge.index
        self.builder.open_loop().regions[0].control = header.merge.words(3)
        outer = self._open_region()
        if target is not header and self._has_conditional_back_edge(header):
            self.code.fix_phis(header)
        body = _End(_NO_BLOCKS, 0)
        self._sequence(self._step(header, body), body)
        self._close_region(outer)
        if target is not header and self._has_continued:
            self.builder.open_continuing()
            self._continue = NO_BLOCK
            outer = self._open_region()
            self._sequence(target, _End({header}, ops.REPEAT))
            self._close_region(outer)
        self.builder.close()
        self._break, self._continue, self._leave, self._has_continued = saved
        return merge

    def _has_conditional_back_edge(self, header: Block) -> bool:
        """Then the header's phis get their next values even as the loop ends."""
        for phi in self.code.phis_of(header)[:1]:
            for position in range(4, phi.size, 2):
                parent = self._block_at(phi, position)
                if parent.label.index > header.label.index and parent.terminator.opcode != op.Branch:
                    return True
        return False

    def _switch(self, header: Block) -> Block:
        terminator, merge = header.terminator, self._block_at(header.merge, 1)
        selector, default = self.code.use(terminator.word(1)), self._block_at(terminator, 2)
        labels: dict[Block, list[int]] = {}
        position = next_target(self.module, terminator, 2)
        while position < terminator.size:
            is_wide = selector.type.width > 32
            bits = (
                terminator.word(position - 2) | terminator.word(position - 1) << 32
                if is_wide
                else terminator.word(position - 1)
            )
            labels.setdefault(self._block_at(terminator, position), []).append(bits & (1 << selector.type.width) - 1)
            position = next_target(self.module, terminator, position)
        given = [bits for patterns in labels.values() for bits in patterns]
        if len(set(given)) < len(given):
            raise self.code.declarations.refusal(terminator, "a switch that has one value twice")
        labels.setdefault(default, [])
        self.code.pass_values(header, list(labels))
        construct = self.builder.open_switch(selector)
        construct.bits = header.merge.word(2)
        saved, self._leave = self._leave, merge
        cases, falls_to = {block for block in labels if block is not merge}, {}
        regions: dict[Block, Region] = {}
        for block, patterns in labels.items():
            self.builder.open_case(patterns, block is default)
            regions[block], end, outer = construct.regions[-1], _End(cases, ops.FALL), self._open_region()
            self._sequence(NO_BLOCK if block is merge else block, end)
            self._close_region(outer)
            falls_to[block] = end.reached
        self.builder.close()
        self._leave = saved
        construct.regions = [regions[block] for block in _in_falling_order(falls_to)]
        return merge


def _in_falling_order(falls_to: dict[Block, Block]) -> list[Block]:
    entered = set(falls_to.values())
    order = []
    for first in falls_to:
        block = NO_BLOCK if first in entered else first
        while block is not NO_BLOCK:
            order.append(block)
            block = falls_to[block]
    return order


def _early_joins(module: flat.Module, function: flat.Function) -> dict[Block, Block]:
    """By header, the block where a selection's two sides meet before its declared merge."""
    if function.end_block - function.first_block < 5:
        return {}
    arrivals = [0] * (function.end_block - function.first_block)
    declared: set[int] = set()
    for block in module.blocks[function.first_block : function.end_block]:
        terminator = block.terminator
        if block.merge.opcode:
            declared.add(block.merge.word(1))
        if block.merge.opcode == op.LoopMerge:
            declared.update([block.label.id, block.merge.word(2)])
        position = first_target(terminator)
        while position < terminator.size:
            arrivals[module.operand(terminator, position).block - function.first_block] += 1
            if terminator.opcode == op.Switch:
                declared.add(terminator.word(position))
            position = next_target(module, terminator, position)
    joins = [
        node
        for node, count in enumerate(arrivals)
        if count > 1 and module.blocks[function.first_block + node].label.id not in declared
    ]
    if not joins:
        return {}
    flow = Flow(module, function)
    found = {
        flow.block(flow.dominators.parent[node]): flow.block(node) for node in joins if flow.dominators.reaches(node)
    }
    return {header: join for header, join in found.items() if not _branches_only_to(header, join)}


def _branches_only_to(header: Block, join: Block) -> bool:
    return header.terminator.word(2) == header.terminator.word(3) == join.label.id

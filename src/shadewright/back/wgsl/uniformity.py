"""Shows WGSL that the branches around barriers are uniform, where only its own analysis cannot see that.

WGSL distrusts all that is read from writable memory. But invocations that read one address without a race get one
value, so such a condition is passed through `workgroupUniformLoad`. One that depends on the invocation is left as it
is, to be refused: taking one invocation's word for it would change what the shader does.
"""
# interpreted

from __future__ import annotations

from shadewright.back.wgsl.intrinsics import EFFECT, built_in
from shadewright.back.wgsl.memories import is_declared_read
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, StorageClass
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.effects import PURE, effects_of
from shadewright.ir.nodes import Function, Region, Type, Value
from shadewright.ir.program import Program
from shadewright.ir.rewrite import instructions, root_of
from shadewright.ir.types import U32
from shadewright.passes.expand import Expansion, expand
from shadewright.passes.stage_io import load_built_in

# The same in all invocations and known to be; the same but not known to be; perhaps different.
_UNIFORM, _HIDDEN, _VARYING = range(3)
_SAME_FOR_ALL = (BuiltIn.WorkgroupId, BuiltIn.NumWorkgroups, BuiltIn.SubgroupSize, BuiltIn.NumSubgroups)
_BRANCHES = (ops.IF, ops.SWITCH, ops.BREAK_IF)
_TARGETS = {ops.LEAVE: ops.SWITCH, ops.BREAK: ops.LOOP, ops.CONTINUE: ops.LOOP, ops.BREAK_IF: ops.LOOP}


def prove_uniformity(program: Program) -> None:
    """For a program with barriers, before its inputs are flattened."""
    analysis = _Analysis(program)
    while analysis.has_changed:
        analysis.has_changed = False
        for function in program.functions:
            analysis.visit(function)
    readers: dict[Type, Function] = {}

    def reveal(builder: Builder, branch: Value) -> Value | None:
        if branch in analysis.hidden:
            type = branch.operands[0].type
            if type not in readers:
                readers[type] = _reader(program, type, branch.span)
            branch.operands = [builder.call(readers[type], branch.operands)]
        return None

    expansions: dict[int, Expansion] = dict.fromkeys(_BRANCHES, reveal)
    expand(program, expansions)


def _reader(program: Program, type: Type, span: int) -> Function:
    builder = Builder(program, Function("known_uniform", type, span))
    value, shared = builder.parameter(type, "value"), program.variable(StorageClass.Workgroup, type, "agreed", span)
    index = load_built_in(builder, BuiltIn.LocalInvocationIndex, U32, "local_index")
    builder.open_if(builder.compare(op.IEqual, index, program.u32(0)))
    builder.store(shared, value)
    builder.close()
    builder.terminate(op.ReturnValue, [built_in(builder, EFFECT, "workgroupUniformLoad", type, [shared])])
    return builder.finish()


class _Analysis:
    """One level for each value, for each variable's contents, and for the flow in each function, loop and switch."""

    def __init__(self, program: Program) -> None:
        self.levels: dict[object, int] = {}
        self.has_changed = True
        self.hidden: set[Value] = set()
        # The functions and constructs with a barrier in them.
        self.waiting: set[object] = set()
        self.function = program.functions[0]
        self.around: list[Value] = []
        self.entries = {entry.function for entry in program.entry_points}
        for function in program.functions:
            if self._find_barriers(function.body):
                self.waiting.add(function)

    def _find_barriers(self, region: Region) -> bool:
        found = False
        for value in region.code:
            inner = [self._find_barriers(each) for each in value.regions]
            is_barrier = value.opcode == EFFECT and value.operands[0].name.endswith("Barrier")
            if is_barrier or any(inner) or value.callee in self.waiting:
                self.waiting.add(value)
                found = True
        return found

    def _raise(self, key: object, level: int) -> None:
        if level > self.levels.get(key, _UNIFORM):
            self.levels[key], self.has_changed = level, True

    def _of(self, key: object) -> int:
        return self.levels.get(key, _UNIFORM)

    def visit(self, function: Function) -> None:
        self.function = function
        self._region(function.body, self._of(function))

    def _region(self, region: Region, flow: int) -> int:
        """Gives the level of the flow in which it may return."""
        returns = _UNIFORM
        for value in region.code:
            level = max([self._of(each) for each in value.operands], default=_UNIFORM)
            if value.opcode in _BRANCHES:
                level = self._branch(value, level, flow)
            if value.regions:
                self.around.append(value)
                inner = max(self._region(each, max(flow, level, self._of(value))) for each in value.regions)
                self.around.pop()
                if value.opcode == ops.LOOP:
                    self._raise(value, inner)
                flow, returns = max(flow, inner), max(returns, inner)
            elif value.opcode in _TARGETS:
                self._jump(_TARGETS[value.opcode], max(flow, level))
            elif value.opcode in (op.Return, op.ReturnValue):
                self._jump(0, flow)
                self._raise(("result", self.function), max(flow, level))
                returns = max(returns, flow)
            else:
                self._instruction(value, level, flow)
        return returns

    def _branch(self, branch: Value, level: int, flow: int) -> int:
        in_waiting_loop = branch.opcode == ops.BREAK_IF and self.around[-1] in self.waiting
        if level == _HIDDEN and not flow and (in_waiting_loop or branch in self.waiting or self._skips_barrier(branch)):
            self.hidden.add(branch)
            return _UNIFORM
        self.hidden.discard(branch)
        return level

    def _skips_barrier(self, branch: Value) -> bool:
        """Taking any jump in it for one that leaves it costs at most a needless wait."""
        opcodes = {each.opcode for region in branch.regions for each in instructions(region)}
        if opcodes & {op.Return, op.ReturnValue} and self.function in self.waiting:
            return True
        targets = {_TARGETS[each] for each in opcodes if each in _TARGETS}
        return any(self._innermost(target) in self.waiting for target in targets)

    def _innermost(self, opcode: int) -> Value | None:
        return next((each for each in reversed(self.around) if each.opcode == opcode), None)

    def _jump(self, target: int, flow: int) -> None:
        """All that it leaves runs on for only some invocations."""
        for construct in reversed(self.around):
            if construct.opcode != ops.IF:
                self._raise(construct, flow)
            if construct.opcode == target:
                return

    def _instruction(self, value: Value, level: int, flow: int) -> None:
        if value.opcode == op.Load:
            level = max(level, self._contents(root_of(value.operands[0])))
        elif value.opcode == op.Store:
            self._raise(("in", root_of(value.operands[0])), max(level, flow))
        elif value.callee is not None:
            self._raise(value.callee, flow)
            for parameter, argument in zip(value.callee.body.parameters, value.operands, strict=True):
                self._raise(parameter, self._of(argument))
                self._raise(("in", parameter), self._of(("in", argument)))
                if argument.type.storage == StorageClass.Function:
                    self._raise(("in", argument), self._of(("in", parameter)))
            level = self._of(("result", value.callee))
        elif value.opcode in (op.ImageRead, op.ImageSampleExplicitLod, op.ImageGather):
            level = max(level, _HIDDEN)
        elif effects_of(value) != PURE:
            level = _VARYING
        self._raise(value, level)

    def _contents(self, root: Value) -> int:
        storage = root.type.storage
        if storage == StorageClass.Input:
            if root.built_in() not in _SAME_FOR_ALL:
                return _VARYING
            # It then comes through a private variable.
            if self.function not in self.entries or root.type.element.signed:
                self._raise(("in", root), _HIDDEN)
        if storage == StorageClass.Workgroup or (storage == StorageClass.StorageBuffer and not is_declared_read(root)):
            return _HIDDEN
        return max(self._of(("in", root)), _HIDDEN if storage == StorageClass.Private else _UNIFORM)

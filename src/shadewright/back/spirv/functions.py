"""Writes functions, turning regions into blocks and the values that they pass into phis."""

from __future__ import annotations

from typing import Final, final

from librt.strings import write_u32_le
from mypy_extensions import i64, mypyc_attr, u32

from shadewright.back.spirv.declarations import Declarations, literal_words, word_count
from shadewright.back.spirv.section import Section, text_words
from shadewright.base.source import span_end, span_file
from shadewright.grammar import op
from shadewright.grammar.enums import StorageClass
from shadewright.grammar.extended import Debug
from shadewright.ir import ops
from shadewright.ir.nodes import NO_WORDS, Function, Region, Value
from shadewright.ir.types import VOID


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _Join:
    """A block that several may branch to, with the block and the values of each that passes some."""

    def __init__(self, label: i64) -> None:
        self.label = label
        self.is_reached = False
        self.passed: list[tuple[int, list[int]]] = []


_NOWHERE: Final = _Join(0)
_IN_FUNCTION: Final[list[int]] = [StorageClass.Function]


@final
class FunctionWriter:
    def __init__(self, declarations: Declarations) -> None:
        self.declarations = declarations
        self.program = declarations.program
        self.code = Section(declarations.program)
        # For each function, the global variables and the functions that it names, as often as it does.
        self.variables: dict[Function, list[Value]] = {}
        self.callees: dict[Function, list[Function]] = {}
        self._variables: list[Value] = []
        self._callees: list[Function] = []
        self._has_lines = bool(self.program.line_files)
        self._glsl: i64 = 0
        self._label: i64 = 0
        self._span = 0
        self._scope: Value | None = None
        # The operands of an OpLoopMerge that waits for the end of the loop's header block.
        self._loop_merge = NO_WORDS
        self._exit = self._leave = self._break = self._continue = self._next_case = _NOWHERE

    def write(self, function: Function) -> None:
        declarations = self.declarations
        self._variables = self.variables[function] = []
        self._callees = self.callees[function] = []
        id, result = declarations.function_id(function), declarations.type_id(function.result)
        signature = declarations.function_type_id(function)
        self.code.put(op.Function, function.span, result, id, function.control, signature)
        declarations.describe(id, function.name, function.decorations, function.span)
        for parameter in function.body.parameters:
            self._define(op.FunctionParameter, parameter, NO_WORDS)
        if function.body.code:
            self._start(declarations.new_id())
            for variable in function.variables:
                self._define(
                    variable.opcode,
                    variable,
                    _IN_FUNCTION + self._ids(variable.operands) if variable.operands else _IN_FUNCTION,
                )
            self._code(function.body.code)
        self.code.begin(op.FunctionEnd, 1, 0)

    def _define(self, opcode: int, value: Value, operands: list[int]) -> None:
        type = self.declarations.type_id(value.type)
        value.id = self.declarations.new_id()
        self.code.begin(opcode, 3 + len(operands), value.span)
        self.code.word(type)
        self.code.word(value.id)
        self.code.words(operands)
        if value.name or value.decorations:
            self.declarations.describe_value(value)

    def _id(self, value: Value) -> i64:
        if not value.is_global and value.id:
            return value.id
        if value.opcode in (op.Variable, op.UntypedVariableKHR):
            self._variables.append(value)
        elif value.callee is not None:
            self._callees.append(value.callee)
        return self.declarations.value_id(value)

    def _ids(self, values: list[Value]) -> list[int]:
        """An empty list is shared."""
        return [self._id(value) for value in values] if values else NO_WORDS

    def _code(self, code: list[Value]) -> None:
        for position, value in enumerate(code):
            opcode = value.opcode
            if opcode < ops.PRIVATE and not ops.ends_function(opcode):
                self._instruction(value)
            elif opcode == ops.IF:
                jump, following = _conditional_jump(value), code[position + 1]
                if jump is None:
                    self._if(value)
                elif following.opcode != jump.opcode and following.opcode in (ops.BREAK, ops.CONTINUE):
                    self._fork(value, jump, self._pass(self._target(following.opcode), following.operands))
                    return
                else:
                    self._start(self._fork(value, jump, self.declarations.new_id()))
            elif opcode == ops.SWITCH:
                self._switch(value)
            elif opcode == ops.LOOP:
                self._loop(value)
            elif opcode < ops.PRIVATE:
                self._leave_header()
                self._locate(value)
                self.code.add(opcode, self._ids(value.operands), value.span)
            elif ops.EXIT <= opcode <= ops.CONTINUE:
                self._branch(self._target(opcode), value)
            elif opcode not in (ops.REPEAT, ops.BREAK_IF):
                raise self.program.refusal(value.span, "internal", f"SPIR-V has no {ops.name_of(opcode)}")

    def _instruction(self, value: Value) -> None:
        declarations, code, callee = self.declarations, self.code, value.callee
        opcode: i64 = value.opcode
        if self._has_lines:
            self._locate(value)
        has_result = value.type is not VOID or opcode in (op.FunctionCall, op.ExtInst)
        size = word_count(value.operands) + (3 if has_result else 1)
        if opcode >= ops.GLSL:
            code.begin(op.ExtInst, size + 2, value.span)
        else:
            code.begin(opcode, size if callee is None else size + 1, value.span)
        data = code.data
        if has_result:
            id = declarations.new_id()
            value.id = id
            write_u32_le(data, u32(declarations.type_id(value.type)))
            write_u32_le(data, u32(id))
        if opcode >= ops.GLSL:
            if self._glsl == 0:
                self._glsl = declarations.value_id(self.program.instruction_set("GLSL.std.450"))
            code.word(self._glsl)
            code.word(opcode - ops.GLSL)
        elif callee is not None:
            self._callees.append(callee)
            code.word(declarations.function_id(callee))
        for operand in value.operands:
            if operand.opcode == ops.TEXT:
                code.words(text_words(operand.name))
            else:
                write_u32_le(data, u32(self._id(operand)))
        if has_result and (value.name or value.decorations):
            declarations.describe_value(value)

    # Debug information. A scope and a line last only to the end of their block.

    def _locate(self, value: Value) -> None:
        if not self._has_lines:
            return
        program, scope, span = self.program, value.scope, value.span
        if scope is not None and scope is not self._scope:
            self._scope = scope
            self._debug(Debug.Scope, scope.operands)
        if span <= 0 or span == self._span or span_file(span) >= len(program.line_files):
            return
        self._span = span
        file = program.line_files[span_file(span)]
        line, column = program.sources.physical(span)
        if file.opcode == op.String:
            self.code.put(op.Line, span, self._id(file), line, column)
        elif file.opcode == op.ExtInst:
            last = program.sources.physical(span_end(span))[1]
            number = program.u32(line)
            place = [file, number, number, program.u32(column), program.u32(last)]
            self._debug(Debug.Line, place)

    def _debug(self, instruction: int, operands: list[Value]) -> None:
        declarations, code = self.declarations, self.code
        code.begin(op.ExtInst, 5 + len(operands), 0)
        code.word(declarations.type_id(VOID))
        code.word(declarations.new_id())
        code.word(self._id(operands[0].operands[0]))
        code.word(instruction)
        for operand in operands:
            code.word(self._id(operand))

    # Control flow.

    def _start(self, label: i64) -> None:
        self.code.put(op.Label, 0, label)
        self._label, self._span, self._scope = label, 0, None

    def _new_join(self) -> _Join:
        return _Join(self.declarations.new_id())

    def _target(self, terminator: int) -> _Join:
        if terminator in (ops.BREAK, ops.CONTINUE):
            return self._break if terminator == ops.BREAK else self._continue
        return self._exit if terminator == ops.EXIT else self._leave if terminator == ops.LEAVE else self._next_case

    def _pass(self, join: _Join, values: list[Value]) -> i64:
        join.is_reached = True
        if values:
            join.passed.append((self._label, self._ids(values)))
        return join.label

    def _write_loop_merge(self) -> None:
        if self._loop_merge:
            self.code.add(op.LoopMerge, self._loop_merge)
            self._loop_merge = NO_WORDS

    def _leave_header(self) -> None:
        """A loop's header can end only in a plain or conditional branch, with no other merge."""
        if self._loop_merge:
            label = self.declarations.new_id()
            self._write_loop_merge()
            self.code.put(op.Branch, 0, label)
            self._start(label)

    def _branch(self, join: _Join, terminator: Value) -> None:
        if terminator.opcode != ops.EXIT:
            self._locate(terminator)
        label = self._pass(join, terminator.operands)
        self._write_loop_merge()
        self.code.put(op.Branch, terminator.span, label)

    def _arrive(self, join: _Join, values: list[Value]) -> None:
        self._start(join.label)
        for index, value in enumerate(values):
            incoming = [passed[index] for _, passed in join.passed]
            if not incoming:
                value.id = self._id(self.program.undefined(value.type))
            elif incoming.count(incoming[0]) == len(incoming):
                value.id = incoming[0]
            else:
                pairs: list[int] = []
                for parent, passed in join.passed:
                    pairs += [passed[index], parent]
                self._define(op.Phi, value, pairs)

    def _if(self, construct: Value) -> None:
        first, second = construct.regions[0], construct.regions[1]
        condition = self._id(construct.operands[0])
        self._leave_header()
        self._locate(construct)
        merge = self._new_join()
        # A region that only exits needs no block, but the two targets must differ.
        skips_second = _only(second) == ops.EXIT
        skips_first = _only(first) == ops.EXIT and not skips_second
        if_true = self._pass(merge, first.code[0].operands) if skips_first else self.declarations.new_id()
        if_false = self._pass(merge, second.code[0].operands) if skips_second else self.declarations.new_id()
        self.code.put(op.SelectionMerge, construct.span, merge.label, construct.bits)
        self.code.put(op.BranchConditional, construct.span, condition, if_true, if_false)
        outer = self._exit
        self._exit = merge
        if not skips_first:
            self._start(if_true)
            self._code(first.code)
        if not skips_second:
            self._start(if_false)
            self._code(second.code)
        self._exit = outer
        self._arrive(merge, construct.results)

    def _fork(self, construct: Value, jump: Value, rest: i64) -> i64:
        """`if (c) break;` is one branch, with no selection around it. Gives `rest`, its other target."""
        self._locate(construct)
        target = self._pass(self._target(jump.opcode), jump.operands)
        self._write_loop_merge()
        if_true, if_false = (target, rest) if jump is construct.regions[0].code[0] else (rest, target)
        self.code.put(op.BranchConditional, construct.span, self._id(construct.operands[0]), if_true, if_false)
        return rest

    def _switch(self, construct: Value) -> None:
        self._leave_header()
        self._locate(construct)
        selector, merge, cases = construct.operands[0], self._new_join(), construct.regions
        joins = [self._new_join() for _ in cases]
        last = cases[-1]
        # An empty default at the end is the merge block itself, unless a case falls into it.
        is_fallen_into = len(cases) > 1 and cases[-2].code[-1].opcode == ops.FALL
        if _only(last) == ops.LEAVE and last.is_default and not is_fallen_into:
            self._pass(merge, last.code[0].operands)
            joins[-1] = merge
        operands: list[int] = [self._id(selector), 0]
        for case, join in zip(cases, joins, strict=True):
            if case.is_default:
                operands[1] = join.label
            for bits in case.labels:
                operands += [*literal_words(selector.type, bits), join.label]
        self.code.put(op.SelectionMerge, construct.span, merge.label, construct.bits)
        self.code.add(op.Switch, operands, construct.span)
        outer_leave, outer_next = self._leave, self._next_case
        for index, join in enumerate(joins):
            if join is not merge:
                self._leave, self._next_case = merge, joins[index + 1] if index + 1 < len(joins) else _NOWHERE
                self._start(join.label)
                self._code(cases[index].code)
        self._leave, self._next_case = outer_leave, outer_next
        self._arrive(merge, construct.results)

    def _loop(self, construct: Value) -> None:
        self._leave_header()
        body = construct.regions[0]
        header, target, merge = self._new_join(), self._new_join(), self._new_join()
        initial, before = self._ids(construct.operands), self._label
        self.code.put(op.Branch, construct.span, header.label)
        self._start(header.label)
        # The values from the back edge are filled in once they exist.
        holes: list[int] = []
        for index, parameter in enumerate(body.parameters):
            self._define(op.Phi, parameter, [initial[index], before, 0, 0])
            holes.append(self.code.size() - 2)
        self._loop_merge = [merge.label, target.label, 0]
        if body.control:
            self._loop_merge[2:] = body.control
        outer_break, outer_continue = self._break, self._continue
        self._break, self._continue = merge, target
        self._code(body.code)
        self._break, self._continue = outer_break, outer_continue
        carried = self._continuing(construct, header, target, merge)
        for index, hole in enumerate(holes):
            self.code.replace(hole, carried[index])
            self.code.replace(hole + 1, self._label)
        self._arrive(merge, construct.results)

    def _continuing(self, loop: Value, header: _Join, target: _Join, merge: _Join) -> list[int]:
        """Gives the ids that go round the loop."""
        carried, region = loop.regions[0].parameters, loop.regions[1]
        if not target.is_reached:
            self._start(target.label)
            self.code.put(op.Branch, 0, header.label)
            return self._ids(carried)
        self._arrive(target, region.parameters)
        last = region.code[-1]
        negation = _final_negation(region)
        self._code(region.code if negation is None else [*region.code[:-2], last])
        if last.opcode == ops.REPEAT:
            self.code.put(op.Branch, last.span, header.label)
            return self._ids(last.operands)
        self._pass(merge, last.operands[1 + len(carried) :])
        targets = [merge.label, header.label] if negation is None else [header.label, merge.label]
        condition = (last if negation is None else negation).operands[0]
        self.code.add(op.BranchConditional, [self._id(condition), *targets], last.span)
        return self._ids(last.operands[1 : 1 + len(carried)])


def _conditional_jump(construct: Value) -> Value | None:
    """The jump of an `if` that holds nothing else."""
    first, second = _only(construct.regions[0]), _only(construct.regions[1])
    if construct.results or construct.bits or (first == ops.EXIT) == (second == ops.EXIT):
        return None
    jump = construct.regions[1 if first == ops.EXIT else 0].code[0]
    return jump if jump.opcode in (ops.BREAK, ops.CONTINUE, ops.LEAVE) else None


def _final_negation(continuing: Region) -> Value | None:
    """One that only the BREAK_IF after it uses, and that swapping the branch's targets can stand for."""
    last = continuing.code[-1]
    if last.opcode != ops.BREAK_IF or len(continuing.code) < 2 or continuing.code[-2] is not last.operands[0]:
        return None
    condition = last.operands[0]
    return condition if condition.opcode == op.LogicalNot and last.operands.count(condition) == 1 else None


def _only(region: Region) -> int:
    """Its terminator's opcode if it holds nothing else, or 0."""
    return region.code[0].opcode if len(region.code) == 1 else 0

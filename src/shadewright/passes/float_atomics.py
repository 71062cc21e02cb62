"""Does atomics on floats with integer ones.

The location becomes an unsigned integer. A load, store or exchange then only converts, and a sum, minimum or maximum
is a loop that compares and exchanges the bits, since a NaN never equals itself. Scope and ordering are kept.
"""
# interpreted

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Decoration, ExecutionModel, MemoryModel, MemorySemantics, StorageClass
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Function, Type, Value
from shadewright.ir.opcode_maps import OpcodeSet
from shadewright.ir.program import Program
from shadewright.ir.rewrite import instructions, reachable_functions
from shadewright.ir.types import BOOL, VOID
from shadewright.passes.atomic_types import atomics_in, retype_locations
from shadewright.passes.expand import Expansion, expand
from shadewright.spirv import forms

# Builds one try from op.AtomicCompareExchange's operands. Gives the value that it found, and whether it stored.
Attempt = Callable[[Builder, list[Value]], tuple[Value, Value]]

_ARITHMETIC: Final = {
    op.AtomicFAddEXT: op.FAdd,
    op.AtomicFMinEXT: ops.GLSL + GLSL.NMin,
    op.AtomicFMaxEXT: ops.GLSL + GLSL.NMax,
}
_MOVES: Final = (op.AtomicLoad, op.AtomicStore, op.AtomicExchange)
# A program without these has nothing to replace.
MAYBE_FLOAT_ATOMICS: Final[OpcodeSet] = OpcodeSet([*_ARITHMETIC, *_MOVES])


def strong_attempt(builder: Builder, operands: list[Value]) -> tuple[Value, Value]:
    found = builder.emit(op.AtomicCompareExchange, operands[5].type, operands)
    return found, builder.compare(op.IEqual, found, operands[5])


def replace_float_atomics(
    program: Program, is_lacking: Callable[[Value], bool] | None = None, attempt: Attempt = strong_attempt
) -> None:
    """Replaces the float atomics that `is_lacking` picks (all, without it), and any others on the same locations.

    It is given the instruction: the opcode, and the storage class of `operands[0].type`, tell the device feature.
    `attempt` is for a target whose exchange may fail spuriously. The loops may leave an NMin, an NMax or, in a fragment
    shader, a read of HelperInvocation. Run it before `atomic_types.declare_atomics`.
    """
    replacer = _Replacer(program, is_lacking, attempt)
    wanted = [each for each in atomics_in(program) if replacer.is_wanted(each)]
    for atomic in wanted:
        type = _content(atomic)
        if atomic.operands[0].type.storage == StorageClass.Image:
            message = "an atomic on a float image cannot be done with integer atomics"
            raise program.refusal(atomic.span, "unsupported", message, "declare the image r32ui, and convert its bits")
        if type.form != forms.FLOAT or type.width < 32:
            message = "an atomic on 16-bit floats cannot be done with integer atomics, which have 32 bits or more"
            raise program.refusal(atomic.span, "unsupported", message, "use a 32-bit float")
    if wanted:
        retype_locations(program, replacer.is_wanted, replacer.bits_of)
        replacer.run()


def _content(atomic: Value) -> Type:
    return atomic.operands[3].type if atomic.opcode == op.AtomicStore else atomic.type


def exchange_in_loop(builder: Builder, atomic: Value, operation: int, stored: Type, attempt: Attempt) -> Value:
    """Does `atomic` as `operation` on the old value and its operand, where the location holds the integer `stored`."""
    program, operands = builder.program, atomic.operands
    # A failed try orders nothing, but Volatile must be on both or neither.
    relaxed = program.u32(operands[2].bits & MemorySemantics.Volatile)
    expected = builder.variable(stored, "expected")
    builder.store(expected, builder.emit(op.AtomicLoad, stored, [operands[0], operands[1], relaxed]))
    builder.open_loop()
    old = builder.load(expected)
    new = builder.emit(operation, atomic.type, [builder.bitcast(old, atomic.type), operands[3]])
    found, has_stored = attempt(builder, [*operands[:3], relaxed, builder.bitcast(new, stored), old])
    builder.open_if(has_stored)
    builder.terminate(ops.BREAK)
    builder.close()
    builder.store(expected, found)
    builder.close()
    return builder.bitcast(builder.load(expected), atomic.type)


@final
class _Replacer:
    def __init__(self, program: Program, is_lacking: Callable[[Value], bool] | None, attempt: Attempt) -> None:
        self.program = program
        self.is_lacking = is_lacking
        self.attempt = attempt
        self.in_fragments: set[Function] = set()
        self.is_helper: Value | None = None

    def is_wanted(self, atomic: Value) -> bool:
        return _content(atomic).form & forms.FLOATS != 0 and (self.is_lacking is None or self.is_lacking(atomic))

    def bits_of(self, type: Type) -> Type:
        return self.program.types.integer(type.width, False)

    def run(self) -> None:
        program = self.program
        fragments = [each.function for each in program.entry_points if each.model == ExecutionModel.Fragment]
        self.in_fragments = set(reachable_functions(fragments))
        expansions: dict[int, Expansion] = dict.fromkeys([*_MOVES, *_ARITHMETIC], self._replace)
        expand(program, expansions)
        if self.is_helper is not None:
            self._track_helpers(self.is_helper, list(dict.fromkeys(fragments)))

    def _replace(self, builder: Builder, atomic: Value) -> Value | None:
        operands, type = atomic.operands, _content(atomic)
        pointer = operands[0].type
        if type.form != forms.FLOAT or not (pointer.element.form == forms.INT or self.is_wanted(atomic)):
            return None
        bits = self.bits_of(type)
        if pointer.storage == StorageClass.PhysicalStorageBuffer:
            operands[0] = builder.emit(op.Bitcast, self.program.types.pointer(pointer.storage, bits), [operands[0]])
        if atomic.opcode in _MOVES:
            moved = operands[:3] + [builder.bitcast(each, bits) for each in operands[3:]]
            done = builder.emit(atomic.opcode, VOID if atomic.type is VOID else bits, moved)
            return done if atomic.type is VOID else builder.bitcast(done, type)
        if builder.function not in self.in_fragments:
            return exchange_in_loop(builder, atomic, _ARITHMETIC[atomic.opcode], bits, self.attempt)
        # A helper invocation's atomics store nothing and give anything, so its loop might never end.
        if self.is_helper is None:
            self.is_helper = self.program.variable(StorageClass.Private, BOOL, "is_helper", atomic.span)
            self.is_helper.operands = [self.program.boolean(False)]
        result = builder.variable(type, "before")
        builder.store(result, self.program.zero(type))
        builder.open_if(builder.emit(op.LogicalNot, BOOL, [builder.load(self.is_helper)]))
        builder.store(result, exchange_in_loop(builder, atomic, _ARITHMETIC[atomic.opcode], bits, self.attempt))
        builder.close()
        return builder.load(result)

    def _track_helpers(self, is_helper: Value, fragments: list[Function]) -> None:
        """A private variable, since the functions may also serve other stages."""
        program, built_in = self.program, _helper_invocation(self.program, is_helper.span)
        for function in fragments:
            builder = Builder(program, function)
            builder.code = []
            builder.store(is_helper, builder.load(built_in))
            function.body.code = builder.code + function.body.code
        demoting = [each for function in self.in_fragments for each in instructions(function.body)]
        if any(each.opcode == op.DemoteToHelperInvocation for each in demoting):
            if built_in.decoration(Decoration.Volatile) is None and program.memory_model != MemoryModel.Vulkan:
                program.decorate(built_in, Decoration.Volatile)
            expand(program, {op.DemoteToHelperInvocation: self._demote})

    def _demote(self, builder: Builder, _demote: Value) -> Value | None:
        assert self.is_helper is not None
        builder.store(self.is_helper, self.program.boolean(True))
        return None


def _helper_invocation(program: Program, span: int) -> Value:
    for variable in program.variables:
        if variable.built_in() == BuiltIn.HelperInvocation:
            return variable
    variable = program.variable(StorageClass.Input, BOOL, "helper_invocation", span)
    program.decorate(variable, Decoration.BuiltIn, BuiltIn.HelperInvocation)
    return variable

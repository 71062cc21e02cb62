"""Decides which values get a name, and where each variable is declared.

A value is written into its user's expression if that is its one use, in the same region, with nothing between them that
could change it. The targets leave the order within an expression open, so what has an effect is never part of a larger
one. Pointers and handles cannot be named, so where one would be, its operands are instead.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, pop, vec
from mypy_extensions import i64, mypyc_attr

from shadewright.back.text.expressions import EMPTY
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, StorageClass
from shadewright.ir import ops
from shadewright.ir.effects import CONVERGENT, WRITES, effects_of
from shadewright.ir.nodes import Function, Region, Type, Value
from shadewright.ir.opcode_maps import OpcodeSet
from shadewright.ir.types import VOID
from shadewright.spirv import forms

_UNNAMEABLE: Final = forms.POINTER | forms.IMAGE | forms.SAMPLER | forms.SAMPLED_IMAGE | forms.ACCELERATION_STRUCTURE
# Longer expressions are hard to read, and some compilers recurse on them.
_HEAVIEST: Final = 24


@final
@mypyc_attr(acyclic=True)
class Use:
    """What is known of one value of the function. Its index is the value's `mark`."""

    def __init__(self, value: Value, region: i64) -> None:
        self.value = value
        self.region = region
        # The printer's, once it has spelled the value.
        self.expression = EMPTY
        self.count: i64 = 0
        # The mark of its last user.
        self.last: i64 = 0
        self.is_dead = False
        self.is_named = False
        # Of it and all that is written into it.
        self.effects: i64 = 0
        self.weight: i64 = 1
        self.is_waiting = False
        # For a variable: the whole store that can declare it, if any.
        self.declaration: Value | None = None


@final
class Plan:
    """`repeating` are the opcodes whose spelling writes an operand more than once."""

    def __init__(self, function: Function, repeating: OpcodeSet) -> None:
        # Parameters and variables, then the instructions in order, each construct before what it holds.
        self.uses = vec[Use]()
        self._repeating = repeating
        self._is_open = vec[bool]()
        for value in function.body.parameters + function.variables:
            self._enter(value, -1).is_named = True
        first: i64 = len(self.uses)
        self._count(function.body)
        self._forget_unused(first)
        self._decide(first)

    def _enter(self, value: Value, region: i64) -> Use:
        value.mark, use = len(self.uses), Use(value, region)
        self.uses = append(self.uses, use)
        return use

    def _count(self, region: Region) -> None:
        here: i64 = len(self._is_open)
        self._is_open = append(self._is_open, True)
        for value in region.code:
            self._enter(value, here)
            self._count_operands(value, here, 1)
            for inner in value.regions:
                self._count(inner)
        self._is_open[here] = False

    def _forget_unused(self, first: i64) -> None:
        """What is not printed is no use of its operands either."""
        uses = self.uses
        for mark in range(i64(len(uses)) - 1, first - 1, -1):
            use = uses[mark]
            if not use.count and use.value.type is not VOID and not effects_of(use.value) & WRITES:
                use.is_dead = True
                self._count_operands(use.value, use.region, -1)

    def _count_operands(self, user: Value, region: i64, step: i64) -> None:
        operands, repeats = user.operands, self._repeating.has(user.opcode)
        skipped: i64 = 0
        if user.opcode == op.VectorShuffle:
            repeats = operands[0] is not operands[1]
            skipped = 0 if repeats else 1
        elif user.opcode == op.CompositeConstruct and user.type.form & forms.VECTOR and is_splat(operands, user.type):
            skipped = len(operands) - 1
        for operand in operands:
            skipped -= 1
            if operand.is_global or skipped >= 0:
                continue
            use = self.uses[operand.mark]
            if operand.opcode != op.Variable:
                use.count += 2 * step if repeats or use.region != region else step
            elif step < 0:
                use.count -= 1
            else:
                self._note_variable(use, user, region)

    def _note_variable(self, use: Use, user: Value, region: i64) -> None:
        operand, use.last = use.value, user.mark
        if not use.count and user.opcode == op.Store and user.operands[0] is operand and not operand.operands:
            use.declaration, use.region = user, region
        elif use.declaration is not None and not self._is_open[use.region]:
            use.declaration = None
        use.count += 1

    def _decide(self, first: i64) -> None:
        """Constructs and terminators count as writing, so nothing waits across the edge of a region."""
        uses, last_write = self.uses, first
        for mark in range(first, len(uses)):
            use = uses[mark]
            if use.is_dead:
                continue
            value = use.value
            own: i64 = effects_of(value)
            use.effects = own
            for operand in value.operands:
                if not operand.is_global:
                    self._absorb(use, value, uses[operand.mark])
            if own & WRITES:
                for earlier in range(last_write, mark):
                    if uses[earlier].is_waiting:
                        self._name(uses[earlier])
                last_write = mark
            if value.type is VOID or not use.count:
                continue
            if use.count > 1 or use.weight > _HEAVIEST or _needs_a_name(value):
                self._name(use)
            elif own & WRITES:
                if not _only_hands_on(uses[mark + 1].value, value):
                    self._name(use)
            elif use.effects:
                use.is_waiting = True

    def _absorb(self, use: Use, user: Value, part: Use) -> None:
        part.is_waiting = False
        # These evaluate an operand in only some invocations.
        if part.effects & CONVERGENT and user.opcode in (op.Select, op.LogicalAnd, op.LogicalOr):
            self._name(part)
        if not part.is_named:
            use.effects |= part.effects
            use.weight += part.weight

    def _name(self, use: Use) -> None:
        pending = vec[Use]()
        while True:
            if not use.is_named and is_unnameable(use.value):
                for operand in use.value.operands:
                    if not operand.is_global:
                        pending = append(pending, self.uses[operand.mark])
            use.is_named, use.is_waiting = True, False
            if not len(pending):
                return
            pending, use = pop(pending)


def is_splat(parts: list[Value], vector: Type) -> bool:
    """Then it is written with its scalar once."""
    return len(parts) == vector.count and all(part is parts[0] for part in parts)


def is_unnameable(value: Value) -> bool:
    """Its expression is repeated at each use. A physical or variable pointer is a value, unless it is a chain."""
    if not value.type.form & _UNNAMEABLE or value.opcode in (op.Variable, ops.PARAMETER):
        return False
    if value.type.storage in (StorageClass.PhysicalStorageBuffer, StorageClass.StorageBuffer, StorageClass.Workgroup):
        is_address = value.opcode == op.PtrAccessChain and value.type.element is not value.operands[0].type.element
        return is_address or value.opcode in (op.AccessChain, op.InBoundsAccessChain)
    return True


def _needs_a_name(value: Value) -> bool:
    if value.opcode in (op.CompositeInsert, op.VectorInsertDynamic):
        return True
    # The source's own `let` stays, and `precise` needs a variable to stand on.
    if len(value.name) and value.opcode != op.Load:
        return True
    return len(value.decorations) > 0 and value.decoration(Decoration.NoContraction) is not None


def _only_hands_on(user: Value, value: Value) -> bool:
    return user.opcode in (op.Store, op.ReturnValue) and user.operands[1 if user.opcode == op.Store else 0] is value

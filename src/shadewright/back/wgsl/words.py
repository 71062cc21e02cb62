"""Declares memory as an array of words where WGSL has no types for it, and turns each access into accesses to words.

That is for a buffer with narrow types or a layout that WGSL lacks, for variables that share their memory, and for what
variable pointers lead into. Such a pointer becomes a `vec2u`: the number of its memory, from 1, and a byte offset.
"""
# interpreted

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Final, final

from shadewright.back.wgsl.intrinsics import lacks
from shadewright.back.wgsl.memories import is_declared_read
from shadewright.base.numerics import round_up
from shadewright.grammar import op
from shadewright.grammar.enums import Capability, Decoration, Scope, StorageClass
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import NO_VALUES, Function, Member, Type, Value
from shadewright.ir.program import Program
from shadewright.ir.types import BOOL, F16, U32, VOID
from shadewright.passes.byte_addresses import WORD, Address, copy_parts, size_of
from shadewright.passes.expand import Rewriter, expand
from shadewright.passes.polyfills_shapes import TO_STRUCT_FORMS
from shadewright.passes.retype import Retyper
from shadewright.passes.terms import Term
from shadewright.spirv import forms, opcodes

# A uniform buffer's arrays must have this stride.
_ROW: Final = 16
_CHAINS: Final = (op.AccessChain, op.InBoundsAccessChain, op.CopyObject, op.PtrAccessChain)
_POINTED_INTO: Final = (StorageClass.StorageBuffer, StorageClass.Workgroup)


def lower_to_words(program: Program, groups: list[list[Value]], pointed_into: set[Value]) -> None:
    """The variables of a group share one memory. Run it once no pointer into them is passed to a function whole."""
    expand(program, TO_STRUCT_FORMS)
    pair, loose = program.types.vector(U32, 2), {each.type.storage for each in pointed_into}
    lowering = _Lowering(program, [_Memory(program, group, at + 1, pointed_into) for at, group in enumerate(groups)])
    if loose:
        retyper = Retyper(program, lambda type: pair if type.storage in loose else None)
        lowering.former = retyper.run(lambda value: value.type.storage in loose and _is_traced(value))
    for memory in lowering.memories:
        memory.declare()
    lowering.run(program)
    merged = {alias for group in groups for alias in group[1:]}
    program.variables = [each for each in program.variables if each not in merged]
    for variable in program.variables + [each for function in program.functions for each in function.variables]:
        if variable.operands and variable.operands[0] in lowering.places:
            variable.operands = [program.composite(pair, lowering.places[variable.operands[0]].halves(program))]


def _is_traced(pointer: Value) -> bool:
    return pointer.opcode == op.Variable or pointer.opcode in _CHAINS


@final
class _Memory:
    """`variable` is the first of `aliases`, and stands for them all."""

    def __init__(self, program: Program, aliases: list[Value], number: int, pointed_into: set[Value]) -> None:
        self.program = program
        self.aliases = aliases
        self.variable = aliases[0]
        self.number = number
        self.storage = self.variable.type.storage
        self.is_pointed_into = not pointed_into.isdisjoint(aliases)
        self.is_writable = self.storage == StorageClass.Workgroup or (
            self.storage == StorageClass.StorageBuffer and not all(map(is_declared_read, aliases))
        )

    def declare(self) -> None:
        program, types, variable = self.program, self.program.types, self.variable
        if self.storage == StorageClass.Workgroup:
            words = types.array(U32, self._length([each.type.element for each in self.aliases], WORD))
            variable.type, variable.decorations = types.pointer(self.storage, words), []
            return
        blocks = [each.type.element.innermost() for each in self.aliases]
        if self.storage == StorageClass.StorageBuffer:
            words = types.array(U32, None, WORD)
        else:
            words = types.array(types.vector(U32, 4), self._length(blocks, _ROW), _ROW)
        block = types.struct(blocks[0].name, [Member("words", words, 0)])
        block.span, block.decorations = blocks[0].span, blocks[0].decorations
        holders: list[Value | Member] = [*self.aliases, *[member for each in blocks for member in each.members]]
        if any(each.decoration(Decoration.Coherent) or each.decoration(Decoration.Volatile) for each in holders):
            program.decorate(variable, Decoration.Coherent)
        variable.decorations = [each for each in variable.decorations if each.kind != Decoration.NonWritable]
        if not self.is_writable:
            program.decorate(variable, Decoration.NonWritable)
        variable.type = types.pointer(self.storage, self._around(variable.type.element, block))

    def _around(self, type: Type, block: Type) -> Type:
        if not type.form & forms.ARRAY:
            return block
        return self.program.types.array_like(type, self._around(type.element, block), 0)

    def _length(self, types: list[Type], unit: int) -> Value:
        for type in types:
            last = type.members[-1].type if type.members else type
            if last.form & forms.ARRAY and not last.count:
                raise lacks(self.program, self.variable.span, "way to address memory of unknown size by words here")
        return self.program.u32(max(round_up(max(map(size_of, types)), unit) // unit, 1))


@final
class _Place:
    """`picks` choose from an array of buffers. If the memory is chosen at run time, `number` says which it is."""

    def __init__(self, memories: list[_Memory], address: Address, number: Value | None = None) -> None:
        self.memories = memories
        self.address = address
        self.number = number
        self.picks = NO_VALUES

    def at(self, address: Address) -> _Place:
        place = copy(self)
        place.address = address
        return place

    def halves(self, program: Program) -> list[Value]:
        return [self.number or program.u32(self.memories[0].number), program.u32(0)]


@final
class _Lowering(Rewriter):
    def __init__(self, program: Program, memories: list[_Memory]) -> None:
        self.program = program
        self.memories = memories
        self.places = {
            alias: _Place([memory], Address(alias.type.element)) for memory in memories for alias in memory.aliases
        }
        # The types that the instructions with variable pointers had.
        self.former: dict[Value, list[Type]] = {}
        self.helpers: dict[object, Function] = {}

    def concerns(self, value: Value) -> bool:
        return value in self.former or any(each in self.places for each in value.operands)

    def rewrite(self, builder: Builder, value: Value) -> Value | None:
        opcode, operands = value.opcode, value.operands
        if opcode == op.CopyMemory:
            return self._copy_memory(builder, value)
        if opcode in (op.PtrEqual, op.PtrNotEqual, op.PtrDiff):
            return self._compare(builder, value)
        is_atomic = opcodes.is_a(opcode, opcodes.ATOMIC)
        follows = is_atomic or opcode in _CHAINS or opcode in (op.Load, op.Store, op.ArrayLength)
        place = self._place(builder, value, 0) if follows else None
        if place is None:
            value.operands = [self._as_value(builder, each) for each in operands]
            return None
        if opcode in _CHAINS:
            self.places[value] = self._chain(builder, value, place)
            return value
        if opcode == op.Store:
            return self._store(builder, place, operands[1])
        if opcode == op.Load:
            return self._load(builder, place)
        access = self._atomic if is_atomic else self._array_length
        writes = opcode not in (op.AtomicLoad, op.ArrayLength)
        return self._in_each(builder, place, value.type, writes, lambda each: access(builder, each, value))

    def _place(self, builder: Builder, user: Value, index: int) -> _Place | None:
        pointer = user.operands[index]
        if pointer in self.places or pointer.type.storage >= 0:
            return self.places.get(pointer)
        if user not in self.former or self.former[user][index + 1].storage not in _POINTED_INTO:
            return None
        type = self.former[user][index + 1]
        memories = [each for each in self.memories if each.is_pointed_into and each.storage == type.storage]
        return _Place(memories, Address(type.element, builder.extract(pointer, 1), 1), builder.extract(pointer, 0))

    def _as_value(self, builder: Builder, pointer: Value) -> Value:
        place = self.places.get(pointer)
        if place is None:
            return pointer
        if place.picks:
            raise lacks(self.program, builder.span, "pointers into an array of buffers that are chosen at run time")
        halves = [place.halves(self.program)[0], place.address.total(builder)]
        return builder.construct(self.program.types.vector(U32, 2), halves)

    def _stride(self, user: Value) -> int:
        """Of the array that its first operand points into."""
        pointer = self.former[user][1]
        has_blocks = Capability.WorkgroupMemoryExplicitLayoutKHR in self.program.capabilities
        is_laid_out = pointer.storage != StorageClass.Workgroup or has_blocks
        return pointer.stride if is_laid_out and pointer.stride else size_of(pointer.element)

    def _chain(self, builder: Builder, chain: Value, place: _Place) -> _Place:
        indexes = chain.operands[1:]
        if chain.opcode == op.PtrAccessChain:
            place = place.at(place.address.advanced(builder, indexes.pop(0), self._stride(chain)))
        for index in indexes:
            type = place.address.type
            if type.form & forms.ARRAY and not type.stride and place.memories[0].storage != StorageClass.Workgroup:
                place = place.at(Address(type.element))
                place.picks = [*place.picks, index]
            else:
                place = place.at(place.address.part(builder, index))
        return place

    def _compare(self, builder: Builder, value: Value) -> Value:
        left, right = [Term(builder, self._as_value(builder, each)) for each in value.operands]
        if value.opcode == op.PtrDiff:
            return ((left[1] - right[1]).signed(True) / self._stride(value)).to(value.type).value
        is_equal = left.equals(right).apply(op.All, type=BOOL)
        return (is_equal if value.opcode == op.PtrEqual else ~is_equal).value

    def _copy_memory(self, builder: Builder, value: Value) -> Value | None:
        target, source = self._place(builder, value, 0), self._place(builder, value, 1)
        if target is None and source is None:
            return None
        content = builder.load(value.operands[1]) if source is None else self._load(builder, source)
        if target is None:
            return builder.store(value.operands[0], content)
        self._store(builder, target, content)
        return content

    def _in_each(
        self, builder: Builder, place: _Place, type: Type, writes: bool, access: Callable[[_Place], Value]
    ) -> Value:
        """Does `access` in whichever memory the place is in."""
        choices = [each for each in place.memories if each.is_writable or not writes] or place.memories
        result = builder.variable(type, "chosen") if len(choices) > 1 and type is not VOID else None
        if len(choices) > 1 and place.number is not None:
            builder.open_switch(place.number)
        for memory in choices:
            known = copy(place)
            known.memories, known.number = [memory], None
            if len(choices) == 1:
                return access(known)
            builder.open_case([memory.number], memory is choices[-1])
            found = access(known)
            if result is not None:
                builder.store(result, found)
        switch = builder.close()
        return switch if result is None else builder.load(result)

    def _word(self, builder: Builder, place: _Place) -> tuple[Value, Term]:
        """A pointer to the word that it starts in, and its first bit there."""
        address, u32, storage = place.address, self.program.u32, place.memories[0].storage
        start, rest = Term(builder, u32(0)), address.constant & 0xFFFFFFFF
        byte = start if address.offset is None else Term(builder, address.total(builder))

        def digit(unit: int, base: int) -> Value:
            """Of the offset, in `unit`s; modulo `base` unless that is 0."""
            if address.offset is None or (base and address.alignment >= unit * base):
                return u32(rest // unit % base if base else rest // unit)
            number = byte / unit if unit > 1 else byte
            return (number & base - 1 if base else number).value

        if storage in _POINTED_INTO:
            indexes = [*[u32(0)] * (storage != StorageClass.Workgroup), digit(WORD, 0)]
        else:
            indexes = [u32(0), digit(_ROW, 0), digit(WORD, _ROW // WORD)]
        first = digit(1, WORD) if address.type.width in (8, 16) else u32(0)
        shift = start.like(first.bits * 8) if first.opcode == op.Constant else start.of(first) * 8
        return builder.access(place.memories[0].variable, [*place.picks, *indexes]), shift

    def _load(self, builder: Builder, place: _Place) -> Value:
        type = place.address.type
        if place.number is not None:
            return self._in_each(builder, place, type, False, lambda each: self._load(builder, each))
        if type.form & (forms.STRUCT | forms.ARRAY):
            return self._through_helper(builder, place, None)
        if not type.form & forms.SCALAR:
            return builder.construct(type, [self._load(builder, place.at(at)) for at in place.address.parts(builder)])
        pointer, shift = self._word(builder, place)
        bits = Term(builder, builder.load(pointer))
        if type is BOOL:
            return bits.differs(0).value
        if shift.value is not self.program.u32(0):
            bits >>= shift
        if type is F16:
            return bits.bits(self.program.types.vector(F16, 2))[0].value
        return bits.to(self.program.types.integer(type.width, False)).bits(type.element).value

    def _store(self, builder: Builder, place: _Place, value: Value) -> Value:
        type = place.address.type
        if place.number is not None:
            return self._in_each(builder, place, VOID, True, lambda each: self._store(builder, each, value))
        if type.form & (forms.STRUCT | forms.ARRAY):
            return self._through_helper(builder, place, value)
        if type.form & forms.SCALAR:
            self._store_scalar(builder, place, Term(builder, value))
        else:
            self._store_parts(builder, place, value)
        return value

    def _store_parts(self, builder: Builder, place: _Place, value: Value) -> None:
        address = place.address
        if address.type.form & forms.VECTOR and address.type.width in (8, 16) and address.fills_words():
            words = address.moved(self.program.types.vector(U32, size_of(address.type) // WORD), 0)
            self._store(builder, place.at(words), builder.bitcast(value, words.type))
            return
        for index, part in enumerate(address.parts(builder)):
            self._store(builder, place.at(part), builder.extract(value, index))

    def _store_scalar(self, builder: Builder, place: _Place, x: Term) -> None:
        """A part of a word is cleared and then set with atomics, since other invocations may write the other parts."""
        pointer, shift = self._word(builder, place)
        if x.type.width not in (8, 16):
            builder.store(pointer, (x.to(U32) if x.type is BOOL else x.bits(U32)).value)
            return
        bits = x.vector([x, x.like(0)]).bits(U32) if x.type is F16 else x.signed(False).to(U32)
        scope = Scope.Workgroup if pointer.type.storage == StorageClass.Workgroup else Scope.Device
        start = [pointer, self.program.u32(scope), self.program.u32(0)]
        mask, is_known = (1 << x.type.width) - 1, shift.value.opcode == op.Constant
        others = shift.like(~(mask << shift.value.bits)) if is_known else ~(mask << shift)
        builder.emit(op.AtomicAnd, U32, [*start, others.value])
        builder.emit(op.AtomicOr, U32, [*start, (bits << shift).value])

    def _atomic(self, builder: Builder, place: _Place, atomic: Value) -> Value:
        """Floats are left to the pass that does them with integers anyway."""
        content = place.address.type
        if content.width != 32:
            raise lacks(self.program, atomic.span, f"atomics of {content.width} bits")
        pointer, rest = self._word(builder, place)[0], atomic.operands[1:]
        if content.form == forms.FLOAT:
            return builder.emit(atomic.opcode, atomic.type, [pointer, *rest])
        operands = [pointer, *[builder.bitcast(each, U32) for each in rest]]
        return builder.bitcast(builder.emit(atomic.opcode, VOID if atomic.type is VOID else U32, operands), atomic.type)

    def _array_length(self, builder: Builder, place: _Place, value: Value) -> Value:
        array = place.address.type.members[value.operands[1].bits]
        block = builder.access(place.memories[0].variable, place.picks)
        words = builder.emit(op.ArrayLength, U32, [block, self.program.literal(0)])
        size = Term(builder, words) * WORD
        if array.offset:
            size = size.apply(ops.GLSL + GLSL.UMax, array.offset) - array.offset
        return (size / array.type.stride).value

    def _through_helper(self, builder: Builder, place: _Place, value: Value | None) -> Value:
        """One function for each type in each memory, so that code grows with the types and not with their sizes."""
        address, type = place.address, place.address.type
        if type.form == forms.RUNTIME_ARRAY:
            raise lacks(self.program, builder.span, "values of unknown length")
        alignment = address.word_alignment()
        picks = tuple(each if each.opcode == op.Constant else each.type for each in place.picks)
        key = place.memories[0], picks, type, address.matrix_stride, address.row_major, alignment, value is None
        if key not in self.helpers:
            name = f"{'load' if value is None else 'store'}_{type.name or ('struct' if type.members else 'array')}"
            inner = Builder(self.program, Function(name, type if value is None else VOID, builder.span))
            picked = [each if isinstance(each, Value) else inner.parameter(each, "index") for each in picks]
            own = place.at(address.starting_at(inner.parameter(U32, "offset"), alignment))
            own.picks = picked
            copy_parts(
                inner,
                own.address,
                None if value is None else inner.parameter(type, "value"),
                lambda part: self._load(inner, own.at(part)),
                lambda part, content: self._store(inner, own.at(part), content),
            )
            self.helpers[key] = inner.finish()
        arguments = [*[each for each in place.picks if each.opcode != op.Constant], address.total(builder)]
        return builder.call(self.helpers[key], arguments if value is None else [*arguments, value])

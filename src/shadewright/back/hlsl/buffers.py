"""Turns accesses to buffers into loads and stores of words at byte offsets.

A storage buffer becomes a ByteAddressBuffer. What is left of a pointer into one is an `ADDRESS`, whose operands are the
buffer and the offset. A uniform buffer whose layout HLSL cannot declare becomes an array of `uint4`.
"""

from __future__ import annotations

from typing import Final, final

from shadewright.back.hlsl.model import NARROW_TYPES, Model
from shadewright.back.hlsl.packing import REGISTER, Packing
from shadewright.base.numerics import round_up
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, Scope, StorageClass
from shadewright.grammar.extended import GLSL
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Function, Member, Type, Value
from shadewright.ir.rewrite import takes_pointer
from shadewright.ir.types import F16, F32, U16, U32, VOID
from shadewright.passes.byte_addresses import WORD, Address, copy_parts, size_of
from shadewright.passes.expand import Rewriter
from shadewright.spirv import forms

# These opcodes have the right effects, and cannot otherwise reach the printer with such operands.
ADDRESS: Final = op.PtrAccessChain
BYTE_SIZE: Final = op.ArrayLength
# An index into an array of resources that may differ between invocations.
NON_UNIFORM: Final = op.SatConvertSToU

_MOST_REGISTERS: Final = 4096


def lower_buffers(model: Model, packing: Packing) -> set[Value]:
    """Gives the storage buffers that are written. They and the cbuffers get structs that nothing else has."""
    program, lowering = model.program, _Lowering(model)
    for variable in program.variables:
        storage, type = variable.type.storage, variable.type.element
        is_constant = storage in (StorageClass.Uniform, StorageClass.PushConstant)
        if variable.opcode == op.Variable and (storage == StorageClass.StorageBuffer or is_constant):
            if not is_constant or not packing.fits(type):
                lowering.take(variable)
            elif type.form == forms.STRUCT:
                variable.type = program.types.pointer(storage, program.types.struct(type.name, type.members))
    if lowering.places:
        lowering.run(program)
    return lowering.written


@final
class _Place:
    """In the buffer that `picks` choose from the variable `root`."""

    def __init__(self, root: Value, picks: list[Value], address: Address) -> None:
        self.root = root
        self.picks = picks
        self.address = address
        self.type = address.type

    def at(self, address: Address) -> _Place:
        return _Place(self.root, self.picks, address)


@final
class _Lowering(Rewriter):
    def __init__(self, model: Model) -> None:
        self.model = model
        self.program = model.program
        self.types = model.program.types
        self.places: dict[Value, _Place] = {}
        self.written: set[Value] = set()
        self.helpers: dict[object, Function] = {}
        self.has_templates = not model.is_portable and model.limit >= NARROW_TYPES

    def take(self, variable: Value) -> None:
        type, storage = variable.type.element, variable.type.storage
        self.places[variable] = _Place(variable, [], Address(type))
        block = type.innermost()
        words = self.types.struct(block.name)
        if storage == StorageClass.StorageBuffer:
            # What all the members say holds for the buffer, and it is coherent if any of them is.
            if all(member.decoration(Decoration.NonWritable) is not None for member in block.members):
                self.program.decorate(variable, Decoration.NonWritable)
            if any(
                each.kind in (Decoration.Coherent, Decoration.Volatile) for m in block.members for each in m.decorations
            ):
                self.program.decorate(variable, Decoration.Coherent)
        else:
            size = size_of(block, unknown_count=_MOST_REGISTERS * REGISTER)
            count = self.program.u32(min(round_up(size, REGISTER) // REGISTER, _MOST_REGISTERS) or 1)
            words.members = [Member("words", self.types.array(self.types.vector(U32, 4), count, REGISTER), 0)]
        variable.type = self.types.pointer(storage, self._with_block(type, words))

    def _with_block(self, type: Type, block: Type) -> Type:
        return (
            self.types.array_like(type, self._with_block(type.element, block), 0) if type.form & forms.ARRAY else block
        )

    def concerns(self, value: Value) -> bool:
        return takes_pointer(value)

    def rewrite(self, builder: Builder, value: Value) -> Value | None:
        place = self.places.get(value.operands[0])
        if place is not None:
            self._use(builder, value, place)
            return value
        if value.opcode == BYTE_SIZE or any(each.type.storage >= 0 and each in self.places for each in value.operands):
            raise self.model.lacks(value.span, "pointers that can be chosen, stored or moved")
        return None

    def _use(self, builder: Builder, value: Value, place: _Place) -> None:
        opcode = value.opcode
        if opcode in (op.AccessChain, op.InBoundsAccessChain, op.CopyObject):
            for index in value.operands[1:]:
                place = self._part(builder, place, index)
            self.places[value] = place
        elif opcode == op.Load:
            value.replacement = self._load(builder, place)
            if value.name and value.replacement.opcode == op.CompositeConstruct:
                value.replacement.name = value.name
        elif opcode == op.Store:
            self.written.add(place.root)
            self._store(builder, place, value.operands[1])
        elif opcode == op.ArrayLength and place.root.type.storage == StorageClass.StorageBuffer:
            array = place.type.members[value.operands[1].bits]
            size = builder.emit(BYTE_SIZE, U32, [builder.access(place.root, place.picks)])
            room = builder.emit(op.ISub, U32, [size, self.program.u32(array.offset)]) if array.offset else size
            length = builder.emit(op.UDiv, U32, [room, self.program.u32(array.type.stride)])
            value.replacement = length if value.type.width == 32 else builder.emit(op.UConvert, value.type, [length])
        elif op.AtomicLoad <= opcode <= op.AtomicXor:
            if opcode == op.AtomicLoad and place.root.decoration(Decoration.NonWritable) is not None:
                value.replacement = self._load(builder, place)
                return
            self.written.add(place.root)
            value.operands[0] = self._address(builder, place, self.types.integer(place.type.width, False))
            builder.code.append(value)
        else:
            raise self.model.lacks(value.span, "pointers that can be chosen, stored or moved")

    def _part(self, builder: Builder, place: _Place, index: Value) -> _Place:
        if place.type.form & forms.ARRAY and not place.type.stride:
            return _Place(place.root, [*place.picks, index], Address(place.type.element))
        return place.at(place.address.part(builder, index))

    def _with(self, builder: Builder, opcode: int, value: Value, number: int) -> Value:
        return builder.emit(opcode, U32, [value, self.program.u32(number)])

    def _address(self, builder: Builder, place: _Place, type: Type) -> Value:
        operands = [builder.access(place.root, place.picks), place.address.total(builder)]
        return builder.emit(ADDRESS, self.types.pointer(StorageClass.StorageBuffer, type), operands)

    def _in_one_piece(self, place: _Place) -> Type | None:
        """What a ByteAddressBuffer can move it as, if it can."""
        type = place.type
        is_packed = place.address.stride() * 8 == type.width
        if not is_packed or type.count > 4 or place.root.type.storage != StorageClass.StorageBuffer:
            return None
        if type.width == 32 or (type.width == 64 and type.count <= 2 and not self.has_templates):
            return self.types.vector(U32, type.count * type.width // 32)
        return type if self.has_templates else None

    def _check(self, type: Type, span: int) -> None:
        if not type.form & forms.NUMBERS or type.width < 16 or type.encoding >= 0:
            what = (
                f"{type.width}-bit types like this" if type.form & forms.NUMBERS else "pointers or handles in buffers"
            )
            raise self.model.lacks(span, what)

    def _load(self, builder: Builder, place: _Place) -> Value:
        type = place.type
        if type.form & (forms.STRUCT | forms.ARRAY):
            return self._through_helper(builder, place, None)
        if type.form != forms.MATRIX:
            self._check(type, builder.span)
            piece = self._in_one_piece(place)
            if piece is not None:
                return builder.bitcast(builder.load(self._address(builder, place, piece)), type)
        if type.count > 1:
            return builder.construct(type, [self._load(builder, place.at(at)) for at in place.address.parts(builder)])
        if type.width == 64:
            words = [self._word(builder, place.at(place.address.moved(U32, distance))) for distance in (0, 4)]
            return builder.bitcast(builder.construct(self.types.vector(U32, 2), words), type)
        if type.width == 32:
            return builder.bitcast(self._word(builder, place), type)
        word, shift = self._around(builder, place)
        bits = builder.emit(op.ShiftRightLogical, U32, [self._word(builder, word), shift])
        if type is not F16:
            return builder.bitcast(builder.emit(op.UConvert, U16, [bits]), type)
        pair = builder.glsl(GLSL.UnpackHalf2x16, self.types.vector(F32, 2), [bits])
        return builder.emit(op.FConvert, F16, [builder.extract(pair, 0)])

    def _word(self, builder: Builder, place: _Place) -> Value:
        if place.root.type.storage == StorageClass.StorageBuffer:
            return builder.load(self._address(builder, place, U32))
        program, address = self.program, place.address
        first = address.constant // REGISTER & 0xFFFFFFFF
        register, component = program.u32(first), program.u32(address.constant // WORD % 4)
        if address.offset is not None and address.alignment >= REGISTER:
            register = self._with(builder, op.UDiv, address.offset, REGISTER)
            register = self._with(builder, op.IAdd, register, first) if first else register
        elif address.offset is not None:
            offset = address.total(builder)
            register = self._with(builder, op.UDiv, offset, REGISTER)
            component = self._with(builder, op.UMod, self._with(builder, op.UDiv, offset, WORD), 4)
        return builder.load(builder.access(place.root, [*place.picks, program.u32(0), register, component]))

    def _around(self, builder: Builder, place: _Place) -> tuple[_Place, Value]:
        """The word that a 16-bit number is in, and its first bit there."""
        address = place.address
        if address.offset is None:
            return place.at(address.moved(U32, -(address.constant & 2))), self.program.u32((address.constant & 2) * 8)
        offset = address.total(builder)
        word = place.at(Address(U32, self._with(builder, op.BitwiseAnd, offset, 0xFFFFFFFC), WORD))
        return word, self._with(builder, op.IMul, self._with(builder, op.BitwiseAnd, offset, 2), 8)

    def _store(self, builder: Builder, place: _Place, value: Value) -> None:
        type = place.type
        if type.form & (forms.STRUCT | forms.ARRAY):
            self._through_helper(builder, place, value)
            return
        if type.form != forms.MATRIX:
            self._check(type, builder.span)
            piece = self._in_one_piece(place)
            if piece is not None:
                builder.store(self._address(builder, place, piece), builder.bitcast(value, piece))
                return
        if type.count > 1:
            for index, part in enumerate(place.address.parts(builder)):
                self._store(builder, place.at(part), builder.extract(value, index))
        else:
            self._store_half(builder, place, value)

    def _store_half(self, builder: Builder, place: _Place, value: Value) -> None:
        """With atomics, since another invocation may be writing the word's other half."""
        program = self.program
        if value.type is F16:
            pair = builder.construct(
                self.types.vector(F32, 2), [builder.emit(op.FConvert, F32, [value]), program.zero(F32)]
            )
            bits = builder.glsl(GLSL.PackHalf2x16, U32, [pair])
        else:
            bits = builder.emit(op.UConvert, U32, [builder.bitcast(value, U16)])
        word, shift = self._around(builder, place)
        start = [self._address(builder, word, U32), program.u32(Scope.Device), program.u32(0)]
        mask = builder.emit(op.ShiftLeftLogical, U32, [program.u32(0xFFFF), shift])
        builder.emit(op.AtomicAnd, U32, [*start, builder.emit(op.Not, U32, [mask])])
        builder.emit(op.AtomicOr, U32, [*start, builder.emit(op.ShiftLeftLogical, U32, [bits, shift])])

    def _through_helper(self, builder: Builder, place: _Place, value: Value | None) -> Value:
        """One function for each type in each buffer, so that code grows with the types and not with their sizes."""
        type, address = place.type, place.address
        if type.form == forms.RUNTIME_ARRAY:
            raise self.model.lacks(builder.span, "values of unknown length")
        layout = 0 if type.form == forms.STRUCT else address.matrix_stride * 2 + int(address.row_major)
        key = (
            place.root,
            type,
            layout,
            value is None,
            tuple([(each.type, each.opcode == NON_UNIFORM) for each in place.picks]),
        )
        if key not in self.helpers:
            name = f"{'load' if value is None else 'store'}_{type.name or 'array'}"
            inner = Builder(self.program, Function(name, type if value is None else VOID, builder.span))
            picks = [inner.parameter(each.type, "index") for each in place.picks]
            if picks and place.picks[0].opcode == NON_UNIFORM:
                picks[0] = inner.emit(NON_UNIFORM, picks[0].type, [picks[0]])
            own = _Place(place.root, picks, address.starting_at(inner.parameter(U32, "offset"), WORD))
            copy_parts(
                inner,
                own.address,
                None if value is None else inner.parameter(type, "value"),
                lambda part: self._load(inner, own.at(part)),
                lambda part, content: self._store(inner, own.at(part), content),
            )
            self.helpers[key] = inner.finish()
        arguments = [*place.picks, place.address.total(builder)]
        return builder.call(self.helpers[key], arguments if value is None else [*arguments, value])

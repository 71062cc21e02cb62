"""Re-expresses buffers whose offsets, strides or majorness a target cannot declare, converting at loads and stores.

    fit_layouts(program, {StorageClass.Uniform: Shapes(uniform_rules), StorageClass.StorageBuffer: Shapes(rules)})

Afterwards every buffer of those classes has a type that can be printed as it is (see `layout_shapes`): row-major
matrices are transposed ones, others may be arrays of columns, vectors may be packed, and elements padded. Values keep
their types. Run it after `prepare`, once buffer pointers are no longer passed to functions. It adds functions that load
and store whole structs and arrays through a pointer, so specialise again if the target cannot pass those.

A pointer that comes from no variable, such as a physical one, points to the tight shape, and is bitcast to and from it.
"""

from __future__ import annotations

from typing import Final, final

from shadewright.grammar import op
from shadewright.grammar.enums import AddressingModel, Capability, Decoration
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Function, Type, Value
from shadewright.ir.program import Program
from shadewright.ir.rewrite import takes_pointer
from shadewright.ir.types import VOID
from shadewright.passes.counting import copy_in_loop
from shadewright.passes.expand import Rewriter
from shadewright.passes.layout_shapes import Shape, Shapes
from shadewright.spirv import forms

_LONGEST_UNROLLED: Final = 4
_CHAINS: Final = (op.AccessChain, op.InBoundsAccessChain)


def has_loose_pointers(program: Program) -> bool:
    """Whether a pointer may be a value like any other."""
    return (
        program.addressing != AddressingModel.Logical
        or Capability.VariablePointers in program.capabilities
        or Capability.VariablePointersStorageBuffer in program.capabilities
    )


def fit_layouts(program: Program, shapes: dict[int, Shapes], only: list[Value] | None = None) -> None:
    """With `only`, the other variables stay as they are."""
    fitter = _Fitter(program, shapes)
    for variable in program.variables if only is None else only:
        known = shapes.get(variable.type.storage)
        if known is not None and variable.opcode == op.Variable:
            known.span = variable.span
            fitter.retype(variable, known.of(variable.type.element, False), None)
    if fitter.places or fitter.is_loose:
        fitter.run(program)


@final
class _Place:
    """With a `column`, the pointer and the shape are those of the row-major matrix that it is scattered over."""

    def __init__(self, pointer: Value, shape: Shape, column: Value | None = None) -> None:
        self.pointer = pointer
        self.shape = shape
        self.column = column


@final
class _Fitter(Rewriter):
    def __init__(self, program: Program, shapes: dict[int, Shapes]) -> None:
        self.program = program
        self.shapes = shapes
        self.is_loose = has_loose_pointers(program)
        # The pointers whose pointee has changed.
        self.places: dict[Value, _Place] = {}
        self.helpers: dict[tuple[Shape, int, bool], Function] = {}

    def retype(self, pointer: Value, shape: Shape, column: Value | None) -> None:
        if shape.is_changed():
            pointer.type = self.program.types.pointer(pointer.type.storage, shape.stored)
            self.places[pointer] = _Place(pointer, shape, column)

    def concerns(self, value: Value) -> bool:
        return takes_pointer(value)

    def rewrite(self, builder: Builder, value: Value) -> Value | None:
        for index, operand in enumerate(value.operands):
            if operand.type.storage >= 0:
                self._use(builder, value, index)
        return value.replacement

    def _use(self, builder: Builder, value: Value, index: int) -> None:
        pointer, opcode = value.operands[index], value.opcode
        place = self.places.get(pointer)
        if index or not (opcode in _CHAINS or opcode in (op.Load, op.Store, op.ArrayLength)):
            if place is not None:
                value.operands[index] = self._escaped(builder, place)
            return
        if place is None and self.is_loose and pointer.opcode != op.Variable and pointer.opcode not in _CHAINS:
            place = self._loose(builder, pointer)
        if place is None:
            return
        if opcode == op.Load:
            value.replacement = self._load(builder, place)
        elif opcode == op.Store:
            self._store(builder, place, value.operands[1])
            value.replacement = value.operands[1]
        elif opcode == op.ArrayLength:
            value.operands = [place.pointer, self.program.literal(place.shape.positions[value.operands[1].bits])]
        else:
            self._chain(builder, place, value)

    def _loose(self, builder: Builder, pointer: Value) -> _Place | None:
        known = self.shapes.get(pointer.type.storage)
        if known is None or pointer.type.form != forms.TYPED_POINTER:
            return None
        known.span = builder.span
        shape = known.of(pointer.type.element, True)
        stored = self.program.types.pointer(pointer.type.storage, shape.stored)
        return _Place(builder.bitcast(pointer, stored), shape) if shape.is_changed() else None

    def _escaped(self, builder: Builder, place: _Place) -> Value:
        if place.shape.type.innermost().form == forms.MATRIX:
            message = "a pointer into a matrix with this layout cannot be kept or passed on"
            raise self.program.refusal(builder.span, "unsupported", message)
        return builder.bitcast(place.pointer, self.program.types.pointer(place.pointer.type.storage, place.shape.type))

    def _chain(self, builder: Builder, place: _Place, chain: Value) -> None:
        shape, column, indexes, operands = place.shape, place.column, chain.operands[1:], [place.pointer]
        for position, index in enumerate(indexes):
            if not shape.is_changed():
                operands += indexes[position:]
                break
            if shape.row_major and shape.type.form == forms.MATRIX:
                if column is None:
                    column = index
                    continue
                shape, index, column = self._step(builder, shape, index, operands), column, None
            if shape.type.form & forms.VECTOR:
                if shape.stored.form == forms.STRUCT and index.opcode != op.Constant:
                    message = "a vector with this layout can be indexed only by a constant"
                    raise self.program.refusal(builder.span, "unsupported", message)
                chain.operands = [*operands, index]
                return
            shape = self._step(builder, shape, index, operands)
        chain.operands = operands
        self.retype(chain, shape, column)

    def _step(self, builder: Builder, shape: Shape, index: Value, operands: list[Value]) -> Shape:
        """Takes a chain's operands on to a member, an element, or a matrix's column or row as it is stored."""
        is_member = shape.type.form == forms.STRUCT
        operands.append(self.program.u32(shape.positions[index.bits]) if is_member else index)
        if shape.is_wrapped:
            operands.append(self.program.u32(0))
        part = shape.parts[index.bits if is_member else 0]
        if part.overlay is None:
            return part
        raw = builder.access(operands[0], operands[1:])
        type = self.program.types.pointer(raw.type.storage, part.overlay.stored)
        operands[:] = [builder.emit(op.AccessChain, type, [raw])]
        return part.overlay

    def _part(self, builder: Builder, place: _Place, index: Value) -> _Place:
        operands = [place.pointer]
        shape = self._step(builder, place.shape, index, operands)
        return _Place(builder.access(operands[0], operands[1:]), shape)

    def _parts(self, builder: Builder, place: _Place, count: int) -> list[_Place]:
        return [self._part(builder, place, self.program.u32(index)) for index in range(count)]

    def _components(self, builder: Builder, place: _Place) -> list[Value]:
        """Pointers to those of a packed vector, or of a row-major matrix's column."""
        column, type = place.column, place.shape.type
        if column is None:
            return [builder.access(place.pointer, [self.program.u32(index)]) for index in range(type.count)]
        if place.shape.parts[0].stored.form == forms.STRUCT and column.opcode != op.Constant:
            message = "a matrix with this layout can be indexed only by a constant"
            raise self.program.refusal(builder.span, "unsupported", message)
        return [builder.access(row.pointer, [column]) for row in self._parts(builder, place, type.element.count)]

    def _lines(self, shape: Shape) -> Type:
        """The matrix whose columns are what is stored together."""
        type = shape.type
        return self.program.types.matrix(shape.parts[0].type, type.element.count) if shape.row_major else type

    def _load(self, builder: Builder, place: _Place) -> Value:
        shape, type = place.shape, place.shape.type
        if not shape.is_changed():
            return builder.load(place.pointer)
        if type.form & forms.VECTOR and shape.stored.form & forms.VECTOR:
            return builder.emit(op.CompositeConstruct, type, [builder.load(place.pointer)])
        if type.form & forms.VECTOR or place.column is not None:
            parts = [builder.load(each) for each in self._components(builder, place)]
            return builder.construct(type if place.column is None else type.element, parts)
        if type.form != forms.MATRIX:
            return builder.call(self._helper(place, False, builder.span), [place.pointer])
        lines = self._lines(shape)
        if shape.stored is lines:
            matrix = builder.load(place.pointer)
        else:
            columns = [self._load(builder, each) for each in self._parts(builder, place, lines.count)]
            matrix = builder.construct(lines, columns)
        return builder.emit(op.Transpose, type, [matrix]) if shape.row_major else matrix

    def _store(self, builder: Builder, place: _Place, value: Value) -> None:
        shape, type = place.shape, place.shape.type
        if not shape.is_changed():
            builder.store(place.pointer, value)
        elif type.form & forms.VECTOR and shape.stored.form & forms.VECTOR:
            builder.store(place.pointer, builder.emit(op.CompositeConstruct, shape.stored, [value]))
        elif type.form & forms.VECTOR or place.column is not None:
            for index, pointer in enumerate(self._components(builder, place)):
                builder.store(pointer, builder.extract(value, index))
        elif type.form != forms.MATRIX:
            builder.call(self._helper(place, True, builder.span), [place.pointer, value])
        else:
            lines = self._lines(shape)
            matrix = builder.emit(op.Transpose, lines, [value]) if shape.row_major else value
            if shape.stored is lines:
                builder.store(place.pointer, matrix)
                return
            for index, line in enumerate(self._parts(builder, place, lines.count)):
                self._store(builder, line, builder.extract(matrix, index))

    def _helper(self, outer: _Place, stores: bool, span: int) -> Function:
        """Goes part by part, so padding is never written."""
        shape, type = outer.shape, outer.shape.type
        key = shape, outer.pointer.type.storage, stores
        if key in self.helpers:
            return self.helpers[key]
        name = f"{'store' if stores else 'load'}_{type.name or ('struct' if type.members else 'array')}"
        function = self.helpers[key] = Function(name, VOID if stores else type, span)
        builder = Builder(self.program, function)
        place = _Place(builder.parameter(outer.pointer.type, "place"), shape)
        value = builder.parameter(type, "value") if stores else None
        count = len(type.members) or type.count
        if value is None:
            self.program.decorate(place.pointer, Decoration.NonWritable)
        if type.form != forms.STRUCT and not 0 < count <= _LONGEST_UNROLLED:
            self._copy_in_loop(builder, place, value)
        elif value is None:
            parts = [self._load(builder, part) for part in self._parts(builder, place, count)]
            builder.terminate(op.ReturnValue, [builder.construct(type, parts)])
        else:
            for index, part in enumerate(self._parts(builder, place, count)):
                self._store(builder, part, builder.extract(value, index))
        return builder.finish()

    def _copy_in_loop(self, builder: Builder, place: _Place, value: Value | None) -> None:
        copy_in_loop(
            builder,
            place.shape.type,
            value,
            lambda index: self._load(builder, self._part(builder, place, index)),
            lambda index, element: self._store(builder, self._part(builder, place, index), element),
        )

"""Writes types, constants and other global values when they are first asked for, so nothing unused is written."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from shadewright.back.spirv.section import Section, encoded, text_words
from shadewright.base.int_map import IntMap
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration as Kind
from shadewright.grammar.enums import StorageClass
from shadewright.ir import ops
from shadewright.ir.nodes import NO_WORDS, Decoration, Function, Member, Type, Value
from shadewright.ir.program import Program
from shadewright.spirv import forms
from shadewright.spirv.types import MAX_TYPE_DEPTH

# `Value.mark` of a global value that has an id.
_OPEN: Final = -1
_WRITTEN: Final = -2


@final
class Declarations:
    """With `buffer_blocks`, storage buffers take their form from before SPIR-V 1.3, which needs no extension."""

    def __init__(self, program: Program, names: bool, buffer_blocks: bool) -> None:
        self.program = program
        self.keeps_names = names
        self.buffer_blocks = buffer_blocks
        self.bound: i64 = 1
        self.imports = Section(program)
        self.strings = Section(program)
        self.names = Section(program)
        self.annotations = Section(program)
        self.values = Section(program)
        # Those that have an id, which must be cleared afterwards.
        self.numbered: list[Value] = []
        self._types = vec[i64]([0] * program.types.count)
        self._distinct: dict[object, int] = {}
        self._short = IntMap()
        self._functions: dict[Function, int] = {}
        self._announced: list[Type] = []
        self._depth: i64 = 0
        buffers = [
            each for each in program.variables if buffer_blocks and each.type.storage == StorageClass.StorageBuffer
        ]
        self._old_blocks = {each.type.element.innermost() for each in buffers}

    def new_id(self) -> i64:
        self.bound += 1
        return self.bound - 1

    def function_id(self, function: Function) -> int:
        id = self._functions.get(function, 0)
        if not id:
            id = self._functions[function] = self.new_id()
        return id

    def describe_value(self, value: Value) -> None:
        """To spirv-val a name is a use, which a number that can only be stored and converted may not have."""
        is_narrow = 0 < value.type.width < 32
        self.describe(value.id, "" if is_narrow else value.name, value.decorations, value.span)

    def describe(self, id: i64, name: str, decorations: list[Decoration], span: i64) -> None:
        if name and self.keeps_names:
            self.names.put_text(op.Name, span, id, -1, name)
        for decoration in decorations:
            opcode = _decorating(decoration, op.Decorate, op.DecorateId, op.DecorateString)
            self._decorate(opcode, id, -1, decoration, span)

    def _decorate(self, opcode: i64, id: i64, member: i64, decoration: Decoration, span: i64) -> None:
        annotations, operands = self.annotations, decoration.operands
        is_number = len(operands) == 1 and operands[0].opcode == ops.LITERAL
        # Before this instruction begins, since writing an operand may write that one's decorations.
        words = NO_WORDS if is_number else self.words_of(operands)
        annotations.begin(opcode, 3 + i64(member >= 0) + word_count(operands), span)
        annotations.word(id)
        if member >= 0:
            annotations.word(member)
        annotations.word(decoration.kind)
        if is_number:
            annotations.word(decoration.value)
        else:
            annotations.words(words)

    def words_of(self, operands: list[Value]) -> list[int]:
        """Of operands that are all global. An empty list is shared."""
        if not operands:
            return NO_WORDS
        words: list[int] = []
        for operand in operands:
            if operand.opcode == ops.TEXT:
                words += text_words(operand.name)
            else:
                words.append(self.value_id(operand))
        return words

    # Types.

    def type_id(self, type: Type) -> i64:
        index: i64 = type.index
        if index < len(self._types) and self._types[index] != 0:
            return self._types[index]
        return self._new_type(type)

    def _new_type(self, type: Type) -> i64:
        while len(self._types) < self.program.types.count:
            self._types = append(self._types, 0)
        if self._depth and self._leads_to_unwritten_struct(type):
            # It may lead back to a struct that is not finished, so its pointee waits until that one is.
            id = self._types[type.index] = self.new_id()
            self.values.put(op.TypeForwardPointer, 0, id, type.storage)
            self._announced.append(type)
            return id
        if self._depth > MAX_TYPE_DEPTH:
            raise self.program.refusal(type.span, "limit", f"types are nested more than {MAX_TYPE_DEPTH} deep")
        self._depth += 1
        id = self._types[type.index] = self._struct(type) if type.form == forms.STRUCT else self._unique(type)
        while self._depth == 1 and self._announced:
            pointer = self._announced.pop()
            self._declare(pointer, self._types[pointer.index], self._operands(pointer))
        self._depth -= 1
        return id

    def function_type_id(self, function: Function) -> i64:
        operands: list[int] = [self.type_id(function.result)]
        for parameter in function.body.parameters:
            operands.append(self.type_id(parameter.type))
        new = self.bound
        id = self._id_for(op.TypeFunction, 0, operands)
        if id == new:
            self._define(op.TypeFunction, id, operands, function.span)
        return id

    def _id_for(self, opcode: i64, stride: int, operands: list[int]) -> i64:
        """That of an earlier declaration like this one, or else a new one. Most fit one integer."""
        if stride or not 0 < len(operands) <= 2 or operands[0] | operands[-1] >= 1 << 22:
            id: i64 = self._distinct.setdefault((opcode, stride, tuple(operands)), self.bound)
        else:
            key = ((opcode << 1 | len(operands) & 1) << 22 | operands[0]) << 22 | operands[-1]
            id = self._short.setdefault(key, self.bound)
        return self.new_id() if id == self.bound else id

    def _define(self, opcode: i64, id: i64, operands: list[int], span: i64) -> None:
        self.values.begin(opcode, 2 + len(operands), span)
        self.values.word(id)
        self.values.words(operands)

    def _leads_to_unwritten_struct(self, type: Type) -> bool:
        if type.storage not in (StorageClass.PhysicalStorageBuffer, StorageClass.CrossWorkgroup, StorageClass.Generic):
            return False
        return type.element.form == forms.STRUCT and not self._types[type.element.index]

    def _unique(self, type: Type) -> i64:
        """The IR tells apart some types that SPIR-V does not."""
        operands = self._operands(type)
        if self._types[type.index]:
            return self._types[type.index]
        told_apart = operands + self._decorating_ids(type.decorations) if type.decorations else operands
        new = self.bound
        id = self._id_for(type.opcode, type.stride, told_apart)
        if id == new:
            self._declare(type, id, operands)
        return id

    def _decorating_ids(self, decorations: list[Decoration]) -> list[int]:
        """They must be declared before what they decorate."""
        return [word for decoration in decorations for word in self.words_of(decoration.operands)]

    def _declare(self, type: Type, id: int, operands: list[int]) -> None:
        self._define(type.opcode, id, operands, type.span)
        if type.stride:
            self.annotations.put(op.Decorate, type.span, id, Kind.ArrayStride, type.stride)
        if type.decorations:
            self.describe(id, "", type.decorations, type.span)

    def _operands(self, type: Type) -> list[int]:
        opcode = type.opcode
        if not type.form and type.element is type:
            return self.words_of(type.operands)
        if opcode == op.TypeInt:
            return [type.width, int(type.signed)]
        if opcode == op.TypeFloat:
            return [type.width] if type.encoding < 0 else [type.width, type.encoding]
        if type.element is type:
            return [self._storage(type.storage)] if type.form & forms.POINTER else self.words_of(type.operands)
        element: int = self.type_id(type.element)
        if type.form & forms.POINTER:
            return [self._storage(type.storage), element]
        if opcode in (op.TypeVector, op.TypeMatrix):
            return [element, type.count]
        if opcode == op.TypeImage:
            return [element, type.dim, type.depth, int(type.arrayed), int(type.multisampled), type.sampled, type.format]
        return [element, *self.words_of(type.operands)]

    def _storage(self, storage: int) -> int:
        return StorageClass.Uniform if storage == StorageClass.StorageBuffer and self.buffer_blocks else storage

    def _struct(self, struct: Type) -> i64:
        members: list[int] = [self.type_id(member.type) for member in struct.members]
        for member in struct.members:
            if member.decorations:
                self._decorating_ids(member.decorations)
        id = self._types[struct.index] = self.new_id()
        self._define(op.TypeStruct, id, members, struct.span)
        decorations = struct.decorations
        if self.buffer_blocks and struct in self._old_blocks:
            old = self.program.decoration(Kind.BufferBlock)
            decorations = [old if each.kind == Kind.Block else each for each in decorations]
        self.describe(id, struct.name, decorations, struct.span)
        for index, member in enumerate(struct.members):
            self._describe_member(id, index, member, member.span or struct.span)
        return id

    def _describe_member(self, id: i64, index: i64, member: Member, span: i64) -> None:
        annotations = self.annotations
        if member.name and self.keeps_names:
            self.names.put_text(op.MemberName, span, id, index, member.name)
        if member.offset >= 0:
            annotations.put(op.MemberDecorate, span, id, index, Kind.Offset, member.offset)
        if member.matrix_stride:
            annotations.put(op.MemberDecorate, span, id, index, Kind.RowMajor if member.row_major else Kind.ColMajor)
            annotations.put(op.MemberDecorate, span, id, index, Kind.MatrixStride, member.matrix_stride)
        for decoration in member.decorations:
            opcode = _decorating(decoration, op.MemberDecorate, op.MemberDecorateIdEXT, op.MemberDecorateString)
            self._decorate(opcode, id, index, decoration, span)

    # Values.

    def value_id(self, value: Value) -> i64:
        """For a literal, its word."""
        if value.id:
            return value.id
        if value.opcode == ops.LITERAL:
            return value.bits
        if value.opcode == ops.TYPE:
            return self.type_id(value.type)
        if not value.is_global:
            message = f"{ops.name_of(value.opcode)} is used outside its region"
            raise self.program.refusal(value.span, "internal", message)
        if value.callee is not None:
            return self.function_id(value.callee)
        if value.operands:
            self._write_in_order(value)
        else:
            self._write(value)
        return value.id

    def _write_in_order(self, root: Value) -> None:
        """Operands first, without recursion. Only debug information has cycles, which become forward references."""
        self._open(root)
        if not any(_is_unwritten_tree(operand) for operand in root.operands):
            self._write(root)
            return
        path, positions = [root], [0]
        while path:
            value, position = path[-1], positions[-1]
            while position < len(value.operands) and not _is_unwritten_tree(value.operands[position]):
                position += 1
            if position == len(value.operands):
                positions.pop()
                self._write(path.pop())
                continue
            positions[-1] = position + 1
            self._open(value.operands[position])
            path.append(value.operands[position])
            positions.append(0)

    def _open(self, value: Value) -> None:
        value.id, value.mark = self.new_id(), _OPEN
        self.numbered.append(value)

    def _write(self, value: Value) -> None:
        opcode, type = value.opcode, value.type
        is_text = opcode in (op.String, op.ExtInstImport)
        type_id = i64(0) if is_text else self.type_id(type)
        if not value.id:
            self._open(value)
        if is_text:
            section = self.strings if opcode == op.String else self.imports
            section.put_text(opcode, 0, value.id, -1, value.name)
            value.mark = _WRITTEN
            return
        operands = self.words_of(value.operands)
        first: i64 = -1
        if opcode in (op.Constant, op.SpecConstant) and type.form == forms.BOOL:
            truth = op.ConstantTrue if opcode == op.Constant else op.SpecConstantTrue
            opcode = truth if value.bits else truth + 1
        elif opcode in (op.Constant, op.SpecConstant):
            operands = literal_words(type, value.bits)
        elif opcode == op.SpecConstantOp:
            first = value.bits
        elif opcode in (op.Variable, op.UntypedVariableKHR):
            if operands and opcode == op.Variable and type.storage == StorageClass.Workgroup:
                # It can only be cleared, and only by a zero that is not spelled out.
                operands = [self.value_id(self.program.global_value(op.ConstantNull, type.element, []))]
            first = self._storage(type.storage)
        elif opcode == op.ExtInst and any(each.id != 0 and each.mark == _OPEN for each in value.operands):
            opcode = op.ExtInstWithForwardRefsKHR
        value.mark = _WRITTEN
        values = self.values
        values.begin(opcode, 3 + i64(first >= 0) + len(operands), value.span)
        values.word(type_id)
        values.word(value.id)
        if first >= 0:
            values.word(first)
        values.words(operands)
        if value.name or value.decorations:
            self.describe_value(value)


def _is_unwritten_tree(value: Value) -> bool:
    return not value.id and value.is_global and len(value.operands) > 0


def word_count(operands: list[Value]) -> i64:
    count: i64 = len(operands)
    for operand in operands:
        if operand.opcode == ops.TEXT:
            count += len(encoded(operand.name)) // 4
    return count


def literal_words(type: Type, bits: int) -> list[int]:
    """A narrow signed integer fills its word with its sign."""
    if type.signed and type.width < 32 and bits >> type.width - 1:
        return [bits - (1 << type.width) & 0xFFFFFFFF]
    return [bits] if type.width <= 32 else [bits >> shift & 0xFFFFFFFF for shift in range(0, type.width, 32)]


def _decorating(decoration: Decoration, plain: int, with_ids: int, with_text: int) -> int:
    if not decoration.operands or decoration.kind == Kind.LinkageAttributes:
        return plain
    first = decoration.operands[0].opcode
    return plain if first == ops.LITERAL else with_text if first == ops.TEXT else with_ids

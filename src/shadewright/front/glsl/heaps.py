"""Descriptor heaps (GL_EXT_descriptor_heap and GL_EXT_structured_descriptor_heap).

While the shader is parsed, what lies in a heap is an ordinary variable. `lower` then turns each path into one of these
variables into an untyped access chain from the heap's built-in.
"""
# interpreted

from __future__ import annotations

from shadewright.front.glsl import packing, scopes
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.conversions import cast
from shadewright.front.glsl.folding import operate
from shadewright.front.glsl.memory import address
from shadewright.front.glsl.operands import Operand, Symbol
from shadewright.front.glsl.qualifiers import UNQUALIFIED, Qualifier
from shadewright.front.glsl.types import Field, Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Decoration, StorageClass
from shadewright.ir import nodes
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import Region, Value
from shadewright.ir.program import is_constant
from shadewright.ir.rewrite import root_of
from shadewright.ir.types import U8, U32
from shadewright.passes.pointer_arguments import specialize_pointer_arguments
from shadewright.spirv.types import form_of


def buffer_type(unit: Unit, block: Type, qualifier: Qualifier) -> Type:
    """The type of a descriptor of the block."""
    type = unit.types.new(block.name, t.RESOURCE, block)
    storage = StorageClass.Uniform if qualifier.storage == q.UNIFORM else StorageClass.StorageBuffer
    type.opcode = op.TypeBufferEXT
    type.ir = unit.program.types.other(op.TypeBufferEXT, None, [unit.program.literal(storage)])
    return type


def declare_buffer_type(unit: Unit, instance: Symbol, block: Type) -> None:
    if instance.name or "binding" in instance.qualifier.layout or "set" in instance.qualifier.layout:
        unit.report(instance.span, "glsl-layout", "a `buffer_type` block has no instance name, set or binding")
    symbol = Symbol(block.name, buffer_type(unit, block, instance.qualifier), UNQUALIFIED, block.span)
    symbol.is_type = True
    scopes.declare(unit, symbol)


def buffer_pointer(unit: Unit, descriptor: Operand) -> Value:
    storage = unit.ir(descriptor.type).operands[0].bits
    type = unit.program.types.pointer(storage, unit.ir(descriptor.type.element))
    pointer = unit.builder.emit(op.BufferPointerEXT, type, [address(unit, descriptor)])
    if descriptor.flags & q.NONUNIFORM:
        unit.mark_nonuniform(pointer)
    return pointer


def held_type(unit: Unit, symbol: Symbol) -> nodes.Type:
    """Checks a variable that lies in a heap, and gives its type there."""
    qualifier, type, span = symbol.qualifier, symbol.type, symbol.span
    if not qualifier.layout.keys().isdisjoint(["binding", "set", "push_constant"]):
        unit.report(span, "glsl-layout", "what is in a descriptor heap has no set or binding, and is no push constant")
    if qualifier.storage < q.RESOURCE_HEAP:
        if type.kind != t.ARRAY or type.contains & t.COMBINED:
            message = (
                "`descriptor_heap` is for arrays of textures, images, samplers, buffers and acceleration structures"
            )
            unit.report(span, "glsl-layout", message)
        return _lay_out(unit, type, qualifier, qualifier.get("descriptor_stride"))[0]
    if type.kind == t.ARRAY:
        unit.report(span, "glsl-declaration", "a heap block cannot be an array")
    for field in type.fields:
        foreign = t.DESCRIPTOR & ~t.SAMPLER if qualifier.storage == q.SAMPLER_HEAP else t.SAMPLER | t.COMBINED
        if field.type.contains & (foreign | t.OBJECT):
            message = f"a `{q.STORAGE_NAMES[qualifier.storage]}` block cannot hold a `{field.type}`"
            unit.report(field.span, "glsl-declaration", message)
    struct = _struct(unit, type)[0]
    unit.program.decorate(struct, Decoration.Block)
    return struct


def _lay_out(unit: Unit, type: Type, qualifier: Qualifier, stated: int) -> tuple[nodes.Type, Value, Value]:
    """The type, its size and its alignment. A descriptor's are the device's, unless a size is `stated`."""
    program = unit.program
    if not type.contains & t.DESCRIPTOR:
        packed = packing.in_heap(unit, type, qualifier)
        return packed.type, program.u32(packed.size), program.u32(packed.alignment)
    if type.kind == t.STRUCT:
        return _struct(unit, type)
    if type.kind != t.ARRAY:
        held = unit.held(type, qualifier.format)
        size = program.u32(stated) if stated > 0 else program.size_of(held)
        return held, size, size
    element, stride, alignment = _lay_out(unit, type.element, qualifier, stated)
    length = unit.array_length(type)
    opcode = op.TypeRuntimeArray if length is None else op.TypeArray
    array = nodes.Type(program.types.count, opcode, form_of(opcode, 0), element)
    program.types.count += 1
    array.count, array.operands = type.count, [] if length is None else [length]
    array.decorations = [nodes.Decoration(Decoration.ArrayStrideIdEXT, [stride])]
    return array, operate(unit, op.IMul, U32, [stride, length or program.u32(0)]), alignment


def _struct(unit: Unit, type: Type) -> tuple[nodes.Type, Value, Value]:
    program = unit.program
    struct, end, widest = program.types.struct(type.name, []), program.u32(0), program.u32(1)
    for field in type.fields:
        own = field.qualifier
        held, size, alignment = _lay_out(unit, field.type, own, own.get("descriptor_size"))
        offset = program.u32(own.get("offset")) if "offset" in own.layout else _rounded(unit, end, alignment)
        struct.members.append(_member(unit, field, held))
        if type.contains & t.DESCRIPTOR:
            struct.members[-1].decorations = [nodes.Decoration(Decoration.OffsetIdEXT, [offset])]
        else:
            struct.members[-1].offset = offset.bits
        end = operate(unit, op.IAdd, U32, [offset, size])
        is_wider = operate(unit, op.UGreaterThan, unit.ir(t.BOOL), [alignment, widest])
        widest = operate(unit, op.Select, U32, [is_wider, alignment, widest])
    return struct, _rounded(unit, end, widest), widest


def _member(unit: Unit, field: Field, held: nodes.Type) -> nodes.Member:
    member = nodes.Member(field.name, held)
    member.span = field.span
    if field.type.innermost().kind == t.MATRIX:
        member.matrix_stride = packing.in_heap(unit, field.type, field.qualifier).matrix_stride
        member.row_major = "row_major" in field.qualifier.layout
    return member


def _rounded(unit: Unit, offset: Value, alignment: Value) -> Value:
    if is_constant(offset) and not offset.bits:
        return offset
    last = operate(unit, op.ISub, U32, [operate(unit, op.IAdd, U32, [offset, alignment]), unit.program.u32(1)])
    return operate(unit, op.ISub, U32, [last, operate(unit, op.UMod, U32, [last, alignment])])


def set_offset(unit: Unit, qualifier: Qualifier, offset: Operand) -> None:
    is_fixed = offset.qualifier.storage in (q.UNIFORM, q.IN) or offset.flags & q.READONLY
    is_place = offset.value is None and is_fixed and all(index.is_global for index in offset.indexes)
    if offset.type is t.INT and offset.is_constant() and offset.integer() < 0:
        unit.report(offset.span, "glsl-layout", "`heap_offset` cannot be negative")
    elif offset.type in (t.INT, t.UINT) and offset.is_constant_expression() and offset.value is not None:
        qualifier.heap_offset = [cast(unit, offset.value, offset.type, t.UINT)]
    elif offset.type in (t.INT, t.UINT) and is_place and offset.pointer is not None and offset.pointer.is_global:
        qualifier.heap_offset = [offset.pointer, *offset.indexes]
    elif offset.type is not t.ERROR:
        unit.report(offset.span, "glsl-layout", "`heap_offset` is a constant or a read-only global integer")


def lower(unit: Unit) -> None:
    program = unit.program
    symbols = {symbol.pointer: symbol for symbol in unit.in_heaps if symbol.pointer is not None}
    specialize_pointer_arguments(program, lambda pointer: root_of(pointer) not in symbols)
    program.variables = [variable for variable in program.variables if variable not in symbols]
    heaps: dict[int, Value] = {}
    for symbol in symbols.values():
        if _heap_of(symbol) not in heaps:
            type = program.types.untyped_pointer(StorageClass.UniformConstant)
            heap = heaps[_heap_of(symbol)] = program.global_value(op.UntypedVariableKHR, type, [], symbol.span)
            program.decorate(heap, Decoration.BuiltIn, _heap_of(symbol))
            program.variables.append(heap)
    for function in program.functions:
        _lower_region(Builder(program, function), function.body, symbols, heaps, {})


def _heap_of(symbol: Symbol) -> int:
    is_sampler = symbol.qualifier.storage == q.SAMPLER_HEAP or symbol.type.innermost().kind == t.SAMPLER
    return BuiltIn.SamplerHeapEXT if is_sampler else BuiltIn.ResourceHeapEXT


def _lower_region(
    builder: Builder,
    region: Region,
    symbols: dict[Value, Symbol],
    heaps: dict[int, Value],
    held: dict[Value, nodes.Type],
) -> None:
    """`held` has what each pointer that is now untyped points to."""
    program, code, region.code = builder.program, region.code, []
    for value in code:
        builder.code, builder.span, builder.scope = region.code, value.span, value.scope
        base = value.operands[0] if value.operands else value
        if base in symbols:
            value.operands[0] = _start(builder, symbols[base].qualifier, heaps[_heap_of(symbols[base])])
        if (base in symbols or base in held) and value.opcode in (op.AccessChain, op.ImageTexelPointer):
            is_chain, held[value] = value.opcode == op.AccessChain, value.type.element
            value.opcode = op.UntypedAccessChainKHR if is_chain else op.UntypedImageTexelPointerEXT
            value.type = program.types.untyped_pointer(value.type.storage)
            value.operands.insert(0, program.type_operand(held.get(base, base.type.element)))
        region.code.append(value)
        for inner in value.regions:
            _lower_region(builder, inner, symbols, heaps, held)


def _start(builder: Builder, qualifier: Qualifier, heap: Value) -> Value:
    if not qualifier.heap_offset:
        return heap
    offset, *indexes = qualifier.heap_offset
    if offset.opcode == op.Variable:
        offset = builder.load(builder.access(offset, indexes))
    octets = builder.program.type_operand(builder.types.array(U8, None, 1))
    return builder.emit(op.UntypedAccessChainKHR, heap.type, [octets, heap, offset])

"""Reads and writes operands."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import stages
from shadewright.front.glsl import types as t
from shadewright.front.glsl.operands import Operand, Symbol, WrittenParameter
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, MemoryAccess, StorageClass
from shadewright.ir import nodes
from shadewright.ir.nodes import NO_VALUES, Value
from shadewright.ir.types import BOOL, U32, VOID
from shadewright.spirv import forms

_UNUSUAL: Final = q.ORDERED | q.WRITEONLY | q.NONUNIFORM
_LONGEST_COPY: Final = 1 << 16


def load(unit: Unit, operand: Operand) -> Value:
    """The operand's value, in the IR type without a layout. A place is read once, at the first call."""
    value = operand.value
    if value is not None:
        return value
    type, builder = operand.type, unit.builder
    builder.span = operand.span
    if type.contains & t.HAS_UNSIZED:
        message = f"the size of this `{type}` is not known, so only its elements can be used"
        return load(unit, unit.error(operand.span, "array-size", message))
    warn_if_unset(unit, operand, False)
    pointer = _chain(unit, operand)
    value = builder.emit(op.Load, pointer.type.element, [pointer])
    if q.NO_PRECISION < operand.precision < q.HIGH:
        value.decorations = unit.relaxed
    if operand.flags & _UNUSUAL or operand.alignment:
        if operand.flags & q.WRITEONLY and not type.kind & t.OPAQUE:
            _refuse_read(unit, operand)
        if operand.flags & q.NONUNIFORM:
            unit.mark_nonuniform(value)
        _qualify(unit, operand, value)
    if operand.swizzle:
        value = builder.swizzle(value, operand.swizzle)
    if value.type is not type.ir and not type.contains & t.OPAQUE:
        value = _copied(unit, value, type, unit.ir(type))
    operand.value = value
    return value


def _refuse_read(unit: Unit, operand: Operand) -> None:
    message = f"{name_of(operand)} is `writeonly`, so it cannot be read"
    if operand.flags & q.EXCUSED:
        _excuse(unit, operand, q.WRITEONLY, "write-only", message)
    else:
        unit.report(operand.span, "write-only", message)


def _excuse(unit: Unit, operand: Operand, flag: int, code: str, message: str) -> None:
    """For what glslang lets pass. The module must then not promise what the shader does not keep."""
    unit.warn(operand.span, code, message, "the qualifier is ignored; remove it")
    unit.broken_promises.append((operand.qualifier, flag))


def load_earlier(unit: Unit, operands: list[Operand], code: list[Value], position: int, effects: i64) -> None:
    """Reads those that may have changed since `Unit.effects` was `effects`, as they were at `position` of `code`."""
    builder, loads = unit.builder, list[Value]()
    around, builder.code = builder.code, loads
    for operand in operands:
        pointer, symbol = operand.pointer, operand.symbol
        if pointer is None or operand.flags & q.WRITEONLY or operand.qualifier.storage in (q.IN, q.UNIFORM):
            continue
        if pointer.type.storage == StorageClass.Function:
            is_at_risk = symbol is not None and symbol.written_at > effects
        else:
            is_at_risk = operand.type.kind != t.ARRAY or operand.qualifier.storage == q.NONE
        if is_at_risk and not operand.type.contains & (t.OPAQUE | t.HAS_UNSIZED):
            load(unit, operand)
    code[position:position] = loads
    builder.code = around


def warn_if_unset(unit: Unit, operand: Operand, is_update: bool) -> None:
    """In a loop, a read that can be skipped may be of what a later statement wrote in an earlier iteration."""
    symbol = operand.symbol
    if symbol is None or not symbol.is_unset or not unit.builder.reachable:
        return
    loops = unit.loops[symbol.loops :]
    if not loops or unit.branch_depth == loops[0] or (is_update and unit.branch_depth >= loops[-1]):
        report_unset(unit, symbol, operand.span)
    else:
        unit.doubtful_reads.setdefault(symbol, operand.span)


def report_unset(unit: Unit, symbol: Symbol, span: i64) -> None:
    symbol.is_unset = False
    unit.warn(span, "unset-variable", f"`{symbol.name}` is read before anything is written to it", "initialize it")
    unit.diagnostics[-1].note("it is declared here", unit.sources.location(symbol.span))


def _note_write(unit: Unit, operand: Operand) -> None:
    unit.effects += 1
    if operand.symbol is not None:
        operand.symbol.is_unset, operand.symbol.written_at = False, unit.effects


def address(unit: Unit, operand: Operand) -> Value:
    """A pointer to the operand, whose pointee may have a layout. A value or a swizzle is copied into a variable."""
    if operand.pointer is not None and not operand.swizzle:
        _note_write(unit, operand)
        return _chain(unit, operand)
    value = load(unit, operand)
    variable = unit.builder.variable(value.type)
    unit.builder.store(variable, value)
    return variable


def store(unit: Unit, target: Operand, value: Value) -> None:
    """`target` has passed `writable`, and `value` has its type."""
    builder = unit.builder
    _note_write(unit, target)
    if target.pointer is None:
        return
    target.value = None
    if not target.swizzle:
        _store(unit, target, _chain(unit, target), value)
        return
    # One store for each component, because other invocations may be writing the rest.
    if target.alignment:
        target.alignment |= target.type.width // 8
    for position, component in enumerate(target.swizzle):
        pointer = builder.access(target.pointer, [*target.indexes, unit.program.u32(component)])
        if target.flags & q.NONUNIFORM:
            unit.mark_nonuniform(pointer)
        _store(unit, target, pointer, builder.extract(value, position))


def writable(unit: Unit, operand: Operand) -> bool:
    """Reports an error if it is not. From here on, its variable counts as set."""
    storage = operand.qualifier.storage
    if operand.symbol is not None:
        if operand.symbol.is_unwritten_parameter:
            raise WrittenParameter(operand.symbol.name)
        operand.symbol.is_unset = False
    if operand.pointer is None:
        reason = "is not a variable" if operand.symbol is None else "is `const`"
    elif operand.flags & q.READONLY and operand.alignment:
        _excuse(unit, operand, q.READONLY, "not-assignable", f"{name_of(operand)} is `readonly`, but is written")
        return True
    elif operand.flags & (q.CONST | q.READONLY) and not operand.type.kind & t.DESCRIPTOR:
        reason = "is `const`" if operand.flags & q.CONST else "is `readonly`"
    elif operand.type.contains & t.OPAQUE:
        reason = f"has the opaque type `{operand.type}`"
    elif operand.swizzle and len(set(operand.swizzle)) < len(operand.swizzle):
        reason = "is swizzled with a repeated component"
    elif storage == q.NONE:
        return True
    else:
        reason = _protection(unit, operand)
        if not reason:
            return True
    if operand.type is not t.ERROR:
        unit.report(operand.span, "not-assignable", f"{name_of(operand)} {reason}, so it cannot be written")
    return False


def name_of(operand: Operand) -> str:
    """For messages."""
    name = "" if operand.symbol is None else operand.symbol.name
    if not name and operand.field is not None:
        name = operand.field.name
    return f"`{name}`" if name else "this expression"


def _protection(unit: Unit, operand: Operand) -> str:
    qualifier, storage = operand.qualifier, operand.qualifier.storage
    if storage in (q.IN, q.UNIFORM) or storage >= q.RESOURCE_HEAP:
        return "is an input" if storage == q.IN else "is a uniform"
    if storage == q.BUFFER and ("shaderrecordext" in qualifier.layout or "shaderrecordnv" in qualifier.layout):
        return "is in the shader record"
    if storage == q.HIT_ATTRIBUTE and unit.stage != stages.INTERSECTION:
        return "is a hit attribute outside an intersection shader"
    if storage == q.TASK_PAYLOAD and unit.stage == stages.MESH:
        return "is the payload of the task shader"
    if qualifier.builtin == BuiltIn.FragDepth and unit.es and "early_fragment_tests" in unit.layout:
        return "is fixed by `early_fragment_tests`"
    if storage == q.OUT and unit.stage == stages.TESS_CONTROL and operand.indexes and not operand.flags & q.PATCH:
        index, own = operand.indexes[0], unit.symbols.get("gl_InvocationID")
        if own is None or index.opcode != op.Load or index.operands[0] is not own.pointer:
            return "is a per-vertex output that is not indexed by `gl_InvocationID`"
    return ""


def _chain(unit: Unit, operand: Operand) -> Value:
    pointer = operand.pointer
    assert pointer is not None
    if not operand.indexes:
        return pointer
    pointer = operand.pointer = unit.builder.access(pointer, operand.indexes)
    operand.indexes = NO_VALUES
    if operand.type.contains & t.HAS_UNSIZED:
        unit.unsized_pointers.append(pointer)
    if operand.flags & q.NONUNIFORM:
        unit.mark_nonuniform(pointer)
    return pointer


def _store(unit: Unit, target: Operand, pointer: Value, value: Value) -> None:
    if value.type is not pointer.type.element:
        value = _copied(unit, value, target.type, pointer.type.element)
    instruction = unit.builder.emit(op.Store, VOID, [pointer, value])
    if target.flags & q.ORDERED or target.alignment:
        _qualify(unit, target, instruction)


def _qualify(unit: Unit, operand: Operand, access: Value) -> None:
    if operand.alignment:
        # Vulkan aligns every scalar to its size, whatever less `buffer_reference_align` promises.
        alignment, literal = max(operand.alignment & -operand.alignment, _widest(operand.type)), unit.program.literal
        access.operands += [literal(MemoryAccess.Aligned), literal(alignment)]
    if operand.flags & q.ORDERED and not operand.type.kind & t.OPAQUE:
        unit.qualified_accesses.append((access, operand.flags))


def _widest(type: Type) -> int:
    """The bytes of its largest scalar."""
    if type.contains & (t.HAS_64_BITS | t.REFERENCE):
        return 8
    return 4 if type.contains & t.HAS_32_BITS else 2 if type.contains & (t.HAS_INT16 | t.HAS_FLOAT16) else 1


def _copied(unit: Unit, value: Value, type: Type, wanted: nodes.Type) -> Value:
    if value.type is not wanted and type.contains & t.HAS_BOOL and type.scalars > _LONGEST_COPY:
        message = f"`{type}` holds booleans, and is too large to be copied whole into or out of a block"
        unit.report(unit.builder.span, "limit", message, "copy its elements in a loop")
    return reshape(unit, value, wanted)


def reshape(unit: Unit, value: Value, type: nodes.Type) -> Value:
    """The same data with or without a layout. In a layout a boolean is an integer, which OpCopyLogical cannot do."""
    if value.type is type or unit.errors:
        return value
    builder, program = unit.builder, unit.program
    if type.form & forms.BOOLS:
        return builder.emit(op.INotEqual, type, [value, program.zero(value.type)])
    if value.type.form & forms.BOOLS:
        if value.opcode == op.Constant:
            return program.scalar(U32, value.bits)
        return builder.emit(op.Select, type, [value, program.number(type, 1), program.zero(type)])
    if _holds_bool(type) == _holds_bool(value.type):
        return builder.relayout(value, type)
    count = len(type.members) or type.count
    if not count:
        message = "this array of booleans cannot be copied whole into or out of a block"
        return load(unit, unit.error(builder.span, "limit", message, "copy its elements in a loop"))
    parts = [reshape(unit, builder.extract(value, index), type.part(index)) for index in range(count)]
    return builder.construct(type, parts)


def _holds_bool(type: nodes.Type) -> bool:
    pending, seen = [type], {type}
    while pending:
        type = pending.pop().innermost()
        if type.scalar() is BOOL:
            return True
        for member in type.members:
            if member.type not in seen:
                seen.add(member.type)
                pending.append(member.type)
    return False

"""Turns the qualifiers of global variables and of blocks' members into decorations."""

from __future__ import annotations

from typing import Final

from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.keywords import LayoutName
from shadewright.front.glsl.layout_tables import FLAG_DECORATIONS, LAYOUTS
from shadewright.front.glsl.operands import Symbol
from shadewright.front.glsl.qualifiers import Qualifier
from shadewright.front.glsl.unit import Unit
from shadewright.front.glsl.variables import decorate_reference
from shadewright.grammar.enums import Decoration as Kind
from shadewright.ir.nodes import Decoration

# Of a block's flags, those that its variable has as well as its members.
_ON_BLOCKS: Final = q.PATCH | q.PER_VERTEX | q.PER_PRIMITIVE | q.PER_TASK | q.MEMORY
_BLOCK: Final = Decoration(Kind.Block, [])
_RECORDS: Final = {
    "hitobjectshaderrecordnv": Kind.HitObjectShaderRecordBufferNV,
    "hitobjectshaderrecordext": Kind.HitObjectShaderRecordBufferEXT,
}
_LAYOUTS: Final[dict[str, LayoutName]] = LAYOUTS
_FLAG_DECORATIONS: Final[list[tuple[int, int]]] = list(FLAG_DECORATIONS.items())
_FEEDBACK: Final = ("xfb_offset", "xfb_buffer", "xfb_stride")


def decorate_all(unit: Unit) -> None:
    program = unit.program
    has_feedback = any(name.startswith("xfb_stride") for name in unit.layout)
    for qualifier, flag in unit.broken_promises:
        fields = [field for block in unit.blocks if block.qualifier is qualifier for field in block.fields]
        for each in [qualifier, *[field.qualifier for field in fields]]:
            each.flags &= ~flag
    for block in unit.blocks:
        struct = unit.ir(block)
        struct.decorations = [*struct.decorations, _BLOCK]
        for name, kind in _RECORDS.items():
            if block.qualifier is not None and name in block.qualifier.layout:
                program.decorate(struct, kind)
        for index, field in enumerate(block.fields):
            struct.members[index].decorations = _decorations(unit, field.qualifier, ~q.RESTRICT)
            has_feedback = has_feedback or "xfb_offset" in field.qualifier.layout
    shared = [each for each in unit.variables if each.qualifier.storage == q.SHARED]
    shared_blocks = [each for each in shared if each.type.innermost().kind == t.BLOCK]
    if shared_blocks and len(shared_blocks) < len(shared):
        unit.report(shared[-1].span, "glsl-declaration", "either all that is `shared` is in blocks, or nothing is")
    for symbol in unit.variables:
        _decorate_variable(unit, symbol, len(shared_blocks) > 1)
        has_feedback = has_feedback or any(name in symbol.qualifier.layout for name in _FEEDBACK)
    if has_feedback:
        from shadewright.front.glsl.feedback import capture_outputs

        capture_outputs(unit)


def _decorate_variable(unit: Unit, symbol: Symbol, is_aliased: bool) -> None:
    pointer, qualifier, type = symbol.pointer, symbol.qualifier, symbol.type
    assert pointer is not None
    block = type.innermost()
    allowed = _ON_BLOCKS if block.kind == t.BLOCK else -1
    if block.kind == t.REFERENCE or qualifier.storage == q.SHARED:
        allowed &= ~q.MEMORY
    elif "tile_attachmentqcom" in qualifier.layout:
        allowed &= ~(q.READONLY | q.WRITEONLY)
    decorations = _decorations(unit, qualifier, allowed)
    pointer.decorations = pointer.decorations + decorations if pointer.decorations else decorations
    decorate_reference(unit, pointer, type, qualifier)
    if is_aliased and qualifier.storage == q.SHARED:
        unit.program.decorate(pointer, Kind.Aliased)
    if qualifier.flags & q.PRECISE or any(field.qualifier.flags & q.PRECISE for field in block.fields):
        unit.precise.append(pointer)
    if qualifier.storage != q.NONE:
        unit.entry.interface.append(pointer)


def _decorations(unit: Unit, qualifier: Qualifier, allowed: int) -> list[Decoration]:
    program, flags = unit.program, qualifier.flags & allowed
    if not (flags or qualifier.layout or qualifier.builtin >= 0 or q.NO_PRECISION < qualifier.precision < q.HIGH):
        return qualifier.decorations
    decorations = qualifier.decorations.copy()
    if q.NO_PRECISION < qualifier.precision < q.HIGH:
        decorations += unit.relaxed
    if qualifier.builtin >= 0:
        decorations.append(program.decoration(Kind.BuiltIn, qualifier.builtin))
    for name, value in qualifier.layout.items():
        row = _LAYOUTS[name]
        if row.decoration >= 0 and not (name == "location" and qualifier.storage == q.UNIFORM):
            decorations.append(program.decoration(row.decoration, value & 0xFFFFFFFF if row.takes_value else -1))
    if unit.vulkan_memory_model:
        flags &= ~(q.ANY_COHERENT | q.VOLATILE)
    elif qualifier.builtin >= 0 and flags & q.VOLATILE:
        flags &= ~q.VOLATILE
        decorations.append(program.decoration(Kind.Volatile))
    if flags:
        decorations += [program.decoration(kind) for bits, kind in _FLAG_DECORATIONS if flags & bits]
    return decorations

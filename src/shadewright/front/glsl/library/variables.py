"""Built-in variables and constants, as the parser sees them."""

from __future__ import annotations

from typing import Final, final

from shadewright.base.target import SPIRV_1_6
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import stages
from shadewright.front.glsl import types as t
from shadewright.front.glsl.library import variable_tables as tables
from shadewright.front.glsl.library.gates import are_open, declare, gates_of, report_closed
from shadewright.front.glsl.memory import load
from shadewright.front.glsl.operands import Operand
from shadewright.front.glsl.qualifiers import Qualifier
from shadewright.front.glsl.types import Field
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import enums, op
from shadewright.grammar.enums import BuiltIn, Capability, ExecutionMode

_FLAGS: Final = {"patch": q.PATCH, "perprimitive": q.PER_PRIMITIVE, "perview": q.PER_VIEW}
# SPIR-V has these in one form only, from which `presented` makes the other.
_STORED_AS: Final = {"uint64_t": "uvec4", "mat3x4": "mat4x3"}


@final
class _Row:
    """A built-in variable or member as its table declares it, read once in a process."""

    def __init__(self, name: str, declaration: str, builtin: str, needs: str) -> None:
        words = declaration.split()
        sizes = words[-1].replace("]", "").split("[")
        self.name = name
        self.gates = gates_of(needs)
        self.storage = q.IN if "in" in words else q.OUT
        self.precision = q.LOW if "lowp" in words else q.MEDIUM if "mediump" in words else q.HIGH
        self.builtin: int = getattr(enums.BuiltIn, builtin) if builtin else -1
        self.flags = sum([_FLAGS.get(word, 0) for word in words])
        self.moves = "moving" in words
        self.type = t.UINT if builtin == "SubgroupSize" else t.NAMED.get(_STORED_AS.get(sizes[0], sizes[0]), t.VOID)
        self.sizes = [int(size or "0") for size in reversed(sizes[1:])]
        # A block's type name, the size of its array, and its members.
        self.block = ""
        self.count = 0
        self.members: list[_Row] = []


# By each name that leads to it, the rows of variables and blocks; with the member, if it is that of one.
_ROWS: Final[dict[str, list[tuple[_Row, _Row | None]]]] = {}


def _rows(name: str) -> list[tuple[_Row, _Row | None]]:
    rows = _ROWS.get(name)
    if rows is None and not name.startswith("gl_"):
        return []
    if rows is None:
        rows = [
            (_Row(name, each.declaration, each.builtin, each.needs), None) for each in tables.VARIABLES.get(name, [])
        ]
        for each in tables.BLOCKS:
            if name in (each.name, each.type) or (not each.name and name in each.members):
                row = _block_row(each)
                rows.append((row, next((member for member in row.members if member.name == name), None)))
        if rows or name in tables.CONSTANTS:
            _ROWS[name] = rows
    return rows


def _block_row(block: tables.Block) -> _Row:
    row = _Row(block.name, f"{block.storage} block", "", block.needs)
    row.block, row.count = block.type, block.size
    for name, needs in block.members.items():
        is_per_view = block.type.endswith("NV") and name in tables.PER_VIEW
        declaration, _, builtin = (tables.PER_VIEW if is_per_view else tables.MEMBERS)[name].partition(":")
        row.members.append(_Row(name, f"{block.storage} {declaration}", builtin, needs))
    return row


def _extensions(unit: Unit, row: _Row) -> str | None:
    """Those of which one must be enabled, if any; None if the stage or the version has no such thing."""
    wanted = ""
    for gate in row.gates:
        if not gate.is_core(unit):
            if not gate.extensions:
                return None
            wanted = gate.extensions
    return wanted


def _field(unit: Unit, row: _Row) -> Field | None:
    extensions, type = _extensions(unit, row), row.type
    if extensions is None:
        return None
    precision = q.NO_PRECISION if type.category == t.LOGICAL else row.precision if unit.es else q.HIGH
    qualifier = Qualifier(row.storage, row.flags, precision, row.builtin)
    if unit.stage == stages.FRAGMENT and row.storage == q.IN and type.category & t.INTEGER:
        qualifier.flags |= q.FLAT
    if _changes(unit, row.builtin, row.moves):
        qualifier.flags |= q.VOLATILE
    for size in row.sizes:
        type = unit.types.array(type, size)
    if row.block:
        type = unit.types.new(row.block, t.BLOCK)
        type.set_fields([field for member in row.members if (field := _field(unit, member)) is not None])
        type.qualifier = qualifier
        type = unit.types.array(type, row.count) if row.name else type
    return Field(row.name, type, qualifier, 0, extensions)


def _changes(unit: Unit, builtin: int, moves: bool) -> bool:
    """Whether an input may have another value when it is read again."""
    if builtin == BuiltIn.HelperInvocation:
        return unit.spirv >= SPIRV_1_6 or "GL_EXT_demote_to_helper_invocation" in unit.requested
    if builtin == BuiltIn.RayTmaxKHR:
        return unit.stage == stages.INTERSECTION
    return moves and unit.stage & stages.RAY_TRACING & ~stages.ANY_HIT != 0


def variable(unit: Unit, name: str) -> Field | None:
    """The built-in variable of this stage and version, whether or not its `extensions` are enabled.

    An array that the shader sizes is unsized. `gl_in` and its kin are arrays of a BLOCK type. For a member of a block
    without an instance name, such as `gl_Position`, it is the whole block under the name "".
    """
    for row, member in _rows(name):
        if row.block != name and (member is None or _extensions(unit, member) is not None):
            field = _field(unit, row)
            if field is not None:
                return field
    return None


def block(unit: Unit, name: str, storage: int) -> Field | None:
    """As `variable`, by the block's own name, such as `gl_PerVertex`, for a redeclaration."""
    for row, _ in _rows(name):
        field = _field(unit, row) if row.block == name and row.storage == storage else None
        if field is not None:
            return field
    return None


def presented(unit: Unit, variable: Field, operand: Operand) -> Operand:
    """What the name of a built-in variable stands for."""
    if variable.name.endswith("MaskARB"):
        low = unit.builder.swizzle(load(unit, operand), [0, 1])
        return Operand(t.UINT64, unit.builder.emit(op.Bitcast, unit.ir(t.UINT64), [low]), operand.span)
    if variable.name == "gl_SIMDGroupSizeAMD":
        return Operand(t.INT, unit.builder.bitcast(load(unit, operand), unit.ir(t.INT)), operand.span)
    if variable.name.endswith("3x4EXT"):
        type = t.matrix(t.FLOAT, 3, 4)
        return Operand(type, unit.builder.emit(op.Transpose, unit.ir(type), [load(unit, operand)]), operand.span)
    return operand


def use(unit: Unit, variable: Field) -> None:
    """For each use of a built-in variable or member: adds the modes and capabilities that follow from it."""
    builtin = variable.qualifier.builtin
    if builtin == BuiltIn.FragDepth:
        unit.mode(ExecutionMode.DepthReplacing)
    elif builtin == BuiltIn.FragStencilRefEXT:
        unit.mode(ExecutionMode.StencilRefReplacingEXT)
    elif (variable.extensions or builtin == BuiltIn.DrawIndex) and variable.name in tables.VARIABLES:
        declare(unit, tables.VARIABLES[variable.name][0].declares.split())


def constant(unit: Unit, name: str, span: int) -> Operand | None:
    """A built-in constant. `gl_WorkGroupSize` is the parser's."""
    if name not in tables.CONSTANTS:
        return None
    spelling, number, needs = tables.CONSTANTS[name]
    type, program = t.NAMED[spelling], unit.program
    if not are_open(unit, gates_of(needs)):
        report_closed(unit, gates_of(needs), span, f"`{name}`")
    if needs == "EXT_opacity_micromap":
        program.require(Capability.RayTracingOpacityMicromapKHR, "SPV_EXT_opacity_micromap")
    elif needs == "EXT_ray_flags_primitive_culling":
        program.require(Capability.RayTraversalPrimitiveCullingKHR)
    if isinstance(number, int):
        return unit.constant(type, number, span)
    return Operand(type, program.composite(unit.ir(type), [program.i32(part) for part in number]), span)

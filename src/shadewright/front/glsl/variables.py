"""Checks and declares global variables. They get their decorations at the end, since the shader may add qualifiers."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from shadewright.front.glsl import built_ins, layouts, scopes, stage_arrays, stages
from shadewright.front.glsl import keywords as k
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.layout_tables import STORAGE_CLASSES
from shadewright.front.glsl.operands import Symbol
from shadewright.front.glsl.qualifiers import UNQUALIFIED, Qualifier
from shadewright.front.glsl.types import Field, Type
from shadewright.front.glsl.unit import Unit
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, StorageClass
from shadewright.ir.nodes import Value

_NOT_FLAT: Final = t.HAS_INTEGER | t.HAS_64_BITS
_VARYING_NAMES: Final = {
    2 * stage + is_input: f"a {name} shader's {'input' if is_input else 'output'}"
    for stage, name in stages.NAMES.items()
    for is_input in (0, 1)
}


def declare(unit: Unit, symbol: Symbol, value: Value | None) -> None:
    """One that is no block and no constant."""
    qualifier, type, span = symbol.qualifier.copy(), symbol.type, symbol.span
    symbol.qualifier = qualifier
    layouts.check(unit, qualifier, qualifier.storage, k.VARIABLE, span)
    if built_ins.redeclare(unit, symbol) or sizes_earlier_array(unit, symbol):
        return
    if unit.stage == stages.FRAGMENT:
        for name in qualifier.layout:
            if name.startswith("depth_") or name == "origin_upper_left":
                owner = "gl_FragDepth" if name.startswith("depth_") else "gl_FragCoord"
                unit.report(span, "glsl-layout", f"`{name}` is only for `{owner}`")
    if qualifier.flags & q.PER_VIEW and type.kind == t.ARRAY:
        type = symbol.type = unit.types.array(stage_arrays.with_views(unit, type.element, span), type.count)
    if unit.es and type.contains & t.HAS_UNSIZED and qualifier.storage in (q.NONE, q.SHARED):
        unit.report(span, "array-size", f"`{symbol.name}` needs a size or an initializer")
    check_storage(unit, symbol)
    check_opaque(unit, symbol, value)
    if qualifier.storage == q.OUT:
        layouts.inherit(qualifier, unit.defaults.get(q.OUT, UNQUALIFIED), ("xfb_buffer", "stream"))
    scopes.declare(unit, symbol)
    pointer = define(unit, symbol)
    if value is not None:
        _initialize(unit, symbol, pointer, value)


def sizes_earlier_array(unit: Unit, symbol: Symbol) -> bool:
    type = symbol.type
    earlier = unit.symbols.get(symbol.name) if type.kind == t.ARRAY else None
    if earlier is None or earlier.pointer is None or earlier.level != unit.level or unit.es:
        return False
    if earlier.type.kind != t.ARRAY or earlier.type.count or earlier.type.element is not type.element:
        return False
    if type.count:
        stage_arrays.resize(unit, earlier, type.count, symbol.span)
    return True


def _initialize(unit: Unit, symbol: Symbol, pointer: Value, value: Value) -> None:
    storage, span = symbol.qualifier.storage, symbol.span
    if storage != q.NONE and not (storage == q.SHARED and value.opcode == op.ConstantNull):
        unit.report(span, "glsl-declaration", f"a variable that is `{q.STORAGE_NAMES[storage]}` takes no initializer")
    elif value.is_global:
        pointer.operands = [value]
    else:
        if value.opcode != op.Undef:
            what = "a global initializer that is not constant"
            unit.need(span, what, "GL_EXT_shader_non_constant_global_initializers", 0)
        unit.builder.span = span
        unit.builder.store(pointer, value)


def define(unit: Unit, symbol: Symbol) -> Value:
    """Makes the IR's variable."""
    qualifier, type = symbol.qualifier, symbol.type
    if qualifier.storage >= q.RESOURCE_HEAP or "descriptor_heap" in qualifier.layout:
        from shadewright.front.glsl.heaps import held_type

        symbol.pointer = unit.program.variable(StorageClass.UniformConstant, held_type(unit, symbol), "", symbol.span)
        unit.in_heaps.append(symbol)
        return symbol.pointer
    held, name = unit.held(type, qualifier.format), symbol.name
    pointer = symbol.pointer = unit.program.variable(_storage_class(qualifier, type), held, name, symbol.span)
    if qualifier.storage == q.SHARED:
        qualifier.flags |= q.WORKGROUP_COHERENT
    unit.variables.append(symbol)
    stage_arrays.size(unit, symbol, symbol.span)
    return pointer


def _storage_class(qualifier: Qualifier, type: Type) -> int:
    layout = qualifier.layout
    if qualifier.storage_class >= 0:
        return qualifier.storage_class
    if "tile_attachmentqcom" in layout:
        return StorageClass.TileAttachmentQCOM
    if qualifier.storage == q.UNIFORM and type.innermost().kind != t.BLOCK:
        return StorageClass.UniformConstant
    if "push_constant" in layout:
        return StorageClass.PushConstant
    if "shaderrecordext" in layout or "shaderrecordnv" in layout:
        return StorageClass.ShaderRecordBufferKHR
    return STORAGE_CLASSES.get(qualifier.storage, StorageClass.Private)


def decorate_reference(unit: Unit, value: Value, type: Type, qualifier: Qualifier) -> None:
    """Says whether a variable's or a parameter's buffer references may alias."""
    if type.innermost().kind != t.REFERENCE:
        return
    is_restricted = qualifier.flags & q.RESTRICT
    if value.type.storage == StorageClass.PhysicalStorageBuffer:
        unit.program.decorate(value, Decoration.Restrict if is_restricted else Decoration.Aliased)
    elif value.type.storage in (StorageClass.Function, StorageClass.Private):
        unit.program.decorate(value, Decoration.RestrictPointer if is_restricted else Decoration.AliasedPointer)


def check_opaque(unit: Unit, symbol: Symbol, value: Value | None) -> None:
    type, storage, span = symbol.type, symbol.qualifier.storage, symbol.span
    if not type.contains & t.OPAQUE:
        return
    wanted = q.TILE_IMAGE if type.contains & t.ATTACHMENT else q.UNIFORM if type.contains & t.DESCRIPTOR else q.NONE
    if storage != wanted:
        where = f"`{q.STORAGE_NAMES[wanted]}`" if wanted else "free of storage qualifiers"
        unit.report(span, "glsl-declaration", f"a variable of type `{type}` must be {where}")
    elif value is not None:
        unit.report(span, "glsl-declaration", f"a variable of type `{type}` takes no initializer")
    elif type.contains & t.DESCRIPTOR:
        _check_resource(unit, symbol)


def _check_resource(unit: Unit, symbol: Symbol) -> None:
    type, qualifier, span = symbol.type.innermost(), symbol.qualifier, symbol.span
    if type.kind == t.STRUCT:
        unit.report(span, "glsl-vulkan", f"`{type}` holds an opaque type, so it cannot be a uniform in Vulkan")
    elif type.kind == t.SUBPASS:
        unit.need_stage(span, f"`{type}`", stages.FRAGMENT)
        if unit.has("GL_EXT_shader_tile_image"):
            unit.report(span, "glsl-extension", f"`{type}` cannot be used together with GL_EXT_shader_tile_image")
        elif "input_attachment_index" not in qualifier.layout and (
            symbol.type.kind == t.ARRAY or not unit.has("GL_EXT_optional_input_attachment_index")
        ):
            unit.report(span, "glsl-layout", f"a `{type}` needs `layout(input_attachment_index = ...)`")
    elif type.kind == t.IMAGE:
        _check_image(unit, type, qualifier, span)


def _check_image(unit: Unit, type: Type, qualifier: Qualifier, span: i64) -> None:
    format = "".join([name for name in qualifier.layout if layouts.is_format(name)])
    if not format:
        if not qualifier.flags & q.WRITEONLY:
            unit.need(span, "an image without a format that is not `writeonly`", "GL_EXT_shader_image_load_formatted")
        return
    category = t.UNSIGNED if format.endswith("ui") else t.SIGNED if format.endswith("i") else t.FLOATING
    if category != type.base.category or ("64" in format) != (type.base.width == 64):
        unit.report(span, "glsl-layout", f"the format `{format}` does not fit `{type}`")
    elif unit.es and not format.startswith(("r32", "r64")) and not qualifier.flags & (q.READONLY | q.WRITEONLY):
        unit.report(span, "glsl-qualifier", f"in GLSL ES, an `{format}` image is `readonly` or `writeonly`")


def check_storage(unit: Unit, symbol: Symbol) -> None:
    """The rules that variables and blocks share."""
    qualifier, span, type = symbol.qualifier, symbol.span, symbol.type.innermost()
    storage, flags, layout, problem = qualifier.storage, qualifier.flags, qualifier.layout, ""
    is_memory = type.kind & (t.IMAGE | t.REFERENCE | t.BLOCK) or type.family == "tensorARM"
    if symbol.type.kind == t.ARRAY and symbol.type.element.contains & t.HAS_UNSIZED and type.kind != t.BLOCK:
        unit.report(span, "array-size", "only the first size of an array can be left out")
    if storage == q.INOUT or flags & (q.BY_REFERENCE | q.LITERAL):
        problem = "only a parameter can be `inout`, `spirv_by_reference` or `spirv_literal`"
    elif flags & q.MEMORY & ~q.NONPRIVATE and storage != q.BUFFER and not is_memory:
        problem = f"`{type}` takes no memory qualifier"
    elif flags & q.NONUNIFORM and storage > q.IN:
        problem = f"`nonuniformEXT` cannot be combined with `{q.STORAGE_NAMES[storage]}`"
    elif storage == q.IN or storage == q.OUT:
        _check_varying(unit, symbol)
    elif flags & (q.INVARIANT if type.kind != t.BLOCK else q.INTERPOLATION | q.AUXILIARY | q.INVARIANT):
        problem = "only inputs and outputs take interpolation qualifiers and `invariant`"
    elif storage == q.BUFFER and type.kind != t.BLOCK:
        problem = "only a block can be `buffer`"
    elif storage == q.UNIFORM and not type.contains & (t.OPAQUE | t.BLOCK | t.FOREIGN):
        message = f"in Vulkan, a uniform of type `{symbol.type}` must be in a block"
        unit.report(span, "glsl-vulkan", message, "put it in `layout(binding = ...) uniform Name { ... };`")
    elif storage != q.NONE and type.contains & t.COOPERATIVE_MATRIX:
        problem = f"a cooperative matrix cannot be `{q.STORAGE_NAMES[storage]}`"
    elif flags & (q.INTERPOLATION | q.AUXILIARY):
        unit.warn(span, "glsl-qualifier", "only inputs and outputs are interpolated, so this qualifier is ignored")
        qualifier.flags &= ~(q.INTERPOLATION | q.AUXILIARY)
    if problem:
        unit.report(span, "glsl-qualifier", problem)
    elif qualifier.format and type.kind != t.IMAGE:
        unit.report(span, "glsl-layout", f"only images have a format, not `{type}`")
    elif "input_attachment_index" in layout and type.kind != t.SUBPASS:
        unit.report(span, "glsl-layout", f"`input_attachment_index` is for subpass inputs, not for `{type}`")
    elif "descriptor_stride" in layout and "descriptor_heap" not in layout:
        unit.report(span, "glsl-layout", "`descriptor_stride` goes with `descriptor_heap`")
    elif ("bank" in layout or "member_offset" in layout) and "push_constant" not in layout:
        unit.report(span, "glsl-layout", "`bank` and `member_offset` go with `push_constant`")
    elif "constant_id" in layout:
        unit.report(span, "glsl-layout", "`constant_id` goes with `const`")


def _check_varying(unit: Unit, symbol: Symbol) -> None:
    qualifier, type, stage = symbol.qualifier, symbol.type, unit.stage
    is_input, flags, problem = qualifier.storage == q.IN, qualifier.flags, ""
    what = _VARYING_NAMES[2 * stage + is_input]
    is_outermost = stage == (stages.VERTEX if is_input else stages.FRAGMENT)
    if qualifier.decorations and not flags:
        return
    if stage & stages.RAY_TRACING:
        unit.warn(symbol.span, "glsl-interface", f"nothing is connected to {what}")
    elif stage == stages.COMPUTE or (
        stage & (stages.TASK | (stages.MESH if is_input else 0)) and not flags & q.PER_TASK
    ):
        problem = f"{stages.NAMES[stage]} shaders have no {'inputs' if is_input else 'outputs'} of their own"
    elif is_outermost and flags & (q.INTERPOLATION | q.AUXILIARY | (q.INVARIANT if is_input else 0)):
        problem = f"{what} is not interpolated, and takes no such qualifier"
    elif is_outermost and type.contains & (t.STRUCT | t.BLOCK | (0 if is_input else t.MATRIX | t.HAS_64_BITS)):
        problem = f"{what} cannot be of type `{type}`"
    elif is_outermost and is_input and unit.es and type.kind == t.ARRAY:
        problem = f"in GLSL ES, {what} cannot be an array"
    elif unit.es and stage & (stages.VERTEX | stages.FRAGMENT) and not flags & q.PER_VERTEX and _is_nested(type):
        problem = f"in GLSL ES, {what} cannot have an array or a struct inside an array or a struct"
    elif flags & q.INVARIANT and type.innermost().kind == t.BLOCK:
        problem = "a block cannot be `invariant`, though its members can"
    elif flags & q.PATCH and (is_input == (stage == stages.TESS_CONTROL) or flags & q.INTERPOLATION):
        problem = f"{what} cannot be {'both interpolated and ' if flags & q.INTERPOLATION else ''}`patch`"
    elif flags & q.PER_TASK and (type.innermost().kind != t.BLOCK or is_input != (stage == stages.MESH)):
        problem = "`taskNV` is for a task shader's output block, and a mesh shader's input block"
    elif flags & q.INVARIANT and is_input and unit.since(420, 0):
        problem = "in this version, only an output can be `invariant`"
    elif type.kind != t.ARRAY and stage_arrays.is_arrayed(unit, qualifier) and "passthrough" not in qualifier.layout:
        problem = f"{what} has an element for each vertex, so it must be an array"
    elif type.innermost().kind != t.BLOCK:
        check_interpolated(unit, Field(symbol.name, type, qualifier, symbol.span), False)
    if problem:
        unit.report(symbol.span, "glsl-interface", problem)


def _is_nested(type: Type) -> bool:
    parts = [type.element] if type.kind == t.ARRAY else [field.type for field in type.fields]
    return type.innermost().kind != t.BLOCK and any(part.kind & (t.ARRAY | t.STRUCT) for part in parts)


def check_interpolated(unit: Unit, varying: Field, is_member: bool) -> None:
    """glslang does not ask a block's members to be `flat`, so those are made so, with a warning."""
    type, qualifier, span = varying.type, varying.qualifier, varying.span
    is_fragment_input = unit.stage == stages.FRAGMENT and qualifier.storage == q.IN
    is_interpolated = not qualifier.flags & (q.FLAT | q.PER_VERTEX | q.EXPLICIT_INTERPOLATION)
    if type.contains & (t.HAS_BOOL | t.HAS_ENCODED_FLOAT | t.COOPERATIVE_MATRIX) and not qualifier.flags & q.PER_TASK:
        unit.report(span, "glsl-interface", f"an input or output cannot be of type `{type}`")
    elif is_fragment_input and is_interpolated and type.contains & _NOT_FLAT:
        message = f"`{varying.name}` is of type `{type}`, which is never interpolated"
        if is_member:
            unit.warn(span, "glsl-interface", message, "make it `flat`")
        else:
            unit.report(span, "glsl-interface", message, "make it `flat`")
        qualifier.flags |= q.FLAT

"""Names and declares a stage's inputs, outputs and built-ins."""

from __future__ import annotations

from typing import Final

from shadewright.back.glsl.name_tables import BUILT_INS, HARMLESS, VARYING_LAYOUTS, VARYING_WORDS
from shadewright.back.glsl.syntax import Glsl
from shadewright.back.text.expressions import ADDITIVE, Expression
from shadewright.back.text.printer import INDENT
from shadewright.grammar.enums import BuiltIn, ExecutionMode, ExecutionModel, StorageClass
from shadewright.grammar.enums import Decoration as Kind
from shadewright.grammar.load import BUILT_IN
from shadewright.ir.nodes import Decoration, Type, Value, find_decoration
from shadewright.spirv import forms

_OF_DRAWS: Final = (BuiltIn.VertexIndex, BuiltIn.InstanceIndex, BuiltIn.BaseVertex, BuiltIn.BaseInstance)
_DISTANCES: Final = (BuiltIn.ClipDistance, BuiltIn.CullDistance)
_OF_VERTICES: Final = (BuiltIn.Position, BuiltIn.PointSize, BuiltIn.ClipDistance, BuiltIn.CullDistance)
_INDICES: Final = (
    BuiltIn.PrimitivePointIndicesEXT,
    BuiltIn.PrimitiveLineIndicesEXT,
    BuiltIn.PrimitiveTriangleIndicesEXT,
)
_INTERPOLATION: Final = (Kind.Invariant, Kind.Flat, Kind.NoPerspective, Kind.Centroid, Kind.Sample)
_OF_BLOCKS: Final = (Kind.Patch, Kind.PerPrimitiveEXT, Kind.PerVertexKHR, Kind.Stream, Kind.XfbBuffer, Kind.XfbStride)
_FEEDBACK: Final = (Kind.XfbBuffer, Kind.XfbStride, Kind.Offset)
_OF_OUTPUTS: Final = (Kind.Invariant, Kind.XfbBuffer, Kind.XfbStride, Kind.Offset)
# Devices have no more, and neither do the compilers' default limits.
_MOST_COLORS: Final = 8
_MOST_DISTANCES: Final = 8


def is_between_stages(model: int, variable: Value) -> bool:
    return model != (ExecutionModel.Vertex if variable.type.storage == StorageClass.Input else ExecutionModel.Fragment)


def is_arrayed(model: int, variable: Value) -> bool:
    """Whether its outermost array has an element for each vertex or primitive."""
    return variable.type.element.form & forms.ARRAY != 0 and _should_be_arrayed(model, variable)


def _should_be_arrayed(model: int, variable: Value) -> bool:
    is_input = variable.type.storage == StorageClass.Input
    built_in = variable.decoration(Kind.BuiltIn)
    if model == ExecutionModel.MeshEXT:
        return not is_input and (built_in is None or built_in.value not in _INDICES)
    if built_in is not None and built_in.value not in _OF_VERTICES:
        return False
    if _has(variable, Kind.Patch):
        return False
    if model in (ExecutionModel.TessellationEvaluation, ExecutionModel.Geometry):
        return is_input
    return model == ExecutionModel.TessellationControl or _has(variable, Kind.PerVertexKHR)


def _has(variable: Value, kind: int) -> bool:
    members = variable.type.element.innermost().members
    return variable.decoration(kind) is not None or (bool(members) and members[0].decoration(kind) is not None)


# Built-ins.


def name_built_in(glsl: Glsl, variable: Value) -> None:
    built_in, model, span = glsl.built_ins[variable], glsl.entry.model, variable.span
    if built_in not in BUILT_INS:
        raise glsl.unknown(span, f"the built-in {BUILT_IN.name_of('BuiltIn', built_in)}")
    if built_in in _OF_DRAWS and not glsl.dialect.vulkan:
        glsl.globals[variable] = _name_draw_parameter(glsl, built_in)
        return
    name, _, feature = BUILT_INS[built_in]
    is_input = variable.type.storage == StorageClass.Input
    glsl.need(feature, span)
    if built_in in _OF_VERTICES and _has(variable, Kind.Patch):
        raise glsl.refusal(span, f"{name} for a whole patch")
    type = variable.type.element
    is_misshapen = built_in in _DISTANCES and not type.form & forms.ARRAY
    if built_in in _DISTANCES and (type.element if is_arrayed(model, variable) else type).count > _MOST_DISTANCES:
        raise glsl.refusal(span, f"{name} with more than {_MOST_DISTANCES} elements")
    if built_in == BuiltIn.CurrentRayTimeNV and not ExecutionModel.IntersectionKHR <= model <= ExecutionModel.MissKHR:
        raise glsl.refusal(span, f"{name} in this stage")
    if is_misshapen or type.innermost().width not in (0, 32) or (built_in == BuiltIn.SampleMask and type.count != 1):
        raise glsl.refusal(span, f"{name} of this size")
    if built_in in (BuiltIn.Layer, BuiltIn.ViewportIndex) and model not in (
        ExecutionModel.Geometry,
        ExecutionModel.MeshEXT,
    ):
        glsl.need("fragment_layer" if is_input else "vertex_layer", span)
    if built_in == BuiltIn.PointSize and ExecutionModel.Vertex < model < ExecutionModel.Fragment:
        glsl.need("geometry_point_size" if model == ExecutionModel.Geometry else "tessellation_point_size", span)
    if is_input and (
        built_in == BuiltIn.SampleMask or (built_in == BuiltIn.PrimitiveId and model == ExecutionModel.Geometry)
    ):
        name += "In"
    if is_arrayed(model, variable):
        of_mesh = "gl_MeshVerticesEXT" if built_in in _OF_VERTICES else "gl_MeshPrimitivesEXT"
        glsl.homes[variable] = "gl_in" if is_input else of_mesh if model == ExecutionModel.MeshEXT else "gl_out"
    glsl.globals[variable] = Expression(name)


def _name_draw_parameter(glsl: Glsl, built_in: int) -> Expression:
    """For OpenGL, which counts instances from 0, and before 4.60 does not say where a draw starts."""
    if built_in == BuiltIn.VertexIndex:
        return Expression("gl_VertexID")
    noun = "vertex" if built_in == BuiltIn.BaseVertex else "instance"
    base = f"gl_Base{noun.capitalize()}"
    if glsl.dialect.version < 460:
        base = glsl.uniforms[f"base_{noun}"] = f"_base_{noun}"
    return Expression(f"gl_InstanceID + {base}", ADDITIVE) if built_in == BuiltIn.InstanceIndex else Expression(base)


def redeclare_built_ins(glsl: Glsl, variables: list[Value]) -> list[str]:
    """Those of a vertex, where they need a size or a qualifier. OpenGL's separable programs always need the outputs."""
    lines: list[str] = []
    for storage in (StorageClass.Input, StorageClass.Output):
        group = [each for each in variables if each.type.storage == storage and glsl.built_ins[each] in _OF_VERTICES]
        if group:
            lines += _redeclare_vertex(glsl, group, "in" if storage == StorageClass.Input else "out")
    return lines


def _redeclare_vertex(glsl: Glsl, variables: list[Value], direction: str) -> list[str]:
    home, dialect, has_feedback = glsl.homes.get(variables[0], ""), glsl.dialect, False
    members, alone = [], []
    shared: list[Decoration] = []
    for variable in variables:
        name, type = glsl.globals[variable].text, variable.type.element.element if home else variable.type.element
        kept = _kept(glsl, variable.decorations, True) if direction == "out" else []
        own = [each for each in kept if each.kind in (Kind.Invariant, Kind.Offset)]
        shared = shared or [each for each in kept if each.kind in (Kind.XfbBuffer, Kind.XfbStride, Kind.Stream)]
        has_feedback = has_feedback or find_decoration(own, Kind.Offset) is not None
        declaration = glsl.declare(type, name, variable.span)
        members.append(f"{INDENT}{_qualifiers(glsl, own, variable.span)}{declaration};")
        if glsl.built_ins[variable] in _DISTANCES:
            alone.append(f"{direction} {declaration};")
        if find_decoration(own, Kind.Invariant) is not None:
            alone.append(f"invariant {name};")
    is_separable = direction == "out" and not dialect.vulkan and not dialect.es and dialect.has("varying_locations")
    # In Mesa, a layer or a viewport that the block leaves out is gone.
    is_separable = is_separable and "vertex_layer" not in glsl.features
    if not (has_feedback or shared or is_separable or (home and alone)):
        return alone
    block = "gl_MeshPerVertexEXT" if glsl.entry.model == ExecutionModel.MeshEXT else "gl_PerVertex"
    opening = f"{_qualifiers(glsl, shared, variables[0].span)}{direction} {block} {{"
    return [opening, *dict.fromkeys(members), f"}} {home}[];" if home else "};"]


# The rest.


def name_varying(glsl: Glsl, variable: Value) -> str:
    """Where stages meet by name, the name is made from the location."""
    model, location = glsl.entry.model, variable.decoration(Kind.Location)
    number = "" if location is None else str(location.value)
    if is_between_stages(model, variable) and not glsl.dialect.has("varying_locations"):
        glsl.need(
            "" if model in (ExecutionModel.Vertex, ExecutionModel.Fragment) else "varying_locations", variable.span
        )
        return f"_location{number}"
    return glsl.namer.take_global(
        variable.name, f"{'in' if variable.type.storage == StorageClass.Input else 'out'}put{number}"
    )


def declare_varying(glsl: Glsl, variable: Value, block_name: str) -> list[str]:
    model, span, type = glsl.entry.model, variable.span, variable.type.element
    is_input, is_inner = variable.type.storage == StorageClass.Input, is_between_stages(model, variable)
    direction, name = "in" if is_input else "out", glsl.globals[variable].text
    if model in (ExecutionModel.GLCompute, ExecutionModel.TaskEXT):
        raise glsl.refusal(span, "input or output in this stage that is not a built-in")
    has_patches = model == (ExecutionModel.TessellationEvaluation if is_input else ExecutionModel.TessellationControl)
    if not has_patches and _has(variable, Kind.Patch):
        raise glsl.refusal(span, "patch variable on this side of this stage")
    if is_arrayed(model, variable):
        name, type = f"{name}[]", type.element
        for feature in ["nested_arrays", "any_varying"] if type.form & forms.ARRAY else []:
            glsl.need(feature, span)
    elif _should_be_arrayed(model, variable):
        raise glsl.refusal(span, "input or output in this stage that is not an array or a patch's")
    content, decorations = type.innermost(), _kept(glsl, variable.decorations, is_inner)
    _check_type(glsl, type, is_inner, is_input, span)
    if not _has(variable, Kind.Location):
        raise glsl.refusal(span, "input or output without a location")
    if not is_inner and not is_input and _location(variable) + locations_in(type) > _MOST_COLORS:
        raise glsl.refusal(span, f"color attachment beyond the first {_MOST_COLORS}")
    if is_inner and not glsl.dialect.has("varying_locations"):
        decorations = [each for each in decorations if each.kind != Kind.Location]
    if is_input:
        decorations = [each for each in decorations if each.kind not in _OF_OUTPUTS]
    if variable not in glsl.blocks:
        qualifiers = _qualifiers(glsl, _flat(glsl, decorations, content, is_inner), span)
        return [f"{qualifiers}{direction} {glsl.declare(type, name, span)};"]
    members = _block_members(glsl, content, decorations, is_input, span)
    qualifiers = _qualifiers(glsl, [each for each in decorations if each.kind not in _INTERPOLATION], span)
    return [f"{qualifiers}{direction} {block_name} {{", *members, f"}} {name}{glsl.lengths(type, span)};"]


def _block_members(glsl: Glsl, block: Type, outer: list[Decoration], is_input: bool, span: int) -> list[str]:
    """GLSL has some qualifiers only on members, and some only on the block. Those are added to `outer`."""
    glsl.need("varying_blocks", span)
    for kind in (Kind.Patch, Kind.PerPrimitiveEXT, Kind.PerVertexKHR):
        count = len([member for member in block.members if member.decoration(kind) is not None])
        if 0 < count < len(block.members) and find_decoration(outer, kind) is None:
            raise glsl.refusal(span, f"block in which only some members are {VARYING_WORDS[kind][0]}")
    inherited, lines = [each for each in outer if each.kind in _INTERPOLATION], []
    for member, name in zip(block.members, glsl.member_names(block), strict=True):
        captured = [] if member.offset < 0 else [glsl.program.decoration(Kind.Offset, member.offset)]
        own = _kept(glsl, member.decorations + captured + inherited, True)
        if is_input:
            own = [each for each in own if each.kind not in _OF_OUTPUTS]
        outer += [each for each in own if each.kind in _OF_BLOCKS]
        own = _flat(glsl, [each for each in own if each.kind not in _OF_BLOCKS], member.type.innermost(), True)
        lines.append(f"{INDENT}{_qualifiers(glsl, own, span)}{glsl.declare(member.type, name, span)};")
    return lines


def _location(variable: Value) -> int:
    location = variable.decoration(Kind.Location)
    return -1 if location is None else location.value


def locations_in(type: Type) -> int:
    if type.form == forms.STRUCT:
        return sum([locations_in(member.type) for member in type.members])
    if type.form & (forms.ARRAY | forms.MATRIX):
        return type.count * locations_in(type.element)
    return 2 if type.width * type.count > 128 else 1


def in_order(variables: list[Value]) -> list[Value]:
    """Inputs, then outputs, by location."""
    keys = [(variable.type.storage, _location(variable), index) for index, variable in enumerate(variables)]
    keys.sort()
    return [variables[key[2]] for key in keys]


def may_collide(glsl: Glsl, ordered: list[Value]) -> bool:
    """Whether a location may hold more than one thing."""
    storage, end = -1, 0
    for variable in ordered:
        type = variable.type.element.element if is_arrayed(glsl.entry.model, variable) else variable.type.element
        if type.form == forms.STRUCT or (variable.type.storage == storage and _location(variable) < end):
            return True
        storage, end = variable.type.storage, _location(variable) + max(locations_in(type), 1)
    return False


def _check_type(glsl: Glsl, type: Type, is_inner: bool, is_input: bool, span: int) -> None:
    content = type.innermost()
    has_structs = content.form == forms.STRUCT and not (is_inner and glsl.dialect.has("varying_blocks"))
    if (
        has_structs
        or content.form & forms.POINTER
        or (not is_inner and not is_input and (content.form == forms.MATRIX or content.width == 64))
    ):
        raise glsl.refusal(span, "input or output of this type")
    if type is not content and (
        type.element is not content or content.form == forms.STRUCT or (is_input and not is_inner)
    ):
        glsl.need("any_varying", span)


def _flat(glsl: Glsl, decorations: list[Decoration], content: Type, is_inner: bool) -> list[Decoration]:
    """Integers and doubles are never interpolated, and OpenGL wants that said on both sides."""
    is_said = is_inner and (not glsl.dialect.vulkan or glsl.entry.model == ExecutionModel.Fragment)
    is_exempt = find_decoration(decorations, Kind.Patch) or find_decoration(decorations, Kind.PerVertexKHR)
    if not is_said or is_exempt or not _is_discrete(content):
        return decorations
    return [*[each for each in decorations if each.kind != Kind.NoPerspective], glsl.program.decoration(Kind.Flat)]


def _is_discrete(type: Type) -> bool:
    if type.form == forms.STRUCT:
        return any(_is_discrete(member.type.innermost()) for member in type.members)
    return type.form & forms.INTS != 0 or type.width == 64


def _kept(glsl: Glsl, decorations: list[Decoration], is_inner: bool) -> list[Decoration]:
    """Without those that say nothing here."""
    kept = []
    for decoration in decorations:
        kind = decoration.kind
        if kind in HARMLESS or (kind in _INTERPOLATION and not is_inner):
            continue
        if kind in (Kind.Component, Kind.Index, Kind.Stream) and not decoration.value:
            continue
        if kind == Kind.NoPerspective and find_decoration(decorations, Kind.Flat) is not None:
            continue
        if kind == Kind.Centroid and find_decoration(decorations, Kind.Sample) is not None:
            continue
        if kind not in _FEEDBACK or glsl.entry.mode(ExecutionMode.Xfb) is not None:
            kept.append(decoration)
    return kept


def _qualifiers(glsl: Glsl, decorations: list[Decoration], span: int) -> str:
    if len(decorations) == 1 and decorations[0].kind == Kind.Location:
        return f"layout(location = {glsl.checked(Kind.Location, decorations[0].value, span)}) "
    layouts: dict[int, str] = {}
    words: dict[int, str] = {}
    for decoration in decorations:
        kind = decoration.kind
        if kind not in VARYING_LAYOUTS and kind not in VARYING_WORDS:
            raise glsl.refusal(span, f"qualifier for {BUILT_IN.name_of('Decoration', kind)}")
        word, feature = VARYING_LAYOUTS[kind] if kind in VARYING_LAYOUTS else VARYING_WORDS[kind]
        glsl.need(feature, span)
        if kind in VARYING_LAYOUTS:
            layouts[kind] = f"{word} = {glsl.checked(kind, decoration.value, span)}"
        else:
            words[kind] = f"{word} "
    text = f"layout({', '.join(layouts.values())}) " if layouts else ""
    return text + "".join([words[kind] for kind in VARYING_WORDS if kind in words]) if words else text

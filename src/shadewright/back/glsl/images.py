"""Spells the image instructions."""

from __future__ import annotations

from typing import Final

from shadewright.back.glsl.syntax import converted, glsl_of, operand_as
from shadewright.back.text import images
from shadewright.back.text.expressions import ADDITIVE, Expression, call, infix, member
from shadewright.back.text.images import ImageCall, dimensions_of, image_type
from shadewright.back.text.printer import Printer
from shadewright.grammar import op
from shadewright.grammar.enums import Dim, ExecutionModel
from shadewright.ir.nodes import Type, Value
from shadewright.ir.opcode_maps import OpcodeSet
from shadewright.ir.program import is_constant
from shadewright.ir.types import F32, I32
from shadewright.passes.samplers import source_of
from shadewright.spirv import forms

# The spelling of these writes the coordinate twice.
REPEATING: Final[OpcodeSet] = OpcodeSet([op.ImageSampleProjDrefImplicitLod, op.ImageSampleProjDrefExplicitLod])
_ZERO: Final = Expression("0")


def combine(printer: Printer, value: Value) -> Expression:
    return _combined(printer, value, False)


def _combined(printer: Printer, pair: Value, compares: bool) -> Expression:
    glsl, texture, sampler = glsl_of(printer), pair.operands[0], pair.operands[1]
    if source_of(texture).opcode == op.Image:
        raise glsl.refusal(pair.span, "way to give a combined image another sampler")
    expression = call(glsl.image_name(pair.type, compares, pair.span), printer.all_of(pair.operands))
    if source_of(texture) not in glsl.divergent and source_of(sampler) not in glsl.divergent:
        return expression
    glsl.need("nonuniform", pair.span)
    return call("nonuniformEXT", [expression])


def separate(printer: Printer, value: Value) -> Expression:
    """Every function that takes a texture also takes a combined one."""
    return printer.of(value.operands[0])


def _handle(printer: Printer, handle: Value, compares: bool) -> Expression:
    glsl, source = glsl_of(printer), source_of(handle)
    if compares and source.opcode == op.SampledImage:
        return _combined(printer, source, True)
    if handle.type.form == forms.IMAGE and handle.type.sampled != 2 and source.opcode != op.Image:
        glsl.need("samplerless" if glsl.dialect.vulkan else "", printer.span)
    return printer.of(handle)


def _leading(printer: Printer, vector: Value, count: int, component: Type) -> Expression:
    if vector.type.count <= count:
        return operand_as(printer, vector, component)
    types, part = printer.syntax.program.types, member(printer.of(vector), "xyzw"[:count])
    return converted(printer, part, types.vector(vector.type.element, count), types.vector(component, count))


def _texel_coordinate(printer: Printer, image: Type, coordinate: Value) -> Expression:
    """A cube's layer and face are one number."""
    return _leading(printer, coordinate, dimensions_of(image) + int(image.arrayed and image.dim != Dim.Cube), I32)


def texel(printer: Printer, value: Value) -> Expression:
    """The first arguments of an image atomic."""
    glsl, pointer = glsl_of(printer), value.operands[0]
    image = pointer.type.element
    glsl.read_images.add(source_of(pointer))
    glsl.written_images.add(source_of(pointer))
    arguments = [printer.of(pointer), _texel_coordinate(printer, image, value.operands[1])]
    if image.multisampled:
        arguments.append(operand_as(printer, value.operands[2], I32))
    return Expression(", ".join([each.text for each in arguments]))


def query(printer: Printer, value: Value) -> Expression:
    glsl, handle, opcode = glsl_of(printer), value.operands[0], value.opcode
    image, arguments = image_type(handle.type), [_handle(printer, handle, False)]
    noun, types = "image" if image.sampled == 2 else "texture", glsl.program.types
    if opcode == op.ImageQueryLod:
        glsl.need("query_lod", value.span)
        arguments.append(_leading(printer, value.operands[1], dimensions_of(image), F32))
        return converted(printer, call("textureQueryLod", arguments), types.vector(F32, 2), value.type)
    if opcode == op.ImageQuerySizeLod:
        arguments.append(operand_as(printer, value.operands[1], I32))
    if opcode in (op.ImageQuerySize, op.ImageQuerySizeLod):
        name, feature = f"{noun}Size", "image_size" if noun == "image" else ""
    else:
        is_levels = opcode == op.ImageQueryLevels
        name, feature = ("textureQueryLevels", "query_levels") if is_levels else (f"{noun}Samples", "query_samples")
    if image.dim == Dim.SubpassData:
        raise glsl.refusal(value.span, "query of an input attachment")
    glsl.need(feature, value.span)
    return converted(printer, call(name, arguments), types.shaped_like(value.type, I32), value.type)


def image_call(printer: Printer, value: Value) -> Expression:
    glsl, access = glsl_of(printer), ImageCall(value)
    arguments, trailing = [_handle(printer, access.handle, access.reference is not None)], []
    if access.kind == images.SAMPLE:
        name = _sample(printer, access, arguments)
    elif access.kind == images.GATHER:
        name = _gather(printer, access, arguments)
    else:
        name = _texels(printer, access, arguments)
    if access.bias is not None:
        trailing.append(operand_as(printer, access.bias, F32))
    if access.component is not None and (access.component.bits or access.component.opcode != op.Constant):
        trailing.append(operand_as(printer, access.component, I32))
    if access.min_lod is not None:
        glsl.need("lod_clamp", value.span)
        arguments.append(operand_as(printer, access.min_lod, F32))
        name += "Clamp"
    if access.kind == images.WRITE:
        return call(name, arguments)
    is_depth = access.reference is not None and access.kind == images.SAMPLE
    native = glsl.program.types.vector(access.image.element, 1 if is_depth else 4)
    if not access.is_sparse:
        return _as_result(
            printer, call(name + ("" if access.min_lod is None else "ARB"), arguments + trailing), native, value.type
        )
    if access.is_projective or access.image.dim in (Dim.Dim1D, Dim.Buffer):
        raise glsl.refusal(value.span, "sparse access of this kind")
    glsl.need("sparse", value.span)
    found = printer.temporary(native, None, "texel")
    name = f"sparse{name[0].upper()}{name[1:]}ARB"
    code = printer.temporary(I32, call(name, [*arguments, found, *trailing]), "residency")
    parts = [converted(printer, code, I32, value.type.part(0)), _as_result(printer, found, native, value.type.part(1))]
    return call(glsl.type_name(value.type, value.span), parts)


def _as_result(printer: Printer, texel: Expression, native: Type, result: Type) -> Expression:
    if result.count < native.count:
        texel, native = (
            member(texel, "xyzw"[: result.count]),
            printer.syntax.program.types.vector(native.element, result.count),
        )
    return converted(printer, texel, native, result)


def _sample(printer: Printer, access: ImageCall, arguments: list[Expression]) -> str:
    glsl, image, lod = glsl_of(printer), access.image, access.lod
    name = "textureProj" if access.is_projective else "texture"
    arguments += _sampling_coordinate(printer, access)
    is_cube_array = image.dim == Dim.Cube and image.arrayed
    # Core GLSL has only some of the ways to compare with these.
    is_limited = access.reference is not None and (image.dim == Dim.Cube or (image.dim == Dim.Dim2D and image.arrayed))
    is_level_zero = lod is not None and lod.opcode == op.Constant and not lod.bits
    if is_level_zero and is_limited and not is_cube_array and not glsl.dialect.vulkan:
        name += "Grad"
        arguments += [glsl.zero(glsl.program.types.vector(F32, access.dimensions), printer.span)] * 2
    elif access.gradient_x is not None and access.gradient_y is not None:
        if is_limited and is_cube_array:
            raise glsl.refusal(printer.span, "comparison with gradients in a cube map array")
        name += "Grad"
        arguments += [operand_as(printer, access.gradient_x, F32), operand_as(printer, access.gradient_y, F32)]
    else:
        is_shifted = image.arrayed and (access.bias is not None or access.offset is not None)
        if is_limited and (lod is not None or is_shifted):
            if access.is_sparse or (access.min_lod is not None and access.bias is not None):
                raise glsl.refusal(printer.span, "comparison of this kind")
            glsl.need("shadow_lod", printer.span)
        if lod is not None and image.dim != Dim.Rect:
            name += "Lod"
            arguments.append(operand_as(printer, lod, F32))
    if access.min_lod is not None and access.is_projective:
        raise glsl.refusal(printer.span, "projective sampling with a clamp on the level of detail")
    return name + _offset(printer, access, arguments)


def _sampling_coordinate(printer: Printer, access: ImageCall) -> list[Expression]:
    """The reference is the third component at the earliest, and comes before a projective divisor."""
    count, coordinate = access.dimensions + int(access.image.arrayed), access.coordinate
    if access.reference is None:
        return [_leading(printer, coordinate, count + int(access.is_projective), F32)]
    parts = [_leading(printer, coordinate, count, F32), operand_as(printer, access.reference, F32)]
    if count == 4:
        return parts
    if count == 1:
        parts.insert(1, Expression("0.0"))
    if access.is_projective:
        parts.append(member(printer.of(coordinate), "xyzw"[count]))
    return [call("vec4" if access.is_projective or count == 3 else "vec3", parts)]


def _offset(printer: Printer, access: ImageCall, arguments: list[Expression]) -> str:
    offset, glsl = access.offset, glsl_of(printer)
    if offset is None:
        return ""
    if not is_constant(offset):
        glsl.need("gather_offsets" if access.kind == images.GATHER else "any_offset", printer.span)
    arguments.append(operand_as(printer, offset, I32))
    return "Offset"


def _gather(printer: Printer, access: ImageCall, arguments: list[Expression]) -> str:
    glsl, offsets = glsl_of(printer), access.offsets
    glsl.need("gather", printer.span)
    if access.bias is not None or access.lod is not None or access.min_lod is not None:
        raise glsl.refusal(printer.span, "gather from a chosen level")
    if access.component is not None and not access.component.is_global:
        raise glsl.refusal(printer.span, "gather of a computed component")
    if access.component is not None and access.component.opcode == op.Constant and access.component.bits > 3:
        raise glsl.refusal(printer.span, f"component {access.component.bits} to gather")
    arguments.append(_leading(printer, access.coordinate, access.dimensions + int(access.image.arrayed), F32))
    if access.reference is not None:
        arguments.append(operand_as(printer, access.reference, F32))
    if offsets is None:
        return "textureGather" + _offset(printer, access, arguments)
    glsl.need("gather_offsets", printer.span)
    if not is_constant(offsets):
        raise glsl.refusal(printer.span, "gather with four computed offsets")
    parts = [operand_as(printer, each, I32) for each in offsets.operands] or [Expression("ivec2(0)")] * 4
    arguments.append(call("ivec2[4]", parts))
    return "textureGatherOffsets"


def _texels(printer: Printer, access: ImageCall, arguments: list[Expression]) -> str:
    """A fetch, a read or a write."""
    glsl, image, written = glsl_of(printer), access.image, access.texel
    sample = [] if access.sample is None else [operand_as(printer, access.sample, I32)]
    if image.dim == Dim.SubpassData:
        if glsl.entry.model != ExecutionModel.Fragment or access.is_sparse:
            raise glsl.refusal(printer.span, "read of an input attachment here")
        arguments += sample if glsl.dialect.vulkan else [Expression("ivec2(gl_FragCoord.xy)"), *(sample or [_ZERO])]
        return "subpassLoad" if glsl.dialect.vulkan else "texelFetch"
    arguments += [_texel_coordinate(printer, image, access.coordinate), *sample]
    if access.kind == images.FETCH:
        if not sample and image.dim not in (Dim.Buffer, Dim.Rect):
            arguments.append(_ZERO if access.lod is None else operand_as(printer, access.lod, I32))
        if access.offset is not None and (sample or image.dim == Dim.Buffer):
            # These have no function that takes an offset.
            shift = operand_as(printer, access.offset, I32)
            arguments[1] = infix(arguments[1], "+", call("ivec3", [shift, _ZERO]) if image.arrayed else shift, ADDITIVE)
            return "texelFetch"
        return "texelFetch" + _offset(printer, access, arguments)
    if access.lod is not None or access.offset is not None:
        raise glsl.refusal(printer.span, "access to a storage image at a level or an offset")
    (glsl.read_images if written is None else glsl.written_images).add(source_of(access.handle))
    if written is None:
        return "imageLoad"
    parts = [operand_as(printer, written, image.element)]
    parts += [glsl.zero(image.element, printer.span)] * (4 - written.type.count)
    wide = glsl.program.types.vector(image.element, 4)
    arguments.append(parts[0] if len(parts) == 1 else call(glsl.type_name(wide, printer.span), parts))
    return "imageStore"

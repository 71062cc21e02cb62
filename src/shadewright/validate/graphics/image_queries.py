"""Questions about an image, and reads of the current fragment's attachments."""

from __future__ import annotations

from typing import Final

from shadewright.grammar import op
from shadewright.grammar.enums import Dim
from shadewright.spirv import forms, stages
from shadewright.spirv.instruction import Instruction
from shadewright.validate.context import Context
from shadewright.validate.graphics.image_access import (
    FLOAT_COORDINATE,
    IMAGE,
    SAMPLED_IMAGE,
    check_coordinate,
)
from shadewright.validate.graphics.image_types import (
    ARRAYED,
    DIM,
    FOR_SAMPLING,
    MULTISAMPLED,
    SAMPLED,
    axes_of,
    has_levels,
    image_of,
    wrong_dim,
    wrong_image,
)
from shadewright.validate.graphics.stage_instructions import check_derivatives_exist, check_fragment_only
from shadewright.validate.rows import Row, typed
from shadewright.validate.signatures import FLOAT32, INT, INT32, INTS, Expect

_IMAGE: Final = 3
_COORDINATE: Final = 4


def _queried(context: Context, instruction: Instruction) -> Instruction:
    return image_of(context.module.operand_type(instruction, _IMAGE))


def _check_levels(context: Context, instruction: Instruction) -> None:
    image = _queried(context, instruction)
    if not has_levels(image.word(DIM)):
        wrong_dim(context, instruction, image.word(DIM))
    elif context.vulkan and image.word(SAMPLED) != FOR_SAMPLING:
        wrong_image(context, instruction, "a texture (Sampled 1), since nothing else has levels of detail", 4659)


def _check_extent(context: Context, instruction: Instruction, image: Instruction) -> None:
    dim = image.word(DIM)
    count = (2 if dim == Dim.Cube else axes_of(dim)) + image.word(ARRAYED)
    if instruction.type.count != count:
        result = context.describe(instruction.type)
        message = f"this image's size has {count} component{'s' * (count > 1)}, but the result type is {result}"
        context.error(instruction, "result-type", message, 0, 1)


def _check_size_of_level(context: Context, instruction: Instruction) -> None:
    image = _queried(context, instruction)
    _check_levels(context, instruction)
    if image.word(MULTISAMPLED):
        wrong_image(context, instruction, "an image that is not multisampled")
    _check_extent(context, instruction, image)


def _check_size(context: Context, instruction: Instruction) -> None:
    image = _queried(context, instruction)
    dim = image.word(DIM)
    if dim > Dim.Buffer:
        wrong_dim(context, instruction, dim)
    elif has_levels(dim) and image.word(SAMPLED) == FOR_SAMPLING and not image.word(MULTISAMPLED):
        wrong_image(context, instruction, "an image without levels of detail; this one takes OpImageQuerySizeLod")
    else:
        _check_extent(context, instruction, image)


def _check_lod(context: Context, instruction: Instruction) -> None:
    check_derivatives_exist(context, instruction)
    _check_levels(context, instruction)
    needed = axes_of(_queried(context, instruction).word(DIM))
    check_coordinate(context, instruction, _COORDINATE, FLOAT_COORDINATE, needed)


def _check_samples(context: Context, instruction: Instruction) -> None:
    image = _queried(context, instruction)
    if image.word(DIM) != Dim.Dim2D:
        wrong_dim(context, instruction, image.word(DIM))
    elif not image.word(MULTISAMPLED):
        wrong_image(context, instruction, "a multisampled image")


def _check_format(context: Context, instruction: Instruction) -> None:
    if _queried(context, instruction).word(DIM) == Dim.TileImageDataEXT:
        wrong_dim(context, instruction, Dim.TileImageDataEXT)


def _check_color_attachment(context: Context, instruction: Instruction) -> None:
    context.limit_stages(instruction, stages.FRAGMENT)
    type = context.module.operand_type(instruction, _IMAGE)
    if type.declaration.word(DIM) != Dim.TileImageDataEXT:
        wrong_dim(context, instruction, type.declaration.word(DIM))
    elif forms.component_of(instruction.type) is not type.element:
        held, result = context.describe(type.element), context.describe(instruction.type)
        context.error(instruction, "result-type", f"the attachment holds {held}, but is read as {result}", 0, 1)


ROWS: Final[list[Row]] = [
    typed([op.ImageQuerySizeLod], INTS, IMAGE, INT32, then=_check_size_of_level),
    typed([op.ImageQuerySize], INTS, IMAGE, then=_check_size),
    typed([op.ImageQueryLod], Expect(forms.FLOAT_VECTOR, count=2), SAMPLED_IMAGE, then=_check_lod),
    typed([op.ImageQueryLevels], INT, IMAGE, then=_check_levels),
    typed([op.ImageQuerySamples], INT, IMAGE, then=_check_samples),
    typed([op.ImageQueryFormat, op.ImageQueryOrder], INT, IMAGE, then=_check_format),
    typed([op.ColorAttachmentReadEXT], Expect(forms.NUMBERS), IMAGE, INT32, then=_check_color_attachment),
    typed([op.DepthAttachmentReadEXT], FLOAT32, INT32, then=check_fragment_only),
    typed([op.StencilAttachmentReadEXT], INT32, INT32, then=check_fragment_only),
]

"""Declares buffers, images and the other global variables, and says where each resource is bound."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.glsl.layout import SCALAR, STD430, Packings, members_of
from shadewright.back.glsl.name_tables import ES_FORMATS, FORMATS, MEMORY_WORDS, STORAGE_WORDS, UNDERSTOOD
from shadewright.back.glsl.syntax import HANDLES, Glsl
from shadewright.back.text.printer import INDENT
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration as Kind
from shadewright.grammar.enums import Dim, MemoryModel, StorageClass
from shadewright.grammar.load import BUILT_IN
from shadewright.ir.nodes import Decoration, Type, Value
from shadewright.spirv import forms

# OpenGL has no sets. A slot follows from the set and binding alone, so that stages translated apart agree on it.
_SLOTS_IN_A_SET: Final = 8
_SINGLE: Final = (
    StorageClass.PushConstant,
    StorageClass.ShaderRecordBufferKHR,
    StorageClass.HitAttributeKHR,
    StorageClass.TaskPayloadWorkgroupEXT,
)
_BUFFERS: Final = (StorageClass.Uniform, StorageClass.StorageBuffer)


def _word(variable: Value, kind: int) -> int:
    decoration = variable.decoration(kind)
    return 0 if decoration is None else decoration.value


def _place_of(variable: Value) -> tuple[int, int]:
    return _word(variable, Kind.DescriptorSet), _word(variable, Kind.Binding)


def by_binding(variables: list[Value]) -> list[Value]:
    """Those without one come last."""
    if len(variables) < 2:
        return variables
    keys = [(each.decoration(Kind.Binding) is None, _place_of(each), index) for index, each in enumerate(variables)]
    return [variables[key[2]] for key in sorted(keys)]


def _kind_of(variable: Value) -> str:
    storage, content = variable.type.storage, variable.type.element.innermost()
    if storage in _BUFFERS:
        return "uniform_buffer" if storage == StorageClass.Uniform else "storage_buffer"
    if content.form == forms.IMAGE and content.sampled == 2 and content.dim != Dim.SubpassData:
        return "image"
    return (
        "sampler"
        if content.form == forms.SAMPLER
        else "texture"
        if content.form != forms.ACCELERATION_STRUCTURE
        else "acceleration_structure"
    )


@final
class Resources:
    """`samplers` has the sampler of each texture that was combined for OpenGL."""

    def __init__(
        self,
        glsl: Glsl,
        packings: Packings,
        chosen: dict[tuple[int, int], tuple[int, ...]],
        samplers: dict[Value, Value],
    ) -> None:
        self.glsl = glsl
        self.bindings: list[dict[str, object]] = []
        self._packings = packings
        self._chosen = chosen
        self._samplers = samplers
        self._declared: set[int] = set()
        self._slots: dict[Value, int] = {}

    def assign_slots(self, variables: list[Value]) -> None:
        """For OpenGL. The chosen slots are given out first; a resource whose slot is taken gets the next free one."""
        bound = [each for each in variables if each.decoration(Kind.Binding) is not None]
        order = [(_place_of(each) not in self._chosen, _place_of(each), index) for index, each in enumerate(bound)]
        taken: dict[str, list[tuple[int, int]]] = {}
        late: list[tuple[Value, int]] = []
        for _, (group, binding), index in sorted(order):
            slot = self._chosen.get((group, binding), (_SLOTS_IN_A_SET * group + binding,))[-1]
            if self._take(bound[index], slot, taken) != slot:
                taken[_kind_of(bound[index])].pop()
                late.append((bound[index], slot))
        for variable, slot in late:
            self._take(variable, slot, taken)

    def _take(self, variable: Value, slot: int, taken: dict[str, list[tuple[int, int]]]) -> int:
        count, type, runs = 1, variable.type.element, taken.setdefault(_kind_of(variable), [])
        while type.form & forms.ARRAY:
            count, type = count * (type.count or (type.operands[0].bits if type.operands else 1)), type.element
        for start, end in sorted(runs):
            if slot < end and start < slot + count:
                slot = end
        runs.append((slot, slot + count))
        self._slots[variable] = slot
        return slot

    def report_uniform(self, name: str, kind: str, output_name: str) -> None:
        self.bindings.append({"name": name, "set": None, "binding": None, "kind": kind, "output_name": output_name})

    def _binding(self, variable: Value, output_name: str) -> list[str]:
        glsl, (group, binding) = self.glsl, _place_of(variable)
        record: dict[str, object] = {"name": variable.name, "set": group, "binding": binding}
        record["kind"], record["output_name"] = _kind_of(variable), output_name
        self.bindings.append(record)
        if variable.type.element.form == forms.RUNTIME_ARRAY:
            glsl.need("nonuniform", variable.span)
        if glsl.dialect.vulkan:
            if self._chosen:
                chosen = self._chosen.get((group, binding), (binding,))
                group, binding = chosen[0] if len(chosen) > 1 else group, chosen[-1]
            record["group"], record["slot"] = group, binding
            group = glsl.checked(Kind.DescriptorSet, group, variable.span)
            return [f"set = {group}", f"binding = {glsl.checked(Kind.Binding, binding, variable.span)}"]
        slot = record["slot"] = self._slots.get(variable, 0)
        if variable in self._samplers:
            sampler = self._samplers[variable]
            record["sampler"] = {"name": sampler.name, "set": _place_of(sampler)[0], "binding": _place_of(sampler)[1]}
        return [f"binding = {slot}"] if glsl.dialect.has("bindings") else []

    def declare(self, variable: Value, block_name: str) -> list[str]:
        glsl, storage, type, span = self.glsl, variable.type.storage, variable.type.element, variable.span
        name = glsl.globals[variable].text
        if variable.opcode != op.Variable or type.form == forms.VOID:
            raise glsl.refusal(span, "variables without a type")
        for decoration in variable.decorations:
            if decoration.kind not in UNDERSTOOD:
                raise glsl.unknown(span, f"the decoration {BUILT_IN.name_of('Decoration', decoration.kind)}")
        if storage in _SINGLE:
            if storage in self._declared:
                raise glsl.refusal(span, f"second {BUILT_IN.name_of('StorageClass', storage)} variable")
            self._declared.add(storage)
        if variable in glsl.blocks:
            return self._block(variable, block_name)
        if storage == StorageClass.UniformConstant and type.innermost().form & HANDLES:
            return [self._handle(variable)]
        if storage == StorageClass.PushConstant:
            self.report_uniform(variable.name, "push_constants", name)
            return [f"uniform {glsl.declare(type, name, span)};"]
        if storage not in STORAGE_WORDS or type.innermost().form & HANDLES:
            raise glsl.refusal(span, f"{BUILT_IN.name_of('StorageClass', storage)} variable of this type")
        layout = f"layout(location = {glsl.locations[variable]}) " if variable in glsl.locations else ""
        initializer = ""
        if variable.operands and storage == StorageClass.Workgroup:
            glsl.need("null_initializer", span)
            initializer = " = {}"
        elif variable.operands:
            initializer = f" = {glsl.expression(variable.operands[0], span).text}"
        return [f"{layout}{STORAGE_WORDS[storage]}{glsl.declare(type, name, span)}{initializer};"]

    def _handle(self, variable: Value) -> str:
        glsl, type, span, name = self.glsl, variable.type.element, variable.span, self.glsl.globals[variable].text
        content, layout, words = type.innermost(), self._binding(variable, name), ""
        if content.dim == Dim.SubpassData:
            layout += (
                [f"input_attachment_index = {_word(variable, Kind.InputAttachmentIndex)}"]
                if glsl.dialect.vulkan
                else []
            )
        elif content.sampled == 2:
            words = self._image_words(variable, content)
            layout += [FORMATS[content.format]] if content.format else []
        noun = glsl.image_name(content, True, span) if variable in glsl.shadows else glsl.type_name(content, span)
        start = f"layout({', '.join(layout)}) " if layout else ""
        return f"{start}uniform {words}{'highp ' if glsl.dialect.es else ''}{noun} {name}{glsl.lengths(type, span)};"

    def _image_words(self, variable: Value, image: Type) -> str:
        glsl, format, span = self.glsl, FORMATS[image.format], variable.span
        is_read, is_written = variable in glsl.read_images, variable in glsl.written_images
        if image.format and _component_of(format) != glsl.prefix(image.element, span):
            raise glsl.refusal(span, f"image in the format {format} whose texels have another type")
        glsl.need("" if format in ES_FORMATS else "any_format", span)
        glsl.need("unknown_format" if is_read and not image.format else "", span)
        glsl.need("both_ways" if is_read and is_written and not format.startswith("r32") else "", span)
        words = self._memory_words(variable.decorations, span)
        if is_written and "readonly" in words:
            words.remove("readonly")
        if glsl.dialect.es and not is_written and "readonly" not in words:
            words.append("readonly")
        if not is_read and (
            variable.decoration(Kind.NonReadable) or not image.format or (glsl.dialect.es and is_written)
        ):
            words.append("writeonly")
        return "".join([f"{word} " for word in words])

    def _memory_words(self, decorations: list[Decoration], span: int) -> list[str]:
        """`writeonly` is left to the caller, since only an image needs it."""
        words = [
            MEMORY_WORDS[each.kind]
            for each in decorations
            if each.kind in MEMORY_WORDS and each.kind != Kind.NonReadable
        ]
        if "coherent" in words and self.glsl.dialect.vulkan and self.glsl.program.memory_model == MemoryModel.Vulkan:
            self.glsl.need("scopes", span)
            words = ["devicecoherent" if word == "coherent" and self.glsl.has_device_scope else word for word in words]
        return list(dict.fromkeys(words))

    def _block(self, variable: Value, block_name: str) -> list[str]:
        glsl, storage, type, span = self.glsl, variable.type.storage, variable.type.element, variable.span
        keyword = "uniform" if storage in (StorageClass.Uniform, StorageClass.PushConstant) else "buffer"
        if storage in _BUFFERS:
            glsl.need("storage_buffers" if keyword == "buffer" else "", span)
            layout = self._binding(variable, block_name)
        elif storage == StorageClass.Workgroup:
            glsl.need("shared_blocks", span)
            if variable.operands:
                raise glsl.refusal(span, "initializer for a block in shared memory")
            keyword, layout = "shared", []
        else:
            layout = ["push_constant" if keyword == "uniform" else "shaderRecordEXT"]
        lines = self._members(type.innermost(), storage, layout, variable.decorations, f"{keyword} {block_name}", span)
        return [*lines, f"}} {glsl.globals[variable].text}{glsl.lengths(type, span)};"]

    def declare_reference(self, pointee: Type, alignment: int, decorations: list[Decoration]) -> list[str]:
        layout = ["buffer_reference", f"buffer_reference_align = {alignment}"]
        opening, span = f"buffer {self.glsl.references[pointee]}", pointee.span or self.glsl.entry.function.span
        return [*self._members(pointee, StorageClass.PhysicalStorageBuffer, layout, decorations, opening, span), "};"]

    def _members(
        self, block: Type, storage: int, layout: list[str], decorations: list[Decoration], opening: str, span: int
    ) -> list[str]:
        glsl, packing, members = self.glsl, self._packings.of(block, storage), members_of(block)
        if packing is None:
            raise glsl.refusal(span, "layout that puts this block's members at their offsets")
        if packing.name == SCALAR or (packing.name == STD430 and storage == StorageClass.Uniform):
            glsl.need("scalar_layout", span)
        if storage == StorageClass.Uniform and members and members[-1].type.form == forms.RUNTIME_ARRAY:
            raise glsl.refusal(span, "uniform block with an array of unknown length")
        is_storage = storage in (StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer)
        words = [self._memory_words(decorations + each.decorations, span) for each in members if is_storage]
        shared = [word for word in words[0] if all(word in others for others in words)] if words else []
        # Mesa takes one `readonly` member for the whole block.
        unsaid = [] if glsl.dialect.vulkan else ["readonly"]
        lines = [f"layout({', '.join([*layout, packing.name])}) {' '.join([*shared, opening])} {{"]
        for index, name in enumerate(glsl.member_names(block) if block.form == forms.STRUCT else ["value"]):
            own = "".join([f"{word} " for word in words[index] if word not in shared + unsaid]) if is_storage else ""
            declaration = glsl.declare(members[index].type, name, members[index].span or span)
            lines.append(f"{INDENT}{packing.qualifiers[index]}{own}{declaration};")
        return lines if members else [*lines, f"{INDENT}int unused;"]


def _component_of(format: str) -> str:
    """As `Glsl.prefix` spells it."""
    start = "u" if format.endswith("ui") else "i" if format.endswith("i") else ""
    return f"{start}64" if "64" in format else start

"""Puts a legalised program into text: names first, then the functions, and last what they need declared."""

from __future__ import annotations

from typing import final

from shadewright.back.glsl.constants import Constants
from shadewright.back.glsl.functions import print_functions
from shadewright.back.glsl.resources import Resources, by_binding
from shadewright.back.glsl.stage import declare_modes
from shadewright.back.glsl.syntax import HANDLES, Glsl
from shadewright.back.glsl.varyings import (
    declare_varying,
    in_order,
    may_collide,
    name_built_in,
    name_varying,
    redeclare_built_ins,
)
from shadewright.back.text.expressions import Expression
from shadewright.back.text.module import Contents
from shadewright.back.text.printer import INDENT, Printer
from shadewright.grammar.enums import Decoration, ExecutionMode, MemoryModel, StorageClass
from shadewright.ir.nodes import Type, Value
from shadewright.spirv import forms


@final
class Writer:
    """`alignments` are those of the buffer references."""

    def __init__(self, glsl: Glsl, resources: Resources, unused: list[Value], alignments: dict[Type, int]) -> None:
        self.glsl = glsl
        self.resources = resources
        self.contents = Contents(glsl.program, unused)
        self._alignments = alignments
        self._block_names: dict[Value, str] = {}

    def text(self) -> str:
        glsl, printer = self.glsl, Printer(self.glsl)
        self._name_everything()
        constants = Constants(glsl, printer)
        declared: dict[object, str] = {each: constants.declare(each) for each in self.contents.constants}
        print_functions(glsl, printer)
        modes, variables = declare_modes(glsl), self._variables()
        references = self._types(declared)
        sections = [
            self._directives(),
            constants.macros,
            modes,
            [f"layout(buffer_reference) buffer {glsl.references[each]};" for each in glsl.used_references],
            _spaced([declared.get(each, "") for each in self.contents.declarations] + references + variables),
            *[[helper] for helper in glsl.helpers],
            printer.lines[1:],
        ]
        return "\n\n".join(["\n".join(lines) for lines in sections if lines]) + "\n"

    def _name_everything(self) -> None:
        """What a host or another stage can see comes first, so that it keeps its name."""
        glsl, namer, contents = self.glsl, self.glsl.namer, self.contents
        for struct in contents.structs:
            glsl.member_names(struct)
        for variable in contents.variables:
            storage, content = variable.type.storage, variable.type.element.innermost()
            if variable in glsl.built_ins:
                name_built_in(glsl, variable)
                continue
            if variable in glsl.blocks:
                self._block_names[variable] = namer.take_global(content.name, "Block")
            if storage in (StorageClass.Input, StorageClass.Output):
                name = name_varying(glsl, variable)
            else:
                fallback = "resource" if content.form & HANDLES else "global"
                if variable in glsl.blocks:
                    fallback = namer.legal(self._block_names[variable].lower())
                name = namer.take_global(variable.name, fallback)
            glsl.globals[variable] = Expression(name)
        pointees = [each.element for each in contents.types if each.storage == StorageClass.PhysicalStorageBuffer]
        for pointee in dict.fromkeys(pointees):
            is_block = pointee.decoration(Decoration.Block) is not None
            glsl.references[pointee] = namer.take_global(
                pointee.name if is_block else f"{pointee.name}Pointer", "Pointer"
            )
        for struct in contents.structs:
            glsl.structs[struct] = namer.take_global(struct.name, "Struct")
        for function in glsl.program.functions:
            is_main = function is glsl.entry.function
            glsl.functions[function] = "main" if is_main else namer.take_global(function.name, "function")

    def _variables(self) -> list[str]:
        glsl, resources = self.glsl, self.resources
        built_ins, varyings, others = [], [], []
        for variable in self.contents.variables:
            if variable in glsl.built_ins:
                built_ins.append(variable)
            elif variable.type.storage in (StorageClass.Input, StorageClass.Output):
                varyings.append(variable)
            else:
                others.append(variable)
        declarations = []
        if not glsl.dialect.vulkan:
            resources.assign_slots(others)
        for kind, name in glsl.uniforms.items():
            declarations.append([f"uniform int {name};"])
            resources.report_uniform("", kind, name)
        for variable in by_binding(others):
            declarations.append(resources.declare(variable, self._block_names.get(variable, "")))
        varyings = in_order(varyings)
        if may_collide(glsl, varyings):
            from shadewright.back.glsl.placement import check_locations

            check_locations(glsl, varyings)
        if glsl.entry.mode(ExecutionMode.Xfb) is not None:
            from shadewright.back.glsl.placement import check_feedback

            check_feedback(glsl, [each for each in built_ins + varyings if each.type.storage == StorageClass.Output])
        for variable in varyings:
            declarations.append(declare_varying(glsl, variable, self._block_names.get(variable, "")))
        return ["\n".join(lines) for lines in [*declarations, redeclare_built_ins(glsl, built_ins)]]

    def _types(self, declared: dict[object, str]) -> list[str]:
        """Enters the structs in `declared`, and gives the buffer references. Each can lead to more of both."""
        glsl, count = self.glsl, -1
        references: list[str] = []
        while count != len(declared) + len(references):
            count = len(declared) + len(references)
            for pointee in list(glsl.used_references)[len(references) :]:
                qualifiers = list(glsl.reference_qualifiers.values())
                lines = self.resources.declare_reference(pointee, self._alignments.get(pointee, 4), qualifiers)
                references.append("\n".join(lines))
            for struct in reversed(self.contents.structs):
                if struct in glsl.used_structs and struct not in declared:
                    declared[struct] = self._struct(struct)
        return references

    def _struct(self, struct: Type) -> str:
        glsl, lines = self.glsl, []
        for member, name in zip(struct.members, glsl.member_names(struct), strict=True):
            if member.type.form == forms.RUNTIME_ARRAY or member.type.innermost().form & HANDLES:
                raise glsl.refusal(struct.span, "struct with a texture, a sampler or an array of unknown length")
            lines.append(f"{INDENT}{glsl.declare(member.type, name, member.span or struct.span)};")
        return "\n".join([f"struct {glsl.structs[struct]} {{", *(lines or [f"{INDENT}int unused;"]), "};"])

    def _directives(self) -> list[str]:
        glsl, pragmas = self.glsl, []
        if glsl.dialect.vulkan and glsl.program.memory_model == MemoryModel.Vulkan and "scopes" in glsl.features:
            pragmas.append("#pragma use_vulkan_memory_model")
        if glsl.dialect.es:
            pragmas += ["precision highp float;", "precision highp int;"]
        return [
            f"#version {glsl.dialect.directive}",
            *[f"#extension {each} : require" for each in glsl.extensions],
            *pragmas,
        ]


def _spaced(declarations: list[str]) -> list[str]:
    """With an empty line around each that takes several."""
    lines: list[str] = []
    was_long = False
    for declaration in declarations:
        is_long = "\n" in declaration
        if declaration:
            lines += ["", declaration] if lines and (is_long or was_long) else [declaration]
            was_long = is_long
    return lines

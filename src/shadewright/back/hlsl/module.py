"""Prints the whole file."""

from __future__ import annotations

from typing import final

from shadewright.back.hlsl.legalize import IN_CONSTANTS
from shadewright.back.hlsl.model import model_name
from shadewright.back.hlsl.name_tables import MACRO_PREFIX, PARAMETERS
from shadewright.back.hlsl.resources import HOST_PARAMETERS, Resources, Slot
from shadewright.back.hlsl.stages import Signature, needs_parameters
from shadewright.back.hlsl.syntax import Hlsl
from shadewright.back.text.expressions import Expression
from shadewright.back.text.module import Contents, simplest, spell_operation
from shadewright.back.text.options import Translation
from shadewright.back.text.parameters import written_parameters
from shadewright.back.text.printer import INDENT, Printer
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, StorageClass
from shadewright.ir.nodes import Function, Type, Value
from shadewright.passes.stage_io import Stage
from shadewright.spirv import forms


def write_module(syntax: Hlsl, resources: Resources, stages: list[Stage]) -> Translation:
    return _Writer(syntax, resources, stages).write()


@final
class _Writer:
    def __init__(self, syntax: Hlsl, resources: Resources, stages: list[Stage]) -> None:
        self.syntax = syntax
        self.program = syntax.program
        self.resources = resources
        self.stages = stages
        self.printer = Printer(syntax)
        self.written = written_parameters(syntax)
        self.contents = Contents(syntax.program)
        self.variables = [
            each
            for each in self.contents.variables
            if each.type.storage not in (StorageClass.Input, StorageClass.Output)
        ]
        self.parameters: dict[int, str] = {}

    def write(self) -> Translation:
        syntax, model = self.syntax, self.syntax.model
        self._name_globals()
        self._define_macros()
        signatures = {stage.entry.function: Signature(syntax, stage, self.parameters) for stage in self.stages}
        for item in self.contents.declarations:
            if not isinstance(item, Type):
                self._declare_constant(item)
            elif syntax.has_name(item):
                syntax.declare_struct(item)
        variables = self._declare_variables()
        for function in self.program.functions:
            self._function(function, signatures.get(function))
        flag = f", with {' '.join(sorted(model.flags))}" if model.flags else ""
        heading = f"// Needs shader model {model_name(model.needed)}{flag}."
        sections = [
            heading,
            "\n".join(syntax.declarations).rstrip(),
            "\n".join(variables),
            "\n".join(self.printer.lines),
        ]
        names = {stage.entry.name: syntax.functions[stage.entry.function] for stage in self.stages}
        translation = Translation("\n\n".join([each for each in sections if each]), names, self.resources.bindings())
        translation.warnings = model.warnings
        return translation

    def _name_globals(self) -> None:
        syntax, namer, resources = self.syntax, self.syntax.namer, self.resources
        for entry in self.program.entry_points:
            syntax.functions[entry.function] = namer.take_global(entry.name, "main")
        for variable in self.variables:
            resources.name(variable)
        if needs_parameters(self.stages) or HOST_PARAMETERS in resources.remapping:
            resources.slots.append(Slot(None, namer.take_global("host_parameters", ""), "b", HOST_PARAMETERS, 1))
            self.parameters = {built_in: namer.take_global(name, "") for built_in, (_, name) in PARAMETERS.items()}
        resources.allocate()
        # `buffers` has given these structs of their own, which nothing else has.
        blocks = {
            each.type.element.innermost()
            for each in self.variables
            if each in syntax.fields or each.type.storage == StorageClass.StorageBuffer
        }
        for struct in self.contents.structs:
            if struct not in blocks:
                syntax.name_type(struct, namer.take_global(struct.name, "Struct"))
        for constant in self.contents.constants:
            syntax.globals[constant] = Expression(namer.take_global(constant.name, "constant"))
        for function in self.program.functions:
            if function not in syntax.functions:
                syntax.functions[function] = namer.take_global(function.name, "function")
        for leaf in [each for stage in self.stages for each in stage.inputs if each.is_interpolated]:
            if leaf.variable not in self.variables:
                syntax.globals[leaf.variable] = Expression(namer.take_global(f"{leaf.name}_interpolant", ""))
                self.variables.append(leaf.variable)

    def _define_macros(self) -> None:
        """Constants may share an id and differ in their defaults, and each then has a macro of its own."""
        syntax = self.syntax
        by_id: dict[int, list[Value]] = {}
        for constant in self.contents.constants:
            id = constant.decoration(Decoration.SpecId)
            if id is not None:
                by_id.setdefault(id.value, []).append(constant)
        for number, constants in by_id.items():
            given = f"{MACRO_PREFIX}{number}"
            for index, constant in enumerate(constants):
                own = syntax.macros[constant] = given if len(constants) == 1 else f"{given}_{index}"
                default = syntax.scalar(constant.type, constant.bits, constant.span).text
                otherwise = "" if own == given else f"#else\n#define {own} {given}\n"
                syntax.declarations.append(f"#ifndef {given}\n#define {own} {default}\n{otherwise}#endif")

    def _declare_constant(self, constant: Value) -> None:
        syntax, span = self.syntax, constant.span
        if simplest(constant) is not constant:
            text = syntax.expression(simplest(constant), span).text
        elif constant.opcode == op.SpecConstantOp:
            text = spell_operation(self.printer, constant, IN_CONSTANTS).text
        elif constant.opcode != op.SpecConstant:
            text = syntax.initializer(constant, span).text
        else:
            text = syntax.macros.get(constant) or syntax.scalar(constant.type, constant.bits, span).text
        syntax.declarations.append(
            f"static const {syntax.declare(constant.type, syntax.globals[constant].text, span)} = {text};"
        )

    def _declare_variables(self) -> list[str]:
        syntax, resources = self.syntax, self.resources
        lines: list[str] = []
        for slot in resources.slots:
            if slot.variable is not None:
                lines.append(resources.declare_resource(slot, slot.variable))
                continue
            members = [f"{INDENT}{PARAMETERS[built_in][0]} {name};" for built_in, name in self.parameters.items()]
            lines += [f"cbuffer {slot.name} : {slot.text()} {{", *members, "};"]
        for variable in self.variables:
            if variable.type.storage == StorageClass.Input:
                lines.append(
                    f"static {syntax.declare(variable.type.element, syntax.globals[variable].text, variable.span)};"
                )
            elif variable.type.storage in (StorageClass.Private, StorageClass.Workgroup):
                lines.append(resources.declare_own(variable))
        return lines

    def _function(self, function: Function, signature: Signature | None) -> None:
        syntax, printer = self.syntax, self.printer
        if not function.body.code:
            raise syntax.refusal(function.span, "functions that are linked in later")
        names = printer.begin(function)
        if signature is None:
            parameters = [
                self._parameter(each, name) for each, name in zip(function.body.parameters, names, strict=True)
            ]
            result = syntax.type_name(function.result, function.span)
            printer.line(f"{result} {syntax.functions[function]}({', '.join(parameters)}) {{")
            printer.body(function)
        else:
            printer.lines += signature.declare()
            printer.lines += [INDENT + line for line in signature.prologue]
            printer.body(function)
            printer.lines += [INDENT + line for line in signature.epilogue]
        printer.line("}\n")

    def _parameter(self, parameter: Value, name: str) -> str:
        type = parameter.type
        if type.form != forms.TYPED_POINTER or type.storage not in (
            StorageClass.Function,
            StorageClass.UniformConstant,
        ):
            return self.syntax.declare(type, name, parameter.span)
        return "inout " * (parameter in self.written) + self.syntax.declare(type.element, name, parameter.span)

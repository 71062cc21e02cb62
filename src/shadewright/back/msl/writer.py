"""Puts the text together."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.msl.constants import Constants
from shadewright.back.msl.language_tables import STAGES
from shadewright.back.msl.stages import Signature
from shadewright.back.msl.syntax import Metal
from shadewright.back.msl.variables import Variables
from shadewright.back.text.expressions import Expression
from shadewright.back.text.module import Contents, is_specialized
from shadewright.back.text.parameters import is_copied, written_parameters
from shadewright.back.text.printer import INDENT, Printer
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, ExecutionMode, Scope, StorageClass
from shadewright.ir.nodes import Function, Region, Type, Value
from shadewright.ir.types import VOID
from shadewright.passes.stage_io import Stage
from shadewright.spirv import forms

_LONGEST_LINE: Final = 120


def _after_block(variable: Value) -> str:
    block = variable.type.element.innermost().name
    return block.lower() if block[:2].isupper() else block[:1].lower() + block[1:]


@final
class Writer:
    """`may_alias` says whether some call passes one variable twice, so that a copy of it could go stale."""

    def __init__(self, metal: Metal, stages: list[Stage], may_alias: bool) -> None:
        self._written = None if may_alias else written_parameters(metal)
        self.metal = metal
        self.program = metal.program
        self.stages = {stage.entry.function: stage for stage in stages}
        self.printer = Printer(metal)
        self.contents = Contents(metal.program)
        self.interpolated = [leaf for stage in stages for leaf in stage.inputs if leaf.is_interpolated]
        self.variables = Variables(metal, self.interpolated)
        self.entry_points: dict[str, str] = {}
        self._stage_structs: dict[Function, tuple[str, str]] = {}
        # Of each family of twins, the struct that is declared.
        self._declared: dict[Type, Type] = {}
        self._is_exact = False

    def write(self) -> str:
        metal = self.metal
        self._name_globals()
        for function in self.program.functions:
            used: set[Value] = set()
            self._scan(function.body, used)
            metal.handed[function] = [each for each in metal.variable_names if each in used] if used else []
        declarations = self._declarations()
        for function in self.program.functions:
            self._function(function)
        lines = [f"// {metal.version.summary()}", "#include <metal_stdlib>"]
        if metal.traces_rays:
            lines.append("#include <metal_raytracing>")
        lines += ["#pragma STDC FP_CONTRACT OFF"] * self._is_exact + ["using namespace metal;", ""]
        for definition in metal.version.definitions.values():
            lines += [definition, ""]
        lines += declarations
        if metal.arrays:
            lines += [*metal.arrays, ""]
        lines += self.printer.lines
        return "\n".join(lines)

    def _name_globals(self) -> None:
        """Entry points come first, so that they keep their names, then variables, which a reader meets most."""
        metal, namer, contents = self.metal, self.metal.namer, self.contents
        for function, stage in self.stages.items():
            name = metal.functions[function] = namer.take_global(stage.entry.name, "entry")
            self.entry_points[stage.entry.name] = name
            self._stage_structs[function] = namer.take_global(f"{name}_in", ""), namer.take_global(f"{name}_out", "")
        for struct in contents.structs:
            first = self._declared.setdefault(metal.twins.first(struct), struct)
            name = metal.take_type_name(struct.name, "Struct") if first is struct else metal.type_name(first, 0)
            metal.name_type(struct, name)
        leaves = [leaf.variable for leaf in self.interpolated]
        for variable in contents.variables:
            if variable.opcode != op.Variable:
                raise metal.refusal(variable.span, "untyped variables")
            if variable.type.storage not in (StorageClass.Input, StorageClass.Output) or variable in leaves:
                name = namer.take_global(variable.name or _after_block(variable), "variable")
                metal.variable_names[variable], metal.globals[variable] = name, Expression(name)
        for function in self.program.functions:
            if function not in self.stages:
                metal.functions[function] = namer.take_global(function.name, "function")
        for constant in contents.constants:
            if not is_specialized(constant):
                metal.array_names[constant] = namer.take_global(constant.name, "table")

    def _scan(self, region: Region, used: set[Value]) -> None:
        for value in region.code:
            for operand in value.operands:
                if operand.opcode == op.Variable and operand.is_global:
                    used.add(operand)
            if value.callee is not None:
                used.update(self.metal.handed[value.callee])
            elif value.opcode == op.MemoryBarrier and value.operands[0].bits == Scope.Device:
                self.metal.is_coherent = True
            elif value.decorations and value.decoration(Decoration.NoContraction) is not None:
                self._is_exact = True
            for inner in value.regions:
                self._scan(inner, used)

    def _declarations(self) -> list[str]:
        metal, contents = self.metal, self.contents
        constants = Constants(metal, self.printer, contents)
        pointed = [each.element.innermost() for each in contents.types if metal.loose and each.storage in metal.loose]
        lines = list({f"struct {metal.type_name(each, 0)};": 0 for each in pointed if each.form == forms.STRUCT})
        for item in contents.declarations:
            if isinstance(item, Type):
                if self._declared[metal.twins.first(item)] is item:
                    if lines and lines[-1]:
                        lines.append("")
                    self._add_struct(item, lines)
            elif is_specialized(item):
                lines += constants.declare(item)
        return lines + [""] * bool(lines and lines[-1])

    def _add_struct(self, struct: Type, lines: list[str]) -> None:
        metal, names = self.metal, self.metal.member_names(struct)
        lines.append(f"struct {metal.type_name(struct, 0)} {{")
        for index, member in enumerate(struct.members):
            name, span = names[index], member.span or struct.span
            if member.type.form == forms.RUNTIME_ARRAY:
                lines.append(f"{INDENT}{metal.declare(member.type.element, name, span)}[1];")
            else:
                lines.append(f"{INDENT}{metal.declare(member.type, name, span)};")
        lines += ["};", ""]

    def _function(self, function: Function) -> None:
        metal, printer, stage = self.metal, self.printer, self.stages.get(function)
        if not function.body.code:
            raise metal.refusal(function.span, "way to call a function that is only declared")
        names = printer.begin(function)
        if stage is not None:
            self._entry_point(function, stage)
            return
        parameters = [self._parameter(each, names[index]) for index, each in enumerate(function.body.parameters)]
        parameters += [self.variables.parameter(each) for each in metal.handed[function]]
        self._open(f"static {metal.type_name(function.result, function.span)} {metal.functions[function]}", parameters)
        metal.bare_return = "return" if function.result is VOID else "return {}"
        printer.body(function)
        if function.result is not VOID and function.body.code[-1].opcode == op.Unreachable:
            printer.lines.append(f"{INDENT}return {{}};")
        printer.lines += ["}", ""]

    def _parameter(self, parameter: Value, name: str) -> str:
        metal, type = self.metal, parameter.type
        if type.form != forms.TYPED_POINTER or type.storage in metal.loose:
            return metal.declare(type, name, parameter.span)
        if self._written is not None and is_copied(parameter) and parameter not in self._written:
            return metal.declare(type.element, name, parameter.span)
        return metal.reference(type, name, parameter.span, parameter.decoration(Decoration.NonWritable) is not None)

    def _entry_point(self, function: Function, stage: Stage) -> None:
        metal, lines, entry = self.metal, self.printer.lines, stage.entry
        # Metal would insist that the stage before gives them.
        stage.inputs = [leaf for leaf in stage.inputs if leaf.variable in self.contents.used]
        signature = Signature(metal, stage, *self._stage_structs[function])
        self.variables.declare(signature, metal.handed[function])
        lines += signature.structs
        if entry.mode(ExecutionMode.EarlyFragmentTests) is not None:
            lines.append("[[early_fragment_tests]]")
        self._open(f"{STAGES[entry.model]} {signature.result} {metal.functions[function]}", signature.parameters)
        lines += [INDENT + line for line in signature.first]
        metal.bare_return = "return out" if signature.last else "return"
        self.printer.body(function)
        lines += [INDENT + line for line in signature.last] + ["}", ""]

    def _open(self, head: str, parameters: list[str]) -> None:
        line = f"{head}({', '.join(parameters)}) {{"
        if len(line) > _LONGEST_LINE:
            line = f"{head}(\n{INDENT}" + f",\n{INDENT}".join(parameters) + "\n) {"
        self.printer.lines.append(line)

"""Prints a whole module."""

from __future__ import annotations

from typing import Final, final

from shadewright.back.text.expressions import UNARY, Expression
from shadewright.back.text.module import Contents, is_specialized, spell_operation
from shadewright.back.text.printer import INDENT, Printer
from shadewright.back.wgsl.bindings import Binding
from shadewright.back.wgsl.layouts import extra_bytes, is_packed, measure
from shadewright.back.wgsl.limits import check_depth, check_lengths
from shadewright.back.wgsl.operations import OPERATIONS
from shadewright.back.wgsl.overrides import is_finite
from shadewright.back.wgsl.spellings import SPELLINGS
from shadewright.back.wgsl.stages import STAGES, attributes, leaf_name
from shadewright.back.wgsl.syntax import Wgsl
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, ExecutionModel, StorageClass
from shadewright.grammar.load import BUILT_IN
from shadewright.ir import ops
from shadewright.ir.nodes import Function, Type, Value
from shadewright.ir.opcode_maps import OpcodeTable
from shadewright.ir.program import Program, workgroup_size
from shadewright.ir.types import VOID
from shadewright.passes.expand import Expander
from shadewright.passes.stage_io import Leaf, Stage
from shadewright.spirv import forms

_SPELLINGS: Final = OpcodeTable(SPELLINGS)
_OPERATIONS: Final = Expander(OPERATIONS)
_SPACES: Final = {StorageClass.Private: "private", StorageClass.Workgroup: "workgroup"}
_LARGEST_ID: Final = 65535
_WIDTH: Final = 120


@final
class Writer:
    def __init__(self, program: Program, stages: list[Stage], bindings: dict[Value, Binding]) -> None:
        self.program = program
        self.syntax = Wgsl(program, _SPELLINGS)
        self.printer = Printer(self.syntax)
        # The span behind each line, by its index.
        self.spans: dict[int, int] = {}
        self.printer.spans = self.spans
        self.bindings = bindings
        self.stages = {stage.entry.function: stage for stage in stages}
        self.contents = Contents(program)
        self.ids = [_id(each) for each in program.constants if each.opcode == op.SpecConstant]
        self.reported: list[dict[str, object]] = []

    def write(self) -> None:
        contents, printer = self.contents, self.printer
        self._name_everything()
        elements = {type.element for type in contents.types if type.form & forms.ARRAY}
        for declaration in contents.declarations:
            if isinstance(declaration, Value):
                self._constant(declaration)
            elif declaration in self.syntax.structs and (not is_packed(declaration) or declaration in elements):
                self._struct(declaration)
        self._blank()
        for variable in contents.variables:
            self._variable(variable)
        for function in self.program.functions:
            self._function(function)
        check_depth(self.program, printer.lines, self.spans)
        if self.syntax.uses_from_bits:
            printer.lines += [
                "",
                f"fn {self.syntax.from_bits}(bits: u32) -> f32 {{",
                f"{INDENT}return bitcast<f32>(bits);",
                "}",
            ]

    def _blank(self) -> None:
        if self.printer.lines and self.printer.lines[-1]:
            self.printer.line("")

    def _name_everything(self) -> None:
        syntax, contents = self.syntax, self.contents
        take = syntax.namer.take_global
        for function, stage in self.stages.items():
            syntax.functions[function] = take(stage.entry.name, "main")
            for size in workgroup_size(self.program, stage.entry):
                contents.add(size)
        for constant in [each for each in contents.constants if _is_declared(each)]:
            id = _id(constant)
            fallback = f"constant_{id}" if id >= 0 else "derived" if is_specialized(constant) else "table"
            syntax.globals[constant] = Expression(take(constant.name, fallback))
        for variable in contents.variables:
            if variable.type.storage not in (StorageClass.Input, StorageClass.Output):
                syntax.globals[variable] = Expression(take(variable.name, _unnamed(variable)))
        for struct in contents.structs:
            if struct.name != "__result":
                syntax.structs[struct] = take(struct.name, "Struct")
            else:
                syntax.name_members(struct, [member.name for member in struct.members])
        for function in self.program.functions:
            if function not in self.stages:
                syntax.functions[function] = take(function.name, "function")

    def _constant(self, constant: Value) -> None:
        syntax, span = self.syntax, constant.span
        if not _is_declared(constant):
            return
        self.printer.span, name = span, syntax.globals[constant].text
        if not is_specialized(constant):
            self.printer.line(f"const {name} = {syntax.constant(constant, span).text};")
            return
        if not is_finite(self.program.scalar(constant.type, constant.bits)):
            raise syntax.refusal(span, "override whose default is an infinity or a NaN")
        # Without an id, an override goes by its name.
        id = _id(constant)
        attribute = f"@id({id}) " if 0 <= id <= _LARGEST_ID and self.ids.count(id) == 1 else ""
        type = syntax.type_name(constant.type, span)
        is_derived = constant.opcode == op.SpecConstantOp
        value = (
            spell_operation(self.printer, constant, [_OPERATIONS]) if is_derived else syntax.constant(constant, span)
        )
        self.printer.line(f"{attribute}override {name}: {type} = {value.text};")

    def _struct(self, struct: Type) -> None:
        syntax, members, span = self.syntax, [], struct.span
        for member, name, extra in zip(struct.members, syntax.member_names(struct), extra_bytes(struct), strict=True):
            parts = [(name, member.type)]
            if is_packed(member.type):
                parts = [(f"{name}__{each.name}", each.type) for each in member.type.members]
            members += [f"{part}: {syntax.type_name(type, member.span or span)}" for part, type in parts]
            if extra:
                members[-1] = f"@size({measure(parts[-1][1])[0] + extra}) {members[-1]}"
        self._braced(syntax.structs[struct], members or ["unused: u32"], span)

    def _braced(self, name: str, members: list[str], span: int) -> None:
        self._blank()
        self.printer.span = span
        for line in [f"struct {name} {{", *[f"{INDENT}{member}," for member in members], "}", ""]:
            self.printer.line(line)

    def _variable(self, variable: Value) -> None:
        syntax, span, storage = self.syntax, variable.span, variable.type.storage
        if storage in (StorageClass.Input, StorageClass.Output):
            return
        self.printer.span = span
        binding, name = self.bindings.get(variable), syntax.globals[variable].text
        if binding is None and storage not in _SPACES:
            raise syntax.refusal(span, f"address space for {BUILT_IN.name_of('StorageClass', storage)} variables")
        if binding is None or binding.space == "uniform":
            check_lengths(self.program, variable)
        type = syntax.type_name(variable.type.element, span)
        if binding is None:
            initializer = f" = {self.printer.of(variable.operands[0]).text}" if variable.operands else ""
            self.printer.line(f"var<{_SPACES[storage]}> {name}: {type}{initializer};")
            return
        space = f"<{binding.space}>" if binding.space else ""
        self.printer.line(f"@group({binding.group}) @binding({binding.slot}) var{space} {name}: {type};")
        self.reported.append(binding.to_dict(name, type))

    def _function(self, function: Function) -> None:
        syntax, printer, span = self.syntax, self.printer, function.span
        stage = self.stages.get(function)
        if stage is not None:
            self._entry_point(function, stage)
            return
        parameters = []
        for parameter, name in zip(function.body.parameters, printer.begin(function), strict=True):
            parameters.append(f"{name}: {syntax.type_name(parameter.type, parameter.span or span)}")
            if parameter.type.storage == StorageClass.Function:
                printer.bind(parameter, Expression(f"*{name}", UNARY))
        if function.result.form & forms.POINTER:
            raise syntax.refusal(span, "function that returns a pointer", "return an index instead")
        result = "" if function.result is VOID else syntax.type_name(function.result, span)
        syntax.leaving = f"return {result}()" if result else "return"
        self._blank()
        self._header(function, parameters, result)
        printer.body(function)
        printer.line("}")

    def _header(self, function: Function, parameters: list[str], result: str) -> None:
        self.printer.span = function.span
        start, end = f"fn {self.syntax.functions[function]}(", f") -> {result} {{" if result else ") {"
        lines = [start + ", ".join(parameters) + end]
        if len(lines[0]) > _WIDTH:
            lines = [start, *[f"{INDENT}{each}," for each in parameters], end]
        for line in lines:
            self.printer.line(line)

    def _entry_point(self, function: Function, stage: Stage) -> None:
        syntax, printer, entry = self.syntax, self.printer, stage.entry
        result = syntax.namer.take_global(f"{syntax.functions[function]}_output", "") if stage.outputs else ""
        printer.begin(function)
        parameters = []
        for leaf in [each for each in stage.inputs if self._is_needed(each)]:
            name = syntax.namer.take_local(leaf_name(leaf))
            syntax.globals[leaf.variable] = Expression(name)
            parameters.append(self._leaf(stage, leaf, name, True))
        output = syntax.namer.take_local("output") if result else ""
        if result:
            names = syntax.namer.members([leaf_name(leaf) for leaf in stage.outputs])
            leaves = list(zip(stage.outputs, names, strict=True))
            syntax.globals.update({leaf.variable: Expression(f"{output}.{name}") for leaf, name in leaves})
            self._braced(result, [self._leaf(stage, leaf, name, False) for leaf, name in leaves], function.span)
        self._blank()
        printer.span, size = function.span, ""
        if entry.model == ExecutionModel.GLCompute:
            size = (
                f" @workgroup_size({', '.join([self._extent(each) for each in workgroup_size(self.program, entry)])})"
            )
        printer.line(f"@{STAGES[entry.model]}{size}")
        self._header(function, parameters, result)
        syntax.leaving = f"return {output}".strip()
        if result:
            printer.line(f"{INDENT}var {output}: {result};")
        printer.body(function)
        if result and function.body.code[-1].opcode not in (op.Kill, op.TerminateInvocation):
            printer.line(f"{INDENT}{syntax.leaving};")
        printer.line("}")

    def _is_needed(self, input: Leaf) -> bool:
        """WebGPU wants a value even for an input that is never read. One may make the shader run for each sample."""
        return input.variable in self.contents.used or input.has(Decoration.Sample)

    def _leaf(self, stage: Stage, leaf: Leaf, name: str, is_input: bool) -> str:
        type = self.syntax.type_name(leaf.type, leaf.variable.span)
        return f"{attributes(self.syntax, stage, leaf, is_input)} {name}: {type}"

    def _extent(self, size: Value) -> str:
        if size.opcode in (ops.LITERAL, op.Constant):
            return str(size.bits)
        text = self.printer.of(size).text
        return f"u32({text})" if size.type.signed else text


def _id(constant: Value) -> int:
    id = constant.decoration(Decoration.SpecId)
    return -1 if id is None else id.value


def _is_declared(constant: Value) -> bool:
    """An override or a table. The other constants are written out where they are used."""
    if is_specialized(constant):
        return constant.opcode != op.SpecConstantComposite
    return is_finite(constant)


def _unnamed(variable: Value) -> str:
    name = variable.type.element.name
    return f"{name.lower()}_data" if name.isascii() and name.isalnum() and name[0].isalpha() else "variable"

"""What a module's debug information says about its source. Nothing in it is trusted, and nothing is read until asked.

The three debug instruction sets agree on numbers and on operand names, so operands are found by name.
"""

# interpreted

from __future__ import annotations

from functools import cached_property

from shadewright.base.diagnostics import Location
from shadewright.grammar import op, specs
from shadewright.grammar.extended import Debug
from shadewright.spirv import forms, opcodes
from shadewright.spirv.instruction import MISSING, Instruction, Type
from shadewright.spirv.lines import line_marker
from shadewright.spirv.module import Module
from shadewright.spirv.operands import id_positions, operands_of
from shadewright.spirv.source import SourceLines

NOT_DEBUG = -1
_FIRST_OPERAND = 5
_CONSTRUCTS = {
    Debug.TypeBasic: "type",
    Debug.Typedef: "type",
    Debug.TypeEnum: "enum",
    Debug.TypeComposite: "struct",
    Debug.TypeMember: "member",
    Debug.TypeTemplateParameter: "template parameter",
    Debug.GlobalVariable: "variable",
    Debug.LocalVariable: "variable",
    Debug.Function: "function",
    Debug.FunctionDeclaration: "function",
    Debug.LexicalBlock: "a block",
    Debug.Line: "a statement",
    Debug.InlinedAt: "an inlined call",
    Debug.MacroDef: "macro",
    Debug.ImportedEntity: "import",
    Debug.Source: "file",
    Debug.CompilationUnit: "the whole shader",
}
# These describe whatever their first operand does.
_REFERENCES = (
    Debug.Declare,
    Debug.Value,
    Debug.Scope,
    Debug.FunctionDefinition,
    Debug.EntryPoint,
    Debug.InlinedVariable,
    Debug.MacroUndef,
)
# For an instruction that ties a description to a declaration: the operands that name each ("" for itself).
_TIES = {
    Debug.GlobalVariable: ("", "Variable"),
    Debug.Function: ("", "Function"),
    Debug.FunctionDefinition: ("Function", "Definition"),
    Debug.Declare: ("Local Variable", "Variable"),
}
_ANNOTATIONS = (op.Name, op.Decorate, op.DecorateId, op.DecorateString)
_MEMBER_ANNOTATIONS = (op.MemberName, op.MemberDecorate, op.MemberDecorateIdEXT, op.MemberDecorateString)
_LONGEST_CHAIN = 16


class DebugIndex:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._sets = module.debug_sets

    def kind(self, instruction: Instruction) -> int:
        """One of `Debug`, or NOT_DEBUG."""
        if instruction.opcode in (op.ExtInst, op.ExtInstWithForwardRefsKHR) and instruction.word(3) in self._sets:
            return instruction.word(4)
        return NOT_DEBUG

    def location(self, instruction: Instruction) -> Location | None:
        """The source that `instruction` came from; for a name or a decoration, that of its target."""
        if instruction.opcode in _MEMBER_ANNOTATIONS:
            return self.member_location(instruction.word(1), instruction.word(2))
        if instruction.opcode in _ANNOTATIONS:
            instruction = self._module.operand(instruction, 1)
        elif instruction.opcode == op.EntryPoint:
            instruction = self._module.operand(instruction, 2)
        is_declaration = not instruction.block or opcodes.is_a(instruction.opcode, opcodes.VARIABLE)
        declared = self._place(self._descriptions.get(instruction.id, MISSING)) if is_declaration else None
        return declared or self._place(line_marker(self._module, instruction))

    def member_location(self, struct: int, index: int) -> Location | None:
        members = self._members(self._descriptions.get(struct, MISSING))
        return self._place(members[index]) if index < len(members) else None

    def construct(self, instruction: Instruction) -> tuple[str, Location | None]:
        """What a debug instruction describes, in words (empty if unknown), and where that is."""
        part = ""
        for _ in range(_LONGEST_CHAIN):
            kind = self.kind(instruction)
            if kind in _CONSTRUCTS:
                return part + self._title(instruction), self._place(instruction) or self._search(instruction)
            if kind in _REFERENCES:
                instruction = self._module.operand(instruction, _FIRST_OPERAND)
            elif kind != NOT_DEBUG:
                part = part or ("the type of " if "Type" in self._module.opcode_name(instruction) else "part of ")
                instruction = self._first_users.get(instruction.id, MISSING)
        return "", None

    def _title(self, description: Instruction) -> str:
        kind = self.kind(description)
        title = self._noun(description)
        if kind == Debug.TypeMember:
            owner = self._first_users.get(description.id, MISSING)
            return f"{title} of {self._noun(owner)}" if self.kind(owner) == Debug.TypeComposite else title
        parent = self._operand(description, "Parent")
        if kind == Debug.LocalVariable and self.kind(parent) == Debug.Function:
            if self._position(description, "Arg Number"):
                title = title.replace("variable", "parameter", 1)
            return f"{title} of {self._noun(parent)}"
        return title

    def _noun(self, description: Instruction) -> str:
        name = self._text(self._operand(description, "Name", "File"))
        noun = _CONSTRUCTS[self.kind(description)]
        return noun if " " in noun and not name else f"{noun} `{name}`" if name else f"an unnamed {noun}"

    def _place(self, marker: Instruction) -> Location | None:
        """Where an OpLine or a debug instruction points."""
        if marker.opcode == op.Line:
            file, line = self._text(self._module.operand(marker, 1)), marker.word(2)
            return self._lines.statement(file, line, marker.word(3)) if line else None
        file, line = self._file(marker), self._number(marker, "Line", "Line Start")
        if not line:
            return None
        if self.kind(marker) == Debug.Line:
            last_column = self._number(marker, "Column End") if self._number(marker, "Line End") == line else 0
            return self._lines.statement(file, line, self._number(marker, "Column Start"), last_column)
        named = self._lines.name(file, line, self._text(self._operand(marker, "Name")))
        members = self._members(marker)
        if named is None and members and self._lines.text(file, line):
            # glslang gives some structs the line of their first use.
            return self._place(members[0])
        return named or self._lines.statement(file, line)

    def _search(self, description: Instruction) -> Location | None:
        """Old glslang gives functions and their parameters line 0, but the source declares a function before use."""
        parameter = self._position(description, "Arg Number")
        function = self._operand(description, "Parent") if parameter else description
        if self.kind(function) != Debug.Function:
            return None
        file = self._file(function)
        line = self._lines.first_mention(file, self._text(self._operand(function, "Name")))
        return self._lines.name(file, line, self._text(self._operand(description, "Name")))

    def _file(self, description: Instruction) -> str:
        source = self._operand(description, "Source")
        return self._text(self._operand(source, "File") if self.kind(source) == Debug.Source else source)

    def _members(self, composite: Instruction) -> list[Instruction]:
        first = self._position(composite, "Members") or composite.size
        members = [self._module.definition(id) for id in composite.words(first)]
        return [member for member in members if self.kind(member) == Debug.TypeMember]

    def _text(self, string: Instruction) -> str:
        return string.string(2) if string.opcode == op.String else ""

    def _field(self, instruction: Instruction, names: tuple[str, ...]) -> tuple[int, bool]:
        """The word of the first operand with one of these names (0 for none), and whether it is an id."""
        for operand in operands_of(self._module, instruction) if self.kind(instruction) != NOT_DEBUG else []:
            if operand.name in names and operand.position >= _FIRST_OPERAND:
                return operand.position, operand.kind.category == specs.ID
        return 0, False

    def _position(self, instruction: Instruction, *names: str) -> int:
        return self._field(instruction, names)[0]

    def _operand(self, instruction: Instruction, *names: str) -> Instruction:
        position, is_id = self._field(instruction, names)
        return self._module.operand(instruction, position) if is_id else MISSING

    def _number(self, instruction: Instruction, *names: str) -> int:
        position, is_id = self._field(instruction, names)
        if is_id:
            return max(self._module.integer(instruction.word(position)) or 0, 0)
        return instruction.word(position) if position else 0

    @cached_property
    def _instructions(self) -> list[Instruction]:
        return [each for each in self._module.instructions if self.kind(each) != NOT_DEBUG] if self._sets else []

    @cached_property
    def _first_users(self) -> dict[int, Instruction]:
        users: dict[int, Instruction] = {}
        for instruction in reversed(self._instructions):
            users.update({instruction.word(word): instruction for word in id_positions(self._module, instruction)})
        users.pop(0, None)
        return users

    @cached_property
    def _lines(self) -> SourceLines:
        module = self._module
        # Joined as bytes, since a compiler may cut a long text inside a character.
        texts: list[tuple[str, list[bytes]]] = []
        seen: set[Instruction] = set()
        for instruction in module.instructions:
            kind = self.kind(instruction)
            if instruction.opcode == op.Source:
                texts.append((self._text(module.operand(instruction, 3)), [instruction.string_bytes(4)]))
            elif instruction.opcode == op.SourceContinued and texts:
                texts[-1][1].append(instruction.string_bytes(1))
            elif kind in (Debug.Source, Debug.SourceContinued):
                if kind == Debug.Source:
                    texts.append((self._text(self._operand(instruction, "File")), []))
                string = self._operand(instruction, "Text")
                # Each string once, or a small module could spell an enormous text.
                if texts and string.opcode == op.String and string not in seen:
                    seen.add(string)
                    texts[-1][1].append(string.string_bytes(2))
        return SourceLines([(file, b"".join(parts).decode("utf-8", "replace")) for file, parts in texts])

    @cached_property
    def _descriptions(self) -> dict[int, Instruction]:
        """The debug instruction for each variable, function and struct that has one."""
        found: dict[int, Instruction] = {}
        composites: dict[str, list[Instruction]] = {}
        for instruction in self._instructions:
            kind = self.kind(instruction)
            if kind == Debug.TypeComposite:
                composites.setdefault(self._text(self._operand(instruction, "Name")), []).append(instruction)
            elif kind in _TIES:
                description_name, declaration_name = _TIES[kind]
                description = self._operand(instruction, description_name) if description_name else instruction
                declaration = self._operand(instruction, declaration_name)
                if declaration.id and self.kind(declaration) == NOT_DEBUG and declaration.id not in found:
                    found[declaration.id] = description
                    self._pair_structs(declaration.type, self._operand(description, "Type"), found)
        for naming in self._module.naming if composites else []:
            same_name = composites.get(naming.string(2), []) if naming.opcode == op.Name else []
            if len(same_name) == 1 and self._module.type(naming.word(1)).form == forms.STRUCT:
                found.setdefault(naming.word(1), same_name[0])
        return found

    def _pair_structs(self, type: Type, description: Instruction, found: dict[int, Instruction]) -> None:
        """No instruction ties a struct to its description, so this walks a variable's two types side by side."""
        pending = [(type, description)]
        while pending:
            type, description = pending.pop()
            for _ in range(_LONGEST_CHAIN):
                if type.form & (forms.POINTER | forms.ARRAY):
                    type = type.element
                if self.kind(description) not in (NOT_DEBUG, Debug.TypeComposite):
                    description = self._module.operand(description, _FIRST_OPERAND)
            if type.form == forms.STRUCT and self.kind(description) == Debug.TypeComposite and type.id not in found:
                found[type.id] = description
                member_types = [self._operand(member, "Type") for member in self._members(description)]
                pending += zip(type.members, member_types, strict=False)

"""What to call ids in messages and in disassembly: names like spirv-dis's, each unique and fit to assemble."""

from __future__ import annotations

from typing import Final, final

from librt.strings import StringWriter
from mypy_extensions import i32, i64

from shadewright.grammar import op
from shadewright.grammar.enums import BuiltIn, Decoration, FPEncoding
from shadewright.spirv.instruction import Instruction
from shadewright.spirv.literals import spell_constant
from shadewright.spirv.module import Module
from shadewright.spirv.scanner import is_name_byte

# Names are repeated at every use and inside other names, so without a limit a small module could have a huge text.
_LONGEST: Final = 512
_FIXED: Final = {
    op.TypeVoid: "void",
    op.TypeBool: "bool",
    op.ConstantTrue: "true",
    op.ConstantFalse: "false",
    op.TypeEvent: "Event",
    op.TypeDeviceEvent: "DeviceEvent",
    op.TypeReserveId: "ReserveId",
    op.TypeQueue: "Queue",
    op.TypePipeStorage: "PipeStorage",
    op.TypeNamedBarrier: "NamedBarrier",
}
_INTEGERS: Final = {8: "char", 16: "short", 32: "int", 64: "long"}
_FLOATS: Final = {16: "half", 32: "float", 64: "double"}
_ENCODINGS: Final = {
    FPEncoding.BFloat16KHR: "bfloat16",
    FPEncoding.Float8E4M3EXT: "fp8e4m3",
    FPEncoding.Float8E5M2EXT: "fp8e5m2",
    FPEncoding.Float6E2M3EXT: "fp6e2m3",
    FPEncoding.Float6E3M2EXT: "fp6e3m2",
    FPEncoding.Float4E2M1EXT: "fp4e2m1",
    FPEncoding.Float8UnsignedE8M0EXT: "fp8e8m0",
    FPEncoding.MXInt8EXT: "mxint8",
}
# The built-ins that GLSL does not spell as gl_ and their own name.
_GLSL_SPELLINGS: Final = {
    BuiltIn.VertexId: "gl_VertexID",
    BuiltIn.InstanceId: "gl_InstanceID",
    BuiltIn.PrimitiveId: "gl_PrimitiveID",
    BuiltIn.InvocationId: "gl_InvocationID",
    BuiltIn.SampleId: "gl_SampleID",
    BuiltIn.NumWorkgroups: "gl_NumWorkGroups",
    BuiltIn.WorkgroupSize: "gl_WorkGroupSize",
    BuiltIn.WorkgroupId: "gl_WorkGroupID",
    BuiltIn.LocalInvocationId: "gl_LocalInvocationID",
    BuiltIn.GlobalInvocationId: "gl_GlobalInvocationID",
}


@final
class Names:
    """Built only when something is to be shown. A module that came from text keeps the text's names.

    Names are given in the module's order. `lazily` goes only as far as the ids that are asked for.
    """

    def __init__(self, module: Module, raw_ids: bool = False, lazily: bool = False) -> None:
        self._module = module
        self._names = {} if raw_ids else module.text_names or module.made_names
        # Each name in use, with the next suffix to try for it.
        self._taken: dict[str, int] = {}
        self._next: i64 = len(module.instructions) if raw_ids or self._names else 0
        self._last_label: i64 = 0
        if lazily and not self._names:
            self._names, self._last_label = {}, _last_label(module)
        else:
            self.given()

    def of(self, id: int) -> str:
        """With its percent sign."""
        return "%" + (self.name(id) or str(id))

    def name(self, id: int) -> str:
        """Empty for an id that is called by its number."""
        if self._next < len(self._module.instructions):
            definition = self._module.definition(id)
            last = self._last_label if definition.function else max(self._last_label, definition.index)
            while self._next <= last and id not in self._names:
                self._advance()
        return self._names.get(id, "")

    def given(self) -> dict[int, str]:
        """The ids that are not called by their numbers, without percent signs."""
        while self._next < len(self._module.instructions):
            self._advance()
        return self._names

    def _advance(self) -> None:
        instruction = self._module.instructions[self._next]
        self._next += 1
        if not instruction.function:
            self._name_from(instruction)

    def _bare(self, id: int) -> str:
        name = self._names.get(id)
        return str(id) if name is None else name

    def _name_from(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if instruction.id:
            if instruction.id not in self._names:
                name = self._describe(instruction)
                if name:
                    self._give(instruction.id, name)
        elif opcode == op.Name:
            self._give(instruction.word(1), _legal(instruction.string(2)))
        elif opcode == op.Decorate and instruction.word(2) == Decoration.BuiltIn and not instruction.broken:
            self._give(instruction.word(1), self._built_in(instruction.word(3)))

    def _give(self, id: int, wanted: str) -> None:
        if not id or id in self._names:
            return
        name = wanted = wanted if len(wanted) <= _LONGEST else wanted[:_LONGEST]
        while name in self._taken:
            name = f"{wanted}_{self._taken[wanted]}"
            self._taken[wanted] += 1
        self._taken[name] = 0
        self._names[id] = name

    def _built_in(self, value: int) -> str:
        name = self._module.grammar.name_of("BuiltIn", value)
        if value <= BuiltIn.LocalInvocationIndex or value in (BuiltIn.VertexIndex, BuiltIn.InstanceIndex):
            return _GLSL_SPELLINGS.get(value, f"gl_{name}")
        return f"gl_{name}" if value in (BuiltIn.BaseVertex, BuiltIn.BaseInstance) else name

    def _describe(self, declaration: Instruction) -> str:
        opcode, first, second = declaration.opcode, declaration.word(2), declaration.word(3)
        if opcode == op.Constant:
            value = spell_constant(declaration).replace("-", "n")
            return _legal(f"{self._bare(declaration.word(1))}_{value}") if value else ""
        if opcode in (op.TypePointer, op.TypeUntypedPointerKHR):
            pointer = f"_ptr_{self._module.grammar.name_of('StorageClass', first)}"
            return f"{pointer}_{self._bare(second)}" if opcode == op.TypePointer else pointer
        if opcode in (op.TypeVector, op.TypeMatrix):
            return f"{'v' if opcode == op.TypeVector else 'mat'}{second}{self._bare(first)}"
        if opcode == op.TypeInt:
            return ("" if second else "u") + _INTEGERS.get(first, f"{'i' if second else ''}{first}")
        if opcode == op.TypeFloat:
            return (_ENCODINGS.get(second) if declaration.size > 3 else _FLOATS.get(first)) or f"fp{first}"
        if opcode == op.TypeArray:
            return f"_arr_{self._bare(first)}_{self._bare(second)}"
        if opcode == op.TypeRuntimeArray:
            return f"_runtimearr_{self._bare(first)}"
        if opcode == op.TypeNodePayloadArrayAMDX:
            return f"_payloadarr_{self._bare(first)}"
        if opcode == op.TypeStruct:
            return f"_struct_{declaration.id}"
        if opcode == op.TypePipe:
            return f"Pipe{self._module.grammar.name_of('AccessQualifier', first)}"
        if opcode == op.TypeOpaque:
            return _legal(f"Opaque_{declaration.string(2)}")
        return _FIXED.get(opcode, "")


def _last_label(module: Module) -> i64:
    """The index past which an id can get a name only from its own declaration."""
    if module.faults:
        return len(module.instructions) - 1
    last: i64 = module.naming[-1].index if module.naming else i64(0)
    for decoration in module.decorations:
        if decoration.kind == Decoration.BuiltIn:
            last = max(last, decoration.source.index)
    return last


def _legal(name: str) -> str:
    """A name that starts with a digit could be taken for the number of another id."""
    size: i64 = len(name)
    if not size or ord("0") <= ord(name[0]) <= ord("9"):
        return _legal("_" + name)
    plain: i64 = 0
    while plain < size and is_name_byte(ord(name[plain])):
        plain += 1
    if plain == size:
        return name
    letters = StringWriter()
    for index in range(size):
        letter: i32 = ord(name[index])
        letters.append(letter if is_name_byte(i64(letter)) else ord("_"))
    return letters.getvalue()

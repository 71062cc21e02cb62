"""The grammar as objects. They are built from the compact rows on first use, which keeps start-up short."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from shadewright.base.name_table import NameTable, table_of
from shadewright.base.target import SPIRV_1_0

# Names (aliases follow), operands, capabilities, extensions, first version, last version.
Row = tuple[str, str, str, str, int, int]
# Category, the parts of a pair, enumerants by value.
KindRows = tuple[str, str, dict[int, Row]]
SetRows = tuple[dict[int, Row], dict[str, KindRows]]
# Version, revision, the core set, extended sets by import name, extension names.
Tables = tuple[int, int, SetRows, dict[str, SetRows], list[str]]

NEVER: Final = 0xFFFFFF

# Operand categories.
ID: Final = 0
RESULT_TYPE: Final = 1
RESULT: Final = 2
INTEGER: Final = 3
FLOAT: Final = 4
STRING: Final = 5
TYPED_NUMBER: Final = 6
EXTENDED_OPCODE: Final = 7
SPEC_OPCODE: Final = 8
PAIR: Final = 9
VALUE_ENUM: Final = 10
BIT_ENUM: Final = 11

_CATEGORIES: Final = {
    "IdResultType": RESULT_TYPE,
    "IdResult": RESULT,
    "LiteralFloat": FLOAT,
    "LiteralString": STRING,
    "LiteralContextDependentNumber": TYPED_NUMBER,
    "LiteralExtInstInteger": EXTENDED_OPCODE,
    "LiteralSpecConstantOpInteger": SPEC_OPCODE,
    "Id": ID,
    "Literal": INTEGER,
    "Composite": PAIR,
    "ValueEnum": VALUE_ENUM,
    "BitEnum": BIT_ENUM,
}
# Longer runs of operands than an instruction's id mask can hold take the general walk.
MASKED_WORDS: Final = 60
# The enumerants of the core specification, which are kept where finding one needs no hashing.
_COMMON_VALUES: Final = 128


@final
class OperandSpec:
    def __init__(self, text: str, owner: InstructionSet) -> None:
        kind, _, name = text.partition(":")
        self.name = name
        self.repeats = kind.endswith("*")
        self.optional = self.repeats or kind.endswith("?")
        self.kind = owner.kind(kind.rstrip("*?"))


@final
class Spec:
    """An instruction or an enumerant: its operands, and what makes it available.

    Any one of `capabilities` enables it. It is in the core from `version` (NEVER if only `extensions` bring it).
    For a capability, `capabilities` are those that it implies.
    """

    def __init__(self, value: int, row: Row, owner: InstructionSet, kind_name: str = "") -> None:
        names, operands, capabilities, extensions, version, last_version = row
        self.value: i64 = value
        self.kind_name = kind_name
        self.name = names.partition(" ")[0]
        self.capabilities = [owner.kind("Capability").value_of(name) for name in capabilities.split()]
        self.extensions = extensions.split()
        self.version = version
        self.last_version = last_version
        self.gated = bool(capabilities) or version > SPIRV_1_0 or last_version != NEVER
        # All of these are allowed or refused together. Declaring a built-in is not yet using it.
        is_original = version == SPIRV_1_0 and last_version == NEVER and not extensions
        self.needs_just_shader = capabilities == "Shader" and is_original and kind_name not in ("BuiltIn", "Capability")
        specs = [OperandSpec(text, owner) for text in operands.split(";") if text]
        self.operands = specs
        self.has_type = bool(specs) and specs[0].kind.category == RESULT_TYPE
        self.has_result = any(operand.kind.category == RESULT for operand in specs[:2])
        self.result_word: i64 = int(self.has_type) + 1 if self.has_result else 0
        # Most instructions are a fixed run of ids and integers, and need no walk when they have just that run.
        run = 0
        id_mask = 0
        while run < len(specs) and not specs[run].optional and specs[run].kind.category <= FLOAT:
            id_mask |= int(specs[run].kind.category == ID) << run + 1
            run += 1
        self.plain_operands: i64 = run
        self.plain_id_mask: i64 = id_mask
        self.rest_is_optional = all(operand.optional for operand in specs[run:])
        self.rest_is_ids = run == len(specs) - 1 and specs[run].repeats and specs[run].kind.category == ID


@final
class OperandKind:
    def __init__(self, name: str, rows: KindRows, owner: InstructionSet) -> None:
        category, parts, enumerants = rows
        self.name = name
        self.category: i64 = _CATEGORIES.get(name, _CATEGORIES.get(category, INTEGER))
        self.parts = [OperandSpec(part, owner) for part in parts.split()]
        self._owner = owner
        self._rows = enumerants
        self._enumerants: dict[int, Spec] = {}
        self._common = vec[Spec | None]([None] * _COMMON_VALUES)
        self._values: dict[str, int] = {}
        self._table: NameTable | None = None

    def enumerant(self, value: int) -> Spec | None:
        is_common = 0 <= value < _COMMON_VALUES
        found = self._common[value] if is_common else self._enumerants.get(value)
        if found is None and value in self._rows:
            found = self._enumerants.setdefault(value, Spec(value, self._rows[value], self._owner, self.name))
            if is_common:
                self._common[value] = found
        return found

    def values(self) -> dict[str, int]:
        """Every name, aliases too."""
        if not self._values:
            self._values = _by_name(self._rows)
        return self._values

    def table(self) -> NameTable:
        if self._table is None:
            self._table = table_of(self.values())
        return self._table

    def value_of(self, name: str) -> int:
        return self.values().get(name, -1)

    def name_of(self, value: int) -> str:
        found = self.enumerant(value)
        return str(value) if found is None else found.name


@final
class InstructionSet:
    """The core instructions, or one extended set, whose operand kinds fall back on the core's."""

    def __init__(self, name: str, rows: SetRows, core: InstructionSet | None) -> None:
        self.name = name
        self._rows = rows[0]
        self._kind_rows = rows[1]
        self._core = core
        self._count = max(rows[0], default=0) + 1
        self._specs = vec[Spec | None]([None] * self._count)
        self._kinds: dict[str, OperandKind] = {}
        self._opcodes: dict[str, int] = {}
        self._table: NameTable | None = None

    def instruction(self, opcode: int) -> Spec | None:
        if opcode >= self._count:
            return None
        found = self._specs[opcode]
        if found is None and opcode in self._rows:
            found = self._specs[opcode] = Spec(opcode, self._rows[opcode], self)
        return found

    def opcodes(self) -> dict[str, int]:
        """Every instruction name, aliases too."""
        if not self._opcodes:
            self._opcodes = _by_name(self._rows)
        return self._opcodes

    def table(self) -> NameTable:
        if self._table is None:
            self._table = table_of(self.opcodes())
        return self._table

    def kind(self, name: str) -> OperandKind:
        found = self._kinds.get(name)
        if found is not None:
            return found
        if name not in self._kind_rows and self._core is not None:
            return self._core.kind(name)
        return self._kinds.setdefault(name, OperandKind(name, self._kind_rows[name], self))

    def kind_names(self) -> list[str]:
        return list(self._kind_rows)


@final
class Grammar:
    def __init__(self, tables: Tables) -> None:
        self.version = tables[0]
        self.revision = tables[1]
        self.core = InstructionSet("", tables[2], None)
        self.extensions = frozenset(tables[4])
        self._set_rows = {name.lower(): (name, rows) for name, rows in tables[3].items()}
        self._sets: dict[str, InstructionSet] = {}

    def extended_set(self, import_name: str) -> InstructionSet | None:
        """A set whose `name` ends in a dot serves every version that has no table of its own."""
        found = self._sets.get(import_name)
        if found is not None:
            return found
        for wanted in import_name, import_name.rpartition(".")[0] + ".":
            name, rows = self._set_rows.get(wanted.lower(), _NO_SET)
            # A set from `--grammar` that is newer than our list of import names has its file's lower-case name.
            if name and name in (wanted, wanted.lower()):
                return self._sets.setdefault(name, InstructionSet(name, rows, self.core))
        return None

    def name_of(self, kind: str, value: int) -> str:
        return self.core.kind(kind).name_of(value)

    def opcode_name(self, opcode: int) -> str:
        spec = self.core.instruction(opcode)
        return f"opcode {opcode}" if spec is None else spec.name


_NO_SET: Final[tuple[str, SetRows]] = ("", ({}, {}))


def _by_name(rows: dict[int, Row]) -> dict[str, int]:
    return {name: value for value, row in rows.items() for name in row[0].split()}

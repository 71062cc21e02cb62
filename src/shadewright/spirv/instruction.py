"""One instruction of the flat view, with its type and decorations.

Nothing here is ever None or out of range, whatever the module holds: a missing word is 0, a missing definition is
MISSING and a missing type is NO_TYPE. Instructions are hidden from the cycle collector, which would otherwise dominate
on large modules, so nothing that an instruction refers to may refer back to it.
"""

from __future__ import annotations

from typing import Final, final

from librt.strings import read_i32_le
from mypy_extensions import i32, i64, mypyc_attr

# Up to this many bytes, a loop finds a string's end sooner than a call does.
_SHORT_STRING: Final = 64


def word_at(data: bytes, index: i64) -> i64:
    return i64(read_i32_le(data, index * 4)) & 0xFFFFFFFF


@final
@mypyc_attr(acyclic=True)
class Instruction:
    """Word 0 holds the opcode, so the first operand after a result type and a result is word 3."""

    def __init__(self, data: bytes, start: i64, size: i64, opcode: i64, index: i64, type: Type) -> None:
        self.data = data
        self.start = start
        # Not native, since rules compare it with counts of any size.
        self.size: int = size
        self.opcode = opcode
        self.index = index
        self.id: i64 = 0
        # Indexes into the module's functions and blocks, whose entries 0 stand for "outside".
        self.function: i64 = 0
        self.block: i64 = 0
        # Bit n is set when word n is an id in use, apart from the result type; unless it is too long for a mask.
        self.id_mask: i64 = 0
        # Bit n is set when word n is an id that needs a second look: anything but a value that is already defined,
        # globally or in this block. It is -1 for an instruction too long for a mask.
        self.distant_ids: i64 = 0
        # It could not be decoded, or it uses an id that is not there. Rules skip it and whatever uses it.
        self.broken = False
        # The module keeps a list of its users.
        self.watched = False
        # `size` again, for reading words. It fits in the padding after the two flags.
        self._size = i32(size)
        self.decorations = NO_DECORATIONS
        self.type = type

    def word(self, position: i64) -> int:
        # Compiled, a conditional expression would box the word, and `word_at` would be a second call.
        if position >= i64(self._size):
            return 0
        return i64(read_i32_le(self.data, (self.start + position) * 4)) & 0xFFFFFFFF

    def words(self, first: int = 0) -> list[int]:
        return [self.word(position) for position in range(first, self.size)]

    def string_bytes(self, position: i64) -> bytes:
        return self.data[(self.start + position) * 4 : self._string_end(position)]

    def string(self, position: int) -> str:
        return self.string_bytes(position).decode("utf-8", "replace")

    def after_string(self, position: i64) -> int:
        """The position that follows the string at `position`; past `size` if the string never ends."""
        return (self._string_end(position) >> 2) - self.start + 1

    def _string_end(self, position: i64) -> i64:
        """The offset of its zero, or else of the instruction's end."""
        data, at, limit = self.data, (self.start + position) * 4, (self.start + i64(self._size)) * 4
        if limit - at > _SHORT_STRING:
            found: i64 = data.find(0, at, limit)
            return limit if found < 0 else found
        while at < limit and data[at]:
            at += 1
        return min(at, limit)

    def decoration(self, kind: int) -> Decoration | None:
        return find_decoration(self.decorations, kind)

    def has_decoration(self, kind: int) -> bool:
        return find_decoration(self.decorations, kind) is not None


@final
@mypyc_attr(acyclic=True)
class Decoration:
    """One decoration on one target, or on one member of it; groups are already expanded.

    `source` is the decorating instruction, where the parameters start at word `position`. `value` is the first one.
    """

    def __init__(self, source: Instruction, position: i64, target: i64, member: i64) -> None:
        self.source = source
        self.position = position
        self.target = target
        self.member = member
        self.kind: i64 = source.word(position - 1)
        self.value = source.word(position)


def find_decoration(decorations: list[Decoration], kind: i64) -> Decoration | None:
    for decoration in decorations:
        if decoration.kind == kind:
            return decoration
    return None


@final
class Type:
    """A declared type. Each declaration makes one object, so `is` compares types.

    `element` is a vector's or cooperative matrix's component, a matrix's column, an array's or tensor's element, a
    pointer's pointee, an image's sampled type, a sampled image's image, or a function's result.
    Only pointers can close a cycle, and nesting is at most `types.MAX_TYPE_DEPTH` deep. Structs can share members,
    so a recursive walk needs a memo to stay polynomial.
    """

    def __init__(self, declaration: Instruction | None, id: i64, opcode: i64, element: Type | None) -> None:
        """Only NO_TYPE passes None, since MISSING and it refer to each other."""
        self.id = id
        self.opcode = opcode
        # One bit from `forms`.
        self.form: i64 = 0
        # The `forms` bits, HAS_ ones included, of this type and all inside it. Pointers are not followed.
        self.contains: i64 = 0
        # Of the numeric component, for scalars, vectors, matrices and cooperative matrices.
        self.width = 0
        self.signed = False
        self.encoding = -1
        # 1 for a scalar, else components, columns or elements; 0 if unsized or sized by a specialization constant.
        self.count = 0
        self.storage: i64 = -1
        self.depth: i64 = 0
        # The index of the OpTypeForwardPointer that announced it, or -1.
        self.announced: i64 = -1
        # A struct's members, or a function's parameters.
        self.members = NO_TYPES
        self.member_decorations = NO_MEMBER_DECORATIONS
        if declaration is not None:
            self.declaration: Instruction = declaration
        self.element: Type = element if element is not None else self

    def member(self, index: int) -> Type:
        return self.members[index] if 0 <= index < len(self.members) else NO_TYPE

    def member_decoration(self, index: int, kind: int) -> Decoration | None:
        if 0 <= index < len(self.member_decorations):
            return find_decoration(self.member_decorations[index], kind)
        return None

    def decoration(self, kind: int) -> Decoration | None:
        return find_decoration(self.declaration.decorations, kind)

    def has_decoration(self, kind: int) -> bool:
        return find_decoration(self.declaration.decorations, kind) is not None


# Shared by everything that has none; never added to.
NO_DECORATIONS: Final[list[Decoration]] = []
NO_MEMBER_DECORATIONS: Final[list[list[Decoration]]] = []
NO_TYPES: Final[list[Type]] = []

NO_TYPE: Final[Type] = Type(None, 0, 0, None)
MISSING: Final[Instruction] = Instruction(b"", 0, 0, 0, -1, NO_TYPE)
NO_TYPE.declaration = MISSING

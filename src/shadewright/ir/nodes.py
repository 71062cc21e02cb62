"""The IR's data. Lists that most nodes lack are shared empty ones, so they are replaced, never appended to."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from shadewright.grammar import enums
from shadewright.spirv import forms

MAX_DEPTH: Final = 512

# Bits of `Type.access`.
READ: Final = 1
WRITE: Final = 2


@final
class Decoration:
    """Immutable. Its operands are literals, texts or constants; `value` is the first one's bits."""

    def __init__(self, kind: int, operands: list[Value]) -> None:
        self.kind = kind
        self.operands = operands
        self.value = operands[0].bits if operands else 0


def find_decoration(decorations: list[Decoration], kind: int) -> Decoration | None:
    for decoration in decorations:
        if decoration.kind == kind:
            return decoration
    return None


def _built_in(decorations: list[Decoration]) -> int:
    decoration = find_decoration(decorations, enums.Decoration.BuiltIn)
    return -1 if decoration is None else decoration.value


@final
class Member:
    """`offset` is -1, and `matrix_stride` 0, without a layout. They and `row_major` are never among `decorations`."""

    def __init__(
        self, name: str, type: Type, offset: int = -1, matrix_stride: int = 0, row_major: bool = False
    ) -> None:
        self.name = name
        self.type = type
        self.offset = offset
        self.matrix_stride = matrix_stride
        self.row_major = row_major
        self.span = 0
        self.decorations = NO_DECORATIONS

    def decoration(self, kind: int) -> Decoration | None:
        return find_decoration(self.decorations, kind)

    def built_in(self) -> int:
        """The BuiltIn that it is decorated with, or -1."""
        return _built_in(self.decorations)


@final
class Type:
    """Made by `Types`, which interns all but structs, so `is` compares them. Only a struct's members may be set later.

    `form` is a bit from `spirv.forms`. `element` is a component, column, array element, pointee, sampled type, image or
    function result, and otherwise the type itself. `operands` are those of the declaration that no field stands for:
    an array's length, or all those after the element of a vector sized by an id, a cooperative matrix or the like.
    """

    def __init__(self, index: int, opcode: i64, form: i64, element: Type | None) -> None:
        # Counts a program's types from 0, for tables by type.
        self.index = index
        self.opcode = opcode
        self.form = form
        # Of the component, for scalars, vectors, matrices and cooperative matrices.
        self.width = 0
        self.signed = False
        self.encoding = -1
        # 1 for a scalar, else components, columns or elements; 0 if unsized or sized by a specialization constant.
        self.count = 0
        self.storage = -1
        # The ArrayStride of an array or a pointer, or 0.
        self.stride = 0
        # An image's. A sampler with `depth` 1 compares. `access` is what a storage image's user may do; 0 is unknown.
        self.dim = -1
        self.depth = 0
        self.arrayed = False
        self.multisampled = False
        self.sampled = 0
        self.format = 0
        self.access = 0
        # A scalar that is only accessed atomically. SPIR-V does not tell it from the plain one; some text targets do.
        self.atomic = False
        self.name = ""
        self.span = 0
        self.members = NO_MEMBERS
        self.operands = NO_VALUES
        self.decorations = NO_DECORATIONS
        self.element: Type = element if element is not None else self

    def scalar(self) -> Type:
        """The component of a vector, matrix or cooperative matrix; any other type is its own."""
        type = self.element if self.form == forms.MATRIX else self
        return type.element if type.form & (forms.VECTOR | forms.COOPERATIVE) else type

    def innermost(self) -> Type:
        """Without the arrays around it."""
        type = self
        while type.form & forms.ARRAY:
            type = type.element
        return type

    def part(self, index: int) -> Type:
        return self.members[index].type if self.form == forms.STRUCT else self.element

    def decoration(self, kind: int) -> Decoration | None:
        return find_decoration(self.decorations, kind)


@final
class Value:
    """An instruction, a constant, a variable, a parameter or a literal. What has no result has the type VOID.

    `bits` holds a scalar constant's pattern (booleans are op.Constant too), a literal's word, or the opcode of an
    op.SpecConstantOp. A variable's operand, if any, is its initializer; its storage class is its pointer type's.
    A call's operands are the arguments alone, and its `callee` is the function, as is that of an op.Function operand.
    """

    def __init__(self, opcode: i64, type: Type, operands: list[Value], span: int) -> None:
        self.opcode = opcode
        self.type = type
        self.operands = operands
        self.span = span
        self.bits = 0
        self.name = ""
        # It belongs to the program, not to a function. Constants and literals are shared, so never change them.
        self.is_global = False
        self.decorations = NO_DECORATIONS
        self.regions = NO_REGIONS
        self.results = NO_VALUES
        self.callee: Function | None = None
        self.scope: Value | None = None
        # A pass sets this instead of finding the users, then `rewrite.resolve` updates them as it meets them.
        self.replacement: Value | None = None
        # Scratch for one pass at a time; it holds rubbish when the pass starts.
        self.mark: i64 = 0
        # The SPIR-V writer's.
        self.id = 0

    def decoration(self, kind: int) -> Decoration | None:
        return find_decoration(self.decorations, kind)

    def built_in(self) -> int:
        """The BuiltIn that it is decorated with, or -1."""
        return _built_in(self.decorations)


@final
class Region:
    """`code` ends in a terminator. A case has its bit patterns in `labels`; a loop's body has its `control`."""

    def __init__(self) -> None:
        self.code: list[Value] = []
        self.parameters = NO_VALUES
        self.labels = NO_WORDS
        self.is_default = False
        self.control = NO_WORDS


@final
class Function:
    """Its parameters are `body.parameters`. One that is only declared, for linking, has an empty body."""

    def __init__(self, name: str, result: Type, span: int = 0) -> None:
        self.name = name
        self.result = result
        self.span = span
        self.control = 0
        self.decorations = NO_DECORATIONS
        self.variables: list[Value] = []
        self.body = Region()


@final
class Mode:
    def __init__(self, mode: int, operands: list[Value]) -> None:
        self.mode = mode
        self.operands = operands


@final
class EntryPoint:
    """`interface` lists global variables that belong to it even if it never uses them."""

    def __init__(self, name: str, model: int, function: Function) -> None:
        self.name = name
        self.model = model
        self.function = function
        self.modes: list[Mode] = []
        self.interface: list[Value] = []

    def mode(self, mode: int) -> Mode | None:
        for each in self.modes:
            if each.mode == mode:
                return each
        return None


NO_DECORATIONS: Final[list[Decoration]] = []
NO_MEMBERS: Final[list[Member]] = []
NO_VALUES: Final[list[Value]] = []
NO_REGIONS: Final[list[Region]] = []
NO_WORDS: Final[list[int]] = []

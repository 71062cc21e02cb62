"""What names and expressions stand for."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from shadewright.front.glsl.qualifiers import UNQUALIFIED, Qualifier
from shadewright.front.glsl.types import Field, Type
from shadewright.grammar.enums import BuiltIn
from shadewright.ir.nodes import NO_VALUES, NO_WORDS, Function, Value
from shadewright.ir.program import is_constant

UNSEEN: Final = -1


@final
class Overload:
    """A function that the shader declares."""

    def __init__(self, name: str, result: Field, parameters: list[Field], function: Function) -> None:
        self.name = name
        self.result = result
        self.parameters = parameters
        self.function = function
        self.is_defined = False
        # What it calls, each with the span of the first call.
        self.callees: list[Overload] = []
        self.call_spans = vec[i64]()
        # Bodies do not interleave, so this is enough to list a callee once.
        self._last_caller: Function | None = None
        # The linker's.
        self.visit: i64 = UNSEEN
        # The qualifier's `spirv_instruction`, which stands in for a body: the number, and the name of its set.
        self.instruction = -1
        self.instruction_set = ""

    def add_callee(self, callee: Overload, span: i64) -> None:
        if callee._last_caller is not self.function:
            callee._last_caller = self.function
            self.callees.append(callee)
            self.call_spans = append(self.call_spans, span)

    def __str__(self) -> str:
        parameters = ", ".join([str(parameter.type) for parameter in self.parameters])
        return f"{self.result.type} {self.name}({parameters})"


class WrittenParameter(Exception):
    """A parameter was taken for a value, and turns out to need a variable."""

    def __init__(self, name: str) -> None:
        self.name = name


@final
class Symbol:
    """A variable, a constant, a type or a set of functions.

    A variable has `pointer`, a constant or a parameter that is passed by value has `value`, and a member of a block
    without an instance name has `block` and `member`.
    """

    def __init__(self, name: str, type: Type, qualifier: Qualifier, span: i64, word: i64 = 0) -> None:
        self.name = name
        self.type = type
        self.qualifier = qualifier
        self.span = span
        self.pointer: Value | None = None
        self.value: Value | None = None
        self.block: Symbol | None = None
        self.member: i64 = -1
        self.is_type = False
        self.overloads: list[Overload] | None = None
        # The library's row, for a built-in variable.
        self.built_in: Field | None = None
        self.used = False
        # A parameter that has `value` only for as long as nothing writes it.
        self.is_unwritten_parameter = False
        # A local variable that nothing has written so far, and the number of loops around its declaration.
        self.is_unset = False
        self.loops: i64 = 0
        # `Unit.effects` after the last store to it.
        self.written_at: i64 = 0
        # How many scopes surround it; its name's index in `Symbols`, or 0 until it is known; and the symbol it hides.
        self.level: i64 = 0
        self.word = word
        self.hidden: Symbol | None = None

    def is_sample_mask(self) -> bool:
        return self.qualifier.builtin == BuiltIn.SampleMask


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Operand:
    """An expression's result: a value, or a place that is read only when `memory.load` asks.

    A place is `pointer`, then the `indexes` of an access chain not yet emitted, then `swizzle`.
    """

    def __init__(self, type: Type, value: Value | None, span: i64, precision: i64 = 0) -> None:
        self.type = type
        self.value = value
        self.span = span
        self.precision = precision
        # The qualifier flags of the variable and of each member on the way here; of a value, only NONUNIFORM.
        self.flags: i64 = 0
        self.pointer: Value | None = None
        self.indexes = NO_VALUES
        self.swizzle = NO_WORDS
        # The variable that it is part of, and that variable's qualifier (a referent block's, behind a reference).
        self.symbol: Symbol | None = None
        self.qualifier = UNQUALIFIED
        # The last member on the way here.
        self.field: Field | None = None
        # Behind a buffer reference, the address is a multiple of this number's lowest set bit; elsewhere it is 0.
        self.alignment = 0

    def is_constant(self) -> bool:
        """Known now, which a specialization constant is not."""
        return self.value is not None and is_constant(self.value)

    def is_constant_expression(self) -> bool:
        """A constant or a specialization constant."""
        return self.value is not None and self.value.is_global and self.pointer is None

    def integer(self) -> int:
        """The value of an integer or boolean scalar that `is_constant`."""
        bits = 0 if self.value is None else self.value.bits
        signed = self.value is not None and self.value.type.signed
        return bits - (1 << self.type.width) if signed and bits >> self.type.width - 1 else bits

"""Operand typing as data: a `Signature` says what an instruction's result and operands must be."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from shadewright.spirv import forms, opcodes
from shadewright.spirv.instruction import NO_TYPE, Instruction, Type
from shadewright.validate.context import Context

# What an operand must share with another type.
SAME_TYPE: Final = 1 << 0
SAME_COUNT: Final = 1 << 1
SAME_WIDTH: Final = 1 << 2
SAME_COMPONENT: Final = 1 << 3
# It is the other's `element`: its component, column or pointee.
ELEMENT_OF: Final = 1 << 4

# Stands for the result type where an operand's index could.
RESULT: Final = -1

_FORM_NAMES: Final = [
    (forms.BOOLS, "a boolean scalar or vector"),
    (forms.INTS, "an integer scalar or vector"),
    (forms.FLOATS, "a float scalar or vector"),
    (forms.VECTOR, "a vector"),
    (forms.COOPERATIVE, "a cooperative matrix"),
    (forms.ARRAY, "an array"),
    (forms.POINTER, "a pointer"),
    (forms.BOOL, "a boolean scalar"),
    (forms.INT, "an integer scalar"),
    (forms.FLOAT, "a float scalar"),
    (forms.BOOL_VECTOR, "a boolean vector"),
    (forms.INT_VECTOR, "an integer vector"),
    (forms.FLOAT_VECTOR, "a float vector"),
    (forms.MATRIX, "a matrix"),
    (forms.INT_COOPERATIVE, "an integer cooperative matrix"),
    (forms.FLOAT_COOPERATIVE, "a float cooperative matrix"),
    (forms.SIZED_ARRAY, "a sized array"),
    (forms.RUNTIME_ARRAY, "a runtime array"),
    (forms.STRUCT, "a struct"),
    (forms.TYPED_POINTER, "a typed pointer"),
    (forms.UNTYPED_POINTER, "an untyped pointer"),
    (forms.IMAGE, "an image"),
    (forms.SAMPLER, "a sampler"),
    (forms.SAMPLED_IMAGE, "a sampled image"),
    (forms.ACCELERATION_STRUCTURE, "an acceleration structure"),
    (forms.RAY_QUERY, "a ray query"),
    (forms.TENSOR, "a tensor"),
    (forms.VOID, "void"),
]
_RELATION_NAMES: Final = [
    (SAME_TYPE, "the same type as"),
    (SAME_COUNT, "as many components as"),
    (SAME_WIDTH, "the same bit width as"),
    (SAME_COMPONENT, "the same component type as"),
    (ELEMENT_OF, "the type that is inside"),
]


@final
class Expect:
    """What one type must be. `form` is a mask of `forms`; a width, count or opcode of 0 is free.

    `like` holds relations to the operand with index `to`. `element` constrains `Type.element` (an untyped pointer
    has none, and passes). `storage` lists a pointer's allowed storage classes. `constant` admits specialization
    constants too.
    """

    def __init__(
        self,
        form: int = forms.ANY,
        width: int = 0,
        count: int = 0,
        unsigned: bool = False,
        like: int = 0,
        to: int = RESULT,
        opcode: int = 0,
        element: Expect | None = None,
        storage: list[int] | None = None,
        constant: bool = False,
        vuid: int = 0,
    ) -> None:
        self.form: i64 = form
        self.width = width
        self.count = count
        self.unsigned = unsigned
        self.like: i64 = like
        self.to: i64 = to
        self.opcode = opcode
        self.element = element
        self.storage = storage
        self.constant = constant
        self.vuid = vuid
        self.form_alone = not (width or count or unsigned or opcode or element or storage)

    def admits(self, type: Type) -> bool:
        """Everything but `like` and `constant`."""
        if not type.form & self.form:
            return False
        return self.form_alone or not (
            (self.width != 0 and type.width != self.width)
            or (self.count != 0 and type.count != self.count)
            or (self.unsigned and type.signed)
            or (self.opcode != 0 and type.opcode != self.opcode)
            or (self.storage is not None and type.storage not in self.storage)
            or (
                self.element is not None
                and type.form != forms.UNTYPED_POINTER
                and not self.element.admits(type.element)
            )
        )


@final
class Signature:
    """Operands follow the result id, or an extended instruction's number. None skips a word, such as a literal.

    Operands that the instruction leaves out pass. With `repeats`, the last one stands for all the remaining words.
    """

    def __init__(self, result: Expect | None, operands: list[Expect | None], repeats: bool = False) -> None:
        self.result = result
        self.operands = operands
        self.repeats = repeats


def check_signature(context: Context, instruction: Instruction, signature: Signature, first: i64) -> bool:
    """Reports the first misfit, since the others tend to follow from it. Operand 0 is word `first`."""
    if signature.result is not None and not _fits(context, instruction, 1, instruction.type, signature.result, first):
        return False
    operands = signature.operands
    last: i64 = len(operands) - 1
    end: i64 = instruction.size
    for position in range(first, end if signature.repeats else min(end, first + last + 1)):
        expected = operands[min(position - first, last)]
        if expected is not None and not check_operand(context, instruction, position, expected, first):
            return False
    return True


def check_operand(context: Context, instruction: Instruction, position: i64, expected: Expect, first: i64 = 3) -> bool:
    """Checks the value in word `position`, and reports if it does not fit."""
    value = context.module.operand(instruction, position)
    if expected.constant and not opcodes.is_a(value.opcode, opcodes.CONSTANT):
        message = f"{context.operand_name(instruction, position)} must be a constant, but is {context.name(value.id)}"
        context.error(instruction, "not-constant", message, expected.vuid, position)
        return False
    return _fits(context, instruction, position, value.type, expected, first)


def check_result(context: Context, instruction: Instruction, expected: Expect, first: int = 3) -> bool:
    return _fits(context, instruction, 1, instruction.type, expected, first)


def _fits(context: Context, instruction: Instruction, position: i64, type: Type, expected: Expect, first: i64) -> bool:
    if not expected.admits(type):
        _misfit(context, instruction, position, type, expected, f"be {describe_expected(context, expected)}")
        return False
    if not expected.like:
        return True
    other_word = i64(1) if expected.to == RESULT else first + expected.to
    other = instruction.type if expected.to == RESULT else context.module.operand_type(instruction, other_word)
    if type is other and not expected.like & ELEMENT_OF:
        return True
    unmet = _unmet_relation(type, other, expected.like)
    if unmet:
        relation = next(name for bit, name in _RELATION_NAMES if bit == unmet)
        which = context.operand_name(instruction, other_word).rpartition(" of ")[0]
        _misfit(context, instruction, position, type, expected, f"have {relation} {which} ({context.describe(other)})")
    return not unmet


def _unmet_relation(type: Type, other: Type, like: int) -> int:
    if like & SAME_TYPE:
        return SAME_TYPE
    # A count of 0 comes from a specialization constant, and may turn out to be anything.
    if like & SAME_COUNT and type.count != other.count and type.count and other.count:
        return SAME_COUNT
    if like & SAME_WIDTH and type.width != other.width:
        return SAME_WIDTH
    if like & SAME_COMPONENT and forms.component_of(type) is not forms.component_of(other):
        return SAME_COMPONENT
    if like & ELEMENT_OF and type is not other.element and other.form != forms.UNTYPED_POINTER:
        return ELEMENT_OF
    return 0


def _misfit(context: Context, instruction: Instruction, position: int, type: Type, expected: Expect, duty: str) -> None:
    if position == 1 and type is instruction.type and type is not NO_TYPE:
        code, actual = "result-type", f"it is {context.describe(type)}"
    else:
        name = context.name(instruction.word(position))
        code, actual = "operand-type", f"{name} is {'not a value' if type is NO_TYPE else context.describe(type)}"
    message = f"{context.operand_name(instruction, position)} must {duty}, but {actual}"
    context.error(instruction, code, message, expected.vuid, position)


def describe_expected(context: Context, expected: Expect) -> str:
    names, left = [], expected.form
    for mask, name in _FORM_NAMES:
        if left & mask == mask:
            names.append(name)
            left &= ~mask
    text = "a value" if expected.form == forms.ANY else " or ".join(names)
    if expected.opcode:
        text = f"an {context.module.grammar.opcode_name(expected.opcode)}"
    details = [
        "unsigned" if expected.unsigned else "",
        f"{expected.width}-bit" if expected.width else "",
        f"{expected.count} {'columns' if expected.form == forms.MATRIX else 'elements'}" if expected.count else "",
        " or ".join([context.enumerant("StorageClass", storage) for storage in expected.storage or []]),
    ]
    if any(details):
        text += f" ({', '.join([detail for detail in details if detail])})"
    if expected.element is not None:
        text += f" {'to' if expected.form & forms.POINTER else 'of'} {describe_expected(context, expected.element)}"
    return text


VALUE: Final = Expect()
SAME: Final = Expect(like=SAME_TYPE)
BOOL: Final = Expect(forms.BOOL)
INT: Final = Expect(forms.INT)
FLOAT: Final = Expect(forms.FLOAT)
BOOLS: Final = Expect(forms.BOOLS)
INTS: Final = Expect(forms.INTS)
FLOATS: Final = Expect(forms.FLOATS)
INT32: Final = Expect(forms.INT, 32)
UINT32: Final = Expect(forms.INT, 32, unsigned=True)
FLOAT32: Final = Expect(forms.FLOAT, 32)
CONSTANT_INT32: Final = Expect(forms.INT, 32, constant=True)
POINTER: Final = Expect(forms.POINTER)

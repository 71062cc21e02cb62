"""The spellings that the targets have in common. Each back end copies the table, then adds and replaces rows.

They assume `passes.signedness`, after which an integer operation's types say what its opcode does.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shadewright.back.text import expressions
from shadewright.back.text.expressions import ADDITIVE, BITWISE, COMPARISON, LOGICAL, MULTIPLICATIVE, UNARY, Expression
from shadewright.back.text.inlining import is_splat
from shadewright.back.text.printer import NOTHING, Printer, Spelling
from shadewright.grammar import op
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.nodes import Value


def built(build: Callable[[Printer, Value], Expression]) -> Spelling:
    return Spelling("", 0, build)


def named(names: dict[int, str], base: int = 0) -> dict[int, Spelling]:
    """Calls that take the operands as they are. `base` is `ops.GLSL` for that set."""
    return {base + opcode: Spelling(name) for opcode, name in names.items()}


def constructor(printer: Printer, value: Value) -> Expression:
    """`T(operands)`, which is also how most targets convert."""
    operands = value.operands
    is_one = value.type.opcode == op.TypeVector and is_splat(operands, value.type)
    arguments = [printer.of(operands[0])] if is_one else printer.all_of(operands)
    return expressions.call(printer.syntax.type_name(value.type, value.span), arguments)


def _first(printer: Printer, value: Value) -> Expression:
    return printer.of(value.operands[0])


def _store(printer: Printer, value: Value) -> Expression:
    return Expression(f"{printer.of(value.operands[0]).text} = {printer.of(value.operands[1]).text}")


def _access(printer: Printer, value: Value) -> Expression:
    base = value.operands[0]
    return printer.path(printer.of(base), base.type.element, value.operands, 1)


def _extract(printer: Printer, value: Value) -> Expression:
    whole = value.operands[0]
    return printer.path(printer.of(whole), whole.type, value.operands, 1)


def _insert(printer: Printer, value: Value) -> Expression:
    composite, part = (1, 0) if value.opcode == op.CompositeInsert else (0, 1)
    copy = printer.temporary(value.type, printer.of(value.operands[composite]), value.name)
    place = printer.path(copy, value.type, value.operands, 2)
    printer.line(f"{place.text} = {printer.of(value.operands[part]).text};")
    return copy


def _shuffle(printer: Printer, value: Value) -> Expression:
    first, second = value.operands[0], value.operands[1]
    count = first.type.count
    if count > 4 or second.type.count > 4 or len(value.operands) > 6:
        raise printer.syntax.refusal(value.span, "swizzle of vectors this long")
    letters, sources = "", []
    for index in range(2, len(value.operands)):
        pick = value.operands[index].bits
        # An undefined component may be any.
        pick = pick if pick < count + second.type.count else 0
        letters += "xyzw"[pick if pick < count else pick - count]
        sources.append(first if pick < count else second)
    if all(source is sources[0] for source in sources):
        return expressions.member(printer.of(sources[0]), letters)
    parts = [expressions.member(printer.of(source), letters[index]) for index, source in enumerate(sources)]
    return expressions.call(printer.syntax.type_name(value.type, value.span), parts)


def _call(printer: Printer, value: Value) -> Expression:
    assert value.callee is not None
    return expressions.call(printer.syntax.functions[value.callee], printer.all_of(value.operands))


def _return(printer: Printer, value: Value) -> Expression:
    return Expression(f"return {printer.of(value.operands[0]).text}" if value.operands else "return")


def _nothing(_printer: Printer, _value: Value) -> Expression:
    return NOTHING


_OPERATORS: Final[list[tuple[str, int, list[int]]]] = [
    ("-", UNARY, [op.SNegate, op.FNegate]),
    ("~", UNARY, [op.Not]),
    ("!", UNARY, [op.LogicalNot]),
    ("+", ADDITIVE, [op.IAdd, op.FAdd]),
    ("-", ADDITIVE, [op.ISub, op.FSub]),
    ("*", MULTIPLICATIVE, [op.IMul, op.FMul, op.VectorTimesScalar, op.MatrixTimesScalar]),
    ("*", MULTIPLICATIVE, [op.VectorTimesMatrix, op.MatrixTimesVector, op.MatrixTimesMatrix]),
    ("/", MULTIPLICATIVE, [op.UDiv, op.SDiv, op.FDiv]),
    ("%", MULTIPLICATIVE, [op.UMod, op.SRem]),
    ("<<", BITWISE, [op.ShiftLeftLogical]),
    (">>", BITWISE, [op.ShiftRightLogical, op.ShiftRightArithmetic]),
    ("&", BITWISE, [op.BitwiseAnd]),
    ("|", BITWISE, [op.BitwiseOr]),
    ("^", BITWISE, [op.BitwiseXor]),
    ("&&", LOGICAL, [op.LogicalAnd]),
    ("||", LOGICAL, [op.LogicalOr]),
    ("==", COMPARISON, [op.IEqual, op.FOrdEqual, op.LogicalEqual]),
    ("!=", COMPARISON, [op.INotEqual, op.FUnordNotEqual, op.LogicalNotEqual]),
    ("<", COMPARISON, [op.ULessThan, op.SLessThan, op.FOrdLessThan]),
    (">", COMPARISON, [op.UGreaterThan, op.SGreaterThan, op.FOrdGreaterThan]),
    ("<=", COMPARISON, [op.ULessThanEqual, op.SLessThanEqual, op.FOrdLessThanEqual]),
    (">=", COMPARISON, [op.UGreaterThanEqual, op.SGreaterThanEqual, op.FOrdGreaterThanEqual]),
]
_BUILT: Final[list[tuple[Callable[[Printer, Value], Expression], list[int]]]] = [
    (_first, [op.Load, op.CopyObject]),
    (_store, [op.Store]),
    (_access, [op.AccessChain, op.InBoundsAccessChain]),
    (_extract, [op.CompositeExtract, op.VectorExtractDynamic]),
    (_insert, [op.CompositeInsert, op.VectorInsertDynamic]),
    (_shuffle, [op.VectorShuffle]),
    (_call, [op.FunctionCall]),
    (_return, [op.Return, op.ReturnValue]),
    (_nothing, [op.Unreachable]),
    (constructor, [op.CompositeConstruct, op.ConvertFToU, op.ConvertFToS, op.ConvertSToF, op.ConvertUToF]),
    (constructor, [op.UConvert, op.SConvert, op.FConvert]),
]
_SAME_EVERYWHERE: Final = {
    GLSL.Trunc: "trunc", GLSL.FAbs: "abs", GLSL.SAbs: "abs", GLSL.FSign: "sign", GLSL.Floor: "floor", GLSL.Ceil: "ceil",
    GLSL.Round: "round", GLSL.Sin: "sin", GLSL.Cos: "cos", GLSL.Tan: "tan", GLSL.Asin: "asin", GLSL.Acos: "acos",
    GLSL.Atan: "atan", GLSL.Sinh: "sinh", GLSL.Cosh: "cosh", GLSL.Tanh: "tanh", GLSL.Pow: "pow", GLSL.Exp: "exp",
    GLSL.Log: "log", GLSL.Exp2: "exp2", GLSL.Log2: "log2", GLSL.Sqrt: "sqrt", GLSL.Determinant: "determinant",
    GLSL.FMin: "min", GLSL.UMin: "min", GLSL.SMin: "min", GLSL.FMax: "max", GLSL.UMax: "max", GLSL.SMax: "max",
    GLSL.FClamp: "clamp", GLSL.UClamp: "clamp", GLSL.SClamp: "clamp", GLSL.Step: "step", GLSL.SmoothStep: "smoothstep",
    GLSL.Length: "length", GLSL.Distance: "distance", GLSL.Cross: "cross", GLSL.Normalize: "normalize",
    GLSL.Reflect: "reflect", GLSL.Refract: "refract",
}  # fmt: skip

COMMON: Final[dict[int, Spelling]] = {
    **{opcode: Spelling(text, precedence) for text, precedence, opcodes in _OPERATORS for opcode in opcodes},
    **{opcode: built(build) for build, opcodes in _BUILT for opcode in opcodes},
    **named({op.Dot: "dot", op.Transpose: "transpose", op.Any: "any", op.All: "all"}),
    **named(_SAME_EVERYWHERE, ops.GLSL),
}

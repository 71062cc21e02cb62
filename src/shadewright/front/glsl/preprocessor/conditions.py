"""The integer expressions of `#if` and `#line`, in 32 bits."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from shadewright.front.glsl.preprocessor import tokens as t
from shadewright.front.glsl.preprocessor.expansion import Expander
from shadewright.front.glsl.preprocessor.words import Word

_MAX_DEPTH: Final = 200


def describe(word: Word) -> str:
    return "the end of the line" if word.kind == t.END else f"`{word.text}`"


def integer(text: str) -> int | None:
    """The value of a literal that has no suffix and fits 32 bits."""
    if len(text) == 1:
        return ord(text) - ord("0")
    base = 10 if text[0] != "0" else 16 if text[1:2] in ("x", "X") else 8
    try:
        value = int(text, base)
    except ValueError:
        return None
    return _wrap(value) if value >> 32 == 0 and text.isalnum() and "o" not in text.lower() else None


def _wrap(value: int) -> int:
    return ((value + 0x80000000) & 0xFFFFFFFF) - 0x80000000


def _apply(kind: int, left: int, right: int) -> int:
    if kind == t.SLASH or kind == t.PERCENT:
        quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
        return quotient if kind == t.SLASH else left - quotient * right
    if kind <= t.MINUS:
        return left * right if kind == t.STAR else left + right if kind == t.PLUS else left - right
    if kind <= t.SHIFT_RIGHT:
        return left << (right & 31) if kind == t.SHIFT_LEFT else left >> (right & 31)
    if kind <= t.OR:
        return left & right if kind == t.AND else left ^ right if kind == t.XOR else left | right
    if kind >= t.AND_AND:
        return int(left != 0 and right != 0) if kind == t.AND_AND else int(left != 0 or right != 0)
    if kind >= t.EQUAL:
        return int((left == right) == (kind == t.EQUAL))
    if kind == t.LESS or kind == t.GREATER_EQUAL:
        return int((left < right) == (kind == t.LESS))
    return int((left > right) == (kind == t.GREATER))


@final
class Evaluator:
    """`word`, at `span`, is the first that is not yet used. Only the first fault is reported, and sets `failed`."""

    def __init__(self, expander: Expander) -> None:
        self.expander = expander
        self.failed = False
        self.word = expander.next()
        self.span = expander.span

    def evaluate(self) -> int:
        value = self._binary(1, 0, True)
        return 0 if self.failed else value

    def advance(self) -> None:
        self.word = self.expander.next()
        self.span = self.expander.span

    def _fail(self, span: i64, message: str, help: str | None = None) -> int:
        if not self.failed:
            self.expander.result.error(span, "directive", message, help)
        self.failed = True
        return 0

    def _binary(self, least: int, depth: int, needed: bool) -> int:
        left = self._unary(depth, needed)
        while not self.failed:
            kind, span = self.word.kind, self.span
            if t.PRECEDENCE[kind] < least or kind == t.XOR_XOR:
                break
            decided = (kind == t.AND_AND and left == 0) or (kind == t.OR_OR and left != 0)
            self.advance()
            right = self._binary(t.PRECEDENCE[kind] + 1, depth + 1, needed and not decided)
            if right == 0 and (kind == t.SLASH or kind == t.PERCENT):
                return self._fail(span, "this divides by zero")
            left = _wrap(_apply(kind, left, right))
        return left

    def _unary(self, depth: int, needed: bool) -> int:
        word, kind, span = self.word, self.word.kind, self.span
        if depth > _MAX_DEPTH:
            return self._fail(span, f"this expression nests more than {_MAX_DEPTH} deep")
        if kind == t.IDENTIFIER and word.text == "defined":
            return self._defined()
        self.advance()
        if kind == t.IDENTIFIER:
            if needed and self.expander.vocabulary.es:
                message = f"`{word.text}` is not defined, and ESSL does not read it as 0"
                return self._fail(span, message, f"test `defined({word.text})` first")
            return 0
        if kind == t.NUMBER:
            number = integer(word.text)
            return self._fail(span, f"`{word.text}` is not a 32-bit `int`") if number is None else number
        if kind == t.OPEN:
            value = self._binary(1, depth + 1, needed)
            self._close()
            return value
        if kind not in (t.PLUS, t.MINUS, t.TILDE, t.BANG):
            return self._fail(span, f"expected an integer expression, found {describe(word)}")
        value = self._unary(depth + 1, needed)
        return (
            value
            if kind == t.PLUS
            else _wrap(-value)
            if kind == t.MINUS
            else ~value
            if kind == t.TILDE
            else int(not value)
        )

    def _close(self) -> None:
        if self.word.kind != t.CLOSE:
            self._fail(self.span, f"expected `)`, found {describe(self.word)}")
        self.advance()

    def _defined(self) -> int:
        if self.expander.pending():
            return self._fail(self.span, "`defined` cannot come out of a macro", "write it in the directive itself")
        name = self.expander.take()
        parenthesized = name.kind == t.OPEN
        if parenthesized:
            name = self.expander.take()
        if name.kind != t.IDENTIFIER:
            return self._fail(self.expander.span, f"expected a name after `defined`, found {describe(name)}")
        self.advance()
        if parenthesized:
            self._close()
        return int(name.macro is not None)

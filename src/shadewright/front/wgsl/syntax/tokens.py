"""The kinds of token. Operators are in groups that the parser tests by range."""

from __future__ import annotations

from typing import Final

from shadewright.grammar.wgsl_tables import RESERVED_WORDS

END: Final = 0
IDENTIFIER: Final = 1
NUMBER: Final = 2
RESERVED: Final = 3
BAD: Final = 4
STAR: Final = 5
SLASH: Final = 6
PERCENT: Final = 7
PLUS: Final = 8
MINUS: Final = 9
SHIFT_LEFT: Final = 10
SHIFT_RIGHT: Final = 11
AND: Final = 12
OR: Final = 13
XOR: Final = 14
LESS: Final = 15
GREATER: Final = 16
LESS_EQUAL: Final = 17
GREATER_EQUAL: Final = 18
EQUAL: Final = 19
NOT_EQUAL: Final = 20
AND_AND: Final = 21
OR_OR: Final = 22
BANG: Final = 23
TILDE: Final = 24
ASSIGN: Final = 25
PLUS_PLUS: Final = 26
MINUS_MINUS: Final = 27
ARROW: Final = 28
AT: Final = 29
COMMA: Final = 30
DOT: Final = 31
COLON: Final = 32
SEMICOLON: Final = 33
OPEN: Final = 34
CLOSE: Final = 35
OPEN_BRACKET: Final = 36
CLOSE_BRACKET: Final = 37
OPEN_BRACE: Final = 38
CLOSE_BRACE: Final = 39
TEMPLATE_OPEN: Final = 40
TEMPLATE_CLOSE: Final = 41
UNDERSCORE: Final = 42
TRUE: Final = 43
FALSE: Final = 44
ALIAS: Final = 45
BREAK: Final = 46
CASE: Final = 47
CONST: Final = 48
CONST_ASSERT: Final = 49
CONTINUE: Final = 50
CONTINUING: Final = 51
DEFAULT: Final = 52
DIAGNOSTIC: Final = 53
DISCARD: Final = 54
ELSE: Final = 55
ENABLE: Final = 56
FN: Final = 57
FOR: Final = 58
IF: Final = 59
LET: Final = 60
LOOP: Final = 61
OVERRIDE: Final = 62
REQUIRES: Final = 63
RETURN: Final = 64
STRUCT: Final = 65
SWITCH: Final = 66
VAR: Final = 67
WHILE: Final = 68
COMPOUND: Final = 128  # Added to a binary operator that is followed by `=`.

# From STAR on.
_SPELLED: Final = (
    "* / % + - << >> & | ^ < > <= >= == != && || ! ~ = ++ -- -> @ , . : ; ( ) [ ] { } < > _ true false alias break "
    "case const const_assert continue continuing default diagnostic discard else enable fn for if let loop override "
    "requires return struct switch var while"
)
SPELLINGS: Final = ["", "", "", "", "", *_SPELLED.split()]
WORDS: Final = {
    **dict.fromkeys(RESERVED_WORDS.split(), RESERVED),
    **{SPELLINGS[kind]: kind for kind in range(UNDERSCORE, WHILE + 1)},
}

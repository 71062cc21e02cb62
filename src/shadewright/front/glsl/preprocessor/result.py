"""What the preprocessor hands to the parser."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from shadewright.base.diagnostics import WARNING, Diagnostic, Location
from shadewright.base.source import Sources, span_column, span_line
from shadewright.front.glsl.preprocessor import tokens as t
from shadewright.front.glsl.preprocessor.words import Macro, Tokens, Vocabulary, Word

MAX_TOKENS: Final = 3_000_000
_USUAL_TOKENS: Final = 511
_MAX_DIAGNOSTICS: Final = 100
_MAX_INCLUDE_NOTES: Final = 8


class Abandoned(Exception):
    """The reason is reported, and going on would only bury it."""


@final
class Extension:
    """`#extension name : behavior`, which comes before the token at `position`. The span is the name's."""

    def __init__(self, name: str, behavior: str, position: int, span: int) -> None:
        self.name = name
        self.behavior = behavior
        self.position = position
        self.span = span


@final
class Pragma:
    """The tokens after a `#pragma` that comes before the token at `position`."""

    def __init__(self, words: list[str], position: int, span: int) -> None:
        self.words = words
        self.position = position
        self.span = span


@final
class Preprocessed:
    """The last of `tokens` is END. A macro's tokens have the span of its use.

    `version` and `profile` are as written, and not yet judged; without a `#version`, `version_span` is NO_SPAN and the
    version is 100. `included` maps each included file's name to the first `#include` of it. If preprocessing was
    `abandoned`, the tokens stop short and are not worth parsing.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.tokens = Tokens(_USUAL_TOKENS)
        # From the files, so with those of directives and without those of macros.
        self.tokens_read: i64 = 0
        self.sources = Sources()
        self.diagnostics: list[Diagnostic] = []
        self.version = 100
        self.profile = ""
        self.version_span = 0
        self.extensions: list[Extension] = []
        self.pragmas: list[Pragma] = []
        self.included: dict[str, int] = {}
        self.abandoned = False
        self.macros: list[Macro] = []
        self.expanded_macros: list[Macro] = []
        self.expansion_spans = vec[i64]()

    def emit(self, word: Word, span: i64) -> None:
        if word.kind < t.HASH:
            self.tokens.add(word.code, span)
        else:
            self.error(span, "bad-token", _misfit(word.text))

    def error(self, span: int, code: str, message: str, help: str | None = None) -> Diagnostic:
        if len(self.diagnostics) >= _MAX_DIAGNOSTICS:
            raise Abandoned
        diagnostic = self.trace(self.sources.diagnostic(span, code, message, help))
        self.diagnostics.append(diagnostic)
        return diagnostic

    def warning(self, span: int, code: str, message: str, help: str | None = None) -> None:
        if len(self.diagnostics) < _MAX_DIAGNOSTICS // 2:
            self.error(span, code, message, help).severity = WARNING

    def fatal(self, span: int, code: str, message: str, help: str | None = None) -> Abandoned:
        """To be raised."""
        self.error(span, code, message, help)
        return Abandoned()

    def trace(self, diagnostic: Diagnostic) -> Diagnostic:
        """Add notes on the macros and includes that led to a diagnostic's place. `diagnostics` have them already."""
        for macro, span in self._definitions(diagnostic):
            diagnostic.note(f"in the expansion of `{macro.name}`, defined here", self.sources.location(span))
        name, seen = diagnostic.file, set[str]()
        while name is not None and name in self.included and name not in seen and len(seen) < _MAX_INCLUDE_NOTES:
            seen.add(name)
            location = self.sources.location(self.included[name])
            diagnostic.note(f"{name} is included here", location)
            name = location.file
        return diagnostic

    def _definitions(self, diagnostic: Diagnostic) -> list[tuple[Macro, int]]:
        """The macro written at the place and, if the message quotes a name from a macro inside it, that one too."""
        macros = self._expanded_at(diagnostic.location)
        for macro in dict.fromkeys(macros):
            for at in range(macro.body.size):
                word = self.vocabulary.word_of(macro.body.code(at))
                if word.kind == t.IDENTIFIER and f"`{word.text}`" in diagnostic.message:
                    outer = [] if macro is macros[0] else [(macros[0], macros[0].span)]
                    return [*outer, (macro, macro.body.span(at))]
        return [(macro, macro.span) for macro in macros[:1]]

    def _expanded_at(self, location: Location) -> list[Macro]:
        line, column = location.line, location.column
        macros: list[Macro] = []
        for index in range(len(self.expansion_spans)):
            span = self.expansion_spans[index]
            if span_line(span) == line and span_column(span) == column and self.expanded_macros[index].span:
                if macros or self.sources.location(span).file == location.file:
                    macros.append(self.expanded_macros[index])
        return macros


def _misfit(text: str) -> str:
    if text.startswith('"'):
        return "this string is not closed on its line"
    if text.startswith("#"):
        return "`#` starts a directive only at the start of a line" if text == "#" else "`##` works only inside a macro"
    if text == "\ufffd":
        return "bytes that are not UTF-8 may appear only in a comment"
    shown = f"`{text}`" if text.isprintable() and text.isascii() else f"U+{ord(text):04X}"
    return f"the character {shown} may appear only in a comment"

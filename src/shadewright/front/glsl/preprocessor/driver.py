"""The preprocessor's main loop."""

from __future__ import annotations

from collections.abc import Mapping

from shadewright.base.source import Source, span_line
from shadewright.front.glsl.preprocessor import tokens as t
from shadewright.front.glsl.preprocessor.directives import Directives
from shadewright.front.glsl.preprocessor.expansion import Expander
from shadewright.front.glsl.preprocessor.includes import Includes
from shadewright.front.glsl.preprocessor.result import Abandoned, Preprocessed
from shadewright.front.glsl.preprocessor.scanner import Scanner
from shadewright.front.glsl.preprocessor.words import Predefined, Vocabulary


def preprocess(
    text: str,
    name: str | None = None,
    defines: Mapping[str, str] | None = None,
    includes: Mapping[str, str] | None = None,
    macros: Predefined | None = None,
    folders: list[str] | None = None,
    files: dict[str, tuple[str, str]] | None = None,
) -> Preprocessed:
    """Never raises. Headers come from `includes` and, if `folders` is given, from beside `name` and from those."""
    result = Preprocessed(Vocabulary(macros))
    result.sources.add(Source(name, text.removeprefix("\ufeff")))
    scanner = Scanner(result, 0)
    directives = Directives(Expander(scanner), Includes(includes, folders, files))
    try:
        _read_version(directives)
        if defines:
            _define_all(directives, defines)
        _read_tokens(directives)
    except Abandoned:
        result.abandoned = True
    tokens = result.tokens
    tokens.add(result.vocabulary.words[t.END].code, tokens.span(tokens.size - 1) if tokens.size else scanner.span)
    return result


def _read_version(directives: Directives) -> None:
    """The version comes before any other word is looked at, because predefined macros depend on it."""
    scanner, result = directives.expander.scanner, directives.result
    if scanner.peek() != ord("#"):
        return
    start, line, line_start = scanner.at, scanner.line, scanner.line_start
    scanner.next()
    scanner.in_directive = True
    if scanner.next().text == "version":
        span = scanner.span
        directives.version(span)
        if result.profile == "es" and (span_line(span) > 1 or scanner.text[:start].strip()):
            result.error(span, "directive", "in ESSL, not even a comment or an empty line precedes `#version`")
        scanner.skip_line()
    else:
        scanner.at, scanner.line, scanner.line_start, scanner.starts_line = start, line, line_start, True
    scanner.in_directive = False


def _define_all(directives: Directives, defines: Mapping[str, str]) -> None:
    expander, result = directives.expander, directives.result
    shader = expander.scanner
    lines = [" ".join(f"#define {name} {value}".splitlines()) + " \n" for name, value in defines.items()]
    scanner = Scanner(result, result.sources.add(Source("<defines>", "".join(lines))))
    expander.scanner = scanner
    while scanner.next().kind == t.DIRECTIVE:
        directives.run()
    expander.scanner = shader


def _read_tokens(directives: Directives) -> None:
    expander = directives.expander
    while True:
        word = expander.scanner.next(True)
        if word.kind == t.DIRECTIVE:
            directives.run()
        elif word.kind != t.END:
            expander.expand(word)
        elif not directives.leave_file():
            return

"""Preprocessed tokens as GLSL text again."""

from __future__ import annotations

from librt.strings import StringWriter
from mypy_extensions import i64

from shadewright.base.source import span_column, span_file, span_length, span_line
from shadewright.front.glsl.preprocessor import tokens as t
from shadewright.front.glsl.preprocessor.result import Preprocessed


def as_text(result: Preprocessed) -> str:
    """Lines stay apart and keep their indentation, but not their numbers."""
    directives: dict[int, list[str]] = {}
    for extension in result.extensions:
        directives.setdefault(extension.position, []).append(f"#extension {extension.name} : {extension.behavior}\n")
    for pragma in result.pragmas:
        directives.setdefault(pragma.position, []).append(f"#pragma {' '.join(pragma.words)}\n")
    text = StringWriter()
    if result.version_span:
        text.write(f"#version {result.version} {result.profile}".rstrip() + "\n")
    start: i64 = 0
    for position in sorted(directives):
        _write_lines(text, result, start, position)
        text.write("".join(directives[position]))
        start = position
    _write_lines(text, result, start, result.tokens.size - 1)
    return text.getvalue()


def _write_lines(text: StringWriter, result: Preprocessed, start: i64, end: i64) -> None:
    tokens, vocabulary = result.tokens, result.vocabulary
    file: i64 = -1
    line: i64 = 0
    last_end: i64 = 0
    last_kind: i64 = t.END
    for at in range(start, end):
        word, span = vocabulary.word_of(tokens.code(at)), tokens.span(at)
        column: i64 = span_column(span)
        if i64(span_file(span)) != file or i64(span_line(span)) > line:
            if at > start:
                text.append(ord("\n"))
            file, line = span_file(span), span_line(span)
            for _blank in range(column - 1):
                text.append(ord(" "))
        elif column != last_end or _may_merge(min(last_kind, word.kind), max(last_kind, word.kind)):
            text.append(ord(" "))
        if word.length == 1:
            text.append(ord(word.text[0]))
        else:
            text.write(word.text)
        last_end, last_kind = column + span_length(span), word.kind
    if end > start:
        text.append(ord("\n"))


def _may_merge(lower: i64, higher: i64) -> bool:
    """Whether tokens of these kinds might be read as one without a space between them."""
    return (lower == t.NUMBER and higher == t.DOT) or not (higher >= t.QUESTION or lower <= t.STRING < higher)

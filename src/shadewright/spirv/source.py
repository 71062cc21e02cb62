"""The source text that a module embeds, looked up by the line numbers that its compiler saw."""

# interpreted

from __future__ import annotations

import re
from itertools import islice

from shadewright.base.diagnostics import Location

# Before SPIR-V 1.1 had OpModuleProcessed, glslang put the same facts in front of the text.
PREAMBLE = re.compile(r"(?:// OpModuleProcessed [^\n]*\n)+#line 1\n")
# Each starts at the line break before it, since a pattern that starts with a plain character is found quickly.
_LINE_DIRECTIVE = re.compile(r'\n[^\S\n]*#[^\S\n]*line[^\S\n]+([0-9]{1,10})\b(?:[^\S\n]*"([^"\n]*)")?[^\n]*')
# Up to GLSL 1.50, #line numbers its own line and not the next.
_OLD_GLSL = re.compile(r"\n[^\S\n]*#[^\S\n]*version[^\S\n]+1[1-5]0\b")
_WORD_END = re.compile(r"\w*")
_MOST_MENTIONS = 100


class SourceLines:
    def __init__(self, texts: list[tuple[str, str]]) -> None:
        """`texts` are file names with their contents."""
        # By file: the runs of lines between #line directives, each with its first number.
        self._runs: dict[str, list[tuple[int, list[str]]]] = {}
        for file, text in texts:
            self._add(file, text)

    def _add(self, file: str, text: str) -> None:
        preamble = PREAMBLE.match(text)
        first, *rest = _LINE_DIRECTIVE.split("\n" + text[preamble.end() if preamble else 0 :].removeprefix("\ufeff"))
        skip = bool(rest and _OLD_GLSL.search(first))
        self._runs.setdefault(file, []).append((1, first.split("\n")[1:]))
        for number, name, run in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            file = file if name is None else name.replace("\\\\", "\\")
            self._runs.setdefault(file, []).append((int(number) + skip, run.split("\n")[1:]))

    def text(self, file: str, line: int) -> str:
        """Empty if the line holds no code, or if #line gave its number to several lines."""
        numbered = [run[line - first] for first, run in self._runs.get(file, []) if 0 <= line - first < len(run)]
        candidates = {each.rstrip() for each in numbered if _code(each) and not each.lstrip().startswith("#")}
        return candidates.pop() if len(candidates) == 1 else ""

    def statement(self, file: str, line: int, column: int = 0, last_column: int = 0) -> Location:
        """Compilers often give no columns, or wrong ones; then the line's code is marked."""
        text = self.text(file, line)
        if not text:
            return Location(file or None, line, column or None)
        start, end = len(text) - len(text.lstrip()), len(_code(text).removesuffix(";"))
        if start < column <= end:
            start = column - 1
            if column < last_column <= end:
                rest = _WORD_END.match(text, last_column - 1)
                end = max(last_column, rest.end() if rest else 0)
        return Location(file or None, line, start + 1, text, start, max(end - start, 1))

    def name(self, file: str, line: int, name: str) -> Location | None:
        """Where `name` stands on the line, if it does."""
        text = self.text(file, line)
        for word in re.finditer(r"\w+", text):
            if word[0] == name:
                return Location(file or None, line, word.start() + 1, text, word.start(), len(name))
        return None

    def first_mention(self, file: str, name: str) -> int:
        """The first line whose code has the word `name`; 0 for none."""
        mentions = (
            line
            for first, run in self._runs.get(file, [])
            for line, text in enumerate(run, first)
            if name in text and name in re.findall(r"\w+", _code(text))
        )
        return next((line for line in islice(mentions, _MOST_MENTIONS) if self.text(file, line)), 0)


def _code(line: str) -> str:
    return line.partition("//")[0].rstrip()

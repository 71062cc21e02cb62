"""The directives. Each method starts after the directive's name, and may leave the rest of its line unread."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from shadewright.base.source import MAX_FILES, Source, join_spans
from shadewright.front.glsl.preprocessor import tokens as t
from shadewright.front.glsl.preprocessor.conditions import Evaluator, describe, integer
from shadewright.front.glsl.preprocessor.expansion import Expander
from shadewright.front.glsl.preprocessor.includes import Includes
from shadewright.front.glsl.preprocessor.result import Extension, Pragma
from shadewright.front.glsl.preprocessor.scanner import Scanner
from shadewright.front.glsl.preprocessor.words import PARAMETER_SHIFT, Macro, Tokens, Word

_MAX_INCLUDE_DEPTH: Final = 100
_MAX_INCLUDES: Final = 20_000
_MAX_INCLUDED_CHARACTERS: Final = 64 << 20
_USUAL_BODY: Final = 3


@final
class _Conditional:
    """An open `#if`. It is `taken` once one of its branches has been."""

    def __init__(self, span: int, taken: bool) -> None:
        self.span = span
        self.taken = taken
        self.in_else = False


@final
class Directives:
    def __init__(self, expander: Expander, includes: Includes) -> None:
        self.expander = expander
        self.result = expander.result
        self.vocabulary = expander.vocabulary
        self.includes = includes
        self._open: list[_Conditional] = []
        self._includers: list[Scanner] = []
        self._files: dict[str, int] = {}
        self._renumbered: dict[tuple[int, str | None, int], int] = {}
        self._once: set[str | None] = set()
        self._include_count = 0
        self._included_characters = 0

    def run(self) -> None:
        """The directive whose `#` was just read."""
        scanner = self.expander.scanner
        scanner.in_directive = True
        word = scanner.next()
        name, span = word.text, scanner.span
        if name == "define":
            self.define()
        elif name in ("if", "ifdef", "ifndef"):
            self._open.append(_Conditional(span, self._condition(name)))
            if not self._open[-1].taken:
                self._skip()
        elif name in ("else", "elif", "endif"):
            if not self._open:
                self._error(span, f"`#{name}` has no `#if`")
            elif not self._branch(name, span):
                self._skip()
        elif name == "include":
            self._include()
        elif name == "extension":
            self._extension()
        elif name == "undef":
            self._undefine()
        elif name == "pragma":
            self._pragma(span)
        elif name == "line":
            self._line()
        elif name == "error":
            self.result.error(span, "error-directive", self.vocabulary.spell(self._rest()) or "`#error` is reached")
        elif name == "version":
            self._error(span, "`#version` comes once, before everything but comments")
            if not self.result.version_span:
                self.version(span)
        elif word.kind != t.END:
            self._error(span, f"there is no directive `#{name}`")
        scanner.skip_line()
        scanner.in_directive = False

    def leave_file(self) -> bool:
        """Go back to the file that included this one; false at the end of the shader."""
        if self._includers:
            self.expander.scanner = self._includers.pop()
            return True
        if self._open:
            raise self.result.fatal(self._open[-1].span, "directive", "this conditional has no `#endif`")
        return False

    def _error(self, span: i64, message: str) -> None:
        self.result.error(span, "directive", message)

    def _word(self) -> Word:
        return self.expander.scanner.next()

    def _span(self) -> i64:
        """Of the word that was last read."""
        return self.expander.scanner.span

    def _read_line(self, word: Word, tokens: Tokens) -> bool:
        """From the word that was last read. True if there is a `##`."""
        scanner, pastes = self.expander.scanner, False
        while word.kind != t.END:
            tokens.add(word.parameter << PARAMETER_SHIFT | word.code | scanner.flags, scanner.span)
            pastes = pastes or word.kind == t.PASTE
            word = scanner.next()
        return pastes

    def _rest(self) -> Tokens:
        tokens = Tokens(_USUAL_BODY)
        self._read_line(self._word(), tokens)
        return tokens

    def _expect(self, word: Word, kind: i64, what: str) -> bool:
        if word.kind != kind:
            self._error(self._span(), f"expected {what}, found {describe(word)}")
        return word.kind == kind

    def _expect_end(self) -> None:
        self._expect(self._word(), t.END, "the end of the directive")

    def _finish(self, evaluator: Evaluator) -> None:
        if not evaluator.failed and evaluator.word.kind != t.END:
            self._error(evaluator.span, f"expected the end of the directive, found {describe(evaluator.word)}")
        self.expander.discard()

    def version(self, directive: i64) -> None:
        number = self._word()
        version = integer(number.text) if number.kind == t.NUMBER else None
        if version is None:
            raise self.result.fatal(
                self._span(), "directive", f"expected a version such as 450, found {describe(number)}"
            )
        self.result.version_span = join_spans(directive, self._span())
        self.result.version = self.vocabulary.version = version
        profile = self._word()
        if profile.text in ("es", "core", "compatibility"):
            self.result.profile = self.vocabulary.profile = profile.text
            self._expect_end()
        else:
            self._expect(profile, t.END, "`core`, `compatibility` or `es`")

    def _condition(self, directive: str) -> bool:
        if directive == "if" or directive == "elif":
            evaluator = Evaluator(self.expander)
            value = evaluator.evaluate()
            self._finish(evaluator)
            return value != 0
        name = self._word()
        if self._expect(name, t.IDENTIFIER, "a macro's name"):
            self._expect_end()
        return (name.macro is not None) == (directive == "ifdef")

    def _branch(self, name: str, span: i64) -> bool:
        """Whether the text after this `#elif`, `#else` or `#endif` is active, as far as its own `#if` goes."""
        conditional = self._open[-1]
        if name != "elif":
            self._expect_end()
        if name == "endif":
            self._open.pop()
            return True
        if conditional.in_else:
            self._error(span, f"`#{name}` cannot follow `#else`")
        conditional.in_else = conditional.in_else or name == "else"
        if conditional.taken:
            return False
        conditional.taken = name == "else" or self._condition(name)
        return conditional.taken

    def _skip(self) -> None:
        scanner, depth = self.expander.scanner, len(self._open)
        while scanner.skip_to_directive():
            name = scanner.next().text
            if name in ("if", "ifdef", "ifndef"):
                self._open.append(_Conditional(scanner.span, True))
            elif name in ("else", "elif", "endif"):
                outermost = len(self._open) == depth
                if self._branch(name, scanner.span) and outermost:
                    return
        raise self.result.fatal(self._open[-1].span, "directive", "this conditional has no `#endif`")

    def _macro_name(self) -> Word | None:
        word = self._word()
        if not self._expect(word, t.IDENTIFIER, "a macro's name"):
            return None
        name, macro = word.text, word.macro
        if name == "defined" or (macro is not None and macro.computed and self.vocabulary.es):
            self.result.error(self._span(), "macro-definition", f"`{name}` cannot be defined or undefined")
            return None
        if name.startswith("GL_") and not self._has_intrinsics():
            self.result.error(self._span(), "macro-definition", f"`{name}` is reserved, as it starts with `GL_`")
        return None if macro is not None and macro.computed else word

    def _has_intrinsics(self) -> bool:
        """That extension lets a header stand in for another extension, macro and all."""
        return any(
            extension.name == "GL_EXT_spirv_intrinsics" and extension.behavior != "disable"
            for extension in self.result.extensions
        )

    def define(self) -> None:
        scanner, name = self.expander.scanner, self._macro_name()
        if name is None:
            return
        macro, word = Macro(name.text, scanner.span, None, Tokens(_USUAL_BODY)), scanner.next()
        if word.kind != t.OPEN or scanner.flags:
            self._finish_definition(name, macro, word)
            return
        parameters: list[Word] = []
        if self._read_parameters(parameters):
            macro.parameters = [parameter.text for parameter in parameters]
            self._finish_definition(name, macro, scanner.next())
        for parameter in parameters:
            parameter.parameter = 0

    def _finish_definition(self, name: Word, macro: Macro, first: Word) -> None:
        macro.pastes = self._read_line(first, macro.body)
        self.result.macros.append(macro)
        earlier, name.macro = name.macro, macro
        if earlier is None:
            return
        if earlier.parameters != macro.parameters or self.vocabulary.spell(earlier.body) != self.vocabulary.spell(
            macro.body
        ):
            message = f"`{macro.name}` is already defined, differently"
            error = self.result.error(macro.span, "macro-definition", message, f"write `#undef {macro.name}` first")
            if earlier.span:
                error.note("the earlier definition is here", self.result.sources.location(earlier.span))

    def _read_parameters(self, parameters: list[Word]) -> bool:
        """Numbers their words. False if they are malformed."""
        word = self._word()
        if word.kind == t.CLOSE:
            return True
        while self._expect(word, t.IDENTIFIER, "a parameter's name"):
            if word.parameter:
                self.result.error(self._span(), "macro-definition", f"two parameters are named `{word.text}`")
            else:
                parameters.append(word)
                word.parameter = len(parameters)
            word = self._word()
            if word.kind == t.CLOSE:
                return True
            if not self._expect(word, t.COMMA, "`,` or `)`"):
                break
            word = self._word()
        return False

    def _undefine(self) -> None:
        name = self._macro_name()
        if name is not None:
            name.macro = None
            self._expect_end()

    def _extension(self) -> None:
        name, span = self._word(), self._span()
        if not self._expect(name, t.IDENTIFIER, "an extension's name") or not self._expect(
            self._word(), t.COLON, "`:`"
        ):
            return
        word = self._word()
        behavior = word.text
        if behavior not in ("require", "enable", "warn", "disable"):
            self._error(self._span(), f"expected `require`, `enable`, `warn` or `disable`, found {describe(word)}")
        elif name.text == "all" and behavior in ("require", "enable"):
            self._error(self._span(), f"`all` takes `warn` or `disable`, not `{behavior}`")
        else:
            self.result.extensions.append(Extension(name.text, behavior, self.result.tokens.size, span))
            self._expect_end()

    def _pragma(self, directive: i64) -> None:
        tokens = self._rest()
        words = [self.vocabulary.word_of(tokens.code(at)).text for at in range(tokens.size)]
        if words == ["once"]:
            self._once.add(self._name(self.expander.scanner))
        elif words:
            span = join_spans(directive, tokens.span(tokens.size - 1))
            self.result.pragmas.append(Pragma(words, self.result.tokens.size, span))

    def _line(self) -> None:
        scanner, sources = self.expander.scanner, self.result.sources
        current = sources.files[scanner.file]
        evaluator = Evaluator(self.expander)
        start = evaluator.span
        line, name = evaluator.evaluate(), current.name
        if evaluator.word.kind == t.STRING:
            name = evaluator.word.text[1:-1]
            evaluator.advance()
        elif evaluator.word.kind != t.END:
            scanner.string_number = evaluator.evaluate()
        self._finish(evaluator)
        if line < 0:
            self._error(start, f"a line number cannot be negative, and this is {line}")
        if evaluator.failed or line < 0:
            return
        # Before GLSL 3.30 the number was that of the directive's own line.
        if self.vocabulary.es or self.vocabulary.version >= 330:
            line -= 1
        key = (int(scanner.physical), name, current.first_line + line - int(scanner.line))
        if key not in self._renumbered:
            # Spans have room for few files, and those that are included come first.
            if len(sources.files) > MAX_FILES * 3 // 4:
                return
            self._renumbered[key] = sources.add(current.renumbered(name, key[2]))
        scanner.file, scanner.line = self._renumbered[key], line

    def _name(self, scanner: Scanner) -> str | None:
        return self.result.sources.files[scanner.physical].name

    def _include(self) -> None:
        scanner = self.expander.scanner
        opener = chr(scanner.peek())
        written = scanner.header_name('"' if opener == '"' else ">") if opener in '"<' else None
        if not written:
            scanner.next()
            self._error(scanner.span, 'expected a file\'s name, as "name" or <name>')
            return
        span = scanner.span
        self._expect_end()
        chain = [self._name(includer) or "" for includer in [*self._includers, scanner]]
        try:
            found = self.includes.find(written, chain[::-1] if opener == '"' else [])
        except OSError as error:
            raise self.result.fatal(span, "include", f"cannot read {written}: {error.strerror}") from None
        if found is None:
            raise self.result.fatal(span, "include", f"cannot find {written}", "name its folder with `-I`")
        name, text = found
        if name in self._once:
            return
        self._check_limits(name, text, chain, span)
        if name not in self._files:
            self._files[name] = self.result.sources.add(Source(name, text.removeprefix("\ufeff")))
            self.result.included[name] = span
        self._includers.append(scanner)
        self.expander.scanner = Scanner(self.result, self._files[name])

    def _check_limits(self, name: str, text: str, chain: list[str], span: int) -> None:
        if len(chain) > _MAX_INCLUDE_DEPTH:
            if name not in chain:
                raise self.result.fatal(span, "include", f"includes nest more than {_MAX_INCLUDE_DEPTH} deep")
            cycle = " -> ".join([*chain[len(chain) - 1 - chain[::-1].index(name) :], name])
            raise self.result.fatal(span, "include", f"{name} includes itself: {cycle}", "start it with `#pragma once`")
        self._include_count += 1
        self._included_characters += len(text)
        if (
            self._include_count > _MAX_INCLUDES
            or self._included_characters > _MAX_INCLUDED_CHARACTERS
            or len(self.result.sources.files) > MAX_FILES
        ):
            message = f"too much is included: {self._included_characters:,} characters in {self._include_count:,} files"
            raise self.result.fatal(span, "preprocessor-limit", message, "start headers with `#pragma once`")

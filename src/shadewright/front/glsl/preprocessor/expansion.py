"""Macro expansion: a stack of token sequences that are read before the file is."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append
from mypy_extensions import i64, mypyc_attr

from shadewright.front.glsl.preprocessor import tokens as t
from shadewright.front.glsl.preprocessor.lexemes import MAX_WORD, first_word
from shadewright.front.glsl.preprocessor.scanner import Scanner
from shadewright.front.glsl.preprocessor.words import FROZEN, KIND, PARAMETER_SHIFT, SPACED, Macro, Tokens, Word

_MAX_TOKENS: Final = 1_000_000
_MAX_NESTING: Final = 200
_USUAL_ARGUMENT: Final = 7
_NO_ARGUMENTS: Final[list[Tokens]] = []


@final
@mypyc_attr(free_list_len=1)
class _Frame:
    """A macro's expansion; or, without a macro, an argument, which nothing reads past.

    A body that is read in place has the `span` of the macro's use; other tokens have their own, and it is 0.
    """

    def __init__(self, tokens: Tokens, macro: Macro | None, span: i64, outer: _Frame | None) -> None:
        self.tokens = tokens
        self.macro = macro
        self.span = span
        self.outer = outer
        self.at: i64 = 0


@final
class Expander:
    """`span` and `flags` describe the word that was last taken."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.result = scanner.result
        self.vocabulary = scanner.vocabulary
        self.span: i64 = 0
        self.flags: i64 = 0
        self._frame: _Frame | None = None
        self._budget: i64 = _MAX_TOKENS
        self._nesting: i64 = 0

    def pending(self) -> bool:
        """Whether the next token comes from a macro instead of the file."""
        return self._unfinished() is not None

    def _unfinished(self) -> _Frame | None:
        frame = self._frame
        while frame is not None and frame.at == frame.tokens.size and frame.macro is not None:
            frame.macro.busy = False
            frame = self._frame = frame.outer
        return frame

    def take(self) -> Word:
        """The next token, unexpanded."""
        frame = self._unfinished()
        if frame is not None:
            return self._take_from(frame)
        word = self.scanner.next()
        self.span, self.flags = self.scanner.span, self.scanner.flags
        return word

    def _take_from(self, frame: _Frame) -> Word:
        at = frame.at
        if at == frame.tokens.size:
            self.span, self.flags = self.scanner.span, 0
            return self.vocabulary.words[t.END]
        frame.at = at + 1
        code = frame.tokens.code(at)
        word = self.vocabulary.word_of(code)
        self.span, self.flags = frame.span or frame.tokens.span(at), code & (SPACED | FROZEN)
        if word.macro is not None and word.macro.busy:
            self.flags |= FROZEN
        return word

    def next(self) -> Word:
        while True:
            word = self.take()
            if word.macro is None or not self._enter(word.macro):
                return word

    def discard(self) -> None:
        while self.pending():
            self.take()

    def expand(self, word: Word) -> None:
        """Emits all that comes of the word that the scanner has just read."""
        self.span, self.flags = self.scanner.span, self.scanner.flags
        while True:
            if word.macro is None or not self._enter(word.macro):
                self.result.emit(word, self.span)
            frame = self._unfinished()
            if frame is None:
                return
            word = self._take_from(frame)

    def _enter(self, macro: Macro) -> bool:
        """If the name just taken starts a use of its macro, make the expansion the next thing to be read."""
        span, parameters = self.span, macro.parameters
        if self.flags & FROZEN or (parameters is not None and not self._at_parenthesis()):
            return False
        arguments = _NO_ARGUMENTS if parameters is None else self._arguments(macro, span, len(parameters))
        self.result.expanded_macros.append(macro)
        self.result.expansion_spans = append(self.result.expansion_spans, span)
        tokens = macro.body
        if macro.computed:
            tokens = self.vocabulary.number(str(self._computed(macro)), self.flags, span)
        elif parameters is not None or macro.pastes:
            tokens = self._substitute(macro, span, arguments)
        self._spend(tokens.size + 1, span)
        macro.busy = True
        self._frame = _Frame(tokens, macro, span if tokens is macro.body else i64(0), self._frame)
        return True

    def _spend(self, count: i64, span: i64) -> None:
        self._budget -= count
        if self._budget < 0:
            raise self.result.fatal(span, "preprocessor-limit", f"macros expand to more than {_MAX_TOKENS:,} tokens")

    def _computed(self, macro: Macro) -> int:
        if macro.name == "__VERSION__":
            return self.vocabulary.version
        return int(self.scanner.line) if macro.name == "__LINE__" else self.scanner.string_number

    def _at_parenthesis(self) -> bool:
        frame = self._unfinished()
        if frame is None:
            return self.scanner.peek() == ord("(")
        return frame.at < frame.tokens.size and frame.tokens.code(frame.at) & KIND == t.OPEN

    def _arguments(self, macro: Macro, span: i64, count: int) -> list[Tokens]:
        self.take()
        current = Tokens(_USUAL_ARGUMENT)
        arguments = [current]
        depth: i64 = 0
        while True:
            word = self.take()
            kind = word.kind
            self._spend(1, span)
            if kind == t.END or kind == t.DIRECTIVE:
                cause = "a directive interrupts" if kind == t.DIRECTIVE else "no `)` closes"
                raise self.result.fatal(span, "macro-use", f"{cause} the arguments of `{macro.name}`")
            if depth == 0 and kind == t.CLOSE:
                break
            if depth == 0 and kind == t.COMMA:
                current = Tokens(_USUAL_ARGUMENT)
                arguments.append(current)
                continue
            if kind == t.OPEN:
                depth += 1
            elif kind == t.CLOSE:
                depth -= 1
            current.add(word.code | self.flags, self.span)
        given = 0 if count == 0 and len(arguments) == 1 and not current.size else len(arguments)
        if given != count:
            message = f"`{macro.name}` takes {count} argument{'' if count == 1 else 's'}, not {given}"
            error = self.result.error(span, "macro-use", message)
            error.note("it is defined here", self.result.sources.location(macro.span))
            arguments += [self.vocabulary.number("0", SPACED, span)] * (count - given)
        return arguments

    def _substitute(self, macro: Macro, span: i64, arguments: list[Tokens]) -> Tokens:
        body = macro.body
        expanded: list[Tokens | None] = [None] * len(arguments)
        tokens = Tokens(body.size + _USUAL_ARGUMENT)
        pasting = False
        operand_start: i64 = 0
        at: i64 = 0
        while at < body.size:
            code = body.code(at)
            at += 1
            if code & KIND == t.PASTE:
                if at == 1 or at == body.size:
                    self.result.error(span, "macro-use", "`##` needs a token on each side")
                pasting = True
                continue
            joint, index = tokens.size, (code >> PARAMETER_SHIFT) - 1
            if index >= 0:
                raw = pasting or (at < body.size and body.code(at) & KIND == t.PASTE)
                argument = arguments[index] if raw else expanded[index]
                if argument is None:
                    argument = expanded[index] = self._expand_argument(arguments[index], span)
                self._spend(argument.size, span)
                for position in range(argument.size):
                    tokens.add(argument.code(position), argument.span(position))
            elif code & KIND == t.HASH and at < body.size and body.code(at) >> PARAMETER_SHIFT:
                string = self._quoted(arguments[(body.code(at) >> PARAMETER_SHIFT) - 1])
                tokens.add(string.code | code & SPACED, span)
                self._spend(string.length, span)
                at += 1
            else:
                tokens.add(code, span)
            if not pasting:
                operand_start = joint
            elif operand_start < joint < tokens.size:
                self._paste(tokens, joint, span)
            pasting = False
        return tokens

    def _expand_argument(self, argument: Tokens, span: i64) -> Tokens:
        if not self._names_macro(argument):
            return argument
        if self._nesting == _MAX_NESTING:
            raise self.result.fatal(span, "preprocessor-limit", f"macro arguments nest more than {_MAX_NESTING} deep")
        self._nesting += 1
        outer = self._frame
        self._frame = _Frame(argument, None, 0, outer)
        tokens = Tokens(argument.size + _USUAL_ARGUMENT)
        while (word := self.next()).kind != t.END:
            tokens.add(word.code | self.flags, self.span)
        self._frame = outer
        self._nesting -= 1
        return tokens

    def _names_macro(self, tokens: Tokens) -> bool:
        for at in range(tokens.size):
            if self.vocabulary.word_of(tokens.code(at)).macro is not None:
                return True
        return False

    def _paste(self, tokens: Tokens, joint: i64, span: i64) -> None:
        left, right = self.vocabulary.word_of(tokens.code(joint - 1)), self.vocabulary.word_of(tokens.code(joint))
        text = left.text + right.text
        if len(text) > MAX_WORD:
            raise self.result.fatal(span, "preprocessor-limit", f"`##` makes a token of {len(text)} characters")
        word = first_word(self.vocabulary, text)
        if word.text == text:
            tokens.merge(joint - 1, word.code | tokens.code(joint - 1) & SPACED, span)
        else:
            self.result.error(span, "macro-use", f"pasting `{left.text}` and `{right.text}` does not make one token")

    def _quoted(self, tokens: Tokens) -> Word:
        text = self.vocabulary.spell(tokens).replace("\\", "\\\\").replace('"', '\\"')
        return self.vocabulary.unique(t.STRING, f'"{text}"')

"""Prints function bodies as statements, in the language that a `Syntax` describes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from shadewright.back.text import expressions
from shadewright.back.text.expressions import Expression, member, prefix, subscript
from shadewright.back.text.inlining import Plan, Use, is_unnameable
from shadewright.back.text.names import Namer
from shadewright.base.diagnostics import ShaderError
from shadewright.grammar import op
from shadewright.ir import ops
from shadewright.ir.effects import WRITES, effects_of
from shadewright.ir.nodes import Function, Region, Type, Value
from shadewright.ir.opcode_maps import OpcodeSet, OpcodeTable
from shadewright.ir.program import Program, is_constant
from shadewright.ir.rewrite import is_empty
from shadewright.ir.types import VOID
from shadewright.spirv import forms

INDENT: Final = "    "
# What a spelling gives when it has printed its own statements.
NOTHING: Final[Expression] = expressions.EMPTY
_NO_OPCODES: Final = OpcodeSet()
_COMPOUND: Final = OpcodeTable({
    op.IAdd: "+=", op.FAdd: "+=", op.ISub: "-=", op.FSub: "-=", op.IMul: "*=", op.FMul: "*=", op.FDiv: "/=",
    op.VectorTimesScalar: "*=", op.BitwiseAnd: "&=", op.BitwiseOr: "|=", op.BitwiseXor: "^=",
})  # fmt: skip


@final
class Spelling:
    """An infix or prefix operator (with a precedence), a function's name (without), or code that builds the text."""

    def __init__(
        self, text: str, precedence: int = 0, build: Callable[[Printer, Value], Expression] | None = None
    ) -> None:
        self.text = text
        self.precedence = precedence
        self.build = build


class Syntax:
    """One language. The defaults are C's."""

    def __init__(self, language: str, program: Program, namer: Namer, spellings: OpcodeTable[Spelling]) -> None:
        self.language = language
        self.program = program
        self.namer = namer
        self.spellings = spellings
        # The opcodes whose spelling writes an operand more than once.
        self.repeating = _NO_OPCODES
        # Whether compilers work out an index that is computed from constants, and refuse one that is past the end.
        self.folds_indexes = False
        # Whether loops have WGSL's form, and a switch's cases end by themselves.
        self.has_continuing = False
        # Global variables and named constants, and functions; a back end fills these in before it prints bodies.
        self.globals: dict[Value, Expression] = {}
        self.functions: dict[Function, str] = {}
        # By the type's index.
        self._type_names = vec[str]([""] * program.types.count)
        self.member_namer = namer
        self._members: dict[Type, list[str]] = {}

    def refusal(self, span: int, what: str, help: str | None = None) -> ShaderError:
        return self.program.refusal(span, "target-lacks", f"{self.language} has no {what}", help)

    def unknown(self, span: int, what: str) -> ShaderError:
        """For something that the back end's tables lack."""
        return self.refusal(span, f"counterpart of {what}")

    def type_name(self, type: Type, span: int) -> str:
        """`span` is for the refusal, if the language has no such type."""
        if not self.has_name(type):
            self.name_type(type, self.spell_type(type, span))
        return self._type_names[type.index]

    def has_name(self, type: Type) -> bool:
        return type.index < len(self._type_names) and len(self._type_names[type.index]) > 0

    def name_type(self, type: Type, name: str) -> None:
        while len(self._type_names) <= type.index:
            self._type_names = append(self._type_names, "")
        self._type_names[type.index] = name

    def spell_type(self, type: Type, span: int) -> str:
        """Asked once for each type."""
        raise NotImplementedError

    def declare(self, type: Type, name: str, span: int) -> str:
        """A variable, without its initializer."""
        return f"{self.type_name(type, span)} {name}"

    def declare_value(self, value: Value, name: str) -> str:
        """A name for a value, which is never assigned again."""
        return self.declare(value.type, name, value.span)

    def define(self, type: Type, declaration: str, name: str, initializer: Expression) -> str:  # noqa: ARG002
        """The line that declares `name` with its first value."""
        return f"{declaration} = {initializer.text};"

    def constant(self, value: Value, span: int) -> Expression:
        """Any global value that is not in `globals`."""
        raise NotImplementedError

    def misjudges(self, type: Type, index: Value) -> bool:  # noqa: ARG002
        """Whether compilers would hold this index against the length, although one of the two can be specialized."""
        return False

    def member_names(self, struct: Type) -> list[str]:
        names = self._members.get(struct)
        if names is None:
            names = self._members[struct] = self.member_namer.members([each.name for each in struct.members])
        return names

    def name_members(self, struct: Type, names: list[str]) -> None:
        """For a struct that the language itself declares."""
        self._members[struct] = names

    def discard_result(self, expression: Expression) -> str:
        return expression.text

    def attribute(self, construct: Value) -> str:  # noqa: ARG002
        """What goes before a loop, if or switch, with its space."""
        return ""

    def case_labels(self, labels: list[str], is_default: bool) -> str:
        return " ".join([f"case {label}:" for label in labels] + ["default:"] * is_default)

    def expression(self, value: Value, span: int) -> Expression:
        """Of a global value."""
        found = self.globals.get(value)
        if found is None:
            found = self.globals[value] = self.constant(value, span)
        return found


@final
class Printer:
    """A pointer's expression is the place that it points to. The function must have no results or loop parameters."""

    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.lines: list[str] = []
        self.indent = ""
        self.span = 0
        # If it is set, it gets the span behind each line, by its index.
        self.spans: dict[int, int] | None = None
        # Of the function's values, by their marks.
        self._uses = vec[Use]()
        # Counts what cannot stand in a for statement's header.
        self._declarations: i64 = 0

    def line(self, text: str, ending: str = "") -> None:
        if self.spans is not None:
            self.spans[len(self.lines)] = self.span
        self.lines.append(f"{self.indent}{text}{ending}")

    def of(self, value: Value) -> Expression:
        return self.syntax.expression(value, self.span) if value.is_global else self._uses[value.mark].expression

    def is_used(self, value: Value) -> bool:
        return self._uses[value.mark].count > 0

    def all_of(self, values: list[Value]) -> list[Expression]:
        return [self.of(value) for value in values]

    def temporary(self, type: Type, initializer: Expression | None = None, name: str = "") -> Expression:
        """Declares a variable here, for a spelling that takes several statements."""
        name = self.syntax.namer.take_local(name)
        declaration = self.syntax.declare(type, name, self.span)
        self.line(
            f"{declaration};" if initializer is None else self.syntax.define(type, declaration, name, initializer)
        )
        self._declarations += 1
        return Expression(name)

    def assignment(self, place: Expression, value: Value) -> Expression:
        """With `+=` and its kin, or `++`, where they say the same. It is for a language whose operators are C's."""
        operator = None if value.is_global else _COMPOUND.get(value.opcode)
        if operator is None or self._uses[value.mark].is_named or self.of(value.operands[0]).text != place.text:
            return Expression(f"{place.text} = {self.of(value).text}")
        step = value.operands[1]
        if step.opcode == op.Constant and step.bits == 1 and value.opcode in (op.IAdd, op.ISub):
            return Expression(place.at(expressions.PRIMARY) + operator[0] * 2)
        return Expression(f"{place.text} {operator} {self.of(step).text}")

    def begin(self, function: Function) -> list[str]:
        """Gives the parameters' names. Call `bind` for any that is not used by its bare name, then `body`."""
        self._uses = Plan(function, self.syntax.repeating).uses
        self.syntax.namer.start_function()
        for parameter in function.body.parameters:
            self.bind(parameter, Expression(self.syntax.namer.take_local(parameter.name)))
        return [self.of(parameter).text for parameter in function.body.parameters]

    def bind(self, value: Value, expression: Expression) -> None:
        self._uses[value.mark].expression = expression

    def body(self, function: Function) -> None:
        """The statements between its braces."""
        self.indent = INDENT
        for variable in function.variables:
            use, self.span = self._uses[variable.mark], variable.span
            if use.count and use.declaration is None:
                initializer = self.of(variable.operands[0]) if variable.operands else None
                self.bind(variable, self.temporary(variable.type.element, initializer, variable.name))
        self._statements(function.body.code, 0, op.Return)
        self.indent = ""

    def part(self, owner: Expression, type: Type, index: Value) -> Expression:
        """A member, element, column or component; `index` is a literal or a value."""
        if type.form == forms.STRUCT:
            return member(owner, self.syntax.member_names(type)[index.bits])
        if (index.opcode == op.SpecConstant or not type.count) and self.syntax.misjudges(type, index):
            index = self.syntax.program.u32(index.bits) if index.opcode == ops.LITERAL else index
            return subscript(owner, self.temporary(index.type, self.of(index), "index").text)
        if index.opcode not in (ops.LITERAL, op.Constant):
            if self.syntax.folds_indexes and not index.is_global and self._is_constant(index):
                return subscript(owner, self.temporary(index.type, self.of(index), "index").text)
            return subscript(owner, self.of(index).text)
        # Beyond the end the result is undefined, and compilers refuse the text.
        number = index.bits if index.bits < (type.count or 1 << 31) else max(type.count - 1, 0)
        if type.form & forms.VECTOR and 0 < type.count <= 4:
            return member(owner, "xyzw"[number])
        return subscript(owner, str(number))

    def _is_constant(self, value: Value) -> bool:
        """Whether its text is made only of constants. What is not named is short, which bounds the recursion."""
        if value.is_global:
            return is_constant(value) or value.opcode == ops.LITERAL
        if self._uses[value.mark].is_named or effects_of(value):
            return False
        return all(self._is_constant(operand) for operand in value.operands)

    def path(self, owner: Expression, type: Type, indexes: list[Value], first: i64 = 0) -> Expression:
        """By the indexes from `first` on."""
        for position in range(first, len(indexes)):
            index = indexes[position]
            owner, type = self.part(owner, type, index), type.part(index.bits)
        return owner

    def spell(self, value: Value) -> Expression:
        spelling = self.syntax.spellings.get(value.opcode)
        if spelling is None:
            raise self.syntax.unknown(value.span, f"Op{ops.name_of(value.opcode)}".replace("OpGLSL.", ""))
        if spelling.build is not None:
            return spelling.build(self, value)
        if not spelling.precedence:
            return expressions.call(spelling.text, self.all_of(value.operands))
        first = self.of(value.operands[0])
        if spelling.precedence == expressions.UNARY:
            return prefix(spelling.text, first)
        return expressions.infix(first, spelling.text, self.of(value.operands[1]), spelling.precedence)

    def _statements(self, code: list[Value], first: i64, implied: i64) -> None:
        """`implied` is the terminator that the end of the braces stands for."""
        for index in range(first, len(code)):
            value = code[index]
            self.span = value.span
            if value.opcode == ops.IF:
                self._if(value, "")
            elif value.opcode == ops.SWITCH:
                self._switch(value)
            elif value.opcode == ops.LOOP:
                self._loop(value, self._counter(code, index))
            elif ops.EXIT <= value.opcode <= ops.BREAK_IF:
                self._jump(value, implied)
            elif value.opcode != implied:
                self._instruction(value)

    def _instruction(self, value: Value) -> None:
        use, declarations = self._uses[value.mark], self._declarations
        if value.opcode == op.Store:
            variable = value.operands[0]
            if not variable.is_global and self._uses[variable.mark].declaration is value:
                self.bind(variable, self.temporary(variable.type.element, self.of(value.operands[1]), variable.name))
                return
        if use.is_dead:
            return
        expression = self.spell(value)
        if value.opcode == op.ImageRead and not use.count:
            # A volatile one. On its own, `T(...);` would read as a declaration.
            self.temporary(value.type, expression)
            return
        if value.type is VOID or not use.count:
            if expression is not NOTHING:
                self.line(expression.text if value.type is VOID else self.syntax.discard_result(expression), ";")
            self._declarations += int(ops.ends_function(value.opcode))
            return
        # A spelling that made its own temporary has named the value already.
        is_temporary = self._declarations > declarations and expression.text.isidentifier()
        if use.is_named and not is_unnameable(value) and not is_temporary:
            name = self.syntax.namer.take_local(value.name)
            self.line(self.syntax.define(value.type, self.syntax.declare_value(value, name), name, expression))
            self._declarations += 1
            expression = Expression(name)
        use.expression = expression

    def _jump(self, value: Value, implied: int) -> None:
        if value.opcode == ops.BREAK_IF:
            condition = self.of(value.operands[0]).text
            self.line(f"break if {condition};" if self.syntax.has_continuing else f"if ({condition}) {{ break; }}")
            self._declarations += 1
        elif value.opcode in (ops.LEAVE, ops.BREAK, ops.CONTINUE) and value.opcode != implied:
            self.line("continue;" if value.opcode == ops.CONTINUE else "break;")

    def _block(self, opening: str, region: Region, implied: int, first: int = 0) -> None:
        """The caller closes the brace."""
        self.line(opening, " {")
        outer, self.indent = self.indent, self.indent + INDENT
        self._statements(region.code, first, implied)
        self.indent = outer
        self._declarations += 1

    def _inlined_start(self, region: Region) -> int:
        """Spells its leading values that print no statement, and gives the index of what follows them."""
        lines = len(self.lines)
        for index, value in enumerate(region.code):
            use = self._uses[value.mark]
            if value.type is VOID or (use.is_named and not is_unnameable(value)) or effects_of(value) & WRITES:
                return index
            self.span = value.span
            self._instruction(value)
            if len(self.lines) > lines:
                # It took statements after all, so it is spelled again in its place.
                del self.lines[lines:]
                return index
        return 0

    def _negated(self, condition: Value) -> Expression:
        return self.of(condition.operands[0]) if self._is_inline_not(condition) else prefix("!", self.of(condition))

    def _is_inline_not(self, value: Value) -> bool:
        return value.opcode == op.LogicalNot and not self._uses[value.mark].is_named

    def _if(self, construct: Value, before: str) -> None:
        first, second, condition = construct.regions[0], construct.regions[1], self.of(construct.operands[0])
        if is_empty(first) and not is_empty(second):
            first, second, condition = second, first, self._negated(construct.operands[0])
        self._block(f"{before}{self.syntax.attribute(construct)}if ({condition.text})", first, 0)
        if not is_empty(second):
            start = self._inlined_start(second)
            inner = second.code[start]
            if inner.opcode == ops.IF and second.code[start + 1].opcode in (ops.EXIT, op.Unreachable):
                self._if(inner, "} else ")
                return
            self._block("} else", second, 0, start)
        self.line("}")

    def _switch(self, construct: Value) -> None:
        syntax, selector = self.syntax, construct.operands[0]
        self.line(f"{syntax.attribute(construct)}switch ({self.of(selector).text}) {{")
        outer, self.indent = self.indent, self.indent + INDENT
        for case in construct.regions:
            labels = [self.of(syntax.program.scalar(selector.type, bits)).text for bits in case.labels]
            self._block(syntax.case_labels(labels, case.is_default), case, ops.LEAVE if syntax.has_continuing else 0)
            if case.code[-1].opcode == op.Unreachable and not syntax.has_continuing:
                self.line(f"{INDENT}break;")
            self.line("}")
        self.indent = outer
        self.line("}")

    def _counter(self, code: list[Value], index: int) -> Value | None:
        """The variable that is declared just before the loop at `index`, if nothing after the loop names it."""
        store = code[index - 1]
        if not index or store.opcode != op.Store or store.operands[0].is_global:
            return None
        use = self._uses[store.operands[0].mark]
        is_inside = use.declaration is store and index + 1 < len(code) and use.last < code[index + 1].mark
        return use.value if is_inside and use.value.type.element.form & forms.NUMBER else None

    def _loop(self, construct: Value, counter: Value | None) -> None:
        body, continuing = construct.regions[0], construct.regions[1]
        attribute, step = self.syntax.attribute(construct), self._as_header(continuing)
        start = self._inlined_start(body)
        condition = self._leading_condition(body.code[start]) if step is not None else ""
        if step is not None:
            declaration = self.lines.pop().strip() if step and counter is not None else ";"
            opening = f"for ({declaration} {condition}; {step})" if step else f"while ({condition or 'true'})"
            if self.syntax.has_continuing and not step and not condition:
                opening = "loop"
            self._block(attribute + opening, body, ops.CONTINUE, start + 1 if condition else start)
        elif self.syntax.has_continuing:
            self._block(f"{attribute}loop", body, ops.CONTINUE, start)
            self._nested("continuing", continuing)
        elif not _continues_early(body, True):
            self._block(f"{attribute}while (true)", body, ops.CONTINUE, start)
            self._nested("", continuing)
        else:
            self._gated_loop(construct, attribute, start)
        self.line("}")

    def _nested(self, opening: str, region: Region) -> None:
        outer, self.indent = self.indent, self.indent + INDENT
        if opening:
            self._block(opening, region, 0)
            self.line("}")
        else:
            self._statements(region.code, 0, 0)
        self.indent = outer

    def _gated_loop(self, construct: Value, attribute: str, start: int) -> None:
        """`continue` goes to the top, so the continuing statements stand there, and are skipped the first time."""
        again = self.syntax.namer.take_local("again")
        self.line(f"{attribute}for (bool {again} = false; ; {again} = true) {{")
        self._nested(f"if ({again})", construct.regions[1])
        outer, self.indent = self.indent, self.indent + INDENT
        self._statements(construct.regions[0].code, start, ops.CONTINUE)
        self.indent = outer
        self._declarations += 1

    def _as_header(self, continuing: Region) -> str | None:
        """The step of a for statement, if the region is only assignments and calls."""
        if any(value.regions for value in continuing.code):
            return None
        lines, declarations = len(self.lines), self._declarations
        self._statements(continuing.code, 0, 0)
        steps = [line.strip().removesuffix(";") for line in self.lines[lines:]]
        del self.lines[lines:]
        is_simple = self._declarations == declarations and not any("{" in step or ";" in step for step in steps)
        return ", ".join(steps) if is_simple and (len(steps) < 2 or not self.syntax.has_continuing) else None

    def _leading_condition(self, first: Value) -> str:
        """Of `if (c) break;` at the top of a loop: the condition for going on."""
        if first.opcode != ops.IF or len(first.regions[0].code) != 1 or len(first.regions[1].code) != 1:
            return ""
        ends = first.regions[0].code[0].opcode, first.regions[1].code[0].opcode
        if ends == (ops.EXIT, ops.BREAK):
            return self.of(first.operands[0]).text
        return self._negated(first.operands[0]).text if ends == (ops.BREAK, ops.EXIT) else ""


def _continues_early(region: Region, is_body: bool) -> bool:
    if not is_body and region.code[-1].opcode == ops.CONTINUE:
        return True
    for value in region.code:
        if value.opcode != ops.LOOP and any(_continues_early(inner, False) for inner in value.regions):
            return True
    return False

"""Finds everything that a word or a number can mean."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from shadewright.api.options import GrammarOrPath, as_grammar
from shadewright.base.diagnostics import UsageError
from shadewright.base.suggest import closest
from shadewright.base.target import SPIRV_1_0, spirv_version_name
from shadewright.device import explain as vulkan
from shadewright.explanations.catalogue import entry, section
from shadewright.grammar.load import vuid_name
from shadewright.grammar.specs import NEVER, VALUE_ENUM, Grammar, Spec

_SPECIFICATION = "https://registry.khronos.org/vulkan/specs/latest/html/vkspec.html"
# Small numbers mean something in dozens of kinds; these are the ones that other tools print bare.
_NUMBERED_KINDS = ("Capability", "BuiltIn", "Decoration", "StorageClass", "ExecutionMode", "ExecutionModel")


class Meaning(NamedTuple):
    kind: str
    name: str
    lines: list[str]


class Explanation(NamedTuple):
    subject: str
    meanings: list[Meaning]

    def to_dict(self) -> dict[str, object]:
        return {"subject": self.subject, "meanings": [meaning._asdict() for meaning in self.meanings]}

    def __str__(self) -> str:
        wrapper = textwrap.TextWrapper(100, "  ", "  ", break_long_words=False, break_on_hyphens=False)
        blocks = [[f"{each.kind} {each.name}", *map(wrapper.fill, each.lines)] for each in self.meanings]
        return "\n\n".join("\n".join(block) for block in blocks)


def explain(subject: str | int, grammar: GrammarOrPath = None) -> Explanation:
    """A diagnostic code, a VUID, a SPIR-V or Vulkan name, or a number. Raises `UsageError` if it means nothing."""
    tables, text = as_grammar(grammar), str(subject).strip("[] ")
    if rule := re.fullmatch(r"(?:VUID-)?\w+-[\w-]+-([0-9]{5})|(0[0-9]{4})", text):
        meanings = list(_rule(int(rule[1] or rule[2])))
    elif re.fullmatch(r"[0-9]{1,10}|0x[0-9a-fA-F]{1,8}", text):
        meanings = list(_numbered(tables, int(text, 16 if "x" in text else 10)))
    else:
        meanings = list(_named(tables, text))
    if not meanings:
        raise UsageError(f"nothing is known as {text!r}{_suggestion(tables, text)}")
    return Explanation(text, meanings)


def _rule(number: int) -> Iterator[Meaning]:
    from shadewright.grammar.vuid_tables import VUIDS

    if number in VUIDS:
        from shadewright.validate.interface import describe_builtin_rule

        text = entry("vuids", str(number)) or describe_builtin_rule(number)
        name = vuid_name(number)
        yield Meaning("Vulkan rule", name, [text or "No diagnostic cites this rule.", f"{_SPECIFICATION}#{name}"])


def _numbered(grammar: Grammar, number: int) -> Iterator[Meaning]:
    kinds = [grammar.core.kind(name) for name in _NUMBERED_KINDS]
    for spec in [*(kind.enumerant(number) for kind in kinds), grammar.core.instruction(number)]:
        if spec is not None:
            yield _token(grammar, spec)
    yield from _rule(number)


def _named(grammar: Grammar, name: str) -> Iterator[Meaning]:
    if text := entry("codes", name):
        yield Meaning("diagnostic", name, text.splitlines())
    for spec in _tokens(grammar).get(name, []):
        yield _token(grammar, spec)
    if name in grammar.extensions:
        brought = {spec.name for specs in _tokens(grammar).values() for spec in specs if _brings(name, spec)}
        lines = [f"Its capabilities: {', '.join(sorted(brought))}."] if brought else []
        yield Meaning("SPIR-V extension", name, lines + vulkan.vulkan_needs(name))
    elif grammar.core.kind("Capability").value_of(name) < 0 and (lines := vulkan.vulkan_needs(name)):
        yield Meaning("Vulkan", name, lines)


def _brings(extension: str, spec: Spec) -> bool:
    return spec.kind_name == "Capability" and extension in spec.extensions


def _tokens(grammar: Grammar) -> dict[str, list[Spec]]:
    named = [(name, grammar.core.instruction(opcode)) for name, opcode in grammar.core.opcodes().items()]
    for kind in map(grammar.core.kind, grammar.core.kind_names()):
        named += [(name, kind.enumerant(value)) for name, value in kind.values().items() if kind.category >= VALUE_ENUM]
    tokens: dict[str, list[Spec]] = {}
    for name, spec in named:
        tokens.setdefault(name, []).extend([spec] if spec else [])
    return tokens


def _token(grammar: Grammar, spec: Spec) -> Meaning:
    sources = spec.extensions.copy()
    if SPIRV_1_0 <= spec.version < NEVER:
        sources.insert(0, f"SPIR-V {spirv_version_name(spec.version)}")
    lines = [f"It comes with {' or '.join(sources)}."] if sources else []
    capabilities = [grammar.name_of("Capability", value) for value in spec.capabilities]
    if spec.kind_name == "Capability":
        lines += [f"It implies {' and '.join(capabilities)}."] if capabilities else []
        lines += vulkan.vulkan_needs(spec.name)
    elif capabilities:
        lines.append(f"It needs the capability {' or '.join(capabilities)}.")
    return Meaning(spec.kind_name or "opcode", f"{spec.name} ({spec.value})", lines)


def _suggestion(grammar: Grammar, text: str) -> str:
    names = [*section("codes"), *_tokens(grammar), *sorted(grammar.extensions), *vulkan.vulkan_names()]
    close = closest(text, names)
    return f"; did you mean {close}?" if close else ""

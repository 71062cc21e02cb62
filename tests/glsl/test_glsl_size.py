"""A shader that is too large to compile in 2 GB is refused."""

import pytest

import shadewright as sw
from shadewright.front.glsl import unit
from shadewright.front.glsl.preprocessor import scanner

HEAD = "#version 460\nlayout(binding = 0) buffer B { float x; mat4 m; };\nconst mat4 c = mat4(2);\n"


@pytest.fixture
def shrink(monkeypatch):
    """Interpreted code would take a minute to reach the limits, so it gets smaller ones."""
    if sw.is_compiled():
        return 1
    monkeypatch.setattr(scanner, "MAX_TOKENS", scanner.MAX_TOKENS // 1000)
    monkeypatch.setattr(unit, "MAX_INSTRUCTIONS", unit.MAX_INSTRUCTIONS // 1000)
    return 1000


@pytest.mark.parametrize(
    ("before", "piece", "after", "count", "limit"),
    [
        ("void main() {", "x = x + x;\n", "}", 510_000, "tokens"),
        ("void main() {}\n#define A", " 1", "", 3_001_000, "tokens"),
        ("void main() {", "m += m;\n", "}", 110_000, "instructions"),
        ("void main() {", "c * c;\n", "}", 10_000, "instructions"),
        ("void main() {}\n", "void fN() { m += m + m + m + m + m + m + m + m; }\n", "", 16_000, "instructions"),
    ],
    ids=["statements", "a directive", "wide operations", "folded operations", "many functions"],
)  # fmt: skip
def test_a_dense_shader_is_refused(shrink, before, piece, after, count, limit):
    pieces = [piece.replace("N", str(number)) for number in range(count // shrink)]
    (error,) = sw.check(sw.Shader.from_glsl(HEAD + before + "".join(pieces) + after, "comp")).diagnostics
    assert (error.code, limit in error.message, error.line > 3) == ("limit", True, True)


def test_skipped_text_does_not_count(shrink):
    text = HEAD + "#if 0\n" + "x = x + x;\n" * (510_000 // shrink) + "#endif\nvoid main() {}"
    assert sw.check(sw.Shader.from_glsl(text, "comp")).diagnostics == []

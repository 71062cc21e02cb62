"""The preprocessor: what comes out, and what is refused."""

import pytest

import shadewright as sw
from shadewright.front.glsl.extensions import PREDEFINED
from shadewright.front.glsl.preprocessor.driver import preprocess

HEADERS = {
    "a.h": '#include "lib/b.h"\nA',
    "lib/b.h": '#pragma once\n#include "c.h"\nB',
    "lib/c.h": "C",
    "loop.h": '#include "loop.h"',
    "bad.h": "\n#define BAD (1 + true)\nint a = BAD;",
}


def run(text, version="460", **defines):
    return preprocess(f"#version {version}\n{text}", "main.comp", defines, HEADERS, PREDEFINED["comp"])


def spelled(result):
    return " ".join(result.vocabulary.word_of(result.tokens.code(at)).text for at in range(result.tokens.size - 1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#define A B\n#define B A + 1\nA B", "A + 1 B + 1"),
        ("#define F(a, b) b a\nF((1, 2), F(3, 4)) F", "4 3 ( 1 , 2 ) F"),
        ("#define F (a)\nF(1)", "( a ) ( 1 )"),
        ("#define F(a) a\n#define G F\nG\n(1)", "1"),
        ("#define J(a, b) a##b\n#define X 1\n#define K(a) J(a, u)\nJ(X, 2) K(X) J(<, <=) J(, x)", "X2 1u <<= x"),
        ("#define A 1\n#undef A\n#define A 2\n#define A  2\nA", "2"),
        ("#if 1 + 2 * 3 == 7 && !defined(A) && (1 || B)\na\n#elif 1\nb\n#else\nc\n#endif", "a"),
        ("#if 0\n#if garbage $ '\n#else\nx\n#endif\n#elif -7 / 2 == -3 && 0x10 == 020\ny\n#endif", "y"),
        ("#ifdef GL_EXT_ray_query\nVULKAN __VERSION__\n#endif\n#ifdef GL_ES\nno\n#endif", "100 460"),
        ("#if 0\na\n/*\n#else\n*/ b // /*\nc \\\n#else\n\n # else\n__LINE__\n#endif", "11"),
        ("GL_COMPUTE_SHADER GL_VERTEX_SHADER", "1 GL_VERTEX_SHADER"),
        (
            "abcdefgh_1_ijklmnopq abcdefgh_2_ijklmnopq\n#define abcdefgh_2_ijklmnopq 2\nabcdefgh_1_ijklmnopq abcdefgh_2_ijklmnopq",
            "abcdefgh_1_ijklmnopq abcdefgh_2_ijklmnopq abcdefgh_1_ijklmnopq 2",
        ),
        ("#if 0\n" + "a / b\n\n" * 20 + "#endif\n__LINE__ ?", "44 ?"),
        ("__LINE__\n#line 40 7\n__LINE__ __FILE__", "2 40 7"),
        ("a/**/b // c \\\n d\ne\\\nf 1.e-3+.5f>>=2", "a b ef 1.e-3 + .5f >>= 2"),
        ("a\r\n#define B \\\r\n 2\r\nB\r#undef B\rB /* \udcff é */", "a 2 B"),
        ('#include "a.h"\n#include "lib\\b.h"\n#include <lib/c.h>', "C B A C"),
        ("#\n#pragma anything $\n  #  define A 1\nA", "1"),
    ],
)
def test_tokens(text, expected):
    result = run(text)
    assert (spelled(result), result.diagnostics) == (expected, [])


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("a $", "bad-token", 2),
        ("a é", "bad-token", 2),
        ("\n/* open", "bad-token", 3),
        ('"open', "bad-token", 2),
        ("#iff", "directive", 2),
        ("#endif", "directive", 2),
        ("#if 1\n\n", "directive", 2),
        ("#if 1\n#else\n#else\n#endif", "directive", 4),
        ("#if 1 / 0\n#endif", "directive", 2),
        (f"#if {'(' * 5000}\n#endif", "directive", 2),
        ("#version 450", "directive", 2),
        ("#extension all : require", "directive", 2),
        ("#line 90\n#error set N", "error-directive", 90),
        ('#include "none.h"', "include", 2),
        ('#include "loop.h"', "include", 1),
        ("#define GL_A", "macro-definition", 2),
        ("#define A 1\n#define A 2", "macro-definition", 3),
        ("#define F(a, a)", "macro-definition", 2),
        ("#define F(a) a\nF(1, 2)", "macro-use", 3),
        ("#define F(a) a\nF(1", "macro-use", 3),
        ("#define F(a, b) a##b\nF(+, x)", "macro-use", 3),
        ("#define F(a) a a a a a a a a\n" + "F(" * 12 + "x" + ")" * 12, "preprocessor-limit", 3),
        ("#define F(a) a\n" + "F(" * 300 + ")" * 300, "preprocessor-limit", 3),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors(text, code, line):
    assert [(each.code, each.line) for each in run(text).diagnostics] == [(code, line)]


def test_essl_does_not_read_an_undefined_name_as_zero():
    assert run("#if A\n#endif").diagnostics == []
    assert [each.code for each in run("#if A\n#endif", "310 es").diagnostics] == ["directive"]


def test_many_names_stay_apart():
    names = [f"{'n' * (number % 24)}_{number}" for number in range(3000)]
    text = "".join(f"#define {name} {number}\n" for number, name in enumerate(names)) + " ".join(names)
    assert spelled(run(text)).split() == [str(number) for number in range(3000)]


def test_defines_come_before_the_text():
    assert spelled(run("N F(2)", N="4", **{"F(x)": "x * x"})) == "4 2 * 2"


def test_an_error_is_traced_through_macros_and_includes():
    shader = sw.Shader.from_glsl('#version 460\n#include "bad.h"\nvoid main() {}', name="a.comp", includes=HEADERS)
    (error,) = sw.check(shader).diagnostics
    assert (error.file, error.line) == ("bad.h", 3)
    assert [(note.location.file, note.location.line) for note in error.remarks] == [("bad.h", 2), ("a.comp", 2)]


def test_files_with_a_byte_order_mark_and_stray_bytes(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/n.h").write_bytes(b"\xef\xbb\xbfconst int n = 1; // \xe9\r\n")
    (tmp_path / "a.comp").write_bytes(b"\xef\xbb\xbf#version 460\r\n#include <n.h>\r\nvoid main() { int a[n]; }")
    assert sw.check(sw.load(tmp_path / "a.comp", include_dirs=[tmp_path / "lib"])).diagnostics == []

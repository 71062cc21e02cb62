import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import support

import shadewright as sw
from shadewright.front.wgsl.driver import check_wgsl
from shadewright.front.wgsl.pipeline import create_pipeline


def places(text):
    return [(each.code, each.line, each.column) for each in check_wgsl(text).diagnostics]


@pytest.mark.parametrize(
    "text",
    [
        "const a=array<vec2<i32>,select(1,2,2>1)>();",
        "fn f(){var a:vec2<i32>=vec2(1);a.x>>=1;let b=a.x<a.y||a.y>a.x;_=a.x--1;}",
        "/* a /* nested */ comment */ const Δέλτα = 0x1.8p1f; const_assert Δέλτα == 3;",
        "fn f(){let a=1;_=" + "a+" * 20000 + "a;}",
        "fn f(a:i32){" + "if a==1{}else " * 2000 + "{}}",
        "fn f()" + "{" * 127 + "}" * 127,
        "".join(f"const a{i}=a{i + 1};" for i in range(3000)) + "const a3000=1;",
    ],
    ids=["templates", "operators", "unicode", "chain", "else-if", "braces", "declarations"],
)
def test_accepted(text):
    assert places(text) == []


def test_recovers_at_each_statement_and_declaration():
    text = "fn f() {\n let a = ;\n if { x; }\n a b;\n}\nconst = 1;\nfn g() {}"
    assert places(text) == [("wgsl-syntax", *place) for place in [(2, 10), (3, 5), (4, 4), (6, 7)]]


@pytest.mark.parametrize("text", ["const a=" + "(" * 9999, "const a=" + "-" * 9999, "fn f()" + "{" * 9999], ids="(-{")
def test_deep_nesting_is_one_diagnostic(text):
    assert [code for code, _, _ in places(text)] == ["limit"]


def test_a_files_byte_order_mark_line_ends_and_tabs_keep_columns():
    for data in (b"\n const a = b;", b"\xef\xbb\xbf\r\n\tconst a = b;"):
        (error,) = sw.check(sw.Shader.from_bytes(data, "a.wgsl")).diagnostics
        assert (error.code, error.line, error.column) == ("wgsl-name", 2, 12)


def test_mutated_programs_get_a_verdict_with_a_place():
    chance = random.Random(5)
    programs = [
        re.findall(r"[\w.]+|\S", re.sub("//.*", "", path.read_text())) for path in sorted(support.CASES.rglob("*.wgsl"))
    ]
    accepted = 0
    for _ in range(1500):
        tokens = chance.choice(programs).copy()
        at = chance.randrange(len(tokens))
        tokens[at : at + chance.randrange(3)] = chance.choices(chance.choice(programs), k=chance.randrange(3))
        program = check_wgsl(" ".join(tokens))
        assert all(each.line and str(each) for each in program.diagnostics)
        accepted += program.ok and create_pipeline(program, None).ok
    assert 0 < accepted < 1500


@pytest.mark.skipif(not sw.is_compiled(), reason="millions of tokens take the interpreted build too long")
def test_tokens_are_limited():
    main = "@compute @workgroup_size(1) fn main() { }"
    assert sw.compile(sw.Shader.from_wgsl(";" * 499_987 + main)).code
    with pytest.raises(sw.ShaderError, match="at most 500,000 tokens, not 500,001"):
        sw.compile(sw.Shader.from_wgsl(";" * 499_987 + main + ";"))
    assert sw.check(sw.Shader.from_wgsl(";" * 4_000_000)).ok
    assert places(";" * 100 + "\n" + ";" * 3_999_901) == [("limit", 2, 262_143)]


def test_words_that_share_a_key_or_a_slot_stay_apart():
    names = [f"{start}{at}{end}" for start in ("a", "é", "long_enough_name_") for at in range(700) for end in ("", "x")]
    text = "".join(f"const {name}={at};const_assert {name}=={at};" for at, name in enumerate(names))
    assert places(text) == []
    assert places("".join(f"const {name}=1;" for name in "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")) == []


@pytest.mark.skipif(not sw.is_compiled(), reason="only compiled nodes are freed without Python's guard")
@pytest.mark.parametrize(("before", "after"), [("- " * 250, ""), ("(" * 120, ("+0" * 31 + ")") * 120)], ids=["-", "+"])
def test_a_chain_of_deep_expressions_is_freed_on_a_small_stack(before, after):
    text = "const a0 = 1;" + "".join(f"const a{at + 1} = {before}a{at}{after};" for at in range(120))
    text += "fn f() " + "{" * 200 + "let x = a120;" + "}" * 200
    former = threading.stack_size(512 << 10)
    try:
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(places, text).result() == []
    finally:
        threading.stack_size(former)

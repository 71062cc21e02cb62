import pytest
import support
from wgsl.control_flow_programs import Generator

import shadewright as sw
from shadewright.front.wgsl.driver import check_wgsl
from shadewright.front.wgsl.uniformity.expressions import Evaluator
from shadewright.front.wgsl.uniformity.graph import Summary
from shadewright.front.wgsl.uniformity.walk import Walk

HEADER = (
    "enable subgroups; @group(0) @binding(0) var<uniform> u: u32; @group(0) @binding(1) var<storage> ro: array<u32>;"
    "@group(0) @binding(2) var<storage, read_write> rw: array<u32>; var<workgroup> w: array<u32, 4>;"
    "var<workgroup> counter: atomic<u32>; var<private> mine: u32;"
    "@group(0) @binding(3) var image: texture_storage_2d<r32uint, read_write>;\n"
)
HELPERS = """
fn sync() { workgroupBarrier(); }
fn sync_if(x: u32) { if x > 0 { sync(); } }
fn sync_through(p: ptr<function, u32>) { sync_if(*p); }
fn first(a: u32, b: u32) -> u32 { return a; }
fn chosen(a: u32) -> u32 { if a > 0 { return 1; } return 2; }
fn tainted() -> u32 { return mine; }
fn put(p: ptr<function, u32>, x: u32) -> bool { *p = x; return true; }
fn load(p: ptr<workgroup, u32>) { _ = workgroupUniformLoad(p); }
"""


def compute(body, inputs=""):
    """`B` is a barrier, `S` a subgroup operation and `T` a barrier under a test of `x`; `n` varies."""
    body = (
        body.replace("T;", "if x > 0 { B; }").replace("B;", "workgroupBarrier();").replace("S;", "_ = subgroupElect();")
    )
    main = f"@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) n: u32{inputs}) {{ {body} }}"
    return HEADER + main + HELPERS


def found(text, **options):
    return [(each.code, each.severity) for each in sw.check(sw.Shader.from_wgsl(text), **options).diagnostics]


FAILS = [("wgsl-uniformity", "error")]
WARNS = [("wgsl-uniformity", "warning")]


@pytest.mark.parametrize(
    ("uniform", "varying"),
    [
        ("if u > 0 { B; }", "if n > 0 { B; }"),
        ("if n > 0 { } B;", "if n > 0 { return; } B;"),
        ("if u > 0 { return; } else if n > 0 { } B;", "if n > 0 { } else if u > 0 { return; } B;"),
        ("switch n { default { break; } } B;", "switch n { case 1 { return; } default { } } B;"),
        ("loop { if n > 0 { break; } } B;", "loop { B; if n > 0 { break; } }"),
        ("loop { B; if n > 0 { return; } break; }", "loop { if n > 0 { break; } if u > 0 { return; } } B;"),
        ("loop { B; continuing { break if u > 0; } }", "loop { B; continuing { break if n > 0; } }"),
        ("while u > 0 { if u > 1 { continue; } B; }", "while u > 0 { if n > 1 { continue; } B; }"),
        ("for (var i = 0u; i < 4; i += n) { B; break; }", "for (var i = 0u; i < 4; i += n) { B; }"),
        ("return; if n > 0 { B; }", "if n > 0 { B; } return;"),
        ("_ = u > 0 && workgroupUniformLoad(&counter) > 0;", "_ = n > 0 || workgroupUniformLoad(&counter) > 0;"),
        ("var x = n; x = 0; T;", "var x = n; x += 1; T;"),
        ("var x = 0u; if u > 0 { x = n; return; } T;", "var x = 0u; if n > 0 { x = 1; } T;"),
        ("var x = n; if u > 0 { x = 0; } else { x = 1; } T;", "var x = n; if u > 0 { x = 0; } T;"),
        ("var x = 0u; while u > 0 { T; x = n; x = 0; }", "var x = 0u; while u > 0 { while u > 1 { T; } x = n; }"),
        ("var x = 0u; loop { if u > 0 { break; } x = n; return; } T;", "var x = 0u; while u > 0 { x = n; } T;"),
        (
            "var x = n; loop { x = 0; if u > 0 { break; } } T;",
            "var x = n; loop { if u > 0 { break; } x = 0; break; } T;",
        ),
        (
            "var x = 0u; while u > 0 { T; x = n; if u > 1 { break; } x = 0; }",
            "var x = 0u; while u > 0 { T; x = n; if u > 1 { continue; } x = 0; }",
        ),
        ("var v = vec2(n); v.yx = vec2(); let x = v.x; T;", "var v = vec2(n); v.x = 0; let x = v.x; T;"),
        ("var v = vec2(u); v[u] = 0; let x = v.x; T;", "var v = vec2(u); v[n] = 0; let x = v.x; T;"),
        ("var x = n; let p = &x; *p = 0; T;", "var x = 0u; let p = &x; *p = n; T;"),
        ("var i = 0u; let p = &w[i]; i = n; load(p);", "let p = &w[n]; load(p);"),
        ("let x = ro[u] + arrayLength(&rw); T;", "let x = rw[u]; T;"),
        ("let x = workgroupUniformLoad(&counter); T;", "let x = atomicLoad(&counter); T;"),
        ("let x = textureDimensions(image).x; T;", "let x = textureLoad(image, vec2(0)).x; T;"),
        ("sync_if(u);", "sync_if(n);"),
        ("if u > 0 { sync(); }", "if n > 0 { sync(); }"),
        ("var x = u; sync_through(&x);", "var x = n; sync_through(&x);"),
        ("let x = first(u, n); T;", "let x = first(n, u); T;"),
        ("let x = chosen(u); T;", "let x = chosen(tainted()); T;"),
        ("var x = n; put(&x, u); T;", "var x = u; put(&x, n); T;"),
        ("var x = n; _ = put(&x, 0) && u > 0; T;", "var x = n; _ = u > 0 && put(&x, 0); T;"),
        ("if subgroupAdd(u) > 0 { S; }", "if subgroupAdd(u) > 0 { B; }"),
        ("if subgroupMax(u) > 0 { S; }", "if subgroupExclusiveAdd(u) > 0 { S; }"),
        ("_ = subgroupShuffleUp(n, u) + subgroupShuffle(u, n);", "_ = subgroupShuffleXor(u, n);"),
    ],
)
def test_rules(uniform, varying):
    assert found(compute(uniform)) == []
    assert found(compute(varying)) == FAILS


@pytest.mark.parametrize(
    ("builtin", "barrier", "subgroup"),
    [
        ("num_subgroups", [], []),
        ("subgroup_size", [], []),
        ("subgroup_id", FAILS, []),
        ("workgroup_index", FAILS, FAILS),
    ],
)
def test_built_in_values_by_scope(builtin, barrier, subgroup):
    assert found(compute("T;", f", @builtin({builtin}) x: u32")) == barrier
    assert found(compute("if x > 0 { S; }", f", @builtin({builtin}) x: u32")) == subgroup


@pytest.mark.parametrize(
    ("module", "callee", "caller", "expected"),
    [
        ("", "", "", FAILS),
        ("off", "", "", []),
        ("warning", "", "", WARNS),
        ("info", "", "", WARNS),
        ("off", "error", "", FAILS),
        ("error", "off", "", []),
        ("", "", "off", FAILS),
    ],
)
def test_the_filter_around_the_operation_decides(module, callee, caller, expected):
    module, callee, caller = [
        each and f"diagnostic({each}, derivative_uniformity)" for each in (module, callee, caller)
    ]
    text = f"""{module and module + ";"} {callee and "@" + callee} fn slope() {{ _ = dpdx(1.0); }}
    {caller and "@" + caller} @fragment fn main(@location(0) x: f32) {{ if x > 0 {{ slope(); }} }}"""
    assert found(text) == expected


def test_wgpu_only_warns_except_of_barriers():
    assert found(compute("if n > 0 { S; }"), device="wgpu-native") == WARNS
    assert found(compute("if n > 0 { B; }"), device="wgpu-native") == FAILS


def test_warnings_do_not_crowd_out_an_error():
    text = compute("if n > 0 {" + "S;" * 50 + "B; }").replace(";", "; diagnostic(warning, subgroup_uniformity);", 1)
    assert FAILS[0] in found(text)


def test_the_divergent_barrier_is_traced_to_its_input():
    [error] = sw.check(support.CASES / "reports/divergent_barrier.wgsl").diagnostics
    assert (error.code, error.line, error.column) == ("wgsl-uniformity", 8, 5)
    assert [(note.location.line, note.location.column) for note in error.remarks] == [(6, 38), (6, 8), (5, 42)]
    assert "`return`" in error.notes[0]
    assert "`lane`" in error.notes[-1]


def test_notes_go_down_to_the_operation_and_into_the_callee_that_varies():
    [error] = sw.check(sw.Shader.from_wgsl(compute("let x = tainted(); sync_if(x);"))).diagnostics
    assert error.message == "the argument `x` of `sync_if` must be uniform, for the sake of `workgroupBarrier`"
    assert error.notes == [
        "`sync_if` calls `sync` here, in a way that depends on `x`",
        "`sync` calls `workgroupBarrier` here",
        "`x` may become non-uniform here",
        "`tainted` may return a non-uniform value here",
        "`mine` is writable memory, so invocations may read different values",
    ]


@pytest.mark.parametrize(
    "body",
    [
        "let x = n" + " + u" * 3000 + "; T;",
        "if u == 0 { }" + " else if u == 1 { }" * 3000 + " else if n == 2 { B; }",
        "var x = n;" + "x = x + 1;" * 3000 + "T;",
    ],
    ids=["operators", "else-if", "assignments"],
)
def test_long_chains(body):
    [error] = sw.check(sw.Shader.from_wgsl(compute(body))).diagnostics
    assert error.code == "wgsl-uniformity"
    assert len(error.notes) <= 8


def test_the_graph_is_linear_in_variables_and_exits():
    def edges(count):
        declarations = "".join(f"var x{i} = 0u;" for i in range(count))
        steps = "".join(f"x{i} = u; if u == {i} {{ break; }} if u > {i} {{ continue; }}" for i in range(count))
        program = check_wgsl(compute(f"{declarations} loop {{ {steps} }} B;"))
        main = program.entry_points[0]
        summary = Summary(main.function.parameters)
        Walk(Evaluator(program, {}, summary.graph), summary).function(main, 1 << 60)
        return len(summary.graph._edges)

    assert edges(200) <= 2 * edges(100)


def test_generated_programs_get_tints_verdicts():
    """A bit for each seed whose program Tint rejects."""
    rejected = 0x400E88440084AE00310A000810404CDB95A020A573028923100C014C28680028
    for seed in range(256):
        assert set(found(Generator(seed).program())) == set(FAILS * (rejected >> seed & 1)), seed

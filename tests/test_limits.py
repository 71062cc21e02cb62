"""Extreme input gets an answer, in a process with a small stack, little memory and a heap that checks itself."""

import os
import resource
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import extreme_shaders
import fuzzing
import pytest
import support

import shadewright as sw

NEAR_THE_LIMIT = {"glsl": 250, "wgsl": 250, "spvasm": 510}
CHAINS = "sum", "else ifs", "calls", "constants"


def every_pattern(language):
    """Interpreted code is slow and cannot crash the process, so it gets small ones."""
    for name in extreme_shaders.PATTERNS[language]:
        print(name, flush=True)
        count = NEAR_THE_LIMIT[language] if sw.is_compiled() and name != "entry points" else 3
        fuzzing.through_everything(extreme_shaders.shader(language, name, count))
        if name in CHAINS and sw.is_compiled():
            assert sw.compile(extreme_shaders.shader(language, name, 15_000)).code


def confined(language):
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    threading.stack_size(512 << 10)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(every_pattern, language).result()


@pytest.mark.parametrize("language", extreme_shaders.PATTERNS)
def test_every_pattern_through_every_output(language):
    command = [sys.executable, "-c", f"import test_limits; test_limits.confined({language!r})"]
    path = os.pathsep.join([str(support.ROOT / "tests"), *sys.path])
    environment = {**os.environ, "PYTHONMALLOC": "debug", "PYTHONPATH": path}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, (done.stdout.splitlines()[-1:], done.stderr)


@pytest.mark.parametrize(
    ("language", "name", "within", "past", "message"),
    [
        ("glsl", "parentheses", 120, 300, "nested more than 256 deep"),
        ("glsl", "ifs", 120, 300, "nested more than 256 deep"),
        ("glsl", "dimensions", 120, 300, "type is nested more than 256 deep"),
        ("glsl", "parameters", 254, 255, "at most 255 parameters"),
        ("glsl", "long name", 512, 513, "1,024 characters"),
        ("glsl", "doubling structs", 4, 17, "too many parts to be compared"),
        ("glsl", "macro arguments", 190, 210, "nest more than 200 deep"),
        ("wgsl", "parentheses", 250, 256, "nested more than 255 deep"),
        ("wgsl", "blocks", 250, 256, "nested more than 255 deep"),
        ("wgsl", "doubling structs", 4, 28, "the limit is 4294967295"),
        ("wgsl", "doubling zeros", 4, 21, "4194304 bytes"),
        ("wgsl", "entry points", 100, 2100, "more than 2,000,000"),
        ("spvasm", "ifs", 1023, 1024, "nested more than 1023 deep"),
        ("spvasm", "arrays", 500, 513, "nested more than 512 deep"),
    ],
)
def test_limits(language, name, within, past, message):
    assert sw.check(extreme_shaders.shader(language, name, within)).ok
    first = sw.check(extreme_shaders.shader(language, name, past)).diagnostics[0]
    assert first.code.endswith("limit")
    assert message in first.message


@pytest.mark.parametrize(("language", "name"), [("glsl", "doubling buffer"), ("wgsl", "doubling structs")])
def test_an_interface_past_its_limit_is_reported_and_not_raised(language, name):
    shader = extreme_shaders.shader(language, name, 24)
    for device in "android-2022", "webgpu":
        assert "250,000 members" in str(sw.check(shader, device=device))
    assert "250,000 members" in str(sw.check_pipeline([shader], constants={"N": 1}))


@pytest.mark.parametrize("to", ["msl", "hlsl", "glsl", "wgsl"])
def test_a_block_past_its_limit_is_not_translated(to):
    with pytest.raises(sw.ShaderError, match="250,000 members"):
        sw.compile(extreme_shaders.shader("glsl", "doubling buffer", 24), to=to)


@pytest.mark.parametrize(
    "holder",
    [
        "layout(binding = 1) uniform U { S s; };",
        "layout(binding = 1, scalar) uniform U { S s; };",
        "layout(binding = 1) buffer U { S s; };",
        "layout(push_constant) uniform U { S s; };",
        "shared S s;",
        "S s;",
    ],
)
def test_no_output_follows_a_cycle_of_pointers(holder):
    extensions = "buffer_reference", "scalar_block_layout", "shader_explicit_arithmetic_types"
    text = f"""#version 460
    {chr(10).join(f"#extension GL_EXT_{name} : require" for name in extensions)}
    layout(binding = 0) buffer B {{ int v; }};
    layout(buffer_reference) buffer Link;
    layout(buffer_reference) buffer Link {{ Link next; int a; }};
    struct S {{ Link first; uint8_t small; Link more[2]; mat2 m; }};
    {holder}
    void main() {{ S t = s; v = t.first.next.a + int(s.small) + s.more[v].a; }}"""
    shader = sw.Shader.from_glsl(text, "comp")
    assert sw.check(shader).ok
    fuzzing.through_everything(shader)


@pytest.mark.parametrize("to", ["msl", "hlsl", "wgsl"])
def test_a_huge_built_in_array_is_refused(to):
    text = "#version 450\nout float gl_ClipDistance[100000];\nvoid main() { gl_ClipDistance[0] = 1.0; }"
    with pytest.raises(sw.ShaderError, match="at most 1,024 parts"):
        sw.compile(sw.Shader.from_glsl(text, "vert"), to=to)


@pytest.mark.parametrize("qualifier", ["id = 65536", "id = 400", 'set = "GLSL.std.450", id = 4106'])
def test_raw_instructions_stay_out_of_the_private_opcodes(qualifier):
    text = f"#version 450\n#extension GL_EXT_spirv_intrinsics : enable\nspirv_instruction({qualifier}) void f();"
    report = sw.check(sw.Shader.from_glsl(text + "void main() { f(); }", "comp"))
    assert not report.ok
    assert "internal" not in str(report)


def test_line_directives_share_one_copy_of_the_text():
    first, *others = extreme_shaders.shader("glsl", "line directives", 9).preprocessed().sources.files
    assert others
    assert all(each.lines() is first.lines() for each in others)


def test_the_zero_of_a_doubling_struct_stays_short():
    assert len(sw.compile(extreme_shaders.shader("spvasm", "doubling structs", 40), to="glsl").code) < 200_000
    support.compile_glsl(
        sw.compile(extreme_shaders.shader("spvasm", "doubling structs", 11), to="glsl").code.partition("\n")[2], "comp"
    )

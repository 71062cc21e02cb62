"""WGSL output is run, through wgpu and through our own compiler, beside the module that it came from."""

import random
import re

import numpy as np
import pytest
import support
import translating
import webgpu_host
from optimize import random_programs
from translating import case, from_glsl

import shadewright as sw

WORDS = "layout(binding = 0) buffer Data { int v[]; };\n"
GIVEN = np.array([3, -7, 0, 1, 40, 2, 5, -1] + [0] * 24, "i4")
FLOAT_ATOMICS = "#extension GL_EXT_shader_atomic_float : require\n#extension GL_EXT_shader_atomic_float2 : require\n"
SUBGROUPS = "".join(
    f"#extension GL_KHR_shader_subgroup_{name} : require\n"
    for name in ["arithmetic", "ballot", "vote", "shuffle", "shuffle_relative", "quad", "clustered"]
)


def wgsl(shader, **options):
    return sw.compile(from_glsl(shader) if isinstance(shader, str) else shader, to="wgsl", **options)


def both(shader, buffers, workgroups=1):
    """The buffers afterwards, on which wgpu and our compiler must agree."""
    ours = translating.run(sw.Shader.from_wgsl(wgsl(shader).code), buffers, workgroups=workgroups)
    theirs = webgpu_host.dispatch(wgsl(shader, version="wgpu"), buffers, workgroups)
    assert theirs == {key: ours[key] for key in theirs}
    return ours


def assert_same(text, buffers):
    expected = translating.run(from_glsl(text), buffers)
    assert expected[0, 0] != buffers[0, 0].tobytes()
    assert both(text, buffers) == expected


PROGRAMS = {
    "fallthrough": """void main() { for (int i = 0; i < 8; i++) {
        switch (v[i]) { case 3: v[8] += 1; default: v[9] += 2; case 0: v[10] += 4; break; case 1: continue; case 5: return; }
        v[11]++; } }""",
    "do while": "void main() { int i = 0; do { if (v[i] == 0) continue; v[8] += v[i]; } while (++i < 6); }",
    "every path returns": """int f(int x) { if (x > 0) return 1; else return 2; }
        int g(int x) { for (;;) { if (x++ > 5) return x; } }
        void main() { v[8] = f(v[0]) + g(v[1]); }""",
    "endless loop": "void main() { v[8] = 1; if (v[0] == 99) { for (;;) { } } }",
    "inout": """int g = 1; void f(inout int a, inout int b, out ivec2 c) { a += g; b *= 2; g = 5; c = ivec2(a, b); }
        void main() { ivec2 c; f(g, v[1], c); v[8] = c.x; v[9] = c.y; v[10] = g; }""",
    "comparisons in a list": """void main() { int a = v[0], b = v[1];
        v[8] = int(all(bvec2(a < b, a > b))) + int(any(bvec3(a < b || b < a, a >= b, false))); }""",
    "signedness": """void main() { uint u = uint(v[1]); v[8] = int(u >> v[3]); v[9] = v[1] >> 1u; v[10] = findMSB(u);
        v[11] = bitCount(u); v[12] = bitfieldExtract(v[1], v[3], v[0]); v[13] = int(bitfieldInsert(u, 1u, 4, v[0]));
        v[14] = v[4] % v[0]; v[15] = -2147483648; uint c; v[16] = int(uaddCarry(u, u, c) + c); v[17] = findLSB(v[4]); }""",
    "bad constants in dead code": """void main() { v[8] = 1; if (v[0] == 99) {
        v[9] = v[1] << 40; v[10] = clamp(v[1], 5, 2); v[11] = bitfieldExtract(v[1], 30, 9);
        v[12] = int(smoothstep(1.0, 1.0, float(v[1]))); v[13] = int(ldexp(float(v[1]), 900)); } }""",
    "infinity": """float far = 1.0 / 0.0; const float t[2] = float[](1.0, -1.0 / 0.0);
        void main() { v[8] = floatBitsToInt(far); v[9] = int(isinf(t[v[3]])); v[10] = int(isnan(intBitsToFloat(v[7]))); }""",
    "parts of floats": """void main() { float whole; int e; v[8] = int(8 * modf(v[1] / 4.0, whole)); v[9] = int(whole);
        v[10] = int(8 * frexp(float(v[4]), e)); v[11] = e; v[12] = int(mod(float(v[1]), 4.0)); }""",
    "reserved names": """struct loop { int fn; int let; }; int select(int vec3f) { int min_ = min(vec3f, 2); return min_; }
        void main() { loop var = loop(v[0], v[1]); int array = select(var.fn); v[8] = array > 0 ? var.let : 1; }""",
    "atomics": """layout(local_size_x = 8) in; shared ivec2 s; void main() {
        if (gl_LocalInvocationIndex == 0) s = ivec2(0, 1);
        memoryBarrierShared(); barrier(); atomicAdd(s.y, 2); atomicMin(v[8], -int(gl_LocalInvocationIndex));
        atomicCompSwap(v[9], 0, 6); barrier(); v[10] = s.y; }""",
    "barriers that only memory decides": """layout(local_size_x = 4) in; shared int left;
        void turn() { if (gl_WorkGroupID.x == 0) barrier(); }
        void main() { if (gl_LocalInvocationIndex == 0) left = v[0]; barrier();
            while (left > 0) { turn(); if (gl_LocalInvocationIndex == 2) { left--; v[8] += 10; } barrier(); }
            if (v[3] == 0) return;
            barrier(); v[9] = 1; }""",
    "subgroups": SUBGROUPS
    + """layout(local_size_x = 4) in; void main() { uint i = gl_SubgroupInvocationID; int x = v[i];
        uvec4 odd = subgroupBallot((x & 1) == 1);
        v[8 + i] = subgroupExclusiveAdd(x) + subgroupMin(x) + int(subgroupBallotBitCount(odd & gl_SubgroupLtMask));
        v[12 + i] = int(subgroupShuffleXor(x > 0, 1)) + 2 * int(subgroupElect()) + 4 * int(subgroupOr(x == 0));
        v[16 + i] = subgroupBroadcast(x, v[3]) + int(subgroupAllEqual(x)) + subgroupQuadSwapHorizontal(x); }""",
    "derived constants": """layout(constant_id = 0) const int N = 3; layout(local_size_x_id = 1) in;
        const int M = N * 2 + 1; const int R = N % 2; const ivec2 P = ivec2(R, M); shared int s[gl_WorkGroupSize.x]; int g = R;
        void main() { s[0] = M; v[8] = s[0]; v[9] = P.y + P.x; v[10] = g + (N > 2 ? 5 : 6); }""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_computes_the_same(name):
    extensions, _, body = PROGRAMS[name].rpartition("require\n")
    assert_same(extensions + "require\n" * bool(extensions) + WORDS + body, {(0, 0): GIVEN})


@pytest.mark.parametrize("seed", range(3))
def test_a_random_program_computes_the_same(seed):
    chance = np.random.default_rng(seed)
    sizes = {(0, 0): random_programs.INVOCATIONS * random_programs.SLOTS, (0, 1): 24}
    assert_same(
        random_programs.program(seed),
        {key: chance.integers(1 << 32, size=size, dtype="u4") for key, size in sizes.items()},
    )


def random_block(chance):
    """Declarations, and an expression for each float in them."""
    structs = []

    def member(name, depth):
        if depth < 2 and chance.random() < 0.25:
            fields = [member(f"m{index}", depth + 1) for index in range(chance.randint(1, 3))]
            type = f"S{len(structs)}"
            structs.append(f"struct {type} {{ {' '.join(text for text, _ in fields)} }};")
            paths = [f".{path}" for _, some in fields for path in some]
        else:
            columns, rows = chance.randint(1, 4), chance.randint(1, 4)
            type = "float" if rows == 1 else f"vec{rows}" if columns == 1 else f"mat{columns}x{rows}"
            paths = [""] if rows == 1 else [f"[{row}]" for row in range(rows)]
            paths = [f"[{column}]{path}" for column in range(columns) for path in paths] if "mat" in type else paths
        count = chance.choice([0, 0, 2])
        paths = [f"[{index}]{path}" for index in range(count) for path in paths] or paths
        return f"{type} {name}{f'[{count}]' * bool(count)};", [name + path for path in paths]

    members = [member(f"m{index}", 0) for index in range(4)]
    return "\n".join(structs), " ".join(text for text, _ in members), [path for _, some in members for path in some]


@pytest.mark.parametrize("seed", range(10))
def test_any_layout_keeps_its_bytes(seed):
    chance = random.Random(seed)
    structs, members, paths = random_block(chance)
    rules = [
        f"{each}, {chance.choice(['row', 'column'])}_major" for each in chance.sample(["std140", "std430", "scalar"], 2)
    ]
    kind = "uniform" if "std140" in rules[1] else "readonly buffer"
    copies = " ".join(f"b.m{index} = a.m{index};" for index in range(4))
    changes = " ".join(f"b.{path} += a.{chance.choice(paths)};" for path in chance.sample(paths, min(len(paths), 6)))
    text = f"""#extension GL_EXT_scalar_block_layout : require
        {structs}
        layout(binding = 0, {rules[0]}) buffer B {{ {members} }} b;
        layout(binding = 1, {rules[1]}) {kind} A {{ {members} }} a;
        void main() {{ {copies} {changes} }}"""
    assert_same(text, {(0, 0): np.full(4096, -1, "f4"), (0, 1): np.arange(4096, dtype="f4")})


def test_a_float_sum_becomes_standard_wgsl():
    buffers = {(0, 0): np.arange(1000, dtype="f4"), (0, 1): np.zeros(1, "f4")}
    assert np.frombuffer(both(case("atomic_sum.spv"), buffers, 16)[0, 1], "f4") == 499500
    assert wgsl(case("atomic_sum.spv")).code.startswith("enable subgroups;")
    assert "enable" not in wgsl(case("atomic_sum.spv"), device="wgpu-native").code


def test_float_atomics_give_the_old_value_and_end_on_nan():
    text = """layout(binding = 0) buffer B { float f[]; }; shared float s;
        void main() { s = 2; f[3] = atomicAdd(s, 1.5); f[4] = s; atomicAdd(f[0], 1.0); f[5] = atomicMax(f[1], 9.0);
            f[6] = atomicExchange(f[2], 0.5); }"""
    result = np.frombuffer(both(FLOAT_ATOMICS + text, {(0, 0): np.array([np.nan, 4, 7, 0, 0, 0, 0], "f4")})[0, 0], "f4")
    assert np.isnan(result[0])
    assert result[1:].tolist() == [9, 0.5, 2, 3.5, 4, 7]


@pytest.mark.parametrize(
    ("name", "buffers", "expected"),
    [
        ("braced_cases.comp", {(0, 0): np.zeros(3, "i4")}, [11, 22, 33]),
        ("signed_remainder.spvasm", {(0, 0): np.array([0, -17, 5], "i4")}, [-2, -17, 5]),
        ("unused_pointer_argument.wgsl", {(0, 0): np.zeros(1, "i4")}, [9]),
        ("uniform_mat3x2.wgsl", {(0, 1): np.arange(1, 9, dtype="f4"), (0, 0): np.zeros(2, "f4")}, [531, 642]),
    ],
)
def test_reported_faults(name, buffers, expected):
    key, array = list(buffers.items())[-1]
    assert np.frombuffer(both(case(name), buffers)[key], array.dtype).tolist() == expected


@pytest.mark.parametrize("name", ["lod_from_uniform_array.frag", "row_major_bones.vert"])
def test_reported_layouts_stay(name):
    def offsets(shader):
        return [
            [each["offset"] for each in block["members"]]
            for block in sw.reflect(shader).to_dict()["resources"]
            if block["members"]
        ]

    output = wgsl(case(name))
    webgpu_host.load(output)
    assert offsets(sw.Shader.from_wgsl(output.code)) == offsets(case(name))


def test_a_storage_texture_as_a_parameter():
    text = (support.CASES / "core/texture_argument.wgsl").read_text()
    for source in text, text.replace("textureDimensions(heights)", "vec2u(u32(height_at(heights, extent)))"):
        output = wgsl(sw.Shader.from_wgsl(source))
        webgpu_host.load(output)
        assert ("map: texture_storage_2d<r32float, read>" in output.code) == (source is not text)


def test_overrides_reach_the_host():
    text = (
        WORDS
        + """layout(constant_id = 7) const int N = 3; layout(local_size_x_id = 1) in; shared int s[N + 1];
        void main() { s[N] = N * 2; v[gl_LocalInvocationIndex] = s[N]; }"""
    )
    result = webgpu_host.dispatch(wgsl(text), {(0, 0): np.zeros(3, "i4")}, constants={"7": 5, "1": 2})
    assert np.frombuffer(result[0, 0], "i4").tolist() == [10, 10, 0]


def test_a_constant_that_sizes_a_local_array_is_fixed_with_a_warning():
    text = WORDS + "layout(constant_id = 0) const int N = 2; void main() { int a[N + 1]; a[v[3]] = N; v[8] = a[1]; }"
    output = wgsl(text, constants={"N": 6})
    assert [each.code for each in output.report.diagnostics] == ["wgsl-fixed-constant"]
    assert "override" not in output.code
    assert np.frombuffer(webgpu_host.dispatch(output, {(0, 0): GIVEN})[0, 0], "i4")[8] == 6


@pytest.mark.parametrize(
    ("members", "value", "type", "warnings"),
    [
        ("layout(offset = 8) int a; int b;", "b", "uniform", []),
        ("int a[3]; int b;", "a[v[2] + 2] + 1", "storage, read", ["wgsl-storage-fallback"]),
    ],
)
def test_push_constants_become_a_buffer(members, value, type, warnings):
    output = wgsl(f"{WORDS} layout(push_constant) uniform P {{ {members} }}; void main() {{ v[8] = {value}; }}")
    (pushed,) = [each for each in output.bindings if each["set"] is None]
    assert (pushed["group"], pushed["slot"], pushed["type"]) == (0, 999, type)
    assert [each.code for each in output.report.diagnostics] == warnings
    result = webgpu_host.dispatch(output, {(0, 0): GIVEN, (None, None): np.arange(4, dtype="i4")})
    assert np.frombuffer(result[0, 0], "i4")[8] == 3


def test_bindings_follow_from_the_sources():
    text = """layout(set = 1, binding = 2) uniform sampler2D maps[2]; layout(set = 1, binding = 18) uniform sampler2D one;
        layout(binding = 0) buffer B { vec4 c; }; layout(binding = 1) uniform U { vec4 unused; };
        void main() { unused; c = textureLod(maps[0], c.xy, 0) + textureLod(maps[1], c.xy, 0) + texelFetch(one, ivec2(0), 0); }"""
    found = {each["variable"]: (each["group"], each["slot"]) for each in wgsl(text, bindings={(0, 0): (2, 5)}).bindings}
    assert found == {
        "b_data": (2, 5), "maps_0": (1, 2), "maps_1": (1, 19), "one": (1, 18), "maps_sampler_0": (1, 502),
        "maps_sampler_1": (1, 518),
    }  # fmt: skip


def ramp(start, layers=1):
    """4 x 4 texels whose channels all count up from `start`."""
    return np.repeat(np.arange(start, start + 16 * layers).reshape(layers, 4, 4, 1), 4, 3)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("textureLod(maps[int(c.y)], vec2(0.3, 0.6), 0)", [209] * 4),
        ("look(maps[int(c.x)]) + look(maps[0])", [100] * 4),
        ("textureProjLod(maps[0], vec3(0.6, 1.2, 2), 0)", [9] * 4),
        ("textureLodOffset(maps[0], vec2(0.3, 0.6), 0, ivec2(1, -1))", [6] * 4),
        ("texelFetchOffset(maps[0], ivec2(1, 2), 0, ivec2(1, 0))", [10] * 4),
        ("textureLod(layers, vec3(0.1, 0.1, 0.6), 0)", [16] * 4),
        ("vec4(textureSize(layers, 0), textureQueryLevels(layers))", [4, 4, 2, 1]),
        ("textureGather(maps[0], vec2(0.5), 1)", [9, 10, 6, 5]),
        ("textureGatherOffset(maps[0], vec2(0.5), ivec2(c.x, 0))", [10, 11, 7, 6]),
        (
            "textureGatherOffsets(maps[0], vec2(0.5), ivec2[](ivec2(0), ivec2(1, 0), ivec2(0, 1), ivec2(-1)))",
            [5, 6, 9, 0],
        ),
    ],
)
def test_textures(expression, expected):
    text = f"""layout(binding = 0) buffer B {{ vec4 c; }}; layout(binding = 1) uniform sampler2D maps[3];
        layout(binding = 2) uniform sampler2DArray layers;
        vec4 look(sampler2D map) {{ return textureGrad(map, vec2(0.1), vec2(0), vec2(0)); }}
        void main() {{ c = {expression}; }}"""
    maps = [webgpu_host.texture(ramp(start)) for start in (0, 100, 200)]
    given = {(0, 0): np.array([1, 2, 0, 0], "f4"), (0, 1): maps, (0, 2): webgpu_host.texture(ramp(0, 2), "2d-array")}
    assert np.frombuffer(webgpu_host.dispatch(wgsl(text), given)[0, 0], "f4").tolist() == expected


VERTEX = """layout(location = 0) out Data { vec2 uv; flat int id; mat2 m; } data;
    layout(location = 4, component = 1) out float second; layout(location = 4) out float first;
    void main() { data.uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2; data.id = 7 + gl_VertexIndex;
        data.m = mat2(1, 2, 3, 4); first = 5; second = 6; gl_PointSize = 1.0; gl_Position = vec4(data.uv * 2 - 1, 0, 1); }"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("color = vec4(data.uv.x * 8, data.id, data.m[1][0], pair.y - pair.x);", [[x, 7, 3, 1] for x in (1, 3, 5, 7)]),
        ("color = vec4(1); if (gl_FragCoord.x > 2) return; color.x = texture(map, data.uv).x;", [[8, 1, 1, 1], [9, 1, 1, 1], [1] * 4, [1] * 4]),
        ("color = subpassLoad(before);", [[x] * 4 for x in range(4)]),
        ("color = vec4(2); if (gl_FragCoord.x > 3) discard;", [[2] * 4] * 3 + [[-1] * 4]),
        ("color = vec4(2); while (gl_FragCoord.x < 2) { stop(); }", [[-1] * 4] * 2 + [[2] * 4] * 2),
    ],
)  # fmt: skip
def test_drawing(body, expected):
    text = f"""layout(location = 0) in Data {{ vec2 uv; flat int id; mat2 m; }} data; layout(location = 4) in vec2 pair;
        layout(location = 9) in vec4 never_written; layout(location = 0) out vec4 color;
        layout(binding = 0) uniform sampler2D map; layout(binding = 1, input_attachment_index = 0) uniform subpassInput before;
        void stop() {{ discard; }} void main() {{ {body} }}"""
    given = dict.fromkeys([(0, 0), (0, 1)], webgpu_host.texture(ramp(0)))
    pixels = webgpu_host.draw(wgsl(from_glsl(VERTEX, "vert")), wgsl(from_glsl(text, "frag")), given)
    assert np.allclose(pixels, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("stage", "text", "wanted"),
    [
        ("frag", "layout(binding = 0) uniform sampler2DArrayShadow t; void main() { gl_FragDepth = texture(t, gl_FragCoord); }", "texture_depth_2d_array.*sampler_comparison.*textureSampleCompare"),
        ("frag", "layout(location = 0) noperspective centroid in float x; void main() { gl_SampleMask[0] = int(x); }", r"sample_mask.*@interpolate\(linear, centroid\)"),
        ("frag", "layout(location = 0, index = 0) out vec4 a; layout(location = 0, index = 1) out vec4 b; void main() { a = b = vec4(1); }", r"dual_source_blending.*@blend_src\(0\).*@blend_src\(1\)"),
        ("vert", "invariant gl_Position; void main() { gl_Position = vec4(1); gl_ClipDistance[1] = 1; }", "enable clip_distances.*@invariant"),
        ("vert", "void main() { }", r"@builtin\(position\)"),
        ("vert", "layout(binding = 0, row_major) uniform U { mat4 a, b; }; void main() { gl_Position = a * b * vec4(1); }", r"vec4f\(1.0f\) \* \(u_data.b \* u_data.a\)"),
        ("comp", "layout(binding = 0, rgba8) uniform imageCube c; void main() { imageStore(c, ivec3(0, 0, 4), vec4(1)); }", "texture_storage_2d_array<rgba8unorm, write>"),
    ],
)  # fmt: skip
def test_declarations(stage, text, wanted):
    output = wgsl(from_glsl(text, stage))
    webgpu_host.load(output)
    assert re.search(wanted, output.code, re.DOTALL), output.code


def test_draw_parameters_come_from_a_buffer():
    vertex = wgsl(from_glsl(VERTEX.replace("7 + gl_VertexIndex", "gl_BaseVertex + gl_DrawID"), "vert"))
    assert [each.code for each in vertex.report.diagnostics] == ["wgsl-draw-parameters"] * 2
    assert [(each["group"], each["slot"]) for each in vertex.bindings] == [(0, 998)]
    text = "layout(location = 1) flat in int id; layout(location = 0) out vec4 c; void main() { c = vec4(id); }"
    given = {(None, None): np.array([-5, 0, 2, 0], "i4")}
    assert webgpu_host.draw(vertex, wgsl(from_glsl(text, "frag")), given) == [[-3] * 4] * 4


def test_entry_points_share_a_module():
    text = """@group(0) @binding(0) var<uniform> a: vec4f; @group(0) @binding(0) var<uniform> b: vec4f;
        @vertex fn min() -> @builtin(position) vec4f { return a; } @fragment fn shade() -> @location(0) vec4f { return b; }"""
    output = wgsl(sw.Shader.from_wgsl(text))
    webgpu_host.load(output)
    assert output.entry_points == {"min": "min_1", "shade": "shade"}
    assert [each["slot"] for each in output.bindings] == [0, 0]


@pytest.mark.parametrize(
    ("stage", "text", "reason"),
    [
        ("geom", "layout(points) in; layout(points, max_vertices = 1) out; void main() { }", "Geometry stage"),
        ("vert", "void main() { gl_PointSize = 4; }", "PointSize"),
        ("vert", "void main() { gl_CullDistance[0] = 1; }", "CullDistance"),
        ("vert", WORDS + "void main() { v[0] = 1; }", "vertex shader"),
        ("frag", WORDS + "layout(early_fragment_tests) in; void main() { v[0] = 1; }", "EarlyFragmentTests"),
        ("frag", FLOAT_ATOMICS + "layout(binding = 0) buffer B { float f; }; void main() { atomicAdd(f, 1.0); }", "HelperInvocation"),
        ("frag", "layout(binding = 0) uniform sampler2DShadow t; void main() { gl_FragDepth = textureLod(t, vec3(0), 1); }", "beyond level 0"),
        ("comp", "layout(binding = 0) buffer B { double d; }; void main() { d = 1; }", "64-bit floats"),
        ("comp", "layout(binding = 0, r32ui) uniform uimage2D i; void main() { imageAtomicAdd(i, ivec2(0), 1); }", "atomics on textures"),
        ("comp", "layout(binding = 0) writeonly uniform image2D i; void main() { imageStore(i, ivec2(0), vec4(0)); }", "without a format"),
        ("comp", WORDS + "layout(binding = 1) uniform sampler2D t[99]; void main() { v[0] = textureSize(t[v[1]], 0).x; }", "arrays of textures"),
        ("comp", WORDS + "void main() { if (gl_GlobalInvocationID.x >= v[0]) return; barrier(); }", "uniform"),
        ("comp", WORDS + "void main() { int n = v[0]; if (gl_LocalInvocationIndex == 1) n = 0; if (n > 0) barrier(); }", "uniform"),
        ("comp", WORDS + "void main() { v[1] = 1; memoryBarrierBuffer(); atomicAdd(v[0], 1); }", "memory barrier"),
        ("comp", "layout(binding = 0) coherent buffer B { int v[]; }; void main() { memoryBarrierBuffer(); barrier(); atomicAdd(v[0], 1); }", "between workgroups"),
        ("comp", SUBGROUPS + WORDS + "void main() { v[0] = subgroupClusteredAdd(v[1], 2); }", "clusters"),
        ("comp", WORDS + "shared int s[70000]; void main() { v[0] = s[v[1]]; }", "65,535 elements"),
    ],
)  # fmt: skip
def test_refusals(stage, text, reason):
    diagnostic = translating.refusal(from_glsl(text, stage), "wgsl")
    assert diagnostic.code == "target-lacks"
    assert reason in diagnostic.message


@pytest.mark.parametrize(
    ("opening", "closing", "most"),
    [("if (v[0] == 1) v[1] = 2; else ", "", 124), ("if (v[0] > 0) {", "}", 62), ("switch (v[0]) { case 1:", "}", 41)],
)
def test_nesting_ends_where_browsers_end_it(opening, closing, most):
    def nested(count):
        return from_glsl(f"{WORDS} void main() {{ {opening * count} v[2] = 3; {closing * count} }}")

    assert "v[2] = 3i" in wgsl(nested(most)).code
    assert "nests this deeply" in translating.refusal(nested(most + 1), "wgsl").message


def test_what_only_the_recheck_finds_is_placed_in_the_source():
    text = "#version 450\nvoid main() {\n    if (gl_LocalInvocationIndex > 0) return;\n    barrier();\n}\n"
    assert translating.refusal(sw.Shader.from_glsl(text, stage="comp"), "wgsl").line == 4


def test_a_device_is_held_against_the_output():
    diagnostic = translating.refusal(case("atomic_sum.spv"), "wgsl", device="webgpu")
    assert (diagnostic.code, diagnostic.label) == ("device-feature", "needs subgroups")
    with pytest.raises(sw.UsageError, match="no version"):
        wgsl("void main() { }", version="2")

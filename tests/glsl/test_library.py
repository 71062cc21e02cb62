"""The rules of GLSL's built-ins: what is refused and why, what is folded, and what the memory model changes."""

import numpy as np
import pytest
import support
import translating

import shadewright as sw
from shadewright.front.glsl import stages
from shadewright.front.glsl.extensions import has_macro, implied_extensions
from shadewright.front.glsl.library import describe
from shadewright.front.glsl.library.extension_tables import supported_extensions

SCOPES = "KHR_memory_scope_semantics"
TYPES = "EXT_shader_explicit_arithmetic_types"
MATRICES = f"{SCOPES} KHR_cooperative_matrix"
GLOBALS = """
layout(binding = 0) buffer Data { uint word; float real; uint words[]; };
layout(binding = 1) uniform sampler2D plane;
layout(binding = 2) uniform texture2D bare;
layout(binding = 3, rgba8ui) uniform readonly uimage2D picture;
layout(binding = 4, r32ui) uniform coherent uimage2D counts;
"""


def shader(body, extensions="", stage="comp", globals=GLOBALS, version="460"):
    lines = support.requiring(extensions)
    return sw.Shader.from_glsl(f"#version {version}\n{lines}{globals}\nvoid main() {{ {body} }}", stage=stage)


def error(*arguments, target=None, **options):
    (found,) = [
        each for each in sw.check(shader(*arguments, **options), target=target).diagnostics if each.severity == "error"
    ]
    return found


@pytest.mark.parametrize(
    ("body", "extensions", "code", "text"),
    [
        ("min(vec2(0), vec3(0));", "", "glsl-call", "no `min` takes (vec2, vec3)"),
        ("sin(1.0lf);", "", "glsl-call", "no `sin` takes (double)"),
        ("max(int16_t(word), uint16_t(word));", TYPES, "glsl-call", "fits several overloads"),
        ("subgroupAdd(1);", "", "glsl-extension", "needs GL_KHR_shader_subgroup_arithmetic"),
        ("subgroupAdd(int8_t(word));", f"{TYPES} KHR_shader_subgroup_arithmetic", "glsl-extension", "extended_types_int8"),
        ("atomicAdd(real, 1.0);", "", "glsl-extension", "`atomicAdd(float, float)` needs GL_EXT_shader_atomic_float"),
        ("dFdx(real);", "", "glsl-extension", "compute_shader_derivatives"),
        ("EmitVertex();", "", "wrong-stage", "cannot be used in compute shaders"),
        ("textureSize(bare, 0);", "", "glsl-extension", "samplerless"),
        ("word = gl_ScopeDevice;", "", "glsl-extension", SCOPES),
        ("word = gl_SubgroupSize;", "", "glsl-extension", "subgroup_basic"),
        ("textureOffset(plane, vec2(0), ivec2(word));", "", "glsl-constant", "`offset` of `textureOffset` must be a constant"),
        ("textureOffset(plane, vec2(0), ivec2(0, 8));", "", "glsl-argument", "must be from -8 to 7"),
        ("textureGather(plane, vec2(0), 4);", "", "glsl-argument", "must be 0, 1, 2 or 3"),
        ("imageStore(picture, ivec2(0), uvec4(0));", "", "not-assignable", "`picture` is `readonly`"),
        ("imageAtomicAdd(picture, ivec2(0), 1u);", "", "glsl-argument", "layout(r32ui)"),
        ("uint local = 0; atomicAdd(local, 1);", "", "glsl-argument", "in a buffer or in shared memory"),
        ("modf(1.5, 2.0);", "", "not-assignable", "cannot be written"),
        ("subgroupClusteredAdd(1, 3);", "KHR_shader_subgroup_clustered", "glsl-argument", "power of two"),
        ("atomicLoad(word, 1, gl_StorageSemanticsBuffer, gl_SemanticsRelease);", SCOPES, "glsl-argument", "cannot have `gl_SemanticsRelease`"),
        ("memoryBarrier(1, 0, gl_SemanticsAcquire);", SCOPES, "glsl-argument", "must name some"),
        ("atomicCompSwap(word, 0, 1, 1, 64, gl_SemanticsRelease, 64, gl_SemanticsAcquire);", SCOPES, "glsl-argument", "stronger"),
        ("coopmat<float, 3, 8> m;", MATRICES, "glsl-type-parameter", "`coopmat<type, scope, rows, columns, use>`"),
        ("coopmat<float, 3, 8, 0, 0> m;", MATRICES, "glsl-type-parameter", "`columns` must be from 1"),
        ("vector<void, 5> v;", "EXT_long_vector", "glsl-type-parameter", "scalar type"),
        ("coopMatMulAdd(coopmat<float, 3, 8, 4, 0>(0), coopmat<float, 3, 8, 8, 1>(0), coopmat<float, 3, 8, 8, 2>(0));", MATRICES, "glsl-argument", "as many rows"),
    ],
)  # fmt: skip
def test_a_misused_built_in_is_refused_with_the_reason(body, extensions, code, text):
    found = error(body, extensions)
    assert found.code == code
    assert text in found.message


def test_rules_of_other_stages():
    assert (
        error("if (gl_InvocationID > 0) barrier();", stage="tesc", globals="layout(vertices = 3) out;").code
        == "glsl-placement"
    )
    assert error("endInvocationInterlockARB();", "ARB_fragment_shader_interlock", "frag").code == "glsl-placement"
    assert error("do {} while (EmitMeshTasksEXT(1, 1, 1), true);", "EXT_mesh_shader", "task").code == "glsl-placement"
    assert "must be an input" in error("interpolateAtCentroid(real);", stage="frag").message
    assert "location of a `callableData`" in error("executeCallableEXT(0, 2);", "EXT_ray_tracing", "rgen").message
    assert (
        error("subgroupBroadcast(1, word);", "KHR_shader_subgroup_ballot", target="vulkan1.1").code == "glsl-constant"
    )


def test_a_mismatch_lists_the_nearest_overloads():
    shown = str(sw.check(shader("textureLod(plane, vec2(0)); clamp(word, 1);")))
    assert "there is `vec4 textureLod(sampler2D sampler, vec2 P, float lod)`" in shown
    assert "there is `genUType clamp(genUType x, genUType minVal, genUType maxVal)`" in shown


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("smoothStep(0, 1, real)", "smoothstep"),
        ("gl_GlobalInvocationId", "gl_GlobalInvocationID"),
        ("lerp(0, 1, real)", "mix"),
    ],
)
def test_a_misspelled_built_in_gets_a_suggestion(wrong, right):
    assert f"`{right}`" in error(f"{wrong};").help


def test_a_syntax_error_survives_the_second_pass_over_a_function():
    assert error("f(1.0);", globals="float f(float a) { return - ; a = 1.0; }").code == "glsl-syntax"


def test_extensions():
    assert "GL_ARB_bindless_texture is not supported" in error("", "ARB_bindless_texture").message
    assert implied_extensions("GL_KHR_shader_subgroup_quad") == [
        "GL_KHR_shader_subgroup_quad",
        "GL_KHR_shader_subgroup_basic",
    ]
    assert all(implied_extensions(name) for name in supported_extensions())
    assert [has_macro(name, False) for name in ("GL_OES_texture_3D", "GL_ARB_shader_ballot", "GL_X")] == [
        False,
        True,
        False,
    ]
    assert [has_macro(name, True) for name in ("GL_OES_texture_3D", "GL_ARB_shader_ballot")] == [True, False]


def test_an_editor_gets_names_and_declarations():
    assert {"dFdx", "gl_FragCoord", "gl_MaxSamples"} <= set(describe.names(stages.FRAGMENT))
    assert not {"EmitVertex", "gl_in", "gl_VertexIndex"} & set(describe.names(stages.FRAGMENT))
    assert describe.declarations("gl_ViewIndex") == ["in int gl_ViewIndex; // GL_EXT_multiview"]
    assert describe.declarations("cross")[0] == "vec3 cross(vec3 x, vec3 y);"
    assert describe.declarations("main") == []
    assert all(describe.declarations(name) for name in describe.names())


# `#` marks what is a constant in one run and comes from memory in the other.
CALLS = """
radians(#(30.0)); atan(#(1.0), -2.0); pow(#(2.5), 3.0); inversesqrt(#(16.0)); mod(#(-7.5), 2.0); fract(#(-1.25));
roundEven(#(2.5)); smoothstep(1.0, 3.0, #(1.5)); mix(1.0, 3.0, #(0.25)); mix(1, 3, #(2) > 1); sign(#(-3)); step(1.0, #(1.0));
refract(normalize(vec3(#(1.0), -2, 0)), vec3(0, 1, 0), 0.75).y; reflect(vec2(#(1.0), -2), vec2(0, 1)).y;
faceforward(#(1.0), 2.0, 3.0); cross(vec3(#(1.0), 2, 3), vec3(4, 5, 7)).y; distance(vec2(#(3.0), 4), vec2(0));
determinant(mat3(#(2.0), 1, 0, 5, 3, 1, 0, 7, 4)); inverse(mat3(#(2.0), 1, 0, 5, 3, 1, 0, 7, 4))[0][2];
outerProduct(vec3(#(1.0), 2, 3), vec2(4, 5))[1][2]; transpose(mat2x3(#(1.0), 2, 3, 4, 5, 6))[2][0];
matrixCompMult(mat2(#(3.0)), mat2(4))[1][1]; ldexp(#(1.5), 3); isinf(#(1e38) * 10.0); any(lessThan(ivec2(#(1), 5), ivec2(2)));
unpackHalf2x16(packHalf2x16(vec2(1, #(0.1)))).y; unpackSnorm4x8(packSnorm4x8(vec4(#(-0.3)))).z; packUnorm2x16(vec2(#(0.25), 0));
floatBitsToInt(#(1.0)) >> 23; unpack8(#(0x01020304)).y; unpackDouble2x32(double(#(1.0))).y >> 20; pack16(u8vec2(#(1), 2));
bitfieldExtract(#(0xF0), 4, 4); bitfieldInsert(#(1), 3, 4, 2); bitfieldReverse(uint(#(1))) >> 24; findMSB(#(-8)); findLSB(#(0));
bitCount(int8_t(#(-1))); bitfieldReverse(int16_t(#(3))); findMSB(uint8_t(#(200))); findMSB(int16_t(#(-5)));
bitfieldExtract(int8_t(#(0x70)), int8_t(4), int8_t(3)); bitfieldInsert(uint16_t(#(1)), 7us, 4s, 2s);
bitCount(int64_t(#(-1))); findLSB(int64_t(#(4)) << 40); findLSB(int64_t(#(0))); findLSB(int64_t(#(-8)));
findMSB(uint64_t(#(-1))); findMSB(int64_t(#(-1))); findMSB(int64_t(#(-3)) << 40); findMSB(int64_t(#(9)))
""".split(";")


def test_a_folded_call_gives_what_the_device_computes():
    folded = [f"const float k{i} = float({call.replace('#', '')}); out_[{i}] = k{i};" for i, call in enumerate(CALLS)]
    computed = [f"out_[{len(CALLS) + i}] = float({call.replace('#', 'late')});" for i, call in enumerate(CALLS)]
    globals = """
        layout(binding = 0) buffer Data { int zero; float out_[]; };
        int late(int x) { return x + zero; }
        float late(float x) { return x + zero; }
    """
    assert "OpExtInst" not in sw.disassemble(sw.compile(shader("\n".join(folded), TYPES, globals=globals)).code)
    module = sw.compile(shader("\n".join(folded + computed), TYPES, globals=globals)).code
    data = translating.run(sw.Shader.from_spirv(module), {(0, 0): np.zeros(1 + 2 * len(CALLS), np.float32)})[0, 0]
    constants, results = np.frombuffer(data, np.float32)[1:].reshape(2, -1)
    assert [call for call, a, b in zip(CALLS, constants, results, strict=True) if not np.isclose(a, b, 1e-3)] == []


def test_what_is_undefined_still_folds():
    body = "const bool all_[isnan(sqrt(-1.0)) && isinf(log(0.0)) && isinf(exp(1e30)) && isnan(normalize(0.0)) ? 1 : 0] = {true};"
    assert sw.check(
        shader(
            body + "bitfieldExtract(1, -5, 1000); inverse(mat2(0)); packUnorm4x8(vec4(1.0 / 0.0)); ldexp(1.0, 1 << 30);"
        )
    ).ok


def test_outputs_arrive_in_their_own_arguments():
    body = "umulExtended(words[0], 6u, words[1], words[2]); words[3] = uaddCarry(words[0], words[0], words[4]); int e; words[5] = uint(frexp(float(words[0]), e) * 4); words[6] = e;"
    module = sw.compile(shader(body, globals="layout(binding = 0) buffer Data { uint words[]; };")).code
    data = translating.run(sw.Shader.from_spirv(module), {(0, 0): np.array([3 << 30, *[0] * 6], np.uint32)})[0, 0]
    assert np.frombuffer(data, np.uint32).tolist() == [3 << 30, 4, 1 << 31, 1 << 31, 1, 3, 32]


@pytest.mark.parametrize(
    ("body", "stage", "globals", "expected"),
    [
        ("texture(plane, vec2(0));", "comp", GLOBALS, "ImageSampleExplicitLod"),
        ("texture(plane, vec2(0));", "frag", GLOBALS, "ImageSampleImplicitLod"),
        (
            "imageLoad(counts, ivec2(0));",
            "comp",
            f"{GLOBALS}\n#pragma use_vulkan_memory_model",
            "MakeTexelVisible|NonPrivateTexel",
        ),
        ("atomicAdd(word, 1, gl_ScopeQueueFamily, 0, 0);", "comp", GLOBALS, "OpMemoryModel Logical Vulkan"),
        ("gl_FragDepth = 0.5;", "frag", "", "DepthReplacing"),
    ],
)
def test_the_stage_and_the_memory_model_shape_the_code(body, stage, globals, expected):
    assert expected in sw.disassemble(sw.compile(shader(body, SCOPES, stage, globals)).code)


@pytest.mark.parametrize(
    ("extension", "globals", "body", "expected"),
    [
        ("QCOM_multiple_wait_queues", "", "[[multiple_wait_queuesQCOM(2)]] for (;;) {}", "MultipleWaitQueuesQCOM 2"),
        ("EXT_opacity_micromap_ray_query_mode", "", "", "OpacityMicromapIdKHR %false"),
        ("EXT_opacity_micromap_ray_query_mode", "const bool gl_EnableOpacityMicromapEXT = true;", "", "OpacityMicromapIdKHR %true"),
        ("EXT_opacity_micromap_ray_query_mode", "layout(constant_id = 3) gl_EnableOpacityMicromapEXT;", "", "SpecId 3"),
    ],
)  # fmt: skip
def test_an_extension_without_functions_leaves_its_mark(extension, globals, body, expected):
    assert expected in sw.disassemble(sw.compile(shader(body, extension, globals=globals)).code)


def test_an_invocation_may_end_inside_an_operand():
    assert sw.check(shader('word > 1 ? abortEXT("a") : barrier(); word > 2 && (abortEXT("b"), true);', "EXT_abort")).ok


def test_two_names_of_one_built_in_share_a_variable():
    code = sw.compile(
        shader("gl_Position = vec4(gl_BaseVertex + gl_BaseVertexARB);", "ARB_shader_draw_parameters", "vert")
    ).code
    assert sw.disassemble(code).count("BuiltIn BaseVertex") == 1

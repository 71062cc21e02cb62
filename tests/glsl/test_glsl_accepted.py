"""Corners of the language that must compile to valid SPIR-V, with no warning."""

import pytest
import support
from glsl.snippets import RULES, Snippet, glslc, rows

import shadewright as sw

ACCEPTED = rows("""
    : const float a[] = float[](1, 2, 3); shared int b[a.length()]; main{ b[2] = int(a[gl_LocalInvocationIndex]); }
    : const mat2 m = mat2(1, 2, 3, 4) * mat2(2); int a[int((m * vec2(1)).y)]; main{ a[11] = 1; }
    : struct S { int a[2]; vec2 b; }; const S s = {{1, 2}, {3, 4},}; int a[s == s ? s.a[1] : 1]; main{ a[1] = 0; }
    : int a[]; void f() { a[3] = 1; } int a[5]; main{ a[a.length() - 1] = 1; }
    : int , a; main{ int b[]; b[1] = 1; int b[3]; b[b.length() - 1] = a; }
    frag: const vec2 a = dFdx(vec2(1)) + fwidth(2.0); int b[GL_FRAGMENT_SHADER + int(a.y)]; main{ b[0] = 1; }
    rmiss EXT_ray_tracing: int a[GL_MISS_SHADER_EXT];
    tesc: layout(vertices = 33) out;
    EXT_buffer_reference: layout(buffer_reference) buffer R; \
layout(buffer_reference, buffer_reference_align = 4) buffer R { double a; R next; }; \
layout(push_constant) uniform P { R r; }; main{ r.next.a = 1; }
    : main{ int a[]; a[2] = 1; switch (a[2]) { int b; default: b = 1; } }
    : layout(constant_id = 0) gl_MaxImageUnits; shared int a[gl_MaxImageUnits];
    : layout(constant_id = 0) const bool b = true; struct S { vec2 a; }; const S s = b ? S(vec2(1)) : S(vec2(2));
    EXT_shader_64bit_indexing ARB_gpu_shader_int64: layout(binding = 0) buffer B { int a[]; }; main{ a[a.length64() - 1] = 1; }
    EXT_ray_query EXT_opacity_micromap_ray_query_mode: layout(constant_id = 3) gl_EnableOpacityMicromapEXT;
    EXT_bfloat16: main{ float a = 1.0; a += bfloat16_t(a); }
    EXT_buffer_reference2 ARB_gpu_shader_int64: layout(buffer_reference) buffer R { int a[3]; }; \
int size[uint(uint64_t(R(0ul) + 1))]; main{ size[11] = 1; }
    frag 310es: precision highp sampler3D; layout(binding = 0) uniform texture3D t;
    frag: layout(location = 0) smooth in float a; layout(location = 0, component = 1) in float b;
    EXT_long_vector: layout(constant_id = 0) const int n = 5; main{ vector<bool, n> v = vector<bool, n>(1); vec2(!v); }
    EXT_descriptor_heap EXT_structured_descriptor_heap: resourceheap H { layout(r32ui) uimage1D i; } h; \
main{ imageAtomicAdd(h.i, 0, 1u); }
    : float[2] a[3], b; main{ a[2][1] = b[1]; }
    : int f(void); int g = f(); int f() { return 1; } main{ g++; }
    : struct S { int a; } s; main{ S S = S(1); s = S; }
    : main{ int a = 1; { int a = a + 1; a++; } while (bool go = a < 3) a++; }
    : main{ for (int i = 0; bool go = i < 3; i += int(go)) { if (i == 1) continue; } }
    : main{ switch (gl_LocalInvocationIndex) { case 0: const uint a = gl_WorkGroupID.x; case 1: uint b = a; } }
    : main{ switch (1) { } do { break; } while (true); for (;;) { return; } }
    : void f() { } main{ gl_WorkGroupID.x > 0 ? f() : f(); }
    : main{ vec4 v = vec4(1); v.zyx[gl_WorkGroupID.x] = 2.0; v.wz.x++; v = 1.0.xxxx; }
    : float sin(int a) { return 1.0; } main{ sin(1); sin(1.0); }
    : layout(constant_id = 1) const int n = 4; const ivec2 v = ivec2(n, 2) * 3; shared uint a[v.x + 1]; main{ a[1] = n; }
    : layout(local_size_x_id = 0, local_size_y = 2) in; shared int a[gl_WorkGroupSize.x * gl_WorkGroupSize.y];
    : struct S { bool a[2]; mat2 m; }; layout(binding = 0, row_major) buffer B { S s; }; main{ S t = s; s = t; }
    : layout(binding = 0, r32f) uniform image2D a; layout(binding = 1, rgba8) uniform image2D b[2]; \
void f(writeonly image2D i) { imageSize(i); } void g(writeonly image2D i) { f(i); } main{ g(a); g(b[1]); }
    frag 140 ARB_separate_shader_objects: main{ gl_FragColor = vec4(1); }
    frag 310es: precision mediump float; layout(location = 0) out vec4 c; main{ precision highp float; c = vec4(1); }
    frag: layout(depth_greater) out float gl_FragDepth; main{ gl_FragDepth = 1.0; discard; }
    frag: layout(location = 0, index = 0) out vec4 a; layout(location = 0, index = 1) out vec4 b;
    vert: out float gl_ClipDistance[2]; invariant gl_Position; main{ gl_ClipDistance[gl_VertexIndex] = 1.0; }
    vert: layout(location = 2) out O { vec4 a; layout(location = 0) mat2 b; } o; main{ o.b = mat2(1); }
    vert: layout(location = 0, xfb_buffer = 1, xfb_offset = 0) out O { float a; dvec2 b; } o;
    geom: layout(location = 0) in vec4 a[]; layout(lines) in; layout(points, max_vertices = 1) out; \
main{ gl_Position = a[a.length() - 1] + gl_in[1].gl_Position; EmitVertex(); }
    tesc: layout(vertices = 3) out; layout(location = 0) patch out vec4 p; \
main{ gl_out[gl_InvocationID].gl_Position = p = vec4(1); }
    tese: layout(quads) in; precise gl_Position; main{ gl_Position = gl_in[0].gl_Position * 2.0 + 1.0; }
    mesh EXT_mesh_shader: layout(triangles, max_vertices = 3, max_primitives = 1) out; taskPayloadSharedEXT int p; \
layout(location = 0) perprimitiveEXT out int o[]; main{ SetMeshOutputsEXT(3, 1); o[0] = p; }
    rahit EXT_ray_tracing: layout(location = 0) rayPayloadInEXT int p; hitAttributeEXT vec2 h; \
layout(shaderRecordEXT) buffer R { int r; }; main{ p = r; if (h.x > 0.0) ignoreIntersectionEXT; }
    EXT_ray_query: rayQueryEXT g; void f(rayQueryEXT q) { rayQueryProceedEXT(q); } main{ rayQueryEXT l; f(l); f(g); }
    EXT_buffer_reference2 EXT_buffer_reference_uvec2: layout(buffer_reference) buffer N; \
layout(buffer_reference, buffer_reference_align = 8) buffer N { N next; vec2 v; }; \
layout(push_constant) uniform P { uvec2 a; }; main{ N n = N(a); n[1].next.v.yx = (n + 2).v; }
    EXT_shader_16bit_storage: layout(binding = 0) buffer B { f16vec2 a; int16_t b; }; main{ a = f16vec2(vec2(int(b))); }
    EXT_shader_explicit_arithmetic_types: main{ int8_t a = int8_t(1); float16_t b = 1.0hf * a; uint64_t c = 1ul << a; }
    EXT_shared_memory_block: shared A { int a; }; shared B { float b; }; main{ a = int(b); }
    EXT_null_initializer: shared int a[4] = {}; main{ vec2 v = {}; a[0] = int(v.x); }
    EXT_control_flow_attributes: main{ [[unroll]] for (int i = 0; i < 2; i++) [[flatten]] if (i > 0) break; }
    EXT_nonuniform_qualifier: layout(binding = 0) buffer B { int a[]; } b[]; \
main{ nonuniformEXT uint i = gl_WorkGroupID.x; b[i].a[0] = b[nonuniformEXT(i + 1)].a.length(); }
    EXT_spirv_intrinsics: spirv_instruction(set = "GLSL.std.450", id = 4) float magnitude(float x); \
spirv_instruction(id = 61) int fetch(spirv_by_reference int p); main{ int a = 1; magnitude(fetch(a)); }
    KHR_cooperative_matrix KHR_memory_scope_semantics: \
main{ coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> m; m[0] = 1.0; m = -m * 2.0 + m; m[m.length() - 1]++; }
    EXT_long_vector: main{ vector<int, 5> v = vector<int, 5>(ivec3(1), 2, 3); v[4] = int(v == v * 2); }
    EXT_descriptor_heap: layout(descriptor_heap, r32ui) uniform uimage1D i[]; layout(descriptor_heap) buffer B { uint a; } b[]; \
main{ b[1].a = imageAtomicAdd(i[2], 0, 1u); }
    EXT_descriptor_heap EXT_structured_descriptor_heap: layout(buffer_type) buffer T { int a; }; \
layout(push_constant) uniform P { uint at; } p; struct M { int n; T t; }; \
layout(heap_offset = p.at) resourceheap H { int n; M m[]; } h; main{ h.m[2].t.a = h.n; }
""")


@pytest.mark.parametrize("row", ACCEPTED)
@pytest.mark.parametrize("debug", [False, True])
def test_compiles_cleanly(row, debug):
    output = sw.compile(Snippet(row).shader(), target="vulkan1.3", rules=RULES, debug=debug)
    assert output.report.diagnostics == []


def test_the_peers_agree(tmp_path):
    snippets = [Snippet(row) for row in ACCEPTED]
    verdicts = glslc([(each.stage, each.text) for each in snippets], tmp_path)
    assert [(row, line) for row, line in zip(ACCEPTED, verdicts, strict=True) if not isinstance(line, bytes)] == []
    for snippet in snippets:
        module = sw.compile(snippet.shader(), target="vulkan1.3", rules=RULES).code
        support.spirv_val(module, "vulkan1.3", "--scalar-block-layout")

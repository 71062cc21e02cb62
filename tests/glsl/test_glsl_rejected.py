"""Each rule of the language: the code, the line, no cascade, and glslang's agreement."""

import pytest
from glsl.snippets import Snippet, errors_of, glslc, rows

REJECTED = {
    "glsl-syntax": """
        : main{ int a = 1; @a = a + ; }
        : main{ @int a = 1 int b; }
        : main{ @float a = 1f; }
        : main{ @int a = 09; }
        : main{ @uint a = 4294967296u; }
        : main{ @int a = 0x; }
        : main{ @float a = 1e; }
        : main{ @int half; }
        : main{ @int in; }
        : main{ @else { } }
        : main{ do { @} until (true); }
        : @struct S {};
        : @shared float[4];
        310es: @int double;
        EXT_debug_printf: main{ @debugPrintfEXT("\\q"); }
    """,
    "glsl-version": """
        vert 310es: main{ @void f(); }
        frag: @varying vec4 v;
        310es: @layout(binding = 0) uniform highp sampler1D s;
    """,
    "glsl-extension": """
        vert 430: @layout(location = 1 + 1) in vec4 a;
        vert 410: main{ @vec2(1).length(); }
        : @int64_t a;
        frag 330: @layout(binding = 0) uniform sampler2D s;
        frag 400: @layout(location = 0) in vec4 a;
        EXT_shader_16bit_storage: @shared float16_t a;
        EXT_shader_16bit_storage: layout(binding = 0) buffer B { f16vec4 a; }; main{ @vec2(a.xy); }
        : layout(binding = 0) buffer B { int a[]; }; main{ @a.length64(); }
        frag 330: layout(location = 0) out vec4 c; main{ float f = 1.0; @c = f.xxxx; }
        : main{ @float a = 1.0hf; }
        : main{ @[[unroll]] for (int i = 0; i < 2; i++) { } }
        : @layout(scalar, binding = 0) buffer B { int a; };
        : @layout(std430, binding = 0) uniform B { int a; };
        : @layout(binding = 0) uniform image2D i;
        : @shared S { int a; };
        : @shared int a = {};
        : layout(binding = 0) uniform sampler2D s[]; main{ int i = 0; @textureLod(s[i], vec2(0), 0.0); }
        310es: int a = 1; @int b = a;
        vert 310es: @layout(location = 0) out O { vec4 a; } o;
        EXT_shader_16bit_storage: layout(binding = 0) buffer B { float16_t a; }; main{ @a = a + a; }
        EXT_shader_16bit_storage: main{ @float16_t a; }
        EXT_shader_8bit_storage: layout(binding = 0) buffer B { int8_t a; }; main{ @a++; }
        EXT_buffer_reference: layout(buffer_reference) buffer R { int a; }; main{ R r; @r = r + 1; }
    """,
    "glsl-vulkan": """
        : @uniform float scale;
        : @layout(binding = 0) uniform atomic_uint counter;
        : @layout(packed, binding = 0) uniform U { int a; };
        : @subroutine void f();
    """,
    "glsl-undeclared": """
        vert 310es: @int a = GL_VERTEX_SHADER;
        : main{ @a = 1; a = 2; }
        : main{ { int a; } @a = 1; }
        : main{ @f(); } void f() { }
        : @Light light;
        vert: main{ @int a = gl_VertexID; }
        vert: main{ @vec4 a = gl_FragCoord; }
        vert: out gl_PerVertex { vec4 gl_Position; }; main{ @gl_PointSize = 1.0; }
    """,
    "glsl-redeclaration": """
        : void f(const int a); @void f(int a) {}
        vert 310es: void f(highp float a); @void f(mediump float a) {}
        : int a; @float a;
        : main{ int a; @int a; }
        : void f(int a) { @int a; }
        : main{ for (int i = 0; i < 1; i++) { @int i; } }
        : void f() { } @void f() { }
        : void f(); @int f();
        : void f(int a); @void f(out int a);
        : int f; @void f() { }
        : struct S { int a; @int a; };
        : @int gl_Mine;
        : layout(binding = 0) buffer B { int a; }; @int B;
        : layout(binding = 0) buffer B { int a; }; @int a;
        : layout(binding = 0) buffer B { int a; }; @layout(binding = 1) buffer B { int b; };
        310es: @float sin(float x) { return x; }
        frag: @out int gl_FragDepth;
        vert: @out vec4 gl_Position;
        vert: void f() { gl_Position = vec4(0); } @out gl_PerVertex { vec4 gl_Position; };
    """,
    "glsl-declaration": """
        : @void a;
        : main{ @sampler2D s; }
        : @sampler2D s;
        : @shared int a = 1;
        : @int main() { return 0; }
        : @void main(int a) { }
        : layout(binding = 0) uniform U { @sampler2D s; };
        : struct A { @struct B { int a; } b; };
        : main{ @void f() { } }
        : main{ @uniform U { int a; }; }
    """,
    "glsl-qualifier": """
        vert: main{ @invariant gl_PointSize; }
        : @uniform buffer int a;
        : @const const int a = 1;
        : @highp lowp int a;
        : @highp bool a;
        : @precision highp vec4;
        : @readonly int a;
        : @buffer int a;
        : @invariant int a;
        : @inout int a;
        : main{ @shared int a; }
        : @void f(uniform int a) { }
        : @void f(const out int a) { }
        : @void f(out sampler2D s) { }
        tesc: layout(vertices = 1) out; layout(location = 0) out O { @patch vec4 a; } o[];
        : @in float f() { return 1.0; }
        : struct S { @flat int a; };
        : layout(binding = 0) buffer B { @uniform int a; };
        frag: @layout(location = 0) flat smooth in float a;
        frag: @layout(location = 0) centroid sample in float a;
        frag 310es: @float a;
        310es: @layout(binding = 0, rgba8) uniform highp image2D i;
        vert: layout(location = 0) out float a; void f() { a = 1.0; } @invariant a;
        EXT_buffer_reference: layout(buffer_reference) buffer R { int a; }; void f(R r) { @const R s = r; }
    """,
    "glsl-layout": """
        frag: @layout(location = 0, depth_any) out float a;
        geom: layout(points) in; layout(points, max_vertices = 1) out; layout(location = 0, stream = 2) out B { @layout(stream = 1) vec4 a; };
        : @layout(bindng = 0) buffer B { int a; };
        : @layout(binding) buffer B { int a; };
        : @layout(std430 = 1, binding = 0) buffer B { int a; };
        : @layout(binding = -1) buffer B { int a; };
        : @layout(local_size_x = 0) in;
        : layout(local_size_x = 1) in; @layout(local_size_x = 2) in;
        : @layout(local_size_x = 1) out;
        : @layout(binding = 0) int a;
        : @layout(push_constant) buffer B { int a; };
        : @layout(push_constant, binding = 0) uniform P { int a; };
        : layout(binding = 0) buffer B { @layout(align = 3) vec4 a; };
        : @layout(binding = 0, r32i) uniform image2D i;
        : @layout(binding = 0, r32f) uniform sampler2D s;
        : @layout(constant_id = 0) int a = 1;
        : @layout(constant_id = 0) const ivec2 a = ivec2(1);
        : layout(constant_id = 0) const int a = 1; @layout(constant_id = 0) const int b = 1;
        frag: @layout(binding = 0) uniform subpassInput s;
        frag: @layout(early_fragment_tests, location = 0) in float a;
        NV_push_constant_bank: @layout(binding = 0, bank = 1) uniform U { int a; };
        geom: @layout(quads) in;
        geom: layout(points) in; @layout(lines) in;
        tese: layout(triangles, cw) in; @layout(ccw) in;
        vert: @layout(location = 0, xfb_offset = 2) out float a;
    """,
    "wrong-stage": """
        vert: @shared int a;
        vert: main{ @discard; }
        vert: @layout(local_size_x = 1) in;
        rgen EXT_ray_tracing: @hitAttributeEXT vec2 a;
    """,
    "glsl-binding": """
        : @uniform sampler2D s;
        : @buffer B { int a; };
    """,
    "glsl-location": """
        vert: @in vec4 a;
        vert: layout(location = 0) in mat2 a; @layout(location = 1) in vec4 b;
        vert: layout(location = 0) out dvec3 a; @layout(location = 1) out float b;
        vert: @layout(location = 0, component = 2) out vec3 a;
        vert: layout(location = 0) out float a; @layout(location = 0, component = 1) out int b;
        rgen EXT_ray_tracing: layout(location = 0) rayPayloadEXT int a; @layout(location = 0) rayPayloadEXT int b;
    """,
    "glsl-interface": """
        vert: @layout(location = 0) invariant out B { vec2 a; };
        frag 310es: @layout(location = 0) in highp vec4 a[2][2];
        vert 310es: struct S { vec2 a[2]; }; @layout(location = 0) out S a;
        : @layout(location = 0) in vec4 a;
        vert: @layout(location = 0) out bool a;
        vert: @layout(location = 0) flat in vec4 a;
        vert: struct S { int a; }; @layout(location = 0) in S s;
        frag: @layout(location = 0) in int a;
        frag: @layout(location = 0) out mat2 a;
        geom: layout(points) in; @layout(location = 0) in vec4 a;
        tesc: @layout(location = 0) patch in vec4 a;
        mesh NV_mesh_shader: @layout(location = 0) perviewNV out vec4 a[];
        mesh NV_mesh_shader: @taskNV out T { int a; };
    """,
    "glsl-constant": """
        vert 320es: layout(binding = 0) buffer B { int a; } b[2]; main{ @b[gl_VertexIndex].a; }
        : int n; @int a[n];
        : @int a[2.0];
        : @int a[(1, 2)];
        : int n; @int a[true ? 1 : n];
        frag 310es: layout(location = 0) out lowp vec4 c[2]; main{ int i = 0; @c[i] = vec4(1); }
        : @const int a;
        : int n; @const int a = n;
        : layout(constant_id = 0) const int n = 1; @layout(binding = n) buffer B { int a; };
        : layout(constant_id = 0) const float f = 1.0; @const float g = f * 2.0;
        : main{ int n = 1; switch (n) { @case n: break; } }
        310es: main{ int n = 1; @const int a = n; }
    """,
    "glsl-operator": """
        : main{ @vec2(1) + vec3(1); }
        : main{ @1.0 % 2.0; }
        : main{ @true + true; }
        : main{ @vec2(1) < vec2(2); }
        : main{ @1 && true; }
        : main{ @!1; }
        : main{ @~1.0; }
        : main{ @1 << ivec2(1); }
        : main{ @mat2x3(1) * vec3(1); }
        : main{ @mat2(1) + vec2(1); }
        : main{ bool b = true; @b++; }
        : struct S { int a; }; main{ @S(1) + S(1); }
        : layout(binding = 0) uniform sampler2D s; main{ @s == s; }
        310es: main{ @1 + 1.0; }
        : layout(constant_id = 0) const int n = 2; int a[n], b[n]; main{ @a = b; }
        : layout(binding = 0) buffer B { int a; } b[2]; main{ @b[0] = b[1]; }
        EXT_bfloat16: main{ @1.0 + bfloat16_t(1); }
    """,
    "glsl-constructor": """
        : main{ @vec3(1, 2); }
        : main{ @vec2(1, 2, 3); }
        : main{ @vec4(); }
        : main{ @mat2(mat2(1), 1.0); }
        : main{ @int[2](1); }
        : struct S { int a; }; main{ @S(1, 2); }
        : struct S { int a; }; main{ @float(S(1)); }
        : @vec2 a = {1.0};
        : @int a = {1};
        : layout(binding = 0) uniform texture3D t; layout(binding = 1) uniform sampler s; main{ @sampler2D(t, s); }
    """,
    "glsl-member": """
        : main{ @vec2(1).z; }
        : main{ @vec4(1).xg; }
        : main{ @vec4(1).xxxxx; }
        : main{ @mat2(1).x; }
        : main{ float f = 1.0; @f[0]; }
        : main{ float f = 1.0; @f.length(); }
        : struct S { int a; }; main{ @S(1).b; }
    """,
    "glsl-index": """
        : int a[2]; main{ @a[2] = 1; }
        : int a[2]; main{ @a[-1] = 1; }
        : main{ @vec3(1)[3]; }
        : layout(constant_id = 0) const int n = 2; int a[n]; main{ @a[2] = 1; }
    """,
    "glsl-call": """
        : void f(int a) { } main{ @f(1.0); }
        : void f(int a) { } main{ @f(); }
        : void f(out float a) { } main{ int a; @f(a); }
        : void f(float a, int b) { } void f(int a, float b) { } main{ @f(1, 1); }
        : main{ float sin = 1.0; @sin(1.0); }
        EXT_buffer_reference: layout(buffer_reference) buffer R { int a; }; void f(R r) { } readonly R r; main{ @f(r); }
        : layout(binding = 0, r32f) readonly uniform image2D i; void f(image2D j) { } main{ @f(i); }
    """,
    "glsl-control-flow": """
        : main{ @break; }
        : main{ switch (1) { default: @continue; } }
        : main{ @case 1: ; }
        : main{ switch (1) { case 1: break; @case 1: break; } }
        : main{ switch (1) { default: break; @default: break; } }
        : main{ switch (1) { case 0: if (true) { @case 1: break; } } }
    """,
    "glsl-attribute": """
        EXT_control_flow_attributes: main{ @[[dependency_length(-1)]] for (int i = 0; i < 1; i++) { } }
    """,
    "array-size": """
        : @int a[0];
        310es: main{ @int a[]; }
        : @int a[2][];
        : struct S { @int a[]; };
        : @void f(int a[]) { }
        : int a[]; main{ int i = 0; @a[i] = 1; }
        : int a[]; main{ @a.length(); }
        310es: layout(binding = 0) buffer B { @int a[]; int b; };
        geom: layout(triangles) in; @layout(location = 0) in vec4 a[2];
        tesc: layout(location = 0) out vec4 a[2]; @layout(vertices = 3) out;
    """,
    "type-mismatch": """
        : main{ @int a = 1.0; }
        : main{ int a; @a = 1u; }
        : main{ float f = 1.0; @f *= vec2(1); }
        : main{ @if (1) { } }
        : main{ @while (bvec2(true)) { } }
        : main{ @true ? 1 : vec2(1); }
        : main{ @switch (1.0) { default: break; } }
        : main{ int a[2]; @a[1.0] = 1; }
        : main{ @return 1; }
        : int f() { @return; }
        : int f() { @return 1.0; }
        : @int a[2] = int[3](1, 2, 3);
        310es: @float a = 1;
    """,
    "not-assignable": """
        : main{ @1 = 2; }
        : const int a = 1; main{ @a++; }
        : void f(const int a) { @a = 1; }
        : main{ vec2 v; @v.xx = vec2(1); }
        : main{ @gl_WorkGroupID.x = 1u; }
        : layout(binding = 0) uniform U { int a; }; main{ @a = 1; }
        : layout(binding = 0) readonly buffer B { int a; }; main{ @a = 1; }
        : void f(out int a) { } main{ @f(1); }
        : layout(binding = 0) uniform sampler2D s; main{ @s = s; }
        tesc: layout(vertices = 3) out; layout(location = 0) out float a[]; main{ @a[0] = 1.0; }
    """,
    "write-only": """
        : layout(binding = 0) writeonly buffer B { int a; }; main{ @int b = a + 1; }
    """,
}
# glslang finds these only when it links, or at the end of the construct, so it gives no line or a later one.
REJECTED_LATE = {
    "glsl-call": """
        : void f(); main{ @f(); }
        : void f(); void g() { @f(); } void f() { g(); } main{ f(); }
    """,
    "glsl-control-flow": """
        : @int f() { }
        : main{ switch (1) { @int a = 1; default: break; } }
        : main{ switch (1) { @default: } }
    """,
    "glsl-layout": """
        tesc: @main{}
        tese: @main{}
        geom: layout(points) in; layout(points) out; @main{}
        : layout(push_constant) uniform P { int a; }; @layout(push_constant) uniform Q { int b; };
    """,
    "glsl-redeclaration": "vert: out gl_PerVertex { vec4 gl_Position; @vec4 gl_Other; };",
    "no-entry-point": ": void not_main() { @}",
}
CASES = [
    (code, row, table is REJECTED)
    for table in (REJECTED, REJECTED_LATE)
    for code, text in table.items()
    for row in rows(text)
]


@pytest.mark.parametrize(("code", "row"), [case[:2] for case in CASES])
def test_one_error_at_the_marked_line(code, row):
    snippet = Snippet(row)
    assert [(each.code, each.line) for each in errors_of(snippet.check())] == [(code, snippet.line)]


def test_glslang_rejects_the_same_lines(tmp_path):
    snippets = [Snippet(row) for _, row, _ in CASES]
    verdicts = glslc([(each.stage, each.text) for each in snippets], tmp_path)
    differing = [
        (row, "accepted" if isinstance(verdict, bytes) else verdict)
        for (_, row, has_line), snippet, verdict in zip(CASES, snippets, verdicts, strict=True)
        if (verdict != snippet.line if has_line else isinstance(verdict, bytes))
    ]
    assert not differing, "\n".join(map(str, differing))

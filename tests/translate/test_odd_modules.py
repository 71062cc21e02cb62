"""Modules that pass validation although no compiler would write them: each is translated rightly, or refused."""

import re

import pytest
import support
import translating

import shadewright as sw

BUFFER = "layout(binding = 0) buffer B { uint a; uint b; };"
FEEDBACK = """layout(location = 0, xfb_buffer = 1, xfb_offset = 0, xfb_stride = 32) out vec4 a;
    layout(location = 1, xfb_buffer = 1, xfb_offset = 16) out vec4 b; void main() { a = b = vec4(1); }"""
PATCH = "layout(vertices = 3) out; layout(location = 0) patch out vec4 p; layout(location = 1) out vec4 v[]; void main() { p = v[gl_InvocationID] = vec4(1); }"
SHARING = "layout(location = 0) in Block { float a; layout(location = 1, component = 2) flat double b; } i; void main() { gl_FragDepth = i.a; }"
GATHER = "layout(binding = 0) uniform sampler2D t; void main() { gl_FragDepth = textureGather(t, vec2(0), 3).x; }"
CALLABLE = "[NV_ray_tracing] layout(location = 1) callableDataNV float c; layout(location = 2) callableDataNV float d; layout(location = 3) rayPayloadNV float p; void main() { executeCallableNV(0, 1); p = c + d; }"


def edited(stage, text, old, new):
    """glslang's module, with a pattern in its disassembly replaced. `[a b]` at the start requires those extensions."""
    names, text = re.fullmatch(r"(?:\[(.*?)\])?(.*)", text, re.S).groups()
    module = translating.from_glsl(support.requiring(names or "") + text, stage)
    assembly, count = re.subn(old, new, sw.disassemble(module.data), count=1)
    assert count
    return sw.Shader.from_spirv(sw.assemble(assembly, "vulkan1.2"))


@pytest.mark.parametrize(
    ("stage", "text", "old", "new", "message"),
    [
        ("frag", SHARING, "1 Location 1", "1 Location 0", "shared by different types"),
        ("tesc", PATCH, "Location 1", "Location 0", "shared by different types or qualifiers"),
        ("rmiss", "[EXT_ray_tracing] layout(location = 0) in float a; layout(location = 1) in float b; void main() { float x = a + b; }", "Location 1", "Location 0", "one part of location 0"),
        ("frag", "layout(location = 7) out vec4 o; void main() { o = vec4(1); }", "Location 7", "Location 8", "beyond the first 8"),
        ("vert", "out float gl_ClipDistance[8]; void main() { gl_ClipDistance[0] = 1; }", "%uint 8", "%uint 9", "more than 8"),
        ("vert", FEEDBACK, "Offset 16", "Offset 12", "at byte 12"),
        ("vert", FEEDBACK, "Offset 16", "Offset 17", "at byte 17"),
        ("vert", FEEDBACK, "Offset 16", "Offset 20", "stride of 32 bytes"),
        ("vert", FEEDBACK, "XfbStride 32", "XfbStride 48", "two strides"),
        ("vert", FEEDBACK, "XfbBuffer 1", "XfbBuffer 4", "buffer 4; there are 4"),
        ("tesc", PATCH, "OutputVertices 3", "OutputVertices 0", "no invocations"),
        ("geom", "layout(lines) in; layout(points, max_vertices = 1) out; layout(location = 0) in vec4 v[]; void main() { gl_Position = v[1]; }", "InputLines", "InputPoints", "input vertex 1"),
        ("comp", "[KHR_compute_shader_derivatives] layout(local_size_x_id = 0, local_size_y_id = 1, derivative_group_quadsKHR) in; void main() {}", r"OpDecorate \S+ SpecId 0", "", "into fours"),
        ("comp", "layout(binding = 0, r32ui) uniform uimage2D i; void main() { imageAtomicAdd(i, ivec2(0), 1); }", "2 R32ui", "1 R32ui", "atomic on a sampled image"),
        ("frag", "layout(binding = 0) uniform sampler2DMS t; void main() { gl_FragDepth = textureSamples(t); }", "QuerySamples", "QueryLevels", "levels of a multisampled"),
        ("rahit", "[NV_ray_tracing] void main() { terminateRayNV(); }", r"AnyHit\w+", "ClosestHitKHR", "outside an any-hit"),
        ("comp", f"{BUFFER} void main() {{ uint s[9]; s[a] = 1; }}", "%uint 9", "%uint 3000000000", "3,000,000,000 elements"),
        ("frag", GATHER, "%int 3", "%int 4", "component 4 to gather"),
        ("comp", f"{BUFFER} void main() {{ switch (a) {{ case 1: b = 2; break; case 7: b = 3; }} }}", r"(OpSwitch .*) 7 ", r"\1 1 ", "one value twice"),
        ("comp", f"[AMD_shader_trinary_minmax] {BUFFER} void main() {{ a = min3(a, b, 5u); }}", "UMin3AMD", "FMin3AMD", "types are not the extension's"),
        ("frag", "layout(location = 0, index = 1) out vec4 o; void main() { o = vec4(1); }", "Index 1", "Index 2", "Index above 1"),
        ("comp", f"{BUFFER} void main() {{ a = gl_LocalInvocationIndex; }}", "BuiltIn LocalInvocationIndex", "Location 0", "not a built-in"),
        ("tese", "layout(quads) in; layout(location = 0) flat out vec4 o; void main() { o = vec4(1); }", "Flat", "Patch", "patch variable"),
        ("tesc", "layout(vertices = 3) out; layout(location = 0) out B { vec4 a; flat vec4 b; } o[]; void main() { o[gl_InvocationID].b = vec4(1); }", "1 Flat", "1 Patch", "only some members are patch"),
        ("vert", "layout(location = 0) in vec4 i; layout(location = 0) out vec4 o; void main() { o = i; }", r"OpStore %o \S+", "OpCopyMemory %i %o", "copy into an input"),
        ("rgen", CALLABLE, "Location 1", "Location 4", "name location 1"),
        ("rgen", CALLABLE, "%int 1", "%int 3", "name location 3"),
        ("rgen", CALLABLE, "Location 2", "Location 1", "two variables at location 1"),
    ],
)  # fmt: skip
def test_what_glsl_cannot_take_is_refused(stage, text, old, new, message):
    assert message in translating.refusal(edited(stage, text, old, new), "glsl").message


@pytest.mark.parametrize("write", ["b = a;", "atomicAdd(b, a);"])
def test_a_buffer_that_is_written_is_not_declared_read_only(write):
    text = f"layout(binding = 0) buffer B {{ readonly uint a; uint b; }}; void main() {{ {write} }}"
    shader = edited("comp", text, r"(OpMemberDecorate %B) 0 NonWritable", r"\g<0>\n\1 1 NonWritable")
    code = sw.compile(shader, to="glsl").code
    assert ("readonly uint a;" in code, code.count("readonly")) == (True, 1)
    translating.from_glsl(code.partition("\n")[2])
    assert "const device" not in sw.compile(shader, to="msl").code


@pytest.mark.parametrize("to", ["glsl", "hlsl"])
def test_an_index_that_compilers_would_fold_is_hidden_from_them(to):
    text = f"{BUFFER} shared uint s[4]; void main() {{ b = s[a ^ 9u]; }}"
    shader = edited("comp", text, r"(OpBitwiseXor %uint) \S+", r"\1 %uint_4")
    assert re.search(r"uint index = 4u \^ 9u;\n.*s\[index\]", sw.compile(shader, to=to).code)


def test_an_array_length_from_the_workgroup_size_names_no_vector_in_hlsl():
    text = (
        f"layout(local_size_x_id = 0) in; {BUFFER} shared uint s[gl_WorkGroupSize.x * 2]; void main() {{ b = s[a]; }}"
    )
    assert not re.search(
        r"static const uint \w+ = \w+\.x;", sw.compile(translating.from_glsl(text, target="vulkan1.0"), to="hlsl").code
    )


@pytest.mark.parametrize("to", ["glsl", "hlsl", "msl"])
def test_an_atomic_may_not_write_to_a_uniform(to):
    module = translating.from_glsl(f"{BUFFER} void main() {{ atomicAdd(a, 1); }}", target="vulkan1.0")
    assembly = sw.disassemble(module.data).replace("BufferBlock", "Block")
    shader = sw.Shader.from_spirv(sw.assemble(assembly, "vulkan1.0"))
    assert "uniform buffer" in translating.refusal(shader, to).message


def test_hlsl_hides_an_index_past_the_default_length():
    text = f"layout(constant_id = 0) const int n = 9; {BUFFER} shared uint s[n]; void main() {{ if (n > 8) b = s[8]; }}"
    assert "s[index]" in sw.compile(edited("comp", text, "%int 9", "%int 2"), to="hlsl").code


def test_a_texel_buffer_is_never_a_depth_texture():
    text = "layout(binding = 0) uniform samplerBuffer t; void main() { gl_Position = texelFetch(t, 1); }"
    assert "= t.read(1u);" in sw.compile(edited("vert", text, "Buffer 0", "Buffer 1"), to="msl").code


@pytest.mark.parametrize(
    ("stage", "text", "old", "new", "message"),
    [
        ("frag", "layout(location = 0, index = 1) out vec4 o; void main() { o = vec4(1); }", "Index 1", "Index 2", "blend source 2"),
        ("comp", "[EXT_buffer_reference EXT_buffer_reference_uvec2] layout(buffer_reference) buffer P { int v; }; layout(binding = 0) buffer B { uvec2 a; }; void main() { P(a).v = 1; }", "%uint 2", "%uint 3", "anything but 64 bits"),
    ],
)  # fmt: skip
def test_what_msl_cannot_take_is_refused(stage, text, old, new, message):
    assert message in translating.refusal(edited(stage, text, old, new), "msl").message


def test_an_input_loses_the_qualifiers_of_outputs():
    text = "layout(location = 3) in vec4 i; layout(location = 0, xfb_offset = 0) out vec4 o; void main() { o = i; }"
    shader = edited("vert", text, "OpDecorate %i Location 3", r"\g<0>\nOpDecorate %i Offset 0")
    assert "layout(location = 3) in vec4 i;" in sw.compile(shader, to="glsl").code

from functools import cache

import pytest
import support

import shadewright as sw

VERTEX = """
layout(binding = 0) uniform Camera { mat4 view; };
layout(set = 1, binding = 3) readonly buffer Bones { mat4 bones[]; };
layout(location = 0) in vec3 position;
layout(location = 1) in uvec2 joints;
void main() { gl_Position = view * bones[joints.x] * vec4(position, 1); }
"""
FRAGMENT = """
layout(binding = 0) uniform Camera { mat4 view; };
layout(binding = 1) uniform texture2DArray albedo;
layout(binding = 2) uniform sampler smoothly;
layout(binding = 3) uniform texture2D shadow;
layout(binding = 4) uniform samplerShadow compare;
layout(binding = 5, rgba8) writeonly uniform image2D seen;
layout(binding = 6) buffer Count { uint count; };
layout(binding = 7) uniform utexture3D unused;
layout(location = 0) out vec4 colour;
void main() {
    colour = view * texture(sampler2DArray(albedo, smoothly), vec3(0));
    colour *= texture(sampler2DShadow(shadow, compare), vec3(0));
    imageStore(seen, ivec2(0), colour);
    count = 1;
}
"""


@cache
def compiled(text, stage):
    return support.compile_glsl(text, stage, target="vulkan1.0")


def reflect(text, stage):
    return sw.reflect(sw.Shader.from_spirv(compiled(text, stage)))


def test_wgpu_makes_a_pipeline_from_the_layouts():
    try:
        import wgpu

        device = wgpu.gpu.request_adapter_sync(force_fallback_adapter=True).request_device_sync()
    except (ImportError, RuntimeError) as error:
        support.unavailable(f"needs wgpu and a software adapter: {error}")
    stages = [reflect(VERTEX, "vert"), reflect(FRAGMENT, "frag")]
    groups = sw.wgpu_layouts(stages, unused=True)
    layouts = [device.create_bind_group_layout(entries=groups[group]) for group in range(2)]
    vertex = device.create_shader_module(code=compiled(VERTEX, "vert"))
    fragment = device.create_shader_module(code=compiled(FRAGMENT, "frag"))
    pipeline = device.create_render_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=layouts),
        vertex={"module": vertex, "entry_point": "main", "buffers": [sw.wgpu_vertex_layout(stages)]},
        fragment={"module": fragment, "entry_point": "main", "targets": [{"format": "rgba8unorm"}]},
    )
    assert isinstance(pipeline, wgpu.GPURenderPipeline)


def test_wgpu_layouts_merge_stages():
    groups = sw.wgpu_layouts([reflect(VERTEX, "vert"), reflect(FRAGMENT, "frag")])
    assert [entry["visibility"] for entry in groups[0]] == [3, 2, 2, 2, 2, 2, 2]
    assert (groups[0][3]["texture"]["sample_type"], groups[0][4]["sampler"]) == ("depth", {"type": "comparison"})
    assert groups[1] == [{"binding": 3, "visibility": 1, "buffer": {"type": "read-only-storage"}}]


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("uniform sampler2D t", "a texture and its sampler"),
        ("uniform texture2D t[2]", "array of descriptors"),
        ("uniform texture1DArray t", "1d-array image"),
        ("uniform textureBuffer t", "uniform_texel_buffer"),
        ("writeonly uniform image2D t", "without a format"),
    ],
)
def test_what_webgpu_lacks(declaration, message):
    with pytest.raises(sw.UsageError, match=f"'t' at set 0, binding 0 .*{message}"):
        reflect(f"layout(binding = 0) {declaration}; void main() {{}}", "comp").wgpu_layouts(unused=True)


def test_vulkan_set_layouts():
    sets = sw.vulkan_set_layouts([reflect(VERTEX, "vert"), reflect(FRAGMENT, "frag")])
    assert [each["descriptorType"] for each in sets[0]] == [6, 2, 0, 2, 0, 3, 7]
    assert sets[0][0] == {"binding": 0, "descriptorType": 6, "descriptorCount": 1, "stageFlags": 0x11}
    bindless = """#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform sampler2D all[];
        layout(location = 0) flat in int n;
        void main() { gl_FragDepth = texture(all[n], vec2(0)).x; }"""
    assert reflect(bindless, "frag").vulkan_set_layouts(runtime_count=50)[0][0]["descriptorCount"] == 50
    with pytest.raises(sw.ShaderError, match="pipeline-binding"):
        sw.vulkan_set_layouts([reflect(VERTEX, "vert"), reflect(bindless, "frag")])


@pytest.mark.parametrize(("offset", "expected"), [(0, [(0x11, 0, 4)]), (24, [(1, 0, 4), (0x10, 24, 4)])])
def test_push_constant_ranges(offset, expected):
    source = "layout(push_constant) uniform P {{ layout(offset = {}) float x; }}; void main() {{ {} = x; }}"
    stages = [reflect(source.format(0, "gl_PointSize"), "vert"), reflect(source.format(offset, "gl_FragDepth"), "frag")]
    assert [tuple(each.values()) for each in sw.push_constant_ranges(stages)] == expected


def test_vertex_attributes():
    interface = reflect(
        """layout(location = 0) in mat2x3 m;
        layout(location = 2) in int a;
        layout(location = 2, component = 1) in ivec2 b;
        layout(location = 3) in dvec3 d;
        void main() { gl_PointSize = gl_VertexIndex; }""",
        "vert",
    )
    attributes = [(each["location"], each["format"], each["offset"]) for each in interface.vertex_attributes()]
    assert attributes == [(0, 106, 0), (1, 106, 12), (2, 105, 24), (3, 118, 40)]
    assert interface.vertex_binding()["stride"] == 64
    with pytest.raises(sw.UsageError, match="exactly one vertex entry point"):
        reflect(FRAGMENT, "frag").vertex_attributes()


@pytest.mark.parametrize(
    ("texture", "call", "kind"),
    [
        ("texture_2d<f32>", "textureSample(t, s, vec2(0))", "filtering"),
        ("texture_depth_2d", "textureSample(t, s, vec2(0))", "non-filtering"),
        ("texture_2d<u32>", "textureGather(0, t, s, vec2(0))", "non-filtering"),
    ],
)
def test_a_sampler_cannot_filter_depth_or_integers(texture, call, kind):
    bindings = f"@group(0) @binding(0) var t: {texture}; @group(0) @binding(1) var s: sampler;"
    interface = sw.reflect(sw.Shader.from_wgsl(f"{bindings} @fragment fn main() {{ _ = {call}; }}"))
    assert sw.wgpu_layouts(interface)[0][1]["sampler"] == {"type": kind}

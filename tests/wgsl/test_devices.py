import json

import pytest
import support

import shadewright as sw
from shadewright.api import wgsl_devices
from shadewright.api.check import check_devices
from shadewright.cli import main

NAMES = ["webgpu", "webgpu-compat", "wgpu-native"]
POSITION = "-> @builtin(position) vec4f"


def bound(*types, stage="@compute @workgroup_size(1)", body=""):
    """`r0`, `r1` and so on, all used."""
    spaces = [
        f"var{each[0]} r{i}: {each[1]}" if isinstance(each, tuple) else f"var r{i}: {each}"
        for i, each in enumerate(types)
    ]
    declarations = "".join(f"@group(0) @binding({i}) {each};\n" for i, each in enumerate(spaces))
    uses = "".join(f"_ = {'&' * isinstance(each, tuple)}r{i};" for i, each in enumerate(types))
    result = (POSITION, "return vec4f();") if stage == "@vertex" else ("", "")
    return f"{declarations}{stage} fn main() {result[0]} {{ {uses} {body} {result[1]} }}"


def pairs(textures, samplers):
    calls = [f"_ = textureSample(r{t}, r{textures + s}, vec2f());" for t in range(textures) for s in range(samplers)]
    return bound(*["texture_2d<f32>"] * textures, *["sampler"] * samplers, stage="@fragment", body="".join(calls))


def needs(report):
    return " ".join(
        ("?" if each.severity == "warning" else "") + (each.label.split()[1] if each.label else each.code)
        for each in report.diagnostics
    )


CORE = "core-features-and-limits"
STORAGE = ("<storage>", "u32")


@pytest.mark.parametrize(
    ("text", "core", "compat", "native"),
    [
        ("@compute @workgroup_size(128) fn main() { }", "", "", ""),
        ("@compute @workgroup_size(16, 16) fn main() { }", "", "maxComputeInvocationsPerWorkgroup", ""),
        (
            "@compute @workgroup_size(1, 1, 65) fn main() { }",
            *["maxComputeWorkgroupSizeZ"] * 2,
            "?maxComputeWorkgroupSizeZ",
        ),
        (
            "var<workgroup> a: array<u32, 4093>; var<workgroup> b: u32;\n"
            "@compute @workgroup_size(1) fn main() { a[0] = b; }",
            *["maxComputeWorkgroupStorageSize"] * 2,
            "?maxComputeWorkgroupStorageSize",
        ),
        ("enable f16;", "shader-f16", "shader-f16", ""),
        ("const x = 1li;", "wgsl-extension", "wgsl-extension", ""),
        ("@group(4) @binding(0) var s: sampler;", "", "", ""),
        (bound("sampler").replace("group(0)", "group(4)"), "maxBindGroups", "maxBindGroups", "?maxBindGroups"),
        (bound(*[STORAGE] * 8), "", "", ""),
        (bound(*[STORAGE] * 9), *["maxStorageBuffersPerShaderStage"] * 2, "?maxStorageBuffersPerShaderStage"),
        (bound(STORAGE, stage="@vertex"), "", "maxStorageBuffersInVertexStage", ""),
        (bound(*[STORAGE] * 5, stage="@fragment"), "", "maxStorageBuffersInFragmentStage", ""),
        (bound(("<uniform>", "array<vec4f, 1025>")), "", "maxUniformBufferBindingSize", ""),
        (
            bound(*["texture_external"] * 5),
            *["maxSampledTexturesPerShaderStage"] * 2,
            "?maxSampledTexturesPerShaderStage",
        ),
        (bound("texture_cube_array<f32>"), "", CORE, ""),
        (bound("texture_storage_2d<r32float, read_write>"), "", "", ""),
        (bound("texture_storage_2d<rg32float, write>"), "", CORE, ""),
        (bound("texture_storage_2d<r8unorm, write>"), *["texture-formats-tier1"] * 2, ""),
        (bound("texture_storage_2d<rgba8unorm, read_write>"), *["texture-formats-tier2"] * 2, ""),
        (bound("texture_storage_2d<bgra8unorm, write>"), *["bgra8unorm-storage"] * 2, ""),
        (bound("texture_storage_2d<rg32float, read_write>"), *["device-feature"] * 3),
        (bound("texture_depth_2d", body="_ = textureLoad(r0, vec2(0), 0);"), "", CORE, ""),
        (bound("texture_depth_2d", "sampler", body="_ = textureGather(r0, r1, vec2f());"), "", CORE, ""),
        (
            bound("texture_depth_2d", "sampler_comparison", body="_ = textureGatherCompare(r0, r1, vec2f(), 0);"),
            "",
            "",
            "",
        ),
        (pairs(4, 4), "", "", ""),
        (pairs(6, 3), "", "maxSamplersPerShaderStage", ""),
        ("@fragment fn main() { _ = dpdxFine(1.0); }", "", CORE, ""),
        ("@fragment fn main(@builtin(sample_index) i: u32) { }", "", CORE, ""),
        ("@fragment fn main(@location(0) @interpolate(flat) i: u32) { }", "", CORE, ""),
        ("@fragment fn main(@location(0) @interpolate(flat, either) i: u32) { }", "", "", ""),
        ("@fragment fn main(@location(15) x: f32) { }", "", "maxInterStageShaderVariables", ""),
        ("@fragment fn main() -> @location(4) f32 { return 0; }", "", "maxColorAttachments", ""),
        (
            f"@vertex fn main(@location(16) x: vec4f) {POSITION} {{ return x; }}",
            *["maxVertexAttributes"] * 2,
            "?maxVertexAttributes",
        ),
        ("override n: u32; @compute @workgroup_size(n) fn main() { }", *["?webgpu-unknown-size"] * 3),
    ],
)
def test_verdicts(text, core, compat, native):
    assert [needs(each) for each in check_devices(sw.Shader.from_wgsl(text), NAMES)] == [core, compat, native]


def test_an_error_is_located_and_follows_constants_and_the_entry_point():
    shader = sw.Shader.from_wgsl(
        "override n = 512;\n@compute @workgroup_size(n) fn wide() { }\n@compute @workgroup_size(1) fn narrow() { }"
    )
    [error] = sw.check(shader, device="webgpu").diagnostics
    assert (error.code, error.line, error.column) == ("device-limit", 2, 26)
    assert error.notes == [
        "the shader is valid; webgpu promises maxComputeInvocationsPerWorkgroup = 256",
        "needed by wide",
        "it also needs maxComputeWorkgroupSizeX >= 512",
    ]
    assert sw.check(shader, device="webgpu", constants={"n": 64}).ok
    assert sw.check(shader, device="webgpu", entry="narrow").ok
    assert needs(sw.check(shader, device="webgpu", entry="absent")) == "no-entry-point"


def test_a_described_device(tmp_path):
    path = tmp_path / "ours.json"
    description = {"kind": "webgpu", "name": "ours", "features": ["shader-f16"], "limits": {"maxBindGroups": 6}}
    path.write_text(json.dumps(description))
    text = "enable f16;" + bound("texture_cube_array<f32>").replace("group(0)", "group(5)")
    assert needs(sw.check(sw.Shader.from_wgsl(text), device=path)) == CORE
    path.write_text(json.dumps({**description, "limits": {"maxBindGroups": "six"}}))
    with pytest.raises(ValueError, match="integers"):
        sw.load_device(path)


@pytest.mark.parametrize(
    ("stage", "source", "expected"),
    [
        ("comp", "layout(local_size_x = 512) in; void main() { }", "maxComputeInvocationsPerWorkgroup"),
        ("geom", "layout(points) in; layout(points, max_vertices = 1) out; void main() { }", "device-feature"),
        (
            "comp",
            "layout(binding = 0) uniform samplerBuffer b; void main() { vec4 v = texelFetch(b, 0); }",
            "device-feature",
        ),
        (
            "comp",
            "layout(binding = 0) uniform sampler2D s; void main() { textureSize(s, 0); }",
            "?webgpu-combined-sampler",
        ),
        ("vert", "layout(binding = 0) buffer B { int i; }; void main() { i = 1; }", "device-feature"),
        ("vert", "layout(binding = 0) buffer B { vec4 v; }; void main() { gl_Position = v; }", ""),
        ("comp", "layout(binding = 0) buffer B { int i; } b[2]; void main() { b[1].i = b[0].i; }", ""),
        (
            "comp",
            "layout(binding = 0) buffer B { int i; } b[9]; void main() { b[b[0].i].i = 1; }",
            "maxStorageBuffersPerShaderStage",
        ),
        ("comp", "layout(binding = 0) buffer B { double d; }; void main() { d = 1; }", "device-feature"),
        ("comp", "void main() { if (gl_GlobalInvocationID.x > 3) return; barrier(); }", "device-feature"),
    ],
)
def test_spirv_is_judged_by_its_translation(stage, source, expected):
    shader = sw.Shader.from_spirv(support.compile_glsl(source, stage))
    assert needs(sw.check(shader, device="webgpu")) == expected


def test_the_command_line_lists_and_tabulates_them(tmp_path, capsys):
    path = tmp_path / "wide.wgsl"
    path.write_text("@compute @workgroup_size(256) fn main() { }")
    assert main(["check", str(path), *[f"--device={name}" for name in NAMES]]) == 1
    row = next(line for line in capsys.readouterr().out.splitlines() if line.startswith(str(path)))
    assert row.split()[1:] == ["ok", "cannot", "run", "ok"]
    assert main(["devices", *NAMES]) == 0
    assert [line.split()[:2] for line in capsys.readouterr().out.splitlines()] == [[name, "WebGPU"] for name in NAMES]


HALVES = sw.Shader.from_wgsl("""enable f16;
override n: u32;
var<workgroup> tile: array<f32, n - 1>;
@group(0) @binding(0) var<storage, read_write> halves: array<f16>;
fn put(p: ptr<storage, f16, read_write>) { *p = 2h; }
@compute @workgroup_size(512) fn wide() { tile[0] = 1; put(&halves[0]); }
@compute @workgroup_size(n) fn narrow() { halves[1] *= 3h; }
""")


def test_vulkan_devices_judge_every_entry_point_although_an_override_has_no_value():
    report = sw.check(HALVES, device="android-2022")
    assert needs(report).split() == [
        *["?webgpu-unknown-size"] * 2, "storageBuffer16BitAccess", "shaderFloat16", "maxComputeWorkGroupSize[0]",
    ]  # fmt: skip
    assert all(each.line and each.instruction is None for each in report.diagnostics)
    assert "needed by wide, narrow" in report.diagnostics[2].notes
    assert (report.diagnostics[-1].line, report.diagnostics[-1].notes[1]) == (6, "needed by wide")
    assert sw.check(HALVES, device="roadmap-2024", entry="narrow", constants={"n": 64}).diagnostics == []


def test_entry_points_are_compiled_together_for_a_vulkan_device(monkeypatch):
    calls, lower = [], wgsl_devices.lower_checked
    monkeypatch.setattr(wgsl_devices, "lower_checked", lambda *arguments: calls.append(1) or lower(*arguments))
    text = "".join(f"@compute @workgroup_size({size}) fn of_{size}() {{ }}\n" for size in (1, 2, 4096))
    errors = sw.check(sw.Shader.from_wgsl(text), device="minimum-1.0").diagnostics
    assert ({each.line for each in errors}, len(calls)) == ({3}, 1)


def test_requirements_cover_both_interfaces():
    fields = sw.requirements(HALVES).to_dict()
    assert fields["features"] == ["shaderFloat16", "storageBuffer16BitAccess"]
    assert fields["webgpu"] == {
        "features": ["shader-f16"],
        "language_features": ["unrestricted_pointer_parameters"],
        "limits": {"maxComputeInvocationsPerWorkgroup": 512, "maxComputeWorkgroupSizeX": 512},
    }
    assert "to use the extension f16: shader-f16" in str(sw.requirements(HALVES))


def test_requirements_name_native_extensions():
    needed = sw.requirements(
        sw.Shader.from_wgsl(bound(("<storage, read_write>", "atomic<f32>"), body="atomicAdd(&r0, 1);"))
    )
    assert "shaderBufferFloat32AtomicAdd" in needed.features
    assert needed.webgpu.features == ["shader-float32-atomic"]


def test_a_pipeline_on_a_vulkan_device():
    text = bound("sampler", stage="@fragment") + f"@vertex fn place(@location(40) x: vec4f) {POSITION} {{ return x; }}"
    [error] = sw.check_pipeline([sw.Shader.from_wgsl(text)], device="minimum-1.0").diagnostics
    assert (error.code, error.line) == ("device-limit", 2)


def test_an_invalid_shader_has_one_error_for_all_devices():
    reports = check_devices(sw.Shader.from_wgsl("fn f() { g(); }"), NAMES)
    assert len({id(each) for report in reports for each in report.diagnostics}) == 1

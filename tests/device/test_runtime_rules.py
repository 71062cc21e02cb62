"""Vulkan's rules on shaders, one small shader each, and its rules on what devices and profiles must have."""

import pytest
import support

import shadewright as sw
from shadewright.device.load import load_device
from shadewright.device.model import SUBGROUP_OPERATIONS, Device
from shadewright.device.verdict import judge

TYPES = "EXT_shader_explicit_arithmetic_types"
MATRICES = "KHR_cooperative_matrix KHR_memory_scope_semantics"
SCENE = "layout(binding = 0) uniform accelerationStructureEXT scene;"
RAY_FLAGS = "EXT_ray_flags_primitive_culling"
POINTS = "layout(points, max_vertices = 1, max_primitives = 1) out;"


def glsl(text, stage="comp", extensions=""):
    return sw.Shader.from_glsl(f"#version 460\n{support.requiring(extensions)}{text}", stage)


def query(flags="0", near="0.0", far="1.0"):
    call = f"rayQueryInitializeEXT(q, scene, {flags}, 255, vec3(0), {near}, vec3(1), {far})"
    return glsl(f"{SCENE} void main() {{ rayQueryEXT q; {call}; }}", "comp", f"EXT_ray_query {RAY_FLAGS}")


def trace(flags="0", near="0.0", far="1.0"):
    call = f"traceRayEXT(scene, {flags}, 255, 0, 0, 0, vec3(0), {near}, vec3(1), {far}, 0)"
    text = f"{SCENE} layout(location = 0) rayPayloadEXT float p; void main() {{ {call}; }}"
    return glsl(text, "rgen", f"EXT_ray_tracing {RAY_FLAGS}")


def matrices(width, scope="Subgroup", rows=16):
    matrix = f"coopmat<float, gl_Scope{scope}, {rows}, 16, gl_MatrixUseAccumulator>"
    body = f"coopMatStore({matrix}(1.0), f, 0, 16, gl_CooperativeMatrixLayoutRowMajor);"
    text = f"layout(local_size_x = {width}) in; layout(binding = 0) buffer B {{ float f[]; }}; void main() {{ {body} }}"
    return glsl(text, "comp", MATRICES)


def assembled(head="", types="", body="", model="GLCompute", modes="OpExecutionMode %main LocalSize 1 1 1", uses=""):
    return sw.Shader.from_assembly(f"""; Version: 1.6
        OpCapability Shader
        {head}
        OpMemoryModel Logical GLSL450
        OpEntryPoint {model} %main "main" {uses}
        {modes}
        {types}
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %main = OpFunction %void None %fn
        %entry = OpLabel
        {body}
        OpReturn
        OpFunctionEnd""")


BOUND = "OpDecorate %v DescriptorSet 0\nOpDecorate %v Binding 0\n%uint = OpTypeInt 32 0\n%float = OpTypeFloat 32\n"


def image_write(format, components):
    types = f"""{BOUND}%image = OpTypeImage %float 1D 0 0 0 2 {format}
        %pointer = OpTypePointer UniformConstant %image
        %v = OpVariable %pointer UniformConstant
        %texel = OpTypeVector %float {components}
        %black = OpConstantNull %texel
        %zero = OpConstant %uint 0"""
    head = "OpCapability Image1D\nOpCapability StorageImageExtendedFormats"
    return assembled(head, types, "%i = OpLoad %image %v\nOpImageWrite %i %zero %black", uses="%v")


def tensor(operands):
    types = f"""{BOUND}%one = OpConstant %uint 1
        %sizes = OpTypeArray %uint %one
        %shape = OpConstantComposite %sizes %one
        %tensor = OpTypeTensorARM %float {operands}
        %pointer = OpTypePointer UniformConstant %tensor
        %v = OpVariable %pointer UniformConstant"""
    return assembled(
        'OpCapability TensorsARM\nOpExtension "SPV_ARM_tensors"', types, "%t = OpLoad %tensor %v", uses="%v"
    )


BYTE_INPUT = assembled(
    "OpCapability Int8",
    "OpDecorate %v Location 0\n%byte = OpTypeInt 8 0\n%p = OpTypePointer Input %byte\n%v = OpVariable %p Input",
    model="Vertex", modes="", uses="%v",
)  # fmt: skip
ATTACHMENTS = assembled(
    "OpCapability InputAttachment",
    f"""{BOUND}%image = OpTypeImage %float SubpassData 0 0 0 2 Unknown
    %two = OpConstant %uint 2
    %array = OpTypeArray %image %two
    %pointer = OpTypePointer UniformConstant %array
    %v = OpVariable %pointer UniformConstant""",
    "%all = OpLoad %array %v", "Fragment", "OpExecutionMode %main OriginUpperLeft", "%v",
)  # fmt: skip
NEVER_ALLOWED = [
    (query(), []),
    (query("gl_RayFlagsSkipTrianglesEXT | gl_RayFlagsSkipAABBEXT"), [6889]),
    (query("gl_RayFlagsCullBackFacingTrianglesEXT | gl_RayFlagsCullFrontFacingTrianglesEXT"), [6890]),
    (query("gl_RayFlagsOpaqueEXT | gl_RayFlagsCullNoOpaqueEXT"), [6891]),
    (query(near="-1.0"), [6349]),
    (query(near="2.0"), [6350]),
    (trace("gl_RayFlagsOpaqueEXT | gl_RayFlagsCullBackFacingTrianglesEXT | gl_RayFlagsSkipAABBEXT", far="0.0"), []),
    (trace("gl_RayFlagsSkipTrianglesEXT | gl_RayFlagsSkipAABBEXT"), [6552]),
    (trace("gl_RayFlagsSkipTrianglesEXT | gl_RayFlagsCullBackFacingTrianglesEXT"), [6892]),
    (trace("gl_RayFlagsOpaqueEXT | gl_RayFlagsNoOpaqueEXT", far="-1.0"), [6893, 6356]),
    (trace(near="1.5"), [6357]),
    (glsl("void main() { reportIntersectionEXT(1.0, 127); }", "rint", "EXT_ray_tracing"), []),
    (glsl("void main() { reportIntersectionEXT(1.0, 128); }", "rint", "EXT_ray_tracing"), [6998]),
    (glsl("layout(points) in; layout(points, max_vertices = 0) out; void main() {}", "geom"), [714]),
    (image_write("Rg8Snorm", 2), []),
    (image_write("R11fG11fB10f", 3), []),
    (image_write("R11fG11fB10f", 2), [7112]),
    (image_write("Rgba32f", 3), [7112]),
    (matrices(96, "Workgroup"), [10169]),
    (tensor("%one"), []),
    (tensor("%one %shape"), [9902]),
    (tensor(""), [9907]),
    (BYTE_INPUT, [10980]),
    (ATTACHMENTS, [9644]),
]


@pytest.mark.parametrize(("shader", "rules"), NEVER_ALLOWED)
def test_what_no_device_allows(shader, rules):
    assert [int(item.vuid[-5:]) for item in sw.requirements(shader).items if not item.options] == rules


RATES = "EXT_fragment_shading_rate"
SIZE = "gl_MeshVerticesEXT[0].gl_PointSize = 1;"
FEATURES = [
    (query("gl_RayFlagsSkipAABBEXT"), "rayQuery"),
    (trace("gl_RayFlagsSkipAABBEXT"), "rayTracingPipeline rayTraversalPrimitiveCulling"),
    (glsl("void main() { gl_PrimitiveShadingRateEXT = 5; }", "vert", RATES), "primitiveFragmentShadingRate"),
    (
        glsl(f"{POINTS} void main() {{ gl_MeshPrimitivesEXT[0].gl_PrimitiveShadingRateEXT = 5; }}", "mesh",
             f"EXT_mesh_shader {RATES}"),
        "meshShader primitiveFragmentShadingRate primitiveFragmentShadingRateMeshShader",
    ),
    (glsl(f"{POINTS} void main() {{ SetMeshOutputsEXT(1, 1); }}", "mesh", "EXT_mesh_shader"), "maintenance5 meshShader"),
    (glsl(f"{POINTS} void main() {{ SetMeshOutputsEXT(1, 1); {SIZE} }}", "mesh", "EXT_mesh_shader"), "meshShader"),
    (matrices(32), "computeFullSubgroups cooperativeMatrix vulkanMemoryModel"),
]  # fmt: skip


@pytest.mark.parametrize(("shader", "features"), FEATURES, ids=[row[1] for row in FEATURES])
def test_features_that_no_capability_names(shader, features):
    assert sw.requirements(shader).features == features.split()


def test_skipping_boxes_needs_only_the_way_of_tracing_that_the_shader_uses():
    assert "VK_KHR_ray_query" not in sw.requirements(trace("gl_RayFlagsSkipAABBEXT")).extensions
    assert "VK_KHR_ray_tracing_pipeline" not in sw.requirements(query("gl_RayFlagsSkipAABBEXT")).extensions


def test_an_unused_acceleration_structure_needs_no_ray_tracing_pipeline():
    assert sw.requirements(glsl(f"{SCENE} void main() {{}}", "vert", "EXT_ray_query")).features == ["rayQuery"]


@pytest.mark.parametrize(
    ("stage", "extension", "text", "line"),
    [
        ("frag", "NV_mesh_shader", "void main() {}", 2),
        ("vert", "EXT_ray_query", f"{SCENE}\nvoid main() {{}}", 3),
        ("comp", "EXT_debug_printf", 'void main() {\ndebugPrintfEXT("here"); }', 4),
    ],
)
def test_a_declaration_is_shown_at_the_line_that_asks_for_it(stage, extension, text, line):
    report = sw.check(glsl(text, stage, extension), device="minimum-1.2")
    assert [each.line for each in report.diagnostics] == [line]


CUBES = "layout(binding = 0) uniform samplerCubeArray t; void main() { textureLod(t, vec4(1), 0); }"


@pytest.mark.parametrize(
    ("shader", "capability", "features"),
    [
        (glsl("void main() { gl_ClipDistance[0] = 1; }", "vert"), "ClipDistance", "shaderClipDistance"),
        (glsl("void main() { gl_CullDistance[0] = 1; }", "vert"), "CullDistance", "shaderCullDistance"),
        (glsl(CUBES), "SampledCubeArray", "imageCubeArray"),
        (
            glsl("layout(quads) in; void main() { gl_PointSize = 1; }", "tese"), "TessellationPointSize",
            "shaderTessellationAndGeometryPointSize tessellationShader",
        ),
    ],
)  # fmt: skip
def test_a_use_needs_its_feature_without_its_capability_too(shader, capability, features):
    text = sw.disassemble(sw.compile(shader).code)
    base = "Tessellation" if capability.startswith("Tessellation") else "Shader"
    assert f"OpCapability {capability}\n" in text
    bare = sw.Shader.from_assembly(text.replace(f"OpCapability {capability}\n", f"OpCapability {base}\n"))
    assert sw.requirements(bare).features == features.split()


def test_spirv_1_6_has_full_subgroups_without_asking():
    assert "computeFullSubgroups" not in sw.requirements(matrices(32), "vulkan1.3").features


HEAP = assembled(
    'OpCapability DescriptorHeapEXT\nOpExtension "SPV_EXT_descriptor_heap"\nOpExtension "SPV_KHR_untyped_pointers"',
    """OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 200
    %uint = OpTypeInt 32 0
    %block = OpTypeStruct %uint
    %pointer = OpTypePointer PushConstant %block
    %v = OpVariable %pointer PushConstant""",
    "%all = OpLoad %block %v", uses="%v",
)  # fmt: skip
SUBPASS = "layout(binding = 0, input_attachment_index = 5) uniform subpassInput s[2]; layout(location = 0) out vec4 c;"
CAPTURE = "layout(location = 0, xfb_buffer = 2, xfb_offset = 0) out vec4 v; void main() { v = vec4(0); }"
VARYINGS = "layout(location = 0) out vec4 v[16]; void main() {{ v[0] = vec4(0); {} }}"
LAYERS = "layout(triangles, max_vertices = 3, max_primitives = 10) out;"
LIMITS = [
    (glsl(SUBPASS + "void main() { c = subpassLoad(s[1]); }", "frag"), {"maxPerStageDescriptorInputAttachments": 7}),
    (glsl(CAPTURE, "vert"), {"maxTransformFeedbackBuffers": 3}),
    (glsl(VARYINGS.format(""), "vert"), {"maxVertexOutputComponents": 64}),
    (glsl(VARYINGS.format("gl_Position = vec4(0);"), "vert"), {"maxVertexOutputComponents": 68}),
    (glsl(VARYINGS.format("gl_ClipDistance[1] = 0;"), "vert"), {"maxVertexOutputComponents": 70}),
    (
        glsl(LAYERS + "void main() { gl_MeshPrimitivesEXT[0].gl_Layer = 1; }", "mesh", "EXT_mesh_shader"),
        {"maxMeshOutputMemorySize": 160},
    ),
    (matrices(48, rows=512), {"minSubgroupSize": 16, "cooperativeMatrixFlexibleDimensionsMaxDimension": 512}),
    (matrices(256, "Workgroup"), {"minSubgroupSize": None, "cooperativeMatrixWorkgroupScopeMaxWorkgroupSize": 256}),
    (tensor("%one"), {"maxPerStageDescriptorSetStorageTensors": 1}),
    (HEAP, {"maxPushDataSize": 204, "maxPushConstantsSize": None}),
]


@pytest.mark.parametrize(("shader", "limits"), LIMITS, ids=[next(iter(row[1])) for row in LIMITS])
def test_limits_of_the_interface(shader, limits):
    found = sw.requirements(shader).limits
    assert {name: found.get(name) for name in limits} == limits


@pytest.mark.parametrize(
    ("extensions", "statement"),
    [
        ("KHR_shader_subgroup_basic", "subgroupBarrier()"),
        ("KHR_shader_subgroup_basic", "subgroupMemoryBarrierBuffer()"),
        ("KHR_shader_subgroup_vote EXT_shader_quad_control", "subgroupQuadAny(true)"),
        ("NV_shader_subgroup_partitioned", "subgroupPartitionNV(1)"),
    ],
)
def test_every_subgroup_operation_needs_its_stage(extensions, statement):
    assert sw.requirements(glsl(f"void main() {{ {statement}; }}", "frag", extensions)).subgroup_stages == ["fragment"]


def test_full_coverage_is_a_property():
    text = "layout(location = 0) out float c; void main() { c = float(gl_FragFullyCoveredNV); }"
    needs = sw.requirements(glsl(text, "frag", "NV_conservative_raster_underestimation"))
    assert needs.summary.properties == ["fullyCoveredFragmentShaderInputVariable"]


def test_tile_shading_has_a_rate_limit():
    modes = "OpExecutionMode %main TileShadingRateQCOM 4 16 1"
    shader = assembled('OpCapability TileShadingQCOM\nOpExtension "SPV_QCOM_tile_shading"', modes=modes)
    rate = {"VkPhysicalDeviceTileShadingPropertiesQCOM": {"maxTileShadingRate": {"width": 8, "height": 8}}}
    gpu = profile("1.3", extensions={"VK_QCOM_tile_shading": 1}, properties=rate)
    assert labels(shader, gpu) == ["needs maxTileShadingRate[1] >= 16"]


def profile(version="1.1", **block):
    listed = {"api-version": f"{version}.0", "capabilities": ["main"], "optionals": ["extra"], "fallback": ["VP_gone"]}
    extra = {"features": {"VkPhysicalDeviceFeatures": {"shaderFloat64": True}}}
    return Device.from_dict({"capabilities": {"main": block, "extra": extra}, "profiles": {"VP_TEST": listed}})


def stating(version="1.1", features="", **limits):
    listed = {"VkPhysicalDeviceFeatures": dict.fromkeys(features.split(), True)}
    return profile(version, features=listed, properties={"VkPhysicalDeviceProperties": {"limits": limits}})


def labels(shader, gpu):
    return [each.label for each in sw.check(shader, device=gpu).diagnostics]


def test_optional_blocks_and_fallbacks_promise_nothing():
    assert "shaderFloat64" not in profile().features


@pytest.mark.parametrize(
    ("gpu", "name", "value"),
    [
        (load_device("desktop-baseline-2024"), "maxPerStageDescriptorUpdateAfterBindSamplers", 16),
        (load_device("android-2022"), "maxDescriptorSetSamplers", 48),
        (stating(), "maxDescriptorSetSamplers", 48),
        (stating(features="geometryShader tessellationShader"), "maxDescriptorSetSamplers", 96),
        (stating(features="geometryShader", maxGeometryOutputVertices=0), "maxGeometryOutputVertices", 256),
        (stating("1.4", maxPushConstantsSize=128), "maxPushConstantsSize", 256),
        (stating("1.4", maxDescriptorSetSamplers=80), "maxDescriptorSetSamplers", 80),
        (stating(), "maxTexelGatherOffset", 0),
        (stating(features="shaderImageGatherExtended"), "minTexelGatherOffset", -8),
        (stating("1.3"), SUBGROUP_OPERATIONS, 1),
        (stating("1.4"), SUBGROUP_OPERATIONS, 0x641),
        (stating("1.3"), "shaderSignedZeroInfNanPreserveFloat32", None),
        (stating("1.4"), "shaderSignedZeroInfNanPreserveFloat32", 1),
    ],
)
def test_what_a_profile_promises(gpu, name, value):
    assert gpu.limit(name) == value


@pytest.mark.parametrize(("version", "has_spirv_1_4"), [("1.1", True), ("1.2", False)])
def test_a_profile_s_extensions_bring_those_that_they_depend_on(version, has_spirv_1_4):
    gpu = profile(version, extensions={"VK_KHR_ray_query": 1})
    assert ("VK_KHR_spirv_1_4" in gpu.extensions) == has_spirv_1_4
    assert "bufferDeviceAddress" in gpu.features
    assert labels(query(), gpu) == []


def storage_image(format):
    return glsl(f"layout(binding = 0, {format}) uniform image1D i; void main() {{ imageStore(i, 0, vec4(0)); }}")


@pytest.mark.parametrize(
    "struct",
    [
        {"VkFormatProperties": {"optimalTilingFeatures": ["VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT"]}},
        {"VkFormatProperties3KHR": {"optimalTilingFeatures": ["VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT_KHR"]}},
        {
            "VkFormatProperties2": {
                "formatProperties": {"optimalTilingFeatures": ["VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT"]}
            }
        },
    ],
)
def test_an_extended_storage_format_needs_its_own_support_or_the_feature(struct):
    sampled = {"VkFormatProperties": {"optimalTilingFeatures": ["VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT"]}}
    gpu = profile(formats={"VK_FORMAT_R16_SFLOAT": struct, "VK_FORMAT_R8_UNORM": sampled})
    assert labels(storage_image("r16f"), gpu) == labels(storage_image("rg32f"), gpu) == []
    wanted = "needs STORAGE_IMAGE_BIT for VK_FORMAT_R8_UNORM or shaderStorageImageExtendedFormats"
    assert labels(storage_image("r8"), gpu) == [wanted]
    assert labels(storage_image("r8"), stating(features="shaderStorageImageExtendedFormats")) == []


@pytest.mark.parametrize(
    ("device", "severities"), [(None, ["warning"]), ("minimum-1.2", ["error"]), ("minimum-1.3", [])]
)
def test_a_longer_output_needs_maintenance4(device, severities):
    vertex = glsl("layout(location = 0) out vec4 v; void main() { v = vec4(0); gl_Position = v; }", "vert")
    fragment = glsl("layout(location = 0) in vec2 v; layout(location = 0) out vec2 c; void main() { c = v; }", "frag")
    assert [each.severity for each in sw.check_pipeline([vertex, fragment], device=device).diagnostics] == severities


def webgpu(*features, **limits):
    return Device.from_dict({"kind": "webgpu", "name": "ours", "features": list(features), "limits": limits})


def test_a_webgpu_device_gets_what_request_device_adds():
    core = "core-features-and-limits"
    assert "texture-formats-tier1" in webgpu(core, "texture-formats-tier2").features
    assert "subgroups" in webgpu(core, "subgroup-size-control").features
    assert webgpu(core, maxStorageBuffersPerShaderStage=10).limits["maxStorageBuffersInFragmentStage"] == 10
    assert webgpu(core, maxStorageTexturesInVertexStage=6).limits["maxStorageTexturesInFragmentStage"] == 6
    assert webgpu(maxStorageBuffersPerShaderStage=10).limits["maxStorageBuffersInFragmentStage"] == 4
    assert webgpu(maxStorageBuffersInFragmentStage=10).limits["maxStorageBuffersPerShaderStage"] == 10


def test_compatibility_mode_holds_textures_against_the_limit_on_samplers_too():
    declared = "".join(f"@group(0) @binding({n}) var t{n}: texture_2d<f32>;" for n in range(17))
    body = "".join(f"_ = textureLoad(t{n}, vec2(0), 0);" for n in range(17))
    shader = sw.Shader.from_wgsl(f"{declared} @compute @workgroup_size(1) fn main() {{ {body} }}")
    assert labels(shader, webgpu(maxSampledTexturesPerShaderStage=32)) == ["needs maxSamplersPerShaderStage >= 17"]
    assert labels(shader, webgpu(maxSampledTexturesPerShaderStage=32, maxSamplersPerShaderStage=17)) == []


@pytest.mark.parametrize("name", ["android-2021", "desktop-baseline-2022", "roadmap-2026"])
def test_leaving_out_what_a_device_meets_changes_no_verdict(name):
    gpu = load_device(name)
    for shader, _ in NEVER_ALLOWED + FEATURES + LIMITS:
        whole = judge(sw.requirements(shader), gpu)
        assert [(each.message, each.label) for each in whole] == [
            (each.message, each.label) for each in sw.check(shader, device=gpu).diagnostics
        ]


LONG_LENGTH = assembled(
    "OpCapability Int64",
    """OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %words ArrayStride 4
    """ + BOUND + """%long = OpTypeInt 64 0
    %words = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %words
    %pointer = OpTypePointer StorageBuffer %block
    %v = OpVariable %pointer StorageBuffer""",
    "%length = OpArrayLength %long %v 0", uses="%v",
)  # fmt: skip
WAIT_QUEUES = assembled(
    'OpCapability MultipleWaitQueuesQCOM\nOpExtension "SPV_QCOM_multiple_wait_queues"',
    "%bool = OpTypeBool\n%no = OpConstantFalse %bool",
    """OpBranch %loop
    %loop = OpLabel
    OpLoopMerge %done %loop MultipleWaitQueuesQCOM 5
    OpBranchConditional %no %loop %done
    %done = OpLabel""",
)
TILES = 'OpCapability TileShadingQCOM\nOpExtension "SPV_QCOM_tile_shading"'
VECTORS = "NV_cooperative_vector " + TYPES
ACCUMULATED = "layout(binding = 0) buffer B {{ uint w[]; }}; void main() {{ coopvecNV<{}, 8> v; {}; }}"
OUTER = "gl_CooperativeVectorMatrixLayoutTrainingOptimalNV, gl_ComponentTypeFloat32NV"
COVERAGE = """layout(early_fragment_tests, post_depth_coverage) in; layout(location = 0) out float c;
    void main() { c = float(gl_FragFullyCoveredNV); }"""
RARE = [
    (LONG_LENGTH, 11807, "shader64BitIndexing"),
    (WAIT_QUEUES, 12426, "maxShaderWaitQueues >= 5"),
    (assembled(TILES, model="Fragment", modes="OpExecutionMode %main OriginUpperLeft"), 10699, "tileShadingFragmentStage"),
    (glsl(ACCUMULATED.format("float16_t", "coopVecReduceSumAccumulateNV(v, w, 0)"), "comp", VECTORS), 10092, "Float16Acc"),
    (
        glsl(ACCUMULATED.format("float16_t", f"coopVecOuterProductAccumulateNV(v, v, w, 0, 0, {OUTER})"), "comp", VECTORS),
        10093, "Float32Acc",
    ),
    (glsl(COVERAGE, "frag", "NV_conservative_raster_underestimation EXT_post_depth_coverage"), 4235, "PostDepthCoverage"),
]  # fmt: skip


@pytest.mark.parametrize(("shader", "rule", "needed"), RARE, ids=[row[2] for row in RARE])
def test_rare_rules(shader, rule, needed):
    [item] = [item for item in sw.requirements(shader).items if item.rule == rule]
    assert needed in item.options[0][0].spell()

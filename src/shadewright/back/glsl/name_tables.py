"""The names that GLSL has given away: keywords, built-in functions, built-in variables and qualifiers."""

from __future__ import annotations

from itertools import product
from typing import Final

from shadewright.grammar.enums import BuiltIn, Decoration, Dim, ExecutionMode, ExecutionModel, StorageClass

_WORDS: Final = """
active asm atomic_uint attribute bool break buffer case cast centroid class coherent common const continue default
defined demote devicecoherent discard do double else enum extern external false filter fixed flat float for goto half
highp if in inline inout input int interface invariant layout long lowp main mediump namespace noinline nonprivate
nontemporal noperspective out output packed partition patch precise precision public queuefamilycoherent readonly
resource restrict return row_major sample sampler samplerShadow shadercallcoherent shared short sizeof smooth static
struct subgroupcoherent subroutine superp switch template terminateInvocation this true typedef uint uniform union
unsigned using varying void volatile while workgroupcoherent writeonly coopmat vector samplerExternalOES
sampler3DRect spirv_by_reference spirv_decorate spirv_decorate_id spirv_decorate_string spirv_execution_mode
spirv_execution_mode_id spirv_instruction spirv_literal spirv_storage_class spirv_type VULKAN
abs acos acosh all allInvocations allInvocationsEqual any anyInvocation asin asinh atan atanh atomicCounter
atomicCounterDecrement atomicCounterIncrement barrier bitCount bitfieldExtract bitfieldInsert bitfieldReverse ceil clamp
controlBarrier coopMatLoad coopMatMulAdd coopMatStore cos cosh cross degrees determinant distance dot doubleBitsToInt64
doubleBitsToUint64 EmitStreamVertex EmitVertex EndPrimitive EndStreamPrimitive equal exp exp2 faceforward
findLSB findMSB reorderThreadNV
float16BitsToInt16 float16BitsToUint16 floatBitsToInt floatBitsToUint floor fma fract frexp ftransform greaterThan
greaterThanEqual groupMemoryBarrier imageLoad imageSamples imageSize imageStore imulExtended int16BitsToFloat16
int64BitsToDouble intBitsToFloat interpolateAtCentroid interpolateAtOffset interpolateAtSample inverse inversesqrt isinf
isnan ldexp length lessThan lessThanEqual log log2 matrixCompMult max max3 mid3 min min3 mix mod modf noise1 noise2
noise3 noise4 normalize not notEqual outerProduct pow radians reflect refract round roundEven sign sin sinh smoothstep
sqrt step subpassLoad tan tanh texelFetch texelFetchOffset textureGather textureGatherOffset textureGatherOffsets
textureQueryLevels textureQueryLod textureSamples textureSize transpose trunc uaddCarry uint16BitsToFloat16
uint64BitsToDouble uintBitsToFloat umulExtended usubBorrow countLeadingZeros countTrailingZeros absoluteDifference
addSaturate average averageRounded subtractSaturate multiply32x16
"""
_SHAPES: Final = "1D 2D 3D Cube 2DRect Buffer 1DArray 2DArray CubeArray 2DMS 2DMSArray"
_ATOMICS: Final = "Add Min Max And Or Xor Exchange CompSwap Load Store"
_PACKED: Final = "8 16 32 64 Half2x16 Double2x32 Float2x16 Int2x32 Uint2x32 Snorm2x16 Unorm2x16 Snorm4x8 Unorm4x8"
_REDUCTIONS: Final = "Add Mul Min Max And Or Xor"
_SUBGROUP: Final = """All AllEqual Any Ballot BallotBitCount BallotBitExtract BallotExclusiveBitCount BallotFindLSB
BallotFindMSB BallotInclusiveBitCount Barrier Broadcast BroadcastFirst ClusteredRotate Elect InverseBallot QuadAll
QuadAny QuadBroadcast QuadSwapDiagonal QuadSwapHorizontal QuadSwapVertical Rotate Shuffle ShuffleDown ShuffleUp
ShuffleXor"""
# Each row stands for every way to take one word from each part, where a dot is the empty word.
_FAMILIES: Final = [
    (_WORDS,),
    (". b i u d h f i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64", "vec", "2 3 4"),
    (". d f16 f32 f64", "mat", "2 3 4", ". x2 x3 x4"),
    ("int uint float", "8 16 32 64", "_t"),
    (". i u", "sampler texture image", _SHAPES),
    ("f16 i64 u64", "sampler texture image", _SHAPES),
    ("sampler f16sampler", _SHAPES, "Shadow"),
    (". i u f16", "subpassInput", ". MS"),
    ("texture", ". Proj", ". Lod Grad", ". Offset"),
    ("texture1D texture2D texture3D textureCube shadow1D shadow2D", ". Proj", ". Lod"),
    ("atomic imageAtomic", _ATOMICS),
    ("pack unpack", _PACKED),
    ("dFdx dFdy fwidth", ". Fine Coarse"),
    ("memoryBarrier subgroupMemoryBarrier", ". AtomicCounter Buffer Image Shared"),
    ("subgroup", ". Inclusive Exclusive Clustered", _REDUCTIONS),
    ("subgroup", _SUBGROUP),
]
RESERVED: Final = frozenset(
    "".join(words).replace(".", "") for family in _FAMILIES for words in product(*map(str.split, family))
)
RESERVED_PREFIXES: Final = ("gl_", "GL_", "SPEC_CONSTANT_", "hitObject", "subgroupPartition")
# These end the words of extensions.
RESERVED_SUFFIXES: Final = ("EXT", "ARB", "KHR", "AMD", "ARM", "QCOM")

SHAPE_NAMES: Final = {
    Dim.Dim1D: "1D", Dim.Dim2D: "2D", Dim.Dim3D: "3D", Dim.Cube: "Cube", Dim.Rect: "2DRect", Dim.Buffer: "Buffer",
    Dim.SubpassData: "2D",
}  # fmt: skip
# By ImageFormat.
FORMATS: Final = """.
rgba32f rgba16f r32f rgba8 rgba8_snorm rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16 rg8 r16
r8 rgba16_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i r32i rg32i rg16i rg8i r16i r8i rgba32ui
rgba16ui rgba8ui r32ui rgb10_a2ui rg32ui rg16ui rg8ui r16ui r8ui r64ui r64i""".split()
ES_FORMATS: Final = frozenset(
    "rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i rgba32ui rgba16ui rgba8ui r32ui".split()
)

STAGE_FEATURES: Final = {
    ExecutionModel.Vertex: "", ExecutionModel.Fragment: "", ExecutionModel.GLCompute: "compute",
    ExecutionModel.Geometry: "geometry", ExecutionModel.TessellationControl: "tessellation",
    ExecutionModel.TessellationEvaluation: "tessellation", ExecutionModel.TaskEXT: "mesh",
    ExecutionModel.MeshEXT: "mesh",
    **dict.fromkeys(range(ExecutionModel.RayGenerationKHR, ExecutionModel.CallableKHR + 1), "ray_tracing"),
}  # fmt: skip

# Its name, whether GLSL declares its integers as signed, and the feature that it needs.
BUILT_INS: Final[dict[int, tuple[str, bool, str]]] = {
    BuiltIn.Position: ("gl_Position", True, ""),
    BuiltIn.PointSize: ("gl_PointSize", True, ""),
    BuiltIn.ClipDistance: ("gl_ClipDistance", True, "clip"),
    BuiltIn.CullDistance: ("gl_CullDistance", True, "cull"),
    BuiltIn.InstanceId: ("gl_InstanceID", True, ""),
    BuiltIn.PrimitiveId: ("gl_PrimitiveID", True, "primitive_id"),
    BuiltIn.InvocationId: ("gl_InvocationID", True, "invocations"),
    BuiltIn.Layer: ("gl_Layer", True, ""),
    BuiltIn.ViewportIndex: ("gl_ViewportIndex", True, "viewports"),
    BuiltIn.TessLevelOuter: ("gl_TessLevelOuter", True, ""),
    BuiltIn.TessLevelInner: ("gl_TessLevelInner", True, ""),
    BuiltIn.TessCoord: ("gl_TessCoord", True, ""),
    BuiltIn.PatchVertices: ("gl_PatchVerticesIn", True, ""),
    BuiltIn.FragCoord: ("gl_FragCoord", True, ""),
    BuiltIn.PointCoord: ("gl_PointCoord", True, ""),
    BuiltIn.FrontFacing: ("gl_FrontFacing", True, ""),
    BuiltIn.SampleId: ("gl_SampleID", True, "per_sample"),
    BuiltIn.SamplePosition: ("gl_SamplePosition", True, "per_sample"),
    BuiltIn.SampleMask: ("gl_SampleMask", True, "per_sample"),
    BuiltIn.FragDepth: ("gl_FragDepth", True, ""),
    BuiltIn.HelperInvocation: ("gl_HelperInvocation", True, "helper_invocation"),
    BuiltIn.NumWorkgroups: ("gl_NumWorkGroups", False, ""),
    BuiltIn.WorkgroupId: ("gl_WorkGroupID", False, ""),
    BuiltIn.LocalInvocationId: ("gl_LocalInvocationID", False, ""),
    BuiltIn.GlobalInvocationId: ("gl_GlobalInvocationID", False, ""),
    BuiltIn.LocalInvocationIndex: ("gl_LocalInvocationIndex", False, ""),
    BuiltIn.SubgroupSize: ("gl_SubgroupSize", False, "basic"),
    BuiltIn.NumSubgroups: ("gl_NumSubgroups", False, "basic"),
    BuiltIn.SubgroupId: ("gl_SubgroupID", False, "basic"),
    BuiltIn.SubgroupLocalInvocationId: ("gl_SubgroupInvocationID", False, "basic"),
    BuiltIn.SubgroupEqMask: ("gl_SubgroupEqMask", False, "ballot"),
    BuiltIn.SubgroupGeMask: ("gl_SubgroupGeMask", False, "ballot"),
    BuiltIn.SubgroupGtMask: ("gl_SubgroupGtMask", False, "ballot"),
    BuiltIn.SubgroupLeMask: ("gl_SubgroupLeMask", False, "ballot"),
    BuiltIn.SubgroupLtMask: ("gl_SubgroupLtMask", False, "ballot"),
    BuiltIn.VertexIndex: ("gl_VertexIndex", True, ""),
    BuiltIn.InstanceIndex: ("gl_InstanceIndex", True, ""),
    BuiltIn.BaseVertex: ("gl_BaseVertexARB", True, "draw_parameters"),
    BuiltIn.BaseInstance: ("gl_BaseInstanceARB", True, "draw_parameters"),
    BuiltIn.DrawIndex: ("gl_DrawIDARB", True, "draw_parameters"),
    BuiltIn.PrimitiveShadingRateKHR: ("gl_PrimitiveShadingRateEXT", True, "shading_rate"),
    BuiltIn.ShadingRateKHR: ("gl_ShadingRateEXT", True, "shading_rate"),
    BuiltIn.DeviceIndex: ("gl_DeviceIndex", True, "device_group"),
    BuiltIn.ViewIndex: ("gl_ViewIndex", True, "multiview"),
    BuiltIn.FragStencilRefEXT: ("gl_FragStencilRefARB", True, "stencil_export"),
    BuiltIn.FullyCoveredEXT: ("gl_FragFullyCoveredNV", True, "fully_covered"),
    BuiltIn.BaryCoordKHR: ("gl_BaryCoordEXT", True, "barycentric"),
    BuiltIn.BaryCoordNoPerspKHR: ("gl_BaryCoordNoPerspEXT", True, "barycentric"),
    BuiltIn.FragSizeEXT: ("gl_FragSizeEXT", True, "density"),
    BuiltIn.FragInvocationCountEXT: ("gl_FragInvocationCountEXT", True, "density"),
    BuiltIn.PrimitivePointIndicesEXT: ("gl_PrimitivePointIndicesEXT", False, ""),
    BuiltIn.PrimitiveLineIndicesEXT: ("gl_PrimitiveLineIndicesEXT", False, ""),
    BuiltIn.PrimitiveTriangleIndicesEXT: ("gl_PrimitiveTriangleIndicesEXT", False, ""),
    BuiltIn.CullPrimitiveEXT: ("gl_CullPrimitiveEXT", True, ""),
    BuiltIn.LaunchIdKHR: ("gl_LaunchIDEXT", False, ""),
    BuiltIn.LaunchSizeKHR: ("gl_LaunchSizeEXT", False, ""),
    BuiltIn.WorldRayOriginKHR: ("gl_WorldRayOriginEXT", True, ""),
    BuiltIn.WorldRayDirectionKHR: ("gl_WorldRayDirectionEXT", True, ""),
    BuiltIn.ObjectRayOriginKHR: ("gl_ObjectRayOriginEXT", True, ""),
    BuiltIn.ObjectRayDirectionKHR: ("gl_ObjectRayDirectionEXT", True, ""),
    BuiltIn.RayTminKHR: ("gl_RayTminEXT", True, ""),
    BuiltIn.RayTmaxKHR: ("gl_RayTmaxEXT", True, ""),
    BuiltIn.HitTNV: ("gl_RayTmaxEXT", True, ""),
    BuiltIn.InstanceCustomIndexKHR: ("gl_InstanceCustomIndexEXT", True, ""),
    BuiltIn.ObjectToWorldKHR: ("gl_ObjectToWorldEXT", True, ""),
    BuiltIn.WorldToObjectKHR: ("gl_WorldToObjectEXT", True, ""),
    BuiltIn.HitKindKHR: ("gl_HitKindEXT", False, ""),
    BuiltIn.IncomingRayFlagsKHR: ("gl_IncomingRayFlagsEXT", False, ""),
    BuiltIn.RayGeometryIndexKHR: ("gl_GeometryIndexEXT", True, ""),
    BuiltIn.HitTriangleVertexPositionsKHR: ("gl_HitTriangleVertexPositionsEXT", True, "ray_positions"),
    BuiltIn.CurrentRayTimeNV: ("gl_CurrentRayTimeNV", True, "ray_motion"),
    BuiltIn.CullMaskKHR: ("gl_CullMaskEXT", False, "ray_cull_mask"),
    BuiltIn.WarpsPerSMNV: ("gl_WarpsPerSMNV", False, "processors"),
    BuiltIn.SMCountNV: ("gl_SMCountNV", False, "processors"),
    BuiltIn.WarpIDNV: ("gl_WarpIDNV", False, "processors"),
    BuiltIn.SMIDNV: ("gl_SMIDNV", False, "processors"),
    BuiltIn.CoreIDARM: ("gl_CoreIDARM", False, "cores"),
    BuiltIn.CoreCountARM: ("gl_CoreCountARM", False, "cores"),
    BuiltIn.CoreMaxIDARM: ("gl_CoreMaxIDARM", False, "cores"),
    BuiltIn.WarpIDARM: ("gl_WarpIDARM", False, "cores"),
    BuiltIn.WarpMaxIDARM: ("gl_WarpMaxIDARM", False, "cores"),
}

# A word, and the feature that it needs. They are in the order that the oldest versions insist on.
VARYING_WORDS: Final = {
    Decoration.Invariant: ("invariant", ""), Decoration.Flat: ("flat", ""),
    Decoration.NoPerspective: ("noperspective", "noperspective"), Decoration.Centroid: ("centroid", ""),
    Decoration.Sample: ("sample", "per_sample"), Decoration.Patch: ("patch", ""),
    Decoration.PerPrimitiveEXT: ("perprimitiveEXT", "mesh"), Decoration.PerVertexKHR: ("pervertexEXT", "barycentric"),
}  # fmt: skip
VARYING_LAYOUTS: Final = {
    Decoration.Location: ("location", ""), Decoration.Component: ("component", "components"),
    Decoration.Index: ("index", "dual_source"), Decoration.Stream: ("stream", "streams"),
    Decoration.XfbBuffer: ("xfb_buffer", "transform_feedback"), Decoration.Offset: ("xfb_offset", "transform_feedback"),
    Decoration.XfbStride: ("xfb_stride", "transform_feedback"),
}  # fmt: skip
MEMORY_WORDS: Final = {
    Decoration.Coherent: "coherent", Decoration.Volatile: "volatile", Decoration.Restrict: "restrict",
    Decoration.NonWritable: "readonly", Decoration.NonReadable: "writeonly",
}  # fmt: skip
# On an input or output, these need no word.
HARMLESS: Final = frozenset([
    Decoration.RelaxedPrecision, Decoration.UserSemantic, Decoration.UserTypeGOOGLE, Decoration.BuiltIn,
    Decoration.NonUniform, Decoration.Uniform, Decoration.Aliased, Decoration.NoContraction, *MEMORY_WORDS,
])  # fmt: skip
# All that any other variable may have.
UNDERSTOOD: Final = HARMLESS | {
    Decoration.DescriptorSet, Decoration.Binding, Decoration.InputAttachmentIndex, Decoration.Location,
    Decoration.CounterBuffer, Decoration.AliasedPointer, Decoration.RestrictPointer,
}  # fmt: skip
# The largest numbers that glslang takes in a layout qualifier.
LARGEST: Final = {
    Decoration.Location: 4094, Decoration.DescriptorSet: 62, Decoration.Binding: 65534, Decoration.SpecId: 2046,
    Decoration.Index: 1,
}  # fmt: skip
STORAGE_WORDS: Final = {
    StorageClass.Private: "", StorageClass.Workgroup: "shared ", StorageClass.HitAttributeKHR: "hitAttributeEXT ",
    StorageClass.TaskPayloadWorkgroupEXT: "taskPayloadSharedEXT ", StorageClass.RayPayloadKHR: "rayPayloadEXT ",
    StorageClass.IncomingRayPayloadKHR: "rayPayloadInEXT ", StorageClass.CallableDataKHR: "callableDataEXT ",
    StorageClass.IncomingCallableDataKHR: "callableDataInEXT ",
    StorageClass.HitObjectAttributeNV: "hitObjectAttributeNV ",
}  # fmt: skip
CALLABLE_DATA: Final = frozenset([StorageClass.CallableDataKHR, StorageClass.IncomingCallableDataKHR])
# Instructions name a variable of these classes by its location.
LOCATED: Final = frozenset([
    StorageClass.RayPayloadKHR, StorageClass.IncomingRayPayloadKHR, StorageClass.CallableDataKHR,
    StorageClass.IncomingCallableDataKHR, StorageClass.HitObjectAttributeNV,
])  # fmt: skip

_Mode: Final = ExecutionMode
# Of a geometry shader's primitive, if it is not a triangle.
INPUT_VERTICES: Final = {
    _Mode.InputPoints: 1, _Mode.InputLines: 2, _Mode.InputLinesAdjacency: 4, _Mode.InputTrianglesAdjacency: 6,
}  # fmt: skip
# A layout qualifier, whose `{}` takes the operand; `in` or `out`; and the feature that it needs.
MODES: Final[dict[int, tuple[str, str, str]]] = {
    _Mode.Invocations: ("invocations = {}", "in", "invocations"),
    _Mode.SpacingEqual: ("equal_spacing", "in", ""),
    _Mode.SpacingFractionalEven: ("fractional_even_spacing", "in", ""),
    _Mode.SpacingFractionalOdd: ("fractional_odd_spacing", "in", ""),
    _Mode.VertexOrderCw: ("cw", "in", ""),
    _Mode.VertexOrderCcw: ("ccw", "in", ""),
    _Mode.PointMode: ("point_mode", "in", ""),
    _Mode.Quads: ("quads", "in", ""),
    _Mode.Isolines: ("isolines", "in", ""),
    _Mode.Triangles: ("triangles", "in", ""),
    _Mode.InputPoints: ("points", "in", ""),
    _Mode.InputLines: ("lines", "in", ""),
    _Mode.InputLinesAdjacency: ("lines_adjacency", "in", ""),
    _Mode.InputTrianglesAdjacency: ("triangles_adjacency", "in", ""),
    _Mode.OutputVertices: ("max_vertices = {}", "out", ""),
    _Mode.OutputPrimitivesEXT: ("max_primitives = {}", "out", ""),
    _Mode.OutputPoints: ("points", "out", ""),
    _Mode.OutputLineStrip: ("line_strip", "out", ""),
    _Mode.OutputTriangleStrip: ("triangle_strip", "out", ""),
    _Mode.OutputLinesEXT: ("lines", "out", ""),
    _Mode.OutputTrianglesEXT: ("triangles", "out", ""),
    _Mode.EarlyFragmentTests: ("early_fragment_tests", "in", "early_tests"),
    _Mode.PostDepthCoverage: ("post_depth_coverage", "in", "post_depth_coverage"),
    _Mode.PixelInterlockOrderedEXT: ("pixel_interlock_ordered", "in", "interlock"),
    _Mode.PixelInterlockUnorderedEXT: ("pixel_interlock_unordered", "in", "interlock"),
    _Mode.SampleInterlockOrderedEXT: ("sample_interlock_ordered", "in", "interlock"),
    _Mode.SampleInterlockUnorderedEXT: ("sample_interlock_unordered", "in", "interlock"),
    _Mode.DerivativeGroupQuadsKHR: ("derivative_group_quadsKHR", "in", "compute_derivatives"),
    _Mode.DerivativeGroupLinearKHR: ("derivative_group_linearKHR", "in", "compute_derivatives"),
    _Mode.QuadDerivativesKHR: ("quad_derivatives", "in", "quad_control"),
    _Mode.RequireFullQuadsKHR: ("full_quads", "in", "quad_control"),
}
DEPTH_LAYOUTS: Final = {
    _Mode.DepthGreater: "depth_greater", _Mode.DepthLess: "depth_less", _Mode.DepthUnchanged: "depth_unchanged",
}  # fmt: skip
MAIN_ATTRIBUTES: Final = {
    _Mode.MaximallyReconvergesKHR: ("maximally_reconverges", "reconvergence"),
    _Mode.SubgroupUniformControlFlowKHR: ("subgroup_uniform_control_flow", "uniform_flow"),
}
# These follow from the code, or are said elsewhere, or only allow what GLSL allows anyway.
IMPLIED_MODES: Final = frozenset([
    _Mode.OriginUpperLeft, _Mode.DepthReplacing, _Mode.StencilRefReplacingEXT, _Mode.Xfb, _Mode.LocalSize,
    _Mode.LocalSizeId, _Mode.EarlyAndLateFragmentTestsAMD,
    *range(_Mode.StencilRefUnchangedFrontAMD, _Mode.StencilRefLessBackAMD + 1),
])  # fmt: skip

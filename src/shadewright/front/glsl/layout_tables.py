"""The names that `layout(...)` takes, in lower case, and what they become in SPIR-V."""

from __future__ import annotations

from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import stages as s
from shadewright.front.glsl.keyword_tables import MESH, STRUCTURED_HEAPS
from shadewright.front.glsl.keywords import BLOCK, DEFAULTS, MEMBER, NEVER, VARIABLE, LayoutName
from shadewright.grammar.enums import Decoration, ImageFormat, LoopControl, StorageClass
from shadewright.grammar.enums import ExecutionMode as Mode

LAYOUTS: dict[str, LayoutName] = {}

_IN, _OUT, _UNIFORM, _BUFFER = 1 << q.IN, 1 << q.OUT, 1 << q.UNIFORM, 1 << q.BUFFER
_RESOURCES = _UNIFORM | _BUFFER
_HEAPS = 1 << q.RESOURCE_HEAP | 1 << q.SAMPLER_HEAP
_LAID_OUT = _RESOURCES | _HEAPS | 1 << q.SHARED
_RAY_DATA = sum(1 << storage for storage in range(q.RAY_PAYLOAD, q.HIT_OBJECT_ATTRIBUTE + 1)) & ~(1 << q.HIT_ATTRIBUTE)
_DECLARED = VARIABLE | BLOCK | MEMBER
_FEEDBACK = s.VERTEX | s.TESSELLATION | s.GEOMETRY
_ENHANCED = "GL_ARB_enhanced_layouts", 440, NEVER
_ALWAYS = "", 0, 0
_ES_FORMATS = "rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i rgba32ui rgba16ui rgba8ui r32ui"


def _add(
    names: str,
    sites: int,
    storages: int,
    stages: int = s.ALL,
    needs: str | tuple[str, int, int] = _ALWAYS,
    **more: object,
) -> None:
    """A name that ends in `=` takes a value."""
    for name in names.split():
        row = LayoutName(sites, storages, stages, *((needs, NEVER, NEVER) if isinstance(needs, str) else needs))
        row.takes_value, row.is_global = name.endswith("="), sites == DEFAULTS
        for attribute, value in more.items():
            setattr(row, attribute, value)
        LAYOUTS[name.rstrip("=")] = row


def _add_resources() -> None:
    _add("std140 std430", BLOCK | DEFAULTS, _LAID_OUT | _IN | _OUT, group="packing")
    _add("scalar", BLOCK | DEFAULTS, _LAID_OUT | _IN | _OUT, s.ALL, "GL_EXT_scalar_block_layout", group="packing")
    _add("row_major column_major", BLOCK | MEMBER | DEFAULTS, _LAID_OUT | _IN | _OUT, group="matrix order")
    _add(
        "binding=",
        VARIABLE | BLOCK,
        _RESOURCES,
        s.ALL,
        ("GL_ARB_shading_language_420pack", 420, 0),
        decoration=Decoration.Binding,
    )
    _add("set=", VARIABLE | BLOCK, _RESOURCES, decoration=Decoration.DescriptorSet)
    _add("offset=", MEMBER, _LAID_OUT | _IN | _OUT)
    _add("align=", BLOCK | MEMBER, _LAID_OUT, is_power_of_two=True)
    _add("push_constant", BLOCK, _UNIFORM)
    _add("bank=", BLOCK, _UNIFORM, s.ALL, "GL_NV_push_constant_bank", decoration=Decoration.BankNV)
    _add("member_offset=", BLOCK, _UNIFORM, s.ALL, "GL_NV_push_constant_bank", decoration=Decoration.MemberOffsetNV)
    _add("input_attachment_index=", VARIABLE, _UNIFORM, s.FRAGMENT, decoration=Decoration.InputAttachmentIndex)
    _add("constant_id=", VARIABLE, 1 << q.NONE)
    _add("buffer_reference", BLOCK, _BUFFER, s.ALL, "GL_EXT_buffer_reference")
    _add("buffer_reference_align=", BLOCK, _BUFFER, s.ALL, "GL_EXT_buffer_reference", is_power_of_two=True)
    for vendor in "EXT", "NV":
        _add(f"shaderrecord{vendor.lower()}", BLOCK, _BUFFER, s.RAY_TRACING, f"GL_{vendor}_ray_tracing")
        reorder = f"GL_{vendor}_shader_invocation_reorder"
        _add(f"hitobjectshaderrecord{vendor.lower()}", BLOCK, _BUFFER, s.RAY_TRACING, reorder)
    _add("descriptor_heap", VARIABLE | BLOCK | DEFAULTS, _RESOURCES, s.ALL, "GL_EXT_descriptor_heap", is_global=False)
    _add("descriptor_stride=", VARIABLE | BLOCK, _RESOURCES, s.ALL, "GL_EXT_descriptor_heap", is_power_of_two=True)
    _add("buffer_type", BLOCK, _RESOURCES, s.ALL, STRUCTURED_HEAPS)
    _add("heap_offset=", BLOCK, _HEAPS, s.ALL, STRUCTURED_HEAPS)
    _add("descriptor_size=", MEMBER, _HEAPS, s.ALL, STRUCTURED_HEAPS, lowest=1)
    _add("tile_attachmentqcom", VARIABLE, _UNIFORM, s.FRAGMENT | s.COMPUTE, "GL_QCOM_tile_shading")
    irregular = {"R11fG11fB10f": "r11f_g11f_b10f", "Rgb10A2": "rgb10_a2", "Rgb10a2ui": "rgb10_a2ui"}
    for member, value in vars(ImageFormat).items():
        if member.startswith("R"):
            name = irregular.get(member) or member.lower().replace("snorm", "_snorm")
            needs = _ALWAYS if name in _ES_FORMATS.split() else ("GL_NV_image_formats", 0, NEVER)
            _add(name, VARIABLE | MEMBER, _RESOURCES | _HEAPS | 1 << q.NONE, s.ALL, needs, group="format", format=value)


def _add_varyings() -> None:
    located = _IN | _OUT | _UNIFORM | _RAY_DATA | 1 << q.TILE_IMAGE | 1 << q.SPIRV_STORAGE
    explicit = "GL_ARB_explicit_attrib_location GL_ARB_separate_shader_objects", 330, 0
    _add("location=", _DECLARED, located, s.ALL, explicit, highest=4094, decoration=Decoration.Location)
    _add("component=", VARIABLE | MEMBER, _IN | _OUT, s.ALL, _ENHANCED, highest=3, decoration=Decoration.Component)
    blending = "GL_EXT_blend_func_extended GL_ARB_explicit_attrib_location", 330, 310
    _add("index=", VARIABLE, _OUT, s.FRAGMENT, blending, highest=1, decoration=Decoration.Index)
    _add("xfb_buffer=", _DECLARED | DEFAULTS, _OUT, _FEEDBACK, _ENHANCED, highest=3)
    _add("xfb_stride=", _DECLARED | DEFAULTS, _OUT, _FEEDBACK, _ENHANCED)
    _add("xfb_offset=", _DECLARED, _OUT, _FEEDBACK, _ENHANCED)
    _add("stream=", _DECLARED | DEFAULTS, _OUT, s.GEOMETRY, ("", 0, NEVER), decoration=Decoration.Stream)
    passthrough = "GL_NV_geometry_shader_passthrough"
    _add("passthrough", _DECLARED, _IN, s.GEOMETRY, passthrough, decoration=Decoration.PassthroughNV)
    coverage = "GL_NV_sample_mask_override_coverage"
    _add("override_coverage", VARIABLE, _OUT, s.FRAGMENT, coverage, decoration=Decoration.OverrideCoverageNV)
    _add(
        "viewport_relative",
        _DECLARED,
        _OUT,
        _FEEDBACK,
        "GL_NV_viewport_array2",
        decoration=Decoration.ViewportRelativeNV,
    )
    secondary, stereo = Decoration.SecondaryViewportRelativeNV, "GL_NV_stereo_view_rendering"
    _add("secondary_view_offset=", _DECLARED, _OUT, _FEEDBACK, stereo, lowest=-0x80000000, decoration=secondary)


def _add_stages() -> None:
    _add("local_size_x= local_size_y= local_size_z=", DEFAULTS, _IN, s.WORKGROUPS, lowest=1)
    _add("local_size_x_id= local_size_y_id= local_size_z_id=", DEFAULTS, _IN, s.WORKGROUPS)
    for vendor in "KHR", "NV":
        names = f"derivative_group_quads{vendor} derivative_group_linear{vendor}".lower()
        _add(names, DEFAULTS, _IN, s.WORKGROUPS, f"GL_{vendor}_compute_shader_derivatives")
    rates = "shading_rate_xqcom= shading_rate_yqcom= shading_rate_zqcom="
    _add(rates, DEFAULTS, _IN, s.COMPUTE, "GL_QCOM_tile_shading", lowest=1)
    _add("non_coherent_attachment_readqcom", DEFAULTS, _IN, s.FRAGMENT | s.COMPUTE, "GL_QCOM_tile_shading")
    _add("num_views=", DEFAULTS, _IN, s.VERTEX, "GL_OVR_multiview GL_OVR_multiview2", lowest=1)
    _add("vertices=", DEFAULTS, _OUT, s.TESS_CONTROL, lowest=1)
    _add(
        "equal_spacing fractional_even_spacing fractional_odd_spacing",
        DEFAULTS,
        _IN,
        s.TESS_EVALUATION,
        group="spacing",
    )
    _add("cw ccw", DEFAULTS, _IN, s.TESS_EVALUATION, group="vertex order")
    _add("point_mode", DEFAULTS, _IN, s.TESS_EVALUATION)
    primitives = "points lines lines_adjacency triangles triangles_adjacency line_strip triangle_strip quads isolines"
    _add(primitives, DEFAULTS, _IN | _OUT, s.TESS_EVALUATION | s.GEOMETRY | s.MESH, group="primitive")
    _add("invocations=", DEFAULTS, _IN, s.GEOMETRY, lowest=1)
    _add("max_vertices=", DEFAULTS, _OUT, s.GEOMETRY | s.MESH)
    _add("max_primitives=", DEFAULTS, _OUT, s.MESH, MESH)
    _add("primitive_culling", DEFAULTS, (1 << q.NONE) | _IN | _OUT, s.ALL, "GL_EXT_ray_flags_primitive_culling")


def _add_fragments() -> None:
    _add("origin_upper_left", VARIABLE, _IN, s.FRAGMENT, ("", 0, NEVER), is_global=True)
    depths = "depth_any depth_greater depth_less depth_unchanged"
    conservative = "GL_EXT_conservative_depth", 0, NEVER
    _add(depths, VARIABLE | DEFAULTS, _OUT, s.FRAGMENT, conservative, group="depth", is_global=True)
    _add("early_fragment_tests", DEFAULTS, _IN, s.FRAGMENT)
    _add("post_depth_coverage", DEFAULTS, _IN, s.FRAGMENT, "GL_EXT_post_depth_coverage GL_ARB_post_depth_coverage")
    early_and_late = "GL_AMD_shader_early_and_late_fragment_tests"
    _add("early_and_late_fragment_tests_amd", DEFAULTS, _IN, s.FRAGMENT, early_and_late)
    MODES["early_and_late_fragment_tests_amd"] = Mode.EarlyAndLateFragmentTestsAMD
    for face in "Front", "Back":
        for order in "Unchanged", "Greater", "Less":
            name, group = f"stencil_ref_{order}_{face}_amd".lower(), f"{face.lower()} stencil"
            _add(name, VARIABLE | DEFAULTS, _IN | _OUT, s.FRAGMENT, early_and_late, group=group, is_global=True)
            MODES[name] = getattr(Mode, f"StencilRef{order}{face}AMD")
    for unit, title in ("pixel", "Pixel"), ("sample", "Sample"), ("shading_rate", "ShadingRate"):
        for order in "Ordered", "Unordered":
            name = f"{unit}_interlock_{order.lower()}"
            _add(name, DEFAULTS, _IN, s.FRAGMENT, "GL_ARB_fragment_shader_interlock", group="interlock")
            MODES[name] = getattr(Mode, f"{title}Interlock{order}EXT")
    for aspect in "Color", "Depth", "Stencil":
        name = f"non_coherent_{aspect.lower()}_attachment_readext"
        _add(name, DEFAULTS, _IN, s.FRAGMENT, "GL_EXT_shader_tile_image")
        MODES[name] = getattr(Mode, f"NonCoherent{aspect}AttachmentReadEXT")
    _add("quad_derivatives full_quads", DEFAULTS, _IN, s.FRAGMENT, "GL_EXT_shader_quad_control")
    equations = (
        "multiply screen overlay darken lighten colordodge colorburn hardlight softlight difference exclusion "
        "hsl_hue hsl_saturation hsl_color hsl_luminosity all_equations"
    )
    for equation in equations.split():
        _add(f"blend_support_{equation}", DEFAULTS, _OUT, s.FRAGMENT, ("GL_KHR_blend_equation_advanced", NEVER, 320))


# The execution mode of a name that describes the shader. It takes the name's value, if there is one.
MODES: dict[str, int] = {
    "vertices": Mode.OutputVertices, "max_vertices": Mode.OutputVertices, "max_primitives": Mode.OutputPrimitivesEXT,
    "invocations": Mode.Invocations, "equal_spacing": Mode.SpacingEqual, "point_mode": Mode.PointMode,
    "fractional_even_spacing": Mode.SpacingFractionalEven, "fractional_odd_spacing": Mode.SpacingFractionalOdd,
    "cw": Mode.VertexOrderCw, "ccw": Mode.VertexOrderCcw,
       "depth_greater": Mode.DepthGreater, "depth_less": Mode.DepthLess, "depth_unchanged": Mode.DepthUnchanged,
    "early_fragment_tests": Mode.EarlyFragmentTests, "post_depth_coverage": Mode.PostDepthCoverage,
    "quad_derivatives": Mode.QuadDerivativesKHR, "full_quads": Mode.RequireFullQuadsKHR,
    "derivative_group_quadskhr": Mode.DerivativeGroupQuadsKHR, "derivative_group_quadsnv": Mode.DerivativeGroupQuadsKHR,
    "derivative_group_linearkhr": Mode.DerivativeGroupLinearKHR,
    "derivative_group_linearnv": Mode.DerivativeGroupLinearKHR,
    "non_coherent_attachment_readqcom": Mode.NonCoherentTileAttachmentReadQCOM,
}  # fmt: skip
# By stage, storage and name: the execution mode, and the vertices in a primitive.
PRIMITIVES: dict[tuple[int, int, str], tuple[int, int]] = {
    (s.GEOMETRY, q.IN, "points"): (Mode.InputPoints, 1),
    (s.GEOMETRY, q.IN, "lines"): (Mode.InputLines, 2),
    (s.GEOMETRY, q.IN, "lines_adjacency"): (Mode.InputLinesAdjacency, 4),
    (s.GEOMETRY, q.IN, "triangles"): (Mode.Triangles, 3),
    (s.GEOMETRY, q.IN, "triangles_adjacency"): (Mode.InputTrianglesAdjacency, 6),
    (s.GEOMETRY, q.OUT, "points"): (Mode.OutputPoints, 1),
    (s.GEOMETRY, q.OUT, "line_strip"): (Mode.OutputLineStrip, 2),
    (s.GEOMETRY, q.OUT, "triangle_strip"): (Mode.OutputTriangleStrip, 3),
    (s.TESS_EVALUATION, q.IN, "triangles"): (Mode.Triangles, 3),
    (s.TESS_EVALUATION, q.IN, "quads"): (Mode.Quads, 4),
    (s.TESS_EVALUATION, q.IN, "isolines"): (Mode.Isolines, 2),
    (s.MESH, q.OUT, "points"): (Mode.OutputPoints, 1),
    (s.MESH, q.OUT, "lines"): (Mode.OutputLinesEXT, 2),
    (s.MESH, q.OUT, "triangles"): (Mode.OutputTrianglesEXT, 3),
}
FLAG_DECORATIONS: dict[int, int] = {
    q.READONLY: Decoration.NonWritable, q.WRITEONLY: Decoration.NonReadable, q.RESTRICT: Decoration.Restrict,
    q.VOLATILE: Decoration.Volatile, q.ANY_COHERENT | q.VOLATILE: Decoration.Coherent,
    q.INVARIANT: Decoration.Invariant, q.FLAT: Decoration.Flat, q.NOPERSPECTIVE: Decoration.NoPerspective,
    q.EXPLICIT_INTERPOLATION: Decoration.ExplicitInterpAMD, q.PER_VERTEX: Decoration.PerVertexKHR,
    q.CENTROID: Decoration.Centroid, q.SAMPLE: Decoration.Sample, q.PATCH: Decoration.Patch,
    q.PER_PRIMITIVE: Decoration.PerPrimitiveEXT, q.PER_VIEW: Decoration.PerViewNV, q.PER_TASK: Decoration.PerTaskNV,
}  # fmt: skip
STORAGE_CLASSES: dict[int, int] = {
    q.NONE: StorageClass.Private, q.IN: StorageClass.Input, q.OUT: StorageClass.Output, q.UNIFORM: StorageClass.Uniform,
    q.BUFFER: StorageClass.StorageBuffer, q.SHARED: StorageClass.Workgroup, q.TILE_IMAGE: StorageClass.TileImageEXT,
    q.TASK_PAYLOAD: StorageClass.TaskPayloadWorkgroupEXT, q.RAY_PAYLOAD: StorageClass.RayPayloadKHR,
    q.RAY_PAYLOAD_IN: StorageClass.IncomingRayPayloadKHR, q.HIT_ATTRIBUTE: StorageClass.HitAttributeKHR,
    q.CALLABLE_DATA: StorageClass.CallableDataKHR, q.CALLABLE_DATA_IN: StorageClass.IncomingCallableDataKHR,
    q.HIT_OBJECT_ATTRIBUTE_NV: StorageClass.HitObjectAttributeNV,
    q.HIT_OBJECT_ATTRIBUTE: StorageClass.HitObjectAttributeEXT,
}  # fmt: skip
LOOP_CONTROLS: dict[str, int] = {
    "unroll": LoopControl.Unroll, "loop": LoopControl.DontUnroll, "dont_unroll": LoopControl.DontUnroll,
    "dependency_infinite": LoopControl.DependencyInfinite, "dependency_length": LoopControl.DependencyLength,
    "min_iterations": LoopControl.MinIterations, "max_iterations": LoopControl.MaxIterations,
    "iteration_multiple": LoopControl.IterationMultiple, "peel_count": LoopControl.PeelCount,
    "partial_count": LoopControl.PartialCount,
}  # fmt: skip

_add_resources()
_add_varyings()
_add_stages()
_add_fragments()

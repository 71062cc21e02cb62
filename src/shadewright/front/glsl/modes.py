"""The entry point's execution model and modes, from the stage and the layout qualifiers that describe it."""

from __future__ import annotations

from typing import Final

from shadewright.base.target import SPIRV_1_4
from shadewright.front.glsl import stages
from shadewright.front.glsl.built_ins import LOCAL_SIZE_IDS, LOCAL_SIZES, workgroup_size
from shadewright.front.glsl.layout_tables import LAYOUTS, MODES
from shadewright.front.glsl.scopes import MICROMAP_SWITCH
from shadewright.front.glsl.unit import NEVER, Unit
from shadewright.grammar.enums import Capability, ExecutionMode, ExecutionModel

# In the order of the stages' bits.
_MODELS: Final[list[int]] = [
    *range(ExecutionModel.Vertex, ExecutionModel.GLCompute + 1), ExecutionModel.TaskEXT, ExecutionModel.MeshEXT,
    *range(ExecutionModel.RayGenerationKHR, ExecutionModel.CallableKHR + 1),
]  # fmt: skip
_STAGE_NEEDS: Final = [
    (stages.TESSELLATION, "GL_EXT_tessellation_shader GL_OES_tessellation_shader GL_ARB_tessellation_shader", 400, 320),
    (stages.GEOMETRY, "GL_EXT_geometry_shader GL_OES_geometry_shader", 150, 320),
    (stages.COMPUTE, "GL_ARB_compute_shader", 430, 310),
    (stages.TASK | stages.MESH, "GL_EXT_mesh_shader GL_NV_mesh_shader", NEVER, NEVER),
    (stages.RAY_TRACING, "", 460, NEVER),
]
_REQUIRED: Final = {
    stages.TESS_CONTROL: "vertices",
    stages.TESS_EVALUATION: "input primitive",
    stages.GEOMETRY: "input primitive,output primitive,max_vertices",
    stages.MESH: "output primitive,max_vertices,max_primitives",
}
_SHADING_RATES: Final = [f"shading_rate_{axis}qcom" for axis in "xyz"]
_PASSED_THROUGH: Final = {
    1: ExecutionMode.OutputPoints, 2: ExecutionMode.OutputLineStrip, 3: ExecutionMode.OutputTriangleStrip,
}  # fmt: skip


def check_stage(unit: Unit, version_span: int) -> None:
    """Whether the version, or an extension, has the stage."""
    for mask, extensions, desktop, es in _STAGE_NEEDS:
        if unit.stage & mask and not unit.since(desktop, es):
            unit.need(version_span, f"a {stages.NAMES[unit.stage]} shader", extensions, desktop, es)


def describe_stage(unit: Unit) -> None:
    layout, program, stage = unit.layout, unit.program, unit.stage
    _choose_model(unit)
    if stage == stages.GEOMETRY and "GL_NV_geometry_shader_passthrough" in unit.requested:
        vertices = layout.get("input vertices", 0)
        if vertices in _PASSED_THROUGH and "output primitive" not in layout:
            layout["output primitive"] = _PASSED_THROUGH[vertices]
            layout.setdefault("max_vertices", vertices)
    for name in _REQUIRED[stage].split(",") if stage in _REQUIRED else []:
        if name not in layout:
            message = f"a {stages.NAMES[stage]} shader needs a layout qualifier for its {name}"
            unit.report(unit.entry.function.span, "glsl-layout", message)
    if stage == stages.FRAGMENT:
        unit.mode(ExecutionMode.OriginUpperLeft)
    elif stage == stages.GEOMETRY:
        layout.setdefault("invocations", 1)
    elif stage == stages.TESS_EVALUATION:
        for group, default in [("spacing", "equal_spacing"), ("vertex order", "ccw")]:
            if group not in layout:
                layout[default] = 1
    elif stage & stages.WORKGROUPS:
        _describe_workgroup(unit)
    if "post_depth_coverage" in layout and "GL_ARB_post_depth_coverage" in unit.requested:
        layout["early_fragment_tests"] = 1
    elif "post_depth_coverage" in layout and "early_fragment_tests" not in layout:
        span = unit.layout_spans["post_depth_coverage"]
        unit.report(span, "glsl-layout", "`post_depth_coverage` needs `early_fragment_tests`")
    if "primitive_culling" in layout:
        program.require(Capability.RayTraversalPrimitiveCullingKHR)
        program.capability_spans[Capability.RayTraversalPrimitiveCullingKHR] = unit.layout_spans["primitive_culling"]
    if "GL_EXT_opacity_micromap_ray_query_mode" in unit.requested:
        switch = unit.symbols.get(MICROMAP_SWITCH)
        unit.mode(ExecutionMode.OpacityMicromapIdKHR, [(switch and switch.value) or program.boolean(False)])
    for name, value in layout.items():
        if name in MODES:
            unit.mode(MODES[name], [program.literal(value)] if LAYOUTS[name].takes_value else [])
        elif name == "input primitive" or name == "output primitive":
            unit.mode(value)


def _choose_model(unit: Unit) -> None:
    program, stage = unit.program, unit.stage
    unit.entry.model = _MODELS[stage.bit_length() - 1]
    if "GL_NV_mesh_shader" in unit.requested:
        if "GL_EXT_mesh_shader" in unit.requested:
            unit.report(unit.entry.function.span, "glsl-extension", "the NV and EXT mesh shaders cannot be mixed")
        if stage & (stages.TASK | stages.MESH):
            unit.entry.model = ExecutionModel.TaskNV if stage == stages.TASK else ExecutionModel.MeshNV
        if stage & (stages.TASK | stages.MESH | stages.FRAGMENT):
            program.require(Capability.MeshShadingNV)
    elif stage & stages.RAY_TRACING and "GL_NV_ray_tracing" in unit.requested:
        program.require(Capability.RayTracingNV)
    elif stage & (stages.RAY_TRACING | stages.TASK | stages.MESH):
        program.version = max(program.version, SPIRV_1_4)
        program.require(Capability.RayTracingKHR if stage & stages.RAY_TRACING else Capability.MeshShadingEXT)


def _describe_workgroup(unit: Unit) -> None:
    layout, program = unit.layout, unit.program
    sizes = [layout.get(name, 1) for name in LOCAL_SIZES]
    unit.mode(ExecutionMode.LocalSize, [program.literal(size) for size in sizes])
    workgroup_size(unit)
    rates = [layout.get(name, 0) for name in _SHADING_RATES]
    if any(rate != 0 for rate in rates):
        unit.entry.modes = [mode for mode in unit.entry.modes if mode.mode != ExecutionMode.LocalSize]
        unit.mode(ExecutionMode.TileShadingRateQCOM, [program.literal(rate or 1) for rate in rates])
    is_fixed = not any(name in layout for name in LOCAL_SIZE_IDS)
    groups = [name for name in layout if name.startswith("derivative_group")]
    if not groups and "GL_KHR_compute_shader_derivatives" in unit.extensions:
        message = "GL_KHR_compute_shader_derivatives needs `derivative_group_quadsKHR` or `derivative_group_linearKHR`"
        unit.report(unit.entry.function.span, "glsl-layout", message)
    for name in groups:
        span, is_nv = unit.layout_spans[name], name.endswith("nv")
        if MODES[name] != MODES[groups[0]]:
            unit.report(span, "glsl-layout", "derivatives are over quads or linear, not both")
        elif "quads" in name and is_fixed and (sizes[0] | sizes[1]) & 1:
            unit.report(span, "glsl-layout", "derivatives over quads need even sizes in x and y")
        elif "linear" in name and is_fixed and sizes[0] * sizes[1] * sizes[2] % 4:
            unit.report(span, "glsl-layout", "linear derivatives need a multiple of four invocations")
        program.require(-1, f"SPV_{'NV' if is_nv else 'KHR'}_compute_shader_derivatives")
        if is_nv:
            unit.need_stage(span, "a derivative group of GL_NV_compute_shader_derivatives", stages.COMPUTE)

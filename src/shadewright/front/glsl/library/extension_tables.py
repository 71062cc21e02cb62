"""The extensions that are supported, each with those that it turns on. Names are without `GL_`."""

from functools import lru_cache

_SIZES = ["int8", "int16", "int32", "int64", "float16", "float32", "float64"]
_SUBGROUPS = ["vote", "arithmetic", "ballot", "shuffle", "shuffle_relative", "clustered", "quad", "rotate"]
_ES_PACK = """
    KHR_blend_equation_advanced OES_sample_variables OES_shader_image_atomic OES_shader_multisample_interpolation
    OES_texture_storage_multisample_2d_array EXT_geometry_shader EXT_gpu_shader5 EXT_primitive_bounding_box
    EXT_shader_io_blocks EXT_tessellation_shader EXT_texture_buffer EXT_texture_cube_map_array
"""
_ES_ONLY = """
    EXT_blend_func_extended EXT_conservative_depth EXT_draw_instanced EXT_frag_depth EXT_geometry_point_size
    EXT_geometry_shader EXT_gpu_shader5 EXT_primitive_bounding_box EXT_shader_implicit_conversions EXT_shader_io_blocks
    EXT_shader_texture_lod EXT_shadow_samplers EXT_tessellation_point_size EXT_tessellation_shader EXT_texture_buffer
    EXT_texture_cube_map_array NV_shader_noperspective_interpolation
""".split()

IMPLIED = {
    "ANDROID_extension_pack_es31a": _ES_PACK,
    **{
        f"{by}_{stage}_shader": f"{by}_shader_io_blocks"
        for by in ("EXT", "OES")
        for stage in ("geometry", "tessellation")
    },
    "GOOGLE_include_directive": "GOOGLE_cpp_style_line_directive",
    **{f"KHR_shader_subgroup_{part}": "KHR_shader_subgroup_basic" for part in _SUBGROUPS},
    "NV_shader_subgroup_partitioned": "KHR_shader_subgroup_basic",
    "EXT_shader_explicit_arithmetic_types": " ".join(f"EXT_shader_explicit_arithmetic_types_{size}" for size in _SIZES),
    **{
        f"EXT_shader_subgroup_extended_types_{size}": f"EXT_shader_explicit_arithmetic_types_{size}"
        for size in ("int8", "int16", "int64", "float16")
    },
    "EXT_buffer_reference2": "EXT_buffer_reference",
    "EXT_buffer_reference_uvec2": "EXT_buffer_reference",
    "NV_integer_cooperative_matrix": "NV_cooperative_matrix",
    "NV_cooperative_matrix2": "KHR_cooperative_matrix",
    "NV_cooperative_matrix_decode_vector": "NV_cooperative_matrix2",
    "EXT_cooperative_matrix_maintenance1": "KHR_cooperative_matrix",
    "EXT_structured_descriptor_heap": "EXT_descriptor_heap",
    "EXT_opacity_micromap_ray_query_mode": "EXT_opacity_micromap",
}

# By vendor, those that turn nothing else on.
_PLAIN = {
    "AMD": """
        gcn_shader gpu_shader_half_float gpu_shader_half_float_fetch gpu_shader_int16 shader_ballot
        shader_early_and_late_fragment_tests shader_explicit_vertex_parameter shader_fragment_mask
        shader_image_load_store_lod shader_trinary_minmax texture_gather_bias_lod
    """,
    "ARB": """
        compute_shader conservative_depth derivative_control draw_instanced enhanced_layouts explicit_attrib_location
        explicit_uniform_location fragment_coord_conventions fragment_shader_interlock gpu_shader5 gpu_shader_fp64
        gpu_shader_int64 post_depth_coverage sample_shading separate_shader_objects shader_atomic_counters shader_ballot
        shader_bit_encoding shader_clock shader_draw_parameters shader_group_vote shader_image_load_store
        shader_image_size shader_stencil_export shader_storage_buffer_object shader_texture_image_samples
        shader_texture_lod shader_viewport_layer_array shading_language_420pack shading_language_include
        shading_language_packing sparse_texture2 sparse_texture_clamp tessellation_shader texture_cube_map_array
        texture_gather texture_multisample texture_query_lod texture_rectangle uniform_buffer_object
        vertex_attrib_64bit viewport_array shader_atomic_counter_ops
    """,
    "ARM": "shader_core_builtins tensors tensors_bfloat16 tensors_float_e4m3 tensors_float_e5m2",
    "EXT": """
        abort bfloat16 blend_func_extended buffer_reference conservative_depth control_flow_attributes
        control_flow_attributes2 debug_printf demote_to_helper_invocation descriptor_heap device_group draw_instanced
        expect_assume float_e2m1 float_e2m3 float_e3m2 float_e4m3 float_e5m2 float_mxint8 float_ue8m0 frag_depth
        fragment_invocation_density fragment_shader_barycentric fragment_shading_rate function_control_attributes
        geometry_point_size gpu_shader5 integer_dot_product long_vector maximal_reconvergence mesh_shader multiview
        nontemporal_keyword nonuniform_qualifier null_initializer opacity_micromap optional_input_attachment_index
        post_depth_coverage primitive_bounding_box ray_cull_mask ray_flags_primitive_culling ray_query ray_tracing
        ray_tracing_position_fetch samplerless_texture_functions scalar_block_layout shader_16bit_storage
        shader_64bit_indexing shader_8bit_storage shader_atomic_float shader_atomic_float2 shader_atomic_int64
        shader_image_int64 shader_image_load_formatted shader_implicit_conversions shader_integer_mix
        shader_invocation_reorder shader_io_blocks shader_non_constant_global_initializers shader_quad_control
        shader_realtime_clock shader_texture_lod shader_tile_image shadow_samplers shared_memory_block
        spec_constant_composites spirv_intrinsics split_barrier subgroup_uniform_control_flow terminate_invocation
        tessellation_point_size texture_array texture_buffer texture_cube_map_array texture_offset_non_const
        texture_shadow_lod uniform_buffer_unsized_array
    """
    + " ".join(f"shader_explicit_arithmetic_types_{size}" for size in _SIZES),
    "GOOGLE": "cpp_style_line_directive",
    "INTEL": "shader_integer_functions2",
    "KHR": """
        blend_equation_advanced compute_shader_derivatives cooperative_matrix memory_scope_semantics
        shader_subgroup_basic
    """,
    "NV": """
        cluster_acceleration_structure compute_shader_derivatives conservative_raster_underestimation
        cooperative_matrix cooperative_vector displacement_micromap explicit_typecast fragment_shader_barycentric
        geometry_shader_passthrough gpu_shader5 linear_swept_spheres mesh_shader push_constant_bank ray_tracing
        ray_tracing_motion_blur sample_mask_override_coverage shader_atomic_fp16_vector shader_atomic_int64
        shader_invocation_reorder shader_noperspective_interpolation shader_sm_builtins shader_texture_footprint
        shading_rate_image stereo_view_rendering viewport_array2 desktop_lowp_mediump
    """,
    "NVX": "multiview_per_view_attributes",
    "OES": """
        geometry_point_size gpu_shader5 primitive_bounding_box sample_variables shader_image_atomic shader_io_blocks
        shader_multisample_interpolation standard_derivatives tessellation_point_size texture_3D texture_buffer
        texture_cube_map_array texture_storage_multisample_2d_array
    """,
    "OVR": "multiview multiview2",
    "QCOM": """
        cooperative_matrix_conversion image_processing image_processing2 image_processing3 multiple_wait_queues
        tile_shading
    """,
}


@lru_cache(maxsize=512)
def _closure(name: str) -> list[str]:
    return [f"GL_{name}", *[each for other in IMPLIED.get(name, "").split() for each in _closure(other)]]


def supported_extensions() -> dict[str, list[str]]:
    """Each with all that it turns on, itself first."""
    plain = [f"{vendor}_{rest}" for vendor, text in _PLAIN.items() for rest in text.split()]
    return {f"GL_{name}": _closure(name) for name in [*IMPLIED, *plain]}


def is_in_profile(name: str, es: bool) -> bool:
    short = name.removeprefix("GL_")
    if es:
        return not short.startswith(("ARB_", "AMD_", "NVX_")) and short != "NV_gpu_shader5"
    return not short.startswith(("OES_", "ANDROID_")) and short not in _ES_ONLY

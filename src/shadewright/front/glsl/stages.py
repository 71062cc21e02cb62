"""The shader stages as bits, so that a mask names several."""

from __future__ import annotations

from typing import Final

VERTEX: Final = 1 << 0
TESS_CONTROL: Final = 1 << 1
TESS_EVALUATION: Final = 1 << 2
GEOMETRY: Final = 1 << 3
FRAGMENT: Final = 1 << 4
COMPUTE: Final = 1 << 5
TASK: Final = 1 << 6
MESH: Final = 1 << 7
RAY_GENERATION: Final = 1 << 8
INTERSECTION: Final = 1 << 9
ANY_HIT: Final = 1 << 10
CLOSEST_HIT: Final = 1 << 11
MISS: Final = 1 << 12
CALLABLE: Final = 1 << 13
TESSELLATION: Final = TESS_CONTROL | TESS_EVALUATION
WORKGROUPS: Final = COMPUTE | TASK | MESH
RAY_TRACING: Final = RAY_GENERATION | INTERSECTION | ANY_HIT | CLOSEST_HIT | MISS | CALLABLE
ALL: Final = (1 << 14) - 1

BY_SUFFIX: Final[dict[str, int]] = {
    "vert": VERTEX, "tesc": TESS_CONTROL, "tese": TESS_EVALUATION, "geom": GEOMETRY, "frag": FRAGMENT,
    "comp": COMPUTE, "task": TASK, "mesh": MESH, "rgen": RAY_GENERATION, "rint": INTERSECTION, "rahit": ANY_HIT,
    "rchit": CLOSEST_HIT, "rmiss": MISS, "rcall": CALLABLE,
}  # fmt: skip
# glslang defines these outside GLSL ES, and shaders that hold several stages rely on them.
MACROS: Final[dict[str, str]] = {
    "vert": "GL_VERTEX_SHADER", "tesc": "GL_TESSELLATION_CONTROL_SHADER", "tese": "GL_TESSELLATION_EVALUATION_SHADER",
    "geom": "GL_GEOMETRY_SHADER", "frag": "GL_FRAGMENT_SHADER", "comp": "GL_COMPUTE_SHADER",
    "task": "GL_TASK_SHADER_EXT", "mesh": "GL_MESH_SHADER_EXT", "rgen": "GL_RAY_GENERATION_SHADER_EXT",
    "rint": "GL_INTERSECTION_SHADER_EXT", "rahit": "GL_ANY_HIT_SHADER_EXT", "rchit": "GL_CLOSEST_HIT_SHADER_EXT",
    "rmiss": "GL_MISS_SHADER_EXT", "rcall": "GL_CALLABLE_SHADER_EXT",
}  # fmt: skip
NAMES: Final[dict[int, str]] = {
    VERTEX: "vertex", TESS_CONTROL: "tessellation control", TESS_EVALUATION: "tessellation evaluation",
    GEOMETRY: "geometry", FRAGMENT: "fragment", COMPUTE: "compute", TASK: "task", MESH: "mesh",
    RAY_GENERATION: "ray generation", INTERSECTION: "intersection", ANY_HIT: "any-hit", CLOSEST_HIT: "closest-hit",
    MISS: "miss", CALLABLE: "callable",
}  # fmt: skip

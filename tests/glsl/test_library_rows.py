"""Every row of the built-in tables, as a call or a use that glslang accepts and that we compile to valid SPIR-V."""

import random
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
import support

import shadewright as sw
from shadewright.front.glsl import stages
from shadewright.front.glsl import types as t
from shadewright.front.glsl.library import variable_tables
from shadewright.front.glsl.library.function_tables import FUNCTIONS
from shadewright.front.glsl.library.gates import gates_of
from shadewright.front.glsl.library.overloads import forms, instance
from shadewright.front.glsl.preprocessor.driver import preprocess
from shadewright.front.glsl.unit import Unit

# Calls that take types with parameters are written out in these files.
SAMPLES = sorted((Path(__file__).parent / "generic").iterdir())
GENERIC = ("coop", "tensor", "any", "number", "function", "string", "gl_")
IMAGES = [type for type in t.NAMED.values() if type.kind & t.IMAGES]
LAYOUTS = {
    "tesc": "layout(vertices = 3) out;",
    "tese": "layout(triangles) in;",
    "geom": "layout(triangles) in; layout(points, max_vertices = 1) out;",
    "mesh": "layout(triangles, max_vertices = 3, max_primitives = 1) out;",
}
CONSTANTS = {
    "scope": "1",
    "execution": "2",
    "clusterSize": "2u",
    "offsets": "ivec2[4](ivec2(0), ivec2(1), ivec2(2), ivec2(3))",
}
LOCATED = {"payload": "rayPayload", "callable": "callableData", "attributeLocation": "hitObjectAttribute"}
FORMATS = {"float": "r32f", "int": "r32i", "uint": "r32ui", "int64_t": "r64i", "uint64_t": "r64ui", "f16vec2": "rg16f"}
TYPE_EXTENSIONS = {
    "bf16": "EXT_bfloat16", "bfloat": "EXT_bfloat16", "e5m2": "EXT_float_e5m2", "e4m3": "EXT_float_e4m3",
    "vector<": "EXT_long_vector", "64image": "EXT_shader_image_int64", "rayQuery": "EXT_ray_query",
    "hitObjectNV": "NV_shader_invocation_reorder", "accelerationStructure": "EXT_ray_query", "Payload": "EXT_ray_tracing",
    **dict.fromkeys(["f16sampler", "f16image", "f16texture", "f16subpass"], "AMD_gpu_shader_half_float_fetch"),
}  # fmt: skip
# Vulkan has no rectangles, and no 16-bit texels or coordinates.
NOT_IN_VULKAN = [type for type in IMAGES if "Rect" in type.name or type.base is t.FLOAT16]


class Shaders:
    """Gathers statements into one shader for each stage and set of extensions."""

    def __init__(self):
        self.groups = defaultdict(lambda: ({}, []))

    def add(self, needs, globals, statement):
        gates = gates_of(needs)
        mask = stages.ALL
        for gate in gates:
            mask &= gate.stages if gate.stages and not gate.extensions and gate.desktop > 460 else stages.ALL
        order = ["frag", "comp", *stages.BY_SUFFIX]
        stage = next(name for name in order if mask & stages.BY_SUFFIX[name])
        closed = [gate for gate in gates if gate.desktop > 460 and not gate.stages & mask and gate.extensions]
        names = {gate.extensions.split()[0] for gate in closed}
        if stage[0] == "r" and "GL_NV_ray_tracing" not in names:
            names.add("GL_EXT_ray_tracing")
        if stage in ("task", "mesh") and "GL_NV_mesh_shader" not in names:
            names.add("GL_EXT_mesh_shader")
        declared, statements = self.groups[stage, frozenset(names)]
        declared.update(dict.fromkeys(globals))
        statements.append(statement)

    def texts(self):
        for (stage, names), (declared, statements) in self.groups.items():
            globals = [text.replace("#", str(index)) for index, text in enumerate(declared)]
            body = "\n".join([LAYOUTS.get(stage, ""), *globals, "void main() {", *statements, "}"])
            names = {*names, *[f"GL_{name}" for word, name in TYPE_EXTENSIONS.items() if word in body]}
            names |= {"GL_EXT_shader_explicit_arithmetic_types"}
            names |= {f"GL_EXT_shader_subgroup_extended_types_{size}" for size in ("int8", "int16", "int64", "float16")}
            yield stage, "\n".join(["#version 460", *[f"#extension {name} : require" for name in sorted(names)], body])


def _argument(name, mode, word, type, result, globals):
    label = "".join(filter(str.isalnum, f"{word}{type}"))
    if word in LOCATED:
        vendor = (
            "NV"
            if name.endswith("NV") and (word == "attributeLocation" or name in ("traceNV", "executeCallableNV"))
            else "EXT"
        )
        globals.append(f"layout(location = 0) {LOCATED[word]}{vendor} vec4 {word};")
        return "0"
    if name == "memoryBarrier" and word != "scope":
        return "gl_StorageSemanticsBuffer" if word == "storage" else "gl_SemanticsRelease"
    if mode == "const" or (word == "offset" and type.category & t.INTEGER):
        return CONSTANTS.get(word, f"{type}(0)")
    if type.kind & t.DESCRIPTOR:
        format = FORMATS.get(result.name if result.name == "f16vec2" else type.base.name, "rgba16f")
        format = "rgba16f" if result.name == "f16vec4" else format
        layout = {t.IMAGE: f"binding = #, {format}", t.SUBPASS: "binding = #, input_attachment_index = #"}
        label += format
        kind = (
            "layout(location = #) tileImageEXT"
            if type.kind == t.ATTACHMENT
            else f"layout({layout.get(type.kind, 'binding = #')}) uniform"
        )
        globals.append(f"{kind} {type} {label};")
    elif word == "mem":
        globals.append(f"layout(binding = #) buffer B# {{ {type} {label}; }};")
    elif word == "interpolant":
        label += name
        globals.append(f"layout(location = #) in {'__explicitInterpAMD ' * name.endswith('AMD')}{type} {label};")
    else:
        globals.append(f"{type} {label}_;")
        return f"{label}_"
    return label


def function_shaders(images_per_function):
    unit, shaders, chance = Unit(preprocess(""), stages.COMPUTE, 460, False, 0), Shaders(), random.Random(1)
    for name, rows in FUNCTIONS.items():
        images = (
            [None]
            if rows[0].signature
            else [type for type in IMAGES if type not in NOT_IN_VULKAN and forms(name, type)]
        )
        for image in chance.sample(images, min(images_per_function, len(images))):
            for form in forms(name, image):
                if not _is_generic(name, form):
                    for scalar in form.scalars:
                        _add_call(unit, shaders, name, form, scalar, t.vector(t.FLOAT, chance.choice([1, 2, 3, 4])))
    return list(shaders.texts())


def _is_generic(name, form):
    return name.startswith("createTensor") or any(
        each.lstrip("fiu").startswith(GENERIC) or each == "function" for _, each, _ in form.parameters
    )


def _add_call(unit, shaders, name, form, scalar, shape):
    # glslang misspells `halfBitsToInt16` for three components.
    if (shape is t.FLOAT and "vec<" in form.row.signature) or name == "halfBitsToInt16":
        shape = t.vector(t.FLOAT, 2)
    array = unit.types.array(t.INT, 1)
    types = [instance(unit, pattern, scalar, shape, array) for _, pattern, _ in form.parameters]
    result, globals = instance(unit, form.result, scalar, shape, array), []
    if name.startswith("interpolateAt") and scalar not in (t.FLOAT, t.FLOAT16):
        return
    arguments = [
        _argument(name, mode, word, type, result, globals)
        for (mode, _, word), type in zip(form.parameters, types, strict=True)
    ]
    call = f"{name}({', '.join(arguments)});"
    needs = form.row.needs + " & @comp" * name.startswith("controlBarrier")
    shaders.add(needs, globals, call if result is t.VOID else f"{{ {result} r = {call} }}")


def variable_shaders():
    shaders = Shaders()
    for name, rows in variable_tables.VARIABLES.items():
        for row in rows:
            type, bracket, _ = row.declaration.split()[-1].partition("[")
            if not name.endswith(("PointIndicesEXT", "LineIndicesEXT", "FragDepthEXT")):
                shaders.add(row.needs, [], _use(name + "[0]" * bool(bracket), type, " out " in f" {row.declaration}"))
    for block in variable_tables.BLOCKS:
        for name, needs in block.members.items():
            members = (
                variable_tables.PER_VIEW
                if block.type.endswith("NV") and name in variable_tables.PER_VIEW
                else variable_tables.MEMBERS
            )
            type, *sizes = members[name].partition(":")[0].split()[-1].split("[")
            owner = block.name and f"{block.name}[{'gl_InvocationID' if block.name == 'gl_out' else 0}]."
            # A mesh shader writes either the plain members or those for each view.
            shaders.add(
                f"{block.needs} & {needs}" + " & EXT_multiview" * (members is variable_tables.PER_VIEW),
                [],
                _use(owner + name + "[0]" * len(sizes), type, block.storage != "in"),
            )
    for name, (type, value, needs) in variable_tables.CONSTANTS.items():
        # An array's size must be positive, so this compiles only if the values agree.
        if name not in (
            "gl_MaxVertexOutputVectors",
            "gl_MaxFragmentInputVectors",
            "gl_MaxVaryingFloats",
            "gl_MaxDualSourceDrawBuffersEXT",
        ):
            expected = f"{type}{value}" if isinstance(value, tuple) else f"{type}({value})"
            shaders.add(f"{needs} & EXT_ray_query", [], f"{{ int same[{name} == {expected} ? 1 : 0]; }}")
    return list(shaders.texts())


def _use(place, type, is_output):
    return f"{place} = {type}(0);" if is_output else f"{{ {type} r = {place}; }}"


def refusals_of_glslang(shaders, folder):
    for index, (stage, text) in enumerate(shaders):
        (folder / f"{index}.{stage}").write_text(text)
    names = [f"{index}.{stage}" for index, (stage, _) in enumerate(shaders)]
    command = [support.tool("glslc"), "-c", "-w", "--target-env=vulkan1.3", *names]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stderr


def _samples():
    return [(path.suffix[1:], path.read_text()) for path in SAMPLES]


@pytest.mark.parametrize(
    "make", [lambda: function_shaders(3), variable_shaders, _samples], ids=["functions", "variables", "generic"]
)
def test_every_row_compiles_here_and_in_glslang(make, tmp_path):
    shaders = make()
    for stage, text in shaders:
        sw.compile(sw.Shader.from_glsl(text, stage=stage))
    assert refusals_of_glslang(shaders, tmp_path) == ""


def test_the_samples_call_every_function_that_takes_a_generic_type():
    text = "".join(path.read_text() for path in SAMPLES)
    generic = [name for name in FUNCTIONS if any(_is_generic(name, form) for form in forms(name, None))]
    assert len(generic) > 40
    assert [name for name in generic if f"{name}(" not in text] == []

"""The optimiser through `compile`: what it keeps, what it says, and what its output computes."""

import re

import numpy as np
import pytest
import support
from optimize import random_programs

import shadewright as sw

CORE = support.CASES / "core"
GOALS = ["size", "speed"]


def glsl(text, stage="comp"):
    return sw.Shader.from_glsl(f"#version 460\n{text}", stage)


def optimized(shader, goal="size", **options):
    output = sw.compile(shader, optimize=goal, **options)
    assert not output.report.diagnostics, str(output.report)
    return output.code


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("name", ["atomic_sum", "ballot", "buffer_reference", "debug_info", "linked_list"])
def test_the_core_cases_stay_valid_and_keep_their_interface(name, goal):
    source = next(path for path in CORE.glob(f"{name}.*") if path.suffix in (".comp", ".frag"))
    builds = [(path, False) for path in CORE.glob(f"{name}.*spv") if not re.search("id0|glslang12", path.name)]
    for path, debug in [*builds, (source, False), (source, True)]:
        before, after = sw.compile(path, debug=debug).code, optimized(path, goal, debug=debug)
        support.spirv_val(after, "vulkan1.3")
        assert (b"DebugInfo" in after) == (b"DebugInfo" in before)
        assert sw.reflect(sw.Shader.from_spirv(after)).to_dict() == sw.reflect(sw.Shader.from_spirv(before)).to_dict()


def test_an_unknown_goal_is_refused():
    with pytest.raises(sw.UsageError, match="size"):
        sw.compile(CORE / "ballot.spv", optimize="fast")


def test_dead_code_is_still_checked():
    module = sw.assemble(
        sw.disassemble((CORE / "atomic_sum.spv").read_bytes())
        .replace("OpFAdd", "OpIAdd")
        .replace("OpAtomicFAddEXT", "OpAtomicIAdd")
    )
    with pytest.raises(sw.ShaderError):
        sw.compile(sw.Shader.from_spirv(module), optimize="size")


LIBRARY = """OpCapability {0}
OpCapability Linkage
OpMemoryModel Logical {1}
%void = OpTypeVoid
%signature = OpTypeFunction %void
%f = OpFunction %void None %signature
%start = OpLabel
{2}
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("parts", "reason"),
    [(("Kernel", "OpenCL", ""), "Kernel"), (("Shader", "GLSL450", "%x = OpFunctionCall %void %f"), "recursive")],
)
def test_what_cannot_be_optimised_comes_back_with_a_warning(parts, reason):
    module = sw.assemble(LIBRARY.format(*parts), "spv1.0")
    output = sw.compile(sw.Shader.from_spirv(module), target="spv1.0", optimize="size")
    assert output.code == module
    assert [(each.code, each.severity) for each in output.report.diagnostics] == [("not-optimized", "warning")]
    assert reason in output.report.diagnostics[0].message


def members(module):
    return [
        (member["name"], member["offset"])
        for member in sw.reflect(sw.Shader.from_spirv(module)).to_dict()["resources"][0]["members"]
    ]


def test_only_size_drops_unread_members_and_only_when_it_pays():
    text = "layout(binding = 0) uniform U {{ {}; vec4 tint; }}; layout(location = 0) out vec4 o; void main() {{ o = tint; {} }}"
    wasteful = glsl(text.format("mat4 model, view", ""), "frag")
    assert members(optimized(wasteful)) == [("tint", 128)]
    assert len(members(optimized(wasteful, "speed"))) == len(members(optimized(wasteful, debug=True))) == 3
    assert members(optimized(glsl(text.format("float pad", "o = sin(o) * o + tint;" * 20), "frag"))) == [
        ("pad", 0),
        ("tint", 16),
    ]


def test_many_variables_and_many_cases_do_not_multiply():
    names = [f"v{n}" for n in range(100)]
    cases = "".join(f"case {n}: {name} = d[0]; break;" for n, name in enumerate(names))
    body = f"float {' = 0., '.join(names)} = 0.; switch (d.length()) {{ {cases} }} d[0] = {' + '.join(names)};"
    shader = glsl(f"layout(binding = 0) buffer D {{ float d[]; }}; void main() {{ {body} }}")
    assert len(optimized(shader, "speed")) <= len(sw.compile(shader).code)


def test_a_chain_of_calls_is_cut_only_where_the_nesting_is_at_its_limit():
    chain = "".join(f"void f{n + 1}() {{ if (d[{n}] > 0) f{n}(); }}" for n in range(600))
    shader = glsl(
        f"layout(binding = 0) buffer D {{ int d[]; }}; void f0() {{ d[0]++; }} {chain} void main() {{ f600(); }}"
    )
    text = sw.disassemble(optimized(shader, "speed"))
    assert (text.count("OpFunctionEnd"), text.count("OpSelectionMerge")) == (2, 600)


DEBUGGED = """layout(binding = 0) buffer B { float data[]; };
struct P { float a; float b; };
float inner(float x) {
    float doubled = x * 2.0;
    return doubled + data[2];
}
float outer(float y) {
    return inner(y - 1.0);
}
void main() {
    P p = P(data[0], 3.0);
    p.b = outer(p.a);
    data[1] = p.b;
}"""


class Described:
    """Follows the debug instructions of a module's one function."""

    def __init__(self, module):
        self.definitions, self.places, self.values = {}, {}, []
        scope = line = None
        for row in sw.disassemble(module, raw_ids=True).splitlines():
            result, _, words = row.rpartition(" = ")
            words = words.split()
            self.definitions[result.strip()] = words = words[3:] if words[:1] == ["OpExtInst"] else words or [""]
            scope = words[1:] if words[0] == "DebugScope" else scope
            line = self.constant(words[2]) if words[0] == "DebugLine" else line
            if words[0] == "DebugValue":
                self.values.append((self.name(words[1]), *map(self.constant, words[4:]), self.definitions[words[2]][0]))
            self.places[words[0]] = line, scope

    def constant(self, id):
        return int(self.definitions[id][2])

    def name(self, id):
        while self.definitions[id][0] == "DebugLexicalBlock":
            id = self.definitions[id][4]
        return self.definitions[self.definitions[id][1]][1].strip('"')

    def stack(self, opcode):
        line, (scope, *site) = self.places[opcode]
        frames = [(self.name(scope), line)]
        while site:
            _, line, scope, *site = self.definitions[site[0]]
            frames.append((self.name(scope), self.constant(line)))
        return frames


@pytest.mark.parametrize("compiler", ["own", "glslang"])
def test_debug_information_follows_inlining_and_promotion(compiler):
    shader = (
        glsl(DEBUGGED) if compiler == "own" else sw.Shader.from_spirv(support.compile_glsl(DEBUGGED, "comp", "-gVS"))
    )
    described = Described(optimized(shader, debug=compiler == "own"))
    assert "OpFunctionCall" not in described.places
    assert described.stack("OpFMul") == [("inner", 5), ("outer", 9), ("main", 13)]
    assert described.stack("OpFSub") == [("outer", 9), ("main", 13)]
    assert described.stack("OpStore") == [("main", 14)]
    wanted = {("doubled", "OpFMul"), ("x", "OpFSub"), ("y", "OpLoad"), ("p", 0, "OpLoad"), ("p", 1, "OpFAdd")}
    assert wanted <= set(described.values)


@pytest.mark.parametrize("to", ["glsl", "hlsl", "msl", "wgsl"])
def test_text_is_optimised_too(to):
    shader = sw.Shader.from_wgsl("""@group(0) @binding(0) var<storage, read_write> n: u32;
        fn triple(x: u32) -> u32 { return 3 * x; }
        @compute @workgroup_size(1) fn main() { var seven = 7u; n = triple(seven); }""")
    text = sw.compile(shader, to=to, optimize="speed").code
    assert "21u" in text
    assert "triple" not in text


def test_the_output_does_not_depend_on_addresses():
    shader = glsl(random_programs.program(4, statements=12))
    assert len({optimized(shader, "speed") for _ in range(4)}) == 1


@pytest.mark.usefixtures("lavapipe")
@pytest.mark.parametrize("seed", range(10))
def test_random_programs_compute_the_same(seed):
    shader = glsl(random_programs.program(seed, statements=6, functions=seed % 5, subgroups=seed % 2))
    data, given = (np.random.default_rng(seed).integers(9, size=size, dtype="u4").tobytes() for size in (64, 24))
    original = sw.compile(shader).code
    small = optimized(sw.Shader.from_spirv(original))
    # The last one lifts phis and conditional breaks.
    modules = [original, small, optimized(shader, "speed", debug=True), optimized(sw.Shader.from_spirv(small), "speed")]
    results = [bytes(sw.run(sw.Shader.from_spirv(each), {(0, 0): data, (0, 1): given})[0, 0]) for each in modules]
    assert len(small) < len(original)
    assert results[0] != data
    assert results == [results[0]] * len(modules)

import json
import pkgutil
import random
import struct

import pytest
import support

import shadewright as sw
from shadewright.grammar import op
from shadewright.host.formats import render
from shadewright.interface.pipeline import link_stages
from shadewright.spirv.reader import read_module

CORE = support.CASES / "core"


def reflect(data, constants=None):
    return sw.reflect(sw.Shader.from_spirv(data), constants=constants)


def glsl(text, stage="comp", *flags, constants=None, target="vulkan1.3"):
    return reflect(support.compile_glsl(text, stage, *flags, target=target), constants)


def report(name, tmp_path):
    return reflect(support.glslang(support.CASES / "reports" / name, tmp_path))


def accesses(interface):
    return {each["name"]: each["access"] for each in interface.to_dict()["resources"] if each["used_by"]}


def test_push_constant_range(tmp_path):
    (block,) = report("push_constant_range.vert", tmp_path).to_dict()["push_constants"]
    assert (block["offset"], block["size"]) == (24, 12)
    assert [(member["name"], member["offset"]) for member in block["members"]] == [("shift", 24), ("depth", 32)]


def test_std140_storage_structs(tmp_path):
    table = report("std140_storage_structs.comp", tmp_path).resource("table")
    assert table.to_dict()["members"][0]["strides"] == [32, 16]
    assert [table.find(path).offset for path in ("cells[2][1].end", "whole.end", "count")] == [84, 100, 112]
    assert table.size == 116
    assert [(field.path, field.offset) for field in table.walk()][1:3] == [("cells[0][0].end", 4), ("whole.begin", 96)]
    assert len(list(table.walk(9))) == 15
    for path, message in ("cells[3]", "no element 3"), ("whole.ned", "did you mean 'end'"), ("cells[", "cannot read"):
        with pytest.raises(sw.UsageError, match=message):
            table.find(path)


def test_atomic_only_binding(tmp_path):
    resources = report("atomic_only_binding.comp", tmp_path).to_dict()["resources"]
    assert [(each["set"], each["binding"], each["kind"], each["access"], each["used_by"]) for each in resources] == [
        (2, 5, "storage_buffer", ["atomic"], ["main"]),
        (2, 6, "storage_image", ["atomic"], ["main"]),
        (2, 7, "storage_buffer", [], []),
    ]
    assert resources[1]["image"]["format"] == "r32uint"


@pytest.mark.parametrize(
    "name",
    [
        "debug_info.gVS", "debug_info.gVS.glslang12", "atomic_sum.gVS", "buffer_reference.gVS", "buffer_reference.id0",
        "linked_list.gVS", "linked_list.id0",
    ],
)  # fmt: skip
def test_debug_information_changes_nothing(name):
    plain = CORE / f"{name.partition('.')[0]}.spv"
    assert sw.reflect(CORE / f"{name}.spv").to_dict() == sw.reflect(plain).to_dict()


def test_the_debug_info_case():
    grading, scene = sw.reflect(CORE / "debug_info.gVS.spv").resources
    assert (grading.name, grading.set, grading.binding, scene.name, scene.binding) == ("Grading", 0, 0, "scene", 1)
    assert [member.offset for member in grading.members] == [0, 12, 16, 64]


@pytest.mark.parametrize("name", ["debug_info", "linked_list", "buffer_reference"])
def test_names_come_from_debug_information(name):
    data = (CORE / f"{name}.gVS.spv").read_bytes()
    kept, position = data[:20], 20
    while position < len(data):
        opcode, size = struct.unpack_from("<HH", data, position)
        kept += data[position : position + 4 * size] if opcode not in (op.Name, op.MemberName) else b""
        position += 4 * size
    assert reflect(kept).to_dict() == reflect(data).to_dict()


def test_recursive_buffer_references():
    interface = sw.reflect(CORE / "linked_list.spv")
    (link,) = interface.references
    assert link.members[0].type.element is link
    assert interface.to_dict()["references"][0]["members"][0]["pointee"] == "Link"
    assert interface.reference("Link").find("weight").offset == 8


def test_every_kind_of_descriptor():
    interface = glsl(
        """
        #extension GL_EXT_ray_query : require
        #extension GL_EXT_nonuniform_qualifier : require
        layout(constant_id = 0) const int N = 3;
        layout(binding = 0) uniform sampler a;
        layout(binding = 1) uniform sampler2D b[N * 2];
        layout(binding = 2) uniform textureCubeArray c[];
        layout(binding = 3, rgba8) writeonly uniform image3D d[2][3];
        layout(binding = 4) uniform samplerBuffer e;
        layout(binding = 5, r32i) readonly uniform iimageBuffer f;
        layout(binding = 6) uniform G { int x; } g;
        layout(binding = 7) readonly buffer H { int x; } h;
        layout(binding = 7) buffer I { float x; } i;
        layout(binding = 8, input_attachment_index = 2) uniform subpassInputMS j;
        layout(binding = 9) uniform accelerationStructureEXT k;
        layout(location = 0) flat in int n;
        void main() { i.x = textureSize(samplerCubeArray(c[n], a), 0).x; }
        """,
        "frag",
        constants={"N": 5},
    )
    resources = interface.to_dict()["resources"]
    assert [(each["kind"], each["count"], each["declared_access"]) for each in resources] == [
        ("sampler", 1, "read"),
        ("combined_image_sampler", 10, "read"),
        ("sampled_image", 0, "read"),
        ("storage_image", 6, "write"),
        ("uniform_texel_buffer", 1, "read"),
        ("storage_texel_buffer", 1, "read"),
        ("uniform_buffer", 1, "read"),
        ("storage_buffer", 1, "read_write"),
        ("storage_buffer", 1, "read"),
        ("input_attachment", 1, "read"),
        ("acceleration_structure", 1, "read"),
    ]
    assert [each.name for each in interface.resources if each.aliased] == ["i", "h"]
    assert interface.resource((0, 8)).input_attachment_index == 2
    assert accesses(interface) == {"a": [], "c": [], "i": ["write"]}
    assert interface.to_dict()["constants"] == [{"name": "N", "id": 0, "type": "int", "default": 3, "value": 5}]


@pytest.mark.parametrize("target", ["vulkan1.0", "vulkan1.3"])
def test_access_is_followed_through_calls(target):
    interface = glsl(
        """
        layout(binding = 0) uniform texture2D shadow;
        layout(binding = 1) uniform sampler compare;
        layout(binding = 2) uniform sampler2D measured;
        layout(binding = 3) buffer A { float x[]; } counted;
        layout(binding = 4) buffer B { float x; uint n; } result;
        layout(binding = 5) buffer C { float x; } dead;
        float inner(texture2D t, sampler s) { return textureLod(sampler2DShadow(t, s), vec3(0), 0); }
        float outer(texture2D t) { return inner(t, compare); }
        int width(sampler2D t) { return textureSize(t, 0).x; }
        void never() { dead.x = 1; }
        void main() { result.x += outer(shadow) + width(measured) + counted.x.length(); atomicAdd(result.n, 1); }
        """,
        "comp",
        "--keep-uncalled",
        target=target,
    )
    assert accesses(interface) == {
        "shadow": ["read"], "compare": ["read"], "measured": [], "counted": [], "result": ["read", "write", "atomic"],
    }  # fmt: skip
    assert interface.resource("compare").comparison
    assert interface.resource("shadow").image.depth


SKELETON = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
{head}
OpName %a "a"
OpName %b "b"
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpDecorate %a DescriptorSet 0
OpDecorate %a Binding 0
OpDecorate %b DescriptorSet 0
OpDecorate %b Binding 1
%void = OpTypeVoid
%bool = OpTypeBool
%true = OpConstantTrue %bool
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
{types}
%Block = OpTypeStruct {member}
%block = OpTypePointer StorageBuffer %Block
%word = OpTypePointer StorageBuffer %uint
%local = OpTypePointer Function %word
%a = OpVariable %block StorageBuffer
%b = OpVariable %block StorageBuffer
%Main = OpTypeFunction %void
%Pass = OpTypeFunction %word %word
%main = OpFunction %void None %Main
%start = OpLabel
%held = OpVariable %local Function
%in_a = OpAccessChain %word %a %zero
%in_b = OpAccessChain %word %b %zero
{body}
OpReturn
OpFunctionEnd
%pass = OpFunction %word None %Pass
%given = OpFunctionParameter %word
%pass_start = OpLabel
%loaded = OpLoad %uint %given
OpReturnValue %given
OpFunctionEnd
{tail}
"""


def assembled(head="", types="", member="%uint", body="", tail=""):
    return sw.assemble(SKELETON.format(head=head, types=types, member=member, body=body, tail=tail))


@pytest.mark.parametrize(
    ("body", "first", "second"),
    [
        ("OpCopyMemory %in_a %in_b", ["write"], ["read"]),
        ("%p = OpSelect %word %true %in_a %in_b\nOpStore %p %zero", ["write"], ["write"]),
        ("%p = OpFunctionCall %word %pass %in_b\nOpStore %p %zero", [], ["read", "write"]),
        ("OpStore %held %in_a\n%p = OpLoad %word %held\n%x = OpLoad %uint %p", ["read"], []),
        (
            "OpBranch %loop\n%loop = OpLabel\n%p = OpPhi %word %in_a %start %q %loop\n"
            "OpAtomicStore %p %zero %zero %zero\n"
            "%q = OpAccessChain %word %b %zero\nOpBranchConditional %true %loop %end\n%end = OpLabel",
            ["atomic"],
            ["atomic"],
        ),
    ],
)
def test_access_through_variable_pointers(body, first, second):
    assert accesses(reflect(assembled(body=body))) == {"a": first, "b": second}


def test_entry_points_that_share_a_function_are_kept_apart():
    other = """%other = OpFunction %void None %Main
        %other_start = OpLabel
        %argument = OpAccessChain %word %b %zero
        %result = OpFunctionCall %word %pass %argument
        OpReturn
        OpFunctionEnd"""
    body = "%p = OpFunctionCall %word %pass %in_a"
    data = assembled('OpEntryPoint GLCompute %other "other"', body=body, tail=other)
    uses = [[(use["name"], use["access"]) for use in each["uses"]] for each in reflect(data).to_dict()["entry_points"]]
    assert uses == [[("a", ["read"]), ("b", [])], [("b", ["read"])]]


@pytest.mark.parametrize("target", ["vulkan1.0", "vulkan1.3"])
def test_workgroups_follow_constants(target):
    source = """
        layout(local_size_x_id = 7, local_size_y = 2) in;
        shared bool flag;
        shared vec3 tile[gl_WorkGroupSize.x];
        shared float unused[100];
        void main() { flag = true; tile[0].x = 1; }"""
    (entry,) = glsl(source, constants={7: 32}, target=target).entry_points
    assert (entry.workgroup_size, entry.workgroup_size_ids) == ([32, 2, 1], [7, None, None])
    assert entry.workgroup_memory == 16 + 32 * 16


def test_inputs_and_outputs():
    (entry,) = glsl(
        """
        layout(vertices = 4) out;
        layout(location = 1) in Block { mat2 m; layout(location = 7) flat int i; dvec3 d; vec2 v; } block[];
        layout(location = 0, component = 2) patch out vec2 edge;
        void main() { edge = block[0].v; gl_TessLevelInner[0] = 1; }
        """,
        "tesc",
    ).entry_points
    (block,) = entry.inputs
    assert (entry.stage, entry.modes, block.vertices) == ("tessellation_control", {"OutputVertices": [4]}, 32)
    assert [(each.location, each.interpolation) for each in block.members] == [
        (1, "smooth"), (7, "flat"), (8, "smooth"), (10, "smooth"),
    ]  # fmt: skip
    outputs = [(each.location, each.component, each.builtin, each.type.name, each.patch) for each in entry.outputs]
    assert outputs == [(0, 2, None, "vec2", True), (None, 0, "TessLevelInner", "float[2]", True)]


def test_one_matrix_type_in_two_layouts():
    block = glsl("layout(binding = 0) buffer B { mat2x3 a; layout(row_major) mat2x3 b[2]; }; void main() {}").resources[
        0
    ]
    layouts = [(each["size"], each["matrix_stride"], each["row_major"]) for each in block.to_dict()["members"]]
    assert layouts == [(32, 16, False), (48, 8, True)]
    assert [block.find(path).offset for path in ("a[1][2]", "b[1][1][2]")] == [24, 32 + 24 + 2 * 8 + 4]


def test_huge_arrays_cost_nothing():
    types = "%n = OpConstant %uint 4000000000\n%Huge = OpTypeArray %uint %n"
    interface = reflect(assembled("OpDecorate %Huge ArrayStride 4", types, "%Huge"))
    assert interface.resources[0].size == 16_000_000_000
    assert interface.resources[0].find("_0[3999999999]").offset == 15_999_999_996
    assert all("4000000000" in render(interface, format) for format in ("text", "html", "c", "python"))
    with pytest.raises(sw.UsageError, match="16,000,000,000 bytes"):
        interface.resources[0].pack({})


def test_lengths_are_folded_from_their_parts():
    types = """
        %long = OpTypeInt 64 0
        %pair = OpTypeVector %uint 2
        %three = OpSpecConstant %uint 3
        %wide = OpSpecConstant %long 0x100000004
        %four = OpSpecConstantOp %uint UConvert %wide
        %unused = OpSpecConstantOp %uint UDiv %three %zero
        %both = OpSpecConstantComposite %pair %three %four
        %second = OpSpecConstantOp %uint CompositeExtract %both 1
        %n = OpSpecConstantOp %uint IMul %three %second
        %Row = OpTypeArray %uint %n
        %Rows = OpTypeArray %Row %second
    """
    head = "OpDecorate %Row ArrayStride 4 OpDecorate %Rows ArrayStride 48 OpDecorate %wide SpecId 0"
    interface = reflect(assembled(head, types, "%Rows"))
    assert interface.resources[0].members[0].type.name == "uint[4][12]"
    assert interface.constants[0].value == 0x100000004


def nested(depth, members):
    head = "".join(f"OpMemberDecorate %s{n} {m} Offset 0\n" for n in range(1, depth + 1) for m in range(members))
    types = "".join(f"%s{n} = OpTypeStruct{f' %s{n - 1}' * members}\n" for n in range(1, depth + 1))
    return {"head": head, "types": f"%s0 = OpTypeFloat 32\n{types}", "member": f"%s{depth}"}


@pytest.mark.parametrize(
    ("parts", "code", "opcode"),
    [
        ({"member": "%uint %uint"}, "cannot-reflect", op.TypeStruct),
        ({"member": "%zero"}, "cannot-reflect", op.TypeStruct),
        ({"types": "%List = OpTypeRuntimeArray %uint", "member": "%List"}, "cannot-reflect", op.TypeRuntimeArray),
        (
            {
                "head": "OpDecorate %List ArrayStride 4",
                "types": "%n = OpSpecConstantOp %uint UDiv %zero %zero\n%List = OpTypeArray %uint %n",
                "member": "%List",
            },
            "cannot-reflect",
            op.TypeArray,
        ),
        ({"body": "%x = OpFunctionCall %void %zero"}, "cannot-reflect", op.FunctionCall),
        (nested(100, 2), "limit", op.Variable),
        (nested(300, 1), "limit", op.Variable),
    ],
)
def test_what_cannot_be_decoded_has_its_place(parts, code, opcode):
    data = assembled(**parts)
    with pytest.raises(sw.ShaderError) as caught:
        reflect(data)
    (diagnostic,) = caught.value.report.diagnostics
    assert (diagnostic.code, read_module(data).instructions[diagnostic.instruction].opcode) == (code, opcode)


def test_the_deepest_types_fit_the_stack():
    interface = reflect(assembled(**nested(253, 1)))
    assert json.dumps(interface.to_dict()).count('"_0"') == 2 * 254
    assert all(render(interface, format) for format in ("text", "c", "python"))


def test_decoration_groups_and_sparse_ids():
    head = "OpDecorate %4000000 Offset 4\n%4000000 = OpDecorationGroup\nOpGroupMemberDecorate %4000000 %Block 1"
    block = reflect(assembled(head, member="%uint %uint")).resource("b")
    assert (block.binding, [member.offset for member in block.members]) == (1, [0, 4])


def test_places_are_located_on_demand():
    interface = sw.reflect(CORE / "debug_info.spv")
    assert "OpVariable" in interface.locate(interface.resource("scene").place).excerpt


def test_a_file_cut_anywhere_is_refused():
    data = (CORE / "debug_info.spv").read_bytes()
    for size in range(0, len(data), 4):
        with pytest.raises(sw.ShaderError):
            reflect(data[:size])


@pytest.mark.parametrize("name", ["debug_info", "linked_list.gVS", "atomic_sum", "ballot"])
def test_mutants_reflect_or_are_refused(name):
    original = (CORE / f"{name}.spv").read_bytes()
    generator = random.Random(name)
    outcomes = set()
    for _ in range(150):
        data = bytearray(original)
        for _ in range(3):
            word = generator.choice([0, 1, generator.randrange(64), generator.getrandbits(32)])
            struct.pack_into("<I", data, 4 * generator.randrange(5, len(data) // 4), word)
        try:
            interface = reflect(data)
            json.dumps(interface.to_dict())
            link_stages([interface, interface])
            outcomes.add(bool(render(interface, "text") and render(interface, "c")))
        except (sw.ShaderError, sw.UsageError):
            outcomes.add(False)
    assert outcomes == {True, False}


def test_no_package_hides_a_public_function():
    assert not {module.name for module in pkgutil.iter_modules(sw.__path__)} & set(sw._EXPORTS)

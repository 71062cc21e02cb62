"""What WGSL has no types for is emulated, and run beside the module that it came from."""

import random

import numpy as np
import pytest
import support
import translating
import webgpu_host
from translating import from_glsl

import shadewright as sw

NARROW = support.requiring(
    "EXT_shader_explicit_arithmetic_types EXT_shader_8bit_storage EXT_shader_16bit_storage EXT_scalar_block_layout "
    "EXT_shader_atomic_float EXT_shared_memory_block KHR_shader_subgroup_arithmetic KHR_shader_subgroup_shuffle "
    "EXT_shader_subgroup_extended_types_int8 EXT_shader_subgroup_extended_types_int16"
)
WORDS = "layout(binding = 0) buffer Data { int v[]; };\n"
INTEGERS = ["int8_t", "uint8_t", "int16_t", "uint16_t"]


def noise(seed, size=64):
    return np.random.default_rng(seed).integers(1 << 32, size=size, dtype="u4")


def run_as_wgsl(shader, buffers, **options):
    """The buffers afterwards, on which our compiler and wgpu must agree. wgpu has no bit casts of f16."""
    output = sw.compile(shader, to="wgsl")
    ours = translating.run(sw.Shader.from_wgsl(output.code), buffers, **options)
    if "f16" not in output.code and not options:
        theirs = webgpu_host.dispatch(sw.compile(shader, to="wgsl", version="wgpu"), buffers, 1)
        assert theirs == {key: ours[key] for key in theirs}
    return ours


def assert_same(text, buffers):
    shader = from_glsl(NARROW + text)
    expected = translating.run(shader, buffers)
    assert expected[0, 0] != buffers[0, 0].tobytes()
    assert run_as_wgsl(shader, buffers) == expected


def random_expression(chance, type, depth):
    if not depth:
        return f"{type}({chance.choice([f'v[{chance.randrange(16)}]'] * 3 + ['-128', '255', '-1', '32767'])})"
    a, b, other = [random_expression(chance, each, depth - 1) for each in (type, type, chance.choice(INTEGERS))]
    count = f"{chance.choice(INTEGERS)}(v[{chance.randrange(16)}] & 7)"
    divisor = f"({b} & {type}(62) | {type}(1))"
    return chance.choice([
        *[f"({a} {each} {b})" for each in "+-*&|^"], f"({a} / {divisor})", f"({a} % {divisor})", f"(-{a})", f"(~{a})",
        f"({a} << {count})", f"({a} >> {count})", f"min({a}, {b})", f"max({a}, {b})", f"{type}({other})",
        *[f"{type}({a} {each} {b})" for each in ("<", ">=", "==")], f"{type}(float({a}) / 2)",
        f"{type}(abs({type.removeprefix('u')}({a})))", f"{type}(sign({type.removeprefix('u')}({a})))",
    ])  # fmt: skip


@pytest.mark.parametrize("seed", range(4))
def test_narrow_arithmetic_wraps_as_it_did(seed):
    chance = random.Random(seed)
    lines = [f"v[{at}] = int({random_expression(chance, INTEGERS[at % 4], 3)});" for at in range(16, 64)]
    assert_same(f"{WORDS} void main() {{ {' '.join(lines)} }}", {(0, 0): noise(seed)})


PROGRAMS = {
    "bit casts": """void main() { v[8] = pack32(unpack8(v[0]).wzyx); v[9] = int(pack32(unpack16(uint(v[1])).yx));
        v[10] = pack16(unpack8(int16_t(v[2])).yx); v[11] = unpack8(v[3]).w; v[12] = unpack16(v[4])[v[5] & 1]; }""",
    "halves": """void main() { float16_t h = int16BitsToFloat16(int16_t(v[0] & 0xB3FF | 0x400));
        v[8] = float16BitsToInt16(-h); v[9] = float16BitsToUint16(f16vec2(h, h * 2.0hf)).y; }""",
    "variables and calls": """struct S { int8_t a; u16vec3 b[2]; }; S g = S(int8_t(-3), u16vec3[](u16vec3(65535), u16vec3(2)));
        shared S s; const int16_t table[3] = int16_t[](-1s, 2s, -300s); layout(constant_id = 0) const int16_t N = -200s;
        const int16_t M = N * N; uint8_t f(inout S x, uint8_t k) { x.b[k & 1].y += uint16_t(x.a); return k + k; }
        void main() { v[8] = f(g, uint8_t(v[0])); s = g; v[9] = s.b[0].y + s.b[1].y; v[10] = table[v[1] & 1] + N; v[11] = M; }""",
    "subgroups": """layout(local_size_x = 4) in; void main() { uint i = gl_LocalInvocationIndex; int8_t x = int8_t(v[i]);
        v[8 + i] = subgroupAdd(x); v[12 + i] = subgroupMin(x); v[16 + i] = subgroupShuffleXor(uint16_t(x), 1); }""",
    "neighbours write one word": """layout(binding = 0) buffer Bytes { uint8_t b[]; }; layout(local_size_x = 61) in;
        void main() { uint i = gl_LocalInvocationIndex; b[i + 1] = uint8_t(i * 5); if (i == 0) v[40] = b.length(); }""",
    "a length after an odd header": """layout(binding = 0, scalar) buffer B { uint8_t h[5]; u8vec3 items[]; };
        void main() { v[0] = items.length(); items[v[1] & 15] = u8vec3(1, 2, 3); }""",
    "atomics beside bytes": """layout(binding = 0) buffer B { i8vec4 a; int n; uint u; float f; }; layout(local_size_x = 4) in;
        void main() { a[gl_LocalInvocationIndex]--; atomicMin(n, -5); atomicMax(u, 7u); atomicCompSwap(v[4], v[5], 1);
            if (gl_LocalInvocationIndex == 0) { f = 1; v[6] = int(atomicAdd(f, 2.5)); } }""",
    "one buffer under two types": """layout(binding = 0) buffer B { vec4 f[]; };
        void main() { f[1] = vec4(v[0] & 7, 2, 3, 4); v[8] = int(f[1].x); v[9]++; }""",
    "workgroup blocks": """shared A { uint w[2]; }; shared B { i8vec4 x; int16_t y[2]; };
        void main() { w[0] = v[0]; w[1] = v[1]; barrier(); y[1] = int16_t(x.z); barrier(); v[8] = int(w[1]); }""",
    "row-major matrices": """layout(binding = 0, row_major) buffer B { mat3 m; layout(offset = 48) uint8_t z; };
        void main() { m = mat3(1, 2, 3, 4, 5, 6, 7, 8, 9); m[v[20] & 1].y = 0; z = uint8_t((m * vec3(1)).y); }""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_computes_the_same(name):
    assert_same(WORDS + PROGRAMS[name], {(0, 0): noise(1)})


@pytest.mark.parametrize("seed", range(6))
def test_narrow_members_keep_their_bytes(seed):
    chance = random.Random(seed)
    scalars = {"int8_t": "i8", "uint8_t": "u8", "int16_t": "i16", "uint16_t": "u16", "int": "i", "float16_t": "f16"}

    def members(types):
        chosen = [chance.choice(types) for _ in range(5)]
        return " ".join(f"{type} m{at}{chance.choice(['', '', '[3]', '[5]'])};" for at, type in enumerate(chosen))

    types = [
        each
        for name, short in list(scalars.items())[: 5 + seed % 2]
        for each in (name, f"{short}vec{chance.randint(2, 4)}")
    ]
    inner, rules = members(types), ["scalar", "std430", "std140"]
    text = f"""struct S {{ {inner} }}; struct T {{ uint8_t first; S s; {members(types)} }};
        layout(binding = 0, {rules[seed % 3]}) buffer B {{ T t[3]; }} b;
        layout(binding = 1, {chance.choice(rules)}) {chance.choice(["uniform", "readonly buffer"])} A {{ T t[2]; }} a;
        void main() {{ int i = a.t[0].first & 1; b.t[i] = a.t[1 - i]; b.t[2].s.m1 = a.t[i].s.m1; b.t[2].m3 = b.t[i].m3; }}"""
    # No half is a NaN, whose bits need not survive.
    assert_same(text, {(0, 0): noise(seed, 1024) & 0xBFFFBFFF, (0, 1): noise(seed + 9, 1024) & 0xBFFFBFFF})


def test_views_of_a_buffer_share_its_binding():
    text = """layout(binding = 1) readonly buffer A { uint8_t a[]; }; layout(binding = 1) readonly buffer B { uvec2 b[]; };
        layout(push_constant) uniform P { int16_t p, q; }; void main() { v[0] = a[5] + int(b[0].x) + q; }"""
    output = sw.compile(from_glsl(NARROW + WORDS + text), to="wgsl")
    assert sorted((each["slot"], each["type"]) for each in output.bindings) == [
        (0, "storage, read_write"), (1, "storage, read"), (999, "uniform"),
    ]  # fmt: skip
    given = {(0, 0): np.zeros(1, "i4"), (0, 1): np.array([100, 0x700], "u4"), (None, None): np.full(8, -3, "i2")}
    assert np.frombuffer(webgpu_host.dispatch(output, given)[0, 0], "i4") == 104


def test_an_array_of_buffers_with_narrow_members():
    text = """struct S { int8_t a, b; }; layout(binding = 1) buffer A { S s[]; } many[2];
        void main() { S s = many[v[0]].s[1]; many[0].s[0] = s; v[1] = s.b; }"""
    output = sw.compile(from_glsl(NARROW + WORDS + text), to="wgsl")
    given = {(0, 0): np.array([1, 0], "i4"), (0, 1): np.zeros(4, "i1"), (0, 17): np.array([1, 2, 3, -4], "i1")}
    result = translating.run(sw.Shader.from_wgsl(output.code), given)
    assert (np.frombuffer(result[0, 0], "i4")[1], np.frombuffer(result[0, 1], "i1").tolist()) == (-4, [3, -4, 0, 0])


def test_bfloat16_rounds_to_the_nearest_even():
    text = """#extension GL_EXT_bfloat16 : require
        layout(binding = 0) buffer F { float f[]; }; layout(binding = 1) buffer H { bfloat16_t h[]; };
        layout(local_size_x = 6) in; void main() { uint i = gl_LocalInvocationIndex; h[i] = bfloat16_t(f[i]); f[i] = float(h[i]); }"""
    given = np.array([0x3F808000, 0x3F818000, 0x3F808001, 0xC0497FFF, 0x7F7FFFFF, 0x7F800001], "u4")
    result = run_as_wgsl(from_glsl(text), {(0, 0): given, (0, 1): np.zeros(6, "u2")})
    rounded = [0x3F80, 0x3F82, 0x3F81, 0xC049, 0x7F80, 0x7FC0]
    assert np.frombuffer(result[0, 1], "u2").tolist() == rounded
    assert np.frombuffer(result[0, 0], "u4").tolist() == [each << 16 for each in rounded]


SKELETON = """OpCapability Shader
OpCapability VariablePointers
OpCapability Int8
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %a %b %shared %kept
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Ints ArrayStride 4
OpDecorate %P ArrayStride 4
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpDecorate %a DescriptorSet 0
OpDecorate %a Binding 0
OpDecorate %b DescriptorSet 0
OpDecorate %b Binding 1
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%c0 = OpConstant %int 0
%c1 = OpConstant %int 1
%c2 = OpConstant %int 2
%c3 = OpConstant %int 3
%back = OpConstant %int -2
%i8 = OpTypeInt 8 1
%u8 = OpTypeInt 8 0
%Halves = OpTypeStruct %u8 %u8
%big = OpConstant %u8 250
%minus = OpConstant %i8 -6
%Ints = OpTypeRuntimeArray %int
%Block = OpTypeStruct %Ints
%Three = OpTypeArray %int %c3
%Pair = OpTypeStruct %bool %Three
%PBlock = OpTypePointer StorageBuffer %Block
%P = OpTypePointer StorageBuffer %int
%PP = OpTypePointer Private %P
%PPair = OpTypePointer Workgroup %Pair
%W = OpTypePointer Workgroup %int
%null = OpConstantNull %P
%Main = OpTypeFunction %void
%Next = OpTypeFunction %P %P
%a = OpVariable %PBlock StorageBuffer
%b = OpVariable %PBlock StorageBuffer
%shared = OpVariable %PPair Workgroup
%kept = OpVariable %PP Private %null
%next = OpFunction %P None %Next
%from = OpFunctionParameter %P
%next_start = OpLabel
%to = OpPtrAccessChain %P %from %c1
OpReturnValue %to
OpFunctionEnd
%main = OpFunction %void None %Main
%start = OpLabel
%a0 = OpAccessChain %P %a %c0 %c0
%a3 = OpAccessChain %P %a %c0 %c3
%b1 = OpAccessChain %P %b %c0 %c1
%first = OpLoad %int %a0
%yes = OpIEqual %bool %first %c1
%six = OpLoad %int %b1
OpStore %b1 %six
BODY
OpReturn
OpFunctionEnd"""
USES = {
    "chosen between buffers": ("""%p = OpSelect %P %yes %b1 %a3; %q = OpSelect %P %yes %a3 %b1; %x = OpLoad %int %p
        OpStore %q %x; %old = OpAtomicIAdd %int %p %c1 %c0 %c3""", [1, 2, 3, 6], [5, 9, 7, 8]),
    "kept, passed and returned": ("""OpStore %kept %b1; %p = OpLoad %P %kept; %q = OpFunctionCall %P %next %p
        OpCopyMemory %a0 %q; %r = OpPtrAccessChain %P %q %back; OpStore %r %c0""", [7, 2, 3, 4], [0, 6, 7, 8]),
    "carried round a loop": ("""OpBranch %head; %head = OpLabel; %p = OpPhi %P %a0 %start %q %head; OpStore %p %c0
        %q = OpPtrAccessChain %P %p %c1; %more = OpPtrNotEqual %bool %q %a3; OpLoopMerge %end %head None
        OpBranchConditional %more %head %end; %end = OpLabel""", [0, 0, 0, 4], [5, 6, 7, 8]),
    "compared": ("""%d = OpPtrDiff %int %a0 %a3; OpStore %b1 %d; %p = OpLoad %P %kept; %is_null = OpPtrEqual %bool %p %null
        %is_first = OpPtrEqual %bool %p %a0; %x = OpSelect %int %is_null %c2 %c0; %y = OpSelect %int %is_first %c0 %x
        OpStore %a3 %y""", [1, 2, 3, 2], [5, -3, 7, 8]),
    "into workgroup memory": ("""%s0 = OpAccessChain %W %shared %c1 %c0; %s2 = OpAccessChain %W %shared %c1 %c2
        %p = OpSelect %W %yes %s2 %s0; OpStore %p %c3; OpStore %s0 %c2; %all = OpLoad %Pair %shared
        %x = OpCompositeExtract %int %all 1 2; OpStore %a0 %x""", [3, 2, 3, 4], [5, 6, 7, 8]),
    "signs that only opcodes give": ("""%n = OpSConvert %u8 %six; %q = OpSDiv %u8 %big %n; %x = OpSConvert %int %q
        OpStore %a0 %x; %same = OpIEqual %bool %big %minus; %y = OpSelect %int %same %c3 %c0; OpStore %a3 %y
        %both = OpUMulExtended %Halves %big %n; %high = OpCompositeExtract %u8 %both 1; %z = OpSConvert %int %high
        OpStore %b1 %z""", [-1, 2, 3, 3], [5, 5, 7, 8]),
    "a switch on a byte": ("""%n = OpSConvert %i8 %six; %m = OpSNegate %i8 %n; OpSelectionMerge %end None
        OpSwitch %m %end -6 %case; %case = OpLabel; OpStore %a0 %c0; OpBranch %end; %end = OpLabel""", [0, 2, 3, 4], [5, 6, 7, 8]),
}  # fmt: skip


@pytest.mark.parametrize("name", USES)
def test_what_only_assembly_can_say(name):
    body, *expected = USES[name]
    module = sw.assemble(SKELETON.replace("BODY", body.replace(";", "\n")), target="vulkan1.2")
    buffers = {(0, 0): np.arange(1, 5, dtype="i4"), (0, 1): np.arange(5, 9, dtype="i4")}
    result = run_as_wgsl(sw.Shader.from_spirv(module), buffers)
    assert [np.frombuffer(result[key], "i4").tolist() for key in buffers] == expected

"""Valid compute modules of any size."""

import shadewright as sw

HEAD = """OpCapability Shader
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 64 1 1
OpDecorate %array ArrayStride 16
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%array = OpTypeRuntimeArray %vec4
%block = OpTypeStruct %array
%block_pointer = OpTypePointer StorageBuffer %block
%pointer = OpTypePointer StorageBuffer %vec4
%buffer = OpVariable %block_pointer StorageBuffer
%zero = OpConstant %int 0
%one = OpConstant %int 1
%eight = OpConstant %int 8
%half = OpConstant %float 0.5
"""
# A loop around a selection, entered from and leaving through a block named by its number.
STEP = """OpBranch %head{n}
%head{n} = OpLabel
%i{n} = OpPhi %int %zero %start{n} %next{n} %continue{n}
%more{n} = OpSLessThan %bool %i{n} %eight
OpLoopMerge %start{after} %continue{n} None
OpBranchConditional %more{n} %body{n} %start{after}
%body{n} = OpLabel
%p{n} = OpAccessChain %pointer %buffer %zero %i{n}
%a{n} = OpLoad %vec4 %p{n}
%b{n} = OpVectorTimesScalar %vec4 %a{n} %half
%c{n} = OpExtInst %vec4 %glsl FMax %a{n} %b{n}
%x{n} = OpCompositeExtract %float %c{n} 0
%big{n} = OpFOrdGreaterThan %bool %x{n} %half
OpSelectionMerge %join{n} None
OpBranchConditional %big{n} %then{n} %join{n}
%then{n} = OpLabel
%d{n} = OpFMul %vec4 %c{n} %a{n}
%e{n} = OpFAdd %vec4 %d{n} %b{n}
OpStore %p{n} %e{n}
OpBranch %join{n}
%join{n} = OpLabel
OpBranch %continue{n}
%continue{n} = OpLabel
%next{n} = OpIAdd %int %i{n} %one
OpBranch %head{n}
%start{after} = OpLabel
"""
STEP_SIZE = STEP.count("\n")


def _function(name: str, first: int, steps: int, calls: str = "") -> str:
    body = "".join(STEP.format(n=n, after=n + 1) for n in range(first, first + steps))
    return f"%{name} = OpFunction %void None %fn\n%start{first} = OpLabel\n{body}{calls}OpReturn\nOpFunctionEnd\n"


def one_function(instructions: int) -> bytes:
    return sw.assemble(HEAD + _function("main", 0, instructions // STEP_SIZE), "vulkan1.1")


def many_functions(instructions: int) -> bytes:
    numbers = range(1, instructions // (2 * STEP_SIZE + 5) + 1)
    calls = "".join(f"%call{n} = OpFunctionCall %void %f{n}\n" for n in numbers)
    functions = "".join(_function(f"f{n}", 3 * n, 2) for n in numbers)
    return sw.assemble(HEAD + _function("main", 0, 0, calls) + functions, "vulkan1.1")


# Source text that grows in one way only. `{0}` is the repeated part, which has the numbers `n` and `next`.
_GLSL = "#version 450\nlayout(std430, binding = 0) buffer Data {{ float v[]; }};\n"
_WGSL = "@group(0) @binding(0) var<storage, read_write> v: array<f32>;\n"
_MAIN = "@compute @workgroup_size(1) fn main()"
SHAPES = {
    ("glsl", "functions"): (
        "{0}void main() {{\n{1}}}",
        "float step{n}(float x) {{ return x * v[{n}] + 1.0; }}",
        "v[{n}] = step{n}(v[{next}]);",
    ),
    ("glsl", "calls"): (
        "void f0(float x) {{ v[1] = x; }}\n{0}void main() {{ f{count}(v[2]); }}",
        "void f{next}(float x) {{ if (x > 0.0) f{n}(x - v[0]); }}",
    ),
    ("glsl", "blocks"): (
        "void main() {{ float x = v[0];\n{0}v[0] = x; }}",
        "if (x > v[{n}]) {{ x = sin(x); v[{n}] = x; }}",
    ),
    ("glsl", "locals"): (
        "void main() {{\n{0}{1}}}",
        "float x{n} = v[{n}]; if (x{n} > 0.0) x{n} *= 2.0;",
        "v[{n}] = x{n};",
    ),
    ("glsl", "members"): (
        "layout(binding = 1) buffer B {{\n{0}}};\nvoid main() {{\n{1}}}",
        "float m{n};",
        "v[{n}] = m{n};",
    ),
    ("glsl", "constants"): ("const float t[] = float[](\n{0}0.0);\nvoid main() {{ v[0] = t[int(v[1])]; }}", "{n}.5,"),
    ("glsl", "macros"): ("{0}void main() {{\n{1}}}", "#define M{n}(x) (x + {n}.0)", "v[{n}] = M{n}(v[0]);"),
    ("glsl", "errors"): ("{0}void main() {{\n{1}}}", "float g{n};", "v[{n}] = h{n};"),
    ("wgsl", "functions"): (
        "{0}" + _MAIN + " {{\n{1}}}",
        "fn step{n}(x: f32) -> f32 {{ return x * v[{n}] + 1; }}",
        "v[{n}] = step{n}(v[{next}]);",
    ),
    ("wgsl", "blocks"): (_MAIN + " {{ var x = v[0];\n{0}v[0] = x; }}", "if x > v[{n}] {{ x = sin(x); v[{n}] = x; }}"),
    ("wgsl", "locals"): (_MAIN + " {{\n{0}{1}}}", "var x{n} = v[{n}]; if x{n} > 0 {{ x{n} *= 2; }}", "v[{n}] = x{n};"),
    ("wgsl", "members"): (
        "struct B {{\n{0}}}\n@group(0) @binding(1) var<storage> b: B;\n" + _MAIN + " {{\n{1}}}",
        "m{n}: f32,",
        "v[{n}] = b.m{n};",
    ),
    ("wgsl", "constants"): ("const t = array(\n{0}0.0);\n" + _MAIN + " {{ v[0] = t[u32(v[1])]; }}", "{n}.5,"),
    ("wgsl", "errors"): ("{0}" + _MAIN + " {{\n{1}}}", "var<private> g{n}: f32;", "v[{n}] = h{n};"),
}


def source(language: str, shape: str, count: int) -> str:
    frame, *parts = SHAPES[language, shape]
    lines = ["".join(part.format(n=n, next=n + 1) + "\n" for n in range(count)) for part in parts]
    return ((_GLSL if language == "glsl" else _WGSL) + frame).format(*lines, count=count)

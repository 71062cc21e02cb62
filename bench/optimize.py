#!/usr/bin/env python3
"""Times `-Os` beside libSPIRV-Tools' optimiser in this process, and compares the sizes that they reach.

Both validate their input and keep bindings and interfaces. Shadewright also validates its output.
"""

import argparse
import ctypes
from functools import cache
from pathlib import Path

import harness

import shadewright as sw
from shadewright.base.target import lowest_vulkan

HEAD = """#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { vec4 data[]; };
struct Light { vec3 colour; float range; };
float falloff(Light light, float distance) {
    if (distance > light.range) return 0.0;
    return 1.0 - distance / light.range;
}
"""
STEP = """    Light light{n} = Light(data[{n}].rgb, data[{n}].a + 2.0 * 0.5);
    for (int i = 0; i < count; i++) {{
        vec4 point = data[i + {n}];
        if (point.w < 0.0) continue;
        float strength = falloff(light{n}, length(point.xyz - sum.xyz));
        sum.rgb += light{n}.colour * strength;
        if (sum.r > {n}.0) break;
    }}
    sum.a = sum.a > 1.0 ? sum.a * 0.5 : sum.a + sum.g;
    data[{n}] = sum;
"""
START = "void main() {\n    int count = data.length();\n    vec4 sum = vec4(0);\n"


class Binary(ctypes.Structure):
    _fields_ = (("code", ctypes.c_void_p), ("words", ctypes.c_size_t))


@cache
def spirv_tools(target: str, flag: bytes = b"-Os"):
    tools = harness.peer_library("libSPIRV-Tools-shared.so", "spirv-opt")
    library = harness.peer_library("libSPIRV-Tools-opt.so", "spirv-opt")
    library.spvOptimizerCreate.restype = tools.spvOptimizerOptionsCreate.restype = ctypes.c_void_p
    environment, flags = ctypes.c_int(), (ctypes.c_char_p * 1)(flag)
    tools.spvParseTargetEnv(target.encode(), ctypes.byref(environment))
    options = ctypes.c_void_p(tools.spvOptimizerOptionsCreate())
    tools.spvOptimizerOptionsSetPreserveBindings(options, True)

    def optimize(module: bytes) -> int:
        """The size, or 0 if it fails. An optimiser uses its passes up, so each module needs its own."""
        optimizer, result = ctypes.c_void_p(library.spvOptimizerCreate(environment)), ctypes.POINTER(Binary)()
        library.spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(optimizer, flags, ctypes.c_size_t(1))
        library.spvOptimizerRun(optimizer, module, ctypes.c_size_t(len(module) // 4), ctypes.byref(result), options)
        size = 4 * result.contents.words if result else 0
        tools.spvBinaryDestroy(result)
        library.spvOptimizerDestroy(optimizer)
        return size

    return optimize


def target_of(module: bytes) -> str:
    return lowest_vulkan(int.from_bytes(module[4:8], "little")).name


def ours(module: bytes) -> int:
    return len(sw.compile(sw.Shader.from_spirv(module), target=target_of(module), optimize="size").code)


def theirs(module: bytes) -> int:
    return spirv_tools(target_of(module))(module)


def compare(name: str, modules: list[bytes], rounds: int) -> None:
    sizes = {}
    rivals = [lambda rival=rival: sizes.update({rival: sum(map(rival, modules))}) for rival in (ours, theirs)]
    harness.row(f"{name} (s)", *harness.race(*rivals, rounds=rounds))
    harness.row(f"{name} (kB)", sizes[ours] / 1e3, sizes[theirs] / 1e3)


def applications(folder: Path) -> None:
    modules = dict.fromkeys(harness.spirv_modules(folder))
    valid = [each for each in modules if sw.check(sw.Shader.from_spirv(each), target_of(each)).ok and theirs(each)]
    compare(f"{len(valid)} different modules", valid, 2)


def one_function(lines: int) -> str:
    return HEAD + START + "".join(STEP.format(n=n) for n in range(lines // STEP.count("\n"))) + "}\n"


def many_functions(lines: int) -> str:
    numbers = range(lines // (STEP.count("\n") + 3))
    functions = "".join(f"void step{n}(int count, inout vec4 sum) {{\n{STEP.format(n=n)}}}\n" for n in numbers)
    return HEAD + functions + START + "".join(f"    step{n}(count, sum);\n" for n in numbers) + "}\n"


def generated() -> None:
    for make in one_function, many_functions:
        name = make.__name__.replace("_", " ")
        small, large, huge = (sw.compile(sw.Shader.from_glsl(make(n), "comp")).code for n in (500, 5_000, 50_000))
        compare(f"{name}, 5,000 lines", [large], 1)
        times = harness.race(*[lambda module=module: ours(module) for module in (small, large, huge)], rounds=3)
        per_line = ", ".join(f"{1e6 * seconds / (500 * 10**n):.1f}" for n, seconds in enumerate(times))
        print(f"{name}: {per_line} µs a line at 500, 5,000 and 50,000 lines")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--generated", action="store_true", help="also large generated shaders, and how time grows")
    options = parser.parse_args()
    harness.heading("libSPIRV-Tools", "-Os")
    for folder in options.folders:
        applications(folder)
    if options.generated:
        generated()


if __name__ == "__main__":
    main()

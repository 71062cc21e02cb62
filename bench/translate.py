#!/usr/bin/env python3
"""Times translating to GLSL, HLSL and MSL beside the peers, all in this process.

Shadewright always validates. For SPIR-V the peers are libSPIRV-Tools' validation and then SPIRV-Cross, and also
SPIRV-Cross alone. For GLSL they are libshaderc and then SPIRV-Cross; the modules that libshaderc makes are timed too.
"""

import argparse
import ctypes
import os
from collections.abc import Callable
from ctypes import byref, c_char_p, c_size_t, c_void_p
from pathlib import Path

import check
import glsl
import harness

import shadewright as sw
from shadewright.base.target import lowest_vulkan

# From spirv_cross_c.h: the back end, then options with their values.
GLSL_OPTION, HLSL_OPTION, MSL_OPTION, TAKE_OWNERSHIP = 0x2000000, 0x4000000, 0x8000000, 1
BACK_ENDS = {
    "glsl": (1, {GLSL_OPTION | 8: 460, GLSL_OPTION | 9: 0, GLSL_OPTION | 10: 1}),
    "hlsl": (2, {HLSL_OPTION | 13: 60}),
    "msl": (3, {MSL_OPTION | 17: 20400}),
}
CROSS = harness.peer_library("libspirv-cross-c-shared.so.0", "spirv-cross")


def is_valid(module: bytes) -> bool:
    target = lowest_vulkan(int.from_bytes(module[4:8], "little")).name
    return check.spirv_tools(target, False)(byref(check.Binary(module, len(module) // 4)))


def cross(module: bytes, language: str) -> str | None:
    back_end, settings = BACK_ENDS[language]
    context, parsed, compiler, options, text = c_void_p(), c_void_p(), c_void_p(), c_void_p(), c_char_p()
    CROSS.spvc_context_create(byref(context))
    try:
        if CROSS.spvc_context_parse_spirv(context, module, c_size_t(len(module) // 4), byref(parsed)):
            return None
        CROSS.spvc_context_create_compiler(context, back_end, parsed, TAKE_OWNERSHIP, byref(compiler))
        CROSS.spvc_compiler_create_compiler_options(compiler, byref(options))
        for option, value in settings.items():
            assert not CROSS.spvc_compiler_options_set_uint(options, option, value)
        CROSS.spvc_compiler_install_compiler_options(compiler, options)
        return None if CROSS.spvc_compiler_compile(compiler, byref(text)) else ctypes.string_at(text).decode()
    finally:
        CROSS.spvc_context_destroy(context)


def ours(given: bytes | glsl.Case, language: str) -> str | None:
    if isinstance(given, bytes):
        shader = sw.Shader.from_spirv(given)
    else:
        shader = sw.Shader.from_glsl(given.text, given.stage, includes=given.includes)
    try:
        return sw.compile(shader, to=language).code
    except sw.ShaderError:
        return None


def survivors(modules: list[bytes], language: str) -> set[bytes]:
    """Those that SPIRV-Cross translates. It aborts on some, so a copy of this process goes on until it does."""
    verdicts = b""
    while len(verdicts) < len(modules):
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            os.close(2)
            for module in modules[len(verdicts) :]:
                os.write(writer, b"+" if cross(module, language) else b"-")
            os._exit(0)
        os.close(writer)
        with os.fdopen(reader, "rb") as answers:
            verdicts += answers.read()
        verdicts += b"-" if os.waitpid(child, 0)[1] else b""
    return {module for module, verdict in zip(modules, verdicts.decode(), strict=True) if verdict == "+"}


def times(cases: list, rounds: int, *rivals: Callable) -> list[float]:
    return harness.race(*[lambda rival=rival: [rival(case) for case in cases] for rival in rivals], rounds=rounds)


def compare_modules(modules: list[bytes], language: str, rounds: int) -> None:
    """Only on the modules that all accept."""
    crossed = survivors(modules, language)
    shared = [module for module in modules if module in crossed and is_valid(module) and ours(module, language)]
    rivals = (
        lambda module: ours(module, language),
        lambda module: is_valid(module) and cross(module, language),
        lambda module: cross(module, language),
    )
    instructions = sum(map(harness.instruction_count, shared))
    own, both, alone = [1e6 * seconds / instructions for seconds in times(shared, rounds, *rivals)]
    harness.row(f"{language}: {len(shared)} modules, {instructions} instructions", own, both)
    harness.row("    beside SPIRV-Cross alone", own, alone)


def compare_sources(modules: dict[glsl.Case, bytes], shaderc: glsl.Shaderc, language: str, rounds: int) -> None:
    crossed = survivors(list(modules.values()), language)
    shared = [case for case, module in modules.items() if module in crossed and ours(case, language)]
    rivals = lambda case: ours(case, language), lambda case: cross(shaderc.compile(case), language)
    milliseconds = [1e3 * seconds / len(shared) for seconds in times(shared, rounds, *rivals)]
    harness.row(f"{language}: {len(shared)} shaders", *milliseconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="searched for .spv files, or else for GLSL")
    parser.add_argument("--to", nargs="+", choices=BACK_ENDS, default=list(BACK_ENDS))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth shader")
    options = parser.parse_args()
    for folder in options.folders:
        modules = harness.spirv_modules(folder)[:: options.every]
        if not modules:
            shaderc = glsl.Shaderc()
            cases = [case for case in glsl.cases_in(folder)[:: options.every] if glsl.ours(case)]
            made = {case: module for case in cases if (module := shaderc.compile(case))}
            harness.heading("shaderc + Cross", f"{folder.name}: ms a GLSL shader")
            for language in options.to:
                compare_sources(made, shaderc, language, options.rounds)
            modules = list(made.values())
        harness.heading("val + Cross", f"{folder.name}: µs a SPIR-V instruction")
        for language in options.to:
            compare_modules(modules, language, options.rounds)


if __name__ == "__main__":
    main()

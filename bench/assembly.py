#!/usr/bin/env python3
"""Times disassembling and assembling beside libSPIRV-Tools, in this process: `python bench/assembly.py FOLDER`."""

import ctypes
import sys
from collections.abc import Callable
from contextlib import suppress
from ctypes import byref, c_size_t, c_void_p
from functools import partial
from pathlib import Path

import harness

import shadewright as sw

TOOLS = harness.peer_library("libSPIRV-Tools-shared.so", "spirv-val")
TOOLS.spvContextCreate.restype = c_void_p
ENVIRONMENT = ctypes.c_int()
TOOLS.spvParseTargetEnv(b"spv1.6", byref(ENVIRONMENT))
CONTEXT = c_void_p(TOOLS.spvContextCreate(ENVIRONMENT))
INDENT, FRIENDLY_NAMES = 1 << 3, 1 << 6


def disassembles(module: bytes, raw_ids: bool = False) -> bool:
    text, options = c_void_p(), INDENT if raw_ids else INDENT | FRIENDLY_NAMES
    failed = TOOLS.spvBinaryToText(CONTEXT, module, c_size_t(len(module) // 4), options, byref(text), None)
    TOOLS.spvTextDestroy(text)
    return not failed


def assembles(text: bytes) -> bool:
    binary = c_void_p()
    failed = TOOLS.spvTextToBinary(CONTEXT, text, c_size_t(len(text)), byref(binary), None)
    TOOLS.spvBinaryDestroy(binary)
    return not failed


def refuses(text: str) -> None:
    with suppress(sw.ShaderError):
        sw.assemble(text)


def main(folder: Path) -> None:
    modules = [each for each in harness.spirv_modules(folder) if disassembles(each)]
    modules = [each for each in modules if assembles(sw.disassemble(each).encode())]
    instructions = sum(map(harness.instruction_count, modules))

    def compare(name: str, ours: Callable, our_inputs: list, theirs: Callable, their_inputs: list) -> None:
        times = harness.race(partial(consume, ours, our_inputs), partial(consume, theirs, their_inputs))
        harness.row(name, *(1e6 * seconds / instructions for seconds in times))

    def compare_assembling(name: str, ours: Callable, texts: list[str]) -> None:
        compare(name, ours, texts, assembles, [text.encode() for text in texts])

    harness.heading("libSPIRV-Tools", f"µs per instruction, {len(modules)} modules")
    for name, raw_ids in ("with names", False), ("with numeric ids", True):
        ours = partial(sw.disassemble, raw_ids=raw_ids)
        compare(f"disassemble {name}", ours, modules, partial(disassembles, raw_ids=raw_ids), modules)
        compare_assembling(f"assemble {name}", sw.assemble, list(map(ours, modules)))
    headless = [sw.disassemble(each).replace("; Version:", ";", 1) for each in modules]
    compare_assembling("assemble, finding the lowest version", sw.assemble, headless)
    # The peer stops at the first error, so only one at the end has both read everything.
    for name, fault in ("a missing operand", "OpStore %1"), ("a misspelt instruction", "OpRetrun"):
        compare_assembling(f"refuse {name}", refuses, [sw.disassemble(each) + fault for each in modules])


def consume(function: Callable, inputs: list) -> None:
    for each in inputs:
        function(each)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

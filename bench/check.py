#!/usr/bin/env python3
"""Times `sw.check` beside libSPIRV-Tools in this process, on a folder of modules and on generated ones."""

import argparse
import ctypes
import random
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import generated
import harness

import shadewright as sw
from shadewright.base.target import lowest_vulkan
from shadewright.spirv.operands import id_positions
from shadewright.spirv.reader import read_module


class Binary(ctypes.Structure):
    _fields_ = (("code", ctypes.c_char_p), ("words", ctypes.c_size_t))


@cache
def spirv_tools(target: str, names: bool):
    library = harness.peer_library("libSPIRV-Tools-shared.so", "spirv-val")
    library.spvContextCreate.restype = library.spvValidatorOptionsCreate.restype = ctypes.c_void_p
    environment = ctypes.c_int()
    library.spvParseTargetEnv(target.encode(), ctypes.byref(environment))
    context = ctypes.c_void_p(library.spvContextCreate(environment))
    options = ctypes.c_void_p(library.spvValidatorOptionsCreate())
    library.spvValidatorOptionsSetFriendlyNames(options, names)
    diagnostic = ctypes.byref(ctypes.c_void_p())
    return lambda binary: library.spvValidateWithOptions(context, options, binary, diagnostic) == 0


class Job:
    def __init__(self, modules: list[bytes], names: bool = False) -> None:
        targets = [lowest_vulkan(int.from_bytes(module[4:8], "little")).name for module in modules]
        self.cases = list(zip(modules, targets, strict=True))
        self.calls = [
            (spirv_tools(target, names), ctypes.byref(Binary(data, len(data) // 4))) for data, target in self.cases
        ]
        self.instructions = sum(map(harness.instruction_count, modules))

    def ours(self) -> list[bool]:
        return [sw.check(sw.Shader.from_spirv(module), target).ok for module, target in self.cases]

    def theirs(self) -> list[bool]:
        return [validate(binary) for validate, binary in self.calls]

    def compare(self, name: str, rounds: int) -> None:
        times = harness.race(self.ours, self.theirs, rounds=rounds)
        harness.row(name, *(1e6 * seconds / self.instructions for seconds in times))


def applications(folder: Path) -> None:
    modules = harness.spirv_modules(folder)
    job = Job(modules)
    ours, theirs = job.ours(), job.theirs()
    if ours != theirs:
        sys.exit(f"the verdicts differ on {sum(a != b for a, b in zip(ours, theirs, strict=True))} modules")
    job.compare(f"{len(modules)} modules, {job.instructions} instructions", 7)


def invalid(folder: Path) -> None:
    """Each module with one id changed to its neighbour, where that makes it invalid."""
    chance = random.Random(1)
    mutants = []
    for data in harness.spirv_modules(folder):
        module, words = read_module(data), memoryview(bytearray(data)).cast("I")
        uses = [each.start + at for each in module.instructions if each.block for at in id_positions(module, each)]
        if uses:
            words[chance.choice(uses)] += 1
            mutants.append(words.tobytes())
    mutants = [data for data, ok in zip(mutants, Job(mutants).theirs(), strict=True) if not ok]
    for names in False, True:
        Job(mutants, names).compare(f"{len(mutants)} invalid, {'with' if names else 'without'} friendly names", 5)


def large() -> None:
    for make in generated.many_functions, generated.one_function:
        job = Job([make(210_000)])
        name = f"{make.__name__.replace('_', ' ')}, {job.instructions} instructions"
        harness.row(f"{name} (MB)", *(harness.peak_memory(work) / 1e6 for work in (job.ours, job.theirs)))
        if job.ours() != [True]:
            sys.exit("the generated module is not valid")
        job.compare(name, 3 if make is generated.many_functions else 1)


def scaling() -> None:
    for make in generated.many_functions, generated.one_function:
        jobs = [Job([make(size)]) for size in (20_000, 2_000_000)]
        # The small module is timed over as many instructions as the large one, so that noise weighs alike.
        times = harness.race(lambda small=jobs[0]: [small.ours() for _ in range(100)], jobs[1].ours, rounds=3)
        small, big = 1e4 * times[0] / jobs[0].instructions, 1e6 * times[1] / jobs[1].instructions
        print(
            f"{make.__name__}: {small:.3f} µs at 20,000 instructions, {big:.3f} at 2,000,000 ({big / small - 1:+.0%})"
        )


def start_up() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "small.spv")
        path.write_bytes(generated.one_function(150))
        command = [shutil.which("shadewright", path=Path(sys.executable).parent), "check", path]
        commands = [sys.executable, "-c", "pass"], command, [*command, "--device", "roadmap-2022"]
        rivals = [lambda line=line: subprocess.run(line, check=True, capture_output=True) for line in commands]
        bare, *ours = harness.race(*rivals, rounds=30, clock=time.perf_counter)
    for name, seconds in zip(("check", "check --device"), ours, strict=True):
        print(f"shadewright {name}: {seconds * 1e3:.1f} ms, {seconds / bare:.2f}x python -c pass ({bare * 1e3:.1f} ms)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    extras = {"large": large, "scaling": scaling, "start_up": start_up}
    for name in extras:
        parser.add_argument(f"--{name.replace('_', '-')}", action="store_true")
    options = parser.parse_args()
    harness.heading("libSPIRV-Tools", "µs per instruction")
    for folder in options.folders:
        applications(folder)
        invalid(folder)
    for name, extra in extras.items():
        if getattr(options, name):
            extra()


if __name__ == "__main__":
    main()

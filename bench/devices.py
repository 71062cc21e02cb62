#!/usr/bin/env python3
"""Times requirements, device verdicts and `fix` beside SPIRV-Tools, and `run` beside wgpu, in this process.

SPIRV-Tools knows no devices. Its side is plain validation, and for `fix` its optimiser with one pass, which validates,
reads and writes a module.
"""

import argparse
import contextlib
import time
from functools import partial
from pathlib import Path

import check
import generated
import harness
import optimize

import shadewright as sw
from shadewright.api.options import load_device
from shadewright.device.model import Device

DOUBLE = """
@group(0) @binding(0) var<storage, read_write> values: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { values[id.x] *= 2; }
"""


def each(function, shaders, **options) -> None:
    for shader in shaders:
        with contextlib.suppress(sw.ShaderError):
            function(shader, **options)


def compare(name: str, modules: list[bytes], function, peer=None, **options) -> None:
    if not modules:
        return
    job, shaders = check.Job(modules), [sw.Shader.from_spirv(module) for module in modules]
    theirs = job.theirs if peer is None else partial(peer, modules)
    times = harness.race(partial(each, function, shaders, **options), theirs, rounds=3)
    harness.row(f"{name} ({len(modules)})", *(1e6 * seconds / job.instructions for seconds in times))


def trim(modules: list[bytes]) -> None:
    for module in modules:
        optimize.spirv_tools(optimize.target_of(module), b"--trim-capabilities")(module)


def verdicts(modules: list[bytes], devices: list[Device]) -> None:
    harness.heading("SPIRV-Tools", "µs per instruction")
    compare("requirements", modules, sw.requirements)
    compare("requirements, as a dict", modules, lambda shader: sw.requirements(shader).to_dict())
    for device in devices:
        print(device.name)
        fits = [sw.check(sw.Shader.from_spirv(module), device=device).ok for module in modules]
        groups = {"all": modules}
        if any(fits) and not all(fits):
            groups |= {
                word: [module for module, ok in zip(modules, fits, strict=True) if ok == wanted]
                for word, wanted in [("that run", True), ("refused", False)]
            }
        for word, group in groups.items():
            compare(f"  check, {word}", group, sw.check, device=device)
        for word, group in groups.items():
            compare(f"  fix, {word}", group, sw.fix, trim, device=device)


def dispatches() -> None:
    """Each call starts from the source and an array, and ends with an array. The clock includes the driver's time.

    Both sides compile the WGSL at every call. We keep the pipeline; wgpu makes it anew, from the driver's cache.
    """
    import numpy as np
    from wgpu.utils.compute import compute_with_buffers

    harness.heading("wgpu", "ms per call")
    for count in 64, 1 << 16, 1 << 21:
        values, groups = np.arange(count, dtype="float32"), count // 64
        ours = partial(sw.run, sw.Shader.from_wgsl(DOUBLE), {"values": values}, groups)
        theirs = partial(compute_with_buffers, {0: values}, {0: (count, "f")}, DOUBLE, n=groups)
        if not np.array_equal(ours()["values"], np.frombuffer(theirs()[0], "float32")):
            raise SystemExit("the results differ")
        times = harness.race(ours, theirs, rounds=30, clock=time.perf_counter)
        harness.row(f"run, {values.nbytes} bytes", *(1e3 * seconds for seconds in times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--device", action="append", help="may be repeated; roadmap-2024 by default")
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--run", action="store_true")
    options = parser.parse_args()
    devices = [load_device(name) for name in options.device or ["roadmap-2024"]]
    for folder in options.folders:
        verdicts(harness.spirv_modules(folder), devices)
    if options.large:
        refusing = {"name": "no workgroups", "vulkan": "1.3", "limits": {"maxComputeWorkGroupInvocations": 0}}
        verdicts([generated.many_functions(210_000)], [*devices, Device.from_dict(refusing)])
    if options.run:
        dispatches()


if __name__ == "__main__":
    main()

"""Times work on WGSL beside Tint and naga: `python bench/wgsl.py WGSL_FOLDER [SPIRV_FOLDER]`.

Tint needs `node` with the npm package `webgpu` on NODE_PATH; naga needs the PyPI package `wgpu` and any adapter. Both
offer only `createShaderModule`, which reads and validates a shader, and words the first error if there is one.

    check       The same work on each side.
    errors      The same, with one fault in the middle of each shader. Shadewright goes on to find every error.
    reflect     Against the peer's check, which is less than its reflection would be.
    to ...      Against the peer's check, which is less than its translation would be. Shadewright translates, and
                validates the SPIR-V or WGSL that it wrote. For SPIR-V, the check is naga's reader and validator.

A row has the shaders on which all agree. A peer's time for an almost empty shader is taken off, as its overhead.
"""

import itertools
import json
import logging
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import wgpu
from harness import heading, row, spirv_modules

import shadewright as sw

ROUNDS = 9
SMALL, LARGE = 1000, 8000
FAULTS = {"syntax error": "let a = 1 +;", "type error": "let a: u32 = 1.5f;", "misspelt name": "let a = normalise(1);"}
EMPTY = sw.compile(sw.Shader.from_wgsl("@compute @workgroup_size(1) fn main() {}")).code
# Reads a JSON list of shaders from each line, and answers with the seconds that each took, and whether it is valid.
TINT = """
const { create, globals } = require("webgpu");
Object.assign(globalThis, globals);
(async () => {
  globalThis.gpu = create(["backend=null", "enable-dawn-features=allow_unsafe_apis"]);
  globalThis.adapter = await gpu.requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures: ["shader-f16", "subgroups"] });
  for await (const line of require("readline").createInterface({ input: process.stdin })) {
    const times = [];
    for (const code of JSON.parse(line)) {
      device.pushErrorScope("validation");
      const start = performance.now();
      device.createShaderModule({ code });
      const seconds = (performance.now() - start) / 1000;
      times.push([seconds, !(await device.popErrorScope())]);
    }
    console.log("times " + JSON.stringify(times));
  }
  process.exit(0);
})();
"""

Source = str | bytes
# For each shader, the seconds that it took and whether it was valid.
Rival = Callable[[list[Any]], list[tuple[float, bool]]]
serial = itertools.count()


def in_process(accepts: Callable[[Any], object]) -> Rival:
    def timed(source: Source) -> tuple[float, bool]:
        start = time.perf_counter()
        try:
            is_valid = bool(accepts(source))
        except (wgpu.GPUError, sw.ShaderError):
            is_valid = False
        return time.perf_counter() - start, is_valid

    return lambda sources: [timed(source) for source in sources]


def through(node: subprocess.Popen) -> Rival:
    def ask(texts: list[str]) -> list[tuple[float, bool]]:
        print(json.dumps(texts), file=node.stdin, flush=True)
        answer = next((line for line in node.stdout if line.startswith("times ")), None)
        return json.loads(answer.removeprefix("times ")) if answer else sys.exit("node cannot load `webgpu`")

    return ask


def check(text: str) -> bool:
    report = sw.check(sw.Shader.from_wgsl(text))
    return report.ok or not str(report)


def translate(source: Source, to: str) -> object:
    return sw.compile(sw.Shader.from_wgsl(source) if isinstance(source, str) else sw.Shader.from_spirv(source), to=to)


def best_times(rivals: list[Rival], sources: list[Source], valid: bool) -> list[list[float]]:
    """Each rival's best time for each shader on which all agree. A new comment every round defeats Dawn's cache."""
    best = [[float("inf")] * len(sources) for _ in rivals]
    for _ in range(ROUNDS):
        for times, rival in zip(best, rivals, strict=True):
            fresh = [f"{each}\n// {next(serial)}" if isinstance(each, str) else each for each in sources]
            for index, (seconds, is_valid) in enumerate(rival(fresh)):
                if is_valid == valid:
                    times[index] = min(times[index], seconds)
    agreed = [column for column in zip(*best, strict=True) if max(column) < float("inf")]
    return [list(times) for times in zip(*agreed, strict=True)]


def compare(
    what: str, work: Callable[[Any], object], peers: dict[str, Rival], sources: list, valid: bool = True
) -> None:
    if not sources:
        return
    least = EMPTY if isinstance(sources[0], bytes) else "" if valid else "+"
    overheads = best_times(list(peers.values()), [least] * 5, valid)
    ours, *theirs = best_times([in_process(work), *peers.values()], sources, valid)
    for name, times, overhead in zip(peers, theirs, overheads, strict=True):
        row(f"{what} ({len(ours)}), {name}", sum(ours) * 1e3, (sum(times) - min(overhead) * len(times)) * 1e3)


def with_fault(text: str, fault: str) -> str:
    starts = [match.end() for match in re.finditer(r"\bfn \w+\([^{]*\{", text)]
    at = min(starts, key=lambda start: abs(start - len(text) // 2), default=0)
    return text[:at] + fault + text[at:] if starts else text


def main(folder: Path, spirv_folder: Path | None = None) -> None:
    logging.getLogger("wgpu").setLevel(logging.ERROR)
    texts = [path.read_text("utf-8-sig") for path in sorted(folder.rglob("*.wgsl"))]
    device = wgpu.gpu.request_adapter_sync().request_device_sync()
    naga = in_process(lambda source: device.create_shader_module(code=source))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    heading("peer", "milliseconds (shaders)")
    with subprocess.Popen(["node", "-e", TINT], text=True, **pipes) as node:
        peers = {"naga": naga, "Tint": through(node)}
        verdicts = [rival(texts) for rival in (in_process(check), *peers.values())]
        texts = [text for text, *results in zip(texts, *verdicts, strict=True) if all(valid for _, valid in results)]
        compare("check", check, peers, texts)
        compare(f"check, below {SMALL} bytes", check, peers, [text for text in texts if len(text) < SMALL])
        compare(f"check, above {LARGE} bytes", check, peers, [text for text in texts if len(text) > LARGE])
        for name, fault in FAULTS.items():
            compare(name, check, peers, [with_fault(text, fault) for text in texts], False)
        compare("reflect", lambda text: sw.reflect(sw.Shader.from_wgsl(text)), peers, texts)
        for to in ("spirv", "msl", "hlsl", "glsl"):
            compare(f"to {to}", partial(translate, to=to), peers, texts)
    if spirv_folder is not None:
        modules = spirv_modules(spirv_folder)[::8]
        compare("SPIR-V to WGSL", partial(translate, to="wgsl"), {"naga": naga}, modules)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

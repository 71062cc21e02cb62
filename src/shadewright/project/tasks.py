"""What a worker does with each job of a batch. A task can be pickled, and holds all that it needs."""
# interpreted

from __future__ import annotations

import time
from functools import cache
from typing import Any

from shadewright.api.options import as_grammar
from shadewright.api.shader import GLSL, Shader
from shadewright.base.diagnostics import Diagnostic, Report, ShaderError, UsageError
from shadewright.project.jobs import Result

_grammar = cache(as_grammar)


class Task:
    """`action` is "check", "compile" or "preprocess"; `options` are that function's own. `grammar` is a path."""

    def __init__(self, action: str, options: dict[str, Any]) -> None:
        self.action = action
        self.options = options

    def run_all(self, jobs: list[tuple[list[Shader], bool]]) -> tuple[list[Result], float]:
        """With the seconds that they took."""
        start = time.perf_counter()
        return [self.run(*job) for job in jobs], time.perf_counter() - start

    def run(self, shaders: list[Shader], is_pipeline: bool) -> Result:
        try:
            options = {**self.options, "grammar": _grammar(self.options.get("grammar"))}
            if self.action == "check":
                return Result(_check(shaders, is_pipeline, **options))
            if is_pipeline:
                raise UsageError("a pipeline can only be checked")
            return _compile(shaders[0], self.action, options)
        except ShaderError as error:
            return Result([error.report])
        except (UsageError, OSError) as error:
            return Result([], None, error)
        except MemoryError:
            return Result([], None, OSError(f"{shaders[0].name}: out of memory"))
        except Exception as error:
            return self.crashed(shaders, error)

    def crashed(self, shaders: list[Shader], error: BaseException) -> Result:
        fault = Diagnostic("crash", f"Shadewright stopped on this shader: {type(error).__name__}: {error}")
        fault.location.file, fault.help = shaders[0].name, "please report it, with the shader"
        return Result([Report([fault]) for _ in self.options.get("devices") or [None]])


def _check(shaders: list[Shader], is_pipeline: bool, devices: Any, entry: str | None, **options: Any) -> list[Report]:
    if is_pipeline:
        from shadewright.api.pipeline import check_pipeline_devices

        return check_pipeline_devices(shaders, devices, **options)
    from shadewright.api.check import check, check_devices

    if devices:
        return check_devices(shaders[0], devices, entry=entry, **options)
    return [check(shaders[0], entry=entry, **options)]


def _compile(shader: Shader, action: str, options: dict[str, Any]) -> Result:
    if action == "preprocess":
        from shadewright.api.preprocess import preprocess

        output = preprocess(shader, options["target"])
    else:
        from shadewright.api.compile import compile

        # GLSL has one entry point, which this names; for other languages it chooses one.
        if shader.language != GLSL and shader.entry_name != "main" and not options.get("entry"):
            options["entry"] = shader.entry_name
        output = compile(shader, **options)
    return Result([output.report], output)

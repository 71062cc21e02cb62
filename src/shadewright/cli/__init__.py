"""The command line: a thin layer over the API. `commands` lists the commands; this is what a process starts with."""

import gc
import os
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_NEED_AN_ORDERLY_EXIT = "atexit", "threading", "cProfile"


def main(arguments: list[str] | None = None) -> int:
    from shadewright.cli.commands import run

    return run(sys.argv[1:] if arguments is None else arguments)


def script(*command: str) -> int:
    """`main` for a process of its own, where collecting the imports' objects early and at exit would be wasted time."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = main([*command, *sys.argv[1:]])
    if sys.modules.keys().isdisjoint(_NEED_AN_ORDERLY_EXIT):
        # `main` has flushed all output, and taking the modules apart would be a tenth of a short run.
        os._exit(status)
    gc.freeze()
    return status


def compile_script() -> int:
    """`shadewright-compile`, for build scripts that take the path of one program."""
    return script("compile")

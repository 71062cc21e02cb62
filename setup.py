"""Compiles the package with mypyc. Without a C compiler, or with SHADEWRIGHT_INTERPRETED=1, it stays interpreted."""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError
from setuptools.extension import Extension

PACKAGE = Path("src/shadewright")
# Code that runs once, and data, gain nothing from compiling and would slow the build and start-up.
COLD_MARK = "# interpreted"
COLD_FOLDERS = {"cli", "explanations", "host", "lsp", "runtime"}
COLD_NAMES = {"op.py", "enums.py", "extended.py", "condense.py"}
# Calls between modules stay direct, instead of going through the dynamic linker.
UNIX_FLAGS = ["-fno-semantic-interposition", "-fvisibility=hidden"]
# The parts of -O2 that pay for their build time, mostly by moving error paths out of the way.
GCC_FLAGS = [
    "-fno-plt", "-freorder-blocks-algorithm=stc", "-freorder-blocks-and-partition", "-fshrink-wrap-separate",
    "-fipa-ra", "-fcaller-saves", "-finline-small-functions", "-fpartial-inlining", "-fpeephole2", "-falign-functions",
    "-fexpensive-optimizations",
]  # fmt: skip
BATCH_BYTES = 2_000_000
# CPython puts off freeing deeply nested objects by linking them through their collector's header. mypyc 2.5 asks for
# that on `acyclic` classes too, which have no such header, and so corrupts the heap. This leaves them out.
BATCH_START = """#include "__native_shadewright.h"
#undef CPy_TRASHCAN_BEGIN
#define CPy_TRASHCAN_BEGIN(op, dealloc) Py_TRASHCAN_BEGIN(op, (PyType_IS_GC(Py_TYPE(op)) ? (destructor)dealloc : NULL))
"""


def is_hot(path: Path) -> bool:
    inner = path.relative_to(PACKAGE)
    if inner.parts[0] in COLD_FOLDERS or inner == Path("__init__.py") or path.name.endswith("_tables.py"):
        return False
    if inner.parts[0] == "grammar" and path.name in COLD_NAMES:
        return False
    text = path.read_text("utf-8")
    return path.name != "__main__.py" and COLD_MARK not in text.splitlines() and "\nfrom " in text


def compiler_error(flags: list[str]) -> Exception | None:
    """What keeps an empty extension from being built with `flags`."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n")
        probe = Extension("probe", [str(source)], extra_compile_args=flags)
        command = build_ext(Distribution({"ext_modules": [probe]}))
        command.build_lib = command.build_temp = folder
        try:
            command.ensure_finalized()
            command.run()
        except (BaseError, CCompilerError, OSError) as error:
            return error
    return None


def batched(sources: list[str]) -> list[str]:
    """Each module's C includes a header that declares the whole package, so reading it once for many saves a third."""
    modules = [Path(source) for source in sources if "___" in Path(source).name]
    batches: dict[Path, str] = {}
    size = 0
    for module in modules:
        batch = module.with_name(f"batch{size // BATCH_BYTES}.c")
        batches[batch] = batches.get(batch, BATCH_START) + f'#include "{module.name}"\n'
        size += module.stat().st_size
    for batch, text in batches.items():
        batch.write_text(text)
    return [*map(str, batches), *(source for source in sources if Path(source) not in modules)]


class ParallelBuild(build_ext):
    """setuptools compiles the files of one extension one after another, and nearly all our code is one extension."""

    def build_extensions(self) -> None:
        compile_serially = self.compiler.compile
        if self.compiler.compiler_type == "unix":
            flags = UNIX_FLAGS if compiler_error([*GCC_FLAGS, "-Werror"]) else UNIX_FLAGS + GCC_FLAGS
            for extension in self.extensions:
                extension.extra_compile_args = [*extension.extra_compile_args, *flags]
        with ThreadPoolExecutor(os.cpu_count()) as pool:

            def compile_in_parallel(sources: list[str], **options: object) -> list[str]:
                objects = pool.map(lambda source: compile_serially([source], **options), batched(sources))
                return [name for names in objects for name in names]

            self.compiler.compile = compile_in_parallel
            self.parallel = True
            super().build_extensions()


def extensions() -> list[Extension]:
    if os.environ.get("SHADEWRIGHT_INTERPRETED") == "1":
        return []
    if error := compiler_error([]):
        print(f"no working C compiler, so Shadewright will run interpreted: {error}", file=sys.stderr)
        return []
    from mypyc.build import mypycify

    hot = [str(path) for path in sorted(PACKAGE.rglob("*.py")) if is_hot(path)]
    # Interpreted modules may import optional libraries, which the build does not have.
    arguments = [*hot, "--follow-imports=silent"]
    return mypycify(arguments, opt_level="1", debug_level="0", multi_file=True, group_name="shadewright")


setup(ext_modules=extensions(), cmdclass={"build_ext": ParallelBuild})

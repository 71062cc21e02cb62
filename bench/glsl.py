"""Times compiling GLSL beside libshaderc, in one process: `python bench/glsl.py [--all] FOLDER...`.

Shadewright's time includes validating the module that it writes; libshaderc validates nothing. Both read headers from
memory. Only the shaders that both accept are timed, and sizes count each header once.

`--all` adds the other tasks. For `-g` libshaderc writes only lines and the source, and Shadewright also scopes,
variables and types. libshaderc cannot only check, so it compiles for that row.
"""

import argparse
import contextlib
import copy
import ctypes
import re
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from functools import partial
from pathlib import Path

from harness import heading, peer_library, race, row

import shadewright as sw

KINDS = {"vert": 0, "frag": 1, "comp": 2, "geom": 3, "tesc": 4, "tese": 5, "task": 26, "mesh": 27}
KINDS |= {stage: 14 + index for index, stage in enumerate("rgen rahit rchit rmiss rint rcall".split())}
VULKAN_1_3 = 1 << 22 | 3 << 12
LARGE = 20_000
PERFORMANCE = 2
RULES = sw.Rules(scalar_block_layout=True)
FAULTS = {
    "an early syntax error": ("const int faulty = ;\n", ""),
    "an early type error": ("const int faulty = true;\n", ""),
    "a late type error": ("", "\nvoid faulty() { int count = true; }\n"),
    "two misspelt names": ("", "\nvoid faulty(int counter) { normalise(vec3(1)); countr++; }\n"),
}


class Included(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("name_size", c_size_t), ("text", c_char_p), ("size", c_size_t), ("user", c_void_p)]


class Case:
    def __init__(self, path: Path, stage: str) -> None:
        self.stage, self.text, self.includes = stage, path.read_text("utf-8-sig", "replace"), {}
        pending = [(path, self.text)]
        for includer, text in pending:
            for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', text, re.MULTILINE):
                if name not in self.includes and (found := includer.parent / name).is_file():
                    self.includes[name] = found.read_text("utf-8-sig", "replace")
                    pending.append((found, self.includes[name]))
        self.size = sum(len(text) for _, text in pending)
        self.data = self.text.encode()
        encoded = {name.encode(): text.encode() for name, text in self.includes.items()}
        self.headers = {name: Included(name, len(name), text, len(text)) for name, text in encoded.items()}

    def with_fault(self, early: str, late: str) -> "Case":
        """`early` goes after the `#version`, and `late` at the end."""
        other = copy.copy(self)
        other.text = re.sub(r"(?m)^\s*#\s*version.*\n", lambda line: line[0] + early, self.text, count=1) + late
        other.data = other.text.encode()
        return other


class Shaderc:
    def __init__(self, debug: bool = False, optimize: bool = False, output: str = "spv") -> None:
        library = self.library = peer_library("libshaderc.so", "glslc")
        for name in "compiler_initialize", "compile_options_initialize", f"compile_into_{output}", "result_get_bytes":
            getattr(library, f"shaderc_{name}").restype = c_void_p
        self.compiler = c_void_p(library.shaderc_compiler_initialize())
        self.options = c_void_p(library.shaderc_compile_options_initialize())
        self.headers, missing = {}, Included()
        resolve = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_int, c_char_p, c_size_t)
        self.callbacks = (
            resolve(lambda _user, name, *_: ctypes.addressof(self.headers.get(name, missing))),
            ctypes.CFUNCTYPE(None, c_void_p, c_void_p)(lambda *_: None),
        )
        library.shaderc_compile_options_set_target_env(self.options, 0, VULKAN_1_3)
        library.shaderc_compile_options_set_include_callbacks(self.options, *self.callbacks, None)
        library.shaderc_compile_options_set_optimization_level(self.options, PERFORMANCE if optimize else 0)
        if debug:
            library.shaderc_compile_options_set_generate_debug_info(self.options)
        self.function = getattr(library, f"shaderc_compile_into_{output}")

    def compile(self, case: Case) -> bytes:
        """Empty if it fails."""
        self.headers, library = case.headers, self.library
        arguments = case.data, c_size_t(len(case.data)), KINDS[case.stage], b"in", b"main", self.options
        result = c_void_p(self.function(self.compiler, *arguments))
        module = ctypes.string_at(library.shaderc_result_get_bytes(result), library.shaderc_result_get_length(result))
        library.shaderc_result_release(result)
        return module


def shader_of(case: Case) -> sw.Shader:
    return sw.Shader.from_glsl(case.text, case.stage, includes=case.includes)


def ours(case: Case, debug: bool = False, optimize: str | None = None) -> bool:
    with contextlib.suppress(sw.ShaderError):
        sw.compile(shader_of(case), target="vulkan1.3", rules=RULES, debug=debug, optimize=optimize)
        return True
    return False


def compare(what: str, cases: list[Case], own: Callable[[Case], object], peer: Shaderc) -> None:
    seconds = race(lambda: [own(case) for case in cases], lambda: [peer.compile(case) for case in cases], rounds=3)
    row(what, *[each * 1e3 / len(cases) for each in seconds])


def compare_other_tasks(cases: list[Case], shaderc: Shaderc) -> None:
    compare("  -g", cases, partial(ours, debug=True), Shaderc(debug=True))
    compare("  -O, every fourth", cases[::4], partial(ours, optimize="speed"), Shaderc(optimize=True))
    compare("  check", cases, lambda case: sw.check(shader_of(case), target="vulkan1.3", rules=RULES).ok, shaderc)
    compare("  -E", cases, lambda case: sw.preprocess(shader_of(case)), Shaderc(output="preprocessed_text"))
    for what, (early, late) in FAULTS.items():
        faulty = [case.with_fault(early, late) for case in cases]
        compare(f"  {what}", [case for case in faulty if not ours(case) and not shaderc.compile(case)], ours, shaderc)


def cases_in(folder: Path) -> list[Case]:
    stages = {path: Path(path.name.removesuffix(".glsl")).suffix[1:] for path in sorted(folder.rglob("*"))}
    return [Case(path, stage) for path, stage in stages.items() if stage in KINDS and path.is_file()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--all", action="store_true", help="also -g, -O, check, -E and invalid shaders")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth shader")
    options, shaderc = parser.parse_args(), Shaderc()
    heading("libshaderc", "milliseconds a shader")
    for folder in options.folders:
        cases = [case for case in cases_in(folder)[:: options.every] if ours(case) and shaderc.compile(case)]
        for what, is_large in ("small", False), ("large", True):
            if group := [case for case in cases if (case.size >= LARGE) == is_large]:
                size = sum(case.size for case in group) / len(group) / 1000
                compare(f"{len(group)} {what} of {folder.name}, {size:.0f} kB each", group, ours, shaderc)
                if options.all:
                    compare_other_tasks(group, shaderc)


if __name__ == "__main__":
    main()

"""Times compiling GLSL beside libshaderc, in one process: `python bench/glsl.py FOLDER...`.

Shadewright's time includes validating the module that it writes; libshaderc validates nothing. Both read headers from
memory. Only the shaders that both accept are timed, and sizes count each header once.
"""

import contextlib
import ctypes
import re
import sys
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

from harness import heading, peer_library, race, row

import shadewright as sw

KINDS = {"vert": 0, "frag": 1, "comp": 2, "geom": 3, "tesc": 4, "tese": 5, "task": 26, "mesh": 27}
KINDS |= {stage: 14 + index for index, stage in enumerate("rgen rahit rchit rmiss rint rcall".split())}
VULKAN_1_3 = 1 << 22 | 3 << 12
LARGE = 20_000
RULES = sw.Rules(scalar_block_layout=True)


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


class Shaderc:
    def __init__(self) -> None:
        library = self.library = peer_library("libshaderc.so", "glslc")
        for name in "compiler_initialize", "compile_options_initialize", "compile_into_spv", "result_get_bytes":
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

    def compile(self, case: Case) -> bytes:
        """Empty if it fails."""
        self.headers, library = case.headers, self.library
        arguments = case.data, c_size_t(len(case.data)), KINDS[case.stage], b"in", b"main", self.options
        result = c_void_p(library.shaderc_compile_into_spv(self.compiler, *arguments))
        module = ctypes.string_at(library.shaderc_result_get_bytes(result), library.shaderc_result_get_length(result))
        library.shaderc_result_release(result)
        return module


def ours(case: Case) -> bool:
    with contextlib.suppress(sw.ShaderError):
        sw.compile(sw.Shader.from_glsl(case.text, case.stage, includes=case.includes), target="vulkan1.3", rules=RULES)
        return True
    return False


def compare(what: str, cases: list[Case], shaderc: Shaderc) -> None:
    seconds = race(lambda: [ours(case) for case in cases], lambda: [shaderc.compile(case) for case in cases], rounds=3)
    speeds = " and ".join(f"{sum(case.size for case in cases) / 1e6 / each:.1f}" for each in seconds)
    row(f"{len(cases)} {what} ({speeds} MB/s)", *[each * 1e3 / len(cases) for each in seconds])


def cases_in(folder: Path) -> list[Case]:
    stages = {path: Path(path.name.removesuffix(".glsl")).suffix[1:] for path in sorted(folder.rglob("*"))}
    return [Case(path, stage) for path, stage in stages.items() if stage in KINDS and path.is_file()]


def main(folders: list[Path]) -> None:
    shaderc = Shaderc()
    heading("libshaderc", "milliseconds a shader")
    for folder in folders:
        cases = [case for case in cases_in(folder) if ours(case) and shaderc.compile(case)]
        for what, is_large in ("small", False), ("large", True):
            if group := [case for case in cases if (case.size >= LARGE) == is_large]:
                compare(f"{what} of {folder.name}", group, shaderc)


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])

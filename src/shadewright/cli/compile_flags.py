"""The flags that build scripts pass to glslc and glslangValidator."""

from __future__ import annotations

import os
import re
from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import Final

from shadewright.api.shader import GLSL, Shader, is_stage
from shadewright.base.diagnostics import UsageError
from shadewright.base.target import lowest_vulkan, target_named
from shadewright.cli import arguments, output
from shadewright.project.model import Project

_SYNONYMS: Final = {
    "-V100": "-V", "--stdin": "-", "--D": "-D", "--define-macro": "-D", "--U": "-U", "--undef-macro": "-U",
    "-fshader-stage": "--stage", "-MM": "-M", "-Od": "-O0", "--depfile": "-MF", "--variable-name": "--vn",
    "--entry-point": "-e", "-fentry-point": "-e", "--suppress-warnings": "-w", "--auto-map-binding": "--amb",
    "-x": "-mfmt=num",
}  # fmt: skip
_SWITCHES: Final = [
    ("glslang", ["-V"], "without -o, write STAGE.spv"),
    ("separately", ["-c"], "without -o, write NAME.spv"),
    ("assembly", ["-S"], "write SPIR-V assembly; before a stage's name, the same as --stage"),
    ("preprocess", ["-E"], "only preprocess"),
    ("dependencies", ["-MD"], "also write a rule for make, to OUT.d"),
    ("only_dependencies", ["-M"], "only write the rule for make"),
    ("empty_rules", ["-MP"], "add an empty rule for each header, so that make outlives its deletion"),
    ("warnings_fail", ["-Werror"], "treat warnings as errors"),
    ("no_warnings", ["-w"], "show no warnings"),
    ("always_so", ["--quiet", "--spirv-val", "--enhanced-msgs", "--error-column", "-fpreserve-bindings"], SUPPRESS),
]
_WORDS_IN_A_LINE: Final = 8


def add_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("as for glslc and glslangValidator")
    for name, flags, meaning in _SWITCHES:
        group.add_argument(*flags, dest=name, action="store_true", help=meaning)
    group.add_argument("-O0", dest="optimize", action="store_const", const=None, help="do not optimise")
    group.add_argument("-g0", dest="debug", action="store_false", default=False, help="no debug information")
    group.add_argument("-e", dest="entry_name", metavar="NAME", help="what GLSL's main is called in the output")
    group.add_argument("--source-entrypoint", "--sep", choices=["main"], help=SUPPRESS)
    group.add_argument("--target-spv", dest="targets", action="append", metavar="spv1.N", help="the SPIR-V version")
    group.add_argument("-MF", dest="depfile", metavar="FILE", help="where the rule for make goes")
    group.add_argument("-MT", dest="rule_target", metavar="NAME", help="the target of that rule")
    group.add_argument("-mfmt", choices=["bin", "c", "num"], default="bin", help="a C initializer, or bare numbers")
    group.add_argument("--vn", metavar="NAME", help="write a C header that declares this array")


def respell(words: list[str]) -> list[str]:
    """One spelling for each flag. What `-S` and `-x` mean depends on what follows them."""
    respelled = []
    rest = words[::-1]
    while rest and rest[-1] != "--":
        argument = rest.pop()
        flag, equals, value = argument.partition("=")
        if argument == "-S" and rest and is_stage(rest[-1]):
            respelled.append("--stage")
        elif argument == "-x" and rest[-1:] == ["glsl"]:
            rest.pop()
        else:
            respelled.append(_SYNONYMS.get(flag, flag) + equals + value)
    return respelled + rest[::-1]


def target_of(options: Namespace) -> str | None:
    """An API and a SPIR-V version may be named apart. A version that is too new raises the API's."""
    api = spirv = None
    for name in options.targets:
        if re.match(r"spv|spirv", name):
            spirv = target_named(name.replace("spirv", "spv"))
        else:
            api = target_named({"vulkan": "vulkan1.0", "opengl": "opengl4.5"}.get(name, name))
    if spirv is None or (api is not None and not api.vulkan):
        return None if api is None else api.name
    if api is None or (spirv.spirv > api.spirv and (api.version, spirv.name) != (11, "spv1.4")):
        api = lowest_vulkan(spirv.spirv)
    return f"vulkan1.{api.version - 10}{spirv.name}"


def apply_to_project(project: Project, options: Namespace) -> None:
    project.loader.entry_name = options.entry_name or project.loader.entry_name
    if options.no_warnings:
        project.ignored, project.raised = ["all"], []
    elif options.warnings_fail:
        project.raised = ["all"]


def formatted(code: bytes | str, options: Namespace) -> bytes | str:
    if isinstance(code, str):
        return code
    if options.assembly or (options.output or "").endswith(".spvasm"):
        from shadewright.api.text import disassemble

        return disassemble(code)
    if options.vn is None and options.mfmt == "bin":
        return code
    words = [f"0x{word:08x}" for word in memoryview(code).cast("I")]
    lines = [",".join(words[start : start + _WORDS_IN_A_LINE]) for start in range(0, len(words), _WORDS_IN_A_LINE)]
    if options.vn is None:
        return ("{%s}\n" if options.mfmt == "c" else "%s\n") % ",\n".join(lines)
    if not options.vn.isidentifier():
        raise UsageError(f"--vn needs a C identifier, not {options.vn!r}")
    return f"#pragma once\nconst uint32_t {options.vn}[] = {{\n\t" + ",\n\t".join(lines) + "\n};\n"


def write_dependencies(shader: Shader, destination: str, options: Namespace) -> None:
    from shadewright.api.preprocess import included_files

    others = included_files(shader, options.target) if shader.language == GLSL else [name for _, name in shader.parts]
    settings = [arguments.project_of(options).file, (options.device or "").partition("#")[0]]
    # A build that names its shaders absolutely may read the rule from another folder.
    spell = os.path.abspath if os.path.isabs(shader.name or "") else str
    others = [*others, *(spell(file) for file in settings if file and os.path.isfile(file))]
    files = [_escaped(file) for file in dict.fromkeys([shader.name or "", *others])]
    rule = f"{options.rule_target or _escaped(destination)}: {' '.join(files)}\n"
    rule += "".join(f"{file}:\n" for file in files[1:] if options.empty_rules)
    if options.only_dependencies:
        output.write_output(options.depfile or options.output, rule)
    else:
        output.write_output(options.depfile or ("-" if destination == "-" else f"{destination}.d"), rule)


def _escaped(path: str) -> str:
    return re.sub(r"[ #]", r"\\\g<0>", path).replace("$", "$$")

"""The arguments that several commands share, and the shaders that they name."""

from __future__ import annotations

import os
import re
import sys
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace

from shadewright.api.shader import STAGES, Shader, stage_named
from shadewright.base import files
from shadewright.base.rules import Rules
from shadewright.project.model import Project, load_project


def add_input(parser: ArgumentParser, many: bool) -> None:
    if many:
        meaning = "a file, a folder, or - for standard input; by default the whole project"
        parser.add_argument("paths", nargs="*", metavar="PATH", help=meaning)
    else:
        parser.add_argument("path", metavar="PATH", help="a file, or - for standard input")
    parser.add_argument("--grammar", metavar="DIR", help="a checkout of SPIRV-Headers newer than the built-in tables")


def add_source(parser: ArgumentParser, many: bool) -> None:
    """An input that may be in any language; `read_shader` reads it."""
    add_input(parser, many)
    parser.add_argument("--config", metavar="FILE", help="instead of the nearest shadewright.toml or pyproject.toml")
    parser.add_argument("--no-config", action="store_true", help="read no configuration")
    group = parser.add_argument_group("GLSL")
    group.add_argument("--stage", metavar="S", help=f"if the file's name does not say: {', '.join(STAGES)}")
    group.add_argument(
        "-D",
        dest="macros",
        action="append",
        type=_definition,
        default=[],
        metavar="NAME[=VALUE]",
        help="define a macro",
    )
    group.add_argument(
        "-U", dest="macros", action="append", type=_removal, metavar="NAME", help="take back an earlier -D"
    )
    group.add_argument(
        "-I", dest="include_dirs", action="append", default=[], metavar="DIR", help="look here for #include"
    )
    flags = "--amb", "--auto-map-bindings", "-fauto-bind-uniforms"
    group.add_argument(*flags, action="store_true", help="number the resources that have no binding")
    flags = "--aml", "--auto-map-locations", "-fauto-map-locations"
    group.add_argument(*flags, action="store_true", help="number the inputs and outputs that have no location")


def add_target(parser: ArgumentParser) -> None:
    parser.add_argument("--target", "--target-env", metavar="T", help="as for spirv-val: vulkan1.3, spv1.6, opencl1.2")


class _OneDevice(Action):
    def __call__(self, parser: ArgumentParser, options: Namespace, value: object, _flag: str | None = None) -> None:
        if options.device is not None:
            parser.error("a shader is made for one --device; `check` takes several")
        options.device = value


def add_one_device(parser: ArgumentParser) -> None:
    meaning = "a `vulkaninfo --json` file, a Vulkan profile or a built-in name"
    parser.add_argument("--device", action=_OneDevice, metavar="D", help=meaning)


def add_entry(parser: ArgumentParser) -> None:
    parser.add_argument("--entry", metavar="E", help="only this entry point")


def add_constants(parser: ArgumentParser) -> None:
    meaning = "the value of a specialization constant, by name or id"
    parser.add_argument("--constant", action="append", type=assignment, metavar="NAME=VALUE", help=meaning)


def add_bindings(parser: ArgumentParser, meaning: str) -> None:
    parser.add_argument("--bind", action="append", type=_move, default=[], metavar="SET:BINDING=SLOT", help=meaning)


def add_format(parser: ArgumentParser, *others: str) -> None:
    parser.add_argument("--format", choices=["text", "json", *others], default="text")


def add_rules(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("rules, as for spirv-val")
    for name, default in Rules._field_defaults.items():
        flag = f"--{name.replace('_', '-')}"
        if default is False:
            group.add_argument(flag, action="store_true")
        elif default is None:
            group.add_argument(flag, type=_size_and_alignment, metavar="SIZE:ALIGN")
        else:
            group.add_argument(flag, type=int, default=default, metavar="N", help=f"default {default}")


def rules_of(options: Namespace) -> Rules:
    given = {name: getattr(options, name) for name in Rules._fields}
    changed = {name: value for name, value in given.items() if value != Rules._field_defaults[name]}
    return project_of(options).rules._replace(**changed)


def constants_of(options: Namespace) -> dict[str, str] | None:
    return dict(options.constant) if options.constant else None


def project_of(options: Namespace) -> Project:
    """With the command line's macros and folders added to its own."""
    if "project" not in options:
        options.project = project = Project() if options.no_config else load_project(options.config or os.curdir)
        project.loader.defines |= dict(options.macros)
        project.loader.include_dirs[:0] = options.include_dirs
        project.loader.stage = options.stage and stage_named(options.stage)
        project.loader.auto_bindings |= options.amb
        project.loader.auto_locations |= options.aml
    known: Project = options.project
    return known


def read_file(path: str, most: int = files.MAX_FILE_BYTES) -> tuple[str, bytes]:
    """Its name for diagnostics, and its content."""
    if path == "-":
        return "<stdin>", files.read_stream(sys.stdin.buffer, "<stdin>", most)
    return path, files.read_file(path, most)


def read_shader(path: str, options: Namespace) -> Shader:
    name, data = read_file(path)
    return project_of(options).loader.shader(name, {}, {name: data})


def _definition(text: str) -> tuple[str, str]:
    """Without a value it is empty, as for glslc."""
    name, _, value = text.partition("=")
    return name, value


def _removal(name: str) -> tuple[str, bool]:
    return name, False


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def _move(text: str) -> tuple[tuple[int, int], int | tuple[int, int]]:
    match = re.fullmatch(r"(\d+):(\d+)=(?:(\d+):)?(\d+)", text)
    if match is None:
        raise ArgumentTypeError(f"{text!r} is neither SET:BINDING=NUMBER nor SET:BINDING=GROUP:NUMBER")
    return (int(match[1]), int(match[2])), int(match[4]) if match[3] is None else (int(match[3]), int(match[4]))


def _size_and_alignment(text: str) -> tuple[int, int]:
    size, _, alignment = text.partition(":")
    if not size.isdecimal() or not alignment.isdecimal() or not int(size) or int(alignment).bit_count() != 1:
        raise ArgumentTypeError(f"{text!r} is not a size and a power of two, such as 32:16")
    return int(size), int(alignment)

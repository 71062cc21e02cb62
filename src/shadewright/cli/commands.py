"""Choosing a command, and turning its faults into an exit status. Each is a module with `configure` and `run`."""

from __future__ import annotations

import argparse
import contextlib
import sys
from importlib import import_module
from typing import Any, Final, NoReturn

import shadewright
from shadewright.base.diagnostics import ShaderError, UsageError
from shadewright.cli import output

_COMMANDS: Final = {
    "check": ("check", "say whether shaders are valid, and whether devices can run them"),
    "requires": ("requires", "list the Vulkan version, extensions and features that shaders need"),
    "reflect": ("reflect", "show a shader's bindings, layouts, inputs and outputs"),
    "compile": ("compile", "turn shaders into SPIR-V or another language"),
    "fix": ("fix", "mend a module, or lower it for a device, and list the changes"),
    "run": ("run", "dispatch a compute shader on this computer's Vulkan device"),
    "dis": ("disassemble", "turn SPIR-V into text, even if it is broken"),
    "as": ("assemble", "turn text into SPIR-V"),
    "explain": ("explain", "explain a diagnostic code, a VUID, a capability, an extension or a number"),
    "devices": ("devices", "list the built-in and local devices, or describe or capture one"),
    "lsp": ("lsp", "serve an editor, on standard input and output"),
}
_INTERRUPTED: Final = 130
_CLOSED_PIPE: Final = 141


def run(arguments: list[str]) -> int:
    output.prepare_streams()
    try:
        status = _run(_parse(arguments))
        sys.stdout.flush()
    except BrokenPipeError:
        return _CLOSED_PIPE
    except (UsageError, OSError, MemoryError) as error:
        with contextlib.suppress(OSError):
            output.complain(OSError("out of memory") if isinstance(error, MemoryError) else error)
        return output.BAD_USAGE
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        output.abandon_failed_streams()
    return status


def _run(options: argparse.Namespace) -> int:
    try:
        return int(options.run(options))
    except ShaderError as error:
        if getattr(options, "format", "") == "json":
            output.print_json(error.report.to_dict())
        else:
            output.print_diagnostics(error.report.diagnostics, sys.stderr)
        return output.status_of([error.report])


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # Without a width, argparse imports shutil, and with it three compression libraries.
        super().__init__(**settings, formatter_class=lambda prog: argparse.HelpFormatter(prog, width=100))

    def error(self, message: str) -> NoReturn:
        """Without the usage, which would bury it."""
        raise UsageError(f"{message}; see `{self.prog} --help`")


def _parse(arguments: list[str]) -> argparse.Namespace:
    """Only the command in use is loaded."""
    if not arguments or arguments[0] not in _COMMANDS:
        return _command_list().parse_args(["--help"] if arguments in ([], ["help"]) else arguments[:1])
    name, summary = _COMMANDS[arguments[0]]
    module = import_module(f"{__package__}.{name}")
    parser = _Parser(prog=f"shadewright {arguments[0]}", description=f"{summary[0].upper()}{summary[1:]}.")
    module.configure(parser)
    parser.set_defaults(run=module.run)
    words = (parser.get_default("respell") or list)(arguments[1:])
    options, others = parser.parse_known_args(words)
    # Build scripts put paths between options.
    return parser.parse_intermixed_args(words) if others else options


def _command_list() -> argparse.ArgumentParser:
    parser = _Parser(prog="shadewright", description=shadewright.__doc__)
    parser.add_argument("--version", action="version", version=_version())
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (_, summary) in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _version() -> str:
    return f"shadewright {shadewright.__version__} ({'compiled' if shadewright.is_compiled() else 'interpreted'})"

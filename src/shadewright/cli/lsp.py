"""`shadewright lsp`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from shadewright.base.diagnostics import UsageError
from shadewright.cli import output


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="as some editors pass; there is no other way")


def run(_options: Namespace) -> int:
    if find_spec("pygls") is None:
        raise UsageError("the language server needs pygls; install Shadewright with its `lsp` extra")
    from shadewright.lsp.features import server

    # pygls closes the stream that it is given.
    server.start_io(stdout=open(sys.stdout.fileno(), "wb", closefd=False))
    return output.FINE if server.protocol.is_shut_down else output.FAILED

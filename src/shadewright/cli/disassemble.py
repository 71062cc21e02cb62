"""`shadewright dis`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from shadewright.api.binary import binary_of, raise_if_failed
from shadewright.api.options import as_grammar
from shadewright.base.diagnostics import Report
from shadewright.cli import arguments, output
from shadewright.spirv.disassembler import disassemble
from shadewright.spirv.header import is_spirv


def configure(parser: ArgumentParser) -> None:
    arguments.add_source(parser, many=False)
    parser.add_argument("--raw-id", action="store_true", help="numbers instead of names")
    parser.add_argument("-o", dest="output", metavar="OUT", help="a file to write instead of standard output")


def run(options: Namespace) -> int:
    binary = binary_of(arguments.read_shader(options.path, options), as_grammar(options.grammar))
    raise_if_failed(binary.diagnostics)
    if not is_spirv(binary.module.data):
        raise_if_failed(binary.placed(binary.module.faults))
    output.write_output(options.output, disassemble(binary.module, options.raw_id))
    return output.status_of([Report(binary.module.faults)])

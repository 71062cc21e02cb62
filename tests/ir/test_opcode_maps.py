"""The opcode containers agree with Python's own, on both sides of every edge between their ranges."""

import random

import pytest

from shadewright.ir import ops
from shadewright.ir.opcode_maps import OpcodeSet, OpcodeTable

OPCODES = [*range(600), 4421, 6035, *range(ops.GLSL - 2, ops.GLSL + 130), *range(ops.PRIVATE - 2, ops.TARGET + 2)]


@pytest.mark.parametrize("seed", range(3))
def test_against_sets_and_dicts(seed):
    chosen = random.Random(seed).sample(OPCODES, len(OPCODES) // 2)
    entries = {opcode: str(opcode) for opcode in chosen}
    held, table = OpcodeSet(chosen), OpcodeTable(entries)
    for opcode in OPCODES:
        assert held.has(opcode) == held.overlaps(OpcodeSet([opcode])) == (opcode in entries)
        assert table.get(opcode) == entries.get(opcode)

"""Families of opcodes that the grammar does not group, as bits that one lookup tests."""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from shadewright.grammar import op
from shadewright.grammar.spirv_tables import TABLES

TYPE: Final = 1 << 0
# Set on specialization constants too.
CONSTANT: Final = 1 << 1
SPEC_CONSTANT: Final = 1 << 2
TERMINATOR: Final = 1 << 3
ANNOTATION: Final = 1 << 4
VARIABLE: Final = 1 << 5
ACCESS_CHAIN: Final = 1 << 6
EXTENDED: Final = 1 << 7
ATOMIC: Final = 1 << 8

COUNT: Final = max(TABLES[2][0]) + 1

_BY_PREFIX: Final = [
    ("OpType", TYPE),
    ("OpConstant", CONSTANT),
    ("OpSpecConstant", CONSTANT | SPEC_CONSTANT),
    ("OpAtomic", ATOMIC),
]
_BY_OPCODE: Final = {
    TERMINATOR: [
        op.Branch, op.BranchConditional, op.Switch, op.Return, op.ReturnValue, op.Kill, op.Unreachable,
        op.TerminateInvocation, op.IgnoreIntersectionKHR, op.TerminateRayKHR, op.EmitMeshTasksEXT, op.AbortKHR,
    ],
    ANNOTATION: [
        op.Decorate, op.DecorateId, op.DecorateString, op.MemberDecorate, op.MemberDecorateIdEXT,
        op.MemberDecorateString, op.DecorationGroup, op.GroupDecorate, op.GroupMemberDecorate,
    ],
    VARIABLE: [op.Variable, op.UntypedVariableKHR],
    ACCESS_CHAIN: [
        op.AccessChain, op.InBoundsAccessChain, op.PtrAccessChain, op.InBoundsPtrAccessChain, op.UntypedAccessChainKHR,
        op.UntypedInBoundsAccessChainKHR, op.UntypedPtrAccessChainKHR, op.UntypedInBoundsPtrAccessChainKHR,
    ],
    EXTENDED: [op.ExtInst, op.ExtInstWithForwardRefsKHR],
}  # fmt: skip


def table(entries: dict[int, int], default: i64) -> vec[i64]:
    """For looking up by any opcode below COUNT without hashing."""
    result = vec[i64]([default] * COUNT)
    for opcode, entry in entries.items():
        result[opcode] = entry
    return result


def members(families: i64) -> list[int]:
    return [opcode for opcode in TABLES[2][0] if is_a(opcode, families)]


def _families() -> vec[i64]:
    families = vec[i64]([0] * COUNT)
    for opcode, row in TABLES[2][0].items():
        for prefix, family in _BY_PREFIX:
            if row[0].startswith(prefix):
                families[opcode] = family
    for family, opcodes in _BY_OPCODE.items():
        for opcode in opcodes:
            families[opcode] = family
    # These are named like types and have no result.
    families[op.TypeForwardPointer] = families[op.TypeStructContinuedINTEL] = 0
    return families


_FAMILIES: Final = _families()


def is_a(opcode: i64, families: i64) -> bool:
    return opcode < len(_FAMILIES) and _FAMILIES[opcode] & families != 0

"""Refuses ill-typed uses of the vendors' instructions whose operands validation, like spirv-val, does not look at."""
# interpreted

from __future__ import annotations

from shadewright.grammar import op
from shadewright.ir import ops
from shadewright.ir.nodes import Type, Value
from shadewright.ir.program import Program
from shadewright.ir.rewrite import instructions
from shadewright.ir.types import BOOL, F32
from shadewright.spirv import forms

# A letter for the result, then one for each operand. `=` is the result's type, `.` any, `b` a boolean, `a` an
# acceleration structure, `f` a float, `v` and `w` three and two, `x` floats, `n` integers, a digit that many of them.
_CORE = {
    op.TraceNV: ".a11111vfvf1", op.TraceRayMotionNV: ".a11111vfvff1", op.ExecuteCallableNV: ".11",
    op.SubgroupBallotKHR: "4b", op.SubgroupFirstInvocationKHR: ".=", op.SubgroupReadInvocationKHR: ".=1",
    op.SubgroupAllKHR: "bb", op.SubgroupAnyKHR: "bb", op.SubgroupAllEqualKHR: "b.",
    **dict.fromkeys(range(op.GroupIAddNonUniformAMD, op.GroupSMaxNonUniformAMD + 1), ".1.="),
}  # fmt: skip
_EXTENDED = {
    "SPV_AMD_shader_trinary_minmax": ["x===", "n===", "n==="] * 3,
    "SPV_AMD_gcn_shader": ["fv", "wv", "1"],
    "SPV_AMD_shader_ballot": [".=4", ".=3", ".==1", "11"],
}


def _fits(letter: str, type: Type, result: Type) -> bool:
    if letter.isdigit():
        return type.form & forms.INTS != 0 and type.count == int(letter)
    if letter in "fwv":
        return type.scalar() is F32 and type.form & forms.FLOATS != 0 and type.count == 1 + "fwv".index(letter)
    if letter in "axn":
        return type.form & {"a": forms.ACCELERATION_STRUCTURE, "x": forms.FLOATS, "n": forms.INTS}[letter] != 0
    return letter == "." or type is (BOOL if letter == "b" else result)


def _signature(value: Value) -> tuple[str, list[Value]]:
    if value.opcode != op.ExtInst:
        return _CORE.get(value.opcode, ""), value.operands
    rows, number = _EXTENDED.get(value.operands[0].name, []), value.operands[1].bits
    return rows[number - 1] if 0 < number <= len(rows) else "", value.operands[2:]


def check_operand_types(program: Program) -> None:
    for function in program.functions:
        for value in instructions(function.body):
            letters, operands = _signature(value)
            types = [value.type, *[each.type for each in operands]]
            if not all(_fits(letter, type, value.type) for letter, type in zip(letters, types, strict=False)):
                message = f"this Op{ops.name_of(value.opcode)} cannot be translated: its types are not the extension's"
                raise program.refusal(value.span, "unsupported", message, "the tool that wrote the module is at fault")

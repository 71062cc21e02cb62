import struct

import pytest
import support

import shadewright as sw
from shadewright.grammar import op
from shadewright.spirv.assembler import MAX_ERRORS, assemble
from shadewright.spirv.reader import read_module
from shadewright.spirv.writer import WordWriter


def words(text):
    data = sw.assemble(text)[20:]
    return list(struct.unpack(f"<{len(data) // 4}I", data))


def faults(text):
    return [(each.code, each.line, each.column) for each in assemble(text).diagnostics]


LITERALS = [
    ("Int 32 0", "4294967295", [0xFFFFFFFF]),
    ("Int 32 1", "-2147483648", [0x80000000]),
    ("Int 32 0", "010", [8]),
    ("Int 16 1", "0xffff", [0xFFFFFFFF]),
    ("Int 16 0", "0xffff", [0xFFFF]),
    ("Int 8 1", "-128", [0xFFFFFF80]),
    ("Int 48 1", "-2", [0xFFFFFFFE, 0xFFFFFFFF]),
    ("Int 64 0", "0x123456789", [0x23456789, 1]),
    ("Float 32", "-0", [0x80000000]),
    ("Float 32", "1.3", [0x3FA66666]),
    ("Float 32", "1e-45", [1]),
    ("Float 32", "3.40282347e+38", [0x7F7FFFFF]),
    ("Float 32", "1.000000059604644775390625", [0x3F800000]),
    ("Float 32", "1.00000005960464477539062500001", [0x3F800001]),
    ("Float 32", "-1.000000178813934326171875", [0xBF800002]),
    ("Float 32", "1.00000017881393432617187499999", [0x3F800001]),
    ("Float 32", "-0x1p+128", [0xFF800000]),
    ("Float 32", "0x1.000002p+128", [0x7F800001]),
    ("Float 32", "0x0.8p-148", [1]),
    ("Float 64", "0.1", [0x9999999A, 0x3FB99999]),
    ("Float 64", "0x1.8000000000001p+1024", [1, 0x7FF80000]),
    ("Float 16", "1.999", [0x3FFE]),
    ("Float 16", "0x1.804p+16", [0x7E01]),
    ("Float 16 BFloat16KHR", "1.3", [0x3FA6]),
    ("Float 8 Float8E4M3EXT", "448", [0x7E]),
    ("Float 8 Float8E5M2EXT", "0x1p-16", [1]),
    ("Float 6 Float6E2M3EXT", "-7.5", [0x3F]),
    ("Float 6 Float6E3M2EXT", "1.3", [0x0D]),
    ("Float 4 Float4E2M1EXT", "0.5", [1]),
    ("Float 8 Float8UnsignedE8M0EXT", "0.25", [125]),
    ("Float 8 MXInt8EXT", "-1.5", [0xA0]),
]


@pytest.mark.parametrize(("type", "literal", "expected"), LITERALS)
def test_literal(type, literal, expected):
    assert words(f"%t = OpType{type} %c = OpConstant %t {literal}")[-len(expected) - 1 :] == [2, *expected]


SYNTAX = r"""
%glsl = OpExtInstImport "GLSL.std.450" ; a comment with "a quote and %7
%other = OpExtInstImport "NonSemantic.Other"
OpName %2 "a \"b\" \\ ; é
second line"
OpDecorateStringGOOGLE %2 HlslSemanticGOOGLE "alias"
OpDecorate %2 FPMaxErrorDecorationINTEL 0.5
OpMemoryModel !0 !1
%long = OpTypeInt 64 1
%2 = OpConstant %long -5
%sum = OpSpecConstantOp %long CompositeExtract %2 1 2
%a = OpExtInst %long %glsl FMix %2 %2 %2
%b = OpExtInst %long %other 77 %a
%c = OpLoad %long %a MakePointerVisible|Aligned 16 %2
%d = OpCopyObject !9 %c
OpSwitch %c %a -1 %b 0x100000000 %c
OpUnknown(9999, 4) %a "s" 3
!0x00020011 1
"""


def test_agrees_with_spirv_as():
    constants = [f"%t{n} = OpType{row[0]} %c{n} = OpConstant %t{n} {row[1]}" for n, row in enumerate(LITERALS)]
    text = "\n".join(constants) + SYNTAX
    expected = support.run_tool("spirv-as", "--preserve-numeric-ids", "-o", "-", "-", data=text.encode())
    assert sw.assemble(text)[20:] == expected[20:]


def test_named_ids_avoid_numeric_ones():
    assembly = assemble("%a = OpTypeVoid %b = OpTypeBool %1 = OpTypeSampler %3 = OpTypeEvent")
    module = assembly.module()
    assert [each.id for each in module.instructions] == [2, 4, 1, 3]
    assert (module.bound, module.text_names[2], module.text_names[4]) == (5, "a", "b")


@pytest.mark.parametrize(
    ("text", "code", "column"),
    [
        ("hello", "syntax", 1),
        ("OpNop 3", "syntax", 7),
        ("OpTypeVoid", "syntax", 1),
        ("%a = OpNop", "syntax", 1),
        ("%a =", "syntax", 1),
        ("%a.b = OpTypeVoid", "syntax", 1),
        ("%a = OpTypeInt 32", "syntax", 6),
        ("OpName 1 x", "syntax", 8),
        ('OpName %a "é" "b', "syntax", 15),
        ("OpName %a b", "syntax", 11),
        ('OpName %a "\ud800"', "syntax", 12),
        ("OpMemoryModel !0 GLSL450", "syntax", 18),
        ("OpUnknown(1)", "syntax", 1),
        ("OpLod", "name", 1),
        ("OpCapability 1", "name", 14),
        ("OpStore %a %b Volatile|Algned", "name", 24),
        ("%a = OpSpecConstantOp %t Store", "name", 26),
        ("%a = OpExtInst %t %s Sin", "name", 22),
        ('%s = OpExtInstImport "GLSL.std.450" %a = OpExtInst %t %s Sine', "name", 58),
        ("%a = OpConstant %t 1", "literal", 17),
        ("OpSwitch %a %b 1 %c", "literal", 10),
        ("%t = OpTypeInt -1 0", "literal", 16),
        ("OpUnknown(65536, 1)", "literal", 11),
        ("!0x100000000", "literal", 2),
        ('OpName %a "\0"', "literal", 11),
    ],
)
def test_error(text, code, column):
    assert faults("OpNop\n" + text) == [(f"assembly-{code}", 2, column)]


@pytest.mark.parametrize(
    ("type", "literal"),
    [
        ("Int 16 1", "32768"),
        ("Int 16 1", "-32769"),
        ("Int 8 0", "0x100"),
        ("Int 32 0", "1.5"),
        ("Int 32 0", "9" * 5000),
        ("Int 4000000000 0", "1"),
        ("Float 32", "nan"),
        ("Float 32", "1_0"),
        ("Float 32", "1e"),
        ("Float 32", "3.4028236e38"),
        ("Float 32", "1e39"),
        ("Float 32", "0x1p+999999999"),
        ("Float 64", "1e309"),
        ("Float 16", "65536"),
        ("Float 24", "1"),
        ("Float 8 Float8UnsignedE8M0EXT", "3"),
        ("Float 8 MXInt8EXT", "2"),
        ("Float 8 MXInt8EXT", "0.001"),
    ],
    ids=lambda value: value[:30],
)
def test_literal_that_does_not_fit(type, literal):
    assert faults(f"%t = OpType{type}\n%c = OpConstant %t {literal}") == [("assembly-literal", 2, 20)]


def test_independent_errors_are_all_reported_without_cascades():
    with pytest.raises(sw.ShaderError) as caught:
        sw.assemble("OpCapability Shadr\n%t = OpTypeInt x 0\n%c = OpConstant %t 1\nOpSwitch %c %a 1 %b\nOpRetrun")
    found = [(each.line, each.help) for each in caught.value.report.diagnostics]
    assert found == [(1, "did you mean Shader?"), (2, None), (5, "did you mean OpReturn?")]


def test_limits():
    assert faults("%s = OpTypeStruct" + " %1" * 65534) == [("limit", 1, 6)]
    assert len(faults("OpLabel\n" * 1000)) == MAX_ERRORS


@pytest.mark.parametrize(
    ("text", "target", "minor"),
    [
        ("OpCapability Shader", None, 0),
        ("OpCapability GroupNonUniform", None, 3),
        ("%a = OpCopyLogical %b %c", None, 4),
        ("OpNop %p = OpTypePointer StorageBuffer %t", None, 3),
        ("OpNop %p = OpTypePointer !12 %t", None, 3),
        ("OpStore %a %b Volatile|NonPrivatePointer", None, 5),
        ("OpCapability PhysicalStorageBufferAddresses", None, 5),
        ('OpCapability PhysicalStorageBufferAddresses OpExtension "SPV_KHR_physical_storage_buffer"', None, 0),
        ("; SPIR-V\n; Version: 1.2\nOpCapability GroupNonUniform", None, 2),
        ("OpNop\n; Version: 1.2", None, 0),
        ("; Version: 1.2", "vulkan1.2", 5),
    ],
)
def test_version(text, target, minor):
    assert sw.assemble(text, target)[4:8] == bytes([0, minor, 1, 0])


def test_byte_order_mark_and_line_ends_change_nothing():
    windows = "\ufeff" + SYNTAX.replace("\n", "\r\n")
    assert sw.assemble(windows) == sw.assemble(SYNTAX)
    assert faults(windows + "  OpLod") == faults(SYNTAX + "  OpLod") == [("assembly-name", 19, 3)]


@pytest.mark.parametrize("big_endian", [False, True])
def test_writer(big_endian):
    writer = WordWriter()
    writer.header(0x10300, bound=3)
    start = writer.begin(op.String)
    writer.word(1)
    writer.string(b"four")
    writer.end(start)
    writer.copy(assemble("OpCapability Shader").module().instructions[0])
    writer.instruction(op.TypeInt, [2, 32, 1])
    module = read_module(writer.finish(big_endian))
    assert module.big_endian == big_endian
    assert module.data == sw.assemble('%1 = OpString "four" OpCapability Shader %2 = OpTypeInt 32 1', "spv1.3")

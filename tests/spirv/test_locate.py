import random

import pytest
import support

import shadewright as sw
from shadewright.base.diagnostics import Diagnostic
from shadewright.spirv.assembler import assemble
from shadewright.spirv.locate import Locator
from shadewright.spirv.names import Names
from shadewright.spirv.operands import id_positions
from shadewright.spirv.reader import read_module


def core(name):
    return read_module((support.CASES / "core" / name).read_bytes())


def find(module, name):
    return next(each.index for each in module.instructions if module.opcode_name(each) == name)


def shown(location):
    return location.file, location.line, location.excerpt[location.start : location.start + location.width]


@pytest.mark.parametrize(
    ("opcode", "line", "marked"),
    [
        ("OpAtomicFAddEXT", 17, "atomicAdd(total, partial)"),
        ("OpTypeStruct", 9, "Values"),
        ("OpMemberDecorate", 9, "values"),
        ("OpFunction", 12, "main"),
    ],
)
def test_embedded_source(opcode, line, marked):
    module = core("atomic_sum.gVS.spv")
    assert shown(Locator(module).location(find(module, opcode))) == ("atomic_sum.comp", line, marked)


def test_disassembly_when_there_is_no_source():
    module = core("atomic_sum.spv")
    locator, index = Locator(module, "a.spv"), find(module, "OpAtomicFAddEXT")
    assert shown(locator.location(index, 4)) == ("a.spv", None, "%uint_1")
    assert " = OpAtomicFAddEXT %float " in shown(locator.location(index))[2]
    assert shown(locator.location(len(module.instructions))) == ("a.spv", None, "")


def test_assembly_text():
    assembly = assemble('OpNop\n  %s = OpString "é" ; c\nOpSource GLSL\n 450', file="a.spvasm")
    locator = Locator(assembly.module(), "a.spvasm", assembly)
    places = [shown(locator.location(*at))[1:] for at in [(1, 0), (1, 1), (1, 2), (2, 2)]]
    assert places == [(2, '%s = OpString "é"'), (2, "%s"), (2, '"é"'), (4, "450")]


@pytest.mark.parametrize(
    ("source", "line", "expected"),
    [
        ('"a;\n  b = 1; // c"', "%a 2 0", ("a", 2, "b = 1")),
        ('"a;\n  b = 1;"', "%a 2 7", ("a", 2, "1")),
        ('"a;\n  b = 1;"', "%a 2 99", ("a", 2, "b = 1")),
        ('"a;\r\nb" OpSourceContinued "c;\r\n"', "%a 2 0", ("a", 2, "bc")),
        ('"// OpModuleProcessed x\n#line 1\na;\nb;"', "%a 2 0", ("a", 2, "b")),
        ('"a;\n#line 40\nb;\nc;"', "%a 41 0", ("a", 41, "c")),
        ('"#version 150\n#line 40\nb;\nc;"', "%a 41 0", ("a", 41, "b")),
        ('"a;\n#line 1 \\"b\\"\nb;"', "%b 1 0", ("b", 1, "b")),
        ('"a;\n#line 1\nb;"', "%a 1 0", ("a", 1, "")),
        ('"a;"', "%a 9 0", ("a", 9, "")),
        ('"a;"', "%a 1 0 OpNoLine", (None, None, "OpReturn")),
        ('"a;"', "%a 1 0 OpKill", (None, None, "OpReturn")),
    ],
)
def test_op_line(source, line, expected):
    text = f'%a = OpString "a"\n%b = OpString "b" OpSource GLSL 450 %a {source} OpLine {line} OpReturn'
    module = read_module(sw.assemble(text))
    assert shown(Locator(module).location(find(module, "OpReturn"))) == expected


def test_opencl_debug_information():
    text = """
        %d = OpExtInstImport "OpenCL.DebugInfo.100"
        %file = OpString "a.hlsl" %text = OpString "\nstatic float gain;" %name = OpString "gain"
        %void = OpTypeVoid %v = OpVariable %void Private
        %source = OpExtInst %void %d DebugSource %file %text
        %g = OpExtInst %void %d DebugGlobalVariable %name %void %source 2 14 %source %name %v None"""
    module = read_module(sw.assemble(text))
    assert shown(Locator(module).location(find(module, "OpVariable"))) == ("a.hlsl", 2, "gain")


@pytest.mark.parametrize(
    ("name", "constructs"),
    [
        (
            "linked_list.id0.spv",
            [
                "member `next` of struct `Link`, on line 9",
                "variable `here` of function `main`, on line 20",
                "member `first` of struct `Chain`, on line 14",
            ],
        ),
        (
            "buffer_reference.id0.spv",
            [
                "the type of function `amplify`, on line 16",
                "parameter `target` of function `amplify`, on line 16",
                "member `samples` of struct `Job`, on line 12",
            ],
        ),
    ],
)
def test_faulty_debug_instruction_names_its_construct_and_its_tool(name, constructs):
    module = core(name)
    found = [
        Diagnostic("id-zero", "", instruction=each.index, word=word)
        for each in module.instructions
        for word in id_positions(module, each)
        if not each.word(word)
    ]
    locator = Locator(module, name)
    locator.place(found)
    locator.blame(found)
    assert [shown(each.location) for each in found] == [(name, None, "%0")] * 3
    assert [each.notes[0].partition(" describes ")[2] for each in found] == constructs
    assert ["Glslang" in each.notes[-1] for each in found] == [True, False, False]


def test_only_validity_errors_get_disassembly_and_blame():
    module = core("atomic_sum.gVS.spv")
    index = find(module, "OpAtomicFAddEXT")
    device, invalid = found = [Diagnostic(code, "", instruction=index) for code in ("device-feature", "operand-type")]
    invalid.note("declared here", instruction=find(module, "OpFunction"))
    locator = Locator(module)
    locator.place(found)
    target = Diagnostic("spirv-version", "")
    locator.blame([target, *found])
    assert not target.notes
    assert (device.line, device.notes) == (17, [])
    declared, compiled, blamed = invalid.remarks
    assert declared.location.line == 12
    assert "OpAtomicFAddEXT" in compiled.location.excerpt
    assert "generator version 11" in blamed.text


@pytest.mark.parametrize("path", sorted(support.CASES.rglob("*.spv")), ids=lambda path: path.name)
def test_names_do_not_depend_on_which_is_asked_for_first(path):
    module = read_module(path.read_bytes())
    ids = random.Random(1).sample(range(module.bound), min(module.bound, 40))
    alone = [Names(module, lazily=True).of(id) for id in ids]
    in_turn = Names(module, lazily=True)
    assert alone == list(map(in_turn.of, ids)) == list(map(Names(module).of, ids))

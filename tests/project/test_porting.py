"""What applications need that were written for other tools."""

import json
from pathlib import Path

import pytest

from shadewright.cli import main

UNNUMBERED = "#version 450\nuniform sampler2D image;\nin vec2 at;\nout vec4 colour;\nvoid main() { colour = texture(image, at); }"
JOINED = {
    "shadewright.toml": "[[joined]]\nshader = 'main*.wgsl'\nbefore = ['lib/size.wgsl']\nafter = ['lib/common.wgsl']",
    "lib/size.wgsl": "\ufeffenable f16;\r\n\r\nconst SIZE = 8; // no line end",
    "main.wgsl": "@compute @workgroup_size(SIZE)\nfn main() { clear(); }\n",
    "lib/common.wgsl": "@group(0) @binding(3) var<storage, read_write> cells: array<f16, SIZE>;\nfn clear() { cells[0] = 0; }",
}


@pytest.mark.parametrize("name", ["check", "requires", "reflect", "dis", "fix", "compile"])
def test_every_command_numbers_bindings_and_locations(write, command, name):
    write({"a.frag": UNNUMBERED})
    command(f"{name} a.frag", 1)
    flagged = command(f"{name} a.frag --amb -fauto-map-locations")
    write({"shadewright.toml": "auto_map_bindings = true\nauto_map_locations = true"})
    assert command(f"{name} a.frag") == flagged


def test_joined_wgsl_is_one_shader(write, command):
    write(JOINED)
    assert command("check") == "main.wgsl: valid\n"
    interface = json.loads(command("reflect main.wgsl --format json"))
    assert (interface["entry_points"][0]["workgroup_size"], interface["resources"][0]["size"]) == ([8, 1, 1], 16)
    command("compile main.wgsl -g -o a.spv -MD -MP")
    others = ["lib/size.wgsl", "lib/common.wgsl", "shadewright.toml"]
    rules = [f"a.spv: main.wgsl {' '.join(others)}", *(f"{name}:" for name in others)]
    assert Path("a.spv.d").read_text().splitlines() == rules
    Path("a.comp").write_text("#version 450\nvoid main() {}")
    assert main(["compile", str(Path("a.comp").absolute()), "-MD"]) == 0
    assert Path("a.spv.d").read_text().endswith("é/shadewright.toml\n")


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "column"),
    [
        ("lib/size.wgsl", "8", "eight", 3, 14),
        ("main.wgsl", "clear", "clean", 2, 13),
        ("lib/common.wgsl", "= 0", "= = = ;", 2, 25),
    ],
)
def test_a_fault_in_joined_wgsl_is_where_it_was_written(write, command, name, old, new, line, column):
    write(JOINED)
    command("check")
    write({name: JOINED[name].replace(old, new)})
    (fault,) = json.loads(command("check --format json", 1))["diagnostics"]
    assert (fault["file"], fault["line"], fault["column"]) == (name, line, column)


def test_a_device_names_the_joined_file_that_needs_a_feature(write, command):
    write(JOINED)
    for device in "webgpu", "android-2022":
        faults = json.loads(command(f"check --format json --device {device}", 1))["diagnostics"]
        assert {each["file"] for each in faults if each["line"]} <= {"lib/size.wgsl", "lib/common.wgsl"}
        assert any(each["line"] for each in faults)


@pytest.mark.parametrize(
    ("table", "part"),
    [
        ("before = ['a.wgsl']", "`joined[0]` needs a `shader`"),
        ("shader = 'mian.wgsl'", "files to join to mian.wgsl, but no such shader"),
        ("shader = 'main.wgsl'\nafter = ['gone.wgsl']", "gone.wgsl: No such file"),
    ],
)
def test_mistakes_in_joining(write, command, table, part):
    write({**JOINED, "shadewright.toml": f"[[joined]]\n{table}"})
    assert part in command("check", 2)


def test_faults_on_the_same_line_of_two_joined_files_are_both_shown(write, command):
    write({**JOINED, "lib/size.wgsl": "const SIZE = ;", "main.wgsl": "fn main() { let a = ; let b = ; }"})
    faults = json.loads(command("check --format json", 1))["diagnostics"]
    assert [(each["file"], each["line"]) for each in faults] == [("lib/size.wgsl", 1), ("main.wgsl", 1)]

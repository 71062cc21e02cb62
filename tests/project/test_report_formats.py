import json
import os
from html.parser import HTMLParser
from pathlib import Path

import jsonschema
import pytest
import support

HOSTILE = "<script>alert(1)</script> \x1b[2J 100%, {0} [link](1) ::error::"


@pytest.fixture(autouse=True)
def project(write):
    write(
        {
            "a, <b>.comp": f"#version 450\n#error {HOSTILE}\nvoid main() {{}}\n",
            "shadowed.wgsl": (support.CASES / "core/shadowed_call.wgsl").read_bytes(),
            "sum.spv": (support.CASES / "core/atomic_sum.spv").read_bytes(),
            "fine.wgsl": "@compute @workgroup_size(1) fn main() {}",
            "shadewright.toml": "devices = ['android-2022', 'roadmap-2022']",
        }
    )


@pytest.mark.parametrize("format", ["text", "json", "sarif", "github", "html"])
def test_no_escape_code_gets_through(command, format):
    text = command(f"check --format {format}", 1)
    assert "alert(1)" in text
    assert "\x1b" not in text


def test_sarif(command):
    run = sarif_run(command, ". absent.comp --device android-2022", 2)
    places = {each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]: each for each in run["results"]}
    assert set(places) == {"a%2C%20%3Cb%3E.comp", "shadowed.wgsl", "sum.spv"}
    shadowed = places["shadowed.wgsl"]
    assert (
        shadowed["locations"][0]["physicalLocation"]["region"].items() >= {"startLine": 11, "startColumn": 16}.items()
    )
    assert run["tool"]["driver"]["rules"][shadowed["ruleIndex"]]["id"] == shadowed["ruleId"]
    assert shadowed["relatedLocations"]
    assert not run["invocations"][0]["executionSuccessful"]
    assert "100%, {{0}} [link] (1)" in places["a%2C%20%3Cb%3E.comp"]["message"]["text"]


def test_github(command):
    lines = command("check --format github", 1).splitlines()
    assert all(line.startswith("::error file=") for line in lines)
    assert lines[0].startswith("::error file=a%2C <b>.comp,line=2,")
    assert "100%25" in lines[0]


def test_each_failing_cell_of_the_page_leads_to_its_reason(command):
    tags, parser, text = [], HTMLParser(), command("check --format html", 1)
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(text)
    assert not {"script", "b"} & {tag for tag, _ in tags}
    assert [each["class"] for tag, each in tags if tag == "td"] == ["invalid"] * 4 + ["cannot-run"] * 2 + ["ok"] * 2
    links = [each["href"][1:] for tag, each in tags if tag == "a"]
    assert len(links) == 6
    assert "shaderBufferFloat32AtomicAdd" in text.partition(f'id="{links[-1]}"')[2].partition("</section>")[0]


def sarif_run(command, arguments, status=1):
    log = json.JSONDecoder().raw_decode(command(f"check --no-config --format sarif {arguments}", status))[0]
    schema = os.environ.get("SARIF_SCHEMA") or support.unavailable("needs SARIF_SCHEMA, the path of the 2.1.0 schema")
    jsonschema.validate(log, json.loads(Path(schema).read_bytes()))
    return log["runs"][0]


def place_of(result):
    place = result["locations"][0]["physicalLocation"]
    region = place.get("region", {})
    return place["artifactLocation"]["uri"], *(region.get(key) for key in ("startLine", "startColumn", "endColumn"))


@pytest.mark.parametrize(
    ("name", "text", "flags", "place"),
    [
        ("a.comp", "#version 450\n#line 700\nvoid main() { x; }", "", ("a.comp", 3, 15, 16)),
        ("a.comp", "\ufeff#version 450\r/* 🌞 */ void main() { x; }", "", ("a.comp", 2, 23, 24)),
        ("a.wgsl", "// \f\u2028\nconst a = 1;\fconst b = x;", "", ("a.wgsl", 2, 24, 25)),
        ("a:é#.comp", "#version 450\nvoid main() {}", "-D1=2", ("a%3A%C3%A9%23.comp", None, None, None)),
    ],
    ids=["line", "astral", "form feed", "defines"],
)
def test_places_are_those_of_the_stored_file(command, write, name, text, flags, place):
    write({name: text})
    assert place_of(sarif_run(command, f"{name} {flags}")["results"][0]) == place
    line = f",line={place[1]},col={place[2]}" if place[1] else ""
    assert f"{line},title=" in command(f"check --no-config --format github {name} {flags}", 1)


def test_paths_are_relative_to_the_repository(command, write, monkeypatch):
    write({".git/HEAD": "", "app/a.comp": '#version 450\n#include "../lib/b.h"', "lib/b.h": "int a = x;"})
    write({"../outside.wgsl": "wrong"})
    root = Path.cwd()
    monkeypatch.chdir("app")
    run = sarif_run(command, "../app/a.comp ../../outside.wgsl")
    inside, *_, outside = run["results"]
    assert run["originalUriBaseIds"] == {"%SRCROOT%": {"uri": f"{root.as_uri()}/"}}
    assert place_of(inside)[0] == "lib/b.h"
    assert inside["analysisTarget"] == {"uri": "app/a.comp", "uriBaseId": "%SRCROOT%"}
    assert inside["message"]["text"].endswith("](0)")
    assert outside["locations"][0]["physicalLocation"]["artifactLocation"] == {
        "uri": (root.parent / "outside.wgsl").as_uri()
    }
    assert command("check a.comp --no-config --format github", 1).startswith("::error file=lib/b.h,line=1,")


def test_a_module_whose_source_is_gone_is_annotated_itself(command, write):
    write({"gone.comp": "#version 450\nshared double d;\nvoid main() {\n    d += 1;\n}"})
    command("compile gone.comp -g -o kept.spv")
    os.remove("gone.comp")
    result = sarif_run(command, "kept.spv --device android-2022")["results"][0]
    assert place_of(result) == ("kept.spv", None, None, None)
    assert "\nat gone.comp:" in result["message"]["text"]


def test_a_fingerprint_survives_moving_the_line(command, write):
    prints = []
    for space in "", "\n\n  ":
        write({"a.wgsl": f"fn f() {{\n{space}_ = 1u + 1i;\n}}\nfn g() {{\n_ = 1u + 1i;\n}}"})
        prints.append([each["partialFingerprints"] for each in sarif_run(command, "a.wgsl")["results"]])
    assert prints[0] == prints[1]
    assert prints[0][0] != prints[0][1]


def test_undecided_is_open_and_not_a_failure(command, write):
    module = (support.CASES / "core/atomic_sum.spv").read_bytes()
    write({"new.spv": module.replace(b"SPV_EXT_shader_atomic_float_add", b"SPV_EXT_shader_atomic_float_new")})
    run = sarif_run(command, "new.spv", 3)
    assert (run["results"][0]["kind"], run["results"][0]["level"]) == ("open", "none")
    assert run["tool"]["driver"]["rules"][0]["help"]["text"]


def test_what_was_not_checked_is_a_notification(command, monkeypatch):
    monkeypatch.setattr("shadewright.project.tasks._check", lambda *_, **__: 1 // 0)
    run = sarif_run(command, "fine.wgsl absent.comp", 2)
    (invocation,) = run["invocations"]
    assert (run["results"], invocation["executionSuccessful"]) == ([], False)
    assert [place_of(each)[0] for each in invocation["toolExecutionNotifications"]] == ["absent.comp", "fine.wgsl"]
    assert "::error title=not checked::absent.comp: No such" in command("check absent.comp --format github", 2)

"""A pygls client talks to `shadewright lsp` in another process."""

import asyncio
import random
import sys

import pytest
import support
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

GLSL = """#version 450
#extension GL_EXT_shader_atomic_float : require
#include "light.glsl"
#define TWICE(x) ((x) * 2.0)
layout(set = 1, binding = 3, std430) buffer Scene { float total; Light lights[]; };
float shade(Light light) { return light.power; }
void main() {
    for (int i = 0; i < COUNT; i++) {
        /* 🌞é */ float bright = TWICE(shade(lights[i]));
        atomicAdd(total, bright * lights[i].colour.x);
    }
    total = 1.0;
}
"""
LIGHT = "struct Light { float power; vec3 colour; };\n"
WGSL = """struct Lumière { power: f32, colour: vec3f }
@group(1) @binding(3) var<storage, read_write> lights: array<Lumière>;
const 倍 = 2.0;
@compute @workgroup_size(1) fn main() {
    /* 🌞 */ let first = &lights[0];
    (*first).power = sqrt(倍);
}
"""


FEATURES = lsp.TextDocumentClientCapabilities(
    publish_diagnostics=lsp.PublishDiagnosticsClientCapabilities(related_information=True),
    document_symbol=lsp.DocumentSymbolClientCapabilities(hierarchical_document_symbol_support=True),
)


class Editor:
    def __init__(self, folder):
        self.folder, self.texts, self.version = folder, {}, 0
        self.loop, self.client = asyncio.new_event_loop(), LanguageClient("test", "1")
        self.published = asyncio.Queue()
        self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))
        self.wait(lambda: self.client.start_io(sys.executable, "-m", "shadewright", "lsp"))
        self.wait(lambda: self.client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities(None, FEATURES))))

    def wait(self, start):
        async def finished():
            return await asyncio.wait_for(start(), 60)

        return self.loop.run_until_complete(finished())

    def uri(self, name):
        return (self.folder / name).as_uri()

    def type(self, name, text):
        """Gives the document's diagnostics."""
        self.version += 1
        if name in self.texts:
            document = lsp.VersionedTextDocumentIdentifier(self.version, self.uri(name))
            change = lsp.DidChangeTextDocumentParams(document, [lsp.TextDocumentContentChangeWholeDocument(text)])
            self.client.text_document_did_change(change)
        else:
            item = lsp.TextDocumentItem(self.uri(name), "", self.version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        self.texts[name] = text
        return self.next_for(name, self.version)

    def next_for(self, name, version=0):
        while (params := self.wait(self.published.get)).uri != self.uri(name) or params.version < version:
            pass
        return list(params.diagnostics)

    def ask(self, request, name, before):
        """At the end of the first occurrence of `before`."""
        *above, line = "".join(self.texts[name].partition(before)[:2]).split("\n") if before else [""]
        position = [lsp.Position(len(above), len(line.encode("utf-16-le")) // 2)] * (request != "documentSymbol")
        params = lsp.METHOD_TO_TYPES[f"textDocument/{request}"][2](
            lsp.TextDocumentIdentifier(self.uri(name)), *position
        )
        return self.wait(lambda: self.client.protocol.send_request_async(f"textDocument/{request}", params))

    def marked(self, name, range):
        line = self.texts[name].split("\n")[range.start.line].encode("utf-16-le")
        return line[2 * range.start.character : 2 * range.end.character].decode("utf-16-le")

    def close(self):
        self.wait(lambda: self.client.shutdown_async(None))
        self.client.exit(None)
        self.wait(self.client.stop)
        self.loop.close()


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mes effets é")
    (folder / "lib").mkdir()
    (folder / "lib/light.glsl").write_text(LIGHT)
    (folder / "scene.comp").write_text(GLSL, "utf-8")
    (folder / "shadewright.toml").write_text("include_dirs = ['lib']\ndefines.COUNT = 4\ndevices = ['roadmap-2022']")
    editor = Editor(folder)
    yield editor
    editor.close()


@pytest.fixture
def editor(started):
    for name, text in ("lib/light.glsl", LIGHT), ("scene.comp", GLSL), ("scene.wgsl", WGSL):
        started.type(name, text)
    return started


@pytest.mark.parametrize(
    ("name", "text", "marked", "part"),
    [
        ("scene.comp", GLSL, "atomicAdd(total, bright * lights[i].colour.x)", "shaderBufferFloat32AtomicAdd"),
        (
            "scene.comp",
            GLSL.replace("shade(lights", "shade(\f lihgts").replace("TWICE(shade", "(shade"),
            "lihgts",
            "lights",
        ),
        ("scene.comp", GLSL.replace("total = 1.0", "\n#line 700\ntotl = 1.0"), "totl", "total"),
        ("scene.wgsl", WGSL.replace("&lights", "&lihgts"), "lihgts", "lights"),
    ],
    ids=["device", "astral", "line", "wgsl"],
)
def test_diagnostics(editor, name, text, marked, part):
    (diagnostic,) = editor.type(name, text)
    assert editor.marked(name, diagnostic.range) == marked
    assert part in diagnostic.message


def test_an_unsaved_header_is_checked_within_its_shader(editor):
    (own,) = editor.type("lib/light.glsl", LIGHT + "const int last = COUNT - wrong;")
    assert editor.marked("lib/light.glsl", own.range) == "wrong"
    (outer,) = editor.next_for("scene.comp")
    assert outer.range.start.line == 2
    assert outer.related_information[0].location.uri == editor.uri("lib/light.glsl")


@pytest.mark.parametrize(
    ("name", "before", "parts"),
    [
        ("scene.comp", "lights[i].col", ["vec3 colour", "offset 16"]),
        ("scene.comp", "shade(lig", ["Light[] lights", "offset 16, stride 32, set 1, binding 3"]),
        ("scene.comp", "total, bri", ["float bright"]),
        ("scene.comp", "= TWI", ["#define TWICE(x) ((x) * 2.0)"]),
        ("scene.comp", "atomicA", ["atomicAdd(", "to add floats atomically in a buffer: shaderBufferFloat32AtomicAdd"]),
        ("scene.wgsl", "(*first).pow", ["power: f32", "offset 0, size 4"]),
        ("scene.wgsl", "f32, col", ["offset 16, size 12"]),
        ("scene.wgsl", "&lig", ["var<storage, read_write> lights: array<Lumière>", "group 1, binding 3"]),
        ("scene.wgsl", "sqrt(倍", ["const 倍", "= 2.0"]),
        ("scene.wgsl", "= sq", ["fn sqrt("]),
    ],
)
def test_hover(editor, name, before, parts):
    text = editor.ask("hover", name, before).contents.value
    assert [part for part in parts if part not in text] == []


@pytest.mark.parametrize(
    ("name", "before", "file", "line", "marked"),
    [
        ("scene.comp", "light.pow", "lib/light.glsl", 0, "power"),
        ("scene.comp", "total, bri", "scene.comp", 8, "bright"),
        ("scene.comp", "TWICE(sha", "scene.comp", 5, "shade"),
        ("scene.wgsl", "(*fir", "scene.wgsl", 4, "first"),
        ("scene.wgsl", "array<Lumi", "scene.wgsl", 0, "Lumière"),
    ],
)
def test_definition(editor, name, before, file, line, marked):
    (place,) = editor.ask("definition", name, before)
    assert (place.uri, place.range.start.line, editor.marked(file, place.range)) == (editor.uri(file), line, marked)


@pytest.mark.parametrize(
    ("name", "typed", "offered", "absent"),
    [
        ("scene.comp", GLSL.partition(".colour.x")[0] + ".", {"power", "colour"}, {"total", "sin"}),
        ("scene.comp", GLSL.partition("atomicAdd")[0] + "br", {"bright", "i", "total", "sin", "vec3"}, {"light"}),
        ("scene.comp", GLSL.partition("total = 1")[0], {"shade", "TWICE"}, {"bright", "i", "gl_FragCoord"}),
        ("scene.wgsl", WGSL.partition("(*first)")[0] + "if true { first.", {"power", "colour"}, {"lights"}),
        ("scene.wgsl", WGSL.partition("sqrt")[0], {"first", "倍", "sqrt", "loop"}, {"power"}),
    ],
    ids=range(5),
)
def test_completion_in_half_typed_files(editor, name, typed, offered, absent):
    assert editor.type(name, typed)
    labels = {each.label for each in editor.ask("completion", name, typed)}
    assert (offered - labels, absent & labels) == (set(), set())


def test_symbols(editor):
    symbols = editor.ask("documentSymbol", "scene.wgsl", "")
    assert [each.name for each in symbols] == ["Lumière", "lights", "倍", "main"]
    assert [each.name for each in symbols[0].children] == ["power", "colour"]
    assert [each.name for each in editor.ask("documentSymbol", "scene.comp", "")] == [
        "TWICE",
        "total",
        "lights",
        "shade",
        "main",
    ]


@pytest.mark.parametrize("name", ["linked_list.comp", "debug_info.frag", "texture_argument.wgsl"])
def test_every_request_is_answered_whatever_is_missing(editor, name):
    chance, whole = random.Random(name), (support.CASES / "core" / name).read_text()
    for _ in range(15):
        cut = chance.randrange(1, len(whole))
        editor.type(name, whole[:cut] + whole[cut + chance.choice([1, 5, 40, 9999]) :])
        for request in "hover", "definition", "documentSymbol":
            editor.ask(request, name, whole[:cut])
        assert isinstance(editor.ask("completion", name, whole[:cut]), (list, tuple))

"""What LSP 3.17 asks of any server, seen in the messages themselves."""

import json
import queue
import subprocess
import sys
import threading

import pytest

WGSL = """struct Light { power: f32 }
@compute @workgroup_size(1)
fn main() {
    /* 🌞é */ let sun = Light(wrong);
}
const last = sqrt
"""
GLSL = """#version 450
#include "size.h"
#define HALF \\
    0.5
layout(binding = 0) uniform Frame {
    float time;
} frame;
// A comment; with a brace {
void main() {
    float values[SIZE];
}
"""
MODERN = {
    "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}},
    "textDocument": {
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "publishDiagnostics": {"relatedInformation": True},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True, "symbolKind": {"valueSet": [*range(1, 27)]}},
        "completion": {"completionItemKind": {"valueSet": [*range(1, 26)]}},
    },
}


class Connection:
    def __init__(self, folder, capabilities=None):
        self.folder, self.number, self.received = folder, 0, queue.Queue()
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen([sys.executable, "-m", "shadewright", "lsp"], **pipes)
        threading.Thread(target=self.listen, daemon=True).start()
        if capabilities is not None:
            self.offered = self.ask("initialize", capabilities=capabilities)["result"]["capabilities"]
            self.tell("initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def listen(self):
        while header := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            self.received.put(json.loads(self.process.stdout.read(int(header.split()[1]))))

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def next(self, **wanted):
        while not (message := self.received.get(timeout=60)).items() >= wanted.items():
            pass
        return message

    def tell(self, method, **params):
        self.send(method=method, **({} if method == "exit" else {"params": params}))

    def ask(self, method, **params):
        self.number += 1
        self.send(id=self.number, method=method, **({"params": params} if params else {}))
        return self.next(id=self.number)

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def about(self, request, name, line=0, character=0):
        place = {"textDocument": {"uri": self.uri(name)}, "position": {"line": line, "character": character}}
        return self.ask(f"textDocument/{request}", **place)["result"]

    def open(self, name, text, language=""):
        document = {"uri": self.uri(name), "languageId": language, "version": 7, "text": text}
        self.tell("textDocument/didOpen", textDocument=document)
        return self.diagnostics(name)

    def diagnostics(self, name):
        while (params := self.next(method="textDocument/publishDiagnostics")["params"])["uri"] != self.uri(name):
            pass
        return params["diagnostics"]


def corners(range):
    return [range[end][part] for end in ("start", "end") for part in ("line", "character")]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with Connection(tmp_path_factory.mktemp("plain"), {}) as connection:
        yield connection


@pytest.fixture(scope="module")
def modern(tmp_path_factory):
    with Connection(tmp_path_factory.mktemp("modern #1 é%20"), MODERN) as connection:
        connection.registered = connection.next(method="client/registerCapability")
        connection.send(id=connection.registered["id"], result=None)
        (connection.folder / "size.h").write_text("#define SIZE 4\n")
        yield connection


def test_lifecycle(tmp_path):
    with Connection(tmp_path) as server:
        server.tell("textDocument/didClose", textDocument={"uri": server.uri("a.wgsl")})
        server.send(id=0, method="shutdown")
        assert server.next()["error"]["code"] == -32002
        assert "result" in server.ask("initialize", capabilities={})
        assert server.ask("initialize", capabilities={})["error"]["code"] == -32600
        assert server.ask("textDocument/hover", position="nowhere")["error"]["code"] == -32602
        assert server.ask("$/unknown")["error"]["code"] == -32601
        assert server.ask("shutdown")["result"] is None
        assert server.ask("shutdown")["error"]["code"] == -32600
        server.tell("exit")
        assert server.process.wait(60) == 0


def test_exit_without_shutdown_is_a_failure(tmp_path):
    with Connection(tmp_path) as server:
        server.tell("exit")
        assert (server.process.wait(60), server.process.stderr.read()) == (1, b"")


@pytest.mark.parametrize(("encoding", "start"), [("utf-8", 33), ("utf-32", 29)])
def test_positions_are_in_the_encoding_agreed(tmp_path, encoding, start):
    with Connection(tmp_path, {"general": {"positionEncodings": [encoding, "utf-16"]}}) as server:
        assert server.offered["positionEncoding"] == encoding
        (fault,) = server.open("a.wgsl", WGSL.partition("const")[0])
        assert corners(fault["range"]) == [3, start, 3, start + 5]
        assert corners(server.about("hover", "a.wgsl", 3, start - 2)["range"]) == [3, start - 6, 3, start - 1]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["ends.wgsl", "untitled:Untitled-1"])
def test_line_ends(plain, name, ending):
    (fault,) = plain.open(name, "\ufeff// \f\u2028\n".replace("\n", ending) + WGSL[:-18].replace("\n", ending), "wgsl")
    assert corners(fault["range"]) == [4, 30, 4, 35]


def test_a_position_past_the_line_is_at_its_end(plain):
    plain.open("past.wgsl", WGSL.partition("let")[0] + "let sun = Light(1);\nsun.\n")
    assert [each["label"] for each in plain.about("completion", "past.wgsl", 4, 999)] == ["power"]


def test_closing_clears_the_diagnostics(plain):
    assert plain.open("closed.wgsl", WGSL)
    plain.tell("textDocument/didClose", textDocument={"uri": plain.uri("closed.wgsl")})
    assert plain.diagnostics("closed.wgsl") == []


def test_a_document_need_not_be_open(plain):
    for name in "first", "second":
        (plain.folder / "shut.wgsl").write_text(f"const {name} = 1;", "utf-16")
        assert [each["name"] for each in plain.about("documentSymbol", "shut.wgsl")] == [name]


def test_a_plain_client_gets_only_what_every_client_knows(plain):
    plain.open("a.wgsl", WGSL)
    assert plain.about("hover", "a.wgsl", 0, 8)["contents"] == {
        "kind": "plaintext",
        "value": "struct Light\n\nsize 4, alignment 4",
    }
    symbols = plain.about("documentSymbol", "a.wgsl")
    assert [(each["name"], each["kind"], each.get("containerName")) for each in symbols[:2]] == [
        ("Light", 5, None),
        ("power", 8, "Light"),
    ]
    assert symbols[0]["location"]["uri"] == plain.uri("a.wgsl")
    assert max(each.get("kind", 1) for each in plain.about("completion", "a.wgsl", 3, 4)) <= 18
    (plain.folder / "size.h").write_text("\nfloat a = b;\n#define SIZE 4\n")
    (fault,) = plain.open("a.comp", GLSL)
    assert "relatedInformation" not in fault
    assert "size.h:2:11" in fault["message"]


def test_a_symbol_encloses_its_declaration(modern):
    modern.open("a.comp", GLSL)
    modern.open("a.wgsl", WGSL)
    ranges = [corners(each["range"]) for name in ("a.comp", "a.wgsl") for each in modern.about("documentSymbol", name)]
    assert ranges[:5] == [[2, 0, 3, 7], [4, 0, 6, 8], [8, 0, 10, 1], [0, 0, 0, 27], [1, 0, 4, 1]]
    assert modern.about("hover", "a.wgsl", 0, 8)["contents"]["value"].startswith("```wgsl\nstruct Light\n```")


def test_files_that_change_on_the_disk(modern):
    (registration,) = modern.registered["params"]["registrations"]
    assert registration["method"] == "workspace/didChangeWatchedFiles"
    (modern.folder / "watched").mkdir()
    assert modern.open("watched/a.comp", GLSL)
    for name, text, codes in [("size.h", "#define SIZE 4\n", []), ("shadewright.toml", "paths = 1", ["configuration"])]:
        (modern.folder / "watched" / name).write_text(text)
        modern.tell("workspace/didChangeWatchedFiles", changes=[{"uri": modern.uri(f"watched/{name}"), "type": 1}])
        assert [each["code"] for each in modern.diagnostics("watched/a.comp")] == codes


def test_joined_wgsl_follows_edits_to_its_parts(modern):
    (modern.folder / "joined").mkdir()
    (modern.folder / "joined/shadewright.toml").write_text("joined = [{ shader = 'a.wgsl', before = ['n.wgsl'] }]")
    for name in "a.wgsl", "n.wgsl":
        (modern.folder / "joined" / name).write_text("")
    assert modern.open("joined/a.wgsl", "const a = n;")
    assert modern.open("joined/n.wgsl", "\n\nconst n = 1;") == modern.diagnostics("joined/a.wgsl") == []
    (place,) = modern.about("definition", "joined/a.wgsl", 0, 10)
    assert (place["uri"], corners(place["range"])) == (modern.uri("joined/n.wgsl"), [2, 6, 2, 7])


def test_an_open_header_does_not_hide_one_that_is_found_first(modern):
    for name, text in ("shadewright.toml", "include_dirs = ['lib']"), ("size.h", "#define SIZE 4"), ("lib/size.h", ""):
        (modern.folder / "order/lib").mkdir(parents=True, exist_ok=True)
        (modern.folder / "order" / name).write_text(text)
    modern.open("order/lib/size.h", "")
    assert modern.open("order/a.comp", GLSL) == []

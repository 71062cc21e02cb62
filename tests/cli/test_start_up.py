"""A one-file command imports only what it uses."""

import subprocess
import sys

import pytest
import support

PROGRAM = "import sys; from shadewright.cli import main; main(sys.argv[1:]); print('\\n', *sys.modules)"
NEVER = "numpy dataclasses pathlib shutil inspect threading tqdm html pickle sqlite3 hashlib .lsp .runtime"


def imported(*arguments):
    done = subprocess.run([sys.executable, "-c", PROGRAM, *arguments], cwd=support.CASES / "core", capture_output=True)
    assert done.returncode == 0, done.stderr
    return {name.replace("shadewright.", ".") for name in done.stdout.splitlines()[-1].decode().split()}


@pytest.fixture(scope="module")
def bare():
    return set(subprocess.check_output([sys.executable, "-c", "import sys; print(*sys.modules)"], text=True).split())


@pytest.mark.parametrize(
    ("line", "unused"),
    [
        ("check atomic_sum.spv", ".front .back .ir .device .reflection"),
        ("check texture_argument.wgsl", ".front.glsl .back .ir .device .validate.driver"),
        ("compile linked_list.comp -o -", ".front.wgsl .front.spirv .passes.optimize .device"),
        ("reflect atomic_sum.spv", ".front .ir .validate"),
        ("dis atomic_sum.spv", ".front .ir .validate"),
        ("explain crash", ".front .ir .validate"),
    ],
)
def test_one_file(line, unused, bare):
    assert (imported(*line.split()) - bare) & {*NEVER.split(), *unused.split()} == set()


def test_an_unchanged_project_needs_no_compiler(tmp_path):
    line = "check", "atomic_sum.spv", "texture_argument.wgsl", "-j1", "--cache-dir", tmp_path
    assert {".validate", ".front"} <= imported(*line)
    assert not {".validate", ".front"} & imported(*line)


def test_the_compiler_as_one_program(tmp_path):
    program = "import sys; from shadewright.cli import compile_script; sys.exit(compile_script())"
    source = support.CASES / "core/linked_list.comp"
    module = subprocess.check_output([sys.executable, "-c", program, "-o", "-", source], cwd=tmp_path)
    assert module[:4] == b"\x03\x02\x23\x07"

import os
import shutil
import subprocess
import sys

import pytest
import support


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(support.ROOT / "examples", tmp_path / "my examples")


def python(*arguments, folder=None):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.usefixtures("lavapipe")
@pytest.mark.parametrize(
    ("name", "printed"), [("sum", "the sum is 499500.0"), ("particles", "the last particle is at [0.5, -2.5, 0.0]")]
)
def test_programs(name, printed):
    assert python(support.ROOT / f"examples/{name}.py") == f"{printed}\n"


def test_checks_inside_pytest(examples):
    assert "8 passed" in python("-m", "pytest", "-q", folder=examples)


@pytest.fixture
def command():
    return shutil.which("shadewright", path=os.path.dirname(sys.executable)) or support.tool("shadewright")


def test_make_outlives_a_renamed_header(examples, command):
    def built():
        lines = support.run_tool("make", "-C", examples, f"SHADEWRIGHT={command}").decode().splitlines()
        return sorted(line.partition(" compile ")[2].split()[0] for line in lines if " compile " in line)

    assert built() == ["shaders/screen.vert", "shaders/shade.frag"]
    assert built() == []
    (examples / "shaders/tone.glsl").rename(examples / "shaders/tones.glsl")
    shader = examples / "shaders/shade.frag"
    shader.write_text(shader.read_text().replace("tone.glsl", "tones.glsl"))
    assert built() == ["shaders/shade.frag"]


def test_cmake_rebuilds_only_what_includes_a_changed_header(examples, tmp_path, command):
    support.run_tool("cmake", "-G", "Ninja", "-S", examples, "-B", tmp_path / "build", f"-DSHADEWRIGHT={command}")

    def built():
        lines = support.run_tool("ninja", "-C", tmp_path / "build").decode().splitlines()
        return sorted(line.split()[-1] for line in lines if "Generating" in line)

    assert built() == ["screen.vert.spv", "shade.frag.spv"]
    assert built() == []
    later = (tmp_path / "build/shade.frag.spv").stat().st_mtime + 1
    os.utime(examples / "shaders/tone.glsl", (later, later))
    assert built() == ["shade.frag.spv"]
    os.utime(examples / "shadewright.toml", (later + 60, later + 60))
    assert built() == ["screen.vert.spv", "shade.frag.spv"]

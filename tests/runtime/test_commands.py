import json
from pathlib import Path

import numpy as np
import pytest
import support

from shadewright.cli import main
from shadewright.device.load import load_device

pytestmark = pytest.mark.usefixtures("lavapipe")
CORE = support.CASES / "core"


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    np.save("values.npy", np.arange(1000, dtype="f4"))

    def run(text, status=0):
        assert main([str(CORE / word) if word.endswith(".spv") else word for word in text.split()]) == status
        return "".join(capsys.readouterr())

    return run


def test_atomic_sum(command):
    assert "total = 499500.0\n" in command(
        "run atomic_sum.spv --buffer values=values.npy --value total=0 --workgroups 16"
    )


def test_ballot_is_saved_in_the_form_of_its_input(command, lavapipe):
    Path("items").write_bytes(np.arange(32, dtype="<u4").tobytes())
    np.save("lanes.npy", np.zeros((32, 4), "u4"))
    assert command("run ballot.spv --buffer 0:0=items --buffer lanes=lanes.npy -o out") == ""
    assert Path("out/0_0.bin").read_bytes() == Path("items").read_bytes()
    assert np.load("out/lanes.npy")[3].tolist() == [1, 0, 3, lavapipe.limit("subgroupSize")]


def test_buffer_reference(command):
    text = 'run buffer_reference.spv --value job={"samples":"&at","gain":2.5} --value at=[1,2,3,4] --format json'
    assert json.loads(command(text))["at"] == [2.5, 5, 7.5, 10]


def test_linked_list(command):
    nodes = [{"next": f"&nodes+{at}", "weight": weight} for at, weight in [(16, 5), (32, 7), (0, 30)]]
    Path("nodes.json").write_text(json.dumps(nodes))
    command(
        'run linked_list.spv --buffer nodes=nodes.json --value chain={"first":"&nodes","count":3} --value total=0 -o .'
    )
    assert Path("total.json").read_text() == "42\n"


def test_arrays_of_buffers_and_constants(command, compute):
    shader = compute(
        """layout(binding = 0) buffer Part { int value; } parts[2]; layout(push_constant) uniform P { int add; };
        layout(constant_id = 0) const int TIMES = 1; void main() { parts[1].value = parts[0].value * TIMES + add; }"""
    )
    Path("shader").write_bytes(shader.data)
    printed = command("run shader --value parts[0]=4 --value parts[1]=0 --push add=1 --constant TIMES=10")
    assert printed == "parts[0] = 4\nparts[1] = 41\n"


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("", 2, "'Total' (set 0, binding 1), which was not given"),
        ("--buffer total=absent.npy", 2, "absent.npy"),
        ("--buffer total=short.npy", 2, "cannot read short.npy"),
        ("--value total={", 2, "cannot read total as JSON"),
        ("--value values=[1]", 2, "given twice"),
        ("--value total[1]=0", 2, "in order"),
        ("--value total=0 --workgroups 1,4000000000", 1, "error[device-limit]"),
    ],
)
def test_refusals(command, options, status, message):
    Path("short.npy").write_bytes(Path("values.npy").read_bytes()[:200])
    assert message in command(f"run atomic_sum.spv --buffer values=values.npy {options}", status)


def test_a_capture_loads_as_the_local_device(command, lavapipe):
    command("devices --capture mine.json")
    assert load_device("mine.json").to_dict() == lavapipe.to_dict()
    assert not lavapipe.is_profile
    assert lavapipe.name in command("devices").splitlines()[-1]
    command("check atomic_sum.spv --device local --device mine.json")


def test_a_capture_agrees_with_vulkaninfo(command, lavapipe, tmp_path):
    support.run_tool("vulkaninfo", "--json", "-o", tmp_path / "report.json")
    report = load_device(str(tmp_path / "report.json"))
    assert (report.name, report.vulkan, report.extensions) == (lavapipe.name, lavapipe.vulkan, lavapipe.extensions)
    # A capture leaves out formats.
    assert {item for item in report.limits.items() if "VK_FORMAT" not in item[0]} <= lavapipe.limits.items()
    command("devices --capture mine.json")
    assert stated_features("report.json") <= stated_features("mine.json")


def stated_features(path):
    structs = json.loads(Path(path).read_text())["capabilities"]["device"]["features"]
    return {pair for members in structs.values() for pair in members.items()}

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import support

import shadewright as sw
from shadewright.runtime import process
from shadewright.runtime.local import choose
from shadewright.runtime.messages import Adapter, Capture, Job, Memory, Program, Setup
from shadewright.runtime.process import DRIVER

CORE = support.CASES / "core"
PRELUDE = f"""
import os, sys
import shadewright as sw
from shadewright.runtime.process import DRIVER
def total():
    return int(sw.run({str(CORE / "atomic_sum.spv")!r}, {{"values": [1, 2], "total": 0}})["total"])
"""


def total(count):
    return sw.run(CORE / "atomic_sum.spv", {"values": np.ones(count, "f4"), "total": 0})["total"]


def script(tmp_path, text):
    path = tmp_path / "script.py"
    path.write_text(PRELUDE + text)
    done = subprocess.run([sys.executable, path], capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def failure(call):
    with pytest.raises(sw.ShaderError) as caught:
        call()
    assert total(3) == 3
    return caught.value.report.diagnostics[0]


@pytest.mark.usefixtures("lavapipe")
class TestOnLavapipe:
    def test_a_crash_is_a_diagnostic(self):
        buffers = {"chain": {"first": 8, "count": 2}, "total": 0}
        found = failure(lambda: sw.run(CORE / "linked_list.spv", buffers))
        assert (found.code, found.file) == ("driver-crash", str(CORE / "linked_list.spv"))

    def test_the_time_limit(self, compute):
        # Lavapipe cuts endless loops short, so the work is merely enormous.
        shader = compute("layout(binding = 0) buffer B { uint n; }; void main() { atomicAdd(n, 1); }")
        assert failure(lambda: sw.run(shader, {"n": 0}, (65535, 30000), timeout=0.3)).code == "driver-timeout"

    @pytest.mark.skipif(os.name != "posix", reason="uses SIGSTOP")
    def test_the_time_limit_while_a_buffer_is_sent(self):
        total(1)
        DRIVER._child.process.send_signal(signal.SIGSTOP)
        buffers = {"values": np.ones(1 << 22, "f4"), "total": 0}
        assert failure(lambda: sw.run(CORE / "atomic_sum.spv", buffers, timeout=0.2)).code == "driver-timeout"

    @pytest.mark.parametrize("timeout", [None, 1e9, float("inf")])
    def test_no_time_limit(self, timeout):
        assert sw.run(CORE / "atomic_sum.spv", {"values": [1, 2], "total": 0}, timeout=timeout)["total"] == 3

    @pytest.mark.parametrize("is_staged", [False, True])
    def test_buffers_of_one_size_in_turn(self, is_staged, compute, monkeypatch):
        if is_staged:
            # As on a discrete GPU, no memory is fit for both sides.
            hide = "from shadewright.runtime import storage; storage._SHARED = -1; from shadewright"
            monkeypatch.setattr(process, "_BOOT", process._BOOT.replace("from shadewright", hide))
            monkeypatch.setenv("VK_ANOTHER_CHILD", "staged")
        shader = compute("""
            layout(local_size_x = 64) in;
            layout(binding = 0) readonly buffer A { uint a[]; }; layout(binding = 1) buffer B { uint b[]; };
            void main() { b[gl_GlobalInvocationID.x] += a[gl_GlobalInvocationID.x]; }""")
        random, rounds = np.random.default_rng(1), []
        for count in 64, 64, 1 << 20, 1 << 20, 64:
            a, b = random.integers(1 << 30, size=(2, count), dtype="u4")
            rounds.append((a[::-1], b, b.copy(), sw.run(shader, {"a": a[::-1], "b": b}, count // 64)))
        for a, b, before, result in rounds:
            assert np.array_equal(result["b"], a + before)
            assert np.array_equal(result["a"], a)
            assert np.array_equal(b, before)

    def test_a_buffer_that_is_only_read_comes_back_as_a_copy(self, compute):
        shader = compute("layout(binding = 0) readonly buffer A { uint a[]; }; void main() { uint n = a[0]; }")
        given = np.arange(4, dtype="u4")
        result = sw.run(shader, {"a": given})["a"]
        result += 1
        assert (given.tolist(), result.tolist()) == ([0, 1, 2, 3], [1, 2, 3, 4])

    @pytest.mark.skipif(os.name != "posix", reason="closes descriptors")
    def test_a_program_without_standard_streams(self, tmp_path):
        script(tmp_path, "os.closerange(0, 3); os._exit(total() != 3)")

    def test_an_error_of_the_driver(self):
        # It fails before it has taken the buffer, which is more than the socket holds.
        setup, memories = Setup(0, ("VK_EXT_absent",), ()), [Memory("large", 1 << 24, False)]
        job = Job(setup, Program(b"", "", (), (), 0, 0), memories, [], [], b"", (1, 1, 1))
        found = failure(lambda: DRIVER.ask(job, sent=[bytes(1 << 24)]))
        assert (found.code, found.message.split()[-1]) == ("driver-error", "VK_ERROR_EXTENSION_NOT_PRESENT")

    def test_threads_share_one_child(self):
        DRIVER.ask(Capture(0))
        child = DRIVER._child
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(total, range(24))) == list(range(24))
        assert DRIVER._child is child

    @pytest.mark.skipif(os.name != "posix", reason="uses fork")
    def test_fork_and_exit_in_a_script_without_a_main_guard(self, tmp_path):
        text = """
print(total(), flush=True)
first = DRIVER._child.process.pid
if not os.fork():
    print(total(), DRIVER._child.process.pid != first, flush=True)
    sys.exit()
os.wait()
print(total(), DRIVER._child.process.pid == first, first)
"""
        *printed, child = script(tmp_path, text)
        assert printed == ["3", "3", "True", "3", "True"]
        with pytest.raises(ProcessLookupError):
            os.kill(int(child), 0)

    def test_the_child_ends_when_its_pipe_closes(self, tmp_path):
        text = "total(); DRIVER._child.process.stdin.close(); print(DRIVER._child.process.wait(60), total())"
        assert script(tmp_path, text) == ["0", "3"]

    def test_a_missing_driver(self, monkeypatch, tmp_path):
        monkeypatch.setenv("VK_DRIVER_FILES", str(tmp_path / "absent.json"))
        with pytest.raises(sw.NoDeviceError, match=r"no Vulkan driver .*absent\.json.*lavapipe"):
            total(1)


@pytest.mark.parametrize(("error", "advice"), [("ImportError", r"shadewright\[run\]"), ("OSError", "loader.*lavapipe")])
def test_a_missing_binding_or_loader(error, advice, monkeypatch, tmp_path):
    (tmp_path / "vulkan.py").write_text(f"raise {error}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("VK_ANOTHER_CHILD", error)
    with pytest.raises(sw.NoDeviceError, match=advice):
        sw.check(CORE / "atomic_sum.spv", device="local")


@pytest.mark.parametrize(
    ("name", "setting", "number"),
    [("local", "", 2), ("local#0", "", 0), ("local#intel", "cpu", 1), ("local", "cpu", 0), ("local#4090", "", 2)],
)
def test_choosing_among_devices(name, setting, number, monkeypatch):
    monkeypatch.setenv("SHADEWRIGHT_DEVICE", setting)
    rows = [("llvmpipe", "cpu"), ("Intel UHD 630", "integrated"), ("GeForce RTX 4090", "discrete")]
    assert choose(name, [Adapter(index, *row, "1.3.0") for index, row in enumerate(rows)]).number == number

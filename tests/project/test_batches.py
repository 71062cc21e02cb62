import multiprocessing
import os
import pickle
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest

import shadewright as sw
from shadewright.project.cache import Cache
from shadewright.project.contents import Contents
from shadewright.project.pool import LocalPool
from shadewright.project.tasks import Task

SIZED = '#version 450\n#include "size.glsl"\nvoid main() { float cells[SIZE]; }\n'
FILES = {"src/a.comp": SIZED, "size.glsl": "?", "lib/size.glsl": '#include "deep/more.glsl"', "lib/deep/more.glsl": ""}
ENDLESS = f"[[permutations]]\nshader = 'a.comp'\nmatrix = {{ SIZE = {list(range(1, 1000))}, B = {list(range(1000))} }}"


def jobs(sizes=range(-2, 30)):
    return sw.permutations(sw.load("src/a.comp", include_dirs=["lib"]), {"SIZE": sizes})


def outcomes(results):
    return [(each.variant, [report.to_dict() for report in each.reports]) for each in results]


@pytest.fixture
def computed(monkeypatch):
    """The shaders that were not found in the cache."""
    names, run = [], Task.run
    monkeypatch.setattr(
        Task, "run", lambda task, shaders, *rest: names.append(shaders[0].name) or run(task, shaders, *rest)
    )
    return names


def test_every_executor_gives_the_same_results_in_order(write):
    write(FILES)
    alone = outcomes(sw.check_all(jobs(), devices=["webgpu", "android-2022"]))
    assert [reports[1]["ok"] for _, reports in alone] == [size > 0 for size in range(-2, 30)]
    for executor in ThreadPoolExecutor(3), LocalPool(2):
        with executor:
            assert (
                outcomes(sw.check_all(jobs(), devices=["webgpu", "android-2022"], executor=executor, workers=2))
                == alone
            )


def test_jobs_are_taken_only_as_they_are_needed(write):
    write(FILES)
    pending = iter(list(jobs(range(1, 20_000))))
    with ThreadPoolExecutor(1) as executor, closing(sw.check_all(pending, executor=executor)) as results:
        assert next(results).ok
    assert len(list(pending)) > 18_000


def test_dask_workers_need_no_files(write, command, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    project = Path.cwd()
    write({**FILES, "shadewright.toml": "include_dirs = ['lib']\ndefines.SIZE = 3\ndevices = ['android-2022']"})
    monkeypatch.chdir(tmp_path)
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        monkeypatch.chdir(project)
        assert "src/a.comp: valid" in command(f"check --no-cache --scheduler {cluster.scheduler_address}")
        command(f"compile -o out --no-cache --scheduler {cluster.scheduler_address}")
    assert sw.check("out/src/a.comp.spv").ok


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="the workers must inherit the test's patch")
def test_a_dead_worker_costs_one_job(write, monkeypatch):
    write(FILES)
    run = Task.run
    monkeypatch.setattr(
        Task,
        "run",
        lambda task, shaders, *rest: os._exit(9) if shaders[0].defines["SIZE"] == "7" else run(task, shaders, *rest),
    )
    with LocalPool(2) as pool:
        failed = [each for each in sw.check_all(jobs(range(1, 40)), executor=pool, workers=2) if not each.ok]
    assert [(each.variant, each.reports[0].diagnostics[0].code) for each in failed] == [({"SIZE": 7}, "crash")]


def test_an_unreadable_file_does_not_stop_the_rest(write, command):
    write(FILES)
    text = command("check absent.comp src/a.comp -Ilib -DSIZE=1", 2)
    assert "src/a.comp: valid" in text
    assert "absent.comp: No such file" in text


def started(*arguments):
    """A shell's background job ignores Ctrl-C, and would pass that on."""
    return subprocess.Popen(
        [sys.executable, "-m", "shadewright", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env={**os.environ, "PYTHONUNBUFFERED": ""},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_ctrl_c_stops_the_workers_quietly(write):
    write({**FILES, "shadewright.toml": f"include_dirs = ['lib']\n{ENDLESS}"})
    with started("check", "-j2") as process:
        while process.poll() is None and not any(each.stat().st_size > 200_000 for each in Path().glob(".*/*-wal")):
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate(timeout=30)[0], process.returncode) == ("", 130)


def test_watching_follows_headers_new_files_and_the_configuration(write):
    write({**FILES, "shadewright.toml": "include_dirs = ['lib']\ndefines.SIZE = 1"})
    with started("check", "--watch") as process:

        def verdict():
            return [*iter(process.stdout.readline, "watching for changes; Ctrl-C stops\n")][-1]

        try:
            assert verdict() == "src/a.comp: valid\n"
            for name, text, expected in [
                ("lib/deep/more.glsl", "#error", "src/a.comp: invalid\n"),
                ("src/size.glsl", "", "src/a.comp: valid\n"),
                ("b.wgsl", "fn f() {}", "2 shaders: 2 valid\n"),
                (
                    "shadewright.toml",
                    "pahts = []",
                    "error: shadewright.toml: unknown key `pahts`; did you mean `paths`?\n",
                ),
            ]:
                write({"next": text})
                os.replace("next", name)
                assert verdict() == expected
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("change", "flags"),
    [
        ({"src/a.comp": SIZED + "\n"}, ""),
        ({"lib/deep/more.glsl": " "}, ""),
        ({"src/size.glsl": ""}, ""),
        ({}, "-DOTHER"),
        ({}, "--target vulkan1.2"),
        ({}, "--device android-2022"),
        ({}, "--scalar-block-layout"),
        ({}, "--amb"),
    ],
)
def test_the_cache_misses_when_any_input_changes(write, command, computed, change, flags):
    write(FILES)
    line = "check src -Ilib -DSIZE=1 --cache-dir kept"
    assert command(line) == command(line)
    assert computed == ["src/a.comp"]
    write(change)
    command(f"{line} {flags}")
    assert len(computed) == 2


def would_be_read(path):
    with closing(Cache("kept")) as cache:
        return Contents(cache, "kept").of(path, False).data is not None


def let_the_clock_tick():
    Path("tick").touch()
    before = Path("tick").stat().st_ctime_ns
    while Path("tick").stat().st_ctime_ns == before:
        os.utime("tick")


@pytest.mark.skipif(os.name != "posix", reason="needs a change time")
def test_an_unchanged_file_is_not_read(write, command, computed):
    write(FILES)
    let_the_clock_tick()
    line = "check src -Ilib -DSIZE=1 --cache-dir kept"
    assert command(line) == command(line)
    assert not would_be_read("src/a.comp")
    write({"src/a.comp": SIZED})
    assert would_be_read("src/a.comp")
    command(line)
    assert computed == ["src/a.comp"]
    write({"lib/deep/more.glsl": "#error"})
    command(line, 1)


@pytest.mark.parametrize("is_settled", [False, True])
def test_an_edit_that_keeps_the_size_and_time_is_seen(write, is_settled):
    for turn in range(20):
        write({"a.wgsl": ["const a = 1;", "const a = b;"][turn % 2]})
        os.utime("a.wgsl", (1e9, 1e9))
        if is_settled:
            let_the_clock_tick()
        assert [each.ok for each in sw.check_all(["a.wgsl"], cache="kept")] == [turn % 2 == 0]


def test_a_file_as_new_as_the_run_is_not_believed(write):
    def written_meanwhile():
        write({"a.wgsl": "const a = 1;"})
        yield "a.wgsl"

    list(sw.check_all(written_meanwhile(), cache="kept"))
    assert would_be_read("a.wgsl")


def test_the_cache_misses_in_another_version(write, computed, monkeypatch):
    write(FILES)
    first = [each.output.code for each in sw.compile_all(jobs([1]), cache="kept")]
    assert [each.output.code for each in sw.compile_all(jobs([1]), cache="kept")] == first
    monkeypatch.setattr(sw, "__version__", "99")
    list(sw.compile_all(jobs([1]), cache="kept"))
    assert len(computed) == 2


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_cache_gives_the_right_results(write, seed):
    write(FILES)
    expected, chance = outcomes(sw.check_all(jobs(), cache="kept")), random.Random(seed)
    data = bytearray(Path("kept/results.sqlite").read_bytes())
    for _ in range(4**seed):
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    Path("kept/results.sqlite").write_bytes(data[: len(data) // 2] if seed == 0 else data)
    assert [outcomes(sw.check_all(jobs(), cache="kept")) for _ in range(2)] == [expected] * 2


def test_a_cache_cannot_run_code(write):
    class Planted:
        def __reduce__(self):
            return shutil.rmtree, ("src",)

    write(FILES)
    data, cache = pickle.dumps(Planted()), Cache("kept")
    with closing(sqlite3.connect("kept/results.sqlite")) as database, database:
        database.execute("INSERT INTO results VALUES (?, ?, ?)", (b"slot", sha256(b"inputs" + data).digest(), data))
    with closing(cache):
        assert cache.get(b"slot", b"inputs") is None
    assert Path("src").exists()


def test_concurrent_runs_share_a_cache(write, command, computed):
    write(
        {
            **FILES,
            "shadewright.toml": f"include_dirs = ['lib']\n{ENDLESS.split('matrix')[0]}matrix.SIZE = {list(range(60))}",
        }
    )
    runs = [started("check", "-j1") for _ in range(3)]
    assert {each.communicate()[0] for each in runs} == {command("check", 1)}
    assert computed == []


@pytest.mark.parametrize(
    "text",
    [
        '/* include <it> or < */ #include "h.glsl"',
        '#include /* not "g.glsl"\n */ "h.glsl"',
        '// include x < y\r#inc\\\rlude "h.glsl"',
        '#include\t\\\r\n  "h.glsl"',
    ],
)
def test_a_cached_run_finds_every_header(write, command, text):
    write({"a.comp": f"#version 450\n{text}\n", "h.glsl": "void main() {}"})
    assert command("check a.comp") == command("check a.comp --cache-dir kept")


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs a name for a pipe")
def test_a_pipe_beside_an_unchanged_file_is_read_once(write, command):
    write({"a.vert": "#version 450\nvoid main() {}"})
    let_the_clock_tick()
    command("check a.vert --cache-dir kept")
    source, sink = os.pipe()
    with open(source, "rb"):
        with open(sink, "w") as pipe:
            pipe.write("#version 450\n#pragma shader_stage(fragment)\nvoid main() {}")
        command(f"check --pipeline a.vert /dev/fd/{source} --cache-dir kept")

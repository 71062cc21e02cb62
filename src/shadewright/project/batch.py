"""Runs a task on many jobs: from the cache, in this process or on workers, and always in order and in flat memory."""

from __future__ import annotations

import marshal
import os
import time
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Final, final

import shadewright
from shadewright.api.options import ConstantValues, DeviceOrName, ShaderOrPath, load_device
from shadewright.api.shader import GLSL, Shader
from shadewright.base.rules import Rules
from shadewright.project.jobs import Job, Result
from shadewright.project.tasks import Task

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

    from shadewright.project.cache import Cache
    from shadewright.project.contents import Content, Contents
    from shadewright.project.headers import Headers, Snapshot

# Starting workers takes a few hundredths of a second, which less work than this would not repay.
_SECONDS_ALONE: Final = 0.1
_SECONDS_IN_A_CHUNK: Final = 0.025
_LONGEST_CHUNK: Final = 250
_CHUNKS_FOR_EACH_WORKER: Final = 4


def check_all(
    jobs: Iterable[Job | ShaderOrPath],
    target: str | None = None,
    devices: Sequence[DeviceOrName] = (),
    entry: str | None = None,
    constants: ConstantValues = None,
    rules: Rules | None = None,
    grammar: str | None = None,
    workers: int = 1,
    executor: Executor | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> Generator[Result, None, None]:
    """A result for each job, in order, as soon as it is known. No shader stops the rest.

    `workers` is how many processes may be started, or how many `executor` has. `cache` is a folder.
    """
    loaded = [load_device(device) for device in devices]
    options = {"target": target, "devices": loaded, "entry": entry, "constants": constants, "rules": rules}
    return Batch(Task("check", {**options, "grammar": grammar}), workers, executor, cache).run(jobs)


def compile_all(
    jobs: Iterable[Job | ShaderOrPath],
    workers: int = 1,
    executor: Executor | None = None,
    cache: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Generator[Result, None, None]:
    """As `check_all`, with the options of `compile`."""
    if options.get("device") is not None:
        options["device"] = load_device(options["device"])
    return Batch(Task("compile", options), workers, executor, cache).run(jobs)


@final
class _Entry:
    """`slot` and `inputs` are its place in the cache and the hash of all that decides its result."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.shaders: list[Shader] = []
        self.snapshots: list[Snapshot] = []
        self.slot = b""
        self.inputs = b""
        self.result: Result | None = None
        self.is_fresh = False


@final
class Batch:
    """With `headers`, which a cache or an executor implies, each job carries copies of what it could include."""

    def __init__(
        self,
        task: Task,
        workers: int = 1,
        executor: Executor | None = None,
        cache: str | os.PathLike[str] | None = None,
        headers: Headers | None = None,
    ) -> None:
        self._task = task
        self._workers = workers
        self._executor = executor
        # A grammar's files are not part of the key.
        self._cache_folder = None if cache is None or task.options.get("grammar") else os.fspath(cache)
        self._headers = headers
        self._cache: Cache | None = None
        self._contents: Contents | None = None
        self._task_key = b""
        self._seconds = 0.0
        self._computed = 0
        self._sent: deque[tuple[list[_Entry], Future[tuple[list[Result], float]] | None]] = deque()

    def run(self, jobs: Iterable[Job | ShaderOrPath]) -> Generator[Result, None, None]:
        given = self._executor
        self._open()
        chunk: list[_Entry] = []
        unknown = 0
        try:
            for job in jobs:
                entry = self._prepare(job if isinstance(job, Job) else Job([job]))
                if self._executor is None and (entry.result is not None or self._ran_here(entry)):
                    yield self._finish(entry)
                    continue
                chunk.append(entry)
                unknown += entry.result is None
                is_worth_sending = unknown * self._seconds >= _SECONDS_IN_A_CHUNK * self._computed
                if is_worth_sending or len(chunk) >= _LONGEST_CHUNK:
                    self._sent.append((chunk, self._submit(chunk)))
                    chunk, unknown = [], 0
                while len(self._sent) > _CHUNKS_FOR_EACH_WORKER * self._workers:
                    yield from self._receive()
            self._sent.append((chunk, self._submit(chunk)))
            while self._sent:
                yield from self._receive()
        finally:
            self._close(given)

    def _open(self) -> None:
        if self._headers is None and (self._cache_folder is not None or self._executor is not None):
            from shadewright.project.headers import Headers

            self._headers = Headers()
        if self._cache_folder is not None:
            from shadewright.project.cache import Cache
            from shadewright.project.contents import Contents

            self._cache = Cache(self._cache_folder)
            self._contents = Contents(self._cache, self._cache_folder)
            self._task_key = _digest([repr([self._task.action, _plain(self._task.options)])])

    def _close(self, given: Executor | None) -> None:
        for _, future in self._sent:
            if future is not None:
                future.cancel()
        if self._cache is not None:
            self._cache.close()
        if self._executor is not None and given is None:
            self._executor.shutdown(cancel_futures=True)

    def _prepare(self, job: Job) -> _Entry:
        entry = _Entry(job)
        try:
            if self._contents is None:
                entry.shaders = job.read()
                entry.snapshots = [self._headers.snapshot(each) for each in entry.shaders] if self._headers else []
            else:
                contents = {path: self._contents.of(path, False) for path in job.files()}
                self._look_up(entry, contents)
                # A result is stored under the bytes that it was computed from, whatever the file held a moment ago.
                if entry.result is None and (unread := [path for path, each in contents.items() if each.data is None]):
                    contents |= {path: self._contents.of(path, True) for path in unread}
                    self._look_up(entry, contents)
                if entry.result is not None:
                    return entry
                entry.shaders = job.read({path: each.data or b"" for path, each in contents.items()})
        except OSError as error:
            entry.result = Result([], None, error)
            return entry
        for index, snapshot in enumerate(entry.snapshots):
            if entry.shaders[index].language == GLSL:
                entry.shaders[index] = entry.shaders[index].with_files(snapshot.files)
        return entry

    def _look_up(self, entry: _Entry, contents: dict[str, Content]) -> None:
        """Finds its key and its result."""
        assert self._cache is not None and self._headers is not None
        job = entry.job
        inputs: list[object] = [shadewright.__version__, self._task_key, job.is_pipeline]
        inputs += [(path, each.digest) for path, each in contents.items()]
        entry.snapshots = []
        for source in job.shaders:
            if isinstance(source, Shader):
                shader, names = job.load.shader(source, job.variant), None
            else:
                # An empty shader has all the settings that the file would be read with.
                path = os.fspath(source)
                shader, names = job.load.from_glsl("", path, job.variant), contents[path].names
            entry.snapshots.append(self._headers.snapshot(shader, names))
            inputs += [shader.__getstate__(), entry.snapshots[-1].digest, job.load.files(source)]
        entry.slot, entry.inputs = _digest([self._task_key, job.label]), _digest(inputs)
        entry.result = self._cache.get(entry.slot, entry.inputs)

    def _ran_here(self, entry: _Entry) -> bool:
        """False once workers have been started instead."""
        if self._workers > 1 and self._seconds > _SECONDS_ALONE:
            from shadewright.project.pool import LocalPool

            self._executor = LocalPool(self._workers)
            return False
        start = time.perf_counter()
        entry.result, entry.is_fresh = self._task.run(entry.shaders, entry.job.is_pipeline), True
        self._seconds += time.perf_counter() - start
        self._computed += 1
        return True

    def _submit(self, chunk: list[_Entry]) -> Future[tuple[list[Result], float]] | None:
        jobs = [(entry.shaders, entry.job.is_pipeline) for entry in chunk if entry.result is None]
        return self._executor.submit(self._task.run_all, jobs) if self._executor is not None and jobs else None

    def _receive(self) -> list[Result]:
        chunk, future = self._sent.popleft()
        if future is not None and self._store(chunk, future) is not None:
            # Any job in flight may have killed the worker, so each gets a try of its own.
            for entry in chunk:
                future = self._submit([entry])
                error = None if future is None else self._store([entry], future)
                if error is not None:
                    entry.result = self._task.crashed(entry.shaders, error)
        return [self._finish(entry) for entry in chunk]

    def _store(self, chunk: list[_Entry], future: Future[tuple[list[Result], float]]) -> BaseException | None:
        """Gives the error instead, if the worker failed."""
        error = future.exception()
        if error is None:
            results, seconds = future.result()
            self._seconds += seconds
            self._computed += len(results)
            for entry, result in zip([each for each in chunk if each.result is None], results, strict=True):
                entry.result, entry.is_fresh = result, True
        return error

    def _finish(self, entry: _Entry) -> Result:
        result = entry.result
        assert result is not None
        if self._cache is not None and entry.is_fresh and result.error is None and not _has_crashed(result):
            self._cache.put(entry.slot, entry.inputs, result)
        result.name, result.variant, result.is_pipeline = entry.job.name, entry.job.variant, entry.job.is_pipeline
        return result


def _has_crashed(result: Result) -> bool:
    return any(each.code == "crash" for report in result.reports for each in report.diagnostics)


def _digest(parts: list[Any]) -> bytes:
    from hashlib import sha256

    # Version 2 writes equal values alike, whether or not they are one object.
    return sha256(marshal.dumps(parts, 2)).digest()


def _plain(value: Any) -> object:
    """With each device spelled out."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return value.to_dict() if hasattr(value, "to_dict") else value

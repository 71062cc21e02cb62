"""What `check` and `compile` share: workers, the cache, a progress bar and watching."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Final

from shadewright.base.diagnostics import UsageError
from shadewright.cli import arguments, output
from shadewright.project.batch import Batch
from shadewright.project.jobs import Job, Result
from shadewright.project.tasks import Task

if TYPE_CHECKING:
    from concurrent.futures import Executor

_SECONDS_BETWEEN_LOOKS: Final = 0.25
_FEWEST_FOR_A_BAR: Final = 20


def add_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("batches")
    group.add_argument("-j", "--jobs", type=int, metavar="N", help="the most worker processes; by default one a core")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    group.add_argument("--cache-dir", metavar="DIR", help="by default .shadewright_cache, beside the configuration")
    group.add_argument("--no-cache", action="store_true")
    group.add_argument("--watch", action="store_true", help="run again whenever an input changes")
    parser.set_defaults(headers=None)


def results(task: Task, jobs: Callable[[], Iterable[Job]], options: Namespace) -> Iterator[Result]:
    """`jobs` is called twice if a progress bar needs their number."""
    is_one_file = len(options.paths) == 1 and not os.path.isdir(options.paths[0])
    default_cache = None if is_one_file and not options.watch else arguments.project_of(options).cache
    cache = None if options.no_cache else options.cache_dir or default_cache
    with _workers(options) as (workers, executor):
        running = Batch(task, workers, executor, cache, options.headers).run(jobs())
        with contextlib.closing(running):
            total = sum(1 for _ in jobs()) if sys.stderr.isatty() else 0
            if total < _FEWEST_FOR_A_BAR:
                yield from running
                return
            from tqdm import tqdm

            # Its monitor is a thread, which forked workers must not inherit.
            tqdm.monitor_interval = 0
            yield from tqdm(running, total=total, unit=" shaders", delay=0.3, leave=False)


@contextlib.contextmanager
def _workers(options: Namespace) -> Iterator[tuple[int, Executor | None]]:
    if options.scheduler is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        yield max(options.jobs or cores or 1, 1), None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError("--scheduler needs Dask; install Shadewright with its `dask` extra") from error
    try:
        client = Client(options.scheduler, timeout=10)
    except ValueError as error:
        raise UsageError(f"{options.scheduler} is not a scheduler's address: {error}") from error
    with client:
        yield max(options.jobs or sum(client.nthreads().values()), 1), client.get_executor(pure=False)


def run_or_watch(once: Callable[[Namespace], int], options: Namespace) -> int:
    if not options.watch:
        return once(options)
    if "-" in options.paths:
        raise UsageError("standard input cannot be watched")
    from shadewright.project.headers import Headers

    while True:
        # Each run reads the configuration anew.
        fresh = Namespace(**{**vars(options), "headers": Headers()})
        inputs = _stamps(_inputs(options))
        try:
            once(fresh)
        except (UsageError, OSError) as error:
            output.complain(error)
        headers = _stamps(fresh.headers.tried)
        sys.stdout.flush()
        print("watching for changes; Ctrl-C stops", file=sys.stderr)
        is_stale = fresh.headers.have_changed()
        while not is_stale and inputs == _stamps(_inputs(options)) and headers == _stamps(headers):
            time.sleep(_SECONDS_BETWEEN_LOOKS)


def _inputs(options: Namespace) -> list[str]:
    """While the configuration is broken, its error stands for them."""
    try:
        project = arguments.project_of(Namespace(**vars(options)))
        given = options.device if isinstance(options.device, list) else [options.device or ""]
        devices = [name.partition("#")[0] for name in [*project.devices, *given]]
        stages = [str(stage) for pipeline in project.pipelines() for stage in pipeline.shaders]
        files = [file for path in [*stages, *project.files(options.paths)] for file in project.loader.files(path)]
        return [project.file or "", *devices, *files]
    except (UsageError, OSError) as error:
        return [str(error)]


def _stamps(paths: Iterable[str]) -> dict[str, tuple[int, int] | None]:
    stamps: dict[str, tuple[int, int] | None] = dict.fromkeys(paths)
    for path in stamps:
        with contextlib.suppress(OSError, ValueError):
            status = os.stat(path)
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps

"""Runs a job on each file, in other processes where that pays, and reports in the order of the files."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple, TypeVar

from .. import garbage
from .inputs import STDIN, expand
from .progress import Progress
from .terminal import Console
from .usage import UsageError

T = TypeVar("T")

_BYTES_PER_PROCESS = 100_000  # take about as long as a process needs to load the catalog
_BYTES_PER_FILE = 10_000  # what any file costs, on top of its size
_collector = garbage.Collector()


class Failure(NamedTuple):
    path: str
    message: str


class Batch:
    def __init__(self, arguments: Sequence[str], jobs: int | None, console: Console) -> None:
        self.console = console
        self.paths = expand(arguments, console.warn)
        self.failures: list[Failure] = []
        self._jobs = jobs

    def run(self, verb: str, job: Callable[[str], T], report: Callable[[T], None]) -> None:
        """`job` must pickle, and print nothing. After a `UsageError` from either, the other files are still done."""
        progress, ready, reported = Progress(self.console.err, verb, self.paths), dict[int, T | UsageError](), 0
        with self._results(partial(_attempt, job)) as results:
            try:
                if self.console.err.takes_escapes and not (STDIN in self.paths and sys.stdin.isatty()):
                    progress.start()
                for index, result in results:
                    ready[index] = result
                    progress.done += 1
                    while reported in ready:
                        with progress.reporting():
                            self._report(self.paths[reported], ready.pop(reported), report)
                        reported += 1
            finally:
                progress.end()

    def _report(self, path: str, result: T | UsageError, report: Callable[[T], None]) -> None:
        try:
            if isinstance(result, UsageError):
                raise result
            report(result)
        except UsageError as error:
            if all(str(error) != each.message for each in self.failures):  # a bad mlir-gpu.toml fails many files
                self.console.complain(str(error))
            self.failures.append(Failure(path, str(error)))

    def _results(self, job: Callable[[str], T]) -> AbstractContextManager[Iterator[tuple[int, T]]]:
        if (count := self._processes()) < 2:
            return nullcontext(enumerate(map(job, self.paths)))
        from .pool import in_parallel

        return in_parallel(job, self.paths, count)

    def _processes(self) -> int:
        if any(path == STDIN or path.startswith("/dev/") for path in self.paths):  # only this process can read them
            return 1
        weight = sum(_BYTES_PER_FILE + os.path.getsize(path) for path in self.paths if os.path.isfile(path))
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        return min(len(self.paths), self._jobs or min(cores, weight // _BYTES_PER_PROCESS))


def _attempt(job: Callable[[str], T], path: str) -> T | UsageError:
    """Garbage is collected before a file and not after it, so that the last document is never taken apart."""
    if _collector.is_due:
        _collector.collect()
    with garbage.paused():
        try:
            return job(path)
        except UsageError as error:
            return error
        finally:
            _collector.keep(path)
            _collector.release(path)

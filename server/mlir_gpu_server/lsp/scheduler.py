"""Shares the documents between the thread that reads the client's messages and one for long work.

They take turns, so nothing else needs a lock. The reader always comes first: long work pauses at its next checkpoint,
and starts again if its document has changed in the meantime.
"""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from mlir_gpu_grammar.pacing import Interrupted, at_checkpoints

T = TypeVar("T")

HEAD_START = 0.005  # seconds; most requests are done by then, and never pay for a change of threads


@dataclass(eq=False)
class _Job:
    work: Callable[[], Any]
    stamp: Callable[[], object]  # changes when what the work has read so far goes stale
    due: float  # 0 for a request, which goes before all checks
    future: Future[Any] = field(default_factory=Future)


class Scheduler:
    def __init__(self, after_each: Callable[[], None] = lambda: None) -> None:
        self._after_each = after_each
        self._turn = threading.Condition(threading.Lock())
        self._jobs: dict[Hashable, _Job] = {}
        self._running: tuple[Hashable, _Job] | None = None
        self._reader_wants_turn = False
        self._wakes_at = 0.0
        self._head_start = HEAD_START
        self._thread: threading.Thread | None = None

    def take_turn(self) -> None:
        """For the reader, before it touches a document."""
        self._reader_wants_turn, self._head_start = True, HEAD_START
        if not self._turn.acquire(blocking=False):
            at_checkpoints(self._give_way, self._thread.ident if self._thread else None)
            self._turn.acquire()
            at_checkpoints(None)

    def end_turn(self) -> None:
        self._reader_wants_turn = False
        if self._running or any(job.due < self._wakes_at for job in self._jobs.values()):
            self._turn.notify()
        self._turn.release()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For any other thread, to add a job. Long work may be paused meanwhile, so it must not touch a document."""
        with self._turn:
            yield
            self._turn.notify()

    def answer(self, work: Callable[[], T], stamp: Callable[[], object], is_slow: bool = False) -> T | Future[T]:
        """At once if that is quick. Cancelling the future stops the work."""
        deadline = time.monotonic() + self._head_start

        def watch_the_clock() -> None:
            if time.monotonic() > deadline:
                self._head_start /= 2  # or a run of slow requests would hold up the edit after them
                raise Interrupted

        at_checkpoints(watch_the_clock)
        try:
            with suppress(Interrupted):
                if not is_slow:
                    return work()
            return self._add(object(), _Job(work, stamp, 0))
        finally:
            at_checkpoints(None)

    def later(self, key: Hashable, delay: float, work: Callable[[], T], stamp: Callable[[], object]) -> Future[T]:
        """Takes the place of any work under the same key."""
        self.drop(key)
        return self._add(key, _Job(work, stamp, time.monotonic() + delay))

    def drop(self, key: Hashable) -> None:
        if job := self._jobs.pop(key, None):
            job.future.cancel()

    def _add(self, key: Hashable, job: _Job) -> Future[Any]:
        self._jobs[key] = job
        if not self._thread:
            self._thread = threading.Thread(target=self._run, name="long work", daemon=True)
            self._thread.start()
        return job.future

    def _run(self) -> None:
        with self._turn:
            while True:
                key, job = self._running = self._next()
                try:
                    finish = partial(_deliver, job.future, None if job.future.cancelled() else job.work())
                except Interrupted:
                    continue
                except Exception as error:
                    finish = partial(job.future.set_exception, error)
                    if job.due:  # no request, so nobody else will see it
                        logging.getLogger(__name__).exception("a check failed; please report it")
                finally:
                    self._running = None
                if self._jobs.get(key) is job:
                    del self._jobs[key]
                self._turn.release()  # sending a large answer needs no document
                with suppress(InvalidStateError):  # it was cancelled
                    finish()
                del job, finish  # or they would stay in memory for as long as nothing else is asked
                self._turn.acquire()
                if not self._reader_wants_turn:
                    self._after_each()

    def _next(self) -> tuple[Hashable, _Job]:
        while True:
            due = min((job.due for job in self._jobs.values()), default=float("inf"))
            if self._reader_wants_turn or not self._jobs:
                self._wakes_at = float("inf")
                self._turn.wait()
            elif due > time.monotonic():
                self._wakes_at = due
                self._turn.wait(due - time.monotonic())
            else:
                return min(self._jobs.items(), key=lambda pair: pair[1].due)

    def _give_way(self) -> None:
        assert self._running
        job = self._running[1]
        before = job.stamp()
        self._turn.wait_for(lambda: not self._reader_wants_turn)
        overtaken = job.due and any(not other.due for other in self._jobs.values())
        if overtaken or job.future.cancelled() or job.stamp() != before:
            raise Interrupted


def _deliver(future: Future[Any], result: object) -> None:
    if isinstance(result, Future):  # the rest of the work, which is not wanted if the first part no longer is
        future.add_done_callback(lambda _: future.cancelled() and result.cancel())
    future.set_result(result)

"""Worker processes that end with the command, however it ends.

The standard pools do not: one waits for ever on a worker that was killed, and the other cannot stop a running task.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from mlir_gpu_grammar.limits import make_room_for_nesting
from mlir_gpu_lowering.backend.process import WORKER

from .usage import UsageError

T = TypeVar("T")

# A fork starts with all that is imported, and is safe while there is one thread. On macOS it never is.
if sys.platform == "linux":
    _CONTEXT = multiprocessing.get_context("fork")
else:
    _CONTEXT = multiprocessing.get_context("spawn")


@contextmanager
def in_parallel(job: Callable[[str], T], paths: Sequence[str], count: int) -> Iterator[Iterator[tuple[int, T]]]:
    """Gives each path's index and result, as they are ready."""
    lifeline, held = _CONTEXT.Pipe(duplex=False)
    workers, idle = [], []
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)  # they inherit this, and leave Ctrl-C to us
    try:
        for _ in range(count):
            ours, theirs = _CONTEXT.Pipe()
            with theirs:
                (worker := _CONTEXT.Process(target=_work, args=(job, theirs, lifeline, held))).start()
            workers.append(worker)
            idle.append(ours)
        signal.signal(signal.SIGINT, on_interrupt)
        yield _hand_out(paths, idle)
    finally:
        signal.signal(signal.SIGINT, on_interrupt)
        held.close()
        for worker in workers:
            worker.join()


def _hand_out(paths: Sequence[str], idle: list[Connection]) -> Iterator[tuple[int, T]]:
    waiting, busy = list(reversed(range(len(paths)))), dict[Connection, int]()
    while waiting or busy:
        try:
            while waiting and idle:
                busy[worker := idle.pop()] = index = waiting.pop()
                worker.send(paths[index])
            worker = next(iter(busy.keys() & wait(list(busy))))
            index = busy.pop(worker)
            result = worker.recv()
        except (EOFError, OSError):
            raise UsageError(f"the process for {paths[index]} died; if memory is short, try a lower -j") from None
        idle.append(worker)
        yield index, result


def _work(job: Callable[[str], object], tasks: Connection, lifeline: Connection, held: Connection) -> None:
    make_room_for_nesting()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    held.close()
    (watcher := threading.Thread(target=_end_with, args=(lifeline,), daemon=True)).start()
    try:
        with suppress(EOFError, ConnectionError):
            while True:
                tasks.send(job(tasks.recv()))
    except BaseException:
        if not wait([lifeline], 0):  # otherwise the job failed because its back end was taken away
            raise
    watcher.join()


def _end_with(lifeline: Connection) -> None:
    wait([lifeline])
    WORKER.close()
    os._exit(0)

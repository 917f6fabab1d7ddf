"""A thread with a worker of its own, so that one kind of compilation never waits for another."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from functools import partial
from typing import TypeVar

from mlir_gpu_grammar.pacing import Interrupted

from .process import Worker

T = TypeVar("T")


class Lane:
    def __init__(self) -> None:
        self._worker = Worker()
        self._waiting: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        threading.Thread(target=self._serve, name="back end", daemon=True).start()  # an executor would hold up the exit

    def submit(self, work: Callable[[Worker], T]) -> Future[T]:
        """Cancelling the future stops the work even if it has begun, which is why it is never marked as running."""
        future: Future[T] = Future()
        future.add_done_callback(lambda _: self._worker.stop_if_unwanted())
        self._waiting.put(partial(self._run, work, future))
        return future

    def close(self) -> None:
        self._worker.close()

    def _serve(self) -> None:
        while True:
            self._waiting.get()()

    def _run(self, work: Callable[[Worker], T], future: Future[T]) -> None:
        self._worker.unwanted = future.cancelled
        with suppress(Interrupted, InvalidStateError):  # either way, it was cancelled
            try:
                if not future.cancelled():
                    future.set_result(work(self._worker))
            except Exception as error:
                future.set_exception(error)

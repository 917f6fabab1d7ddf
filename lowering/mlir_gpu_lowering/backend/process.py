"""Starts, reuses, stops and replaces the worker process."""

from __future__ import annotations

import atexit
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from mlir_gpu_grammar.pacing import Interrupted

_SCRIPT = Path(__file__).with_name("worker.py")
_MOST_COMPILATIONS = 500  # each leaks its pass manager


class RejectedError(Exception):
    """LLVM refused the request, or died of it. Holds what it said."""


class OutOfTimeError(Exception):
    pass


class UnavailableError(Exception):
    """No worker can be started."""


class Worker:
    """For one thread at a time, except that any may call `stop_if_unwanted` and `close`."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.unwanted: Callable[[], bool] = lambda: False  # once that is true, `ask` raises `Interrupted`
        self._log: IO[bytes]
        self._folder: Path  # the process has it only while ptxas runs
        self._compilations = 0
        self._closed = False
        self._busy = False
        self._killed = False
        self._lock = threading.RLock()

    def ask(self, deadline: float, **request: object) -> str:
        """`deadline` is on the clock of `time.monotonic`. `worker.py` describes the request."""
        if self.process and (
            self._killed or self.process.poll() is not None or self._compilations >= _MOST_COMPILATIONS
        ):
            self._discard()
        if not self.process:
            self._start(deadline)
        self._compilations += request["emit"] != "parsed"
        return self._exchange(json.dumps(request).encode() + b"\n", deadline)

    def stop_if_unwanted(self) -> None:
        with self._lock:
            if self._busy and self.unwanted():
                self._kill()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._end()

    def _start(self, deadline: float) -> None:
        try:
            with self._lock:
                if self._closed or self.unwanted():
                    raise Interrupted
                self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 - lives as long as the process
                self._folder = Path(tempfile.gettempdir(), f"mlir-gpu-{os.urandom(12).hex()}")
                self._compilations, self._killed = 0, False
                self.process = subprocess.Popen(
                    [sys.executable, "-P", _SCRIPT, self._folder],  # -P: nothing is imported from beside the script
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=self._log,
                    start_new_session=True,  # so that one signal reaches both it and ptxas
                )
            self._exchange(b"", deadline)
        except (OSError, RejectedError) as error:
            raise UnavailableError(str(error).splitlines()[-1]) from None

    def _exchange(self, request: bytes, deadline: float) -> str:
        process, line = self.process, b""
        assert process and process.stdin and process.stdout
        with self._lock:
            if request and self.unwanted():
                raise Interrupted
            self._busy = True
        already_said = self._log.seek(0, 2)
        timer = threading.Timer(deadline - time.monotonic(), self._kill)
        timer.daemon = True
        timer.start()
        with suppress(OSError):
            process.stdin.write(request)
            process.stdin.flush()
            line = process.stdout.readline()
        timer.cancel()
        self._busy = False
        late = time.monotonic() >= deadline
        if late or not line.endswith(b"\n"):
            self._log.seek(already_said if request else 0)
            said = self._log.read().decode(errors="replace").strip()
            self._discard()
            if self._closed or self.unwanted():
                raise Interrupted
            raise OutOfTimeError if late else RejectedError(said or "it crashed without a message")
        answer: dict[str, str] = json.loads(line)
        if "error" in answer:
            raise RejectedError(answer["error"])
        return answer["text"]

    def _kill(self) -> None:
        with self._lock, suppress(OSError):
            if self.process and not self._killed:
                self._killed = True
                if sys.platform == "win32":
                    self.process.kill()
                else:
                    os.killpg(self.process.pid, signal.SIGKILL)

    def _end(self) -> None:
        if self.process:
            self._kill()
            self.process.wait()
            shutil.rmtree(self._folder, ignore_errors=True)

    def _discard(self) -> None:
        assert self.process
        self._end()
        with suppress(OSError, ValueError):
            self.process.communicate()
        with self._lock:
            self.process = None
        self._log.close()


WORKER = Worker()  # for callers that wait for it; a `Lane` has its own
atexit.register(WORKER.close)

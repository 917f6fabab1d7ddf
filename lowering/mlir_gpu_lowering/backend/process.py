"""Starts, reuses and replaces the worker process."""

from __future__ import annotations

import atexit
import json
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

_SCRIPT = Path(__file__).with_name("worker.py")
_MOST_COMPILATIONS = 500  # each leaks its pass manager


class RejectedError(Exception):
    """LLVM refused the request, or died of it. Holds what it said."""


class OutOfTimeError(Exception):
    pass


class UnavailableError(Exception):
    """No worker can be started."""


class Worker:
    """For one thread at a time, except that any may `close` it."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._log: IO[bytes]
        self._compilations = 0
        self._closed = False

    def ask(self, deadline: float, **request: object) -> str:
        """`deadline` is on the clock of `time.monotonic`. `worker.py` describes the request."""
        if self.process and (self.process.poll() is not None or self._compilations >= _MOST_COMPILATIONS):
            self._discard()
        if not self.process:
            self._start(deadline)
        self._compilations += request["emit"] != "parsed"
        return self._exchange(json.dumps(request).encode() + b"\n", deadline)

    def close(self) -> None:
        self._closed = True
        if process := self.process:
            process.kill()
            process.wait()

    def _start(self, deadline: float) -> None:
        if self._closed:
            raise UnavailableError("it has been shut down")
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 - lives as long as the process
        self._compilations = 0
        command = [sys.executable, "-P", str(_SCRIPT)]  # -P: nothing is imported from beside the script
        try:
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
            self._exchange(b"", deadline)
        except (OSError, RejectedError) as error:
            raise UnavailableError(str(error).splitlines()[-1]) from None

    def _exchange(self, request: bytes, deadline: float) -> str:
        process, line = self.process, b""
        assert process and process.stdin and process.stdout
        already_said = self._log.seek(0, 2)
        timer = threading.Timer(deadline - time.monotonic(), process.kill)
        timer.daemon = True
        timer.start()
        with suppress(OSError):
            process.stdin.write(request)
            process.stdin.flush()
            line = process.stdout.readline()
        timer.cancel()
        late = time.monotonic() >= deadline
        if late or not line.endswith(b"\n"):
            self._log.seek(already_said if request else 0)
            said = self._log.read().decode(errors="replace").strip()
            self._discard()
            raise OutOfTimeError if late else RejectedError(said or "it crashed without a message")
        answer: dict[str, str] = json.loads(line)
        if "error" in answer:
            raise RejectedError(answer["error"])
        return answer["text"]

    def _discard(self) -> None:
        assert self.process
        self.process.kill()
        with suppress(OSError, ValueError):
            self.process.communicate()
        self.process = None
        self._log.close()


WORKER = Worker()
atexit.register(WORKER.close)

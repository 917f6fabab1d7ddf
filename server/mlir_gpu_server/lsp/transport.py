"""Cuts standard input into messages.

pygls's own readers lose their place at a header in lower case, and leave a request with bad parameters unanswered. The
asynchronous one also costs more for each message than an edit does.
"""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

_BURST = 1 << 16  # bytes, as much as a pipe holds
_STALL = 0.05  # seconds of silence inside a message, after which the earlier ones wait no longer
_LENGTH = re.compile(rb"content-length:\s*(\d{1,9})\s*$", re.IGNORECASE)  # it may follow the rest of a garbled message

if sys.platform == "win32":

    def _has_more(descriptor: int, patience: float) -> bool:
        import _winapi
        import msvcrt

        try:
            return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))[0])
        except OSError:  # it is closed, or is no pipe
            return False

else:
    from select import select

    def _has_more(descriptor: int, patience: float) -> bool:
        return bool(select([descriptor], (), (), patience)[0])


class _Input(io.FileIO):
    """A burst ends when every message so far has been taken, and no other is on its way."""

    def __init__(self, waiting: Callable[[], AbstractContextManager[None]]) -> None:
        super().__init__(sys.stdin.fileno(), closefd=False)
        self._waiting = waiting
        self.is_in_message = False

    def readinto(self, buffer: Any) -> int | None:
        with nullcontext() if _has_more(self.fileno(), _STALL * self.is_in_message) else self._waiting():
            return super().readinto(buffer)


class Messages:
    def __init__(self, waiting: Callable[[], AbstractContextManager[None]]) -> None:
        """`waiting` surrounds each wait for the client."""
        self._input = _Input(waiting)
        self._stream = io.BufferedReader(self._input, _BURST)

    def next(self) -> str:
        """Raises EOFError once the client has gone, and ValueError where headers give no length."""
        length, self._input.is_in_message = None, False
        while line := self._stream.readline():
            if found := _LENGTH.search(line):
                length = int(found[1])
            if not line.isspace():
                self._input.is_in_message = True
            elif length is not None:
                return self._stream.read(length).decode(errors="surrogateescape")
            elif self._input.is_in_message:
                raise ValueError("it has no valid Content-Length header")
        raise EOFError

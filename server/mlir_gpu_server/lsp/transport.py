"""Cuts standard input into messages.

pygls's own readers lose their place at a header in lower case, and leave a request with bad parameters unanswered. The
asynchronous one also costs more for each message than an edit does.
"""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

_BURST = 1 << 16  # bytes, as much as a pipe holds
_LENGTH = re.compile(rb"content-length:\s*(\d{1,9})\s*$", re.IGNORECASE)  # it may follow the rest of a garbled message


class _Input(io.FileIO):
    """Its buffer asks for more only once every message so far has been taken, which is the end of a burst."""

    def __init__(self, waiting: Callable[[], AbstractContextManager[None]]) -> None:
        super().__init__(sys.stdin.fileno(), closefd=False)
        self._waiting = waiting

    def readinto(self, buffer: Any) -> int | None:
        with self._waiting():
            return super().readinto(buffer)


class Messages:
    def __init__(self, waiting: Callable[[], AbstractContextManager[None]]) -> None:
        """`waiting` surrounds each wait for the client."""
        self._stream = io.BufferedReader(_Input(waiting), _BURST)

    def next(self) -> str:
        """Raises EOFError once the client has gone."""
        length = None
        while line := self._stream.readline():
            if found := _LENGTH.search(line):
                length = int(found[1])
            elif length is not None and line.isspace():
                return self._stream.read(length).decode(errors="surrogateescape")
        raise EOFError

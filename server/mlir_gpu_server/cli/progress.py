"""A line on the terminal that says how far a slow run is."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .excerpts import fitting
from .inputs import display_name
from .terminal import Output, harmless

_PATIENCE = 0.7  # seconds before it first shows
_INTERVAL = 0.1
_ERASE = "\r\x1b[K"


class Progress:
    def __init__(self, output: Output, verb: str, paths: Sequence[str]) -> None:
        self.done = 0
        self._output, self._verb, self._paths = output, verb, paths
        self._awaited = 0  # the first file that is not yet reported
        self._is_drawn = False
        self._lock = threading.RLock()
        self._ended = threading.Event()

    def start(self) -> None:
        """It has a thread, since one file may take all the time."""
        threading.Thread(target=self._keep_drawing, daemon=True).start()

    def end(self) -> None:
        with self._lock:
            self._ended.set()
            self._erase()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Leaves the terminal to the next file's report."""
        with self._lock:
            self._erase()
            yield
            self._awaited += 1

    def _keep_drawing(self) -> None:
        began, pause = time.monotonic(), _PATIENCE
        while not self._ended.wait(pause):
            with self._lock:
                if self._awaited < len(self._paths) and not self._ended.is_set():
                    name = harmless(display_name(self._paths[self._awaited]))
                    text = f"{self._verb} {self.done}/{len(self._paths)}, {time.monotonic() - began:.0f} s: {name}"
                    self._write(text[: fitting(text, self._output.width)])
            pause = _INTERVAL

    def _erase(self) -> None:
        if self._is_drawn:
            self._write("")

    def _write(self, text: str) -> None:
        self._is_drawn = bool(text)
        print(_ERASE + text, end="", file=self._output.stream, flush=True)

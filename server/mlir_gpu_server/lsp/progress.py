"""Tells the client of work that turns out to be slow."""

from __future__ import annotations

import os
import threading
from concurrent.futures import Future

from lsprotocol import types as lsp

from .client import Client

_PATIENCE = 1.0  # seconds


class Progress:
    """Any thread may end it, and more than once."""

    def __init__(self, client: Client, title: str, message: str) -> None:
        self._client = client
        self._token = f"mlir-gpu/{os.urandom(8).hex()}"
        self._begin = {"kind": "begin", "title": title, "message": message}
        self._lock = threading.Lock()
        self._shown = self._ended = False
        self._timer = threading.Timer(_PATIENCE, self._ask)
        self._timer.daemon = True
        if client.can("window.workDoneProgress"):
            self._timer.start()

    def end(self) -> None:
        self._timer.cancel()
        with self._lock:
            if self._shown and not self._ended:
                self._send({"kind": "end"})
            self._ended = True

    def _ask(self) -> None:
        params = lsp.WorkDoneProgressCreateParams(self._token)
        self._client.ask(lsp.WINDOW_WORK_DONE_PROGRESS_CREATE, params).add_done_callback(self._show)

    def _show(self, answer: Future[None]) -> None:
        with self._lock:
            if not answer.cancelled() and not answer.exception():
                self._shown = True
                self._send(self._begin)
                if self._ended:  # the client has made room for it, and waits for its end
                    self._send({"kind": "end"})

    def _send(self, value: dict[str, str]) -> None:
        self._client.notify(lsp.PROGRESS, {"token": self._token, "value": value})

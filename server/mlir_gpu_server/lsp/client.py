"""The other end of the connection: what it said of itself, and the way to send it messages."""

from __future__ import annotations

import json
import logging
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInternalError, JsonRpcInvalidParams, JsonRpcRequestCancelled

from .params import converter
from .uris import path_of

_ENCODINGS = ("utf-8", "utf-16", "utf-32")
_SLICE = 500  # items that are encoded in one go, during which no other thread runs
_TEXT_SLICE = 60_000  # characters; small enough that no copy needs fresh memory
_FEW = 50  # items, of a list that is worth looking into for long ones
_DEPTH = 4  # of the deepest long list in an answer, the edits of a rename
_encode = json.JSONEncoder(
    separators=(",", ":"), check_circular=False, default=lambda value: converter().unstructure(value)
).encode


class Client:
    """Not pygls's protocol, which keeps a slow copy of each document, and walks through each result to convert it."""

    def __init__(self) -> None:
        self.introduction: dict[str, Any] = {}  # the parameters of `initialize`
        self.folder_uris: list[str] = []
        self._numbers = count()
        self._asked: dict[object, Future[Any]] = {}
        self._owed: dict[Future[Any], object] = {}  # with the id of the request
        self._output, self._writing = sys.stdout.buffer, threading.Lock()

    def introduce(self, params: Any) -> None:
        """It is read by hand, since lsprotocol would refuse a whole client for one capability that it misspells."""
        try:
            folders = [folder["uri"] for folder in params.get("workspaceFolders") or ()]
            uris = folders or list(filter(None, [params.get("rootUri")]))
        except (AttributeError, KeyError, TypeError):
            uris = [None]
        if not all(isinstance(uri, str) for uri in uris):
            raise JsonRpcInvalidParams("initialize takes an object, and each folder in it needs a URI")
        self.introduction, self.folder_uris = params, uris

    def can(self, path: str) -> Any:
        """One of its capabilities, such as `window.workDoneProgress`, or None."""
        found = self.introduction.get("capabilities")
        for key in path.split("."):
            found = found.get(key) if isinstance(found, dict) else None
        return found

    @property
    def encoding(self) -> str:
        offered = self.can("general.positionEncodings")
        return next((each for each in offered if each in _ENCODINGS), "utf-16") if type(offered) is list else "utf-16"

    @property
    def folders(self) -> list[Path]:
        return list(filter(None, map(path_of, self.folder_uris)))

    # To it

    def notify(self, method: str, params: Any = None) -> None:
        self._send([_encode({"jsonrpc": "2.0", "method": method, "params": params})])

    def ask(self, method: str, params: Any = None) -> Future[Any]:
        request = f"mlir-gpu/{next(self._numbers)}"
        answer = self._asked[request] = Future()
        message = {"jsonrpc": "2.0", "id": request, "method": method} | ({"params": params} if params else {})
        self._send([_encode(message)])
        return answer

    def show(self, kind: lsp.MessageType, message: str) -> None:
        self.notify(lsp.WINDOW_SHOW_MESSAGE, {"type": kind, "message": message})

    def respond(self, request: object, outcome: Any, took_long: bool = False) -> None:
        """With a result, an exception, or a future of either, which the client may cancel."""
        if isinstance(outcome, Future):
            self._owed[outcome] = request
            outcome.add_done_callback(partial(self._respond_late, request))
            return
        if not isinstance(outcome, BaseException):
            try:
                self._send([*_pieces({"jsonrpc": "2.0", "id": request, "result": outcome}, _DEPTH * took_long)])
                return
            except Exception as fault:
                outcome = fault
        if not isinstance(outcome, JsonRpcException):
            logging.getLogger(__name__).error("request %s failed; please report it", request, exc_info=outcome)
            outcome = JsonRpcInternalError(f"mlir-gpu failed on this request ({outcome!r}); please report it")
        error = {"code": outcome.code, "message": outcome.message}
        self._send([_encode({"jsonrpc": "2.0", "id": request, "error": error})])

    def _respond_late(self, request: object, done: Future[Any]) -> None:
        outcome = JsonRpcRequestCancelled() if done.cancelled() else done.exception() or done.result()
        self.respond(request, outcome, took_long=True)
        del self._owed[done]

    def _send(self, pieces: list[str]) -> None:
        """They are ASCII, and are not joined, since a preview can have 100 MB."""
        with self._writing, suppress(OSError):  # the client has gone, as the reader is about to find
            self._output.write(b"Content-Length: %d\r\n\r\n" % sum(map(len, pieces)))
            self._output.writelines(map(str.encode, pieces))
            self._output.flush()

    def await_answers(self, patience: float) -> None:
        """Gives the open requests that many seconds, and cancels the rest."""
        deadline = monotonic() + patience
        while self._owed and monotonic() < deadline:
            sleep(0.002)  # a future is done before its answer is out, and may be followed by another
        for future in self._owed.copy():
            future.cancel()

    # From it

    def cancel(self, request: object) -> None:
        for future, its_request in self._owed.copy().items():
            if its_request == request:
                future.cancel()

    def receive_response(self, request: object, message: dict[str, Any]) -> None:
        if answer := self._asked.pop(request, None):
            if message.get("error"):
                answer.set_exception(JsonRpcException(str(message["error"])))
            else:
                answer.set_result(message.get("result"))


def _pieces(value: Any, depth: int) -> Iterator[str]:
    """JSON, with the long lists and texts near its top in slices, between which a keystroke can be dealt with."""
    if isinstance(value, list) and len(value) > _SLICE:
        size = _SLICE if isinstance(value[0], dict) else 40 * _SLICE
        for start in range(0, len(value), size):
            yield "," if start else "["
            yield _encode(value[start : start + size])[1:-1]
        yield "]"
    elif isinstance(value, list) and depth and 0 < len(value) <= _FEW:
        for number, each in enumerate(value):
            yield "," if number else "["
            yield from _pieces(each, depth - 1)
        yield "]"
    elif isinstance(value, str) and len(value) > _TEXT_SLICE:
        yield '"'
        yield from (_encode(value[at : at + _TEXT_SLICE])[1:-1] for at in range(0, len(value), _TEXT_SLICE))
        yield '"'
    elif isinstance(value, dict) and depth and any(isinstance(each, list | dict) for each in value.values()):
        for number, (key, each) in enumerate(value.items()):
            yield f"{',' if number else '{'}{_encode(key)}:"
            yield from _pieces(each, depth - 1)
        yield "}"
    else:
        yield _encode(value)

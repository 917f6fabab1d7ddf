"""The other end of the connection: what it said of itself, and the way to send it messages."""

from __future__ import annotations

import json
import logging
import sys
import threading
from concurrent.futures import Future
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any

from cattrs import Converter
from lsprotocol import types as lsp
from lsprotocol.converters import get_converter
from pygls.exceptions import JsonRpcInvalidParams
from pygls.protocol import JsonRPCProtocol
from pygls.server import JsonRPCServer
from pygls.uris import to_fs_path

_ENCODINGS = ("utf-8", "utf-16", "utf-32")


class _Server(JsonRPCServer):
    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls has logged it, and a request has been answered with it. A pop-up would add nothing."""


class Client(JsonRPCProtocol):
    """Not pygls's `LanguageServerProtocol`, which keeps a slow copy of each document, and splits it at form feeds."""

    def __init__(self, server: JsonRPCServer, converter: Converter) -> None:
        super().__init__(server, converter)
        del self._converter
        self.introduction: dict[str, Any] = {}  # the parameters of `initialize`
        self.folder_uris: list[str] = []
        self._numbers = count()
        self._encoder = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=self._serialize_message)
        self._output, self._writing = sys.stdout.buffer, threading.Lock()

    @classmethod
    def create(cls) -> Client:
        return _Server(cls, Converter).protocol  # type: ignore[return-value]

    @cached_property
    def _converter(self) -> Converter:  # type: ignore[override]
        """It takes a quarter of the start-up time to make."""
        return get_converter()

    def introduce(self, params: dict[str, Any]) -> None:
        folders = [folder["uri"] for folder in params.get("workspaceFolders") or ()]
        self.introduction, self.folder_uris = params, folders or list(filter(None, [params.get("rootUri")]))

    def can(self, path: str) -> Any:
        """One of its capabilities, such as `window.workDoneProgress`, or None."""
        found = self.introduction.get("capabilities")
        for key in path.split("."):
            found = found.get(key) if isinstance(found, dict) else None
        return found

    @property
    def encoding(self) -> str:
        return next((each for each in self.can("general.positionEncodings") or () if each in _ENCODINGS), "utf-16")

    @property
    def folders(self) -> list[Path]:
        return [Path(path).absolute() for uri in self.folder_uris if (path := to_fs_path(uri))]

    def typed(self, method: str, params: object) -> Any:
        try:
            return self._converter.structure(params, lsp.METHOD_TO_TYPES[method][2])  # type: ignore[arg-type]
        except Exception as error:
            raise JsonRpcInvalidParams(f"the parameters do not fit {method}: {error}") from None

    # To it

    def notify(self, method: str, params: Any = None) -> None:
        self._send_data({"jsonrpc": self.VERSION, "method": method, "params": params})

    def ask(self, method: str, params: Any = None) -> Future[Any]:
        request = f"mlir-gpu/{next(self._numbers)}"
        answer = self._request_futures[request] = Future()
        self._send_data(
            {"jsonrpc": self.VERSION, "id": request, "method": method} | ({"params": params} if params else {})
        )
        return answer

    def show(self, kind: lsp.MessageType, message: str) -> None:
        self.notify(lsp.WINDOW_SHOW_MESSAGE, {"type": kind, "message": message})

    def respond(self, request: Any, outcome: Any) -> None:
        """With a result, an exception, or a future of either, which the client may cancel."""
        if isinstance(outcome, Exception):
            failed = Future[Any]()
            failed.set_exception(outcome)
            self._send_handler_result(failed, msg_id=request)
        elif isinstance(outcome, Future):
            self._request_futures[request] = outcome
            outcome.add_done_callback(partial(self._send_handler_result, msg_id=request))
        else:
            self._send_response(request, outcome)

    def _send_response(self, msg_id: int | str, result: Any = None, error: lsp.ResponseError | None = None) -> None:
        """pygls would walk through a plain result to convert it, which takes longer than working it out."""
        if isinstance(result, Future):
            self.respond(msg_id, result)
        else:
            self._send_data({"jsonrpc": self.VERSION, "id": msg_id, "error" if error else "result": error or result})

    def _send_data(self, data: Any) -> None:
        """pygls makes two more copies, and a preview can have 100 MB."""
        body = self._encoder.encode(data).encode()
        with self._writing:
            self._output.writelines((b"Content-Length: %d\r\n\r\n" % len(body), body))
            self._output.flush()

    # From it

    def cancel(self, request: Any) -> None:
        if future := self._request_futures.get(request):
            future.cancel()

    def receive_response(self, message: dict[str, Any]) -> None:
        try:
            self._handle_response(message["id"], message.get("result"), self._error_in(message))
        except Exception:
            logging.getLogger(__name__).exception("a response could not be read")

    def _error_in(self, message: dict[str, Any]) -> lsp.ResponseError | None:
        return self._converter.structure(message["error"], lsp.ResponseError) if message.get("error") else None

"""The life of a connection. Every request gets an answer, and no fault in a message ends it."""

from __future__ import annotations

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from lsprotocol import types as lsp
from pygls import exceptions

from .. import __version__
from ..garbage import Collector
from .capabilities import CAPABILITIES
from .client import Client
from .scheduler import Scheduler
from .transport import Messages

if TYPE_CHECKING:
    from .session import Session

_SWITCH_INTERVAL = 0.0005  # seconds that a message may wait for the interpreter while long work has it
_LONG_PAUSE = 3.0  # seconds without a message before a look through all objects, which nothing can interrupt
_log = logging.getLogger(__name__)


class Server:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._garbage = Collector()
        self._scheduler = Scheduler(after_each=self._garbage.tidy)
        self._session: Session | None = None
        self._shut_down = False

    def run(self) -> int:
        """The exit status, which the protocol wants to be 0 only after `shutdown`."""
        self._scheduler.take_turn()
        messages = Messages(self._waiting)
        try:
            with suppress(EOFError, BrokenPipeError):
                while True:
                    self._receive(messages)
            return int(not self._shut_down)
        finally:
            logging.disable()  # what is still running has nowhere to send its answer
            if self._session:
                self._session.close()

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        self._catch_up()
        self._garbage.tidy()
        if self._garbage.is_due:
            self._scheduler.later(self._garbage, _LONG_PAUSE, self._garbage.collect, tuple)
        self._scheduler.end_turn()
        yield
        self._scheduler.take_turn()

    def _catch_up(self) -> None:
        try:
            if self._session:
                self._session.catch_up()
        except Exception:
            _log.exception("the diagnostics of an edit failed; please report it")

    def _receive(self, messages: Messages) -> None:
        try:
            message = json.loads(messages.next())  # in one step, so that a large file is in memory only once
        except (ValueError, RecursionError) as error:
            self._client.respond(None, exceptions.JsonRpcParseError(f"the message is not JSON: {error}"))
            return
        request = message.get("id") if isinstance(message, dict) else None
        request = request if isinstance(request, int | str) else None
        if not isinstance(message, dict) or not isinstance(method := message.get("method"), str):
            if request is not None and ("result" in message or "error" in message):
                self._client.receive_response(message)
            else:
                self._client.respond(request, exceptions.JsonRpcInvalidRequest("the message names no method"))
        elif method == lsp.EXIT:
            raise EOFError
        elif "id" in message:
            self._answer(request, method, message.get("params"))
        else:
            self._take_note(method, message.get("params"))

    def _answer(self, request: int | str | None, method: str, params: Any) -> None:
        self._catch_up()
        try:
            outcome = self._outcome(method, params)
        except Exception as error:
            outcome = error
        self._client.respond(request, outcome)
        if method == lsp.INITIALIZE and not isinstance(outcome, Exception):
            from .session import Session  # the parser loads while the client reads our answer

            self._session = Session(self._client, self._scheduler, self._garbage)

    def _outcome(self, method: str, params: Any) -> Any:
        if self._shut_down or (self._session and method == lsp.INITIALIZE):
            raise exceptions.JsonRpcInvalidRequest(f"{method} came too late")
        if method == lsp.INITIALIZE:
            self._client.introduce(params)
            capabilities = CAPABILITIES | {"positionEncoding": self._client.encoding}
            return {"capabilities": capabilities, "serverInfo": {"name": "mlir-gpu", "version": __version__}}
        if not self._session:
            raise exceptions.JsonRpcServerNotInitialized(f"{method} came before initialize")
        if method == lsp.SHUTDOWN:
            self._shut_down = True
            return None
        from .requests import answer

        return answer(self._session, method, params)

    def _take_note(self, method: str, params: Any) -> None:
        if method != lsp.TEXT_DOCUMENT_DID_CHANGE:
            self._catch_up()
        try:
            if method == lsp.CANCEL_REQUEST:
                self._client.cancel(params["id"])
            elif self._session and not self._shut_down and (handler := self._session.notifications.get(method)):
                handler(self._client.typed(method, params))
        except Exception:
            _log.exception("%s failed", method)


def serve() -> int:
    sys.setswitchinterval(_SWITCH_INTERVAL)
    logging.basicConfig(level=logging.WARNING)
    client = Client.create()
    sys.stdout = sys.stderr  # a stray print must not reach the client
    return Server(client).run()

"""The life of a connection. Every request gets an answer, and no fault in a message ends it."""

from __future__ import annotations

import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from traceback import walk_tb
from typing import TYPE_CHECKING, Any, NoReturn

from lsprotocol import types as lsp
from pygls import exceptions

from .. import __version__
from ..garbage import Collector
from .capabilities import CAPABILITIES
from .client import Client
from .lifetime import when_gone
from .params import prepare_for_edits, typed
from .scheduler import Scheduler
from .transport import Messages

if TYPE_CHECKING:
    from .session import Session

_SWITCH_INTERVAL = 0.0005  # seconds that a message may wait for the interpreter while long work has it
_LONG_PAUSE = 3.0  # seconds without a message before a look through all objects, which nothing can interrupt
_LAST_ANSWERS = 1.0  # seconds that open requests get once the client wants to end
_log = logging.getLogger(__name__)


class Server:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._garbage = Collector()
        self._scheduler = Scheduler(after_each=self._garbage.tidy)
        self._session: Session | None = None
        self._shut_down = False

    def run(self) -> NoReturn:
        self._scheduler.take_turn()
        messages = Messages(self._waiting)
        try:
            with suppress(EOFError):
                while True:
                    self._receive(messages)
            self._finish_requests()
        except Exception:
            _log.exception("the connection failed")
        finally:
            self._leave()

    def _finish_requests(self) -> None:
        with self._waiting():
            self._client.await_answers(_LAST_ANSWERS)

    def _leave(self) -> NoReturn:
        """At once: Python's own exit would wait for busy threads, and abort if one of them is writing."""
        try:
            if self._session:
                self._session.close()
        finally:
            os._exit(int(not self._shut_down))  # the protocol wants 0 only after `shutdown`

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
            self._client.respond(None, exceptions.JsonRpcParseError(f"the message cannot be read: {error}"))
            return
        message = message if isinstance(message, dict) else {}
        request = message["id"] if type(message.get("id")) in (int, float, str) else None
        if not isinstance(method := message.get("method"), str):
            if "result" in message or "error" in message:
                self._catch_up()
                self._client.receive_response(request, message)
            else:
                self._client.respond(request, exceptions.JsonRpcInvalidRequest("the message names no method"))
        elif method == lsp.EXIT:
            raise EOFError
        elif "id" not in message:
            self._take_note(method, message.get("params"))
        elif request is None:
            self._client.respond(None, exceptions.JsonRpcInvalidRequest("an id must be a number or a string"))
        else:
            self._answer(request, method, message.get("params"))

    def _answer(self, request: object, method: str, params: Any) -> None:
        self._catch_up()
        try:
            outcome = self._outcome(method, params)
        except Exception as error:
            outcome = error
        self._client.respond(request, outcome)
        if method == lsp.INITIALIZE and not isinstance(outcome, Exception):
            from .session import Session  # the parser loads while the client reads our answer

            self._session = Session(self._client, self._scheduler, self._garbage)
            prepare_for_edits()
            when_gone(params.get("processId"), self._leave)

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
            self._finish_requests()
            self._shut_down = True
            return None
        from .requests import answer

        return answer(self._session, method, params)

    def _take_note(self, method: str, params: Any) -> None:
        if method not in (lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.CANCEL_REQUEST):
            self._catch_up()
        try:
            if method == lsp.CANCEL_REQUEST:
                self._client.cancel(typed(method, params).id)
            elif self._session and not self._shut_down and (handler := self._session.notifications.get(method)):
                handler(typed(method, {} if params is None else params))
        except exceptions.JsonRpcException as error:
            _log.warning("%s was passed over: %s", method, error)
        except Exception:
            _log.exception("%s failed; please report it", method)


class _OncePerFault(logging.Filter):
    """A fault can come back on every line and keystroke, and a full pipe would stop the server."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: set[object] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        frames = list(walk_tb(record.exc_info[2])) if record.exc_info else []
        place = (frames[-1][0].f_code, frames[-1][1]) if frames else record.getMessage()[:80]
        is_new = place not in self._seen
        self._seen.add(place)
        return is_new


def serve() -> NoReturn:
    sys.setswitchinterval(_SWITCH_INTERVAL)
    (handler := logging.StreamHandler()).addFilter(_OncePerFault())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("mlir_gpu_grammar").setLevel(logging.DEBUG)  # the faults that it contains
    client = Client()
    sys.stdout = sys.stderr  # a stray print must not reach the client
    Server(client).run()

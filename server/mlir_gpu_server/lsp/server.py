"""Connects a session to pygls and to standard input and output."""

from __future__ import annotations

import io
import logging
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams
from pygls.io_ import StdoutWriter, run
from pygls.lsp.server import LanguageServer

from mlir_gpu_grammar.hooks import import_all

from .. import __version__
from . import requests
from .protocol import Protocol
from .session import Session

_SWITCH_INTERVAL = 0.0005  # seconds that a message may wait for the interpreter while long work has it
_BURST = 1 << 16  # bytes, as much as a pipe holds


class _Server(LanguageServer):
    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls has logged it, and a request has been answered with it. A pop-up would add nothing."""


def _plain(handler: Callable[..., Any]) -> Callable[..., Any]:
    """pygls sets attributes on a handler, which a bound method does not allow."""
    return lambda *arguments: handler(*arguments)


def create_session() -> Session:
    server = _Server("mlir-gpu", __version__, lsp.TextDocumentSyncKind.Incremental, protocol_cls=Protocol)
    session = Session(server)
    cast(Protocol, server.protocol).after_edits = session.catch_up
    handlers: dict[str, Callable[..., Any]] = {
        lsp.INITIALIZE: session.initialize,
        lsp.WORKSPACE_DID_CHANGE_CONFIGURATION: session.did_change_configuration,
        lsp.TEXT_DOCUMENT_DID_OPEN: session.did_open,
        lsp.TEXT_DOCUMENT_DID_CHANGE: session.did_change,
        lsp.TEXT_DOCUMENT_DID_SAVE: session.did_save,
        lsp.TEXT_DOCUMENT_DID_CLOSE: session.did_close,
    }
    for method, handler in handlers.items():
        server.feature(method)(_plain(handler))
    import_all(requests.__name__)
    for method, (handler, options) in requests.HANDLERS.items():
        server.feature(method, options)(_plain(partial(_run_request, handler, session)))
    for name, handler in requests.COMMANDS.items():
        server.command(name)(_plain(partial(_run_command, handler, session)))
    return session


def _run_request(handler: Callable[..., Any], session: Session, params: object) -> Any:
    uri = getattr(getattr(params, "text_document", None), "uri", None)
    return session.answer(uri, partial(handler, session, params), repeatable=uri is None)


def _run_command(handler: Callable[..., Any], session: Session, *arguments: object) -> Any:
    if len(arguments) != 1 or not isinstance(arguments[0], dict):
        raise JsonRpcInvalidParams("the command takes one argument, an object")
    return session.answer(str(arguments[0].get("uri")), partial(handler, session, arguments[0]), repeatable=True)


class _Input(io.RawIOBase):
    """Its buffer asks for more only once every message so far is handled: the end of a burst, and of our turn."""

    def __init__(self, session: Session) -> None:
        self._session = session
        session.scheduler.take_turn()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self._session.catch_up()
        except Exception:
            logging.getLogger(__name__).exception("an edit failed")
        self._session.scheduler.end_turn()
        data = os.read(sys.stdin.fileno(), len(buffer))
        self._session.scheduler.take_turn()
        buffer[: len(data)] = data
        return len(data)


def serve() -> int:
    """Without asyncio: pygls's asynchronous reader costs more for each message than an edit does."""
    sys.setswitchinterval(_SWITCH_INTERVAL)
    logging.basicConfig(level=logging.WARNING)
    session = create_session()
    server = session.server
    server.protocol.set_writer(StdoutWriter(sys.stdout.buffer))
    try:
        run(threading.Event(), io.BufferedReader(_Input(session), _BURST), server.protocol)
    finally:  # or a compilation would hold up the exit
        logging.disable()  # its answer has nowhere to go
        session.close()
    return 0

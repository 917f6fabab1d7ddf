"""Connects a session to pygls and to standard input and output."""

from __future__ import annotations

import logging
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any

from lsprotocol import types as lsp
from pygls.io_ import StdoutWriter, run
from pygls.lsp.server import LanguageServer

from mlir_gpu_lowering.backend.process import WORKER

from .. import __version__
from .protocol import Protocol
from .session import Session

LOWER_COMMAND = "mlir-gpu.lower"


class _Server(LanguageServer):
    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls has logged it, and a request has been answered with it. A pop-up would add nothing."""


def _plain(handler: Callable[..., Any]) -> Callable[..., Any]:
    """pygls sets attributes on a handler, which a bound method does not allow."""
    return lambda *arguments: handler(*arguments)


def create_server(back_end: Executor) -> LanguageServer:
    server = _Server("mlir-gpu", __version__, lsp.TextDocumentSyncKind.Incremental, protocol_cls=Protocol)
    session = Session(server, back_end)
    handlers: dict[str, Callable[..., Any]] = {
        lsp.INITIALIZE: session.initialize,
        lsp.WORKSPACE_DID_CHANGE_CONFIGURATION: session.did_change_configuration,
        lsp.TEXT_DOCUMENT_DID_OPEN: session.did_open,
        lsp.TEXT_DOCUMENT_DID_CHANGE: session.did_change,
        lsp.TEXT_DOCUMENT_DID_SAVE: session.did_save,
        lsp.TEXT_DOCUMENT_DID_CLOSE: session.did_close,
        lsp.TEXT_DOCUMENT_HOVER: session.hover,
        lsp.TEXT_DOCUMENT_DEFINITION: session.definition,
        lsp.TEXT_DOCUMENT_REFERENCES: session.references,
        lsp.TEXT_DOCUMENT_COMPLETION: session.completion,
    }
    options = {lsp.TEXT_DOCUMENT_COMPLETION: lsp.CompletionOptions(trigger_characters=["%"])}
    for method, handler in handlers.items():
        server.feature(method, options.get(method))(_plain(handler))
    server.command(LOWER_COMMAND)(_plain(session.lower))
    return server


def serve() -> int:
    """On one thread: pygls's asynchronous reader costs more for each message than an edit does."""
    logging.basicConfig(level=logging.WARNING)
    back_end = ThreadPoolExecutor(1)  # its thread starts with the first compilation
    server = create_server(back_end)
    server.protocol.set_writer(StdoutWriter(sys.stdout.buffer))
    try:
        run(threading.Event(), sys.stdin.buffer, server.protocol)
    finally:  # or a compilation would hold up the exit
        logging.disable()  # its answer has nowhere to go
        back_end.shutdown(wait=False, cancel_futures=True)
        WORKER.close()
    return 0

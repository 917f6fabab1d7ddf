"""Where pygls's own handling does not suit us."""

from __future__ import annotations

import gc
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, lsp_method

_MANY_OBJECTS = 30_000


class Protocol(LanguageServerProtocol):
    """Leaves out pygls's copy of each document, which splits the whole text at every edit, and at form feeds."""

    after_edits: Callable[[], None]

    @lsp_method(lsp.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: lsp.DidOpenTextDocumentParams) -> None:
        self.fm.features[lsp.TEXT_DOCUMENT_DID_OPEN](params)

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: lsp.DidChangeTextDocumentParams) -> None:
        self.fm.features[lsp.TEXT_DOCUMENT_DID_CHANGE](params)

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self.fm.features[lsp.TEXT_DOCUMENT_DID_CLOSE](params)

    def _send_handler_result(self, future: Future[Any], *, msg_id: int | str) -> None:
        """A handler may return a future, and the request is then answered from that, or cancelled."""
        if not future.cancelled() and not future.exception() and isinstance(later := future.result(), Future):
            self._request_futures[msg_id] = later
            later.add_done_callback(partial(self._send_handler_result, msg_id=msg_id))
        else:
            super()._send_handler_result(future, msg_id=msg_id)

    def _send_response(self, msg_id: int | str, result: Any = None, error: lsp.ResponseError | None = None) -> None:
        """pygls would walk through a plain result to convert it, which takes longer than working it out."""
        self._send_data({"jsonrpc": self.VERSION, "id": msg_id} | ({"error": error} if error else {"result": result}))

    def notify(self, method: str, params: Any = None) -> None:
        self._send_data({"jsonrpc": self.VERSION, "method": method, "params": params})

    def handle_message(self, message: Any) -> None:
        """A large preview leaves much cyclic garbage. Collect it once the answer is out, not during the next one."""
        is_edit = getattr(message, "method", "") == lsp.TEXT_DOCUMENT_DID_CHANGE
        if not is_edit:
            self.after_edits()
        super().handle_message(message)
        if not is_edit and gc.get_count()[0] > _MANY_OBJECTS:  # an edit's answer is not out yet
            gc.collect(0)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls leaves a request with bad parameters unanswered."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], None, error.to_response_error())
            raise

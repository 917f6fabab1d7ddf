"""One client's open files and settings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from mlir_gpu_grammar.document.buffer import Position
from mlir_gpu_grammar.text_cache import next_round

from .. import garbage
from .back_end_checks import BackEndChecks
from .client import Client
from .configuration import Configuration
from .open_file import OpenFile
from .preloading import FEATURES, HAZARDS, preload
from .scheduler import HEAD_START, Scheduler

if TYPE_CHECKING:
    from mlir_gpu_lowering.backend.lane import Lane

T = TypeVar("T")

_SHOWN_BY_SETTINGS = ("inlayHint", "codeLens", "semanticTokens")  # clients keep these until they are told
_PAUSE = 0.05  # seconds without a keystroke before the slower checks start
_SETTINGS_PAUSE = 0.3  # and before a look at the settings


class Session:
    def __init__(self, client: Client, scheduler: Scheduler, collector: garbage.Collector) -> None:
        self.client = client
        self._lanes: dict[str, Lane] = {}
        self._back_end_checks = BackEndChecks(self)
        self.scheduler = scheduler
        self._garbage = collector
        self._unpublished: dict[str, OpenFile] = {}
        self.files: dict[str, OpenFile] = {}
        self.configuration = Configuration(client, self._reconfigure_all)
        self.notifications: dict[str, Callable[[Any], None]] = {
            **self.configuration.notifications,
            lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self.did_change_folders,
            lsp.TEXT_DOCUMENT_DID_OPEN: self.did_open,
            lsp.TEXT_DOCUMENT_DID_CHANGE: self.did_change,
            lsp.TEXT_DOCUMENT_DID_SAVE: self.did_save,
            lsp.TEXT_DOCUMENT_DID_CLOSE: self.did_close,
        }

    # Settings

    def did_change_folders(self, params: lsp.DidChangeWorkspaceFoldersParams) -> None:
        removed = {folder.uri for folder in params.event.removed}
        kept = [uri for uri in self.client.folder_uris if uri not in removed]
        self.client.folder_uris = kept + [folder.uri for folder in params.event.added]

    def look_at_settings_soon(self) -> None:
        """Not every client watches `mlir-gpu.toml`, and none does above its workspace."""
        self.scheduler.later(self.configuration, _SETTINGS_PAUSE, self._reconfigure_all, self._stamps)

    def _stamps(self) -> object:
        return [file.stamp() for file in self.files.values()]

    def _reconfigure_all(self) -> None:
        self.catch_up()
        for file in self.files.values():
            self.reconfigure(file)

    def reconfigure(self, file: OpenFile) -> None:
        """Checks it again if the settings in force have changed."""
        if file.fault:
            return
        source = file.source
        source.configure(self.configuration.surroundings(file.uri))
        if file.checked_under != source.in_force():
            source.forget_back_end()
            self._check_all(file)
            for kind in _SHOWN_BY_SETTINGS:
                if self.client.can(f"workspace.{kind}.refreshSupport"):
                    self.client.ask(f"workspace/{kind}/refresh")

    def _check_all(self, file: OpenFile) -> None:
        self._check(file)
        if not file.fault:
            self._back_end_checks.start(file)
        file.checked_under = file.source.in_force()

    # Text

    def did_open(self, params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        self._forget(item.uri)
        next_round()
        with garbage.paused():
            file = OpenFile.of(item, self.configuration.surroundings(item.uri), self.client.encoding)
            self._garbage.keep(item.uri)
        self.files[item.uri] = file
        self._check_all(file)

    def did_change(self, params: lsp.DidChangeTextDocumentParams) -> None:
        file = self.file(params.text_document.uri)
        self._back_end_checks.cancel(file.uri)
        for change in params.content_changes:
            file.note(change)
        file.version = params.text_document.version
        self._unpublished[file.uri] = file

    def catch_up(self) -> None:
        """When a burst of edits ends."""
        while self._unpublished:
            _, file = self._unpublished.popitem()
            next_round()
            file.catch_up()
            self._check(file)
            self.look_at_settings_soon()

    def did_save(self, params: lsp.DidSaveTextDocumentParams) -> None:
        file = self.file(params.text_document.uri)
        before = file.checked_under
        self._reconfigure_all()
        if file.checked_under == before:  # or its checks have just started
            self._check_all(file)

    def did_close(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self._forget(params.text_document.uri)
        self.client.notify(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, {"uri": params.text_document.uri, "diagnostics": []})

    def _forget(self, uri: str) -> None:
        if self.files.pop(uri, None):
            self.scheduler.drop(uri)
            self._back_end_checks.cancel(uri)
            self._garbage.release(uri)

    def _check(self, file: OpenFile) -> None:
        self.publish(file)
        self.scheduler.later(file.uri, _PAUSE, partial(self._find_hazards, file), file.stamp)

    def _find_hazards(self, file: OpenFile) -> None:
        preload(*HAZARDS)
        if not file.fault and file.source.find_hazards():
            self.publish(file)
        self.scheduler.later(FEATURES, _SETTINGS_PAUSE, partial(preload, *FEATURES), tuple)

    def publish(self, file: OpenFile) -> None:
        params = {"uri": file.uri, "version": file.version, "diagnostics": file.findings()}
        self.client.notify(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    # The back end

    def lane(self, purpose: str) -> Lane:
        from mlir_gpu_lowering.backend.lane import Lane  # the first diagnostics do not need it

        if purpose not in self._lanes:
            self._lanes[purpose] = Lane()
        return self._lanes[purpose]

    def close(self) -> None:
        for lane in self._lanes.values():
            lane.close()

    # For the handlers of requests

    def file(self, uri: str) -> OpenFile:
        if uri not in self.files:
            raise JsonRpcInvalidParams(f"{uri} is not open")
        return self.files[uri]

    def answer(self, name: str, uri: str | None, work: Callable[[], T], repeatable: bool) -> T | Future[T]:
        """For a request about that file, or else about all. Only `repeatable` work makes sense on a later text."""
        file = self.file(uri) if uri is not None else None
        version, slow = file and file.version, file.slow_requests if file else Counter[str]()

        def on_the_same_text() -> T:
            if file and (self.files.get(file.uri) is not file or (not repeatable and file.version != version)):
                raise JsonRpcException("the text has changed", lsp.LSPErrorCodes.ContentModified.value)
            if file and file.fault:
                raise JsonRpcException(file.fault.message, lsp.LSPErrorCodes.RequestFailed.value)
            start = monotonic()
            try:
                result = work()
            except Exception:
                if file and name == lsp.TEXT_DOCUMENT_CODE_ACTION:  # it tries its fixes on the document
                    file.read_again()
                raise
            slow[name] = slow[name] + 1 if monotonic() - start > HEAD_START else 0
            return result

        is_slow = slow[name] > 1  # a first time may only have had to load its code
        return self.scheduler.answer(on_the_same_text, file.stamp if file else self._stamps, is_slow)

    def at(self, params: Any) -> tuple[OpenFile, Position]:
        file = self.file(params.text_document.uri)
        return file, file.positions.from_client(params.position)

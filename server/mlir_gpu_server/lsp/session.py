"""One client's open files and settings."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.uris import to_fs_path

from mlir_gpu_grammar.document.buffer import Position, Range

from .. import garbage, settings
from ..features.edits import line_end_of
from ..source_file import SourceFile
from .back_end_checks import BackEndChecks
from .client import Client
from .open_file import OpenFile
from .positions import Positions
from .scheduler import Scheduler

if TYPE_CHECKING:
    from mlir_gpu_lowering.backend.lane import Lane

T = TypeVar("T")

SETTINGS_SECTION = "mlir-gpu"
_PAUSE = 0.05  # seconds without a keystroke before the slower checks start


class Session:
    def __init__(self, client: Client, scheduler: Scheduler, collector: garbage.Collector) -> None:
        self.client = client
        self._lanes: dict[str, Lane] = {}
        self._back_end_checks = BackEndChecks(self)
        self.scheduler = scheduler
        self._garbage = collector
        self._unpublished: dict[str, OpenFile] = {}
        self.files: dict[str, OpenFile] = {}
        options = client.introduction.get("initializationOptions")
        self._initial = self._editor = self._shown(*settings.from_editor(options))
        self.notifications: dict[str, Callable[[Any], None]] = {
            lsp.WORKSPACE_DID_CHANGE_CONFIGURATION: self.did_change_configuration,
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

    def did_change_configuration(self, params: lsp.DidChangeConfigurationParams) -> None:
        section = params.settings.get(SETTINGS_SECTION) if isinstance(params.settings, dict) else None
        self._editor = self._shown(*settings.from_editor(section)).over(self._initial)
        for file in self.files.values():
            self._reconfigure(file)

    def _surroundings(self, uri: str) -> settings.Settings:
        path = to_fs_path(uri)
        return self._shown(*settings.from_project(Path(path))).over(self._editor) if path else self._editor

    def _shown(self, found: settings.Settings, complaints: list[str]) -> settings.Settings:
        for complaint in complaints:
            self.client.show(lsp.MessageType.Warning, complaint)
        return found

    def _reconfigure(self, file: OpenFile) -> None:
        file.source.configure(self._surroundings(file.uri))
        self._check(file)
        self._back_end_checks.start(file)

    # Text

    def did_open(self, params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        with garbage.paused():
            source = SourceFile(item.text, self._surroundings(item.uri))
            self._garbage.keep()
        positions = Positions(source.document.buffer.lines, self.client.encoding)
        self.files[item.uri] = OpenFile(item.uri, item.version, source, positions, line_end_of(item.text))
        self._check(self.files[item.uri])
        self._back_end_checks.start(self.files[item.uri])

    def did_change(self, params: lsp.DidChangeTextDocumentParams) -> None:
        file = self.file(params.text_document.uri)
        self._back_end_checks.cancel(file.uri)
        for change in params.content_changes:
            if isinstance(change, lsp.TextDocumentContentChangePartial):
                range_ = file.positions.range_from_client(change.range)
            else:
                range_ = Range(Position(0, 0), Position(len(file.document.buffer.lines), 0))
            file.document.change_text(range_, change.text)
        file.version = params.text_document.version
        self._unpublished[file.uri] = file

    def catch_up(self) -> None:
        """When a burst of edits ends."""
        while self._unpublished:
            _, file = self._unpublished.popitem()
            file.source.settle()
            self._check(file)

    def did_save(self, params: lsp.DidSaveTextDocumentParams) -> None:
        self._reconfigure(self.file(params.text_document.uri))

    def did_close(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self.files.pop(params.text_document.uri, None)
        self.scheduler.drop(params.text_document.uri)
        self._back_end_checks.cancel(params.text_document.uri)
        self.client.notify(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, {"uri": params.text_document.uri, "diagnostics": []})
        if self._garbage.is_due:
            self._garbage.collect()

    def _check(self, file: OpenFile) -> None:
        self.publish(file)
        self.scheduler.later(file.uri, _PAUSE, partial(self._find_hazards, file), file.stamp)

    def _find_hazards(self, file: OpenFile) -> None:
        if file.source.find_hazards():
            self.publish(file)

    def publish(self, file: OpenFile) -> None:
        diagnostics = file.diagnostics(file.source.diagnostics())
        params = {"uri": file.uri, "version": file.version, "diagnostics": diagnostics}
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

    def answer(self, uri: str | None, work: Callable[[], T], repeatable: bool) -> T | Future[T]:
        """For a request about that file, or else about all. Only `repeatable` work makes sense on a later text."""
        files = [self.file(uri)] if uri else list(self.files.values())
        versions = [file.version for file in files]

        def on_the_same_text() -> T:
            if not repeatable and versions != [file.version for file in files]:
                raise JsonRpcException("the text has changed", lsp.LSPErrorCodes.ContentModified.value)
            return work()

        return self.scheduler.answer(on_the_same_text, lambda: [file.stamp() for file in files])

    def at(self, params: Any) -> tuple[OpenFile, Position]:
        file = self.file(params.text_document.uri)
        return file, file.positions.from_client(params.position)

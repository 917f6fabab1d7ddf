"""One client's open files and settings."""

from __future__ import annotations

from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from mlir_gpu_grammar.document.buffer import Position, Range

from .. import settings
from ..features.edits import line_end_of
from ..source_file import SourceFile
from .open_file import OpenFile
from .positions import Positions

SETTINGS_SECTION = "mlir-gpu"


class Session:
    def __init__(self, server: LanguageServer, back_end: Executor) -> None:
        self.server = server
        self.back_end = back_end
        self.files: dict[str, OpenFile] = {}
        self._initial = self._editor = settings.Settings()

    # Settings

    def initialize(self, params: lsp.InitializeParams) -> None:
        self._initial = self._editor = self._shown(*settings.from_editor(params.initialization_options))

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
            self.server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, complaint))
        return found

    def _reconfigure(self, file: OpenFile) -> None:
        file.source.configure(self._surroundings(file.uri))
        self._publish(file)

    # Text

    def did_open(self, params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        source = SourceFile(item.text, self._surroundings(item.uri))
        encoding = lsp.PositionEncodingKind(self.server.workspace.position_encoding).value
        positions = Positions(source.document.buffer.lines, encoding)
        self.files[item.uri] = OpenFile(item.uri, item.version, source, positions, line_end_of(item.text))
        self._publish(self.files[item.uri])

    def did_change(self, params: lsp.DidChangeTextDocumentParams) -> None:
        file = self.file(params.text_document.uri)
        for change in params.content_changes:
            if isinstance(change, lsp.TextDocumentContentChangePartial):
                range_ = file.positions.range_from_client(change.range)
            else:
                range_ = Range(Position(0, 0), Position(len(file.document.buffer.lines), 0))
            file.source.edit(range_, change.text)
        file.version = params.text_document.version
        self._publish(file)

    def did_save(self, params: lsp.DidSaveTextDocumentParams) -> None:
        self._reconfigure(self.file(params.text_document.uri))

    def did_close(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self.files.pop(params.text_document.uri, None)
        self.server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))

    def _publish(self, file: OpenFile) -> None:
        diagnostics = file.diagnostics(file.source.diagnostics())
        params = {"uri": file.uri, "version": file.version, "diagnostics": diagnostics}
        self.server.protocol.notify(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    # For the handlers of requests

    def file(self, uri: str) -> OpenFile:
        if uri not in self.files:
            raise JsonRpcInvalidParams(f"{uri} is not open")
        return self.files[uri]

    def at(self, params: Any) -> tuple[OpenFile, Position]:
        file = self.file(params.text_document.uri)
        return file, file.positions.from_client(params.position)

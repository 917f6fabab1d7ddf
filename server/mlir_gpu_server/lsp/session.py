"""One client's open files, and the answer to each of its messages."""

from __future__ import annotations

from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_lowering import preview
from mlir_gpu_lowering.backend.options import EMITS, LEVELS

from .. import settings
from ..features import completion, hover, names
from ..source_file import SourceFile
from .positions import Positions

SETTINGS_SECTION = "mlir-gpu"


@dataclass
class OpenFile:
    uri: str
    version: int
    source: SourceFile
    positions: Positions

    @property
    def document(self) -> Document:
        return self.source.document

    def location(self, range_: Range) -> lsp.Location:
        return lsp.Location(self.uri, self.positions.to_client(range_))

    def diagnostics(self, found: list[Diagnostic]) -> list[lsp.Diagnostic]:
        return [
            lsp.Diagnostic(
                self.positions.to_client(range_),
                message,
                lsp.DiagnosticSeverity(severity),
                code.value,
                source="mlir-gpu",
            )
            for range_, severity, code, message in found
        ]


def _lowering_asked(request: dict[str, Any]) -> tuple[str, int | None, str | None]:
    emit, level, target = request.get("emit", "llvm"), request.get("optLevel"), request.get("target")
    if emit not in EMITS:
        raise JsonRpcInvalidParams(f"'emit' must be one of {', '.join(EMITS)}, not {emit!r}")
    if level is not None and (type(level) is not int or level not in LEVELS):
        raise JsonRpcInvalidParams(f"'optLevel' must be a number from {LEVELS[0]} to {LEVELS[-1]}, not {level!r}")
    if level is not None and emit == "mlir":
        raise JsonRpcInvalidParams("'optLevel' does not apply to mlir")
    try:
        return emit, level, None if target in (None, "") else settings.chip(target)
    except settings.SettingError as error:
        raise JsonRpcInvalidParams(f"'target' {error}") from None


class Session:
    def __init__(self, server: LanguageServer, back_end: Executor) -> None:
        self._server = server
        self._back_end = back_end
        self._files: dict[str, OpenFile] = {}
        self._initial = self._editor = settings.Settings()

    # Settings

    def initialize(self, params: lsp.InitializeParams) -> None:
        self._initial = self._editor = self._shown(*settings.from_editor(params.initialization_options))

    def did_change_configuration(self, params: lsp.DidChangeConfigurationParams) -> None:
        section = params.settings.get(SETTINGS_SECTION) if isinstance(params.settings, dict) else None
        self._editor = self._shown(*settings.from_editor(section)).over(self._initial)
        for file in self._files.values():
            self._reconfigure(file)

    def _surroundings(self, uri: str) -> settings.Settings:
        path = to_fs_path(uri)
        return self._shown(*settings.from_project(Path(path))).over(self._editor) if path else self._editor

    def _shown(self, found: settings.Settings, complaints: list[str]) -> settings.Settings:
        for complaint in complaints:
            self._server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, complaint))
        return found

    def _reconfigure(self, file: OpenFile) -> None:
        file.source.configure(self._surroundings(file.uri))
        self._publish(file)

    # Text

    def did_open(self, params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        source = SourceFile(item.text, self._surroundings(item.uri))
        encoding = lsp.PositionEncodingKind(self._server.workspace.position_encoding).value
        positions = Positions(source.document.buffer.lines, encoding)
        self._files[item.uri] = OpenFile(item.uri, item.version, source, positions)
        self._publish(self._files[item.uri])

    def did_change(self, params: lsp.DidChangeTextDocumentParams) -> None:
        file = self._file(params.text_document.uri)
        for change in params.content_changes:
            if isinstance(change, lsp.TextDocumentContentChangePartial):
                range_ = file.positions.range_from_client(change.range)
            else:
                range_ = Range(Position(0, 0), Position(len(file.document.buffer.lines), 0))
            file.source.edit(range_, change.text)
        file.version = params.text_document.version
        self._publish(file)

    def did_save(self, params: lsp.DidSaveTextDocumentParams) -> None:
        self._reconfigure(self._file(params.text_document.uri))

    def did_close(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self._files.pop(params.text_document.uri, None)
        self._server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))

    def _publish(self, file: OpenFile) -> None:
        diagnostics = file.diagnostics(file.source.diagnostics())
        self._server.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(file.uri, diagnostics, file.version)
        )

    # Requests

    def hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        file, position = self._at(params)
        if not (found := hover.hover(file.document, position)):
            return None
        return lsp.Hover(
            lsp.MarkupContent(lsp.MarkupKind.Markdown, found.markdown), file.positions.to_client(found.range)
        )

    def definition(self, params: lsp.DefinitionParams) -> lsp.Location | None:
        file, position = self._at(params)
        mention = names.mention_at(file.document, position)
        return file.location(names.definition_of(file.document, mention.entity)) if mention else None

    def references(self, params: lsp.ReferenceParams) -> list[lsp.Location]:
        file, position = self._at(params)
        mention = names.mention_at(file.document, position)
        ranges = (
            names.references_to(file.document, mention.entity, params.context.include_declaration) if mention else []
        )
        return list(map(file.location, ranges))

    def completion(self, params: lsp.CompletionParams) -> lsp.CompletionList | None:
        file, position = self._at(params)
        if not (found := completion.complete(file.document, position)):
            return None
        replaces, kind = file.positions.to_client(found.replaces), lsp.CompletionItemKind.Variable
        items = [
            lsp.CompletionItem(
                name, kind=kind, detail=detail, sort_text=f"{rank:03}", text_edit=lsp.TextEdit(replaces, name)
            )
            for rank, (name, detail) in enumerate(found.items)
        ]
        return lsp.CompletionList(not found.complete, items)

    def lower(self, *arguments: Any) -> dict[str, Any] | Future[dict[str, Any]]:
        """The back end can take long, so its part is done on another thread while edits go on."""
        request = arguments[0] if len(arguments) == 1 and isinstance(arguments[0], dict) else {}
        file, at = self._file(str(request.get("uri"))), request.get("position")
        position = file.positions.from_client(lsp.Position(at["line"], at["character"])) if at else None
        emit, level, target = _lowering_asked(request)
        draft = preview.draft(file.document, emit, position, file.source.options(level, target))
        then, shows = replace(file, positions=file.positions.frozen()), file.source.settings.shows

        def finish() -> dict[str, Any]:
            modules, problems = draft.finish()
            return {
                "modules": [{"name": name, "text": text, "sourceLines": lines} for name, text, lines in modules],
                "problems": then.diagnostics(list(filter(shows, problems))),
            }

        return self._back_end.submit(finish) if draft.jobs else finish()

    def _file(self, uri: str) -> OpenFile:
        if uri not in self._files:
            raise JsonRpcInvalidParams(f"{uri} is not open")
        return self._files[uri]

    def _at(self, params: Any) -> tuple[OpenFile, Position]:
        file = self._file(params.text_document.uri)
        return file, file.positions.from_client(params.position)

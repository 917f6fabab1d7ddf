"""The outline of a file, and the search for symbols in all files."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from heapq import nsmallest
from pathlib import Path

from lsprotocol import types as lsp

from ...features.navigation.outline import Entry, Kind, flattened, outline
from ...features.navigation.workspace_symbols import DiskIndex, Symbol, rank
from ..open_file import OpenFile
from ..positions import Json, Positions
from ..session import Session
from ..uris import path_of
from . import handles

_KINDS = {
    Kind.PASS: lsp.SymbolKind.Namespace,
    Kind.MODULE: lsp.SymbolKind.Module,
    Kind.FUNCTION: lsp.SymbolKind.Function,
    Kind.GLOBAL: lsp.SymbolKind.Variable,
    Kind.BLOCK: lsp.SymbolKind.Field,
    Kind.OTHER: lsp.SymbolKind.Class,
}
_MOST_MATCHES = 500
_READING_SECONDS = 1.0  # for each search

_index = DiskIndex()
_reader = ThreadPoolExecutor(1)  # its thread starts with the first search


@handles(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def document_symbols(session: Session, params: lsp.DocumentSymbolParams) -> list[Json]:
    file = session.file(params.text_document.uri)
    entries = outline(file.document)
    if session.client.can("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"):
        return [_nested(file, entry) for entry in entries]
    return [_flat(entry, container, file.location(entry.range)) for entry, container in flattened(entries)]


@handles(lsp.WORKSPACE_SYMBOL)
def workspace_symbols(session: Session, params: lsp.WorkspaceSymbolParams) -> Future[list[Json]]:
    """Open files are read here, since edits change them. The disk is read while other requests go on."""
    matches = [
        (score, _flat(entry, container, file.location(entry.name_range)))
        for file in session.files.values()
        for entry, container in flattened(outline(file.document))
        if entry.is_symbol and (score := rank(params.query, entry.name)) is not None
    ]
    opened = set(map(path_of, session.files))
    positions = Positions((), session.client.encoding)
    folders = session.client.folders

    def search() -> list[Json]:
        _index.refresh(folders, _READING_SECONDS)
        on_disk = (
            (score, path, symbol)
            for path, symbols in _index.files.items()
            if path not in opened
            for symbol in symbols
            if (score := rank(params.query, symbol.name)) is not None
        )
        best = nsmallest(_MOST_MATCHES, on_disk, key=lambda match: match[0])
        matches.extend((score, _on_disk(path, symbol, positions)) for score, path, symbol in best)
        return [found for _, found in nsmallest(_MOST_MATCHES, matches, key=lambda match: match[0])]

    return _reader.submit(search)


def _nested(file: OpenFile, entry: Entry) -> Json:
    ranges = {"range": file.range(entry.range), "selectionRange": file.range(entry.name_range)}
    children = [_nested(file, child) for child in entry.children]
    return {"name": entry.name, "detail": entry.detail, "kind": _KINDS[entry.kind], **ranges, "children": children}


def _flat(entry: Entry, container: str, location: Json) -> Json:
    return {"name": entry.name, "kind": _KINDS[entry.kind], "location": location, "containerName": container}


def _on_disk(path: Path, symbol: Symbol, positions: Positions) -> Json:
    ends = {"start": symbol.before, "end": symbol.before + symbol.spelling}
    range_ = {end: {"line": symbol.line, "character": positions.units(text)} for end, text in ends.items()}
    return {"name": symbol.name, "kind": _KINDS[symbol.kind], "location": {"uri": path.as_uri(), "range": range_}}

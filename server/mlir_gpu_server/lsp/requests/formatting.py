"""The editor's tab settings are passed over, so that it agrees with `mlir-gpu format` and with MLIR's printer."""

from __future__ import annotations

from lsprotocol import types as lsp

from ...features.formatting import format_lines
from ..positions import Json
from ..session import Session
from . import handles


@handles(lsp.TEXT_DOCUMENT_FORMATTING)
def format_document(session: Session, params: lsp.DocumentFormattingParams) -> list[Json]:
    file = session.file(params.text_document.uri)
    return file.edits(format_lines(file.document))


@handles(lsp.TEXT_DOCUMENT_RANGE_FORMATTING)
def format_range(session: Session, params: lsp.DocumentRangeFormattingParams) -> list[Json]:
    file, start, end = session.file(params.text_document.uri), params.range.start, params.range.end
    stop = max(start.line + 1, end.line + bool(end.character))
    return file.edits(format_lines(file.document, range(start.line, stop)))

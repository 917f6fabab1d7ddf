"""The parts of a file: folds, selections and colours."""

from __future__ import annotations

from lsprotocol import types as lsp

from ...features import semantic_tokens
from ...features.navigation import folding, selection
from ..positions import Json
from ..session import Session
from . import handles


@handles(lsp.TEXT_DOCUMENT_FOLDING_RANGE)
def folding_ranges(session: Session, params: lsp.FoldingRangeParams) -> list[Json]:
    folds = folding.folds(session.file(params.text_document.uri).document)
    if limit := session.client.can("textDocument.foldingRange.rangeLimit"):
        folds = sorted(sorted(folds, key=lambda fold: fold.first - fold.last)[:limit])  # the longest
    return [{"startLine": first, "endLine": last} | ({"kind": kind} if kind else {}) for first, last, kind in folds]


@handles(lsp.TEXT_DOCUMENT_SELECTION_RANGE)
def selection_ranges(session: Session, params: lsp.SelectionRangeParams) -> list[Json]:
    file, chains = session.file(params.text_document.uri), []
    for position in params.positions:
        chain: Json = {}
        for range_ in reversed(selection.selections(file.document, file.positions.from_client(position))):
            chain = {"range": file.range(range_)} | ({"parent": chain} if chain else {})
        chains.append(chain)
    return chains


@handles(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL)
def all_tokens(session: Session, params: lsp.SemanticTokensParams) -> Json:
    file = session.file(params.text_document.uri)
    return {"data": semantic_tokens.semantic_tokens(file.document, file.positions.units)}


@handles(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE)
def tokens_in_range(session: Session, params: lsp.SemanticTokensRangeParams) -> Json:
    file = session.file(params.text_document.uri)
    range_ = file.positions.range_from_client(params.range)
    return {"data": semantic_tokens.semantic_tokens(file.document, file.positions.units, range_)}

from __future__ import annotations

from lsprotocol import types as lsp

from ...features import hover, inlay_hints
from ..positions import Json
from ..session import Session
from . import handles


@handles(lsp.TEXT_DOCUMENT_HOVER)
def explain(session: Session, params: lsp.HoverParams) -> Json | None:
    file, position = session.at(params)
    if not (found := hover.hover(file.document, position, file.source.options())):
        return None
    return {"contents": _markdown(found.markdown), "range": file.range(found.range)}


@handles(lsp.TEXT_DOCUMENT_INLAY_HINT)
def hints(session: Session, params: lsp.InlayHintParams) -> list[Json]:
    file = session.file(params.text_document.uri)
    found = inlay_hints.hints_in(file.document, file.positions.range_from_client(params.range), file.source.options())
    return [
        {"position": file.positions.to_client(position), "label": label}
        | ({"kind": lsp.InlayHintKind.Type} if is_type else {"paddingLeft": True, "tooltip": _markdown(tooltip)})
        for position, label, is_type, tooltip in found
    ]


def _markdown(text: str) -> Json:
    return {"kind": lsp.MarkupKind.Markdown, "value": text}

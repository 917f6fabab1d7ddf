from __future__ import annotations

from lsprotocol import types as lsp

from ...features import hover
from ..positions import Json
from ..session import Session
from . import handles


@handles(lsp.TEXT_DOCUMENT_HOVER)
def explain(session: Session, params: lsp.HoverParams) -> Json | None:
    file, position = session.at(params)
    if not (found := hover.hover(file.document, position)):
        return None
    return {"contents": {"kind": "markdown", "value": found.markdown}, "range": file.range(found.range)}

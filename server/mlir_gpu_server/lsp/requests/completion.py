from __future__ import annotations

from lsprotocol import types as lsp

from ...features import completion
from ..positions import Json
from ..session import Session
from . import handles


@handles(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["%"]))
def complete(session: Session, params: lsp.CompletionParams) -> Json | None:
    file, position = session.at(params)
    if not (found := completion.complete(file.document, position)):
        return None
    replaces, kind = file.range(found.replaces), lsp.CompletionItemKind.Variable
    items = [
        {
            "label": name,
            "kind": kind,
            "detail": detail,
            "sortText": f"{rank:03}",
            "textEdit": {"range": replaces, "newText": name},
        }
        for rank, (name, detail) in enumerate(found.items)
    ]
    return {"isIncomplete": not found.complete, "items": items}

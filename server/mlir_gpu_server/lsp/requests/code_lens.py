from __future__ import annotations

from lsprotocol import types as lsp

from ..positions import Json
from ..session import Session
from . import handles


@handles(lsp.TEXT_DOCUMENT_CODE_LENS)
def code_lenses(session: Session, params: lsp.CodeLensParams) -> list[Json]:
    """What each kernel used when the file was last opened or saved. With an empty command, editors show plain text."""
    file = session.file(params.text_document.uri)
    return [
        {"range": file.range(each.range), "command": {"title": each.message, "command": ""}}
        for each in file.source.kernel_usage
    ]

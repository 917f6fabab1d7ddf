from __future__ import annotations

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.document import Diagnostic

from ...features.migration.files import migrated
from ..positions import Json
from ..session import Session
from . import command

_PROBLEMS_SHOWN = 5


@command("mlir-gpu.migrate")
def migrate(session: Session, request: Json) -> Json:
    """The result lists every problem, for clients that can show more than a message holds."""
    file, to = session.file(str(request.get("uri"))), request.get("to")
    if to not in VERSIONS:
        raise JsonRpcInvalidParams(f"'to' must be one of {', '.join(VERSIONS)}, not {to!r}")
    edits, problems = migrated(file.document, to)
    if edits:
        if session.client.can("workspace.workspaceEdit.documentChanges"):
            document = {"uri": file.uri, "version": file.version}
            edit: Json = {"documentChanges": [{"textDocument": document, "edits": file.edits(edits)}]}
        else:
            edit = {"changes": {file.uri: file.edits(edits)}}
        params = {"label": f"Migrate to MLIR {to}", "edit": edit}
        session.client.ask(lsp.WORKSPACE_APPLY_EDIT, params)
    if problems:
        session.client.show(lsp.MessageType.Warning, _summary(problems))
    elif not edits:
        message = f"Nothing to migrate: this file means the same in MLIR {to}"
        session.client.show(lsp.MessageType.Info, message)
    return {"problems": file.diagnostics(problems)}


def _summary(problems: list[Diagnostic]) -> str:
    lines = [f"line {problem.range.start.line + 1}: {problem.message}" for problem in problems[:_PROBLEMS_SHOWN]]
    more = len(problems) - len(lines)
    return "\n".join(["Not everything could be migrated.", *lines, *[f"and {more} more"] * bool(more)])

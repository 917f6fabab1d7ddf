from __future__ import annotations

from collections.abc import Sequence

from lsprotocol import types as lsp

from ...features import fixes, rewrites
from ...features.edits import Action, Edit
from ...features.silencing import silencing
from ..capabilities import MIGRATE, QUICK_FIX, REWRITE
from ..open_file import OpenFile
from ..positions import Json
from ..session import Session
from . import handles


@handles(lsp.TEXT_DOCUMENT_CODE_ACTION)
def code_actions(session: Session, params: lsp.CodeActionParams) -> list[Json]:
    file, only = session.file(params.text_document.uri), params.context.only
    document, range_ = file.document, file.positions.range_from_client(params.range)
    distinct: dict[tuple[Edit, ...], Action] = {}  # one fix can clear several diagnostics
    silencers: list[Action] = []
    for diagnostic in fixes.diagnostics_at(file.source.diagnostics(), range_) if _asked(QUICK_FIX, only) else ():
        for action in fixes.fixes_for(document, diagnostic, rewrites.rewrites_mending(document, diagnostic)):
            distinct.setdefault(tuple(action.edits), action)
        silencers += filter(None, [silencing(document, diagnostic)])
    others = rewrites.rewrites_at(document, range_) if _asked(REWRITE, only) else []
    # Only when the user asks, since editors also request source actions in order to run them on saving.
    by_user = params.context.trigger_kind == lsp.CodeActionTriggerKind.Invoked
    versions = rewrites.other_versions(document) if by_user and _asked(MIGRATE, only) else []
    return [
        *(_spelt(file, each, QUICK_FIX) for each in (*distinct.values(), *silencers)),
        *(_spelt(file, each, REWRITE) for each in others),
        *(_migration(file, each) for each in versions),
    ]


def _migration(file: OpenFile, version: str) -> Json:
    title = f"Migrate this file to MLIR {version}"
    command = {"title": title, "command": "mlir-gpu.migrate", "arguments": [{"uri": file.uri, "to": version}]}
    return {"title": title, "kind": MIGRATE, "command": command}


def _asked(kind: str, only: Sequence[str] | None) -> bool:
    """A kind includes those below it, and the empty one all."""
    return not only or any(not each or f"{kind}.".startswith(each + ".") for each in only)


def _spelt(file: OpenFile, action: Action, kind: str) -> Json:
    spelt: Json = {"title": action.title, "kind": kind, "edit": {"changes": {file.uri: file.edits(action.edits)}}}
    if action.mends:
        spelt |= {"diagnostics": file.diagnostics([action.mends]), "isPreferred": action.preferred}
    return spelt

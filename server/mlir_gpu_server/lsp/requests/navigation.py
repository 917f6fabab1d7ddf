from __future__ import annotations

from lsprotocol import types as lsp

from ...features import names
from ..positions import Json
from ..session import Session
from . import handles


@handles(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(session: Session, params: lsp.DefinitionParams) -> Json | None:
    file, position = session.at(params)
    mention = names.mention_at(file.document, position)
    return file.location(names.definition_of(file.document, mention.entity)) if mention else None


@handles(lsp.TEXT_DOCUMENT_REFERENCES)
def references(session: Session, params: lsp.ReferenceParams) -> list[Json]:
    file, position = session.at(params)
    mention = names.mention_at(file.document, position)
    ranges = names.references_to(file.document, mention.entity, params.context.include_declaration) if mention else []
    return list(map(file.location, ranges))

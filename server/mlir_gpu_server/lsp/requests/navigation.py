"""From a name or a location to other places."""

from __future__ import annotations

from functools import cache

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from mlir_gpu_grammar.document.tree import Definition

from ...features.navigation import names, rename
from ...features.navigation.source_links import Source, SourceLinks
from ..open_file import OpenFile
from ..positions import Json
from ..session import Session
from ..uris import path_of
from . import handles


@handles(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(session: Session, params: lsp.DefinitionParams) -> Json | list[Json] | None:
    """A location's alias leads both to its definition and to the source."""
    file, position = session.at(params)
    mention = names.mention_at(file.document, position)
    found = [file.location(names.definition_of(file.document, mention.entity))] if mention else []
    if mention is None or isinstance(mention.entity, Definition):
        for path, (line, column) in _links(session, file).at(position):
            place = {"line": line, "character": column}
            found.append({"uri": path.as_uri(), "range": {"start": place, "end": place}})
    return found[0] if len(found) == 1 else found or None


@handles(lsp.TEXT_DOCUMENT_REFERENCES)
def references(session: Session, params: lsp.ReferenceParams) -> list[Json]:
    file, position = session.at(params)
    mention = names.mention_at(file.document, position)
    ranges = names.references_to(file.document, mention.entity, params.context.include_declaration) if mention else []
    return list(map(file.location, ranges))


@handles(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def highlights(session: Session, params: lsp.DocumentHighlightParams) -> list[Json]:
    file, position = session.at(params)
    if not (mention := names.mention_at(file.document, position)):
        return []
    written, kinds = names.definition_of(file.document, mention.entity), lsp.DocumentHighlightKind
    return [
        {"range": file.range(range_), "kind": kinds.Write if range_ == written else kinds.Read}
        for range_ in names.references_to(file.document, mention.entity, with_definition=True)
    ]


@handles(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(session: Session, params: lsp.PrepareRenameParams) -> Json | None:
    file, position = session.at(params)
    found = rename.prepare(file.document, position)
    return {"range": file.range(found[0]), "placeholder": found[1]} if found else None


@handles(lsp.TEXT_DOCUMENT_RENAME)
def rename_everywhere(session: Session, params: lsp.RenameParams) -> Json:
    file, position = session.at(params)
    try:
        return {"changes": {file.uri: file.edits(rename.rename(file.document, position, params.new_name))}}
    except rename.RenameError as error:
        raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed) from None


@handles(lsp.TEXT_DOCUMENT_DOCUMENT_LINK)
def document_links(session: Session, params: lsp.DocumentLinkParams) -> list[Json]:
    @cache
    def target(source: Source) -> str:
        return f"{source.path.as_uri()}#L{source.position.line + 1},{source.position.column + 1}"

    file = session.file(params.text_document.uri)
    return [{"range": file.range(range_), "target": target(source)} for range_, source in _links(session, file).all()]


def _links(session: Session, file: OpenFile) -> SourceLinks:
    path = path_of(file.uri)
    return SourceLinks(file.document, [*([path.parent] if path else []), *session.client.folders])

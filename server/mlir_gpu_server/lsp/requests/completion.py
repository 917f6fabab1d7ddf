from __future__ import annotations

from lsprotocol import types as lsp

from mlir_gpu_grammar.catalog import VERSIONS, catalog

from ...features import completion, signatures
from ...features.completion import Kind
from ..positions import Json
from ..session import Session
from . import handles

_MOST_DOCUMENTED = 50  # the items of a longer list get their documentation when the client resolves them
_SNIPPET = lsp.InsertTextFormat.Snippet.value
_KINDS = {
    Kind.OP: lsp.CompletionItemKind.Function.value,
    Kind.DIALECT: lsp.CompletionItemKind.Module.value,
    Kind.KEY: lsp.CompletionItemKind.Property.value,
    Kind.CASE: lsp.CompletionItemKind.EnumMember.value,
    Kind.KEYWORD: lsp.CompletionItemKind.Keyword.value,
    Kind.VALUE: lsp.CompletionItemKind.Variable.value,
    Kind.BLOCK: lsp.CompletionItemKind.Reference.value,
    Kind.FUNCTION: lsp.CompletionItemKind.Function.value,
    Kind.SYMBOL: lsp.CompletionItemKind.Module.value,
    Kind.TYPE: lsp.CompletionItemKind.Class.value,
    Kind.ATTRIBUTE: lsp.CompletionItemKind.Constant.value,
    Kind.SETTING: lsp.CompletionItemKind.Value.value,
    Kind.CHIP: lsp.CompletionItemKind.EnumMember.value,
}


@handles(lsp.TEXT_DOCUMENT_COMPLETION)
def complete(session: Session, params: lsp.CompletionParams) -> Json | None:
    file, position = session.at(params)
    if not (found := completion.complete(file.document, position)):
        return None
    if params.context and _is_unwelcome(params.context.trigger_character, found.items[0].kind):
        return None
    snippets = session.client.can("textDocument.completion.completionItem.snippetSupport")
    replaces, version = file.range(found.replaces), file.document.section_at(position).version
    quote = '"' * file.document.buffer.lines[found.replaces.start.line].startswith('"', found.replaces.start.column)
    items, documented = [], len(found.items) <= _MOST_DOCUMENTED
    for rank, (name, kind, detail, topic, snippet, text) in enumerate(found.items):
        edit = {"range": replaces, "newText": (snippets and snippet) or text or name}
        item: Json = {"label": name, "kind": _KINDS[kind], "sortText": f"{rank:03}", "textEdit": edit}
        if snippets and snippet:
            item["insertTextFormat"] = _SNIPPET
        if quote:
            item["filterText"] = quote + name
        if detail:
            item["detail"] = detail
        if topic and not documented:
            item["data"] = f"{version} {topic}"
        elif topic and (documentation := completion.documentation(topic, catalog(version))):
            item["documentation"] = _markup(session, "completion.completionItem", documentation)
        items.append(item)
    return {"isIncomplete": not found.complete, "items": items}


def _is_unwelcome(trigger: str | None, first: Kind) -> bool:
    """After `=`, a space comes first, except in a settings comment."""
    return trigger == "=" and first not in (Kind.CHIP, Kind.SETTING)


@handles(lsp.COMPLETION_ITEM_RESOLVE)
def resolve(session: Session, item: lsp.CompletionItem) -> lsp.CompletionItem:
    version, _, topic = str(item.data).partition(" ")
    if version in VERSIONS and (documentation := completion.documentation(topic, catalog(version))):
        markup = _markup(session, "completion.completionItem", documentation)
        item.documentation = lsp.MarkupContent(lsp.MarkupKind(markup["kind"]), markup["value"])
    return item


@handles(lsp.TEXT_DOCUMENT_SIGNATURE_HELP)
def signature_help(session: Session, params: lsp.SignatureHelpParams) -> Json | None:
    file, position = session.at(params)
    if not (found := signatures.signature_at(file.document, position)):
        return None
    information = "signatureHelp.signatureInformation"
    offsets = session.client.can(f"textDocument.{information}.parameterInformation.labelOffsetSupport")

    def documented(label: object, text: str) -> Json:
        return {"label": label} | ({"documentation": _markup(session, information, text)} if text else {})

    parameters = [
        documented(
            [file.positions.units(found.label[:at]) for at in span] if offsets else found.label[slice(*span)], text
        )
        for span, text in found.parameters
    ]
    active = {"activeParameter": len(parameters) if found.active is None else found.active}  # editors then mark none
    signature = documented(found.label, found.documentation) | {"parameters": parameters} | active
    return {"signatures": [signature], "activeSignature": 0} | active


def _markup(session: Session, capability: str, text: str) -> Json:
    formats = session.client.can(f"textDocument.{capability}.documentationFormat")
    if formats and lsp.MarkupKind.Markdown not in formats:
        return {"kind": "plaintext", "value": text.replace("```mlir\n", "").replace("`", "").strip()}
    return {"kind": "markdown", "value": text}

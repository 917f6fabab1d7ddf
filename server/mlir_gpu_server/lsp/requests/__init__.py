"""Each handler finds the document, asks a feature and spells its answer as JSON.

Answers are plain dictionaries, which cost a third of lsprotocol's classes to send. The tests hold them to its types.
A new request or command also needs its entries in `_HOMES` and in `capabilities.py`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from importlib import import_module
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcMethodNotFound

from ..params import typed
from ..session import Session

H = TypeVar("H", bound=Callable[..., Any])

_HOMES = {  # by the word after the prefix, so that a first request loads only what it needs
    word: home
    for home, words in {
        "actions": "codeAction",
        "code_lens": "codeLens",
        "completion": "completion resolve signatureHelp",
        "formatting": "formatting rangeFormatting",
        "hover": "hover inlayHint",
        "migration": "migrate",
        "navigation": "definition references documentHighlight prepareRename rename documentLink",
        "preview": "lower",
        "settings": "status choose",
        "structure": "foldingRange selectionRange semanticTokens",
        "symbols": "documentSymbol symbol",
    }.items()
    for word in words.split()
}
_handlers: dict[str, Callable[..., Any]] = {}
_commands: dict[str, Callable[..., Any]] = {}


def handles(method: str) -> Callable[[H], H]:
    """The handler takes the session and the request's parameters."""
    return partial(_register, _handlers, method)


def command(name: str) -> Callable[[H], H]:
    """The handler takes the session and the command's one argument, an object with a `uri`."""
    return partial(_register, _commands, name)


def _register(table: dict[str, Callable[..., Any]], name: str, handler: H) -> H:
    table[name] = handler
    return handler


def answer(session: Session, method: str, raw: object) -> Any:
    if method == lsp.WORKSPACE_EXECUTE_COMMAND:
        return _execute(session, typed(method, raw))
    _load(method.partition("/")[2].partition("/")[0])
    if method not in _handlers:
        raise JsonRpcMethodNotFound.of(method)
    params = typed(method, raw)
    uri = params.text_document.uri if hasattr(params, "text_document") else None
    return session.answer(method, uri, partial(_handlers[method], session, params), repeatable=uri is None)


def _execute(session: Session, params: lsp.ExecuteCommandParams) -> Any:
    _load(params.command.partition(".")[2])
    if params.command not in _commands:
        raise JsonRpcInvalidParams(f"there is no command '{params.command}'")
    if len(params.arguments or ()) != 1 or not isinstance(argument := (params.arguments or ())[0], dict):
        raise JsonRpcInvalidParams("the command takes one argument, an object")
    if not isinstance(uri := argument.get("uri"), str):
        raise JsonRpcInvalidParams("the command's argument needs a 'uri'")
    return session.answer(params.command, uri, partial(_commands[params.command], session, argument), repeatable=True)


@lru_cache(len(_HOMES))
def _load(word: str) -> None:
    if word in _HOMES:
        import_module(f"{__name__}.{_HOMES[word]}")

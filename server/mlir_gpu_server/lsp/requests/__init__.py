"""Each handler finds the document, asks a feature and spells its answer as JSON.

Answers are plain dictionaries, which cost a third of lsprotocol's classes to send. The tests hold them to its types.
A new request or command also needs its entry in `capabilities.py`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcMethodNotFound

from mlir_gpu_grammar.hooks import import_all

from ..session import Session

H = TypeVar("H", bound=Callable[..., Any])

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
    _load()
    if method == lsp.WORKSPACE_EXECUTE_COMMAND:
        return _execute(session, session.client.typed(method, raw))
    if method not in _handlers:
        raise JsonRpcMethodNotFound.of(method)
    params = session.client.typed(method, raw)
    uri = params.text_document.uri if hasattr(params, "text_document") else None
    return session.answer(uri, partial(_handlers[method], session, params), repeatable=uri is None)


def _execute(session: Session, params: lsp.ExecuteCommandParams) -> Any:
    if params.command not in _commands:
        raise JsonRpcInvalidParams(f"there is no command '{params.command}'")
    if len(params.arguments or ()) != 1 or not isinstance(argument := (params.arguments or ())[0], dict):
        raise JsonRpcInvalidParams("the command takes one argument, an object")
    work = partial(_commands[params.command], session, argument)
    return session.answer(str(argument.get("uri")), work, repeatable=True)


@cache
def _load() -> None:
    import_all(__name__)

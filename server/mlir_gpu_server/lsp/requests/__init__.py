"""Each handler finds the document, asks a feature and spells its answer as JSON.

Answers are plain dictionaries, which cost a third of lsprotocol's classes to send. The tests hold them to its types.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

H = TypeVar("H", bound=Callable[..., Any])

HANDLERS: dict[str, tuple[Callable[..., Any], object]] = {}
COMMANDS: dict[str, Callable[..., Any]] = {}


def handles(method: str, options: object = None) -> Callable[[H], H]:
    """The handler takes the session and the request's parameters."""

    def register(handler: H) -> H:
        HANDLERS[method] = handler, options
        return handler

    return register


def command(name: str) -> Callable[[H], H]:
    """The handler takes the session and the command's one argument, an object."""

    def register(handler: H) -> H:
        COMMANDS[name] = handler
        return handler

    return register

"""Reads the parameters of the client's messages as lsprotocol's types, and refuses those that do not fit."""

from __future__ import annotations

from enum import Enum
from functools import cache
from typing import Any, TypeVar

from cattrs import Converter, transform_error
from lsprotocol import types as lsp
from lsprotocol.converters import get_converter
from pygls.exceptions import JsonRpcInvalidParams

T = TypeVar("T")

_FURTHEST = 2**31 - 1  # the protocol's largest number; some clients say "the end" with a larger one


def typed(method: str, params: object) -> Any:
    return read(params, lsp.METHOD_TO_TYPES[method][2], f"the parameters of {method}")  # type: ignore[arg-type]


def prepare_for_edits() -> None:
    """cattrs writes its code for a type on first use, which the first keystroke would otherwise wait for."""
    place = {"line": 0, "character": 0}
    change = {"range": {"start": place, "end": place}, "text": ""}
    typed(lsp.TEXT_DOCUMENT_DID_CHANGE, {"textDocument": {"uri": "", "version": 0}, "contentChanges": [change]})


def read(value: object, kind: type[T], what: str) -> T:
    try:
        return converter().structure(value, kind)
    except Exception as error:
        raise JsonRpcInvalidParams(f"{what}: {'; '.join(transform_error(error))}") from None


@cache
def converter() -> Converter:
    """It takes a quarter of the start-up time to make. Left to itself, it would take null for the text `None`."""
    made = get_converter()
    for kind in (str, int, bool):
        made.register_structure_hook(kind, _exactly)
    made.register_structure_hook(lsp.Position, _position)
    return made


def _exactly(value: object, kind: type) -> object:
    if issubclass(kind, Enum):
        return kind(value)
    if type(value) is not kind:
        raise TypeError(f"{value!r} is no {kind.__name__}")
    return value


def _position(value: Any, _: type) -> lsp.Position:
    line, character = min(value["line"], _FURTHEST), min(value["character"], _FURTHEST)
    if type(line) is not int or type(character) is not int:
        raise TypeError("a position counts in whole numbers")
    return lsp.Position(line, character)

"""Holds each type and attribute to the limits as it is read, so that later code may recurse into it and spell it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from .. import limits
from ..ir.attributes import DenseArrayAttr, DenseElementsAttr, ForeignAttr
from ..ir.interned import Interned
from ..ir.types import ForeignType
from ..problems import Code, InvalidError, Span
from .lexical import STRING

# A value at the limit still fits into an op's dictionary and signature, and its innermost number still has a type.
MOST_LEVELS = limits.NESTING + 8
_FREE_GROWTH = 16  # times what is written, so that a large constant is never taken for an expansion
_BRACKET = re.compile(rf"{STRING}|->|<=|([<(\[{{])|([>)\]}}])")
_OPENERS = {">": "<", ")": "(", "]": "[", "}": "{"}
_NEGATIONS = re.compile(rf"{STRING}|(?P<run>-(?>\s*+-)++)")
_HEAD = (0, 40)  # of a value, which is all that an error underlines


class OversizedType(ForeignType):
    """What an alias past a limit stands for."""


class OversizedAttr(ForeignAttr):
    """What an alias past a limit stands for."""


class _Extent(NamedTuple):
    depth: int
    size: int  # with each part counted as often as it occurs
    own_size: int


def too_deep(span: Span = _HEAD) -> InvalidError:
    return InvalidError(span, limits.TOO_DEEP, Code.LIMIT)


def nests_too_deeply(text: str) -> bool:
    """Told without parsing it. A level opens at most one bracket of each kind."""
    if len(text) <= MOST_LEVELS:
        return False
    if max(map(text.count, "<([{")) > MOST_LEVELS:
        depths = dict.fromkeys("<([{", 0)
        for found in _BRACKET.finditer(text):
            if closer := found[2]:
                depths[_OPENERS[closer]] = max(0, depths[_OPENERS[closer]] - 1)
            elif opener := found[1]:
                depths[opener] += 1
                if depths[opener] > MOST_LEVELS:
                    return True
    may_negate = "affine_" in text and text.count("-") > MOST_LEVELS
    return may_negate and any((found["run"] or "").count("-") > MOST_LEVELS for found in _NEGATIONS.finditer(text))


def check_value(value: Interned, text: str) -> None:
    """After it is parsed from `text`, when its aliases are known."""
    depth, size, _ = _extent(value)
    if depth > MOST_LEVELS:
        raise too_deep()
    if size > limits.EXPANSION and size > _FREE_GROWTH * (len(text) + _distinct_size(value)):
        raise InvalidError(_HEAD, limits.EXPANDS_TOO_FAR, Code.LIMIT)


def _extent(value: Interned) -> _Extent:
    extent: _Extent | None = vars(value).get("_extent")
    if extent is None:
        depth, size, own = 0, 0, 1
        for part in _parts(value):
            if isinstance(part, Interned):
                inner = _extent(part)
                depth, size = max(depth, inner.depth + 1), size + inner.size
            else:
                own += part
        extent = vars(value)["_extent"] = _Extent(depth, size + own, own)
    return extent


def _parts(value: Interned) -> Iterator[Interned | int]:
    """The values in it, and the sizes of its other data."""
    pending = list(value.fields_by_name().values())
    if isinstance(value, DenseElementsAttr | DenseArrayAttr):
        pending.remove(value.value)
        yield len(value.value)
    while pending:
        part = pending.pop()
        if isinstance(part, Interned):
            yield part
        elif isinstance(part, tuple):
            pending += part
        elif isinstance(part, str):
            yield len(part)


def _distinct_size(value: Interned) -> int:
    seen, pending, size = {value}, [value], 0
    while pending:
        each = pending.pop()
        parts = [part for part in _parts(each) if isinstance(part, Interned)]
        size += _extent(each).own_size + len(parts)
        pending += (new := set(parts) - seen)
        seen |= new
    return size

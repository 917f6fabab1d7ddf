"""What completion offers, as plain data."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from mlir_gpu_grammar.catalog import Catalog
from mlir_gpu_grammar.document.buffer import Range

from ... import explanations
from ..markdown import code_block, shortened
from ..op_syntax import syntax_of

LIMIT = 50  # of the file's own names: a kernel can have 10,000 values, and the editor asks again as the user types
_EXPLAINERS: dict[str, Callable[[str], explanations.Explanation | None]] = {
    "op": explanations.of_op,
    "enum": explanations.of_enum,
    "value": explanations.of_value,
}
_PLACEHOLDER = re.compile(r"\$\{\d+(?::((?:[^}\\]|\\.)*)|\|([^,|]*)[^}]*)\}|\$0|\\(.)")


class Kind(IntEnum):
    OP = auto()
    DIALECT = auto()
    KEY = auto()
    CASE = auto()
    KEYWORD = auto()
    VALUE = auto()
    BLOCK = auto()
    FUNCTION = auto()
    SYMBOL = auto()
    TYPE = auto()
    ATTRIBUTE = auto()
    CHIP = auto()
    SETTING = auto()


class Completion(NamedTuple):
    name: str
    kind: Kind
    detail: str = ""
    topic: str = ""  # for `documentation`: "op NAME", "op NAME PART", "enum NAME CASE" or "value NAME"
    snippet: str = ""  # in LSP's syntax, where it says more than the name
    text: str = ""  # for a client without snippets, if that is not the name


class Completions(NamedTuple):
    replaces: Range
    items: list[Completion]  # the likeliest first
    complete: bool  # whether typing on can only narrow them down


@lru_cache(1024)
def documentation(topic: str, catalog: Catalog) -> str:
    """As Markdown. It is kept apart from the items, since a list can have hundreds."""
    table, name, part, *_ = (*topic.split(" ", 2), "", "")
    explanation = _EXPLAINERS[table](name) if table in _EXPLAINERS else None
    text = "" if not explanation else explanation.parts.get(part, "") if part else explanation.text
    spec = catalog.op(name) if table == "op" and not part else None
    return f"{text}\n\n{code_block(syntax_of(spec, catalog))}".lstrip() if spec else text


def detail(text: str) -> str:
    return shortened(text, 80)


def filled(snippet: str) -> str:
    """With each placeholder's default."""
    return _PLACEHOLDER.sub(lambda found: filled(found[1]) if found[1] else found[2] or found[3] or "", snippet)


def narrowed(typed: str, items: Iterable[Completion]) -> list[Completion]:
    """Those that start with the typed text; failing that, those that hold its parts, or its letters, in order."""
    items = list(items)
    return next(filter(None, _matches(typed, items)), [])


def _matches(typed: str, items: list[Completion]) -> Iterator[list[Completion]]:
    yield [item for item in items if item.name.startswith(typed)]
    for pieces in (re.findall(r"\w+|\W", typed), typed):
        pattern = re.compile("".join(f"(?>.*?{re.escape(piece)})" for piece in pieces), re.IGNORECASE)
        yield [item for item in items if pattern.match(item.name)]

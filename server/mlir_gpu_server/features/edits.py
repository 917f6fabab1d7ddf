"""Changes to a document's text, as the features propose them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from mlir_gpu_grammar.document.buffer import Range
from mlir_gpu_grammar.document.document import Diagnostic

_LINE_END = re.compile(r"\r\n?|\n")


class Edit(NamedTuple):
    range: Range
    text: str  # its lines end in `\n`, whatever the file's do


class Action(NamedTuple):
    title: str
    edits: list[Edit]  # which do not overlap
    mends: Diagnostic | None = None  # None for a rewrite of sound code
    preferred: bool = False  # surely what was meant, so an editor may apply it without asking


def line_ends_in(text: str) -> list[str]:
    return _LINE_END.findall(text) if "\r" in text else ["\n"] * text.count("\n")


def applied(text: str, edits: Iterable[Edit]) -> str:
    """Each line that stays keeps its own ending."""
    starts = [0, *(found.end() for found in _LINE_END.finditer(text))]
    line_end = first[0] if (first := _LINE_END.search(text)) else "\n"
    pieces, done = list[str](), 0
    for (start, end), new in sorted(edits, key=lambda edit: edit.range):
        pieces += (text[done : starts[start.line] + start.column], new.replace("\n", line_end))
        done = starts[end.line] + end.column
    return "".join(pieces) + text[done:]

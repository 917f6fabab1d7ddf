"""Mends the characters that a web page or a word processor puts in place of MLIR's."""

from __future__ import annotations

import unicodedata

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.characters import strays_in
from mlir_gpu_grammar.document.document import Diagnostic, Document

from ..edits import Action, Edit

_PLAIN = {"\u201c": '"', "\u201d": '"', "\u2013": "-", "\u2212": "-", "\u2192": "->", "\xd7": "x"}


def look_alike_fixes(document: Document, diagnostic: Diagnostic) -> list[Action]:
    """For all such characters on the line."""
    number, first = diagnostic.range.start
    line = document.buffer.lines[number]
    if _plain(line[first]) is None or not diagnostic.message.startswith("unexpected"):
        return []
    edits = [
        Edit(Range(Position(number, column), Position(number, column + 1)), plain)
        for column in strays_in(line)
        if column >= first and (plain := _plain(line[column])) is not None
    ]
    return [Action("Use plain characters on this line", edits, diagnostic, preferred=True)]


def _plain(character: str) -> str | None:
    if character.isspace():
        return " "
    return "" if unicodedata.category(character) in ("Cc", "Cf") else _PLAIN.get(character)

"""The ever larger pieces of text around a position: word, brackets, op, block, region, and so on up to the file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.problems import Span
from mlir_gpu_grammar.syntax.lexical import STRING

from . import extents

_TOKEN = re.compile(rf"@?{STRING}|->|>=|[%^#!@]?[\w$.]++(?>-[\w$.]++)*+(?:#\d+)?|[<>()\[\]{{}}]")
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}


def selections(document: Document, position: Position) -> list[Range]:
    """Innermost first. Each holds the one before it."""
    position = document.buffer.clamp(position)
    chain = [Range(position, position)]
    for candidate in _candidates(document, position):
        if candidate != chain[-1] and extents.contains(candidate, chain[-1]):
            chain.append(candidate)
    return chain[1:] or chain


def _candidates(document: Document, position: Position) -> Iterator[Range]:
    lines = document.buffer.lines
    for start, end in _spans_around(lines[position.line], position.column):
        yield Range(Position(position.line, start), Position(position.line, end))
    statement = document.statement_at(position)
    node: Node | None = statement.node
    if statement.opens and statement.region_after:
        yield extents.of_region(document, statement.region_after)
    while node:
        yield extents.of_node(document, node)
        if isinstance(node, Operation) and node.block.shape:
            yield extents.of_node(document, node.block)
        yield extents.of_region(document, node.region)
        node = node.region.owner
    yield extents.of_section(document, document.section_at(position))
    yield Range(Position(0, 0), Position(len(lines) - 1, len(lines[-1])))


def _spans_around(line: str, column: int) -> list[Span]:
    code = code_of(line)
    if column >= len(code) < len(line):
        return [(len(code), len(line))]
    word: list[Span] = []
    groups: list[Span] = []
    unclosed: list[tuple[str, int, int]] = []  # each bracket, where it is, and where the name that it follows starts
    last_word = -1, -1
    for token in _TOKEN.finditer(code):
        text, (start, end) = token[0], token.span()
        if start > column and not unclosed:
            break
        if text in _OPENERS:
            if unclosed and unclosed[-1][0] == _OPENERS[text]:
                _, opened, named = unclosed.pop()
                groups += [(opened + 1, start), (opened, end), (named, end)] if named <= column < end else ()
        elif text in "<([{":
            unclosed.append((text, start, last_word[0] if last_word[1] == start else start))
        else:
            last_word = start, end
            word = [last_word] if start <= column <= end else word
    return word + groups

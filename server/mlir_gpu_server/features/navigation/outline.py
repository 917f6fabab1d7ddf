"""A file's pass dumps, modules, functions, globals and blocks, as a tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.section import Section
from mlir_gpu_grammar.document.tree import Block, Operation, Region
from mlir_gpu_grammar.pacing import checkpoint

from . import extents
from .names import definition_of
from .symbols import defines_symbol

_DUMP = re.compile(r"IR Dump (?P<when>Before|After) (?P<name>.+?)(?P<rest>(?::? ?\(|: | Failed).*?)?\s*(?://-+ //.*)?$")
_KERNEL_MARKS = ("kernel", "gpu.kernel", "nvvm.kernel", "rocdl.kernel")
_UNNAMED = ("builtin.module", "gpu.launch")  # which are listed even without a symbol


class Kind(Enum):
    PASS = auto()
    MODULE = auto()
    FUNCTION = auto()
    GLOBAL = auto()
    BLOCK = auto()
    OTHER = auto()


# By a word in the op's name, so that foreign ops and files that are not parsed have kinds too.
_KINDS = {
    **dict.fromkeys(("module", "executable", "variant", "comdat"), Kind.MODULE),
    **dict.fromkeys(("func", "ifunc", "function", "kernel", "launch", "export", "sequence"), Kind.FUNCTION),
    **dict.fromkeys(("global", "alias", "binary", "rodata"), Kind.GLOBAL),
}


class Entry(NamedTuple):
    name: str
    detail: str
    kind: Kind
    range: Range
    name_range: Range
    children: list[Entry]
    is_symbol: bool = False


def kind_of(op_name: str) -> Kind:
    return _KINDS.get(re.split(r"[._]", op_name)[-1], Kind.OTHER)


def outline(document: Document) -> list[Entry]:
    entries: list[Entry] = []
    for section in document.sections:
        inside = _entries(document, section)
        if dump := _DUMP.search(section.head.text):
            whole = extents.of_section(document, section)
            name = Range(*(Position(whole.start.line, column) for column in dump.span("name")))
            detail = f"{dump['when'].lower()} {(dump['rest'] or '').lstrip(': ')}".rstrip()
            inside = [Entry(dump["name"].strip() or "pass", detail, Kind.PASS, whole, name, inside)]
        entries += inside
    return entries


def flattened(entries: list[Entry], container: str = "") -> Iterator[tuple[Entry, str]]:
    """Each with the name of the one that holds it."""
    for entry in entries:
        yield entry, container
        yield from flattened(entry.children, entry.name)


def _entries(document: Document, section: Section) -> list[Entry]:
    lists: dict[Region, list[Entry]] = {section.body: []}  # where the entries of each region go
    listed: set[Operation | None] = set()
    for node in section.body.walk():
        checkpoint()
        siblings = lists[node.region]
        if isinstance(node, Block):
            # The lone `^bb0` of a `linalg.generic` is no place to go to.
            if node.shape and (node.region.owner in listed or node.region.block_count > 1):
                ranges = extents.of_node(document, node), definition_of(document, node)
                siblings.append(Entry(node.shape.label.label, "", Kind.BLOCK, *ranges, []))
        elif node.written_regions or node.shape.symbol is not None:
            if defines_symbol(node) or node.name in _UNNAMED:
                siblings.append(_entry(document, node))
                listed.add(node)
                siblings = siblings[-1].children
            lists.update(dict.fromkeys(node.written_regions, siblings))
    return lists[section.body]


def _entry(document: Document, op: Operation) -> Entry:
    symbol, kind = op.shape.symbol, kind_of(op.name)
    name = symbol if symbol and symbol.strip() else op.name.removeprefix("builtin.")
    is_kernel = kind is Kind.FUNCTION and any(mark in op.shape.attributes for mark in _KERNEL_MARKS)
    ranges = extents.of_node(document, op), definition_of(document, op)
    return Entry(name, op.name + " kernel" * is_kernel, kind, *ranges, [], symbol is not None)

"""Which ops define symbols, and which of those a reference means, also where foreign ops leave that to a guess."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from mlir_gpu_grammar.document.tree import Node, Operation, Region
from mlir_gpu_grammar.syntax.lexical import SYMBOL

_HEAD = re.compile(rf"(?P<before>[^@]*){SYMBOL}\s*(?P<after>::|\(|)")
_VISIBILITY = re.compile(r"\b(?:public|private|nested)\b")
_REFERS = re.compile(r"call|launch|dispatch|invoke|include|store")


def defines_symbol(op: Operation) -> bool:
    """The parser takes both `tt.func @f` and `tt.call @f` for definitions, since it knows neither."""
    if op.shape.symbol is None:
        return False
    head = op.shape.spec is None and op.shape.opaque and _HEAD.match(op.head.text)
    if not head:
        return True
    if head["after"] == "::":
        return False
    if op.written_regions or _VISIBILITY.search(head["before"]):
        return True
    return not _REFERS.search(op.name.rpartition(".")[2]) and not _holds_code(op.region)


def defined_in(region: Region, name: str) -> Operation | None:
    return next(filter(defines_symbol, region.symbols.get(name, ())), None)


def tables_seen_from(node: Node) -> Iterator[Region]:
    """The regions in which the first name of a reference is looked up, nearest first."""
    region = node.region
    yield region
    while region.owner and not region.owner.has_trait("SymbolTable"):
        region = region.owner.region
        yield region
    # A module's own attributes, and the aliases beside it, may speak of what is in it.
    holders = [node] if isinstance(node, Operation) else node.region.items[:1]
    for holder in holders:
        if isinstance(holder, Operation) and holder.has_trait("SymbolTable"):
            yield from holder.written_regions


def look_up(node: Node, path: Sequence[str]) -> Operation | None:
    found, tables = None, tables_seen_from(node)
    for name in path:
        found = next(filter(None, (defined_in(table, name) for table in tables)), None)
        tables = iter(found.written_regions if found else ())
    return found


def _holds_code(region: Region) -> bool:
    owner = region.owner
    head = owner and _HEAD.match(owner.head.text)
    return not region.may_be_symbol_table or bool(head and head["after"] == "(")

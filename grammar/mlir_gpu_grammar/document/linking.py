"""Enters nodes into their regions' tables of values, labels and symbols, and takes them out again."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from typing import Any

from ..catalog import DIALECTS, dialect_of
from ..syntax.cursor import REGION_MARK
from ..syntax.statements import FOREIGN_DEFAULT
from .readings import Readings
from .tree import Block, Definition, Operation, Region, Scope, Value, by_order


def read(op: Operation, readings: Readings) -> None:
    """Needs the op's parent read first, for its default dialect."""
    text = op.text + f"{REGION_MARK}}}" * op.unclosed if op.written_regions else op.head.text
    op.reading = readings.operation(text, op.region.default_dialect)
    readings.count(op.reading, +1)
    for region in op.written_regions:
        shape = readings.shape(op.reading, 0)
        own = shape.spec.default_dialect if shape.spec else FOREIGN_DEFAULT
        region.default_dialect = op.region.default_dialect if shape.generic else own


def link(node: Operation | Block, readings: Readings) -> None:
    region = node.region
    if isinstance(node, Block):
        node.shape = readings.label(node.head.text)
        node.arguments = [Value(node, node, binding, (type_,)) for binding, type_ in node.shape.arguments]
        _define(region, node.arguments)
        _enter(region.labels, node.shape.label.label, node)
        insort(region.labelled, node, key=by_order)
    else:
        _link_operation(node, readings)
    if node.shape and node.shape.claims:
        link_claims(node)
    mentions = region.scope.mentions
    for name in node.names:
        mentions[name].append(node)


def link_claims(node: Operation | Block | Definition) -> None:
    assert node.shape
    for claim in node.shape.claims:
        rivals = node.region.section.claimants.setdefault(claim.name, [])
        insort(rivals, node, key=lambda each: (not isinstance(each, Definition), each.head.order))


def _link_operation(op: Operation, readings: Readings) -> None:
    shape = op.shape = op.reading.shapes[readings.chosen]
    region, types = op.region, shape.result_types
    op.results = [Value(op, op, each, types[each.first : each.first + each.size]) for each in shape.bindings]
    _define(region, op.results)
    op.regions = _link_regions(op) if shape.regions or op.written_regions else ()
    if shape.successors:
        region.branches.add(op)
    if shape.symbol is not None:
        _enter(region.symbols, shape.symbol, op)
    for name in shape.symbols_used:
        region.section.symbol_users.setdefault(name, set()).add(op)
    if shape.spec is None and (dialect := foreign_dialect(op)):
        _enter(region.section.foreign_ops, dialect, op)


def _link_regions(op: Operation) -> list[Region]:
    shape, outer = op.shape, op.region
    scope = Scope(outer.scope) if shape.symbol is not None or op.has_trait("Isolated") else outer.scope
    regions = []
    for head in shape.regions:
        written = head.written is not None and head.written < len(op.written_regions)
        region = op.written_regions[head.written or 0] if written else Region(outer.section, op, op.head)
        region.entry.arguments = [Value(region.entry, op, binding, (type_,)) for binding, type_ in head.arguments]
        for argument in region.entry.arguments:
            argument.guessed = shape.opaque
        needs_none = op.has_trait("SingleBlock") and op.has_trait("NoTerminator")
        ensured = head.arguments or needs_none or (shape.spec and shape.spec.implicit_terminator)
        region.entry_implied = bool(ensured and head.braces) and not shape.generic and not shape.opaque
        _define(region, region.entry.arguments)
        regions.append(region)
    for region in (*regions, *op.written_regions):
        region.scope = scope
    return regions


def unlink(nodes: Iterable[Operation | Block], kept: Region) -> None:
    """`nodes` are some of the items of `kept`, with all that they hold. The tables of regions that go need no care."""
    section, mentioned = kept.section, set[str]()
    for node in nodes:
        node.alive = False
        if node.region.scope is kept.scope:
            mentioned.update(node.names)
        if node.region is kept:
            _unlink_item(node, kept)
        for claim in node.shape.claims if node.shape else ():
            _leave(section.claimants, claim.name, node)
        if isinstance(node, Operation):
            section.readings.count(node.reading, -1)
            for region in (*node.regions, *node.written_regions):
                region.entry.alive = False
                kept.scope.children.discard(region.scope)
            for name in node.shape.symbols_used:
                _leave(section.symbol_users, name, node)
            if node.shape.spec is None and (dialect := foreign_dialect(node)):
                _leave(section.foreign_ops, dialect, node)
    kept.scope.definers.clear()
    mentions = kept.scope.mentions
    for name in mentioned:
        mentions[name] = [node for node in mentions[name] if node.alive]
        if not mentions[name]:
            del mentions[name]


def _unlink_item(node: Operation | Block, region: Region) -> None:
    for value in defined_by(node):
        _leave(region.values, value.name, value)
        if region.value_index:
            region.value_index.remove(value)
    if isinstance(node, Block):
        assert node.shape
        _leave(region.labels, node.shape.label.label, node)
        region.labelled.remove(node)
        return
    region.branches.discard(node)
    if node.shape.symbol is not None:
        _leave(region.symbols, node.shape.symbol, node)


def assign_blocks(region: Region, start: int, stop: int) -> list[Block]:
    """After the items from `start` to `stop` were put in, tells each op its block. Returns the blocks that changed."""
    items = region.items
    before = items[start - 1] if start else region.entry
    block, last = before.block, before if isinstance(before, Operation) else None
    changed = [block]
    for at in range(start, len(items)):
        item = items[at]
        if isinstance(item, Block):
            if at >= stop:
                break
            block.last, block, last = last, item, None
            changed.append(block)
        elif at >= stop and item.block is block and len(changed) == 1:
            return changed  # the block goes on, and ends, as it did
        else:
            item.block, last = block, item
    block.last = last
    return changed


def defined_by(node: Operation | Block) -> Iterable[Value]:
    return node.arguments if isinstance(node, Block) else node.results


def named_in(node: Operation | Block) -> Iterator[Value]:
    """With the region arguments that an op's own syntax declares, unless they start a scope."""
    for inner in node.regions if isinstance(node, Operation) else ():
        yield from inner.entry.arguments if inner.scope is node.region.scope else ()
    yield from defined_by(node)


def next_definition(op: Operation, name: str) -> Value | None:
    """In the op or after it, anywhere in its scope."""
    scope = op.region.scope
    if name not in scope.definers:
        nodes = sorted(dict.fromkeys(scope.mentions.get(name, ())), key=by_order)
        values = (value for node in nodes for value in named_in(node))
        scope.definers[name] = [value for value in values if value.name == name and not value.guessed]
    definers = scope.definers[name]
    at = bisect_left(definers, op.head.order, key=lambda value: value.written_in.head.order)
    return definers[at] if at < len(definers) else None


def foreign_dialect(op: Operation) -> str | None:
    dialect = dialect_of(op.name)
    return dialect if "." in op.name and dialect not in DIALECTS and not op.shape.invalid else None


def _define(region: Region, values: Iterable[Value]) -> None:
    for value in values:
        rivals = region.values.setdefault(value.name, [])
        rivals.append(value)
        if region.value_index:
            region.value_index.add(value)
        if len(rivals) > 1:
            insort(rivals, rivals.pop(), key=lambda each: (each.guessed, each.owner.head.order))


def _enter(table: dict[str, list[Any]], name: str, node: Operation | Block) -> None:
    insort(table.setdefault(name, []), node, key=by_order)


def _leave(table: dict[str, Any], name: str, entry: object) -> None:
    table[name].remove(entry)
    if not table[name]:
        del table[name]

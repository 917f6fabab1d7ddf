"""What the name under the cursor stands for, and everywhere else that it is written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.linking import defined_by
from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.document.tree import Block, Definition, Operation, Value
from mlir_gpu_grammar.ir.attributes import SymbolRefAttr
from mlir_gpu_grammar.problems import InvalidError, Span
from mlir_gpu_grammar.syntax.lexical import STRING, SUFFIX, SYMBOL, symbol_value
from mlir_gpu_grammar.syntax.shape import AliasShape

Entity = Value | Block | Operation | Definition  # an op stands for the symbol that it defines

_NAME = re.compile(rf"{SYMBOL}|{STRING}|%|\^{SUFFIX}")
_ALIAS = re.compile(rf"{STRING}|(?<![\w$.%-])[#!]{SUFFIX}")
_DECLARES = re.compile(r"%(?::|\s*=)")


class Mention(NamedTuple):
    entity: Entity
    range: Range


def mention_at(document: Document, position: Position) -> Mention | None:
    position = document.buffer.clamp(position)
    for mention in _aliases_on(document, position.line):
        if mention.range.start <= position <= mention.range.end:
            return mention
    node, offset = document.node_at(position) or (None, 0)
    if not isinstance(node, Operation | Block):
        return None
    touching = [(entity, span) for entity, span in _names_in(node) if span[0] <= offset <= span[1]]
    return Mention(touching[-1][0], document.range_of(node, touching[-1][1])) if touching else None


def definition_of(document: Document, entity: Entity) -> Range:
    if isinstance(entity, Value):
        return document.range_of(entity.written_in, entity.binding.span)
    if isinstance(entity, Definition):
        assert isinstance(entity.shape, AliasShape)
        return document.range_of(entity, (0, len(entity.shape.name)))
    spans = (span for named, span in _names_in(entity) if named is entity)
    fallback = entity.shape.span_of("sym_name") if isinstance(entity, Operation) else (0, 1)
    return document.range_of(entity, next(spans, fallback))


def references_to(document: Document, entity: Entity, with_definition: bool) -> list[Range]:
    if isinstance(entity, Definition):
        lines = document.lines_of(entity.region.section)
        ranges = {each.range for line in lines for each in _aliases_on(document, line) if each.entity is entity}
    else:
        nodes = dict.fromkeys(_may_name(entity))
        ranges = {document.range_of(node, span) for node in nodes for named, span in _names_in(node) if named is entity}
    definition = {definition_of(document, entity)}
    return sorted(ranges | definition if with_definition else ranges - definition)


def _may_name(entity: Value | Block | Operation) -> Iterator[Operation | Block]:
    if isinstance(entity, Value):
        return entity.owner.region.scope.mentioning(entity.name)
    if isinstance(entity, Block):
        return iter(entity.region.branches)
    return (node for node in entity.region.section.body.walk() if "@" in node.text)


def _aliases_on(document: Document, line: int) -> Iterator[Mention]:
    """Read from the line itself, since a statement's text lacks its trailing `loc(#alias)`."""
    aliases = document.section_at(Position(line, 0)).aliases
    for found in _ALIAS.finditer(code_of(document.buffer.lines[line])) if aliases else ():
        if found[0] in aliases:
            yield Mention(aliases[found[0]], Range(Position(line, found.start()), Position(line, found.end())))


def _names_in(node: Operation | Block) -> Iterator[tuple[Entity, Span]]:
    text, slot, path, path_end = node.text, 0, tuple[str, ...](), 0
    for found in _NAME.finditer(text):
        entity: Entity | None = None
        if found[0] == "%":
            entity, slot = _value(node, slot), slot + 1
        elif found[0][0] == "^":
            entity = next(iter(node.region.labels.get(found[0], ())), None)
        elif found[0][0] == "@" and isinstance(node, Operation):
            try:
                path = (*(path if text[path_end : found.start()].strip() == "::" else ()), symbol_value(found[0]))
            except InvalidError:
                continue
            entity, path_end = node.find_symbol(SymbolRefAttr(path))[0], found.end()
        if entity:
            yield entity, found.span()


def _value(node: Operation | Block, slot: int) -> Value | None:
    regions = node.regions if isinstance(node, Operation) else ()
    declared = [*defined_by(node), *(argument for region in regions for argument in region.entry.arguments)]
    value = next((each for each in declared if each.binding.slot == slot), None) or node.region.resolve(
        node.names[slot]
    )
    # A name in a foreign op's head is taken for a use, unless it looks like a declaration or nothing else defines it.
    while value and value.guessed:
        head = value.written_in
        assert isinstance(head, Operation)
        outer = None if _DECLARES.match(head.text, value.binding.span[0]) else head.region.resolve(value.name)
        if outer is None:
            return next(each for each in head.regions[-1].entry.arguments if each.name == value.name)
        value = outer
    return value

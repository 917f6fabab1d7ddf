"""What the name under the cursor stands for, and everywhere else that it is written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.linking import defined_by
from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.document.section import Section
from mlir_gpu_grammar.document.tree import Block, Definition, Node, Operation, Region, Value
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import InvalidError, Span
from mlir_gpu_grammar.syntax.lexical import STRING, SUFFIX, SYMBOL, string_value, symbol_value
from mlir_gpu_grammar.syntax.shape import AliasShape
from mlir_gpu_grammar.text_cache import TextCache

from . import symbols

Entity = Value | Block | Operation | Definition  # an op stands for the symbol that it defines

_NAME = re.compile(rf"{SYMBOL}|{STRING}|%(?:#\d+)?|\^{SUFFIX}")
_SYM_NAME = re.compile(r'[{,]\s*"?sym_name"?\s*=\s*\Z')
# Strings and `%x#1` match so as to be stepped over. `#gpu<dim x>` is a dialect's attribute, whatever aliases there are.
_ALIAS = re.compile(rf"{STRING}|%{SUFFIX}?(?:#\d+)?|#{SUFFIX}(?!<)|!{SUFFIX}(?!<)")
_DECLARES = re.compile(r"%(?::|\s*=)")


class Mention(NamedTuple):
    entity: Entity
    range: Range


class Name(NamedTuple):
    """A value, block or symbol as a node's masked text spells it."""

    sigil: str  # `"` for the string of a `sym_name`
    span: Span
    reach: int  # how far the cursor is on it, which takes in the `#1` of `%x#1`
    slot: int = 0  # of a value
    path: tuple[str, ...] = ()  # a label, or a symbol with those that qualify it


_names: TextCache[str, list[Name]] = TextCache()


def mention_at(document: Document, position: Position) -> Mention | None:
    position = document.buffer.clamp(position)
    aliases = document.section_at(position).aliases
    for alias, range_ in aliases_on(document, position.line) if aliases else ():
        if range_.start <= position <= range_.end and alias in aliases:
            return Mention(aliases[alias], range_)
    node, offset = document.node_at(position) or (None, 0)
    for name in reversed(names_in(node)) if node else ():
        if node and name.span[0] <= offset <= name.reach and (entity := meaning(node, name)):
            return Mention(entity, document.range_of(node, name.span))
    return None


def definition_of(document: Document, entity: Entity) -> Range:
    if isinstance(entity, Value):
        return document.range_of(entity.written_in, entity.binding.span)
    if isinstance(entity, Definition):
        assert isinstance(entity.shape, AliasShape)
        return document.range_of(entity, (0, len(entity.shape.name)))
    if isinstance(entity, Block):
        return document.range_of(entity, entity.shape.label.span if entity.shape else (0, 1))
    name = _defining_name(entity)
    return document.range_of(entity, name.span if name else entity.shape.name_span)


def references_to(document: Document, entity: Entity, with_definition: bool) -> list[Range]:
    if isinstance(entity, Definition):
        assert isinstance(entity.shape, AliasShape)
        ranges = set(alias_spelled(document, entity.region.section, entity.shape.name))
    else:
        spelled = _spelled_like(document, entity)
        ranges = {document.range_of(node, name.span) for node, name in spelled if meaning(node, name) is entity}
    definition = {definition_of(document, entity)}
    return sorted(ranges | definition if with_definition else ranges - definition)


# Where a name is written, whatever it means there


def names_in(node: Node) -> list[Name]:
    text = node.text
    return _names[text] if text in _names else _names.store(text, list(_read_names(text)), len(text))


def aliases_on(document: Document, line: int) -> Iterator[tuple[str, Range]]:
    """Read from the line itself, since a statement's text lacks its trailing `loc(#alias)`."""
    for found in _ALIAS.finditer(code_of(document.buffer.lines[line])):
        if found[0][0] in "#!":
            yield found[0], Range(Position(line, found.start()), Position(line, found.end()))


def alias_spelled(document: Document, section: Section, alias: str) -> Iterator[Range]:
    lines, whole = document.buffer.lines, re.compile(rf"{re.escape(alias)}(?![\w$.-])")
    for line in document.lines_of(section):
        checkpoint()
        if (at := lines[line].find(alias[0])) >= 0 and whole.search(lines[line], at):
            yield from (range_ for name, range_ in aliases_on(document, line) if name == alias)


def value_spelled(region: Region, spelling: str) -> Iterator[tuple[Node, Name]]:
    """Anywhere in the function that holds the region, and in the head of the op that owns it."""
    for node in {*region.scope.mentioning(spelling), region.owner}:
        checkpoint()
        if node:
            yield from ((node, n) for n in names_in(node) if n.sigil == "%" and node.names[n.slot] == spelling)


def label_spelled(region: Region, label: str) -> Iterator[tuple[Node, Name]]:
    for node in region.branches:
        yield from ((node, name) for name in names_in(node) if name.sigil == "^" and name.path == (label,))


def symbol_spelled(document: Document, section: Section, symbol: str) -> Iterator[tuple[Node, Name]]:
    """From the text, since the parser records no references in foreign ops, nor inside other attributes."""
    lines, nodes = document.buffer.lines, set[Node | None]()
    for line in (line for line in document.lines_of(section) if "@" in lines[line]):
        checkpoint()
        if symbol in lines[line] or "\\" in lines[line]:
            signs = re.finditer("@", lines[line])
            nodes.update(document.statement_at(Position(line, sign.start())).node for sign in signs)
    for node in filter(None, nodes):
        yield from ((node, name) for name in names_in(node) if name.sigil == "@" and name.path[-1] == symbol)


def _spelled_like(document: Document, entity: Value | Block | Operation) -> Iterator[tuple[Node, Name]]:
    if isinstance(entity, Value):
        return value_spelled(entity.owner.region, entity.name)
    if isinstance(entity, Block):
        return label_spelled(entity.region, entity.shape.label.label if entity.shape else "")
    return symbol_spelled(document, entity.region.section, entity.shape.symbol or "")


def _read_names(text: str) -> Iterator[Name]:
    slot, path, path_end = 0, tuple[str, ...](), 0
    for found in _NAME.finditer(text):
        sigil, (start, end) = found[0][0], found.span()
        with suppress(InvalidError):  # a bad escape
            if sigil == "%":
                yield Name(sigil, (start, start + 1), end, slot)
                slot += 1
            elif sigil == "^":
                yield Name(sigil, (start, end), end, path=(found[0],))
            elif sigil == "@":
                path = (*(path if text[path_end:start].strip() == "::" else ()), symbol_value(found[0]))
                path_end = end
                yield Name(sigil, (start, end), end, path=path)
            elif _SYM_NAME.search(text, max(0, start - 200), start):
                yield Name(sigil, (start, end), end, path=(string_value(found[0]),))


# What it means


def meaning(node: Node, name: Name) -> Entity | None:
    if name.sigil == "%":
        return _value(node, name.slot) if isinstance(node, Operation | Block) else None
    if name.sigil == "^":
        if isinstance(node, Block) and not name.span[0]:
            return node
        return next(iter(node.region.labels.get(name.path[0], ())), None)
    if isinstance(node, Operation) and symbols.defines_symbol(node) and name == _defining_name(node):
        return node
    return symbols.look_up(node, name.path) if name.sigil == "@" else None


def _defining_name(op: Operation) -> Name | None:
    own = [name for name in names_in(op) if name.sigil in '@"' and name.path == (op.shape.symbol,)]
    return min(own, key=lambda name: name.sigil != '"', default=None)


def _value(node: Operation | Block, slot: int) -> Value | None:
    for value in defined_by(node):
        if value.binding.slot == slot:
            return value
    for region in reversed(node.regions) if isinstance(node, Operation) else ():
        for value in region.entry.arguments:
            if value.binding.slot == slot:
                return _settled(value, in_head=True)
    found = node.region.resolve(node.names[slot])
    return found and _settled(found)


def _settled(value: Value, in_head: bool = False) -> Value:
    """A name in a foreign op's head is a use, unless it looks like a declaration or nothing before it defines it.

    The parser makes each such name an argument of every region after it. The last region's stands for them all.
    """
    while value.guessed:
        head = value.written_in
        assert isinstance(head, Operation)
        alike = [each for each in value.owner.region.entry.arguments if each.name == value.name]
        declared = [each for each in ([value] if in_head else alike) if _is_declared(head, each)]
        outer = None if declared else head.region.resolve(value.name)
        if outer is None or outer.written_in.head.order >= head.head.order:
            slot = (declared[-1] if declared else alike[0]).binding.slot
            return next(each for each in head.regions[-1].entry.arguments if each.binding.slot == slot)
        value, in_head = outer, False
    return value


def _is_declared(head: Operation, value: Value) -> bool:
    """Not where the next region lists its arguments in a label, as after `linalg.generic ins(%a: ...)`."""
    following = next(region for region in head.regions if len(region.entry.arguments) > value.binding.first)
    labelled = following.labelled and not following.has_unlabelled_entry and following.labelled[0].arguments
    return not labelled and bool(_DECLARES.match(head.shape.text, value.binding.span[0]))

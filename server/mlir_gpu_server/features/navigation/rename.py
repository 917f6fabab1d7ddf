"""Renames a value, block, symbol or alias, unless that would change what some name means."""

from __future__ import annotations

import re

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.tree import Block, Definition, Node, Operation, Region, Value
from mlir_gpu_grammar.problems import InvalidError
from mlir_gpu_grammar.syntax.lexical import STRING, SUFFIX, WORD, symbol_value

from ..edits import Edit
from . import extents, names, symbols

_SUFFIX_RULE = "use digits alone, or letters, digits and '_$.-' with no digit first"
_SYMBOL_RULE = "use letters, digits and '_$.' with a letter or '_' first, or put the name in quotes"
# By sigil: what it names, the syntax of what follows it, and that in words.
_SPELLINGS = {
    "%": ("value", SUFFIX, _SUFFIX_RULE),
    "^": ("block", SUFFIX, _SUFFIX_RULE),
    "@": ("symbol", rf'{WORD}|(?!""){STRING}', _SYMBOL_RULE),
    **dict.fromkeys("#!", ("alias", r"[A-Za-z_$-][A-Za-z0-9_$-]*", "use letters, digits and '_$-', no digit first")),
}


class RenameError(Exception):
    """Its message is for the user."""


def prepare(document: Document, position: Position) -> tuple[Range, str] | None:
    """The name there, and its text."""
    mention = names.mention_at(document, position)
    return (mention.range, _text(document, mention.range)) if mention else None


def rename(document: Document, position: Position, new_name: str) -> list[Edit]:
    """`new_name` may lack its sigil."""
    mention = names.mention_at(document, position)
    if mention is None:
        raise RenameError("only a value, block, symbol or alias that this file defines can be renamed")
    if document.section_at(position).too_deep:
        raise RenameError("some regions are nested too deeply to be read, so not every use can be found")
    entity, old = mention.entity, _text(document, mention.range)
    new = _spelled("@" if isinstance(entity, Operation) else old[0], new_name.strip())
    ranges = names.references_to(document, entity, with_definition=True)
    if isinstance(entity, Operation):
        _check_symbol(document, entity, new)
        quoted = new[1:] if new[1] == '"' else f'"{new[1:]}"'
        return [Edit(range_, quoted if _text(document, range_)[0] == '"' else new) for range_ in ranges]
    if new != old:
        if isinstance(entity, Value):
            _check_value(document, entity, new)
        elif isinstance(entity, Block):
            _check_block(document, entity, new)
        else:
            _check_alias(document, entity, new)
    return [Edit(range_, new) for range_ in ranges]


def _text(document: Document, range_: Range) -> str:
    return document.buffer.lines[range_.start.line][range_.start.column : range_.end.column]


def _spelled(sigil: str, name: str) -> str:
    noun, syntax, rule = _SPELLINGS[sigil]
    bare = name.removeprefix(sigil)
    if not re.fullmatch(syntax, bare) or not bare.isprintable():
        raise RenameError(f"'{name}' is not a valid {noun} name: after the '{sigil}', {rule}")
    return sigil + bare


def _taken(document: Document, new: str, rival: names.Entity) -> RenameError:
    return RenameError(f"'{new}' is already defined on line {names.definition_of(document, rival).start.line + 1}")


def _captures(new: str, use: Range) -> RenameError:
    return RenameError(f"'{new}' is already used on line {use.start.line + 1}, and would change its meaning there")


def _check_block(document: Document, block: Block, new: str) -> None:
    for rival in block.region.labels.get(new, ()):
        raise _taken(document, new, rival)
    for node, name in names.label_spelled(block.region, new):
        raise _captures(new, document.range_of(node, name.span))


def _check_alias(document: Document, alias: Definition, new: str) -> None:
    section = alias.region.section
    if new in section.aliases:
        raise _taken(document, new, section.aliases[new])
    for use in names.alias_spelled(document, section, new):
        raise _captures(new, use)


def _check_symbol(document: Document, op: Operation, new: str) -> None:
    try:
        symbol = symbol_value(new)
    except InvalidError as error:
        raise RenameError(f"'{new}' is not a valid symbol name: {error.problem.message}") from None
    if symbol == op.shape.symbol:
        return
    if rival := symbols.defined_in(op.region, symbol):
        raise _taken(document, new, rival)

    def table_afterwards(node: Node) -> Region | None:
        tables = symbols.tables_seen_from(node)
        return next((table for table in tables if table is op.region or symbols.defined_in(table, symbol)), None)

    for node, name in names.symbol_spelled(document, op.region.section, op.shape.symbol or ""):
        table = table_afterwards(node) if len(name.path) == 1 and names.meaning(node, name) is op else None
        if table and (rival := symbols.defined_in(table, symbol)):
            raise _taken(document, new, rival)
    for node, name in names.symbol_spelled(document, op.region.section, symbol):
        if len(name.path) == 1 and table_afterwards(node) is op.region:
            raise _captures(new, document.range_of(node, name.span))


def _check_value(document: Document, value: Value, new: str) -> None:
    region, rivals = value.owner.region, set[names.Entity | None]()
    spelled = list(names.value_spelled(region, new))
    for outer in (region.owner, *region.owner.ancestors()) if region.owner else ():
        region = outer.region
        rivals.update(each for each in region.values.get(new, ()) if not each.guessed)
        spelled += names.value_spelled(region, new) if any(each.guessed for each in region.values.get(new, ())) else ()
    rivals.update(names.meaning(node, name) for node, name in spelled)
    clashing = [rival for rival in rivals if isinstance(rival, Value) and _clash(document, value, rival)]
    if clashing:
        raise _taken(document, new, min(clashing, key=lambda rival: rival.written_in.head.order))
    sight = _sight(document, value)
    for use in sorted(document.range_of(node, name.span) for node, name in spelled if not names.meaning(node, name)):
        if extents.contains(sight, use):
            raise _captures(new, use)


def _sight(document: Document, value: Value) -> Range:
    """The text in which its name can be used."""
    if value.guessed:
        return extents.of_node(document, value.written_in)
    return extents.of_region(document, value.owner.region)


def _clash(document: Document, one: Value, other: Value) -> bool:
    """MLIR frees a region's names at its end, so an outer value may take one up if it first appears after that."""
    for outer, inner in (one, other), (other, one):
        around, within = _sight(document, outer), _sight(document, inner)
        if extents.contains(around, within):
            mentions = names.references_to(document, outer, with_definition=True)
            if isinstance(outer.owner, Operation) and extents.contains(extents.of_node(document, outer.owner), within):
                del mentions[mentions.index(names.definition_of(document, outer))]  # results follow their op's regions
            return around == within or any(mention.start < within.end for mention in mentions)
    return False

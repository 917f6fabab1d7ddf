"""Fixes for a misspelt value, block, symbol or alias."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.tree import Operation, Region
from mlir_gpu_grammar.ir.attributes import SymbolRefAttr
from mlir_gpu_grammar.ir.types import differ
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.syntax.lexical import STRING, SUFFIX, SYMBOL, symbol_value
from mlir_gpu_grammar.verify.values import obstacle_to

from ..edits import Edit
from .registry import Fault, Proposal, fixes
from .similarity import alike

_NAME = re.compile(rf"[%^#!]{SUFFIX}")
_REFERENCE = re.compile(rf"(?P<path>{SYMBOL}(?:\s*::\s*{SYMBOL})*)|{STRING}")
_SYMBOL = re.compile(SYMBOL)
_MOST_SLIPS = 3  # in a value's name; this spares a close look at most of a function's thousands


def regions_around(region: Region) -> Iterator[Region]:
    yield region
    while region.owner:
        region = region.owner.region
        yield region


@fixes(Code.UNDEFINED_VALUE)
def _value(fault: Fault) -> Iterable[Proposal]:
    op = fault.node
    if not isinstance(op, Operation):
        return ()
    for use, wanted in zip(op.shape.uses, op.shape.operand_types, strict=False):
        if use.span[0] == fault.span[0] and not op.region.resolve(written := op.names[use.slot]):
            letters = set(written.lower())
            names = (
                name
                for region in regions_around(op.region)
                for name, (value, *_) in region.values.items()
                if len(letters.symmetric_difference(name.lower())) <= _MOST_SLIPS
                and use.result < len(value.types)
                and not differ(wanted, value.types[use.result])
                and not obstacle_to(op, value)
            )
            return _respelt(fault, names)
    return ()


@fixes(Code.UNDEFINED_BLOCK)
def _block(fault: Fault) -> Iterable[Proposal]:
    return _respelt(fault, fault.node.region.labels)


@fixes(Code.UNDEFINED_ALIAS)
def _alias(fault: Fault) -> Iterable[Proposal]:
    return _respelt(fault, fault.node.region.section.aliases)


def _respelt(fault: Fault, names: Iterable[str]) -> Iterator[Proposal]:
    start = fault.diagnostic.range.start
    if written := _NAME.match(fault.document.buffer.lines[start.line], start.column):
        range_ = Range(start, Position(start.line, written.end()))
        for name, doubt in alike(written[0], (name for name in names if name[0] == written[0][0])):
            yield Proposal(f"Change to '{name}'", [Edit(range_, name)], doubt)


@fixes(Code.UNDEFINED_SYMBOL)
def _symbol(fault: Fault) -> Iterator[Proposal]:
    """Respells the first part of each reference that names nothing."""
    op = fault.node
    if not isinstance(op, Operation) or op.shape.opaque:
        return
    for reference in _REFERENCE.finditer(op.text):
        regions, path = list(regions_around(op.region)), tuple[str, ...]()
        for part in _SYMBOL.finditer(op.text, *reference.span()) if reference["path"] else ():
            path += (symbol_value(part[0]),)
            if found := op.find_symbol(SymbolRefAttr(path))[0]:
                regions = list(found.regions)
                continue
            for name, doubt in alike(part[0], {SymbolRefAttr((n,)).text for each in regions for n in each.symbols}):
                yield Proposal(f"Change to '{name}'", fault.edits(part.span(), name), doubt)
            break

"""The blocks, symbols and aliases that the file defines."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from weakref import WeakKeyDictionary

from mlir_gpu_grammar.document.section import Section
from mlir_gpu_grammar.document.tree import Operation, Region
from mlir_gpu_grammar.ir.attributes import LocationAttr, SymbolRefAttr
from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.syntax.lexical import SYMBOL

from ..op_syntax.calls import ARGUMENTS, signature_of, symbol_named
from ..op_syntax.parts import place_of
from ..op_syntax.site import Site
from .items import LIMIT, Completion, Kind, detail

_OUTER_SYMBOLS = re.compile(rf"(?:{SYMBOL}\s*::\s*)+$")
_IN_LOCATION = re.compile(r"\bloc\((?!.*\)\s*[,:)])")
# By whether they are locations, of which a dump has thousands. A section is built anew when an alias changes.
_aliases: WeakKeyDictionary[Section, tuple[int, dict[bool, list[str]]]] = WeakKeyDictionary()


def blocks(site: Site) -> list[Completion]:
    """Those that follow come first. Nothing may branch to the entry block."""
    if not (op := site.op):
        return []
    labelled, entry = op.region.labelled, op.region.first_block
    at = bisect_left(labelled, op.head.order, key=lambda block: block.head.order)
    items = (
        Completion(block.shape.label.label, Kind.BLOCK, detail(f"({joined(block.argument_types)})").removesuffix("()"))
        for block in labelled[at:] + labelled[:at][::-1]
        if block is not entry and block.shape and block.shape.label.label.startswith(site.typed)
    )
    return list(islice(items, LIMIT))


def symbols(site: Site) -> list[Completion]:
    op, part = site.op, place_of(site).at_cursor("@")
    if not op or (part and part.name == "sym_name"):
        return []
    if outer := _OUTER_SYMBOLS.search(site.before[-300:]):
        table = symbol_named(op, outer[0])
        regions = list(table.regions) if table else []
    else:
        regions = list(_symbol_tables(op))
    found = (pair for region in regions for pair in _symbols_in(region, site.typed[1:], nested=not outer))
    if op.name in ARGUMENTS:
        launches = op.name == "gpu.launch_func"
        found = ((path, each) for path, each in found if _is_callee(each, launches, len(path) + bool(outer)))
    return [_symbol(path, symbol) for path, symbol in islice(found, LIMIT)]


def _symbol_tables(op: Operation) -> Iterator[Region]:
    for user in (op, *op.ancestors()):
        if user.region.may_be_symbol_table:
            yield user.region
        if user.parent and user.parent.has_trait("SymbolTable"):
            return


def _symbols_in(region: Region, typed: str, nested: bool) -> Iterator[tuple[tuple[str, ...], Operation]]:
    for name, (symbol, *_) in region.symbols.items():
        if name.startswith(typed):
            yield (name,), symbol
            for inner in symbol.regions if nested and symbol.has_trait("SymbolTable") else ():
                yield from (((name, *path), each) for path, each in _symbols_in(inner, "", nested=False))


def _is_callee(symbol: Operation, launches: bool, depth: int) -> bool:
    """A call names a function of its own module, and a launch one inside a `gpu.module` or a binary."""
    is_function = symbol.shape.spec is None or "function_type" in symbol.shape.spec.attributes
    return (is_function if depth > 1 else not is_function) if launches else is_function and depth == 1


def _symbol(path: tuple[str, ...], symbol: Operation) -> Completion:
    signature = signature_of(symbol)
    about = detail(signature.text) if signature else symbol.name
    return Completion(SymbolRefAttr(path).text, Kind.FUNCTION if signature else Kind.SYMBOL, about)


def in_location(site: Site) -> bool:
    return bool(_IN_LOCATION.search(site.line, 0, site.word.start.column))


def aliases(site: Site, sigil: str) -> list[Completion]:
    """Only a location may be defined after its use."""
    section, locations = site.section, in_location(site)
    if section not in _aliases or _aliases[section][0] != section.outline_revision:
        _aliases[section] = section.outline_revision, {True: [], False: []}
        for name in sorted(section.aliases):
            _aliases[section][1][isinstance(site.environment.aliases.get(name), LocationAttr)].append(name)
    names, prefix = _aliases[section][1][locations], site.typed if site.sigil else sigil + site.typed
    start, own = bisect_left(names, prefix), site.statement.node
    return [
        Completion(name, Kind.TYPE if sigil == "!" else Kind.ATTRIBUTE, detail(str(site.environment.aliases[name])))
        for name in names[start : start + LIMIT]
        if name.startswith(prefix) and section.aliases[name] is not own
        if locations or section.aliases[name].head.order <= site.statement.order
    ]

"""Completion. The parser says what may stand at the cursor, and each module here offers one kind of thing."""

from __future__ import annotations

from collections.abc import Iterator

from mlir_gpu_grammar.document.buffer import Position
from mlir_gpu_grammar.document.document import Document

from ..op_syntax.site import Site
from . import names, targets
from .attributes import attribute_values, cases
from .items import Completion as Completion
from .items import Completions as Completions
from .items import Kind as Kind
from .items import documentation as documentation
from .items import narrowed
from .keys import keys
from .ops import op_names
from .types import types
from .values import values

_FIXED = {Kind.CASE, Kind.KEY, Kind.KEYWORD, Kind.CHIP}  # of which all are offered, whatever is typed


def complete(document: Document, position: Position) -> Completions | None:
    site = Site(document, position)
    if site.in_comment:
        return targets.settings(site.line, document.buffer.clamp(position))
    by_name: dict[str, Completion] = {}
    for item in _offered(site):
        by_name.setdefault(item.name, item)
    items = list(by_name.values())
    if site.sigil in ("!", "#"):
        items = narrowed(site.typed, (item for item in items if (item.text or item.name)[0] == site.sigil))
    elif site.typed[:1].isdigit() or (not site.sigil and "." in site.typed and items and items[0].kind in _FIXED):
        items = [item for item in items if item.name.startswith(site.typed)]
    whole = len(items) == len(by_name) and all(item.kind in _FIXED for item in items)
    return Completions(site.word, items, whole) if items else None


def _offered(site: Site) -> Iterator[Completion]:
    if names.in_location(site):
        yield from names.aliases(site, "#") if site.sigil in ("", "#") else ()
    elif site.at_op_name or site.may_start_statement:
        # On a new line, an op that is not whole yet may go on.
        if site.op and site.before.strip() and not site.at_op_name and (site.after or not site.expectations.may_end):
            yield from _in_statement(site)
        if site.sigil in ("", '"') and (site.typed or site.leads_line or site.at_op_name):
            yield from op_names(site)
    elif site.leads_line and "." in site.typed and not site.sigil and not site.expectations.dictionary:
        yield from _in_statement(site) if site.expectations.enums else op_names(site)  # after an unfinished op
    else:
        yield from _in_statement(site)


def _in_statement(site: Site) -> Iterator[Completion]:
    match site.sigil:
        case "%":
            yield from values(site) if site.op and len(site.before) >= site.op.shape.name_span[1] else ()
        case "^":
            yield from names.blocks(site)
        case "@":
            yield from names.symbols(site)
        case "!":
            yield from types(site)
        case "#":
            yield from cases(site)
            yield from attribute_values(site)
        case '"':
            yield from cases(site)
            yield from targets.chips_in_attribute(site)
        case _:
            yield from _without_sigil(site)


def _without_sigil(site: Site) -> Iterator[Completion]:
    found = site.expectations
    yield from cases(site)
    yield from targets.chips_in_attribute(site)
    yield from targets.address_spaces(site) if not found.parameter and found.value_name.startswith("!llvm.") else ()
    yield from keys(site) if found.keys or found.dictionary else ()
    yield from attribute_values(site)
    if not site.typed:
        for sigil, named in (("%", values), ("^", names.blocks), ("@", names.symbols)):
            yield from named(site) if sigil in found.tokens else ()
    yield from (Completion(token, Kind.KEYWORD) for token in found.tokens if token[0].isalpha())
    yield from types(site) if found.type and not found.values else ()

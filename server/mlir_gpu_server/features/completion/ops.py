"""Op names."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

from mlir_gpu_grammar.catalog import DIALECTS, Catalog, dialect_of
from mlir_gpu_grammar.catalog.layers import tables
from mlir_gpu_grammar.document.tree import Operation, Region

from ..op_syntax.site import Site
from ..op_syntax.templates import template_of
from .items import LIMIT, Completion, Kind, narrowed
from .snippets import op_snippet

_DIALECTS = sorted({*DIALECTS, "affine"} - {"dlti"})


class _Style(NamedTuple):
    catalog: Catalog
    generic: bool
    named: bool  # whether `%x =` comes before
    alone: bool  # whether nothing follows on the line, so that the op's syntax can come along


def op_names(site: Site) -> list[Completion]:
    """Once the dialect is typed, all that match. Before that, the dialects and a choice of ops."""
    generic, typed, catalog = site.sigil == '"', site.typed.lstrip('"'), site.catalog
    named = site.at_op_name and "=" in site.before
    style = _Style(catalog, generic, named, alone=not site.line[site.word.end.column :].partition("//")[0].strip())
    if "." in typed:
        return _with_dialect(typed, style)
    region = site.op.region if site.op and site.at_op_name else site.statement.region_after or site.section.body
    return _in_style(_without_dialect(site, typed, region, generic), style)


@lru_cache(maxsize=256)
def _with_dialect(typed: str, style: _Style) -> list[Completion]:
    dialect = dialect_of(typed)
    return _in_style(narrowed(typed, _of_dialect(dialect, style.catalog)), style) if dialect in _DIALECTS else []


def _in_style(items: list[Completion], style: _Style) -> list[Completion]:
    ops = [_finished(item, *style) for item in items]
    return sorted(ops, key=lambda item: not _has_results(item, style.catalog)) if style.named else ops


def _without_dialect(site: Site, typed: str, region: Region, generic: bool) -> list[Completion]:
    opener = site.statement.node if site.in_new_region and not site.statement.opens else None
    spec = opener.shape.spec if isinstance(opener, Operation) else None
    default = spec.default_dialect if spec else region.default_dialect
    own = _of_dialect(default, site.catalog) if default in _DIALECTS and not generic else []
    bare = [item._replace(name=name) for item in own if "." not in (name := item.name.partition(".")[2])]
    dialects = [Completion(f"{dialect}.", Kind.DIALECT) for dialect in _DIALECTS]
    first = [item for item in (*bare, *dialects) if item.name.startswith(typed)]
    if not typed:
        return first + _used_nearby(site, region)
    nearby = [item for item in _used_nearby(site, region) if typed in item.name]
    others = [item for dialect in _DIALECTS for item in _of_dialect(dialect, site.catalog) if typed in item.name]
    others.sort(key=lambda item: (not item.name.startswith(typed), f".{typed}" not in item.name))
    return list(dict.fromkeys(first + nearby + others[:LIMIT]))


def _used_nearby(site: Site, region: Region) -> list[Completion]:
    node = site.statement.node
    stop = region.index_of(node) + 1 if isinstance(node, Operation) and node.region is region else 0
    ops = (item for item in reversed(region.items[max(0, stop - LIMIT) : stop]) if isinstance(item, Operation))
    return [_item(name) for name in dict.fromkeys(op.name for op in ops if op.shape.spec)]


@cache
def _of_dialect(dialect: str, catalog: Catalog) -> list[Completion]:
    return [_item(name) for name in sorted(tables(catalog.version, dialect)["ops"])]


def _item(name: str) -> Completion:
    return Completion(name, Kind.OP, topic=f"op {name}")


@cache
def _finished(item: Completion, catalog: Catalog, generic: bool, named: bool, alone: bool) -> Completion:
    if not (spec := catalog.op(item.topic.removeprefix("op "))):
        return item._replace(text=f'"{item.name}') if generic else item
    generic = template_of(spec, catalog, generic).generic
    name = f'"{spec.name}"' if generic else item.name
    rest = op_snippet(spec, catalog, generic, named) if alone else ""
    return item._replace(snippet=rest and name + rest, text=name if generic else "")


@cache
def _has_results(item: Completion, catalog: Catalog) -> bool:
    spec = catalog.op(item.topic.removeprefix("op "))
    return not spec or bool(spec.results)

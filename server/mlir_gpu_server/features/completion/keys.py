"""The keys of attribute dictionaries, and of the lists of `key = value` in types, attributes and ops."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.catalog.specs import OpSpec
from mlir_gpu_grammar.dialects.llvm.function_rules import PARAMETER_ATTRIBUTES
from mlir_gpu_grammar.syntax.lexical import attribute_end

from ...discardable import DISCARDABLE
from ..op_syntax.site import Site
from ..op_syntax.templates import template_of
from .items import Completion, Kind
from .snippets import entry, numbered, segment_sizes

_LATER_KEY = re.compile(r'[\s,]*"?([\w$.]*)"?\s*(=\s*)?')
_PARAMETER_VALUES = {"a unit": "", "a type": " = ${1:i32}", "an integer": " = ${1:16} : i64"}


def keys(site: Site) -> list[Completion]:
    """Those that are not written yet, each with its value unless one follows."""
    found = site.expectations
    written = found.written_keys | set(_later_keys(site.after))
    items = [item for item in _offered(site) if item.name not in written]
    if site.after.lstrip().startswith("="):
        return [item._replace(snippet="", text="") for item in items]
    return items


def _offered(site: Site) -> Iterator[Completion]:
    found, op, spec = site.expectations, site.op, site.spec
    own = template_of(spec, site.catalog, op.shape.generic).keys if op and spec else {}
    keyed = own.get("keyed-list") or own.get("prop-dict") or {}
    for key in found.keys:
        is_own = spec and key in keyed and not found.inside and not found.value_name
        yield _own(site, spec, key, keyed[key], keyed=True) if spec and is_own else _key(key, " = ")
    if found.dictionary == "argument":
        yield from (_key(key, _PARAMETER_VALUES[kinds[0]]) for key, kinds in PARAMETER_ATTRIBUTES.items())
        yield _key("nvvm.grid_constant", "")
    if not op or found.dictionary not in ("own", "properties"):
        return
    if spec:
        kinds = ("generic-dict", "prop-dict") if found.dictionary == "properties" else ("generic-dict", "attr-dict")
        names = [name for kind in kinds for name in own.get(kind, ()) if name not in found.shape.attributes]
        names.sort(key=lambda name: not spec.attributes[name].required)
        yield from (_own(site, spec, name, name, keyed=False) for name in names)
        if op.shape.generic and "AttrSizedOperandSegments" in spec.traits:
            yield Completion("operandSegmentSizes", Kind.KEY, snippet=numbered(segment_sizes(spec)))
    if found.dictionary == "own":
        name = "func.func" if not spec and op.name.endswith(".func") else op.name
        for each in DISCARDABLE:
            if name in each.ops and site.catalog.since(each.since):
                yield from (_key(key, each.value) for key in each.names.split())


def _own(site: Site, spec: OpSpec, key: str, name: str, keyed: bool) -> Completion:
    declared, snippet = spec.attributes[name], numbered(entry(spec, key, name, site.catalog, keyed))
    allowed = declared.constraint.summary + " (required)" * declared.required
    with_value = snippet != key
    return Completion(key, Kind.KEY, allowed, f"op {spec.name} {name}", snippet * with_value, f"{key} = " * with_value)


def _key(key: str, value: str) -> Completion:
    snippet = key + value if "$" in value else ""
    return Completion(key, Kind.KEY, topic=f"value {key}", snippet=snippet, text=value and f"{key} = ")


def _later_keys(text: str) -> Iterator[str]:
    at = 0
    while (found := _LATER_KEY.match(text, at)) and found.end() > at:
        yield found[1]
        at = attribute_end(text, found.end(), False)[0] if found[2] else found.end()

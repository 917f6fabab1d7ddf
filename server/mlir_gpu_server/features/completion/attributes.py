"""Enum cases, and the other values of attributes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.catalog.specs import Argument
from mlir_gpu_grammar.syntax.probe import EnumChoice, Spelling, enum_behind

from ..op_syntax.expected import cases_at, spelled
from ..op_syntax.site import Site
from .items import Completion, Kind
from .names import aliases, symbols
from .snippets import attribute_value, numbered
from .types import dialect_values, types

_BOOLEANS = [Completion(word, Kind.KEYWORD) for word in ("true", "false")]
_BUILTIN = {
    "dense": "<${1:0}>",
    "array": "<${1:i32}: ${2:0}>",
    "affine_map": "<(${1:d0}) -> (${2:d0})>",
    "affine_set": "<(${1:d0}) : (${2:d0 >= 0})>",
    "strided": "<[${1:1}], offset: ${2:0}>",
    "unit": "",
}
_EARLIER_FLAGS = re.compile(r"(?:\w+\s*[,|]\s*)*$")


def cases(site: Site) -> Iterator[Completion]:
    for choice in site.expectations.enums:
        if not _can_be_spelled(site, choice):
            continue
        earlier = _EARLIER_FLAGS.search(site.before[-200:]) if choice.enum.separator else None
        written = re.findall(r"\w+", earlier[0]) if earlier else []
        for case in cases_at(site, choice):
            if case and case not in written:
                text, topic = spelled(site, choice, case), f"enum {choice.enum.name} {case}"
                name = text if text[0] == "#" else case
                yield Completion(name, Kind.CASE, choice.attribute, topic, text=text if text != name else "")


def _can_be_spelled(site: Site, choice: EnumChoice) -> bool:
    if site.sigil == '"':
        return choice.spelling is Spelling.QUOTED or (
            choice.spelling is Spelling.KEYWORD and not choice.enum.separator and bool(choice.attribute)
        )
    if site.sigil == "#":
        declared = site.spec.attributes.get(choice.attribute) if site.spec else None
        takes_whole = choice.spelling is Spelling.ATTRIBUTE or "#" in site.expectations.tokens
        return takes_whole and declared is not None and not declared.constraint.enum
    return not site.sigil


def attribute_values(site: Site) -> Iterator[Completion]:
    """Where a whole attribute may start. One that the op declares gets only values of its kind."""
    found, spec = site.expectations, site.spec
    if found.parameter and found.parameter.kind == "bool":
        yield from _BOOLEANS
    anywhere = site.sigil == "#" and not found.values and not found.enums
    for name in found.values or [""] * anywhere:
        declared = spec.attributes.get(name) if spec else None
        if not declared or not enum_behind(declared, site.environment):
            yield from _of_kind(site, declared)


def _of_kind(site: Site, declared: Argument | None) -> Iterator[Completion]:
    constraint = declared.constraint if declared else None
    kind = constraint.syntax or constraint.parsed_as if constraint else ""
    if kind == "#bool" or (constraint and constraint.type == "i1"):
        yield from _BOOLEANS
    elif kind == "symbolref":
        yield from symbols(site)
    elif kind == "type":
        yield from types(site)
    elif kind.startswith("array i"):
        yield Completion("array", Kind.ATTRIBUTE, snippet=f"array<{kind.removeprefix('array ')}: ${{1:1}}>")
    elif "." in kind and site.spec and declared:
        snippet = numbered(attribute_value(site.spec, declared.name, site.catalog))
        yield Completion(kind, Kind.ATTRIBUTE, topic=f"value {kind}", snippet=snippet)
    elif kind in ("", "#typed", "#affine map") and not (constraint and constraint.type) and site.sigil != "#":
        yield from _BOOLEANS
        yield from (Completion(name, Kind.ATTRIBUTE, snippet=body and name + body) for name, body in _BUILTIN.items())
    if site.sigil == "#" or "." in kind or kind in ("", "#affine map", "array"):
        yield from aliases(site, "#")
    if site.sigil == "#" and kind in ("", "#typed"):
        yield from dialect_values("#", site.catalog)

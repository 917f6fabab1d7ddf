"""Describes an enum's value, an attribute's name, a dialect's type or attribute, or an address space."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.catalog import Catalog
from mlir_gpu_grammar.catalog.specs import Argument
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.problems import Span
from mlir_gpu_grammar.syntax.lexical import bracket_end
from mlir_gpu_lowering.backend.options import Options

from ... import explanations
from .. import address_spaces
from .ops import describe_argument

_REACH = 300  # how far from the cursor a word, or the attribute that holds it, may start
_WORD = re.compile(r"[#!]?[\w$.]+(?:::\w+)?")
_DIALECT_VALUE = re.compile(r"([#!]\w+)(?:\.|<)([\w.]+)")
_VENDORS = {"nvidia": "NVIDIA", "amd": "AMD"}


def describe_word(document: Document, node: Node, offset: int, options: Options) -> tuple[str, Span] | None:
    text, catalog = node.text, node.region.section.catalog
    words = _WORD.finditer(text, max(0, offset - _REACH), offset + _REACH)
    if not (word := next((each for each in words if each.start() <= offset <= each.end()), None)):
        return None
    for number, span in address_spaces.spaces_in(text):
        if span == word.span() or (word[0].endswith("ptr") and span[0] == word.end() + 1):
            vendor = address_spaces.vendor_at(document, node, options)
            name, meaning = address_spaces.meaning(vendor, number) or ("unassigned", "Its back end has no such space.")
            return f"**Address space {number}: `{name}`** ({_VENDORS[vendor]})\n\n{meaning}", (word.start(), span[1])
    found = _as_key(node, word) or _as_case(node, word, catalog) or describe_name(word[0], catalog)
    found = found or _as_key(node, word, bare=True)
    return (found, word.span()) if found else None


def _as_key(node: Node, word: re.Match[str], bare: bool = False) -> str:
    """Without a `=` after it, an enum's value of the same name comes first."""
    spec = node.shape.spec if isinstance(node, Operation) else None
    if not spec or not (bare or word.string[word.end() : word.end() + 4].lstrip().startswith("=")):
        return ""
    if not (argument := spec.attributes.get(word[0]) or spec.operands.get(word[0])):
        return ""
    enums = map(explanations.of_enum, _enums_of(argument, node.region.section.catalog))
    described = describe_argument(argument, explanations.of_op(spec.name))
    return "\n\n".join([described, *(with_cases(each) for each in enums if each)])


def _as_case(node: Node, word: re.Match[str], catalog: Catalog) -> str:
    for name in _enums_around(node, word.start(), catalog):
        if word[0] in catalog.enum(name).cases and (enum := explanations.of_enum(name)):
            meaning = f": {enum.parts[word[0]]}" if word[0] in enum.parts else ""
            others = ", ".join(f"`{case}`" for case in catalog.enum(name).cases if case != word[0])
            return f"**`{word[0]}`**{meaning}\n\n{enum.text.strip()}" + f"\n\nOther values: {others}." * bool(others)
    return ""


def describe_name(word: str, catalog: Catalog) -> str:
    enums = map(explanations.of_enum, _enums_in(word, catalog)) if word[0] in "#!" else iter(())
    found = explanations.of_value(word) or next(enums, None)
    return f"**`{word}`**\n\n{with_cases(found)}" if found else ""


def with_cases(explanation: explanations.Explanation) -> str:
    cases = "\n".join(f"- `{case}`: {meaning}" for case, meaning in explanation.parts.items())
    return f"{explanation.text.strip()}\n\n{cases}".strip()


def _enums_around(node: Node, offset: int, catalog: Catalog) -> Iterator[str]:
    """Those that a word there may belong to, the likeliest first. The op need not have parsed."""
    text = node.text
    for found in reversed(list(_DIALECT_VALUE.finditer(text, max(0, offset - _REACH), offset))):
        if (bracket_end(text, found.end(1) if found[0][len(found[1])] == "<" else found.end()) or len(text)) > offset:
            yield from _enums_in(f"{found[1]}.{found[2]}", catalog)
    if isinstance(node, Operation) and (spec := node.shape.spec):
        spans = {name: node.shape.span_of(name) for name in spec.attributes}
        for name in sorted(spans, key=lambda name: not spans[name][0] <= offset < spans[name][1]):
            yield from _enums_of(spec.attributes[name], catalog)


def _enums_of(argument: Argument, catalog: Catalog) -> Iterator[str]:
    constraint = argument.constraint
    yield from [constraint.enum] if constraint.enum else _enums_in(constraint.kind, catalog)


def _enums_in(value_name: str, catalog: Catalog, depth: int = 2) -> Iterator[str]:
    spec = catalog.value(value_name) if "." in value_name and depth else None
    for parameter in spec.parameters.values() if spec else ():
        yield from [parameter.detail] if parameter.kind == "enum" else _enums_in(parameter.detail, catalog, depth - 1)

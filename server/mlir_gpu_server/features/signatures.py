"""The syntax of the op at the cursor, or the signature of the function that it calls, with the current part."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from mlir_gpu_grammar.catalog import Catalog
from mlir_gpu_grammar.catalog.specs import OpSpec
from mlir_gpu_grammar.document.buffer import Position
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.ir.types import result_list
from mlir_gpu_grammar.problems import Span

from .. import explanations
from .op_syntax.calls import Call, call_at
from .op_syntax.expected import part_at
from .op_syntax.parts import Part, Place, place_of
from .op_syntax.site import Site
from .op_syntax.synopsis import syntax_of
from .op_syntax.templates import PART

_SHOWN_PART = re.compile(rf"{PART.pattern}|(?P<flag>\w+\b)(?! = |\()")


class Parameter(NamedTuple):
    span: Span  # in the label
    documentation: str


class Signature(NamedTuple):
    label: str
    documentation: str
    parameters: list[Parameter]
    active: int | None = None


def signature_at(document: Document, position: Position) -> Signature | None:
    site = Site(document, position)
    op, spec = site.op, site.spec
    if site.in_comment or not op or not spec or len(site.before) < op.shape.name_span[1]:
        return None
    if site.may_start_statement and site.expectations.may_end and not site.after:
        return None
    place = place_of(site)
    if call := call_at(site, place):
        return _of_callee(call)
    signature, parts = _of_op(spec, site.catalog, op.shape.generic)
    return signature._replace(active=_active(parts, part_at(site, place), place, site.before))


def _active(parts: list[tuple[str, str]], part: Part | None, place: Place, before: str) -> int | None:
    if part and part[:2] in parts:
        return parts.index(part[:2])
    if part and part.kind == "attribute":
        return None  # a key that the op does not have
    # Between two parts, the one behind the cursor stays active until the punctuation for the next is typed.
    near = [each for each, _ in reversed(place.passed)] + place.coming
    last = next((parts.index(each[:2]) for each in near if each[:2] in parts), 0)
    return min(last + before.rstrip().endswith(","), len(parts) - 1) if parts else None


@cache
def _of_op(spec: OpSpec, catalog: Catalog, generic: bool) -> tuple[Signature, list[tuple[str, str]]]:
    label, explanation = syntax_of(spec, catalog, generic), explanations.of_op(spec.name)
    declared = spec.operands | spec.attributes | spec.results
    parameters, parts = [], []
    for found in _SHOWN_PART.finditer(label, label.index(spec.name) + len(spec.name)):
        flag = spec.attributes.get(found["flag"])
        kind = next((kind for kind in ("operand", "attribute", "type", "block") if found[kind]), "")
        if not kind and not (flag and flag.constraint.syntax == "unit"):
            continue
        name = found[kind or "flag"]
        meaning = explanation.parts.get(name, "") if explanation else ""
        allowed = declared[name].constraint.summary if name in declared else ""
        parameters.append(Parameter(found.span(), "\n\n".join(filter(None, (meaning, allowed and f"`{allowed}`")))))
        parts.append((kind or "attribute", name))
    return Signature(label, explanation.summary if explanation else "", parameters), parts


def _of_callee(call: Call) -> Signature:
    entry = call.callee.regions[0].first_block if call.callee.regions else None
    names = [f"{value.name}: " for value in entry.arguments] if entry else []
    texts = [(names[at] if at < len(names) else "") + type_.text for at, type_ in enumerate(call.inputs)]
    texts += ["..."] * call.variadic
    label, parameters = f"{call.name}(", list[Parameter]()
    for text in texts:
        label += ", " * bool(parameters)
        parameters.append(Parameter((len(label), len(label) + len(text)), ""))
        label += text
    label += f") -> {result_list(call.results)}" if call.results else ")"
    active = min(call.argument, len(texts) - 1) if call.variadic else call.argument
    return Signature(label, "", parameters, active if active < len(texts) else None)

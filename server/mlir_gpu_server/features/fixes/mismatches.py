"""Fixes for an operand whose written type is not its value's."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.types import Type, differ
from mlir_gpu_grammar.problems import Code, Span

from .registry import Fault, Proposal, fixes

_MOST_PLACES = 8


@fixes(Code.TYPE_MISMATCH, Code.OPERAND, Code.INVALID_OP, Code.BRANCH)
def _type_of_the_value(fault: Fault) -> Iterator[Proposal]:
    op = fault.node
    if not isinstance(op, Operation) or op.shape.opaque:
        return
    mismatches: dict[tuple[Type, Type], str] = {}
    for use, written in zip(op.shape.uses, op.shape.operand_types, strict=True):
        value = op.region.resolve(op.names[use.slot])
        if value and use.result < len(value.types) and differ(written, value.types[use.result]):
            mismatches.setdefault((written, value.types[use.result]), value.name)
    for (written, actual), name in mismatches.items():
        places, title = list(_places(op, written, actual)), f"Change the type to '{actual}', as '{name}' has"
        for span, text in places[:_MOST_PLACES]:
            yield Proposal(title, fault.edits(span, text), 0.3)
        if len(places) > 1:
            edits = [edit for place in places for edit in fault.edits(*place)]
            yield Proposal(f"Change each '{written}' in this op to '{actual}'", edits, 0.6)


def _places(op: Operation, written: Type, actual: Type) -> Iterator[tuple[Span, str]]:
    """Where the op spells one type, in full, by an alias or without its mnemonic, and the other to put there."""
    aliases = op.region.section.readings.environment.aliases
    earlier = (name for name, node in op.region.section.aliases.items() if node.head.order < op.head.order)
    new = next((name for name in earlier if aliases.get(name) is actual), str(actual))
    spellings = [_loosely(str(written)), *(re.escape(name) for name, value in aliases.items() if value is written)]
    mnemonic, bracket, body = str(written).partition("<")
    short = _loosely(bracket + body) if mnemonic.startswith("!") and str(actual).startswith(mnemonic + "<") else "(?!)"
    pattern = rf"(?<![\w$.!#@^])(?:{'|'.join(spellings)}|(?P<short>{short}))(?![\w$.<])"
    for found in re.compile(pattern).finditer(op.text, op.shape.name_span[1]):
        yield found.span(), str(actual)[len(mnemonic) :] if found["short"] else new


def _loosely(text: str) -> str:
    return r"\s*".join(map(re.escape, re.findall(r"[0-9]+|[A-Za-z]|\S", text)))

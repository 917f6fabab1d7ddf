"""Markdown for the op or name under the cursor."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mlir_gpu_grammar.catalog.specs import Argument, OpSpec
from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.tree import Operation, Value
from mlir_gpu_grammar.ir.interned import joined

from ..explanations import of_op
from .names import Entity, definition_of, mention_at

_LONGEST_EXCERPT = 400
_ARITIES = {"?": "optional", "*": "any number"}


class Hover(NamedTuple):
    markdown: str
    range: Range


def hover(document: Document, position: Position) -> Hover | None:
    if mention := mention_at(document, position):
        return Hover(_describe_name(document, mention.entity), mention.range)
    op, offset = document.node_at(position) or (None, 0)
    if isinstance(op, Operation) and op.shape.spec and op.shape.name_span[0] <= offset <= op.shape.name_span[1]:
        markdown = "\n\n".join(_describe_op(op.shape.spec, op.region.section.version))
        return Hover(markdown, document.range_of(op, op.shape.name_span))
    return None


def types_text(value: Value) -> str:
    return _shortened(joined(value.types))


def _describe_name(document: Document, entity: Entity) -> str:
    line = definition_of(document, entity).start.line
    source = _shortened(document.buffer.lines[line].strip())
    if not isinstance(entity, Value):
        return f"{_code_block(source)}\n\nDefined on line {line + 1}."
    heading = _code_block(f"{entity.name} : {types_text(entity)}")
    return f"{heading}\n\nDefined on line {line + 1}:\n\n{_code_block(source)}"


def _describe_op(spec: OpSpec, version: str) -> Iterator[str]:
    docs = found._asdict() if (found := of_op(spec.name)) else {}
    yield f"**`{spec.name}`** (MLIR {version})"
    if "text" in docs:
        yield docs["text"].strip()
    for title, arguments in (("Operands", spec.operands), ("Attributes", spec.attributes), ("Results", spec.results)):
        if arguments:
            yield f"{title}:\n" + "\n".join(map(_describe_argument, arguments.values()))
    if link := docs.get("link") or spec.link:
        yield f"[{'PTX ISA' if 'nvidia.com' in link else 'LLVM AMDGPU guide'}]({link})"


def _describe_argument(argument: Argument) -> str:
    note = _ARITIES.get(argument.arity) or (f"default `{argument.default}`" if argument.default else "")
    summary = re.sub(r"[\\`*_<\[]", r"\\\g<0>", argument.constraint.summary)
    return f"- `{argument.name}`: {summary}" + f" ({note})" * bool(note)


@cache
def _docs(dialect: str) -> Mapping[str, Mapping[str, str]]:
    path = Path(__file__).parent / "op_docs" / f"{dialect}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_EXCERPT else text[:_LONGEST_EXCERPT] + " …"


def _code_block(text: str) -> str:
    """The fence outgrows any backticks in the user's text, so none of it is read as Markdown."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}mlir\n{text}\n{fence}"

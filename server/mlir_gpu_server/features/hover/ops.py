"""Describes an op: in general, and as it is written here."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from mlir_gpu_grammar.catalog import DIALECTS, VERSIONS, catalog, dialect_of
from mlir_gpu_grammar.catalog.specs import Argument, OpSpec
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_lowering.backend.options import Options

from ...explanations import Explanation, of_op
from ..markdown import code, code_block, escaped, shortened
from ..op_syntax import syntax_of

_ARITIES = {"?": "optional", "*": "any number"}
_SITES = {"nvidia.com": "PTX ISA", "AMDGPU": "LLVM's AMDGPU guide", "amd.com": "AMD's ISA", "": "Documentation"}
_MOST_LINES = 12
_LONGEST_TYPE = 90


def describe_op(document: Document, op: Operation, options: Options) -> Iterator[str]:
    version = op.region.section.version
    if op.shape.spec:
        yield overview(op.name, version)
        yield from _instance(document, op, options)
        yield from details(op.name, version)
    elif others := versions_with(op.name):
        yield f"MLIR {version} does not have this op."
        yield overview(op.name, others[-1])
    elif "." in op.name and (dialect := dialect_of(op.name)) not in DIALECTS:
        yield f"An op of the {code(shortened(dialect))} dialect, which mlir-gpu does not know and does not check."


def versions_with(name: str) -> list[str]:
    return [version for version in VERSIONS if catalog(version).op(name)]


@cache
def overview(name: str, version: str) -> str:
    from mlir_gpu_lowering.availability import chips_with_op

    spec, explanation = _known(name, version)
    facts = [f"Chips: {chips.text}."] if (chips := chips_with_op(name)) else []
    if link := explanation.link or spec.link:
        facts.append(f"[{next(site for mark, site in _SITES.items() if mark in link)}]({link})")
    parts = f"**`{name}`** (MLIR {version})", explanation.text.strip(), " ".join(facts)
    return "\n\n".join(filter(None, parts))


@cache
def details(name: str, version: str) -> tuple[str, ...]:
    spec, explanation = _known(name, version)
    tables = ("Operands", spec.operands), ("Attributes", spec.attributes), ("Results", spec.results)
    lists = (
        f"{title}:\n" + "\n".join(f"- {describe_argument(each, explanation)}" for each in arguments.values())
        for title, arguments in tables
        if arguments
    )
    return f"Syntax:\n{code_block(syntax_of(spec, catalog(version)))}", *lists


def describe_argument(argument: Argument, explanation: Explanation | None) -> str:
    note = _ARITIES.get(argument.arity) or (f"default `{argument.default}`" if argument.default else "")
    kind = ", ".join(filter(None, (escaped(shortened(argument.constraint.summary, _LONGEST_TYPE)), note)))
    meaning = explanation and explanation.parts.get(argument.name)
    return f"`{argument.name}`" + f" ({kind})" * bool(kind) + f": {meaning}" * bool(meaning)


def _known(name: str, version: str) -> tuple[OpSpec, Explanation]:
    spec = catalog(version).op(name)
    assert spec
    return spec, of_op(name) or Explanation("")


def _instance(document: Document, op: Operation, options: Options) -> Iterator[str]:
    from mlir_gpu_lowering.availability import chips_with, chips_with_op
    from mlir_gpu_lowering.backend.targets import target_of
    from mlir_gpu_lowering.instance import lower_instance

    instance = lower_instance(op, *target_of(document, op, options))
    if instance.failure:
        yield f"This one cannot be lowered: {escaped(shortened(instance.failure))}"
    elif instance.lines:
        lines, left = instance.lines[:_MOST_LINES], len(instance.lines) - _MOST_LINES
        listing = "\n".join([*map(shortened, lines), *[f"; and {left} more lines"] * (left > 0)])
        yield f"This one becomes:\n{code_block(listing, 'llvm')}"
        if op.name != "llvm.inline_asm":  # whose text the user is looking at
            yield from (code_block(shortened(text.strip(), 1000), "ptx") for text in instance.assembly[:_MOST_LINES])
    if (chips := chips_with(op)) and chips != chips_with_op(op.name):
        yield f"As written here, it runs on {chips.text}."

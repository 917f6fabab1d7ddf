"""Fixes for a block that lacks its terminator."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.document.tree import Block, Operation, Value
from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.ir.types import Type
from mlir_gpu_grammar.printing.lines import INDENT
from mlir_gpu_grammar.problems import Code

from ..edits import Edit
from .names import regions_around
from .registry import Fault, Proposal, fixes

# For the ops whose catalog entry names no implicit terminator.
_TERMINATORS = {
    "func.func": "func.return",
    "llvm.func": "llvm.return",
    "llvm.mlir.global": "llvm.return",
    "llvm.mlir.alias": "llvm.return",
    "gpu.func": "gpu.return",
    "gpu.launch": "gpu.terminator",
    "gpu.all_reduce": "gpu.yield",
    "scf.execute_region": "scf.yield",
    "scf.index_switch": "scf.yield",
    "scf.while": "scf.yield",
    "memref.generic_atomic_rmw": "memref.atomic_yield",
}
_EMPTY_BODY = re.compile(r"\{(\s*)\}\Z")


@fixes(Code.TERMINATOR, Code.INVALID_OP, Code.BRANCH, Code.REGION, Code.TYPE_MISMATCH)
def _add_terminator(fault: Fault) -> Iterator[Proposal]:
    op = fault.node
    if not isinstance(op, Operation) or any(each.code is Code.UNKNOWN_OP for each in op.shape.problems):
        return
    blocks = [block for region in op.written_regions for block in region.blocks]
    if fault.diagnostic.code is Code.TERMINATOR:
        blocks += [op.block] * (op.block.last is op)
    elif not op.shape.result_types:  # with results, the terminator that a custom form implies yields too little
        return
    for block in blocks:
        for text, doubt in () if block.terminator else _endings(block):
            yield Proposal(f"Add '{text}'", [_appended(fault.document, block, text)], doubt)


@fixes(Code.TERMINATOR, Code.SYNTAX, Code.REGION)
def _fill_empty_body(fault: Fault) -> Iterator[Proposal]:
    """Braces with nothing in them are part of their op's text, and hold no block to append to."""
    op = fault.node
    if not isinstance(op, Operation) or not (body := _EMPTY_BODY.search(op.text)) or op.name not in _TERMINATORS:
        return
    block = op.regions[-1].entry if op.regions and not op.shape.opaque else None
    for text, doubt in _endings(block) if block else [(_short(_TERMINATORS[op.name]), 0.5)]:
        line = fault.document.buffer.lines[fault.document.line_of(op)]
        at = fault.document.range_of(op, body.span(1)).start
        if "\n" in body[1]:
            at = Position(at.line, len(fault.document.buffer.lines[at.line]))
        new = f"\n{_indent_of(line)}{INDENT}{text}" if "\n" in body[1] else f" {text}" + " " * (not body[1])
        yield Proposal(f"Add '{text}'", [Edit(Range(at, at), new)], doubt)


def _short(name: str) -> str:
    return name.removeprefix("func.")


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _endings(block: Block) -> Iterator[tuple[str, float]]:
    region, owner = block.region, block.region.owner
    if owner is None or owner.shape.spec is None:
        return
    name = owner.shape.spec.implicit_terminator or _TERMINATORS.get(owner.name)
    types = _yielded_types(block, owner)
    operands = _latest_values(block, types)
    if owner.name == "scf.while" and region is owner.regions[0]:
        if operands is not None and (tests := [v for v in _values(block) if str(v.types[0]) == "i1"]):
            yield f"scf.condition({tests[0].name})" + f" {joined(operands)} : {joined(types)}" * bool(types), 1
    elif name and operands is not None and owner.shape.generic:
        yield f'"{name}"({joined(operands)}) : ({joined(types)}) -> ()', 0.5
    elif name and operands is not None:
        yield _short(name) + f" {joined(operands)} : {joined(types)}" * bool(types), 0.5
    following = next((each for each in region.labelled if each.head.order > block.head.order), None)
    if following and following.shape and not following.arguments:
        yield f"{'llvm' if owner.name == 'llvm.func' else 'cf'}.br {following.shape.label.label}", 0.5
    if owner.name == "llvm.func" and operands is None:
        yield "llvm.unreachable", 2


def _yielded_types(block: Block, owner: Operation) -> Sequence[Type]:
    if owner.name == "scf.while" and block.region is not owner.regions[0]:
        return owner.shape.operand_types
    if global_type := owner.shape.value("global_type") or owner.shape.value("alias_type"):
        return [global_type]
    if (signature := owner.shape.value("function_type")) is None:
        return [] if owner.name == "gpu.launch" else owner.shape.result_types
    results = signature.results if hasattr(signature, "results") else [signature.result]
    return [each for each in results if str(each) != "!llvm.void"]


def _values(block: Block) -> Iterator[Value]:
    """Those that its end may use, the nearest first."""
    end = (block.last or block).tail.order
    for region in regions_around(block.region):
        values = (rivals[0] for rivals in region.values.values() if len(rivals[0].types) == 1)
        for value in sorted(values, key=lambda each: (-each.owner.tail.order, each.binding.first)):
            home = value.owner.block
            reaches = region.dominators().dominates(home, block) if home is not block else True
            if value.owner.tail.order <= end and reaches:
                yield value
        if region.owner is None or region.owner.has_trait("Isolated"):
            return
        block = region.owner.block


def _latest_values(block: Block, types: Sequence[Type]) -> list[str] | None:
    """One of each type, and different ones as far as there are any."""
    values, names = list(_values(block)) if types else [], list[str]()
    for type_ in reversed(types):
        fitting = [value.name for value in values if value.types[0] is type_]
        if not fitting:
            return None
        names.insert(0, next((name for name in fitting if name not in names), fitting[0]))
    return names


def _appended(document: Document, block: Block, text: str) -> Edit:
    last, lines = block.last or block, document.buffer.lines
    number, column = last.tail.position(len(last.tail.text), document.buffer)
    if code_of(lines[number])[column:].strip() not in ("", last.tail.location):
        return Edit(Range(Position(number, column), Position(number, column)), f" {text}")
    first, end = lines[document.line_of(last)], Position(number, len(lines[number]))
    indent = _indent_of(first) + INDENT * (block.last is None)
    return Edit(Range(end, end), f"\n{indent}{text}")

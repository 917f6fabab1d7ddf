"""Fixes for an under-aligned buffer, and for an AMD alloca outside the private address space."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import IntegerAttr
from mlir_gpu_grammar.ir.llvm_types import POINTER, PointerType
from mlir_gpu_grammar.ir.types import I64, MemRefType, Type
from mlir_gpu_grammar.problems import Code

from ...hazards.analysis.spaces import PRIVATE
from ...hazards.checks.alignment import MEND
from ..edits import Edit
from .registry import Fault, Proposal, fixes

_STATED = re.compile(r'\balignment"?\s*(?:=\s*|\()(\w+)')
_DICTIONARY = re.compile(r"\{(?=\s*\w+\s*[=,}])")


@fixes(Code.UNDER_ALIGNED)
def _raise_alignment(fault: Fault) -> Iterator[Proposal]:
    op, mend = fault.node, MEND.search(fault.diagnostic.message)
    if not isinstance(op, Operation) or not mend:
        return
    title, entry, text = f"Align it to {mend[1]} bytes", f"alignment = {mend[1]} : i64", op.text
    if stated := _STATED.search(text):
        yield Proposal(title, fault.edits(stated.span(1), mend[1]), 0.2)
    elif dictionary := _DICTIONARY.search(text):
        yield Proposal(title, fault.edits((dictionary.end(), dictionary.end()), f"{entry}, "), 0.2)
    else:
        at = len(text.rstrip()) if op.name == "memref.global" and not op.shape.generic else text.rfind(" :")
        yield Proposal(title, fault.edits((at, at), f" {{{entry}}}"), 0.2)


@fixes(Code.ALLOCA_ADDRESS_SPACE)
def _allocate_privately(fault: Fault) -> Iterator[Proposal]:
    """The cast takes over the name, so that the users stay as they are."""
    op = fault.node
    if not isinstance(op, Operation) or not op.shape.sound or not op.results:
        return
    old, value, text = op.shape.result_types[0], op.results[0], op.text.rstrip()
    new: Type
    if isinstance(old, MemRefType) and old.memory_space is None:
        new, cast = (
            MemRefType(old.shape, old.element, True, old.layout, IntegerAttr(I64, PRIVATE)),
            "memref.memory_space_cast",
        )
    elif old is POINTER:
        new, cast = PointerType(PRIVATE), "llvm.addrspacecast"
    else:
        return
    if not text.endswith(str(old)):
        return
    stem = "%private" if value.name[1].isdigit() else f"{value.name}_private"
    name = next(each for n in count() if not any(op.region.scope.mentioning(each := f"{stem}{n or ''}")))
    retyped = fault.edits((len(text) - len(str(old)), len(text)), str(new))
    lines, last = fault.document.buffer.lines, retyped[-1].range.end.line
    first, end = lines[fault.document.line_of(op)], Position(last, len(lines[last]))
    added = f"\n{first[: len(first) - len(first.lstrip())]}{value.name} = {cast} {name} : {new} to {old}"
    edits = [*fault.edits(value.binding.span, name), *retyped, Edit(Range(end, end), added)]
    yield Proposal("Allocate in address space 5 and cast the result", edits, 0.2)

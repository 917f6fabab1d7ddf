"""What inline assembly depends on in the rest of its function."""

from __future__ import annotations

from collections.abc import Iterator

from mlir_gpu_grammar.document.tree import Operation, Value
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import Code

from ..program import Member
from .template import Flaw, open_braces

TEXT_ATTRIBUTES = {"nvvm.inline_ptx": "ptxCode", "llvm.inline_asm": "asm_string"}


def text_of(op: Operation) -> str:
    return str(op.shape.value(TEXT_ATTRIBUTES[op.name]))


def operands_of(op: Operation) -> list[Value | None]:
    return [op.region.resolve(op.names[use.slot]) for use in op.shape.uses]


def users(op: Operation, value: Value | None) -> Iterator[Operation]:
    """The other ops that read it."""
    for node in value.owner.region.scope.mentioning(value.name) if value else ():
        checkpoint()
        if isinstance(node, Operation) and node is not op and value in operands_of(node):
            yield node


def brace_flaws(op: Operation, member: Member) -> Iterator[Flaw]:
    """One piece of assembly may open a scope that a later one closes."""
    if (excess := open_braces(text_of(op))) and excess * member.fact(_open_braces) > 0:
        what, mend = ("opens a '{' that nothing closes", "}") if excess > 0 else ("has a '}' that closes nothing", "{")
        yield Flaw(Code.ASM_SYNTAX, f"this PTX {what}, so ptxas rejects it; add the '{mend}'")


def _open_braces(member: Member) -> int:
    ops = member.ops(*TEXT_ATTRIBUTES)
    return sum(open_braces(text_of(op)) for op in ops) if all(op.shape.sound for op in ops) else 0

"""Output text in which each line remembers the op that it came from."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.syntax.form import OpForm

from .ir import Op

# Turns whatever is raised while working on this op into a problem, and goes on after the `with`.
Guard = Callable[[Operation], AbstractContextManager[None]]


class Listing:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.origins: list[Node | None] = []

    def add(self, text: str, origin: Node | None = None) -> None:
        lines = text.split("\n") if "\n" in text else [text]  # searching is ten times faster than splitting
        self.lines += lines
        self.origins += [origin] * len(lines)

    def extend(self, other: Listing, indent: str = "") -> None:
        self.lines += [indent + line for line in other.lines] if indent else other.lines
        self.origins += other.origins

    def add_paragraph(self, other: Listing) -> None:
        if other.lines:
            self.add("")
            self.extend(other)


class Member(NamedTuple):
    """An op at the top of a module. Without `op`, it could not be brought this far."""

    source: Operation
    op: Op | None

    @property
    def form(self) -> OpForm:
        return self.op.form if self.op else self.source.shape

    @property
    def symbol(self) -> str | None:
        return self.op.form.value("sym_name") if self.op else self.source.shape.symbol


def gap_text(member: Member) -> str:
    """For a comment, on one line whatever the symbol's name holds."""
    name, source = member.symbol, member.source
    what = (
        f"@{name}" if name is not None and name.isprintable() else source.name if source.name.isprintable() else "an op"
    )
    return f"NOT SHOWN: {what} cannot be lowered; see the problems"

"""How the operands and results of `nvvm.inline_ptx` line up with its placeholders."""

from __future__ import annotations

from mlir_gpu_grammar.ir.types import Type
from mlir_gpu_grammar.syntax.shape import Shape

from .registers import fields
from .template import NAMED

GROUPS = {"rw": "readWriteArgs", "w": "writeOnlyArgs", "r": "readOnlyArgs"}  # in the order of their numbers


def registers_in(shape: Shape, kind: str) -> list[Type]:
    """Each field of a struct has a register of its own."""
    return [field for type_ in shape.types(GROUPS[kind]) for field in fields(type_)]


def first_numbers(shape: Shape) -> dict[str, int]:
    updates, results = len(registers_in(shape, "rw")), len(registers_in(shape, "w"))
    return {"rw": 0, "w": updates, "r": updates + results}


def intended_text(shape: Shape) -> str:
    """The template for LLVM that the writer has in mind, whatever MLIR makes of it."""
    first = first_numbers(shape)
    head, *parts = NAMED.sub(lambda found: f"${first[found[1]] + int(found[2])}", shape.value("ptxCode")).split("%")
    return head + "".join(("$" if part[:1].isdigit() else "%") + part for part in parts)

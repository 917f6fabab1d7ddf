"""Terminators and blocks' addresses. What a branch passes becomes a phi when the function is put together."""

from __future__ import annotations

from collections.abc import Sequence

from mlir_gpu_grammar.ir.attributes import DenseElementsAttr
from mlir_gpu_grammar.syntax.form import OpForm

from ...ir import LoweringError, Op
from ..builder import Builder, operand, operands, result_type, translates
from ..types import identifier
from ..values import Constant, Number, Val


def _labels(builder: Builder, op: Op) -> list[str]:
    return [f"label {builder.labels[block]}" for block in op.successors]


@translates("llvm.return")
def _return(builder: Builder, op: Op) -> None:
    builder.emit(f"ret {next(iter(operands(op)), 'void')}")


@translates("llvm.unreachable")
def _unreachable(builder: Builder, _op: Op) -> None:
    builder.emit("unreachable")


@translates("llvm.br")
def _branch(builder: Builder, op: Op) -> None:
    builder.emit(f"br {_labels(builder, op)[0]}")


@translates("llvm.cond_br")
def _conditional_branch(builder: Builder, op: Op) -> None:
    builder.emit(f"br {operand(op, 'condition')}, {', '.join(_labels(builder, op))}")


@translates("llvm.switch")
def _switch(builder: Builder, op: Op) -> None:
    value, (default, *labels), cases = operand(op, "value"), _labels(builder, op), op.form.attributes.get("case_values")
    numbers = cases.elements if isinstance(cases, DenseElementsAttr) else ()
    if len(set(numbers)) < len(numbers):
        raise LoweringError("two of its cases have the same value")
    pairs = zip(numbers, labels, strict=True)
    rows = "".join(f"    {Number(value.type, case)}, {label}\n" for case, label in pairs)
    builder.emit(f"switch {value}, {default} [\n{rows}  ]")


@translates("llvm.indirectbr")
def _indirect_branch(builder: Builder, op: Op) -> None:
    builder.emit(f"indirectbr {operand(op, 'addr')}, [{', '.join(_labels(builder, op))}]")


def tagged_label(tags: Sequence[OpForm]) -> str | None:
    """A block whose address can be taken has a name, since another function cannot know its number."""
    return f"%tag{_tag(tags[0])}" if tags else None


def _tag(form: OpForm) -> int:
    return int(form.value("tag"))


@translates("llvm.blocktag")
def _block_tag(_builder: Builder, _op: Op) -> None:
    """It only names its block."""


@translates("llvm.blockaddress")
def _block_address(builder: Builder, op: Op) -> Val:
    address = op.form.value("block_addr")
    name, tag = address["function"].value, address["tag"]["id"]
    function = builder.module.symbol(name)
    for block in function.source.regions[0].blocks[1:] if function else ():
        forms = [each.shape for each in block.operations if each.name == "llvm.blocktag" and each.shape.sound]
        if tag in map(_tag, forms):
            return Constant(result_type(op), f"blockaddress({identifier('@', name)}, {tagged_label(forms)})")
    raise LoweringError(f"the tag must be in a block of @{name} other than its first")

"""Describes a value, block, symbol or alias."""

from __future__ import annotations

from collections.abc import Iterator

from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.tree import Block, Node, Operation, Value
from mlir_gpu_grammar.ir.attributes import IntegerAttr
from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.ir.types import UNKNOWN, IntegerType
from mlir_gpu_grammar.syntax.shape import AliasShape

from ...explanations import of_op
from ..markdown import code, code_block, shortened
from ..navigation.names import Entity, definition_of

_MOST_LINES = 8


def describe_entity(document: Document, entity: Entity, user: Node | None, offset: int) -> Iterator[str]:
    """The cursor is at `offset` in the text of `user`."""
    line = definition_of(document, entity).start.line
    source = _source(document, entity.written_in if isinstance(entity, Value) else entity, line)
    if isinstance(entity, Value):
        yield code_block(entity.name if UNKNOWN in entity.types else f"{entity.name} : {types_text(entity)}")
        yield from _constant(entity)
        yield from _role(user, offset)
        yield f"{_origin(entity)}, defined on line {line + 1}:"
        yield source
        return
    yield source
    yield f"Defined on line {line + 1}."
    if isinstance(entity, Block):
        yield _predecessors(document, entity)
    elif isinstance(alias := entity.shape, AliasShape) and alias.aliases and alias.value and not alias.invalid:
        yield f"In full:\n\n{code_block(shortened(alias.value.text))}"


def types_text(value: Value) -> str:
    return shortened(joined(value.types))


def _source(document: Document, node: Node, line: int) -> str:
    """The statement, or only that line of a long one."""
    first = document.line_of(node)
    last = first + node.head.text.count("\n")
    numbers = range(first, last + 1) if line <= last < first + _MOST_LINES else [line]
    indent = len(text := document.buffer.lines[numbers[0]]) - len(text.lstrip())
    lines = (document.buffer.lines[number] for number in numbers)
    return code_block("\n".join(shortened(each[:indent].lstrip() + each[indent:]) for each in lines))


def _origin(value: Value) -> str:
    owner = value.owner
    if isinstance(owner, Operation):
        return f"Result of {code(shortened(owner.name))}"
    op = owner.region.owner
    if owner.shape and (owner is not owner.region.first_block or not op):
        return f"Argument {value.binding.first} of {code(shortened(owner.shape.label.label))}"
    assert op
    whose = code(shortened(op.name if op.shape.symbol is None else f"@{op.shape.symbol}"))
    return f"Declared by {whose}" if value.guessed else f"Argument {value.binding.first} of {whose}"


def _constant(value: Value) -> Iterator[str]:
    op = value.owner
    if isinstance(op, Operation) and op.has_trait("ConstantLike") and (held := op.shape.attributes.get("value")):
        if (
            isinstance(held, IntegerAttr)
            and (width := held.type.width if isinstance(held.type, IntegerType) else 64) > 1
        ):
            yield f"Constant {code(shortened(held.text))} ({code(shortened(hex(held.value % (1 << width))))})"
        else:
            yield f"Constant {code(shortened(held.text))}"


def _role(user: Node | None, offset: int) -> Iterator[str]:
    if isinstance(user, Operation) and user.shape.spec and (explanation := of_op(user.name)):
        for name, group in user.shape.operand_groups.items():
            here = any(use.span[0] <= offset <= use.span[1] for use in user.shape.uses[group])
            if here and name in explanation.parts:
                yield f"Here it is `{name}`: {explanation.parts[name]}"


def _predecessors(document: Document, block: Block) -> str:
    label = block.shape.label.label if block.shape else ""
    branches = (op for op in block.region.branches if any(each.label == label for each in op.shape.successors))
    lines = sorted({document.line_of(op) + 1 for op in branches})
    if not lines:
        return "The entry block." if block is block.region.first_block else "Nothing branches to it."
    return f"Reached from line{'s' * (len(lines) > 1)} {shortened(joined(lines))}."

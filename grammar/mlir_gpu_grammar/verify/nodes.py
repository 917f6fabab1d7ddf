"""All that is wrong with one node, given the tree around it.

A node is checked again when it, its regions' contents, its block's end, the control flow of its region, or a value or
symbol that it names changes. A check that looked at anything else would go stale.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from .. import hooks
from ..document.tree import Block, Definition, Node, NodeError, Operation
from ..problems import Code, Problem, contained
from ..syntax.shape import AliasShape, Parsed
from .control_flow import check_block_end, check_position, check_regions, check_successors
from .symbols import check_symbol
from .values import check_uses, redefinitions

N = TypeVar("N", Operation, Block)


class Finding(NamedTuple):
    node: Node
    problem: Problem
    in_location: bool = False  # the span is in the `loc(...)` that ends the node, not in its text


def check_node(node: Operation | Block) -> list[Finding]:
    return list(_check_block(node) if isinstance(node, Block) else _check_operation(node))


def check_definition(node: Definition) -> list[Finding]:
    shape, problems = node.shape, list(node.shape.problems)
    if node.region.owner:
        problems.append(Problem((0, 1), Code.SYNTAX, "expected operation name in quotes"))
    elif isinstance(shape, AliasShape) and node.region.section.aliases[shape.name] is not node:
        noun = "type" if shape.name[0] == "!" else "attribute"
        problems.append(
            Problem((0, len(shape.name)), Code.REDEFINITION, f"redefinition of {noun} alias id '{shape.name[1:]}'")
        )
    return [Finding(node, problem) for problem in problems]


def _check_operation(op: Operation) -> Iterator[Finding]:
    shape = op.shape
    if op.unclosed:
        end = len(op.text)
        yield Finding(op, Problem((end - 1, end), Code.SYNTAX, "expected '}' to close this region"))
        return
    if shape.problems or shape.aliases or shape.location_aliases:
        yield from _check_text(op, shape)
    if op.tail.location:
        for problem in op.region.section.readings.location_problems(op.tail.location):
            yield Finding(op, problem, in_location=True)
    for value in redefinitions(op):
        yield Finding(op, Problem(value.binding.span, Code.REDEFINITION, f"redefinition of SSA value '{value.name}'"))
    if shape.opaque:
        return
    for problem in check_uses(op):
        yield Finding(op, problem)
    if shape.successors:
        for error in check_successors(op):
            yield _finding(op, error)
    if finding := _first_error(op, _check_in_context):
        yield finding


def _check_in_context(op: Operation) -> None:
    check_position(op)
    if op.shape.symbol is not None:
        check_symbol(op)
    if op.shape.sound:
        if op.regions:
            check_regions(op)
        for rule in hooks.context_rule.all(op.name):
            rule(op)


def _check_block(block: Block) -> Iterator[Finding]:
    region, owner = block.region, block.region.owner
    for value in redefinitions(block):
        message = "redefinition of SSA value '{}'" if block.shape else "region entry argument '{}' is already in use"
        yield Finding(value.written_in, Problem(value.binding.span, Code.REDEFINITION, message.format(value.name)))
    if block.shape:
        label, span = block.shape.label
        yield from _check_text(block, block.shape)
        if owner is None:
            yield Finding(block, Problem(span, Code.SYNTAX, "expected operation name in quotes"))
        elif region.labels[label][0] is not block:
            yield Finding(block, Problem(span, Code.REDEFINITION, f"redefinition of block '{label}'"))
        elif block is region.first_block and region.entry.arguments and not owner.shape.opaque:
            yield Finding(block, Problem(span, Code.SYNTAX, "invalid block name in region with named arguments"))
    if finding := _first_error(block, check_block_end):
        yield finding


def _check_text(node: Node, parsed: Parsed) -> Iterator[Finding]:
    section = node.region.section
    for problem in parsed.problems + section.readings.location_alias_problems(parsed):
        yield Finding(node, problem)
    for name in parsed.aliases:
        if name in section.aliases and section.aliases[name].head.order > node.head.order:
            start = max(0, parsed.text.find(name))
            message = f"undefined symbol alias id '{name[1:]}'"
            yield Finding(node, Problem((start, start + len(name)), Code.UNDEFINED_ALIAS, message))


def _first_error(node: N, check: Callable[[N], None]) -> Finding | None:
    try:
        check(node)
    except Exception as error:
        return _finding(node, error)
    return None


def _finding(node: Node, error: Exception) -> Finding:
    return Finding(error.node if isinstance(error, NodeError) else node, contained(error, (0, 1)))

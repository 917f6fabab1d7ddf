"""All that is wrong with one node, given the tree around it.

A node is checked again when it, its regions' contents, its block's end, the control flow of its region, or a value or
symbol that it names changes. A check that looked at anything else would go stale, unless its op has the trait
`Nonlocal`, which has it checked again after every edit.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from .. import hooks, limits
from ..document.tree import Block, Definition, Node, NodeError, Operation
from ..ir.types import TOKEN
from ..problems import Code, Problem, Severity, contained
from ..syntax.shape import NAMELESS, AliasShape, Binding, Parsed, Shape, Use
from .control_flow import check_block_end, check_implicit_terminators, check_position, check_regions, check_successors
from .symbols import check_symbol
from .values import check_uses, redefinitions

N = TypeVar("N", Operation, Block)


class Finding(NamedTuple):
    node: Node
    problem: Problem
    in_location: bool = False  # the span is in the `loc(...)` that ends the node, not in its text


def check_node(node: Operation | Block) -> list[Finding]:
    try:
        return list(_check_block(node) if isinstance(node, Block) else _check_operation(node))
    except Exception as error:
        return [_finding(node, error)]


def check_definition(node: Definition) -> list[Finding]:
    shape, problems = node.shape, [*_own_problems(node, node.shape), *_conflicts(node, node.shape)]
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
    if op.too_deep:
        yield Finding(op, Problem(shape.name_span, Code.LIMIT, limits.TOO_DEEP))
        return
    if "%" in op.names and (nameless := _nameless_value(op)):
        yield nameless
        return
    if op.unclosed:
        end = len(op.text)
        yield from (Finding(op, problem) for problem in shape.problems if problem.span[0] < len(op.head.text) - 1)
        yield Finding(op, Problem((end - 1, end), Code.SYNTAX, "expected '}' to close this region"))
        return
    if shape.problems or shape.aliases or shape.location_aliases or shape.claims:
        yield from _check_text(op, shape)
    if op.tail.location:
        for problem in op.region.section.readings.location_problems(op.tail.location):
            yield Finding(op, problem, in_location=True)
    for value in redefinitions(op):
        yield Finding(op, Problem(value.binding.span, Code.REDEFINITION, f"redefinition of SSA value '{value.name}'"))
    if shape.opaque:
        return
    for node, problem in check_uses(op):
        yield Finding(node, problem)
    if shape.successors:
        for error in check_successors(op):
            yield _finding(op, error)
    if finding := _first_error(op, _check_in_context):
        yield finding


def _nameless_value(op: Operation) -> Finding | None:
    """A lone `%`. In a foreign op or attribute it may be an operator."""
    shape = op.shape
    arguments = [binding for head in shape.regions for binding, _ in head.arguments if binding.slot != NAMELESS]
    known = bool(shape.spec or shape.generic)
    mentions: list[Binding | Use] = [*shape.bindings, *shape.uses, *arguments] if known else [*shape.bindings]
    spans = [each.span for each in mentions if op.names[each.slot] == "%"]
    return Finding(op, Problem(min(spans), Code.SYNTAX, "invalid SSA name")) if spans else None


def _check_in_context(op: Operation) -> None:
    check_position(op)
    if op.shape.symbol is not None:
        check_symbol(op)
    if op.shape.sound:
        if op.regions:
            check_regions(op)
        for rule in hooks.context_rule.all(op.name):
            if op.has_trait("Nonlocal"):
                op.region.section.nonlocal_ops.add(op)
            rule(op)
        if op.regions:
            check_implicit_terminators(op)


def _check_block(block: Block) -> Iterator[Finding]:
    region, owner = block.region, block.region.owner
    if owner and owner.too_deep:
        return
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
    yield from _token_arguments(block)
    if finding := _first_error(block, check_block_end):
        yield finding


def _token_arguments(block: Block) -> Iterator[Finding]:
    owner = block.region.owner
    for number, value in enumerate(block.arguments):
        if value.types[0] is not TOKEN:
            continue
        if block is not block.region.first_block:
            message = f"token block argument #{number} is only allowed in a region entry block"
        elif owner and owner.shape.spec:
            message = (
                f"token entry block argument #{number} requires the parent operation to have the TokenProducerTrait"
            )
        else:
            continue
        yield Finding(value.written_in, Problem(value.binding.span, Code.REGION, message))


def _check_text(node: Node, parsed: Parsed) -> Iterator[Finding]:
    section = node.region.section
    for problem in (
        *_own_problems(node, parsed),
        *section.readings.location_alias_problems(parsed),
        *_conflicts(node, parsed),
    ):
        yield Finding(node, problem)
    for name in parsed.aliases:
        if name in section.aliases and section.aliases[name].head.order > node.head.order:
            start = max(0, parsed.text.find(name))
            message = f"undefined symbol alias id '{name[1:]}'"
            yield Finding(node, Problem((start, start + len(name)), Code.UNDEFINED_ALIAS, message))


def _own_problems(node: Node, parsed: Parsed) -> Iterator[Problem]:
    """An error says so if it would be none in another version. That of an unknown op's custom form already does."""
    for problem in parsed.problems:
        versions = []
        said = problem.code is Code.UNKNOWN_OP and isinstance(parsed, Shape) and not parsed.spec and not parsed.generic
        tells = problem.severity is Severity.ERROR and problem.code is not Code.UNDEFINED_ALIAS and not said
        if tells and isinstance(parsed, Shape | AliasShape) and isinstance(node, Operation | Definition):
            versions = node.region.section.readings.versions_accepting(node.reading)
        note = f" (this is valid in MLIR {' and '.join(versions)})"
        yield problem._replace(message=problem.message + note) if versions else problem


def _conflicts(node: Node, parsed: Parsed) -> Iterator[Problem]:
    for name, meaning, conflict in parsed.claims:
        first = node.region.section.claimants[name][0].shape
        assert first
        earlier = next(claim.meaning for claim in first.claims if claim.name == name)
        if earlier is not meaning and not earlier.foreign and not meaning.foreign:
            start = max(0, parsed.text.find(name))
            yield Problem((start, start + len(name)), Code.REDEFINITION, conflict.format(earlier))


def _first_error(node: N, check: Callable[[N], None]) -> Finding | None:
    try:
        check(node)
    except Exception as error:
        return _finding(node, error)
    return None


def _finding(node: Node, error: Exception) -> Finding:
    return Finding(error.node if isinstance(error, NodeError) else node, contained(error, (0, 1)))

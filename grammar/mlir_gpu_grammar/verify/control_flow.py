"""Blocks, terminators, branches, and the form of an op's regions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..document.linking import foreign_dialect
from ..document.tree import Block, Operation, Region
from ..ir.types import Type, differ
from ..problems import Code, InvalidError
from ..syntax.shape import Successor


def check_block_end(block: Block) -> None:
    region, owner = block.region, block.region.owner
    if owner is None or not _needs_terminators(region) or (block is region.entry and not region.has_unlabelled_entry):
        return
    if block.last is None and owner.has_trait("SingleBlock") and region.block_count == 1:
        raise owner.error("expects a non-empty block", Code.TERMINATOR)
    if block.last is None:
        label = f" in {block.shape.label.label}" if block.shape else ""
        raise owner.plain_error(f"empty block: expect at least a terminator{label}", Code.TERMINATOR)
    if block.terminator is None:
        raise block.last.plain_error(f'block with no terminator, has "{block.last.name}"', Code.TERMINATOR)


def _needs_terminators(region: Region) -> bool:
    assert region.owner
    shape = region.owner.shape
    if shape.opaque or region.owner.unclosed:
        return False
    if shape.spec is None or shape.has_trait("NoTerminator"):
        return region.block_count > 1
    return shape.generic or not shape.spec.implicit_terminator


def check_position(op: Operation) -> None:
    """That the op is in the kind of op that it belongs in, and that a terminator comes last."""
    shape, early = op.shape, op.block.last is not op
    if early and shape.successors:
        raise op.plain_error("operation with block successors must terminate its parent block", Code.TERMINATOR)
    if shape.spec and shape.spec.parents:
        parent = op.parent
        unknown_parent = (
            parent.shape.spec is None and not foreign_dialect(parent) if parent else op.region.section.is_excerpt
        )
        if not unknown_parent and (parent is None or parent.name not in shape.spec.parents):
            which = "to be one of " * (len(shape.spec.parents) > 1)
            raise op.error(f"expects parent op {which}'{', '.join(shape.spec.parents)}'", Code.PARENT)
    if early and op.has_trait("Terminator"):
        raise op.error("must be the last operation in the parent block", Code.TERMINATOR)


def check_successors(op: Operation) -> Iterator[InvalidError]:
    region, forwarded = op.region, _forwarded_types(op)
    for number, successor in enumerate(op.shape.successors):
        if successor.label not in region.labels:
            yield InvalidError(successor.span, "reference to an undefined block", Code.UNDEFINED_BLOCK)
            continue
        target = region.labels[successor.label][0]
        if target is region.first_block and region.owner:
            yield region.owner.error("entry block of region may not have predecessors", Code.BRANCH)
        elif forwarded and target.shape and not target.shape.invalid:
            yield from _check_forwarding(op, number, successor, forwarded[number], target.argument_types)


def _forwarded_types(op: Operation) -> list[Sequence[Type]]:
    """For each successor, or nothing if that is not known."""
    spec, groups = op.shape.spec, list[Sequence[Type]]()
    for operand in spec.forwards.values() if spec and op.shape.sound else ():
        types = op.shape.types(operand)
        groups += op.shape.nested(operand, types) if spec and spec.operands[operand].sizes else [types]
    return groups if len(groups) == len(op.shape.successors) else []


def _check_forwarding(
    op: Operation, number: int, successor: Successor, given: Sequence[Type], wanted: Sequence[Type]
) -> Iterator[InvalidError]:
    if len(given) != len(wanted):
        message = f"branch has {len(given)} operands for successor #{number}, but target block has {len(wanted)}"
        yield op.plain_error(message, Code.BRANCH, successor.span)
    elif (
        at := next((at for at, pair in enumerate(zip(given, wanted, strict=True)) if differ(*pair)), None)
    ) is not None:
        yield op.plain_error(f"type mismatch for bb argument #{at} of successor #{number}", Code.BRANCH, successor.span)


def check_regions(op: Operation) -> None:
    spec = op.shape.spec
    if spec is None:
        return
    declared = list(spec.regions.items())
    for number, region in enumerate(op.regions):
        count, first = region.block_count, region.first_block
        if op.has_trait("SingleBlock") and count > 1:
            raise op.error(f"expects region #{number} to have 0 or 1 blocks", Code.REGION)
        name, blocks = declared[min(number, len(declared) - 1)]
        limit = blocks.strip("<=*")
        if limit and (count > int(limit) if "<" in blocks else count != int(limit)):
            wanted = f"region with {'at most ' * ('<' in blocks)}{limit} blocks"
            raise op.error(f"region #{number} ('{name}') failed to verify constraint: {wanted}", Code.REGION)
        if first and first.arguments and op.has_trait("NoRegionArguments"):
            which = f" #{number}" * (len(op.regions) > 1)
            raise op.error(f"region{which} should have no arguments", Code.REGION)


def check_implicit_terminators(op: Operation) -> None:
    """A custom form adds the terminator itself, unless another is there."""
    wanted = op.shape.spec.implicit_terminator if op.shape.spec else ""
    for region in op.regions if wanted else ():
        last = region.first_block.terminator if region.first_block else None
        if last and not last.shape.opaque and (last.shape.spec or op.shape.generic) and last.name != wanted:
            raise op.error(f"expects regions to end with '{wanted}', found '{last.name}'", Code.TERMINATOR)

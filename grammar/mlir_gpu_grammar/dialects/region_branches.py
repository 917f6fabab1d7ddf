"""What the ops that pass values into and out of their regions share."""

from __future__ import annotations

from collections.abc import Sequence

from ..document.tree import Block, Operation, Region
from ..ir.interned import joined
from ..ir.types import Type, differ
from ..problems import Code


def arrow_text(results: Sequence[Type]) -> str:
    return f" -> ({joined(results)})" if results else ""


def argument_types(region: Region) -> list[Type]:
    return region.first_block.argument_types if region.first_block else []


def ending_other_than(region: Region, name: str) -> Operation | None:
    """The entry block's last op, if it surely is not the one named."""
    last = region.first_block and region.first_block.last
    return last if last and not last.shape.opaque and last.name != name else None


def passed_on(block: Block, terminator: str) -> list[Type] | None:
    """The operand types of the block's `terminator`, written or implied. None if it ends otherwise, or who knows."""
    owner, last = block.region.owner, block.last
    if last and (last.shape.opaque or last.name == terminator):
        return None if last.shape.opaque else last.shape.operand_types
    implied = block.implied_terminator if owner and not owner.shape.generic else None
    return [] if implied and implied.name == terminator else None


def check_edge(
    op: Operation, terminator: str, region: int | None, given: Sequence[Type], wanted: Sequence[Type]
) -> None:
    """From a terminator, or else from the op's own operands; to a region's arguments, or else to the op's results."""
    mismatches = (at for at, pair in enumerate(zip(given, wanted, strict=False)) if differ(*pair))
    if len(given) != len(wanted):
        fault = f"region branch point has {len(given)} operands, but region successor needs {len(wanted)} inputs"
    elif (at := next(mismatches, None)) is not None:
        fault = f"successor operand type #{at} '{given[at]}' should match successor input type #{at} '{wanted[at]}'"
    else:
        return
    source = f"Operation {terminator}" if terminator else "parent"
    results = f"Operation {op.name}" if op.since("2026-08") else "parent"
    target = results if region is None else f"Region #{region}"
    raise op.error(f"along control flow edge from {source} to {target}: {fault}", Code.TYPE_MISMATCH)


def check_yields(op: Operation, terminator: str = "scf.yield") -> None:
    """That each block which leaves the op gives its results."""
    for block in (block for region in op.regions for block in region.blocks):
        if (given := passed_on(block, terminator)) is not None:
            check_edge(op, terminator, None, given, op.shape.result_types)

"""The rules for the ops that run one region, once."""

from __future__ import annotations

from collections import Counter

from ...document.tree import Operation, Region
from ...hooks import context_rule, rule
from ...ir.types import differ
from ...problems import Code
from ...syntax.shape import Shape
from ..region_branches import argument_types, check_yields, ending_other_than, passed_on


@context_rule("scf.if")
def _both_branches_give_the_results(op: Operation) -> None:
    if op.shape.result_types and not op.named_region("elseRegion").block_count:
        raise op.error("must have an else block if defining values", Code.REGION)
    check_yields(op)


@context_rule("scf.execute_region")
def _region_gives_the_results(op: Operation) -> None:
    if not op.regions[0].block_count:
        raise op.error("region needs to have at least one block", Code.REGION)
    if argument_types(op.regions[0]):
        raise op.error("region cannot have any arguments", Code.REGION)
    check_yields(op)


@rule("scf.index_switch")
def _each_case_has_one_value(op: Shape) -> None:
    values, regions = op.value("cases"), len(op.regions) - 1
    if len(values) != regions:
        raise op.error(f"has {regions} case regions but {len(values)} case values", Code.REGION, "cases")
    if repeated := [value for value, count in Counter(values).items() if count > 1]:
        raise op.error(f"has duplicate case value: {repeated[0]}", Code.ATTRIBUTE, "cases")


@context_rule("scf.index_switch")
def _each_case_gives_the_results(op: Operation) -> None:
    """Only the default region may leave its terminator implicit."""
    default, *cases = op.regions
    for number, region in enumerate(cases, 1):
        if not region.items:
            message = f"region #{number} ('caseRegions') failed to verify constraint: region with 1 blocks"
            raise op.error(message, Code.REGION)
    _check_case(op, default, "default region")
    for number, region in enumerate(cases):
        _check_case(op, region, f"case region #{number}")


def _check_case(op: Operation, region: Region, noun: str) -> None:
    yielded, results = passed_on(region.blocks[0], "scf.yield"), op.shape.result_types
    other = ending_other_than(region, "scf.yield")
    if other and (yielded is None or region is not op.regions[0]):
        raise op.error(f"expected region to end with scf.yield, but got {other.name}", Code.TERMINATOR)
    if yielded is None:
        return
    if len(yielded) != len(results):
        message = f"expected each region to return {len(results)} values, but {noun} returns {len(yielded)}"
        raise op.error(message, Code.TYPE_MISMATCH)
    for at, (found, wanted) in enumerate(zip(yielded, results, strict=True)):
        if differ(found, wanted):
            raise op.error(f"expected result #{at} of each region to be '{wanted}'", Code.TYPE_MISMATCH)

"""The rules for sequential loops."""

from __future__ import annotations

from collections.abc import Sequence

from ...document.tree import Operation
from ...hooks import context_rule, rule
from ...ir.types import INDEX, IntegerType, Type, differ
from ...problems import Code
from ...syntax.shape import Shape
from ..region_branches import argument_types, check_edge, ending_other_than, passed_on


@rule("scf.for")
def _each_carried_value_is_a_result(op: Shape) -> None:
    if len(op.types("initArgs")) != len(op.result_types):
        raise op.error("mismatch in number of loop-carried values and defined values", Code.RESULT, "initArgs")


@context_rule("scf.for")
def _body_carries_the_values(op: Operation) -> None:
    body, initial, results = op.regions[0].blocks[0], op.shape.types("initArgs"), op.shape.result_types
    if not body.arguments:
        message = "expected body to have at least 1 argument(s) for the induction variable, but got 0"
        raise op.error(message, Code.REGION)
    variable, *carried = body.argument_types
    yielded = passed_on(body, "scf.yield")
    if op.since("2026-08") and not (variable is INDEX or isinstance(variable, IntegerType) or variable.foreign):
        raise op.error(f"0-th induction variable has invalid type: '{variable}'", Code.TYPE_MISMATCH)
    if len(initial) != len(carried):
        raise op.error(f"different number of inits and region iter_args: {len(initial)} != {len(carried)}", Code.REGION)
    if yielded and len(yielded) != len(carried):
        message = f"different number of region iter_args and yielded values: {len(carried)} != {len(yielded)}"
        raise op.error(message, Code.TYPE_MISMATCH)
    if op.since("2026-08"):
        check_edge(op, "", 0, initial, carried)
        check_edge(op, "", None, initial, results)
    else:
        _check_pairs(op, "init", initial, "region iter_arg", carried)
        _check_pairs(op, "region iter_arg", carried, "yielded value", yielded or ())
        _check_pairs(op, "region iter_arg", carried, "loop result", results)
    if yielded is not None:
        check_edge(op, "scf.yield", 0, yielded, carried)
    if differ(variable, op.shape.type("step")):
        raise op.error("expected induction variable to be same type as bounds and step", Code.TYPE_MISMATCH)


def _check_pairs(op: Operation, noun: str, types: Sequence[Type], other_noun: str, others: Sequence[Type]) -> None:
    for at, (one, other) in enumerate(zip(types, others, strict=False)):
        if differ(one, other):
            message = f"{at}-th {noun} and {at}-th {other_noun} have different type: '{one}' != '{other}'"
            raise op.error(message, Code.TYPE_MISMATCH)


@context_rule("scf.while")
def _regions_feed_each_other(op: Operation) -> None:
    before, after = op.regions
    for name, region, terminator in (("before", before, "scf.condition"), ("after", after, "scf.yield")):
        if ending_other_than(region, terminator):
            raise op.error(f"expects the '{name}' region to terminate with '{terminator}'", Code.TERMINATOR)
    check_edge(op, "", 0, op.shape.operand_types, argument_types(before))
    if condition := passed_on(before.blocks[0], "scf.condition"):
        check_edge(op, "scf.condition", None, condition[1:], op.shape.result_types)
        check_edge(op, "scf.condition", 1, condition[1:], argument_types(after))
    if (yielded := passed_on(after.blocks[0], "scf.yield")) is not None:
        check_edge(op, "scf.yield", 0, yielded, argument_types(before))

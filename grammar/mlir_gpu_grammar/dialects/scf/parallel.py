"""The rules for parallel loops and their reductions."""

from __future__ import annotations

from ...catalog.predicates import isa
from ...document.tree import Operation, Value
from ...hooks import context_rule, rule
from ...ir.attributes import IntegerAttr
from ...ir.types import INDEX, differ
from ...problems import Code
from ...syntax.shape import Shape
from ..index_lists import check_index_list
from ..region_branches import argument_types, ending_other_than, passed_on


@context_rule("scf.parallel")
def _body_matches_bounds(op: Operation) -> None:
    steps, variables = op.operands("step"), argument_types(op.regions[0])
    if not steps:
        raise op.error("needs at least one tuple element for lowerBound, upperBound and step", Code.OPERAND)
    if any(map(_is_constant_below_one, steps)):
        raise op.error("constant step operand must be positive", Code.OPERAND, "step")
    if len(variables) != len(steps):
        raise op.error(
            f"expects the same number of induction variables: {len(variables)} as bound and step values: {len(steps)}",
            Code.REGION,
        )
    if any(differ(variable, INDEX) for variable in variables):
        raise op.error("expects arguments for the induction variable to be of index type", Code.TYPE_MISMATCH)


def _is_constant_below_one(value: Value | None) -> bool:
    if not value or not isinstance(value.owner, Operation) or not value.owner.has_trait("ConstantLike"):
        return False
    constant = value.owner.shape.attributes.get("value")
    return isinstance(constant, IntegerAttr) and constant.value < 1


@context_rule("scf.parallel")
def _reductions_give_the_results(op: Operation) -> None:
    body, results = op.regions[0].blocks[0], op.shape.result_types
    if (reduced := passed_on(body, "scf.reduce")) is None:
        if ending_other_than(op.regions[0], "scf.reduce"):
            raise op.error("expects body to terminate with 'scf.reduce'", Code.TERMINATOR)
        return
    reduce = body.last if body.last and body.last.name == "scf.reduce" else None
    counts = {"reductions": len(reduce.regions) if reduce else 0, "initial values": len(op.shape.types("initVals"))}
    for noun, count in counts.items():
        if count != len(results):
            message = f"expects number of results: {len(results)} to be the same as number of {noun}: {count}"
            raise op.error(message, Code.RESULT)
    for at, (found, wanted) in enumerate(zip(reduced, results, strict=False)):
        if reduce and differ(found, wanted):
            raise reduce.error(
                f"expects type of {at}-th reduction operand: '{found}' to be the same as the {at}-th result type: "
                f"'{wanted}'",
                Code.TYPE_MISMATCH,
                reduce.shape.uses[at].span,
            )


@context_rule("scf.reduce")
def _each_operand_has_a_combiner(op: Operation) -> None:
    types = op.shape.operand_types
    if len(op.regions) != len(types):
        raise op.error(
            f"expects number of reduction regions: {len(op.regions)} to be the same as number of reduction operands: "
            f"{len(types)}",
            Code.REGION,
        )
    for at, (region, type_) in enumerate(zip(op.regions, types, strict=True)):
        arguments = argument_types(region)
        if len(arguments) != 2 or any(differ(argument, type_) for argument in arguments):
            message = f"expected two block arguments with type '{type_}' in the {at}-th reduction region"
            raise op.error(message, Code.REGION, op.shape.uses[at].span)
        if ending_other_than(region, "scf.reduce.return") and region.blocks[0].terminator:
            raise op.error("reduction bodies must be terminated with an 'scf.reduce.return' op", Code.TERMINATOR)


@context_rule("scf.reduce.return")
def _combined_value_keeps_its_type(op: Operation) -> None:
    inputs = op.block.argument_types
    if inputs and op.parent and op.parent.name == "scf.reduce" and differ(inputs[0], op.shape.operand_types[0]):
        raise op.error(f"must have type '{inputs[0]}' (the type of the reduction inputs)", Code.TYPE_MISMATCH, "result")


@rule("scf.forall")
def _each_output_is_a_result(op: Shape) -> None:
    outputs, results = op.types("outputs"), op.result_types
    if len(outputs) != len(results):
        raise op.error(f"produces {len(results)} results, but has only {len(outputs)} outputs", Code.RESULT)
    for at, (output, result) in enumerate(zip(outputs, results, strict=True), op.operand_groups["outputs"].start):
        if output is not result:
            message = f"expected type of operand #{at} ('{output}') to match type of corresponding result ('{result}')"
            raise op.error(message, Code.TYPE_MISMATCH, op.uses[at].span)


@context_rule("scf.forall")
def _rank_is_the_same_throughout(op: Operation) -> None:
    shape, arguments = op.shape, argument_types(op.regions[0])
    rank, outputs = len(shape.value("staticLowerBound")), shape.types("outputs")
    if len(arguments) != rank + len(outputs):
        raise op.error(f"region expects {rank} arguments", Code.REGION)
    for at, (found, wanted) in enumerate(zip(arguments, [INDEX] * rank + outputs, strict=True)):
        if differ(found, wanted):
            output = f"type mismatch between {at - rank}-th output and corresponding block argument"
            raise op.error(
                f"expects {at}-th block argument to be an index" if at < rank else output, Code.TYPE_MISMATCH
            )
    if mapping := shape.value("mapping"):
        masks = sum(isa(each, "#gpu.mask") for each in mapping)
        if len(mapping) - masks != rank:
            raise op.error("mapping attribute size must match op rank", Code.ATTRIBUTE, "mapping")
        if masks > 1:
            raise op.error('"mapping" supports at most one device masking attribute', Code.ATTRIBUTE, "mapping")
    for noun, name in (("lower bound", "LowerBound"), ("upper bound", "UpperBound"), ("step", "Step")):
        check_index_list(shape, noun, rank, f"static{name}", f"dynamic{name}")


@context_rule("scf.forall.in_parallel")
def _body_only_combines(op: Operation) -> None:
    """Every op that may stand here is foreign."""
    if any(inner.shape.spec for inner in op.regions[0].blocks[0].operations):
        raise op.error("expected only ParallelCombiningOpInterface ops", Code.REGION)

"""Structured control flow becomes branches. A parallel loop runs its iterations one after another."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mlir_gpu_grammar.dialects.branches import case_values
from mlir_gpu_grammar.ir.attributes import DenseArrayAttr, DialectAttr
from mlir_gpu_grammar.ir.types import I32, I64

from ...ir import Block, LoweringError, Op, Region, Value
from ..converter import Converter, Values, converts
from ..descriptors import materialized, mixed
from ..forms import new_form


def _yielded(converter: Converter, region: Region, arguments: Values = ()) -> Values:
    """Converts a region of at most one block in place."""
    return converter.inline(region.blocks[0], arguments).operands if region.blocks else ()


def _annotate(converter: Converter, loop: Op, latch: Block) -> None:
    """LLVM reads a loop's hints, such as how far to unroll it, from its back edge."""
    branch = latch.ops[-1]
    for attribute in loop.form.attributes.values():
        if isinstance(attribute, DialectAttr) and attribute.name == "llvm.loop_annotation":
            operands = {"destOperands": branch.form.operand_types}
            branch.form = new_form(converter.catalog, branch.name, operands, (), {"loop_annotation": attribute})


def _nest(
    converter: Converter,
    op: Op,
    ranges: Sequence[tuple[Value, Value, Value]],
    initial: Values,
    body: Callable[[Values, Values], Values],
) -> Values:
    """A loop for each start, stop and step. `body` takes all the counters and the carried values."""
    predicate = "ult" if op.form.has("unsignedCmp") else "slt"
    latches: list[Block] = []

    def level(counters: Values, carried: Values) -> Values:
        if len(counters) < len(ranges):
            following = converter.loop(
                *ranges[len(counters)], carried, lambda counter, inner: level([*counters, counter], inner), predicate
            )
        else:
            following = body(counters, carried)
        latches.append(converter.block)
        return following

    results = level((), initial)
    if ranges:
        _annotate(converter, op, latches[0])
    return results


def _ranges(op: Op) -> list[tuple[Value, Value, Value]]:
    return list(zip(op.named("lowerBound"), op.named("upperBound"), op.named("step"), strict=True))


@converts("scf.for")
def _for(converter: Converter, op: Op) -> Values:
    def body(counters: Values, carried: Values) -> Values:
        return _yielded(converter, op.regions[0], [*counters, *carried])

    return _nest(converter, op, _ranges(op), op.named("initArgs"), body)


@converts("scf.parallel")
def _parallel(converter: Converter, op: Op) -> Values:
    def body(counters: Values, totals: Values) -> Values:
        reduce = converter.inline(op.regions[0].blocks[0], counters)
        pairs = zip(totals, reduce.operands, strict=True)
        return [_yielded(converter, region, pair)[0] for region, pair in zip(reduce.regions, pairs, strict=True)]

    return _nest(converter, op, _ranges(op), op.named("initVals"), body)


@converts("scf.forall")
def _forall(converter: Converter, op: Op) -> None:
    if op.named("outputs"):
        raise LoweringError("its shared outputs must be bufferized first")

    def bounds(name: str) -> list[Value]:
        indices = mixed(op.form.value(f"static{name}"), op.named(f"dynamic{name}"))
        return [materialized(converter, index) for index in indices]

    ranges = list(zip(bounds("LowerBound"), bounds("UpperBound"), bounds("Step"), strict=True))
    _nest(converter, op, ranges, (), lambda counters, _: _yielded(converter, op.regions[0], counters))


@converts("scf.while")
def _while(converter: Converter, op: Op) -> Values:
    before, after = op.regions
    head = converter.new_block([value.source_type for value in op.operands])
    body, end = converter.new_block(), converter.new_block()
    converter.jump(head, op.operands)
    converter.start(head)
    condition, *forwarded = _yielded(converter, before, head.arguments)
    converter.jump_if(condition, body, end)
    converter.start(body)
    converter.jump(head, _yielded(converter, after, forwarded))
    _annotate(converter, op, converter.block)
    converter.start(end)
    return forwarded


@converts("scf.if")
def _if(converter: Converter, op: Op) -> Values:
    then, otherwise = op.regions
    return converter.choose(
        op.operands[0], op.form.result_types, lambda: _yielded(converter, then), lambda: _yielded(converter, otherwise)
    )


@converts("scf.index_switch")
def _index_switch(converter: Converter, op: Op) -> Values:
    cases, join = op.form.value("cases"), converter.new_block(op.form.result_types)
    targets = [converter.new_block() for _ in op.regions]  # the default comes first in both ops
    converter.create(
        "llvm.switch",
        {"value": op.operands},
        (),
        targets,
        case_values=case_values(I64, cases),
        case_operand_segments=DenseArrayAttr(I32, (0,) * len(cases)),
    )
    for target, region in zip(targets, op.regions, strict=True):
        converter.start(target)
        converter.jump(join, _yielded(converter, region))
    return converter.start(join).arguments


@converts("scf.execute_region")
def _execute_region(converter: Converter, op: Op) -> Values:
    join = converter.new_block(op.form.result_types)
    jump = new_form(converter.catalog, "llvm.br", {"destOperands": [value.type for value in join.arguments]}, (), {})
    for block in op.regions[0].blocks:
        if (terminator := block.ops[-1]).name == "scf.yield":
            terminator.form, terminator.successors = jump, [join]
    converter.convert_blocks(Region([*op.regions[0].blocks, join]), converter.block)
    converter.block = join
    return join.arguments

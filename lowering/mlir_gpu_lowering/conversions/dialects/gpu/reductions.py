"""Reductions across a subgroup or a block, as butterflies of shuffles."""

from __future__ import annotations

from collections.abc import Callable

from mlir_gpu_grammar.ir.types import I32, FloatType, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter, Values, converts
from ...descriptors import advance
from ..nvgpu.registers import nvvm_keyword
from . import ids
from .bodies import evaluate
from .memory import workgroup_buffer
from .shuffles import check_lanes, checked_shuffle, shuffle
from .targets import WARP_SIZE, has_redux, most_lanes, on_amd

Combine = Callable[[Value, Value], Value]
_NEED_A_SUFFIX = ("add", "mul", "and", "or", "xor")  # the other operations are named as arith names them
_REDUX_KINDS = {"minsi": "min", "maxsi": "max", "minui": "umin", "maxui": "umax"}
_REDUX_KINDS |= {name: name for name in ("add", "and", "or", "xor")}
_MOST_GROUPS = 1024 // WARP_SIZE


def _combiner(converter: Converter, op: Op) -> Combine:
    name, type_ = op.form.value("op"), op.results[0].source_type
    if not name:
        return lambda left, right: evaluate(converter, op.regions[0], [left, right])[0]
    if name in _NEED_A_SUFFIX:
        name += "f" if isinstance(element_of(type_), FloatType) else "i"
    return lambda *both: converter.op(f"arith.{name}", *(converter.viewed_as(each, type_) for each in both))


@converts("gpu.subgroup_reduce")
def _subgroup_reduce(converter: Converter, op: Op) -> Value:
    """Like upstream, this takes every lane to be active, with or without `uniform`."""
    value, size, stride = op.operand("value"), op.form.value("cluster_size"), op.form.value("cluster_stride")
    kind = _REDUX_KINDS.get(op.form.value("op"))
    if kind and value.type is I32 and not size and has_redux(converter):
        mnemonic = "reduction_kind" if converter.catalog.since("2026-08") else "redux_kind"
        everyone = converter.constant(I32, -1)
        return converter.op("nvvm.redux.sync", value, everyone, kind=nvvm_keyword(converter, mnemonic, kind))
    span, combine = size * stride if size else most_lanes(converter), _combiner(converter, op)
    check_lanes(converter, span)
    width = converter.constant(I32, most_lanes(converter))
    for distance in (2**step for step in range(stride.bit_length() - 1, span.bit_length() - 1)):
        offset = converter.constant(I32, distance)
        combined = combine(value, shuffle(converter, "xor", value, offset, width))
        if distance == WARP_SIZE:  # only a wave of 64 lanes has another half, and LLVM knows which it is
            wide = converter.compare("ugt", ids.subgroup_size(converter), offset)
            combined = converter.op("llvm.select", wide, combined, value, type=value.source_type)
        value = combined
    return value


@converts("gpu.all_reduce")
def _all_reduce(converter: Converter, op: Op) -> Value:
    """Each group of 32 threads leaves its result in shared memory, and the first group then reduces those."""
    if not op.form.has("uniform") and not _reached_by_all(op):
        raise LoweringError("it needs 'uniform' here, since it waits at a barrier for every thread of the block")
    value, combine = op.operand("value"), _combiner(converter, op)
    type_, zero, size = value.source_type, converter.constant(I32, 0), converter.constant(I32, WARP_SIZE)
    thread, threads = ids.linear_thread_id(converter), ids.thread_count(converter)
    buffer = workgroup_buffer(converter, type_, _MOST_GROUPS + 1)
    # The total has a slot of its own, so that a thread which comes round again cannot overwrite it too early.
    total = advance(converter, buffer, type_, _MOST_GROUPS)
    member = converter.op("llvm.urem", thread, size)

    def publish(partial: Value, count: Value, slot: Value) -> Values:
        def store() -> Values:
            converter.create("llvm.store", {"value": [reduced], "addr": [slot]})
            return ()

        reduced = _group_reduce(converter, partial, count, combine)
        return converter.choose(converter.compare("eq", member, zero), (), store)

    def second_round() -> Values:
        partial = converter.op("llvm.load", advance(converter, buffer, type_, thread), type=type_)
        return publish(partial, groups, total)

    remaining = converter.op("llvm.sub", threads, converter.op("llvm.sub", thread, member))
    publish(value, remaining, advance(converter, buffer, type_, converter.op("llvm.udiv", thread, size)))
    converter.create("gpu.barrier", {})
    groups = ids.group_count(converter, threads, size)
    converter.choose(converter.compare("ult", thread, groups), (), second_round)
    converter.create("gpu.barrier", {})
    return converter.op("llvm.load", total, type=type_)


def _reached_by_all(op: Op) -> bool:
    """Whether it stands in the first block of a kernel."""
    written, parent = op.origin, op.origin.parent
    if not parent or written.block is not written.region.first_block:
        return False
    return parent.name == "gpu.launch" or parent.shape.has("gpu.kernel") or parent.shape.has("kernel")


def _group_reduce(converter: Converter, value: Value, count: Value, combine: Combine) -> Value:
    """Over a group's first `count` threads, or all 32 if it is more. Only the first is sure to get the result."""
    type_, size = value.source_type, converter.constant(I32, WARP_SIZE)

    def butterfly(step: Callable[[Value, Value], Value]) -> Values:
        def body(round_: Value, carried: Values) -> Values:
            return [step(carried[0], converter.op("llvm.shl", one, round_))]

        first, one, rounds = (converter.constant(I32, number) for number in (0, 1, WARP_SIZE.bit_length() - 1))
        return converter.loop(first, rounds, one, [value], body)

    def whole(partial: Value, distance: Value) -> Value:
        return combine(partial, shuffle(converter, "xor", partial, distance, size))

    def part(partial: Value, distance: Value) -> Value:
        width = count
        if on_amd(converter):  # the group may be the upper half of a wave
            start = converter.op("llvm.and", ids.lane_id(converter), size)
            width = converter.op("llvm.add", start, count)
        other, valid = checked_shuffle(converter, "xor", partial, distance, width)
        return converter.choose(valid, [type_], lambda: [combine(partial, other)], lambda: [partial])[0]

    short = converter.compare("ult", count, size)
    return converter.choose(short, [type_], lambda: butterfly(part), lambda: butterfly(whole))[0]

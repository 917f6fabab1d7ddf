"""Barriers, and waits for the counters of memory accesses in flight."""

from __future__ import annotations

from mlir_gpu_grammar.ir.attributes import UNIT, Attribute, IntegerAttr, string_attr
from mlir_gpu_grammar.ir.types import I32, I64

from ....ir import Op, Value
from ...converter import Converter, converts
from ...descriptors import Descriptor
from ...types import DIALECT_TYPES
from .chips import by_chip, require, require_target, targets
from .instructions import compute, enum_number, perform
from .registers import recast

_WORKGROUP_BARRIER = -1
_LARGEST_COUNTS = {"ds": 63, "load": 63, "store": 63, "exp": 7, "tensor": 63}
# Where `s_waitcnt` has each counter: the position and width of its pieces, lowest first.
_WAIT_FIELDS = {
    "600-810": {"load": [(0, 4)], "exp": [(4, 3)], "ds": [(8, 4)]},
    "900-950": {"load": [(0, 4), (14, 2)], "exp": [(4, 3)], "ds": [(8, 4)]},
    "1010-1036": {"load": [(0, 4), (14, 2)], "exp": [(4, 3)], "ds": [(8, 6)]},
    "1100-1153": {"load": [(10, 6)], "exp": [(0, 3)], "ds": [(4, 6)]},
}
# The position and width of the fields of a barrier in LDS.
_STATE_FIELDS = {"pending_count": (0, 29), "phase": (29, 3), "phase_parity": (29, 1), "init_count": (32, 32)}

DIALECT_TYPES["amdgpu.ds_barrier_state"] = lambda _type: I64


@converts("amdgpu.lds_barrier")
def _lds_barrier(converter: Converter, _op: Op) -> None:
    only_lds = {"llvm.mmra": converter.attribute('#llvm.mmra_tag<"amdgpu-synchronize-as":"local">')}
    converter.create("llvm.fence", {}, (), (), **_in_workgroup(converter, "release"), **only_lds)
    if targets(converter, "90a-11ff"):  # also right, if slower, on all other chips
        perform(converter, "s.barrier", [])
    elif targets(converter, "1200-"):
        perform(converter, "s.barrier.signal", [], id=_WORKGROUP_BARRIER)
        perform(converter, "s.barrier.wait", [], id=_WORKGROUP_BARRIER)
    else:  # LLVM would wait for global memory before a barrier that it can see
        _assembly(converter, ";;;WARNING: BREAKS DEBUG WATCHES\ns_barrier")
    converter.create("llvm.fence", {}, (), (), **_in_workgroup(converter, "acquire"), **only_lds)


@converts("amdgpu.sched_barrier")
def _scheduling_barrier(converter: Converter, op: Op) -> None:
    perform(converter, "sched.barrier", [], mask=enum_number(converter, op, "opts"))


@converts("amdgpu.memory_counter_wait")
def _counter_wait(converter: Converter, op: Op) -> None:
    """A count too large for its field becomes the largest that fits, which waits no less."""
    counts = {
        name: min(op.form.value(name) % 2**32, largest)
        for name, largest in _LARGEST_COUNTS.items()
        if op.form.has(name)
    }
    if "tensor" in counts:
        require(converter, "1250-", "the tensor counter")
    else:
        require_target(converter, "the encoding of a wait")
    if targets(converter, "1200-"):
        for name, count in counts.items():
            perform(converter, f"s.wait.{name}cnt", [], count=count)
        return
    if "store" in counts and targets(converter, "1010-"):  # stores have a counter of their own, but no intrinsic
        _assembly(converter, f"s_waitcnt_vscnt null, {counts['store']}")
    elif "store" in counts:
        counts["load"] = counts.get("load", 0) + counts["store"]
    encoded = 0
    for name, pieces in by_chip(converter, _WAIT_FIELDS).items():
        largest = (1 << sum(width for _, width in pieces)) - 1
        count = min(counts.get(name, largest), largest)
        for position, width in pieces:
            count, piece = divmod(count, 1 << width)
            encoded |= piece << position
    perform(converter, "s.waitcnt", [], bitfield=encoded)


@converts("amdgpu.ds_barrier_init")
def _initialise(converter: Converter, op: Op) -> None:
    others = converter.op("llvm.sub", op.operand("participants"), converter.constant(I32, 1))
    pending = _field(converter, recast(converter, others, I64), "pending_count")
    initial = converter.op("llvm.shl", pending, converter.constant(I64, _STATE_FIELDS["init_count"][0]))
    operands = {"value": [converter.op("llvm.or", initial, pending)], "addr": [_barrier(converter, op)]}
    converter.create("llvm.store", operands, (), (), **_atomically(converter, "release"))


@converts("amdgpu.ds_barrier_poll_state")
def _poll(converter: Converter, op: Op) -> list[Value]:
    operands = {"addr": [_barrier(converter, op)]}
    return converter.create("llvm.load", operands, [I64], (), **_atomically(converter, "acquire")).results


@converts("amdgpu.ds_async_barrier_arrive")
def _arrive_later(converter: Converter, op: Op) -> None:
    perform(converter, "ds.atomic.async.barrier.arrive.b64", [], _barrier(converter, op))


@converts("amdgpu.ds_barrier_arrive")
def _arrive(converter: Converter, op: Op) -> Value:
    return compute(converter, "ds.atomic.barrier.arrive.rtn.b64", I64, _barrier(converter, op), op.operand("count"))


@converts(*(f"amdgpu.ds_barrier_state_{name}" for name in _STATE_FIELDS))
def _state_field(converter: Converter, op: Op) -> Value:
    field = _field(converter, op.operand("state"), op.name.removeprefix("amdgpu.ds_barrier_state_"))
    return recast(converter, field, op.form.type("res"))


def _field(converter: Converter, state: Value, name: str) -> Value:
    position, width = _STATE_FIELDS[name]
    shifted = converter.op("llvm.lshr", state, converter.constant(I64, position)) if position else state
    return converter.op("llvm.and", shifted, converter.constant(I64, (1 << width) - 1))


def _barrier(converter: Converter, op: Op) -> Value:
    require(converter, "1250-")
    return Descriptor(converter, op.operand("base")).address(op.named("indices"))


def _in_workgroup(converter: Converter, ordering: str) -> dict[str, Attribute]:
    return {"ordering": converter.enum("llvm.AtomicOrdering", ordering), "syncscope": string_attr("workgroup")}


def _atomically(converter: Converter, ordering: str) -> dict[str, Attribute]:
    return {"alignment": IntegerAttr(I64, 8), **_in_workgroup(converter, ordering)}


def _assembly(converter: Converter, text: str) -> None:
    converter.create(
        "llvm.inline_asm", {}, asm_string=string_attr(text), constraints=string_attr(""), has_side_effects=UNIT
    )

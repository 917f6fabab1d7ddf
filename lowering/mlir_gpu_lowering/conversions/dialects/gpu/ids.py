"""Where a thread is, and how many there are. Known sizes and upper bounds become ranges for the optimiser."""

from __future__ import annotations

from typing import NamedTuple

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.llvm_types import LLVMFunctionType
from mlir_gpu_grammar.ir.types import I32, I64, INDEX, Type
from mlir_gpu_grammar.syntax.form import OpForm

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from .targets import WARP_SIZE, is_known_to_be, on_amd

_AXES = "xyz"


class _Register(NamedTuple):
    nvvm: str
    rocdl: str | None
    level: str | None  # the known size that bounds it
    counts: bool = False  # whether it is a size rather than a position


_REGISTERS = {
    "gpu.thread_id": _Register("tid", "workitem.id", "block"),
    "gpu.block_dim": _Register("ntid", "workgroup.dim", "block", counts=True),
    "gpu.block_id": _Register("ctaid", "workgroup.id", "grid"),
    "gpu.grid_dim": _Register("nctaid", "grid.dim", "grid", counts=True),
    "gpu.cluster_block_id": _Register("cluster.ctaid", "cluster.workgroup.id", "cluster"),
    "gpu.cluster_dim_blocks": _Register("cluster.nctaid", None, "cluster", counts=True),
    "gpu.cluster_id": _Register("clusterid", "cluster.id", None),
    "gpu.cluster_dim": _Register("nclusterid", None, None, counts=True),
}
_LIBRARY_SIZES = {"block": "__ockl_get_local_size", "grid": "__ockl_get_num_groups"}


def known_sizes(function: OpForm, level: str | None) -> a.DenseArrayAttr | None:
    """Those of its block, grid or cluster. Any kind of function can state them with `gpu.` before the name."""
    sizes = function.attributes.get(f"known_{level}_size") if function.name == "gpu.func" else None
    sizes = sizes or function.attributes.get(f"gpu.known_{level}_size")
    return sizes if isinstance(sizes, a.DenseArrayAttr) and len(sizes.value) == len(_AXES) else None


def _range(converter: Converter, lower: int, upper: int | None, type_: Type = I32) -> a.Attribute | None:
    """Without `upper` itself. One that an i32 cannot state says too little to be missed."""
    if upper is None or not 0 <= lower < upper < 2**31:
        return None
    return converter.attribute(f"#llvm.constant_range<{type_}, {lower}, {upper}>")


def _widened(converter: Converter, value: Value) -> Value:
    return value if value.type is I64 else converter.op("llvm.zext", value, type=INDEX)


def _read(converter: Converter, name: str, axis: str, bound: int | None = None) -> Value:
    """An i32, or for the sizes that AMD's device library gives, an i64."""
    register = _REGISTERS[name]
    sizes = known_sizes(converter.root.form, register.level)
    known = sizes.value[_AXES.index(axis)] if sizes else None
    if register.counts:
        lower, upper = (known, known + 1) if known else (1, bound and bound + 1)
    else:
        lower, upper = 0, min(filter(None, (known, bound)), default=None)
    if not on_amd(converter):
        range_ = _range(converter, lower, upper)
        return converter.op(f"nvvm.read.ptx.sreg.{register.nvvm}.{axis}", type=I32, range=range_)
    if register.counts and known and (converter.catalog.since("2026-08") or not register.rocdl):
        return converter.constant(I64, known)
    if not register.rocdl:
        raise LoweringError("the rocdl dialect has no op that reads the size or the number of clusters")
    if register.counts and converter.catalog.since("2026-08"):
        return _library_size(converter, _LIBRARY_SIZES[register.level or ""], axis, _range(converter, 1, upper, I64))
    type_ = I64 if register.counts else I32
    return converter.op(f"rocdl.{register.rocdl}.{axis}", type=type_, range=_range(converter, lower, upper))


def _library_size(converter: Converter, function: str, axis: str, range_: a.Attribute | None) -> Value:
    callee = converter.add_symbol(function, "llvm.func", function_type=a.TypeAttr(LLVMFunctionType(I64, (I32,))))
    operands = {"callee_operands": [converter.constant(I32, _AXES.index(axis))]}
    return converter.create("llvm.call", operands, [I64], callee=callee, res_attrs=_result_range(range_)).results[0]


def _result_range(range_: a.Attribute | None) -> a.Attribute | None:
    return a.ArrayAttr((a.dictionary_attr({"llvm.range": range_}),)) if range_ else None


@converts(*_REGISTERS)
def _register(converter: Converter, op: Op) -> Value:
    return _widened(converter, _read(converter, op.name, op.form.value("dimension"), op.form.value("upper_bound")))


@converts("gpu.global_id")
def _global_id(converter: Converter, op: Op) -> Value:
    block, size, thread = (
        _widened(converter, _read(converter, name, op.form.value("dimension")))
        for name in ("gpu.block_id", "gpu.block_dim", "gpu.thread_id")
    )
    return converter.op("llvm.add", converter.op("llvm.mul", block, size), thread)


def lane_id(converter: Converter, bound: int | None = None) -> Value:
    """An i32, like what the next three give."""
    if not on_amd(converter):
        range_ = _range(converter, 0, min(bound or WARP_SIZE, WARP_SIZE))
        return converter.op("nvvm.read.ptx.sreg.laneid", type=I32, range=range_)
    everyone, below = converter.constant(I32, -1), converter.constant(I32, 0)
    below = converter.op("rocdl.mbcnt.lo", everyone, below)  # counts the lanes below this one, half a wave at a time
    range_ = _range(converter, 0, min(bound or 2 * WARP_SIZE, 2 * WARP_SIZE))
    return converter.op("rocdl.mbcnt.hi", everyone, below, res_attrs=_result_range(range_))


def subgroup_size(converter: Converter, bound: int | None = None) -> Value:
    name = "rocdl.wavefrontsize" if on_amd(converter) else "nvvm.read.ptx.sreg.warpsize"
    return converter.op(name, type=I32, range=_range(converter, WARP_SIZE, bound and bound + 1))


def _block_size(converter: Converter, axis: str) -> Value:
    size = _read(converter, "gpu.block_dim", axis)
    return size if size.type is I32 else converter.op("llvm.trunc", size, type=I32)


def linear_thread_id(converter: Converter) -> Value:
    """In the order in which a block's threads fill its subgroups."""
    total = _read(converter, "gpu.thread_id", "z")
    for axis in "yx":
        scaled = converter.op("llvm.mul", total, _block_size(converter, axis))
        total = converter.op("llvm.add", scaled, _read(converter, "gpu.thread_id", axis))
    return total


def thread_count(converter: Converter) -> Value:
    x, y, z = (_block_size(converter, axis) for axis in _AXES)
    return converter.op("llvm.mul", converter.op("llvm.mul", x, y), z)


def group_count(converter: Converter, threads: Value, size: Value) -> Value:
    """How many groups of this size it takes to hold the threads."""
    spare = converter.op("llvm.sub", size, converter.constant(I32, 1))
    return converter.op("llvm.udiv", converter.op("llvm.add", threads, spare), size)


@converts("gpu.lane_id")
def _lane_id(converter: Converter, op: Op) -> Value:
    return _widened(converter, lane_id(converter, op.form.value("upper_bound")))


@converts("gpu.subgroup_size")
def _subgroup_size(converter: Converter, op: Op) -> Value:
    return _widened(converter, subgroup_size(converter, op.form.value("upper_bound")))


@converts("gpu.subgroup_id")
def _subgroup_id(converter: Converter, op: Op) -> Value:
    """Not PTX's `%warpid`, which can change while a warp runs."""
    if is_known_to_be(converter, "1200-") and converter.catalog.op("rocdl.wave.id"):
        number = converter.op("rocdl.wave.id", type=I32, range=_range(converter, 0, op.form.value("upper_bound")))
    else:
        number = converter.op("llvm.udiv", linear_thread_id(converter), subgroup_size(converter))
    return _widened(converter, number)


@converts("gpu.num_subgroups")
def _subgroup_count(converter: Converter, _op: Op) -> Value:
    return _widened(converter, group_count(converter, thread_count(converter), subgroup_size(converter)))

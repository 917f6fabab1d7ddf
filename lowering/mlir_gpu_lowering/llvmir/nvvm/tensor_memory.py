"""The `nvvm.tcgen05.*` ops that manage tensor memory, and move data to and from it."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.nvvm.matrix_fragments import vector_length
from mlir_gpu_grammar.dialects.nvvm.tcgen05 import REGISTERS_PER_REPETITION
from mlir_gpu_grammar.ir.llvm_types import POINTER, StructType
from mlir_gpu_grammar.ir.types import F32, VectorType

from ...ir import LoweringError, NotConstantError, Op
from ..builder import Builder, operand, operands, optional_operand, result_type, translates
from ..values import Number, Val, i1, i32

_PREFIX = "llvm.nvvm.tcgen05"
_PER_GROUP = {"nvvm.tcgen05.relinquish_alloc_permit": "relinq.alloc.permit", "nvvm.tcgen05.shift": "shift.down"}
_SYNCHRONISATION = {
    "before": "fence.before.thread.sync",
    "after": "fence.after.thread.sync",
    "load": "wait.ld",
    "store": "wait.st",
}
_HALVED_SHAPE = "shape_16x32bx2"  # the one that takes an offset to its second half


def _group(op: Op) -> str:
    return f"cg{op.form.value('group').removeprefix('cta_')}"


def _shared(op: Op) -> str:
    return ".shared" * any(address.type is not POINTER for address in op.named("addr"))


@translates(*_PER_GROUP)
def _for_group(builder: Builder, op: Op) -> None:
    builder.intrinsic(f"{_PREFIX}.{_PER_GROUP[op.name]}.{_group(op)}", operands(op))


@translates("nvvm.tcgen05.fence", "nvvm.tcgen05.wait")
def _synchronise(builder: Builder, op: Op) -> None:
    builder.intrinsic(f"{_PREFIX}.{_SYNCHRONISATION[op.form.value('kind')]}")


@translates("nvvm.tcgen05.alloc", "nvvm.tcgen05.dealloc")
def _allocation(builder: Builder, op: Op) -> None:
    if builder.since("2026-11"):
        arguments = [*operands(op), i1(op.form.value("isExclusive"))]
        builder.intrinsic(f"llvm.{op.name}.{_group(op)}", arguments, overloads=op.form.types("addr"))
    else:
        builder.intrinsic(f"llvm.{op.name}{_shared(op)}.{_group(op)}", operands(op))


@translates("nvvm.tcgen05.commit")
def _commit(builder: Builder, op: Op) -> None:
    form = op.form
    name = f"{_PREFIX}.commit{'.smem.a.read' * bool(form.value('smem_a_read'))}{'.mc' * form.has('multicastMask')}"
    if builder.since("2026-08"):
        builder.intrinsic(f"{name}.{_group(op)}", operands(op), overloads=form.operand_types)
    else:
        builder.intrinsic(f"{name}{_shared(op)}.{_group(op)}", operands(op))


@translates("nvvm.tcgen05.cp")
def _copy(builder: Builder, op: Op) -> None:
    value = op.form.value
    shape = f"{value('shape')}_{value('multicast')}".removeprefix("shape_").removesuffix("_none")
    source = f".{value('srcFormat')}" if op.form.has("srcFormat") else ""
    builder.intrinsic(f"{_PREFIX}.cp.{shape}{source}.{_group(op)}", operands(op))


def _access(op: Op, data: str) -> str:
    shape, type_ = op.form.value("shape"), op.form.type(data)
    if isinstance(type_, VectorType) and (type_.rank > 1 or type_.scalable):
        raise LoweringError(f"its registers must be a fixed vector of one dimension, not '{type_}'")
    repetitions = vector_length(op.form, data) // REGISTERS_PER_REPETITION[shape]
    return f"llvm.{op.name}.{shape.removeprefix('shape_')}.x{repetitions}"


@translates("nvvm.tcgen05.ld")
def _load(builder: Builder, op: Op) -> Val:
    return builder.intrinsic(_access(op, "res"), [*operands(op), i1(op.form.has("pack"))], result_type(op))


@translates("nvvm.tcgen05.st")
def _store(builder: Builder, op: Op) -> None:
    if op.form.has("offset") and op.form.value("shape") != _HALVED_SHAPE:
        raise LoweringError("only the shape 16x32bx2 takes an offset")
    arguments = [*operands(op, "tmemAddr", "offset", "val"), i1(op.form.has("unpack"))]
    builder.intrinsic(_access(op, "val"), arguments)


@translates("nvvm.tcgen05.ld.red")
def _load_and_reduce(builder: Builder, op: Op) -> list[Val]:
    form, arguments = op.form, [operand(op, "addr")]
    if form.value("shape") == _HALVED_SHAPE:
        if not isinstance(offset := optional_operand(op, "offset"), Number):
            raise NotConstantError("the shape 16x32bx2 needs a constant offset", offset)
        arguments.append(offset)
    elif form.value("shape") != "shape_32x32b":
        raise LoweringError("only the shapes 32x32b and 16x32bx2 can be reduced")
    arguments.append(i32(int(form.value("op") == "max")))
    if form.type("redVal") is F32:
        arguments += (i1(form.has("abs")), i1(form.has("nan")))
    pair = builder.intrinsic(
        f"{_access(op, 'data')}.{form.type('redVal')}", arguments, StructType(tuple(form.result_types))
    )
    return [builder.extract(pair, [at], type_) for at, type_ in enumerate(form.result_types)]

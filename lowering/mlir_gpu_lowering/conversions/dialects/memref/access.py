"""Loads, stores, atomics, and hints about memory."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations

from mlir_gpu_grammar.ir.attributes import UNIT, ArrayAttr, Attribute, DenseArrayAttr, IntegerAttr, string_attr
from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import I1, I32, INDEX, FloatType, IntegerType

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from ...descriptors import Descriptor

_ATOMIC_INSTRUCTIONS = {
    "assign": "xchg",
    "addi": "add",
    "andi": "_and",
    "ori": "_or",
    "xori": "_xor",
    "maxs": "max",
    "maxu": "umax",
    "mins": "min",
    "minu": "umin",
    "addf": "fadd",
    "maximumf": "fmaximum",
    "maxnumf": "fmax",
    "minimumf": "fminimum",
    "minnumf": "fmin",
}


def _address(converter: Converter, op: Op) -> Value:
    return Descriptor(converter, op.operand("memref")).address(op.named("indices"))


def _hints(op: Op) -> dict[str, Attribute | None]:
    flags = {name: UNIT for name in ("nontemporal", "invariant") if op.form.value(name)}
    return {"alignment": op.form.attributes.get("alignment"), **flags}


@converts("memref.load")
def _load(converter: Converter, op: Op) -> list[Value]:
    operands = {"addr": [_address(converter, op)]}
    return converter.create("llvm.load", operands, op.form.result_types, (), **_hints(op)).results


@converts("memref.store")
def _store(converter: Converter, op: Op) -> None:
    converter.create(
        "llvm.store", {"value": op.named("value"), "addr": [_address(converter, op)]}, (), (), **_hints(op)
    )


@converts("memref.atomic_rmw")
def _read_modify_write(converter: Converter, op: Op) -> Value:
    kind, value = op.form.value("kind"), op.operand("value")
    is_kept_as_bits = isinstance(value.source_type, FloatType) and value.type is not value.source_type
    if kind not in _ATOMIC_INSTRUCTIONS or (is_kept_as_bits and kind != "assign"):
        return _retry(converter, op, lambda current: converter.op(f"arith.{kind}", current, value))
    _atomic_bits(value)
    return converter.op(
        "llvm.atomicrmw",
        _address(converter, op),
        value,
        type=value.source_type,
        bin_op=converter.enum("llvm.AtomicBinOp", _ATOMIC_INSTRUCTIONS[kind]),
        ordering=converter.enum("llvm.AtomicOrdering", "acq_rel"),
    )


@converts("memref.generic_atomic_rmw")
def _generic_read_modify_write(converter: Converter, op: Op) -> Value:
    return _retry(converter, op, lambda current: converter.inline(op.regions[0].blocks[0], [current]).operands[0])


def _retry(converter: Converter, op: Op, update: Callable[[Value], Value]) -> Value:
    """Compares and exchanges until no other thread has come between. Gives the value that was replaced."""
    element, bits, address = op.results[0].source_type, _atomic_bits(op.results[0]), _address(converter, op)
    attempt, done = converter.new_block([bits]), converter.new_block()
    converter.jump(attempt, [converter.op("llvm.load", address, type=bits)])
    (expected,) = converter.start(attempt).arguments
    current = converter.op("llvm.bitcast", expected, type=element)
    outcome = converter.op(
        "llvm.cmpxchg",
        address,
        expected,
        converter.op("llvm.bitcast", update(current), type=bits),
        type=StructType((bits, I1)),
        success_ordering=converter.enum("llvm.AtomicOrdering", "acq_rel"),
        failure_ordering=converter.enum("llvm.AtomicOrdering", "monotonic"),
    )
    converter.jump_if(converter.extract(outcome, 1), done, attempt, (), [converter.extract(outcome, 0)])
    converter.start(done)
    return current


def _atomic_bits(value: Value) -> IntegerType:
    if not isinstance(value.type, IntegerType | FloatType) or value.type.width < 8 or value.type.width.bit_count() > 1:
        raise LoweringError(f"LLVM has no atomic access to '{value.source_type}'")
    return IntegerType(value.type.width)


@converts("memref.prefetch")
def _prefetch(converter: Converter, op: Op) -> None:
    names = {"rw": "isWrite", "hint": "localityHint", "cache": "isDataCache"}
    numbers = {name: IntegerAttr(I32, abs(op.form.value(source))) for name, source in names.items()}
    converter.create("llvm.intr.prefetch", {"addr": [_address(converter, op)]}, (), (), **numbers)


@converts("memref.assume_alignment")
def _assume_alignment(converter: Converter, op: Op) -> Value:
    _assume(converter, "align", _address(converter, op), converter.constant(INDEX, op.form.value("alignment")))
    return op.operands[0]


@converts("memref.distinct_objects")
def _distinct_objects(converter: Converter, op: Op) -> list[Value]:
    for pair in combinations([Descriptor(converter, memref).address() for memref in op.operands], 2):
        _assume(converter, "separate_storage", *pair)
    return op.operands


def _assume(converter: Converter, tag: str, *operands: Value) -> None:
    converter.create(
        "llvm.intr.assume",
        {"cond": [converter.constant(I1, 1)], "op_bundle_operands": operands},
        op_bundle_sizes=DenseArrayAttr(I32, (len(operands),)),
        op_bundle_tags=ArrayAttr((string_attr(tag),)),
    )


@converts("memref.dma_start", "memref.dma_wait")
def _dma(_converter: Converter, _op: Op) -> None:
    raise LoweringError("LLVM IR has no DMA engine; use 'memref.copy' or the vendor's asynchronous copies")

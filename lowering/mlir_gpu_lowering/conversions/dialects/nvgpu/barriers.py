"""Groups of mbarriers, each of which is passed as a memref of 64-bit words."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.nvgpu.copies import is_shared
from mlir_gpu_grammar.ir.attributes import IntegerAttr, TypeAttr
from mlir_gpu_grammar.ir.llvm_types import ArrayType
from mlir_gpu_grammar.ir.types import I1, I32, I64, DialectType, MemRefType, Type

from ....ir import Op, Value
from ...converter import Converter, converts
from ...descriptors import Descriptor, describe_static, in_space
from ...types import DIALECT_TYPES, llvm_type, pointer_of
from .registers import SHARED, narrowed


def _memref_of(group: Type) -> MemRefType:
    """A group in any other memory space than the shared one has generic addresses."""
    assert isinstance(group, DialectType)
    shape = (group["num_barriers"],)
    memref = MemRefType(shape, I64, True, None, group["memorySpace"])
    return memref if is_shared(memref) else MemRefType(shape, I64)


DIALECT_TYPES["nvgpu.mbarrier.group"] = lambda group: llvm_type(_memref_of(group))
DIALECT_TYPES["nvgpu.mbarrier.token"] = lambda _: I64


def barrier_address(converter: Converter, op: Op) -> Value:
    group = op.operand("barriers")
    return Descriptor(converter, converter.viewed_as(group, _memref_of(group.source_type))).address(op.named("mbarId"))


@converts("nvgpu.mbarrier.create")
def _create(converter: Converter, op: Op) -> Value:
    """The hardware has mbarriers in shared memory only, however they are addressed."""
    memref = _memref_of(op.results[0].source_type)
    symbol = converter.add_symbol(
        converter.unused_name("__mbarrier_"),
        "llvm.mlir.global",
        global_type=TypeAttr(ArrayType(memref.shape[0], I64)),
        linkage=converter.attribute("#llvm.linkage<private>"),
        addr_space=IntegerAttr(I32, 3),
        alignment=IntegerAttr(I64, 8),
    )
    address = converter.op("llvm.mlir.addressof", type=SHARED, global_name=symbol)
    return describe_static(converter, memref, in_space(converter, address, pointer_of(memref)))


@converts("nvgpu.mbarrier.get")
def _get(converter: Converter, op: Op) -> Value:
    return converter.op("llvm.ptrtoint", barrier_address(converter, op), type=op.results[0].type)


@converts("nvgpu.mbarrier.init", "nvgpu.mbarrier.arrive.expect_tx")
def _with_count(converter: Converter, op: Op) -> None:
    amount = "count" if op.named("count") else "txcount"
    operands = {
        "addr": [barrier_address(converter, op)],
        amount: narrowed(converter, op.named(amount)),
        "predicate": op.named("predicate"),
    }
    converter.create(op.name.replace("nvgpu", "nvvm"), operands)


@converts("nvgpu.mbarrier.arrive", "nvgpu.mbarrier.arrive.nocomplete")
def _arrive(converter: Converter, op: Op) -> Value:
    operands = barrier_address(converter, op), *narrowed(converter, op.named("count"))
    return converter.op(op.name.replace("nvgpu", "nvvm"), *operands, type=I64)


@converts("nvgpu.mbarrier.test.wait")
def _test_wait(converter: Converter, op: Op) -> Value:
    return converter.op("nvvm.mbarrier.test.wait", barrier_address(converter, op), op.operand("token"), type=I1)


@converts("nvgpu.mbarrier.try_wait.parity")
def _wait_for_parity(converter: Converter, op: Op) -> None:
    operands = {
        "addr": [barrier_address(converter, op)],
        "phase": [converter.op("llvm.zext", op.operand("phaseParity"), type=I32)],
        "ticks": narrowed(converter, op.named("ticks")),
    }
    converter.create("nvvm.mbarrier.try_wait.parity", operands)

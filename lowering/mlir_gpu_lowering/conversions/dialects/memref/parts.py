"""What the conversions of several memref ops need."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from mlir_gpu_grammar.ir.types import MemRefType

from ....ir import Op, Value
from ...converter import Converter
from ...descriptors import ALIGNED, ALLOCATED, stack_pointer_type
from ...unranked import Unranked


def type_of(memref: Value) -> MemRefType:
    assert isinstance(memref.source_type, MemRefType)
    return memref.source_type


def result_memref(op: Op) -> MemRefType:
    return type_of(op.results[0])


def pointers_of(converter: Converter, memref: Value) -> list[Value]:
    """The allocated and the aligned one, whether or not it is ranked."""
    if type_of(memref).ranked:
        return [converter.extract(memref, field) for field in (ALLOCATED, ALIGNED)]
    return Unranked.of(converter, memref).pointers()


@contextmanager
def stack_scope(converter: Converter) -> Iterator[None]:
    """Frees what the ops created inside it put on the stack."""
    saved = converter.op("llvm.intr.stacksave", type=stack_pointer_type(converter))
    yield
    converter.create("llvm.intr.stackrestore", {"ptr": [saved]})

"""An unranked memref as MLIR passes it: its rank, and a pointer to the ranked descriptor."""

from __future__ import annotations

from collections.abc import Callable

from mlir_gpu_grammar.dialects.llvm.directives import DYNAMIC_INDEX
from mlir_gpu_grammar.ir.attributes import DenseArrayAttr, IntegerAttr, TypeAttr
from mlir_gpu_grammar.ir.llvm_types import POINTER, ArrayType, StructType
from mlir_gpu_grammar.ir.types import I8, I32, I64, INDEX, MemRefType

from ..ir import Value
from .converter import Converter, Values
from .descriptors import ALIGNED, ALLOCATED, SIZES, Index, copy_bytes, materialized, plus, stack_slot, times
from .types import pointer_of


class Unranked:
    """Reads and writes the ranked descriptor. As its rank is unknown, its sizes and strides are one array."""

    def __init__(self, converter: Converter, type_: MemRefType, rank: Value, storage: Value | None = None) -> None:
        """Without `storage`, a blank one on the stack."""
        self.type, self.rank = type_, rank
        self._converter = converter
        self._struct = StructType((pointer_of(type_), pointer_of(type_), I64, ArrayType(0, I64)))
        self.storage = storage or stack_slot(converter, I8, self.byte_count(), alignment=IntegerAttr(I64, 16))

    @classmethod
    def of(cls, converter: Converter, memref: Value) -> Unranked:
        assert isinstance(memref.source_type, MemRefType)
        return cls(converter, memref.source_type, converter.extract(memref, 0), converter.extract(memref, 1))

    def value(self) -> Value:
        converter = self._converter
        return converter.insert(converter.insert(converter.poison(self.type), self.rank, 0), self.storage, 1)

    def field(self, field: int) -> Value:
        """The address of a pointer or of the offset."""
        return self._address(self.storage, field)

    def size(self, dimension: Index) -> Value:
        """Its address."""
        return self._address(self.storage, SIZES, dimension)

    def stride(self, dimension: Index) -> Value:
        """Its address."""
        return self.size(plus(self._converter, self.rank, dimension))

    def pointers(self) -> list[Value]:
        load = self._converter.op
        return [load("llvm.load", self.field(field), type=pointer_of(self.type)) for field in (ALLOCATED, ALIGNED)]

    def read(self, address: Value) -> Value:
        return self._converter.op("llvm.load", address, type=INDEX)

    def write(self, address: Value, part: Index) -> None:
        self._converter.create("llvm.store", {"value": [materialized(self._converter, part)], "addr": [address]})

    def write_pointers(self, pointers: Values) -> None:
        for field, pointer in zip((ALLOCATED, ALIGNED), pointers, strict=True):
            self.write(self.field(field), pointer)

    def from_innermost(self, initial: Values, body: Callable[[Value, Values], Values]) -> Values:
        """A loop over the dimensions."""
        zero, back = (self._converter.constant(INDEX, number) for number in (0, -1))
        return self._converter.loop(self._converter.op("llvm.add", self.rank, back), zero, back, initial, body, "sge")

    def byte_count(self) -> Value:
        converter = self._converter
        end = self._address(converter.op("llvm.mlir.zero", type=POINTER), SIZES, times(converter, self.rank, 2))
        return converter.op("llvm.ptrtoint", end, type=INDEX)

    def _address(self, base: Value, field: int, *position: Index) -> Value:
        return self._converter.op(
            "llvm.getelementptr",
            base,
            *(materialized(self._converter, index) for index in position),
            rawConstantIndices=DenseArrayAttr(I32, (0, field, *[DYNAMIC_INDEX] * len(position))),
            elem_type=TypeAttr(self._struct),
        )


def moved_to_heap(converter: Converter, memref: Value) -> Value:
    """For a function to return it, since its descriptor may be in the frame that ends."""
    source = Unranked.of(converter, memref)
    count = source.byte_count()
    (storage,) = converter.call("malloc", [count], [POINTER])
    copy_bytes(converter, source.storage, storage, count)
    return Unranked(converter, source.type, source.rank, storage).value()


def moved_to_stack(converter: Converter, memref: Value) -> Value:
    """For the caller that it was returned to."""
    source = Unranked.of(converter, memref)
    target = Unranked(converter, source.type, source.rank)
    copy_bytes(converter, source.storage, target.storage, source.byte_count())
    converter.call("free", [source.storage])
    return target.value()

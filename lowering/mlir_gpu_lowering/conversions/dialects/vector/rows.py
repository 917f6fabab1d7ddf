"""Moves one row of a vector between registers and a memref."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from mlir_gpu_grammar.ir.attributes import UNIT, IntegerAttr
from mlir_gpu_grammar.ir.types import I1, I32, I64, INDEX, IntegerType, Type, VectorType

from ....ir import Value
from ....llvmir.layout import DataLayout
from ...converter import Converter, Values
from ...descriptors import Descriptor, advance

LAYOUT = DataLayout()


def shifted(converter: Converter, indices: Values, dimensions: Sequence[int], distances: Sequence[int]) -> list[Value]:
    moved = list(indices)
    for dimension, distance in zip(dimensions, distances, strict=True):
        if distance:
            moved[dimension] = converter.op("llvm.add", moved[dimension], converter.constant(INDEX, distance))
    return moved


@dataclass
class Rows:
    """A memref, seen as rows of `type` that run along one of its dimensions."""

    converter: Converter
    memref: Descriptor
    type: VectorType
    dimension: int = -1
    nontemporal: bool = False

    @property
    def contiguous(self) -> bool:
        single = self.type is self.memref.type.element or (self.type.element_count == 1 and not self.type.scalable)
        return single or not self.memref.type.rank or self.memref.layout.strides[self.dimension] == 1

    @property
    def stored_type(self) -> VectorType:
        """LLVM packs a vector's bits, whereas a memref gives each element, even an i1, bytes of its own."""
        element = self.converter.llvm_type(self.memref.type.element)
        if isinstance(element, IntegerType) and element.width != (bits := 8 * LAYOUT.size(element)):
            return self.type.with_element(IntegerType(bits))
        return self.type

    def widened(self, row: Value) -> Value:
        return row if self.stored_type is self.type else self.converter.op("llvm.zext", row, type=self.stored_type)

    def narrowed(self, row: Value) -> Value:
        return row if self.stored_type is self.type else self.converter.op("llvm.trunc", row, type=self.type)

    def read(
        self, indices: Values, mask: Value | None = None, fill: Value | None = None, alignment: int | None = None
    ) -> Value:
        """The lanes that `mask` turns off come from `fill`."""
        if not self.contiguous:
            return self.gather(indices, self._lanes(), mask or self._all(), fill)
        address = self.memref.address(indices)
        if mask:
            return self._masked_read("llvm.intr.masked.load", address, mask, fill, alignment)
        row = self.converter.op(
            "llvm.load",
            address,
            type=self.stored_type,
            alignment=self._alignment(I64, alignment),
            nontemporal=UNIT if self.nontemporal else None,
        )
        return self.narrowed(row)

    def write(self, row: Value, indices: Values, mask: Value | None = None, alignment: int | None = None) -> None:
        if not self.contiguous:
            self.scatter(row, indices, self._lanes(), mask or self._all())
            return
        value, address = [self.widened(row)], [self.memref.address(indices)]
        if mask:
            operands = {"value": value, "data": address, "mask": [mask]}
            self.converter.create("llvm.intr.masked.store", operands, alignment=self._alignment(I32, alignment))
        else:
            self.converter.create(
                "llvm.store",
                {"value": value, "addr": address},
                alignment=self._alignment(I64, alignment),
                nontemporal=UNIT if self.nontemporal else None,
            )

    def gather(
        self, indices: Values, distances: Value, mask: Value, fill: Value | None, alignment: int | None = None
    ) -> Value:
        return self._masked_read("llvm.intr.masked.gather", self._addresses(indices, distances), mask, fill, alignment)

    def scatter(self, row: Value, indices: Values, distances: Value, mask: Value, alignment: int | None = None) -> None:
        operands = {"value": [self.widened(row)], "ptrs": [self._addresses(indices, distances)], "mask": [mask]}
        self.converter.create("llvm.intr.masked.scatter", operands, alignment=self._alignment(I32, alignment))

    def _masked_read(self, name: str, address: Value, mask: Value, fill: Value | None, alignment: int | None) -> Value:
        operands = [address, mask, *([self.widened(fill)] if fill else [])]
        return self.narrowed(
            self.converter.op(name, *operands, type=self.stored_type, alignment=self._alignment(I32, alignment))
        )

    def _addresses(self, indices: Values, distances: Value) -> Value:
        converter, given, wide = self.converter, distances.source_type, self.type.with_element(INDEX)
        assert isinstance(given, VectorType)
        strided = self.memref.type.rank and self.memref.layout.strides[self.dimension] != 1
        if isinstance(given.element, IntegerType) and given.element.width != 64:
            if given.element.width > 64:
                distances = converter.op("llvm.trunc", distances, type=wide)
            elif given.element.signedness == "u":
                distances = converter.op("llvm.zext", distances, type=wide)
            elif strided:  # otherwise getelementptr extends it
                distances = converter.op("llvm.sext", distances, type=wide)
        if strided:
            stride = self.memref.stride(self.dimension % self.memref.type.rank)
            distances = converter.op("llvm.mul", distances, converter.op("vector.broadcast", stride, type=wide))
        return advance(converter, self.memref.address(indices), self.memref.type.element, distances)

    def _lanes(self) -> Value:
        return self.converter.op("vector.step", type=self.type.with_element(INDEX))

    def _all(self) -> Value:
        return self.converter.constant(self.type.with_element(I1), 1)

    def _alignment(self, type_: Type, promised: int | None) -> IntegerAttr:
        """Unless more is promised, a row is aligned only as the memref's elements are."""
        element = self.converter.llvm_type(self.memref.type.element)
        return IntegerAttr(type_, promised or LAYOUT.alignment(element, preferred=True))

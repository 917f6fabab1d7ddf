"""Transfers move their data in the memref's own order of dimensions, and permute or broadcast it in registers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import product

from mlir_gpu_grammar.ir.affine import Dimension
from mlir_gpu_grammar.ir.attributes import TRUE, DenseArrayAttr
from mlir_gpu_grammar.ir.types import I1, I64, VectorType, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter, Values, converts
from ...descriptors import Descriptor
from ...unrolling import row_type
from .memory import gather, moved_type
from .rows import Rows, shifted


class _Transfer:
    def __init__(self, converter: Converter, op: Op, masks: Values) -> None:
        self._converter, self._op, self._masks = converter, op, masks
        memref, moved = Descriptor(converter, op.operand("base")), moved_type(op)
        results, element = op.form.value("permutation_map").results, memref.type.element
        inner = moved.shape[len(results) :]  # the shape of an element, where the memref holds vectors
        self._whole = isinstance(element, VectorType)
        if element is not (VectorType(inner, moved.element) if self._whole else moved.element):
            raise LoweringError(f"the elements of '{memref.type}' are not those of '{moved}'")
        if masks and self._whole:
            raise LoweringError("a mask cannot select among a memref's vector elements")
        axes = {each.position: axis for axis, each in enumerate(results) if isinstance(each, Dimension)}
        self._dimensions = sorted(axes)
        self._unbounded = {each for each, axis in axes.items() if op.form.value("in_bounds")[axis] is not TRUE}
        # The vector's axes as memory orders them, after those that are broadcast.
        in_memory = [*(axes[each] for each in self._dimensions), *range(len(results), moved.rank)]
        self.order = [*(axis for axis in range(moved.rank) if axis not in in_memory), *in_memory]
        self.moved, self.type = moved, _with_axes(moved, in_memory)
        row = element if isinstance(element, VectorType) else row_type(self.type)
        self.rows = Rows(converter, memref, row, max(axes, default=-1))

    def each_row(self) -> Iterator[tuple[tuple[int, ...], Values, Value | None, Value | None]]:
        """Its position and indices, whether it lies inside the memref, and which of its lanes take part."""
        converter, memref, start = self._converter, self.rows.memref, self._op.named("indices")
        leading = self._dimensions if self._whole else self._dimensions[:-1]
        lanes = []
        if (along := self.rows.dimension) in self._unbounded and not self._whole:
            room = converter.op("llvm.sub", memref.size(along), start[along])
            lanes.append(converter.op("vector.create_mask", room, type=self.rows.type.with_element(I1)))
        for position in product(*map(range, self.type.shape[: len(leading)])):
            indices = shifted(converter, start, leading, position)
            inside = [converter.compare("slt", indices[at], memref.size(at)) for at in leading if at in self._unbounded]
            masks = [converter.extract(mask, *position) for mask in self._masks]
            yield position, indices, self._both(inside), self._both([*lanes, *masks])

    def _both(self, conditions: Values) -> Value | None:
        return reduce(partial(self._converter.op, "llvm.and"), conditions) if conditions else None


def _with_axes(vector: VectorType, axes: Sequence[int]) -> VectorType:
    scalable = tuple(at for at, axis in enumerate(axes) if axis in vector.scalable)
    return VectorType(tuple(vector.shape[axis] for axis in axes), vector.element, True, scalable)


def _transposed(converter: Converter, vector: Value, axes: Sequence[int]) -> Value:
    assert isinstance(vector.source_type, VectorType)
    if sorted(axes) == axes:
        return vector
    type_ = _with_axes(vector.source_type, axes)
    return converter.op("vector.transpose", vector, type=type_, permutation=DenseArrayAttr(I64, tuple(axes)))


def _guarded(converter: Converter, condition: Value | None, body: Callable[[], Values], otherwise: Values) -> Values:
    if condition is None:
        return body()
    return converter.choose(condition, [value.source_type for value in otherwise], body, lambda: otherwise)


def _read(converter: Converter, op: Op, masks: Values) -> Value:
    transfer = _Transfer(converter, op, masks)
    rows, fill = transfer.rows, op.operand("padding")
    if not isinstance(fill.source_type, VectorType):
        fill = converter.op("vector.broadcast", fill, type=rows.type)

    def read_row(indices: Values, mask: Value | None) -> Values:
        return [rows.read(indices, mask, fill if mask else None)]

    result = converter.poison(transfer.type)
    for position, indices, inside, mask in transfer.each_row():
        (row,) = _guarded(converter, inside, partial(read_row, indices, mask), [fill])
        result = converter.insert(result, row, *position)
    return _as_read(converter, transfer, converter.viewed_as(result, transfer.type))


def _as_read(converter: Converter, transfer: _Transfer, vector: Value) -> Value:
    """Data or a mask in the order of memory, broadcast and permuted into the shape of the result."""
    if transfer.type.rank < transfer.moved.rank:
        wide = _with_axes(transfer.moved, transfer.order).with_element(element_of(vector.source_type))
        vector = converter.op("vector.broadcast", vector, type=wide)
    return _transposed(converter, vector, [transfer.order.index(axis) for axis in range(transfer.moved.rank)])


def _write(converter: Converter, op: Op, masks: Values) -> None:
    transfer = _Transfer(converter, op, masks)
    vector = _transposed(converter, op.operand("valueToStore"), transfer.order)

    def write_row(position: Sequence[int], indices: Values, mask: Value | None) -> Values:
        transfer.rows.write(converter.extract(vector, *position), indices, mask)
        return ()

    for position, indices, inside, mask in transfer.each_row():
        _guarded(converter, inside, partial(write_row, position, indices, mask), ())


@converts("vector.transfer_read", "vector.transfer_write")
def _transfer(converter: Converter, op: Op) -> Value | None:
    return _moved(converter, op, op.named("mask"))


def _moved(converter: Converter, op: Op, masks: Values) -> Value | None:
    if op.name == "vector.transfer_read":
        return _read(converter, op, masks)
    _write(converter, op, masks)
    return None


def masked(converter: Converter, op: Op, mask: Value, passthru: Value | None) -> Value | None:
    """What replaces the result of a transfer or a gather that stands inside a `vector.mask`."""
    if op.name == "vector.gather":
        return gather(converter, op, converter.op("arith.andi", mask, op.operand("mask")))
    result = _moved(converter, op, [*op.named("mask"), mask])
    if result is None or passthru is None:
        return result
    transfer = _Transfer(converter, op, [mask])
    chosen = _as_read(converter, transfer, converter.viewed_as(mask, transfer.type.with_element(I1)))
    return converter.op("arith.select", chosen, result, passthru, type=transfer.moved)

"""`memref.copy`: one memcpy where both sides are contiguous, and else element by element."""

from __future__ import annotations

from functools import partial

from mlir_gpu_grammar.ir.attributes import TypeAttr
from mlir_gpu_grammar.ir.layouts import has_identity_layout, row_major_strides
from mlir_gpu_grammar.ir.llvm_types import POINTER, VOID, LLVMFunctionType
from mlir_gpu_grammar.ir.types import I8, I64, INDEX, MemRefType

from ....ir import Block, LoweringError, Op, Region, Value
from ...converter import Converter, Values, converts
from ...descriptors import OFFSET, Descriptor, advance, copy_bytes, layout_of, size_in_bytes, stack_slot, times
from ...types import pointer_of
from ...unranked import Unranked
from .parts import stack_scope, type_of

# MLIR leaves this function to its host runtime. A GPU has none, so the module gets a definition of its own.
_COPY = "memrefCopy"
_BYTES = MemRefType((), I8, False)
_FIRST_BUFFER_SPACE = 7  # AMD's buffer pointers cannot be made generic


@converts("memref.copy")
def _copy(converter: Converter, op: Op) -> None:
    element = type_of(op.operands[0]).element
    sides = [_contiguous(memref) for memref in op.operands]
    if all(sides):
        source, target = (Descriptor(converter, memref) for memref in sides if memref)
        count = size_in_bytes(converter, element, times(converter, *source.sizes()))
        copy_bytes(converter, source.address(), target.address(), count)
        return
    _define_copy(converter)
    with stack_scope(converter):
        memrefs = [_passed(converter, memref) for memref in op.operands]
        converter.call(_COPY, [size_in_bytes(converter, element), *memrefs])


def _contiguous(memref: Value) -> Value | None:
    """The memref under a type that shows it to be so, which a ranked cast may have hidden."""
    if _is_contiguous(type_of(memref)):
        return memref
    cast = memref.definer
    return _contiguous(cast.operands[0]) if cast and cast.name == "memref.cast" and type_of(memref).ranked else None


def _is_contiguous(type_: MemRefType) -> bool:
    if not type_.ranked or has_identity_layout(type_):
        return type_.ranked
    inner = next((at for at, size in enumerate(type_.shape) if size != 1), type_.rank)
    return type_.static and layout_of(type_).strides[inner:] == row_major_strides(type_.shape)[inner:]


def _passed(converter: Converter, memref: Value) -> Value:
    """A pointer to it, as an unranked memref in the generic address space."""
    type_ = type_of(memref)
    if converter.module.vendor == "amd" and pointer_of(type_).address_space >= _FIRST_BUFFER_SPACE:
        raise LoweringError("a copy to or from a buffer must be contiguous on both sides")
    if type_.memory_space:
        generic = MemRefType(type_.shape, type_.element, type_.ranked, type_.layout)
        memref = converter.op("memref.memory_space_cast", memref, type=generic)
    if type_.ranked:
        memref = converter.op("memref.cast", memref, type=MemRefType((), type_.element, False))
    slot = stack_slot(converter, memref.type)
    converter.create("llvm.store", {"value": [memref], "addr": [slot]})
    return slot


def _define_copy(converter: Converter) -> None:
    if _COPY in converter.module.symbols or _COPY in converter.module.own:
        return
    parameters = (I64, POINTER, POINTER)
    type_, linkage = TypeAttr(LLVMFunctionType(VOID, parameters)), converter.attribute("#llvm.linkage<internal>")

    def body() -> Block:
        entry = converter.start(converter.new_block(parameters))
        _copy_elements(converter, *entry.arguments)
        converter.create("llvm.return", {})
        return entry

    region = converter.convert_region(Region([]), body)
    converter.add_symbol(_COPY, "llvm.func", function_type=type_, linkage=linkage)
    converter.module.symbols[_COPY].regions = [region]


def _copy_elements(converter: Converter, element_size: Value, *memrefs: Value) -> None:
    sides = [Unranked.of(converter, converter.op("llvm.load", each, type=_BYTES)) for each in memrefs]
    source, zero, one = sides[0], converter.constant(INDEX, 0), converter.constant(INDEX, 1)
    bases, offsets = [side.pointers()[1] for side in sides], [side.read(side.field(OFFSET)) for side in sides]

    def count_dimension(dimension: Value, carried: Values) -> Values:
        return [converter.op("llvm.mul", carried[0], source.read(source.size(dimension)))]

    def step_dimension(dimension: Value, carried: Values) -> Values:
        """Takes one index off the element's number, and moves both sides along by it."""
        (number, *positions), size = carried, source.read(source.size(dimension))
        index = converter.op("llvm.urem", number, size)
        steps = [converter.op("llvm.mul", index, side.read(side.stride(dimension))) for side in sides]
        return [converter.op("llvm.udiv", number, size), *map(partial(converter.op, "llvm.add"), positions, steps)]

    def copy_element(number: Value, _carried: Values) -> Values:
        _, *positions = source.from_innermost([number, *offsets], step_dimension)
        origin, destination = (
            advance(converter, base, I8, times(converter, position, element_size))
            for base, position in zip(bases, positions, strict=True)
        )
        copy_bytes(converter, origin, destination, element_size)
        return ()

    (count,) = source.from_innermost([one], count_dimension)
    converter.loop(zero, count, one, (), copy_element)

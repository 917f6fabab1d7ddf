"""Memory on the heap, on the stack and in globals."""

from __future__ import annotations

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.layouts import has_identity_layout
from mlir_gpu_grammar.ir.llvm_types import POINTER, ArrayType
from mlir_gpu_grammar.ir.types import I8, I32, INDEX, FloatType, IndexType, IntegerType, MemRefType

from ....ir import LoweringError, Op, Region, Value
from ...converter import Converter, converts
from ...descriptors import (
    Descriptor,
    Index,
    advance,
    copy_bytes,
    describe_contiguous,
    describe_static,
    in_space,
    layout_of,
    materialized,
    mixed,
    size_in_bytes,
    stack_slot,
    times,
)
from ...types import pointer_of
from .parts import pointers_of, result_memref, stack_scope


def _extent(converter: Converter, type_: MemRefType, sizes: list[Index]) -> Index:
    """How many elements it takes to hold the memref."""
    if has_identity_layout(type_):
        return times(converter, *sizes)
    layout = layout_of(type_)
    if not type_.static or min((layout.offset, *layout.strides)) < 0:
        raise LoweringError(f"the layout of '{type_}' does not tell how much memory it needs")
    last = sum((size - 1) * stride for size, stride in zip(type_.shape, layout.strides, strict=True))
    return type_.element_count and layout.offset + last + 1


def _on_heap(converter: Converter, op: Op, sizes: list[Index]) -> Value:
    type_ = result_memref(op)
    count = size_in_bytes(converter, type_.element, _extent(converter, type_, sizes))
    alignment = converter.constant(INDEX, op.form.value("alignment")) if op.form.value("alignment") else None
    if not alignment and not isinstance(type_.element, IntegerType | IndexType | FloatType):
        alignment = size_in_bytes(converter, type_.element)  # malloc aligns only for scalars
    (memory,) = converter.call(
        "malloc", [converter.op("llvm.add", count, alignment) if alignment else count], [POINTER]
    )
    allocated = aligned = in_space(converter, memory, pointer_of(type_))
    if alignment:
        excess = converter.op("llvm.urem", converter.op("llvm.ptrtoint", allocated, type=INDEX), alignment)
        padding = converter.op("llvm.urem", converter.op("llvm.sub", alignment, excess), alignment)
        aligned = advance(converter, allocated, I8, padding)
    return describe_contiguous(converter, type_, allocated, aligned, sizes)


@converts("memref.alloc")
def _alloc(converter: Converter, op: Op) -> Value:
    return _on_heap(converter, op, mixed(result_memref(op).shape, op.named("dynamicSizes")))


@converts("memref.dealloc")
def _dealloc(converter: Converter, op: Op) -> None:
    converter.call("free", [in_space(converter, pointers_of(converter, op.operands[0])[0], POINTER)])


@converts("memref.realloc")
def _realloc(converter: Converter, op: Op) -> Value:
    type_, source = result_memref(op), Descriptor(converter, op.operands[0])
    sizes, old_size = mixed(type_.shape, op.named("dynamicResultSize")), source.size(0)

    def grown() -> list[Value]:
        result = _on_heap(converter, op, sizes)
        target = Descriptor(converter, result).address()
        copy_bytes(converter, source.address(), target, size_in_bytes(converter, type_.element, old_size))
        _dealloc(converter, op)
        return [result]

    def kept() -> list[Value]:
        return [describe_contiguous(converter, type_, source.allocated(), source.aligned(), sizes)]

    grows = converter.compare("ult", old_size, materialized(converter, sizes[0]))
    return converter.choose(grows, [type_], grown, kept)[0]


@converts("memref.alloca")
def _alloca(converter: Converter, op: Op) -> Value:
    type_ = result_memref(op)
    sizes = mixed(type_.shape, op.named("dynamicSizes"))
    count, alignment = _extent(converter, type_, sizes), op.form.attributes.get("alignment")
    pointer = stack_slot(converter, type_.element, count, pointer_of(type_), alignment)
    return describe_contiguous(converter, type_, pointer, pointer, sizes)


@converts("memref.alloca_scope")
def _alloca_scope(converter: Converter, op: Op) -> list[Value]:
    with stack_scope(converter):
        return converter.inline(op.regions[0].blocks[0]).operands


@converts("memref.global")
def _global(converter: Converter, op: Op) -> None:
    type_, value = op.form.value("type"), op.form.attributes.get("initial_value")
    if not has_identity_layout(type_):
        raise LoweringError(f"a global must be contiguous, which '{type_}' is not known to be")
    storage = converter.llvm_type(type_.element)
    for size in reversed(type_.shape or (1,)):
        storage = ArrayType(size, storage)
    is_private = value and op.form.value("sym_visibility") not in (None, "public")
    created = converter.create(
        "llvm.mlir.global",
        {},
        sym_name=op.form.attributes["sym_name"],
        global_type=a.TypeAttr(storage),
        linkage=converter.attribute(f"#llvm.linkage<{'private' if is_private else 'external'}>"),
        constant=op.form.attributes.get("constant"),
        value=converter.attribute("#llvm.undef") if value is a.UNIT else value,
        alignment=op.form.attributes.get("alignment"),
        addr_space=a.IntegerAttr(I32, pointer_of(type_).address_space),
    )
    created.regions = [Region([])]


@converts("memref.get_global")
def _get_global(converter: Converter, op: Op) -> Value:
    type_ = result_memref(op)
    address = converter.op("llvm.mlir.addressof", type=pointer_of(type_), global_name=op.form.attributes["name"])
    return describe_static(converter, type_, address)

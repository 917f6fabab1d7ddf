"""The memory that a block shares."""

from __future__ import annotations

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.llvm_types import ArrayType, PointerType
from mlir_gpu_grammar.ir.types import I8, I32, I64, MemRefType, Type

from ....ir import Op, Value
from ...converter import Converter, converts
from ...descriptors import describe
from ...types import pointer_of

SHARED = PointerType(3)
_DYNAMIC_ALIGNMENT = 16  # suits the widest loads and stores


def global_address(
    converter: Converter,
    name: str,
    type_: Type,
    pointer: PointerType = SHARED,
    linkage: str = "internal",
    **attributes: a.Attribute | None,
) -> Value:
    """Of a global that this adds to the module."""
    symbol = converter.add_symbol(
        name,
        "llvm.mlir.global",
        global_type=a.TypeAttr(type_),
        linkage=converter.attribute(f"#llvm.linkage<{linkage}>"),
        addr_space=a.IntegerAttr(I32, pointer.address_space),
        **{key: value for key, value in attributes.items() if value},
    )
    return converter.op("llvm.mlir.addressof", type=pointer, global_name=symbol)


def workgroup_buffer(
    converter: Converter, element: Type, count: int, pointer: PointerType = SHARED, alignment: a.Attribute | None = None
) -> Value:
    """The address of a new one, which belongs to the function in hand."""
    name = converter.unused_name(f"__wg_{converter.root.form.value('sym_name')}_")
    return global_address(converter, name, ArrayType(count, converter.llvm_type(element)), pointer, alignment=alignment)


@converts("gpu.dynamic_shared_memory")
def _dynamic_shared_memory(converter: Converter, op: Op) -> Value:
    """Both backends put an external array of no size after the static buffers. As upstream, the memref's size is 0."""
    type_ = op.results[0].source_type
    assert isinstance(type_, MemRefType)
    alignment = a.IntegerAttr(I64, _DYNAMIC_ALIGNMENT)
    start = global_address(
        converter, "__dynamic_shmem", ArrayType(0, I8), pointer_of(type_), "external", alignment=alignment
    )
    return describe(converter, type_, start, start, 0, [0], [1])

"""Types that meet a constraint, for where the text does not give one yet."""

from __future__ import annotations

from functools import cache

from mlir_gpu_grammar.catalog import Catalog
from mlir_gpu_grammar.catalog.specs import Constraint
from mlir_gpu_grammar.ir.types import Type
from mlir_gpu_grammar.syntax.cursor import Cursor
from mlir_gpu_grammar.syntax.environment import Environment

_SCALARS = ("i32", "f32", "i64", "index", "i1", "i16", "i8", "f16", "bf16", "f64", "i128", "f8E8M0FNU")
_ELEMENTS = (
    "f32",
    "i32",
    "f16",
    "bf16",
    "i1",
    "i8",
    "i16",
    "i64",
    "f64",
    "index",
    "f8E4M3FN",
    "f8E8M0FNU",
    "!llvm.ptr",
)
_SHARED = "#gpu.address_space<workgroup>"
_TYPES = (
    *_SCALARS,
    "!llvm.ptr",
    *(f"!llvm.ptr<{space}>" for space in (3, 1, 7, 6, 8, 4, 5)),
    *(f"vector<{size}x{element}>" for size in (4, 2, 8, 16, 32, 64, 1, 3, 6) for element in _ELEMENTS),
    *("memref<4xf32>", "memref<4xi32>", f"memref<4xi8, {_SHARED}>", "tensor<4xf32>", "memref<*xf32>"),
    *("memref<f32>", "vector<[4]xf32>"),
    *(
        "!llvm.struct<(i32, i32)>",
        "!llvm.struct<(i32, i1)>",
        "!llvm.array<4 x i32>",
        '!gpu.mma_matrix<16x16xf16, "COp">',
        "(i32) -> i32",
    ),
    f"!nvgpu.mbarrier.group<memorySpace = {_SHARED}>",
)


@cache
def plain_environment(catalog: Catalog) -> Environment:
    """Without aliases."""
    return Environment(catalog)


@cache
def sample_types(constraint: Constraint, catalog: Catalog) -> tuple[Type, ...]:
    """The most usual first. There may be none."""
    if constraint.only_type:
        return (constraint.only_type,)
    return tuple(type_ for type_ in _types(catalog) if constraint.holds(type_))


@cache
def _types(catalog: Catalog) -> list[Type]:
    return [Cursor(text, plain_environment(catalog)).type() for text in _TYPES]

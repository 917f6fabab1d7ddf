"""Compressing a vector into structured sparse form, and back."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.nvvm.matrix_fragments import vector_length
from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import I32, Type

from ...ir import Op
from ..builder import Builder, operand, operands, result_type, translates
from ..values import Val, i32

_COMPRESSED_GROUP = 4  # compression always keeps two elements of four


def _metadata_type(op: Op) -> Type:
    """The intrinsics take a lone register as a scalar."""
    return I32 if vector_length(op.form, "metadata") == 1 else op.form.type("metadata")


@translates("nvvm.sparse.compress")
def _compress(builder: Builder, op: Op) -> list[Val]:
    form = op.form
    types = _metadata_type(op), form.type("compressed_data")
    arguments = [*operands(op, "data", "spDesc"), i32(form.value("idxSize")), i32(_COMPRESSED_GROUP)]
    pair = builder.intrinsic("llvm.nvvm.spcompress", arguments, StructType(types), [*types, form.type("data")])
    metadata = builder.cast("bitcast", builder.extract(pair, [0], types[0]), form.type("metadata"))
    return [metadata, builder.extract(pair, [1], types[1])]


@translates("nvvm.sparse.decompress")
def _decompress(builder: Builder, op: Op) -> Val:
    metadata = builder.cast("bitcast", operand(op, "metadata"), _metadata_type(op))
    kept, result = operand(op, "compressed_data"), result_type(op)
    arguments = [metadata, kept, i32(op.form.value("idxSize")), i32(op.form.value("numTgt"))]
    return builder.intrinsic("llvm.nvvm.spdecompress", arguments, result, [result, metadata.type, kept.type])

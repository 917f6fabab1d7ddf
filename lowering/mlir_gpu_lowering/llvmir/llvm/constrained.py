"""Floating-point arithmetic that names its rounding mode and its behaviour on exceptions."""

from __future__ import annotations

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.catalog.layers import tables
from mlir_gpu_grammar.ir.llvm_types import METADATA

from ...ir import Op
from ..builder import Builder, operands, result_type, translates
from ..metadata import metadata_string
from ..values import Val
from .calls import result_prefix

_OPS = [name for name in tables(VERSIONS[-1], "llvm")["ops"] if name.startswith("llvm.intr.experimental.constrained.")]
_OPTIONS = {"predicate": "", "roundingmode": "round.", "fpExceptionBehavior": "fpexcept."}


@translates(*_OPS)
def _constrained(builder: Builder, op: Op) -> Val:
    assert op.form.spec
    options = [
        Val(METADATA, metadata_string(prefix + op.form.value(name).lstrip("_")))
        for name, prefix in _OPTIONS.items()
        if name in op.form.spec.attributes
    ]
    return builder.intrinsic(
        op.name.replace(".intr", ""),
        operands(op) + options,
        result_type(op),
        prefix=result_prefix(builder, op),
        suffix=builder.module.attribute_group("strictfp"),
    )

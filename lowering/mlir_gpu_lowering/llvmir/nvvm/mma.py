"""The `nvvm.mma.*` ops: dense or sparse, with or without block scaling.

Verification lets through combinations that PTX lacks, so each name is looked up among LLVM's intrinsics.
"""

from __future__ import annotations

from itertools import product

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.dialects.nvvm.matrix_fragments import (
    PTX_TYPE_ATTRIBUTES,
    SMALL_FLOATS,
    geometry,
    inferred_ptx_type,
)

from ...ir import LoweringError, Op
from ..builder import Builder, operands, result_type, translates
from ..facts import signature_of
from ..signatures import check_call
from ..values import Val


def type_suffix(a: str, b: str, c: str, d: str) -> str:
    """For `d = a * b + c`. An intrinsic's name has only the element types that the others do not imply."""
    if a in SMALL_FLOATS:
        return f"{d}.{a}.{b}.{c}"
    if a != b:
        return f"{a}.{b}"
    return f"{d}.{c}" if a == "f16" else a


def _multiplicands(op: Op) -> list[str]:
    for name in PTX_TYPE_ATTRIBUTES.values():
        if not op.form.has(name):
            raise LoweringError(f"its intrinsic cannot be chosen without the attribute '{name}'")
    return [op.form.value(name) for name in PTX_TYPE_ATTRIBUTES.values()]


def _element_types(op: Op, accumulator: str = "operandC") -> str:
    c, d = (str(inferred_ptx_type(op.form.type(name), accumulator=True)) for name in (accumulator, "res"))
    a, b = _multiplicands(op)
    if a == "f16" and b != a:  # the name for such a pair would be read as that of the accumulators
        raise LoweringError(f"no instruction multiplies f16 by {b}")
    return type_suffix(a, b, c, d)


def _shape(op: Op) -> str:
    m, n, k = geometry(op.form)
    return f"m{m}n{n}k{k}.{op.form.value('layoutA') or 'row'}.{op.form.value('layoutB') or 'col'}"


def _saturation(op: Op) -> str:
    return ".satfinite" if op.form.value("intOverflowBehavior") == "satfinite" else ""


def _call_first_known(builder: Builder, op: Op, *names: str) -> Val:
    for name, version in product(names, VERSIONS):
        if builder.since(version) and (signature := signature_of(name, version)):
            # As first recorded, it has the range of the sparsity selector, which later versions keep.
            check_call(name, signature, result_type(op), operands(op))
            return builder.intrinsic(name, operands(op), result_type(op))
    raise LoweringError(f"no instruction has this combination of shape, types and attributes ({names[0]})")


@translates("nvvm.mma.sync")
def _dense(builder: Builder, op: Op) -> Val:
    bitwise = f".{op.form.value('b1Op').replace('_', '.')}" if _multiplicands(op)[0] == "b1" else ""
    return _call_first_known(builder, op, f"llvm.nvvm.mma{bitwise}.{_shape(op)}{_saturation(op)}.{_element_types(op)}")


@translates("nvvm.mma.sp.sync")
def _sparse(builder: Builder, op: Op) -> Val:
    """MLIR disregards the op's `kind`, and names one only where the types need it."""
    start = f"llvm.nvvm.mma.sp{'.ordered.metadata' * op.form.has('orderedMetadata')}.{_shape(op)}"
    end = f"{_saturation(op)}.{_element_types(op)}"
    return _call_first_known(builder, op, start + end, f"{start}.kind.f8f6f4{end}")


@translates("nvvm.mma.block_scale", "nvvm.mma.sp.block_scale")
def _block_scaled(builder: Builder, op: Op) -> Val:
    value = op.form.value
    name = (
        f"llvm.nvvm.mma{'.sp.ordered.metadata' * op.form.has('sparseMetadata')}.block.scale.{_shape(op)}"
        f".{value('kind')}.scale.{value('scaleVecSize')[1:]}x.{_element_types(op, 'res')}.{value('blockScaleFormat')}"
    )
    return _call_first_known(builder, op, name)

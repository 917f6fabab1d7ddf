"""Asynchronous stores and copies."""

from __future__ import annotations

from mlir_gpu_grammar.ir.types import I16

from ...ir import Op
from ..builder import Builder, operand, operands, optional_operand, translates
from ..values import Number, i1, i32, i64

_TENSOR_MODES = {"tile_gather4": "tile.gather4", "im2col_w": "im2col.w", "im2col_w_128": "im2col.w.128"}
_CTA_GROUPS = {None: 0, "cta_1": 1, "cta_2": 2}


@translates("nvvm.store.async.global")
def _store_to_global(builder: Builder, op: Op) -> None:
    form, arguments = op.form, operands(op)
    written = list(map(str, arguments))
    if not form.value("mmio"):
        arguments.append(i1(form.value("multimem")))
        written.append(f"/* isMultimem= */ {arguments[-1]}")
    name = f"llvm.nvvm.st.async.{'mmio.' * form.value('mmio')}{form.value('scope')}"
    builder.intrinsic(name, arguments, overloads=[form.type("value")], written=written)


@translates("nvvm.cp.async.wait.group")
def _wait_for_copies(builder: Builder, op: Op) -> None:
    builder.intrinsic("llvm.nvvm.cp.async.wait.group", [i32(op.form.value("n"))])


@translates("nvvm.cp.async.bulk.tensor.shared.cluster.global")
def _tensor_load(builder: Builder, op: Op) -> None:
    form, mode = op.form, op.form.value("mode")
    mask, hint = optional_operand(op, "multicastMask"), optional_operand(op, "l2CacheHint")
    arguments = [operand(op, "dstMem"), *operands(op, "mbar", "tmaDescriptor", "coordinates", "im2colOffsets")]
    if form.value("isCTAOnly"):
        arguments += (hint or i64(0), i1(hint))
    else:
        arguments += (mask or Number(I16, 0), hint or i64(0), i1(mask), i1(hint), i32(_CTA_GROUPS[form.value("group")]))
    rank = 2 if mode == "tile_gather4" else len(op.named("coordinates"))
    name = (
        f"llvm.nvvm.cp.async.bulk.tensor.g2s.{'cta.' * form.value('isCTAOnly')}{_TENSOR_MODES.get(mode, mode)}.{rank}d"
    )
    builder.intrinsic(name, arguments)

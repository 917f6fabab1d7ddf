"""Loads that go straight to LDS, loads that transpose, and prefetches."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.amdgpu.elements import element_width, length
from mlir_gpu_grammar.ir.types import I32, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from ...descriptors import Descriptor
from .chips import by_chip, require
from .instructions import compute, enum_number, perform
from .registers import bit_count, recast, words_for

_GATHER_CHIPS = {8: "900-1036", 16: "900-1036", 32: "900-1036", 96: "950", 128: "950"}  # by bits for each lane
_NO_LDS_ADDRESS = -1  # the hardware drops a write that is out of range
# By the width and the number of the elements.
_TRANSPOSING = {
    "amdgpu.transpose_load": {
        (4, 16): {"950": "ds.read.tr4.b64", "1250-": "ds.load.tr4.b64"},
        (6, 16): {"950": "ds.read.tr6.b96", "1250-": "ds.load.tr6.b96"},
        (8, 8): {"950": "ds.read.tr8.b64", "1250-": "ds.load.tr8.b64"},
        (16, 4): {"950": "ds.read.tr16.b64"},
        (16, 8): {"1250-": "ds.load.tr16.b128"},
    },
    "amdgpu.global_transpose_load": {
        (4, 16): {"1250-": "global.load.tr4.b64"},
        (6, 16): {"1250-": "global.load.tr6.b96"},
        (8, 8): {"1200-": "global.load.tr.b64"},
        (16, 8): {"1200-": "global.load.tr.b128"},
    },
}


@converts("amdgpu.gather_to_lds")
def _gather(converter: Converter, op: Op) -> None:
    bits = bit_count(converter, op.form.value("transferType"))
    if bits not in _GATHER_CHIPS:
        raise LoweringError(f"a lane can gather 1, 2, 4, 12 or 16 bytes, not {bits} bits")
    require(converter, _GATHER_CHIPS[bits], f"a gather of {bits} bits")
    name = "load.async.to.lds" if op.form.has("async") else "load.to.lds"
    addresses = _address(converter, op, "src"), _address(converter, op, "dst")
    perform(converter, name, [], *addresses, size=bits // 8, offset=0, aux=0)


@converts("amdgpu.global_load_async_to_lds")
def _load_later(converter: Converter, op: Op) -> None:
    require(converter, "1250-")
    source, target = _address(converter, op, "src"), _address(converter, op, "dst")
    for mask in op.named("mask"):
        nowhere = converter.op("llvm.inttoptr", converter.constant(I32, _NO_LDS_ADDRESS), type=target.type)
        target = converter.op("llvm.select", mask, target, nowhere, type=target.type)
    name = f"global.load.async.to.lds.b{bit_count(converter, op.form.value('transferType'))}"
    perform(converter, name, [], source, target, offset=0, aux=0)


@converts(*_TRANSPOSING)
def _transpose(converter: Converter, op: Op) -> Value:
    result, stored = op.form.type("result"), element_of(op.form.type("src"))
    if bit_count(converter, stored) < 8:
        raise LoweringError(f"a memref of '{stored}' is not packed: load from one of bytes")
    width = element_width(result)
    if not (choices := _TRANSPOSING[op.name].get((width, length(result)))):
        raise LoweringError(f"no chip has a transposing load of '{result}'")
    name = by_chip(converter, choices, f"a transposing load of '{result}'")
    type_ = result if width == 16 else words_for(bit_count(converter, result))
    return recast(converter, compute(converter, name, type_, _address(converter, op, "src")), result)


@converts("amdgpu.global_prefetch")
def _prefetch(converter: Converter, op: Op) -> None:
    require(converter, "1250-")
    policy = enum_number(converter, op, "cacheScope") << 3 | enum_number(converter, op, "temporalHint")
    # Only these two hints have a form that is not speculative: the next number.
    certain = op.form.value("temporalHint") in ("RT", "HT") and not op.form.has("speculative")
    address = Descriptor(converter, op.operand("src")).address(op.named("indices"))
    perform(converter, "global.prefetch", [], address, cachePolicy=policy | certain)


def _address(converter: Converter, op: Op, memref: str) -> Value:
    return Descriptor(converter, op.operand(memref)).address(op.named(f"{memref}Indices"))

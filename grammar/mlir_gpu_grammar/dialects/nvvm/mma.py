"""Rules for the `nvvm.mma.*` ops: dense or sparse, with or without block scaling."""

from __future__ import annotations

from typing import NamedTuple

from ...hooks import rule
from ...ir.interned import joined
from ...ir.types import F32, F64, I32
from ...problems import Code
from ...syntax.shape import Shape
from .matrix_fragments import (
    F16X2,
    SMALL_FLOATS,
    SMALL_INTEGERS,
    Fragment,
    geometry,
    inferred_ptx_type,
    multiplicand_ptx_type,
)

# How far along k one register of each thread reaches, by the multiplicands' PTX type.
_TILE_DEPTHS = {"tf32": 4, "f16": 8, "bf16": 8, "s8": 16, "u8": 16, "s4": 32, "u4": 32, "b1": 128}
_INTEGERS = (*SMALL_INTEGERS, "b1")


class _Variant(NamedTuple):
    a: Fragment
    b: Fragment
    accumulators: tuple[Fragment, ...]
    results: tuple[Fragment, ...]


def _tile_depth(op: Shape, element: str, sparse: bool) -> int | None:
    if element not in SMALL_FLOATS:
        return None if sparse and element == "b1" else _TILE_DEPTHS.get(element)
    if sparse:
        return 16 if op.since("2026-08") else 32
    return 16 if element in ("e4m3", "e5m2") and op.since("2026-08") else None


def _sixteen_rows(op: Shape, element: str, sparse: bool) -> _Variant | None:
    if (depth := _tile_depth(op, element, sparse)) is None:
        raise op.plain_error(f"invalid shape or multiplicand type: {element}", at="multiplicandAPtxType")
    accumulator, result = (inferred_ptx_type(op.type(name), accumulator=True) for name in ("operandC", "res"))
    if accumulator and result and accumulator != result:
        raise op.error("ctype does not match dtype", Code.TYPE_MISMATCH, "operandC")
    depths = ((64,) if element in SMALL_FLOATS else (2 * depth, 4 * depth)) if sparse else (depth, 2 * depth)
    _, n, k = geometry(op)
    if n != 8 or k not in depths:
        return None
    register, tiles = F16X2 if element == "f16" else I32, k // depth
    accumulators = (Fragment(4, I32),) if element in _INTEGERS else (Fragment(2, F16X2), Fragment(4, F32))
    results = accumulators[-1:] if element in ("tf32", "bf16") else accumulators
    return _Variant(
        Fragment(tiles if sparse else 2 * tiles, register), Fragment(tiles, register), accumulators, results
    )


def _eight_rows(op: Shape, element: str, sparse: bool) -> _Variant | None:
    accumulators: tuple[Fragment, ...]
    if element == "f16":
        depth, multiplicand, accumulators = 4, Fragment(2, F16X2), (Fragment(4, F16X2), Fragment(8, F32))
    elif element == "f64":
        depth, multiplicand, accumulators = 4, Fragment(1, F64), (Fragment(2, F64),)
    elif element in (SMALL_INTEGERS if sparse else _INTEGERS):
        depth, multiplicand, accumulators = _TILE_DEPTHS[element], Fragment(1, I32), (Fragment(2, I32),)
    else:
        return None
    return _Variant(multiplicand, multiplicand, accumulators, accumulators) if geometry(op) == (8, 8, depth) else None


@rule("nvvm.mma.sync", "nvvm.mma.sp.sync")
def _fragments_suit_the_shape(op: Shape) -> None:
    if (element := multiplicand_ptx_type(op, "operandA")) is None:
        raise op.error("requires attribute 'multiplicandAPtxType'", Code.ATTRIBUTE)
    variant_of = {16: _sixteen_rows, 8: _eight_rows}.get(geometry(op)[0])
    if not variant_of or not (variant := variant_of(op, element, op.name == "nvvm.mma.sp.sync")):
        raise op.error(f"unimplemented variant for MMA shape <{joined(geometry(op))}>", at="shape")
    for matrix, allowed in (("A", (variant.a,)), ("B", (variant.b,)), ("C", variant.accumulators)):
        found = op.types(f"operand{matrix}")
        if all(fragment.registers != found for fragment in allowed):
            choices = " ".join(f"{fragment.size}x{fragment.register}" for fragment in allowed)
            raise op.error(
                f"Could not match types for the {matrix} operands; expected one of {choices} but got {joined(found)}",
                Code.OPERAND,
                f"operand{matrix}",
            )
    if op.type("res") not in (results := [fragment.struct for fragment in variant.results]):
        raise op.error(
            f"Could not match allowed types for the result; expected one of {joined(results)} but got {op.type('res')}",
            Code.RESULT,
        )
    needed = "b1Op" if element == "b1" else "intOverflowBehavior"
    if element in _INTEGERS and not op.has(needed):
        raise op.error(f"op requires {needed} attribute", Code.ATTRIBUTE, "multiplicandAPtxType")


@rule("nvvm.mma.sync")
def _rows_times_columns(op: Shape) -> None:
    a, b = multiplicand_ptx_type(op, "operandA"), multiplicand_ptx_type(op, "operandB")
    wrong = [name for name, layout in (("layoutA", "row"), ("layoutB", "col")) if op.value(name) != layout]
    if wrong and (geometry(op), a) != ((8, 8, 4), "f16"):
        raise op.error(
            "requires layoutA = #nvvm.mma_layout<row> and layoutB = #nvvm.mma_layout<col> for shape "
            f"<{joined(geometry(op))}> with element types {a} and {b or a}. "
            "Only m8n8k4 with f16 supports other layouts.",
            at=wrong[0],
        )


@rule("nvvm.mma.block_scale", "nvvm.mma.sp.block_scale")
def _scales_suit_the_shape(op: Shape) -> None:
    sparse = op.name == "nvvm.mma.sp.block_scale"
    if sparse and not op.has("orderedMetadata"):
        raise op.error("'orderedMetadata' attribute is mandatory", Code.ATTRIBUTE)
    byte_depth = 64 if sparse else 32
    instruction = f"mma.m16n8k{geometry(op)[2]}"
    if geometry(op) == (16, 8, 2 * byte_depth):
        _check_four_bit_scales(op, instruction)
    elif geometry(op) != (16, 8, byte_depth):
        raise op.error(f"unsupported Geom for {'sparse ' * sparse}mma with block scaling", at="shape")
    else:
        for name, wanted in (("kind", "mxf8f6f4"), ("scaleVecSize", "x1"), ("blockScaleFormat", "ue8m0")):
            if op.value(name) != wanted:
                message = f"unsupported Kind, ScaleVecSize and BlockScaleFormat attributes for {instruction}"
                raise op.error(message, at=name)


def _check_four_bit_scales(op: Shape, instruction: str) -> None:
    for name in ("multiplicandAPtxType", "multiplicandBPtxType"):
        if op.value(name) != "e2m1":
            raise op.error(f"unsupported MMATypes attribute for {instruction}.(mxf4nvf4|mxf4)", at=name)
    kind, size, format_ = map(op.value, ("kind", "scaleVecSize", "blockScaleFormat"))
    if kind == "mxf8f6f4":
        raise op.error(f"unsupported Kind attribute for {instruction}", at="kind")
    if kind == "mxf4" and size != "x2":
        raise op.error(f"unsupported ScaleVecSize attribute for {instruction}.mxf4", at="scaleVecSize")
    if kind == "mxf4" and format_ != "ue8m0":
        raise op.error(f"unsupported BlockScaleFormat attribute for {instruction}.mxf4", at="blockScaleFormat")
    scales = (size, format_)
    if scales not in (("x2", "ue8m0"), ("x4", "ue4m3")) and not (scales == ("x4", "ue8m0") and op.since("2026-08")):
        message = f"unsupported ScaleVecSize and BlockScaleFormat attributes for {instruction}.mxf4nvf4"
        raise op.error(message, at="scaleVecSize")

"""Moves of values between the lanes of a wave."""

from __future__ import annotations

from mlir_gpu_grammar.ir.attributes import ArrayAttr, IntegerAttr
from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import F32, F64, I32, I64, Type

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from ...unrolling import by_element
from ...words import by_word
from .chips import require
from .instructions import compute
from .registers import as_words, recast

_ROW_SHIFTS = {"row_shl": 0x100, "row_shr": 0x110, "row_ror": 0x120}  # to which the distance is added
_MIRRORS = {"row_mirror": 0x140, "row_half_mirror": 0x141}
_ACROSS_ROWS = {
    "wave_shl": 0x130,
    "wave_rol": 0x134,
    "wave_shr": 0x138,
    "wave_ror": 0x13C,
    "row_bcast_15": 0x142,
    "row_bcast_31": 0x143,
}
_SWIZZLE_MASKS = {"and_mask": 0, "or_mask": 5, "xor_mask": 10}


@converts("amdgpu.dpp")
def _data_parallel_move(converter: Converter, op: Op) -> Value:
    require(converter, "801-950" if op.form.value("kind") in _ACROSS_ROWS else "801-", f"'{op.form.value('kind')}'")
    controls = {
        "dppCtrl": _permutation(op),
        "rowMask": op.form.value("row_mask"),
        "bankMask": op.form.value("bank_mask"),
        "boundCtrl": op.form.value("bound_ctrl"),
    }

    def move(type_: Type, old: Value, source: Value) -> Value:
        return compute(converter, "update.dpp", type_, old, source, **controls)

    if (result := op.results[0].type) in (I32, I64, F32, F64):
        return move(result, *op.operands)
    words = [as_words(converter, each) for each in op.operands]
    return recast(converter, by_element(converter, words[0].type, words, move), result)


def _permutation(op: Op) -> int:
    kind = op.form.value("kind")
    match op.form.attributes.get("permArgument"):
        case ArrayAttr() if kind == "quad_perm":
            return sum(lane.value << 2 * at for at, lane in enumerate(op.form.value("permArgument")))
        case IntegerAttr(value=distance) if kind in _ROW_SHIFTS:
            return _ROW_SHIFTS[kind] + distance
    if kind in _ROW_SHIFTS:
        raise LoweringError(f"'{kind}' takes a number of lanes")
    return (_MIRRORS | _ACROSS_ROWS)[kind]


@converts("amdgpu.swizzle_bitmode")
def _swizzle(converter: Converter, op: Op) -> Value:
    for name in _SWIZZLE_MASKS:
        if op.form.value(name) not in range(32):
            raise LoweringError(f"its {name} must be from 0 to 31, not {op.form.value(name)}")
    pattern = sum(op.form.value(name) << position for name, position in _SWIZZLE_MASKS.items())
    return by_word(
        converter, op.operand("src"), lambda word: compute(converter, "ds_swizzle", I32, word, offset=pattern)
    )


@converts("amdgpu.permlane_swap")
def _swap_rows(converter: Converter, op: Op) -> Value:
    require(converter, "950-")
    name = f"permlane{op.form.value('row_length')}.swap"

    def swap(word: Value) -> Value:
        # Each lane gets its own word and its partner's, in an order that depends on its row.
        both = compute(converter, name, StructType((I32, I32)), word, word, **_fetching(op))
        first, second = converter.extract(both, 0), converter.extract(both, 1)
        return converter.op("llvm.select", converter.compare("eq", first, word), second, first, type=I32)

    return by_word(converter, op.operand("src"), swap)


@converts("amdgpu.permlane_var")
def _select_lane(converter: Converter, op: Op) -> Value:
    require(converter, "1200-")
    name, selector = "permlanex16.var" if op.form.value("cross") else "permlane16.var", op.operand("selector")
    return by_word(
        converter, op.operand("src"), lambda word: compute(converter, name, I32, word, word, selector, **_fetching(op))
    )


def _fetching(op: Op) -> dict[str, int]:
    return {"fi": op.form.value("fetch_inactive"), "boundControl": op.form.value("bound_ctrl")}

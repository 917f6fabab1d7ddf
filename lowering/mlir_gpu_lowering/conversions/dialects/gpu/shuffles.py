"""Moves values between the lanes of a subgroup."""

from __future__ import annotations

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.llvm_types import PointerType, StructType
from mlir_gpu_grammar.ir.types import BF16, F16, F32, F64, I1, I16, I32, I64, Type, VectorType

from ....ir import LoweringError, Op, Value
from ...converter import Converter, Values, converts
from ...words import by_word
from ..nvgpu.registers import nvvm_keyword
from .ids import lane_id
from .targets import WARP_SIZE, is_known_to_be, most_lanes, on_amd

_NVVM_KINDS = {"xor": "bfly", "up": "up", "down": "down", "idx": "idx"}
_SOURCE_LANE = {"xor": "llvm.xor", "up": "llvm.sub", "down": "llvm.add"}
_READ_WHOLE = (I16, I32, I64, F16, BF16, F32, F64, *(VectorType((2,), half) for half in (I16, F16, BF16)))


def shuffle(converter: Converter, mode: str, value: Value, offset: Value, width: Value) -> Value:
    """Among the first `width` lanes. A lane whose source is not one of them keeps its own value."""
    return (_amd_shuffle if on_amd(converter) else _nvidia_shuffle)(converter, mode, value, offset, width, False)[0]


def checked_shuffle(converter: Converter, mode: str, value: Value, offset: Value, width: Value) -> Values:
    """Also whether both this lane and its source are among them."""
    return (_amd_shuffle if on_amd(converter) else _nvidia_shuffle)(converter, mode, value, offset, width, True)


def _nvidia_shuffle(
    converter: Converter, mode: str, value: Value, offset: Value, width: Value, checked: bool
) -> Values:
    absent = converter.op("llvm.sub", converter.constant(I32, WARP_SIZE), width)
    members = converter.op("llvm.lshr", converter.constant(I32, -1), absent)
    # The furthest lane that may be read: the first when looking up, else the last.
    limit = converter.constant(I32, 0) if mode == "up" else converter.op("llvm.sub", width, converter.constant(I32, 1))
    return _shfl(converter, mode, members, value, offset, limit, checked)


def _shfl(
    converter: Converter, mode: str, members: Value, value: Value, offset: Value, limit: Value, checked: bool = False
) -> Values:
    kind = nvvm_keyword(converter, "shfl_kind", _NVVM_KINDS[mode])
    flags: list[Value] = []

    def move(word: Value) -> Value:
        with_flag = checked and not flags
        result = converter.op(
            "nvvm.shfl.sync",
            *(members, word, offset, limit),
            type=StructType((word.type, I1)) if with_flag else word.type,
            kind=kind,
            return_value_and_is_valid=a.UNIT if with_flag else None,
        )
        if with_flag:
            flags.append(converter.extract(result, 1))
        return converter.extract(result, 0) if with_flag else result

    return [move(value) if value.type is F32 else by_word(converter, value, move), *flags]


def _amd_shuffle(converter: Converter, mode: str, value: Value, offset: Value, width: Value, checked: bool) -> Values:
    if mode == "xor" and (swapped := _fixed_exchange(converter, value, offset, width)):
        return [swapped, converter.constant(I1, 1)] if checked else [swapped]
    lane = lane_id(converter)
    source = offset if mode == "idx" else converter.op(_SOURCE_LANE[mode], lane, offset)
    # Lanes beyond `width` may get any value. As upstream, they shuffle in further groups of that many.
    end = converter.op("llvm.add", converter.op("llvm.sub", lane, converter.op("llvm.urem", lane, width)), width)
    read = converter.op("llvm.select", converter.compare("ult", source, end), source, lane, type=I32)
    address = converter.op("llvm.shl", read, converter.constant(I32, 2))
    moved = by_word(converter, value, lambda word: converter.op("rocdl.ds_bpermute", address, word))
    if not checked:
        return [moved]
    return [moved, converter.op("llvm.and", *(converter.compare("ult", each, width) for each in (lane, source)))]


def _fixed_exchange(converter: Converter, value: Value, offset: Value, width: Value) -> Value | None:
    """A whole wave can swap lanes at some constant distances without computing addresses."""
    distance, lanes = (getattr(converter.constant_of(each), "value", None) for each in (offset, width))
    if lanes != most_lanes(converter) or distance is None:
        return None
    if is_known_to_be(converter, "950") and distance in (16, 32):
        name, numbers = "amdgpu.permlane_swap", {"row_length": distance}
    elif 0 <= distance < 32:
        name, numbers = "amdgpu.swizzle_bitmode", {"and_mask": 31, "or_mask": 0, "xor_mask": distance}
    else:
        return None
    attributes = {key: a.IntegerAttr(I32, number) for key, number in numbers.items()}
    return by_word(converter, value, lambda word: converter.op(name, word, type=I32, **attributes))


@converts("gpu.shuffle")
def _shuffle(converter: Converter, op: Op) -> Values:
    mode = op.form.value("mode")
    if op.results[1] in converter.unused:
        return [shuffle(converter, mode, *op.operands), converter.poison(I1)]
    return checked_shuffle(converter, mode, *op.operands)


@converts("gpu.rotate")
def _rotate(converter: Converter, op: Op) -> Values:
    lanes, lane = op.form.value("width"), lane_id(converter)
    check_lanes(converter, lanes)
    ahead = converter.op("llvm.add", lane, converter.constant(I32, op.form.value("offset")))
    place = converter.op("llvm.and", ahead, converter.constant(I32, lanes - 1))
    source = converter.op("llvm.or", converter.op("llvm.and", lane, converter.constant(I32, -lanes)), place)
    width = converter.constant(I32, lanes)
    return [shuffle(converter, "idx", op.operand("value"), source, width), converter.compare("ult", lane, width)]


def check_lanes(converter: Converter, lanes: int) -> None:
    if lanes > (most := most_lanes(converter)):
        raise LoweringError(f"it spans {lanes} lanes, but a subgroup of the target has at most {most}")


@converts("gpu.subgroup_broadcast")
def _broadcast(converter: Converter, op: Op) -> Value:
    value, lane = op.operand("src"), op.named("lane")
    if on_amd(converter):

        def read(part: Value) -> Value:
            return converter.op("rocdl.readlane" if lane else "rocdl.readfirstlane", part, *lane)

        return read(value) if _can_be_read_whole(value.type) else by_word(converter, value, read)
    active = converter.op("llvm.call_intrinsic", type=I32, intrin=a.string_attr("llvm.nvvm.activemask"))
    source = lane[0] if lane else converter.op("llvm.intr.cttz", active, is_zero_poison=a.IntegerAttr(I1, 1))
    return _shfl(converter, "idx", active, value, source, converter.constant(I32, WARP_SIZE - 1))[0]


def _can_be_read_whole(type_: Type) -> bool:
    words = isinstance(type_, VectorType) and type_.element is I32
    return words or type_ in _READ_WHOLE or isinstance(type_, PointerType)


@converts("gpu.ballot")
def _ballot(converter: Converter, op: Op) -> Value:
    (predicate,), type_ = op.operands, op.results[0].type
    if type_ not in (I32, I64):
        raise LoweringError(f"a ballot must be an i32 or an i64, not '{type_}'")
    if on_amd(converter):
        return converter.op("rocdl.ballot", predicate, type=type_)
    kind = nvvm_keyword(converter, "vote_sync_kind", "ballot")
    votes = converter.op("nvvm.vote.sync", converter.constant(I32, -1), predicate, kind=kind)
    return votes if type_ is I32 else converter.op("llvm.zext", votes, type=type_)

"""gfx1250's tensor DMA, whose descriptor is four groups of words. Its dimensions count from the innermost."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from typing import NamedTuple

from mlir_gpu_grammar.dialects.amdgpu.elements import element_width, length
from mlir_gpu_grammar.ir.attributes import IntegerAttr
from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import I1, I32, I64, DialectType, IntegerType, VectorType

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from ...descriptors import Descriptor, mixed
from ...types import DIALECT_TYPES
from .chips import require
from .instructions import perform, spec_of
from .registers import WORD, bit_count, recast

_SHORT_GROUP, _LONG_GROUP = VectorType((4,), I32), VectorType((8,), I32)
_GROUPS = (_SHORT_GROUP, _LONG_GROUP, _SHORT_GROUP, _SHORT_GROUP)
_IMAGE_DESCRIPTOR = 2

DIALECT_TYPES["amdgpu.tdm_base"] = DIALECT_TYPES["amdgpu.tdm_gather_base"] = lambda _type: _SHORT_GROUP
DIALECT_TYPES["amdgpu.tdm_descriptor"] = lambda _type: StructType(_GROUPS)


class _Field(NamedTuple):
    group: int
    position: int
    width: int


_VALID, _GATHERS, _WIDE_INDICES = _Field(0, 0, 2), _Field(0, 30, 1), _Field(0, 31, 1)
_LDS_ADDRESS, _GLOBAL_ADDRESS, _KIND = _Field(0, 32, 32), _Field(0, 64, 57), _Field(0, 126, 2)
_WORKGROUP_MASK, _EARLY_TIMEOUT, _ELEMENT_SIZE = _Field(1, 0, 16), _Field(1, 21, 1), _Field(1, 16, 2)
_ARRIVES, _BARRIER_ADDRESS = _Field(1, 18, 1), _Field(1, 32, 16)
_PADS, _PAD_INTERVAL, _PAD_AMOUNT = _Field(1, 20, 1), _Field(1, 22, 3), _Field(1, 25, 7)
_SIZES = (_Field(1, 48, 32), _Field(1, 80, 32), _Field(2, 0, 32), _Field(2, 32, 32), _Field(3, 48, 32))
_TILE_SIZES = (_Field(1, 112, 16), _Field(1, 128, 16), _Field(1, 144, 16), _Field(2, 112, 16), _Field(3, 80, 16))
_STRIDES = (_Field(1, 160, 48), _Field(1, 208, 48), _Field(2, 64, 48), _Field(3, 0, 48))  # after the innermost, 1
_ITERATES = _Field(1, 19, 1)
_LDS_STEP, _GLOBAL_STEP, _REPEATS = _SIZES[3], _STRIDES[2], _TILE_SIZES[3]  # in place of a fourth dimension
_INDEX_COUNT = _TILE_SIZES[1]

_Fields = dict[_Field, Value | int]


@converts("amdgpu.make_dma_base", "amdgpu.make_gather_dma_base")
def _base(converter: Converter, op: Op) -> Value:
    require(converter, "1250-")
    fields: _Fields = {
        _VALID: 1,
        _LDS_ADDRESS: _address(converter, op.operand("lds"), op.named("lds_indices")),
        _GLOBAL_ADDRESS: _address(converter, op.operand("global"), op.named("global_indices")),
        _KIND: _IMAGE_DESCRIPTOR,
    }
    if op.name == "amdgpu.make_gather_dma_base":
        fields |= {_GATHERS: 1, _WIDE_INDICES: element_width(_base_type(op)["indexType"]) == 32}
    return _group(converter, 0, fields)


@converts("amdgpu.make_dma_descriptor", "amdgpu.make_gather_dma_descriptor")
def _descriptor(converter: Converter, op: Op) -> Value:
    require(converter, "1250-")
    fields: _Fields = {_ELEMENT_SIZE: (bit_count(converter, _base_type(op)["elementType"]) // 8).bit_length() - 1}
    fields.update(zip(_SIZES, _dimensions(op, "global", "sizes"), strict=False))
    fields.update(zip(_STRIDES, _dimensions(op, "global", "strides")[1:], strict=False))
    fields.update(zip(_TILE_SIZES, _dimensions(op, "shared", "sizes"), strict=False))
    fields.update(_options(converter, op))
    for indices in op.named("indices"):
        fields[_INDEX_COUNT], width = length(indices.type), element_width(indices.type)
        for at in range(length(indices.type)):
            group, position = divmod(at * width, 4 * WORD)
            index = converter.op("llvm.extractelement", indices, converter.constant(I32, at), type=IntegerType(width))
            fields[_Field(2 + group, position, width)] = index
    descriptor = converter.insert(converter.poison(op.form.type("desc")), op.operand("base"), 0)
    for group in range(1, len(_GROUPS)):
        descriptor = converter.insert(descriptor, _group(converter, group, fields), group)
    return descriptor


@converts("amdgpu.tensor_load_to_lds", "amdgpu.tensor_store_from_lds")
def _copy(converter: Converter, op: Op) -> None:
    require(converter, "1250-")
    name = op.name.removeprefix("amdgpu.").replace("_", ".")
    groups = [converter.extract(op.operand("desc"), group) for group in range(len(_GROUPS))]
    if len(spec_of(converter, name).operands) > len(groups):  # a fifth group, reserved for later chips
        groups.append(converter.constant(_LONG_GROUP, 0))
    perform(converter, name, [], *groups, cachePolicy=0)


def _options(converter: Converter, op: Op) -> Iterator[tuple[_Field, Value | int]]:
    def less_one(value: Value) -> Value:
        return converter.op("llvm.sub", value, converter.constant(value.type, 1))

    for field, operand in ((_WORKGROUP_MASK, "workgroup_mask"), (_EARLY_TIMEOUT, "early_timeout")):
        yield from ((field, value) for value in op.named(operand))
    for amount in op.named("pad_amount"):
        exponent = converter.op("llvm.intr.cttz", op.operand("pad_interval"), is_zero_poison=IntegerAttr(I1, 0))
        yield from ((_PADS, 1), (_PAD_INTERVAL, less_one(exponent)), (_PAD_AMOUNT, less_one(amount)))
    for barrier in op.named("atomic_barrier_address"):
        address = _address(converter, barrier, op.named("atomic_barrier_indices"))
        yield from ((_ARRIVES, 1), (_BARRIER_ADDRESS, converter.op("llvm.lshr", address, converter.constant(I64, 3))))
    for count in op.named("iteration_count"):
        if op.named("indices") or len(_dimensions(op, "global", "sizes")) > 3:
            raise LoweringError("the hardware cannot iterate a gather, or a copy of more than three dimensions")
        yield from ((_ITERATES, 1), (_REPEATS, less_one(count)))
        yield from ((_LDS_STEP, op.operand("lds_increment")), (_GLOBAL_STEP, op.operand("global_increment")))


def _base_type(op: Op) -> DialectType:
    type_ = op.form.type("base")
    assert isinstance(type_, DialectType)
    return type_


def _dimensions(op: Op, memory: str, what: str) -> list[Value | int]:
    return mixed(op.form.value(f"{memory}_static_{what}"), op.named(f"{memory}_dynamic_{what}"))[::-1]


def _address(converter: Converter, memref: Value, indices: list[Value]) -> Value:
    return converter.op("llvm.ptrtoint", Descriptor(converter, memref).address(indices), type=I64)


def _group(converter: Converter, group: int, fields: _Fields) -> Value:
    """Built as one wide integer, which LLVM splits into words, so that no field needs care for their borders."""
    type_, known, pieces = IntegerType(bit_count(converter, _GROUPS[group])), 0, []
    for field, value in fields.items():
        if field.group != group:
            continue
        if isinstance(value, Value):
            wide = recast(converter, recast(converter, value, IntegerType(field.width)), type_)
            pieces.append(converter.op("llvm.shl", wide, converter.constant(type_, field.position)))
        elif 0 <= value < 1 << field.width:
            known |= value << field.position
        else:
            raise LoweringError(f"{value} does not fit in the {field.width} bits that the descriptor has for it")
    whole = reduce(partial(converter.op, "llvm.or"), pieces, converter.constant(type_, known))
    return recast(converter, whole, _GROUPS[group])

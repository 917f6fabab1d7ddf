"""Rules for the asynchronous copies, the tensor maps that drive them, and prefetches."""

from __future__ import annotations

from ...hooks import rule
from ...ir.attributes import DialectAttr
from ...ir.types import I32, I64
from ...syntax.shape import Shape
from .address_spaces import AddressSpace, space_of

_TENSOR = "nvvm.cp.async.bulk.tensor"
_NO_MULTICAST = "Multicast is not supported with shared::cta mode."
_FIELDS_BY_DIMENSION = ("box_dim", "global_dim", "global_stride", "element_stride")
_FIELD_TYPES = dict.fromkeys(("rank", *_FIELDS_BY_DIMENSION), I32) | {"global_address": I64, "global_stride": I64}


@rule("nvvm.cp.async.shared.global")
def _size_suits_the_cache(op: Shape) -> None:
    modifier, size = op.value("modifier"), op.value("size")
    if modifier not in ("cg", "ca"):
        raise op.plain_error("Only CG and CA cache modifiers are supported.", at="modifier")
    if size not in (4, 8, 16):
        raise op.plain_error("expected byte size to be either 4, 8 or 16.", at="size")
    if modifier == "cg" and size != 16:
        raise op.plain_error("CG cache modifier is only support for 16 bytes copy.", at="size")


@rule("nvvm.cp.async.bulk.shared.cluster.global")
def _multicast_needs_a_cluster(op: Shape) -> None:
    if op.has("multicastMask") and space_of(op, "dstMem") == AddressSpace.SHARED:
        raise op.plain_error(_NO_MULTICAST, at="multicastMask")


@rule(f"{_TENSOR}.shared.cluster.global")
def _load_destination(op: Shape) -> None:
    cta_only = op.value("isCTAOnly")
    if op.has("predicate"):
        if cta_only:
            raise op.plain_error("Predicate is supported only for shared::cluster mode.", at="predicate")
        if op.value("mode") not in ("tile", "im2col"):
            raise op.plain_error("Predicate is supported only for Tile and Im2col modes.", at="predicate")
        return
    level, space = ("cta", AddressSpace.SHARED) if cta_only else ("cluster", AddressSpace.SHARED_CLUSTER)
    if space_of(op, "dstMem") != space:
        raise op.plain_error(f"Shared::{level} destination requires address-space {space}.", at="dstMem")
    if cta_only and op.has("multicastMask"):
        raise op.plain_error(_NO_MULTICAST, at="multicastMask")
    if cta_only and op.has("group"):
        raise op.plain_error("CTAGroup is not supported with shared::cta mode.", at="group")


@rule(f"{_TENSOR}.shared.cluster.global", f"{_TENSOR}.prefetch")
def _load_coordinates(op: Shape) -> None:
    mode, rank, offsets = op.value("mode"), len(op.types("coordinates")), len(op.types("im2colOffsets"))
    _check_rank(op, mode)
    if mode == "tile_gather4" and rank != 5:
        raise op.plain_error("Gather4 mode expects 5 coordinates", at="coordinates")
    wanted = {"im2col": rank - 2, "im2col_w": 2, "im2col_w_128": 2}.get(mode, 0)
    if offsets != wanted:
        raise op.plain_error(f" im2col offsets expected {wanted} (provided {offsets})", at="im2colOffsets")


def _check_rank(op: Shape, mode: str) -> None:
    rank = len(op.types("coordinates"))
    if not 1 <= rank <= 5:
        raise op.plain_error("expects coordinates between 1 to 5 dimension", at="coordinates")
    if mode.startswith("im2col") and rank < 3:
        raise op.plain_error(f"to use {mode} mode, the tensor has to be at least 3-dimensional", at="coordinates")


@rule(f"{_TENSOR}.global.shared.cta")
def _predicated_store(op: Shape) -> None:
    if op.has("predicate") and op.value("mode") != "tile":
        raise op.plain_error("Inline-ptx lowering supported only for Tile mode.", at="mode")
    if op.has("predicate") and op.has("l2CacheHint"):
        raise op.plain_error("Inline-ptx lowering unsupported with L2 cache-hint.", at="l2CacheHint")


@rule(f"{_TENSOR}.global.shared.cta.override", f"{_TENSOR}.reduce.override")
def _overridden_sizes_and_strides(op: Shape) -> None:
    sizes, strides = len(op.types("tensorSize")), len(op.types("lowerStride"))
    _check_rank(op, op.value("mode").removesuffix("_w"))
    if sizes and sizes != len(op.types("coordinates")):
        raise op.plain_error("Expected coordinates size to be equal to tensor size", at="tensorSize")
    if strides and not sizes:
        raise op.plain_error("Expected tensor_size to be present when lower_stride is provided", at="lowerStride")
    if strides and strides != sizes - 1:
        raise op.plain_error("Expected lower_stride size to be equal to one less than tensor size", at="lowerStride")
    if bool(strides) != op.has("upperStride"):
        message = "Expected lower_stride and upper_stride to be either both present or both absent"
        raise op.plain_error(message, at="lowerStride" if strides else "upperStride")
    if sizes and op.value("mode") != "tile":
        raise op.plain_error("Only tile mode supports override address with dim and stride", at="mode")


@rule(f"{_TENSOR}.reduce", f"{_TENSOR}.reduce.override")
def _reduction_does_not_scatter(op: Shape) -> None:
    if op.value("mode") == "tile_scatter4":
        variant = "OverrideAddr" * op.name.endswith("override")
        raise op.plain_error(f"Scatter mode unsupported for CpAsyncBulkTensorReduce{variant}Op", at="mode")


@rule(*(f"{_TENSOR}.{store}{variant}" for store in ("global.shared.cta", "reduce") for variant in ("", ".override")))
def _store_coordinates(op: Shape) -> None:
    if op.value("mode") != "tile_scatter4":
        _check_rank(op, op.value("mode").removesuffix("_w"))
    elif len(op.types("coordinates")) != 5:
        mode = "Mode tile scatter4" if op.name.endswith("override") else "Scatter4 mode"
        raise op.plain_error(f"{mode} expects 5 coordinates", at="coordinates")


@rule("nvvm.tensormap.replace")
def _value_suits_the_field(op: Shape) -> None:
    field, keyword = op.value("field"), op.attributes.get("new_value_attr")
    if op.has("ord") and field not in _FIELDS_BY_DIMENSION:
        raise op.error(f"ordinal is not supported for {field} field", at="ord")
    if not op.has("ord") and field in _FIELDS_BY_DIMENSION:
        raise op.error(f"ordinal is required for {field} field", at="field")
    if wanted := _FIELD_TYPES.get(field):
        if op.type("new_value") is not wanted:
            raise op.error(f"new_value must be specified and must be an {wanted} for {field} field", at="new_value")
    elif not isinstance(keyword, DialectAttr) or keyword.name != f"nvvm.tensormap_{field}":
        message = f"new_value_attr must be specified and must be a valid {field} attribute for {field} field"
        raise op.error(message, at="new_value_attr")


@rule("nvvm.prefetch")
def _prefetch(op: Shape) -> None:
    if op.has("tensormap") and op.has("cacheLevel"):
        raise op.error("cannot specify both tensormap and cache level", at="cacheLevel")
    if op.has("tensormap"):
        _check_tensormap_prefetch(op, space_of(op, "addr"))
    elif op.has("cacheLevel"):
        _check_cache_prefetch(op, space_of(op, "addr"))
    else:
        raise op.error("requires specification of either cache level or tensormap")


def _check_tensormap_prefetch(op: Shape, space: int) -> None:
    if space not in (AddressSpace.GENERIC, AddressSpace.CONSTANT):
        raise op.error("prefetch tensormap requires a generic or constant pointer", at="addr")
    if op.has("evictPriority"):
        raise op.error("prefetch tensormap does not support eviction priority", at="evictPriority")
    if op.has("in_param_space") and space != AddressSpace.GENERIC:
        raise op.error("in_param_space can only be specified for a generic pointer", at="addr")


def _check_cache_prefetch(op: Shape, space: int) -> None:
    level, priority = op.value("cacheLevel"), op.value("evictPriority")
    if space == AddressSpace.CONSTANT:
        raise op.error("prefetch to cache level requires a generic, global, or local pointer", at="addr")
    if op.has("uniform") and level != "L1":
        raise op.error("unsupported cache level, the only supported uniform cache level is L1", at="cacheLevel")
    if op.has("uniform") and space != AddressSpace.GENERIC:
        raise op.error("prefetch to uniform cache requires a generic pointer", at="addr")
    if priority and level != "L2":
        raise op.error("cache eviction priority supported only for cache level L2", at="evictPriority")
    if priority and space != AddressSpace.GLOBAL:
        raise op.error("cache eviction priority requires a global pointer", at="addr")
    if priority not in (None, "evict_normal", "evict_last"):
        message = "unsupported cache eviction priority, only evict_last and evict_normal are supported"
        raise op.error(message, at="evictPriority")
    if op.has("predicate"):
        raise op.error("predicate supported only on prefetch tensormap", at="predicate")

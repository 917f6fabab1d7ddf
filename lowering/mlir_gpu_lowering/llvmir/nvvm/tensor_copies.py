"""Tensor maps, and the copies that they describe (TMA). The forms with a predicate have become inline PTX."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.nvvm.address_spaces import AddressSpace, space_of
from mlir_gpu_grammar.ir.attributes import DialectAttr
from mlir_gpu_grammar.ir.types import I16

from ...ir import LoweringError, Op
from ..builder import Builder, operand, operands, translates
from ..values import Val, i32
from .copies import cache_hint, multicast_and_cache_hint

_TENSOR = "nvvm.cp.async.bulk.tensor"
_CTA_GROUPS = {None: 0, "cta_1": 1, "cta_2": 2}
_REDUCTIONS = ("add", "min", "max", "inc", "dec", "and", "or", "xor")  # in LLVM's numbering
_OVERRIDES = {"overrideAddr": ".override.addr", "tensorSize": ".dim", "lowerStride": ".stride"}


def _name(op: Op, action: str) -> str:
    mode = op.form.value("mode")
    # To gather or scatter, the five coordinates are a column and four rows.
    rank = 2 if mode in ("tile_gather4", "tile_scatter4") else len(op.named("coordinates"))
    overrides = "".join(suffix for name, suffix in _OVERRIDES.items() if op.named(name))
    return f"llvm.{_TENSOR}.{action}.{mode.replace('_', '.')}{overrides}.{rank}d"


def _store_operands(op: Op) -> list[Val]:
    return operands(op, "srcMem", "tmaDescriptor", *_OVERRIDES, "upperStride", "coordinates")


@translates(f"{_TENSOR}.shared.cluster.global")
def _load(builder: Builder, op: Op) -> None:
    cta_only = op.form.value("isCTAOnly")
    name = _name(op, "g2s.cta" if cta_only else "g2s")
    arguments = operands(op, "dstMem", "mbar", "tmaDescriptor", "coordinates", "im2colOffsets")
    arguments += (
        cache_hint(op) if cta_only else [*multicast_and_cache_hint(op), i32(_CTA_GROUPS[op.form.value("group")])]
    )
    if builder.since("2026-11"):  # no validation pattern, and the mask may have other widths
        builder.intrinsic(name, [*arguments, i32(0)], overloads=[] if cta_only else [I16])
    else:
        builder.intrinsic(name, arguments)


@translates(f"{_TENSOR}.prefetch")
def _prefetch(builder: Builder, op: Op) -> None:
    arguments = operands(op, "tmaDescriptor", "coordinates", "im2colOffsets") + cache_hint(op)
    builder.intrinsic(_name(op, "prefetch"), arguments)


@translates(f"{_TENSOR}.global.shared.cta", f"{_TENSOR}.global.shared.cta.override")
def _store(builder: Builder, op: Op) -> None:
    builder.intrinsic(_name(op, "s2g"), _store_operands(op) + cache_hint(op))


@translates(f"{_TENSOR}.reduce", f"{_TENSOR}.reduce.override")
def _reduce(builder: Builder, op: Op) -> None:
    kind, (hint, hinted) = op.form.value("redKind"), cache_hint(op)
    if space_of(op.form, "tmaDescriptor") != AddressSpace.GENERIC:
        raise LoweringError(f"LLVM takes a tensor map only by a generic pointer, not '{op.form.type('tmaDescriptor')}'")
    if builder.since("2026-08"):
        builder.intrinsic(_name(op, "reduce"), [*_store_operands(op), hint, i32(_REDUCTIONS.index(kind)), hinted])
    else:
        builder.intrinsic(_name(op, f"reduce.{kind}"), [*_store_operands(op), hint, hinted])


@translates("nvvm.tensormap.replace")
def _replace_field(builder: Builder, op: Op) -> None:
    form, catalog = op.form, builder.module.catalog
    arguments = [
        operand(op, "addr"),
        *([i32(form.value("ord"))] if form.has("ord") else ()),
        *operands(op, "new_value"),
    ]
    if isinstance(keyword := form.attributes.get("new_value_attr"), DialectAttr):
        spec = catalog.value(f"#{keyword.name}")
        assert spec
        arguments.append(i32(catalog.enum(spec.parameters["value"].detail).number(keyword.value)))
    builder.intrinsic(f"llvm.nvvm.tensormap.replace.{form.value('field').replace('_', '.')}", arguments)

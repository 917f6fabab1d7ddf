"""Arithmetic, casts, comparisons, and the elements of vectors and aggregates."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from mlir_gpu_grammar.ir.types import I32, VectorType
from mlir_gpu_grammar.syntax.form import OpForm

from ...ir import LoweringError, Op
from .. import folding
from ..attributes import fast_math, words
from ..builder import Builder, constants, operands, result_type, translates
from ..values import Val, aggregate, i32, poison
from .calls import holds_floats

_BINARY = "add sub mul udiv sdiv urem srem and or xor shl lshr ashr fadd fsub fmul fdiv frem"
_CASTS = "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast"
_UNIT_FLAGS = {"isExact": "exact", "isDisjoint": "disjoint", "nonNeg": "nneg"}


@lru_cache(maxsize=1024)
def _flags(form: OpForm) -> str:
    wrapping = (flag for flag in ("nuw", "nsw") if flag in (form.value("overflowFlags") or ()))
    return words(*wrapping, *(flag for name, flag in _UNIT_FLAGS.items() if name in form.attributes)) + fast_math(form)


@translates(*(f"llvm.{name}" for name in _BINARY.split()))
def _binary(builder: Builder, op: Op) -> Val:
    left, right = op.operands
    return builder.binary(op.form.name.removeprefix("llvm."), left.translated, right.translated, _flags(op.form))


@translates(*(f"llvm.{name}" for name in _CASTS.split()))
def _cast(builder: Builder, op: Op) -> Val:
    return builder.cast(op.name.removeprefix("llvm."), operands(op)[0], result_type(op), _flags(op.form))


@translates("llvm.fneg")
def _negation(builder: Builder, op: Op) -> Val:
    return builder.negate(op.operands[0].translated, fast_math(op.form))


@translates("llvm.freeze")
def _freeze(builder: Builder, op: Op) -> Val:
    return builder.define(result_type(op), f"freeze {operands(op)[0]}")


@translates("llvm.icmp", "llvm.fcmp")
def _comparison(builder: Builder, op: Op) -> Val:
    predicate, (left, right) = op.form.value("predicate").lstrip("_"), operands(op)
    return builder.compare(op.name.removeprefix("llvm."), predicate, left, right, result_type(op), _flags(op.form))


@translates("llvm.select")
def _selection(builder: Builder, op: Op) -> Val:
    condition, chosen, other = values = operands(op)
    flags = fast_math(op.form) if holds_floats(chosen.type) else ""
    folded = (known := constants(*values)) and folding.selection(*known)
    return folded or builder.define(chosen.type, f"select {flags}{condition}, {chosen}, {other}")


def _position(op: Op) -> Sequence[int]:
    if not (position := op.form.value("position")):
        raise LoweringError("LLVM needs at least one index in its position")
    return position  # type: ignore[no-any-return]


@translates("llvm.extractvalue")
def _extract_value(builder: Builder, op: Op) -> Val:
    return builder.extract(op.operands[0].translated, _position(op), op.results[0].type)


@translates("llvm.insertvalue")
def _insert_value(builder: Builder, op: Op) -> Val:
    container, value = operands(op)
    return builder.insert(container, value, _position(op))


@translates("llvm.extractelement")
def _extract_element(builder: Builder, op: Op) -> Val:
    return builder.extract_element(*operands(op))


@translates("llvm.insertelement")
def _insert_element(builder: Builder, op: Op) -> Val:
    return builder.insert_element(*operands(op))


@translates("llvm.shufflevector")
def _shuffle(builder: Builder, op: Op) -> Val:
    (first, second), type_, mask = operands(op), result_type(op), op.form.value("mask")
    assert isinstance(type_, VectorType)
    unchosen = "poison" if builder.since("2026-11") else "undef"
    folded = (both := constants(first, second)) and folding.shuffle(type_, both[0], both[1], mask, unchosen)
    indices = aggregate(type_.with_element(I32), [poison(I32) if index < 0 else i32(index) for index in mask])
    return folded or builder.define(type_, f"shufflevector {first}, {second}, {indices}")

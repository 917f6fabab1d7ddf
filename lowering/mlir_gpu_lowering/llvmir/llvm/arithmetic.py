"""Arithmetic, casts, comparisons, and the elements of vectors and aggregates."""

from __future__ import annotations

from mlir_gpu_grammar.ir.types import I32, FloatType, VectorType, element_of
from mlir_gpu_grammar.syntax.form import OpForm

from ...ir import Op
from .. import folding
from ..attributes import fast_math, words
from ..builder import Builder, operands, result_type, translates
from ..values import Constant, Number, Val, aggregate, i32, poison

_BINARY = "add sub mul udiv sdiv urem srem and or xor shl lshr ashr fadd fsub fmul fdiv frem"
_CASTS = "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast addrspacecast"
_UNIT_FLAGS = {"isExact": "exact", "isDisjoint": "disjoint", "nonNeg": "nneg"}


def _flags(form: OpForm) -> str:
    if not form.attributes:
        return ""
    wrapping = (flag for flag in ("nuw", "nsw") if flag in (form.value("overflowFlags") or ()))
    return words(*wrapping, *(flag for name, flag in _UNIT_FLAGS.items() if name in form.attributes)) + fast_math(form)


def _constants(values: list[Val]) -> list[Constant] | None:
    return values if all(isinstance(value, Constant) for value in values) else None  # type: ignore[return-value]


@translates(*(f"llvm.{name}" for name in _BINARY.split()))
def _binary(builder: Builder, op: Op) -> Val:
    left, right = operands(op)
    return builder.binary(op.name.removeprefix("llvm."), left, right, _flags(op.form))


@translates(*(f"llvm.{name}" for name in _CASTS.split()))
def _cast(builder: Builder, op: Op) -> Val:
    return builder.cast(op.name.removeprefix("llvm."), operands(op)[0], result_type(op), _flags(op.form))


@translates("llvm.fneg")
def _negation(builder: Builder, op: Op) -> Val:
    (value,) = operands(op)
    folded = isinstance(value, Constant) and folding.negation(value)
    return folded or builder.define(value.type, f"fneg {fast_math(op.form)}{value}")


@translates("llvm.freeze")
def _freeze(builder: Builder, op: Op) -> Val:
    return builder.define(result_type(op), f"freeze {operands(op)[0]}")


@translates("llvm.icmp", "llvm.fcmp")
def _comparison(builder: Builder, op: Op) -> Val:
    predicate, values = op.form.value("predicate").lstrip("_"), operands(op)
    folded = (constants := _constants(values)) and folding.comparison(predicate, result_type(op), *constants)
    instruction = f"{op.name.removeprefix('llvm.')} {fast_math(op.form)}{predicate} {values[0]}, {values[1].text}"
    return folded or builder.define(result_type(op), instruction)


@translates("llvm.select")
def _selection(builder: Builder, op: Op) -> Val:
    condition, chosen, other = values = operands(op)
    flags = fast_math(op.form) if isinstance(element_of(chosen.type), FloatType) else ""
    folded = (constants := _constants(values)) and folding.selection(*constants)
    return folded or builder.define(chosen.type, f"select {flags}{condition}, {chosen}, {other}")


@translates("llvm.extractvalue")
def _extract_value(builder: Builder, op: Op) -> Val:
    return builder.extract(op.operands[0].translated, op.form.value("position"), op.results[0].type)


@translates("llvm.insertvalue")
def _insert_value(builder: Builder, op: Op) -> Val:
    container, value = operands(op)
    return builder.insert(container, value, op.form.value("position"))


@translates("llvm.extractelement")
def _extract_element(builder: Builder, op: Op) -> Val:
    vector, index = operands(op)
    folded = isinstance(vector, Constant) and isinstance(index, Number) and folding.extraction(vector, [index.value])
    return folded or builder.define(result_type(op), f"extractelement {vector}, {index}")


@translates("llvm.insertelement")
def _insert_element(builder: Builder, op: Op) -> Val:
    vector, value, index = operands(op)
    folded = None
    if isinstance(vector, Constant) and isinstance(value, Constant) and isinstance(index, Number):
        folded = folding.insertion(vector, value, [index.value])
    return folded or builder.define(vector.type, f"insertelement {vector}, {value}, {index}")


@translates("llvm.shufflevector")
def _shuffle(builder: Builder, op: Op) -> Val:
    (first, second), type_, mask = operands(op), result_type(op), op.form.value("mask")
    assert isinstance(type_, VectorType)
    folded = (
        isinstance(first, Constant) and isinstance(second, Constant) and folding.shuffle(type_, first, second, mask)
    )
    indices = aggregate(type_.with_element(I32), [poison(I32) if index < 0 else i32(index) for index in mask])
    return folded or builder.define(type_, f"shufflevector {first}, {second}, {indices}")

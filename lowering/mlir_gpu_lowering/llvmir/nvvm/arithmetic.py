"""Floating-point arithmetic with PTX's modifiers, dot products and byte permutes."""

from __future__ import annotations

from collections.abc import Callable

from mlir_gpu_grammar.ir.types import F32, F64, I32, Type, VectorType, element_of

from ...ir import Op
from ..builder import Builder, operand, operands, result_type, translates
from ..values import Val, i1, i32, poison

_ROUNDINGS = ("rz", "rn", "rp", "rm")  # in LLVM's numbering
_OPERATIONS = {"nvvm.addf": "add", "nvvm.subf": "add", "nvvm.mulf": "mul", "nvvm.fma": "fma"}
_FUNCTIONS = {
    "nvvm.sin": "sin",
    "nvvm.cos": "cos",
    "nvvm.log2": "lg2",
    "nvvm.rsqrt": "rsqrt",
    "nvvm.sqrt.approx": "sqrt",
    "nvvm.sqrt": "sqrt",
    "nvvm.divf": "div",
}
_SUFFIXES = {"f32": "f", "f64": "d", "vector<2xf16>": "f16x2", "vector<2xbf16>": "bf16x2"}


def _suffix(type_: Type) -> str:
    return _SUFFIXES.get(type_.text, type_.text)


def _rounding(op: Op) -> str:
    return "rn" if op.form.value("rnd") == "none" else str(op.form.value("rnd"))


def _modifiers(op: Op) -> str:
    value = op.form.value
    return f"{'.ftz' * value('ftz')}{'.sat' * (value('sat') == 'sat')}{'.relu' * bool(value('relu'))}"


def _by_lane(builder: Builder, vectors: list[Val], compute: Callable[[list[Val]], Val]) -> Val:
    result: Val = poison(vectors[0].type)
    for lane in (i32(0), i32(1)):
        scalar = compute([builder.extract_element(vector, lane) for vector in vectors])
        result = builder.insert_element(result, scalar, lane)
    return result


@translates(*_OPERATIONS)
def _rounded_operation(builder: Builder, op: Op) -> Val:
    arguments, type_ = operands(op), result_type(op)
    if op.name == "nvvm.subf":
        arguments[1] = builder.negate(arguments[1])
    if op.form.value("oob"):
        return builder.intrinsic(f"llvm.nvvm.fma.rn.oob{_modifiers(op)}", arguments, type_, overloads=[type_])
    later = builder.since("2026-11")
    call = _with_rounding_argument if later else _with_rounding_in_name
    element = element_of(type_)
    has_pairs = element is not F64 and (element is not F32 or (later and op.form.value("sat") != "sat"))
    if isinstance(type_, VectorType) and not has_pairs:
        return _by_lane(builder, arguments, lambda scalars: call(builder, op, scalars))
    return call(builder, op, arguments)


def _with_rounding_argument(builder: Builder, op: Op, arguments: list[Val]) -> Val:
    operation, type_ = _OPERATIONS[op.name], arguments[0].type
    name = f"llvm.nvvm.{'f' * (operation != 'fma')}{operation}{_modifiers(op)}"
    return builder.intrinsic(name, [*arguments, i32(_ROUNDINGS.index(_rounding(op)))], type_, overloads=[type_])


def _with_rounding_in_name(builder: Builder, op: Op, arguments: list[Val]) -> Val:
    operation, type_ = _OPERATIONS[op.name], arguments[0].type
    name = f"llvm.nvvm.{operation}.{_rounding(op)}{_modifiers(op)}"
    if operation == "fma" or type_ in (F32, F64):
        return builder.intrinsic(f"{name}.{_suffix(type_)}", arguments, type_)
    if op.form.value("sat") == "sat":
        return builder.intrinsic(name, arguments, type_, overloads=[type_])
    return builder.binary("fadd", arguments[0], arguments[1])


@translates(*_FUNCTIONS)
def _function(builder: Builder, op: Op) -> Val:
    if op.form.value("full"):
        name = f"div.full{_modifiers(op)}"
    else:
        accuracy = "approx" if op.form.value("rnd") in (None, "none") else _rounding(op)
        name = f"{_FUNCTIONS[op.name]}.{accuracy}{_modifiers(op)}.{_suffix(result_type(op))}"
    return builder.intrinsic(f"llvm.nvvm.{name}", operands(op), result_type(op))


@translates("nvvm.ex2")
def _power_of_two(builder: Builder, op: Op) -> Val:
    return builder.intrinsic(f"llvm.nvvm.ex2.approx{_modifiers(op)}", operands(op), result_type(op))


@translates("nvvm.dot.accumulate.2way", "nvvm.dot.accumulate.4way")
def _dot_product(builder: Builder, op: Op) -> Val:
    form = op.form
    arguments = [builder.cast("bitcast", vector, I32) for vector in operands(op, "a", "b")]
    arguments += [i1(form.value("b_hi"))] * form.has("b_hi")
    name = f"llvm.nvvm.idp{2 if form.has('b_hi') else 4}a.{form.value('a_type')[0]}.{form.value('b_type')[0]}"
    return builder.intrinsic(name, [*arguments, operand(op, "c")], I32)


@translates("nvvm.prmt")
def _permute(builder: Builder, op: Op) -> Val:
    return builder.intrinsic(f"llvm.nvvm.prmt.{op.form.value('mode')}".removesuffix(".default"), operands(op), I32)

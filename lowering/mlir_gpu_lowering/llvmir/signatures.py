"""Holds a call to its intrinsic's signature, as LLVM's verifier does before MLIR gives any output."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from mlir_gpu_grammar.ir.attributes import wrapped
from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.ir.llvm_types import VOID, PointerType, StructType, is_llvm_float
from mlir_gpu_grammar.ir.types import I1, I8, I16, I32, I64, FloatType, IntegerType, Type, VectorType

from ..ir import LoweringError, NotConstantError
from .facts import Signature
from .types import spell
from .values import Number, Val

_KINDS: dict[str, Callable[[Type], bool]] = {
    "integer": lambda type_: isinstance(_element(type_), IntegerType),
    "float": lambda type_: is_llvm_float(_element(type_)),
    "vector": lambda type_: isinstance(type_, VectorType),
    "pointer": lambda type_: isinstance(type_, PointerType),
}
_SCALARS = {spell(type_): type_ for type_ in (I1, I8, I16, I32, I64, *map(FloatType, ("f16", "bf16", "f32", "f64")))}


class Mistyped(Val):
    """A result whose op claims another type than its callee gives. MLIR lets that pass; a use would be ill-typed."""

    __slots__ = ("actual", "callee")

    def __init__(self, claimed: Type, callee: str, actual: Type) -> None:
        self.type, self.callee, self.actual = claimed, callee, actual

    def __getattr__(self, name: str) -> object:
        reason = f"it uses as {spell(self.type)} the result of {self.callee}, which gives {spell(self.actual)}"
        raise LoweringError(reason) if name in Val.__slots__ else AttributeError(name)


def returned_type(signature: Signature, claimed: Type, overloads: Sequence[Type]) -> Type:
    """MLIR takes it from the intrinsic, whatever the op claims."""
    if len(signature.results) != 1:
        return claimed
    if signature.results == ["any"]:
        return overloads[0] if claimed is VOID and overloads else claimed
    vector = re.fullmatch(r"<(\d+) x (.*)>", signature.results[0])
    return VectorType((int(vector[1]),), _SCALARS[vector[2]]) if vector else _SCALARS.get(signature.results[0], claimed)


def overloaded_types(signature: Signature, result: Type, arguments: Sequence[Val]) -> list[Type]:
    """Those that are mangled into the name."""
    given = _results(signature, result) + [argument.type for argument in arguments]
    return [
        type_ for slot, type_ in zip(signature.results + signature.parameters, given, strict=False) if slot == "any"
    ]


def check_call(name: str, signature: Signature, result: Type, arguments: Sequence[Val]) -> None:
    results, parameters = _results(signature, result), [argument.type for argument in arguments]
    overloads = overloaded_types(signature, result, arguments)
    slots = list(zip(signature.results + signature.parameters, signature.details, strict=True))
    counts_fit = len(results) == len(signature.results) and (
        len(parameters) == len(signature.parameters) or "..." in signature.parameters
    )
    if not (counts_fit and all(_fits(*s, t, overloads) for s, t in zip(slots, results + parameters, strict=False))):
        wanted = [_described(*slot, overloads) for slot in slots]
        raise LoweringError(
            f"{name} takes ({joined(wanted[len(signature.results) :])}) "
            f"and gives ({joined(wanted[: len(signature.results)])}), "
            f"but this would call it with ({joined(map(spell, parameters))}) for ({joined(map(spell, results))})"
        )
    for at, allowed in signature.constants.items():
        argument = arguments[at]
        if not isinstance(argument, Number):
            raise NotConstantError(f"argument {at + 1} of {name} must be a constant", argument)
        if allowed and argument.value not in allowed:
            raise LoweringError(
                f"argument {at + 1} of {name} must be from {allowed[0]} to {allowed[-1]}, not {argument.value}"
            )


def result_range(type_: Type, lower: int, upper: int, result: Type) -> str:
    """The attribute with a space after it, or nothing where the bounds stand for all values."""
    lower, upper = wrapped(type_, lower), wrapped(type_, upper)
    if lower == upper == wrapped(type_, -1):
        return ""
    if lower == upper != 0:
        raise LoweringError("its range has equal bounds, which LLVM allows only as 0 (no value) or -1 (any value)")
    if type_ is not _element(result):
        raise LoweringError(f"its range is of {spell(type_)}, but the call gives {spell(result)}")
    return f"range({spell(type_)} {lower}, {upper}) "


def _results(signature: Signature, result: Type) -> list[Type]:
    if len(signature.results) > 1 and isinstance(result, StructType):
        return list(result.fields)
    return [result] * (result is not VOID)


def _fits(slot: str, detail: str, given: Type, overloads: Sequence[Type]) -> bool:
    if not detail:
        return slot in ("any", "_", "...", spell(given))
    return _KINDS[detail](given) if slot == "any" else spell(given) == spell(overloads[int(detail)])


def _described(slot: str, detail: str, overloads: Sequence[Type]) -> str:
    if slot == "_" and detail and int(detail) < len(overloads):
        return spell(overloads[int(detail)])
    return f"any {detail}" if slot == "any" and detail else slot


def _element(type_: Type) -> Type:
    return type_.element if isinstance(type_, VectorType) else type_

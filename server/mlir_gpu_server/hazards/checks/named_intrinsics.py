"""Intrinsics that the file names itself: in declarations, in calls of those, and in `llvm.call_intrinsic`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.llvm_types import VOID
from mlir_gpu_grammar.ir.types import Type
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding

from ..analysis.foldable import may_be_constant
from ..program import Member, integer_of
from ..registry import checks_op, warning

if TYPE_CHECKING:
    from mlir_gpu_lowering.llvmir.facts import Signature

_NAME_KEYS = {
    **dict.fromkeys(("llvm.func", "func.func"), "sym_name"),
    **dict.fromkeys(("llvm.call", "func.call"), "callee"),
    "llvm.call_intrinsic": "intrin",
}


@checks_op(*_NAME_KEYS)
def _named(op: Operation, _member: Member) -> Iterator[Finding]:
    written = op.shape.value(key := _NAME_KEYS[op.name])
    if not isinstance(written, str) or not written.startswith(("llvm.nvvm.", "llvm.amdgcn.")):
        return
    from mlir_gpu_lowering.llvmir.facts import signature_of
    from mlir_gpu_lowering.llvmir.intrinsic_names import is_retired, is_retyped, is_settled, unmangled

    section, is_function = op.region.section, key != "intrin"
    if is_function and not unmangled(written, section.version) and is_retired(written, section.version):
        return
    if not any(unmangled(written, version) for version in section.readings.versions):
        yield warning(op, Code.UNKNOWN_INTRINSIC, _unknown(written, section.version), key)
    elif (
        is_function and (name := unmangled(written, section.version)) and (found := signature_of(name, section.version))
    ):
        if is_settled(name, section.version) and (message := _misfit(name, found, *_types(op))):
            if not is_retyped(name) and (written == name or not is_retired(written, "22")):
                yield warning(op, Code.INTRINSIC_SIGNATURE, message, key)
        elif key == "callee" and len(op.shape.uses) == len(found.parameters):
            yield from _constants(op, name, found, is_settled(name, section.version))


@lru_cache(256)
def _unknown(written: str, version: str) -> str:
    from mlir_gpu_grammar.catalog import VERSIONS
    from mlir_gpu_lowering.llvmir.facts import names_in
    from mlir_gpu_lowering.llvmir.intrinsic_names import is_retired, unmangled

    from ...features.fixes.similarity import alike

    if others := [each for each in VERSIONS if unmangled(written, each)]:
        return f"'{written}' is an intrinsic in version {' and '.join(others)}, but not in {version}"
    if is_retired(written, version):
        return f"'{written}' is no longer an intrinsic, and translation does not upgrade it; use its successor"
    prefix = ".".join(written.split(".")[:2]) + "."
    stems = [each.removeprefix(prefix) for each in names_in(version) if each.startswith(prefix)]
    near = [each for each in stems if each[:2] == written[len(prefix) :][:2]]
    likeliest = alike(written.removeprefix(prefix), near, 1)
    if not likeliest or likeliest[0][1] > 0.15:  # comparing with all takes long
        likeliest = alike(written.removeprefix(prefix), stems, 1)
    advice = f"did you mean '{prefix}{likeliest[0][0]}'?" if likeliest else "check its name"
    return f"'{written}' is not an LLVM intrinsic, so the back end has no code for it; {advice}"


def _types(op: Operation) -> tuple[Sequence[Type], Sequence[Type]]:
    if type_ := op.shape.value("function_type"):
        return type_.inputs, type_.results
    return op.shape.operand_types, op.shape.result_types


def _misfit(name: str, signature: Signature, inputs: Sequence[Type], results: Sequence[Type]) -> str:
    from mlir_gpu_lowering.ir import LimitError, LoweringError
    from mlir_gpu_lowering.llvmir.signatures import check_call
    from mlir_gpu_lowering.llvmir.values import Val

    if len(results) > 1 or "..." in signature.parameters:
        return ""
    try:
        check_call(name, signature._replace(constants={}), next(iter(results), VOID), [Val(t, "") for t in inputs])
    except LimitError:  # a type that a conversion has yet to replace
        return ""
    except LoweringError as error:
        return f"{error}; LLVM rejects any other signature"
    return ""


def _constants(op: Operation, name: str, signature: Signature, settled: bool) -> Iterator[Finding]:
    for at, allowed in signature.constants.items():
        use = op.shape.uses[at]
        value, start = op.region.resolve(op.names[use.slot]), f"argument {at + 1} of {name} must be"
        if not may_be_constant(value):
            message = f"{start} a constant, since the instruction encodes it; define '{op.names[use.slot]}' as one"
        elif settled and allowed and (number := integer_of(value)) is not None and number not in allowed:
            message = f"{start} from {allowed[0]} to {allowed[-1]}, not {number}"
        else:
            continue
        yield warning(op, Code.CONSTANT_OPERAND, message, use.span)
        return

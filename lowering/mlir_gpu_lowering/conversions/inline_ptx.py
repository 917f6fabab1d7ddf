"""The one builder that turns PTX text and its operands into an `llvm.inline_asm`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mlir_gpu_grammar.ir.attributes import UNIT, IntegerAttr, string_attr
from mlir_gpu_grammar.ir.llvm_types import PointerType, StructType
from mlir_gpu_grammar.ir.types import BF16, F16, F32, F64, I8, I16, I32, I64, FloatType, IntegerType, Type, VectorType

from ..ir import LoweringError, Op, Value
from .rewriter import Rewriter

_SHARED = 3
_INTEGER_REGISTERS = {1: "b", 16: "h", 32: "r", 64: "l"}
_PACKED_FLOATS = {(2, 8): I16, (4, 8): F32, (4, 4): I16}  # by lanes and width
_PLACEHOLDER = re.compile(r"\{\$(rw|w|r)(\d+)\}")
_ATT_DIALECT = IntegerAttr(I64, 0)


def build_ptx(
    rewriter: Rewriter,
    op: Op,
    ptx: str,
    reads: Sequence[Value],
    updates: Sequence[Value] = (),
    accumulator: Value | None = None,
    trailing: Sequence[Value] = (),
) -> list[Value]:
    """Returns what replaces the op's results, which the PTX writes.

    `ptx` numbers its operands as `%0`, in the order updates, results, accumulator, reads; or it names them as `{$rw0}`,
    `{$w0}` and `{$r0}`. The fields of an `accumulator` struct are tied to those of the one result. The op's own
    `predicate` operand and `memoryClobber` attribute are honoured. `trailing` values are read after the predicate.
    """
    predicate = op.named("predicate")
    outputs = [*updates, *op.results]
    constraints = [f"={register}" for value in outputs for register in _registers(value)]
    operands = list(updates)
    if accumulator:
        operands += rewriter.fields(accumulator)
        constraints += map(str, range(len(operands)))
    for value in (*reads, *predicate, *trailing):
        operands += rewriter.fields(value) if isinstance(value.type, StructType) else [value]
        constraints += _registers(value)
    text = _numbered(ptx)
    if predicate:
        # MLIR 22 leaves the results out of its count, and so guards with the wrong operand if there are any.
        text = f"@${len(constraints if rewriter.catalog.since('2026-08') else operands) - 1} {text}"
    constraints += map(str, range(len(updates)))
    constraints += ["~{memory}"] * bool(op.form.value("memoryClobber"))
    if any(isinstance(value.type, StructType) for value in outputs[: len(updates) if len(outputs) == 1 else None]):
        raise LoweringError("a struct can be written by inline PTX only as its single result")
    types = [value.type for value in outputs]
    call = rewriter.create(
        "llvm.inline_asm",
        {"operands": operands},
        [StructType(tuple(types))] if len(types) > 1 else types,
        asm_string=string_attr(re.sub(r"%(?=\d)" if rewriter.catalog.since("2026-08") else "%", "$", text)),
        constraints=string_attr(",".join(constraints)),
        has_side_effects=UNIT,
        asm_dialect=_ATT_DIALECT,
    )
    written = rewriter.fields(call.results[0]) if len(types) > 1 else call.results
    if len(outputs) > 1 or rewriter.catalog.since("2026-08"):  # MLIR 22 drops the update of a lone operand
        for value, updated in zip(updates, written, strict=False):
            rewriter.update(value, updated)
    return written[len(updates) :]


def _numbered(ptx: str) -> str:
    """As in MLIR, only the placeholders that the text uses get a number."""
    used = {(("rw", "w", "r").index(kind), int(number)) for kind, number in _PLACEHOLDER.findall(ptx)}
    numbers = {placeholder: at for at, placeholder in enumerate(sorted(used))}
    return _PLACEHOLDER.sub(lambda found: f"${numbers[('rw', 'w', 'r').index(found[1]), int(found[2])]}", ptx)


def _registers(value: Value) -> list[str]:
    if isinstance(value.type, StructType):
        return [register_for(field) for field in value.type.fields]
    return ["n" if value.definer and value.definer.name == "llvm.mlir.constant" else register_for(value.type)]


def register_for(type_: Type) -> str:
    scalar = _packed(type_) if isinstance(type_, VectorType) else type_
    if isinstance(scalar, PointerType):
        return "r" if scalar.address_space == _SHARED else "l"
    if isinstance(scalar, IntegerType) and scalar.width in _INTEGER_REGISTERS:
        return _INTEGER_REGISTERS[scalar.width]
    if scalar in (F32, F64):
        return "f" if scalar is F32 else "d"
    raise LoweringError(f"PTX has no register for '{type_}'; bitcast it to i1, i16, i32, i64, f32, f64 or a pointer")


def _packed(vector: VectorType) -> Type:
    lanes, element = vector.element_count, vector.element
    if lanes == 2 and element in (F16, BF16):
        return F32
    if lanes == 4 and element is I8:
        return I32
    return _PACKED_FLOATS.get((lanes, element.width), element) if isinstance(element, FloatType) else element

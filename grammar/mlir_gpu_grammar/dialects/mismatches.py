"""The errors that MLIR words alike for the casts and the inferred results of all dialects."""

from __future__ import annotations

from collections.abc import Iterable

from ..ir.interned import joined
from ..ir.types import Type
from ..problems import Code, InvalidError
from ..syntax.shape import Shape


def incompatible_cast(op: Shape) -> InvalidError:
    operands, results = (
        f"type{'s' * (len(types) != 1)} {_listed(types)}" for types in (op.operand_types, op.result_types)
    )
    message = f"operand {operands} and result {results} are cast incompatible"
    return op.error(message, Code.TYPE_MISMATCH, op.uses[0].span if op.uses else "")


def not_as_inferred(op: Shape, *inferred: Type) -> InvalidError:
    found = _listed(op.result_types)
    message = f"inferred type(s) {_listed(inferred)} are incompatible with return type(s) of operation {found}"
    return op.error(message, Code.RESULT)


def _listed(types: Iterable[Type]) -> str:
    return joined(f"'{type_}'" for type_ in types)

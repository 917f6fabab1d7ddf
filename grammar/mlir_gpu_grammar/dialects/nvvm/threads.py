"""Rules for what the threads of a warp or a cluster do together, and for their registers and counters."""

from __future__ import annotations

from ...hooks import rule
from ...ir.llvm_types import StructType
from ...ir.types import I1, I32, IntegerType, Type
from ...problems import Code
from ...syntax.shape import Shape
from ..mismatches import not_as_inferred
from .op_names import names_of_ops


def _fields(type_: Type) -> tuple[Type, ...] | None:
    return type_.fields if isinstance(type_, StructType) else None


@rule("nvvm.shfl.sync")
def _shuffle_result(op: Shape) -> None:
    value, fields = op.type("val"), _fields(op.type("res"))
    if fields is not None and not op.has("return_value_and_is_valid"):
        message = '"return_value_and_is_valid" attribute must be specified when the return type is a struct type'
        raise op.error(message, Code.RESULT)
    if not op.has("return_value_and_is_valid"):
        parts = [("return type", value, op.type("res"))]
    elif fields is not None and len(fields) == 2:
        parts = [
            ("first element in the returned struct", value, fields[0]),
            ("second element in the returned struct", I1, fields[1]),
        ]
    else:
        raise op.error("expected return type to be a two-element struct", Code.RESULT)
    for part, wanted, found in parts:
        if found is not wanted:
            raise op.error(f"expected {part} to be of type '{wanted}' but got '{found}' instead", Code.RESULT)


@rule("nvvm.match.sync")
def _match_result(op: Shape) -> None:
    widths = [field.width if isinstance(field, IntegerType) else 0 for field in _fields(op.type("res")) or ()]
    if op.value("kind") == "all" and widths != [32, 1]:
        message = "match.sync 'all' returns a two element struct with first element as i32 and second element as i1"
        raise op.error(message, Code.RESULT, "kind")
    if op.value("kind") == "any" and op.type("res") is not I32:
        raise op.error("match.sync 'any' returns an i32", Code.RESULT, "kind")


@rule("nvvm.shfl.sync", "nvvm.match.sync")
def _pair_is_a_plain_struct(op: Shape) -> None:
    inferred, found = StructType((op.type("val") if op.name == "nvvm.shfl.sync" else I32, I1)), op.type("res")
    if isinstance(found, StructType) and found is not inferred and op.since("2026-08"):
        raise not_as_inferred(op, inferred)


@rule("nvvm.vote.sync")
def _vote_result(op: Shape) -> None:
    kinds, wanted = ("'ballot'", I32) if op.value("kind") == "ballot" else ("'any', 'all' and 'uni'", I1)
    if op.type("res") is not wanted:
        raise op.error(f"vote.sync {kinds} returns an {wanted}", Code.RESULT, "kind")


@rule("nvvm.redux.sync")
def _reduction_suits_the_type(op: Shape) -> None:
    kind, found = op.value("kind"), op.type("res").text
    for flag in ("abs", "nan"):
        if op.value(flag) and found != "f32":
            raise op.error(f"{flag} attribute is supported only for f32 type", at=flag)
    wanted = "f32" if kind in ("fmin", "fmax") else "i32"
    if found != wanted:
        noun = "reduction" if op.since("2026-08") else "redux"
        message = f"'{kind}' {noun} kind unsupported with '{found}' type. Only supported type is '{wanted}'."
        raise op.error(message, at="kind")


@rule("nvvm.clusterlaunchcontrol.query.cancel")
def _query_result(op: Shape) -> None:
    if op.value("query_type") == "is_canceled":
        if op.type("res") is not I1:
            raise op.error("is_canceled query type returns an i1", Code.RESULT, "query_type")
    elif op.type("res") is not I32:
        message = "get_first_cta_id_x, get_first_cta_id_y, get_first_cta_id_z query types return an i32"
        raise op.error(message, Code.RESULT, "query_type")


@rule("nvvm.setmaxregister")
def _register_count(op: Shape) -> None:
    if op.value("regCount") % 8:
        raise op.error("new register size must be multiple of 8", at="regCount")
    if not 24 <= op.value("regCount") <= 256:
        raise op.error("new register size must be in between 24 to 256", at="regCount")


@rule("nvvm.pmevent")
def _one_event(op: Shape) -> None:
    if not op.has("eventId") and not op.has("maskedEventId"):
        raise op.error("either `id` or `mask` must be set")
    if op.has("eventId") and op.has("maskedEventId"):
        raise op.error("`id` and `mask` cannot be set at the same time", at="maskedEventId")
    if op.has("eventId") and not 0 <= op.value("eventId") <= 15:
        raise op.error("`id` must be between 0 and 15", at="eventId")


@rule(*names_of_ops(lambda entry: "range" in entry.get("attributes", ())))
def _register_range(op: Shape) -> None:
    """Equal bounds stand for the empty or the full range, each of which has one spelling."""
    if bounds := op.value("range"):
        largest = 2 ** bounds["type"].width - 1
        if bounds["lower"] & largest == bounds["upper"] & largest not in (0, largest):
            raise op.error(
                f"invalid range attribute: Lower == Upper, but they aren't min (0) or max ({largest}) value! "
                "This is an invalid constant range.",
                at="range",
            )

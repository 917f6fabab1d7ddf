"""The rules for the ops that read and write elements: loads, stores, atomics and DMA."""

from __future__ import annotations

from ...document.tree import Operation
from ...hooks import context_rule, rule
from ...ir.types import INDEX, FloatType, IntegerType, MemRefType, differ
from ...problems import Code
from ...syntax.shape import Shape
from ..region_branches import argument_types, ending_other_than
from .types import memref_of

_INDEX_COUNT_IN_22 = {
    "memref.load": "incorrect number of indices for load, expected {} but got {}",
    "memref.store": "store index operand count not equal to memref rank",
    "memref.prefetch": "too few indices",
    "memref.atomic_rmw": "expects the number of subscripts to be equal to memref rank",
}
_ATOMIC_KINDS = (  # MLIR checks neither `maxnumf` nor `minnumf`
    ({"addf", "maximumf", "minimumf", "mulf"}, FloatType, "a floating-point"),
    ({"addi", "maxs", "maxu", "mins", "minu", "muli", "ori", "xori", "andi"}, IntegerType, "an integer"),
)
# The catalog has no effects. These have one though they give a result, and so has any op that gives nothing.
_EFFECTS = frozenset(
    {f"memref.{name}" for name in ("alloc", "alloca", "realloc", "load", "atomic_rmw", "generic_atomic_rmw")}
    | {f"llvm.{name}" for name in ("alloca", "load", "atomicrmw", "cmpxchg")}
    | {"func.call", "func.call_indirect", "vector.load", "vector.maskedload", "gpu.alloc"}
)


@rule(*_INDEX_COUNT_IN_22, "memref.generic_atomic_rmw")
def _one_index_for_each_dimension(op: Shape) -> None:
    rank, count = memref_of(op, "memref").rank, len(op.types("indices"))
    if rank == count:
        return
    current = "invalid number of indices for accessed memref, expected {} but got {}"
    if message := current if op.since("2026-08") else _INDEX_COUNT_IN_22.get(op.name):
        raise op.error(message.format(rank, count), Code.OPERAND, "indices" if count else "memref")


@rule("memref.atomic_rmw")
def _kind_suits_value(op: Shape) -> None:
    kind = op.value("kind")
    for kinds, class_, noun in _ATOMIC_KINDS:
        if kind in kinds and not isinstance(op.type("value"), class_):
            raise op.error(f"with kind '{kind}' expects {noun} type", Code.OPERAND, "value")


@context_rule("memref.generic_atomic_rmw")
def _body_is_a_pure_update(op: Operation) -> None:
    region = op.regions[0]
    arguments = argument_types(region)
    if len(arguments) != 1:
        raise op.error("expected single number of entry block arguments", Code.REGION)
    if differ(arguments[0], op.shape.result_types[0]):
        raise op.error("expected block argument of the same type result type", Code.TYPE_MISMATCH)
    for inner in region.walk():
        if isinstance(inner, Operation) and _surely_has_effects(inner):
            raise inner.plain_error(f"body of '{op.name}' should contain only operations with no side effects")
    if (last := ending_other_than(region, "memref.atomic_yield")) and last.has_trait("Terminator"):
        raise op.error(f"expects regions to end with 'memref.atomic_yield', found '{last.name}'", Code.TERMINATOR)


def _surely_has_effects(op: Operation) -> bool:
    shape = op.shape
    if shape.spec is None or shape.opaque or shape.spec.traits & {"Speculatable", "Terminator"}:
        return False
    return op.name in _EFFECTS or not (shape.result_types or shape.regions)


@context_rule("memref.atomic_yield")
def _yield_matches_result(op: Operation) -> None:
    if not op.parent or not op.parent.shape.sound:
        return
    found, wanted = op.shape.operand_types[0], op.parent.shape.result_types[0]
    if differ(found, wanted):
        message = f"types mismatch between yield op: '{found}' and its parent: '{wanted}'"
        raise op.error(message, Code.TYPE_MISMATCH, "result")


@rule("memref.dma_start")
def _operands_follow_the_ranks(op: Shape) -> None:
    """Source, destination and tag each come with their indices, so their ranks say where the next one stands."""
    types, at, least = op.operand_types, 0, 4

    def require_indices(start: int, count: int, message: str) -> None:
        for position in range(start, start + count):
            if types[position] is not INDEX:
                raise op.error(f"expected {message}", Code.OPERAND, op.uses[position].span)

    if len(types) < least:
        raise op.error(f"expected at least {least} operands", Code.OPERAND)
    for noun in ("source", "destination", "tag"):
        if noun == "tag":
            require_indices(at, 1, "num elements to be of index type")
            at += 1
        memref = types[at]
        if not isinstance(memref, MemRefType) or not memref.ranked:
            raise op.error(f"expected {noun} to be of memref type", Code.OPERAND, op.uses[at].span)
        least += memref.rank
        if len(types) < least:
            raise op.error(f"expected at least {least} operands", Code.OPERAND)
        require_indices(at + 1, memref.rank, f"{noun} indices to be of index type")
        at += 1 + memref.rank
    if len(types) - at not in (0, 2):
        raise op.error("incorrect number of operands", Code.OPERAND)
    require_indices(at, len(types) - at, "stride and num elements per stride to be of type index")


@rule("memref.dma_wait")
def _tag_is_fully_indexed(op: Shape) -> None:
    rank, count = memref_of(op, "tagMemRef").rank, len(op.types("tagIndices"))
    if rank != count:
        raise op.error(
            "expected tagIndices to have the same number of elements as the tagMemRef rank, "
            f"expected {rank}, but got {count}",
            Code.OPERAND,
            "tagIndices",
        )

"""Rules for memory accesses, atomics and address arithmetic."""

from __future__ import annotations

from ...document.tree import Operation
from ...hooks import context_rule, rule
from ...ir.attributes import DenseElementsAttr, DialectAttr, wrapped
from ...ir.llvm_types import (
    POINTER,
    PPC_FP128,
    ArrayType,
    PointerType,
    StructType,
    TargetType,
    is_llvm_float,
    is_loadable,
)
from ...ir.types import FloatType, IntegerType, Type, VectorType, element_of
from ...problems import Code
from ...syntax.shape import Shape
from ..dlti.entries import entries_of
from .directives import DYNAMIC_INDEX

_UNSYNCHRONISED = ("not_atomic", "unordered")
_UNSUPPORTED_ORDERINGS = {"llvm.load": ("release", "acq_rel"), "llvm.store": ("acquire", "acq_rel")}
_DEFAULT_POINTER_WIDTH = 64


def _can_be_atomic(type_: Type) -> bool:
    if isinstance(type_, IntegerType) or (isinstance(type_, FloatType) and is_llvm_float(type_)):
        return type_.width >= 8 and type_.width.bit_count() == 1
    return isinstance(type_, PointerType) or type_ is PPC_FP128


@rule("llvm.load", "llvm.inttoptr")
def _dereferenceable_result(op: Shape) -> None:
    if op.has("dereferenceable") and not isinstance(op.type("res"), PointerType):
        raise op.error("expected op to return a single LLVM pointer type", Code.RESULT, "dereferenceable")


@rule("llvm.load", "llvm.store")
def _atomic_access(op: Shape) -> None:
    ordering, type_ = op.value("ordering"), op.type("res" if op.name == "llvm.load" else "value")
    if ordering == "not_atomic":
        if op.has("syncscope"):
            raise op.error("expected syncscope to be null for non-atomic access", Code.ATTRIBUTE, "syncscope")
    elif not _can_be_atomic(type_):
        raise op.error(f"unsupported type '{type_}' for atomic access", at="ordering")
    elif ordering in _UNSUPPORTED_ORDERINGS[op.name]:
        raise op.error(f"unsupported ordering '{ordering}'", Code.ATTRIBUTE, "ordering")
    elif not op.has("alignment"):
        raise op.error("expected alignment for atomic access", Code.ATTRIBUTE, "ordering")


def _declared_range(op: Shape, name: str) -> tuple[IntegerType, int, int] | None:
    """In versions that do not declare the attribute, it may be anything."""
    bounds = op.attributes.get(name)
    if not op.spec or name not in op.spec.attributes or not isinstance(bounds, DialectAttr):
        return None
    return bounds["type"], wrapped(bounds["type"], bounds["lower"]), wrapped(bounds["type"], bounds["upper"])


@rule("llvm.load")
def _loaded_range(op: Shape) -> None:
    if not (bounds := _declared_range(op, "range")):
        return
    (type_, lower, upper), loaded = bounds, element_of(op.type("res"))
    if not isinstance(loaded, IntegerType) or loaded.width != type_.width:
        raise op.error("expected range bitwidth to match the integer (element) result type", Code.ATTRIBUTE, "range")
    if lower == upper:
        raise op.error("expected range to be neither empty nor full", Code.ATTRIBUTE, "range")


@rule("llvm.atomicrmw")
def _read_modify_write(op: Shape) -> None:
    operation, type_ = op.value("bin_op"), op.type("val")
    if floating := operation.startswith("f"):
        if not is_llvm_float(element_of(type_)):
            where = " for vector element" * isinstance(type_, VectorType)
            raise op.error(f"expected LLVM IR floating point type{where}", Code.OPERAND, "val")
    elif operation == "xchg":
        if not _can_be_atomic(type_):
            raise op.error("unexpected LLVM IR type for 'xchg' bin_op", Code.OPERAND, "val")
    elif not isinstance(type_, IntegerType) or type_.width not in (8, 16, 32, 64):
        raise op.error("expected LLVM IR integer type", Code.OPERAND, "val")
    if op.has("ignore_denormal_mode") and not floating and op.since("2026-11"):
        message = "expected floating-point operation with 'ignore_denormal_mode'"
        raise op.error(message, Code.ATTRIBUTE, "ignore_denormal_mode")
    if op.value("ordering") in _UNSYNCHRONISED:
        raise op.error("expected at least 'monotonic' ordering", Code.ATTRIBUTE, "ordering")


@rule("llvm.cmpxchg")
def _compare_and_exchange(op: Shape) -> None:
    if not _can_be_atomic(op.type("val")):
        raise op.error("unexpected LLVM IR type", Code.OPERAND, "val")
    for name in ("success_ordering", "failure_ordering"):
        if op.value(name) in _UNSYNCHRONISED:
            raise op.error("ordering must be at least 'monotonic'", Code.ATTRIBUTE, name)
    if op.value("failure_ordering") in ("release", "acq_rel"):
        raise op.error("failure ordering cannot be 'release' or 'acq_rel'", Code.ATTRIBUTE, "failure_ordering")


@rule("llvm.fence")
def _fence_orders_something(op: Shape) -> None:
    if op.value("ordering") in (*_UNSYNCHRONISED, "monotonic"):
        raise op.error("can be given only acquire, release, acq_rel, and seq_cst orderings", Code.ATTRIBUTE, "ordering")


@rule("llvm.alloca")
def _allocated_type(op: Shape) -> None:
    if isinstance(type_ := op.value("elem_type"), TargetType) and not is_loadable(type_):
        raise op.error("this target extension type cannot be used in alloca", Code.ATTRIBUTE, "elem_type")


@rule("llvm.getelementptr")
def _indices_fit_element(op: Shape) -> None:
    at = "rawConstantIndices"
    indices, type_ = op.value(at), op.value("elem_type")
    if indices.count(DYNAMIC_INDEX) != len(op.types("dynamicIndices")):
        raise op.error(f"expected as many dynamic indices as specified in '{at}'", Code.OPERAND, at)
    if op.value("noWrapFlags") == ("inbounds_flag",):
        raise op.error("'inbounds_flag' cannot be used directly.", Code.ATTRIBUTE, "noWrapFlags")
    for position, index in enumerate(indices[1:], 1):
        if isinstance(type_, ArrayType | VectorType):
            type_ = type_.element
        elif not isinstance(type_, StructType):
            raise op.error(f"type '{type_}' cannot be indexed (index #{position})", at=at)
        elif index == DYNAMIC_INDEX:
            raise op.error(f"expected index {position} indexing a struct to be constant", at=at)
        elif not 0 <= index < len(type_.fields):
            raise op.error(f"index {position} indexing a struct is out of bounds", at=at)
        else:
            type_ = type_.fields[index]


def _index_width(op: Operation, pointer: Type) -> int | None:
    """By the enclosing modules' `dlti.dl_spec`. None where that cannot be read."""
    entries = {}
    for ancestor in reversed(list(op.ancestors())):
        if spec := ancestor.shape.attributes.get("dlti.dl_spec"):
            if not isinstance(spec, DialectAttr) or spec.foreign or spec.name != "dlti.dl_spec":
                return None
            entries.update(entries_of(spec))
    entry = entries.get(pointer) or entries.get(POINTER)
    if not isinstance(entry, DenseElementsAttr):
        return _DEFAULT_POINTER_WIDTH
    size, _abi, _preferred, index = (*entry.elements, None, None, None)[:4]
    return index or size


@context_rule("llvm.ptrtoaddr")
def _address_width(op: Operation) -> None:
    width, result = _index_width(op, element_of(op.shape.type("arg"))), element_of(op.shape.type("res"))
    if width and result is not IntegerType(width):
        raise op.error(
            f"bit-width of integer result type '{result}' must match the pointer bitwidth ({width}) specified in the "
            "datalayout",
            Code.RESULT,
        )


@context_rule("llvm.getelementptr")
def _in_range(op: Operation) -> None:
    if not (bounds := _declared_range(op.shape, "inrange")):
        return
    (type_, lower, upper), width = bounds, _index_width(op, element_of(op.shape.type("base")))
    if width and type_.width != width:
        raise op.error(
            f"'inrange' bitwidth {type_.width} must match the pointer index bitwidth ({width}) specified in the "
            "datalayout",
            Code.ATTRIBUTE,
            "inrange",
        )
    if upper <= lower:
        raise op.error("expected 'inrange' end to be larger than start", Code.ATTRIBUTE, "inrange")

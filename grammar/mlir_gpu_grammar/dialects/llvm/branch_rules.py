"""Rules for branches, exception handling and block addresses."""

from __future__ import annotations

from collections.abc import Iterator

from ...document.tree import Operation, Value
from ...hooks import context_rule, rule
from ...ir.attributes import DenseElementsAttr
from ...ir.llvm_types import VOID, ArrayType
from ...problems import Code
from ...syntax.shape import Shape
from ..branches import check_weights


def enclosing_function(op: Operation) -> Operation | None:
    function = next((each for each in op.ancestors() if each.name == "llvm.func"), None)
    return function if function and function.shape.sound else None


def defining_op(value: Value | None) -> Operation | None:
    return value.owner if value and isinstance(value.owner, Operation) else None


def _nested_ops(function: Operation, *names: str) -> Iterator[Operation]:
    """Slow for a long function, so only rules on rare constructs use it."""
    items = function.regions[0].walk()
    return (item for item in items if isinstance(item, Operation) and item.name in names and item.shape.sound)


@context_rule("llvm.return")
def _return_matches_function(op: Operation) -> None:
    if not (function := enclosing_function(op)):
        return
    expected = function.shape.value("function_type").result
    if expected is VOID:
        if op.shape.has("arg"):
            raise op.error("expected no operands", Code.OPERAND, "arg")
    elif not op.shape.has("arg"):
        raise op.error("expected 1 operand", Code.OPERAND)
    elif op.shape.type("arg") is not expected:
        raise op.error("mismatching result types", Code.TYPE_MISMATCH, "arg")


rule("llvm.cond_br", "llvm.switch", "llvm.invoke")(check_weights)


@rule("llvm.switch")
def _cases_match(op: Shape) -> None:
    values = op.attributes.get("case_values")
    type_ = values.type if isinstance(values, DenseElementsAttr) else None
    if (type_.element_count if type_ else 0) != len(op.successors) - 1:
        raise op.error("expects number of case values to match number of case destinations", Code.BRANCH, "case_values")
    if type_ and type_.element is not op.type("value"):
        raise op.plain_error("expects case value type to match condition value type", Code.TYPE_MISMATCH, "value")


@context_rule("llvm.invoke")
def _unwinds_to_a_landing_pad(op: Operation) -> None:
    label, span = op.shape.successors[1]
    if label not in op.region.labels:
        return
    if not (operations := op.region.labels[label][0].operations):
        raise op.plain_error("must have at least one operation in unwind destination", Code.BRANCH, span)
    if operations[0].name != "llvm.landingpad" and operations[0].shape.spec:
        message = "first operation in unwind destination should be a llvm.landingpad operation"
        raise op.plain_error(message, Code.BRANCH, span)


@context_rule("llvm.landingpad")
def _landing_pad(op: Operation) -> None:
    if (function := enclosing_function(op)) and not function.shape.has("personality"):
        raise op.plain_error("llvm.landingpad needs to be in a function with a personality", Code.PARENT)
    if not op.shape.has("cleanup") and not op.shape.uses:
        raise op.plain_error("landingpad instruction expects at least one clause or cleanup attribute")
    for number, value in enumerate(op.operands("operand1")):
        source, span = defining_op(value), op.shape.uses[number].span
        if not value or isinstance(op.shape.operand_types[number], ArrayType) or (source and not source.shape.sound):
            continue
        if source and source.name == "llvm.bitcast":
            address = defining_op(source.operands("arg")[0])
            if not address or (address.shape.sound and address.name != "llvm.mlir.addressof"):
                raise op.plain_error("constant clauses expected", Code.OPERAND, span)
        elif not source or source.name not in ("llvm.mlir.zero", "llvm.mlir.addressof"):
            message = f"clause #{number} is not a known constant - null, addressof, bitcast"
            raise op.plain_error(message, Code.OPERAND, span)


def check_exception_types(function: Operation) -> None:
    """Landing pads need a personality, so other functions are spared the walk."""
    if not function.shape.has("personality"):
        return
    first = None
    for op in _nested_ops(function, "llvm.landingpad", "llvm.resume"):
        noun, type_ = (
            ("input", op.shape.type("value")) if op.name == "llvm.resume" else ("result", op.shape.type("res"))
        )
        if (first := first or type_) is not type_:
            message = f"'{op.name}' should have a consistent {noun} type inside a function"
            raise function.plain_error(message, Code.TYPE_MISMATCH)


def _first_tagged(function: Operation, tag: object) -> Operation | None:
    return next((op for op in _nested_ops(function, "llvm.blocktag") if op.shape.attributes["tag"] is tag), None)


@context_rule("llvm.blocktag")
def _tag_is_unique(op: Operation) -> None:
    if (function := enclosing_function(op)) and _first_tagged(function, op.shape.attributes["tag"]) is not op:
        message = f"duplicate block tag '{op.shape.value('tag')}' in the same function: "
        raise op.plain_error(message, Code.REDEFINITION, "tag")


@context_rule("llvm.blockaddress")
def _addresses_a_tag(op: Operation) -> None:
    address = op.shape.value("block_addr")
    function, certain = op.find_symbol(address["function"])
    if not certain or (function and not function.shape.sound):
        return
    if not function or function.name != "llvm.func" or not _first_tagged(function, address["tag"]):
        message = "expects an existing block label target in the referenced function"
        raise op.error(message, Code.UNDEFINED_SYMBOL, "block_addr")

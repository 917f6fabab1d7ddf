"""The rules for the ops that make memory: allocations and globals."""

from __future__ import annotations

from ...document.tree import Operation
from ...hooks import context_rule, rule
from ...ir.attributes import UNIT, ElementsAttr
from ...ir.interned import joined
from ...ir.layouts import has_identity_layout, symbol_count
from ...ir.types import differ
from ...problems import Code
from ...syntax.shape import Shape
from ..region_branches import check_yields
from .types import check_dynamic_sizes, check_same_element, check_same_space, memref_of


@rule("memref.alloc", "memref.alloca")
def _operands_fill_the_type(op: Shape) -> None:
    memref = memref_of(op, "memref")
    check_dynamic_sizes(op, memref, "dynamicSizes")
    found, wanted = len(op.types("symbolOperands")), symbol_count(memref)
    if found != wanted:
        message = f"symbol operand count does not equal memref symbol count: expected {wanted}, got {found}"
        raise op.error(message, Code.OPERAND, "symbolOperands")


@context_rule("memref.alloca")
def _stack_has_a_scope(op: Operation) -> None:
    if not any(map(_may_be_a_scope, op.ancestors())) and not op.region.section.is_excerpt:
        raise op.error("requires an ancestor op with AutomaticAllocationScope trait", Code.PARENT)


def _may_be_a_scope(op: Operation) -> bool:
    """Any foreign op may, but a quoted name without a dialect is nobody's op."""
    return op.has_trait("AutomaticAllocationScope") if op.shape.spec else op.shape.opaque or "." in op.name


@context_rule("memref.alloca_scope")
def _scope_returns_its_results(op: Operation) -> None:
    check_yields(op, "memref.alloca_scope.return")


@rule("memref.realloc")
def _only_the_size_changes(op: Shape) -> None:
    source, result = memref_of(op, "source"), memref_of(op, "result0")
    for noun, memref in (("source", source), ("result", result)):
        if not has_identity_layout(memref):
            raise op.plain_error(f"unsupported layout for {noun} memref type '{memref}'", at=noun)
    check_same_space(op, "source memref", "result")
    check_same_element(op, "source memref")
    if result.static == op.has("dynamicResultSize"):
        message = f"{'unnecessary' if result.static else 'missing'} dimension operand for result type '{result}'"
        raise op.plain_error(message, Code.OPERAND, "dynamicResultSize")


@rule("memref.global")
def _initial_value_fits(op: Shape) -> None:
    memref, value = op.value("type"), op.attributes.get("initial_value", UNIT)
    if not memref.static:
        raise op.error(f"type should be static shaped memref, but got '{memref}'", Code.ATTRIBUTE, "type")
    if value is UNIT:
        return
    if not isinstance(value, ElementsAttr):
        message = f"should be a unit or elements attribute, but got {value}"
    elif value.type.element is not memref.element:
        message = f"element expected to be of type '{memref.element}', but was of type '{value.type.element}'"
    elif value.type.shape != memref.shape:
        message = f"shape expected to be {joined(memref.shape)} but was {joined(value.type.shape)}"
    else:
        return
    raise op.error(f"initial value {message}", Code.ATTRIBUTE, "initial_value")


@context_rule("memref.get_global")
def _result_matches_global(op: Operation) -> None:
    name = op.shape.value("name")
    message = f"'{name}' does not reference a valid global memref"
    if not (found := op.require_symbol("name", message)):
        return
    if found.name != "memref.global":
        raise op.error(message, Code.UNDEFINED_SYMBOL, "name")
    if differ(result := op.shape.result_types[0], declared := found.shape.value("type")):
        message = f"result type '{result}' does not match type '{declared}' of the global memref @{name}"
        raise op.error(message, Code.TYPE_MISMATCH, "name")

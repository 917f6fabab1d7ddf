"""`llvm.call`, `llvm.invoke` and `llvm.call_intrinsic`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...hooks import directive, op_parser, op_printer
from ...ir.attributes import ArrayAttr, StringAttr, SymbolRefAttr, TypeAttr, string_attr
from ...ir.interned import joined
from ...ir.llvm_types import VOID
from ...ir.types import Type
from ...syntax.op_parser import OpParser
from ...syntax.op_printer import OpPrinter
from .. import branches, functions

_KEYWORDS = ("CConv", "TailCallKind")
_IN_SYNTAX = {
    *_KEYWORDS,
    "callee",
    "intrin",
    "var_callee_type",
    "op_bundle_sizes",
    "op_bundle_tags",
    "arg_attrs",
    "res_attrs",
}


@directive("llvm.OpBundles")
class _Bundles:
    @staticmethod
    def parse(parser: OpParser) -> tuple[Any, ...] | None:
        def bundle() -> tuple[StringAttr, Any, Any]:
            if (tag := parser.optional_string()) is None:
                raise parser.custom_error("expect operand bundle tag")
            return string_attr(tag), *branches.parse_typed_operands(parser)

        if not parser.peek("["):
            parser.set_nested_operands("op_bundle_operands", [])
            return None
        tags, operands, types = list(zip(*parser.delimited("[", bundle), strict=True)) or ((), (), ())
        return operands, types, ArrayAttr(tags) if tags else None

    @staticmethod
    def print(
        _printer: OpPrinter, operands: Sequence[Sequence[str]], types: Sequence[Sequence[Type]], tags: ArrayAttr
    ) -> str:
        bundles = zip(tags.value, operands, types, strict=True)
        texts = (
            branches.destination_text(tag.text, names, typed) + "()" * (not names) for tag, names, typed in bundles
        )
        return f"[{joined(texts)}]"


@op_parser("llvm.call", "llvm.invoke")
def _parse_call(parser: OpParser) -> None:
    for name in _KEYWORDS:
        if name in parser.spec.attributes:
            parser.keyword_attribute(name)
    start = parser.position
    if not (pointer := parser.optional_operand()):
        if not isinstance(callee := parser.attribute(), SymbolRefAttr):
            raise parser.custom_error("invalid kind of attribute specified", start)
        parser.set_attribute("callee", callee, start)
    parser.set_operands("callee_operands", [pointer, *parser.delimited("(", parser.operand, " in operand list")])
    for keyword, name in zip(("to", "unwind"), parser.spec.successors, strict=False):
        parser.expect(keyword)
        successor, operands, types = branches.parse_destination(parser)
        parser.successors[name] = [successor]
        parser.set_operands(f"{name}Operands", operands, types)
    if parser.accept("vararg"):
        parser.expect("(")
        start = parser.position
        parser.set_attribute("var_callee_type", TypeAttr(parser.type()), start)
        parser.expect(")")
    _parse_tail(parser, "callee_operands", indirect=bool(pointer))


@op_parser("llvm.call_intrinsic")
def _parse_intrinsic_call(parser: OpParser) -> None:
    start = parser.position
    parser.set_attribute("intrin", string_attr(parser.string()), start)
    parser.set_operands("args", parser.delimited("(", parser.operand))
    _parse_tail(parser, "args", indirect=False)


def _parse_tail(parser: OpParser, arguments: str, indirect: bool) -> None:
    """From the operand bundles to the signature."""
    start = parser.position
    if bundles := _Bundles.parse(parser):
        for operands, types in zip(*bundles[:2], strict=True):
            if len(operands) != len(types):
                raise parser.custom_error(
                    f"expected {len(operands)} types for operand bundle operands for operand bundle #0, "  # always 0
                    f"but actually got {len(types)}",
                    start,
                )
        parser.set_nested_operands("op_bundle_operands", bundles[0])
        parser.typed["op_bundle_operands"] = [type_ for types in bundles[1] for type_ in types]
        parser.set_attribute("op_bundle_tags", bundles[2])
    parser.attribute_dictionary()
    parser.expect(":")
    start, pointer = parser.position, [parser.type()] if indirect else []
    if indirect and not parser.accept(","):
        raise parser.custom_error("expected indirect call to have 2 trailing types", start)
    if not parser.peek("("):
        expected = "trailing function type" if indirect else "direct call to have 1 trailing types"
        raise parser.custom_error(f"expected '(': expected {expected}")
    signature = functions.parse_signature(parser, allow_names=False)
    if len(signature.results) > 1:
        raise parser.custom_error("expected function with 0 or 1 result", start)
    if VOID in signature.results:
        raise parser.custom_error("expected a non-void result type", start)
    parser.typed[arguments] = [*pointer, *signature.inputs]
    parser.typed[next(iter(parser.spec.results))] = list(signature.results)


@op_printer("llvm.call", "llvm.invoke", "llvm.call_intrinsic")
def _print_call(printer: OpPrinter) -> str:
    form = printer.form
    assert form.spec
    arguments = next(iter(form.spec.operands))
    operands, types = list(printer.named(arguments)), form.types(arguments)
    direct = form.attributes.get("callee") or form.attributes.get("intrin")
    callee, pointer = (direct.text, "") if direct else (operands.pop(0), f"{types.pop(0)}, ")
    parts = [*(form.value(name) for name in _KEYWORDS if printer.is_set(name)), f"{callee}({joined(operands)})"]
    for keyword, name, label in zip(("to", "unwind"), form.spec.forwards.values(), printer.successors, strict=False):
        parts += (keyword, branches.destination_text(label, printer.named(name), form.types(name)))
    if form.has("var_callee_type"):
        parts.append(f"vararg({form.value('var_callee_type')})")
    if form.value("op_bundle_tags"):
        name = "op_bundle_operands"
        groups = form.nested(name, printer.named(name)), form.nested(name, form.types(name))
        parts.append(_Bundles.print(printer, *groups, ArrayAttr(form.value("op_bundle_tags"))))
    inputs, results = (
        functions.with_attributes(form, "arg_attrs", types),
        functions.results_text(form, form.result_types),
    )
    return f" {' '.join(parts)}{printer.attribute_dictionary(_IN_SYNTAX)} : {pointer}({joined(inputs)}) -> {results}"

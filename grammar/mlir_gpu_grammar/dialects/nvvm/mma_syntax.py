"""The custom form that the four `nvvm.mma.*` ops share: `A[...] B[...] C[...] attributes : (a, b, c) -> result`."""

from __future__ import annotations

from ...hooks import op_parser, op_printer
from ...ir.attributes import UNIT, DictionaryAttr
from ...ir.interned import joined
from ...ir.types import I16, I32, Type
from ...problems import Code, InvalidError
from ...syntax.attribute_syntax import parse_attribute
from ...syntax.op_parser import ALL_RESULTS, OpParser
from ...syntax.op_printer import OpPrinter
from ...syntax.parameters import enum_attribute, enum_of
from ...syntax.shape import Use
from .matrix_fragments import PTX_TYPE_ATTRIBUTES, inferred_ptx_type

_KEYED_PROPERTIES = "2026-11"  # from which attributes are written as `layout_a = row`, not in the dictionary

_FRAGMENTS = {"A": "operandA", "B": "operandB", "C": "operandC"}
_SPARSE: dict[str, dict[str, Type]] = {"sparseMetadata": {"sparseMetadata": I32}, "selector": {"sparsitySelector": I32}}
_SCALES: dict[str, dict[str, Type]] = {
    f"scale{side}": {f"scale{side}Data": I32, f"byteId{side}": I16, f"threadId{side}": I16} for side in "AB"
}
# The bracketed lists that follow the fragments, each with its operands.
_LISTS = {
    "nvvm.mma.sync": {},
    "nvvm.mma.sp.sync": _SPARSE,
    "nvvm.mma.block_scale": _SCALES,
    "nvvm.mma.sp.block_scale": _SPARSE | _SCALES,
}
# Each property's keyword and attribute, in the order in which they are printed.
PROPERTIES = {
    "shape": "shape",
    "b1_op": "b1Op",
    "int_overflow": "intOverflowBehavior",
    "layout_a": "layoutA",
    "layout_b": "layoutB",
    "multiplicand_a_ptx_type": "multiplicandAPtxType",
    "multiplicand_b_ptx_type": "multiplicandBPtxType",
    "ordered_metadata": "orderedMetadata",
    "scale_vec_size": "scaleVecSize",
    "block_scale_format": "blockScaleFormat",
    "kind": "kind",
}


@op_parser(*_LISTS)
def _parse(parser: OpParser) -> None:
    name = parser.shape.name
    for keyword, operand in _FRAGMENTS.items():
        parser.set_operands(operand, _operand_list(parser, keyword))
    for keyword, operands in _LISTS[name].items():
        _parse_list(parser, keyword, operands)
    if parser.environment.since(_KEYED_PROPERTIES):
        _parse_properties(parser)
    else:
        parser.attribute_dictionary()
    _parse_signature(parser)
    _infer_ptx_types(parser)
    if name == "nvvm.mma.sp.block_scale":
        parser.shape.attributes.setdefault("orderedMetadata", UNIT)


def _operand_list(parser: OpParser, keyword: str) -> list[Use]:
    parser.expect(keyword)
    return parser.delimited("[", parser.operand, " in operand list") if parser.peek("[") else []


def _op_error(parser: OpParser, message: str, code: Code, at: str = "") -> InvalidError:
    """One that MLIR puts on the line of the op's name."""
    return parser.shape.plain_error(f"custom op '{parser.shape.name}' {message}", code, at)


def _parse_list(parser: OpParser, keyword: str, operands: dict[str, Type]) -> None:
    uses = _operand_list(parser, keyword)
    if len(uses) != len(operands):
        message = f"number of operands and types do not match: got {len(uses)} operands and {len(operands)} types"
        raise _op_error(parser, message, Code.OPERAND)
    for use, (name, type_) in zip(uses, operands.items(), strict=True):
        parser.set_operands(name, [use], [type_])


def _parse_properties(parser: OpParser) -> None:
    parser.separated(lambda: _parse_property(parser))
    for name, declared in parser.spec.attributes.items():
        if declared.required and name not in parser.shape.attributes:
            raise parser.custom_error(f"missing required property '{name}'")
    start = parser.position
    for name, value in (parser.optional_dictionary() or DictionaryAttr(())).entries:
        if name in PROPERTIES.values() or name == "operandSegmentSizes":
            message = f"inherent property '{name}' must be spelled directly in the operation syntax"
            raise parser.custom_error(message, start)
        parser.set_attribute(name, value)


def _parse_property(parser: OpParser) -> None:
    unset = parser.spec.attributes.keys() - parser.shape.attributes.keys()
    parser.before_key((keyword for keyword, name in PROPERTIES.items() if name in unset), ())
    start, keyword = parser.position, parser.keyword()
    if not (declared := parser.spec.attributes.get(PROPERTIES.get(keyword, ""))):
        raise parser.custom_error(f"unknown MMA property '{keyword}'", start)
    name, syntax = declared.name, declared.constraint.syntax
    if name in parser.shape.attributes:
        raise parser.custom_error(f"duplicate property '{name}'", start)
    if syntax == "unit":
        parser.set_attribute(name, UNIT, start)
        return
    parser.expect("=")
    parser.before_attribute(name)
    if name == "shape":
        parser.set_attribute(name, parse_attribute(parser, declared, parser.shape.name), start)
        return
    at = parser.position
    if (case := parser.optional_keyword() or parser.optional_string()) is None:
        raise parser.custom_error("expected valid keyword or string")
    if case not in enum_of(syntax, parser).cases:
        raise parser.custom_error(f"unknown enum value '{case}'", at)
    parser.set_attribute(name, enum_attribute(syntax, case, parser), start)


def _parse_signature(parser: OpParser) -> None:
    """It gives one type for all the registers of a fragment."""
    scaled = parser.shape.name.endswith("block_scale")
    parser.expect(":")
    parser.expect("(")
    start, types = parser.position, parser.types()
    if scaled and len(types) != len(_FRAGMENTS):
        raise parser.custom_error("expected exactly 3 types", start)
    parser.expect(")")
    if len(types) != len(_FRAGMENTS):
        message = f"expected one type for each operand segment but got {len(types)} types"
        raise _op_error(parser, message, Code.OPERAND)
    for operand, type_ in zip(_FRAGMENTS.values(), types, strict=True):
        parser.typed[operand] = [type_] * len(parser.uses[operand])
    parser.expect("->")
    listed = scaled and parser.peek("(")
    parser.typed[ALL_RESULTS] = parser.delimited("(", parser.type) if listed else [parser.type()]


def _infer_ptx_types(parser: OpParser) -> None:
    op = parser.shape
    for operand, name in PTX_TYPE_ATTRIBUTES.items():
        types = parser.typed[operand]
        if name in op.attributes or not types or types[0].foreign:
            continue
        # MLIR reads the multiplicands of the dense op as accumulators, so there `i32` means `s32`.
        if element := inferred_ptx_type(types[0], accumulator=op.name == "nvvm.mma.sync"):
            parser.set_attribute(name, enum_attribute("#nvvm.mma_type", element, parser))
        elif op.name.endswith("sync"):
            raise _op_error(
                parser, f"attribute {name} is not provided explicitly and cannot be inferred", Code.ATTRIBUTE
            )


@op_printer(*_LISTS)
def _print(printer: OpPrinter) -> str | None:
    op = printer.form
    # Nothing checks the fragments of a block-scaled op, so they may be empty or of mixed types.
    if any(len(set(op.types(operand))) != 1 for operand in _FRAGMENTS.values()):
        return None
    lists = {keyword: printer.named(operand) for keyword, operand in _FRAGMENTS.items()}
    for keyword, operands in _LISTS[op.name].items():
        lists[keyword] = [value for operand in operands for value in printer.named(operand)]
    gap = " " * (op.name == "nvvm.mma.sync")  # MLIR prints this one with doubled spaces
    text = "".join(f" {keyword}[{joined(values)}]{gap}" for keyword, values in lists.items())
    implied = {
        name for operand, name in PTX_TYPE_ATTRIBUTES.items() if op.value(name) == inferred_ptx_type(op.type(operand))
    }
    if printer.catalog.since(_KEYED_PROPERTIES):
        assert op.spec
        shown = (op.attributes.keys() & op.spec.attributes.keys()) - implied
        text += " " + joined(_property(printer, key, name) for key, name in PROPERTIES.items() if name in shown)
        implied |= shown
    signature = joined(op.type(operand) for operand in _FRAGMENTS.values())
    return f"{text}{printer.attribute_dictionary(implied)} : ({signature}) -> {op.type('res')}"


def _property(printer: OpPrinter, keyword: str, name: str) -> str:
    if printer.form.attributes[name] is UNIT:
        return keyword
    return f"{keyword} = {printer.attribute(name) if name == 'shape' else printer.form.value(name)}"

"""The custom pieces of the formats of the LLVM dialect's instructions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...catalog.predicates import booleans_like
from ...hooks import directive
from ...ir.attributes import DenseArrayAttr, DenseElementsAttr, IntegerAttr, StringAttr
from ...ir.interned import joined, quoted
from ...ir.llvm_types import ArrayType, PointerType, StructType, is_llvm_compatible, is_llvm_vector
from ...ir.types import I32, I64, NONE, UNKNOWN, FunctionType, Type, VectorType
from ...syntax.op_parser import OpParser
from ...syntax.op_printer import OpPrinter
from ...syntax.shape import Use
from .. import branches

DYNAMIC_INDEX = -(2**31)  # marks the place of an operand among a GEP's constant indices


def type_at(container: Type, position: Sequence[int]) -> Type | str:
    """The type of an aggregate's element, or why there is none."""
    if not is_llvm_compatible(container):
        return f"expected LLVM IR Dialect type, got '{container}'"
    for index in position:
        if not isinstance(container, ArrayType | StructType):
            return UNKNOWN if container.foreign else f"expected LLVM IR structure/array type, got: '{container}'"
        if not 0 <= index < (container.size if isinstance(container, ArrayType) else len(container.fields)):
            return f"position out of bounds: {index}"
        container = container.element if isinstance(container, ArrayType) else container.fields[index]
    return container


@directive("llvm.InsertExtractValueElementType")
class _ElementType:
    @staticmethod
    def parse(parser: OpParser, container: Type, position: DenseArrayAttr) -> tuple[Type]:
        if isinstance(element := type_at(container, position.value), str):
            raise parser.late_error(element, parser.shape.span_of("position")[0])
        return (element,)

    @staticmethod
    def print(*_: object) -> str:
        return ""


@directive("llvm.ShuffleType")
class _ShuffleType:
    @staticmethod
    def parse(parser: OpParser, operand: Type, mask: DenseArrayAttr) -> tuple[Type]:
        if operand.foreign:
            return (UNKNOWN,)
        if not isinstance(operand, VectorType) or not is_llvm_vector(operand):
            raise parser.late_error("expected an LLVM compatible vector type", parser.shape.name_span[0])
        return (VectorType((len(mask.value),), operand.element, True, operand.scalable),)

    print = _ElementType.print


@directive("llvm.GEPIndices")
class _GepIndices:
    @staticmethod
    def parse(parser: OpParser) -> tuple[list[Use], DenseArrayAttr]:
        def index() -> Use | int:
            start, number = parser.position, parser.optional_integer()
            if number is not None and not DYNAMIC_INDEX <= number < -DYNAMIC_INDEX:
                raise parser.custom_error("integer value too large", start)
            return parser.operand() if number is None else number

        indices = parser.separated(index)
        constants = tuple(DYNAMIC_INDEX if isinstance(each, Use) else each for each in indices)
        return [each for each in indices if isinstance(each, Use)], DenseArrayAttr(I32, constants)

    @staticmethod
    def print(_printer: OpPrinter, operands: Sequence[str], constants: DenseArrayAttr) -> str:
        dynamic = iter(operands)
        return joined(next(dynamic) if index == DYNAMIC_INDEX else index for index in constants.value)


@directive("llvm.Predicate")
class _Predicate:
    @staticmethod
    def parse(parser: OpParser) -> tuple[IntegerAttr]:
        start, enum = parser.position, parser.environment.enum(parser.spec.attributes["predicate"].constraint.enum)
        if not isinstance(name := parser.attribute(NONE), StringAttr):
            raise parser.custom_error("invalid kind of attribute specified", start)
        if name.value not in enum.cases:
            raise parser.custom_error(f"'{name.value}' is an incorrect value of the 'predicate' attribute", start)
        return (IntegerAttr(I64, enum.cases[name.value]),)

    @staticmethod
    def print(printer: OpPrinter, _predicate: IntegerAttr) -> str:
        return quoted(printer.form.value("predicate"))


@directive("llvm.ComparedType")
class _ComparedType:
    @staticmethod
    def parse(parser: OpParser) -> tuple[Type, Type]:
        start = parser.position
        if not is_llvm_compatible(type_ := parser.type()):
            raise parser.custom_error("expected LLVM dialect-compatible type", start)
        return type_, UNKNOWN if type_.foreign else booleans_like(type_)

    @staticmethod
    def print(_printer: OpPrinter, compared: Type, _result: Type) -> str:
        return compared.text


@directive("llvm.AllocaType")
class _AllocaType:
    @staticmethod
    def parse(parser: OpParser) -> tuple[Type, Type]:
        start, type_, attributes = parser.position, parser.type(), parser.shape.attributes
        if alignment := attributes.get("alignment"):
            if not isinstance(alignment, IntegerAttr):
                raise parser.custom_error("expected integer alignment", parser.shape.name_span[0])
            if not alignment.value:
                del attributes["alignment"]
        if not isinstance(type_, FunctionType) or (len(type_.inputs), len(type_.results)) != (1, 1):
            raise parser.custom_error("expected trailing function type with one argument and one result", start)
        if not isinstance(type_.results[0], PointerType) and not type_.results[0].foreign:
            del attributes["elem_type"]  # so that the message is MLIR's, which keeps it only for a pointer
        return type_.inputs[0], type_.results[0]

    @staticmethod
    def print(_printer: OpPrinter, size: Type, result: Type) -> str:
        return FunctionType((size,), (result,)).text


@directive("llvm.SwitchOpCases")
class _SwitchCases:
    @staticmethod
    def parse(parser: OpParser, type_: Type) -> tuple[Any, ...]:
        cases = parser.delimited("[", lambda: branches.parse_case(parser))
        values = branches.case_values(type_, [value for value, _ in cases])
        return values, *branches.columns([destination for _, destination in cases])

    @staticmethod
    def print(_printer: OpPrinter, _type: Type, values: DenseElementsAttr | None, *destinations: Any) -> str:
        return "[" + ",".join(f"\n  {case}" for case in branches.case_texts(values, *destinations)) + "\n]"


@directive("llvm.IndirectBrOpSucessors")
class _IndirectDestinations:
    @staticmethod
    def parse(parser: OpParser, _address: Type) -> tuple[Any, ...]:
        return branches.columns(parser.delimited("[", lambda: branches.parse_destination(parser)))

    @staticmethod
    def print(_printer: OpPrinter, _address: Type, *columns: Any) -> str:
        rows = ",".join(f"\n{branches.destination_text(*row)}" for row in zip(*columns, strict=True))
        return f"[{rows}\n]" if rows else "[]"


@directive("llvm.Clauses")
class _LandingPadClauses:
    @staticmethod
    def parse(parser: OpParser) -> tuple[list[Use], list[Type]]:
        operands, types = [], []
        while parser.accept("("):
            if not parser.accept("filter"):
                parser.expect("catch")
            operands.append(parser.operand())
            types.append(parser.colon_type())
            parser.expect(")")
        return operands, types

    @staticmethod
    def print(_printer: OpPrinter, operands: Sequence[str], types: Sequence[Type]) -> str:
        clauses = zip(operands, types, strict=True)
        return " ".join(f"({'filter' if isinstance(t, ArrayType) else 'catch'} {name} : {t})" for name, t in clauses)

from __future__ import annotations

from typing import Any

from ..hooks import directive, rule
from ..ir.attributes import DenseElementsAttr, wrapped
from ..ir.types import I64, IntegerType, Type
from ..syntax.op_parser import OpParser
from ..syntax.op_printer import OpPrinter
from . import branches

rule("cf.cond_br")(branches.check_weights)
rule("cf.switch")(branches.check_case_values)


@directive("cf.SwitchOpCases")
class _SwitchCases:
    @staticmethod
    def parse(parser: OpParser, flag: Type) -> tuple[Any, ...]:
        parser.expect("default")
        parser.expect(":")
        default, values, destinations = branches.parse_destination(parser, allow_empty=False), [], []
        while parser.accept(","):
            start = parser.position
            value, destination = branches.parse_case(parser)
            if not _fits(value, flag) and parser.environment.since("2026-11"):
                raise parser.custom_error(f"case value is out of range for '{flag}'", start)
            if value != wrapped(I64, value) and not parser.environment.since("2026-11"):
                raise parser.custom_error("integer value too large", start)
            values.append(value)
            destinations.append(destination)
        return *default, branches.case_values(flag, values), *branches.columns(destinations)

    @staticmethod
    def print(
        _printer: OpPrinter,
        _flag: Type,
        label: str,
        operands: list[str],
        types: list[Type],
        values: DenseElementsAttr | None,
        *destinations: Any,
    ) -> str:
        default = f"default: {branches.destination_text(label, operands, types)}"
        cases = branches.case_texts(values, *destinations)
        return ",\n".join(f"  {case}" for case in (default, *cases)) + "\n" * bool(cases)


def _fits(value: int, flag: Type) -> bool:
    """As either a signed or an unsigned number."""
    return not isinstance(flag, IntegerType) or -(2**flag.width) <= 2 * value < 2 ** (flag.width + 1)

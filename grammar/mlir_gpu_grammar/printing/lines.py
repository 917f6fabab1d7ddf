"""Lays out an op, its regions and their blocks as indented lines, for any IR that can name its values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..catalog import Catalog, dialect_of
from ..document.tree import Operation
from ..ir.interned import joined
from ..ir.types import Type
from ..pacing import checkpoint
from ..syntax.cursor import REGION_MARK
from ..syntax.form import OpForm
from ..syntax.op_format import custom_text
from ..syntax.op_printer import OpPrinter

INDENT = "  "


class Line(NamedTuple):
    text: str
    origin: Operation | None


class NamedBlock(NamedTuple):
    label: str
    arguments: Sequence[tuple[str, Type]]
    ops: Sequence[NamedOp]


class NamedOp(NamedTuple):
    form: OpForm
    origin: Operation | None
    results: Sequence[str] = ()  # such as `%a` or `%b:2`
    operands: Sequence[str] = ()
    successors: Sequence[str] = ()
    regions: Sequence[Sequence[NamedBlock]] = ()
    verbatim: str = ""  # its text from its name on, with a `REGION_MARK` for each region, if that is to be kept


@dataclass
class LinePrinter:
    catalog: Catalog
    generic: bool = False

    def op(self, op: NamedOp, default_dialect: str = "builtin", indent: str = "") -> list[Line]:
        shown: list[_Shown] = []
        text, inner_dialect = self._text(op, default_dialect, [_Region(blocks, shown) for blocks in op.regions])
        head, *tails = (f"{joined(op.results)} = {text}" if op.results else text).split(REGION_MARK)
        lines = [Line(indent + line, op.origin) for line in head.split("\n")]
        for region, tail in zip(shown, tails, strict=True):
            lines += self._region(region, inner_dialect, indent)
            lines += [Line(indent + line, op.origin) for line in tail.split("\n")]
        return lines

    def _text(self, op: NamedOp, default_dialect: str, regions: Sequence[_Region]) -> tuple[str, str]:
        """Also the dialect whose name may be left out in its regions."""
        if op.verbatim:
            for region in regions:
                region.text()
            return op.verbatim, ""
        form = op.form
        printer = OpPrinter(form, self.catalog, op.operands, op.successors, regions)
        custom = None if self.generic else custom_text(printer)
        if custom is None or form.spec is None:
            return printer.generic(), ""
        short = dialect_of(form.name) == default_dialect and form.name.count(".") == 1
        return (form.name.partition(".")[2] if short else form.name) + custom, form.spec.default_dialect

    def _region(self, region: _Shown, default_dialect: str, indent: str) -> list[Line]:
        lines: list[Line] = []
        for number, (label, arguments, ops) in enumerate(region.blocks):
            # Without its label, an empty entry block would be no block at all in the generic form.
            if number or (region.entry_label and label and (arguments or (self.generic and not ops))):
                listed = joined(f"{name}: {type_}" for name, type_ in arguments)
                lines.append(Line(f"{indent}{label}({listed}):" if listed else f"{indent}{label}:", None))
            hidden = not region.terminator and ops and ops[-1].form.has_trait("Terminator")
            for op in ops[:-1] if hidden else ops:
                checkpoint()
                lines += self.op(op, default_dialect, indent + INDENT)
        return lines


class _Shown(NamedTuple):
    blocks: Sequence[NamedBlock]
    entry_label: bool
    terminator: bool


@dataclass
class _Region:
    """Gives an op's printer a mark in place of its text, and notes how it is to be shown."""

    blocks: Sequence[NamedBlock]
    shown: list[_Shown]  # of all the op's regions, in the order that they are printed

    @property
    def empty(self) -> bool:
        return not self.blocks

    @property
    def arguments(self) -> Sequence[tuple[str, Type]]:
        return self.blocks[0].arguments if self.blocks else ()

    @property
    def op_count(self) -> int:
        return len(self.blocks[0].ops) if self.blocks else 0

    def text(self, entry_label: bool = True, terminator: bool = True) -> str:
        self.shown.append(_Shown(self.blocks, entry_label, terminator))
        return f"{{{REGION_MARK}}}"

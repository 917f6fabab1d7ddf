"""Writes a draft in the place of its op. What the op's regions hold stays, but for what its new form needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from mlir_gpu_grammar.catalog import catalog, dialect_of
from mlir_gpu_grammar.document.buffer import Buffer, Position, Range
from mlir_gpu_grammar.document.masking import mask
from mlir_gpu_grammar.document.scanner import Statement
from mlir_gpu_grammar.document.tree import Block, Operation, Region
from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.ir.types import Type
from mlir_gpu_grammar.printing.files import implied_terminator, unused_label
from mlir_gpu_grammar.printing.lines import INDENT, LinePrinter
from mlir_gpu_grammar.syntax.cursor import REGION_MARK
from mlir_gpu_grammar.syntax.lexical import STRING
from mlir_gpu_grammar.syntax.op_format import custom_text
from mlir_gpu_grammar.syntax.op_printer import OpPrinter
from mlir_gpu_grammar.syntax.shape import Shape

from ..edits import Edit
from . import splicing
from .draft import Draft

_SPACES = re.compile(rf"({STRING}|\n *)|  +")  # MLIR prints some ops with double spaces
Spelling = Callable[[Any], Any]  # gives the type or attribute to print in the place of one


class _Shown(NamedTuple):
    region: Region
    entry_label: bool
    terminator: bool


@dataclass
class _Region:
    """Gives the op's printer a mark in place of its text, and notes how it is to be shown."""

    region: Region
    arguments: Sequence[tuple[str, Type]]
    shown: list[_Shown]

    @property
    def empty(self) -> bool:
        return not self.region.block_count

    @property
    def op_count(self) -> int:
        block = self.region.first_block
        return len(block.operations) + bool(block.implied_terminator) if block else 0

    def text(self, entry_label: bool = True, terminator: bool = True) -> str:
        self.shown.append(_Shown(self.region, entry_label, terminator))
        return f"{{{REGION_MARK}}}"


class Writing:
    """One way to write a draft. Its text is for the caller to check, before it asks for the edits."""

    def __init__(self, draft: Draft, old: Shape, version: str, generic: bool, spell: Spelling, types: Spelling) -> None:
        """`types` takes those of the regions' arguments to the `version`."""
        self._draft, self._op, self._version, self._generic = draft, draft.op, version, generic
        self._shown: list[_Shown] = []
        self._arguments = {
            region: [(value.name, spell(types(value.types[0]))) for value in block.arguments] if block else []
            for region in self._op.regions
            for block in [region.first_block]
        }
        form = draft.form(version)
        form.attributes = {name: spell(value) for name, value in form.attributes.items()}
        form.operand_types, form.result_types = [*map(spell, form.operand_types)], [*map(spell, form.result_types)]
        regions = [_Region(region, self._arguments[region], self._shown) for region in self._op.regions]
        labels = [successor.label for successor in old.successors]
        printer = OpPrinter(form, catalog(version), draft.operand_texts, labels, regions)
        name = old.text[slice(*old.name_span)] if not old.generic and old.name == draft.name else draft.name
        custom = None if generic else custom_text(printer)
        self.possible = generic or custom is not None
        self.text = f"{joined(draft.result_names)} = " * bool(draft.result_names)
        self.text += printer.generic() if custom is None else name + _SPACES.sub(lambda found: found[1] or " ", custom)
        assert form.spec
        self._inner_dialect = self._op.region.default_dialect if generic else form.spec.default_dialect

    def masked(self) -> tuple[str, tuple[str, ...]]:
        lines = [mask(line) for line in self.text.split("\n")]
        return "\n".join(line[0] for line in lines), tuple(name for line in lines for name in line[1])

    def edits(self, buffer: Buffer) -> list[Edit] | None:
        """None if the regions that hold something would have to move, or their results lack names."""
        op = self._op
        filled = [region for region in op.written_regions if region.items]
        if filled != [shown.region for shown in self._shown if shown.region.items]:
            return None
        if self._generic and op.has_trait("YieldsLastResults") and any(map(_yields_nameless, filled)):
            return None
        openers = [op.written_regions.index(region) for region in filled]
        bounds = zip([0, *(at + 1 for at in openers)], [*openers, -1], strict=True)
        ranges = [self._range(op.statements[first], op.statements[last], buffer) for first, last in bounds]
        locations = self._argument_locations(ranges, buffer)
        indent, edits = splicing.indent_of(op.head, buffer), list[Edit]()
        head, *tails = (
            splicing.with_argument_locations(self.text, locations).replace("\n", "\n" + indent).split(REGION_MARK)
        )
        pieces = [head]
        for shown, tail in zip(self._shown, tails, strict=True):
            label, terminator = self._missing_label(shown, locations), self._missing_terminator(shown)
            if shown.region.items:
                edits += self._region_edits(shown, label, terminator, buffer)
                pieces.append(tail)
            else:
                lines = "".join(f"\n{indent}{line}" for line in [*label, *terminator])
                pieces[-1] += (f"{lines}\n{indent}" if lines else "") + tail
        pieces[-1] += splicing.trailing_location(splicing.code_in(ranges[-1], buffer))
        for range_, piece in zip(ranges, pieces, strict=True):
            edits += splicing.replacement(range_, piece, buffer)
        return edits

    @staticmethod
    def _range(first: Statement, last: Statement, buffer: Buffer) -> Range:
        return Range(splicing.start_of(first, buffer), splicing.end_of(last, buffer))

    def _argument_locations(self, own: list[Range], buffer: Buffer) -> dict[str, str]:
        labels = [label.head for shown in self._shown if (label := self._surplus_label(shown))]
        texts = (splicing.code_in(each, buffer) for each in (*own, *(self._range(at, at, buffer) for at in labels)))
        arguments = {name for listed in self._arguments.values() for name, _ in listed}
        found = (splicing.argument_locations(text) for text in texts if arguments and "loc" in text)
        return {name: location for each in found for name, location in each.items() if name in arguments}

    def _surplus_label(self, shown: _Shown) -> Block | None:
        block = shown.region.first_block
        return block if block and block.shape and not shown.entry_label else None

    def _missing_label(self, shown: _Shown, locations: dict[str, str]) -> list[str]:
        region, block = shown.region, shown.region.first_block
        if not block or block.shape or not shown.entry_label:
            return []
        if listed := joined(f"{name}: {type_}{locations.get(name, '')}" for name, type_ in self._arguments[region]):
            return [f"{unused_label(region)}({listed}):"]
        # Without its label, an empty entry block would be no block at all in the generic form.
        return [f"{unused_label(region)}:"] * (self._generic and not block.last and not block.implied_terminator)

    def _missing_terminator(self, shown: _Shown) -> list[str]:
        block = shown.region.first_block
        terminator = implied_terminator(block) if block and self._generic else None
        lines = LinePrinter(catalog(self._version), generic=True).op(terminator, indent=INDENT) if terminator else []
        return [line.text for line in lines]

    def _region_edits(self, shown: _Shown, label: list[str], terminator: list[str], buffer: Buffer) -> Iterator[Edit]:
        region, indent = shown.region, splicing.indent_of(self._op.head, buffer)
        at = self._op.written_regions.index(region)
        opener, closer = self._op.statements[at : at + 2]
        for lines, following, line in (
            (label, region.items[0].head, splicing.end_of(opener, buffer).line + 1),
            (terminator, closer, buffer.line_of(closer.order)),
        ):
            if lines and following.leads:
                yield splicing.insertion(Position(line, 0), "".join(f"{indent}{each}\n" for each in lines))
            elif lines:
                yield splicing.lines_before(following, [each.strip() for each in lines], buffer)
        if surplus := self._surplus_label(shown):
            yield splicing.removal(surplus.head, surplus.head, buffer)
        last = region.items[-1]
        if not shown.terminator and isinstance(last, Operation) and _goes_without_saying(last):
            yield splicing.removal(last.head, last.tail, buffer)
        if region.default_dialect != self._inner_dialect:
            for op in _relying_on_default(region, self._inner_dialect):
                yield splicing.insertion(op.head.position(op.shape.name_span[0], buffer), f"{dialect_of(op.name)}.")


def _yields_nameless(region: Region) -> bool:
    last = region.entry.last
    return bool(last and last.shape.result_types and not last.results)


def _goes_without_saying(op: Operation) -> bool:
    implicit = op.parent and op.parent.shape.spec and op.parent.shape.spec.implicit_terminator == op.name
    says_more = op.names or op.shape.attributes or op.regions or op.tail.location or splicing.trailing_location(op.text)
    return bool(implicit and op.shape.generic and not says_more)


def _relying_on_default(region: Region, new_default: str) -> Iterator[Operation]:
    """The ops whose names lack a dialect that will no longer be implied. A generic op passes its own default on."""
    for op in region.items:
        if isinstance(op, Operation):
            shape = op.shape
            if shape.generic:
                for inner in op.written_regions:
                    yield from _relying_on_default(inner, new_default)
            elif shape.name_span[1] - shape.name_span[0] < len(shape.name) and dialect_of(shape.name) != new_default:
                yield op

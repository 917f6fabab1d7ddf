"""The word at the cursor, and the text of its statement on either side."""

from __future__ import annotations

import re
from functools import cached_property

from mlir_gpu_grammar.catalog.specs import OpSpec
from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.layout import Kind
from mlir_gpu_grammar.document.masking import code_of, masked_column
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.syntax.cursor import REGION_MARK
from mlir_gpu_grammar.syntax.lexical import STRING
from mlir_gpu_grammar.syntax.probe import Expectations, expectations_in_operation, expectations_in_other, open_brackets
from mlir_gpu_grammar.syntax.shape import Shape
from mlir_gpu_grammar.syntax.statements import read_operation

_UP_TO_OPEN_STRING = re.compile(rf'(?>[^"]++|{STRING})*+')
_WORD_BACKWARDS = re.compile(r"\d*#[\w$.-]+%|[\w$.-]*[%^#!]|[\w$.]*@?", re.ASCII)
_DIMENSIONS = re.compile(r"(?:(?:\d+|(?<=[?*\]]))x)*")
_WORD_ON = re.compile(r"[\w$.]*", re.ASCII)
_NAME_ON = re.compile(r"(?:[\w$.]|-(?!>))*(?:#\d+)?", re.ASCII)
_STRING_ON = re.compile(r'[\w$.-]*"?', re.ASCII)
_ONLY_RESULTS = re.compile(r"(?:%[\s\d:,%]*=)?\s*")
_BODY_BRACE = re.compile(r"(?<!attributes)(?<![=<\[\s])\s*\{$")
_DANGLING = (",", "=", ":", "->")


class Site:
    def __init__(self, document: Document, position: Position) -> None:
        line, column = document.buffer.clamp(position)
        self.document, self.line = document, document.buffer.lines[line]
        self.in_comment = column > len(code_of(self.line))
        start = _end(_UP_TO_OPEN_STRING, self.line[:column], 0)
        if start == column:
            start -= _end(_WORD_BACKWARDS, self.line[:column][::-1], 0)
            start = _end(_DIMENSIONS, self.line[:column], start)
        self.typed = self.line[start:column]  # with its sigil or opening quote
        self.sigil = self.typed[:1] if self.typed[:1] in '%^@#!"' else ""
        rest = _STRING_ON if self.sigil == '"' else _NAME_ON if self.sigil else _WORD_ON
        self.word = Range(Position(line, start), Position(line, _end(rest, self.line, column)))
        self.statement = document.statement_at(self.word.start)
        self.section = document.section_at(self.word.start)
        self.catalog = self.section.catalog
        self.environment = self.section.readings.environment
        offset, self._past_end = self._offset(self.word.start)
        self._text = self.statement.node.text if self.statement.node else ""
        self.before = self._text[:offset] + " " * self._past_end  # masked, as the parser reads it

    @cached_property
    def after(self) -> str:
        offset, _ = self._offset(self.word.end)
        return self._text[max(offset, len(self.before) + (self.sigil == "%")) :]

    @cached_property
    def op(self) -> Operation | None:
        node = self.statement.node
        return node if isinstance(node, Operation) and not self.in_new_region else None

    @property
    def spec(self) -> OpSpec | None:
        return self.op.shape.spec if self.op else None

    @property
    def leads_line(self) -> bool:
        return not self.line[: self.word.start.column].strip()

    @property
    def in_new_region(self) -> bool:
        """Whether it follows a `{` that opens a region. The scanner takes one that is still empty for a dictionary."""
        before, node = self.before.rstrip(), self.statement.node
        if self.statement.opens and len(before) >= self._statement_end:
            return True
        may_have_regions = isinstance(node, Operation) and (not node.shape.spec or bool(node.shape.spec.regions))
        return may_have_regions and self.leads_line and bool(_BODY_BRACE.search(before[-20:]))

    @property
    def at_op_name(self) -> bool:
        """Behind the results, if there are any."""
        return self.statement.kind is Kind.OP and bool(_ONLY_RESULTS.fullmatch(self.before))

    @cached_property
    def may_start_statement(self) -> bool:
        """Half a name on a new line counts as a part of the statement before, until it has a dot."""
        if self.in_new_region or not self.before.strip():
            return True
        if self.statement.kind is Kind.LABEL:
            return self._past_end and self.before.rstrip().endswith(":") and not open_brackets(self.before)
        return self.leads_line and not self.before.rstrip().endswith(_DANGLING) and not open_brackets(self.before)

    @cached_property
    def expectations(self) -> Expectations:
        if self.op:
            return expectations_in_operation(self.before, self.op.region.default_dialect, self.environment)
        return expectations_in_other(self.before, self.environment)

    def shape_with(self, word: str) -> Shape | None:
        """The op as it would be with this word at the cursor, if that makes it whole."""
        if not self.op:
            return None
        shape = read_operation(self.before + word + self.after, self.op.region.default_dialect, self.environment)
        return None if shape.opaque else shape

    @property
    def _statement_end(self) -> int:
        return self._statement_start + len(self.statement.text)

    @property
    def _statement_start(self) -> int:
        statements = self.statement.node.statements if self.statement.node else (self.statement,)
        return sum(len(each.text + REGION_MARK) for each in statements[: statements.index(self.statement)])

    def _offset(self, position: Position) -> tuple[int, bool]:
        """In the text of the statement's node, and whether the position lies beyond that offset."""
        statement = self.statement
        number = position.line - self.document.buffer.line_of(statement.order)
        *earlier, rest = statement.text.split("\n", number)
        start = self._statement_start + len(statement.text) - len(rest)
        if len(earlier) < number:
            return start + len(rest), True
        column = masked_column(self.line, position.column) - statement.column * (not earlier)
        length = len(rest.partition("\n")[0])
        return start + min(column, length), column > length


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start

"""A file that the client has open, and its data as the protocol spells them."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import compress, count
from operator import ne

from lsprotocol import types as lsp

from mlir_gpu_grammar.document.buffer import Position, Range, split_lines
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.problems import Code, Severity

from ..features.edits import Edit
from ..settings import Settings
from ..source_file import SourceFile
from .client_text import ClientText
from .positions import Json, Positions


@dataclass
class OpenFile:
    uri: str
    version: int
    source: SourceFile
    positions: Positions
    client_text: ClientText
    checked_under: object = None  # the settings in force when all checks last started
    changes: list[lsp.TextDocumentContentChangeEvent] = field(default_factory=list)  # not yet made
    fault: Diagnostic | None = None  # while there is one, only the buffer is right
    slow_requests: Counter[str] = field(default_factory=Counter)  # how many times in a row

    @classmethod
    def of(cls, item: lsp.TextDocumentItem, surroundings: Settings, encoding: str) -> OpenFile:
        def holding(text: str) -> OpenFile:
            source = SourceFile(text, surroundings)
            positions = Positions(source.document.buffer.lines, encoding)
            return cls(item.uri, item.version, source, positions, ClientText(text, source.document.buffer))

        try:
            return holding(item.text)
        except Exception:  # an edit contains the fault, and keeps the text for those that follow
            file = holding("")
            file.note(lsp.TextDocumentContentChangeWholeDocument(item.text))
            file.catch_up()
            return file

    @property
    def document(self) -> Document:
        return self.source.document

    def stamp(self) -> object:
        """Changes with anything that an answer about it rests on."""
        return self.version, self.document, self.document.revision, self.source.settings

    def note(self, change: lsp.TextDocumentContentChangeEvent) -> None:
        if isinstance(change, lsp.TextDocumentContentChangeWholeDocument):
            self.changes.clear()
        self.changes.append(change)

    def catch_up(self) -> None:
        """A fault of ours on the way costs the tree, and never the text."""
        changes, self.changes = self.changes, []
        for change in changes:
            if isinstance(change, lsp.TextDocumentContentChangePartial):
                edit = self.client_text.follow(self.positions.range_from_client(change.range), change.text)
            else:
                edit = _difference(self.document.buffer.lines, split_lines(change.text))
                self.client_text = ClientText(change.text, self.document.buffer)
            if not self.fault:
                with self._contained():
                    self.document.change_text(*edit)
            if self.fault:  # it came from reading an earlier change
                self.document.buffer.replace(*edit)
        if not self.fault:
            with self._contained():
                self.source.settle()
        if self.fault:
            self.read_again()

    def read_again(self) -> None:
        self.fault = None
        with self._contained():
            self.source.read_again()

    def findings(self) -> list[Json]:
        if not self.fault:
            with self._contained():
                return self.diagnostics(self.source.diagnostics())
        return self.diagnostics(filter(None, [self.fault]))

    @contextmanager
    def _contained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            logging.getLogger(__name__).exception("%s could not be checked; please report it", self.uri)
            start, message = Position(0, 0), f"mlir-gpu failed on this file ({error!r}); please report it"
            self.fault = Diagnostic(Range(start, start), Severity.WARNING, Code.INTERNAL, message)

    def range(self, range_: Range) -> Json:
        return self.positions.range_to_client(range_)

    def location(self, range_: Range) -> Json:
        return {"uri": self.uri, "range": self.range(range_)}

    def edits(self, edits: Iterable[Edit]) -> list[Json]:
        return [{"range": self.range(range_), "newText": text} for range_, text in map(self.client_text.fitted, edits)]

    def diagnostics(self, found: Iterable[Diagnostic]) -> list[Json]:
        return [
            {"range": self.range(range_), "message": message, "severity": severity, "code": code, "source": "mlir-gpu"}
            for range_, severity, code, message in found
        ]


def _difference(old: Sequence[str], new: Sequence[str]) -> Edit:
    """From the first line that differs to the last, so that a client that sends whole texts gets quick edits too."""
    most = min(len(old), len(new)) - 1
    before = min(most, next(compress(count(), map(ne, old, new)), most))
    after = min(most - before, next(compress(count(), map(ne, reversed(old), reversed(new))), most))
    last = len(old) - 1 - after
    return Edit(Range(Position(before, 0), Position(last, len(old[last]))), "\n".join(new[before : len(new) - after]))

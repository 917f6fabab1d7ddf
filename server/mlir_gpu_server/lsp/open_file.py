"""A file that the client has open, and its data as the protocol spells them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from mlir_gpu_grammar.document.buffer import Range
from mlir_gpu_grammar.document.document import Diagnostic, Document

from ..features.edits import Edit
from ..source_file import SourceFile
from .positions import Json, Positions


@dataclass
class OpenFile:
    uri: str
    version: int
    source: SourceFile
    positions: Positions
    line_end: str
    checked_under: object = None  # the settings in force when all checks last started

    @property
    def document(self) -> Document:
        return self.source.document

    def stamp(self) -> object:
        """Changes with anything that an answer about it rests on."""
        return self.version, self.document, self.document.revision, self.source.settings

    def range(self, range_: Range) -> Json:
        return self.positions.range_to_client(range_)

    def location(self, range_: Range) -> Json:
        return {"uri": self.uri, "range": self.range(range_)}

    def edits(self, edits: Iterable[Edit]) -> list[Json]:
        return [{"range": self.range(range_), "newText": text.replace("\n", self.line_end)} for range_, text in edits]

    def diagnostics(self, found: Iterable[Diagnostic]) -> list[Json]:
        return [
            {"range": self.range(range_), "message": message, "severity": severity, "code": code, "source": "mlir-gpu"}
            for range_, severity, code, message in found
        ]

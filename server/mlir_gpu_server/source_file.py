"""A document under its settings: what both the language server and the command line work on."""

from __future__ import annotations

from mlir_gpu_grammar.document.buffer import Buffer, Position, Range
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.problems import Code, Severity
from mlir_gpu_lowering.backend.options import Options

from .features import expectations
from .settings import Settings, from_comment


class SourceFile:
    def __init__(self, text: str, surroundings: Settings, flags: Settings | None = None) -> None:
        """`flags` win over the file's own comment, and that wins over the `surroundings`."""
        self._surroundings = surroundings
        self._flags = flags or Settings()
        buffer = Buffer(text)
        self._read_settings(buffer)
        self.document = Document(buffer, self.settings.pinned_version)

    def edit(self, range_: Range, text: str) -> None:
        self.document.edit(range_, text)
        self.configure(self._surroundings)

    def configure(self, surroundings: Settings) -> None:
        self._surroundings = surroundings
        self._read_settings(self.document.buffer)
        if self.settings.pinned_version != self.document.version:
            self.document = Document(self.document.buffer, self.settings.pinned_version)

    def diagnostics(self) -> list[Diagnostic]:
        return self._enabled(expectations.as_shown(self.document, self._complaints + self.document.diagnostics()))

    def surprises(self) -> list[Diagnostic]:
        """For a lit test, what differs from its expectations."""
        return expectations.surprises(self.document, self._enabled(self._complaints + self.document.diagnostics()))

    def _enabled(self, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
        disabled = self.settings.disabled_codes or ()
        return [each for each in diagnostics if each.code not in disabled]

    def options(self, level: int | None = None, target: str | None = None) -> Options:
        """For the back end. A target in the IR ranks between the file's comment and its surroundings."""
        return Options(level, target or self._own.target, self._surroundings.target)

    def _read_settings(self, buffer: Buffer) -> None:
        own, self._complaints = Settings(), list[Diagnostic]()
        for number in buffer.marked_lines("mlir-gpu:"):
            line = buffer.lines[number]
            start = len(code_of(line))
            settings, complaints = from_comment(line[start:])
            where = Range(Position(number, start), Position(number, len(line)))
            self._complaints += (Diagnostic(where, Severity.WARNING, Code.SETTING, text) for text in complaints)
            own = own.over(settings)
        self._own = self._flags.over(own)
        self.settings = self._own.over(self._surroundings)

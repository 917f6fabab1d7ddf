"""A document under its settings: what both the language server and the command line work on."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from mlir_gpu_grammar.document.buffer import Buffer, Position, Range
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.problems import Code, Severity
from mlir_gpu_lowering.backend.options import Options

from .features import expectations
from .lingering import Lingering
from .settings import Settings, from_comment

if TYPE_CHECKING:
    from .hazards.finder import Finder


class SourceFile:
    def __init__(self, text: str, surroundings: Settings, flags: Settings | None = None) -> None:
        """`flags`, or a choice in the editor, win over the file's own comment, and that over the `surroundings`."""
        self._surroundings = surroundings
        self.flags = flags or Settings()
        buffer = Buffer(text)
        self._read_settings(buffer)
        self.document = Document(buffer, self.settings.pinned_version)
        self.hazards = Lingering(buffer)
        self.back_end_warnings = self.kernel_usage = Lingering(buffer)  # as of the last open or save

    def settle(self) -> None:
        """After the document's text has changed."""
        self.document.settle()
        self.configure(self._surroundings)

    def read_again(self) -> None:
        """From its text alone, after a fault of ours."""
        self._read_settings(self.document.buffer)
        self.document = Document(self.document.buffer, self.settings.pinned_version)

    def configure(self, surroundings: Settings) -> None:
        self._surroundings = surroundings
        self._read_settings(self.document.buffer)
        if self.settings.pinned_version != self.document.version:
            self.document = Document(self.document.buffer, self.settings.pinned_version)

    def in_force(self) -> object:
        """Changes with any setting that a check rests on, and with a target's rank against the IR's."""
        return self.settings, self.options()

    def forget_back_end(self) -> None:
        self.back_end_warnings = self.kernel_usage = Lingering(self.document.buffer)

    def find_hazards(self) -> bool:
        """Whether they differ from those that `diagnostics` gave until now."""
        old, new = list(self.hazards), self._finder.find(self.document, self.options())
        self.hazards = Lingering(self.document.buffer, new)
        return old != new

    def diagnostics(self) -> list[Diagnostic]:
        """Every error, with the warnings of the slower checks as far as those have run."""
        found = sorted([*self._complaints, *self.document.diagnostics(), *self.hazards, *self.back_end_warnings])
        return self._enabled(expectations.as_shown(self.document, found))

    def surprises(self) -> list[Diagnostic]:
        """For a lit test, what differs from its expectations."""
        return expectations.surprises(self.document, self._enabled(self._complaints + self.document.diagnostics()))

    def options(self, level: int | None = None, target: str | None = None) -> Options:
        """For the back end. A target in the IR ranks between the file's comment and its surroundings."""
        return Options(level, target or self._own.target, self._surroundings.target)

    @cached_property
    def _finder(self) -> Finder:
        from .hazards.finder import Finder  # it loads much that the first diagnostics do not need

        return Finder()

    def _enabled(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        disabled = self.settings.disabled_codes or ()
        return [each for each in diagnostics if each.code not in disabled and not self._is_silenced(each)]

    def _is_silenced(self, diagnostic: Diagnostic) -> bool:
        """By a comment on any line of its statement. An error is not, since MLIR would still stop at it."""
        if not self._silenced or diagnostic.severity == Severity.ERROR:
            return False
        statement = self.document.statement_at(diagnostic.range.start)
        first = self.document.buffer.line_of(statement.order)
        lines = diagnostic.range.start.line, *range(first, first + statement.line_count)
        return any((line, diagnostic.code) in self._silenced for line in lines)

    def _read_settings(self, buffer: Buffer) -> None:
        own, self._complaints, self._silenced = Settings(), list[Diagnostic](), set[tuple[int, str]]()
        for number in buffer.marked_lines("mlir-gpu:"):
            line = buffer.lines[number]
            start = len(code_of(line))
            settings, complaints = from_comment(line[start:])
            where = Range(Position(number, start), Position(number, len(line)))
            self._complaints += (Diagnostic(where, Severity.WARNING, Code.SETTING, text) for text in complaints)
            subject = number + (not code_of(line).strip())  # on a line of its own, it is about the next
            self._silenced.update((subject, code) for code in settings.disabled_codes or ())
            own = own.over(settings._replace(disabled_codes=None))
        self.comment = own
        self._own = self.flags.over(own)
        self.settings = self._own.over(self._surroundings)

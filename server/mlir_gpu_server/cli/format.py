from __future__ import annotations

from ..features.formatting import format_lines
from ..settings import Settings
from ..source_file import SourceFile
from .batch import Batch
from .rewriting import Rewritten, Verb, rewrite_files


def format_files(batch: Batch, flags: Settings, check: bool) -> int:
    return rewrite_files(batch, flags, _format, Verb("format", "Formatting", "Formatted"), check)


def _format(source: SourceFile) -> Rewritten:
    return format_lines(source.document), ()

from __future__ import annotations

from collections.abc import Sequence

from ..features.formatting import format_lines
from ..settings import Settings
from .rewriting import rewrite_files


def format_files(paths: Sequence[str], flags: Settings, check: bool) -> int:
    return rewrite_files(paths, flags, lambda source: (format_lines(source.document), ()), "format", check)

from __future__ import annotations

from collections.abc import Sequence

from ..features.migration.files import migrated
from ..settings import Settings
from .rewriting import rewrite_files


def migrate(paths: Sequence[str], flags: Settings, to: str, check: bool) -> int:
    return rewrite_files(paths, flags, lambda source: migrated(source.document, to), "migrate", check)

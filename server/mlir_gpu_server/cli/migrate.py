from __future__ import annotations

from functools import partial

from ..features.migration.files import migrated
from ..settings import Settings
from ..source_file import SourceFile
from .batch import Batch
from .rewriting import Rewritten, Verb, rewrite_files


def migrate(batch: Batch, flags: Settings, to: str, check: bool) -> int:
    return rewrite_files(batch, flags, partial(_migrate, to), Verb("migrate", "Migrating", "Migrated"), check)


def _migrate(to: str, source: SourceFile) -> Rewritten:
    return migrated(source.document, to)

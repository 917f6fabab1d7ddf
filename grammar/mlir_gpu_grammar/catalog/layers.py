"""Loads a dialect's tables for one version: the earlier version's, with that version's files laid over them."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from .specs import Entry

VERSIONS = ("22", "2026-08")  # oldest first; each has a folder in `data/`
_DATA = Path(__file__).parent / "data"
_TABLES = ("ops", "types", "attributes", "enums", "constraints")
_MERGED_FIELDS = ("attributes", "cases")

Tables = dict[str, dict[str, Entry]]


@cache
def tables(version: str, dialect: str) -> Tables:
    """An entry that no later file touches stays the same object, which tells that it means the same."""
    position = VERSIONS.index(version)
    earlier = tables(VERSIONS[position - 1], dialect) if position else {}
    found = {table: dict(earlier.get(table, {})) for table in _TABLES}
    derived, written = _DATA / version / f"{dialect}.json", _DATA / version / f"{dialect}.toml"
    if derived.exists():
        for table, entries in json.loads(derived.read_bytes()).items():
            found[table] |= entries
    if written.exists():
        overlay = tomllib.loads(written.read_text(encoding="utf-8"))
        for table in _TABLES:
            _patch(found[table], overlay.get(table, {}))
        for table, patterns in overlay.get("removed", {}).items():
            for name in [name for pattern in patterns for name in _names(pattern, found[table])]:
                del found[table][name]
    return found


def _patch(table: dict[str, Entry], patches: dict[str, Entry]) -> None:
    for pattern, patch in patches.items():
        for name in list(_names(pattern, table)):
            base = table[patch["like"]] if "like" in patch else table.get(name, {})
            entry = base | {key: value for key, value in patch.items() if key != "like"}
            for key in _MERGED_FIELDS:
                if key in patch:
                    merged = base.get(key, {}) | patch[key]
                    entry[key] = {name: value for name, value in merged.items() if value is not False}
            table[name] = entry


def _names(pattern: str, table: dict[str, Entry]) -> Iterator[str]:
    """`{a,b}` stands for each alternative, and `*` for any text in a name that exists."""
    if choice := re.search(r"\{([^{}]*)\}", pattern):
        for alternative in choice[1].split(","):
            yield from _names(pattern[: choice.start()] + alternative + pattern[choice.end() :], table)
    elif "*" in pattern:
        yield from (name for name in table if fnmatchcase(name, pattern))
    else:
        yield pattern

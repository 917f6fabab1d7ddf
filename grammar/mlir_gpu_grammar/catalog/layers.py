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

VERSIONS = ("22", "2026-08", "2026-11")  # oldest first; each has a folder in `data/`
_DATA = Path(__file__).parent / "data"
_TABLES = ("ops", "types", "attributes", "enums", "constraints", "dialects")
_MERGED_FIELDS = {"attributes", "cases"}
_ANY = {"operands": "AnyType", "results": "AnyType", "attributes": "AnyAttr"}

Tables = dict[str, dict[str, Entry]]


@cache
def tables(version: str, dialect: str) -> Tables:
    """An entry that no later file touches stays the same object, which tells that it means the same."""
    position = VERSIONS.index(version)
    earlier = tables(VERSIONS[position - 1], dialect) if position else empty_tables()
    found = {table: dict(entries) for table, entries in earlier.items()}
    if (derived := _DATA / version / f"{dialect}.json").exists():
        if position:
            lay_over(found, _news_only(json.loads(derived.read_bytes()), found))
        else:
            found |= json.loads(derived.read_bytes())
    for name in _overlays(version):
        if name.partition(".")[0] == dialect:
            lay_over(found, tomllib.loads((_DATA / version / name).read_text(encoding="utf-8")))
    return found


def _news_only(derived: Entry, found: Tables) -> Entry:
    """An earlier overlay may already say more of an op than bindings can."""
    for name, patch in derived.get("ops", {}).items():
        if name in found["ops"]:
            patch.pop("unchecked", None)
            written = found["ops"][name].get("attributes", {})
            patch["attributes"] = {k: v for k, v in patch.get("attributes", {}).items() if not v or k not in written}
    return derived


def empty_tables() -> Tables:
    return {table: {} for table in _TABLES}


@cache
def _overlays(version: str) -> list[str]:
    """`nvvm.toml` comes before `nvvm.mma.toml`."""
    return [path.name for path in sorted((_DATA / version).glob("*.toml"), key=lambda path: path.stem)]


def lay_over(found: Tables, overlay: Entry) -> None:
    for table in _TABLES:
        _patch(found[table], overlay.get(table, {}))
    for table, patterns in overlay.get("removed", {}).items():
        for name in [name for pattern in patterns for name in _names(pattern, found[table])]:
            found[table].pop(name, None)


def _patch(table: dict[str, Entry], patches: dict[str, Entry]) -> None:
    for pattern, patch in patches.items():
        for name in list(_names(pattern, table)):
            base = table[patch["like"]] if "like" in patch else table.get(name, {})
            entry = base | {key: value for key, value in patch.items() if key != "like"}
            for key in patch.keys() & _ANY.keys():
                entry[key] = {
                    part: _inherited(text, base.get(key, {}).get(part, _ANY[key])) for part, text in patch[key].items()
                }
            for key in patch.keys() & _MERGED_FIELDS:
                entry[key] = {
                    part: value for part, value in (base.get(key, {}) | entry[key]).items() if value is not False
                }
            if "format" in patch or "handwritten_syntax" in patch:
                entry.pop("unchecked", None)
            table[name] = entry


def _inherited(declaration: str | bool, earlier: str) -> str | bool:
    """`_` stands for the constraint that this operand, result or attribute had."""
    inherits = isinstance(declaration, str) and declaration.startswith("_")
    return re.split(r"[?* ]", earlier)[0] + str(declaration)[1:] if inherits else declaration


def _names(pattern: str, table: dict[str, Entry]) -> Iterator[str]:
    """`{a,b}` stands for each alternative, and `*` for any text in a name that exists."""
    if choice := re.search(r"\{([^{}]*)\}", pattern):
        for alternative in choice[1].split(","):
            yield from _names(pattern[: choice.start()] + alternative + pattern[choice.end() :], table)
    elif "*" in pattern:
        yield from (name for name in table if fnmatchcase(name, pattern))
    else:
        yield pattern

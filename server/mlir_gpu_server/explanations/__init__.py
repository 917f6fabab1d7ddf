"""What each op, enum, type and attribute means, in prose. `docs/catalog.md` has the format of `data/`."""

from __future__ import annotations

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.hooks import load_dialect

DATA = Path(__file__).with_name("data")


class Explanation(NamedTuple):
    text: str  # Markdown, whose first sentence can stand alone
    link: str = ""  # for an op; it wins over the catalog's
    parts: Mapping[str, str] = {}  # by name: an op's operands, attributes and results, or an enum's cases

    @property
    def summary(self) -> str:
        return re.split(r"(?<=\.)\s", self.text, maxsplit=1)[0]


Family = Callable[[re.Match[str]], Explanation]
_families: list[tuple[re.Pattern[str], Family]] = []


def family(pattern: str) -> Callable[[Family], Family]:
    """Explains the ops whose whole name matches, unless `data/` has an entry for them."""

    def register(explain: Family) -> Family:
        _families.append((re.compile(pattern), explain))
        return explain

    return register


@cache
def of_op(name: str) -> Explanation | None:
    load_dialect(f"{__package__}.families", dialect_of(name))
    generated = (explain(found) for pattern, explain in _families if (found := pattern.fullmatch(name)))
    own = _written("ops", name) or next(generated, None)
    return own and own._replace(parts={**_tables(dialect_of(name))["parts"], **own.parts})


def of_enum(name: str) -> Explanation | None:
    """By its name in the catalog, such as `nvvm.MemScopeKind`."""
    return _written("enums", name)


def of_value(name: str) -> Explanation | None:
    """A dialect's `!type` or `#attribute`, or the name of an attribute that it puts on any op, as `nvvm.kernel`."""
    return _written("values", name)


def of_code(code: str) -> Explanation | None:
    entry = _tables("codes")["codes"].get(code)
    return Explanation(**entry) if entry else None


def of_address_space(dialect: str, number: int) -> tuple[str, str] | None:
    """Its short name and its meaning, for the chips of `nvvm` or `rocdl`."""
    entry = _tables(dialect)["address_spaces"].get(str(number))
    return (entry["name"], entry["text"]) if entry else None


def _written(table: str, name: str) -> Explanation | None:
    entry = _tables(dialect_of(name.lstrip("!#")))[table].get(name)
    return Explanation(**entry) if entry else None


@cache
def _tables(dialect: str) -> Mapping[str, dict[str, Any]]:
    merged: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for path in sorted(DATA.iterdir()):
        if path.name.partition(".")[0] == dialect:
            for table, entries in tomllib.loads(path.read_text(encoding="utf-8")).items():
                merged[table].update(entries)
    return merged

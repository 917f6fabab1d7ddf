"""The lists of `key = value` entries that all DLTI attributes are made of."""

from __future__ import annotations

from collections.abc import Sequence

from ...catalog.predicates import isa
from ...hooks import directive, value_rule
from ...ir.attributes import Attribute, DialectAttr, StringAttr, string_attr
from ...ir.interned import joined
from ...ir.types import Type
from ...syntax.cursor import Cursor
from ...syntax.parameters import syntax_of

Key = Type | StringAttr
_ENTRY = "#dlti.dl_entry"


def entries_of(spec: DialectAttr) -> dict[Type | str, Attribute]:
    """What a `#dlti.dl_spec`, map, device spec or system spec says, in the order written, less foreign entries."""
    pairs = ((entry["key"], entry["value"]) for entry in spec["entries"] if isinstance(entry, DialectAttr))
    return {key.value if isinstance(key, StringAttr) else key: value for key, value in pairs}


def _optional_key(cursor: Cursor, types: bool) -> Key | None:
    if types and cursor.at_type():
        return cursor.type()
    name = cursor.optional_string()
    return None if name is None else string_attr(name)


def _entry(cursor: Cursor, types: bool) -> Attribute:
    start = cursor.position
    if key := _optional_key(cursor, types):
        cursor.expect("=")
        spec = cursor.environment.value(_ENTRY)
        assert spec
        entry: Attribute = syntax_of(spec, cursor).build({"key": key, "value": cursor.attribute()})
    elif not isa(entry := cursor.attribute(), _ENTRY) and not entry.foreign:
        raise cursor.error("invalid kind of attribute specified", start)
    return entry


@directive("dlti.Key")
class _Key:
    @staticmethod
    def parse(cursor: Cursor) -> tuple[Key]:
        if not (key := _optional_key(cursor, types=True)):
            raise cursor.error("expected a type or a quoted string")
        return (key,)

    @staticmethod
    def print(_printer: None, key: Key) -> str:
        return key.text


@directive("dlti.Entries")
class _Entries:
    @staticmethod
    def parse(cursor: Cursor) -> tuple[tuple[Attribute, ...]]:
        return (() if cursor.peek(">") else tuple(cursor.separated(lambda: _entry(cursor, types=True))),)

    @staticmethod
    def print(_printer: None, entries: Sequence[Attribute]) -> str:
        return joined(f"{each['key']} = {each['value']}" if isinstance(each, DialectAttr) else each for each in entries)


@directive("dlti.NamedEntries")
class _NamedEntries(_Entries):
    @staticmethod
    def parse(cursor: Cursor) -> tuple[tuple[Attribute, ...]]:
        if cursor.peek(">"):
            raise cursor.error("no DLTI entries provided")
        return (tuple(cursor.separated(lambda: _entry(cursor, types=False))),)


@value_rule("#dlti.dl_spec", "#dlti.map", "#dlti.target_device_spec")
def _keys(spec: DialectAttr, cursor: Cursor) -> None:
    seen = set()
    for key in (entry["key"] for entry in spec["entries"]):
        if isinstance(key, Type) and spec.name == "dlti.target_device_spec":
            raise cursor.error("type as DLTI key is not allowed")
        if key is string_attr(""):
            raise cursor.error("empty string as DLTI key is not allowed")
        if key in seen:
            raise cursor.error(f"repeated DLTI key: {key}")
        seen.add(key)


@value_rule("#dlti.target_system_spec")
def _devices(system: DialectAttr, cursor: Cursor) -> None:
    seen = set()
    for entry in system["entries"]:
        key = entry["key"]
        if isinstance(key, Type):
            raise cursor.error("non-string key of DLTI system spec")
        if not isa(entry["value"], "#dlti.target_device_spec"):
            raise cursor.error(f"value associated with key {key} is not a DLTI device spec")
        if key in seen:
            raise cursor.error(f"repeated device ID in dlti.target_system_spec: {key}")
        seen.add(key)

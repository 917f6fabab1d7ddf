"""The `{-# ... #-}` block that holds the data of `dense_resource` attributes."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..problems import InvalidError
from .cursor import Cursor
from .environment import Environment
from .shape import Parsed

_ALIGNMENT_BYTES = 4  # lead each blob


class ResourcesShape(Parsed):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.blobs: dict[str, bytes] = {}  # the builtin dialect's


def read_resources(text: str, environment: Environment) -> ResourcesShape:
    shape = ResourcesShape(text)
    cursor = Cursor(text, environment)

    def entries(parse_value: Callable[[str], object]) -> None:
        cursor.delimited("{", lambda: parse_value(key("expected identifier key for 'resource' entry")))

    def key(message: str) -> str:
        if not (name := cursor.optional_keyword() or cursor.optional_string()):
            raise cursor.error(message)
        cursor.expect(":")
        return name

    def resource(group: str, name: str) -> None:
        start = cursor.position
        value = cursor.optional_string()
        if value is None:
            cursor.integer()
        if group == "builtin":
            if value is None or not re.fullmatch(r"0x(?>[0-9A-Fa-f]{2})*+", value):
                raise cursor.error(f"expected hex string blob for key '{name}'", start)
            if len(value) < 2 + 2 * _ALIGNMENT_BYTES:
                message = f"expected hex string blob for key '{name}' to encode alignment in first 4 bytes"
                raise cursor.error(message, start)
            shape.blobs[name] = bytes.fromhex(value[2:])[_ALIGNMENT_BYTES:]

    def metadata() -> None:
        start = cursor.position
        name = key("expected identifier key in file metadata dictionary")
        if name not in ("dialect_resources", "external_resources"):
            raise cursor.error(f"unknown key '{name}' in file metadata dictionary", start)
        entries(lambda group: entries(lambda entry: resource(group, entry)))

    try:
        cursor.expect("{-#")
        if not cursor.peek("#-}"):
            cursor.separated(metadata)
        cursor.expect("#-}")
    except InvalidError as error:
        shape.problems.append(error.problem)
    return shape

"""TableGen records, as `llvm-tblgen --dump-json` gives them."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any


class Record:
    """Fields read as attributes, with references to other records followed."""

    def __init__(self, dump: dict[str, Any], name: str) -> None:
        self._dump = dump
        self.record_name = name

    def __getattr__(self, field: str) -> Any:
        return self._follow(self._dump[self.record_name].get(field))

    @property
    def classes(self) -> list[str]:
        return list(self._dump[self.record_name]["!superclasses"])

    @property
    def anonymous(self) -> bool:
        return bool(self._dump[self.record_name]["!anonymous"])

    def is_a(self, *classes: str) -> bool:
        return any(name in self._dump[self.record_name]["!superclasses"] for name in classes)

    def _follow(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._follow(item) for item in value]
        if not isinstance(value, dict):
            return value
        if value["kind"] == "dag":
            return [(name, self._follow(argument)) for argument, name in value["args"]]
        return Record(self._dump, value["def"]) if value["kind"] == "def" else None


class Records:
    def __init__(self, tblgen: str, include: Path, files: list[str]) -> None:
        commands = ([tblgen, "--dump-json", "-I", str(include), str(include / file)] for file in files)
        self._dumps = [json.loads(subprocess.check_output(command)) for command in commands]

    def of_class(self, name: str) -> Iterator[Record]:
        """A record that several files include comes once for each."""
        for dump in self._dumps:
            yield from (Record(dump, record) for record in dump["!instanceof"].get(name, ()))

"""Reads a section's statements in every candidate MLIR version, and keeps score of which version fits best."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from ..catalog import DIALECTS, PREFERRED_VERSION, VERSIONS, catalog, dialect_of
from ..ir.attributes import ForeignAttr, LocationAttr
from ..problems import Code, Problem, Severity
from ..syntax.environment import Environment
from ..syntax.shape import AliasShape, LabelShape, Parsed, Shape
from ..syntax.statements import read_alias, read_label, read_location, read_operation
from ..text_cache import TextCache


class Reading(NamedTuple):
    """A statement's shape in each version. Where it means the same in all, those are one object, parsed once."""

    shapes: tuple[Any, ...]
    misfits: tuple[int, ...]  # the versions that reject it, or would ignore a part of it


class Readings:
    def __init__(self, pinned: str | None) -> None:
        ranked = list(dict.fromkeys([PREFERRED_VERSION, *reversed(VERSIONS)]))
        self.versions = [pinned] if pinned else ranked
        self.chosen = 0
        self._environments = [Environment(catalog(version), bool(pinned)) for version in self.versions]
        self._alias_texts: list[str] = []
        self._by_version = dict(zip(self.versions, self._environments, strict=True))  # the rest come when needed
        self._misfits = [0] * len(self.versions)
        self._operations: TextCache[tuple[str, str], Reading] = TextCache()
        self._locations: TextCache[str, list[Problem]] = TextCache()

    @property
    def environment(self) -> Environment:
        return self._environments[self.chosen]

    def best(self) -> int:
        return self._misfits.index(min(self._misfits))

    def equally_good(self) -> list[str]:
        """The versions that fit as well as the chosen one, which is among them."""
        least = self._misfits[self.chosen]
        return [version for version, misfits in zip(self.versions, self._misfits, strict=True) if misfits == least]

    def count(self, reading: Reading, change: int) -> None:
        for version in reading.misfits:
            self._misfits[version] += change

    def operation(self, text: str, default_dialect: str) -> Reading:
        key = default_dialect, text
        return self._operations.get(key) or self._operations.store(
            key, self._read(lambda environment: read_operation(text, default_dialect, environment)), len(text)
        )

    def label(self, text: str) -> LabelShape:
        return read_label(text, self.environment)

    def define_alias(self, text: str) -> Reading:
        """Call this for all of the section's aliases, in order, before anything else is read."""
        self._alias_texts.append(text)
        reading = self._read(lambda environment: _define_alias(text, environment))
        self.count(reading, +1)
        return reading

    def versions_accepting(self, rejected: Parsed, default_dialect: str) -> list[str]:
        """The other versions in which an op or alias is valid, and not merely unknown."""
        accepting = []
        for version in VERSIONS:
            environment = self._environment_of(version)
            if isinstance(rejected, Shape):
                op = read_operation(rejected.text, default_dialect, environment)
                if op.spec is None and dialect_of(op.name) in DIALECTS:
                    continue
                parsed: Parsed = op
            else:
                parsed = read_alias(rejected.text, environment)
            if not parsed.problems and not any(_is_broken(name, environment) for name in parsed.aliases):
                accepting.append(version)
        return accepting

    def _environment_of(self, version: str) -> Environment:
        if version not in self._by_version:
            environment = self._by_version[version] = Environment(catalog(version), pinned=True)
            for text in self._alias_texts:
                _define_alias(text, environment)
        return self._by_version[version]

    def location_problems(self, text: str) -> list[Problem]:
        if text not in self._locations:
            parsed = read_location(text, self.environment)
            self._locations.store(text, parsed.problems + self.location_alias_problems(parsed), len(text))
        return self._locations[text]

    def location_alias_problems(self, parsed: Parsed) -> list[Problem]:
        problems = []
        for name, span in parsed.location_aliases:
            value = self.environment.aliases.get(name)
            if value is None:
                problems.append(Problem(span, Code.UNDEFINED_ALIAS, "operation location alias was never defined"))
            elif not isinstance(value, LocationAttr | ForeignAttr):
                problems.append(Problem(span, Code.SYNTAX, f"expected location, but found '{value}'"))
        return problems

    def _read(self, read: Callable[[Environment], Parsed]) -> Reading:
        shapes = tuple(map(read, self._environments))
        return Reading(shapes, tuple(at for at, shape in enumerate(shapes) if _misfits(shape)))


def _define_alias(text: str, environment: Environment) -> AliasShape:
    shape = read_alias(text, environment)
    assert shape.value
    environment.aliases.setdefault(shape.name, shape.value)
    return shape


def _is_broken(alias: str, environment: Environment) -> bool:
    """One that failed to parse stands for a foreign value of its own name."""
    return getattr(environment.aliases.get(alias), "spelling", None) == alias


def _misfits(shape: Parsed) -> bool:
    return any(problem.severity <= Severity.WARNING for problem in shape.problems)

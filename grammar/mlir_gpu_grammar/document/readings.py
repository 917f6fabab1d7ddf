"""Reads a section's statements in every candidate MLIR version, and keeps score of which version fits best."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from ..catalog import DIALECTS, PREFERRED_VERSION, VERSIONS, catalog, dialect_of
from ..ir.attributes import ForeignAttr, LocationAttr
from ..problems import Code, Problem, Severity
from ..syntax.environment import Environment
from ..syntax.shape import AliasShape, LabelShape, Parsed, Shape
from ..syntax.statements import read_alias, read_label, read_location, read_operation
from ..text_cache import TextCache


class Reading:
    """A statement's shape in each version that has been tried. Where it means the same, those are one object."""

    __slots__ = ("count", "read", "shapes")

    def __init__(self, read: Callable[[Environment], Parsed]) -> None:
        self.read = read
        self.shapes: dict[int, Any] = {}  # by the version's rank
        self.count = 0  # of the section's statements that have it


class Readings:
    """A version is tried only for as long as it may still be the best, so most files are read in just one."""

    def __init__(self, pinned: str | None) -> None:
        ranked = list(dict.fromkeys([PREFERRED_VERSION, *reversed(VERSIONS)]))
        self.versions = [pinned] if pinned else ranked
        self.chosen = 0
        self._environments = [Environment(catalog(version), bool(pinned)) for version in self.versions]
        self._alias_texts: dict[Reading, str] = {}
        self._asked: set[str] = set()  # the aliases whose values went into anything but other aliases
        self._by_version = dict(zip(self.versions, self._environments, strict=True))  # the rest come when needed
        self._misfits = [0] * len(self.versions)  # statements that it rejects, or would ignore a part of
        self._untried: list[dict[Reading, None]] = [{} for _ in self.versions]
        self._operations: TextCache[tuple[str, str], Reading] = TextCache()
        self._locations: TextCache[str, list[Problem]] = TextCache()

    @property
    def environment(self) -> Environment:
        return self._environments[self.chosen]

    def best(self) -> int:
        while self._untried[leader := self._leader()]:
            self.shape(next(reversed(self._untried[leader])), leader)
        return leader

    def equally_good(self) -> list[str]:
        """The versions that fit as well as the chosen one, which is among them."""
        least = self._misfits[self.chosen]
        for rank, untried in enumerate(self._untried):
            while untried and self._misfits[rank] <= least:
                self.shape(next(reversed(untried)), rank)
        return [version for version, misfits in zip(self.versions, self._misfits, strict=True) if misfits == least]

    def count(self, reading: Reading, change: int) -> None:
        reading.count += change
        if len(reading.shapes) == len(self.versions):
            for rank, shape in reading.shapes.items():
                self._misfits[rank] += change * _misfits(shape)
        elif reading.count <= 1:
            for rank, untried in enumerate(self._untried):
                if reading.count and rank not in reading.shapes:
                    untried[reading] = None
                else:
                    untried.pop(reading, None)

    def shape(self, reading: Reading, rank: int) -> Any:
        """What one version rejects is tried in all, since that is what tells them apart."""
        if rank not in reading.shapes:
            shape = reading.shapes[rank] = reading.read(self._environments[rank])
            self._untried[rank].pop(reading, None)
            if shape.aliases and not isinstance(shape, AliasShape):
                self._asked.update(shape.aliases)
            if _misfits(shape):
                self._misfits[rank] += reading.count
                for other in range(len(self.versions)):
                    self.shape(reading, other)
        return reading.shapes[rank]

    def operation(self, text: str, default_dialect: str) -> Reading:
        key = default_dialect, text
        return self._operations.get(key) or self._operations.store(
            key, Reading(partial(read_operation, text, default_dialect)), len(text)
        )

    def label(self, text: str) -> LabelShape:
        shape = read_label(text, self.environment)
        self._asked.update(shape.aliases)
        return shape

    def define_alias(self, text: str) -> Reading:
        """Call this for all of the section's aliases, in order, before anything else is read."""
        reading = Reading(partial(_define_alias, text))
        self._alias_texts[reading] = text
        self._read_alias(reading)
        return reading

    def redefine_location(self, reading: Reading, text: str) -> bool:
        """Reads an alias again. False, and the end of these readings, unless it is a location that is only named."""
        name, before = reading.shapes[0].name, list(reading.shapes.values())
        self.count(reading, -1)
        for environment in self._environments:
            del environment.aliases[name]
        self._alias_texts[reading], reading.read, reading.shapes = text, partial(_define_alias, text), {}
        self._by_version = dict(zip(self.versions, self._environments, strict=True))
        self._read_alias(reading)
        return name not in self._asked and all(
            shape.name == name and isinstance(shape.value, LocationAttr | ForeignAttr) and not shape.claims
            for shape in (*before, *reading.shapes.values())
        )

    def _read_alias(self, reading: Reading) -> None:
        for rank in range(len(self.versions)):
            self.shape(reading, rank)
        self.count(reading, +1)

    def versions_accepting(self, reading: Reading) -> list[str]:
        """The other versions in which a rejected op or alias is valid, and not merely unknown."""
        accepting, rejected = [], reading.shapes[self.chosen]
        for version in VERSIONS:
            environment = self._environment_of(version)
            if not isinstance(rejected, Shape):
                parsed: Any = read_alias(rejected.text, environment)
            else:
                candidate = version in self.versions
                parsed = self.shape(reading, self.versions.index(version)) if candidate else reading.read(environment)
                if parsed.spec is None and dialect_of(parsed.name) in DIALECTS:
                    continue
            self._asked.update(set(parsed.aliases).difference(rejected.aliases))
            if not parsed.problems and not any(_is_broken(name, environment) for name in parsed.aliases):
                accepting.append(version)
        return accepting

    def _environment_of(self, version: str) -> Environment:
        if version not in self._by_version:
            environment = self._by_version[version] = Environment(catalog(version), pinned=True)
            for text in self._alias_texts.values():
                _define_alias(text, environment)
        return self._by_version[version]

    def location_problems(self, text: str) -> list[Problem]:
        if text not in self._locations:
            parsed = read_location(text, self.environment)
            self._asked.update(parsed.aliases)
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

    def _leader(self) -> int:
        return self._misfits.index(min(self._misfits))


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

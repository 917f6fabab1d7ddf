"""Reads a section's text in any MLIR version, with its aliases as they would be in that version."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from functools import cache, partial
from itertools import pairwise
from typing import Any

from mlir_gpu_grammar.catalog import DIALECTS, VERSIONS, catalog, dialect_of
from mlir_gpu_grammar.document.section import Section
from mlir_gpu_grammar.ir.attributes import ForeignAttr
from mlir_gpu_grammar.ir.interned import Interned
from mlir_gpu_grammar.ir.types import ForeignType
from mlir_gpu_grammar.problems import InvalidError
from mlir_gpu_grammar.syntax.dialect_values import resolve
from mlir_gpu_grammar.syntax.environment import Environment
from mlir_gpu_grammar.syntax.lexical import STRING, SUFFIX, bracket_end
from mlir_gpu_grammar.syntax.shape import AliasShape, Shape
from mlir_gpu_grammar.syntax.statements import read_alias, read_operation

from .values import NoEquivalentError, ValueStep, with_parts

_SIGIL_NAME = re.compile(rf"{STRING}|([#!]{SUFFIX})(<?)")
_BUILTIN_TOKEN = re.compile(
    rf"{STRING}|((?::|->|,)\s*\(?)token(?=\s*(?:[,)]|->|$))(?![^{{]*\}})"
)  # among an op's types


class Versions:
    """Aliases are read when some text mentions them, so that work on one op does not grow with the file."""

    def __init__(self, section: Section, target: str) -> None:
        self._section = section
        self._ranked = list(dict.fromkeys([section.version, target, *VERSIONS]))
        self._environments: dict[str, Environment] = {}
        self._steps: dict[tuple[str, str], ValueStep] = {}
        self._respelled: dict[tuple[str, str, str], str] = {}

    def steps(self, source: str, target: str) -> Iterator[ValueStep]:
        first, last = VERSIONS.index(source), VERSIONS.index(target)
        for pair in pairwise(VERSIONS[first : last + 1] if first < last else VERSIONS[last : first + 1][::-1]):
            if pair not in self._steps:
                self._steps[pair] = ValueStep(*pair, partial(self.respelled, source=pair[0], target=pair[1]))
            yield self._steps[pair]

    def converted(self, value: Interned, source: str, target: str) -> Any:
        for step in self.steps(source, target):
            value = step(value)
        return value

    # Reading

    def operation(self, text: str, default_dialect: str, version: str) -> Shape:
        return read_operation(text, default_dialect, self._environment(version, text))

    def native_operation(self, text: str, default_dialect: str) -> tuple[str, Shape]:
        """The version that an op is written for, which is its section's unless another makes more sense of it."""
        tied = self._section.readings.equally_good()

        def misfit(reading: tuple[str, Shape]) -> tuple[int, ...]:
            version, shape = reading
            unknown = shape.spec is None and dialect_of(shape.name) in DIALECTS
            ignored = [name for name in shape.attributes if shape.spec and name not in shape.spec.attributes]
            return shape.invalid, unknown, len(shape.problems), version not in tied, sum("." not in n for n in ignored)

        readings = ((version, self.operation(text, default_dialect, version)) for version in self._ranked)
        own = next(readings)
        best = min((own, *readings), key=misfit) if any(misfit(own)) else own
        return own if best[1].invalid else best

    def alias(self, text: str, version: str) -> AliasShape:
        return read_alias(text, self._environment(version, text.partition("=")[2]))

    def native_alias(self, text: str) -> tuple[str, AliasShape]:
        readings = ((version, self.alias(text, version)) for version in self._ranked)
        own = self._ranked[0]
        return next((each for each in readings if not each[1].invalid), None) or (own, self.alias(text, own))

    def aliases_in(self, text: str) -> list[str]:
        found = (name for name, body in _SIGIL_NAME.findall(text) if not body and name in self._section.aliases)
        return list(dict.fromkeys(found))

    def _environment(self, version: str, text: str) -> Environment:
        if version not in self._environments:
            self._environments[version] = Environment(catalog(version), pinned=True)
        environment = self._environments[version]
        for name in self.aliases_in(text):
            if name not in environment.aliases:
                # As in a document, a broken alias is foreign. That also ends a cycle.
                environment.aliases[name] = ForeignType(name) if name[0] == "!" else ForeignAttr(name)
                native, shape = self.native_alias(self._section.aliases[name].text)
                assert shape.value
                with suppress(NoEquivalentError):
                    environment.aliases[name] = self.converted(shape.value, native, version)
        return environment

    # Writing

    def aliasing(self, text: str, version: str) -> Callable[[Any], Any]:
        """Makes a value print with the aliases that `text` uses. The result is fit for printing alone."""
        aliases = self._environment(version, text).aliases
        names = {aliases[name]: name for name in self.aliases_in(text)}

        @cache
        def aliased(value: Any) -> Any:
            if value not in names:
                return with_parts(value, aliased) if names else value
            stand_in = copy(value)
            vars(stand_in).update(text=names[value], stripped="")
            return stand_in

        return aliased

    def respelled(self, text: str, source: str, target: str) -> str:
        """Any text, with those of its dialect types and attributes written anew that would read otherwise."""
        key = text, source, target
        if key not in self._respelled:
            if "token" in text and catalog(source).since("2026-08") and not catalog(target).since("2026-08"):
                text = _BUILTIN_TOKEN.sub(lambda found: f"{found[1]}!llvm.token" if found[1] else found[0], text)
            self._respelled[key] = "".join(self._respelled_pieces(text, source, target))
        return self._respelled[key]

    def _respelled_pieces(self, text: str, source: str, target: str) -> Iterator[str]:
        done = 0
        for found in _SIGIL_NAME.finditer(text):
            name, body = found.groups()
            if found.start() >= done and name and dialect_of(name[1:]) in DIALECTS and (body or "." in name):
                end = (bracket_end(text, found.end(1)) if body else None) or found.end()
                yield text[done : found.start()]
                yield self._respelled_value(found[0], text[found.end() : end], source, target)
                done = end
        yield text[done:]

    def _respelled_value(self, head: str, rest: str, source: str, target: str) -> str:
        for native in dict.fromkeys([source, *self._ranked]):
            if value := self._value(head + rest, native):
                wanted = self.converted(value, native, target)
                kept = head + self.respelled(rest, source, target)
                return kept if self._value(kept, target) is wanted else self.aliasing(rest, target)(wanted).text
        return head + rest

    def _value(self, text: str, version: str) -> Any:
        try:
            return resolve(text, 0, len(text), self._environment(version, text))
        except InvalidError:
            return None

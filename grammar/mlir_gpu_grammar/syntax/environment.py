"""What a parse can see besides its text, and the memo that reuses a parse wherever those things agree."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ..catalog import Catalog
from ..catalog.specs import EnumSpec, OpSpec, ValueSpec
from ..ir.attributes import Attribute
from ..ir.types import Type
from ..problems import InvalidError
from ..text_cache import TextCache

R = TypeVar("R")
Question = tuple[str, str]
Answers = dict[Question, object]

_VARIANTS_KEPT = 4  # of one text, such as one for each version
_memo: TextCache[Hashable, list[tuple[Answers, Any]]] = TextCache()


class Environment:
    """One MLIR version and one section's aliases. It notes each question that a parse asks of it."""

    def __init__(self, catalog: Catalog) -> None:
        self.aliases: dict[str, Type | Attribute] = {}
        self._asked: Answers = {}
        self._sources: dict[str, Callable[[str], Any]] = {
            "op": catalog.op,
            "value": catalog.value,
            "enum": catalog.enum,
            "since": catalog.since,
            "strict": catalog.strict,
            "alias": self.aliases.get,
        }

    def op(self, name: str) -> OpSpec | None:
        return self._ask("op", name)  # type: ignore[no-any-return]

    def value(self, name: str) -> ValueSpec | None:
        return self._ask("value", name)  # type: ignore[no-any-return]

    def enum(self, name: str) -> EnumSpec:
        return self._ask("enum", name)  # type: ignore[no-any-return]

    def since(self, version: str) -> bool:
        return self._ask("since", version)  # type: ignore[no-any-return]

    def strict(self, dialect: str) -> bool:
        return self._ask("strict", dialect)  # type: ignore[no-any-return]

    def alias(self, name: str) -> Type | Attribute | None:
        return self._ask("alias", name)  # type: ignore[no-any-return]

    def aliases_asked(self) -> list[str]:
        """By the innermost `memoised` call so far."""
        return [name for source, name in self._asked if source == "alias"]

    def memoised(self, key: Hashable, size: int, parse: Callable[[], R]) -> R:
        """Run `parse`, unless it ran for this key and every question that it asked still has the same answer."""
        variants = _memo.get(key, [])
        for asked, result in variants:  # noqa: B007 - the match is used below
            if all(self._sources[source](name) is answer for (source, name), answer in asked.items()):
                break
        else:
            outer, self._asked = self._asked, {}
            try:
                result = parse()
            except InvalidError as error:
                result = error.moved(0, size)  # a copy, without the frames that the original holds
            finally:
                asked, self._asked = self._asked, outer
            _memo.store(key, [(asked, result), *variants[: _VARIANTS_KEPT - 1]], size)
        self._asked.update(asked)
        if isinstance(result, InvalidError):
            raise result.moved(0, size)
        return result  # type: ignore[no-any-return]

    def _ask(self, source: str, name: str) -> Any:
        answer = self._asked[source, name] = self._sources[source](name)
        return answer

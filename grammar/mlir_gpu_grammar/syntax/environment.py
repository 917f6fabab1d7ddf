"""What a parse can see besides its text, and the memo that reuses a parse wherever those things agree."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from ..catalog import Catalog
from ..catalog.specs import EnumSpec, OpSpec, ValueSpec
from ..ir.attributes import Attribute
from ..ir.types import Type
from ..problems import InvalidError
from ..text_cache import TextCache

R = TypeVar("R")
Question = tuple[str, Any]
Answers = dict[Question, object]

_VARIANTS_KEPT = 4  # of one text, such as one for each version
_memo: TextCache[Hashable, list[tuple[Answers, Any]]] = TextCache()


class Claim(NamedTuple):
    """That a name has this one meaning in all of a section, as `distinct[1]` and a named struct have."""

    name: str  # as it is written
    meaning: Type | Attribute
    conflict: str  # the message if it had another meaning before, with `{}` for that


class Environment:
    """One MLIR version and one section's aliases. It notes each question that a parse asks of it."""

    def __init__(self, catalog: Catalog, pinned: bool = False) -> None:
        self.aliases: dict[str, Type | Attribute] = {}
        self._asked: Answers = {}
        self._sources: dict[str, Callable[[Any], Any]] = {
            "op": catalog.op,
            "value": catalog.value,
            "enum": catalog.enum,
            "since": catalog.since,
            "strict": catalog.strict,
            "alias": self.aliases.get,
            "pinned": lambda _: pinned,
            "claim": lambda _: None,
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

    def pinned(self) -> bool:
        """Whether the user chose the version."""
        return self._ask("pinned", "")  # type: ignore[no-any-return]

    def claim(self, name: str, meaning: Type | Attribute, conflict: str) -> None:
        """It is noted as a question, so that it reaches each statement that reuses this parse."""
        self._ask("claim", Claim(name, meaning, conflict))

    def claims_made(self) -> list[Claim]:
        return [claim for source, claim in self._asked if source == "claim"]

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

    def _ask(self, source: str, name: Hashable) -> Any:
        answer = self._asked[source, name] = self._sources[source](name)
        return answer

"""The base of types and attributes. Equal values are one object, so they compare and hash by identity."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast, dataclass_transform
from weakref import WeakValueDictionary

_instances: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()
_BARE_NAME = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)
_ESCAPED = [chr(byte) if 32 <= byte < 127 and byte != ord('"') else f"\\{byte:02X}" for byte in range(256)]
_ESCAPED[ord("\\")] = "\\\\"


@dataclass_transform(frozen_default=True, eq_default=False)
class _Interning(type):
    def __init__(cls, *definition: Any) -> None:
        super().__init__(*definition)
        dataclass(eq=False, repr=False)(cast(type, cls))

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        fresh = super().__call__(*args, **kwargs)
        return _instances.setdefault((cls, *vars(fresh).values()), fresh)


class Interned(metaclass=_Interning):
    """Subclasses declare hashable fields, as a dataclass does, and say how they are spelled."""

    def fields_by_name(self) -> dict[str, Any]:
        names: tuple[str, ...] = self.__match_args__
        return {name: getattr(self, name) for name in names}

    def spell(self) -> str:
        raise NotImplementedError

    @cached_property
    def text(self) -> str:
        """The spelling that MLIR prints. It is lazy because aliases can make it exponentially long."""
        return self.spell()

    @cached_property
    def foreign(self) -> bool:
        """Whether any part belongs to a dialect that we do not know, so that nothing may be concluded from it."""
        return any(_holds_foreign(part) for part in self.fields_by_name().values())

    def __repr__(self) -> str:
        return self.text


def _holds_foreign(part: object) -> bool:
    if isinstance(part, tuple):
        return any(map(_holds_foreign, part))
    return isinstance(part, Interned) and part.foreign


def joined(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def to_bytes(text: str) -> bytes:
    """MLIR strings are bytes; those that are not UTF-8 are held as lone surrogates."""
    whole = text if text.isascii() else re.sub("[\ud800-\udc7f\udd00-\udfff]", "\ufffd", text)  # as editors save those
    return whole.encode(errors="surrogateescape")


def quoted(text: str) -> str:
    """A string literal, escaped the way both MLIR and LLVM print one."""
    return f'"{to_bytes(text).decode("latin-1").translate(_ESCAPED)}"'


def bare_or_quoted(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else quoted(name)

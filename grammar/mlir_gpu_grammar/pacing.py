"""Lets long work give way to a keystroke."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_give_way: Callable[[], None] | None = None
_thread = 0
_is_aside = ContextVar("is_aside", default=False)


class Interrupted(BaseException):
    """Unwinds work whose turn is over. No `except Exception`, such as contains a fault in one op, stops it."""


def checkpoint() -> None:
    """Call it in each round of a long loop that only reads the document, and so can be dropped or paused there."""
    if _give_way and threading.get_ident() == _thread:
        _give_way()


def at_checkpoints(give_way: Callable[[], None] | None, thread: int | None = None) -> None:
    """For those that one thread reaches: by default, the caller's."""
    global _give_way, _thread
    _thread, _give_way = thread or threading.get_ident(), give_way


class paced_property(Generic[T]):
    """A `cached_property` that may reach a checkpoint.

    Before Python 3.12, that one holds a lock for all instances, for which the reader would wait for ever.
    """

    def __init__(self, derive: Callable[[Any], T]) -> None:
        self._derive = derive

    def __get__(self, instance: object, owner: type) -> T:
        value = instance.__dict__[self._derive.__name__] = self._derive(instance)
        return value


@contextmanager
def building_aside() -> Iterator[None]:
    """For a document of the caller's own, which may be left half built, as one that a client has open may not."""
    token = _is_aside.set(True)
    try:
        yield
    finally:
        _is_aside.reset(token)


def paced_if_aside(items: Iterable[T]) -> Iterable[T]:
    """For the long loops that build a document."""
    return paced(items) if _is_aside.get() else items


def paced(items: Iterable[T]) -> Iterator[T]:
    """With a checkpoint before each."""
    for item in items:
        checkpoint()
        yield item

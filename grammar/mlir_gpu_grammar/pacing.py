"""Lets long work give way to a keystroke."""

from __future__ import annotations

from collections.abc import Callable

_give_way: Callable[[], None] | None = None


class Interrupted(BaseException):
    """Unwinds work whose turn is over. No `except Exception`, such as contains a fault in one op, stops it."""


def checkpoint() -> None:
    """Call it in each round of a long loop that only reads the document, and so can be dropped or paused there."""
    if _give_way:
        _give_way()


def at_checkpoints(give_way: Callable[[], None] | None) -> None:
    global _give_way
    _give_way = give_way

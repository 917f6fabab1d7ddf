"""Lets long work give way to a keystroke."""

from __future__ import annotations

import threading
from collections.abc import Callable

_give_way: Callable[[], None] | None = None
_thread = 0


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

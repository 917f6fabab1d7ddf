"""Ends the server with its editor, even if some other process keeps standard input open."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable

_INTERVAL = 1.0  # seconds


def when_gone(process: object, leave: Callable[[], None]) -> None:
    """An id that names no process to begin with is from outside our container, and tells nothing."""
    if sys.platform == "win32" or type(process) is not int or not 0 < process < 2**31 or not _exists(process):
        return

    def watch(process: int) -> None:
        while _exists(process):
            time.sleep(_INTERVAL)
        leave()

    threading.Thread(target=watch, args=[process], name="editor", daemon=True).start()


def _exists(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True

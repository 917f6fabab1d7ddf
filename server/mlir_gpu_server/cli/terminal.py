"""Colour, width, and text that is safe to print."""

from __future__ import annotations

import os
import re
import sys
from enum import StrEnum
from typing import TextIO

# Characters that a terminal would act on: controls other than the tab, line separators, and changes of direction.
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_UNLIMITED_WIDTH = 160
_LEAST_WIDTH = 30


class Style(StrEnum):
    """From the basic colours, which each theme keeps readable."""

    BOLD = "1"
    CODE = "36"
    ERROR = "1;31"
    GOOD = "1;32"
    WARNING = "1;35"
    NOTE = "1;36"


def harmless(text: str) -> str:
    return _CONTROL.sub("?", text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


class Output:
    def __init__(self, stream: TextIO, colour: str) -> None:
        self.stream = stream
        self.is_watched = stream.isatty()
        self.takes_escapes = self.is_watched and os.environ.get("TERM") != "dumb"
        by_default = not os.environ.get("NO_COLOR") and (self.takes_escapes or bool(os.environ.get("FORCE_COLOR")))
        self._coloured = by_default if colour == "auto" else colour == "always"

    @property
    def width(self) -> int:
        columns = os.get_terminal_size(self.stream.fileno()).columns if self.is_watched else 0
        return max(columns - 1, _LEAST_WIDTH) if columns else _UNLIMITED_WIDTH

    def styled(self, text: str, style: Style) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._coloured and text else text

    def print(self, text: str) -> None:
        print(text, file=self.stream, flush=True)  # so that the two streams stay in order in one log


class Console:
    def __init__(self, colour: str) -> None:
        self.out, self.err = Output(sys.stdout, colour), Output(sys.stderr, colour)

    def complain(self, message: str) -> None:
        self.err.print(f"mlir-gpu: {self.err.styled('error:', Style.ERROR)} {harmless(message)}")

    def warn(self, message: str) -> None:
        self.err.print(f"mlir-gpu: {self.err.styled('warning:', Style.WARNING)} {harmless(message)}")

    def sum_up(self, text: str) -> None:
        """Only for a person: a script reads the exit status."""
        if self.err.is_watched:
            self.err.print(text)

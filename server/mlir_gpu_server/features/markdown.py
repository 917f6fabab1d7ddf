"""Puts the user's text into Markdown so that it stays text."""

from __future__ import annotations

import re

_LONGEST_EXCERPT = 400


def shortened(text: str, limit: int = _LONGEST_EXCERPT) -> str:
    return text if len(text) <= limit else text[:limit] + " …"


def code_block(text: str, language: str = "mlir") -> str:
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def code(text: str) -> str:
    fence, line = _fence(text, 1), " ".join(text.split())
    return f"{fence} {line} {fence}" if len(fence) > 1 else f"`{line}`"


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_<\[!&]", r"\\\g<0>", " ".join(text.split()))


def _fence(text: str, least: int) -> str:
    """It outgrows any backticks in the text."""
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))

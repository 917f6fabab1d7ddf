"""Shows the Markdown of hovers and explanations on a terminal."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

from .terminal import Output, Style

_WIDEST = 100
_FENCED = re.compile(r"(?ms)^(`{3,})\w*\n(.*?)\n\1$")
_INLINE = re.compile(
    r"\\(?P<escaped>[^\w\s]|_)|\*\*`?(?P<strong>.+?)`?\*\*|(?P<ticks>`+)(?P<code>.+?)(?P=ticks)"
    r"|\s*\[(?P<label>[^\]]+)\]\((?P<address>\w+:\S+)\)"
)
_STRONG = "\0"  # stands around strong text until its line is wrapped


def rendered(markdown: str, output: Output) -> str:
    """Code stays in backticks, which read well as they are."""
    lines, done = list[str](), 0
    for block in _FENCED.finditer(markdown):
        lines += _prose(markdown[done : block.start()], output)
        lines += (f"    {output.styled(line, Style.CODE)}" for line in block[2].splitlines())
        done = block.end() + 1
    return "\n".join([*lines, *_prose(markdown[done:], output)]).strip("\n")


def _prose(markdown: str, output: Output) -> Iterator[str]:
    width = min(output.width, _WIDEST)
    for line in _INLINE.sub(_plain, markdown).splitlines():
        indent = "  " * line.startswith("- ")
        wrapper = textwrap.TextWrapper(width, indent, indent * 2, break_long_words=False, break_on_hyphens=False)
        parts = wrapper.fill(line).split(_STRONG)
        yield "".join(output.styled(part, Style.BOLD) if number % 2 else part for number, part in enumerate(parts))


def _plain(found: re.Match[str]) -> str:
    if found["strong"]:
        return _STRONG + found["strong"] + _STRONG
    if found["address"]:
        gap = found[0][: found[0].index("[")]
        return (gap if "\n" in gap else "\n") + f"{found['label']}: {found['address']}"
    return found["escaped"] or found[0]

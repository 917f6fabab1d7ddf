"""Reads what LLVM says when it refuses a module."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from .line_map import FILE

_LOCATION = re.compile(rf"(?:{FILE}|<string>):(\d+)")
_INTRINSIC = re.compile(r"[%@](llvm\.[\w.]+)")
_INSTRUCTION = re.compile(r'(?m)^  %\d+ = \w+ |syncscope\("[^"]*"\)')
_NOISE = re.compile(
    rf"LLVM ERROR: |(?:{FILE}|<string>|<unknown>|<inline asm>)(?::\d+)+: |error: |in function .*?\): | at line \d+"
)
_LONGEST = 300
# LLVM 22 cannot read the text, misses what a gap left out, fails an assertion, or ends without saying why.
_LIMIT = re.compile(
    r"use of undefined|says: expected |unterminated|\.(?:cpp|h):\d|crashed without|out of memory|bad_alloc|Traceback"
)


class Complaint(NamedTuple):
    reason: str
    line: int | None = None  # of the module's text
    intrinsic: str = ""  # the start of the callee's name
    instruction: str = ""  # a part of the one that LLVM names

    @property
    def is_limit(self) -> bool:
        """Of our back end, rather than a fault of the user's code."""
        return bool(_LIMIT.search(self.reason))


def read_complaint(said: str, lines: Sequence[str]) -> Complaint:
    messages = [
        line for line in said.splitlines() if line.strip() and not re.search("^LLVM IR parsing|warning: ", line)
    ]
    first = messages[0] if messages else said
    location, intrinsic = _LOCATION.search(first), _INTRINSIC.search("\n".join(messages[:2]))
    reason = _NOISE.sub("", first)
    if reason.startswith(("Cannot select", "Do not know how to")):
        reason = "LLVM has no instruction for it" + (f" ({intrinsic[1]})" if intrinsic else "")
    else:
        reason = f"LLVM says: {reason[:_LONGEST]}"
    line = int(location[1]) - 1 if location else -1
    instruction = _INSTRUCTION.search(re.sub(r'syncscope ("[^"]*")', r"syncscope(\1)", said))
    named = f"@{intrinsic[1]}" if intrinsic else "", instruction[0] if instruction else ""
    return Complaint(reason, line if 0 <= line < len(lines) else None, *named)

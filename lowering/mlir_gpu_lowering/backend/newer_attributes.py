"""Respells for LLVM 22 the attributes and metadata that later versions write."""

from __future__ import annotations

import re


def _denormals(found: re.Match[str]) -> str:
    def attribute(part: str) -> str:
        kind, _, modes = part.rpartition(": ")
        output, _, input_ = re.sub("(?<=preserve)|(?<=positive)", "-", modes).partition("|")
        return f'"denormal-fp-math{"-f32" * bool(kind)}"="{output},{input_ or output}"'

    return " ".join(map(attribute, found[1].split(", ")))


_IN_GROUPS = (
    (r"\bdenormal_fpenv\(([^)]*)\)", _denormals),
    (r"\btarget_mem: (\w+)", r"target_mem0: \1, target_mem1: \1"),
    (r'"uniform-work-group-size"(?!=)', '"uniform-work-group-size"="true"'),
    (r"(?<= )noipa(?= )", 'noinline "noipa"'),
    (r"(?<= )(flatten|nooutline)(?= )", r'"\1"'),
)
_IN_CODE = (("!atomic.ignore.denormal.mode ", "!amdgpu.ignore.denormal.mode "),)


def respelled(line: str) -> str:
    if line.startswith("attributes #"):
        for pattern, replacement in _IN_GROUPS:
            line = re.sub(pattern, replacement, line)
    elif not line.startswith("@"):
        for later, earlier in _IN_CODE:
            line = line.replace(later, earlier)
        line = re.sub(r" dead_on_return\(\d+\)", "", line)  # LLVM 22's would speak of all the memory
    return line

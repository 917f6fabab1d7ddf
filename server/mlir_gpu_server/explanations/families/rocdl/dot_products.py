"""Dot products of the elements that one lane packs into a register."""

from __future__ import annotations

import re

from ... import Explanation, family
from .vocabulary import INTRINSICS, formats, instructions, sentences

_SIGNS = {"s": "signed", "u": "unsigned", "su": "signed or unsigned"}
_PARTS = {
    "a": "The packed elements of the first vector.",
    "b": "The packed elements of the second vector.",
    "c": "The running sum, to which the products are added.",
    "signA": "True if the elements of `a` are signed.",
    "signB": "True if the elements of `b` are signed.",
}
_ONE_LANE = "Each lane works on its own values."


@family(r"rocdl\.(s|u|su)dot(2|4|8)")
def _integer(name: re.Match[str]) -> Explanation:
    count = int(name[2])
    summary = f"Adds the dot product of two vectors of {count} {_SIGNS[name[1]]} {32 // count}-bit integers to an i32."
    return Explanation(sentences(summary, _ONE_LANE, "The sum wraps unless `clamp` is set."), INTRINSICS, _PARTS)


@family(r"rocdl\.fdot2(?:\.(\w+)\.(\w+))?")
def _half(name: re.Match[str]) -> Explanation:
    total, element = name[1] or "f32", name[2] or "f16"
    summary = f"Adds the dot product of two pairs of {element} to `c`, which like the result is in {total}."
    link = instructions("950", "vop3p") if total == "f32" else instructions("11")
    return Explanation(sentences(summary, _ONE_LANE), link, _PARTS | {"clamp": "Sets the instruction's clamp bit."})


@family(r"rocdl\.dot4\.f32\.(\w+)\.(\w+)")
def _byte(name: re.Match[str]) -> Explanation:
    summary = f"Adds the dot product of the four {name[1]} bytes of `a` and the four {name[2]} bytes of `b` to an f32."
    return Explanation(sentences(summary, _ONE_LANE, formats(name[1], name[2])), instructions("12"), _PARTS)

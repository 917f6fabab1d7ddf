"""Which chips have an instruction, written as `906-950 1100-`: names without their `gfx`, and ranges of them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TypeVar

from ....ir import LimitError
from ...converter import Converter

T = TypeVar("T")

# Chips whose own name is no number, or a number that promises more than they have.
_ALIKE = {
    **dict.fromkeys(("909", "90c", "9-generic"), "900"),
    "9-4-generic": "942",
    "10-1-generic": "1010",
    "10-3-generic": "1030",
    "11-generic": "1100",
    "12-generic": "1200",
}
_LAST = "ffff"


def targets(converter: Converter, chips: str) -> bool:
    """Whether the target is one of these. Without a target, any of them will do."""
    if (chip := converter.module.chip) is None:
        return True
    name = chip.removeprefix("gfx").partition(":")[0]
    if not re.fullmatch("[0-9a-f]+", name := _ALIKE.get(name, name)):
        raise LimitError(f"it needs an AMD chip, and the target is {chip}")
    return any(int(first, 16) <= int(name, 16) <= int(last, 16) for first, last in _ranges(chips))


def by_chip(converter: Converter, choices: Mapping[str, T], subject: str = "it") -> T:
    """The first choice that the target has."""
    for chips, choice in choices.items():
        if targets(converter, chips):
            return choice
    names = (
        f"gfx{first}" + ("" if first == last else " and later" if last == _LAST else f" to gfx{last}")
        for first, last in _ranges(" ".join(choices))
    )
    raise LimitError(f"{subject} needs {' or '.join(names)}, and the target is {converter.module.chip}")


def require(converter: Converter, chips: str, subject: str = "it") -> None:
    by_chip(converter, {chips: None}, subject)


def require_target(converter: Converter, subject: str, example: str = "gfx942") -> None:
    """For IR that several chips would accept, and give different meanings."""
    if converter.module.chip is None:
        raise LimitError(f"{subject} depends on the chip: name one, as with `// mlir-gpu: target={example}`")


def _ranges(chips: str) -> list[tuple[str, str]]:
    parts = (each.partition("-") for each in chips.split())
    return [(first, last or (_LAST if dash else first)) for first, dash, last in parts]

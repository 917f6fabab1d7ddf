"""`#nvvm.target`, and whether the chip that it names has the ops in its `gpu.module`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...document.tree import Operation
from ...hooks import context_rule, value_rule
from ...ir.attributes import DialectAttr, StringAttr
from ...syntax.cursor import Cursor
from .op_names import names_of_ops

_CHIP = re.compile(r"...(\d{1,9})")
_WELL_FORMED_CHIP = re.compile(r"sm_\d{1,9}[af]?")
_REQUIREMENT = re.compile(r"SM([af]?)<([\d, ]+)>")
_OLDEST_CHIP = 20


class Chip(NamedTuple):
    number: int
    suffix: str  # "a" adds the features of this very chip, and "f" those of its family

    @classmethod
    def named(cls, name: str) -> Chip | None:
        """Like MLIR before 2026-11, this does not look at the `sm_`."""
        found = _CHIP.match(name)
        return cls(int(found[1]), name[-1] if name[-1] in "af" else "") if found else None

    def meets(self, chips: str) -> bool:
        """`chips` is a catalog entry's: any of `SM<80>`, `SMa<90,100>` and `SMf<100>`, of which one must hold."""
        return any(
            self._covers(Chip(int(number), suffix))
            for suffix, numbers in _REQUIREMENT.findall(chips)
            for number in numbers.split(",")
        )

    def _covers(self, needed: Chip) -> bool:
        if needed.suffix == "a":
            return self == needed
        in_family = bool(self.suffix) and self.number // 10 == needed.number // 10
        return self.number >= needed.number and (in_family or not needed.suffix)


@value_rule("#nvvm.target")
def _target(target: DialectAttr, cursor: Cursor) -> None:
    if not 0 <= target["O"] <= 3:
        raise cursor.error("The optimization level must be a number between 0 and 3.")
    for name in ("triple", "chip"):
        if not target[name]:
            raise cursor.error(f"The target {name} cannot be empty.")
    if target["link"] and not all(isinstance(file, StringAttr) or file.foreign for file in target["link"].value):
        raise cursor.error("All the elements in the `link` array must be strings.")


def _chips_to_verify(module: Operation) -> Iterator[str]:
    for target in module.shape.value("targets") or ():
        if isinstance(target, DialectAttr) and target.name == "nvvm.target" and target["verifyTarget"]:
            yield target["chip"]


@context_rule("gpu.module")
def _chips_exist(module: Operation) -> None:
    for name in _chips_to_verify(module):
        if module.since("2026-11") and not _WELL_FORMED_CHIP.fullmatch(name):
            raise module.plain_error(f'invalid NVVM target chip "{name}", expected sm_<version>[a|f]', at="targets")
        if (chip := Chip.named(name)) and chip.number < _OLDEST_CHIP:
            raise module.plain_error(f"Minimum NVVM target SM version is sm_{_OLDEST_CHIP}", at="targets")


@context_rule(*names_of_ops(lambda entry: entry.get("chips")))
def _exists_on_the_target(op: Operation) -> None:
    """MLIR walks the module instead, which would make every edit as slow as the module is large."""
    if not (op.shape.spec and (chips := op.shape.spec.chips)):
        return
    for module in (each for each in op.ancestors() if each.name == "gpu.module" and each.shape.sound):
        for name in _chips_to_verify(module):
            if (chip := Chip.named(name)) and chip.number >= _OLDEST_CHIP and not chip.meets(chips):
                raise op.error(f"is not supported on {name}")

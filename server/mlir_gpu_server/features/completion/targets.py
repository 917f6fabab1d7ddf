"""Chips and their address spaces, and the settings of a `// mlir-gpu:` comment."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.masking import code_of

from ... import explanations
from ...settings import CHIP_CHOICES, VERSION_CHOICES
from ..op_syntax.site import Site
from .items import Completion, Completions, Kind

_SETTING = re.compile(r"//\s*mlir-gpu:(?P<earlier>(?:.*\s)?)(?:(?P<key>\w+)=)?(?P<typed>[\w-]*)")
_ADDRESS_SPACES = 10
_REST = re.compile(r"[\w-]*")


def chips_in_attribute(site: Site) -> list[Completion]:
    found = site.expectations
    if not found.parameter or found.parameter.name != "chip":
        return []
    return [chip._replace(text=f'"{chip.name}"') for chip in _chips(dialect_of(found.value_name[1:]))]


def address_spaces(site: Site) -> Iterator[Completion]:
    """In `!llvm.ptr<`, with what each number means to each vendor."""
    for number in range(_ADDRESS_SPACES) if site.before.rstrip().endswith("ptr<") else ():
        spaces = ((dialect, explanations.of_address_space(dialect, number)) for dialect in ("nvvm", "rocdl"))
        if meanings := [f"{dialect}: {space[0]}" for dialect, space in spaces if space]:
            yield Completion(str(number), Kind.CASE, ", ".join(meanings))


def settings(line: str, position: Position) -> Completions | None:
    if not (found := _SETTING.fullmatch(line, len(code_of(line)), position.column)):
        return None
    if found["key"] == "target":
        items = _chips("nvvm") + _chips("rocdl")
    elif found["key"] == "version":
        items = [Completion(version, Kind.SETTING) for version in VERSION_CHOICES]
    else:
        unwritten = [key for key in ("target", "version") if f"{key}=" not in line and not found["key"]]
        items = [Completion(key, Kind.KEY, text=f"{key}=") for key in unwritten]
    rest = _REST.match(line, position.column)
    assert rest
    word = Range(position._replace(column=found.start("typed")), position._replace(column=rest.end()))
    return Completions(word, items, complete=True) if items else None


@cache
def _chips(dialect: str) -> list[Completion]:
    from mlir_gpu_lowering.backend.chips import DIALECT_VENDORS  # not at start-up

    vendor = DIALECT_VENDORS.get(dialect)
    names = [name for name in CHIP_CHOICES if vendor and name in vendor.chips]
    return [Completion(name, Kind.CHIP, vendor.name if vendor else "") for name in names]

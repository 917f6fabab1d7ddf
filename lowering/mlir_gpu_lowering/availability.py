"""Which chips have an op, or one variant of it. `scripts/chips` derives the table by compiling for each chip.

A variant is judged by the intrinsics and PTX instructions that it lowers to, so every dialect shares the table.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache, reduce
from operator import and_, or_
from pathlib import Path
from typing import TYPE_CHECKING

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.document.tree import Operation

from .backend.calls import Argument, Call, read_call
from .backend.chips import AMD, DIALECT_VENDORS, VENDORS
from .backend.needs import chips_needed, ptx_names
from .chip_sets import Chips, modes_of

if TYPE_CHECKING:
    from .instance import Instance

TABLE = Path(__file__).parent / "data" / "chips.json"
Table = Mapping[str, Chips]

_MANGLED_TYPE = re.compile(r"\.(?:v\d+)?(?:[pif]\d+|bf16)$")
_VENDOR_PREFIXES = tuple(vendor.intrinsic_prefix for vendor in VENDORS)


def chips_with_op(name: str) -> Chips | None:
    """Those that have any variant of an nvvm or rocdl op. None where that is not known."""
    return _table().get(name)


def chips_with(subject: Operation | Instance) -> Chips | None:
    """Those that have this variant. None where that is not known, and for what is no one vendor's."""
    if not isinstance(subject, Operation):
        return _chips_with_instance(subject)
    if dialect_of(subject.name) == "amdgpu":
        return _chip_by_chip(subject)
    return chips_with_variant(subject, _table())


def chips_with_intrinsic(name: str, arguments: Sequence[int | None] = ()) -> Chips | None:
    """`name` has its mangled types, and `arguments` the values of those that are constants."""
    return _chips_with_call(Call(None, "", f"@{name}", tuple(Argument("", str(each)) for each in arguments)), _table())


def instance_of(op: Operation, vendor: str = "", chip: str = "") -> Instance:
    """The lowering is slow to load, and a question by name does not need it."""
    from .instance import lower_instance

    return lower_instance(op, vendor, chip)


def chips_with_variant(op: Operation, table: Table) -> Chips | None:
    instance, vendor = instance_of(op), DIALECT_VENDORS.get(dialect_of(op.name))
    if not vendor and op.name not in ("llvm.call_intrinsic", "llvm.inline_asm"):
        return None
    if vendor and instance.lines and not any(vendor_calls(instance)):
        return Chips.every(vendor)
    declared = op.shape.spec and op.shape.spec.chips
    return _chips_with_calls(instance, table) or (Chips.meeting(declared) if declared and instance.lines else None)


def vendor_calls(instance: Instance) -> Iterator[Call]:
    """Those of one vendor's intrinsics, and of inline assembly."""
    calls = (read_call(f"  {line}") for line in instance.lines if "call " in line)
    return (call for call in calls if call and call.callee.startswith((*_VENDOR_PREFIXES, "asm ")))


def key_of(call: Call) -> str:
    """An intrinsic's name with its mangled types, or the names of the PTX instructions."""
    return call.callee[1:] if call.is_intrinsic else " ".join(["ptx", *dict.fromkeys(ptx_names(_template(call)))])


def any_types_key(intrinsic: str) -> str:
    return f"{intrinsic}.*"


def immediate_key(intrinsic: str, call: Call, position: int) -> str:
    """With the number of arguments, since later versions add some."""
    return f"{intrinsic} #{position + 1}/{len(call.arguments)}={call.arguments[position].number}"


@cache
def _table() -> Table:
    groups = ((Chips.read(listed), keys) for listed, keys in json.loads(TABLE.read_bytes()).items())
    return {key: chips for chips, keys in groups for key in keys}


@lru_cache(1024)
def _chips_with_instance(instance: Instance) -> Chips | None:
    return _chips_with_calls(instance, _table())


def _chip_by_chip(op: Operation) -> Chips | None:
    """An amdgpu op becomes other intrinsics on each chip, and its conversion refuses the chips that have none."""
    found = []
    for chip in dict.fromkeys(mode.chip for mode in modes_of(AMD)):
        if (instance := instance_of(op, chip=chip)).lines:
            needed = [_chips_with_call(call, _table()) for call in vendor_calls(instance) if call.is_intrinsic]
            if not all(needed):
                return None
            found.append(reduce(and_, filter(None, needed), Chips.read(chip)))
    return reduce(or_, found) if any(chips.modes for chips in found) else None


def _chips_with_calls(instance: Instance, table: Table) -> Chips | None:
    found = [_chips_with_call(call, table) for call in vendor_calls(instance)]
    return reduce(and_, filter(None, found)) if found and all(found) else None


def _chips_with_call(call: Call, table: Table) -> Chips | None:
    chips = table.get(name := key_of(call))
    if not call.is_intrinsic:
        needed = [] if chips else list(map(Chips.meeting, chips_needed(_template(call))))
        return reduce(and_, needed) if needed else chips
    stem = next((each for each in _stems(name) if any_types_key(each) in table), name)
    if not (chips := chips or table.get(any_types_key(stem))):
        return None
    immediates = (table.get(immediate_key(stem, call, at)) for at in range(len(call.arguments)))
    return reduce(and_, filter(None, immediates), chips)


def _stems(name: str) -> Iterator[str]:
    """The name itself, and then with one mangled type after another taken off."""
    yield name
    while found := _MANGLED_TYPE.search(name):
        yield (name := name[: found.start()])


def _template(call: Call) -> str:
    return call.callee.split('"')[1].replace("\\0A", "\n").replace("\\09", " ")

"""Writes the lowering's `data/chips.json`: `python -m scripts.chips`. It needs LLVM 22 and `ptxas`."""

from __future__ import annotations

import argparse
import json
import shelve
from collections import defaultdict
from collections.abc import Iterable, Sequence

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_lowering.availability import (
    TABLE,
    any_types_key,
    chips_with_variant,
    immediate_key,
    key_of,
    vendor_calls,
)
from mlir_gpu_lowering.backend.calls import Call
from mlir_gpu_lowering.chip_sets import Chips
from mlir_gpu_lowering.instance import lower_instance

from . import probes
from .llvm import Llvm
from .trials import Outputs, assembled, compiled

_TRIES = 3  # calls of one intrinsic, until one compiles for some chip
_ANY_ASSEMBLY = "nvvm.inline_ptx"
# Newer than LLVM 22. They need either kind of asynchronous load to LDS: https://github.com/llvm/llvm-project/pull/205697
_ASYNC_MARKS = ("llvm.amdgcn.asyncmark", "llvm.amdgcn.wait.asyncmark")
_ASYNC_LOADS = ("llvm.amdgcn.global.load.lds", "llvm.amdgcn.global.load.async.to.lds.b32")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", help="a file that keeps LLVM's answers from one run to the next")
    cache = parser.parse_args().cache
    ops = [op for op in probes.ops() if op.name != _ANY_ASSEMBLY]
    calls = [*(call for op in ops for call in vendor_calls(lower_instance(op))), *probes.intrinsic_calls()]
    with shelve.open(cache) if cache else shelve.Shelf[str]({}) as known:
        table = _of_calls(Llvm(known), calls)
    table |= dict.fromkeys(_ASYNC_MARKS, _union([table[name] for name in _ASYNC_LOADS]))
    table |= _of_ops(ops, table)
    groups = defaultdict(list)
    for key, chips in sorted(table.items()):
        groups[chips.listed].append(key)
    TABLE.write_text(json.dumps(groups, indent=0, sort_keys=True) + "\n")
    print(f"{len(table)} entries. Not known:", *sorted({op.name for op in ops} - table.keys()))


def _of_calls(llvm: Llvm, calls: Iterable[Call]) -> dict[str, Chips]:
    by_key: defaultdict[str, list[Call]] = defaultdict(list)
    for call in calls:
        by_key[key_of(call)].append(call)
    outputs: dict[str, Outputs] = {}
    stems: defaultdict[str, list[str]] = defaultdict(list)
    for key, alike in by_key.items():
        for call in alike[: _TRIES - 1] + alike[_TRIES - 1 :][-1:]:
            position, (plainest, *others) = probes.with_each_immediate(call)
            if found := compiled(llvm, plainest):
                outputs[key] = found
                stem = probes.stem_of(call) if call.is_intrinsic else key
                if stem not in stems:
                    outputs |= {immediate_key(stem, each, position): compiled(llvm, each) for each in others}
                stems[stem].append(key)
                break
    table = assembled(outputs)
    for stem, keys in stems.items():
        if variants := [table[key] for key in keys if key != stem and key in table]:
            table[any_types_key(stem)] = union = _union(variants)
            for key in [key for key in keys if key != stem and table.get(key) == union]:
                del table[key]
    return table


def _of_ops(ops: Iterable[Operation], table: dict[str, Chips]) -> dict[str, Chips]:
    """An op that is one intrinsic has that one's variants too."""
    variants: defaultdict[str, list[Chips]] = defaultdict(list)
    for op in ops:
        intrinsic = op.shape.spec and op.shape.spec.intrinsic
        overloaded = table.get(any_types_key(intrinsic.name)) if intrinsic else None
        variants[op.name] += [chips for chips in (chips_with_variant(op, table), overloaded) if chips and chips.modes]
    return {name: _union(chips) for name, chips in variants.items() if chips}


def _union(sets: Sequence[Chips]) -> Chips:
    return Chips(sets[0].vendor, frozenset(mode for chips in sets for mode in chips.modes))


if __name__ == "__main__":
    main()

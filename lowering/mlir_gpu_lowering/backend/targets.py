"""Finds the chip that a module is for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.dialects.nvvm.targets import Chip
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import DialectAttr, IntegerAttr, StringAttr
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import LoweringError
from ..units import Unit, unit_around
from .chips import DIALECT_VENDORS, NVIDIA, VENDORS, Vendor, vendor_of
from .options import NO_OPTIONS, Options

_IREE_TARGET = re.compile(r'(?:\barch|\btarget_arch) = "(sm_\w+|gfx[\w-]+)"(?:, features = "([^"]*)")?')
_ALIAS = re.compile(r"target\((#[\w$.]+)\)")
_CLUSTER_ATTRIBUTES = {"nvvm.cluster_dim", "nvvm.cluster_max_blocks", "nvvm.blocksareclusters"}
_FIRST_WITH_OWN_FEATURES = 90
_OPS_TO_SAMPLE = 300  # enough to meet a vendor's op, and few enough to read on every keystroke


class Named(NamedTuple):
    """A chip, as some source names it."""

    chip: str
    features: str = ""  # in LLVM's words, such as `+ptx80`


class Choice(NamedTuple):
    vendor: Vendor
    chips: tuple[str, ...]  # to try in this order; one alone if a source names it
    features: tuple[str, ...]
    named: bool


def choose(
    emit: str, forced: str | None, in_ir: list[Named], fallback: str | None, vendor_used: Vendor | None
) -> Choice:
    """A `fallback` holds for a whole project, so one of the other vendor is passed over."""
    vendor, named = _preferred(emit, forced, in_ir, fallback, vendor_used)
    if not named:
        return Choice(vendor, vendor.ladder, (), named=False)
    chip, features = named
    if (other := vendor_of(chip)) and other is not vendor:
        raise LoweringError(f"its target, {chip}, is an {other.name} chip: ask for {other.emit}, or set another target")
    if chip not in vendor.chips:
        raise LoweringError(
            f"LLVM 22 does not know the chip '{chip}'; among those that it knows are {', '.join(vendor.ladder)}"
        )
    return Choice(vendor, (chip,), tuple(filter(None, features.split(","))), named=True)


def _preferred(
    emit: str, forced: str | None, in_ir: list[Named], fallback: str | None, vendor_used: Vendor | None
) -> tuple[Vendor, Named | None]:
    named = [next((each for each in in_ir if each.chip == forced), Named(forced))] if forced else in_ir
    vendor = next((each for each in VENDORS if each.emit == emit), None)
    vendor = vendor or (vendor_of(named[0].chip) if named else vendor_used or vendor_of(fallback or "")) or NVIDIA
    if not named and fallback and vendor_of(fallback) is vendor:
        named = [Named(fallback)]
    return vendor, next((each for each in named if vendor_of(each.chip) is vendor), next(iter(named), None))


def for_conversion(document: Document, unit: Unit, emit: str, options: Options) -> tuple[Vendor, str | None]:
    """Whose ops the portable ones become, and the chip if one of that vendor's is named."""
    return _in_force(document, unit, emit, options, unit.shapes.values())


def target_of(document: Document, op: Operation, options: Options = NO_OPTIONS) -> tuple[str, str]:
    """The vendor, "nvidia" or "amd", and the chip if one is named. The cost does not grow with the file."""
    unit = unit_around(op)
    vendor, chip = _in_force(document, unit, "", options, _samples(op, unit))
    return vendor.name.lower(), chip or ""


def _samples(op: Operation, unit: Unit) -> Iterator[set[OpForm]]:
    """The op itself, and then the first ops of its function and of its module."""
    yield {op.shape}
    function = unit.members[0]
    for regions in (function.written_regions, [unit.body]):
        items = islice(chain.from_iterable(region.walk() for region in regions), _OPS_TO_SAMPLE)
        yield {function.shape, *(item.shape for item in items if isinstance(item, Operation))}


def _in_force(
    document: Document, unit: Unit, emit: str, options: Options, functions: Iterable[Iterable[OpForm]]
) -> tuple[Vendor, str | None]:
    in_ir = named_in_ir(document, unit)
    used = None if options.target or in_ir else _vendor_of_ops(functions)
    vendor, named = _preferred(emit, options.target, in_ir, options.fallback_target, used)
    return vendor, named.chip if named and vendor_of(named.chip) is vendor else None


def _vendor_of_ops(functions: Iterable[Iterable[OpForm]]) -> Vendor | None:
    """That of the first function with ops or attributes of just one vendor's."""
    for forms in functions:
        names = {name for form in forms for name in (form.name, *form.attributes)}
        if len(vendors := {DIALECT_VENDORS.get(dialect_of(name)) for name in names} - {None}) == 1:
            return vendors.pop()
    return None


def for_host(triple: str) -> Choice:
    """Host code is optimised for its own triple."""
    return Choice(Vendor(triple, "", triple, "", "", "", "", frozenset(), ()), ("",), (), named=True)


def having(chips: tuple[str, ...], forms: set[OpForm]) -> tuple[str, ...]:
    """The NVIDIA chips that the catalog allows for all the ops, or all of them if it allows none."""
    needs = {form.spec.chips for form in forms if form.spec and form.spec.chips}
    needs |= {"SM<90>" for form in forms if _CLUSTER_ATTRIBUTES & form.attributes.keys()}  # or LLVM drops them
    return tuple(name for name in chips if (chip := Chip.named(name)) and all(map(chip.meets, needs))) or chips


def named_in_ir(document: Document, unit: Unit) -> list[Named]:
    """Those of the nearest op that names any: the module, what holds it, and then its functions."""
    return named_around(document, unit) or _first_named(document, unit.members)


def named_around(document: Document, unit: Unit) -> list[Named]:
    return _first_named(document, (unit.anchor, *unit.anchor.ancestors()) if unit.anchor else ())


def _first_named(document: Document, ops: Iterable[Operation]) -> list[Named]:
    return next(filter(None, (list(named_by(document, op)) for op in ops)), [])


def named_by(document: Document, op: Operation) -> Iterator[Named]:
    attributes = op.shape.attributes
    for target in (op.shape.value("targets") if op.name == "gpu.module" and op.shape.sound else None) or ():
        if isinstance(target, DialectAttr) and target.name in ("nvvm.target", "rocdl.target"):
            yield Named(target["chip"], target["features"] or "")
    if isinstance(triton := attributes.get("ttg.target"), StringAttr):
        kind, _, chip = triton.value.partition(":")
        lanes = attributes.get("ttg.threads-per-warp")
        if kind == "hip":
            yield Named(chip, f"+wavefrontsize{lanes.value}" if isinstance(lanes, IntegerAttr) else "")
        elif kind == "cuda" and chip.isdecimal():
            yield _with_own_features(int(chip))
    major, minor = (attributes.get(f"mosaic_gpu.arch_{part}") for part in ("major", "minor"))
    if isinstance(major, IntegerAttr) and isinstance(minor, IntegerAttr):
        yield _with_own_features(major.value * 10 + minor.value)
    if isinstance(cpu := attributes.get("target_cpu"), StringAttr) and vendor_of(cpu.value):
        yield Named(cpu.value)
    if op.name == "hal.executable.variant" and (found := _IREE_TARGET.search(_with_alias(document, op))):
        yield Named(found[1], found[2] or "")


def _with_own_features(number: int) -> Named:
    """Triton and Mosaic compile for the `a` variant, wherever there is one."""
    return Named(f"sm_{number}" + "a" * (number >= _FIRST_WITH_OWN_FEATURES))


def _with_alias(document: Document, variant: Operation) -> str:
    """The op is foreign, so its target is only text: its own, or that of the nearest alias above it."""
    if not (alias := _ALIAS.search(variant.text)):
        return variant.text
    above = reversed(document.buffer.lines[: document.line_of(variant)])
    return next((line for line in above if line.startswith(f"{alias[1]} =")), "")

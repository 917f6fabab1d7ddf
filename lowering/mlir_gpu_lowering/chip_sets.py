"""Sets of one vendor's chips, and how to say them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import NamedTuple

from mlir_gpu_grammar.dialects.nvvm.targets import Chip

from .backend.chips import AMD, FIRST_PTX, NVIDIA, Vendor, vendor_of

_OLDEST_NVIDIA_CHIP = 50


class Mode(NamedTuple):
    """A chip, running waves or warps of one size."""

    chip: str
    wave_size: int = 32


class _AmdChip(NamedTuple):
    generation: str
    wave_sizes: tuple[int, ...]
    alike: str = ""  # the chips that have the same intrinsics
    called: tuple[str, ...] = ()  # together with those


_AMD_CHIPS = {
    "gfx803": _AmdChip("gfx8", (64,), "801 802 805 810"),
    "gfx900": _AmdChip("gfx9", (64,), "902 904 909 90c 9-generic"),
    "gfx906": _AmdChip("gfx9", (64,)),
    "gfx908": _AmdChip("gfx9", (64,)),
    "gfx90a": _AmdChip("gfx9", (64,)),
    "gfx942": _AmdChip("gfx9", (64,), "9-4-generic"),
    "gfx950": _AmdChip("gfx9", (64,)),
    "gfx1010": _AmdChip("gfx10", (32, 64), "10-1-generic"),
    "gfx1011": _AmdChip("gfx10", (32, 64), "1012", ("gfx1011", "gfx1012")),
    "gfx1013": _AmdChip("gfx10", (32, 64)),
    "gfx1030": _AmdChip("gfx10", (32, 64), "1031 1032 1033 1034 1035 1036 10-3-generic", ("gfx103x",)),
    "gfx1100": _AmdChip("gfx11", (32, 64), "1101 1102 1103 11-generic", ("gfx110x",)),
    "gfx1150": _AmdChip("gfx11", (32, 64), "1151 1152 1153", ("gfx115x",)),
    "gfx1200": _AmdChip("gfx120x", (32, 64), "1201 12-generic"),
    "gfx1250": _AmdChip("gfx125x", (32,)),
    "gfx1251": _AmdChip("gfx125x", (32,)),
}
_GENERATION_NAMES = {"gfx120x": ("gfx1200", "gfx1201"), "gfx125x": ("gfx1250", "gfx1251")}
_STANDS_FOR = {f"gfx{other}": name for name, chip in _AMD_CHIPS.items() for other in chip.alike.split()}
_STANDS_FOR |= dict.fromkeys(("sm_20", "sm_21", "sm_30", "sm_32", "sm_35", "sm_37"), "sm_50")  # they have no more


def wave_sizes_of(chip: str) -> tuple[int, ...]:
    """LLVM's default is the first. Empty but for the AMD chips on record."""
    name = chip.partition(":")[0]
    known = _AMD_CHIPS.get(_STANDS_FOR.get(name, name))
    return known.wave_sizes if known else ()


@cache
def modes_of(vendor: Vendor) -> tuple[Mode, ...]:
    """Oldest first. Of AMD's chips that are alike, one stands for all."""
    if vendor is AMD:
        return tuple(Mode(name, size) for name, chip in _AMD_CHIPS.items() for size in chip.wave_sizes)
    chips = sorted((chip, name) for name in FIRST_PTX if (chip := Chip.named(name)))
    return tuple(Mode(name) for chip, name in chips if chip.number >= _OLDEST_NVIDIA_CHIP)


@dataclass(frozen=True)
class Chips:
    vendor: Vendor
    modes: frozenset[Mode]

    @classmethod
    @cache
    def every(cls, vendor: Vendor) -> Chips:
        return cls(vendor, frozenset(modes_of(vendor)))

    @classmethod
    @cache
    def meeting(cls, requirement: str) -> Chips:
        """From the catalog's notation for NVIDIA's chips, such as `SM<90>`."""
        modes = (mode for mode in modes_of(NVIDIA) if (chip := Chip.named(mode.chip)) and chip.meets(requirement))
        return cls(NVIDIA, frozenset(modes))

    @classmethod
    def read(cls, listed: str) -> Chips:
        """The reverse of `listed`."""
        vendor = vendor_of(listed) or NVIDIA
        return cls(vendor, frozenset(mode for word in listed.split() for mode in _modes_by_word()[word]))

    @property
    def listed(self) -> str:
        """Such as `gfx950 gfx1100/32`, with a wave size only where the chip's other one is not in the set."""
        modes = (mode for mode in modes_of(self.vendor) if mode in self.modes)
        return " ".join(dict.fromkeys(_word(mode) if self._needs_size(mode.chip) else mode.chip for mode in modes))

    def __and__(self, other: Chips) -> Chips:
        return Chips(self.vendor, self.modes & other.modes)

    def __or__(self, other: Chips) -> Chips:
        return Chips(self.vendor, self.modes | other.modes)

    def has(self, chip: str, wave_size: int | None = None) -> bool:
        """Without a `wave_size`, either will do. A chip of this vendor's that is not on record lacks nothing."""
        name = chip.partition(":")[0]
        known = [mode for mode in modes_of(self.vendor) if mode.chip == _STANDS_FOR.get(name, name)]
        if not known:
            return vendor_of(chip) is self.vendor
        return not self.modes.isdisjoint([mode for mode in known if mode.wave_size == wave_size] or known)

    @property
    def text(self) -> str:
        """Fits after "available on"."""
        if not self.modes:
            return "no chip"
        if self == Chips.every(self.vendor):
            return f"every {self.vendor.name} chip"
        if self.vendor is NVIDIA:
            return _nvidia_text([mode.chip for mode in modes_of(NVIDIA) if mode in self.modes])
        if len(sizes := {mode.wave_size for mode in self.modes}) == 1:
            chips = {mode.chip for mode in self.modes}
            return _amd_text(chips) + f" in wave{sizes.pop()}" * any(map(self._needs_size, chips))
        by_size: dict[str, set[str]] = {"": set(), " in wave32": set(), " in wave64": set()}
        for chip, size in self.modes:
            by_size[f" in wave{size}" * self._needs_size(chip)].add(chip)
        return "; ".join(_amd_text(chips) + size for size, chips in by_size.items() if chips)

    def _needs_size(self, chip: str) -> bool:
        sizes = _AMD_CHIPS[chip].wave_sizes if chip in _AMD_CHIPS else ()
        return any(Mode(chip, size) not in self.modes for size in sizes)


def _word(mode: Mode) -> str:
    return f"{mode.chip}/{mode.wave_size}"


@cache
def _modes_by_word() -> dict[str, list[Mode]]:
    found = defaultdict(list)
    for mode in (*modes_of(NVIDIA), *modes_of(AMD)):
        found[mode.chip].append(mode)
        found[_word(mode)].append(mode)
    return dict(found)


def _nvidia_text(chips: Sequence[str]) -> str:
    everything = [mode.chip for mode in modes_of(NVIDIA)]
    earlier, tail = _split_tail(everything, chips, [name for name in everything[:-3] if name[-1].isdigit()])
    plain = [name for name in earlier if name[-1].isdigit()]
    families = [name[:-1] for name in earlier if name[-1] == "f" and f"{name[:-1]}a" in earlier]
    single = [name for name in earlier if name not in plain and name[:-1] not in families]
    if len(plain) > 2 and plain == everything[everything.index(plain[0]) :][: len(plain)]:
        plain = [f"{plain[0]} to {plain[-1]}"]
    both = [f"the a and f variants of {_sentence(families)}"] if families else []
    return _sentence([*plain, *single, *both, *tail])


def _amd_text(chips: set[str]) -> str:
    # gfx909 and gfx90c are no later than gfx900, whatever their names say.
    starts = [name for name in list(_AMD_CHIPS)[:-2] if name not in ("gfx906", "gfx908", "gfx90a")]
    earlier, tail = _split_tail(list(_AMD_CHIPS), chips, starts)
    return _sentence([*_by_generation(earlier), *tail])


def _by_generation(chips: Sequence[str]) -> Iterator[str]:
    for generation, group in groupby(_AMD_CHIPS, lambda name: _AMD_CHIPS[name].generation):
        members = list(group)
        if (present := [name for name in members if name in chips]) == members:
            yield from _GENERATION_NAMES.get(generation, (generation,))
        else:
            yield from (called for name in present for called in _AMD_CHIPS[name].called or (name,))


def _split_tail(everything: Sequence[str], chips: Iterable[str], starts: Sequence[str]) -> tuple[list[str], list[str]]:
    """The chips before the longest run that reaches the newest chip, and the words for that run if there is one."""
    present = set(chips)
    runs = (at for at, name in enumerate(everything) if name in starts and present.issuperset(everything[at:]))
    at = next(runs, len(everything))
    return [name for name in everything[:at] if name in present], [f"{name} and later" for name in everything[at:][:1]]


def _sentence(parts: Sequence[str]) -> str:
    last = ", and " if " and " in parts[-1] else " and "
    return last.join(filter(None, (", ".join(parts[:-1]), parts[-1])))

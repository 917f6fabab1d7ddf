"""Which of the types that AMD's overloaded intrinsics allow have an instruction on some chip."""

from __future__ import annotations

import re
from typing import NamedTuple

_MANGLED = re.compile(r"(?:v(\d+))?(i|f|bf)(\d+)")
_PRODUCT = re.compile(r"(wmma|swmmac)\.(?:scale\d*\.)?(\w+)\.(\d+)x(\d+)x(\d+)\.(\w+)")
_SIZED_LOAD = re.compile(r"(ds|global|flat|cluster)\.(?:read|load)(\.tr\d*)?(?:\.monitor)?\.b(\d+)$")
_BUFFER = re.compile(r"(?:raw|struct)\.(?:ptr\.)?buffer\.(?:(load|store)|atomic\.(\w+))$")
_INPUT_BITS = {"f32": 32, "f16": 16, "bf16": 16, "fp8": 8, "bf8": 8, "iu8": 8, "iu4": 4, "f4": 4}
_BUFFER_BITS = (1, 8, 16, 32, 64, 96, 128)
_SCALARS_ONLY = {
    **dict.fromkeys(("exp2", "log", "sin", "cos", "tanh"), "f32 f16 bf16"),
    **dict.fromkeys(("rcp", "rsq", "sqrt"), "f32 f64 f16 bf16"),
    "fmed3": "f32 f16",
    "ballot": "i32 i64",
}
_INTEGER_ATOMICS = ("add", "sub", "smin", "smax", "umin", "umax", "and", "or", "xor", "inc", "dec", "cmpswap")


class _Lanes(NamedTuple):
    size: int
    element: str
    width: int

    @classmethod
    def of(cls, element: str, bits: int) -> _Lanes:
        width = int(element.lstrip("bfi"))
        return cls(max(1, bits // width), element, width)

    @property
    def bits(self) -> int:
        return self.size * self.width

    def __str__(self) -> str:
        return f"vector<{self.size}x{self.element}>" if self.size > 1 else self.element


def objection(intrinsic: str, mangled: str, version: str) -> str:
    """Empty unless no instruction has the types, which are given as they follow the intrinsic's name."""
    name, parts = intrinsic.removeprefix("llvm.amdgcn."), [_MANGLED.fullmatch(each) for each in mangled.split(".")]
    types = [_Lanes(int(each[1] or 1), each[2] + each[3], int(each[3])) for each in parts if each]
    if name == intrinsic or not parts[0]:
        return ""
    if product := _PRODUCT.match(name):
        return _of_product(product, types)
    if load := _SIZED_LOAD.match(name):
        return _of_sized_load(load, types[0])
    allowed = _SCALARS_ONLY.get(name)
    if access := _BUFFER.match(name):
        if access[1]:
            return _of_buffer_access(types[0], version)
        floats = "f32 f64 vector<2xf16> vector<2xbf16>" if access[2] == "fadd" else None
        allowed = "i32 i64" if access[2] in _INTEGER_ATOMICS else floats
    if allowed and str(types[0]) not in allowed.split():
        return f"no instruction does this for {types[0]}; use {' or '.join(allowed.split())}"
    return ""


def _of_buffer_access(moved: _Lanes, version: str) -> str:
    if moved.bits not in _BUFFER_BITS:
        return f"a buffer access moves 1, 2, 4, 8, 12 or 16 bytes, but {moved} has {moved.bits} bits; split or pad it"
    if version == "22" and moved.size > 1 and moved.width < 16:
        whole = _Lanes.of(f"i{min(moved.bits, 32)}", moved.bits)
        return f"the back end has no buffer access of {moved}; use {whole} and a bitcast"
    return ""


def _of_sized_load(load: re.Match[str], given: _Lanes) -> str:
    memory, transposed, bits = load[1], load[2], int(load[3])
    halved = memory == "global" and transposed == ".tr"  # in a wave of 64, each lane gets half
    elements = ["f16", "bf16", "i16"] if transposed == ".tr16" or (transposed and bits == 128) else ["i32"]
    if given.bits in (bits, bits // 2 * halved) and (not transposed or given.element in elements):
        return ""
    return f"this load gives {' or '.join(str(_Lanes.of(each, bits)) for each in elements)}, not {given}"


def _of_product(product: re.Match[str], types: list[_Lanes]) -> str:
    """The lanes of a wave share each matrix evenly, but on gfx11 each has a whole row and 32 bits for each sum."""
    kind, sum_, factor = product[1], product[2], product[6]
    m, n, k = map(int, product.group(3, 4, 5))
    sparse, bits = kind == "swmmac", _INPUT_BITS.get(factor, 0)
    on_gfx12 = k == 16 << sparse or (factor == "iu4" and k == 32 << sparse)
    on_gfx11 = k == 16 and not sparse and factor not in ("fp8", "bf8")
    brain = "i16" if on_gfx12 else "bf16"
    result = {"bf16": brain, "bf16f32": "f32" if sparse else "bf16"}.get(sum_, sum_)
    element, width = {"f32": "f32", "f16": "f16", "bf16": brain}.get(factor, "i32"), int(result.lstrip("bfi"))
    layouts = {}
    for wave in (32, 64) if on_gfx11 else ():
        layouts[f"gfx11 wave{wave}"] = [_Lanes.of(result, m * n // wave * 32), _Lanes.of(element, k * bits)]
    for wave in () if product.string.endswith(".tied") else (32, 64) if on_gfx12 else (32,):
        a, b = (_Lanes.of(element, rows * k * bits // wave) for rows in (m >> sparse, n))
        inputs = [a, b] if sparse or m != n else [a] if bits else []
        layouts[f"gfx12 wave{wave}" if on_gfx12 else "gfx1250"] = [_Lanes.of(result, m * n // wave * width), *inputs]
    if any(types[: len(layout)] == layout for layout in layouts.values()):
        return ""
    given = types[: max(map(len, layouts.values()))]
    choices = "; ".join(f"{_matrices(layout)} on {chips}" for chips, layout in layouts.items())
    return f"no chip has this product with {_matrices(given)}. It has {choices}"


def _matrices(types: list[_Lanes]) -> str:
    return f"{types[0]} sums" + f" of {' and '.join(map(str, types[1:]))}" * (len(types) > 1)
